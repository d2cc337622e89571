//! The small commit with which a rule or a line of guidance came, and what it did to one place.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{History, Inquiry, Mention};
use crate::git::{Commit, Logged, Version, Walk};
use crate::repo::role;
use crate::source::path;
use crate::store::Cache;

/// A commit that changes more files of source code than this is about no one place.
const MAX_CODE_FILES: usize = 5;
const MAX_FILES: usize = 12;

/// A small commit that edited files in some place.
#[derive(Serialize, Deserialize)]
pub(crate) struct Occasion {
    pub(crate) commit: Commit,
    pub(crate) subject: String,
    pub(crate) edits: Vec<FileEdit>,
    /// It also added what the question was asked for.
    pub(crate) is_joint: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FileEdit {
    pub(crate) path: String,
    pub(crate) before: String,
    pub(crate) after: String,
}

impl History {
    /// The last change of the file or folder `place`, up to the commit that added the file `added`.
    /// Without such a commit, up to the head.
    pub(crate) fn last_change(
        &self,
        cache: &Cache,
        place: &str,
        added: Option<&str>,
    ) -> Option<Occasion> {
        self.ask(cache, &("last change", place, added), |inquiry| {
            let oldest = |from: &str, path: &str, limit| {
                let walk = Walk { limit, paths: &[path.to_owned()], ..Walk::default() };
                let log = inquiry.git.log(&[from], walk);
                inquiry.found(log.map(|mut log| log.pop().map(|logged| logged.commit.id)))
            };
            let birth = added.and_then(|file| oldest(inquiry.head, file, None));
            let last = oldest(birth.as_deref().unwrap_or(inquiry.head), place, Some(1))?;
            inquiry.occasion(&last, place, birth.as_ref() == Some(&last))
        })
    }

    /// How many commits ago `file` was added, through renames. `None` if it is not committed yet.
    pub(crate) fn age_of_file(&self, cache: &Cache, file: &str) -> Option<usize> {
        let mention = Mention { document: file, name: "", line: "" };
        self.ask(cache, &("age of file", file), |inquiry| Some(inquiry.birth(mention)?.age))
    }

    /// The commit at `age`, if it is small. A merge stands for its branch.
    pub(crate) fn small_commit(&self, cache: &Cache, age: usize) -> Option<Occasion> {
        self.ask(cache, &("small commit", age), |inquiry| {
            let (old, new) =
                (inquiry.differences(age + 1, age, ""), inquiry.differences(age, age + 1, ""));
            let paths = old.iter().chain(new.iter()).map(|(file, ..)| file.as_str());
            if !is_small(&paths.collect()) {
                return None;
            }
            let edits = old.iter().filter_map(|(path, id, _)| {
                let before = inquiry.text_of(id)?.text().to_owned();
                let after = inquiry.text(age, path)?.text().to_owned();
                Some(FileEdit { path: path.clone(), before, after })
            });
            let edits = Some(edits.collect::<Vec<_>>()).filter(|edits| !edits.is_empty())?;
            let commit = inquiry.commit(age)?;
            let logged = inquiry.known(inquiry.git.logged(&commit.id).map_err(Into::into))?;
            let subject = logged.map_or("a merge".to_owned(), |it| it.subject().to_owned());
            Some(Occasion { commit, subject, edits, is_joint: false })
        })
    }

    /// The commit that first wrote the mention, if it also changed `file`.
    pub(crate) fn joint_change(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        file: &str,
    ) -> Option<Occasion> {
        self.ask(cache, &("joint change", mention, file), |inquiry| {
            let age = inquiry.birth(mention)?.age;
            if inquiry.find(age, file)? == inquiry.find(age + 1, file)? {
                return None;
            }
            inquiry.occasion(&inquiry.commit(age)?.id, file, true)
        })
    }
}

fn is_small(files: &BTreeSet<&str>) -> bool {
    files.len() <= MAX_FILES
        && files.iter().filter(|file| role::is_source_code(file)).count() <= MAX_CODE_FILES
}

impl Inquiry<'_> {
    fn occasion(&self, commit: &str, place: &str, is_joint: bool) -> Option<Occasion> {
        let logged: Logged = self.found(self.git.logged(commit))?;
        if !is_small(&logged.paths().map(|file| file.as_str()).collect()) {
            return None;
        }
        let text = |version: &Version| {
            Some(self.text_of(&version.object.as_str().into())?.text().to_owned())
        };
        let edits = logged.files.iter().filter_map(|file| {
            let new = file.new.as_ref().filter(|new| path::is_within(&new.path, place))?;
            let (before, after) = (text(file.old.as_ref()?)?, text(new)?);
            Some(FileEdit { path: new.path.to_string(), before, after })
        });
        let (edits, subject): (Vec<_>, _) = (edits.collect(), logged.subject().to_owned());
        (!edits.is_empty()).then_some(Occasion { commit: logged.commit, subject, edits, is_joint })
    }
}
