//! One scan of the corrected tree for all candidates: their siblings, and which of their names are the
//! project's own.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use super::candidate::RuleCandidate;
use super::context::Context;
use super::correction::Compared;
use super::lesson::Spot;
use super::shapes::{Form, is_distinctive, is_file_of};
use super::{draft, namesakes};
use crate::finding::{Finding, Problem};
use crate::rule::Rule;
use crate::scan::{Options, Paths};
use crate::source::{RelPath, path};
use crate::store::Cache;
use crate::tree::{Tree, limits};

const DEFINES: &str = r"^\s*(export |pub\S* |async |default |abstract )*(def|class|fn|func( \([^)]*\))?|function|struct|enum|trait|type|interface|const|macro_rules!) ";

pub(super) struct Survey {
    defined: BTreeSet<String>,
    pub(super) problems: Vec<Problem>,
}

impl Survey {
    /// Gives each candidate its siblings, and narrows it where they show that it goes too far.
    pub(super) fn take(
        context: Context<'_>,
        tree: &Tree,
        compared: &Compared,
        candidates: &mut [RuleCandidate],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Self {
        let probe = |candidate: &RuleCandidate| {
            draft::probe(context, candidate)
                .filter(|_| candidate.siblings.is_none() && candidate.obstacle.is_none())
        };
        let rules: Vec<_> = candidates.iter().map(probe).collect();
        let definitions = definitions(context, candidates);
        let cache = Cache::off();
        let options = Options { progress, ..Options::new(&cache) };
        let found =
            context.scan_with(tree, rules.iter().flatten().chain(definitions.values()), options);
        for (candidate, rule) in candidates.iter_mut().zip(&rules) {
            let Some(rule) = rule else { continue };
            let mut findings = found.of(rule).to_vec();
            if let Some(matcher) = namesakes::guarded(candidate, tree, &findings)
                && let Some(rule) = context.probe(&candidate.id, candidate.table, &matcher)
            {
                let paths =
                    Paths(findings.iter().map(|finding| finding.path.to_string()).collect());
                let options = Options { paths: Some(&paths), ..Options::new(&cache) };
                findings = context.scan_with(tree, [&rule], options).of(&rule).to_vec();
                candidate.matcher = matcher;
            }
            settle(candidate, tree, compared, findings);
        }
        let defined = definitions.into_iter().filter(|(_, rule)| !found.of(rule).is_empty());
        Self { defined: defined.map(|(name, _)| name).collect(), problems: found.problems }
    }

    /// One of the candidate's names that the project defines.
    pub(super) fn own_name<'a>(&self, candidate: &'a RuleCandidate) -> Option<&'a str> {
        telling_names(candidate).find(|name| self.defined.contains(*name)).map(String::as_str)
    }
}

/// What the fix itself wrote is accepted code, and no sibling.
fn settle(
    candidate: &mut RuleCandidate,
    tree: &Tree,
    compared: &Compared,
    mut findings: Vec<Finding>,
) {
    if candidate.table == "syntax" {
        let successor = candidate.after.as_ref().filter(|_| candidate.form == Form::Import);
        let is_home = |path: &RelPath| {
            compared.new_files.contains(path)
                || successor.is_some_and(|module| is_file_of(module, path))
        };
        let homes: BTreeSet<_> = findings
            .extract_if(.., |finding| is_home(&finding.path))
            .map(|finding| finding.path)
            .collect();
        let is_written = |finding: &Finding| {
            compared
                .pairs
                .iter()
                .any(|pair| pair.path == finding.path && pair.wrote(finding.location.start.line))
        };
        if homes.len() > 1 || findings.iter().any(is_written) {
            candidate.obstacle =
                Some("its pattern also matches code that the fix wrote".to_owned());
            return;
        }
        // One new file that still does it, or the new module, is where the replacement lives.
        candidate.exempt = homes.first().map(ToString::to_string);
    }
    let of_file = |findings: &[Finding]| {
        let source = tree.text_of(&findings[0].path, limits::CHECKED_FILE);
        findings.iter().map(|finding| Spot::of(finding, &source)).collect::<Vec<_>>()
    };
    candidate.siblings =
        Some(findings.chunk_by(|a, b| a.path == b.path).flat_map(of_file).collect());
}

/// For each telling name, a rule that finds its definitions in files of the same language.
fn definitions(context: Context<'_>, candidates: &[RuleCandidate]) -> HashMap<String, Rule> {
    let mut rules = HashMap::new();
    for candidate in candidates {
        let Some(extension) =
            candidate.instances.first().and_then(|spot| path::extension(&spot.path))
        else {
            continue;
        };
        let files = [format!("*.{extension}"), format!("*.{}", extension.trim_end_matches('x'))];
        for name in telling_names(candidate) {
            let (id, regex) = (
                format!("defines/{}-{}", candidate.id, rules.len()),
                format!(r"{DEFINES}{}\b", regex::escape(name)),
            );
            let document =
                json!({"id": id, "message": "found", "files": files, "text": {"regex": regex}});
            if !rules.contains_key(name) {
                rules.extend(context.compile(&document.into()).map(|rule| (name.clone(), rule)));
            }
        }
    }
    rules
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
        move |name: &&String| is_imported(name) || is_distinctive(name) && !is_of_module(name);
    candidate.names.iter().filter(is_telling).filter(|_| candidate.form != Form::Import)
}
