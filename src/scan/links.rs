//! Tests against the tree what hits claim about names.
//!
//! A hit and its references depend on one file, and are cached with its verdict. Whether they lead
//! to a rule's symbol depends on other files, and is decided anew in each scan.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Scan;
use crate::finding::{Problem, ProblemKind, Severity};
use crate::matcher::prefilter::{Extent, Need, Token};
use crate::matcher::{CheckError, File, FileMatcher, Hit};
use crate::parse::grammar::Language;
use crate::repo::Unknown;
use crate::repo::imports::Family;
use crate::repo::names::{Interface, Names, Reference, Sought, Spellings, Symbol};
use crate::rule::{Rule, Status};
use crate::source::Span;
use crate::tree::Entry;

/// Up to this many files are parsed and their imports followed, which costs less than to search
/// all others for re-exports.
const FEW_FILES: usize = 8;

pub(super) struct Links<'a> {
    scan: &'a Scan<'a>,
    /// For each rule, its symbols.
    by_rule: Vec<Vec<Link<'a>>>,
    digests: Vec<u128>,
    was_used: AtomicBool,
}

struct Link<'a> {
    sought: Sought<'a>,
    /// In the order of [`Family`].
    spellings: Vec<Spellings>,
}

/// What must hold for one hit: each reference leads to one of those symbols of the rule.
#[derive(Serialize, Deserialize)]
pub(super) struct Premises {
    claims: Vec<(Range<usize>, Reference)>,
    /// Shared by the hits that are one match, bound in several ways. The first that holds counts.
    pub(super) group: usize,
}

impl<'a> Links<'a> {
    pub(super) fn new(scan: &'a Scan<'a>, rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut links = Self {
            scan,
            by_rule: Vec::new(),
            digests: Vec::new(),
            was_used: AtomicBool::new(false),
        };
        for rule in rules {
            let symbols = rule.matcher.check().symbols().iter();
            let of_rule: Vec<_> = symbols.map(|symbol| links.link(rule, symbol)).collect();
            let spellings = of_rule.iter().flat_map(|link| &link.spellings);
            links.digests.push(spellings.fold(rule.digest, |digest, spellings| {
                let mut hasher = blake3::Hasher::new();
                hasher.update(&digest.to_be_bytes()).update(spellings.identity().as_bytes());
                u128::from_be_bytes(*hasher.finalize().as_bytes().first_chunk().unwrap_or(&[0; 16]))
            }));
            links.by_rule.push(of_rule);
        }
        links
    }

    /// Whether a verdict has depended on other files.
    pub(super) fn was_used(&self) -> bool {
        self.was_used.load(Relaxed)
    }

    fn link(&self, rule: &Rule, symbol: &'a Symbol) -> Link<'a> {
        let (scan, repo) = (self.scan, &self.scan.shared.repo);
        let wanted = || scan.entries.iter().filter(|entry| scan.is_wanted(entry));
        let is_narrowed = scan.options.paths.is_some();
        let is_few = is_narrowed && wanted().nth(FEW_FILES).is_none();
        let sought = repo.seek(symbol);
        let spellings = |&family: &Family| {
            let is_read = |entry: &&Entry| {
                Family::of(&entry.path) == Some(family) && scan.in_scope(rule, entry)
            };
            if is_few || !wanted().any(is_read) {
                return Spellings::unsearched(symbol, family);
            }
            let mut spellings = repo.spellings(&sought, family);
            std::mem::take(&mut spellings.unknowns)
                .into_iter()
                .for_each(|unknown| self.tell(unknown));
            spellings
        };

        // An example need not hold the file that its rule names.
        let is_real = repo.tree.folder().is_some() || repo.tree.history().is_some();
        if sought.is_in_file()
            && is_real
            && (!is_narrowed || wanted().any(|entry| scan.in_scope(rule, entry)))
        {
            self.was_used.store(true, Relaxed);
            if let Some(absence) = repo.absence(&sought) {
                let blocks = rule.severity == Severity::Error && rule.status == Status::Active;
                let kind = match absence.is_certain && blocks {
                    true => ProblemKind::MissingSymbol,
                    false => ProblemKind::Undetermined,
                };
                let message = format!(
                    "{}: uses may be missed, since {}. Correct `from` or `name` in {}.",
                    rule.id, absence.cause, rule.file.name
                );
                scan.shared.problem(Problem::general(kind, message));
            }
        }
        let spellings = Family::VARIANTS.iter().map(spellings).collect();
        Link { sought, spellings }
    }

    /// The file need not be in any rule's scope, so it must not fail the run.
    fn tell(&self, unknown: Unknown) {
        self.scan.shared.problem(Problem { kind: ProblemKind::NotFollowed, ..unknown.0 });
    }

    /// Of the rule, and of the spellings by which its hits were chosen.
    pub(super) fn digest(&self, rule: usize) -> u128 {
        self.digests[rule]
    }

    /// Whether a change to other files can alter what `rule` finds in this one.
    pub(super) fn concern(&self, rule: usize, entry: &Entry) -> bool {
        self.by_rule[rule].iter().any(|link| {
            Family::of(&entry.path).is_none_or(|family| link.spellings(family).concern(&entry.path))
        })
    }

    /// For each symbol of `rule`, the text that a use of it needs.
    pub(super) fn needs(&self, rule: usize, language: Option<Language>) -> Vec<Need> {
        let word =
            |word: &String| Need::token(Token { text: word.clone().into(), extent: Extent::Word });
        let need = |link: &Link<'_>| {
            let spellings = link.spellings(Family::of_language(language?)?);
            let name = Need::any(spellings.needed()?.iter().map(word));
            Some(Need::all([name].into_iter().chain(spellings.owner().map(word))))
        };
        self.by_rule[rule].iter().map(|link| need(link).unwrap_or_default()).collect()
    }

