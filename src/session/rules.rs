//! Loads the rules that a run selects.

use std::path::PathBuf;

use jiff::civil::Date;

use super::project::canonical;
use super::{Failure, Project};

use crate::parse::grammar::Language;
use crate::rule::{self, DRAFT_DIR, Folder, LoadError, Loader, Rule, RuleSet};
use crate::store::Cache;
use crate::tree::{CONFIG_FILE, Tree};
use crate::{ledger, retire};

/// Which rules a run asks for. The default is those that the config selects.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    /// More folders of rule files.
    pub(crate) dirs: Vec<PathBuf>,
    /// Ids and globs, in place of the config's choice.
    pub(crate) select: Vec<String>,
    /// Only one file of this language will be reported on.
    pub(crate) language: Option<Language>,
    /// The packs that the config's choice takes in, unless it leaves them out.
    pub(crate) default_packs: &'static [&'static str],
    /// A rule file that does not load costs only itself. The caller has reported it.
    pub(crate) skips_broken: bool,
}

impl Selection {
    /// The config's choice, from the same folders.
    pub(crate) fn configured(&self) -> Self {
        Self { select: Vec::new(), ..self.clone() }
    }

    /// Every rule that `set` knows of, also those that are off.
    pub(crate) fn everything(&self, set: &RuleSet) -> Self {
        Self { select: set.known_ids.iter().cloned().collect(), ..self.clone() }
    }
}

impl Project {
    /// The selected rules as `check` would run them: a retired one whose owner has changed is in
    /// force again.
    pub(crate) fn load(&self, selection: &Selection) -> Result<RuleSet, Failure> {
        let mut set = self.load_from(Folder::Disk(&self.root), selection)?;
        self.absent_policy(&set)?.map_or(Ok(()), |error| Err(vec![error]))?;
        if set.rules.iter().any(|rule| rule.tombstone().is_some()) {
            let tree = Tree::work_tree(&self.root);
            if let Some(problem) = tree.problems().first() {
                return Err(Failure::new(
                    &problem.message,
                    "Without the files, it is unknown which retired rules run.",
                ));
            }
            self.reactivate(&mut set, selection, &tree, &Cache::off(), ledger::day(None))?;
        }
        Ok(set)
    }

    /// Puts the retired rules of `set` back in force whose owner has changed in `tree`. If that or a
    /// review needs the rules that `selection` leaves out, they are returned together with its own.
    pub(super) fn reactivate(
        &self,
        set: &mut RuleSet,
        selection: &Selection,
        tree: &Tree,
        cache: &Cache,
        today: Date,
    ) -> Result<Option<RuleSet>, Failure> {
        let is_part = !selection.select.is_empty() && retire::needs_all_rules(set);
        let all =
            is_part.then(|| self.load_from(Folder::Disk(&self.root), &self.widen(selection, set)?));
        let mut all = all.transpose()?;
        let mut sets: Vec<_> = all.iter_mut().chain([set]).collect();
        retire::reactivate(&mut sets, tree, cache, today)?;
        retire::backstop(&mut sets, tree, cache, today, None);
        Ok(all)
    }

    /// For a command that adds policy, and does not need the rest of it to be sound.
    pub(crate) fn ensure_policy_present(&self) -> Result<(), Failure> {
        let (set, _) = self.read_rules(Folder::Disk(&self.root), &Selection::default())?;
        self.absent_policy(&set)?.map_or(Ok(()), |error| Err(vec![error].into()))
    }

    /// One rule file, as an earlier commit had it.
    pub(crate) fn rule_of_text(&self, text: &str) -> Result<Rule, Failure> {
        rule::check_rule_text(text, &self.builtins).map_err(|errors| {
            Failure(
                errors
                    .into_iter()
                    .map(|error| LoadError::general(error.message, error.help))
                    .collect(),
            )
        })
    }

    /// The repository's settings with one rule alone, which may be a draft.
    pub(crate) fn load_one(&self, id: &str, dirs: &[PathBuf]) -> Result<RuleSet, Failure> {
        rule::check_id(id).map_err(|cause| Failure::new(cause, "Name one rule."))?;
        let mut selection =
            Selection { dirs: dirs.to_vec(), select: vec![id.to_owned()], ..Selection::default() };
        self.load(&selection).or_else(|failure| {
            if !self.has(DRAFT_DIR) {
                return Err(failure);
            }
            let drafts = self.root.folder.join(DRAFT_DIR);
            if !self.keeps(&drafts) {
                let message =
                    format!("{DRAFT_DIR} is a symlink that leads outside the root, or into .git");
                return Err(Failure::new(message, "Name the real folder with --rules."));
            }
            selection.dirs.push(drafts);
            self.load(&selection)
        })
    }

    /// The rules that the config selects, together with the `selected` ones.
    pub(super) fn widen(
        &self,
        selection: &Selection,
        selected: &RuleSet,
    ) -> Result<Selection, Failure> {
        let mut all = selection.configured();
        if !selection.select.is_empty() {
            let configured = self.load_from(Folder::Disk(&self.root), &all)?;
            let rules = configured.rules.iter().chain(&selected.rules);
            all.select = rules.map(|rule| rule.id.clone()).collect();
        }
        Ok(all)
    }

    /// The rules as their files have them.
    pub(super) fn load_from(
        &self,
        folder: Folder<'_>,
        selection: &Selection,
    ) -> Result<RuleSet, Failure> {
        let (set, mut errors) = self.read_rules(folder, selection)?;
        let is_in_config = |error: &LoadError| error.is_in(CONFIG_FILE);
        if errors.is_empty() || selection.skips_broken && !errors.iter().any(is_in_config) {
            return Ok(set);
        }
        // Absent files may be the cause of the other errors.
        if let (Folder::Disk(_), Ok(Some(absent))) = (folder, self.absent_policy(&set)) {
            errors.insert(0, absent);
        }
        Err(errors.into())
    }

    pub(super) fn read_rules(
        &self,
        folder: Folder<'_>,
        selection: &Selection,
    ) -> Result<(RuleSet, Vec<LoadError>), Failure> {
        let extra_dirs =
            selection.dirs.iter().map(|dir| canonical(dir)).collect::<Result<Vec<_>, _>>()?;
        let loader = Loader {
            root: &self.root,
            builtins: &self.builtins,
            extra_dirs: &extra_dirs,
            select: &selection.select,
            language: selection.language,
            default_packs: selection.default_packs,
        };
        Ok(loader.load(folder))
    }
}

pub(crate) fn rule_named<'a>(set: &'a RuleSet, id: &str) -> Result<&'a Rule, Failure> {
    set.get(id).ok_or_else(|| {
        Failure::new(format!("there is no rule `{id}`"), "`goldsweep rules --all` lists them.")
    })
}
