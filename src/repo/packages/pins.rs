//! The files that pin a tool's version: lock files, manifests, version managers and CI.
//!
//! Retirement records hold what is found here. To find more or less changes their `watch`, and
//! reactivates their rules.

use std::collections::BTreeSet;

use regex::Regex;

use crate::finding::{Problem, ProblemKind};
use crate::repo::{Answer, Repo, Unknown};
use crate::source::Globs;
use crate::tree::{Kind, limits};

/// Each kind of file that pins versions, and how it writes that of the package `@`.
const PINS: &[(&[&str], &str)] = &[
    (
        &["{uv,poetry,pdm}.lock", "pylock.toml"],
        r#"(?m)^name = "(?<name>@)"\nversion = "(?<version>[^"]+)""#,
    ),
    (
        &[
            "{requirements,constraints}*.txt",
            "*-requirements.txt",
            "**/requirements/*.txt",
            "pyproject.toml",
            "tox.ini",
        ],
        r#"(?m)(?:^|["' ])(?<name>@) *==(?<version>[\w.]+)"#,
    ),
    (
        &["package-lock.json", "npm-shrinkwrap.json"],
        r#"node_modules/(?<name>@)": *\{\s*"version": *"(?<version>[^"]+)""#,
    ),
    (
        &["pnpm-lock.yaml", "bun.lock"],
        r#"(?m)(?:^  '?/?|\[")(?<name>@)[\x40/](?<version>\d[\w.-]*)"#,
    ),
    (&["yarn.lock"], r#"(?m)^"?(?<name>@)\x40.*\n +version:? "?(?<version>[\w.-]+)"#),
    (&["package.json"], r#""(?<name>@)": *"(?<version>[~^]?\d[^"]*)""#),
    (
        &["go.mod", ".tool-versions", "{,.}mise.toml"],
        r#"(?m)^\s*(?:require )?"?(?<name>@)"?[ =]+"?v?(?<version>\d[\w.-]*)"#,
    ),
];
/// `ruff==1.2`, `eslint@9` or `RUFF_VERSION: 1.2`.
const CI_PIN: &str = r#"(?im)(?:^|[^\w-])(?<name>@)(?: *[=<>~]=+ *|\x40|[_-]version[:="' ]+)v?(?<version>\d[\w.*-]*)"#;

#[derive(Debug)]
pub(crate) struct Pins {
    pub(crate) path: String,
    /// Each as `name version`. Never empty.
    pub(crate) versions: BTreeSet<String>,
}

impl Repo<'_> {
    /// Each file that pins a package whose name matches the regex `packages`, or that might.
    pub(crate) fn pins(&self, packages: &str) -> Vec<Answer<Pins>> {
        let of_kind = |(files, form): &(&[&str], &str)| {
            let globs = Globs::new(*files).unwrap_or_default();
            let files = self.tree.entries().iter().map(|entry| entry.path.as_str());
            self.pins_in(form, packages, files.filter(|file| globs.is_match(file)))
        };
        PINS.iter().flat_map(of_kind).collect()
    }

    /// The same among `files`, which are CI files or scripts.
    pub(crate) fn pins_in_ci<'f>(
        &self,
        packages: &str,
        files: impl IntoIterator<Item = &'f str>,
    ) -> Vec<Answer<Pins>> {
        self.pins_in(CI_PIN, packages, files.into_iter())
    }

    fn pins_in<'f>(
        &self,
        form: &str,
        packages: &str,
        files: impl Iterator<Item = &'f str>,
    ) -> Vec<Answer<Pins>> {
        // A symlink's target counts under its own name, if at all.
        let holds_text = |file: &&str| {
            self.tree.get(file).is_some_and(|entry| entry.is_file() || entry.kind == Kind::Sparse)
        };
        let mut files = files.filter(holds_text).peekable();
        if files.peek().is_none() {
            return Vec::new();
        }
        let regex = match Regex::new(&form.replace('@', packages)) {
            Ok(regex) => regex,
            Err(error) => {
                let message = format!(
                    "the versions of `{packages}` were not looked up: {error}. Fix that regex."
                );
                return vec![Err(Unknown(Problem::general(ProblemKind::Undetermined, message)))];
            }
        };
        let pins = |file: &str| -> Answer<Option<Pins>> {
            let Some(source) = self.text(file, limits::LOCKFILE)? else { return Ok(None) };
            let pin = |found: regex::Captures<'_>| {
                Some(format!(
                    "{} {}",
                    found.name("name")?.as_str(),
                    found.name("version")?.as_str()
                ))
            };
            let versions: BTreeSet<_> =
                regex.captures_iter(source.text()).filter_map(pin).collect();
            Ok((!versions.is_empty()).then(|| Pins { path: file.to_owned(), versions }))
        };
        files.filter_map(|file| pins(file).transpose()).collect()
    }
}
