//! Narrows a pattern by what sets the accepted code apart from all that was corrected.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::pair::Pair;
use super::shapes::{self, Cluster};
use super::syntax::Code;
use super::tried::Tried;
use crate::source::Span;

/// A difference between fewer places than this may well be chance.
const MIN_PLACES: usize = 4;
const MAX_CONDITIONS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    /// The match holds this sign, as a format string holds `{`.
    Sign(char),
    /// The match is this field of a node of this kind.
    Field(&'static str, &'static str),
}

impl Mark {
    fn condition(self) -> Value {
        match self {
            Self::Sign(sign) => json!({"regex": regex::escape(&sign.to_string())}),
            Self::Field(kind, "") => json!({"inside": {"kind": kind}}),
            Self::Field(kind, field) => json!({"inside": {"kind": kind, "field": field}}),
        }
    }
}

fn marks_of(code: &Code, span: &Span) -> BTreeSet<Mark> {
    let signs = code.source.slice(span.clone()).chars().filter(|&c| "{%$*&?".contains(c));
    let node = code.subtree(0).rfind(|&id| code[id].span == *span);
    let field = node.and_then(|id| Some(Mark::Field(code[code[id].parent?].kind, code[id].field)));
    signs.map(Mark::Sign).chain(field).collect()
}

/// A condition for the body of what replaces a pattern, if `span` lies in it. `safe_parse` has to
/// call `parse`, and a repair there would make it call itself.
pub(super) fn implementation(code: &Code, span: &Span, new_names: &[String]) -> Option<Value> {
    let node = code
        .subtree(0)
        .rfind(|&id| code[id].span.start <= span.start && span.end <= code[id].span.end)?;
    code.upwards(node).skip(1).find_map(|id| {
        let name = code.child(id, "name").filter(|&name| code.is_defining(name) && name != node)?;
        let name = new_names.iter().find(|new_name| *new_name == code.text(name))?;
        let named = json!({"field": "name", "regex": shapes::exactly(name)});
        Some(json!({"inside": {"kind": code[id].kind, "stopBy": "end", "has": named}}))
    })
}

pub(super) fn narrowed(pairs: &[Pair], tried: &Tried) -> Option<Cluster> {
    let (sites, new_names) = (&tried.cluster.sites, tried.cluster.new_names());
    let body = |(pair, span): &(usize, Span)| implementation(&pairs[*pair].new, span, &new_names);
    let mut cluster = tried.cluster.clone();
    let own_body = tried.on_corrected.iter().find_map(body);
    let on_corrected: Vec<_> =
        tried.on_corrected.iter().filter(|hit| body(hit).is_none()).cloned().collect();
    if let Some(condition) = own_body {
        shapes::exclude(&mut cluster.shape.rule, condition);
        if on_corrected.is_empty() {
            return Some(cluster);
        }
    }
    let is_forced = !on_corrected.is_empty();
    let has_contrast = tried.leaves_many() && sites.len().min(tried.left.len()) >= MIN_PLACES;
    if sites.len() < 2 || !(is_forced || has_contrast) {
        return None;
    }
    let of_site = |site: &shapes::Site| {
        let code = &pairs[site.pair].old;
        marks_of(code, &code[site.old].span)
    };
    let corrected: BTreeSet<_> = sites.iter().flat_map(of_site).collect();
    let accepted = if is_forced { &on_corrected } else { &tried.left };
    // What the fix merely left may be a sibling in another place, so only a sign can excuse it.
    let can_suppress =
        |mark: &Mark| !corrected.contains(mark) && (is_forced || matches!(mark, Mark::Sign(_)));
    let marks = |(pair, span): &(usize, Span)| {
        marks_of(&pairs[*pair].new, span).into_iter().filter(can_suppress).collect()
    };
    let mut accepted: Vec<BTreeSet<Mark>> = accepted.iter().map(marks).collect();
    let tolerated = if is_forced { 0 } else { accepted.len() / 10 };
    for _ in 0..if is_forced { MAX_CONDITIONS } else { 1 } {
        let all: BTreeSet<_> = accepted.iter().flatten().copied().collect();
        let best = all
            .into_iter()
            .max_by_key(|mark| accepted.iter().filter(|marks| marks.contains(mark)).count())?;
        shapes::exclude(&mut cluster.shape.rule, best.condition());
        accepted.retain(|marks| !marks.contains(&best));
        if accepted.len() <= tolerated {
            return Some(cluster);
        }
    }
    None
}
