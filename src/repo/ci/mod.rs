//! Finds the CI steps that run a program, and whether its failure keeps a change out.
//!
//! Each file lists the forms that are known to block. A run that is reached in any other way carries
//! a doubt, which says what to change.

mod command;
mod expression;
mod files;
mod github;
mod gitlab;
mod hooks;
pub(crate) mod mentions;
mod node;
mod others;
mod poe;
mod reader;
mod recipes;
mod run;
mod script;
mod shell;

mod word;

pub(crate) use self::files::is_ci_file;
use self::reader::Reader;
pub(crate) use self::run::{Action, Hook, Program, Run, Runs};
pub(crate) use self::word::Word;
use super::model::Repo;

impl Repo<'_> {
    pub(crate) fn ci_runs(&self, program: &Program<'_>) -> Runs {
        let mut reader = Reader::new(program, self);
        let paths = self.tree.entries().iter().map(|entry| entry.path.as_str());
        for file in paths.filter(|file| is_ci_file(file)) {
            if file.contains("/workflows/") {
                reader.github(file);
            } else if file.starts_with(".gitlab-ci.") {
                reader.gitlab(file);
            } else {
                reader.other_system(file);
            }
        }
        reader.runs
    }
}
