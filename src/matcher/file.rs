//! One file as matchers see it. It is parsed on first need, once for all of them.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::finding::{Problem, ProblemKind};
use crate::parse::embedded::{self, Arguments, Flaw, Host, Macros, Notebook, Trees, Unopened};
use crate::parse::grammar::{self, Ast, Language};
use crate::parse::markdown;
use crate::parse::regions::{Dialect, Regions};
use crate::repo::names::Names;
use crate::source::{RelPath, Source, Span, holds};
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

    /// For a file that should be text, going by its name or by a rule's `files`.
    pub(crate) fn looks_binary() -> Self {
        let message = "not checked: it looks binary. Remove its NUL bytes, or add it to `exclude` in goldsweep.toml.";
        Self::new(ProblemKind::Unreadable, message)
    }

    /// `None` for a binary file, which is skipped without complaint.
    pub(crate) fn of_read(error: &ReadError) -> Option<Self> {
        let (kind, help) = match error {
            ReadError::Binary => return None,
            ReadError::Encoding(_) => (
                ProblemKind::Unreadable,
                "Save it as UTF-8, or add it to `exclude` in goldsweep.toml.",
            ),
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
    /// The one of its names that tells its language.
    name: &'a str,
    language: Option<Language>,
    host: Option<Host>,
    /// When `source` is a notebook's cells: that notebook, and its saved text.
    notebook: Option<(&'a Notebook, &'a Source)>,
    trees: OnceCell<Option<Trees>>,
    flaws: OnceCell<Vec<Flaw>>,
    macros: Macros,
    /// Tokens of a macro that were not parsed, and that hold what some rule needs.
    doubted_tokens: OnceCell<Flaw>,
    names: OnceCell<Names>,
    regions: OnceCell<Regions>,
    node_kinds: OnceCell<Vec<u16>>,
    /// The languages whose trees were asked for.
    syntax_used: RefCell<Vec<Language>>,
    needed_words: Cell<Option<&'static [&'static str]>>,
    parse_time: Cell<Duration>,
}

impl<'a> File<'a> {
    pub(crate) fn new(entry: &'a Entry, source: &'a Source, limits: &Limits) -> Self {
        let name = entry.names().find(|name| !embedded::languages_of(name).is_empty());
        let name = name.unwrap_or(&entry.path);
        Self {
            entry,
            source,
            deadline: Instant::now() + limits.time_per_file,
            name,
            language: embedded::language_of(name, source.text()),
            host: Host::of(name),
            notebook: None,
            trees: OnceCell::new(),
            flaws: OnceCell::new(),
            macros: Macros::default(),
            doubted_tokens: OnceCell::new(),
            names: OnceCell::new(),
            regions: OnceCell::new(),
            node_kinds: OnceCell::new(),
            syntax_used: RefCell::default(),
            needed_words: Cell::new(None),
            parse_time: Cell::default(),
        }
    }

    /// The same file with another saved text, and the time that this one has left.
    pub(crate) fn with_text(&self, source: &'a Source) -> Self {
        Self { deadline: self.deadline, ..Self::new(self.entry, source, &Limits::default()) }
    }

    /// The same, where `edits` made that text: each a span of this one, and its new length.
    pub(super) fn edited(&self, source: &'a Source, edits: &[(Span, usize)]) -> Self {
        let file = self.with_text(source);
        let old =
            self.trees.get().and_then(Option::as_ref).filter(|_| file.language == self.language);
        if let Some(trees) = old.and_then(|old| old.edited(edits, source.text(), self.deadline)) {
            file.trees.get_or_init(|| Some(trees));
        }
        file
    }

