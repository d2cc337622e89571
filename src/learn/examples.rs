//! A draft's examples: the corrected statements, as they were and as they became.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::context::Context;
use super::pair::Pair;
use super::shapes::{Cluster, Site};
use super::syntax::{Code, Id, fragment};
use crate::finding::TextHash;
use crate::parse::grammar::Language;
use crate::repair;
use crate::rule::{Definition, Rule};
use crate::scan::{self, Verdict};
use crate::source::{Span, secrets};

const MAX_EXAMPLES: usize = 3;
const MAX_PLACES: usize = 12;
const SHORT_LINES: usize = 3;
const MAX_CHARS: usize = 3000;

/// A bad example and a good one, as a rule file has them.
pub(super) struct Sample {
    pub(super) bad: Value,
    pub(super) good: Value,
}

impl Sample {
    /// Starts both with this line.
    pub(super) fn prepend(&mut self, line: &str) {
        for example in [&mut self.bad, &mut self.good] {
            let code = if example.is_string() { example } else { &mut example["code"] };
            *code = format!("{line}\n{}", code.as_str().unwrap_or_default()).into();
        }
    }
}

pub(super) fn samples(pairs: &[Pair], cluster: &Cluster) -> Vec<Vec<Sample>> {
    // One of each kind of place first, and short ones before long ones.
    let mut sites: Vec<_> = cluster.sites.iter().collect();
    sites.sort_by_key(|site| pairs[site.pair].old[site.old].span.len());
    let mut seen = HashSet::new();
    let (varied, rest): (Vec<_>, Vec<_>) = sites.into_iter().partition(|site| {
        let code = &pairs[site.pair].old;
        seen.insert(code[site.old].parent.map(|parent| code[parent].kind))
    });
    varied
        .into_iter()
        .chain(rest)
        .take(MAX_PLACES)
        .map(|site| ways(&pairs[site.pair], site))
        .collect()
}

/// The whole statement if it is short, else as little around the edit as will do.
fn ways(pair: &Pair, site: &Site) -> Vec<Sample> {
    let (old, new) = (&pair.old, &pair.new);
    let mut news = site.new.into_iter().flat_map(|id| new.upwards(id));
    let olds = old.upwards(site.old).take_while(|&id| !old.is_block(id));
    let mut around: Vec<_> = olds.map(|id| (id, news.next().or(pair.partner(id)))).collect();
    around.extend(old.handler_around(site.old).map(|id| (id, pair.partner(id))));
    around.retain(|&(id, _)| old[id].span.len() <= MAX_CHARS);
    let is_short_statement = |&(id, _): &(Id, _)| {
        old[id].parent.is_some_and(|parent| old.is_block(parent))
            && old.text(id).lines().count() <= SHORT_LINES
    };
    around.sort_by_key(|way| !is_short_statement(way));
    let sample = |(before, after): (Id, Option<Id>)| {
        let [old_end, new_end] = site.through.map_or([None; 2], |ends| ends.map(Some));
        let bad = standing_alone(old, before, old_end.unwrap_or(before))?;
        let good = match after {
            Some(after) => standing_alone(new, after, new_end.unwrap_or(after))?,
            None if old[before].parent.is_some_and(|parent| old.is_block(parent)) => {
                what_stayed(pair, before)
            }
            None => return None,
        };
        Some((bad, good)).filter(|(_, good)| !secrets::holds(good))
    };
    // Only its own file is sure to be in the draft's scope.
    let path = pair.path.as_str();
    let forms = |(bad, good): (String, String)| {
        let is_dialect = matches!(old.language, Language::Tsx | Language::JavaScript);
        let is_jsx = is_dialect && (bad.contains("</") || bad.contains("/>"));
        let named = is_dialect.then(|| Sample {
            bad: json!({"path": path, "code": bad}),
            good: json!({"path": path, "code": good}),
        });
        (!is_jsx).then(|| Sample { bad: bad.into(), good: good.into() }).into_iter().chain(named)
    };
    let statement = old.statement_around(site.old).and_then(|id| Some((id, pair.partner(id)?)));
    let whole = statement.and_then(|(bad, good)| framed(old, bad).zip(framed(new, good)));
    // A rule may ask about the test under which the edit stands.
    let branches = old.upwards(site.old).filter(|&id| old.child(id, "condition").is_some());
    let branches = branches.filter(|&id| site.through.is_none() && old[id].span.len() <= MAX_CHARS);
    let branches = branches.filter_map(|id| sample((id, Some(pair.partner(id)?)))).take(3);
    around
        .into_iter()
        .filter_map(&sample)
        .take(5)
        .chain(whole)
        .chain(branches)
        .flat_map(forms)
        .collect()
}

