//! Skips work that cannot find anything.
//!
//! Each rule states what text a match needs. One pass over a file finds that text for all rules;
//! a rule runs only if its needs are met, and then only on the nodes that span them. Before a file is
//! parsed for such nodes, its skeleton may show that it has none.

mod need;
mod regex;
mod skim;
mod tokens;

use std::collections::HashMap;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};
use regex_automata::meta::Regex;

pub(crate) use self::need::{Filter, Need};
pub(crate) use self::regex::{exact_texts, literals_of, within_node};
pub(crate) use self::skim::{Shape, skim};
pub(crate) use self::tokens::{Extent, Phrase, Token};
use crate::parse::embedded::Flaw;
use crate::source::Span;

/// A regex is not tried on a longer node, since nested nodes would each be read again.
const MAX_NODE_FOR_REGEX: usize = 4096;

/// The filters of several rules, searched for together.
pub(crate) struct Prefilter {
    /// `None` if the literals were too many for one automaton; every rule then runs.
    searcher: Option<AhoCorasick>,
    /// For each literal, the phrases that start with it or with a prefix of it.
    phrases_at_literal: Vec<Vec<usize>>,
    phrases: Vec<Phrase>,
    plans: Vec<Plan>,
}

struct Plan {
    file: Test,
    /// Without regexes, which the rule itself is about to try.
    node: Test,
    node_text: Test,
}

/// A [`Need`] whose phrases are numbered.
enum Test {
    Phrase(usize),
    Regex(Box<(regex_syntax::hir::Hir, OnceLock<Option<Regex>>)>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// Where each phrase starts in one file, in order.
pub(crate) struct Found<'a> {
    prefilter: &'a Prefilter,
    text: &'a str,
    starts: Vec<Vec<usize>>,
    /// The filters that the file's skeleton has ruled out, in order.
    pub(crate) ruled_out: Vec<usize>,
}

/// What the pass found for one rule.
pub(crate) struct Sightings<'a> {
    found: &'a Found<'a>,
    plan: &'a Plan,
    is_ruled_out: bool,
    /// The reference path: test every node, whatever was found.
    pub(crate) exhaustive: bool,
}

impl Prefilter {
    pub(crate) fn new(filters: impl IntoIterator<Item = Filter>) -> Self {
        let mut numbers = HashMap::new();
        let plan = |filter: Filter| Plan {
            file: Test::new(filter.file, &mut numbers),
            node: Test::new(filter.node.without_regexes(), &mut numbers),
            node_text: Test::new(filter.node, &mut numbers),
        };
        let plans = filters.into_iter().map(plan).collect();
        let mut phrases: Vec<_> = numbers.into_iter().collect();
        phrases.sort_by_key(|(_, number)| *number);
        let phrases: Vec<Phrase> = phrases.into_iter().map(|(phrase, _)| phrase).collect();

        let mut by_literal: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (number, phrase) in phrases.iter().enumerate() {
            by_literal.entry(&phrase.first.text).or_default().push(number);
        }
        let literals: Vec<&[u8]> = by_literal.keys().copied().collect();
        // Longest-match search can use SIMD where overlapping search cannot. It misses only the
        // literals that are prefixes of the one that it reports, so those are added back.
        let with_prefixes = |literal: &&[u8]| {
            (1..=literal.len())
                .filter_map(|len| by_literal.get(&literal[..len]))
                .flatten()
                .copied()
                .collect()
        };
        Self {
            searcher: AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .build(&literals)
                .ok(),
            phrases_at_literal: literals.iter().map(with_prefixes).collect(),
            phrases,
            plans,
        }
    }

    pub(crate) fn search<'a>(&'a self, text: &'a str) -> Found<'a> {
        let mut starts = vec![Vec::new(); self.phrases.len()];
        if let Some(searcher) = self.searcher.as_ref().filter(|_| !starts.is_empty()) {
            let mut from = 0;
            while let Some(literal) = searcher.find(Input::new(text).range(from..)) {
                for &number in &self.phrases_at_literal[literal.pattern()] {
                    if self.phrases[number].stands_at(text.as_bytes(), literal.start()) {
                        starts[number].push(literal.start());
                    }
                }
                from = literal.start() + 1;
            }
        }
        Found { prefilter: self, text, starts, ruled_out: Vec::new() }
    }
}

