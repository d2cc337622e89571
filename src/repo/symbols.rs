//! Which identifiers the code has. It reads words and not syntax, so any language counts.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::parse::grammar::{self, Language};
use crate::parse::markdown;
use crate::source::{self, Source, path, words};
use crate::store::{Cache, CacheKey};
use crate::tree::{Entry, Tree, limits};

/// Shorter names are too common to say anything.
pub(crate) const MIN_LEN: usize = 6;
/// Files are cached in this many groups, so that one edit costs one group.
const GROUPS: u64 = 64;
const DEFINING_WORDS: &[&str] = &[
    "class",
    "const",
    "def",
    "define",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "macro_rules!",
    "message",
    "module",
    "object",
    "record",
    "rpc",
    "service",
    "static",
    "struct",
    "trait",
    "type",
    "val",
    "async",
    "private",
    "protected",
    "public",
    "readonly",
    "pub",
];

/// What the code has of some wanted names.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Census {
    pub(crate) present: BTreeSet<String>,
    /// By wanted name: the defined names that only add words inside it, each with its file.
    pub(crate) longer: BTreeMap<String, BTreeSet<(String, String)>>,
}

impl Census {
    pub(crate) fn take(tree: &Tree, cache: &Cache, wanted: &BTreeSet<&str>) -> Self {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in tree
            .entries()
            .iter()
            .filter(|it| it.is_file() && !is_prose(&it.path) && !is_test_data(&it.path))
        {
            groups
                .entry(digest(path::parent(&entry.path).as_bytes()) % GROUPS)
                .or_default()
                .push(entry);
        }
        let question = wanted.iter().copied().collect::<Vec<_>>().join(" ");
        let finder = Finder::new(wanted);
        let of_group = |(_, entries): (u64, Vec<&Entry>)| {
            let stamp = cache.is_on().then(|| tree.stamp(&entries));
            let key = stamp.map(|stamp| CacheKey::of(&[b"symbols", question.as_bytes(), &stamp]));
            key.and_then(|key| cache.get(key)).unwrap_or_else(|| {
                let of_files = entries.par_iter().map(|entry| finder.in_file(tree, entry));
                let census = of_files.reduce(Self::default, Self::merge);
                key.inspect(|&key| cache.put(key, &census));
                census
            })
        };
        groups.into_par_iter().map(of_group).reduce(Self::default, Self::merge)
    }

    fn merge(mut self, other: Self) -> Self {
        self.present.extend(other.present);
        for (name, longer) in other.longer {
            self.longer.entry(name).or_default().extend(longer);
        }
        self
    }
}

/// The wanted names by their first and last bytes, which a longer form of a name keeps.
struct Finder<'a> {
    by_ends: HashMap<u64, Vec<&'a str>>,
    /// Rules out nearly every word before the map is asked.
    sieve: Vec<bool>,
}

impl<'a> Finder<'a> {
    fn new(wanted: &BTreeSet<&'a str>) -> Self {
        let mut finder = Self { by_ends: HashMap::new(), sieve: vec![false; 1 << 16] };
        for name in wanted {
            let ends = ends_of(name.as_bytes());
            finder.sieve[(ends >> 48) as usize] = true;
            finder.by_ends.entry(ends).or_default().push(name);
        }
        finder
    }

