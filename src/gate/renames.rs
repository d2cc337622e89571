//! Pairs the deleted files of a change with the added files that they became.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use crate::finding::TextHash;
use crate::source::{RelPath, path};
use crate::tree::{Tree, limits};

/// Above this many pairs, only files of one name or one content are compared.
const MAX_PAIRS: usize = 250_000;

struct Sketch<'a> {
    path: &'a RelPath,
    whole: TextHash,
    lines: HashSet<TextHash>,
}

/// The old path of each renamed file, by its new path.
pub(super) fn find(base: &Tree, head: &Tree, changed: &[RelPath]) -> BTreeMap<RelPath, RelPath> {
    let only_in = |tree: &Tree, other: &Tree| -> Vec<_> {
        changed
            .iter()
            .filter(|path| tree.get(path).is_some() && other.get(path).is_none())
            .collect()
    };
    let (deleted, added) = (only_in(base, head), only_in(head, base));
    if deleted.is_empty() || added.is_empty() {
        return BTreeMap::new();
    }
    let (deleted, added) = (sketches(base, deleted), sketches(head, added));
    let (mut by_name, mut by_content) = (HashMap::new(), HashMap::new());
    for new in &added {
        by_name.entry(path::file_name(new.path)).or_insert_with(Vec::new).push(new);
        by_content.entry(new.whole).or_insert_with(Vec::new).push(new);
    }
    let mut pairs = Vec::new();
    for old in &deleted {
        let candidates: Vec<_> = if deleted.len() * added.len() <= MAX_PAIRS {
            added.iter().collect()
        } else {
            let alike = [by_name.get(path::file_name(old.path)), by_content.get(&old.whole)];
            alike.into_iter().flatten().flatten().copied().collect()
        };
        for new in candidates {
            let size = old.lines.len().max(new.lines.len()).max(1);
            let percent = old.lines.intersection(&new.lines).count() * 100 / size;
            if percent >= 50 {
                let likeness = path::shared_tail(old.path, new.path);
                pairs.push((Reverse(percent), Reverse(likeness), old.path, new.path));
            }
        }
    }
    pairs.sort_unstable();
    let (mut renames, mut taken) = (BTreeMap::new(), HashSet::new());
    for (.., old, new) in pairs {
        if !renames.contains_key(new) && taken.insert(old) {
            renames.insert(new.clone(), old.clone());
        }
    }
    renames
}

fn sketches<'a>(tree: &Tree, paths: Vec<&'a RelPath>) -> Vec<Sketch<'a>> {
    let sketch = |path: &'a RelPath| {
        let bytes = tree.read(tree.get(path)?, limits::RENAMED_FILE).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim().split('\n').map(TextHash::of).collect();
        Some(Sketch { path, whole: TextHash::of(&text), lines })
    };
    paths.into_par_iter().filter_map(sketch).collect()
}
