//! The build as an owner: the rule bans a symbol that this repository has deleted.

use std::collections::BTreeSet;

use super::answer::Answer;
use super::probe::{Aim, Bench};
use super::tool::Tool;
use super::trial::Trial;
use crate::finding::{Problem, ProblemKind};
use crate::git::{Absent, Objects};
use crate::health::Context;
use crate::repo::symbols::Definition;
use crate::repo::{self, Repo, Unknown};
use crate::source::{RelPath, Source, words};
use crate::tree::limits;

/// `miss` is why the tool does not cover the rule as a linter.
pub(super) fn ask(
    context: &Context<'_>,
    trial: &Trial<'_>,
    miss: String,
) -> Result<Answer, Answer> {
    let Bench { set, rule, setup, .. } = trial.bench;
    let tool = &setup.tool;
    if tool.unresolved.0.is_none() || !context.findings_of(rule).is_empty() {
        return Err(Answer::Misses(miss));
    }
    let (mut symbols, mut evidence) = (BTreeSet::new(), BTreeSet::new());
    for snippet in &trial.bad {
        let rejects = |hosts: &[&str], symbol: &str| -> Result<bool, Answer> {
            let probes = trial.try_out(snippet, hosts, Aim::Verbatim)?;
            let is_about =
                |error: &String| tool.unresolved.is_match(error) && words::has_word(error, symbol);
            Ok(!probes.is_empty() && probes.iter().all(|probe| probe.errors.iter().any(is_about)))
        };
        let (mut proved, mut unknown) = (None, None);
        for symbol in snippet.telling_words(set, rule) {
            let definition = definition_of(tool, &context.repo, &symbol);
            if matches!(definition, Ok(Some(_))) || !rejects(&trial.hosts[..1], &symbol)? {
                continue;
            }
            match definition.and_then(|_| deletion(&context.repo, tool, &symbol)) {
                Ok(Some(story)) if rejects(&trial.hosts, &symbol)? => {
                    proved = Some((symbol, story));
                    break;
                }
                Ok(_) => {}
                Err(cause) => unknown = Some(cause),
            }
        }
        let Some((symbol, story)) = proved else {
            return Err(match unknown {
                Some(cause) => Answer::MayReject { miss, cause },
                None => Answer::Misses(miss),
            });
        };
        symbols.insert(symbol);
        evidence.insert(story);
    }
    let places = words::count(trial.hosts.len(), "place");
    let rejected = format!("{} could not resolve it in any bad example, in {places}.", tool.name);
    let evidence = evidence.into_iter().chain([rejected]).collect();
    Ok(Answer::Rejects { symbols: Vec::from_iter(symbols), evidence })
}

/// A file in the tool's language that defines `symbol`.
pub(crate) fn definition_of(
    tool: &Tool,
    repo: &Repo<'_>,
    symbol: &str,
) -> repo::Answer<Option<RelPath>> {
    repo.find_definition(
        symbol,
        |file| tool.files.is_match(file),
        |definition| !definition.is_local_variable(),
    )
}

/// The commit that deleted the repository's own definition of `symbol`, as a sentence.
fn deletion(repo: &Repo<'_>, tool: &Tool, symbol: &str) -> repo::Answer<Option<String>> {
    let Some((git, head)) = repo.tree.history() else { return Ok(None) };
    let limited = |cause: &str| {
        let message = format!("whether `{symbol}` was deleted is unknown: {cause}");
        Unknown(Problem::general(ProblemKind::LimitedHistory, message))
    };
    let objects = Objects::new(git);
    let absent = |_: Absent| match git.may_lack_objects() {
        Ok(()) => limited("this clone lacks old objects"),
        Err(error) => error.into(),
    };
    let defines = |commit: &str, file: &str| -> repo::Answer<bool> {
        let Some(item) = objects.find(commit, file).map_err(absent)? else { return Ok(false) };
        let bytes = objects.content(&item.id, limits::SEARCHED_CODE).map_err(absent)?;
        let bytes = bytes.ok_or_else(|| {
            Unknown::at(&file.into(), format!("it was too large to look for `{symbol}` in"))
        })?;
        let source = Source::decode(bytes).unwrap_or_default();
        Ok(repo.definitions_named(file, source.text(), symbol)?.iter().any(Definition::is_own))
    };
    let mut unknown = None;
    for (commit, file) in git.changes_of_text(head, symbol)? {
        let deletes = || -> repo::Answer<bool> {
            Ok(tool.files.is_match(&file)
                && repo.is_product_code(&file)?
                && !defines(&commit.id, &file)?
                && git
                    .commit_id(&format!("{}^", commit.id))?
                    .map_or(Ok(false), |parent| defines(&parent, &file))?)
        };
        match deletes() {
            Ok(true) => return Ok(Some(format!("{commit} deleted `{symbol}` from {file}."))),
            Ok(false) => {}
            Err(cause) => unknown = Some(cause),
        }
    }
    if git.is_shallow()? {
        return Err(limited("this clone is shallow"));
    }
    unknown.map_or(Ok(None), Err)
}
