//! The package managers and test runners that the repository uses.

use std::sync::OnceLock;

use super::scripts::{Manifest, Runner};
use super::symbols::has_word;
use crate::source::{path, words};
use crate::tree::Tree;

/// Tools that do one job, each with its lock files. Test runners show in package.json instead.
const RIVALS: &[&[(&str, &str)]] = &[
    &[
        ("npm", "package-lock.json npm-shrinkwrap.json"),
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock bun.lockb"),
    ],
    &[
        ("uv", "uv.lock"),
        ("poetry", "poetry.lock"),
        ("pdm", "pdm.lock"),
        ("pipenv", "Pipfile.lock"),
    ],
    &[("jest", ""), ("vitest", ""), ("mocha", "")],
];

pub(crate) struct Toolchain<'a> {
    tree: &'a Tree,
    /// Each lock file with its tool.
    locks: Vec<(&'static str, &'a str)>,
    packages: OnceLock<Vec<Manifest>>,
}

impl<'a> Toolchain<'a> {
    pub(crate) fn of(tree: &'a Tree) -> Self {
        let files = tree.entries().iter().map(|entry| entry.path.as_str());
        let lock = |file: &'a str| {
            let name = path::file_name(file);
            let mut tools = RIVALS.iter().copied().flatten();
            Some((tools.find(|(_, locks)| words::is_among(locks, name))?.0, file))
        };
        let files = files.filter(|file| file.contains("lock") || file.contains("shrinkwrap"));
        Self {
            tree,
            locks: files.filter(|it| !path::is_sample(it)).filter_map(lock).collect(),
            packages: OnceLock::new(),
        }
    }

    /// The tool that does `tool`'s job for `folder`, with the file that shows it. `None` if `tool`
    /// is used too, in that folder, above it or below it.
    pub(crate) fn rival_of(&self, tool: &str, folder: &str) -> Option<(&'static str, &str)> {
        let rivals = RIVALS.iter().find(|rivals| rivals.iter().any(|it| it.0 == tool))?;
        let mut uses: Vec<(&'static str, &str)> = self.locks.clone();
        for manifest in self.packages.get_or_init(|| Manifest::all(self.tree, Runner::Node)) {
            let is_declared = |(name, locks): &&(&str, &str)| match *locks {
                "" => has_word(&manifest.text, name),
                _ => manifest.text.contains(&format!("\"packageManager\": \"{name}@")),
            };
            uses.extend(rivals.iter().filter(is_declared).map(|it| (it.0, manifest.path.as_str())));
        }
        uses.retain(|(name, _)| rivals.iter().any(|it| it.0 == *name));
        let is_above = |file: &str| path::is_within(folder, path::parent(file));
        if uses
            .iter()
            .any(|(name, file)| *name == tool && (is_above(file) || path::is_within(file, folder)))
        {
            return None;
        }
        uses.into_iter()
            .filter(|(_, file)| is_above(file))
            .max_by_key(|(_, file)| path::parent(file).len())
    }
}

pub(crate) fn is_tool(word: &str) -> bool {
    RIVALS.iter().copied().flatten().any(|it| it.0 == word)
}

/// The tool that a command works on this project with. Installing a named package, or running a
/// file, may be meant for anywhere.
pub(crate) fn tool_of(command: &[String]) -> Option<&str> {
    let words: Vec<_> = command.iter().map(String::as_str).collect();
    let is_global = words.iter().any(|word| matches!(*word, "-g" | "--global" | "global"));
    let plain: Vec<_> = words.into_iter().filter(|word| !word.starts_with('-')).collect();
    match plain[..] {
        _ if is_global => None,
        [runner @ ("jest" | "vitest" | "mocha"), ..]
        | ["npx", runner @ ("jest" | "vitest" | "mocha"), ..] => Some(runner),
        [tool @ ("npm" | "pnpm" | "yarn" | "bun"), "install" | "i" | "ci"]
        | [tool @ ("npm" | "pnpm" | "yarn"), "run" | "test" | "build" | "lint", ..]
        | [tool @ ("poetry" | "pdm" | "pipenv"), "install" | "run" | "sync" | "lock", ..]
        | [tool @ "uv", "sync" | "lock"] => Some(tool),
        _ => None,
    }
}
