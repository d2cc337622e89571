//! Which of some names the code still has, in one pass over all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::definition::{Definition, DefinitionKind};
use super::usage::{Sieve, Usage};
use super::words::digest;
use crate::parse::markdown;
use crate::repo::question::{CodeSearch, Question, Sought};
use crate::repo::role::is_source_code;
use crate::repo::{Answer, Repo, Unknown};
use crate::source::{self, Source, path, words};
use crate::store::CacheKey;
use crate::tree::{Entry, Kind, Mark, ReadError, Tree, ensure_text, limits};

/// Files are cached in this many groups, so that one edit costs one group.
const GROUPS: u64 = 64;

/// What the code has of some wanted names.
#[derive(Default)]
pub(crate) struct Census {
    /// Outside comments.
    pub(crate) present: HashSet<String>,
    /// The source files whose lines appear to define each name, or have it as a whole string.
    pub(crate) homes: HashMap<String, Vec<String>>,
    /// By absent name: the code's names that differ only in letter case or in words inside,
    /// each with its file.
    pub(crate) near: BTreeMap<String, BTreeSet<(String, String)>>,
}

/// What one file has. A name is given by its place among the wanted ones.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    usages: Vec<(usize, Usage)>,
    near: BTreeSet<(usize, String)>,
}

/// The searched files of each group, by their places in the tree, with the group's stamp.
struct Searched {
    groups: Vec<(Vec<usize>, Option<[u8; 32]>)>,
    unplaced: Option<Unknown>,
    /// Names the marks that all files had before the first search, if the tree is watched.
    marks: Option<CacheKey>,
}

impl<'a> Repo<'a> {
    /// Unknown if a name is absent while some file, which may hold it, cannot be read.
    pub(crate) fn census(&self, wanted: &BTreeSet<&str>) -> Answer<Census> {
        let names = &Vec::from_iter(wanted.iter().copied())[..];
        let sieve = Sieve::new(names);
        let sought = Sought::Names(names.iter().map(|&name| name.to_owned()).collect());
        let (tallies, unread) =
            self.search_code(sought, |tree, entry| tally(tree, names, &sieve, entry));
        let (mut census, mut is_present) = (Census::default(), vec![false; names.len()]);
        for (entry, tally) in &tallies {
            for &(name, usage) in &tally.usages {
                is_present[name] = true;
                if usage != Usage::Use && is_source_code(&entry.path) {
                    let homes = census.homes.entry(names[name].to_owned()).or_default();
                    homes.push(entry.path.to_string());
                }
            }
        }
        let present = names.iter().zip(&is_present).filter(|(_, is_present)| **is_present);
        census.present = present.map(|(name, _)| (*name).to_owned()).collect();
        if let Some(unknown) = unread.filter(|_| census.present.len() < names.len()) {
            return Err(unknown);
        }
        for (entry, tally) in tallies {
            for (name, word) in tally.near.into_iter().filter(|(name, _)| !is_present[*name]) {
                let near = census.near.entry(names[name].to_owned()).or_default();
                near.insert((word, entry.path.to_string()));
            }
        }
        Ok(census)
    }

    /// What `search` finds in each file of the repository's own that is no prose, and the first
    /// file that could not be searched. `sought` covers all else that `search` depends on.
    pub(super) fn search_code<T: Serialize + DeserializeOwned + Default + PartialEq + Send>(
        &self,
        sought: Sought,
        search: impl Fn(&Tree, &Entry) -> Answer<T> + Sync,
    ) -> (Vec<(&'a Entry, T)>, Option<Unknown>) {
        let (searched, entries) = (self.memo(|| self.searched()), self.tree.entries());
        // A watch is told the question, and not each file.
        let (question, tree) = (CacheKey::of_value(&sought), self.tree.unwatched());
        let in_group = |(files, stamp): &(Vec<usize>, Option<[u8; 32]>)| {
            let key = stamp.map(|stamp| CacheKey::of(&[&question.bytes(), &stamp]));
            let recalled: Option<Vec<(usize, T)>> = key.and_then(|key| self.cache.get(key));
            let mut unread = None;
            let found = recalled.unwrap_or_else(|| {
                let answers: Vec<_> =
                    files.par_iter().map(|&at| search(&tree, &entries[at])).collect();
                unread = answers.iter().find_map(|answer| answer.as_ref().err().cloned());
                let found = answers.into_iter().map(Result::unwrap_or_default).enumerate();
                let found: Vec<_> = found.filter(|(_, found)| *found != T::default()).collect();
                if let Some(key) = key.filter(|_| unread.is_none()) {
                    self.cache.put(key, &found);
                }
                found
            });
            let found = found.into_iter().map(|(at, found)| (files[at], found));
            (found.collect::<Vec<_>>(), unread)
        };
        let (found, unread): (Vec<_>, Vec<_>) = searched.groups.par_iter().map(in_group).unzip();
        let unread = searched.unplaced.clone().or(unread.into_iter().flatten().next());
        let found: Vec<_> = found.into_iter().flatten().collect();
        if self.tree.is_watched() {
            match searched
                .marks
                .filter(|it| unread.is_none() && *it == CacheKey::of_value(&marks_of(&tree)))
            {
                Some(marks) => {
                    let found =
                        found.iter().map(|(at, found)| (*at, CacheKey::of_value(found))).collect();
                    Question::Search(CodeSearch { sought, marks, found }).note(self.tree);
                }
                None => self.tree.note(|reads| reads.has_failed = true),
            }
        }
        (found.into_iter().map(|(at, found)| (&entries[at], found)).collect(), unread)
    }

    fn searched(&self) -> Searched {
        let (mut groups, mut unplaced) = (BTreeMap::<_, Vec<_>>::new(), None);
        let (entries, tree) = (self.tree.entries(), self.tree.unwatched());
        let marks = self.tree.is_watched().then(|| {
            let marks = marks_of(&tree);
            let key = CacheKey::of_value(&marks);
            if self.cache.get::<()>(key).is_none() {
                self.cache.put(key, &marks);
            }
            key
        });
        for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| is_searched(entry)) {
            match self.is_fixture_or_vendored(&entry.path) {
                Ok(true) => {}
                Ok(false) => groups.entry(group_of(entry)).or_default().push(at),
                Err(unknown) => unplaced = unplaced.or(Some(unknown)),
            }
        }
        let stamped = |(_, files): (u64, Vec<usize>)| {
            let members: Vec<_> = files.iter().map(|&at| &entries[at]).collect();
            (files, self.cache.is_on().then(|| tree.stamp(&members)))
        };
        Searched { groups: groups.into_par_iter().map(stamped).collect(), unplaced, marks }
    }

