//! The smallest edits that turn one tree into another.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp};

use super::{Code, Id};

/// Two runs of siblings that would need more comparisons than this are a rewrite, not edits.
const MAX_COMPARISONS: usize = 40_000;
/// The share of their tokens that two siblings have in common, if one became the other.
const MIN_LIKENESS: f32 = 0.4;

/// A node that was replaced, deleted or inserted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub(crate) old: Option<Id>,
    pub(crate) new: Option<Id>,
    /// The old node among whose children it happened.
    pub(crate) within: Id,
}

#[derive(Default)]
pub(crate) struct Diff {
    pub(crate) edits: Vec<Edit>,
    /// What became of each old node that was edited or holds an edit.
    pub(crate) partners: HashMap<Id, Id>,
}

impl Diff {
    pub(crate) fn of(old: &Code, new: &Code) -> Self {
        let mut differ = Differ { old, new, diff: Self::default() };
        differ.diff.partners.insert(0, 0);
        differ.align(0, 0);
        differ.diff
    }
}

struct Differ<'a> {
    old: &'a Code,
    new: &'a Code,
    diff: Diff,
}

impl Differ<'_> {
    fn compare(&mut self, a: Id, b: Id, within: Id) {
        let (old, new) = (self.old, self.new);
        if old[a].hash == new[b].hash {
            return;
        }
        self.diff.partners.insert(a, b);
        let holds = |code: &Code, outer: Id, hash| {
            !code.is_structure(outer) && code.subtree(outer).any(|id| code[id].hash == hash)
        };
        let is_leaf = old[a].children.is_empty() || new[b].children.is_empty();
        if is_leaf
            || old[a].kind != new[b].kind
            || holds(new, b, old[a].hash)
            || holds(old, a, new[b].hash)
        {
            self.diff.edits.push(Edit { old: Some(a), new: Some(b), within });
        } else {
            self.align(a, b);
        }
    }

    fn align(&mut self, a: Id, b: Id) {
        let (olds, news) = (&self.old[a].children, &self.new[b].children);
        let hashes =
            |code: &Code, ids: &[Id]| ids.iter().map(|&id| code[id].hash).collect::<Vec<_>>();
        let (old_hashes, new_hashes) = (hashes(self.old, olds), hashes(self.new, news));
        let mut done = (0, 0);
        for op in similar::capture_diff_slices(Algorithm::Myers, &old_hashes, &new_hashes) {
            if let DiffOp::Equal { old_index, new_index, len } = op
                && old_index >= done.0
                && new_index >= done.1
            {
                self.pair_up(&olds[done.0..old_index], &news[done.1..new_index], a);
                done = (old_index + len, new_index + len);
            }
        }
        self.pair_up(&olds[done.0..], &news[done.1..], a);
    }

    fn pair_up(&mut self, olds: &[Id], news: &[Id], within: Id) {
        let is_positional = olds.len() == 1 || !self.old.is_block(within);
        let pairs = match olds.len() == news.len() && is_positional {
            true => olds.iter().copied().zip(news.iter().copied()).collect(),
            false => self.most_alike(olds, news),
        };
        for &old in
            olds.iter().filter(|&&id| pairs.binary_search_by_key(&id, |pair| pair.0).is_err())
        {
            self.diff.edits.push(Edit { old: Some(old), new: None, within });
        }
        for &new in
            news.iter().filter(|&&id| pairs.binary_search_by_key(&id, |pair| pair.1).is_err())
        {
            self.diff.edits.push(Edit { old: None, new: Some(new), within });
        }
        pairs.into_iter().for_each(|(old, new)| self.compare(old, new, within));
    }

    /// The pairing, in order, with the greatest likeness in all.
    fn most_alike(&self, olds: &[Id], news: &[Id]) -> Vec<(Id, Id)> {
        if olds.len() * news.len() > MAX_COMPARISONS || olds.is_empty() || news.is_empty() {
            return Vec::new();
        }
        let bags = |code, ids: &[Id]| ids.iter().map(|&id| tokens(code, id)).collect::<Vec<_>>();
        let (old_bags, new_bags) = (bags(self.old, olds), bags(self.new, news));
        let mut best = vec![vec![0.0_f32; news.len() + 1]; olds.len() + 1];
        for i in (0..olds.len()).rev() {
            for j in (0..news.len()).rev() {
                let likeness = likeness(&old_bags[i], &new_bags[j]);
                let paired =
                    if likeness < MIN_LIKENESS { 0.0 } else { likeness + best[i + 1][j + 1] };
                best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
            }
        }
        let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
        while i < olds.len() && j < news.len() {
            if best[i][j] <= best[i + 1][j] {
                i += 1;
            } else if best[i][j] <= best[i][j + 1] {
                j += 1;
            } else {
                pairs.push((olds[i], news[j]));
                (i, j) = (i + 1, j + 1);
            }
        }
        pairs
    }
}

/// Sorted.
fn tokens(code: &Code, id: Id) -> Vec<u64> {
    let mut hashes: Vec<_> = code.leaves(id).map(|leaf| code[leaf].hash).collect();
    hashes.sort_unstable();
    hashes
}

fn likeness(a: &[u64], b: &[u64]) -> f32 {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(left), Some(right)) = (a.get(i), b.get(j)) {
        shared += usize::from(left == right);
        i += usize::from(left <= right);
        j += usize::from(left >= right);
    }
    (2 * shared) as f32 / (a.len() + b.len()) as f32
}
