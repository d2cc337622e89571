//! Tests through the real binary, in scratch repositories.
#![cfg(test)]

mod project;

mod ai_front_matter;
mod text_rules;
