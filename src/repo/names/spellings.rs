//! The words without which a file cannot use a symbol: its name, and those that re-exports give it.

use std::collections::{BTreeSet, HashMap};

use lazy_regex::regex_captures;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::route::{DEFAULT, Reference};
use super::symbol::{Sought, Symbol};
use crate::repo::imports::Family;
use crate::repo::symbols::groups;
use crate::repo::{Answer, Repo, Unknown};
use crate::source::words::{has_word, is_word_byte};
use crate::store::CacheKey;
use crate::tree::{Entry, Kind};

/// Each round reads the code again. After this many, any word may be the symbol.
const MAX_ROUNDS: usize = 12;

/// The default stands for any word.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spellings {
    words: Option<BTreeSet<String>>,
    /// The object that the symbol is a member of, if each file with a use must name that too.
    owner: Option<String>,
    /// The files that hold one of the words, unless no file can rename anything.
    holders: BTreeSet<String>,
    /// The files that may rename the symbol, and could not be read.
    pub(crate) unknowns: Vec<Unknown>,
}

/// What some files make of some words.
#[derive(Default, Serialize, Deserialize)]
struct Sighted {
    holders: Vec<String>,
    /// Each new name, and the old.
    renames: BTreeSet<(String, String)>,
}

/// Some files, with their stamp if the cache is on.
type Group<'a> = (Option<[u8; 32]>, Vec<&'a Entry>);

/// The stamp of each group, which all symbols share.
#[derive(Default)]
struct Stamps(Mutex<HashMap<(Family, u64), [u8; 32]>>);

impl Spellings {
    /// What is known without reading any file. Go cannot pass a name on.
    pub(crate) fn unsearched(symbol: &Symbol, family: Family) -> Self {
        Self { words: (family == Family::Go).then(|| own_words(symbol, family)), ..Self::default() }
    }

    /// The words of which a file with a use holds one. A default export can be given any name.
    pub(crate) fn needed(&self) -> Option<&BTreeSet<String>> {
        self.words.as_ref().filter(|words| !words.contains(DEFAULT))
    }

    /// A word that a file with a use holds besides those that are `needed`.
    pub(crate) fn owner(&self) -> Option<&String> {
        self.owner.as_ref()
    }

    /// Differs wherever `admits` or `owner` does.
    pub(crate) fn identity(&self) -> String {
        self.words.as_ref().map_or("*".to_owned(), |words| format!("{words:?} {:?}", self.owner))
    }

    /// Whether the reference may be a use of the symbol.
    pub(crate) fn admits(&self, reference: &Reference, family: Family) -> bool {
        let mut names = reference.routes.iter().flat_map(|route| route.last_names(family));
        names.any(|name| self.words.as_ref().is_none_or(|words| words.contains(name)))
    }

    /// Whether a change to another file can make a use in this one.
    pub(crate) fn concern(&self, path: &str) -> bool {
        self.needed().is_none() || is_notebook(path) || self.holders.contains(path)
    }
}

/// Nothing can be imported from one, so it is not searched.
fn is_notebook(path: &str) -> bool {
    path.ends_with(".ipynb")
}

fn own_words(symbol: &Symbol, family: Family) -> BTreeSet<String> {
    let mut words: BTreeSet<_> =
        symbol.names.iter().filter_map(|parts| parts.last()).cloned().collect();
    let is_default = |parts: &Vec<String>| matches!(&parts[..], [name] if symbol.is_default(name));
    if family == Family::JavaScript && symbol.names.iter().any(is_default) {
        words.insert(DEFAULT.to_owned());
    }
    words
}

/// The one object of which all its names are members, if that is a global or an export of a
/// runtime's module. No file of the tree can then offer the members without naming it.
fn outside_owner(symbol: &Symbol) -> Option<&String> {
    let owner = symbol.names.first()?.first()?;
    let is_outside = symbol.from == "globalThis" || symbol.from.starts_with("bun:");
    let is_shared = symbol.names.iter().all(|parts| parts.len() == 2 && parts[0] == *owner);
    (is_outside && is_shared && !symbol.is_default(owner)).then_some(owner)
}

