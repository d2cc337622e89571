//! The words and the outline of every file, each cached by the file's content.

use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::outline::{self, Outline};
use crate::finding::{Problem, ProblemKind};
use crate::matcher::{CheckError, File, Shared};
use crate::parse::directive;
use crate::repo::imports::{Family, FileId};
use crate::repo::mentions::{self, Word, WordMap};
use crate::repo::role::{self, RoleKind};
use crate::source::{Source, path};
use crate::store::CacheKey;
use crate::tree::{Entry, Kind, ReadError, limits};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Facts {
    /// Sorted.
    words: Vec<Word>,
    /// Stands for the file's path and text.
    pub(super) content: [u8; 16],
    /// Empty unless it is the product's code.
    pub(super) outline: Outline,
    /// The modules that it has a test runner replace, as it spells them.
    pub(super) mocks: Vec<String>,
    pub(super) is_generated: bool,
    /// It may hold an inline allow.
    pub(super) is_addressed: bool,
    pub(super) flaw: Option<CheckError>,
}

pub(super) struct Index {
    /// By [`FileId`], as are the roles.
    pub(super) facts: Vec<Facts>,
    pub(super) roles: Vec<Option<RoleKind>>,
    /// The code whose text is not known, and which may therefore use anything.
    pub(super) unread: Vec<Problem>,
    inverse: OnceLock<Inverse>,
}

/// Each word with each file that holds it, in buckets by the word's first bits.
struct Inverse {
    shift: u32,
    starts: Vec<u32>,
    pairs: Vec<(Word, u32)>,
}

impl Index {
    pub(super) fn of(shared: &Shared<'_>) -> Self {
        let read = |entry: &Entry| {
            let is_code = Family::of(&entry.path).is_some();
            let role = is_code.then(|| shared.known(shared.repo.role(&entry.path))).flatten();
            let role = role.map(|role| role.kind);
            match facts(shared, entry, role) {
                Ok(facts) => (facts, (role, None)),
                Err(error) => (Facts::default(), (role, is_code.then(|| error.at(&entry.path)))),
            }
        };
        let entries = shared.repo.tree.entries().par_iter().with_max_len(16);
        let (facts, (roles, unread)): (Vec<_>, (Vec<_>, Vec<_>)) = entries.map(read).unzip();
        Self {
            facts,
            roles,
            unread: unread.into_iter().flatten().collect(),
            inverse: OnceLock::new(),
        }
    }

    pub(super) fn holds(&self, file: FileId, word: Word) -> bool {
        self.facts[file].words.binary_search(&word).is_ok()
    }

    /// The first `limit` of the files that hold `word`.
    pub(super) fn holders(&self, word: Word, limit: usize) -> Vec<FileId> {
        let Inverse { shift, starts, pairs } =
            self.inverse.get_or_init(|| Inverse::of(&self.facts));
        let bucket = (word >> shift) as usize;
        let pairs = pairs[starts[bucket] as usize..starts[bucket + 1] as usize].iter();
        pairs.filter(|pair| pair.0 == word).map(|pair| pair.1 as usize).take(limit).collect()
    }
}

impl Inverse {
    fn of(facts: &[Facts]) -> Self {
        let count: usize = facts.iter().map(|facts| facts.words.len()).sum();
        let bits = (count / 8).max(2).ilog2().min(24);
        let (shift, mut starts) = (32 - bits, vec![0_u32; (1 << bits) + 2]);
        for word in facts.iter().flat_map(|facts| &facts.words) {
            starts[(word >> shift) as usize + 2] += 1;
        }
        for bucket in 2..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        // Filling a bucket moves its start on to that of the next.
        let mut pairs = vec![(0, 0); count];
        for (file, facts) in (0..).zip(facts) {
            for &word in &facts.words {
                let next = &mut starts[(word >> shift) as usize + 1];
                pairs[*next as usize] = (word, file);
                *next += 1;
            }
        }
        Self { shift, starts, pairs }
    }
}

