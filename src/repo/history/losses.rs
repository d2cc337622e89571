//! The commit that last took a mention of a name out of the product's code.
//!
//! History is read in runs of commits, one call of git for each. What a run did to every word is
//! cached by its ends, so neither a new name nor a new commit has the rest read again.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::versions::Versions;
use crate::git::{Commit, Step};
use crate::repo::mentions::{self, Word, WordMap};
use crate::repo::{Answer, role};
use crate::source::RelPath;
use crate::store::{Cache, CacheKey};
use crate::tree::{Tree, limits};

const RUN: usize = 128;
/// Older commits are not read.
const MAX_RUNS: usize = 80;
/// How many commits of a run may lack an object before the rest is given up.
const MAX_GAPS: usize = 8;
/// A longer line is minified code, or data.
const MAX_LINE: usize = 2000;
/// The exclusions only save time: `role` decides.
const GLOBS: &str = "*.ts *.tsx *.mts *.cts *.js *.jsx *.mjs *.cjs *.vue *.svelte *.py *.go *.rs \
    :!*_test.go :!*.test.* :!*.spec.* :!*.min.* :!*.d.ts :!tests/* :!*/tests/* :!vendor/* \
    :!*node_modules/*";

/// That a file lost mentions of a name, and no other gained as many.
#[derive(Clone)]
pub(crate) struct Loss {
    pub(crate) path: String,
    /// The id of the commit before.
    pub(crate) before: String,
    /// `None` for the change that is being checked.
    pub(crate) commit: Option<Commit>,
}

#[derive(Default)]
pub(crate) struct Losses {
    pub(crate) by_word: WordMap<Loss>,
    /// Why more may have been lost.
    pub(crate) limit: Option<&'static str>,
}

/// What one change does to the number of mentions of each word.
#[derive(Default)]
struct Tally {
    paths: Vec<String>,
    in_file: WordMap<i32>,
    /// With the first of `paths` that lost some.
    in_all: WordMap<(i32, Option<u32>)>,
}

impl Tally {
    fn count(&mut self, line: &[u8], sign: i32) {
        if line.len() <= MAX_LINE && !mentions::is_comment(line) {
            mentions::each(line, |word, _| *self.in_file.entry(word).or_default() += sign);
        }
    }

    fn end_file(&mut self, path: &str) {
        let mut has_lost = false;
        for (word, net) in self.in_file.drain().filter(|(_, net)| *net != 0) {
            let (sum, loser) = self.in_all.entry(word).or_default();
            *sum += net;
            if net < 0 && loser.is_none() {
                (*loser, has_lost) = (u32::try_from(self.paths.len()).ok(), true);
            }
        }
        self.paths.extend(has_lost.then(|| path.to_owned()));
    }

