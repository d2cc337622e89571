//! Identifiers that the code no longer has, or not where the text says.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::evidence::name_evidence;
use super::kin;
use super::reader::{Reader, mention, package_folder};
use super::texts::Texts;
use crate::drift::check::{Hits, hit};
use crate::finding::{Evidence, Safety, Severity};
use crate::guidance::Document;
use crate::guidance::claims::{Setting, SymbolClaim, is_distinctive};
use crate::matcher::Hit;
use crate::repo::history::{Held, Removal, Search};
use crate::repo::role::RoleKind;
use crate::repo::symbols::{Census, Definition, DefinitionKind, is_used_in, lines_using};
use crate::source::{path, words};
use crate::tree::Entry;

/// A file with one of these passes on names that it does not spell.
const WILDCARDS: [&str; 4] = ["export *", "import *", "::*;", "__getattr__"];

/// The names of a document that the code can be searched for.
fn searched(document: &Document) -> impl Iterator<Item = (&SymbolClaim, &str)> {
    let claims = document.claims();
    let named = claims.symbols.iter().map(|claim| (claim, &document.text()[claim.at.span.clone()]));
    named.filter(|(claim, name)| {
        is_distinctive(name)
            && (claim.setting == Setting::Span || !claims.own_names.contains(*name))
    })
}

/// `None` when it is unknown.
fn census(texts: &Texts<'_>) -> Option<Census> {
    let names = texts.documents.par_iter().flat_map_iter(|it| searched(it).map(|(_, name)| name));
    let wanted: BTreeSet<_> = names.collect();
    match wanted.is_empty() {
        true => Some(Census::default()),
        false => texts.tree_context.known(texts.tree_context.repo.census(&wanted)),
    }
}

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    let Some(census) = census(texts) else { return Vec::new() };
    let (mut places, mut mentions) = (Vec::new(), Vec::new());
    for document in &texts.documents {
        let folder = package_folder(&texts.tree_context.repo, document);
        for (claim, _) in searched(document).filter(|(_, name)| !census.present.contains(*name)) {
            places.push((document.path.as_str(), claim.at.span.start));
            mentions.push((mention(document, &claim.at.span), folder));
        }
    }
    let search = if texts.needs_proof { Search::Sampled } else { Search::AtBirth };
    let removals = texts.tree_context.repo.symbol_removals(&mentions, search);
    let absent: HashMap<_, _> = places.into_iter().zip(removals).collect();
    texts.each(|reader| {
        let judge = |claim: &SymbolClaim| {
            let case = Case { reader, claim, name: reader.text(&claim.at.span), census: &census };
            match absent.get(&(reader.document.path.as_str(), claim.at.span.start)) {
                Some(Some((held, removal))) => case.lost(*held, removal),
                Some(None) => {
                    case.displaced().or_else(|| kin::never_defined(reader, claim, &census))
                }
                None => case.displaced(),
            }
        };
        reader.claims().symbols.iter().filter_map(judge).collect()
    })
}

#[derive(Clone, Copy)]
struct Case<'a> {
    reader: &'a Reader<'a>,
    claim: &'a SymbolClaim,
    name: &'a str,
    census: &'a Census,
}

impl<'a> Case<'a> {
    fn lost(self, held: Held, removal: &Removal) -> Option<Hit> {
        let Self { reader, claim, name, census } = self;
        let cues = reader.cues(&claim.at);
        let is_span = claim.setting == Setting::Span;
        let is_current = match removal.was_true {
            // Whoever reworded a comment as the name went, or later, knew that it is gone.
            true if reader.document.is_code() => removal.line_is_older,
            true => removal.line_is_older || !cues.is_absent || claim.setting == Setting::Sample,
            false => !reader.needs_proof && !cues.is_absent && held == Held::Item,
        };
        if !is_current
            || !self.is_meant(held, &removal.path)?
            || reader.tells_of_the_past(&claim.at, removal)
        {
            return None;
        }
        let is_sure = is_span && removal.was_true && held != Held::Literal && !cues.is_example;
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let near = kin::near_name(reader, name, census);
        let evidence = near.iter().map(|(other, file)| Evidence {
            message: format!("The code has `{other}`."),
            path: Some((*file).to_owned()),
            line: None,
        });
        Some(Hit {
            evidence: [name_evidence(removal)].into_iter().chain(evidence).collect(),
            repair: near.map(|(other, _)| {
                (Safety::Review, vec![(claim.at.span.clone(), other.to_owned())])
            }),
            ..hit(claim.at.span.clone(), severity, format!("`{name}` is no longer in the code."))
        })
    }

