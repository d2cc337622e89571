//! Searches all strings at once for one that some regexes match and others do not.
//!
//! The regexes' NFAs are determinised together, over one character for each set of characters that
//! they cannot tell apart. The crate's own DFAs would give up on `\b` beside any non-ASCII letter.

use std::collections::{BTreeSet, HashSet, VecDeque};

use regex_automata::nfa::thompson::{self, NFA, State, WhichCaptures};
use regex_automata::util::primitives::StateID;
use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_NFA_BYTES: usize = 2 << 20;
const MAX_STATES: usize = 10_000;
/// Threads moved over one character, which bounds the time where states are few but large.
const MAX_STEPS: usize = 3_000_000;
/// One character of each kind that an anchor or a word boundary tells apart.
const NEIGHBOURS: [char; 5] = [' ', 'a', 'é', '\n', '\r'];

type Ranges = Vec<(char, char)>;

pub(super) struct Automaton {
    nfa: NFA,
    classes: BTreeSet<Ranges>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Must,
    MustNot,
    /// Left to the caller's test.
    Either,
}

pub(super) enum Answer {
    NoString,
    Found(String),
    TooLarge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Texts {
    Any,
    OneLine,
    /// Only matches that start at one place count, whatever stands before it.
    FromOnePlace,
}

/// The character before, and each regex's live threads; `None` once it has matched.
type Position = (Option<char>, Vec<Option<Vec<StateID>>>);

impl Automaton {
    pub(super) fn new(hir: &Hir) -> Option<Self> {
        let config =
            NFA::config().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_NFA_BYTES));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(hir).ok()?;
        let mut classes = BTreeSet::new();
        collect_classes(hir, &mut classes);
        Some(Self { nfa, classes })
    }

    /// The threads that can read a byte from here, or `None` if one has matched.
    fn settle(&self, mut pending: Vec<StateID>, text: &[u8], at: usize) -> Option<Vec<StateID>> {
        let (mut seen, mut readers) = (BTreeSet::new(), Vec::new());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            match self.nfa.state(id) {
                State::Match { .. } => return None,
                State::Look { look, next } => {
                    pending
                        .extend(self.nfa.look_matcher().matches(*look, text, at).then_some(next));
                }
                State::Union { alternates } => pending.extend(alternates),
                State::BinaryUnion { alt1, alt2 } => pending.extend([alt1, alt2]),
                State::Capture { next, .. } => pending.push(*next),
                State::Fail => {}
                State::ByteRange { .. } | State::Sparse(_) | State::Dense(_) => readers.push(id),
            }
        }
        Some(readers)
    }

    fn read(&self, readers: &[StateID], c: char) -> Vec<StateID> {
        let step = |threads: &[StateID], byte| -> Vec<_> {
            let next = threads.iter().filter_map(|&id| match self.nfa.state(id) {
                State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
                State::Sparse(transitions) => transitions.matches_byte(byte),
                State::Dense(transitions) => transitions.matches_byte(byte),
                _ => None,
            });
            next.collect()
        };
        let mut buffer = [0; 4];
        let bytes = c.encode_utf8(&mut buffer).as_bytes();
        let mut threads = step(readers, bytes[0]);
        for &byte in &bytes[1..] {
            // Inside a character there is neither an assertion nor a match.
            threads = step(&self.settle(threads, &[], 0).unwrap_or_default(), byte);
        }
        threads.sort_unstable();
        threads.dedup();
        threads
    }
}

