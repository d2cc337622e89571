//! Who owns each file, by CODEOWNERS.

use std::io::ErrorKind;

use super::{Answer, Unknown};
use crate::finding::Problem;
use crate::git::{self, Git};
use crate::source::{Globs, Source};
use crate::tree::{self, Kind, Tree, limits};

/// From the top level of the repository. The first that exists counts.
const LOCATIONS: &[&str] = &[
    ".github/CODEOWNERS",
    ".gitea/CODEOWNERS",
    ".forgejo/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

/// By default nothing has an owner.
#[derive(Default)]
pub(crate) struct CodeOwners {
    lines: Vec<(Globs, String)>,
    /// The root's path inside its repository.
    prefix: String,
}

impl CodeOwners {
    pub(crate) fn read(tree: &Tree) -> Answer<Self> {
        let outer = tree.history().map(|(git, _)| git).filter(|git| !git.prefix().is_empty());
        let read = |location: &&str| match outer {
            Some(git) => above_the_root(git, location),
            None => in_tree(tree, location),
        };
        let source = LOCATIONS.iter().find_map(read).transpose()?.unwrap_or_default();
        Ok(Self::parse(source.text(), outer.map_or("", Git::prefix)))
    }

    /// A line that is not valid is skipped, as forges do.
    fn parse(text: &str, prefix: &str) -> Self {
        let line = |line: &str| {
            let line = line.split(" #").next()?.replace("\\ ", "\0").replace('[', "\\[");
            let mut words = line.split_whitespace();
            let pattern = words.next().filter(|word| !word.starts_with(['#', '!']))?;
            let globs = Globs::new([pattern.replace('\0', " ")]).ok()?;
            Some((globs, words.collect::<Vec<_>>().join(" ")))
        };
        Self { lines: text.lines().filter_map(line).collect(), prefix: prefix.to_owned() }
    }

    /// Separated by spaces. The last line that matches decides, even when it names nobody.
    pub(crate) fn of(&self, path: &str) -> Option<&str> {
        let path = format!("{}{path}", self.prefix);
        let (_, owners) = self.lines.iter().rfind(|(globs, _)| globs.is_match(&path))?;
        Some(owners.as_str()).filter(|owners| !owners.is_empty())
    }
}

fn in_tree(tree: &Tree, location: &str) -> Option<Answer<Source>> {
    let entry = tree.get(location).filter(|entry| entry.is_file() || entry.kind == Kind::Sparse)?;
    Some(
        tree.source(entry, limits::CODEOWNERS)
            .map_err(|error| Unknown::unread(&entry.path, &error)),
    )
}

/// The tree of a root in a subfolder lacks the file, so it is read from disk.
fn above_the_root(git: &Git, location: &str) -> Option<Answer<Source>> {
    let bytes = match git.top().join(location).canonicalize() {
        Ok(path) if path.is_dir() || !git::is_in_work_tree(git.top(), &path) => return None,
        Ok(path) => tree::read_file(&path, limits::CODEOWNERS),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return None;
        }
        Err(error) => Err(error.into()),
    };
    let source = bytes.and_then(|bytes| Ok(Source::try_decode(bytes)?));
    Some(source.map_err(|error| {
        let Unknown(problem) = Unknown::unread(&location.into(), &error);
        let message = format!("{location}, above the root: {}", problem.message);
        Unknown(Problem::general(problem.kind, message))
    }))
}

#[cfg(test)]
mod tests {
    use super::CodeOwners;

    #[test]
    fn the_last_matching_line_names_the_owners() {
        for (text, prefix, path, owners) in [
            ("* @all\n/web/ @web @design", "", "web/a.ts", Some("@web @design")),
            ("* @all\n/web/ @web", "", "api/web/a.ts", Some("@all")),
            ("* @all\n/web/", "", "web/a.ts", None),
            ("# * @all\n*.ts @ts # typed", "", "src/a.ts", Some("@ts")),
            ("* @all\n!*.ts @ts", "", "a.ts", Some("@all")),
            (r"/my\ docs/ @docs", "", "my docs/a.md", Some("@docs")),
            ("/app/[id]/ @web", "", "app/[id]/page.ts", Some("@web")),
            ("/web/src/ @web", "web/", "src/a.ts", Some("@web")),
            ("/src/ @top", "web/", "src/a.ts", None),
            ("", "", "a.ts", None),
        ] {
            assert_eq!(CodeOwners::parse(text, prefix).of(path), owners, "{text} {path}");
        }
    }
}