impl Found<'_> {
    /// The sightings for the filter that was given to [`Prefilter::new`] at `index`.
    pub(crate) fn sightings(&self, index: usize, exhaustive: bool) -> Sightings<'_> {
        let is_ruled_out = self.ruled_out.binary_search(&index).is_ok();
        Sightings { found: self, plan: &self.prefilter.plans[index], is_ruled_out, exhaustive }
    }

    /// Without the tokens of code that were seen in `literals`, which are in order.
    fn outside(&self, literals: &[Span]) -> Self {
        let is_outside = |at: &usize| {
            let next = literals.get(literals.partition_point(|literal| literal.end <= *at));
            next.is_none_or(|literal| *at < literal.start)
        };
        let mut starts = self.starts.clone();
        let each = starts.iter_mut().zip(&self.prefilter.phrases);
        for (starts, _) in each.filter(|(_, phrase)| phrase.first.extent == Extent::Code) {
            starts.retain(is_outside);
        }
        Self { starts, ruled_out: Vec::new(), ..*self }
    }

    fn passes(&self, test: &Test, span: &Span) -> bool {
        match test {
            Test::Phrase(number) => {
                let starts = &self.starts[*number];
                let next = starts.partition_point(|&start| start < span.start);
                self.prefilter.searcher.is_none()
                    || starts.get(next).is_some_and(|&start| start < span.end)
            }
            Test::Regex(regex) => {
                let compiled =
                    regex.1.get_or_init(|| Regex::builder().build_from_hir(&regex.0).ok());
                let text = self.text.as_bytes().get(span.clone());
                compiled.as_ref().zip(text).is_none_or(|(compiled, text)| compiled.is_match(text))
            }
            Test::All(tests) => tests.iter().all(|test| self.passes(test, span)),
            Test::Any(tests) => tests.iter().any(|test| self.passes(test, span)),
        }
    }

    /// The fewest offsets of which whatever passes `test` must span one; `None` if there are none such.
    fn anchors(&self, test: &Test) -> Option<Vec<usize>> {
        match test {
            Test::Phrase(number) => {
                self.prefilter.searcher.as_ref().map(|_| self.starts[*number].clone())
            }
            Test::Regex(_) => None,
            Test::All(tests) => {
                tests.iter().filter_map(|test| self.anchors(test)).min_by_key(Vec::len)
            }
            Test::Any(tests) => Some(
                tests.iter().map(|test| self.anchors(test)).collect::<Option<Vec<_>>>()?.concat(),
            ),
        }
    }
}

impl Sightings<'_> {
    pub(crate) fn file_may_match(&self) -> bool {
        !self.is_ruled_out && self.found.passes(&self.plan.file, &(0..self.found.text.len()))
    }

    /// Whether the rule has no filter, so that every file in its scope passes.
    pub(crate) fn needs_nothing(&self) -> bool {
        matches!(&self.plan.file, Test::All(tests) if tests.is_empty())
    }

    pub(crate) fn node_may_match(&self, span: &Span) -> bool {
        self.found.passes(&self.plan.node, span)
    }

    /// Like [`Self::node_may_match`], and by the rule's regexes too.
    fn text_may_match(&self, span: &Span) -> bool {
        let Plan { node, node_text, .. } = self.plan;
        self.found.passes(if span.len() > MAX_NODE_FOR_REGEX { node } else { node_text }, span)
    }

    /// The first of `flaws` that could hide a match: text that the rule needs is in or around it.
    pub(crate) fn first_near<'f>(&self, flaws: impl Iterator<Item = &'f Flaw>) -> Option<&'f Flaw> {
        let mut flaws = flaws.peekable();
        flaws.peek()?;
        let own = self.anchors();
        let mut context = self.plan.file.phrases();
        let inside = self.plan.node.phrases();
        context.retain(|number| !inside.contains(number));
        let has_context = |span: &Span| {
            context.iter().any(|&number| self.found.passes(&Test::Phrase(number), span))
        };
        let needs_phrase = self.found.anchors(&self.plan.file).is_some();
        flaws.find(|flaw| match &own {
            Some(own) => {
                let next = own.get(own.partition_point(|&start| start < flaw.statement.start));
                next.is_some_and(|&start| start < flaw.statement.end)
                    || has_context(&flaw.statement)
            }
            // The match itself may then be any node near that text.
            None => !needs_phrase || has_context(&flaw.item),
        })
    }

    /// Sorted offsets of which every match spans one, if the rule needs any text inside its match.
    pub(crate) fn anchors(&self) -> Option<Vec<usize>> {
        let mut anchors = self.found.anchors(&self.plan.node)?;
        anchors.sort_unstable();
        Some(anchors)
    }
}

impl Test {
    fn phrases(&self) -> Vec<usize> {
        match self {
            Self::Phrase(number) => vec![*number],
            Self::Regex(_) => Vec::new(),
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::phrases).collect(),
        }
    }

    fn new(need: Need, numbers: &mut HashMap<Phrase, usize>) -> Self {
        let mut each = |needs: Vec<Need>| {
            needs.into_iter().map(|need| Self::new(need, numbers)).collect::<Vec<_>>()
        };
        match need {
            Need::Regex(hir) => Self::Regex(Box::new((*hir, OnceLock::new()))),
            Need::Any(needs) => Self::Any(each(needs)),
            Need::All(needs) => {
                let mut tests = each(needs);
                // A regex is another pass over the file, so it waits for the phrases to pass.
                tests.sort_by_key(|test| matches!(test, Self::Regex(_)));
                Self::All(tests)
            }
            Need::Phrase(phrase) => {
                let next = numbers.len();
                Self::Phrase(*numbers.entry(phrase).or_insert(next))
            }
        }
    }
}
