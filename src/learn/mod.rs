//! Learns rules from the commits that corrected code, and tries rules on history.
//!
//! `syntax` finds the edits, `shapes` proposes patterns for them, `choose` keeps those that tell
//! the old code from the new once `generalise` has added what the edits share, `relevance` sets aside
//! what was incidental, `safety` says which edits may be repairs, and `study` says of each lesson
//! where it belongs.

mod brief;
mod candidate;
mod choose;
mod companion;
mod context;
mod correction;
mod dependency;
mod draft;
mod examples;
pub(crate) mod feedback;
mod generalise;
pub(crate) mod guidance;
mod history;
mod lesson;
mod linters;
mod mine;
mod namesakes;
mod one_off;
mod origins;
mod pair;
mod placement;
mod prior;
mod prior_guidance;
mod reason;
mod recent;
mod relevance;
mod remains;
pub(crate) mod replay;
mod request;
mod run;
mod safety;
mod scope;
mod shapes;
mod study;
mod survey;
mod syntax;
pub(crate) mod text;
mod transcript;
mod tried;
mod usage;
mod values;
pub(crate) mod verdict;
mod wording;

pub(crate) use self::context::Context;
pub(crate) use self::mine::mine;
pub(crate) use self::run::{Options, from_commits};
