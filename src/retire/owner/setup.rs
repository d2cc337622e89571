//! How a repository configures, pins and runs one tool.

use std::collections::{BTreeMap, BTreeSet};

use super::tool::Tool;
use super::{ci, ignored, settings};
use crate::repo::ci::{Step, Steps};
use crate::repo::{Answer, Repo, Unknown};
use crate::retire::watch::{self, Watch, Watched, digest};
use crate::rule::Remark;
use crate::source::path;

pub(crate) struct Setup {
    pub(crate) tool: Tool,
    /// Blocking steps come first, and of those the strict ones.
    steps: Vec<(Step, ci::Reach)>,
    /// The CI files that may hold more steps.
    unknown_in_ci: BTreeSet<(String, Unknown)>,
    pub(super) settings: BTreeMap<String, settings::Settings>,
    versions: BTreeMap<String, Answer<String>>,
    versions_in_ci: BTreeMap<String, Answer<String>>,
    pub(super) ignored: ignored::Ignored,
}

impl Setup {
    pub(crate) fn of(tool: Tool, repo: &Repo<'_>) -> Self {
        let (tree, Steps { found, unknown: unknown_in_ci }) = (repo.tree, ci::steps(&tool, repo));
        let mut steps = Vec::from_iter(found);
        steps.sort_by_key(|step| (step.may_fail, !step.is_strict));
        let named = steps.iter().flat_map(|step| {
            let files = ci::flags(step, &tool, tree).into_iter().filter_map(|flag| flag.file);
            files.map(|file| (file, Some(step.folder.clone())))
        });
        let settings = settings::all(&tool, repo, named.collect());
        let ci_files: BTreeSet<_> = steps.iter().map(|step| step.file.as_str()).collect();
        let packages = tool.packages.as_deref();
        let versions =
            settings::versions(packages.map(|names| repo.pins(names)).unwrap_or_default());
        let versions_in_ci = settings::versions(
            packages.map(|names| repo.pins_in_ci(names, ci_files)).unwrap_or_default(),
        );
        let ignored = ignored::Ignored::of(&tool, repo);
        let steps =
            steps.into_iter().map(|step| (step.clone(), ci::reach(&step, &tool, tree))).collect();
        Self { versions, versions_in_ci, ignored, settings, steps, unknown_in_ci, tool }
    }

    pub(crate) fn is_in_use(&self) -> bool {
        !self.settings.is_empty() || !self.steps.is_empty() || self.tool.own_file.is_some()
    }

    pub(crate) fn reads(&self, file: &str) -> bool {
        self.tool.files.is_match(file)
    }

    fn blocking_steps(&self, file: &str) -> impl Iterator<Item = &Step> {
        self.steps
            .iter()
            .filter(move |(step, reach)| !step.may_fail && reach.holds(file))
            .map(|pair| &pair.0)
    }

    /// The step whose flags count for `file`.
    pub(super) fn step_for(&self, file: &str) -> Option<&Step> {
        self.blocking_steps(file).next()
    }

    /// Why CI may let a violation in one of `files` through, whatever the tool would say.
    pub(crate) fn ci_warning(&self, files: &[&str]) -> Option<Remark> {
        let name = &self.tool.name;
        let Some(missed) = files.iter().find(|file| self.step_for(file).is_none()) else {
            let steps: Vec<_> = self.blocking_steps(files.first()?).collect();
            let gap = self
                .tool
                .ci
                .gaps
                .iter()
                .find(|gap| steps.iter().all(|step| gap.is_in(&step.words.join(" "))))?;
            return Some(Remark::warning(&format!(
                "The step that runs {name} in {} {}.",
                steps.first()?.file,
                gap.warning
            )));
        };
        if let Some((file, _)) = self.unknown_in_ci.first() {
            return Some(Remark::warning(&format!(
                "Whether CI runs {name} on {missed} is unknown, since not all that {file} runs could be read."
            )));
        }
        let absent = format!("{name} as a blocking step");
        Some(Remark::not_in_ci(&match self.steps.first().map(|pair| &pair.0) {
            None => format!("{absent}."),
            Some(step) if step.may_fail => {
                format!("{absent}: in {} it cannot fail a change.", step.file)
            }
            Some(step) => format!("{absent} on {missed}, though {} runs it elsewhere.", step.file),
        }))
    }

    /// All that the tool's verdict on `files` rests on, by `KIND PATH`.
    pub(crate) fn watch(&self, files: &[&str]) -> Watch {
        let folders: BTreeSet<_> =
            files.iter().flat_map(|file| path::ancestors(file)).chain([""]).collect();
        let mut watch = Watch::default();
        let applies = |settings: &&settings::Settings| {
            settings.folder.as_deref().is_none_or(|at| folders.contains(at))
        };
        let own =
            self.settings.iter().filter(|(_, settings)| !settings.is_linked && applies(settings));
        let mut pending: Vec<_> = own.map(|(file, _)| file).collect();
        while let Some(file) = pending.pop() {
            if let Some(settings) = self.settings.get(file)
                && watch.insert(Watched::Settings.key(file), settings.digest.clone())
            {
                pending.extend(&settings.links);
            }
        }
        for (file, version) in &self.versions {
            if folders
                .contains(path::parent(file).trim_end_matches("requirements").trim_end_matches('/'))
            {
                watch.insert(Watched::Version.key(file), version.clone());
            }
        }
        for (step, _) in
            self.steps.iter().filter(|pair| files.iter().any(|file| pair.1.holds(file)))
        {
            let Step { may_fail, folder, words, is_strict, conditions, .. } = step;
            let text = serde_json::json!([may_fail, folder, words, is_strict, conditions]);
            let known = watch.digests.entry(Watched::Ci.key(&step.file)).or_default();
            *known = digest(&format!("{known}{text}"));
            if let Some(version) = self.versions_in_ci.get(&step.file) {
                watch.insert(Watched::Version.key(&step.file), version.clone());
            }
        }
        for (file, unknown) in &self.unknown_in_ci {
            watch.insert(Watched::Ci.key(file), Err(unknown.clone()));
        }
        for (file, unknown) in &self.ignored.unknown {
            if folders.contains(path::parent(file)) {
                watch.insert(Watched::Ignore.key(file), Err(unknown.clone()));
            }
        }
        // Only what hides a file of the scope is watched, so most edits to `.gitignore` are not.
        for file in files.iter().filter(|file| self.reads(file)) {
            let hiding = self.ignored.by(file);
            watch.digests.extend(hiding.map(|ignore_file| {
                (Watched::Ignore.key(ignore_file), watch::HIDES_FILES.to_owned())
            }));
        }
        let is_skipped =
            |folder: &&str| self.tool.skips.iter().any(|name| name == path::file_name(folder));
        for folder in folders.into_iter().filter(is_skipped) {
            watch.insert(Watched::Folder.key(folder), Ok(watch::SKIPPED.to_owned()));
        }
        if let Some(file) = &self.tool.own_file {
            let parsed = crate::parse::data::parse_toml(file.source.text()).ok();
            let text = parsed.map(|document| document.to_json().to_string()).unwrap_or_default();
            watch.insert(Watched::Settings.key(&file.name), Ok(digest(&text)));
        }
        watch
    }
}