    /// Runs `work` on the file as matchers of code see it: a notebook's cells, or else itself.
    pub(crate) fn with_code<T>(
        &self,
        work: impl FnOnce(&File<'_>) -> Result<T, CheckError>,
    ) -> Result<T, CheckError> {
        if !self.is_saved_notebook() {
            return work(self);
        }
        let notebook = Notebook::parse(self.source).map_err(|error| {
let (cause, line) = (error.message, self.source.position(error.span.start).line);
let kind = if error.over_limit { ProblemKind::OverLimit } else { ProblemKind::Unreadable };
CheckError::new(kind, format!("not checked: this is no valid notebook: {cause} (line {line}). Mend it, or add it to `exclude` in goldsweep.toml."))
})?;
        let cells = File::new(self.entry, &notebook.cells, &Limits::default());
        work(&File { notebook: Some((&notebook, self.source)), deadline: self.deadline, ..cells })
    }

    /// Whether this is the JSON of a notebook, and not its cells.
    pub(crate) fn is_saved_notebook(&self) -> bool {
        self.host == Some(Host::Notebook) && self.notebook.is_none()
    }

    /// If this is a notebook's cells: that notebook, and its saved text.
    pub(crate) fn notebook(&self) -> Option<(&'a Notebook, &'a Source)> {
        self.notebook
    }

    /// Where `span` is in the saved file, which differs only for a notebook's cells.
    pub(crate) fn saved_span(&self, span: &Span) -> Span {
        self.notebook.map_or_else(|| span.clone(), |(notebook, _)| notebook.to_saved(span))
    }

    pub(crate) fn saved_line(&self, offset: usize) -> usize {
        let saved = self.notebook.map_or(self.source, |(_, saved)| saved);
        saved.position(self.saved_span(&(offset..offset)).start).line
    }

    pub(crate) fn text(&self) -> &'a str {
        self.source.text()
    }

    /// The language of the file as a whole. A component or a notebook has none.
    pub(crate) fn language(&self) -> Option<Language> {
        self.language
    }

    pub(crate) fn host(&self) -> Option<Host> {
        self.host
    }

    /// The languages that it may hold.
    pub(crate) fn languages(&self) -> &[Language] {
        match self.host {
            _ if self.is_saved_notebook() => &[],
            Some(host) => host.languages(),
            None => self.language.as_slice(),
        }
    }

    pub(crate) fn dialect(&self) -> Option<Dialect> {
        let by_name = self.entry.names().find_map(|name| Dialect::of(name));
        let by_shebang = || match self.language {
            Some(_) => Some(Dialect::Parsed),
            None => self.text().starts_with("#!").then_some(Dialect::HashComments),
        };
        by_name.or_else(by_shebang)
    }

    /// The file's own syntax tree, if it has one, then those of the code that it embeds.
    pub(crate) fn asts(&self) -> Result<&[Ast], CheckError> {
        Ok(self.trees()?.asts())
    }

    /// Its trees in one language. A file that cannot hold the language is not parsed.
    pub(crate) fn asts_in(&self, language: Language) -> Result<Vec<&Ast>, CheckError> {
        if !self.languages().contains(&language) {
            return Ok(Vec::new());
        }
        let asts = self.trees_for(&[language])?.asts();
        Ok(asts.iter().filter(|ast| *ast.lang() == language).collect())
    }

    /// The innermost tree that holds `offset`.
    pub(crate) fn ast_at(&self, offset: usize) -> Result<Option<&Ast>, CheckError> {
        Ok(self.trees_for(&[])?.at(offset))
    }

    /// Whether the node of `ast` at `span` is the user's, and not made up to join embedded parts.
    pub(crate) fn is_written(&self, ast: &Ast, span: &Span) -> bool {
        self.trees_for(&[]).is_ok_and(|trees| trees.is_written(ast, span))
    }

    /// The language of the use of a name at `span`, if the user wrote it.
    pub(crate) fn language_at(&self, span: &Span) -> Option<Language> {
        self.trees_for(&[]).ok()?.language_at(span)
    }

    pub(crate) fn trees(&self) -> Result<&Trees, CheckError> {
        self.trees_for(self.languages())
    }

    fn trees_for(&self, languages: &[Language]) -> Result<&Trees, CheckError> {
        let mut used = self.syntax_used.borrow_mut();
        for language in languages {
            if !used.contains(language) {
                used.push(*language);
            }
        }
        let parse = || match self.notebook {
            Some((notebook, _)) => Trees::of_notebook(notebook, self.deadline),
            None => Trees::of(self.name, self.text(), self.deadline),
        };
        self.trees.get_or_init(|| self.timed(parse)).as_ref().ok_or_else(|| self.stopped())
    }

    /// The parsed arguments of the macros in `ast`, outer ones first, if it is Rust. A span that is
    /// not `wanted` is not looked into.
    pub(crate) fn macro_arguments(
        &self,
        ast: &Ast,
        wanted: impl Fn(&Span) -> bool,
    ) -> Result<Vec<Arguments>, CheckError> {
        if *ast.lang() != Language::Rust {
            return Ok(Vec::new());
        }
        self.timed(|| self.macros.arguments(ast, &wanted, self.deadline)).map_err(|cause| {
            match cause {
                Unopened::TooDeep => {
                    CheckError::over(embedded::MAX_MACRO_DEPTH, "nested macro calls")
                }
                Unopened::Stopped => self.stopped(),
            }
        })
    }