    fn in_file(&self, tree: &Tree, entry: &Entry) -> Census {
        let is_code = is_code(&entry.path);
        let mut bytes = tree
            .read(entry, if is_code { limits::SEARCHED_CODE } else { limits::SEARCHED_DATA })
            .unwrap_or_default();
        if source::is_binary(&bytes) {
            bytes.clear();
        } else if bytes.iter().take(64).any(|&byte| byte == 0) {
            bytes = Source::decode(bytes).unwrap_or_default().text().as_bytes().to_vec();
        }
        let mut census = Census::default();
        // A module is named by its file.
        for text in [entry.path.as_bytes(), &bytes] {
            each_word(text, |start, word| {
                let ends = ends_of(word);
                let names = self.sieve[(ends >> 48) as usize].then(|| self.by_ends.get(&ends));
                for &name in names.flatten().into_iter().flatten() {
                    if name.as_bytes() == word {
                        if !census.present.contains(name) {
                            census.present.insert(name.to_owned());
                        }
                    } else if follows_defining_word(text, start)
                        && let Some(word) =
                            str::from_utf8(word).ok().filter(|it| adds_words(name, it))
                        && is_product_code(&entry.path)
                    {
                        let found = (word.to_owned(), entry.path.to_string());
                        census.longer.entry(name.to_owned()).or_default().insert(found);
                    }
                }
            });
        }
        census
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

fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Visits each word of at least [`MIN_LEN`] bytes, with its offset.
fn each_word(text: &[u8], mut visit: impl FnMut(usize, &[u8])) {
    let mut start = 0;
    // Looking ahead by the shortest length skips most short words without reading them.
    while let Some(window) = text.get(start..start + MIN_LEN) {
        if let Some(gap) = window.iter().rposition(|&byte| !is_word_byte(byte)) {
            start += gap + 1;
            continue;
        }
        let len =
            MIN_LEN + text[start + MIN_LEN..].iter().take_while(|&&it| is_word_byte(it)).count();
        visit(start, &text[start..start + len]);
        start += len + 1;
    }
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |at: Option<usize>| {
        !at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&it| is_word_byte(it))
    };
    text.match_indices(word)
        .any(|(at, _)| is_edge(at.checked_sub(1)) && is_edge(Some(at + word.len())))
}

pub(crate) fn digest(word: &[u8]) -> u64 {
    word.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// The sorted digests of the names that a source file appears to define.
pub(crate) fn definitions(text: &[u8]) -> Vec<u64> {
    let mut found = Vec::new();
    each_word(text, |start, word| {
        if follows_defining_word(text, start) || is_member(text, start, start + word.len()) {
            found.push(digest(word));
        }
    });
    found.sort_unstable();
    found.dedup();
    found
}

fn follows_defining_word(text: &[u8], start: usize) -> bool {
    let Some(before) = text[..start].strip_suffix(b" ") else { return false };
    let previous = before.rsplit(|byte| byte.is_ascii_whitespace() || *byte == b'#').next();
    // Go's methods follow their receiver.
    let is_method = before.ends_with(b")") && line_at(text, start).starts_with(b"func (");
    is_method || DEFINING_WORDS.iter().any(|word| Some(word.as_bytes()) == previous)
}

/// A method, field or constant that opens its line.
fn is_member(text: &[u8], start: usize, end: usize) -> bool {
    let lead = text[..start].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t'));
    if lead.is_some_and(|&byte| byte != b'\n') {
        return false;
    }
    let (rest, line) = (&text[end..], line_at(text, start).trim_ascii_end());
    (rest.starts_with(b"(")
        && line.ends_with(b" {")
        && !line.ends_with(b"=> {")
        && !line.ends_with(b", {"))
        || ([&b": "[..], b"?: "].iter().any(|it| rest.starts_with(it)) && !line.ends_with(b","))
        || rest.starts_with(b" = ")
}

fn line_at(text: &[u8], offset: usize) -> &[u8] {
    const REACH: usize = 300;
    let before = &text[offset.saturating_sub(REACH)..offset];
    let start = offset - before.len() + memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let after = &text[offset..text.len().min(offset + REACH)];
    &text[start..offset + memchr::memchr(b'\n', after).unwrap_or(after.len())]
}

fn is_prose(file: &str) -> bool {
    markdown::is_markdown(file)
        || path::extension(file) == Some("rst")
        || matches!(path::file_name(file), ".cursorrules" | ".windsurfrules" | ".clinerules")
        || path::is_within(file, ".goldsweep")
}

fn is_test_data(file: &str) -> bool {
    path::extension(file) == Some("snap") || path::is_sample(path::parent(file))
}

fn is_code(file: &str) -> bool {
    use Language::{Css, Html, Json, Markdown, Yaml};
    let language = grammar::language_of(file);
    language.is_some_and(|it| !matches!(it, Css | Html | Json | Markdown | Yaml))
        || matches!(path::extension(file), Some("proto" | "vue" | "svelte"))
}

/// Code that is neither a test nor a sample, whose names guidance can be about.
pub(crate) fn is_product_code(file: &str) -> bool {
    let name = path::file_name(file);
    is_code(file)
        && !path::is_sample(file)
        && ![".test.", ".spec.", "_test.", ".stories.", ".min."].iter().any(|it| name.contains(it))
        && !name.starts_with("test_")
        && !path::ancestors(file).any(|folder| path::file_name(folder) == "examples")
}
