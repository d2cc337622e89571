//! A matcher that copies one statement, with its local names and its own literals.

use std::collections::{BTreeMap, BTreeSet};

use super::particulars::{self, Particular};
use super::trial::{Edits, Trial};
use crate::finding::{Evidence, Severity};
use crate::matcher::Hit;
use crate::parse::data::Node;
use crate::prose;
use crate::repo::Answer;
use crate::rule::Rule;
use crate::scan::Snippets;
use crate::source::Span;

/// A string of the matcher's table that a match must satisfy.
struct Written<'a> {
    text: &'a str,
    span: Span,
    is_regex: bool,
    particulars: Vec<Particular>,
}

pub(super) fn judge(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let (rule, mut written) = (trial.rule, Vec::new());
    let Some(matcher) = trial.document.get(&rule.table) else { return Ok(None) };
    collect(matcher, "", &mut written);
    let is_ban = matcher.get("required").is_none();
    for string in
        written.iter_mut().filter(|_| is_ban && ["text", "syntax"].contains(&rule.table.as_str()))
    {
        string.particulars = match (string.is_regex, rule.table == "text") {
            (true, true) => particulars::of_regex(string.text),
            (true, false) => particulars::of_constraint(string.text),
            (false, _) => particulars::of_pattern(trial, string.text)?,
        };
    }
    Ok(generalise(trial, &written).or_else(|| {
        let (string, (token, what)) =
            written.iter().find_map(|string| Some((string, prose::incident(string.text)?)))?;
        let message =
            format!("The matcher of `{}` names {what}, `{}`.", rule.id, &string.text[token]);
        Some(Hit {
            message: Some(message),
            ceiling: Some(Severity::Note),
            ..Hit::at(string.span.clone())
        })
    }))
}

fn collect<'a>(node: &'a Node, key: &str, found: &mut Vec<Written<'a>>) {
    if let Some(text) = node.as_str().filter(|_| ["pattern", "context", "regex"].contains(&key)) {
        found.push(Written {
            text,
            span: node.span.clone(),
            is_regex: key == "regex",
            particulars: Vec::new(),
        });
    }
    node.items().iter().for_each(|item| collect(item, key, found));
    let members = node.members().iter().filter(|member| {
        !["not", "unless", "unless_file", "transform", "rewriters"].contains(&member.key.as_str())
    });
    members.for_each(|member| collect(&member.node, &member.key, found));
}

/// Frees each particular that the examples let go. One that a good example depends on is the point
/// of the rule.
fn generalise(trial: &Trial<'_>, written: &[Written<'_>]) -> Option<Hit> {
    let all = written.iter().flat_map(|string| {
        string.particulars.iter().map(|part| (&string.text[part.span.clone()], part))
    });
    let all: BTreeMap<_, _> = all.collect();
    let (mut freed, mut general) = (BTreeSet::new(), None);
    for &text in all.keys() {
        freed.insert(text);
        let edits = edits(trial, written, &freed);
        match trial.variant(&edits) {
            Some(variant) => general = Some((variant, edits)),
            None => _ = freed.remove(text),
        }
    }
    let (variant, edits) = general?;
    let unexplained =
        freed.iter().filter(|text| !trial.explains(all[**text].name.as_str())).count();
    let is_telling = freed.iter().any(|text| all[*text].is_telling);
    if unexplained == 0 && !is_telling {
        return None;
    }
    let reach = trial.reach(&variant);
    if reach.missed.is_empty()
        && (unexplained == 0
            || !is_telling && unexplained < 2 && !freed.iter().any(|text| all[*text].is_name))
    {
        return None;
    }
    let names: Vec<_> = freed.iter().map(|text| format!("`{}`", all[*text].name)).collect();
    let cause = format!("`{}` copies one statement with its {}", trial.rule.id, names.join(", "));
    let span =
        written.iter().find(|string| string.span == edits[0].0).or(written.first())?.span.clone();
    let mut hit = reach.hit(span, &cause, edits);
    let locals: Vec<_> = freed
        .iter()
        .map(|text| all[*text])
        .filter(|particular| particular.is_name)
        .map(|particular| particular.name.as_str())
        .collect();
    if !catches_renamed(trial, trial.rule, &locals) && catches_renamed(trial, &variant, &locals) {
        hit.evidence.insert(
            0,
            Evidence::new("It misses its own bad examples once these names are changed."),
        );
    }
    let is_sure = unexplained > 0 && (!reach.missed.is_empty() && is_telling || unexplained > 1);
    Some(Hit { ceiling: (!is_sure).then_some(Severity::Note), ..hit })
}

fn edits(trial: &Trial<'_>, written: &[Written<'_>], freed: &BTreeSet<&str>) -> Edits {
    let rewrite = |string: &Written<'_>| {
        let mut text = string.text.to_owned();
        for part in string
            .particulars
            .iter()
            .rev()
            .filter(|part| freed.contains(&string.text[part.span.clone()]))
        {
            text.replace_range(part.span.clone(), &part.general);
        }
        (text != string.text).then(|| (string.span.clone(), text.into()))
    };
    let mut edits: Edits = written.iter().filter_map(rewrite).collect();
    // The rule's own repair would write the one statement's names everywhere.
    if let Some(node) = trial.document.get("repair").and_then(|repair| repair.get("replace")) {
        let mut text = node.as_str().unwrap_or_default().to_owned();
        for string in written {
            for part in string
                .particulars
                .iter()
                .filter(|part| freed.contains(&string.text[part.span.clone()]))
            {
                let general = if string.is_regex {
                    format!("${{{}}}", particulars::variable(&part.name))
                } else {
                    part.general.clone()
                };
                text = particulars::rename(
                    &text,
                    if string.is_regex { &part.name } else { &string.text[part.span.clone()] },
                    &general,
                );
            }
        }
        edits.extend((Some(&*text) != node.as_str()).then(|| (node.span.clone(), text.into())));
    }
    edits.sort_by_key(|(span, _)| span.start);
    edits
}

fn catches_renamed(trial: &Trial<'_>, rule: &Rule, names: &[&str]) -> bool {
    let renamed = |code: &String| {
        names.iter().fold(code.clone(), |code, name| {
            particulars::rename(&code, name, &format!("other_{name}_2"))
        })
    };
    rule.examples.iter().filter(|example| example.is_bad).any(|example| {
        let files = example.input.files.iter().map(|(path, code)| (path, renamed(code)));
        !Snippets::new(files).findings(trial.gate.set, rule).is_empty()
    })
}
