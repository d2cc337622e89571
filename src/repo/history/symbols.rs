//! Whether the code once defined a name. Old files are read once for all the names.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Inquiry, Mention, Removal};
use crate::git::Absent;
use crate::parse::manifest::ManifestFormat;
use crate::repo::symbols::{DefinitionKind, Sieve, Usage, is_used_in};
use crate::repo::{Repo, role};
use crate::source::path;
use crate::store::CacheKey;
use crate::tree::{Content, Kind, limits};

/// A definition is found if it lived for this fraction of the time that it has been gone.
const DENSITY: usize = 4;
/// What lies behind every so many commits is cached apart, so that a new commit costs little.
const ANCHOR_STRIDE: usize = 64;
/// How many of the files that used a name are parsed for its definition.
const MAX_PARSED: usize = 4;
const BLOBS_PER_PROCESS: usize = 500;

/// Which commits are searched.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Search {
    /// The one that wrote each mention, and its parent. This is quick for a few texts.
    AtBirth,
    /// Samples of all history, whose cost does not grow with the number of texts.
    Sampled,
}

/// How the code had a name, the most telling way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Held {
    /// A function, a type, or a variable outside any function.
    Item,
    Member,
    /// As a whole string or a variable of the environment: a key, a tool's name.
    Literal,
    Local,
}

#[derive(Clone, Serialize, Deserialize)]
struct Home {
    held: Held,
    age: usize,
    path: String,
}

/// An old version of a file, with the youngest of the searched commits that has it.
struct Version {
    path: String,
    id: Arc<str>,
    age: usize,
}

