//! Guidance that is loaded twice, and copies that have drifted apart.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use super::check::{self, Hits, evidence, hit};
use crate::finding::{Severity, TextHash};
use crate::guidance::claims::Shape;
use crate::guidance::{AiLayer, Document, Kind, Tool};
use crate::matcher::{Hit, Identity, Matcher, TreeContext};
use crate::parse::fields::Field;
use crate::prose::{copy, names};
use crate::source::{Span, path, words};

/// Shorter passages repeat by chance, and cost little.
const MIN_WORDS: usize = 12;
const MIN_COPY_LINES: usize = 4;
const MIN_LACKING_LINES: usize = 3;
/// Fewer repeated passages may be there for emphasis.
const MIN_WASTED_PASSAGES: usize = 3;

/// Copies for different tools differ in these on purpose.
static TOOL_WORDS: LazyLock<String> = LazyLock::new(|| {
    let names = Tool::all().flat_map(|tool| [tool.name(), &tool.profile().vendor]);
    let names: Vec<_> = names.filter(|name| !name.is_empty()).chain(["agent agents"]).collect();
    names.join(" ")
});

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
        let kept: String = all.filter(|word| !words::is_among(&TOOL_WORDS, word)).collect();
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

fn admits_copying(a: &Document, b: &Document) -> bool {
    let admits = |own: &Document, other: &Document| {
        let body = own.front_matter.as_ref().map_or(0, |front| front.body_start);
        copy::admits_copying(&own.text()[body..], path::file_name(&other.path))
    };
    admits(a, b) || admits(b, a)
}

/// Whether copies that differ in these lines were plainly meant to be the same.
fn is_neglect(layer: &AiLayer, copies: [(&Document, &[Span]); 2]) -> bool {
    let [(a, only_a), (b, only_b)] = copies;
    let may_be_adapted = match a.kind() {
        Kind::Instructions => false,
        // Lines are reworded for a tool, but hardly left out.
        Kind::Skill | Kind::Rule => only_a.len().abs_diff(only_b.len()) < MIN_LACKING_LINES,
        // Each tool has its own way with arguments and tools.
        _ => true,
    };
    let is_idle = |it: &Document| !it.role().is_published() && layer.loaders(it).is_empty();
    if may_be_adapted || is_idle(a) || is_idle(b) || admits_copying(a, b) {
        return false;
    }
    let (mut general, mut specific) = (0, 0);
    for (document, lines) in copies {
        let text = document.text();
        let adjoin = |a: &Span, b: &Span| !text[a.end..b.start].contains(char::is_alphanumeric);
        for run in lines.chunk_by(adjoin) {
            let mut all =
                run.iter().flat_map(|it| text[it.clone()].split(|c: char| !c.is_alphanumeric()));
            match all.any(|word| words::is_among(&TOOL_WORDS, word)) {
                true => specific += 1,
                false => general += 1,
            }
        }
    }
    general > specific
}

/// Whether the agent always pays for both, and nobody meant it to.
fn is_waste(layer: &AiLayer, a: &Document, b: &Document) -> bool {
    // Another version of the whole is there to be shipped, or read by itself.
    let [own, theirs] = [a, b].map(|it| it.text().lines().find(|line| line.starts_with("# ")));
    let is_version = || (own.is_some() && own == theirs) || is_copy(a, b);
    let stands_alone = || a.role().base != b.role().base && is_version();
    a.path != b.path
        && [a, b]
            .iter()
            .all(|it| layer.is_loaded_unasked(it) && !names::is_template(&it.role().base))
        && !admits_copying(a, b)
        && !stands_alone()
}

/// Copies are the instructions of one folder, or what has one name, kept for different tools.
fn diverged_copies(tree_context: &TreeContext) -> Hits {
    let layer = tree_context.ai_layer();
    let mut families: BTreeMap<_, Vec<&Document>> = BTreeMap::new();
    for document in tree_context.documents() {
        let role = document.role();
        let name = match role.kind {
            Kind::Instructions => "",
            // One that is kept for no tool is a translation, or an example.
            Kind::Skill if !role.is_published() && layer.loaders(document).is_empty() => continue,
            Kind::Skill => path::file_name(path::parent(&role.path)),
            Kind::Rule | Kind::Command | Kind::Subagent => path::stem(&role.path),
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
            let is_neglect = is_neglect(layer, [(*original, &theirs[..]), (*copy, &own[..])]);
            let severity = if is_neglect { Severity::Warning } else { Severity::Note };
            let found = Hit {
                identity: Identity::Text(original.path.to_string()),
                evidence: theirs
                    .iter()
                    .take(1)
                    .map(|line| {
                        evidence(original, line.start, "This line is only in the other copy.")
                    })
                    .collect(),
                ..hit(own.first().cloned().unwrap_or(0..0), severity, message)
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
            let more = match passages.len() - 1 {
                0 => String::new(),
                1 => " So does 1 more passage.".to_owned(),
                more => format!(" So do {more} more passages."),
            };
            let earlier = if *name == document.path {
                "an earlier passage".to_owned()
            } else {
                format!("`{name}`, which is loaded too")
            };
            let is_waste = passages.len() >= MIN_WASTED_PASSAGES
                && is_waste(tree_context.ai_layer(), document, other);
            let severity = if is_waste { Severity::Warning } else { Severity::Note };
            let found = hit(span.clone(), severity, format!("This repeats {earlier}.{more}"));
            hits.push((
                document.path.clone(),
                Hit { evidence: vec![evidence(other, offset, "It is first said here.")], ..found },
            ));
        }
    }
    hits
}
