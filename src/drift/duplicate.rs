//! Guidance that is loaded twice, and copies that have drifted apart.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::check::{self, Hits, evidence, hit};
use crate::finding::{Severity, TextHash};
use crate::guidance::claims::Shape;
use crate::guidance::{Document, Kind};
use crate::matcher::{Hit, Identity, Matcher, TreeContext};
use crate::parse::fields::Field;
use crate::source::{Span, path, words};

/// Shorter passages repeat by chance, and cost little.
const MIN_WORDS: usize = 12;
const MIN_COPY_LINES: usize = 4;
/// Copies for different tools differ in these on purpose.
const TOOL_WORDS: &str = "claude code codex cursor gemini copilot github windsurf cline kiro opencode agent agents anthropic openai";

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| {
        let mut hits = diverged_copies(tree_context);
        hits.extend(repeated_passages(tree_context));
        hits
    })
}

/// Each line of the body that says something, without what names a tool.
fn lines_of(document: &Document) -> Vec<(TextHash, Span)> {
    let mut start = document.front_matter.as_ref().map_or(0, |front| front.body_start);
    let mut lines = Vec::new();
    for line in document.text()[start..].split_inclusive('\n') {
        let all = line.split(|c: char| !c.is_alphanumeric());
        let kept: String = all.filter(|word| !words::is_among(TOOL_WORDS, word)).collect();
        if !kept.is_empty() && !line.starts_with("# ") && !line.starts_with("<!--") {
            lines.push((TextHash::of(&kept), start..start + line.trim_end().len()));
        }
        start += line.len();
    }
    lines
}

/// The lines that only `a` has and that only `b` has, if the two are copies at all.
fn differences(a: &Document, b: &Document) -> Option<[Vec<Span>; 2]> {
    let (a, b) = (lines_of(a), lines_of(b));
    let only = [(&a, &b), (&b, &a)].map(|(own, other)| {
        let known: HashSet<_> = other.iter().map(|line| line.0).collect();
        own.iter()
            .filter(|line| !known.contains(&line.0))
            .map(|line| line.1.clone())
            .collect::<Vec<_>>()
    });
    let shared = a.len() - only[0].len();
    let is_same = only.iter().all(Vec::is_empty);
    (is_same || (shared >= MIN_COPY_LINES && shared * 10 >= a.len().max(b.len()) * 7))
        .then_some(only)
}

pub(super) fn is_copy(a: &Document, b: &Document) -> bool {
    differences(a, b).is_some()
}

/// Copies are the instructions of one folder, or what has one name, kept for different tools.
fn diverged_copies(tree_context: &TreeContext) -> Hits {
    let mut families: BTreeMap<_, Vec<&Document>> = BTreeMap::new();
    for document in tree_context.documents() {
        let role = document.role();
        let name = match role.kind {
            Kind::Instructions => "",
            Kind::Skill => path::file_name(path::parent(&role.path)),
            Kind::Rule | Kind::Command | Kind::Subagent => {
                path::file_name(&role.path).split('.').next().unwrap_or_default()
            }
            _ => continue,
        };
        families.entry((role.kind, &role.base, name)).or_default().push(document);
    }
    let mut hits = Vec::new();
    for family in families.values() {
        for (index, copy) in family.iter().enumerate() {
            let mut earlier =
                family[..index].iter().filter(|other| other.role().tool != copy.role().tool);
            let Some((original, [theirs, own])) =
                earlier.find_map(|other| Some((other, differences(other, copy)?)))
            else {
                continue;
            };
            if own.is_empty() && theirs.is_empty() {
                continue;
            }
            let [here, there] = [&own, &theirs].map(|lines| words::count(lines.len(), "line"));
            let message = format!(
                "This copy of `{}` has drifted: {here} only here, {there} only there.",
                original.path
            );
            let found = Hit {
                identity: Identity::Text(original.path.to_string()),
                evidence: theirs
                    .iter()
                    .take(1)
                    .map(|line| {
                        evidence(original, line.start, "This line is only in the other copy.")
                    })
                    .collect(),
                ..hit(own.first().cloned().unwrap_or(0..0), Severity::Warning, message)
            };
            hits.push((copy.path.clone(), found));
        }
    }
    hits
}

fn repeated_passages(tree_context: &TreeContext) -> Hits {
    let mut documents: Vec<_> = tree_context
        .ai_layer()
        .documents()
        .iter()
        .filter(|document| document.is_standing())
        .collect();
    documents.sort_by_key(|document| (document.role().base.len(), document.kind()));
    let mut seen: HashMap<TextHash, Vec<(&Document, usize)>> = HashMap::new();
    let mut hits = Vec::new();
    for document in documents {
        let mut repeats: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for passage in
            document.claims().passages.iter().filter(|passage| passage.shape == Shape::Prose)
        {
            let text = &document.text()[passage.span.clone()];
            if text.split_whitespace().count() < MIN_WORDS {
                continue;
            }
            let earlier = seen.entry(TextHash::of(&text.to_lowercase())).or_default();
            let is_loaded_too =
                |other: &Document| other.shares_a_tool_with(document) && other.overlaps(document);
            match earlier.iter().find(|(other, _)| is_loaded_too(other)) {
                Some(&(other, offset)) => {
                    repeats.entry(&other.path).or_default().push((other, offset, &passage.span))
                }
                None => earlier.push((document, passage.span.start)),
            }
        }
        for (name, passages) in repeats.into_iter().filter(|_| tree_context.covers(&document.path))
        {
            let (other, offset, span) = passages[0];
            let more = if passages.len() > 1 {
                format!(" So do {} more passages.", passages.len() - 1)
            } else {
                String::new()
            };
            let earlier = if *name == document.path {
                "an earlier passage".to_owned()
            } else {
                format!("`{name}`, which is loaded too")
            };
            let severity = if *name == document.path { Severity::Note } else { Severity::Warning };
            let found = hit(span.clone(), severity, format!("This repeats {earlier}.{more}"));
            hits.push((
                document.path.clone(),
                Hit { evidence: vec![evidence(other, offset, "It is first said here.")], ..found },
            ));
        }
    }
    hits
}
