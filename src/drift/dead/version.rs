//! Versions that a manifest or a toolchain file agreed with when they were written.

use std::collections::HashMap;
use std::sync::Arc;

use super::evidence::name_evidence;
use super::reader::Reader;
use super::texts::Texts;
use crate::drift::check::{Hits, hit};
use crate::finding::{Safety, Severity};
use crate::guidance::Document;
use crate::guidance::claims::{At, Shape};
use crate::matcher::{Hit, Identity};
use crate::parse::manifest::ManifestFormat;
use crate::prose::sentence;
use crate::prose::version::{states_a_need, versions};
use crate::repo::ci::is_ci_file;
use crate::repo::packages::versions::{self as files, Stated};
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::path;
use crate::tree::limits;

struct Claim {
    at: At,
    /// The tool with its version, by which history knows the claim.
    whole: At,
    tool: String,
    numbers: Vec<u64>,
    is_minimum: bool,
}

/// What files state of one tool, by their paths.
type Statements = Vec<(String, Stated)>;

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    let repo = &texts.tree_context.repo;
    let found = texts.each(|reader| claims(reader.document));
    let mut by_document: HashMap<_, Vec<_>> = HashMap::new();
    found.iter().for_each(|(path, claim)| by_document.entry(path).or_default().push(claim));
    let runners = [Runner::Node, Runner::Python, Runner::Cargo].into_iter();
    let manifests = runners.filter(|_| !found.is_empty()).flat_map(|runner| repo.manifests(runner));
    let manifests: Vec<_> = manifests.filter_map(|(_, manifest)| manifest.ok()).collect();
    texts.each(|reader| {
        let claims = by_document.get(&reader.document.path).into_iter().flatten();
        // Most numbers follow a word that is no tool, so each word is looked up once.
        let mut by_tool = HashMap::new();
        for claim in claims.clone() {
            by_tool.entry(&claim.tool).or_insert_with(|| statements(reader, claim, &manifests));
        }
        let stated = |claim: &Claim| by_tool[&claim.tool].as_ref().filter(|it| !it.is_empty());
        let mut claims: Vec<_> = claims.filter_map(|claim| Some((claim, stated(claim)?))).collect();
        reader.document.bound(&mut claims, "versions");
        claims.into_iter().filter_map(|(claim, stated)| judge(reader, claim, stated)).collect()
    })
}

fn claims(document: &Document) -> Vec<Claim> {
    let mut claims = Vec::new();
    // A comment tells which version needs a workaround, and not which the project uses.
    if document.is_code() {
        return claims;
    }
    for (index, passage) in document.claims().passages.iter().enumerate() {
        let text = &document.text()[passage.span.clone()];
        for version in versions(if matches!(passage.shape, Shape::Code(_)) { "" } else { text }) {
            let (tool, numbers) =
                (files::tool_named(version.tool), files::numbers(&text[version.span.clone()]));
            // "Version 1.0.0" may be the document's own, or its date, and "next 3" is English.
            let is_telling = match numbers[..] {
                _ if tool == files::OWN => {
                    document.is_standing()
                        && matches!(numbers[..], [_, minor, patch] if minor.saturating_add(patch) > 1)
                }
                [_] => files::is_runtime(&tool) || version.tool.starts_with(char::is_uppercase),
                _ => !numbers.is_empty(),
            };
            let at = |start| At {
                span: passage.span.start + start..passage.span.start + version.span.end,
                passage: Some(index),
            };
            let whole =
                at(text[..version.span.start].rfind(version.tool).unwrap_or(version.span.start));
            let is_minimum = version.is_minimum;
            claims.extend(is_telling.then(|| Claim {
                at: at(version.span.start),
                whole,
                tool,
                numbers,
                is_minimum,
            }));
        }
    }
    claims
}

impl Claim {
    fn agrees_with(&self, stated: &Stated) -> bool {
        (stated.is_required || !self.is_minimum)
            && self.numbers.iter().zip(&stated.numbers).all(|(own, theirs)| own == theirs)
    }

