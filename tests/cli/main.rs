//! Tests through the real binary, in scratch repositories.
#![cfg(test)]

mod generated;
mod project;

mod adoption;
mod ai_front_matter;
mod ai_health;
mod allows;
mod baseline;
mod cache;
mod changes;
mod coach;
mod cochange_rules;
mod cookbook;
mod data_rules;
mod dead_links;
mod dependency_rules;
mod drift;
mod feedback;
mod file_set;
mod fix;
mod fix_properties;
mod formats;
mod hook;
mod import;
mod imports;
mod imports_resolution;
mod init;
mod inputs;
mod layout_rules;
mod markdown_rules;
mod packs;
mod policy;
mod prefilter;
mod rule_commands;
mod rule_errors;
mod sarif;
mod secrets;
mod sweep;
mod sweep_verification;
mod sync_rules;
mod syntax_rules;
mod terminal;
mod text_rules;
