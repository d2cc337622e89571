//! Who owns each file, by CODEOWNERS.

use crate::git::Git;
use crate::source::{Globs, Source};
use crate::tree::{self, Tree, limits};

const PLACES: &[&str] = &[
    ".github/CODEOWNERS",
    ".gitea/CODEOWNERS",
    ".forgejo/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

pub(crate) struct CodeOwners {
    lines: Vec<(Globs, String)>,
    prefix: String,
}

impl CodeOwners {
    pub(crate) fn read(tree: &Tree) -> Self {
        let git = tree.history().map(|(git, _)| git);
        let read = |location: &&str| match git.filter(|git| !git.prefix().is_empty()) {
            Some(git) => {
                let path = git
                    .top()
                    .join(location)
                    .canonicalize()
                    .ok()
                    .filter(|real| crate::git::is_in_work_tree(git.top(), real))?;
                Source::decode(tree::read_file(&path, limits::CODEOWNERS).ok()?)
            }
            None => tree.source(tree.get(location)?, limits::CODEOWNERS).ok(),
        };
        let source = PLACES.iter().find_map(read).unwrap_or_default();
        let line = |line: &str| {
            let line = line.split(" #").next()?.replace("\\ ", "\0").replace('[', "\\[");
            let mut words = line.split_whitespace();
            let pattern =
                words.next().filter(|word| !word.starts_with(['#', '!']))?.replace('\0', " ");
            Some((Globs::new([pattern]).ok()?, words.collect::<Vec<_>>().join(" ")))
        };
        Self {
            lines: source.text().lines().filter_map(line).collect(),
            prefix: git.map_or("", Git::prefix).to_owned(),
        }
    }

    /// The last line that matches decides, even when it names nobody.
    pub(crate) fn of(&self, path: &str) -> Option<&str> {
        let path = format!("{}{path}", self.prefix);
        let (_, owners) = self.lines.iter().rfind(|(globs, _)| globs.is_match(&path))?;
        Some(owners.as_str()).filter(|owners| !owners.is_empty())
    }
}