    /// Whether the file defines a function, a type, a module or a constant of this name.
    pub(crate) fn has_own_item(&self, file: &str, name: &str) -> Answer<bool> {
        let is_meant = |found: &Definition| found.is_item() || found.kind == DefinitionKind::Module;
        match self.tree.get(file) {
            Some(entry) if self.holds_own_names(file)? => {
                Ok(self.definitions_in_file(entry, name)?.iter().any(is_meant))
            }
            _ => Ok(false),
        }
    }
}

pub(super) fn tally(tree: &Tree, names: &[&str], sieve: &Sieve, entry: &Entry) -> Answer<Tally> {
    let (is_code, mut near) = (is_source_code(&entry.path), BTreeSet::new());
    let bytes = searched_bytes(tree, entry)?;
    let mut usages = sieve.usages(&bytes, |name, word| {
        if is_code && is_near(names[name], word) {
            near.insert((name, word.to_owned()));
        }
    });
    // A module is named by its file.
    let in_path = sieve.usages(entry.path.as_bytes(), |_, _| {});
    usages.extend(in_path.into_iter().map(|(name, _)| (name, Usage::Use)));
    Ok(Tally { usages, near })
}

/// One for each entry.
pub(super) fn marks_of(tree: &Tree) -> Vec<Mark> {
    let mark = |entry: &Entry| {
        entry.mark().or_else(|| is_searched(entry).then(|| tree.mark_or_hash(entry)))
    };
    tree.entries().iter().map(|entry| mark(entry).unwrap_or_default()).collect()
}

fn group_of(entry: &Entry) -> u64 {
    digest(path::parent(&entry.path).as_bytes()) % GROUPS
}

/// The groups in which facts about all of `entries` are cached.
pub(in crate::repo) fn groups<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
) -> BTreeMap<u64, Vec<&'a Entry>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        groups.entry(group_of(entry)).or_default().push(entry);
    }
    groups
}

pub(super) fn is_searched(entry: &Entry) -> bool {
    let file = entry.path.as_str();
    let is_prose = markdown::is_markdown(file)
        || matches!(path::extension(file), Some("rst" | "adoc"))
        // Logs tell of what was.
        || matches!(path::extension(file), Some("jsonl" | "ndjson" | "log"))
        || matches!(path::file_name(file), "llms.txt" | "llms-full.txt")
        || matches!(path::file_name(file), ".cursorrules" | ".windsurfrules" | ".clinerules")
        || path::is_within(file, ".goldsweep");
    !is_prose && (entry.is_file() || (entry.kind == Kind::Sparse && is_source_code(file)))
}

/// Empty for a file in which a name means nothing: a binary one, or a large one of data.
pub(super) fn searched_bytes(tree: &Tree, entry: &Entry) -> Answer<Vec<u8>> {
    let is_code = is_source_code(&entry.path);
    let limit = if is_code { limits::SEARCHED_CODE } else { limits::SEARCHED_DATA };
    match tree.read(entry, limit).and_then(|bytes| ensure_text(&bytes).map(|()| bytes)) {
        // UTF-16 has to be decoded. Every other encoding spells names in ASCII.
        Ok(bytes) if source::utf16_encoding(&bytes).is_some() => {
            Ok(Source::decode(bytes).unwrap_or_default().text().as_bytes().to_vec())
        }
        Ok(bytes) => Ok(bytes),
        Err(_) if entry.kind == Kind::Sparse => Err(Unknown::sparse(&entry.path)),
        Err(ReadError::Binary) => Ok(Vec::new()),
        Err(ReadError::TooLarge { .. }) if !is_code => Ok(Vec::new()),
        Err(error) => Err(Unknown::unread(&entry.path, &error)),
    }
}

/// Whether `other` is `name` with other capitals, or with a word or two more inside.
fn is_near(name: &str, other: &str) -> bool {
    if other.len() <= name.len() {
        let is_mixed = |text: &str| text.contains(char::is_lowercase);
        return other.eq_ignore_ascii_case(name)
            && other.as_bytes().first() == name.as_bytes().first()
            && is_mixed(name) == is_mixed(other);
    }
    // Most are ruled out before their words are listed.
    let mut letters = other.bytes();
    if !name.bytes().all(|letter| letters.any(|known| known == letter)) {
        return false;
    }
    let [short, long] = [name, other].map(|name| words::of_name(name).collect::<Vec<_>>());
    let mut rest = long.iter();
    (short.first(), short.last()) == (long.first(), long.last())
        && (1..=2).contains(&long.len().saturating_sub(short.len()))
        && short.iter().all(|word| rest.any(|other| other == word))
}
