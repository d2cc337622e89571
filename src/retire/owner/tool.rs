//! A linter or compiler that can own a rule, as its file under `rules/owners/` describes it.

use regex::Regex;

use super::cause::Cause;
use super::ci::Ci;
use super::output::Output;
use super::pattern::Pattern;
use super::suppression::Suppression;
use super::surrounding::Surrounding;
use crate::finding::Finding;
use crate::parse::fields::{ConfigErrors, Field, Table};
use crate::rule::{self, LoadError, RuleSet, SourceFile};
use crate::source::{Globs, path};
use crate::tree::Tree;

/// The name of what a trial makes up: a file, a folder, a function.
pub(super) const NAME: &str = "goldsweep_probe";

const KEYS: &[&str] = &[
    "version",
    "files",
    "command",
    "env",
    "run_in",
    "installed_in",
    "packages",
    "leave",
    "ignore_files",
    "skips",
    "arguments",
    "place",
    "broken",
    "read_nothing",
    "incidental",
    "unresolved",
    "output",
    "settings",
    "ci",
    "form",
    "prelude",
    "checks",
    "context",
    "suppression",
    "new_files",
    "values",
    "options",
    "doubtful",
    "cause",
];

/// docs/owner-files.md explains each key.
#[derive(Default)]
pub(crate) struct Tool {
    pub(crate) name: String,
    /// The repository's own file about it, if there is one.
    pub(crate) own_file: Option<SourceFile>,
    pub(super) files: Globs,
    pub(super) command: String,
    pub(super) env: Vec<(String, String)>,
    pub(super) run_in: Globs,
    pub(super) installed_in: Vec<String>,
    pub(super) packages: Option<String>,
    pub(super) leave: Globs,
    pub(super) ignore_files: Vec<String>,
    pub(super) skips: Vec<String>,
    pub(super) arguments: Vec<String>,
    pub(super) place: Option<String>,
    pub(super) broken: Pattern,
    pub(super) read_nothing: Pattern,
    pub(super) incidental: Pattern,
    pub(super) unresolved: Pattern,
    pub(super) output: Option<Output>,
    pub(super) settings: Vec<SettingsFile>,
    pub(super) ci: Ci,
    pub(super) forms: Vec<(Pattern, String)>,
    pub(super) preludes: Vec<Prelude>,
    pub(super) checks: Vec<Check>,
    pub(super) contexts: Vec<Surrounding>,
    pub(super) suppression: Suppression,
    pub(super) new_files: Vec<String>,
    pub(super) values: Vec<String>,
    pub(super) options: Pattern,
    pub(super) causes: Vec<Cause>,
    pub(super) doubtful: Vec<(Pattern, String)>,
}

pub(super) struct SettingsFile {
    pub(super) files: Globs,
    /// Dotted paths to the parts that matter; none for the whole file.
    pub(super) keys: Vec<String>,
    /// Dotted paths to parts of those that do not.
    pub(super) except: Vec<String>,
    /// The keys whose lists mean the same in any order.
    pub(super) unordered: Pattern,
    pub(super) counts_without_keys: bool,
    pub(super) matching: Pattern,
    /// It may apply to files outside its folder.
    pub(super) is_shared: bool,
    pub(super) holds_checks: HoldsChecks,
}

/// Whether a settings file is where the tool's checks are switched on.
pub(super) enum HoldsChecks {
    Never,
    Always,
    IfItMatches(Regex),
}

/// One of the tool's own checks, which may spare a rule.
pub(super) struct Check {
    pub(super) name: String,
    pub(super) kind: CheckKind,
    /// Settings that match this have it on without naming it.
    pub(super) preset: Pattern,
}

