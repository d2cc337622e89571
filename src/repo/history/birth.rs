//! When a text first named a thing, in whichever file it stood then.

use std::sync::Arc;

use super::{Gap, History, Inquiry, MAX_RENAMES, Mention, Removal, first_true};
use crate::git::Commit;
use crate::parse::markdown::is_markdown;
use crate::source::{Source, path};
use crate::store::Cache;

/// How many of a commit's files are searched for a line that it moved.
const MAX_FORMER_HOMES: usize = 40;
/// A shorter line may stand in two files by chance.
const MIN_TELLING_LEN: usize = 12;

pub(super) struct Birth {
    pub(super) age: usize,
    /// The text's files, newest first, each with the greatest age at which it held the name.
    spells: Vec<(usize, String)>,
}

impl History {
    /// The commit that first wrote the mention. `None` if none has, or the clone may lack that one.
    pub(crate) fn first_written(&self, cache: &Cache, mention: Mention<'_>) -> Option<Commit> {
        self.ask(cache, &("first written", mention), |inquiry| {
            let age = inquiry.birth(mention)?.age;
            let is_cut_off = inquiry.past.is_shallow && inquiry.commit(age + 1).is_none()
                || *inquiry.gap.lock() == Some(Gap::Partial);
            inquiry.commit(age).filter(|_| !is_cut_off)
        })
    }

    /// The other files in which the text has stood, newest first.
    pub(crate) fn former_homes(&self, cache: &Cache, mention: Mention<'_>) -> Vec<String> {
        let homes = self.ask(cache, &("homes", mention), |inquiry| {
            Some(inquiry.birth(mention)?.spells.into_iter().skip(1).map(|spell| spell.1).collect())
        });
        homes.unwrap_or_default()
    }
}

impl Inquiry<'_> {
    /// `None` when the mention is not committed yet.
    pub(super) fn birth(&self, mention: Mention<'_>) -> Option<Birth> {
        let holds = |age, path: &str| {
            self.text(age, path).is_some_and(|source| source.text().contains(mention.name))
        };
        let mut spells = Vec::new();
        let mut next = holds(0, mention.document).then(|| (0, mention.document.to_owned()));
        while let Some((start, path)) = next.take() {
            // Probes fall on powers of two, so that questions share them.
            let mut far = (start + 1_usize).next_power_of_two();
            while holds(far, &path) {
                far *= 2;
            }
            let age = first_true(start.max(far / 2), far, |age| !holds(age, &path)) - 1;
            if spells.len() < MAX_RENAMES {
                next = self.former_home(age, &path, mention.name).map(|path| (age + 1, path));
            }
            spells.push((age, path));
        }
        Some(Birth { age: spells.last()?.0, spells })
    }

    /// The file from which the commit at `age` took the line of `document` that holds `name`.
    fn former_home(&self, age: usize, document: &str, name: &str) -> Option<String> {
        let text = self.text(age, document)?;
        let line = text.text().lines().find(|line| line.contains(name))?.trim();
        let is_prose = |file: &str| is_markdown(file) || file.ends_with("rules");
        let changed = self.differences(age + 1, age, "");
        let mut files: Vec<_> = (changed.iter())
            .filter(|(file, ..)| match is_prose(document) {
                true => is_prose(file),
                false => path::extension(file) == path::extension(document),
            })
            .collect();
        files.sort_by_key(|(file, _, is_gone)| {
            std::cmp::Reverse((path::shared_tail(file, document), *is_gone))
        });
        let had_it = |(file, id, is_gone): &&(String, Arc<str>, bool)| {
            // A file that moved whole may have had the line reworded on the way.
            let has_moved = *is_gone && path::shared_tail(file, document) > 0;
            let sought = if has_moved { name } else { line };
            (*is_gone || line.len() >= MIN_TELLING_LEN)
                && self.text_if_present(id).is_some_and(|old| old.text().contains(sought))
        };
        files.into_iter().take(MAX_FORMER_HOMES).find(had_it).map(|(file, ..)| file.clone())
    }

    /// Completes the story of something that `is_there` at `age`, and gives its last age.
    pub(super) fn removal(
        &self,
        mention: Mention<'_>,
        birth: Option<&Birth>,
        (age, path): (usize, &str),
        is_there: impl Fn(usize) -> bool,
    ) -> (usize, Removal) {
        let last_seen = if is_there(0) { 0 } else { first_true(0, age, &is_there) };
        let spell = birth.and_then(|birth| birth.spells.iter().find(|spell| spell.0 >= last_seen));
        let document = spell.and_then(|(_, document)| self.text(last_seen, document));
        let has_line = |source: Arc<Source>| source.text().contains(mention.line);
        let removal = Removal {
            path: path.to_owned(),
            commit: last_seen.checked_sub(1).and_then(|age| self.commit(age)),
            moved_to: None,
            is_plain_rename: false,
            was_true: spell.is_some(),
            was_there_first: spell.is_some() && birth.is_some_and(|birth| is_there(birth.age)),
            line_is_older: document.is_some_and(has_line),
        };
        (last_seen, removal)
    }
}
