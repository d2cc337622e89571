//! `[cochange]`: a diff that touches these files also touches one of those.

use std::collections::HashSet;

use super::folders::Folders;
use super::{Captures, Check, Hit, Matcher, Needs, TreeContext, TreeMatcher, diff};
use crate::parse::fields::Field;
use crate::source::{Globs, RelPath, path};

struct Cochange {
    when: Globs,
    then: Globs,
    /// Each of these folders is checked alone, with the globs relative to it.
    folders: Option<Folders>,
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&["when", "then", "in"])?;
    let [when, then] = ["when", "then"].map(|key| table.require(key).and_then(Field::some_globs));
    let folders = table.read("in", Folders::read);
    let (when, then) = (when?, then?);
    if when.patterns().iter().all(|glob| then.patterns().contains(glob)) {
        return table.get("then")?.error(
            "`then` holds all of `when`, so every change satisfies it",
            "Name only the files that must follow.",
        );
    }
    Some(Matcher::WholeTree(Box::new(Cochange { when, then, folders })))
}

impl Cochange {
    /// The folder in which `file` is checked, if it matches `globs` there.
    fn folder_of<'a>(&self, file: &'a str, globs: &Globs) -> Option<&'a str> {
        let folder = match &self.folders {
            Some(folders) => folders.around(file)?,
            None => "",
        };
        globs.is_match(file[folder.len()..].trim_start_matches('/')).then_some(folder)
    }
}

impl Check for Cochange {
    fn reads(&self, path: &str) -> bool {
        self.folder_of(path, &self.when).is_some()
    }

    fn needs(&self) -> Needs {
        Needs::Diff
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&["PATH", "MISSING"])
    }
}

impl TreeMatcher for Cochange {
    fn reads_content(&self) -> bool {
        false
    }

    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let changed = diff::changed(tree_context, "[cochange]");
        let followed: HashSet<_> =
            changed.iter().filter_map(|file| self.folder_of(file, &self.then)).collect();
        // One hit a file, or excusing the one reported would excuse them all.
        let check = |file: &RelPath| {
            let folder = self.folder_of(file, &self.when)?;
            if followed.contains(folder) || !tree_context.covers(file) {
                return None;
            }
            let wanted = self.then.patterns().iter().filter(|glob| !glob.starts_with('!'));
            let wanted: Vec<_> = wanted.filter_map(|glob| path::join(folder, glob)).collect();
            let hit = Hit::at(0..0)
                .capturing("PATH", file.as_str())
                .capturing("MISSING", wanted.join(" or "));
            Some(diff::place(tree_context, file, hit))
        };
        changed.iter().filter_map(check).collect()
    }
}
