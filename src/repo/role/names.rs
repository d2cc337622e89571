//! What the name of a file or a folder says by itself.

use super::file_role::RoleKind::{self, BuildOutput, Example, Fixture, Test, Vendored};
use crate::parse::grammar::{self, Language};
use crate::source::{path, words};

/// Folders that package managers install into.
pub(super) const INSTALLED: &str = "node_modules site-packages";
/// Folders that a build makes, or that people keep their scratch files in.
const BUILT: &str =
    "dist build target out coverage tmp temp .git .venv venv generated .cache __pycache__";
const VENDORED: &str = "third_party third-party vendor vendored";
/// These also count as the last word of a name, as in `e2e-fixtures`.
const FIXTURES: &str = "fixture fixtures snapshots testdata testcases golden goldens";
const TESTS: &str = "tests e2e";

pub(super) fn of_folder(name: &str) -> Option<RoleKind> {
    let last_word = name.trim_matches('_').rsplit(['-', '_', '.']).next().unwrap_or(name);
    Some(match name {
        "test-data" | "test_data" | "test-cases" | "test_cases" => Fixture,
        "test" | "evals" | "__mocks__" => Test,
        "examples" => Example,
        _ if words::is_among(FIXTURES, last_word) => Fixture,
        _ if words::is_among(TESTS, last_word) => Test,
        _ if words::is_among(VENDORED, name.trim_start_matches('_')) => Vendored,
        _ if words::is_among(BUILT, name) => BuildOutput,
        _ => return None,
    })
}

/// Whether a path, as a text names it, passes through a folder that builds or installs make.
pub(crate) fn suggests_build_output(written: &str) -> bool {
    written.split('/').any(|part| words::is_among(BUILT, part) || words::is_among(INSTALLED, part))
}

/// The role that the file's language, or its usual test runner, gives such a name.
pub(super) fn of_file(file: &str) -> Option<RoleKind> {
    let (stem, extension) = path::file_name(file).rsplit_once('.')?;
    let has_part = |parts| stem.split('.').skip(1).any(|part| words::is_among(parts, part));
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    let is_test = match extension {
        "snap" | "golden" | "fixture" => return Some(Fixture),
        _ if has_part("min") => return Some(BuildOutput),
        _ if has_part("stories") => return Some(Example),
        "go" => stem.ends_with("_test"),
        "py" => {
            stem.starts_with("test_")
                || ends_with(&["_test"])
                || ["conftest", "tests"].contains(&stem)
        }
        "rs" => stem == "tests" || stem.starts_with("test_") || ends_with(&["_test", "_tests"]),
        "rb" | "lua" => stem.starts_with("test_") || ends_with(&["_test", "_spec"]),
        "java" | "kt" | "scala" | "cs" | "swift" | "php" => ends_with(&["Test", "Tests"]),
        _ => {
            (has_part("test spec test-d e2e") || stem.starts_with("test_") || ends_with(&["_test"]))
                && is_source_code(file)
        }
    };
    is_test.then_some(Test)
}

pub(crate) fn is_source_code(file: &str) -> bool {
    use Language::{Css, Html, Json, Markdown, Yaml};
    let language = grammar::language_of(file);
    language.is_some_and(|language| !matches!(language, Css | Html | Json | Markdown | Yaml))
        || matches!(path::extension(file), Some("proto" | "vue" | "svelte"))
}

/// The part of `Repo::holds_own_names` that the file's name settles, in any tree.
pub(in crate::repo) fn may_hold_own_names(file: &str) -> bool {
    is_source_code(file) && of_file(file).is_none()
}

/// Whether nothing in its path keeps a file from being the product's code, in any tree.
pub(in crate::repo) fn is_product_by_name(file: &str) -> bool {
    let is_other = |folder: &str| {
        of_folder(folder).is_some_and(|kind| kind != BuildOutput)
            || words::is_among(INSTALLED, folder)
    };
    may_hold_own_names(file)
        && !file.ends_with(".d.ts")
        && !path::parent(file).split('/').any(is_other)
}