fn facts(shared: &Shared<'_>, entry: &Entry, role: Option<RoleKind>) -> Result<Facts, CheckError> {
    let (tree, cache) = (shared.repo.tree, shared.repo.cache);
    if entry.kind == Kind::Sparse {
        return Err(CheckError::new(ProblemKind::NotAFile, "the sparse checkout leaves it out"));
    } else if !entry.is_file() {
        return Ok(Facts::default());
    }
    let recipe = [&b"garbage"[..], &[role.map_or(u8::MAX, |role| role as u8)]].concat();
    // Taken before the file is read, so that a write in between can only make it useless.
    let mark = cache.is_on().then(|| tree.mark(entry)).flatten();
    let shortcut = mark.and_then(|mark| shared.key(&[b"mark", &recipe[..]].concat(), entry, &mark));
    if let Some(facts) = shortcut.and_then(|key| cache.get(cache.get(key)?)) {
        return Ok(facts);
    }
    let limit = if role.is_some() { shared.limits.max_file_size } else { limits::HANDWRITTEN_CODE };
    let bytes = match tree.read(entry, limit) {
        Ok(bytes) => bytes,
        Err(ReadError::Binary) => return Ok(Facts::default()),
        Err(error) => return Err(CheckError::new(ProblemKind::Unreadable, error.to_string())),
    };
    let content = CacheKey::of(&[&recipe, entry.path.as_bytes(), &bytes]);
    shortcut.inspect(|&key| cache.put(key, &content));
    if let Some(facts) = cache.get(content) {
        return Ok(facts);
    }
    let is_addressed = directive::is_mentioned(&bytes);
    let mut facts = Facts { content: content.bytes(), is_addressed, ..Facts::default() };
    match entry.decode(bytes) {
        Ok(source) => read(shared, entry, &source, role, &mut facts),
        Err(ReadError::Binary) => {}
        Err(error) => return Err(CheckError::new(ProblemKind::Unreadable, error.to_string())),
    }
    // A time-out may not recur.
    if facts.flaw.as_ref().is_none_or(|flaw| !flaw.kind.fails_run()) {
        cache.put(content, &facts);
    }
    Ok(facts)
}

fn read(
    shared: &Shared<'_>,
    entry: &Entry,
    source: &Source,
    role: Option<RoleKind>,
    facts: &mut Facts,
) {
    let (text, family) = (source.text(), Family::of(&entry.path));
    let mut words = WordMap::default();
    mentions::each(text.as_bytes(), |word, _| _ = words.insert(word, ()));
    facts.is_generated = role.is_some() && role::marks_generated(&entry.path, text);
    let is_plain = outline::family_of(&entry.path).is_some();
    let is_component = matches!(path::extension(&entry.path), Some("vue" | "svelte" | "astro"));
    if let Some(family) = family
        && role == Some(RoleKind::Product)
        && (is_plain || is_component)
        && !facts.is_generated
        && text.len() as u64 <= limits::HANDWRITTEN_CODE
    {
        let file = File::new(entry, source, &shared.limits);
        match CheckError::on_panic(|| Ok(Outline::of(family, file.asts()?, source, is_plain))) {
            Ok((outline, imported)) => {
                (facts.outline, facts.flaw) = (outline, file.syntax_error());
                words.extend(imported.into_iter().map(|word| (word, ())));
            }
            Err(error) => facts.flaw = Some(error),
        }
    } else if family == Some(Family::JavaScript) && role == Some(RoleKind::Test) {
        let calls = lazy_regex::regex!(
            r#"(?-u)(?:\.(?:mock|doMock|unstable_mockModule)|mock\.module)\(\s*(?:import\(\s*)?["'`]([\w@./~$#:-]+)["'`]"#
        );
        facts.mocks = calls.captures_iter(text).map(|groups| groups[1].to_owned()).collect();
    }
    facts.words = words.into_keys().collect();
    facts.words.sort_unstable();
}
