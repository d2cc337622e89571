//! The checks of the repository's own linters, which may spare it a rule.

use super::tool::{BannedName, Check, CheckKind, HoldsChecks, Tool};
use crate::repo::{Answer, Repo};
use crate::rule::RuleSet;
use crate::source::path;
use crate::tree::limits;

pub(crate) struct Catalogue(Vec<Tool>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct KnownCheck {
    pub(crate) tool: String,
    pub(crate) check: String,
    /// The settings in which it would be switched on.
    pub(crate) file: String,
    /// The list to which the name would be added, if the check is a list of forbidden names.
    pub(crate) ban: Option<String>,
}

impl Catalogue {
    pub(crate) fn of(set: &RuleSet) -> Self {
        Self(Tool::all(set).collect())
    }

    /// The check that asks for `edit` in `file`, or can ban its `name`. `edit` is written
    /// `BEFORE -> AFTER`. Of several linters, the one whose settings are nearest answers.
    pub(crate) fn check_for(
        &self,
        repo: &Repo<'_>,
        file: &str,
        edit: &str,
        name: Option<BannedName>,
    ) -> Answer<Option<KnownCheck>> {
        let fits = |check: &&Check| match &check.kind {
            CheckKind::Edit(regex) => regex.is_match(edit),
            CheckKind::Ban { names, .. } => name.is_some_and(|name| names.contains(&name)),
        };
        let tools = self.0.iter().filter(|tool| tool.files.is_match(file));
        let checks: Vec<_> =
            tools.filter_map(|tool| Some((tool, tool.checks.iter().find(fits)?))).collect();
        for folder in path::ancestors(file) {
            for (tool, check) in &checks {
                if let Some(file) = settings_in(tool, repo, folder)? {
                    let ban = match &check.kind {
                        CheckKind::Edit(_) => None,
                        CheckKind::Ban { key, .. } => Some(key.clone()),
                    };
                    let (tool, check) = (tool.name.clone(), check.name.clone());
                    return Ok(Some(KnownCheck { tool, check, file, ban }));
                }
            }
        }
        Ok(None)
    }
}

fn settings_in(tool: &Tool, repo: &Repo<'_>, folder: &str) -> Answer<Option<String>> {
    let files = repo.tree.below(folder).iter().map(|entry| entry.path.as_str());
    for file in files.filter(|file| path::parent(file) == folder) {
        let kind = tool.settings.iter().find(|kind| kind.files.is_match(file));
        let holds_checks = match kind.map(|kind| &kind.holds_checks) {
            None | Some(HoldsChecks::Never) => false,
            Some(HoldsChecks::Always) => true,
            Some(HoldsChecks::IfItMatches(regex)) => repo
                .text(file, limits::SETTINGS)?
                .is_some_and(|source| regex.is_match(source.text())),
        };
        if holds_checks {
            return Ok(Some(file.to_owned()));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::{BannedName, Catalogue, KnownCheck};
    use crate::repo::Repo;
    use crate::rule::RuleSet;
    use crate::scan::Snippets;
    use crate::store::Cache;

    #[test]
    fn a_check_is_offered_where_its_linter_is_configured() {
        let files = [
            ("pyproject.toml", "[tool.ruff.lint]"),
            ("plain/pyproject.toml", "[project]"),
            ("broken/pyproject.toml", "\0"),
            ("Cargo.toml", "[package]"),
            ("rust-toolchain", "stable"),
            ("linted/Cargo.toml", "[lints.clippy]"),
            ("web/biome.json", "{}"),
            ("web/old/.eslintrc.json", "{}"),
            ("web/new/.eslintignore", ""),
        ];
        let (tree, cache) = (Snippets::new(files).into_tree(), Cache::off());
        let (repo, catalogue) = (Repo::new(&tree, &cache), Catalogue::of(&RuleSet::default()));
        assert_eq!(catalogue.0.len(), crate::rule::built_in_owners().count());
        let import = Some(BannedName::Import);
        for (file, edit, name, expected) in [
            ("plain/a.py", "print($A) -> log($A)", None, "ruff T201 pyproject.toml"),
            (
                "a.py",
                "mock -> x",
                import,
                "ruff TID251 pyproject.toml lint.flake8-tidy-imports.banned-api",
            ),
            ("a.py", "mock -> x", None, ""),
            ("broken/a.py", "print($A) -> ", None, "unknown"),
            ("src/a.rs", "dbg!($A) -> $A", None, ""),
            ("linted/src/a.rs", "dbg!($A) -> $A", None, "clippy dbg_macro linted/Cargo.toml"),
            ("web/new/a.ts", "console.log($A) -> ", None, "biome noConsole web/biome.json"),
            (
                "web/old/a.ts",
                "console.log($A) -> ",
                None,
                "eslint no-console web/old/.eslintrc.json",
            ),
            ("a.go", "fmt.Println($A) -> ", None, ""),
        ] {
            let answer = match catalogue.check_for(&repo, file, edit, name) {
                Ok(Some(KnownCheck { tool, check, file, ban })) => {
                    format!("{tool} {check} {file} {}", ban.unwrap_or_default())
                }
                Ok(None) => String::new(),
                Err(_) => "unknown".to_owned(),
            };
            assert_eq!(answer.trim_end(), expected, "{file}");
        }
    }
}