    /// The hits whose claims may hold, each with what is left to test.
    pub(super) fn premises(
        &self,
        rule: usize,
        matcher: &dyn FileMatcher,
        file: &File<'_>,
        hits: Vec<Hit>,
    ) -> Result<Vec<(Hit, Premises)>, CheckError> {
        let has_claims = hits.iter().any(|hit| !hit.claims.is_empty());
        let names = has_claims.then(|| file.names()).transpose()?;
        let with_premises = |(group, hit): (usize, Hit)| {
            let premises = hit.claims.iter().map(|claim| {
                let names = names?;
                let found = names.use_at(&claim.span, file.source)?;
                let symbol = matcher.symbols().first().filter(|_| claim.takes_members);
                let owned = symbol.and_then(|symbol| names.with_owner(found, &symbol.names));
                let reference = owned.unwrap_or_else(|| names.reference(found));
                let family = names.family()?;
                let mut links = self.by_rule[rule].get(claim.symbols.clone())?.iter();
                let may_hold = links.any(|link| link.spellings(family).admits(&reference, family));
                (may_hold || self.scan.options.exhaustive)
                    .then(|| (claim.symbols.clone(), reference))
            });
            let premises = Premises { claims: premises.collect::<Option<_>>()?, group };
            Some((hit, premises))
        };
        let known = RefCell::new(HashMap::new());
        let uses = |symbols: &Range<usize>| {
            let find = || self.possible_uses(rule, symbols, names?);
            let mut known = known.borrow_mut();
            known.entry(symbols.clone()).or_insert_with(|| find().unwrap_or_default()).clone()
        };
        let mut all = Vec::new();
        for (group, hit) in hits.into_iter().enumerate() {
            let others = (!hit.claims.is_empty()).then(|| matcher.alternatives(file, &hit, &uses));
            let ways = std::iter::once(hit).chain(others.transpose()?.unwrap_or_default());
            all.extend(ways.filter_map(|hit| with_premises((group, hit))));
        }
        Ok(all)
    }

    /// Each path that may lead to one of these symbols of `rule`, and its last name.
    fn possible_uses(
        &self,
        rule: usize,
        symbols: &Range<usize>,
        names: &Names,
    ) -> Option<Vec<Span>> {
        let (links, family) = (self.by_rule[rule].get(symbols.clone())?, names.family()?);
        let uses = names.uses().iter().filter(|found| {
            let reference = names.reference(found);
            links.iter().any(|link| link.spellings(family).admits(&reference, family))
        });
        Some(
            uses.flat_map(|found| [found.span.clone(), found.name_start..found.span.end]).collect(),
        )
    }

    /// Tells for the premises of each rule's hits in `entry` whether they hold.
    pub(super) fn judge(
        &self,
        entry: &Entry,
        interface: Option<Interface>,
    ) -> impl FnMut(usize, &Premises) -> bool {
        let repo = &self.scan.shared.repo;
        let file = interface.and_then(|interface| {
            let (file, family) = (repo.file_id(entry), interface.family()?);
            repo.keep_interface(file, interface);
            self.was_used.store(true, Relaxed);
            Some((file, family))
        });
        let mut tests = HashMap::new();
        move |rule, premises| {
            premises.claims.iter().all(|(symbols, reference)| {
                let Some((file, family)) = file else { return false };
                let mut doubt = None;
                let holds = self.by_rule[rule].iter().enumerate().any(|(symbol, link)| {
                    if !symbols.contains(&symbol) {
                        return false;
                    }
                    let test = tests
                        .entry((rule, symbol))
                        .or_insert_with(|| repo.refers_to(file, family, &link.sought));
                    test(reference).map_err(|unknown| doubt = Some(unknown)) == Ok(true)
                });
                doubt.into_iter().filter(|_| !holds).for_each(|unknown| self.tell(unknown));
                holds
            })
        }
    }
}

impl Link<'_> {
    fn spellings(&self, family: Family) -> &Spellings {
        &self.spellings[family as usize]
    }
}

impl Premises {
    pub(super) fn is_empty(&self) -> bool {
        self.claims.is_empty()
    }
}
