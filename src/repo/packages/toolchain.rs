//! The package managers and test runners that the repository uses.

use std::sync::OnceLock;

use super::listing::Listed;
use crate::parse::manifest::Runner;

use crate::repo::{Answer, Repo};
use crate::source::{path, words};

const PYTHON_MANAGERS: &[(&str, &str)] = &[
    ("uv", "uv.lock"),
    ("poetry", "poetry.lock"),
    ("pdm", "pdm.lock"),
    ("pipenv", "Pipfile.lock"),
];
/// Tools that do one job, each with its lock files. Test runners show in package.json instead.
const RIVALS: &[&[(&str, &str)]] = &[
    &[
        ("npm", "package-lock.json npm-shrinkwrap.json"),
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock bun.lockb"),
    ],
    PYTHON_MANAGERS,
    &[("jest", ""), ("vitest", ""), ("mocha", "")],
];

pub(crate) struct Toolchain<'a> {
    repo: &'a Repo<'a>,
    /// Each lock file with its tool.
    locks: Vec<(&'static str, &'a str)>,
    packages: OnceLock<Vec<Listed<'a>>>,
}

impl<'a> Toolchain<'a> {
    pub(crate) fn of(repo: &'a Repo<'a>) -> Self {
        let lock = |file: &'a str| {
            let name = path::file_name(file);
            let mut tools = RIVALS.iter().copied().flatten();
            Some((tools.find(|(_, locks)| words::is_among(locks, name))?.0, file))
        };
        let files = repo.tree.entries().iter().map(|entry| entry.path.as_str());
        let files = files.filter(|file| file.contains("lock") || file.contains("shrinkwrap"));
        let locks = files.filter_map(lock).collect();
        Self { repo, locks, packages: OnceLock::new() }
    }

    /// The tool that does `tool`'s job for `folder`, with the file that shows it. `None` if `tool`
    /// is used too, in that folder, above it or below it.
    pub(crate) fn rival_of(
        &self,
        tool: &str,
        folder: &str,
    ) -> Answer<Option<(&'static str, String)>> {
        let has = |rivals: &[(&str, &str)], tool: &str| rivals.iter().any(|rival| rival.0 == tool);
        let Some(rivals) = RIVALS.iter().find(|rivals| has(rivals, tool)) else { return Ok(None) };
        let is_above = |file: &str| path::is_within(folder, path::parent(file));
        let is_near = |file: &str| is_above(file) || path::is_within(file, folder);
        let (mut uses, mut unknown) = (Vec::new(), None);
        for &(name, file) in
            self.locks.iter().filter(|(name, file)| has(rivals, name) && is_near(file))
        {
            match self.repo.is_fixture_or_vendored(file) {
                Ok(is_foreign) => uses.extend((!is_foreign).then_some((name, file))),
                Err(cause) => unknown = unknown.or(Some(cause)),
            }
        }
        let packages = match has(PYTHON_MANAGERS, tool) {
            true => &[][..],
            false => self.packages.get_or_init(|| self.repo.manifests(Runner::Node)),
        };
        for (file, manifest) in packages.iter().filter(|(file, _)| is_near(file)) {
            match manifest {
                Ok(manifest) => {
                    let declared = rivals.iter().filter(|(name, locks)| match *locks {
                        "" => words::has_word(manifest.source.text(), name),
                        _ => manifest.package_manager.as_deref() == Some(name),
                    });
                    uses.extend(declared.map(|rival| (rival.0, file.as_str())));
                }
                Err(cause) => unknown = unknown.or_else(|| Some(cause.clone())),
            }
        }
        if uses.iter().any(|(name, _)| *name == tool) {
            return Ok(None);
        }
        if let Some(unknown) = unknown {
            return Err(unknown);
        }
        let above = uses.into_iter().filter(|(_, file)| is_above(file));
        let nearest = above.max_by_key(|(_, file)| path::parent(file).len());
        Ok(nearest.map(|(name, file)| (name, file.to_owned())))
    }
}

pub(crate) fn is_tool(word: &str) -> bool {
    RIVALS.iter().copied().flatten().any(|tool| tool.0 == word)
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
