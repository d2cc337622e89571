//! The mentions of a tool in CI that a tombstone watches. Its stored hashes hang on all of this.

use super::tool::Tool;
use crate::repo::Repo;
use crate::repo::ci::mentions::{Mention, Mentions, Sought};
use crate::source::{Globs, path, words};
use crate::tree::Tree;

/// Flags whose value may look like a folder to check.
const TAKE_PATHS: &str = "-p --package --exclude --extend-exclude --ignore-pattern -c --config";

pub(super) fn all(tool: &Tool, repo: &Repo<'_>) -> Mentions {
    let ci = &tool.ci;
    let program = Sought {
        command: ci.command.0.as_ref(),
        actions: &ci.actions,
        hooks: &ci.hooks,
        never_fails: ci.never_fails.0.as_ref(),
        strict: ci.strict.0.as_ref(),
    };
    repo.ci_mentions(&program)
}

/// The files that the step's flags name, such as settings.
pub(super) fn named_files(step: &Mention, tool: &Tool, tree: &Tree) -> Vec<String> {
    // A word's own spaces must not split it.
    let words: Vec<_> = step.words.iter().map(|word| word.replace(' ', "\0")).collect();
    let line = words.join(" ");
    let found = tool.ci.flags.0.iter().flat_map(|regex| regex.find_iter(&line));
    let found = found.filter(|flag| !flag.as_str().contains('$'));
    let file = |word: &str| Some(file_in(&word.replace('\0', " "), &step.folder, tree)?.1);
    found.flat_map(|flag| flag.as_str().split_whitespace()).filter_map(file).collect()
}

/// For a word that ends in the path of a file: what comes before, and that path from the root.
pub(super) fn file_in<'w>(word: &'w str, folder: &str, tree: &Tree) -> Option<(&'w str, String)> {
    let (lead, value) = word.split_at(word.find('=').map_or(0, |at| at + 1));
    Some((lead, path::join(folder, value).filter(|file| tree.get(file).is_some())?))
}

/// The files that the step checks: those of its folder, its operands and its workflow's filter.
pub(super) fn reach(step: &Mention, tool: &Tool, tree: &Tree) -> Reach {
    let line = step.words.join(" ");
    let program = tool.ci.command.0.as_ref().and_then(|regex| regex.find(&line));
    let words = &step.words[program
        .map_or(0, |name| name.as_str().split_whitespace().count())
        .min(step.words.len())..];
    let is_value = |at: usize| at > 0 && words::is_among(TAKE_PATHS, &words[at - 1]);
    let operands = words.iter().enumerate().filter(|(at, _)| !is_value(*at));
    let named =
        operands.filter_map(|(_, word)| path::join(&step.folder, word.trim_end_matches("...")));
    let is_source = |place: &String| {
        !tree.below(place).is_empty() || tree.get(place).is_some() && tool.files.is_match(place)
    };
    let mut places: Vec<_> = named.filter(is_source).collect();
    places.extend(places.is_empty().then(|| step.folder.clone()));
    Reach { places, filter: Globs::new(&step.filter).unwrap_or_default() }
}

pub(super) struct Reach {
    places: Vec<String>,
    filter: Globs,
}

impl Reach {
    pub(super) fn holds(&self, file: &str) -> bool {
        self.places.iter().any(|location| path::is_within(file, location))
            && (self.filter.is_empty() || self.filter.is_match(file))
    }
}
