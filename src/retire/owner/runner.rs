//! Runs a tool in a scratch copy in which some files are replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::answer::Answer;
use super::mentions;
use super::output::Diagnostic;
use super::setup::Setup;
use super::step::Step;
use crate::repair::sandbox::{Failed, Sandbox};
use crate::repo::ci::Word;
use crate::rule::SweepSettings;
use crate::source::{path, words};
use crate::tree::Tree;

/// A command line must fit the shell's one argument.
const MAX_OPERAND_BYTES: usize = if cfg!(windows) { 6000 } else { 100_000 };

pub(super) struct ToolRunner<'a> {
    tree: &'a Tree,
    sandbox: Sandbox<'a>,
}

/// A diagnostic at a root-relative path.
pub(super) struct Report {
    pub(super) said: Diagnostic,
    /// It would fail CI.
    pub(super) fails: bool,
    /// The ids of the steps that it would fail.
    pub(super) steps: Vec<String>,
    /// The tool rewrote the file, so the line may have moved.
    pub(super) is_moved: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The tool is asked about just these files, and fixes nothing. That is quick.
    Direct,
    /// It runs as each blocking step does: in that folder, with those operands and flags.
    AsInCi,
}

fn describe(failed: &Failed) -> String {
    let output = words::one_line(&failed.output, 400);
    format!(
        "{}{}{output}",
        words::one_line(&failed.reason, 200),
        if output.is_empty() { "" } else { ": " }
    )
}

impl<'a> ToolRunner<'a> {
    pub(super) fn new(tree: &'a Tree, settings: &SweepSettings) -> Result<Self, String> {
        let sandbox = Sandbox::new(tree, settings.timeout).map_err(|error| error.to_string())?;
        sandbox.hold(&BTreeMap::new()).map_err(|error| error.to_string())?;
        settings
            .setup
            .iter()
            .try_for_each(|line| sandbox.run(line))
            .map_err(|failed| describe(&failed))?;
        Ok(Self { tree, sandbox })
    }

    /// What the tool says of `asked` while `files` stand in the copy.
    pub(super) fn run(
        &self,
        setup: &Setup,
        files: &BTreeMap<String, String>,
        asked: &[&str],
        mode: Mode,
    ) -> Result<Vec<Report>, Answer> {
        let tool = &setup.tool;
        let homes = self.tree.entries().iter().filter(|entry| tool.run_in.is_match(&entry.path));
        let homes: BTreeSet<_> = homes.map(|entry| path::parent(&entry.path)).collect();
        let takes_files = ["{files}", "{folders}"].iter().any(|name| tool.command.contains(name));
        let follows_ci = tool.ci.run.is_some() && (mode == Mode::AsInCi || !takes_files);
        let mut groups: BTreeMap<_, (Option<&Step>, Vec<&str>)> = BTreeMap::new();
        for &file in asked {
            let home =
                path::ancestors(file).find(|folder| homes.contains(folder)).unwrap_or_default();
            let mut steps: Vec<_> = setup.steps_for(file).map(Some).collect();
            steps.extend(steps.is_empty().then_some(None));
            for step in steps {
                let folder = step.filter(|_| follows_ci).map_or(home, |step| &step.run.folder);
                let group =
                    groups.entry((folder, step.map(|step| &step.id))).or_insert((step, Vec::new()));
                group.1.extend((group.1.last() != Some(&file)).then_some(file));
            }
        }
        let (mut reports, mut failure): (Vec<Report>, _) = (Vec::new(), None);
        for ((folder, _), (step, asked)) in groups {
            // One run of a whole workspace answers for its members.
            let is_answered = |file: &&str| reports.iter().any(|report| report.said.path == *file);
            if step.is_none() && !takes_files && asked.iter().all(is_answered) {
                continue;
            }
            let command = match step.zip(tool.ci.run.as_ref()).filter(|_| follows_ci) {
                Some((step, run)) => {
                    let arguments: Vec<_> = step.arguments.iter().map(spelt).collect();
                    run.replace("{arguments}", &arguments.join(" "))
                        + if step.run.takes_files { " {files}" } else { "" }
                }
                None => tool.command.replace("{flags}", &self.flags(step, folder)),
            };
            match self.holding(files, mode, || self.ask(setup, step, folder, &command, &asked)) {
                Ok(said) => reports.extend(said),
                Err(why) => failure = failure.or(Some(why)),
            }
        }
        reports.sort_by(|a, b| a.said.cmp(&b.said).then(b.fails.cmp(&a.fails)));
        reports.dedup_by(|later, kept| {
            let is_same = later.said == kept.said;
            if is_same {
                kept.steps.append(&mut later.steps);
            }
            is_same
        });
        failure.map_or(Ok(reports), Err)
    }

