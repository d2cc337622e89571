//! Whether one rule applies to every path that another does, whatever files come to exist.

use jiff::civil::Date;

use super::automaton::{self, Role, Texts};
use super::expression::Expression;
use super::proof::Proof;
use crate::rule::{Layer, Rule};
use crate::source::Globs;

/// The paths at which a rule's findings count.
pub(super) struct Reach<'a> {
    layer: Layer,
    files: &'a Globs,
    /// Its exclusions, and the exemptions that are in force.
    holes: Vec<&'a Globs>,
    samples: Vec<String>,
}

impl<'a> Reach<'a> {
    pub(super) fn of(rule: &'a Rule, today: Date) -> Self {
        let exemptions = rule.exemptions.iter().filter(|exemption| exemption.expires.covers(today));
        let holes = rule.scope.exclude.iter().chain(exemptions.map(|exemption| &exemption.files));
        let mut reach = Self {
            layer: rule.scope.layer,
            files: &rule.scope.files,
            holes: holes.filter(|globs| !globs.is_empty()).collect(),
            samples: Vec::new(),
        };
        reach.samples =
            reach.files.samples().into_iter().filter(|sample| reach.holds(sample)).collect();
        reach
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        (self.files.is_empty() || self.files.is_match(path))
            && !self.holes.iter().any(|globs| globs.is_match(path))
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.layer == other.layer && self.patterns().eq(other.patterns())
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = &[String]> {
        self.lists().map(Globs::patterns)
    }

    fn lists(&self) -> impl Iterator<Item = &Globs> {
        std::iter::once(self.files).chain(self.holes.iter().copied())
    }

    /// A quick test that can only refute.
    pub(super) fn may_be_within(&self, wide: &Self) -> Proof {
        if wide.layer != Layer::Any && wide.layer != self.layer {
            return Proof::Fails(None);
        }
        if wide.holes.is_empty() && wide.files.patterns() == self.files.patterns() {
            return Proof::Holds;
        }
        match self.samples.iter().find(|path| !wide.holds(path)) {
            Some(path) => Proof::Fails(Some(path.replace('\u{1}', "x"))),
            None => Proof::Holds,
        }
    }

    pub(super) fn is_within(&self, wide: &Self) -> Proof {
        self.may_be_within(wide).and(|| {
            let is_own =
                |hole: &&Globs| self.holes.iter().any(|own| own.patterns() == hole.patterns());
            let has_files = wide.files.is_empty() || wide.files.patterns() == self.files.patterns();
            if has_files && wide.holes.iter().all(is_own) {
                Proof::Holds
            } else {
                self.search(wide).unwrap_or(Proof::TooLarge)
            }
        })
    }

    fn search(&self, wide: &Self) -> Option<Proof> {
        // Neighbouring globs of one sign are one regex. The last that matches decides.
        let mut runs = Vec::new();
        for (list, globs) in self.lists().chain(wide.lists()).enumerate() {
            for run in globs.regexes().chunk_by(|a, b| a.1 == b.1) {
                let options: Vec<_> = run.iter().map(|glob| format!("(?s:{})", glob.0)).collect();
                runs.push((list, run[0].1, Expression::new(&options.join("|"), false)?));
            }
        }
        let path = Expression::new(r"\A[^/]+(/[^/]+)*\z", false)?;
        let regexes = runs.iter().map(|run| (&run.2, Role::Either)).chain([(&path, Role::Must)]);
        let regexes = regexes.map(|(regex, role)| Some((regex.automaton()?, role)));
        let is_lost = |matched: &[bool]| {
            let is_in = |list: usize| {
                let last = runs.iter().zip(matched).rfind(|(run, is)| run.0 == list && **is);
                last.is_some_and(|(run, _)| !run.1)
            };
            let holds = |reach: &Self, first: usize| {
                (reach.files.is_empty() || is_in(first))
                    && !(1..=reach.holes.len()).any(|hole| is_in(first + hole))
            };
            holds(self, 0) && !holds(wide, 1 + self.holes.len())
        };
        Some(automaton::search(&regexes.collect::<Option<Vec<_>>>()?, Texts::Any, is_lost).into())
    }
}
