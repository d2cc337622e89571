//! Finds what has changed since each rule was retired.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use rayon::prelude::*;

use crate::finding::{Evidence, Problem};
use crate::health::inclusion::Profile;
use crate::health::redundant::by_rule;
use crate::health::redundant::file_allows::FileAllows;
use crate::health::{files_of, watched};
use crate::repo::Repo;
use crate::retire::owner::{self, Setup, Tool};
use crate::retire::watch::{self, Watch, Watched};
use crate::rule::{LoadError, Retirement, Rule, RuleSet, Status, Successor};
use crate::source::path;
use crate::store::Cache;
use crate::tree::Tree;

/// Puts back in force each retired rule of `sets` whose owner has changed. The first set has all
/// the rules, and the others are selections of it.
pub(crate) fn reactivate(
    sets: &mut [&mut RuleSet],
    tree: &Tree,
    cache: &Cache,
    today: Date,
) -> Result<(), Vec<LoadError>> {
    let Some(all) = sets.first() else { return Ok(()) };
    Tool::validate(all)?;
    let retired: Vec<_> =
        all.rules.iter().filter_map(|rule| Some((rule, rule.tombstone()?))).collect();
    let tools: BTreeSet<_> = retired.iter().filter_map(|pair| pair.1.successor.tool()).collect();
    let repo = Repo::new(tree, cache);
    let setups: HashMap<_, _> = tools
        .into_iter()
        .filter_map(|name| Some((name, Setup::of(Tool::named(all, name)?, &repo, None))))
        .collect();
    let to_rules = retired.iter().filter(|pair| matches!(pair.1.successor, Successor::Rule(_)));
    let to_rules: Vec<_> = to_rules.map(|pair| pair.0).collect();
    let allows =
        (!to_rules.is_empty()).then(|| FileAllows::read(all, tree, cache, today, &to_rules));
    let guard = Guard { set: all, repo, today, setups, allows };
    let changes: HashMap<_, _> = retired
        .par_iter()
        .map(|(rule, record)| (rule.id.clone(), guard.changes(rule, record)))
        .collect();
    for rule in sets.iter_mut().flat_map(|set| &mut set.rules) {
        if let Some((record, changes)) = rule.retirement.as_mut().zip(changes.get(&rule.id)) {
            record.lost.clone_from(&changes.lost);
            record.problems.clone_from(&changes.problems);
            if !record.lost.is_empty() {
                rule.status = record.was;
            }
        }
    }
    super::excuses::grant(sets);
    Ok(())
}

/// Whether `key` is only in `from`, and `to` has the same step or pin under a new name beside it.
fn is_renamed(key: &str, from: &BTreeMap<String, String>, to: &BTreeMap<String, String>) -> bool {
    fn location(key: &str) -> Option<(Watched, &str)> {
        let (kind, file) = Watched::parse(key)?;
        matches!(kind, Watched::Ci | Watched::Version).then(|| (kind, path::parent(file)))
    }
    let is_twin = |(other, value): (&String, &String)| {
        !from.contains_key(other)
            && location(other) == location(key)
            && from.get(key) == Some(value)
    };
    location(key).is_some() && !to.contains_key(key) && to.iter().any(is_twin)
}

#[derive(Default)]
struct Changes {
    lost: Vec<Evidence>,
    problems: Vec<Problem>,
}

struct Guard<'a> {
    set: &'a RuleSet,
    repo: Repo<'a>,
    today: Date,
    setups: HashMap<&'a str, Setup>,
    allows: Option<FileAllows<'a>>,
}

