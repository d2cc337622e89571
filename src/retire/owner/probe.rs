//! Puts one snippet into many files of the copy, and collects what the tool says of each.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::answer::Answer;
use super::runner::{Mode, Report, ToolRunner};
use super::setup::Setup;
use super::snippet::Snippet;
use super::tool::{NAME, Tool};
use crate::finding::Location;
use crate::matcher::Matcher;
use crate::rule::{Rule, RuleSet};
use crate::scan::Snippets;
use crate::source::{RelPath, Source};
use crate::tree::{ReadError, Tree};

const PLAIN_FORM: &str = "{header}{code}\n";
/// How often a prelude may grow in answer to the tool's errors.
const MAX_REPAIRS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub(super) runner: &'a ToolRunner<'a>,
    pub(super) setup: &'a Setup,
    pub(super) tree: &'a Tree,
    pub(super) set: &'a RuleSet,
    pub(super) rule: &'a Rule,
    pub(super) mode: Mode,
}

/// A snippet in one file.
pub(super) struct Probe {
    /// Which of the cases it is.
    pub(super) case: usize,
    /// The file whose settings it is under.
    pub(super) host: String,
    path: String,
    text: String,
    lines: RangeInclusive<usize>,
    /// Where the rule reports in it.
    pub(super) expected: Vec<Location>,
    /// What the tool says of its lines.
    pub(super) reports: Vec<Report>,
    /// Why the tool could not check it.
    pub(super) errors: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Only where the rule flags the snippet.
    Flagged,
    /// As `Flagged`, but nothing is declared for it: its errors are the point.
    Verbatim,
    Anywhere,
}

