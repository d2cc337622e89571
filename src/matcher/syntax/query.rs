//! A tree-sitter query, compiled for one language.

use ast_grep_language::LanguageExt;
use tree_sitter::{
    Node, QueryCursor, QueryCursorOptions, QueryErrorKind, QueryMatch, StreamingIterator,
};

use super::query_filter;
use crate::matcher::prefilter::{Filter, Sightings};
use crate::matcher::{Capture, Captures, CheckError, File, Hit};
use crate::parse::embedded::Arguments;
use crate::parse::fields::Field;
use crate::parse::grammar::{self, Language};
use crate::source::{Span, words};

/// The capture that marks the finding. Without it, the finding spans all captures.
const FINDING_CAPTURE: &str = "match";

pub(super) struct Query {
    language: Language,
    text: String,
    query: tree_sitter::Query,
}

impl Query {
    pub(super) fn compile(field: Field<'_>, language: Language) -> Option<Self> {
        let text = field.text()?;
        let query = tree_sitter::Query::new(&language.get_ts_language(), text)
            .map_err(|error| report(field, language, &error))
            .ok()?;
        for pattern in 0..query.pattern_count() {
            // tree-sitter accepts these and applies none of them.
            let unknown =
                query.general_predicates(pattern).iter().map(|predicate| &*predicate.operator);
            let properties = query
                .property_predicates(pattern)
                .iter()
                .map(|_| "is?")
                .chain(query.property_settings(pattern).iter().map(|_| "set!"));
            for name in unknown.chain(properties) {
                let known = [
                    "eq?",
                    "not-eq?",
                    "any-eq?",
                    "any-not-eq?",
                    "match?",
                    "not-match?",
                    "any-match?",
                    "any-not-match?",
                    "any-of?",
                    "not-any-of?",
                ];
                field.errors.add(
                    span_in(field, text.find(name).unwrap_or(0), name.len()),
                    format!("unknown query predicate `#{name}`"),
                    words::suggest(name, known),
                );
            }
            if query
                .capture_quantifiers(pattern)
                .iter()
                .all(|quantifier| *quantifier == tree_sitter::CaptureQuantifier::Zero)
            {
                let span = span_in(field, query.start_byte_for_pattern(pattern), 1);
                field.errors.add(
                    span,
                    "this query pattern captures nothing, so it has nothing to report",
                    "Put `@match` after the node to report.",
                );
            }
        }
        if query.pattern_count() == 0 {
            return field.error(
                "this query has no pattern",
                "Write one, like `(debugger_statement) @match`.",
            );
        }
        Some(Self { language, text: text.to_owned(), query })
    }

    pub(super) fn captures(&self) -> Captures {
        Captures {
            names: self.query.capture_names().iter().map(|&name| name.to_owned()).collect(),
            any_case: true,
        }
    }

    pub(super) fn filter(&self) -> Filter {
        Filter::in_file(query_filter::derive(&self.text, self.language))
    }

    /// A query sees an argument, and nothing around it.
    pub(super) fn run_in_macro(
        &self,
        file: &File,
        arguments: &Arguments,
        sightings: &Sightings,
    ) -> Result<Vec<Hit>, CheckError> {
        let mut outermost = Vec::new();
        arguments.walk(|node| {
            outermost.push(node);
            false
        });
        let found = outermost.into_iter().map(|node| self.run(file, node, sightings));
        Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub(super) fn run(
        &self,
        file: &File,
        root: Node<'_>,
        sightings: &Sightings,
    ) -> Result<Vec<Hit>, CheckError> {
        // As for rule objects, tokens that the parser invented at a syntax error are no evidence.
        if sightings.exhaustive && root.has_error() && !sightings.file_may_match() {
            return Ok(Vec::new());
        }
        let mut cursor = QueryCursor::new();
        let mut in_time = true;
        let mut on_progress = |_: &_| {
            let answer = grammar::in_time(file.deadline);
            in_time &= answer.is_continue();
            answer
        };
        let options = QueryCursorOptions::new().progress_callback(&mut on_progress);
        let mut hits = Vec::new();
        let mut matches =
            cursor.matches_with_options(&self.query, root, file.text().as_bytes(), options);
        while let Some(found) = matches.next() {
            file.may_go_on(hits.len())?;
            hits.extend(self.hit(found));
        }
        drop(matches);
        // One node can match in several ways.
        hits.sort_by_key(|hit| (hit.span.start, hit.span.end));
        hits.dedup_by_key(|hit| hit.span.clone());
        if in_time { Ok(hits) } else { Err(File::out_of_time()) }
    }

    fn hit(&self, found: &QueryMatch<'_, '_>) -> Option<Hit> {
        let cover = |a: Span, b: Span| a.start.min(b.start)..a.end.max(b.end);
        let span_of = |index: usize| {
            found.nodes_for_capture_index(index as u32).map(|node| node.byte_range()).reduce(cover)
        };
        let names = self.query.capture_names().iter().enumerate();
        let spans: Vec<_> =
            names.filter_map(|(index, name)| Some((*name, span_of(index)?))).collect();
        let covering = |wanted: fn(&str) -> bool| {
            spans
                .iter()
                .filter(|(name, _)| wanted(name))
                .map(|(_, span)| span.clone())
                .reduce(cover)
        };
        let span = covering(|name| name == FINDING_CAPTURE)
            .or_else(|| covering(|name| !name.starts_with('_')))
            .or_else(|| covering(|_| true))?;
        Some(Hit {
            captures: spans
                .into_iter()
                .map(|(name, span)| (name.to_owned(), Capture::Span(span)))
                .collect(),
            ..Hit::at(span)
        })
    }
}

fn report(field: Field<'_>, language: Language, error: &tree_sitter::QueryError) {
    let (name, grammar) = (grammar::name_of(language), language.get_ts_language());
    let word = error.message.trim_matches('"');
    let (message, help, len) = match error.kind {
        QueryErrorKind::NodeType => {
            let kinds = (0..grammar.node_kind_count() as u16)
                .filter(|&id| grammar.node_kind_is_visible(id));
            (
                format!("{name} has no node kind `{word}`"),
                words::suggest(word, kinds.filter_map(|id| grammar.node_kind_for_id(id))),
                word.len(),
            )
        }
        QueryErrorKind::Field => {
            let fields =
                (1..=grammar.field_count() as u16).filter_map(|id| grammar.field_name_for_id(id));
            (format!("{name} has no field `{word}`"), words::suggest(word, fields), word.len())
        }
        QueryErrorKind::Capture => (
            format!("the query never captures `@{word}`"),
            "Put it after a node.".to_owned(),
            word.len(),
        ),
        QueryErrorKind::Predicate => (
            format!("invalid query predicate: {word}"),
            "Write it like `(#eq? @name \"text\")`.".to_owned(),
            1,
        ),
        QueryErrorKind::Structure => (
            format!("no {name} node has this shape"),
            "Check which children and fields the node has.".to_owned(),
            1,
        ),
        _ => (
            "invalid query syntax".to_owned(),
            "Write it like `(call_expression function: (identifier) @name) @match`.".to_owned(),
            1,
        ),
    };
    field.errors.add(span_in(field, error.offset, len), message, help);
}

/// A place in the query as a place in the rule file, where no escapes shift the two apart.
fn span_in(field: Field<'_>, offset: usize, len: usize) -> Span {
    let span = field.node.span.clone();
    let opener_len = match span.len().saturating_sub(field.node.as_str().map_or(0, str::len)) {
        2 => 1,
        6 => 3,
        7 => 4,
        _ => return span,
    };
    let start = span.start + opener_len + offset;
    start..(start + len).min(span.end)
}