/// A statement alone in its function and its module of tests, for a rule that asks about those.
fn framed(code: &Code, statement: Id) -> Option<String> {
    let is_named = |&id: &Id| matches!(code[id].kind, "function_item" | "function_definition");
    let function = code.upwards(statement).skip(1).find(is_named)?;
    let header = code[function].span.start..code[code.child(function, "body")?].span.start;
    let header = code.source.slice(header).trim_end();
    let indented = |text: &str| text.replace('\n', "\n    ");
    let body = indented(&flush(code, code[statement].span.clone()));
    let text = match code.language {
        Language::Python => format!("{header}\n    {body}"),
        _ => format!("{header} {{\n    {body}\n}}"),
    };
    let text = match code.is_in_test_module(statement) {
        true => format!("mod tests {{\n    use super::*;\n    {}\n}}", indented(&text)),
        false => text,
    };
    (text.len() <= MAX_CHARS && !secrets::holds(&text)).then_some(text)
}

/// The text without the indentation of its first line.
fn flush(code: &Code, span: Span) -> String {
    let line = code.source.slice(code.source.lines_around(span.start..span.start));
    let indent = &line[..line.len() - line.trim_start().len()];
    code.source.slice(span).replace(&format!("\n{indent}"), "\n")
}

/// For a deleted statement, a short one that stayed beside it.
fn what_stayed(pair: &Pair, deleted: Id) -> String {
    let block = pair.old[deleted].parent.and_then(|block| pair.partner(block));
    let statements = block.map(|block| pair.new.named_children(block)).unwrap_or_default();
    let mut short = statements.into_iter().filter(|&id| !pair.new.text(id).contains('\n'));
    short.find_map(|id| standing_alone(&pair.new, id, id)).unwrap_or_default()
}

/// The text from one node through another, without its indentation, inside whatever it needs to be parsed.
fn standing_alone(code: &Code, id: Id, last: Id) -> Option<String> {
    let (start, end) = (code[id].span.start, code[id].span.end.max(code[last].span.end));
    if !code.source.credentials(&(start..end)).is_empty() {
        return None;
    }
    let context =
        fragment::context_for(code.language, &flush(code, code[id].span.clone()), code[id].kind)?;
    Some(context.replacen('§', &flush(code, start..end), 1))
}

/// The `[examples]` table, of the samples that pass. `definition` is the rule without examples.
pub(super) fn passing(
    context: Context<'_>,
    definition: &Definition,
    samples: &[Vec<Sample>],
) -> Option<Value> {
    let (mut bad, mut good) = (Vec::new(), Vec::new());
    for ways in samples {
        let passed = ways.iter().find_map(|sample| {
            let examples = json!({"bad": [sample.bad], "good": [sample.good]});
            let rule = context
                .compile(&definition.with("examples", examples))
                .filter(|rule| passes(context, rule))?;
            Some((with_fixed(context, &rule, sample), sample.good.clone()))
        });
        if let Some((one, other)) = passed.filter(|(one, _)| !bad.contains(one)) {
            bad.push(one);
            good.extend((!good.contains(&other)).then_some(other));
        }
        if bad.len() == MAX_EXAMPLES {
            break;
        }
    }
    (!bad.is_empty()).then(|| json!({"bad": bad, "good": good}))
}

pub(super) fn passes(context: Context<'_>, rule: &Rule) -> bool {
    rule.examples
        .iter()
        .all(|example| repair::run_example(context.set, rule, example) == Verdict::Pass)
}

/// The bad example, with the text that the repair gives, if that is what the fix wrote.
fn with_fixed(context: Context<'_>, rule: &Rule, sample: &Sample) -> Value {
    let code = |example: &Value| example.as_str().or(example["code"].as_str()).map(str::to_owned);
    let repaired = || {
        let mut text = code(&sample.bad)?;
        let [finding] =
            &scan::scan_example(context.set, rule, rule.examples.first()?, true).findings[..]
        else {
            return None;
        };
        let edit = finding.repair.as_ref()?.edits.first()?;
        text.get(edit.location.span.clone())?;
        text.replace_range(edit.location.span.clone(), &edit.text);
        // One with a path would have to show its imports too.
        let is_whole = sample.bad.is_string() || rule.repair.imports.is_empty();
        (is_whole && TextHash::of(&text) == TextHash::of(&code(&sample.good)?)).then_some(text)
    };
    match repaired() {
        Some(fixed) => {
            json!({"path": sample.bad.get("path"), "code": code(&sample.bad), "fixed": fixed})
        }
        None => sample.bad.clone(),
    }
}
