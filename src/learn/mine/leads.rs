//! Reads history and today's files as text, for the swaps that could be conventions.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::swaps::{self, Swap, is_literal, split};
use crate::finding::{Problem, ProblemKind};
use crate::git::{BlobError, Blobs, ChangedFile, Logged};
use crate::learn::correction;
use crate::learn::syntax::is_learnable;
use crate::parse::grammar;
use crate::prose::commit::{self, Intent};
use crate::repo::Repo;
use crate::repo::role::RoleKind;
use crate::rule::RuleSet;
use crate::source::words::has_word;
use crate::tree::{Entry, limits};

/// What stands this many times more often than it was swapped is accepted. Some of it may be of
/// other things with the same name, so the patterns that are tried later are held to less.
const MAX_REMAINING_PER_SWAP: usize = 3;

/// A swap in one file of one commit, each by its index.
struct Place {
    commit: usize,
    file: usize,
    swap: Swap,
    is_test: bool,
}

/// What is worth parsing in one commit.
#[derive(Default)]
pub(super) struct Lead {
    pub(super) files: BTreeSet<usize>,
    /// The names and literals that went, and the options that came.
    pub(super) words: HashSet<String>,
}

/// How often each word stands in today's code: in the product, and in tests.
pub(super) struct Today(HashMap<String, [usize; 2]>);

impl Today {
    /// Counts dotted names as they are written, and each of their parts.
    fn count(repo: &Repo<'_>, set: &RuleSet, wanted: &HashSet<&str>) -> Self {
        let of_file = |entry: &Entry| {
            let role = role_of_source(repo, set, &entry.path, &mut Vec::new())
                .filter(|_| entry.is_file())?;
            let source = repo.tree.source(entry, limits::HANDWRITTEN_CODE).ok()?;
            let mut found = Vec::new();
            for line in source.text().lines() {
                swaps::each_word(line, |word, _| {
                    let parts = word.split(['.', ':']).filter(|part| part.len() < word.len());
                    found.extend(parts.chain([word]).filter_map(|word| wanted.get(word).copied()));
                });
            }
            Some((usize::from(role == RoleKind::Test), found))
        };
        let mut counts: HashMap<String, [usize; 2]> = HashMap::new();
        for (class, words) in repo.tree.entries().par_iter().filter_map(of_file).collect::<Vec<_>>()
        {
            words
                .into_iter()
                .for_each(|word| counts.entry(word.to_owned()).or_default()[class] += 1);
        }
        Self(counts)
    }

    pub(super) fn uses(&self, word: &str) -> usize {
        self.0.get(word).map_or(0, |counts| counts.iter().sum())
    }
}

fn role_of_source(
    repo: &Repo<'_>,
    set: &RuleSet,
    file: &str,
    problems: &mut Vec<Problem>,
) -> Option<RoleKind> {
    let is_read = grammar::language_of(file).is_some_and(is_learnable)
        && !set.settings.exclude.is_match(file);
    is_read.then(|| correction::role_of(repo, file, problems))?
}

