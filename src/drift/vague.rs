//! Instructions with nothing in them that an agent could check its work against.

use super::check::{self, hit};
use crate::finding::Severity;
use crate::guidance::{Document, Kind};
use crate::matcher::{Hit, Matcher};
use crate::parse::fields::Field;
use crate::prose;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| check::each_document(tree_context, check_document))
}

fn check_document(document: &Document) -> Vec<Hit> {
    if !matches!(
        document.kind(),
        Kind::Instructions | Kind::Rule | Kind::Imported | Kind::Skill | Kind::Review
    ) {
        return Vec::new();
    }
    let statements = document.claims().statements(document.text());
    // What follows in its passage, or is listed under it, may make a sentence concrete.
    let alone =
        statements.into_iter().filter(|statement| statement.ends_passage && !statement.has_code);
    let message = "This instruction says nothing that can be checked.";
    alone
        .filter(|statement| prose::is_vague(&statement.words))
        .map(|statement| hit(statement.span, Severity::Note, message))
        .collect()
}
