//! Whether what a line of guidance was waiting for, or pointing at, has moved on.

use super::{History, Mention};
use crate::git::Commit;
use crate::store::Cache;

impl History {
    /// The commit that merged pull request `number`, going by the subjects that forges write.
    pub(crate) fn of_merge(&self, cache: &Cache, number: u64) -> Option<Commit> {
        self.ask(cache, &("merge", number), |inquiry| {
            inquiry.found(inquiry.git.merge_of(inquiry.head, number))
        })
    }

    /// What line `number` of `path` said when the document first named it, and in which commit.
    pub(crate) fn of_line(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        path: &str,
        number: usize,
    ) -> Option<(Commit, String)> {
        self.ask(cache, &("line", mention, path, number), |inquiry| {
            let age = inquiry.birth(mention)?.age;
            let source = inquiry.text(age, path)?;
            Some((inquiry.commit(age)?, source.slice(source.line(number)?).trim().to_owned()))
        })
    }
}