impl Repo<'_> {
    pub(crate) fn spellings(&self, sought: &Sought<'_>, family: Family) -> Spellings {
        let symbol = sought.symbol;
        if family == Family::Go {
            return Spellings::unsearched(symbol, family);
        }
        let entries = self.tree.entries().iter().filter(|entry| {
            (entry.is_file() || entry.kind == Kind::Sparse)
                && !is_notebook(&entry.path)
                && entry.names().any(|name| Family::of(name) == Some(family))
        });
        let stamps = self.memo(Stamps::default);
        let stamp = |(group, entries): (u64, Vec<_>)| {
            let stamp = self.cache.is_on().then(|| {
                let known = stamps.0.lock().get(&(family, group)).copied();
                let stamp = known.unwrap_or_else(|| self.tree.stamp(&entries));
                *stamps.0.lock().entry((family, group)).or_insert(stamp)
            });
            (stamp, entries)
        };
        let groups: Vec<_> = groups(entries).into_par_iter().map(stamp).collect();
        // Far fewer files name `process` and `env` than only `env`.
        if let Some(owner) = outside_owner(symbol).filter(|_| family == Family::JavaScript) {
            let question = format!("owner {:?}", symbol.names);
            let of_file = |entry: &Entry| self.sight_owner(entry, owner, &symbol.names);
            let (sighted, unknowns) = self.gather(&groups, &question, &of_file);
            if sighted.renames.is_empty() {
                let (words, owner) = (Some(own_words(symbol, family)), Some(owner.clone()));
                return Spellings {
                    words,
                    owner,
                    holders: sighted.holders.into_iter().collect(),
                    unknowns,
                };
            }
        }
        // `from` may itself rename it, so its older names count, and all that those are renamed to.
        let mut older = own_words(symbol, family);
        if family == Family::JavaScript {
            older.extend(sought.imported_names(self));
        }
        let mut words = older.clone();
        for _ in 0..MAX_ROUNDS {
            let (sighted, unknowns) = self.sight(&groups, &words, family);
            let asked = words.len();
            loop {
                let known = older.len() + words.len();
                for (new, old) in &sighted.renames {
                    if older.contains(new) && older.insert(old.clone()) {
                        words.insert(old.clone());
                    }
                    if words.contains(old) {
                        words.insert(new.clone());
                    }
                }
                if older.len() + words.len() == known {
                    break;
                }
            }
            if words.len() == asked {
                let holders = sighted.holders.into_iter().collect();
                return Spellings { words: Some(words), owner: None, holders, unknowns };
            }
        }
        Spellings::default()
    }

    fn sight(
        &self,
        groups: &[Group<'_>],
        words: &BTreeSet<String>,
        family: Family,
    ) -> (Sighted, Vec<Unknown>) {
        // Once the default export is among the words, every file is read for all its renames.
        let is_open = family == Family::JavaScript && words.contains(DEFAULT);
        let question =
            if is_open { format!("{family:?}") } else { format!("{family:?} {words:?}") };
        self.gather(groups, &question, &|entry| self.sight_file(entry, words, is_open, family))
    }

    /// What `sight` makes of all files, cached by the `question` that it answers.
    fn gather(
        &self,
        groups: &[Group<'_>],
        question: &str,
        sight: &(dyn Fn(&Entry) -> Answer<Sighted> + Sync),
    ) -> (Sighted, Vec<Unknown>) {
        let of_group = |(stamp, entries): &Group<'_>| {
            let key = stamp.map(|stamp| CacheKey::of(&[b"spellings", question.as_bytes(), &stamp]));
            if let Some(sighted) = key.and_then(|key| self.cache.get(key)) {
                return (sighted, Vec::new());
            }
            let of_file = |entry: &&Entry| match sight(entry) {
                Ok(sighted) => (sighted, Vec::new()),
                Err(unknown) => (Sighted::default(), vec![unknown]),
            };
            let found = entries.par_iter().map(of_file).reduce(Default::default, merge);
            if let Some(key) = key.filter(|_| found.1.is_empty()) {
                self.cache.put(key, &found.0);
            }
            found
        };
        groups.par_iter().map(of_group).reduce(Default::default, merge)
    }

    /// Its renames are the exports that pass on `owner` or one of `names`, even under the same name.
    fn sight_owner(&self, entry: &Entry, owner: &str, names: &[Vec<String>]) -> Answer<Sighted> {
        let source = self.code(entry)?;
        let text = source.text();
        if !has_word(text, owner) {
            return Ok(Sighted::default());
        }
        let mut sighted = Sighted { holders: vec![entry.path.to_string()], ..Sighted::default() };
        // In `process.exit` and `process.env.HOME`, something else is taken.
        let may_pass = |(at, _): (usize, &str)| {
            let taken = regex_captures!(r"^\.([\w$]+)(\.\w)?", &text[at + owner.len()..]);
            taken.is_none_or(|(_, member, more)| {
                member == DEFAULT || more.is_empty() && names.iter().any(|parts| parts[1] == member)
            })
        };
        if text.contains("export") && text.match_indices(owner).any(may_pass) {
            let interface = self.interface_in(entry, &source)?;
            let globs = interface.globs.iter().flat_map(|glob| &glob.routes);
            let is_passed = interface.exports.values().flatten().chain(globs).any(|route| {
                let path: Vec<_> =
                    route.path.iter().filter(|name| *name != DEFAULT).cloned().collect();
                names.iter().any(|parts| path.ends_with(parts) || path.ends_with(&parts[..1]))
            });
            sighted.renames.extend(is_passed.then(|| (entry.path.to_string(), owner.to_owned())));
        }
        Ok(sighted)
    }

    fn sight_file(
        &self,
        entry: &Entry,
        words: &BTreeSet<String>,
        is_open: bool,
        family: Family,
    ) -> Answer<Sighted> {
        let source = self.code(entry)?;
        let text = source.text();
        if !is_open && !words.iter().any(|word| has_word(text, word)) {
            return Ok(Sighted::default());
        }
        let may_rename = match family {
            Family::JavaScript => text.contains("export"),
            _ => has_alias(text, words),
        };
        let mut sighted = Sighted { holders: vec![entry.path.to_string()], ..Sighted::default() };
        if may_rename {
            let renames = self.interface_in(entry, &source)?.renames().into_iter();
            let matters = |(new, old): &(String, String)| {
                is_open || words.contains(new) || words.contains(old)
            };
            sighted.renames.extend(renames.filter(matters));
        }
        Ok(sighted)
    }
}

fn merge(mut a: (Sighted, Vec<Unknown>), b: (Sighted, Vec<Unknown>)) -> (Sighted, Vec<Unknown>) {
    a.0.holders.extend(b.0.holders);
    a.0.renames.extend(b.0.renames);
    a.1.extend(b.1);
    a
}

/// Whether one of `words` may stand beside an `as`, by which alone Python and Rust rename. A comment
/// or a line break there leaves doubt, which is a yes.
fn has_alias(text: &str, words: &BTreeSet<String>) -> bool {
    text.match_indices("as").any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + 2..]);
        let is_word = |byte: Option<&u8>| byte.copied().is_some_and(is_word_byte);
        if is_word(before.as_bytes().last()) || is_word(after.as_bytes().first()) {
            return false;
        }
        let (before, after) = (before.trim_end_matches([' ', '\t']), after.trim_start());
        before.ends_with(['\n', '\r', '/'])
            || before.ends_with("self")
            || after.starts_with(['/', '#', '\\'])
            || after.starts_with("r#")
            || words.iter().any(|word| before.ends_with(word) || after.starts_with(word))
    })
}