impl Repo<'_> {
    /// For each mention of a name that the code lacks, how the code lost it. At a birth, only the
    /// mention's folder is searched.
    pub(crate) fn symbol_removals(
        &self,
        mentions: &[(Mention<'_>, &str)],
        search: Search,
    ) -> Vec<Option<(Held, Removal)>> {
        if mentions.is_empty() {
            return Vec::new();
        }
        let history = self.history();
        let key = |(mention, folder): &(Mention<'_>, &str)| match search {
            Search::AtBirth => history.key(&("born", mention, folder)),
            Search::Sampled => history.key(&("sampled", mention.name)),
        };
        let homes = history.recall_each(self.cache, mentions, key, |inquiry, mentions| {
            Some(inquiry.homes_of(self, mentions, search))
        });
        let removal = |(&(mention, _), homes): (&(Mention<'_>, &str), Vec<Home>)| {
            let home = history.first(homes, |home| self.holds_own_names(&home.path))?;
            let removal = history.ask(self.cache, &("symbol", mention, &home), |inquiry| {
                let is_there = |age| {
                    let source = inquiry.text(age, &home.path);
                    source.is_some_and(|source| is_used_in(source.text(), mention.name))
                };
                let birth = inquiry.birth(mention);
                let (last_seen, removal) =
                    inquiry.removal(mention, birth.as_ref(), (home.age, &home.path), is_there);
                // A string that left with a change of dependencies may be a library's now.
                (home.held != Held::Literal || !inquiry.changes_a_manifest(last_seen))
                    .then_some(removal)
            });
            Some((home.held, removal?))
        };
        mentions.par_iter().zip(homes).map(removal).collect()
    }
}

impl Inquiry<'_> {
    fn homes_of(
        &self,
        repo: &Repo<'_>,
        mentions: &[&(Mention<'_>, &str)],
        search: Search,
    ) -> Vec<Vec<Home>> {
        let names: BTreeSet<_> = mentions.iter().map(|(mention, _)| mention.name).collect();
        let names = Vec::from_iter(names);
        let place = |mention: &Mention<'_>| names.partition_point(|name| *name < mention.name);
        let mut homes = self.homes_in(repo, &names, &self.uncommitted(repo));
        if search == Search::Sampled {
            let oldest = self.commit_count().saturating_sub(1);
            let anchor = oldest % ANCHOR_STRIDE;
            let mut recent = self.samples(0, DENSITY);
            recent.retain(|age| *age < anchor);
            recent.push(anchor);
            for ages in [recent, self.samples(anchor, DENSITY)] {
                let older = self.sampled_homes(repo, &names, &ages);
                homes.iter_mut().zip(older).for_each(|(homes, older)| homes.extend(older));
            }
            return mentions.iter().map(|(mention, _)| homes[place(mention)].clone()).collect();
        }
        let probes_of = |(mention, _): &&(Mention<'_>, &str)| {
            let born = self.birth(*mention).map_or(0, |birth| birth.age);
            [born, born + 1].into_iter().filter(|&age| self.commit(age).is_some()).collect()
        };
        let probes: Vec<Vec<usize>> = mentions.par_iter().map(probes_of).collect();
        let mut by_folder: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for ((_, folder), probes) in mentions.iter().zip(&probes) {
            by_folder.entry(folder).or_default().extend(probes.iter().copied().chain([0]));
        }
        let versions = self.versions(&by_folder);
        let users = self.users(&names, &versions);
        let homes_at_birth = |((mention, folder), probes): (&&(Mention<'_>, &str), &Vec<usize>)| {
            // What other mentions' commits show must not change the verdict on this one.
            let is_at = |age, version: &Version| {
                path::is_within(&version.path, folder)
                    && self.find(age, &version.path).is_some_and(|item| item.id == version.id)
            };
            let own = users[place(mention)].iter().filter_map(|&(usage, version)| {
                Some((usage, version, *probes.iter().find(|&&age| is_at(age, version))?))
            });
            let mut all = homes[place(mention)].clone();
            all.extend(self.confirm(repo, mention.name, own.collect()));
            all
        };
        mentions.par_iter().zip(&probes).map(homes_at_birth).collect()
    }

    /// The answers are cached by the commits searched, with their ages counted from the first.
    fn sampled_homes(&self, repo: &Repo<'_>, names: &[&str], ages: &[usize]) -> Vec<Vec<Home>> {
        let start = ages.first().copied().unwrap_or(0);
        let first = self.commit(start).map(|commit| commit.id).unwrap_or_default();
        let key = |name: &&str| {
            CacheKey::of(&[b"homes", first.as_bytes(), &ages.len().to_le_bytes(), name.as_bytes()])
        };
        let mut homes = self.recall_each(repo.cache, names, key, |names| {
            let names: Vec<_> = names.iter().map(|name| **name).collect();
            let versions = self.versions(&[("", ages.iter().copied().collect())].into());
            let mut homes = self.homes_in(repo, &names, &versions);
            homes.iter_mut().flatten().for_each(|home| home.age -= start);
            Some(homes)
        });
        homes.iter_mut().flatten().for_each(|home| home.age += start);
        homes
    }

    /// The versions of each folder's source files that a commit of its ages has, and the one before lacks.
    fn versions(&self, ages: &BTreeMap<&str, BTreeSet<usize>>) -> Vec<Version> {
        let pairs = ages.iter().flat_map(|(&folder, ages)| {
            ages.iter().zip(ages.iter().skip(1)).map(move |(&newer, &age)| (folder, newer, age))
        });
        let of_pair = |(folder, newer, age): (&str, usize, usize)| -> Vec<_> {
            let changed = self.differences(age, newer, folder);
            let sources = changed.iter().filter(|(path, ..)| role::may_hold_own_names(path));
            let sources = sources.filter(|(path, ..)| !path.split('/').any(|it| it == "examples"));
            let version = |(path, id, _): &(String, Arc<str>, bool)| Version {
                path: path.clone(),
                id: Arc::clone(id),
                age,
            };
            sources.map(version).collect()
        };
        let mut versions: Vec<_> =
            Vec::from_iter(pairs).into_par_iter().flat_map_iter(of_pair).collect();
        // Git stores the versions of a file as changes to each other, and keeps what it last read.
        versions.sort_by(|a, b| (&a.path, a.age).cmp(&(&b.path, b.age)));
        versions.dedup_by(|a, b| a.id == b.id && a.path == b.path);
        versions
    }

    /// Whether the commit after `age` changed a package's manifest.
    fn changes_a_manifest(&self, age: usize) -> bool {
        let changed = age.checked_sub(1).map(|next| self.differences(age, next, ""));
        let mut formats =
            changed.iter().flat_map(|all| all.iter()).filter_map(|it| ManifestFormat::of(&it.0));
        formats.any(|format| format.dependency_ecosystem().is_some())
    }

    /// The head commit's versions of the source files that the tree may have otherwise.
    fn uncommitted(&self, repo: &Repo<'_>) -> Vec<Version> {
        let is_on_disk = repo.tree.folder().is_some() && repo.tree.commit_id().is_none();
        let touched = is_on_disk.then(|| self.git.possibly_changed(self.head)).transpose();
        let touched = self.present(touched.or(Err(Absent))).flatten();
        let touched: BTreeSet<_> = touched.into_iter().flatten().collect();
        let files = self.present(self.git.commit_files(self.head).or(Err(Absent)));
        let differing = files.into_iter().flatten().filter(|file| {
            let differs = match repo.tree.get(&file.path).map(|entry| &entry.kind) {
                Some(Kind::File(Content::Blob(id))) => **id != *file.object,
                Some(Kind::File(Content::Disk(_))) => touched.contains(&file.path),
                Some(Kind::File(Content::Memory(_))) | None => true,
                Some(_) => false,
            };
            differs && role::may_hold_own_names(&file.path)
        });
        differing
            .map(|file| Version { path: file.path.to_string(), id: file.object.into(), age: 0 })
            .collect()
    }

    fn homes_in(&self, repo: &Repo<'_>, names: &[&str], versions: &[Version]) -> Vec<Vec<Home>> {
        let homes = |(name, users): (&&str, Vec<(Usage, &Version)>)| {
            let users = users.into_iter().map(|(usage, version)| (usage, version, version.age));
            self.confirm(repo, name, users.collect())
        };
        names.par_iter().zip(self.users(names, versions)).map(homes).collect()
    }

    /// For each name, the versions that have it outside comments.
    fn users<'v>(&self, names: &[&str], versions: &'v [Version]) -> Vec<Vec<(Usage, &'v Version)>> {
        let sieve = Sieve::new(names);
        let search = |versions: &'v [Version]| {
            let ids: Vec<_> = versions.iter().map(|version| &*version.id).collect();
            let (mut found, mut absent) = (Vec::new(), 0);
            let read = self.git.each_blob(&ids, limits::CONTEXT, |index, bytes| {
                absent += usize::from(bytes.is_err());
                let usages = sieve.usages(bytes.unwrap_or_default(), |_, _| {});
                found.extend(
                    usages.into_iter().map(|(name, usage)| (name, usage, &versions[index])),
                );
            });
            // A clone that leaves out only its largest files has lost no evidence to speak of.
            self.present(if absent * 10 > versions.len() { Err(Absent) } else { read });
            found
        };
        let size = versions.len().div_ceil(rayon::current_num_threads()).max(BLOBS_PER_PROCESS);
        let found: Vec<_> = versions.par_chunks(size).flat_map_iter(search).collect();
        let mut users = vec![Vec::new(); names.len()];
        found.into_iter().for_each(|(name, usage, version)| users[name].push((usage, version)));
        users
    }

    /// Those of `users` that define the name, each with an age at which it does.
    fn confirm(
        &self,
        repo: &Repo<'_>,
        name: &str,
        users: Vec<(Usage, &Version, usize)>,
    ) -> Vec<Home> {
        let mut best: HashMap<&str, (Usage, usize, &Version)> = HashMap::new();
        for (usage, version, age) in users {
            let known = best.entry(&version.path).or_insert((usage, age, version));
            if (usage, age) < (known.0, known.1) {
                *known = (usage, age, version);
            }
        }
        let ranked: BTreeMap<_, _> =
            best.into_iter().map(|(path, (usage, age, it))| ((usage, age, path), it)).collect();
        let home = |((usage, age, path), version): ((Usage, usize, &str), &Version)| {
            let source = self.text_of(&version.id)?;
            let definitions = self.known(repo.definitions_named(path, source.text(), name))?;
            let ways = definitions.iter().filter_map(|found| match found.kind {
                DefinitionKind::Parameter | DefinitionKind::External => None,
                _ if found.is_local_variable() => Some(Held::Local),
                _ if found.is_item() || found.kind == DefinitionKind::Module => Some(Held::Item),
                _ => Some(Held::Member),
            });
            // A long name in capitals is a marker or a variable, also inside a longer string.
            let is_marker = !name.contains(char::is_lowercase) && name.matches('_').count() >= 2;
            let is_literal = usage == Usage::Literal || (is_marker && definitions.is_empty());
            let held = ways.chain(is_literal.then_some(Held::Literal)).min()?;
            Some(Home { held, age, path: path.to_owned() })
        };
        let mut homes: Vec<_> = ranked.into_iter().take(MAX_PARSED).filter_map(home).collect();
        homes.sort_by_key(|home| (home.held, home.age));
        homes
    }
}