    /// Puts `files` into the copy for as long as `ask` takes.
    fn holding(
        &self,
        files: &BTreeMap<String, String>,
        mode: Mode,
        ask: impl FnOnce() -> Result<Vec<Report>, Answer>,
    ) -> Result<Vec<Report>, Answer> {
        let placed =
            files.iter().try_for_each(|(file, text)| self.sandbox.put(file, text.as_bytes()));
        let mut reports =
            placed.map_err(|error| Answer::Failed(error.to_string())).and_then(|()| ask());
        for same_file in
            reports.iter_mut().flat_map(|all| all.chunk_by_mut(|a, b| a.said.path == b.said.path))
        {
            let file = same_file[0].said.path.as_str();
            let is_moved = files.get(file).is_some_and(|text| {
                self.sandbox.read(&file.into()).is_some_and(|now| now != text.as_bytes())
            });
            same_file.iter_mut().for_each(|report| report.is_moved = is_moved);
        }
        files
            .keys()
            .try_for_each(|file| self.sandbox.restore(file))
            .map_err(|error| Answer::Failed(error.to_string()))?;
        if mode == Mode::AsInCi {
            // It may have fixed any file.
            self.sandbox
                .hold(&BTreeMap::new())
                .map_err(|error| Answer::Failed(error.to_string()))?;
        }
        reports
    }

    /// The step's flags, for a run in `folder`.
    fn flags(&self, step: Option<&Step>, folder: &str) -> String {
        let Some(step) = step else { return String::new() };
        let flag = |word: &Word| match mentions::file_in(&word.text, &step.run.folder, self.tree) {
            Some((lead, file)) => quoted(&format!("{lead}{}", way(folder, &file))),
            None => quoted(&word.text),
        };
        step.flags.iter().map(flag).collect::<Vec<_>>().join(" ")
    }

    fn ask(
        &self,
        setup: &Setup,
        step: Option<&Step>,
        folder: &str,
        command: &str,
        files: &[&str],
    ) -> Result<Vec<Report>, Answer> {
        let takes_files = command.contains("{files}") || command.contains("{folders}");
        let longest = files.iter().map(|file| file.len() + 12).max().unwrap_or(1);
        let size = if takes_files { MAX_OPERAND_BYTES / longest } else { files.len() };
        let mut reports = Vec::new();
        for chunk in files.chunks(size.max(1)) {
            let operands = |places: BTreeSet<&str>, tail: &str| {
                let local =
                    places.iter().map(|place| quoted(&format!("{}{tail}", way(folder, place))));
                local.collect::<Vec<_>>().join(" ")
            };
            let folders = || chunk.iter().map(|file| path::parent(file)).collect();
            let line = command
                .replace("{folders}/...", &operands(folders(), "/..."))
                .replace("{folders}", &operands(folders(), ""))
                .replace("{files}", &operands(chunk.iter().copied().collect(), ""));
            reports.extend(self.run_once(setup, step, folder, (command, &line))?);
        }
        Ok(reports)
    }

