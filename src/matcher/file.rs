//! One file as matchers see it. It is parsed on first need, once for all of them.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::finding::{Problem, ProblemKind};
use crate::parse::grammar::{self, Ast, Language};
use crate::parse::markdown;
use crate::parse::regions::{Dialect, Regions};
use crate::source::{RelPath, Source};
use crate::tree::{Entry, ReadError, limits};

const MAX_HITS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub(crate) max_file_size: u64,
    pub(crate) time_per_file: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_file_size: limits::CHECKED_FILE, time_per_file: Duration::from_secs(15) }
    }
}

/// Why a file was not checked in full.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CheckError {
    pub(crate) kind: ProblemKind,
    pub(crate) message: String,
}

impl CheckError {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// `None` for a binary file, which is skipped without complaint.
    pub(crate) fn of_read(error: &ReadError) -> Option<Self> {
        let (kind, help) = match error {
            ReadError::Binary => return None,
            ReadError::TooLarge { .. } => (
                ProblemKind::TooLarge,
                "Raise `limits.max_file_size` in goldsweep.toml, or add the file to `exclude`.",
            ),
            ReadError::NotAFile => {
                (ProblemKind::NotAFile, "FIFOs, sockets and devices are never opened.")
            }
            ReadError::Io(_) => (
                ProblemKind::Unreadable,
                "Make it readable, or add it to `exclude` in goldsweep.toml.",
            ),
        };
        Some(Self::new(kind, format!("not checked: {error}. {help}")))
    }

    /// For a limit that no setting raises.
    pub(crate) fn over(limit: usize, what: &str) -> Self {
        let help = "Split the file, or add it to `exclude` in goldsweep.toml.";
        Self::new(
            ProblemKind::OverLimit,
            format!("not checked in full: it passes the limit of {limit} {what}. {help}"),
        )
    }

    pub(crate) fn of_panic() -> Self {
        let message = "not checked: goldsweep failed internally. Please report it; `exclude` in goldsweep.toml gets past it.";
        Self::new(ProblemKind::InternalError, message)
    }

    /// Runs `work`, so that a panic costs one file and not the run.
    pub(crate) fn on_panic<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Self::of_panic()))
    }

    pub(crate) fn at(self, path: &RelPath) -> Problem {
        Problem::at(path, self.kind, self.message)
    }
}

pub(crate) struct File<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) source: &'a Source,
    pub(crate) deadline: Instant,
    language: Option<Language>,
    asts: OnceCell<Option<Vec<Ast>>>,
    regions: OnceCell<Regions>,
    node_kinds: OnceCell<Vec<u16>>,
    syntax_used: Cell<bool>,
    parse_time: Cell<Duration>,
}

impl<'a> File<'a> {
    pub(crate) fn new(entry: &'a Entry, source: &'a Source, limits: &Limits) -> Self {
        Self {
            entry,
            source,
            deadline: Instant::now() + limits.time_per_file,
            language: entry.names().find_map(|name| grammar::language_of(name)),
            asts: OnceCell::new(),
            regions: OnceCell::new(),
            node_kinds: OnceCell::new(),
            syntax_used: Cell::new(false),
            parse_time: Cell::default(),
        }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.source.text()
    }

    pub(crate) fn language(&self) -> Option<Language> {
        self.language
    }

    pub(crate) fn dialect(&self) -> Option<Dialect> {
        self.entry.names().find_map(|name| Dialect::of(name))
    }

    /// The file's own syntax tree, then those of the scripts and styles that it embeds.
    pub(crate) fn asts(&self) -> Result<&[Ast], CheckError> {
        self.syntax_used.set(true);
        let language = self.language.or_else(|| match self.dialect() {
            Some(Dialect::Grammar(language)) => Some(language),
            _ => None,
        });
        let Some(language) = language else { return Ok(&[]) };
        let asts = self.asts.get_or_init(|| {
            let started = Instant::now();
            let ast = grammar::parse(language, self.text(), self.deadline)?;
            let mut asts = grammar::parse_embedded(&ast, self.text(), self.deadline)?;
            asts.insert(0, ast);
            self.parse_time.set(started.elapsed());
            Some(asts)
        });
        asts.as_deref().ok_or_else(|| match Instant::now() > self.deadline {
            true => Self::out_of_time(),
            false => CheckError::over(grammar::MAX_TREE_BYTES, "bytes for its syntax tree"),
        })
    }

    /// The text, if it can be parsed as Markdown.
    pub(crate) fn markdown(&self) -> Result<&'a str, CheckError> {
        match markdown::is_too_dense(self.text()) {
            true => Err(CheckError::over(markdown::MAX_MARKS, markdown::MARKS)),
            false => Ok(self.text()),
        }
    }

    /// A file of unknown type counts as plain text.
    pub(crate) fn regions(&self) -> Result<&Regions, CheckError> {
        Ok(match self.dialect().unwrap_or(Dialect::PlainText) {
            Dialect::Grammar(_) => {
                let asts = self.asts()?;
                self.regions.get_or_init(|| Regions::of_syntax(asts))
            }
            dialect => {
                let is_unread = dialect == Dialect::Markdown && self.regions.get().is_none();
                let text = if is_unread { self.markdown()? } else { self.text() };
                self.regions.get_or_init(|| Regions::of_text(dialect, text))
            }
        })
    }

    /// The kind of each node of the file's own tree, in source order.
    pub(super) fn node_kinds(&self) -> Result<&[u16], CheckError> {
        let root = self.asts()?.first().map(grammar::root_node);
        Ok(self.node_kinds.get_or_init(|| {
            let mut kinds = Vec::new();
            if let Some(root) = root {
                grammar::walk(root, |node, _| {
                    kinds.push(node.kind_id());
                    true
                });
            }
            kinds
        }))
    }

    /// Fails once the file's time is up, or a rule that has `hits` so far has too many.
    pub(crate) fn may_go_on(&self, hits: usize) -> Result<(), CheckError> {
        if hits > MAX_HITS {
            Err(CheckError::over(MAX_HITS, "findings of one rule"))
        } else if grammar::in_time(self.deadline).is_break() {
            Err(Self::out_of_time())
        } else {
            Ok(())
        }
    }

    pub(crate) fn out_of_time() -> CheckError {
        let message = "not checked: it took too long. Raise `limits.seconds_per_file` in goldsweep.toml, or add the file to `exclude`.";
        CheckError::new(ProblemKind::OverLimit, message)
    }

    /// Whether a syntax tree was asked for since the last call.
    pub(crate) fn take_syntax_used(&self) -> bool {
        self.syntax_used.take()
    }

    /// The time spent parsing; zero when the file was never parsed.
    pub(crate) fn parse_time(&self) -> Duration {
        self.parse_time.get()
    }

    pub(crate) fn is_parsed(&self) -> bool {
        self.asts.get().is_some()
    }

    /// Names the first place that the grammar could not parse, if the file was parsed.
    pub(crate) fn syntax_error(&self) -> Option<CheckError> {
        let asts = self.asts.get()?.as_ref()?;
        let (ast, span) = asts.iter().find_map(|ast| Some((ast, grammar::first_error(ast)?)))?;
        let (language, line) =
            (grammar::name_of(*ast.lang()), self.source.position(span.start).line);
        let message = format!(
            "the {language} grammar cannot parse line {line}; the rest was checked, but a match near there may be missed"
        );
        Some(CheckError::new(ProblemKind::SyntaxError, message))
    }
}
