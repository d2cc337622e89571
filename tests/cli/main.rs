//! Tests through the real binary, in scratch repositories.
#![cfg(test)]

mod project;

mod text_rules;
