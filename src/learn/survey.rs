//! One scan of the corrected tree for all candidates: their siblings, and which of their names are the
//! project's own.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::candidate::RuleCandidate;
use super::context::Context;
use super::correction::Compared;
use super::lesson::Spot;
use super::shapes::{Form, is_file_of};
use super::{draft, namesakes, origins, safety, scope};
use crate::finding::{Finding, Problem};
use crate::repo::imports::Family;
use crate::repo::symbols::Definition;
use crate::repo::{Answer, Repo, Unknown};
use crate::scan::{Options, Paths};
use crate::source::path;
use crate::source::words::is_compound;
use crate::store::Cache;
use crate::tree::{Entry, ReadError, limits};

pub(super) struct Survey {
    defined: BTreeSet<String>,
    pub(super) problems: Vec<Problem>,
}

impl Survey {
    /// Gives each candidate its siblings, and narrows it where they show that it goes too far.
    pub(super) fn take(
        context: Context<'_>,
        repo: &Repo<'_>,
        compared: &Compared,
        candidates: &mut [RuleCandidate],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Self {
        let probe = |candidate: &RuleCandidate| {
            draft::probe(context, candidate)
                .filter(|_| candidate.siblings.is_none() && candidate.obstacle.is_none())
        };
        let rules: Vec<_> = candidates.iter().map(probe).collect();
        let (tree, (defined, mut problems)) = (repo.tree, defined_names(context, repo, candidates));
        let cache = Cache::off();
        let options = Options { progress, ..Options::new(&cache) };
        let found = context.scan_with(tree, rules.iter().flatten(), options);
        for (candidate, rule) in candidates.iter_mut().zip(&rules) {
            let Some(rule) = rule else { continue };
            let mut findings = found.of(rule).to_vec();
            if let Some(matcher) = namesakes::guarded(candidate, tree, &findings)
                && let Some(rule) = context.probe(&candidate.id, candidate.table, &matcher)
            {
                let paths =
                    Paths(findings.iter().map(|finding| finding.path.to_string()).collect());
                let options = Options { paths: Some(&paths), ..Options::new(&cache) };
                let narrowed = context.scan_with(tree, [&rule], options);
                findings = narrowed.of(&rule).to_vec();
                problems.extend(narrowed.problems);
                candidate.matcher = matcher;
            }
            if candidate.table == "syntax" {
                settle_repair(candidate, &defined);
            }
            settle(candidate, repo, compared, findings);
        }
        problems.extend(found.problems);
        Self { defined, problems }
    }

    /// One of the candidate's names that the project defines.
    pub(super) fn own_name<'a>(&self, candidate: &'a RuleCandidate) -> Option<&'a str> {
        telling_names(candidate).find(|name| self.defined.contains(*name)).map(String::as_str)
    }
}

/// In Go, a name of the project that needs no import is the package's. In Rust it came by a glob,
/// which other files may lack.
fn settle_repair(candidate: &mut RuleCandidate, defined: &BTreeSet<String>) {
    let Some(file) = candidate.instances.first().map(|spot| spot.path.clone()) else { return };
    for name in std::mem::take(&mut candidate.unbound).iter().filter(|it| defined.contains(*it)) {
        match Family::of(&file) {
            Some(Family::Go) if candidate.replace.is_some() => {
                candidate.needs.push(serde_json::json!({"name": name, "from": file}));
            }
            Some(Family::Rust) => candidate.withhold_repair(origins::NO_IMPORT),
            _ => {}
        }
    }
}

