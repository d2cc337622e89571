//! Runs a tool in a scratch copy in which some files are replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::ci;
use super::output::Diagnostic;
use super::setup::Setup;
use crate::repair::sandbox::{Failed, Sandbox};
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
    ) -> Result<Vec<Report>, String> {
        let mut placed = files.iter();
        let placed = placed.try_for_each(|(file, text)| self.sandbox.put(file, text.as_bytes()));
        let reports =
            placed.map_err(|error| error.to_string()).and_then(|()| self.ask(setup, asked));
        files
            .keys()
            .try_for_each(|file| self.sandbox.restore(file))
            .map_err(|error| error.to_string())?;
        reports
    }

    fn ask(&self, setup: &Setup, asked: &[&str]) -> Result<Vec<Report>, String> {
        let tool = &setup.tool;
        let homes = self.tree.entries().iter().filter(|entry| tool.run_in.is_match(&entry.path));
        let homes: BTreeSet<_> = homes.map(|entry| path::parent(&entry.path)).collect();
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for &file in asked {
            let home =
                path::ancestors(file).find(|folder| homes.contains(folder)).unwrap_or_default();
            groups.entry((home, setup.step_for(file))).or_default().push(file);
        }
        let mut reports: Vec<Report> = Vec::new();
        for ((home, step), files) in groups {
            let takes_files = ["{files}", "{folders}"]
                .iter()
                .any(|placeholder| tool.command.contains(placeholder));
            // One run of a whole workspace answers for its members.
            if !takes_files
                && files.iter().all(|file| reports.iter().any(|report| report.said.path == *file))
            {
                continue;
            }
            let flags = step.map(|step| ci::flags(step, tool, self.tree)).unwrap_or_default();
            let flags = flags.iter().map(|flag| {
                let file =
                    flag.file.as_ref().map(|file| format!("{}{file}", "../".repeat(depth(home))));
                quoted(&format!("{}{}", flag.text, file.unwrap_or_default()))
            });
            let command = tool.command.replace("{flags}", &flags.collect::<Vec<_>>().join(" "));
            let longest = files.iter().map(|file| file.len() + 5).max().unwrap_or(1);
            let size = if takes_files { (MAX_OPERAND_BYTES / longest).max(1) } else { files.len() };
            for chunk in files.chunks(size) {
                let operands = |files: BTreeSet<&str>| {
                    let local = files.iter().map(|file| file[home.len()..].trim_start_matches('/'));
                    local.map(|file| quoted(&format!("./{file}"))).collect::<Vec<_>>().join(" ")
                };
                let line = command
                    .replace(
                        "{folders}",
                        &operands(chunk.iter().map(|file| path::parent(file)).collect()),
                    )
                    .replace("{files}", &operands(chunk.iter().copied().collect()));
                let is_strict = step.is_some_and(|step| step.is_strict);
                reports.extend(self.run_once(setup, home, &line, is_strict)?);
            }
        }
        reports.sort_by(|a, b| a.said.cmp(&b.said));
        reports.dedup_by(|a, b| a.said == b.said);
        Ok(reports)
    }

    fn run_once(
        &self,
        setup: &Setup,
        home: &str,
        line: &str,
        is_strict: bool,
    ) -> Result<Vec<Report>, String> {
        let tool = &setup.tool;
        let copy = self.sandbox.folder();
        let scratch = copy.parent().unwrap_or(&copy).to_string_lossy();
        let env = tool
            .env
            .iter()
            .map(|variable| (&*variable.0, variable.1.replace("{scratch}", &scratch).into()));
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let programs = self.borrow(setup, home).into_iter().chain(std::env::split_paths(&usual));
        let search_path = std::env::join_paths(programs).ok().map(|folders| ("PATH", folders));
        let ran = self.sandbox.capture(line, home, search_path.into_iter().chain(env).collect());
        let said =
            tool.output.as_ref().map(|output| output.parse(&ran.printed)).unwrap_or_default();
        let is_mute = said.is_empty() && !tool.read_nothing.is_match(&ran.printed);
        if let Some(failed) = ran.failed.as_ref().filter(|_| is_mute || !ran.has_ended) {
            let reason = failed.reason.replace(line, &tool.command);
            return Err(describe(&Failed { output: failed.output.clone(), ..Failed::new(reason) }));
        }
        let report = |mut said: Diagnostic| {
            said.path = self.sandbox.locate(home, &said.path)?;
            Some(Report { fails: is_strict || said.is_error && ran.failed.is_some(), said })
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

fn depth(folder: &str) -> usize {
    folder.split('/').filter(|name| !name.is_empty()).count()
}

fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "/._-:=,".contains(c)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', ""))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
