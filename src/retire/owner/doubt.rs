//! Looks for code that a rule bans and a tool allows, beyond the rule's examples.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::Answer;
use super::named;
use super::probe::{Aim, Bench, Probe};
use super::relevance::{Standing, judge};
use super::snippet::Snippet;
use super::tool::NAME;
use super::trial::Trial;
use crate::source::path;

const MAX_KEYWORDS: usize = 16;

impl Trial<'_> {
    /// A counterexample is an error. Short of one: why `checks` may cover less than the rule does.
    pub(super) fn doubt(
        &self,
        checks: &[String],
        standings: &BTreeMap<String, Standing>,
    ) -> Result<Option<String>, Answer> {
        let Bench { set, rule, setup, .. } = self.bench;
        let (name, mut suspicion) = (&setup.tool.name, None);
        let said = |probe: &Probe| -> BTreeSet<String> {
            let relevant =
                probe.reports.iter().filter(|report| checks.contains(&report.said.check));
            relevant.map(|report| report.said.message.clone()).collect()
        };
        let weigh = |variant: &Snippet, probe: &Probe| match judge(variant, probe, standings) {
            Err(_) if probe.errors.is_empty() => Err(Answer::Misses(format!(
                "the rule also bans code like {}, which {name} allows; narrow the rule, or widen the check",
                variant.title
            ))),
            _ => Ok(()),
        };
        let values = named::option_values(&self.named, &setup.tool, checks);
        for example in &self.bad {
            let probes = self.try_out(example, &self.leaders, Aim::Flagged)?;
            // A build script or an example is not compiled for tests.
            let first = probes.iter().min_by_key(|probe| !probe.host.contains("src/"));
            let Some((host, messages)) = first.map(|probe| (probe.host.as_str(), said(probe)))
            else {
                continue;
            };
            let shortest = (rule.table == "text").then(|| example.shortest(set, rule)).flatten();
            // Settings such as a line length differ by folder.
            for variant in example.loosened(set, rule).into_iter().chain(shortest) {
                for probe in self.try_out(&variant, &self.leaders, Aim::Flagged)? {
                    weigh(&variant, &probe)?;
                }
            }
            let extra = extra_arguments(&setup.tool.arguments, &messages);
            let mut variants = example.with_other_arguments(set, rule, &extra);
            let calls = variants.len();
            variants.extend(example.with_values(set, rule, &values));
            for (variant, own_host) in example.in_contexts(self.bench, &self.hosts) {
                let Some(own_host) = own_host else {
                    variants.push(variant);
                    continue;
                };
                for probe in self.try_out(&variant, &[own_host], Aim::Flagged)? {
                    weigh(&variant, &probe)?;
                }
            }
            for probe in self.try_variants(example, &variants, host, standings)? {
                let variant = &variants[probe.case];
                weigh(variant, &probe)?;
                if probe.case < calls
                    && probe.errors.is_empty()
                    && !said(&probe).is_subset(&messages)
                {
                    suspicion.get_or_insert_with(|| {
                        format!("the rule leaves arguments open, and what {name} says of {} depends on them", variant.title)
                    });
                }
            }
        }
        let from = rule.matcher.check().symbols().first().map(|symbol| &symbol.from);
        let follows = |from| {
            format!(
                "the rule follows names from `{from}` through aliases and re-exports, and {name} may not"
            )
        };
        Ok(suspicion.or(from.map(follows)))
    }

    /// All in one run, as new files beside `host`, if the tool fails `example` there. Else one by one.
    fn try_variants(
        &self,
        example: &Snippet,
        variants: &[Snippet],
        host: &str,
        standings: &BTreeMap<String, Standing>,
    ) -> Result<Vec<Probe>, Answer> {
        if !self.bench.setup.tool.new_files.is_empty() && !example.is_placed && !variants.is_empty()
        {
            let extension = path::extension(host).unwrap_or_default();
            let file =
                |index| path::join(path::parent(host), &format!("{NAME}{index}.{extension}"));
            let files: Vec<_> = (0..=variants.len()).filter_map(file).collect();
            let cases: Vec<_> =
                variants.iter().chain([example]).zip(files.iter().map(String::as_str)).collect();
            let mut probes = self.bench.try_each(&cases, Aim::Flagged)?;
            let control = probes.pop_if(|probe| probe.case == variants.len());
            if control.is_some_and(|control| judge(example, &control, standings).is_ok()) {
                return Ok(probes);
            }
        }
        let mut probes = Vec::new();
        for (case, variant) in variants.iter().enumerate() {
            for mut probe in self.try_out(variant, &[host], Aim::Flagged)? {
                probe.case = case;
                probes.push(probe);
            }
        }
        Ok(probes)
    }
}

/// A check's message often names the keyword that would satisfy it: "call without timeout".
fn extra_arguments(forms: &[String], messages: &BTreeSet<String>) -> Vec<String> {
    let words = messages
        .iter()
        .flat_map(|message| message.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let words: Vec<_> = words.filter(|word| word.len() > 1).take(MAX_KEYWORDS).collect();
    let fill = |form: &String| match form.contains("{word}") {
        true => words.iter().map(|word| form.replace("{word}", word)).collect(),
        false => vec![form.clone()],
    };
    forms.iter().flat_map(fill).collect()
}
