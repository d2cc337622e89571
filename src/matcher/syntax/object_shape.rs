//! Derives from an ast-grep rule object the kinds of node that its matches are, and lie in.

use ast_grep_language::Language as _;
use serde_json::Value;

use crate::matcher::prefilter::Shape;
use crate::parse::grammar::{self, Language};

/// tree-sitter's id of `ERROR`. A skeleton leaves a file's errors out.
const ERROR: u16 = u16::MAX;

/// `kinds` are those that ast-grep says the rule can match.
pub(super) fn derive(rule: &Value, kinds: &[u16], language: Language) -> Option<Shape> {
    let parts = std::iter::once(rule).chain(rule["all"].as_array().into_iter().flatten());
    let ancestors: Vec<_> = parts.filter_map(|part| plain_kinds(&part["inside"])).collect();
    let ids = |kinds: Vec<&str>| {
        let id = |kind| grammar::has_kind(language, kind).then(|| language.kind_to_id(kind));
        kinds.into_iter().map(id).collect::<Option<Vec<_>>>()
    };
    let ancestors: Vec<_> = ancestors.into_iter().filter_map(ids).collect();
    let names_errors = ancestors.iter().flatten().chain(kinds).any(|&kind| kind == ERROR);
    (!names_errors).then(|| Shape {
        kinds: kinds.to_vec(),
        ancestors,
        is_pattern: is_pattern(rule),
    })
}

fn is_pattern(rule: &Value) -> bool {
    !rule["pattern"].is_null()
        || rule["any"].as_array().is_some_and(|any| any.iter().all(is_pattern))
}

/// The kinds of which one is needed, if `kind` or `any` names them. One may be a selector.
pub(super) fn plain_kinds(rule: &Value) -> Option<Vec<&str>> {
    if let Some(kind) = rule["kind"].as_str() {
        return Some(vec![kind]);
    }
    Some(rule["any"].as_array()?.iter().map(plain_kinds).collect::<Option<Vec<_>>>()?.concat())
}