impl Bench<'_> {
    pub(super) fn try_out(
        &self,
        snippet: &Snippet,
        hosts: &[&str],
        aim: Aim,
    ) -> Result<Vec<Probe>, Answer> {
        let own = [snippet.path.as_str()];
        let hosts = if snippet.is_placed { &own[..] } else { hosts };
        self.try_each(&hosts.iter().map(|host| (snippet, *host)).collect::<Vec<_>>(), aim)
    }

    /// Each case is a snippet, and a host that no other case has.
    pub(super) fn try_each(
        &self,
        cases: &[(&Snippet, &str)],
        aim: Aim,
    ) -> Result<Vec<Probe>, Answer> {
        let tool = &self.setup.tool;
        let (mut done, mut pending) = (Vec::new(), Vec::from_iter(0..cases.len()));
        // What the tool could not resolve so far, by the snippet's code.
        let mut errors: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        let prelude_of = |case: usize, errors: &BTreeMap<&str, BTreeSet<String>>| {
            let code = cases[case].0.code.as_str();
            let said: Vec<_> = errors.get(code).into_iter().flatten().map(String::as_str).collect();
            prelude(tool, code, &said.join("\n"))
        };
        for round in 0..=MAX_REPAIRS {
            let Some(first) = pending.first().map(|case| cases[*case].0) else { break };
            let before = errors.clone();
            let probes = pending
                .iter()
                .map(|&case| self.probe(case, cases[case], &prelude_of(case, &errors)));
            let mut open: Vec<_> = probes.collect::<Result<_, _>>().map_err(Answer::Failed)?;
            if aim != Aim::Anywhere {
                self.expect(first, &mut open).map_err(Answer::Failed)?;
            }
            let mut broken = Vec::new();
            // A crate or a file that fails may hide the others, until its own probes are gone.
            while !open.is_empty() {
                self.run(first, &mut open)?;
                let count = open.len();
                broken.extend(open.extract_if(.., |probe| !probe.errors.is_empty()));
                done.extend(open.extract_if(.., |probe| !probe.reports.is_empty()));
                if open.len() == count || tool.command.contains("{files}") {
                    done.append(&mut open);
                }
            }
            for probe in &broken {
                errors
                    .entry(cases[probe.case].0.code.as_str())
                    .or_default()
                    .extend(probe.errors.iter().cloned());
            }
            let may_mend = |probe: &mut Probe| {
                aim != Aim::Verbatim
                    && round < MAX_REPAIRS
                    && prelude_of(probe.case, &errors) != prelude_of(probe.case, &before)
            };
            pending = broken.extract_if(.., may_mend).map(|probe| probe.case).collect();
            done.extend(broken);
        }
        done.sort_by_key(|probe| probe.case);
        Ok(done)
    }

    fn probe(
        &self,
        case: usize,
        (snippet, host): (&Snippet, &str),
        prelude: &str,
    ) -> Result<Probe, String> {
        let tool = &self.setup.tool;
        let code = snippet.code.trim_matches('\n');
        let form = tool.forms.iter().find(|(when, _)| when.0.is_none() || when.is_match(code));
        let form = form.map_or(PLAIN_FORM, |form| &form.1);
        let (head, tail) = form.split_once("{code}").unwrap_or_default();
        let indent =
            head.rsplit('\n').next().filter(|line| line.trim().is_empty()).unwrap_or_default();
        // The host's own text may switch the tool off.
        let source = match self
            .tree
            .get(host)
            .map(|entry| self.tree.source(entry, self.set.settings.limits.max_file_size))
        {
            Some(Ok(source)) => source,
            Some(Err(ReadError::Binary)) | None => Source::default(),
            Some(Err(error)) => return Err(format!("cannot read {host}: {error}")),
        };
        let fill = |part: &str| {
            let part = part.replace("{name}", NAME).replace("{prelude}", prelude);
            match part.contains("{file}") {
                true => part.replace("{file}", source.text()),
                false => part.replace("{header}", header(source.text())),
            }
        };
        let head = fill(head);
        let first = head.matches('\n').count() + 1;
        let beside = tool.stand_in(host).filter(|_| !snippet.is_placed);
        Ok(Probe {
            case,
            host: host.to_owned(),
            path: beside.unwrap_or_else(|| host.to_owned()),
            text: format!("{head}{}{}", code.replace('\n', &format!("\n{indent}")), fill(tail)),
            lines: first..=first + code.matches('\n').count(),
            expected: Vec::new(),
            reports: Vec::new(),
            errors: Vec::new(),
        })
    }

    /// Asks the rule itself, and drops the probes that it does not flag.
    fn expect(&self, snippet: &Snippet, probes: &mut Vec<Probe>) -> Result<(), String> {
        let others = snippet.others.iter().map(|(path, text)| (path, text));
        let files = others.chain(probes.iter().map(|probe| (&probe.host, &probe.text)));
        let is_scoped = !matches!(self.rule.matcher, Matcher::PerFile(_));
        let outcome =
            Snippets::over(self.tree, files).scoped(is_scoped).scan(self.set, &[self.rule]);
        // A probe that was dropped for want of an answer would leave its host untried.
        let is_host = |path: &RelPath| probes.iter().any(|probe| probe.host == path.as_str());
        let mut failures = outcome.problems.iter().filter(|problem| problem.kind.fails_run());
        if let Some(problem) = failures.find(|problem| problem.path.as_ref().is_none_or(is_host)) {
            return Err(format!("the rule could not check {}: {}", snippet.title, problem.message));
        }
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for finding in outcome.findings {
            by_file.entry(finding.path.to_string()).or_default().push(finding.location);
        }
        probes.retain_mut(|probe| {
            probe.expected = by_file.remove(&probe.host).unwrap_or_default();
            probe.expected.retain(|location| {
                location.span == (0..0) || probe.lines.contains(&location.start.line)
            });
            !probe.expected.is_empty()
        });
        Ok(())
    }

    fn run(&self, snippet: &Snippet, probes: &mut [Probe]) -> Result<(), Answer> {
        let others =
            snippet.others.iter().filter(|other| self.tree.get(&other.0).is_none()).cloned();
        let files =
            others.chain(probes.iter().map(|probe| (probe.path.clone(), probe.text.clone())));
        let asked: Vec<_> = probes.iter().map(|probe| probe.path.as_str()).collect();
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for report in self.runner.run(self.setup, &files.collect(), &asked, self.mode)? {
            by_file.entry(report.said.path.clone()).or_default().push(report);
        }
        for probe in probes {
            let is_broken = |report: &Report| {
                report.said.is_error && self.setup.tool.broken.is_match(&report.said.text())
            };
            let said = by_file.remove(&probe.path).unwrap_or_default();
            let (broken, reports): (Vec<_>, Vec<_>) = said.into_iter().partition(is_broken);
            probe.errors = broken.iter().map(|report| report.said.text()).collect();
            probe.reports = reports;
            let is_about_file = probe.expected.iter().any(|location| location.span == (0..0));
            probe.reports.retain(|report| {
                is_about_file || report.is_moved || probe.lines.contains(&report.said.line)
            });
        }
        Ok(())
    }
}

/// The comments that open a file, where a tool is switched off for all of it.
fn header(text: &str) -> &str {
    let (mut end, mut at, mut is_in_block) = (0, 0, false);
    for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let trimmed = line.trim();
        is_in_block |= trimmed.starts_with("/*");
        let is_comment =
            trimmed.is_empty() || trimmed.starts_with('#') || trimmed.starts_with("//");
        // This one is about the line that the snippet takes the place of.
        if !is_in_block && !is_comment
            || trimmed.contains("next-line")
            || trimmed.contains("@ts-expect")
        {
            break;
        }
        if is_in_block && trimmed.contains("*/") && !trimmed.ends_with("*/") {
            break;
        }
        is_in_block &= !trimmed.ends_with("*/");
        at += line.len();
        end = if is_in_block { end } else { at };
    }
    &text[..end]
}

/// What a fragment needs declared, going by its text and by the tool's errors so far.
fn prelude(tool: &Tool, code: &str, errors: &str) -> String {
    let text = format!("{code}\n{errors}");
    let (mut names, mut lines) = (Vec::new(), String::new());
    for prelude in tool.preludes.iter().filter(|prelude| !prelude.unless.is_match(code)) {
        for found in prelude.when.captures_iter(&text) {
            let name = found.get(1).map(|group| group.as_str());
            if !names.contains(&name) {
                names.push(name);
                found.expand(&prelude.add, &mut lines);
                lines.push('\n');
            }
        }
    }
    lines
}
