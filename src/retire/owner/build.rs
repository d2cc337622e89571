//! The build as an owner: the rule bans a symbol that this repository has deleted.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::probe::{Aim, Bench};
use super::tool::Tool;
use super::trial::{Answer, Trial};
use crate::finding::{Problem, ProblemKind};
use crate::git::Objects;
use crate::health::Context;
use crate::repo::symbols;
use crate::source::{Source, words};
use crate::tree::{Tree, limits};

const DEFINERS: &str = "fn func function class struct enum trait type interface macro_rules! def";
/// These also name what a file takes from a package, so they define only what is exported.
const BINDERS: &str = "const let var static";

pub(super) fn ask(
    context: &Context<'_>,
    trial: &Trial<'_>,
    problems: &mut Vec<Problem>,
) -> Result<Option<Answer>, Answer> {
    let Bench { set, rule, setup, tree, .. } = trial.bench;
    let tool = &setup.tool;
    if tool.unresolved.0.is_none() || !context.findings_of(rule).is_empty() {
        return Ok(None);
    }
    let (mut symbols, mut evidence) = (BTreeSet::new(), BTreeSet::new());
    for snippet in &trial.bad {
        let telling = snippet.telling_words(set, rule);
        let is_gone =
            |word: &&String| defines_any(tool, tree, std::slice::from_ref(word)).is_none();
        let gone: Vec<_> = telling.iter().filter(is_gone).collect();
        if gone.is_empty() {
            return Ok(None);
        }
        let rejects = |hosts: &[&str], symbol: &str| -> Result<bool, Answer> {
            let probes = trial.try_out(snippet, hosts, Aim::Verbatim)?;
            let is_about = |error: &String| {
                tool.unresolved.is_match(error) && symbols::has_word(error, symbol)
            };
            Ok(!probes.is_empty() && probes.iter().all(|probe| probe.errors.iter().any(is_about)))
        };
        let mut proved = None;
        for symbol in gone {
            if rejects(&trial.hosts[..1], symbol)?
                && let Some(story) = deletion(context, tool, symbol, problems)
                && rejects(&trial.hosts, symbol)?
            {
                proved = Some((symbol.clone(), story));
                break;
            }
        }
        let Some((symbol, story)) = proved else { return Ok(None) };
        symbols.insert(symbol);
        evidence.insert(story);
    }
    let places = words::count(trial.hosts.len(), "place");
    let rejected = format!("{} could not resolve it in any bad example, in {places}.", tool.name);
    let evidence = evidence.into_iter().chain([rejected]).collect();
    Ok(Some(Answer::Rejects { symbols: Vec::from_iter(symbols), evidence }))
}

/// A file in the tool's language that defines one of `names`, with that name.
pub(crate) fn defines_any<'a>(
    tool: &Tool,
    tree: &Tree,
    names: &'a [String],
) -> Option<(String, &'a str)> {
    tree.entries().par_iter().filter(|entry| tool.files.is_match(&entry.path)).find_map_first(
        |entry| {
            let source = tree.source(entry, limits::CONTEXT).ok()?;
            let name = names.iter().find(|name| {
                let digest = symbols::digest(name.as_bytes());
                symbols::has_word(source.text(), name)
                    && symbols::definitions(source.text().as_bytes()).binary_search(&digest).is_ok()
            })?;
            Some((entry.path.to_string(), name.as_str()))
        },
    )
}

/// The commit that deleted the repository's own definition of `symbol`, as a sentence.
fn deletion(
    context: &Context<'_>,
    tool: &Tool,
    symbol: &str,
    problems: &mut Vec<Problem>,
) -> Option<String> {
    let (git, head) = context.tree.history()?;
    let objects = Objects::new(git);
    let text = |commit: &str, file: &str| {
        let bytes =
            objects.content(&objects.find(commit, file).ok()??.id, limits::CONTEXT).ok()??;
        Source::decode(bytes)
    };
    let changes = git.changes_of_text(head, symbol).map_err(|error| problems.push(error.into()));
    let found = changes.ok()?.into_iter().find(|(commit, file)| {
        let has = |commit: &str| {
            text(commit, file).is_some_and(|source| is_own_definition(source.text(), symbol))
        };
        tool.files.is_match(file)
            && symbols::is_product_code(file)
            && has(&format!("{}^", commit.id))
            && !has(&commit.id)
    });
    if found.is_none() && git.is_shallow().map_err(|error| problems.push(error.into())).ok()? {
        let message = format!("whether `{symbol}` was deleted is unknown: this clone is shallow");
        problems.push(Problem::general(ProblemKind::LimitedHistory, message));
    }
    found.map(|(commit, file)| format!("{commit} deleted `{symbol}` from {file}."))
}

fn is_own_definition(text: &str, symbol: &str) -> bool {
    text.lines().filter(|line| symbols::has_word(line, symbol)).any(|line| {
        let all = line.split(|c: char| !c.is_alphanumeric() && !"_!".contains(c));
        let all: Vec<_> = all.filter(|word| !word.is_empty()).collect();
        let has_any = |list| all.iter().any(|word| words::is_among(list, word));
        let follows =
            |list| all.windows(2).any(|pair| words::is_among(list, pair[0]) && pair[1] == symbol);
        let is_go_method = line.starts_with("func (") && line.contains(&format!(") {symbol}("));
        let is_comment = line.trim_start().starts_with(['/', '*', '#']);
        !is_comment
            && !has_any("import require declare")
            && (follows(DEFINERS) || is_go_method || follows(BINDERS) && has_any("export pub"))
    })
}
