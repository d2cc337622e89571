//! A regex, with what proofs need to know of it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::automaton::{self, Answer, Automaton, Role, Texts};
use super::proof::Proof;

const MAX_SAMPLE_LEN: usize = 4096;

pub(super) struct Expression {
    pub(super) source: String,
    hir: Hir,
    automaton: OnceLock<Option<Automaton>>,
    matcher: OnceLock<Option<regex_automata::meta::Regex>>,
}

impl Expression {
    /// `^` and `$` anchor lines in a `[text]` rule, and the whole text anywhere else.
    pub(super) fn new(source: &str, anchors_lines: bool) -> Option<Self> {
        let mut parser = regex_syntax::ParserBuilder::new();
        Some(Self {
            hir: parser.multi_line(anchors_lines).build().parse(source).ok()?,
            source: source.to_owned(),
            automaton: OnceLock::new(),
            matcher: OnceLock::new(),
        })
    }

    pub(super) fn automaton(&self) -> Option<&Automaton> {
        self.automaton.get_or_init(|| Automaton::new(&self.hir)).as_ref()
    }

    pub(super) fn is_match(&self, text: &str) -> Option<bool> {
        let build = || regex_automata::meta::Builder::new().build_from_hir(&self.hir).ok();
        Some(self.matcher.get_or_init(build).as_ref()?.is_match(text))
    }

    /// A text that it matches, if there is one to be found.
    pub(super) fn sample(&self, is_match: impl Fn(&str) -> bool) -> Option<String> {
        let mut text = String::new();
        spell(&self.hir, &mut text);
        if self.hir.properties().look_set().is_empty() && text.len() < MAX_SAMPLE_LEN
            || is_match(&text)
        {
            return Some(text);
        }
        match automaton::search(&[(self.automaton()?, Role::Must)], Texts::Any, |_| true) {
            Answer::Found(text) => Some(text),
            Answer::NoString | Answer::TooLarge => None,
        }
    }

    pub(super) fn can_be_empty(&self) -> bool {
        self.hir.properties().minimum_len() == Some(0)
    }

    /// Whether it matches in a text exactly where it matches in one of its lines alone.
    pub(super) fn is_by_line(&self) -> bool {
        !self.hir.properties().look_set().contains_anchor_haystack()
            && !self.hir.properties().look_set().contains_anchor_crlf()
            && self.reads_only(|first, last| !(first..=last).contains(&'\n'))
    }

    /// Matches never overlap, so an earlier one can hide a later. This says that it cannot, unless
    /// both lie in one word.
    pub(super) fn hides_no_match(&self) -> bool {
        if self.reads_only(|first, last| (first..=last).all(regex_syntax::is_word_character)) {
            return true;
        }
        let spellings = Extractor::new().extract(&self.hir);
        let Some(all) = spellings.literals().filter(|_| spellings.is_exact()) else { return false };
        let starts_inside = |outer: &[u8], inner: &[u8]| {
            (1..outer.len()).any(|at| outer[at..].iter().zip(inner).all(|(a, b)| a == b))
        };
        all.iter().all(|a| all.iter().all(|b| !starts_inside(a.as_bytes(), b.as_bytes())))
    }

    fn reads_only(&self, is_allowed: impl Fn(char, char) -> bool) -> bool {
        let mut classes = BTreeSet::new();
        automaton::collect_classes(&self.hir, &mut classes);
        classes.iter().flatten().all(|&(first, last)| is_allowed(first, last))
    }
}

/// A short text that `regex` matches.
pub(crate) fn sample_of(regex: &str) -> Option<String> {
    let regex = Expression::new(regex, true)?;
    regex.sample(|_| true)
}

/// Proves that no text matches all of `these` and none of `those`.
pub(super) fn implies(these: &[&Expression], those: &[&Expression], texts: Texts) -> Proof {
    if these.iter().any(|this| those.iter().any(|that| this.hir == that.hir)) {
        return Proof::Holds;
    }
    let these = these.iter().map(|this| Some((this.automaton()?, Role::Must)));
    let those = those.iter().map(|that| Some((that.automaton()?, Role::MustNot)));
    let Some(regexes) = these.chain(those).collect::<Option<Vec<_>>>() else {
        return Proof::TooLarge;
    };
    automaton::search(&regexes, texts, |_| true).into()
}

/// Writes a short match, paying no heed to assertions.
fn spell(hir: &Hir, text: &mut String) {
    match hir.kind() {
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let holds =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let readable = ['a', '0', ' '].into_iter().find(holds);
            text.extend(readable.or(class.iter().next().map(|range| range.start())));
        }
        HirKind::Class(Class::Bytes(class)) => {
            text.extend(class.iter().next().map(|range| char::from(range.start())));
        }
        HirKind::Repetition(repetition) => {
            for _ in 0..repetition.min {
                if text.len() < MAX_SAMPLE_LEN {
                    spell(&repetition.sub, text);
                }
            }
        }
        HirKind::Alternation(options) => {
            options.iter().take(1).for_each(|option| spell(option, text))
        }
        other => other.subs().iter().for_each(|sub| spell(sub, text)),
    }
}
