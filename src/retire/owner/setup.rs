//! How a repository configures, pins and runs one tool.

use std::collections::{BTreeMap, BTreeSet};

use super::step::{self, Step};
use super::tool::Tool;
use super::{ignored, mentions, settings};
use crate::repo::ci::mentions::{Mention, Mentions};
use crate::repo::{Answer, Repo, Unknown};
use crate::retire::watch::{self, Watch, Watched, digest};
use crate::source::path;

/// How many steps that fall short are named in a refusal.
const MAX_STEPS_NAMED: usize = 3;

pub(crate) struct Setup {
    pub(crate) tool: Tool,
    /// The steps that run it, whether or not they block.
    pub(super) steps: Vec<Step>,
    /// What could not be read, and may hold more steps.
    pub(crate) unread: BTreeSet<Unknown>,
    /// In the order in which tombstones hash them.
    mentions: Vec<(Mention, mentions::Reach)>,
    /// The CI files that may hold more mentions.
    unknown_in_ci: BTreeSet<(String, Unknown)>,
    pub(super) settings: BTreeMap<String, settings::Settings>,
    versions: BTreeMap<String, Answer<String>>,
    versions_in_ci: BTreeMap<String, Answer<String>>,
    pub(super) ignored: ignored::Ignored,
}

impl Setup {
    /// `default_branch` is what the steps' filters of branches must let through.
    pub(crate) fn of(tool: Tool, repo: &Repo<'_>, default_branch: Option<&str>) -> Self {
        let (tree, Mentions { found, unknown: unknown_in_ci }) =
            (repo.tree, mentions::all(&tool, repo));
        let mut mentions = Vec::from_iter(found);
        mentions.sort_by_key(|step| (step.may_fail, !step.is_strict));
        let named = mentions.iter().flat_map(|step| {
            let files = mentions::named_files(step, &tool, tree).into_iter();
            files.map(|file| (file, Some(step.folder.clone())))
        });
        let settings = settings::all(&tool, repo, named.collect());
        let ci_files: BTreeSet<_> = mentions.iter().map(|step| step.file.as_str()).collect();
        let packages = tool.packages.as_deref();
        let versions =
            settings::versions(packages.map(|names| repo.pins(names)).unwrap_or_default());
        let versions_in_ci = settings::versions(
            packages.map(|names| repo.pins_in_ci(names, ci_files)).unwrap_or_default(),
        );
        let ignored = ignored::Ignored::of(&tool, repo);
        let reach = |step: Mention| (step.clone(), mentions::reach(&step, &tool, tree));
        let mentions = mentions.into_iter().map(reach).collect();
        let is_input = |place: &str| {
            let is_read = |file: &str| tool.files.is_match(file) && tree.get(file).is_some();
            settings.contains_key(place)
                || tool
                    .settings
                    .iter()
                    .any(|kind| kind.files.is_match(place) && kind.keys.is_empty())
                || tool.ignore_files.iter().any(|name| name == path::file_name(place))
                || is_read(place)
                || tree.below(place).iter().any(|entry| is_read(&entry.path))
        };
        let (steps, unread) = step::all(&tool, repo, &is_input, default_branch);
        Self {
            versions,
            versions_in_ci,
            ignored,
            settings,
            steps,
            unread,
            mentions,
            unknown_in_ci,
            tool,
        }
    }

    pub(crate) fn is_in_use(&self) -> bool {
        !self.settings.is_empty()
            || !self.steps.is_empty()
            || !self.mentions.is_empty()
            || self.tool.own_file.is_some()
    }

    pub(crate) fn reads(&self, file: &str) -> bool {
        self.tool.files.is_match(file)
    }

    /// The files that a trial leaves alone, such as the tool's own settings, are left to the backstop.
    fn needs_step(&self, file: &str) -> bool {
        self.reads(file) && !self.tool.leave.is_match(file)
    }

    /// The steps that plainly block, and may check `file`.
    pub(super) fn steps_for<'s>(&'s self, file: &str) -> impl Iterator<Item = &'s Step> {
        self.steps.iter().filter(move |step| step.doubt.is_none() && step.shortfall(file).is_none())
    }

    /// What a record holds of the steps that block on any of `files`.
    pub(crate) fn step_ids(&self, files: &[&str]) -> Vec<String> {
        let steps =
            files.iter().filter(|file| self.reads(file)).flat_map(|file| self.steps_for(file));
        let ids: BTreeSet<_> = steps.map(|step| &step.id).collect();
        ids.into_iter().cloned().collect()
    }

    /// Why the `recorded` steps no longer guard all of `files`.
    pub(crate) fn lapse(&self, recorded: &[String], files: &[&str]) -> Option<String> {
        let is_there =
            |id: &String| self.steps.iter().any(|step| step.doubt.is_none() && step.id == *id);
        let is_guarded = |file: &&str| {
            !self.needs_step(file) || self.steps_for(file).any(|step| recorded.contains(&step.id))
        };
        (!recorded.iter().all(is_there) || !files.iter().all(is_guarded)).then(|| {
            self.gaps(files).into_iter().next().unwrap_or_else(|| {
                format!("The steps that run {} are not those that were recorded.", self.tool.name)
            })
        })
    }

    /// Why CI may let a violation in one of `files` through, whatever the tool would say, and what
    /// to change.
    pub(crate) fn gaps(&self, files: &[&str]) -> Vec<String> {
        let name = &self.tool.name;
        let mut read = files.iter().filter(|file| self.needs_step(file));
        let Some(missed) = read.find(|file| self.steps_for(file).next().is_none()) else {
            return Vec::new();
        };
        let mut steps: Vec<_> =
            self.steps.iter().map(|step| (step.shortfall(missed), step)).collect();
        steps.sort_by_key(|(shortfall, _)| shortfall.is_some());
        let mut seen = BTreeSet::new();
        let told = steps.into_iter().filter(|(_, step)| seen.insert(step.describe())).filter_map(
            |(shortfall, step)| {
                Some(format!("{}, but {}.", step.describe(), step.doubt.clone().or(shortfall)?))
            },
        );
        let told: Vec<_> = told.take(MAX_STEPS_NAMED).collect();
        if !told.is_empty() {
            return told;
        }
        let unread = self.unread.first().and_then(|unknown| unknown.0.path.as_ref());
        let add = format!("Run {name} in a plain step that every pull request starts.");
        vec![match (unread, self.mentions.first()) {
            (Some(file), _) => {
                format!("Whether CI runs {name} is unknown, since {file} could not be read.")
            }
            (_, Some((step, _))) => format!(
                "{} leads to {name}, but in no way that is known to block. {add}",
                step.file
            ),
            _ => format!("No CI step is known to run {name}. {add}"),
        }]
    }

    /// A sentence about the first of `files` that the tool does not look at.
    pub(crate) fn blind_spot(&self, files: &[&str]) -> Option<String> {
        let name = &self.tool.name;
        files.iter().find_map(|file| match self.reads(file) {
            true => Some(format!("{} hides {file} from {name}.", self.ignored.by(file)?)),
            false => Some(format!("{name} does not read {file}, which the rule covers.")),
        })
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
            self.mentions.iter().filter(|pair| files.iter().any(|file| pair.1.holds(file)))
        {
            let Mention { may_fail, folder, words, is_strict, conditions, .. } = step;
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
