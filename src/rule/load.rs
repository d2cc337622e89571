//! Turns a repository's config and rule files into a rule set, and all that is wrong with them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::discover::{self, Files};
use super::lock::Lock;
use super::read::Parsed;
use super::select::{self, Selection, Selector};
use super::{DRAFT_DIR, Exemption, Folder, RULE_DIR, Rule, RuleSet, Settings, SourceFile};
use crate::matcher::Builtins;
use crate::parse::fields::{ConfigError, ConfigErrors};
use crate::parse::grammar::Language;
use crate::source::{RelPath, Span, words};
use crate::tree::Root;

/// A fault of the config, of a rule file or of the selection.
#[derive(Debug)]
pub(crate) struct LoadError {
    pub(crate) location: Option<Box<(SourceFile, Span)>>,
    pub(crate) message: String,
    pub(crate) help: String,
}

impl LoadError {
    pub(crate) fn general(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { location: None, message: message.into(), help: help.into() }
    }

    pub(crate) fn is_in(&self, name: &str) -> bool {
        self.location.as_deref().is_some_and(|(file, _)| file.name == name)
    }

    pub(crate) fn all_in(file: &SourceFile, faults: ConfigErrors) -> Vec<Self> {
        let location = |ConfigError { span, message, help }| Self {
            location: Some(Box::new((file.clone(), span))),
            message,
            help,
        };
        faults.into_vec().into_iter().map(location).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) root: &'a Root,
    pub(crate) builtins: &'a Builtins,
    /// `--rules`, as absolute paths.
    pub(crate) extra_dirs: &'a [PathBuf],
    /// `--select`.
    pub(crate) select: &'a [String],
    /// Only one file of this language will be reported on, so other syntax rules need no compiling.
    pub(crate) language: Option<Language>,
    /// The packs that run though the config does not name them.
    pub(crate) default_packs: &'a [&'a str],
}