    /// Whether the text means what `file` had, and no name of a sample or of another program.
    fn is_meant(self, held: Held, file: &str) -> Option<bool> {
        let Self { reader, claim, name, .. } = self;
        let is_span = claim.setting == Setting::Span;
        if is_span && !reader.needs_proof && held != Held::Literal {
            return Some(true);
        }
        let role = reader.tree_context.known(reader.repo().role(file))?.kind;
        let is_inside = reader.is_about_internals();
        if (role != RoleKind::Product && !(is_span && held == Held::Item))
            || (reader.is_apart_from(file) && (reader.needs_proof || !is_inside))
            || !(is_span || is_inside || reader.is_standing() || reader.is_about_package_of(file))
        {
            return Some(false);
        }
        // Two words, such as `getUser`, may be anyone's.
        let is_rare = words::of_name(name).count() > 2;
        let is_type = name.starts_with(char::is_uppercase);
        let (before, after) = reader.document.text().split_at(claim.at.span.start);
        let is_called = after[name.len()..].starts_with('(');
        let is_member =
            before.ends_with('.') && !before.ends_with("this.") && !before.ends_with("self.");
        let is_taken =
            claim.setting != Setting::Sample || is_inside || is_type || (is_member && is_called);
        Some(
            is_taken
                && match held {
                    Held::Local => false,
                    Held::Literal => {
                        name.contains('_') && (is_span || is_rare) && !reader.is_foreign()
                    }
                    Held::Member => is_rare || is_type || (is_span && !reader.document.is_code()),
                    Held::Item => {
                        is_rare || claim.setting <= Setting::Imported || !reader.is_foreign()
                    }
                },
        )
    }

    /// The file that the text gives for the name defined it, and no longer has the word.
    fn displaced(self) -> Option<Hit> {
        let Self { reader, claim, name, .. } = self;
        let named = claim.home.as_deref().and_then(|home| reader.file_at(home));
        let entry = self.class_file().or(named).filter(|_| name.len() > 2)?;
        let source = reader.tree_context.source(entry)?;
        if is_used_in(source.text(), name) || WILDCARDS.iter().any(|it| source.text().contains(it))
        {
            return None;
        }
        let is_meant = |it: &Definition| {
            it.is_own() || (claim.owner.is_some() && it.kind == DefinitionKind::Field)
        };
        let holds = |file: &str, text: &str| {
            let definitions = reader.repo().definitions_named(file, text, name);
            reader.tree_context.known(definitions).is_some_and(|all| all.iter().any(is_meant))
        };
        let key = ("definition", claim.owner.is_some());
        let removal = reader.lapse(&claim.at, key, &[entry.path.to_string()], &holds)?;
        let message = format!("`{name}` is no longer in `{}`.", entry.path);
        let homes = self.census.homes.get(name).filter(|homes| homes.len() == 1);
        let now = homes.map(|homes| Evidence::new(format!("`{}` has it.", homes[0])));
        let evidence = [name_evidence(&removal)].into_iter().chain(now).collect();
        Some(Hit { evidence, ..hit(claim.at.span.clone(), Severity::Warning, message) })
    }

    /// The one file that defines the class of which the name is a member, if it holds all of them.
    fn class_file(self) -> Option<&'a Entry> {
        let reader = self.reader;
        let owner = reader.text(self.claim.owner.as_ref()?);
        let [file] = &self.census.homes.get(owner)?[..] else { return None };
        path::extension(file).filter(|it| words::is_among("ts tsx js py", it))?;
        let entry = reader.repo().tree.get(file)?;
        let source = reader.tree_context.source(entry)?;
        let is_whole = |line: &str| {
            line.contains(&format!("class {owner}"))
                && !line.contains("extends")
                && !line.contains('(')
        };
        lines_using(source.text(), owner).any(is_whole).then_some(entry)
    }
}
