//! Tests through the real binary, in scratch repositories.
#![cfg(test)]

mod generated;
mod project;

mod ai_front_matter;
mod cache;
mod cochange_rules;
mod cookbook;
mod data_rules;
mod dead_links;
mod dependency_rules;
mod file_set;
mod import;
mod imports;
mod imports_resolution;
mod inputs;
mod layout_rules;
mod markdown_rules;
mod prefilter;
mod rule_commands;
mod rule_errors;
mod sarif;
mod sync_rules;
mod syntax_rules;
mod terminal;
mod text_rules;