pub(super) enum CheckKind {
    /// It asks for the edits that this matches, written `BEFORE -> AFTER`.
    Edit(Regex),
    /// It forbids the names in the list of this key.
    Ban { key: String, names: Vec<BannedName> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BannedName {
    /// A module, where it is imported.
    Import,
    /// Something from a module, where it is used.
    ImportedName,
}

pub(super) struct Prelude {
    pub(super) when: Regex,
    pub(super) unless: Pattern,
    pub(super) add: String,
}

fn name_of(file: &SourceFile) -> &str {
    let name = path::file_name(&file.name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Tool {
    /// Sorted by name.
    pub(super) fn all(set: &RuleSet) -> impl Iterator<Item = Self> {
        let files = rule::built_in_owners().chain(set.owner_files.iter().cloned());
        let mut names: Vec<_> = files.map(|file| name_of(&file).to_owned()).collect();
        names.sort();
        names.dedup();
        names.into_iter().filter_map(|name| Self::named(set, &name))
    }

    /// The errors of the repository's own owner files.
    pub(crate) fn validate(set: &RuleSet) -> Result<(), Vec<LoadError>> {
        set.owner_files.iter().try_for_each(|file| Self::load(set, name_of(file)).map(drop))
    }

    pub(crate) fn named(set: &RuleSet, name: &str) -> Option<Self> {
        Self::load(set, &name.to_lowercase()).ok().flatten()
    }

    /// A repository's file replaces, key by key, what the built-in one of its name says.
    fn load(set: &RuleSet, name: &str) -> Result<Option<Self>, Vec<LoadError>> {
        let files = rule::built_in_owners().chain(set.owner_files.iter().cloned());
        let mut tool: Option<Self> = None;
        for file in files.filter(|file| name_of(file).eq_ignore_ascii_case(name)) {
            let errors = ConfigErrors::default();
            let document = rule::parse_versioned(&file, &errors);
            if let Some(table) =
                document.as_ref().and_then(|document| Field::root(document, &errors).table(KEYS))
            {
                for key in ["files", "command", "output"].iter().filter(|_| tool.is_none()) {
                    table.require(key);
                }
                let tool = tool.get_or_insert_default();
                tool.read(table);
                tool.name = name.to_lowercase();
                tool.own_file = (!file.is_built_in).then(|| file.clone());
            }
            if !errors.is_empty() {
                return Err(LoadError::all_in(&file, errors));
            }
        }
        Ok(tool)
    }

    fn read(&mut self, table: Table<'_>) {
        fn set<T>(slot: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *slot = value;
            }
        }
        let text = |key| table.read(key, Field::text).map(str::to_owned);
        let pattern = |key| table.get(key).map(|_| Pattern::read(table, key));
        set(&mut self.files, table.read("files", Field::some_globs));
        set(&mut self.command, text("command"));
        set(&mut self.env, table.read("env", super::ci::read_pairs));
        set(&mut self.run_in, table.read("run_in", Field::globs));
        set(&mut self.installed_in, table.read("installed_in", |field| field.each(read_folder)));
        set(&mut self.packages, table.read("packages", Field::regex).map(|_| text("packages")));
        set(&mut self.leave, table.read("leave", Field::globs));
        set(&mut self.ignore_files, table.read("ignore_files", Field::strings));
        set(&mut self.skips, table.read("skips", Field::strings));
        set(&mut self.arguments, table.read("arguments", Field::strings));
        set(&mut self.place, text("place").map(Some));
        set(&mut self.broken, pattern("broken"));
        set(&mut self.read_nothing, pattern("read_nothing"));
        set(&mut self.incidental, pattern("incidental"));
        set(&mut self.unresolved, pattern("unresolved"));
        set(&mut self.output, table.read("output", Output::read).map(Some));
        set(&mut self.settings, table.read("settings", |field| field.each(read_settings)));
        set(&mut self.ci, table.read("ci", Ci::read));
        set(&mut self.contexts, table.read("context", |field| field.each(Surrounding::read)));
        set(&mut self.suppression, table.read("suppression", Suppression::read));
        set(&mut self.new_files, table.read("new_files", Field::strings));
        set(&mut self.values, table.read("values", Field::strings));
        set(&mut self.options, pattern("options"));
        set(&mut self.doubtful, table.read("doubtful", |field| field.each(read_doubtful)));
        set(&mut self.causes, table.read("cause", |field| field.each(Cause::read)));
        set(&mut self.forms, table.read("form", |field| field.each(read_form)));
        set(&mut self.preludes, table.read("prelude", |field| field.each(read_prelude)));
        set(&mut self.checks, table.read("checks", |field| field.each(read_check)));
    }

    /// Takes out the findings for which the code tells this tool to be silent about `checks`.
    pub(crate) fn drop_suppressed(
        &self,
        findings: &mut Vec<Finding>,
        checks: &[String],
        tree: &Tree,
    ) {
        let is_meant = |name: &str| {
            checks.is_empty() || checks.iter().any(|check| Self::is_called(check, name))
        };
        self.suppression.drop_covered(findings, &is_meant, tree);
    }

    /// Where an example for `host` is written, if not into that file.
    pub(super) fn stand_in(&self, host: &str) -> Option<String> {
        let place =
            self.place.as_ref()?.replace("{name}", NAME).replace("{file}", path::file_name(host));
        path::join("", &place.replace("{folder}", path::parent(host)))
    }

    /// Whether `check`, as the tool prints it, is the one that a person calls `name`.
    pub(super) fn is_called(check: &str, name: &str) -> bool {
        let short = |name: &str| {
            let last = name.trim_end_matches(')').rsplit(['/', ':', '(']).next().unwrap_or(name);
            last.to_lowercase().replace('-', "_")
        };
        short(check) == short(name)
    }
}

fn read_folder(field: Field<'_>) -> Option<String> {
    let folder = path::join("", field.text()?).filter(|folder| !folder.is_empty());
    folder.or_else(|| {
        field.error("this is no folder below a package", "Write it like \".venv/bin\".")
    })
}

fn read_settings(field: Field<'_>) -> Option<SettingsFile> {
    let table = field.table(&[
        "files",
        "keys",
        "except",
        "unordered",
        "counts_without_keys",
        "matching",
        "is_shared",
        "holds_checks",
    ])?;
    let is_on = |key| table.read(key, Field::boolean).unwrap_or(false);
    Some(SettingsFile {
        keys: table.read("keys", Field::strings).unwrap_or_default(),
        except: table.read("except", Field::strings).unwrap_or_default(),
        unordered: Pattern::read(table, "unordered"),
        counts_without_keys: is_on("counts_without_keys"),
        matching: Pattern::read(table, "matching"),
        is_shared: is_on("is_shared"),
        holds_checks: table.read("holds_checks", read_holds_checks).unwrap_or(HoldsChecks::Never),
        files: table.require("files")?.some_globs()?,
    })
}

fn read_holds_checks(field: Field<'_>) -> Option<HoldsChecks> {
    if field.node.as_str().is_some() {
        return field.regex().map(HoldsChecks::IfItMatches);
    }
    Some(if field.boolean()? { HoldsChecks::Always } else { HoldsChecks::Never })
}

fn read_check(field: Field<'_>) -> Option<Check> {
    let table = field.table(&["check", "match", "ban", "forms", "preset"])?;
    let name = table.require("check").and_then(Field::text);
    let subject = table.exactly_one(&["match", "ban"])?;
    let kind = if subject.key == "match" {
        CheckKind::Edit(subject.regex()?)
    } else {
        let forms = [("import", BannedName::Import), ("imported-name", BannedName::ImportedName)];
        let names = table.require("forms")?.one_or_more(|form| form.choice(&forms))?;
        CheckKind::Ban { key: subject.text()?.to_owned(), names }
    };
    Some(Check { name: name?.to_owned(), kind, preset: Pattern::read(table, "preset") })
}

fn read_doubtful(field: Field<'_>) -> Option<(Pattern, String)> {
    let table = field.table(&["when", "why"])?;
    Some((Pattern::read(table, "when"), table.require("why")?.text()?.to_owned()))
}

fn read_form(field: Field<'_>) -> Option<(Pattern, String)> {
    let table = field.table(&["when", "text"])?;
    let (when, text) = (Pattern::read(table, "when"), table.require("text")?);
    match text.text()? {
        form if form.contains("{code}") => Some((when, form.to_owned())),
        _ => text.error("this form has no place for the example", "Put `{code}` in it."),
    }
}

fn read_prelude(field: Field<'_>) -> Option<Prelude> {
    let table = field.table(&["when", "unless", "add"])?;
    let when = table.require("when").and_then(Field::regex);
    let add = table.require("add").and_then(Field::text);
    Some(Prelude { unless: Pattern::read(table, "unless"), when: when?, add: add?.to_owned() })
}