    /// Notes the first run of tokens that `may_hide` a match, in the macros that were opened.
    pub(crate) fn doubt_tokens(&self, may_hide: impl Fn(&Span) -> bool) {
        if let Some(span) = self.macros.unread(may_hide) {
            self.doubted_tokens.get_or_init(|| Flaw::foreign(Language::Rust, &span));
        }
    }

    pub(crate) fn doubted_tokens(&self) -> Option<&Flaw> {
        self.doubted_tokens.get()
    }

    /// The innermost parsed arguments that hold all of `span`.
    pub(crate) fn arguments_around(&self, span: &Span) -> Result<Option<Arguments>, CheckError> {
        let Some(ast) = self.ast_at(span.start)? else { return Ok(None) };
        Ok(self.macro_arguments(ast, |outer| holds(outer, span))?.pop())
    }

    /// The uses of names in its code, and what other files can take from it.
    pub(crate) fn names(&self) -> Result<&Names, CheckError> {
        if let Some(names) = self.names.get() {
            return Ok(names);
        }
        let trees = self.trees_for(&[])?;
        let arguments =
            trees.asts().first().map(|ast| self.macro_arguments(ast, |_| true)).transpose()?;
        let names = Names::of(trees, &arguments.unwrap_or_default(), self.source, self.deadline);
        let names = names.ok_or_else(Self::out_of_time)?;
        Ok(self.names.get_or_init(|| names))
    }

    fn timed<T>(&self, parse: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let parsed = parse();
        self.parse_time.update(|time| time + started.elapsed());
        parsed
    }

    fn stopped(&self) -> CheckError {
        match Instant::now() > self.deadline {
            true => Self::out_of_time(),
            false => CheckError::over(grammar::MAX_TREE_BYTES, "bytes for its syntax tree"),
        }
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
            Dialect::Parsed => {
                let trees = self.trees()?;
                self.regions.get_or_init(|| trees.regions())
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
        !self.syntax_used.take().is_empty()
    }

    /// The time spent parsing; zero when the file was never parsed.
    pub(crate) fn parse_time(&self) -> Duration {
        self.parse_time.get()
    }

    pub(crate) fn is_parsed(&self) -> bool {
        self.trees.get().is_some()
    }

    /// Says that a syntax error can hide nothing from the caller unless one of `words` is in it.
    pub(crate) fn needs_words(&self, words: &'static [&'static str]) {
        self.needed_words.set(Some(words));
    }

    /// Names the first place that could not be parsed, in the trees that were asked for.
    pub(crate) fn syntax_error(&self) -> Option<CheckError> {
        let starts = OnceCell::new();
        let find = |words: &[&str]| {
            let each = words.iter().flat_map(|word| self.text().match_indices(word));
            each.map(|(at, _)| at).collect::<std::collections::BTreeSet<_>>()
        };
        let flaw = self.flaws().find(|flaw| {
            self.needed_words.get().is_none_or(|words| {
                starts.get_or_init(|| find(words)).range(flaw.statement.clone()).next().is_some()
            })
        })?;
        Some(self.explain(flaw))
    }

    /// The places that could not be parsed, in the trees that were asked for. Their statements are
    /// widened to whole lines, since a parser may pick up again in the middle of one.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = &Flaw> {
        let widen = |flaw: Flaw| {
            let [statement, item] =
                [flaw.statement, flaw.item].map(|span| self.source.lines_around(span));
            Flaw { statement, item, ..flaw }
        };
        let trees = self.trees.get().and_then(Option::as_ref);
        let flaws = trees
            .map(|trees| self.flaws.get_or_init(|| trees.flaws().into_iter().map(widen).collect()));
        flaws
            .into_iter()
            .flatten()
            .filter(|flaw| self.syntax_used.borrow().contains(&flaw.language))
    }

    pub(crate) fn explain(&self, flaw: &Flaw) -> CheckError {
        let (language, line) = (grammar::name_of(flaw.language), self.saved_line(flaw.offset));
        let message = match flaw.is_foreign {
            true => format!(
                "the code that starts on line {line} is in a form that no grammar here reads; the rest was checked, but a match there would be missed"
            ),
            false => format!(
                "the {language} grammar cannot parse line {line}; the rest was checked, but a match near there may be missed"
            ),
        };
        CheckError::new(ProblemKind::SyntaxError, message)
    }
}
