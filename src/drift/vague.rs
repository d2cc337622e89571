//! Instructions with nothing in them that an agent could check its work against.

use std::sync::LazyLock;

use regex::Regex;

use super::check::{self, hit};
use crate::finding::Severity;
use crate::guidance::{Document, Kind};
use crate::matcher::{Hit, Matcher};
use crate::parse::fields::Field;

/// A longer sentence usually goes on to say how.
const MAX_WORDS: usize = 10;
const FORMS: &[&str] = &[
    r"be (?:very |extra )?(?:careful|mindful|cautious|thoughtful|sensible)(?: (?:with|of|about|around|when) [\w -]+)?",
    r"(?:write|keep|produce|maintain) (?:the |your )?(?:(?:clean|good|nice|high-quality|quality|readable|maintainable|robust|efficient|elegant),? (?:and )?)+(?:code|tests)",
    r"keep (?:the |your )?(?:code|things|it) (?:(?:clean|tidy|nice|readable|maintainable),? ?(?:and )?)+",
    r"(?:follow|use|apply|adhere to) (?:\w+ )?(?:best|good|standard) practices",
    r"use (?:your |good |best )*(?:judge?ment|common sense)",
    r"\w+ (?:\w+ ){1,2}(?:properly|appropriately|correctly|gracefully|carefully|sensibly)",
    r"(?:ensure|use|add|implement) (?:proper|appropriate|good|adequate) [\w -]+",
    r"make sure (?:it|everything|the code) (?:works|is good|looks good)(?: well)?",
    r"(?:pay attention to|think about|care about) \w+(?: \w+)?",
    r"do (?:the right thing|your best|a good job)",
];

static VAGUE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(r"(?-u)^(?:please |always |try to )*(?:{})$", FORMS.join("|"))).ok()
});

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
    let alone = statements
        .into_iter()
        .filter(|it| it.ends_passage && !it.has_code && it.words.len() <= MAX_WORDS);
    let vague =
        alone.filter(|it| VAGUE.as_ref().is_some_and(|regex| regex.is_match(&it.words.join(" "))));
    vague
        .map(|it| {
            hit(it.span, Severity::Note, "This instruction says nothing that can be checked.")
        })
        .collect()
}
