//! What can be run by name: npm scripts, make targets, just recipes, crates and Python entry points.

use std::collections::BTreeSet;

use crate::parse::data::{self, Node};
use crate::source::path;
use crate::tree::{Tree, limits};

pub(crate) use crate::parse::manifest::Runner;

impl Runner {
    pub(crate) fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["package.json"],
            Self::Make => &["Makefile", "makefile", "GNUmakefile"],
            Self::Just => &["justfile", "Justfile", ".justfile"],
            Self::Cargo => &["Cargo.toml"],
            Self::Python => &["pyproject.toml"],
        }
    }

    fn of(file: &str) -> Option<Self> {
        let all = [Self::Node, Self::Make, Self::Just, Self::Cargo, Self::Python];
        all.into_iter().find(|runner| runner.file_names().contains(&path::file_name(file)))
    }
}

#[derive(Default)]
pub(crate) struct Manifest {
    pub(crate) path: String,
    /// The package's own name.
    pub(crate) package: Option<String>,
    pub(crate) names: BTreeSet<String>,
    /// It can run names that its text does not show, or its text could not be read.
    pub(crate) is_open: bool,
    pub(crate) text: String,
    /// The files that it includes, as written.
    includes: Vec<String>,
    /// Make's pattern rules, as what stands before and after the `%`.
    patterns: Vec<(String, String)>,
}

impl Manifest {
    /// Every manifest of the runner, outside sample folders.
    pub(crate) fn all(tree: &Tree, runner: Runner) -> Vec<Self> {
        let text_of = |file: &str| match tree.resolve(file) {
            crate::tree::Found::Entry(entry) => tree.source(entry, limits::SETTINGS).ok(),
            _ => None,
        };
        let read = |file: &str| {
            let mut manifest = Self::read(file, text_of(file)?.text());
            let mut seen = BTreeSet::new();
            while let Some(include) = manifest.includes.pop() {
                let included = path::join(path::parent(file), &include);
                match included.filter(|_| seen.insert(include)).and_then(|it| text_of(&it)) {
                    Some(source) => manifest.add_recipes(runner, source.text()),
                    None => manifest.is_open = true,
                }
            }
            Some(manifest)
        };
        let files = tree.entries().iter().map(|entry| entry.path.as_str());
        let files = files.filter(|file| runner.file_names().contains(&path::file_name(file)));
        files.filter(|file| !path::is_sample(file)).filter_map(read).collect()
    }

    pub(crate) fn read(file: &str, text: &str) -> Self {
        let mut manifest = Self { path: file.to_owned(), text: text.to_owned(), ..Self::default() };
        let (document, package, tables): (_, &[&str], &[&[&str]]) = match Runner::of(file) {
            Some(Runner::Node) => (data::parse_json(text), &["name"], &[&["scripts"], &["bin"]]),
            Some(Runner::Cargo) => (data::parse_toml(text), &["package", "name"], &[]),
            Some(Runner::Python) => (
                data::parse_toml(text),
                &["project", "name"],
                &[
                    &["project", "scripts"],
                    &["project", "gui-scripts"],
                    &["tool", "poetry", "scripts"],
                    &["tool", "pdm", "scripts"],
                ],
            ),
            Some(runner) => {
                manifest.add_recipes(runner, text);
                return manifest;
            }
            None => return manifest,
        };
        let Ok(document) = document else { return Self { is_open: true, ..manifest } };
        let at = |keys: &[&str]| keys.iter().try_fold(&document, |node, key| node.get(key));
        manifest.package = at(package).and_then(Node::as_str).map(str::to_owned);
        let members = tables.iter().filter_map(|keys| at(keys)).flat_map(Node::members);
        manifest.names = members.map(|member| member.key.clone()).collect();
        if tables.is_empty() {
            manifest.names.extend(manifest.package.clone());
        }
        manifest
    }

    pub(crate) fn folder(&self) -> &str {
        path::parent(&self.path)
    }

    pub(crate) fn declares(&self, name: &str) -> bool {
        let fits = |(start, end): &(String, String)| name.starts_with(start) && name.ends_with(end);
        self.names.contains(name) || self.patterns.iter().any(fits)
    }

    fn add_recipes(&mut self, runner: Runner, text: &str) {
        let text = text.replace("\\\n", " ");
        let is_body = |line: &&str| {
            line.starts_with(['\t', '#']) || (runner == Runner::Just && line.starts_with(' '))
        };
        for line in text.lines().filter(|line| !is_body(line)) {
            let mut words = line.split_whitespace();
            let first = words.next().unwrap_or_default().trim_start_matches(['-', '@']);
            let head = line
                .split_once(':')
                .filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='));
            match (runner, first.trim_end_matches('?'), head) {
                (_, "include" | "sinclude" | "import", None) => {
                    self.includes
                        .extend(words.map(|word| word.trim_matches(['\'', '"']).to_owned()));
                }
                (Runner::Just, "alias" | "mod", None) => {
                    self.names.extend(words.next().map(str::to_owned))
                }
                (Runner::Just, "set", None) => self.is_open |= line.contains("fallback"),
                (Runner::Just, _, Some(_)) => {
                    self.names.extend(first.split(':').next().map(str::to_owned));
                }
                (Runner::Make, _, Some((targets, _))) if !targets.contains('=') => {
                    self.add_targets(targets)
                }
                (Runner::Make, ..) => self.is_open |= line.contains("$(eval"),
                _ => {}
            }
        }
    }

    fn add_targets(&mut self, targets: &str) {
        self.is_open |= targets.contains('$') || targets.trim() == ".DEFAULT";
        for target in targets.split_whitespace() {
            match target.split_once('%') {
                Some((start, end)) => self.patterns.push((start.to_owned(), end.to_owned())),
                None => drop(self.names.insert(target.to_owned())),
            }
        }
    }
}
