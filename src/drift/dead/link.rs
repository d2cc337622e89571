//! Links that lead nowhere, and symlinks that do.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::rename::{self, Rename, Repair};
use super::{Reader, each_reader, path_evidence};
use crate::finding::{Evidence, Safety, Severity};
use crate::guidance::claims::{self, Link};
use crate::guidance::{Document, DocumentKind};
use crate::matcher::{Hit, Identity, TreeContext};
use crate::parse::anchors;
use crate::repo::history::{Removal, Sought};

use crate::repo::paths;
use crate::source::{RelPath, path, words};
use crate::tree::{Entry, Found, Kind};

/// What a documentation site adds to a link to find its page.
const PAGE_ENDINGS: &[&str] = &[".md", ".mdx", ".rst", ".ipynb", "/index.md", "/index.mdx"];
/// For each document. Finding one takes a look at every anchor.
const MAX_SUGGESTIONS: usize = 100;
/// What would end a link's target, or change its meaning.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'\'')
    .add(b'(')
    .add(b')')
    .add(b':')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'`')
    .add(b'|');

pub(in crate::drift) fn run(tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
    let mut hits = each_reader(tree_context, |reader| {
        let Reader { tree_context, document, .. } = *reader;

        let mut checker =
            Checker { reader, tree_context, document, anchors: HashMap::new(), misses: 0 };
        let is_markdown = document.format == DocumentKind::Markdown;
        let mut links = claims::links(if is_markdown { document.text() } else { "" });
        document.bound(&mut links, "links");
        links.iter().filter_map(|link| checker.check(link)).collect()
    });

    hits.extend(tree_context.files.iter().filter_map(|entry| broken_symlink(tree_context, entry)));
    hits
}

fn broken_symlink(tree_context: &TreeContext, entry: &Entry) -> Option<(RelPath, Hit)> {
    let Kind::Link(target) = &entry.kind else { return None };
    let wanted = path::join(path::parent(&entry.path), target)?;
    if !matches!(tree_context.repo.tree.resolve(&entry.path), Found::Missing)
        || tree_context.known(tree_context.repo.is_ignored(&wanted))?
    {
        return None;
    }
    let other_case = paths::in_other_case(tree_context.repo.tree, &wanted);
    let evidence =
        other_case.map(|real| Evidence::new(format!("`{real}` differs in letter case.")));
    let hit = Hit {
        message: Some(format!("This symlink points to `{target}`, which leads to no file.")),
        identity: Identity::Text(target.clone()),
        evidence: evidence.into_iter().collect(),
        ..Hit::default()
    };
    Some((entry.path.clone(), hit))
}

struct Checker<'a> {
    reader: &'a Reader<'a>,
    tree_context: &'a TreeContext<'a>,

    document: &'a Document,
    /// By file; `None` when they cannot be known.
    anchors: HashMap<RelPath, Option<Anchors>>,
    misses: usize,
}

/// Each anchor, by its letters.
type Anchors = HashMap<String, String>;

