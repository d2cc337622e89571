//! Whether what a line of guidance was waiting for, or pointing at, has moved on.

use std::collections::BTreeSet;

use super::{History, Mention};
use crate::git::{Commit, Merged};
use crate::source::words;
use crate::store::Cache;

impl History {
    pub(crate) fn head_commit(&self, cache: &Cache) -> Option<Commit> {
        self.ask(cache, &"head", |inquiry| inquiry.commit(0))
    }

    /// The commit that first wrote the mention. `None` if none has yet.
    pub(crate) fn first_commit(&self, cache: &Cache, mention: Mention<'_>) -> Option<Commit> {
        self.ask(cache, &("first", mention), |inquiry| inquiry.commit(inquiry.birth(mention)?.age))
    }

    /// The last commit that merged each of `wanted`, going by the subjects that forges write.
    pub(crate) fn merges(&self, cache: &Cache, wanted: &BTreeSet<Merged>) -> Vec<(Merged, Commit)> {
        let merges = self.ask(cache, &("merges", wanted), |inquiry| {
            let found = inquiry.found(inquiry.git.merges_of(inquiry.head, wanted).map(Some))?;
            // In a shallow clone, the others may have been merged too.
            inquiry.found(Ok((found.len() == wanted.len()).then_some(())));
            Some(found)
        });
        merges.unwrap_or_default()
    }

    /// The names of all branches, if this clone has fetched them all. Refs change while the head
    /// stays, so nothing is cached.
    pub(in crate::repo) fn branches(&self) -> Option<Vec<String>> {
        let (git, _) = self.head.as_ref().ok()?.as_ref()?;
        git.all_branches().unwrap_or_else(|error| self.widen(super::Gap::Failed(error.into())))
    }

    /// The words of the names and the addresses of the latest authors, in lower case.
    pub(crate) fn author_words(&self, cache: &Cache) -> BTreeSet<String> {
        let all = self.ask(cache, &"authors", |inquiry| {
            let authors = inquiry.found(inquiry.git.authors(inquiry.head).map(Some))?;
            let names = authors.iter().map(|it| it.split('@').next().unwrap_or_default());
            let joined = |name: &str| words::of_name(name).collect::<String>();
            let parts = |name| words::of_name(name).map(str::to_owned).chain([joined(name)]);
            Some(names.flat_map(parts).map(|word| word.to_lowercase()).collect())
        });
        all.unwrap_or_default()
    }

    /// What `count` lines of `path` said from line `number` on, when the document first named it,
    /// and in which commit.
    pub(crate) fn of_lines(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        path: &str,
        (number, count): (usize, usize),
    ) -> Option<(Commit, Vec<String>)> {
        self.ask(cache, &("lines", mention, path, number, count), |inquiry| {
            let age = inquiry.birth(mention)?.age;
            let source = inquiry.text(age, path)?;
            let lines = source.text().lines().skip(number.checked_sub(1)?).take(count);
            Some((inquiry.commit(age)?, lines.map(|line| line.trim().to_owned()).collect()))
        })
    }
}
