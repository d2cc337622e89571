//! A dependency that the fix swapped for another.

use std::collections::BTreeMap;

use serde_json::json;

use super::candidate::RuleCandidate;
use super::correction::{self, FileChange};
use super::examples::Sample;
use super::lesson::{self, Spot};
use super::pair::Pair;
use super::relevance::Relevance;
use super::shapes::Form;
use crate::finding::{Problem, ProblemKind};
use crate::git::{Blobs, Version};
use crate::parse::manifest::{Dependency, Ecosystem, ManifestFormat, Purpose};
use crate::repo::Repo;
use crate::source::Source;

struct Swap {
    ecosystem: Ecosystem,
    new: String,
    spot: Spot,
}

pub(super) fn candidates(
    blobs: &Blobs,
    repo: &Repo<'_>,
    changes: &[FileChange],
    pairs: &[Pair],
    relevance: &Relevance<'_>,
) -> (Vec<RuleCandidate>, Vec<Problem>) {
    let (mut swaps, mut problems) = (BTreeMap::<String, Vec<Swap>>::new(), Vec::new());
    for change in changes {
        let Some((old, new)) = change.file.old.as_ref().zip(change.file.new.as_ref()) else {
            continue;
        };
        let Some(format) = ManifestFormat::of(&new.path) else { continue };
        let Some(ecosystem) = format.dependency_ecosystem() else { continue };
        if correction::role_of(repo, &new.path, &mut problems).is_none() {
            continue;
        }
        match [old, new].map(|version| Listed::read(blobs, format, version)) {
            [Ok(before), Ok(after)] => {
                for (name, swap) in
                    swaps_in(&new.path, ecosystem, [before, after], relevance).into_iter().flatten()
                {
                    swaps.entry(name).or_default().push(swap);
                }
            }
            [Err(problem), _] | [_, Err(problem)] => problems.push(problem),
        }
    }
    let candidate = |(old, swaps): (String, _)| swap_candidate(&old, swaps, pairs, relevance);
    (swaps.into_iter().filter_map(candidate).collect(), problems)
}

/// One version of a manifest, with its direct dependencies.
struct Listed(Source, Vec<Dependency>);

impl Listed {
    fn read(blobs: &Blobs, format: &ManifestFormat, version: &Version) -> Result<Self, Problem> {
        let problem =
            |kind, why: &str| Problem::at(&version.path, kind, format!("not compared: {why}"));
        let source = correction::read(blobs, version)
            .map_err(|why| problem(ProblemKind::Unreadable, &why))?
            .ok_or_else(|| problem(ProblemKind::Undetermined, "it is too large, or not text"))?;
        let manifest = format.parse(&version.path, source.text());
        let manifest =
            manifest.map_err(|error| problem(ProblemKind::Undetermined, &error.message))?;
        let mut direct = manifest.dependencies;
        direct.retain(|dependency| dependency.purpose != Purpose::Indirect);
        Ok(Self(source, direct))
    }
}

fn swaps_in(
    path: &str,
    ecosystem: Ecosystem,
    [Listed(before, olds), Listed(after, news)]: [Listed; 2],
    relevance: &Relevance<'_>,
) -> Option<Vec<(String, Swap)>> {
    let only_in = |side: &[Dependency], other: &[Dependency]| {
        let name = |dependency: &Dependency| ecosystem.normalise(&dependency.name);
        let only = side
            .iter()
            .filter(|dependency| other.iter().all(|other| name(other) != name(dependency)));
        only.map(|dependency| (name(dependency), dependency.clone())).collect::<BTreeMap<_, _>>()
    };
    let (mut removed, mut added) = (only_in(&olds, &news), only_in(&news, &olds));
    // Among several, only the message can tell which took the place of which.
    if removed.len() > 1 || relevance.is_feature() {
        removed.retain(|_, dependency| relevance.names(&dependency.name));
    }
    if added.len() > 1 {
        added.retain(|_, dependency| relevance.names(&dependency.name));
    }
    let successor = added.values().next().filter(|_| added.len() == 1)?;
    let swap = |old: Dependency| {
        let became = Some(lesson::excerpt(&after, &successor.span));
        let spot = Spot { became, ..Spot::new(path, &before, old.span) };
        (old.name, Swap { ecosystem, new: successor.name.clone(), spot })
    };
    Some(removed.into_values().map(swap).collect())
}

fn swap_candidate(
    old: &str,
    swaps: Vec<Swap>,
    pairs: &[Pair],
    relevance: &Relevance<'_>,
) -> Option<RuleCandidate> {
    let (ecosystem, new) = swaps.first().map(|swap| (swap.ecosystem, swap.new.clone()))?;
    let mut instances: Vec<_> = swaps.into_iter().map(|swap| swap.spot).collect();
    instances.extend(pairs.iter().filter_map(|pair| dropped_import(pair, old)));
    let matcher = json!({"ecosystem": <&str>::from(ecosystem), "ban": [old]});
    Some(RuleCandidate {
        message: format!("Depend on `{new}` instead of `{old}`."),
        before: old.to_owned(),
        is_stated: relevance.names(old) || relevance.names(&new),
        is_lead: relevance.names(old),
        advice: Some(format!(
            "Move the code that uses `{old}` to `{new}`, then remove the dependency."
        )),
        samples: vec![vec![Sample {
            bad: manifest(ecosystem, old),
            good: manifest(ecosystem, &new),
        }]],
        instances,
        terms: vec![vec![old.to_owned()]],
        is_named: relevance.names(old) || relevance.names(&new),
        after: Some(new),
        ..RuleCandidate::new(
            Form::Dependency,
            "dependency",
            matcher,
            &format!("no dependency {old}"),
        )
    })
}

fn dropped_import(pair: &Pair, package: &str) -> Option<Spot> {
    let is_of_package = |module: &str| {
        let (module, package) = (module.replace('-', "_"), package.replace('-', "_"));
        module
            .strip_prefix(&package)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']))
    };
    let old = pair.old.imports.iter().find(|import| is_of_package(&import.module))?;
    let is_dropped = !pair.new.imports.iter().any(|import| is_of_package(&import.module));
    is_dropped
        .then(|| Spot::new(&pair.path, &pair.old.source, pair.old[old.statement].span.clone()))
}

/// The least manifest that lists the package.
fn manifest(ecosystem: Ecosystem, package: &str) -> serde_json::Value {
    let (path, code) = match ecosystem {
        Ecosystem::Npm => ("package.json", json!({"dependencies": {package: "*"}}).to_string()),
        Ecosystem::Cargo => ("Cargo.toml", format!("dependencies.{package} = \"*\"")),
        Ecosystem::Python => ("requirements.txt", package.to_owned()),
        Ecosystem::Go => ("go.mod", format!("require {package} v1.0.0")),
    };
    json!({"path": path, "code": code})
}