/// What the fix itself wrote within the draft's scope is accepted code, and no sibling.
fn settle(
    candidate: &mut RuleCandidate,
    repo: &Repo<'_>,
    compared: &Compared,
    findings: Vec<Finding>,
) {
    let of_file = |findings: &[Finding]| {
        let source = repo.tree.text_of(&findings[0].path, limits::CHECKED_FILE);
        findings.iter().map(|finding| Spot::of(finding, &source)).collect::<Vec<_>>()
    };
    candidate.siblings =
        Some(findings.chunk_by(|a, b| a.path == b.path).flat_map(of_file).collect());
    if candidate.table != "syntax" {
        return;
    }
    scope::confine(repo, &compared.pairs, candidate);
    let mut siblings = candidate.siblings.take().unwrap_or_default();
    let successor = candidate.after.as_ref().filter(|_| candidate.form == Form::Import);
    let is_home = |spot: &mut Spot| {
        compared.new_files.iter().any(|file| file.as_str() == spot.path)
            || successor.is_some_and(|module| is_file_of(module, &spot.path))
    };
    let homes: BTreeSet<_> = siblings.extract_if(.., is_home).map(|spot| spot.path).collect();
    let is_written = |spot: &Spot| {
        compared.pairs.iter().any(|pair| pair.path.as_str() == spot.path && pair.wrote(spot.line))
    };
    if homes.len() > 1 || siblings.iter().any(is_written) {
        candidate.obstacle = Some("its pattern also matches code that the fix wrote".to_owned());
        return;
    }
    // One new file that still does it, or the new module, is where the replacement lives.
    candidate.exempt = homes.into_iter().next();
    candidate.siblings = Some(siblings);
    safety::mind_what_was_left(repo, candidate);
}

/// The telling names that some file of their candidate's type defines. Each file is read once.
fn defined_names(
    context: Context<'_>,
    repo: &Repo<'_>,
    candidates: &[RuleCandidate],
) -> (BTreeSet<String>, Vec<Problem>) {
    let mut wanted: HashMap<&str, BTreeSet<&String>> = HashMap::new();
    for candidate in candidates {
        let extension = candidate.instances.first().and_then(|spot| path::extension(&spot.path));
        for extension in extension.into_iter().flat_map(|own| [own, own.trim_end_matches('x')]) {
            wanted.entry(extension).or_default().extend(telling_names(candidate));
        }
    }
    let in_file = |entry: &Entry| {
        let names = wanted.get(path::extension(&entry.path)?).filter(|names| !names.is_empty())?;
        let is_read = entry.is_file() && !context.set.settings.exclude.is_match(&entry.path);
        is_read.then(|| defined_in(repo, entry, names))
    };
    let (mut defined, mut problems) = (BTreeSet::new(), Vec::new());
    for answer in repo.tree.entries().par_iter().filter_map(in_file).collect::<Vec<_>>() {
        match answer {
            Ok(names) => defined.extend(names),
            Err(unknown) => problems.push(unknown.into()),
        }
    }
    (defined, problems)
}

fn defined_in(repo: &Repo<'_>, entry: &Entry, names: &BTreeSet<&String>) -> Answer<Vec<String>> {
    let source = match repo.tree.source(entry, limits::SEARCHED_CODE) {
        Err(ReadError::Binary) => return Ok(Vec::new()),
        read => read.map_err(|error| Unknown::unread(&entry.path, &error))?,
    };
    let mut defined = Vec::new();
    for &name in names {
        let definitions = repo.definitions_named(&entry.path, source.text(), name)?;
        defined.extend(definitions.iter().any(Definition::is_item).then(|| name.clone()));
    }
    Ok(defined)
}

/// The names that make a lesson local, if the project defines them. A plain word that nothing
/// imports is the language's own, and a module's member is that module's, whatever namesakes they have.
fn telling_names(candidate: &RuleCandidate) -> impl Iterator<Item = &String> {
    let is_of_module = |name: &str| {
        let has_it = |code: &String| {
            code.contains(&format!(".{name}"))
                && !code.starts_with('$')
                && !code.starts_with("self.")
        };
        has_it(&candidate.before) || candidate.after.as_ref().is_some_and(has_it)
    };
    let is_imported = |name: &String| candidate.imports.iter().any(|import| import.local == *name);
    let is_telling =
        move |name: &&String| is_imported(name) || is_compound(name) && !is_of_module(name);
    candidate.names.iter().filter(is_telling).filter(|_| candidate.form != Form::Import)
}