impl Guard<'_> {
    fn changes(&self, rule: &Rule, record: &Retirement) -> Changes {
        let known =
            |loss: Option<Evidence>| Changes { lost: Vec::from_iter(loss), ..Changes::default() };
        let name = match &record.successor {
            Successor::Obsolete(_) => return known(None),
            Successor::Rule(id) => {
                let problems =
                    self.allows.iter().flat_map(|allows| &allows.problems).cloned().collect();
                return Changes { problems, ..known(self.loss_of_rule(rule, record, id)) };
            }
            Successor::Tool { name, .. } | Successor::Build { tool: name, .. } => name,
        };
        let Some(setup) = self.setups.get(name.as_str()) else {
            return known(Some(Evidence::new(format!("No owner file describes `{name}`."))));
        };
        let files = files_of(self.set, self.repo.tree, rule, self.today);
        let watch = watch::of_rule(rule, &record.successor, || setup.watch(&watched(rule, &files)));
        let (now, mut problems) = (&watch.digests, watch.problems());
        let keys: BTreeSet<_> =
            now.keys().chain(record.watch.keys()).chain(watch.unknown.keys()).collect();
        // A pin in a CI file is watched with its step, and says nothing more once that is gone.
        let went_with_step = |key: &str| {
            let pin = Watched::parse(key).filter(|(kind, _)| *kind == Watched::Version);
            let step = pin.map(|(_, file)| Watched::Ci.key(file));
            step.is_some_and(|step| record.watch.contains_key(&step) && !now.contains_key(&step))
        };
        let changes = keys
            .into_iter()
            .filter(|key| !went_with_step(key))
            .filter(|key| {
                !is_renamed(key, &record.watch, now) && !is_renamed(key, now, &record.watch)
            })
            .filter_map(|key| self.change(name, key, record.watch.get(key), &watch));
        let mut lost: Vec<_> = changes.collect();
        if lost.is_empty() && !record.steps.is_empty() {
            lost.extend(setup.lapse(&record.steps, &files).map(Evidence::new));
        }
        lost.extend((!rule.takes_allows).then(|| Evidence::new(owner::REFUSES_ALLOWS)));
        if let Successor::Build { symbols, .. } = &record.successor {
            for symbol in symbols {
                match owner::definition_of(&setup.tool, &self.repo, symbol) {
                    Ok(None) => {}
                    Ok(Some(file)) => lost.push(Evidence {
                        message: format!("`{symbol}` is defined again."),
                        path: Some(file.to_string()),
                        line: None,
                    }),
                    Err(unknown) => {
                        lost.push(Evidence::new(format!(
                            "Whether `{symbol}` is defined again is unknown."
                        )));
                        problems.push(unknown.into());
                    }
                }
            }
        }
        Changes { lost, problems }
    }

    fn change(&self, tool: &str, key: &str, old: Option<&String>, now: &Watch) -> Option<Evidence> {
        let new = now.digests.get(key);
        let (kind, file) = Watched::parse(key).unwrap_or((Watched::Rule, ""));
        let folder = path::parent(file);
        // A package that was deleted takes its settings with it.
        let is_vacated =
            self.repo.tree.below(folder).is_empty() && !path::file_name(folder).starts_with('.');
        let message = match (kind, old, new) {
            _ if now.is_in_doubt(key) => {
                format!("{file} could not be read, so what it says of {tool} is unknown.")
            }
            (Watched::Ci, ..) if old != new && now.unknown.contains_key(key) => {
                format!("How {file} runs {tool} is unknown, since not all of it could be read.")
            }
            _ if old == new || kind != Watched::Ci && new.is_none() && is_vacated => return None,
            (Watched::Ignore | Watched::Folder, _, None) => return None,
            (Watched::Ignore, ..) => format!("{file} hides files in the rule's scope from {tool}."),
            (Watched::Folder, ..) => {
                format!("{file}/ is in the rule's scope, and {tool} skips it by default.")
            }
            (Watched::Settings, None, _) => format!("{file} holds new settings for {tool}."),
            (Watched::Settings, _, None) => format!("{file} no longer holds settings for {tool}."),
            (Watched::Settings, ..) => format!("The settings of {tool} in {file} have changed."),
            (Watched::Version, Some(old), Some(new)) if old.contains(' ') && new.contains(' ') => {
                format!("{file} has gone from {old} to {new}.")
            }
            (Watched::Version, ..) => format!("What {file} pins of {tool} has changed."),
            (Watched::Ci, _, None) => format!("{file} no longer runs {tool}."),
            (Watched::Ci, ..) => format!("The way that {file} runs {tool} has changed."),
            (Watched::Rule, ..) => {
                "The rule's matcher or scope is not the one that was retired.".to_owned()
            }
        };
        Some(Evidence {
            message,
            path: self.repo.tree.get(file).map(|entry| entry.path.to_string()),
            line: None,
        })
    }

    /// Inclusion is cheap, so it is proved again, and an edit that keeps it reactivates nothing.
    fn loss_of_rule(&self, rule: &Rule, record: &Retirement, id: &str) -> Option<Evidence> {
        let Some(owner) = self.set.get(id) else {
            let fate = if self.set.known_ids.contains(id) { "switched off" } else { "gone" };
            return Some(Evidence::new(format!("`{id}` is {fate}.")));
        };
        let successor_of = |rule: &&Rule| match &rule.tombstone()?.successor {
            Successor::Rule(id) => self.set.get(id),
            _ => None,
        };
        let is_ring = std::iter::successors(Some(owner), successor_of)
            .take(self.set.rules.len())
            .any(|link| link.id == rule.id);
        let status = owner
            .tombstone()
            .filter(|record| !matches!(record.successor, Successor::Obsolete(_)))
            .map_or(owner.status, |record| record.was);
        let shortfall = match status {
            _ if is_ring => "is retired to this rule in turn".to_owned(),
            Status::Retired => "is retired, and has no owner".to_owned(),
            status if status < record.was => "is only on trial".to_owned(),
            _ => {
                let key = by_rule::key(b"within", self.set, &[rule, owner], self.today);
                let gap = self.repo.cache.get(key).unwrap_or_else(|| {
                    let gap = Profile::of(rule, self.today)
                        .is_within(&Profile::of(owner, self.today))
                        .err();
                    self.repo.cache.put(key, &gap);
                    gap
                });
                let Some(gap) = gap else {
                    let (file, line) = self.allows.as_ref()?.of_owner(rule, owner)?;
                    let message = format!("`{id}` is allowed in all of {file}.");
                    return Some(Evidence {
                        message,
                        path: Some(file.to_owned()),
                        line: Some(line),
                    });
                };
                gap.describe()
            }
        };
        let path = owner.file.path.as_ref().map(ToString::to_string);
        Some(Evidence { message: format!("`{id}` {shortfall}."), path, line: None })
    }
}
