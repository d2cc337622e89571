//! A place that values are drawn from: some files, and what to take from each.

use rayon::prelude::*;
use regex::Regex;

use super::data::{Query, text_of};
use super::prefilter::{Filter, Prefilter};
use super::{Capture, CheckError, File, FileMatcher, Matcher, TreeContext, syntax, unless_file};
use crate::finding::{Problem, ProblemKind};
use crate::parse::fields::{Field, Table};
use crate::source::{Globs, RelPath, Source, Span};
use crate::tree::Entry;

pub(super) struct Place {
    files: Globs,
    extractor: Extractor,
    /// Takes values out of what the extractor gives.
    regex: Option<Regex>,
}

enum Extractor {
    Text,
    Names,
    Data(Query),
    Syntax(Box<dyn FileMatcher>),
}

pub(super) struct Drawn {
    pub(super) value: String,
    /// The value, masked if its file shows it to be a credential.
    pub(super) shown: String,
    pub(super) path: RelPath,
    pub(super) span: Span,
}

impl Place {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let table = field.table(&[&["files", "regex", "names", "syntax"], Query::KEYS].concat())?;
        let files = table.require("files").and_then(Field::some_globs);
        let regex = table.read("regex", Field::regex);
        let extractor = Extractor::read(table);
        Some(Self { files: files?, extractor: extractor?, regex })
    }

    pub(super) fn reads(&self, path: &str) -> bool {
        self.files.is_match(path)
            && match &self.extractor {
                Extractor::Data(query) => query.reads(path),
                Extractor::Syntax(matcher) => matcher.reads(path),
                Extractor::Text | Extractor::Names => true,
            }
    }

    /// The place's globs. Baselines hash this for `[sync]`, so it is frozen.
    pub(super) fn name(&self) -> String {
        let globs = self.files.patterns().iter().filter(|glob| !glob.starts_with('!'));
        globs.map(|glob| glob.trim_start_matches('/')).collect::<Vec<_>>().join(", ")
    }

    /// The values in order. `None` when a file could not be read, which is now a problem: any
    /// value might be in it.
    pub(super) fn draw(&self, tree_context: &TreeContext<'_>) -> Option<Vec<Drawn>> {
        let is_here =
            |entry: &&Entry| entry.is_file() && entry.names().any(|name| self.reads(name));
        let mut files: Vec<_> = tree_context.files.iter().copied().filter(is_here).collect();
        if files.is_empty() {
            // A file that is not checked, such as a generated one, can still be compared with.
            files = tree_context.repo.tree.entries().iter().filter(is_here).collect();
        }
        let drawn: Vec<_> =
            files.par_iter().map(|entry| self.draw_from(entry, tree_context)).collect();
        Some(drawn.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// [`Place::draw`] for a place that a rule depends on: finding nothing is a problem too.
    pub(super) fn draw_some(&self, tree_context: &TreeContext<'_>) -> Option<Vec<Drawn>> {
        let drawn = self.draw(tree_context)?;
        if drawn.is_empty() {
            let message = format!(
                "a rule finds no values in `{}`, so it compares nothing. Check its globs and patterns.",
                self.name()
            );
            tree_context.problem(Problem::general(ProblemKind::NothingToCheck, message));
            return None;
        }
        Some(drawn)
    }

    fn draw_from(&self, entry: &Entry, tree_context: &TreeContext<'_>) -> Option<Vec<Drawn>> {
        let drawn = |source: &Source, (value, span): (String, Span)| {
            let shown = source.quote(&value, &span).into_owned();
            Drawn { value, shown, path: entry.path.clone(), span }
        };
        if matches!(self.extractor, Extractor::Names) {
            let names = entry.names().filter(|name| self.reads(name));
            let values = names.flat_map(|name| self.narrow(name, 0..0, ""));
            return Some(values.map(|value| drawn(&Source::default(), value)).collect());
        }
        let source = match tree_context.bytes(entry).and_then(|bytes| entry.decode(bytes)) {
            Ok(source) => source,
            Err(crate::tree::ReadError::Binary) => return Some(Vec::new()),
            Err(_) => return None,
        };
        let file = File::new(entry, &source, &tree_context.limits);
        let report = |error: CheckError| tree_context.problem(error.at(&entry.path));
        let extract = |file: &File| {
            let pieces = self.extractor.pieces(file)?.into_iter();
            file.syntax_error().map(report);
            Ok(pieces.map(|(text, span)| (text, file.saved_span(&span))).collect::<Vec<_>>())
        };
        let pieces = CheckError::on_panic(|| match self.extractor {
            Extractor::Syntax(_) => file.with_code(extract),
            _ => extract(&file),
        });
        let pieces = pieces.map_err(report).ok()?;
        let narrow = |(text, span): (String, Span)| self.narrow(&text, span, file.text());
        Some(pieces.into_iter().flat_map(narrow).map(|value| drawn(&source, value)).collect())
    }

    /// Applies `regex` to `text`, which is written at `span` of `whole`.
    fn narrow(&self, text: &str, span: Span, whole: &str) -> Vec<(String, Span)> {
        let Some(regex) = &self.regex else { return vec![(text.to_owned(), span)] };
        // Quotes shift the text, and escapes lose it.
        let start = whole.get(span.clone()).and_then(|written| written.find(text));
        let value = |groups: regex::Captures<'_>| {
            let first_group = || groups.iter().skip(1).flatten().next();
            let found = groups.name("value").or_else(first_group).unwrap_or(groups.get_match());
            let inner = |at| span.start + at + found.start()..span.start + at + found.end();
            (!found.is_empty())
                .then(|| (found.as_str().to_owned(), start.map_or(span.clone(), inner)))
        };
        regex.captures_iter(text).filter_map(value).collect()
    }
}