impl Loader<'_> {
    /// The rules that load, and what is wrong with the rest.
    pub(crate) fn load(&self, folder: Folder<'_>) -> (RuleSet, Vec<LoadError>) {
        let mut errors = Vec::new();
        let config_faults = ConfigErrors::default();
        let config = folder.config().and_then(|file| file.map_err(|error| errors.push(error)).ok());
        let settings =
            config.map_or_else(Settings::default, |file| Settings::read(file, &config_faults));

        let (rule_dirs, files) = self.discover(folder, &settings, &config_faults);
        let files: Vec<_> = files
            .into_iter()
            .filter_map(|file| file.map_err(|error| errors.push(error)).ok())
            .collect();
        let owner_files = folder.rule_files(super::OWNER_DIR).into_iter().flatten();
        let owner_files =
            owner_files.filter_map(|file| file.map_err(|error| errors.push(error)).ok()).collect();
        let file_count = files.len();
        let parsed = in_parallel(
            files,
            |file| file,
            |file, faults| Parsed::new(file.clone(), faults),
            &mut errors,
        );
        errors.extend(duplicate_ids(&parsed));
        // A file that did not parse may hold the rule that a name means.
        if parsed.len() == file_count {
            self.check_names(&settings, &parsed, &config_faults, &mut errors);
        }
        if let Some(config) = &settings.file {
            errors.extend(LoadError::all_in(config, config_faults));
        }

        let selection = Selection::new(&settings, self.select, self.default_packs);
        let selected = parsed
            .iter()
            .filter(|rule| {
                selection.includes(rule)
                    && self.language.is_none_or(|language| rule.may_read(language))
            })
            .collect();
        let mut rules = in_parallel(
            selected,
            |rule| &rule.file,
            |rule, faults| rule.compile(self.builtins, faults),
            &mut errors,
        );
        errors.sort_by_key(|error| {
            error.location.as_deref().map(|(file, span)| (file.name.clone(), span.start))
        });

        apply_overrides(&settings, &parsed, &mut rules);
        rules.sort_by(|a, b| a.id.cmp(&b.id));
        rules.dedup_by(|a, b| a.id == b.id);
        let known_ids =
            parsed.iter().flat_map(|rule| rule.aliases.iter().chain([&rule.id])).cloned().collect();
        let asked = Selection::new(&settings, self.select, &[]);
        let unasked =
            parsed.iter().filter(|rule| selection.includes(rule) && !asked.includes(rule));
        let unasked = unasked.map(|rule| rule.id.clone()).collect();
        let set = RuleSet {
            unasked,
            settings,
            rules,
            known_ids,
            owner_files,
            rule_dirs,
            // No verdict on the code rests on the lock, so only `packs` reports its faults.
            copies: Lock::load(folder).unwrap_or_default().paths().collect(),
            asked_for: self.select.to_vec(),
        };
        (set, errors)
    }

    fn discover(
        &self,
        folder: Folder<'_>,
        settings: &Settings,
        config_faults: &ConfigErrors,
    ) -> (Vec<String>, Files) {
        let mut dirs = vec![RULE_DIR.to_owned()];
        let mut files: Files = discover::built_in().map(Ok).collect();
        files.extend(folder.rule_files(RULE_DIR).into_iter().flatten());
        for dir in &settings.rule_dirs {
            match folder.rule_files(&dir.name) {
                Some(found) => files.extend(found),
                None => config_faults.add(
                    dir.span.clone(),
                    format!("there is no folder `{}`", dir.name),
                    "Create it, or remove it from `rule_dirs`.",
                ),
            }
            dirs.push(dir.name.clone());
        }
        for dir in self.extra_dirs {
            let inside = dir
                .strip_prefix(&self.root.folder)
                .ok()
                .map(|inside| RelPath::from_native(inside).to_string());
            match (folder, &inside) {
                (Folder::Stored(_), Some(inside)) => files.extend(folder.rule_files(inside).into_iter().flatten()),
                _ => match discover::on_disk(dir, &self.root.folder, dir.starts_with(&self.root.folder)).filter(|found| !found.is_empty()) {
                    Some(found) => files.extend(found),
                    None => files.push(Err(LoadError::general(
                        format!("--rules {} holds no .toml rule file", dir.display()),
                        "Name a folder of rule files. `goldsweep import` converts ast-grep's YAML rules.",
                    ))),
                },
            }
            dirs.extend(inside);
        }
        // Folders may overlap.
        let mut seen = HashSet::new();
        files.retain(|file| {
            file.as_ref().map_or(true, |file| seen.insert((file.is_built_in, file.name.clone())))
        });
        (dirs, files)
    }

    /// A name that matches no rule would silently select, ignore or change nothing.
    fn check_names(
        &self,
        settings: &Settings,
        rules: &[Parsed],
        config_faults: &ConfigErrors,
        errors: &mut Vec<LoadError>,
    ) {
        let help_if_unknown = |name: &str| {
            let selector = Selector::new(name);
            let is_known = rules.iter().any(|rule| selector.matches(&rule.id, &rule.aliases));
            let close = || select::meant(name, rules.iter().map(|rule| rule.id.as_str()));
            (!is_known).then(|| {
                if self.root.folder.join(DRAFT_DIR).join(format!("{name}.toml")).is_file() {
                    return format!("It is a draft: add `--rules {DRAFT_DIR}`.");
                }
                close().map_or("`goldsweep rules --all` lists the rules.".to_owned(), |id| {
                    format!("Did you mean `{id}`?")
                })
            })
        };
        for flag in self.select {
            errors.extend(
                help_if_unknown(flag)
                    .map(|help| LoadError::general(format!("`{flag}` matches no rule"), help)),
            );
        }
        let overridden = settings.overrides.iter().map(|change| &change.rules);
        for named in settings.select.iter().flatten().chain(&settings.ignore).chain(overridden) {
            if let Some(help) = help_if_unknown(&named.name) {
                config_faults.add(
                    named.span.clone(),
                    format!("`{}` matches no rule", named.name),
                    help,
                );
            }
        }
        let packs: BTreeSet<_> = rules.iter().filter_map(|rule| rule.file.pack()).collect();
        for named in settings.packs.iter().filter(|named| !packs.contains(named.name.as_str())) {
            config_faults.add(
                named.span.clone(),
                format!("there is no pack `{}`", named.name),
                words::suggest(&named.name, packs.iter().copied()),
            );
        }
    }
}

