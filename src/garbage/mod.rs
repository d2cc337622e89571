//! The built-in checks of code that nobody meant to keep: copies, spelt-out helpers and orphans.
//!
//! Each file is parsed once for its [`outline`], and its words go into one [`index`]. Only the files
//! that those single out are read again, in [`detail`].

mod detail;
mod duplicate;
mod exposure;
mod fallout;
mod groups;
mod hand_rolled;
mod index;
mod leftovers;
mod meaning;
mod merge;
mod orphan;
mod outline;
mod own_tests;
mod packages;
mod parts;
mod patch;
mod pattern;
mod removal;
mod sharing;
mod survey;
mod test_blocks;
mod tokens;
mod users;

use self::survey::Survey;
pub(crate) use self::test_blocks::{Block as TestBlock, blocks as test_blocks};
use crate::matcher::{Builtins, Check, Hit, Matcher, Needs, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::source::RelPath;

type Hits = Vec<(RelPath, Hit)>;

pub(crate) const CHECKS: &Builtins = &[
    ("duplicate-helper", |field| compile(field, Collector(duplicate::run, Needs::Files))),
    ("hand-rolled", |field| compile(field, Collector(hand_rolled::run, Needs::Files))),
    ("orphan", |field| compile(field, Collector(orphan::run, Needs::History))),
];

struct Collector(fn(&Survey<'_>) -> Hits, Needs);

fn compile(field: Field<'_>, collector: Collector) -> Option<Matcher> {
    field.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(collector)))
}

impl Check for Collector {
    fn reads(&self, path: &str) -> bool {
        outline::family_of(path).is_some()
    }

    fn needs(&self) -> Needs {
        self.1
    }

    fn follows_change(&self) -> bool {
        true
    }
}

impl TreeMatcher for Collector {
    fn run(&self, tree_context: &TreeContext) -> Hits {
        Survey::of(tree_context).map(|survey| self.0(&survey)).unwrap_or_default()
    }
}
