//! Tells the check that is about a rule from those that only fire on the same line.

use std::collections::BTreeMap;

use super::answer::Answer;
use super::probe::{Aim, Bench, Probe};
use super::runner::Report;
use super::snippet::Snippet;
use super::tool::Tool;
use super::trial::Trial;
use crate::finding::Location;
use crate::source::words;

const UNDECLARED: &str = "seems to be about another part of the example (if it is the right check, \
    declare it as `[[owner]]`)";

/// Whether a check is the relevant one, and else why not.
pub(super) type Standing = Result<(), &'static str>;

impl Trial<'_> {
    /// A check that nobody declared is relevant if it falls silent once the names that the rule is
    /// about are misspelt. Where the tool cannot read that, it must point into the rule's match,
    /// and not hang on the example's other names.
    pub(super) fn learn(
        &self,
        snippet: &Snippet,
        probes: &[Probe],
        standings: &mut BTreeMap<String, Standing>,
    ) -> Result<(), Answer> {
        let Bench { set, rule, setup, .. } = self.bench;
        for probe in probes {
            let mut control = None;
            for (report, location) in probe
                .expected
                .iter()
                .flat_map(|location| at(probe, location).map(move |said| (said, location)))
            {
                let check = &report.said.check;
                if check.is_empty() || standings.get(check) == Some(&Ok(())) {
                    continue;
                }
                let declared = rule
                    .owners
                    .iter()
                    .filter(|owner| owner.tool.eq_ignore_ascii_case(&setup.tool.name));
                let is_declared =
                    declared.clone().any(|owner| Tool::is_called(check, &owner.check));
                let is_incidental = setup.tool.incidental.is_match(check);
                if is_declared != is_incidental {
                    standings.insert(
                        check.clone(),
                        if is_declared { Ok(()) } else { Err("is about something else") },
                    );
                    continue;
                }
                if control.is_none() {
                    let telling = snippet.telling_words(set, rule);
                    let hosts: &[&str] = if telling.is_empty() { &[] } else { &[&probe.host] };
                    let tried = self.try_out(&snippet.misspelt(&telling), hosts, Aim::Anywhere)?;
                    control = Some(
                        tried
                            .into_iter()
                            .find(|tried| tried.errors.is_empty() && !telling.is_empty()),
                    );
                }
                let is_relevant = match control.as_ref().and_then(Option::as_ref) {
                    Some(control) => {
                        control.reports.iter().all(|report| report.said.check != *check)
                    }
                    None if is_declared => true,
                    None => {
                        points_into(report, location)
                            && self.outlasts_the_rest(snippet, probe, check)?
                    }
                };
                let why =
                    if is_declared { "also fires without what the rule bans" } else { UNDECLARED };
                standings.insert(check.clone(), if is_relevant { Ok(()) } else { Err(why) });
            }
        }
        Ok(())
    }

    /// Whether `check` still fires once the names that the rule is not about are misspelt.
    fn outlasts_the_rest(
        &self,
        snippet: &Snippet,
        probe: &Probe,
        check: &str,
    ) -> Result<bool, Answer> {
        let Some(other) = snippet.loosened(self.bench.set, self.bench.rule) else {
            return Ok(true);
        };
        let tried = self.try_out(&other, &[&probe.host], Aim::Flagged)?;
        let fires = |tried: &Probe| {
            !tried.errors.is_empty()
                || tried.reports.iter().any(|report| report.said.check == check)
        };
        Ok(tried.iter().all(fires))
    }
}

pub(super) fn is_at(report: &Report, location: &Location) -> bool {
    let last = location.end.line
        - usize::from(location.end.column == 1 && location.end.line > location.start.line);
    report.is_moved
        || location.span == (0..0)
        || (location.start.line..=last).contains(&report.said.line)
}

fn at<'a>(probe: &'a Probe, location: &'a Location) -> impl Iterator<Item = &'a Report> {
    probe.reports.iter().filter(move |report| is_at(report, location))
}

fn points_into(report: &Report, location: &Location) -> bool {
    let (start, end) =
        ((location.start.line, location.start.column), (location.end.line, location.end.column));
    let Some(column) = report.said.column.filter(|_| location.span != (0..0)) else { return true };
    let ends_inside =
        |column| (report.said.line, column) > start && (report.said.line, column) <= end;
    (start..end).contains(&(report.said.line, column))
        || report.said.end_column.is_some_and(ends_inside)
}

/// The checks by which the tool fails all that the rule finds in the probe.
pub(super) fn judge(
    snippet: &Snippet,
    probe: &Probe,
    standings: &BTreeMap<String, Standing>,
) -> Result<Vec<String>, Answer> {
    let (title, host) = (&snippet.title, &probe.host);
    let miss = |why: String| Err(Answer::Misses(why));
    let is_relevant = |report: &&Report| standings.get(&report.said.check) == Some(&Ok(()));
    let mut checks = Vec::new();
    for location in &probe.expected {
        let failing: Vec<_> =
            at(probe, location).filter(is_relevant).filter(|report| report.fails).collect();
        // Two faults side by side on a line need two reports.
        let is_before = |other: &&Location| {
            other.start.line == location.start.line
                && other.span.end <= location.span.start
                && other.span != location.span
        };
        // In a file that the tool rewrote, only their number shows that none was fixed.
        let is_moved = failing.iter().any(|report| report.is_moved);
        let others = if is_moved {
            probe.expected.len() - 1
        } else {
            probe.expected.iter().filter(is_before).count()
        };
        if failing.len() > others {
            checks.extend(failing.iter().map(|report| report.said.check.clone()));
        } else if let Some(error) = probe.errors.first() {
            let error = words::one_line(error.trim_start_matches(": "), 160);
            return miss(format!(
                "it cannot check {title} in {host} ({error}); make the example complete"
            ));
        } else if let Some(report) =
            at(probe, location).filter(is_relevant).find(|report| !report.fails)
        {
            return miss(format!(
                "its {} only warns about {title} in {host}, and exits with success",
                report.said.check
            ));
        } else {
            let aside = at(probe, location).find_map(|report| {
                Some((&report.said.check, standings.get(&report.said.check)?.err()?))
            });
            let aside = aside.map(|(check, why)| format!(": {check} {why}")).unwrap_or_default();
            return miss(format!("it does not flag {title} in {host}{aside}"));
        }
    }
    Ok(checks)
}
