//! Fragments of links that lead to no heading.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::evidence::name_evidence;
use super::reader::Reader;
use crate::finding::{Evidence, Safety};
use crate::guidance::claims::Link;
use crate::matcher::Hit;
use crate::parse::anchors;
use crate::repo::history::Fact;
use crate::source::{RelPath, path, words};
use crate::tree::Entry;

/// For each document. Finding one takes a look at every anchor.
const MAX_SUGGESTIONS: usize = 100;

/// The anchors of the files that one document links to.
#[derive(Default)]
pub(super) struct Anchors {
    /// Each anchor by its letters; `None` when they cannot be known.
    by_file: HashMap<RelPath, Option<HashMap<String, String>>>,
    misses: usize,
}

/// Renderers disagree on punctuation.
pub(super) fn letters(text: &str) -> String {
    let text = percent_decode_str(text).decode_utf8_lossy().to_lowercase();
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

impl Anchors {
    pub(super) fn check(
        &mut self,
        reader: &Reader<'_>,
        link: &Link,
        target: &Entry,
    ) -> Option<Hit> {
        let written = link.fragment.as_deref()?;
        let fragment = written.to_lowercase();
        let fragment = fragment.strip_prefix("user-content-").unwrap_or(&fragment);
        let is_line =
            fragment.strip_prefix('l').is_some_and(|rest| rest.starts_with(char::is_numeric));
        if is_line || matches!(fragment, "top" | "readme") || reader.is_template() {
            return None;
        }
        let anchors = self.by_file.entry(target.path.clone()).or_insert_with(|| {
            path::extension(&target.path).filter(|it| matches!(*it, "md" | "mdc" | "mdx"))?;
            let source = reader.tree_context.source(target)?;
            let all = anchors::of(source.text()).into_iter().rev();
            let all = all.map(|anchor| (letters(&anchor), anchor));
            (!anchors::are_incomplete(source.text())).then(|| all.collect())
        });
        let (anchors, sought) = (anchors.as_ref()?, letters(fragment));
        let mut evidence = Vec::new();
        // The components of an MDX page may make anchors.
        let is_mdx = target.path.ends_with(".mdx");
        if let Some(real) = anchors.get(&sought) {
            evidence.push((real != fragment).then(|| respelt(reader, link, target, fragment))??);
        } else if reader.needs_proof || link.is_doubtful || is_mdx {
            evidence.push(lost_anchor(reader, link, target, &sought)?);
        }
        self.misses += 1;
        let known =
            anchors.values().map(String::as_str).take_while(|_| self.misses <= MAX_SUGGESTIONS);
        let closest = words::closest(fragment, known).map(str::to_owned);
        evidence.extend(
            closest.iter().map(|it| Evidence::new(format!("The closest anchor is `#{it}`."))),
        );
        let span = link.span.end.saturating_sub(written.len())..link.span.end;
        let closest = closest.filter(|_| reader.text(&span) == written);
        let file = if link.path.is_empty() { "This file" } else { &format!("`{}`", link.path) };
        Some(Hit {
            message: Some(format!("{file} has no heading for `#{written}`.")),
            evidence,
            repair: closest.map(|closest| (Safety::Review, vec![(span, closest)])),
            ..Hit::at(link.span.clone())
        })
    }
}

/// The heading kept its letters, and lost the very anchor that the link has.
fn respelt(reader: &Reader<'_>, link: &Link, target: &Entry, fragment: &str) -> Option<Evidence> {
    let holds = |_: &str, text: &str| anchors::of(text).iter().any(|it| it == fragment);
    let (at, files) = (reader.claims().at(&link.span), [target.path.to_string()]);
    let is_gone = !holds("", reader.tree_context.source(target)?.text());
    let removal =
        is_gone.then(|| reader.lapse(&at, ("exact anchor", fragment), &files, &holds))??;
    Some(name_evidence(&removal))
}

fn lost_anchor(reader: &Reader<'_>, link: &Link, target: &Entry, sought: &str) -> Option<Evidence> {
    let now = reader.tree_context.source(target)?;
    // A component's title or an indented heading is an anchor on a site.
    let is_title = |line: &&str| line.trim_start().starts_with('#') || line.contains("title=");
    let is_shown = |line: &str| letters(line.split("title=").last().unwrap_or(line)) == sought;
    if now.text().lines().filter(is_title).any(is_shown) {
        return None;
    }
    let holds = &|_: &str, text: &str| anchors::of(text).iter().any(|it| letters(it) == sought);
    let files = &[target.path.to_string()];
    let (repo, fact) =
        (reader.repo(), Fact { key: ("anchor", sought), files, holds, or_earlier: true });
    let removal = repo.history().of_fact(repo.cache, reader.mention(&link.span), &fact)?;
    (!reader.is_in_a_record(&reader.claims().at(&link.span))).then(|| name_evidence(&removal))
}
