//! `goldsweep.toml`.

use std::time::Duration;

use super::exemption::read_exemptions;
use super::read::parse_versioned;
use super::{Exemption, ReportSettings, SourceFile, Status, Thresholds};
use crate::finding::Severity;
use crate::matcher::Limits;
use crate::parse::fields::{ConfigErrors, Field};
use crate::source::{Globs, Span, path};

const KEYS: &[&str] = &[
    "version",
    "select",
    "ignore",
    "packs",
    "exclude",
    "guidance",
    "rule_dirs",
    "rules",
    "limits",
    "coach",
    "report",
    "sweep",
];
const MAX_SECONDS: u64 = 24 * 60 * 60;

#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) file: Option<SourceFile>,
    /// Nothing of the file could be read, so the rest is the default.
    pub(crate) is_unreadable: bool,
    /// `None` selects the repository's rules and the default built-in ones.
    pub(crate) select: Option<Vec<Named>>,
    pub(crate) ignore: Vec<Named>,
    pub(crate) packs: Vec<Named>,
    pub(crate) exclude: Globs,
    /// More files for the AI layer.
    pub(crate) guidance: Globs,
    pub(crate) rule_dirs: Vec<Named>,
    pub(crate) overrides: Vec<Override>,
    pub(crate) limits: Limits,
    pub(crate) coach: Thresholds,
    pub(crate) report: ReportSettings,
    pub(crate) sweep: SweepSettings,
}

pub(crate) struct SweepSettings {
    pub(crate) max_findings: usize,
    pub(crate) max_files: usize,
    pub(crate) max_open: usize,
    /// Lines for the shell, which run only under `--run-commands`.
    pub(crate) setup: Vec<String>,
    pub(crate) format: Option<String>,
    pub(crate) verify: Vec<String>,
    pub(crate) agent: Option<String>,
    pub(crate) timeout: Duration,
}

impl Default for SweepSettings {
    fn default() -> Self {
        let timeout = Duration::from_secs(20 * 60);
        Self {
            max_findings: 40,
            max_files: 15,
            max_open: 3,
            setup: Vec::new(),
            format: None,
            verify: Vec::new(),
            agent: None,
            timeout,
        }
    }
}

/// A name in the config, with its place for when it turns out to name nothing.
#[derive(Clone)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) span: Span,
}

/// `[rules."id"]`: what the repository changes about the rules that an id or a glob names.
pub(crate) struct Override {
    pub(crate) rules: Named,
    pub(crate) severity: Option<Severity>,
    pub(crate) status: Option<Status>,
    pub(crate) files: Option<Globs>,
    pub(crate) exclude: Option<Globs>,
    pub(crate) takes_allows: Option<bool>,
    pub(crate) exemptions: Vec<Exemption>,
}

impl Settings {
    /// Reads what it can, so that the rules can be checked in the same run as a faulty config.
    pub(super) fn read(file: SourceFile, faults: &ConfigErrors) -> Self {
        let document = parse_versioned(&file, faults);
        let Some(table) =
            document.as_ref().and_then(|document| Field::root(document, faults).table(KEYS))
        else {
            return Self { file: Some(file), is_unreadable: true, ..Self::default() };
        };
        let names = |key| table.read(key, |field| field.each(read_name));
        let overrides = table.read("rules", |field| match field.node.members() {
            [] if !field.node.items().is_empty() || field.node.as_str().is_some() => field
                .key_error(
                    "`rules` holds settings per rule, like `[rules.\"no-console\"]`",
                    "To name folders of rule files, use `rule_dirs`.",
                ),
            _ => field.entries(),
        });
        Self {
            select: names("select"),
            ignore: names("ignore").unwrap_or_default(),
            packs: names("packs").unwrap_or_default(),
            exclude: table.read("exclude", Field::globs).unwrap_or_default(),
            guidance: table.read("guidance", Field::globs).unwrap_or_default(),
            rule_dirs: table
                .read("rule_dirs", |field| field.each(read_rule_dir))
                .unwrap_or_default(),
            overrides: overrides
                .into_iter()
                .flatten()
                .filter_map(|field| read_override(field, &file))
                .collect(),
            coach: table.read("coach", Thresholds::read).unwrap_or_default(),
            report: table.read("report", ReportSettings::read).unwrap_or_default(),
            limits: table.read("limits", read_limits).unwrap_or_default(),
            sweep: table.read("sweep", read_sweep).unwrap_or_default(),
            file: Some(file),
            is_unreadable: false,
        }
    }
}

fn read_name(field: Field<'_>) -> Option<Named> {
    Some(Named { name: field.text()?.to_owned(), span: field.node.span.clone() })
}

fn read_rule_dir(field: Field<'_>) -> Option<Named> {
    let dir = read_name(field)?;
    match path::join("", &dir.name)
        .filter(|name| !name.is_empty() && !std::path::Path::new(&dir.name).has_root())
    {
        Some(name) => Some(Named { name, ..dir }),
        None => field.error(
            "a rule folder in the config must lie below the root",
            "Name a folder outside it with --rules.",
        ),
    }
}

fn read_override(field: Field<'_>, file: &SourceFile) -> Option<Override> {
    let table = field.table(&["severity", "status", "files", "exclude", "allow", "exemption"])?;
    Some(Override {
        rules: Named { name: field.key.to_owned(), span: field.key_span() },
        severity: table.read("severity", Field::variant::<Severity>),
        status: table.read("status", Field::variant),
        files: table.read("files", Field::some_globs),
        exclude: table.read("exclude", Field::globs),
        takes_allows: table.read("allow", Field::boolean),
        exemptions: read_exemptions(table, file),
    })
}

fn read_sweep(field: Field<'_>) -> Option<SweepSettings> {
    let table = field.table(&[
        "max_findings",
        "max_files",
        "max_open",
        "setup",
        "format",
        "verify",
        "agent",
        "timeout_seconds",
    ])?;
    let default = SweepSettings::default();
    let count = |key| table.read(key, |field| usize::try_from(field.number()?).ok());
    let seconds = table.read("timeout_seconds", Field::number);
    Some(SweepSettings {
        max_findings: count("max_findings").unwrap_or(default.max_findings),
        max_files: count("max_files").unwrap_or(default.max_files),
        max_open: count("max_open").unwrap_or(default.max_open),
        setup: table.read("setup", Field::strings).unwrap_or_default(),
        format: table.read("format", Field::text).map(str::to_owned),
        verify: table.read("verify", Field::strings).unwrap_or_default(),
        agent: table.read("agent", Field::text).map(str::to_owned),
        timeout: seconds
            .map_or(default.timeout, |seconds| Duration::from_secs(seconds.min(MAX_SECONDS))),
    })
}

fn read_limits(field: Field<'_>) -> Option<Limits> {
    let table = field.table(&["max_file_size", "seconds_per_file"])?;
    let default = Limits::default();
    let seconds = table.read("seconds_per_file", Field::number);
    Some(Limits {
        max_file_size: table
            .read("max_file_size", Field::byte_size)
            .unwrap_or(default.max_file_size),
        time_per_file: seconds
            .map_or(default.time_per_file, |seconds| Duration::from_secs(seconds.min(MAX_SECONDS))),
    })
}
