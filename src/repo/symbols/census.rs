//! Which of some names the code still has, in one pass over all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::definition::{Definition, DefinitionKind};
use super::words::{digest, each_word};
use crate::parse::markdown;
use crate::repo::role::is_source_code;
use crate::repo::{Answer, Repo, Unknown};
use crate::source::{self, Source, path, words};
use crate::store::CacheKey;
use crate::tree::{Entry, Kind, ReadError, Tree, ensure_text, limits};

/// Files are cached in this many groups, so that one edit costs one group.
const GROUPS: u64 = 64;

/// What the code has of some wanted names.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Census {
    pub(crate) present: BTreeSet<String>,
    /// By absent name: the defined names that only add words inside it, each with its file.
    pub(crate) longer: BTreeMap<String, BTreeSet<(String, String)>>,
}

/// A census of words, defined or not, and the first file that it misses.
#[derive(Default)]
struct Tally {
    census: Census,
    unread: Option<Unknown>,
}

impl Repo<'_> {
    /// Unknown if a name is absent while some file, which may hold it, cannot be read.
    pub(crate) fn census(&self, wanted: &BTreeSet<&str>) -> Answer<Census> {
        let (mut searched, mut unplaced) = (Vec::new(), None);
        for entry in self.tree.entries().iter().filter(|entry| is_searched(entry)) {
            match self.is_fixture_or_vendored(&entry.path) {
                Ok(true) => {}
                Ok(false) => searched.push(entry),
                Err(unknown) => unplaced = unplaced.or(Some(unknown)),
            }
        }
        let finder = Finder::new(wanted);
        let tallies =
            groups(searched).into_par_iter().map(|(_, entries)| self.tally(&finder, &entries));
        let Tally { mut census, unread } = tallies.reduce(Tally::default, Tally::merge);
        if let Some(unknown) = unplaced.or(unread).filter(|_| census.present.len() < wanted.len()) {
            return Err(unknown);
        }
        census.longer.retain(|name, _| !census.present.contains(name));
        for longer in census.longer.values_mut() {
            let defined = std::mem::take(longer)
                .into_par_iter()
                .map(|(word, file)| Ok(self.has_own_item(&file, &word)?.then_some((word, file))));
            *longer = defined.filter_map(Result::transpose).collect::<Answer<_>>()?;
        }
        Ok(census)
    }

    fn tally(&self, finder: &Finder<'_>, entries: &[&Entry]) -> Tally {
        let stamp = self.cache.is_on().then(|| self.tree.stamp(entries));
        let key =
            stamp.map(|stamp| CacheKey::of(&[b"symbols", finder.question.as_bytes(), &stamp]));
        if let Some(census) = key.and_then(|key| self.cache.get(key)) {
            return Tally { census, unread: None };
        }
        let of_files = entries.par_iter().map(|entry| finder.in_file(self.tree, entry));
        let tally = of_files.reduce(Tally::default, Tally::merge);
        if let Some(key) = key.filter(|_| tally.unread.is_none()) {
            self.cache.put(key, &tally.census);
        }
        tally
    }

    fn has_own_item(&self, file: &str, name: &str) -> Answer<bool> {
        let is_meant = |found: &Definition| found.is_item() || found.kind == DefinitionKind::Module;
        match self.tree.get(file) {
            Some(entry) if self.holds_own_names(file)? => {
                Ok(self.definitions_in_file(entry, name)?.iter().any(is_meant))
            }
            _ => Ok(false),
        }
    }
}

impl Tally {
    fn merge(mut self, other: Self) -> Self {
        self.census.present.extend(other.census.present);
        for (name, longer) in other.census.longer {
            self.census.longer.entry(name).or_default().extend(longer);
        }
        Self { unread: self.unread.or(other.unread), ..self }
    }
}

/// The groups in which facts about all of `entries` are cached.
pub(in crate::repo) fn groups<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
) -> BTreeMap<u64, Vec<&'a Entry>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        groups
            .entry(digest(path::parent(&entry.path).as_bytes()) % GROUPS)
            .or_default()
            .push(entry);
    }
    groups
}

fn is_searched(entry: &Entry) -> bool {
    let file = entry.path.as_str();
    let is_prose = markdown::is_markdown(file)
        || path::extension(file) == Some("rst")
        || matches!(path::file_name(file), ".cursorrules" | ".windsurfrules" | ".clinerules")
        || path::is_within(file, ".goldsweep");
    !is_prose && (entry.is_file() || (entry.kind == Kind::Sparse && is_source_code(file)))
}

/// The wanted names by their first and last bytes, which a longer form of a name keeps.
struct Finder<'a> {
    question: String,
    by_ends: HashMap<u64, Vec<&'a str>>,
    /// Rules out nearly every word before the map is asked.
    sieve: Vec<bool>,
}

impl<'a> Finder<'a> {
    fn new(wanted: &BTreeSet<&'a str>) -> Self {
        let question = wanted.iter().copied().collect::<Vec<_>>().join(" ");
        let mut finder = Self { question, by_ends: HashMap::new(), sieve: vec![false; 1 << 16] };
        for name in wanted {
            let ends = ends_of(name.as_bytes());
            finder.sieve[(ends >> 48) as usize] = true;
            finder.by_ends.entry(ends).or_default().push(name);
        }
        finder
    }

    fn in_file(&self, tree: &Tree, entry: &Entry) -> Tally {
        let is_code = is_source_code(&entry.path);
        let read = searched_bytes(tree, entry, is_code);
        let mut census = Census::default();
        // A module is named by its file.
        for text in [entry.path.as_bytes(), read.as_deref().unwrap_or_default()] {
            each_word(text, |word| {
                let ends = ends_of(word);
                let names = self.sieve[(ends >> 48) as usize].then(|| self.by_ends.get(&ends));
                for &name in names.flatten().into_iter().flatten() {
                    if name.as_bytes() == word {
                        if !census.present.contains(name) {
                            census.present.insert(name.to_owned());
                        }
                    } else if is_code
                        && word.len() > name.len()
                        && let Ok(word) = str::from_utf8(word)
                        && adds_words(name, word)
                    {
                        let found = (word.to_owned(), entry.path.to_string());
                        census.longer.entry(name.to_owned()).or_default().insert(found);
                    }
                }
            });
        }
        Tally { census, unread: read.err() }
    }
}

/// Empty for a file in which a name means nothing: a binary one, or a large one of data.
fn searched_bytes(tree: &Tree, entry: &Entry, is_code: bool) -> Answer<Vec<u8>> {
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

fn ends_of(word: &[u8]) -> u64 {
    let ends = word.iter().take(3).chain(word.iter().rev().take(3));
    ends.fold(0, |sum, &byte| sum << 8 | u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn adds_words(short: &str, long: &str) -> bool {
    let [short, long] = [short, long].map(|name| words::of_name(name).collect::<Vec<_>>());
    let mut rest = long.iter();
    (short.first(), short.last()) == (long.first(), long.last())
        && (1..=2).contains(&long.len().saturating_sub(short.len()))
        && short.iter().all(|word| rest.any(|other| other == word))
}