/// A shortest string in which each regex plays its role, and of which `wanted` approves when told
/// which of them match somewhere in it.
pub(super) fn search(
    regexes: &[(&Automaton, Role)],
    texts: Texts,
    wanted: impl Fn(&[bool]) -> bool,
) -> Answer {
    let is_anchored = texts == Texts::FromOnePlace;
    let alphabet = alphabet(regexes, texts);
    let starts: Vec<_> =
        regexes.iter().map(|regex| Some(vec![regex.0.nfa.start_anchored()])).collect();
    let befores = NEIGHBOURS.into_iter().filter(|_| is_anchored).map(Some);
    let mut queue: VecDeque<(Position, String)> = std::iter::once(None)
        .chain(befores)
        .map(|before| ((before, starts.clone()), before.into_iter().collect()))
        .collect();
    let mut seen = HashSet::new();
    let mut steps = 0;
    while let Some(((before, threads), text)) = queue.pop_front() {
        for after in std::iter::once(None).chain(NEIGHBOURS.map(Some)) {
            let around: String = before.into_iter().chain(after).collect();
            let settled = regexes.iter().zip(&threads).map(|((regex, _), threads)| {
                let mut threads = threads.clone()?;
                threads.extend((!is_anchored).then(|| regex.nfa.start_anchored()));
                regex.settle(threads, around.as_bytes(), before.map_or(0, char::len_utf8))
            });
            let settled: Vec<_> = settled.collect();
            let is_lost = regexes.iter().zip(&settled).any(|((_, role), threads)| match threads {
                None => *role == Role::MustNot,
                Some(live) => {
                    *role == Role::Must && (after.is_none() || is_anchored && live.is_empty())
                }
            });
            if is_lost {
                continue;
            }
            if after.is_none() && wanted(&settled.iter().map(Option::is_none).collect::<Vec<_>>()) {
                return Answer::Found(text);
            }
            for &c in alphabet.iter().filter(|&&c| Some(neighbour_like(c)) == after) {
                steps += 1 + settled.iter().flatten().map(Vec::len).sum::<usize>();
                let moved = regexes.iter().zip(&settled);
                let moved = moved.map(|(regex, threads)| Some(regex.0.read(threads.as_ref()?, c)));
                let next: Position = (after, moved.collect());
                if !seen.contains(&next) {
                    seen.insert(next.clone());
                    queue.push_back((next, format!("{text}{c}")));
                }
            }
        }
        if seen.len() > MAX_STATES || steps > MAX_STEPS {
            return Answer::TooLarge;
        }
    }
    Answer::NoString
}

fn neighbour_like(c: char) -> char {
    match c {
        '\n' | '\r' => c,
        _ if !regex_syntax::is_word_character(c) => ' ',
        _ if c.is_ascii() => 'a',
        _ => 'é',
    }
}

/// One character of each set that neither a class nor an assertion splits; readable ones first.
fn alphabet(regexes: &[(&Automaton, Role)], texts: Texts) -> Vec<char> {
    let classes: BTreeSet<_> = regexes.iter().flat_map(|regex| &regex.0.classes).collect();
    let mut word = BTreeSet::new();
    if regexes.iter().any(|regex| regex.0.nfa.look_set_any().contains_word_unicode()) {
        regex_syntax::parse(r"\w").iter().for_each(|hir| collect_classes(hir, &mut word));
    }
    let edges = classes.iter().copied().chain(&word).flatten();
    let edges = edges.flat_map(|&(first, last)| [Some(first), (last..=char::MAX).nth(1)]).flatten();
    let readable = ('a'..='z').chain('0'..='9').chain(' '..='~').chain(['é', '→']);
    let holds = |ranges: &Ranges, c: char| {
        ranges.get(ranges.partition_point(|range| range.1 < c)).is_some_and(|range| range.0 <= c)
    };
    let mut seen = HashSet::new();
    let all = readable.chain('\0'..'\u{81}').chain(edges);
    all.filter(|&c| texts != Texts::OneLine || c != '\n')
        .filter(|&c| {
            let membership: Vec<_> = classes.iter().map(|ranges| holds(ranges, c)).collect();
            seen.insert((neighbour_like(c), membership))
        })
        .collect()
}

/// Every set of characters that the regex reads in one step.
pub(super) fn collect_classes(hir: &Hir, classes: &mut BTreeSet<Ranges>) {
    match hir.kind() {
        HirKind::Literal(literal) => {
            classes.extend(String::from_utf8_lossy(&literal.0).chars().map(|c| vec![(c, c)]));
        }
        HirKind::Class(Class::Unicode(class)) => {
            classes.insert(class.iter().map(|range| (range.start(), range.end())).collect());
        }
        HirKind::Class(Class::Bytes(class)) => {
            classes.insert(
                class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
            );
        }
        other => other.subs().iter().for_each(|sub| collect_classes(sub, classes)),
    }
}
