//! The checks that resolve what a text claims against what the repository has, and had.

mod anchor;
pub(super) mod command;
mod docs;
mod evidence;
mod kin;
pub(super) mod link;
pub(super) mod path;
mod reader;
pub(super) mod reference;
mod rename;
pub(super) mod scope;
mod section;
mod site;
mod subject;
pub(super) mod symbol;
mod task;
mod texts;
pub(super) mod version;

pub(super) use self::reader::Reader;
pub(super) use self::texts::{Texts, each_reader};
use super::check::{Hits, run_on_guidance};
use crate::guidance::Document;
use crate::matcher::{Check, Matcher, Needs, TreeContext, TreeMatcher};
use crate::parse::fields::Field;

type Run = fn(&Texts<'_>) -> Hits;

struct Dead {
    run: Run,
    reads_docs: bool,
}

impl Check for Dead {
    fn reads(&self, path: &str) -> bool {
        !self.reads_docs || Document::may_hold_prose(path)
    }

    fn needs(&self) -> Needs {
        Needs::History
    }

    fn example_path(&self) -> Option<String> {
        Some(if self.reads_docs { "README.md" } else { "AGENTS.md" }.to_owned())
    }
}

impl TreeMatcher for Dead {
    fn reads_content(&self) -> bool {
        self.reads_docs
    }

    fn run(&self, tree_context: &TreeContext) -> Hits {
        match self.reads_docs {
            true => docs::run(tree_context, self.run),
            false => run_on_guidance(tree_context, |it| (self.run)(&Texts::of_guidance(it))),
        }
    }
}

pub(super) fn in_guidance(field: Field<'_>, run: Run) -> Option<Matcher> {
    field.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(Dead { run, reads_docs: false })))
}

pub(super) fn in_docs(field: Field<'_>, run: Run) -> Option<Matcher> {
    field.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(Dead { run, reads_docs: true })))
}

/// The paths, commands and symbols of `documents` that history proves to be gone.
pub(crate) fn proved_dead(tree_context: &TreeContext, documents: &[Document]) -> Hits {
    let texts = Texts { tree_context, documents: documents.iter().collect(), needs_proof: true };
    [path::run, command::run, symbol::run].into_iter().flat_map(|run: Run| run(&texts)).collect()
}