impl Checker<'_> {
    fn check(&mut self, link: &Link) -> Option<Hit> {
        let tree = self.tree_context.repo.tree;
        if link.path.is_empty() {
            return self.check_fragment(link, tree.get(&self.document.path)?);
        }
        let mut folders = self.reader.homes.clone();
        if link.path.starts_with('/') {
            // The root of a documentation site may be any folder above.
            folders = [""].into_iter().chain(path::ancestors(&self.document.path)).collect();
        }
        // A link that climbs out of the root may be meant for the forge, as `../../issues` is.
        path::join(folders[0], &link.path)?;
        let targets: Vec<_> =
            folders.iter().filter_map(|folder| path::join(folder, &link.path)).collect();
        for target in &targets {
            match tree.resolve(target) {
                Found::Missing => {}
                Found::Entry(entry) => return self.check_fragment(link, entry),
                _ => return None,
            }
        }
        let is_ignored = |target: &str| {
            let answer = self.tree_context.repo.is_ignored_apart_from(target, &self.document.path);
            self.tree_context.known(answer).unwrap_or(true)
        };
        if targets.iter().any(|target| self.is_page(target) || is_ignored(target)) {
            return None;
        }
        let other_case = folders.iter().find_map(|folder| {
            Some((*folder, paths::in_other_case(tree, &path::join(folder, &link.path)?)?))
        });
        if let Some((folder, real)) = other_case {
            let message = format!("`{}` has the wrong letter case: it is `{real}`.", link.path);
            let mut hit = self.hit(link, message);
            hit.repair = self.repair(link, &paths::relative(folder, &real), None);
            return Some(hit);
        }
        let ceiling = self.ceiling_without_history(link);
        let sought = Sought::Exactly { paths: &targets, or_earlier: ceiling.is_some() };
        let mention = self.reader.mention(&link.span);
        let removal = self.reader.path_removal(mention, &sought);
        let mut hit = self.hit(link, format!("The link to `{}` leads to no file.", link.path));
        if let Some(removal) = removal {
            let new = removal
                .moved_to
                .as_deref()
                .filter(|new| !matches!(tree.resolve(new), Found::Missing));
            let leads_there =
                |folder: &&&str| path::join(folder, &link.path).as_ref() == Some(&removal.path);
            let start = folders.iter().find(leads_there).unwrap_or(&folders[0]);
            hit.repair =
                new.and_then(|new| self.repair(link, &paths::relative(start, new), Some(&removal)));
            hit.evidence.push(path_evidence(&removal));
        } else {
            hit.ceiling = Some(ceiling?);
        }
        Some(hit)
    }

    fn ceiling_without_history(&self, link: &Link) -> Option<Severity> {
        let is_file = path::extension(&link.path).is_some_and(|ending| ending != "html");
        let is_route = link.path.starts_with('/');
        if link.is_placeholder || self.reader.is_template() {
            None
        } else if is_route {
            link.path.ends_with(".md").then_some(Severity::Warning)
        } else if is_file {
            Some(Severity::Error)
        } else {
            link.path.contains('/').then_some(Severity::Warning)
        }
    }

    fn is_page(&self, target: &str) -> bool {
        let stem = [".html", ".md"].iter().find_map(|ending| target.strip_suffix(ending));
        let stem = stem.unwrap_or(target);
        PAGE_ENDINGS
            .iter()
            .any(|ending| self.tree_context.repo.tree.get(&format!("{stem}{ending}")).is_some())
    }

    fn check_fragment(&mut self, link: &Link, target: &Entry) -> Option<Hit> {
        let written = link.fragment.as_deref()?;
        let fragment = written.to_lowercase();
        let fragment = fragment.strip_prefix("user-content-").unwrap_or(&fragment);
        let is_line =
            fragment.strip_prefix('l').is_some_and(|rest| rest.starts_with(char::is_numeric));
        if is_line || matches!(fragment, "top" | "readme") || self.reader.is_template() {
            return None;
        }
        let tree_context = self.tree_context;
        // Renderers disagree on punctuation, and a reader finds the heading all the same.
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        let anchors = self.anchors.entry(target.path.clone()).or_insert_with(|| {
            path::extension(&target.path).filter(|ending| matches!(*ending, "md" | "mdc"))?;
            let source = tree_context.source(target)?;
            (!anchors::are_incomplete(source.text())).then(|| {
                anchors::of(source.text())
                    .into_iter()
                    .rev()
                    .map(|anchor| (letters(&anchor), anchor))
                    .collect()
            })
        });
        let anchors = anchors.as_ref()?;
        if anchors.contains_key(&letters(fragment)) {
            return None;
        }
        self.misses += 1;
        let known =
            anchors.values().map(String::as_str).take_while(|_| self.misses <= MAX_SUGGESTIONS);
        let closest = words::closest(fragment, known).map(str::to_owned);
        let file = if link.path.is_empty() { "This file" } else { &format!("`{}`", link.path) };
        let mut hit = self.hit(link, format!("{file} has no heading for `#{written}`."));
        if let Some(closest) = closest {
            hit.evidence.push(Evidence::new(format!("The closest anchor is `#{closest}`.")));
            let start = link.span.end.saturating_sub(written.len());
            if self.document.text().get(start..link.span.end) == Some(written) {
                hit.repair = Some((Safety::Review, vec![(start..link.span.end, closest)]));
            }
        }
        Some(hit)
    }

    fn hit(&self, link: &Link, message: String) -> Hit {
        Hit { message: Some(message), ..Hit::at(link.span.clone()) }
    }

    fn repair(&self, link: &Link, new: &str, removal: Option<&Removal>) -> Option<Repair> {
        let span = link.span.start..link.span.start + link.path.len();
        let lead = ["./", "/"].into_iter().find(|lead| link.path.starts_with(lead));
        let lead = lead.filter(|_| !new.starts_with("../")).unwrap_or_default();
        let tail = if link.path.ends_with('/') { "/" } else { "" };
        let escape = |c: char| match c.is_ascii() {
            true => percent_encode(&[c as u8], ESCAPED).to_string(),
            false => c.to_string(),
        };
        let new = format!("{lead}{}{tail}", new.chars().map(escape).collect::<String>());
        self.document.text().get(span.clone()).filter(|written| *written == link.path)?;
        let is_exact = removal.is_some_and(rename::keeps_its_name);
        let before = self.document.text().get(..span.start)?;
        let label = before.strip_suffix("](").map(|label| label.trim_end_matches('`'));
        let label = label.filter(|label| {
            label
                .strip_suffix(&link.path)
                .is_some_and(|start| start.trim_end_matches('`').ends_with('['))
        });
        let label = label.map(|label| (label.len() - link.path.len()..label.len(), new.clone()));
        let (safety, edits) = Rename { span, new, removal, is_exact }.repair(self.document)?;
        Some((safety, label.into_iter().chain(edits).collect()))
    }
}