    /// Each word whose number has changed, with the file that lost it if it has fallen.
    fn end_change(&mut self) -> impl Iterator<Item = (Word, Option<u32>)> {
        let changed = std::mem::take(&mut self.in_all).into_iter().filter(|(_, it)| it.0 != 0);
        changed.map(|(word, (net, loser))| (word, loser.filter(|_| net < 0)))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Run {
    paths: Vec<String>,
    /// The latest change of each word. A loss has its commit's place in the run, and its file.
    latest: Vec<(Word, Option<(usize, u32)>)>,
    has_gaps: bool,
}

impl Versions {
    /// What `tree` has lost since `base` in the files at `paths`.
    pub(crate) fn lost_since(&self, tree: &Tree, base: &str, paths: &[RelPath]) -> WordMap<Loss> {
        let mut tally = Tally::default();
        let before = if base == "HEAD" { self.head.as_str() } else { base };
        for path in paths.iter().filter(|path| role::is_product_by_name(path)) {
            let Some(old) = self.text(before, path) else { continue };
            let new = tree.text_of(path, limits::CHECKED_FILE);
            for (source, sign) in [(old, -1), (new, 1)] {
                source.text().lines().for_each(|line| tally.count(line.as_bytes(), sign));
            }
            tally.end_file(path);
        }
        let changed: Vec<_> = tally.end_change().collect();
        let loss = |(word, loser): (Word, Option<u32>)| {
            let path = tally.paths.get(loser? as usize)?.clone();
            Some((word, Loss { path, before: before.to_owned(), commit: None }))
        };
        changed.into_iter().filter_map(loss).collect()
    }

    /// Those of `words` whose latest change, up to the head commit, was a loss.
    pub(crate) fn losses(&self, cache: &Cache, words: &[Word]) -> Answer<Losses> {
        let chain = self.chain(cache)?;
        let commits = &chain.commits;
        // A run starts with the commit before its first.
        let starts = (0..commits.len().saturating_sub(1)).step_by(RUN).rev().take(MAX_RUNS);
        let runs: Vec<_> =
            starts.map(|start| &commits[start..commits.len().min(start + RUN + 1)]).collect();
        let mut open: WordMap<()> = words.iter().map(|&word| (word, ())).collect();
        let mut losses = Losses::default();
        for batch in runs.chunks(rayon::current_num_threads() * 4) {
            if open.is_empty() {
                break;
            }
            let read: Vec<_> = batch.par_iter().map(|commits| self.run(cache, commits)).collect();
            for (commits, run) in batch.iter().zip(read) {
                let run = run?;
                for (word, latest) in run.latest {
                    if open.remove(&word).is_some()
                        && let Some((place, file)) = latest
                        && let Some(path) = run.paths.get(file as usize)
                        && let Some([before, commit]) = commits.get(place - 1..=place)
                    {
                        let (before, commit) = (before.id.clone(), Some(commit.clone()));
                        losses.by_word.insert(word, Loss { path: path.clone(), before, commit });
                    }
                }
                if run.has_gaps {
                    losses.limit = Some("this clone lacks old versions of some files");
                }
            }
        }
        if chain.is_shallow && !open.is_empty() {
            losses.limit = Some("this clone is shallow (`git fetch --unshallow` fixes that)");
        }
        Ok(losses)
    }

    fn run(&self, cache: &Cache, commits: &[Commit]) -> Answer<Run> {
        let (Some(base), Some(tip)) = (commits.first(), commits.last()) else {
            return Ok(Run::default());
        };
        let key = CacheKey::of(&[b"losses", base.id.as_bytes(), tip.id.as_bytes()]);
        if let Some(run) = cache.get(key) {
            return Ok(run);
        }
        let globs: Vec<_> = GLOBS.split(' ').collect();
        let (mut tally, mut latest) = (Tally::default(), WordMap::default());
        let (mut next, mut gaps) = (commits.len() - 1, 0);
        while next > 0 && gaps < MAX_GAPS {
            let (mut place, mut file) = (None, None::<RelPath>);
            let mut end = |tally: &mut Tally, place: Option<usize>| {
                for (word, loser) in tally.end_change() {
                    latest.entry(word).or_insert(place.zip(loser));
                }
            };
            let ends = [base.id.as_str(), commits[next].id.as_str()];
            let is_whole = self.git.changed_lines(ends, &globs, |step| match step {
                Step::Added(line) if file.is_some() => tally.count(line, 1),
                Step::Removed(line) if file.is_some() => tally.count(line, -1),
                Step::Added(_) | Step::Removed(_) => {}
                Step::File(path) => {
                    tally.end_file(file.as_deref().unwrap_or_default());
                    file = path.filter(|path| role::is_product_by_name(path));
                }
                Step::Commit(id) => {
                    tally.end_file(file.take().as_deref().unwrap_or_default());
                    end(&mut tally, place);
                    place = commits.iter().position(|commit| commit.id.as_bytes() == id);
                    place = place.filter(|&place| place > 0);
                }
            })?;
            tally.end_file(file.as_deref().unwrap_or_default());
            // Of a commit that was cut short, it is only known which words it touched.
            end(&mut tally, place.filter(|_| is_whole));
            gaps += usize::from(!is_whole);
            next = if is_whole { 0 } else { place.unwrap_or(next) - 1 };
        }
        let run =
            Run { paths: tally.paths, latest: latest.into_iter().collect(), has_gaps: gaps > 0 };
        // A partial clone may yet fetch what it lacks.
        if !run.has_gaps || !self.git.is_partial()? {
            cache.put(key, &run);
        }
        Ok(run)
    }
}
