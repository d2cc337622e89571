//! The glob that a rule's scope needs, to take in or leave out one kind of file.

use super::file_role::{Basis, FileRole, RoleKind};
use crate::source::path;

impl FileRole {
    /// A glob for `file`, which has this role, and for those that have it for the same reason.
    pub(crate) fn glob_of_kin(&self, file: &str) -> String {
        let anchored = |place: &str| format!("/{}", globset::escape(place));
        match self.basis {
            Basis::FileName => glob_of_name(path::file_name(file)),
            Basis::Convention | Basis::FolderName if path::is_within(file, &self.source) => {
                match self.kind {
                    RoleKind::BuildOutput | RoleKind::Vendored => anchored(&self.source),
                    _ => format!("{}/", globset::escape(path::file_name(&self.source))),
                }
            }
            _ => anchored(file),
        }
    }
}

/// A glob for `file` and its like, if it builds or maintains the product and is no part of it.
pub(crate) fn glob_of_tooling(file: &str) -> Option<String> {
    let found = lazy_regex::regex_find!(
        r"(?x) ^(?:scripts|hack|xtask|benches|benchmarks?|docs|\.github)/
        | (?:^|/)(?:build\.rs|magefile\.go|noxfile\.py|gulpfile\.js)$
        | ^(?:build\.go|setup\.py|[\w.-]+\.config\.[cm]?[jt]s)$",
        file
    )?;
    Some(format!("/{}", globset::escape(if found.ends_with('/') { found } else { file })))
}

fn glob_of_name(name: &str) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let endings = ["_test", "_tests", "_spec", "Test", "Tests"];
    match (stem.rsplit_once('.'), endings.into_iter().find(|ending| stem.ends_with(ending))) {
        _ if stem.starts_with("test_") => format!("test_*.{extension}"),
        (_, Some(ending)) => format!("*{ending}.{extension}"),
        (Some((_, last @ ("test" | "spec" | "test-d" | "e2e" | "stories" | "min"))), _) => {
            format!("*.{last}.*")
        }
        _ => globset::escape(name),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_is_known_by_the_mark_in_its_name() {
        for (name, expected) in [
            ("a_test.go", "*_test.go"),
            ("test_a.py", "test_*.py"),
            ("a.test.tsx", "*.test.*"),
            ("a.stories.ts", "*.stories.*"),
            ("CartTest.java", "*Test.java"),
            ("conftest.py", "conftest.py"),
        ] {
            assert_eq!(super::glob_of_name(name), expected);
        }
    }
}
