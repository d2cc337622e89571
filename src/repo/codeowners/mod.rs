//! Who owns each file, by CODEOWNERS.

mod dialect;

use std::collections::HashSet;
use std::io::ErrorKind;

use self::dialect::{Dialect, Section};
use super::{Answer, Unknown};
use crate::finding::Problem;
use crate::git::{self, Git};
use crate::source::Source;
use crate::tree::{self, Kind, Tree, limits};

/// Paths are from the top level of the repository. Every forge reads these two.
const SHARED: [Location; 2] = [("CODEOWNERS", None), ("docs/CODEOWNERS", None)];
const GITHUB: Location = (".github/CODEOWNERS", Some(Dialect::Github));
const GITLAB: Location = (".gitlab/CODEOWNERS", Some(Dialect::Gitlab));
const GITEA: Location = (".gitea/CODEOWNERS", Some(Dialect::Gitea));
const FORGEJO: Location = (".forgejo/CODEOWNERS", Some(Dialect::Gitea));

/// A path, and the dialect of the one forge that reads it.
type Location = (&'static str, Option<Dialect>);

/// By default nothing has an owner.
#[derive(Default)]
pub(crate) struct CodeOwners {
    sections: Vec<Section>,
    /// The root's path inside its repository.
    prefix: String,
}

impl CodeOwners {
    /// The files alone say which forge is meant, so that a run with no forge finds the same owners.
    pub(crate) fn read(tree: &Tree) -> Answer<Self> {
        let outer = tree.history().map(|(git, _)| git).filter(|git| !git.prefix().is_empty());
        let exists = |name: &str| match outer {
            Some(git) => git.top().join(name).symlink_metadata().is_ok(),
            None => tree.get(name).is_some() || !tree.below(name).is_empty(),
        };
        let [root, docs] = SHARED;
        let usual = [GITHUB, root, docs, GITLAB, GITEA, FORGEJO];
        let (presumed, locations) = if exists(".gitea") || exists(".forgejo") {
            (Dialect::Gitea, [root, docs, GITEA, FORGEJO, GITHUB, GITLAB])
        } else if !exists(".github") && (exists(".gitlab") || exists(".gitlab-ci.yml")) {
            (Dialect::Gitlab, usual)
        } else {
            (Dialect::Github, usual)
        };
        let read = |(path, dialect): Location| {
            let source = outer.map_or_else(|| in_tree(tree, path), |git| above_the_root(git, path));
            Some((source?, dialect))
        };
        let Some((source, dialect)) = locations.into_iter().find_map(read) else {
            return Ok(Self::default());
        };
        let source = source?;
        let dialect = dialect.unwrap_or_else(|| Dialect::of(source.text(), presumed));
        Ok(Self::parse(source.text(), dialect, outer.map_or("", Git::prefix)))
    }

    fn parse(text: &str, dialect: Dialect, prefix: &str) -> Self {
        Self { sections: dialect.parse(text), prefix: prefix.to_owned() }
    }

    /// Separated by spaces, in the order of the file.
    pub(crate) fn of(&self, path: &str) -> Option<String> {
        let path = format!("{}{path}", self.prefix);
        let mut seen = HashSet::new();
        let owners = self.sections.iter().flat_map(|section| section.owners(&path));
        let owners: Vec<_> = owners.map(String::as_str).filter(|it| seen.insert(*it)).collect();
        (!owners.is_empty()).then(|| owners.join(" "))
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
    use super::{CodeOwners, Dialect};

    #[test]
    fn on_github_the_last_matching_line_names_the_owners() {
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
            let found = CodeOwners::parse(text, Dialect::Github, prefix).of(path);
            assert_eq!(found.as_deref(), owners, "{text} {path}");
        }
    }

    #[test]
    fn on_gitlab_each_section_has_its_say() {
        for (text, path, owners) in [
            ("[Web] @web\nweb/", "web/a.ts", Some("@web")),
            ("[Web] @web\nweb/", "api/a.ts", None),
            ("^[Web pages][2] @web\r\n*.ts @ts\r\n", "a.ts", Some("@ts")),
            ("* @all\n[A]\n*.ts @a\na.ts @b\n[B]\n*.ts @c @all", "a.ts", Some("@all @b @c")),
            ("[Web] @old\n*.ts\n[Other]\n[WEB] @new\na.ts", "a.ts", Some("@new")),
            ("* @all\n!*.rb\n/a.rb @ruby\n[B]\n*.rb @b", "a.rb", Some("@b")),
            ("internal/a.md @in", "docs/internal/a.md", Some("@in")),
            ("/internal/a.md @in", "docs/internal/a.md", None),
            ("*.md @docs # ask @ann", "a.md", Some("@docs @ann")),
        ] {
            let found = CodeOwners::parse(text, Dialect::Gitlab, "").of(path);
            assert_eq!(found.as_deref(), owners, "{text} {path}");
        }
    }

    #[test]
    fn on_gitea_every_matching_regex_counts() {
        for (text, path, owners) in [
            (".* @all\nweb/.* web @all # and @ann", "web/x/a.ts", Some("@all @web")),
            ("web @web", "web/a.ts", None),
            ("web/.* @web", "api/web/a.ts", None),
            (r".*\\.go @go", "cmd/a.go", Some("@go")),
            (r".*\\.go @go", "cargo", None),
            ("!web/.* @rest", "api/a.ts", Some("@rest")),
            ("!web/.* @rest", "web/a.ts", None),
            (r"my\ docs/\#.* @docs", "my docs/#1", Some("@docs")),
            ("( @broken\n.*", "a", None),
        ] {
            let found = CodeOwners::parse(text, Dialect::Gitea, "").of(path);
            assert_eq!(found.as_deref(), owners, "{text} {path}");
        }
    }
}