/// The rule in one file, whatever other rules there are. `path` is absolute.
pub(crate) fn load_file(
    path: &Path,
    root: &Path,
    builtins: &Builtins,
) -> Result<Rule, Vec<LoadError>> {
    let no_file =
        || LoadError::general(format!("{} is not a file", path.display()), "Name one rule file.");
    let files = path.is_file().then(|| discover::on_disk(path, root, false)).flatten();
    let file = files.and_then(|mut files| files.pop()).unwrap_or_else(|| Err(no_file()));
    compile_file(file.map_err(|error| vec![error])?, builtins)
}

pub(crate) fn compile_file(file: SourceFile, builtins: &Builtins) -> Result<Rule, Vec<LoadError>> {
    let mut errors = Vec::new();
    let mut rules = in_parallel(
        vec![file],
        |file| file,
        |file, faults| Parsed::new(file.clone(), faults)?.compile(builtins, faults),
        &mut errors,
    );
    rules.pop().filter(|_| errors.is_empty()).ok_or(errors)
}

impl RuleSet {
    /// The rule folders inside the root.
    pub(crate) fn rule_dirs(&self) -> &[String] {
        &self.rule_dirs
    }
}

fn in_parallel<I: Send + Sync, O: Send>(
    inputs: Vec<I>,
    file_of: impl Fn(&I) -> &SourceFile + Sync,
    read: impl Fn(&I, &ConfigErrors) -> Option<O> + Sync,
    errors: &mut Vec<LoadError>,
) -> Vec<O> {
    let read = |input| {
        let faults = ConfigErrors::default();
        let output =
            crate::matcher::CheckError::on_panic(|| Ok(read(input, &faults))).ok().flatten();
        if output.is_none() && faults.is_empty() {
            faults.add(
                0..0,
                "goldsweep failed internally on this rule",
                "Please report it; removing the file gets past it.",
            );
        }
        (output, LoadError::all_in(file_of(input), faults))
    };
    let (outputs, failures): (Vec<_>, Vec<_>) = inputs.par_iter().map(read).unzip();
    errors.extend(failures.into_iter().flatten());
    outputs.into_iter().flatten().collect()
}

fn duplicate_ids(rules: &[Parsed]) -> Vec<LoadError> {
    let mut holders: HashMap<&str, &SourceFile> = HashMap::new();
    let mut errors = Vec::new();
    for rule in rules {
        for id in rule.aliases.iter().chain([&rule.id]) {
            let Some(first) = holders.insert(id, &rule.file) else { continue };
            let (holder, help) = if first.is_built_in {
                (
                    "a built-in rule",
                    format!(
                        "Choose another id. To change the built-in rule, add `[rules.\"{id}\"]` to goldsweep.toml."
                    ),
                )
            } else {
                (first.name.as_str(), "Give one of them another `id`.".to_owned())
            };
            let location = Some(Box::new((rule.file.clone(), rule.id_span.clone())));
            errors.push(LoadError {
                location,
                message: format!("the id `{id}` is already taken by {holder}"),
                help,
            });
        }
    }
    errors
}

fn apply_overrides(settings: &Settings, all: &[Parsed], rules: &mut [Rule]) {
    for change in &settings.overrides {
        let selector = Selector::new(&change.rules.name);
        let named = all.iter().filter(|rule| selector.matches(&rule.id, &rule.aliases)).count();
        let selected = rules.iter_mut().filter(|rule| selector.matches(&rule.id, &rule.aliases));
        let selected: Vec<_> = selected.collect();
        let serves_unselected = selected.len() < named;
        for rule in selected {
            rule.severity = change.severity.unwrap_or(rule.severity);
            rule.status = change.status.unwrap_or(rule.status);
            rule.takes_allows = change.takes_allows.unwrap_or(rule.takes_allows);
            if let Some(files) = &change.files {
                rule.scope.files = files.clone();
            }
            rule.scope.exclude.extend(change.exclude.clone());
            rule.exemptions.extend(
                change
                    .exemptions
                    .iter()
                    .map(|exemption| Exemption { serves_unselected, ..exemption.clone() }),
            );
        }
    }
}
