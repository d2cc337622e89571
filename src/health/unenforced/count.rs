//! Counts the uses of banned things, in the files of today or of an earlier commit.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use rayon::prelude::*;
use serde_json::json;

use super::area::Area;
use super::thing::Thing;
use crate::finding::{Finding, Problem, ProblemKind};
use crate::garbage;
use crate::health::Context;
use crate::matcher::Limits;
use crate::parse::grammar::{self, Language};
use crate::prose::framing::Part;
use crate::repo::imports::Family;
use crate::repo::role::RoleKind;
use crate::repo::{Answer, Repo};
use crate::rule::{Definition, Rule};
use crate::scan::{self, Options};
use crate::source::{Position, Span};
use crate::tree::limits;

/// A rule that finds `things` wherever the area's globs reach.
pub(super) fn probe(number: usize, things: &[Thing], area: &Area) -> Option<Rule> {
    let is_rust = things.first()?.family == Family::Rust;
    // Rust keeps most tests in the files of the product.
    (!is_rust || area.part != Some(Part::Tests)).then_some(())?;
    let (table, matcher) = Thing::matcher(things, area)?;
    let files = (!area.globs.is_empty()).then(|| area.globs.patterns());
    let definition = Definition::new(&format!("ban-{number}"), table, matcher);
    definition.with("status", "trial").with("files", json!(files)).compile(&[]).ok()
}

/// What the probes find in the files of `repo`, and what they could not read.
pub(super) fn scan(
    context: &Context<'_>,
    repo: &Repo<'_>,
    probes: &[&Rule],
) -> (Vec<Finding>, Vec<Problem>) {
    let options = Options::new(context.gate.options.cache);
    let mut outcome = scan::scan_with(repo.tree, context.set, probes, options);
    outcome.problems.retain(|it| it.kind.fails_run() || it.kind == ProblemKind::SyntaxError);
    (outcome.findings, outcome.problems)
}

#[derive(Default)]
pub(super) struct Uses {
    pub(super) counted: Vec<Finding>,
    /// The files with uses that the ban is not for.
    pub(super) spared: Vec<String>,
}

impl Uses {
    /// Of the `findings` of one probe. The files of `homes` make or replace the thing, and may use it.
    pub(super) fn of<'f>(
        repo: &Repo<'_>,
        area: &Area,
        family: Family,
        homes: &[String],
        findings: impl Iterator<Item = &'f Finding>,
    ) -> Answer<Self> {
        let (mut uses, findings) = (Self::default(), findings.collect::<Vec<_>>());
        for same_file in findings.chunk_by(|a, b| a.path == b.path) {
            let file = same_file[0].path.as_str();
            let is_counted = Family::of(file).is_none_or(|own| own == family)
                && !homes.iter().any(|home| home == file)
                && area.sparing(repo, file)?.is_none();
            match is_counted {
                true => uses.counted.extend(same_file.iter().map(|&finding| finding.clone())),
                false => uses.spared.push(file.to_owned()),
            }
        }
        Ok(uses)
    }

    pub(super) fn files(&self) -> usize {
        self.counted.chunk_by(|a, b| a.path == b.path).count()
    }
}

/// One finding for each use, in order. Those of two probes that share an end, as for `any` and
/// `as any`, are one use.
pub(super) fn distinct<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<&'f Finding> {
    let mut all: Vec<_> = findings.into_iter().collect();
    all.sort_by_key(|&it| (&it.path, it.location.start));
    let mut seen = HashMap::new();
    all.retain(|&it| {
        let Span { start, end } = it.location.span;
        [(start, true), (end, false)]
            .iter()
            .all(|&edge| *seen.entry((it.path.as_str(), edge)).or_insert(&it.rule) == &it.rule)
    });
    all
}

/// How many of the uses, which are in order, lie in files of tests or in the tests of a Rust file.
pub(super) fn in_tests(repo: &Repo<'_>, uses: &[&Finding]) -> usize {
    let in_file = |same_file: &[&Finding]| {
        let file = same_file[0].path.as_str();
        if repo.role(file).is_ok_and(|role| role.kind == RoleKind::Test) {
            return Some(same_file.len());
        }
        (Family::of(file) == Some(Family::Rust)).then_some(())?;
        let source = repo.tree.text_of(file, limits::SEARCHED_CODE);
        let text = Some(source.text()).filter(|text| text.contains("test"))?;
        let ast =
            grammar::parse(Language::Rust, text, Instant::now() + Limits::default().time_per_file)?;
        let tests = garbage::test_blocks(Family::Rust, grammar::root_node(&ast), text);
        let is_inside = |at: usize| tests.iter().any(|test| test.span.contains(&at));
        Some(same_file.iter().filter(|it| is_inside(it.location.span.start)).count())
    };
    uses.par_chunk_by(|a, b| a.path == b.path).filter_map(in_file).sum()
}

/// Where the findings start.
pub(super) fn places<'f>(
    findings: impl IntoIterator<Item = &'f Finding>,
) -> BTreeSet<(&'f str, Position)> {
    findings.into_iter().map(|finding| (finding.path.as_str(), finding.location.start)).collect()
}