    /// `line` is `command` with its files.
    fn run_once(
        &self,
        setup: &Setup,
        step: Option<&Step>,
        home: &str,
        (command, line): (&str, &str),
    ) -> Result<Vec<Report>, Answer> {
        let tool = &setup.tool;
        let copy = self.sandbox.folder();
        let scratch = copy.parent().unwrap_or(&copy).to_string_lossy();
        let of_step = step.iter().flat_map(|step| &step.variables);
        let env = of_step
            .chain(&tool.env)
            .map(|(name, value)| (&**name, value.replace("{scratch}", &scratch).into()));
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let programs = self.borrow(setup, home).into_iter().chain(std::env::split_paths(&usual));
        let search_path = std::env::join_paths(programs).ok().map(|folders| ("PATH", folders));
        let ran = self.sandbox.capture(line, home, search_path.into_iter().chain(env).collect());
        if let Some((_, why)) = tool.doubtful.iter().find(|(when, _)| when.is_match(&ran.printed)) {
            return Err(Answer::Misses(why.clone()));
        }
        let said =
            tool.output.as_ref().map(|output| output.parse(&ran.printed)).unwrap_or_default();
        let is_mute = said.is_empty() && !tool.read_nothing.is_match(&ran.printed);
        if let Some(failed) = ran.failed.as_ref().filter(|_| is_mute || !ran.has_ended) {
            let reason = failed.reason.replace(line, command);
            let failed = Failed { output: failed.output.clone(), ..Failed::new(reason) };
            return Err(Answer::Failed(describe(&failed)));
        }
        let is_strict = step.is_some_and(|step| step.is_strict);
        let report = |mut said: Diagnostic| {
            // A tool may name files from the folder of a manifest that a flag gives it.
            let flags = step.iter().flat_map(|step| &step.flags);
            let given = flags.filter_map(|flag| mentions::file_in(&flag.text, home, self.tree));
            let mut starts = std::iter::once(home.to_owned())
                .chain(given.map(|(_, file)| path::parent(&file).to_owned()));
            said.path = starts.find_map(|start| self.sandbox.locate(&start, &said.path))?;
            let fails = ran.failed.is_some() && (said.is_error || is_strict && said.is_warning);
            let steps = Vec::from_iter(step.filter(|_| fails).map(|step| step.id.clone()));
            Some(Report { fails, steps, is_moved: false, said })
        };
        Ok(said.into_iter().filter_map(report).collect())
    }

    /// Links the checkout's installed packages into the copy, unless `setup` has installed some.
    /// Returns the folders of their programs.
    fn borrow(&self, setup: &Setup, home: &str) -> Vec<PathBuf> {
        let mut programs = Vec::new();
        let manifests = self.tree.entries().iter().map(|entry| entry.path.as_str());
        let packages =
            manifests.filter(|file| path::file_name(file) == "package.json").map(path::parent);
        let near: Vec<_> = std::iter::once(home).chain(path::ancestors(home)).collect();
        for installed in &setup.tool.installed_in {
            let top = installed.split('/').next().unwrap_or(installed);
            for folder in near.iter().copied().chain(packages.clone()) {
                path::join(folder, top).inspect(|installed| self.sandbox.borrow(installed));
            }
            let folders = near.iter().filter_map(|folder| path::join(folder, installed));
            programs.extend(folders.map(|folder| self.sandbox.folder().join(folder)));
        }
        programs
    }
}

/// The relative path from `folder` to `place`.
fn way(folder: &str, place: &str) -> String {
    let mut above = std::iter::once(folder).chain(path::ancestors(folder)).enumerate();
    let (steps, shared) = above.find(|above| path::is_within(place, above.1)).unwrap_or_default();
    let way = format!("./{}{}", "../".repeat(steps), place[shared.len()..].trim_start_matches('/'));
    way.trim_end_matches('/').to_owned()
}

/// A glob that CI leaves to the shell is left to it here.
fn spelt(word: &Word) -> String {
    let is_plain = word.text.chars().all(|c| c.is_alphanumeric() || "/._-*?[]{},".contains(c));
    if word.is_glob && is_plain { word.text.clone() } else { quoted(&word.text) }
}

fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/._-:=,".contains(c)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', ""))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
