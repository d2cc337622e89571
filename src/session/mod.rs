//! The only place that loads rules and says which are in force. The commands that check, as plain
//! functions that print nothing.

mod absent;
mod base;
mod baseline;
mod change;
mod check;
mod draft;
mod edit;
mod editor;
mod failure;
mod fix;
mod nested;
mod packs;
mod project;
mod promote;
mod rules;
mod state;
mod told;
mod turn;
mod uncommitted;
mod unmerged;

pub(crate) use self::baseline::BaselineUpdate;
pub(crate) use self::change::ChangeRequest;
pub(crate) use self::check::CheckRequest;
pub(crate) use self::draft::Draft;
pub(crate) use self::edit::{Before, Edit};
pub(crate) use self::editor::{Buffer, Editing, Opened, Place, Rewrites, is_routine, policy_stamp};
pub(crate) use self::failure::Failure;
pub(crate) use self::fix::FixRequest;
pub(crate) use self::packs::{PackOptions, PackOutcome, PackRequest};
pub(crate) use self::project::Project;
pub(crate) use self::promote::Promotion;
pub(crate) use self::rules::{Selection, rule_named};
pub(crate) use self::state::{Files, Options, Session};
pub(crate) use self::told::Told;
pub(crate) use self::turn::Turn;
pub(crate) use self::uncommitted::Unfinished;
