//! Looks for code that a rule bans and a tool allows, beyond the rule's examples.

use std::collections::{BTreeMap, BTreeSet};

use super::probe::{Aim, Bench, Probe};
use super::relevance::{Standing, judge};
use super::snippet::Snippet;
use super::trial::{Answer, Trial};

const MAX_KEYWORDS: usize = 16;

impl Trial<'_> {
    /// Why `checks` may cover less than the rule does, though they fail its examples.
    pub(super) fn doubt(
        &self,
        checks: &[String],
        standings: &BTreeMap<String, Standing>,
    ) -> Result<Option<String>, Answer> {
        let Bench { set, rule, setup, .. } = self.bench;
        let (name, mut suspicion) = (&setup.tool.name, None);
        let said = |probes: &[Probe]| -> BTreeSet<String> {
            let reports = probes.iter().flat_map(|probe| &probe.reports);
            let relevant = reports.filter(|report| checks.contains(&report.said.check));
            relevant.map(|report| report.said.message.clone()).collect()
        };
        for example in &self.bad {
            let probes = self.try_out(example, &self.leaders, Aim::Flagged)?;
            let Some(first) = probes.get(..1) else { continue };
            let (host, messages) = ([first[0].host.as_str()], said(first));
            let extra = extra_arguments(&setup.tool.arguments, &messages);
            let calls = example.with_other_arguments(set, rule, &extra);
            let shortest = (rule.table == "text").then(|| example.shortest(set, rule)).flatten();
            let others = example.loosened(set, rule).into_iter().chain(shortest);
            // Settings such as a line length differ by folder.
            let others = others.map(|other| (other, &self.leaders[..], false));
            for (variant, hosts, is_call) in
                others.chain(calls.into_iter().map(|call| (call, &host[..], true)))
            {
                let mut probes = self.try_out(&variant, hosts, Aim::Flagged)?;
                probes.retain(|probe| probe.errors.is_empty());
                let Snippet { title, .. } = &variant;
                if probes.iter().any(|probe| judge(&variant, probe, standings).is_err()) {
                    return Ok(Some(format!(
                        "the rule also bans code like {title}, which {name} allows"
                    )));
                }
                if is_call && !said(&probes).is_subset(&messages) {
                    suspicion.get_or_insert_with(|| {
                        format!(
                            "the rule leaves arguments open, and what {name} says of {title} \
                            depends on them"
                        )
                    });
                }
            }
        }
        Ok(suspicion.or_else(|| {
let from = &rule.matcher.check().symbols().first()?.from;
Some(format!("the rule follows names from `{from}` through aliases and re-exports, and {name} may not"))
}))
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
