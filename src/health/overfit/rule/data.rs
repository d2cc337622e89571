//! A demand of one entry of a collection: one job, one position in a list, or one dependency.

use lazy_regex::regex;
use serde_json::Value;

use super::trial::{Trial, strings};
use crate::matcher::Hit;
use crate::prose::principle;
use crate::repo::Answer;
use crate::source::words;

pub(super) fn judge(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    match trial.rule.table.as_str() {
        "data" => entry(trial)?.map_or_else(|| value(trial), |hit| Ok(Some(hit))),
        "dependency" if trial.has_any("pinned inherited") => package(trial),
        _ => Ok(None),
    }
}

fn entry(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let Some((path, span)) = strings(trial.key("path")).pop() else { return Ok(None) };
    let step = regex!(r#"\.([\w-]+|\*)|\[(?:([0-9]+|\*)|'([^']*)'|"([^"]*)"|[^\]]*)\]"#);
    let name = |found: regex::Captures<'_>| {
        let name = found.iter().skip(1).flatten().next().map_or("", |name| name.as_str());
        (name.to_owned(), found.get_match().range())
    };
    let steps: Vec<_> = step.captures_iter(path).map(name).collect();
    let mut general = Vec::new();
    for (at, pair) in steps.windows(2).enumerate() {
        let [(parent, _), (name, part)] = pair else { continue };
        // The keys of a collection are the project's own names. Other keys are the format's.
        let is_collection = principle::is_plural(parent);
        let is_entry = if name.parse::<usize>().is_ok() {
            !principle::speaks_of_order(&trial.intent.principle)
        } else if at + 2 < steps.len() {
            is_collection
        } else {
            is_collection && trial.has_any("matches not_matches") && trial.intent.states(parent)
        };
        let is_named = name.contains(char::is_alphanumeric);
        if is_entry && is_named && !words::of_name(name).any(|word| trial.intent.states(word)) {
            general.push((name, part));
        }
    }
    if general.is_empty() {
        return Ok(None);
    }
    let mut new = path.to_owned();
    for (_, part) in general.iter().rev() {
        let any = if path[part.start..].starts_with('.') { ".*" } else { "[*]" };
        new.replace_range((*part).clone(), any);
    }
    let names: Vec<_> = general.iter().map(|(name, _)| format!("`{name}`")).collect();
    let cause = format!("`{}` looks only at the entry {}", trial.rule.id, names.join(", "));
    trial.finds_more(&span, &new, &cause)
}

/// `none_of = ["redis:latest"]`, where the principle is about the tag.
fn value(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let [(text, span)] = &strings(trial.key("none_of"))[..] else { return Ok(None) };
    let Some((name, tag)) = text.rsplit_once([':', '@']) else { return Ok(None) };
    if !trial.intent.says(tag) || words::of_name(name).any(|word| trial.intent.says(word)) {
        return Ok(None);
    }
    let (definition, regex) = (&trial.rule.definition, format!("[:@]{}$", regex::escape(tag)));
    let mut matcher = definition.matcher();
    (matcher["none_of"], matcher["not_matches"]) = (Value::Null, regex.as_str().into());
    let Some(variant) = trial.passing(&definition.with("data", matcher)) else { return Ok(None) };
    let (missed, cause) =
        (trial.missed(&variant)?, format!("`{}` is tied to `{name}`", trial.rule.id));
    let hit = || trial.hit(span.clone(), &cause, &format!("`not_matches = '{regex}'`"), &missed);
    Ok((!missed.is_empty()).then(hit))
}

fn package(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let [(name, span)] = &strings(trial.key("packages"))[..] else { return Ok(None) };
    if name.contains('*') || words::of_name(name).any(|word| trial.intent.says(word)) {
        return Ok(None);
    }
    trial.finds_more(span, "*", &format!("`{}` looks only at `{name}`", trial.rule.id))
}