/// The leads by their commits' places in `history`.
pub(super) fn find(
    blobs: &Blobs,
    repo: &Repo<'_>,
    set: &RuleSet,
    history: &[Logged],
    progress: &(dyn Fn() + Sync),
) -> (BTreeMap<usize, Lead>, Today, Vec<Problem>) {
    let read = |(index, commit)| {
        let read = places_in(blobs, repo, set, index, commit);
        progress();
        read
    };
    let (places, problems): (Vec<_>, Vec<_>) = history.par_iter().enumerate().map(read).unzip();
    let mut by_key: BTreeMap<Swap, Vec<Place>> = BTreeMap::new();
    places
        .into_iter()
        .flatten()
        .for_each(|place| by_key.entry(place.swap.key()).or_default().push(place));
    let is_stated = |place: &Place| {
        let (subject, name) = (history[place.commit].subject(), split(&place.swap.lost).1);
        name.len() > 2 && has_word(subject, name) && commit::says(subject, Intent::Swap, usize::MAX)
    };
    let recurs = |(key, places): &(&Swap, &Vec<Place>)| {
        let files: HashSet<_> =
            places.iter().map(|it| history[it.commit].files[it.file].path()).collect();
        let is_repeated =
            places.len() >= 3 || places.iter().any(|it| it.commit != places[0].commit);
        let undone = by_key.get(&key.reversed()).map_or(0, Vec::len);
        undone * 5 < places.len()
            && (is_repeated && files.len() >= 2 || places.iter().any(is_stated))
    };
    let recurring: Vec<_> = by_key.iter().filter(recurs).collect();
    let words = recurring
        .iter()
        .flat_map(|(_, places)| *places)
        .flat_map(|it| [&it.swap.lost, &it.swap.gained]);
    let words = words.flat_map(|word| word.split(['.', ':', '=']).chain([word.as_str()]));
    let today = Today::count(repo, set, &words.collect());
    let mut leads: BTreeMap<usize, Lead> = BTreeMap::new();
    for (key, places) in recurring {
        if !has_held(key, places, &today, places.iter().any(is_stated)) {
            continue;
        }
        for place in places {
            let lead = leads.entry(place.commit).or_default();
            lead.files.insert(place.file);
            let word = if key.lost.is_empty() { &key.gained } else { &place.swap.lost };
            lead.words.extend(
                [word, split(word).1].map(|it| it.trim_matches(['"', '\'', '=']).to_owned()),
            );
        }
    }
    (leads, today, problems.concat())
}

/// Whether the new word is in use, and the old one rare but not beyond anybody's reach.
fn has_held(key: &Swap, places: &[Place], today: &Today, is_stated: bool) -> bool {
    let is_used =
        today.uses(split(key.gained.trim_end_matches('=')).1) >= 2 - usize::from(is_stated);
    let spellings: HashSet<_> = places.iter().map(|place| place.swap.lost.as_str()).collect();
    // Tests may keep a habit that the product has given up.
    let class = usize::from(places.iter().all(|place| place.is_test));
    let remaining: usize =
        spellings.iter().filter_map(|word| Some(today.0.get(*word)?[class])).sum();
    let is_known = |word: &&str| today.uses(word.split(['.', ':']).next().unwrap_or_default()) > 0;
    is_used
        && (key.lost.is_empty()
            || is_literal(&key.lost) && !is_literal(&key.gained)
            || remaining <= MAX_REMAINING_PER_SWAP * places.len()
                && (is_stated
                    || spellings.iter().any(|word| is_known(word) || today.uses(word) > 0)))
}

fn places_in(
    blobs: &Blobs,
    repo: &Repo<'_>,
    set: &RuleSet,
    index: usize,
    commit: &Logged,
) -> (Vec<Place>, Vec<Problem>) {
    let (mut places, mut redefined, mut problems) = (Vec::new(), HashSet::new(), Vec::new());
    for (file, ChangedFile { old, new }) in commit.files.iter().enumerate() {
        let Some((old, new)) = old.as_ref().zip(new.as_ref()) else { continue };
        let Some(role) = role_of_source(repo, set, &new.path, &mut problems) else { continue };
        match [old, new].map(|version| blobs.read(&version.object, limits::HANDWRITTEN_CODE)) {
            [Ok(old), Ok(new)] => {
                let changed =
                    swaps::between(&String::from_utf8_lossy(&old), &String::from_utf8_lossy(&new));
                let is_test = role == RoleKind::Test;
                places.extend(changed.swaps.into_iter().map(|swap| Place {
                    commit: index,
                    file,
                    swap,
                    is_test,
                }));
                redefined.extend(changed.redefined);
            }
            [Err(BlobError::Io(error)), _] | [_, Err(BlobError::Io(error))] => {
                problems.push(Problem::at(
                    &new.path,
                    ProblemKind::Unreadable,
                    format!("not compared: {error}"),
                ));
            }
            _ => {}
        }
    }
    // The compiler sees to it that uses follow their definition.
    places.retain(|place| !place.swap.lost.split(['.', ':']).any(|name| redefined.contains(name)));
    (places, problems)
}