impl Extractor {
    fn read(table: Table<'_>) -> Option<Self> {
        const CHOICES: &[&str] = &["path", "names", "syntax"];
        if table.get("path").is_none() {
            for stray in Query::KEYS.iter().filter_map(|key| table.get(key)) {
                stray.key_error::<()>(format!("`{}` needs `path`", stray.key), "Add `path`.");
            }
        }
        if CHOICES.iter().all(|key| table.get(key).is_none()) {
            return Some(Self::Text);
        }
        let chosen = table.exactly_one(CHOICES)?;
        match chosen.key {
            "path" => Query::read(table).map(Self::Data),
            "names" => Some(if chosen.boolean()? { Self::Names } else { Self::Text }),
            _ if let Some(symbols) = chosen.get("symbols") => {
                symbols.key_error("`symbols` has no effect here", "Use `constraints`.")
            }

            _ => match unless_file::wrap(chosen, syntax::compile(chosen))? {
                Matcher::PerFile(matcher) => Some(Self::Syntax(matcher)),
                Matcher::WholeTree(_) | Matcher::Review(_) => None,
            },
        }
    }

    fn pieces(&self, file: &File<'_>) -> Result<Vec<(String, Span)>, CheckError> {
        Ok(match self {
            Self::Text | Self::Names => vec![(file.text().to_owned(), 0..file.text().len())],
            Self::Data(query) => {
                let documents = query.documents(file)?;
                let selected =
                    documents.iter().filter_map(|document| query.select(document)).flatten();
                selected
                    .map(|selected| (text_of(&selected.node, file.source).into(), selected.span()))
                    .collect()
            }
            Self::Syntax(matcher) => {
                let prefilter = Prefilter::new([Filter::default()]);
                let hits = matcher.run(file, &prefilter.search(file.text()).sightings(0, true))?;
                let piece = |hit: super::Hit| {
                    let named = hit.captures.into_iter().find(|capture| capture.0 == "VALUE");
                    match named.map_or(Capture::Span(hit.span.clone()), |capture| capture.1) {
                        Capture::Span(span) => (file.source.slice(span.clone()).to_owned(), span),
                        Capture::Text(text) => (text, hit.span),
                    }
                };
                hits.into_iter().map(piece).collect()
            }
        })
    }
}
