//! Where a finding stands in its code, by which it is known again after an edit or a move.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::landmarks;
use crate::finding::{Finding, TextHash};
use crate::matcher::{File, Matcher};

use crate::parse::grammar;
use crate::repo::symbols::{self, Enclosing};
use crate::rule::RuleSet;
use crate::source::{Source, Span, secrets};
use crate::tree::Tree;

/// How many lines stand for a definition's body, and the hex digits of each.
const SAMPLE_LINES: usize = 4;
const SAMPLE_DIGITS: usize = 4;
/// How much of a long line before the match belongs to its first line.
const LINE_MARGIN: usize = 200;

/// Baseline lines store this, so its recipe is part of the stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Site {
    /// The names of the enclosing definitions, outermost first, joined by dots.
    #[serde(rename = "in", skip_serializing_if = "String::is_empty")]
    pub(super) definition: String,
    /// The lowest hashes of the innermost definition's other lines. A few edits leave most of them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) body: String,
    /// The hash of the first line, for a match of several lines that holds no credential.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) first_line: String,
    /// The finding's [`CredentialHash`](crate::finding::CredentialHash).
    #[serde(skip_serializing_if = "String::is_empty")]
    credential: String,
}

impl Site {
    /// For each of `findings`, which are in `tree`. `None` where nothing but its text places it.
    pub(super) fn of_all(set: &RuleSet, tree: &Tree, findings: &[&Finding]) -> Vec<Option<Self>> {
        let of_file = |same_file: &[&Finding]| {
            let entry = tree.get(&same_file[0].path);
            let entry = entry.filter(|_| same_file.iter().any(|finding| has_site(set, finding)))?;
            let source = tree.source(entry, set.settings.limits.max_file_size).ok()?;
            let file = File::new(entry, &source, &set.settings.limits);
            let mut reader = Reader { file: &file, bodies: HashMap::new() };
            let site = |finding: &&Finding| {
                has_site(set, finding).then(|| reader.site(&finding.location.span))?
            };
            Some(same_file.iter().map(site).collect::<Vec<_>>())
        };
        let files = findings.par_chunk_by(|a, b| a.path == b.path);
        let mut sites: Vec<_> = files
            .flat_map_iter(|same_file| of_file(same_file).unwrap_or(vec![None; same_file.len()]))
            .collect();
        for (site, finding) in sites.iter_mut().zip(findings) {
            if let Some(credential) = finding.credential {
                site.get_or_insert_default().credential = format!("{:x}", credential.0);
            }
        }
        sites
    }

    /// The name of the innermost definition; empty at the top level.
    pub(super) fn name(&self) -> &str {
        self.definition.rsplit('.').next().unwrap_or_default()
    }

    /// Whether most of the two definitions' sampled lines are the same.
    pub(super) fn has_body_like(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|site| site.body.as_bytes().chunks(SAMPLE_DIGITS));
        let shared = own.clone().filter(|line| theirs.clone().any(|other| other == *line)).count();
        self.body == other.body || shared * 2 > own.len().max(theirs.len())
    }

    /// Whether a finding at `other` would be known by this site.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.definition, &self.first_line) == (&other.definition, &other.first_line)
            && self.credential == other.credential
            && self.has_body_like(other)
    }
}

/// A verdict that spans files does not travel with the code.
pub(super) fn has_site(set: &RuleSet, finding: &Finding) -> bool {
    !finding.location.span.is_empty()
        && set.get(&finding.rule).is_some_and(|rule| matches!(rule.matcher, Matcher::PerFile(_)))
}

/// The names of all the definitions in a file, as sites spell them.
pub(super) fn definitions_in(set: &RuleSet, tree: &Tree, path: &str) -> HashSet<String> {
    let read = || {
        let entry = tree.get(path)?;
        let source = tree.source(entry, set.settings.limits.max_file_size).ok()?;
        let file = File::new(entry, &source, &set.settings.limits);
        let mut names = HashSet::new();
        for ast in file.asts().ok()? {
            let definitions =
                symbols::of_syntax(grammar::root_node(ast), *ast.lang(), source.text());
            let items = definitions.iter().filter(|definition| definition.is_item());
            names.extend(
                items.map(|item| name_of(&landmarks::around(ast, source.text(), &item.name_span))),
            );
        }
        Some(names)
    };
    read().unwrap_or_default()
}

fn name_of(around: &[Enclosing]) -> String {
    let names: Vec<_> = around.iter().map(|definition| definition.name.as_str()).collect();
    secrets::mask(&names.join(".")).into_owned()
}

pub(super) fn holds_credential(source: &Source, span: &Span) -> bool {
    source.hashed(span.clone()) != source.slice(span.clone())
        || !secrets::find(source.slice(span.clone())).is_empty()
}

struct Reader<'a> {
    file: &'a File<'a>,
    /// The sorted hashes of each definition's lines, each with its offset.
    bodies: HashMap<Span, Vec<(TextHash, usize)>>,
}

impl Reader<'_> {
    fn site(&mut self, span: &Span) -> Option<Site> {
        let source = self.file.source;
        let ast = self.file.ast_at(span.start).ok()?;
        let around = ast.map(|ast| landmarks::around(ast, source.text(), span)).unwrap_or_default();
        let is_long = source.slice(span.clone()).trim().contains('\n');
        // All of the line, since many calls begin alike.
        let line = source.lines_around(span.start..span.start);
        let first_line = (is_long
            && !holds_credential(source, span)
            && source.guessable(&line).next().is_none())
        .then(|| {
            TextHash::of(
                &source.hashed(line.start.max(span.start.saturating_sub(LINE_MARGIN))..line.end),
            )
        });
        let site = Site {
            definition: name_of(&around),
            body: around.last().map(|inner| self.body(&inner.span, span)).unwrap_or_default(),
            first_line: first_line.map(|hash| format!("{:08x}", hash.0 >> 32)).unwrap_or_default(),
            ..Site::default()
        };
        (site != Site::default()).then_some(site)
    }

    fn body(&mut self, definition: &Span, matched: &Span) -> String {
        let source = self.file.source;
        let lines = self.bodies.entry(definition.clone()).or_insert_with(|| {
            let mut start = definition.start;
            let mut lines = Vec::new();
            for line in source.slice(definition.clone()).split_inclusive('\n') {
                // A move often adds `export` or `pub` to the first line.
                let is_head = start == definition.start && line.ends_with('\n');
                if !is_head && line.contains(char::is_alphanumeric) {
                    lines.push((TextHash::of(&source.shown(start..start + line.len())), start));
                }
                start += line.len();
            }
            lines.sort_unstable();
            lines.dedup_by_key(|line| line.0);
            lines
        });
        let own = source.lines_around(matched.clone());
        let others = lines.iter().filter(|(_, at)| *at == definition.start || !own.contains(at));
        let digits = |(hash, _): &(TextHash, usize)| format!("{:04x}", hash.0 & 0xffff);
        others.take(SAMPLE_LINES).map(digits).collect()
    }
}
