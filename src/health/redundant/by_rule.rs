//! Finds, for each rule, another that is proved to cover it.

use std::collections::BTreeMap;

use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::health::inclusion::{Gap, Index, Profile};
use crate::matcher::Matcher;
use crate::rule::{Rule, RuleSet, Status};
use crate::store::{Cache, CacheKey};

/// Comparisons that pass the size cap are slow, so a rule gets only so many.
const MAX_UNDECIDED: usize = 2;

/// Each by the id of the narrower rule.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Covers {
    pub(crate) proved: BTreeMap<String, String>,
    pub(crate) undecided: BTreeMap<String, String>,
}

/// The rules that can cover another, with those that should stay first.
pub(crate) fn in_force(set: &RuleSet) -> Vec<&Rule> {
    let is_live = |rule: &&Rule| {
        rule.status != Status::Retired && !matches!(rule.matcher, Matcher::Review(_))
    };
    let mut rules: Vec<_> = set.rules.iter().filter(is_live).collect();
    rules.sort_by_key(|rule| {
        let worth = (
            rule.status,
            rule.repair.replace.is_some(),
            rule.file.is_built_in,
            rule.examples.len(),
        );
        std::cmp::Reverse(worth)
    });
    rules
}

pub(crate) fn covers(set: &RuleSet, today: Date, cache: &Cache) -> Covers {
    let rules = in_force(set);
    if rules.iter().all(|rule| rule.file.is_built_in) {
        return Covers::default();
    }
    let key = key(b"covers", set, &rules, today);
    cache.get(key).unwrap_or_else(|| {
        let covers = prove(&rules, today);
        cache.put(key, &covers);
        covers
    })
}

/// Covers all that a comparison of `rules` depends on.
pub(crate) fn key(question: &[u8], set: &RuleSet, rules: &[&Rule], today: Date) -> CacheKey {
    let mut parts = Vec::new();
    for rule in rules {
        parts.extend(rule.digest.to_be_bytes());
        parts.push(rule.status as u8);
        parts.extend(
            rule.exemptions.iter().map(|exemption| u8::from(exemption.expires.covers(today))),
        );
    }
    let config = set.settings.file.as_ref().map_or("", |file| file.source.text());
    CacheKey::of(&[question, config.as_bytes(), &parts])
}

fn prove(rules: &[&Rule], today: Date) -> Covers {
    let profiles: Vec<_> = rules.par_iter().map(|rule| Profile::of(rule, today)).collect();
    let index = Index::new(&profiles);
    let find = |own: usize| {
        let narrow = &profiles[own];
        let mut undecided = Vec::new();
        for other in index.candidates(narrow) {
            let wide = &profiles[other];
            let is_comparable = wide.rule.table == narrow.rule.table;
            if other == own || !is_comparable || wide.rule.status < narrow.rule.status {
                continue;
            }
            match narrow.is_within(wide) {
                // Of two equal rules, the later goes.
                Ok(())
                    if other > own
                        && !wide.rule.file.is_built_in
                        && wide.rule.status == narrow.rule.status
                        && wide.is_within(narrow).is_ok() => {}
                Ok(()) => return (Some(other), None),
                Err(Gap::TooLarge) => undecided.push(other),
                Err(_) => {}
            }
            if undecided.len() >= MAX_UNDECIDED {
                break;
            }
        }
        (None, undecided.first().copied())
    };
    let judge = |own: usize| if rules[own].file.is_built_in { (None, None) } else { find(own) };
    let (mut owners, undecided): (Vec<_>, Vec<_>) =
        (0..rules.len()).into_par_iter().map(judge).unzip();
    for own in 0..rules.len() {
        let chain = std::iter::successors(owners[own], |&link| owners[link]).take(rules.len());
        // Rules that cover each other in a ring are equal, though no two were proved so.
        owners[own] = match chain.take_while(|&link| link != own).last() {
            Some(last) if owners[last] == Some(own) => None,
            Some(last)
                if Some(last) != owners[own]
                    && profiles[own].is_within(&profiles[last]).is_ok() =>
            {
                Some(last)
            }
            _ => owners[own],
        };
    }
    let named = |list: Vec<Option<usize>>| {
        let pairs = rules.iter().zip(list);
        pairs
            .filter_map(|(rule, other)| Some((rule.id.clone(), rules[other?].id.clone())))
            .collect()
    };
    Covers { proved: named(owners), undecided: named(undecided) }
}
