//! Settings and rule files: discovery, validation and selection.

mod discover;
mod example;
mod exemption;
mod import;
mod load;
mod model;
mod read;
mod report_settings;
mod retirement;
mod schema;
mod scope;
mod select;
mod set;
mod settings;
mod starter;
mod status;
mod thresholds;
mod toml_text;

pub(crate) use discover::{Folder, RULE_DIR, SourceFile, built_in_owners, pack_names};
pub(crate) use example::Example;
pub(crate) use exemption::Exemption;
pub(crate) use import::{Import, Loss, import};
pub(crate) use load::{LoadError, Loader};
pub(crate) use model::Rule;
pub(crate) use read::{check_id, check_rule_text, parse_versioned};
pub(crate) use report_settings::ReportSettings;
pub(crate) use retirement::{Retirement, Successor};
pub(crate) use schema::json_schema;
pub(crate) use scope::{Layer, Scope};
pub(crate) use select::is_selected_by;
pub(crate) use set::{BASELINE_FILE, DRAFT_DIR, OWNER_DIR, RuleSet};
pub(crate) use settings::{Settings, SweepSettings};
pub(crate) use starter::starter;
pub(crate) use status::Status;
pub(crate) use thresholds::Thresholds;
pub(crate) use toml_text::{render as toml_text, toml_string};