    /// "20+" holds while the required minimum is no higher.
    fn holds_by(&self, stated: &Stated) -> bool {
        let required = &stated.numbers[..stated.numbers.len().min(self.numbers.len())];
        self.agrees_with(stated)
            || (self.is_minimum && stated.is_required && *required <= *self.numbers)
    }
}

fn judge(reader: &Reader<'_>, claim: &Claim, statements: &Statements) -> Option<Hit> {
    if statements.iter().any(|(_, stated)| claim.holds_by(stated)) {
        return None;
    }
    let text = reader.document.text();
    let passage = &reader.claims().passages[claim.at.passage?];
    let said = reader.text(&sentence::around(text, &passage.span, &claim.at.span));
    let lead = passage.lead.map(|lead| reader.text(&reader.claims().passages[lead].span));
    let above: Vec<_> = reader.headings(&claim.at).last().into_iter().chain(lead).collect();
    if !states_a_need(said, &above) {
        return None;
    }
    let mut paths: Vec<_> = statements.iter().map(|(file, _)| file.clone()).collect();
    paths.dedup();
    let holds = |file: &str, text: &str| {
        files::stated_in(&claim.tool, file, text).iter().any(|stated| claim.agrees_with(stated))
    };
    let key = ("version", &claim.tool, &claim.numbers, claim.is_minimum);
    let removal = reader.lapse(&claim.whole, key, &paths, &holds)?;
    // A pin says nothing against a minimum.
    let mut against = statements.iter().filter(|(_, it)| it.is_required || !claim.is_minimum);
    let (file, now) = against.find(|(file, _)| *file == removal.path)?;
    // A doc need not follow each patch release of a dependency.
    if reader.needs_proof
        && claim.tool != files::OWN
        && now.numbers.get(..2) == claim.numbers.get(..2)
        && claim.numbers.len() > 2
    {
        return None;
    }
    let show = |numbers: &[u64]| numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(".");
    let (old, new) = (show(&claim.numbers), show(&now.numbers));
    let spelt = show(&now.numbers[..now.numbers.len().min(claim.numbers.len())]);
    let message = format!("This says {} {old}, but `{file}` has {new}.", claim.tool);
    Some(Hit {
        identity: Identity::Text(format!("{} {old}", claim.tool)),
        evidence: vec![name_evidence(&removal)],
        repair: Some((Safety::Review, vec![(claim.at.span.clone(), spelt)])),
        ..hit(claim.at.span.clone(), Severity::Warning, message)
    })
}

/// Those of the files in and above the document's folders. Any package may have a dependency, and
/// CI speaks for a runtime that nothing else states.
fn statements(
    reader: &Reader<'_>,
    claim: &Claim,
    manifests: &[Arc<ManifestFile>],
) -> Option<Statements> {
    let (repo, tool) = (reader.repo(), claim.tool.as_str());
    let of_manifest = |manifest: &ManifestFile| {
        let stated = files::declared_by(tool, manifest, manifest.source.text());
        stated.into_iter().map(|stated| (manifest.path.to_string(), stated)).collect::<Vec<_>>()
    };
    let of_file = |file: &str| -> Option<Statements> {
        if ManifestFormat::of(file).is_some() {
            let manifest = reader.tree_context.known(repo.manifest(file))?;
            return Some(manifest.map(|manifest| of_manifest(&manifest)).unwrap_or_default());
        }
        let source =
            reader.tree_context.known(repo.text(file, limits::SETTINGS))?.unwrap_or_default();
        let stated = files::stated_in(tool, file, source.text()).into_iter();
        Some(stated.map(|stated| (file.to_owned(), stated)).collect())
    };
    let mut found = Statements::new();
    for start in reader.starts() {
        let own = files::file_names(tool).filter_map(|name| path::join(start, name));
        for file in own.filter(|file| repo.tree.get(file).is_some()) {
            found.extend(of_file(&file)?);
        }
    }
    if tool != files::OWN && (found.is_empty() || !files::is_runtime(tool)) {
        found.extend(manifests.iter().flat_map(|manifest| of_manifest(manifest)));
    }
    if found.is_empty() && files::is_runtime(tool) {
        for entry in repo.tree.entries().iter().filter(|entry| is_ci_file(&entry.path)) {
            found.extend(of_file(&entry.path)?);
        }
    }
    Some(found)
}
