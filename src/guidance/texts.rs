//! Texts outside the AI layer that an agent reads too: docs, comments, and the advice of rules.

use super::claims::{Claims, Passage, Setting};
use super::{Document, DocumentKind, Kind, Role};
use crate::parse::markdown;
use crate::parse::regions::{Dialect, Region, Regions};
use crate::repo::role::is_source_code;
use crate::source::{RelPath, Source, Span, path, words};

const HASH_COMMENTED: &str = "bash ex exs py pyi rb sh toml yaml yml";

impl Document {
    /// Whether a file of this name is a doc, or may have comments.
    pub(crate) fn may_hold_prose(file: &str) -> bool {
        markdown::is_markdown(file) || is_plain_doc(file) || comment_dialect(file).is_some()
    }

    /// A doc, or the comments of a source file. These are found without parsing, so a few are none.
    pub(crate) fn of_prose(file: &RelPath, source: Source) -> Self {
        let text = source.text();
        let Some(dialect) = comment_dialect(file) else {
            if !is_plain_doc(file) {
                let claims = Claims::of_markdown(text);
                return Self::outside_the_layer(file, DocumentKind::Markdown, source, claims);
            }
            let paragraphs = text.split_inclusive("\n\n").scan(0, |next, paragraph| {
                Some(std::mem::replace(next, *next + paragraph.len())..*next)
            });
            let passages = paragraphs.map(|span| Passage::unmarked(text, span)).collect();
            return Self::of_passages(file, source, passages);
        };
        let mut comments: Vec<Span> = Vec::new();
        for (span, region) in Regions::of_text(dialect, text).into_spans(0) {
            let opens_line =
                text[..span.start].trim_end_matches(' ').ends_with('\n') || span.start == 0;
            let is_docstring = opens_line && text[span.clone()].starts_with("\"\"\"");
            if region != Region::Comment && !(is_docstring && file.ends_with(".py")) {
                continue;
            }
            match comments.last_mut() {
                Some(last) if text[last.end..span.start].trim_end_matches([' ', '\t']) == "\n" => {
                    last.end = span.end;
                }
                _ => comments.push(span),
            }
        }
        let passages = comments.into_iter().map(|span| Passage::unmarked(text, span)).collect();
        let mut claims = Claims::of_passages(text, passages);
        // A comment is full of plain names: of locals, of other programs, of code that was put aside.
        claims.symbols.retain(|symbol| symbol.setting == Setting::Span);
        Self::outside_the_layer(file, DocumentKind::Other, source, claims)
    }

    /// A file of which only these passages are read.
    pub(crate) fn of_passages(file: &RelPath, source: Source, passages: Vec<Passage>) -> Self {
        let claims = Claims::of_passages(source.text(), passages);
        Self::outside_the_layer(file, DocumentKind::Other, source, claims)
    }

    fn outside_the_layer(
        file: &RelPath,
        format: DocumentKind,
        source: Source,
        claims: Claims,
    ) -> Self {
        let base = path::parent(file).to_owned();
        let role = Role { kind: Kind::Linked, tool: None, path: file.clone(), base };
        Self::with_claims(role, format, source, claims)
    }

    /// Whether its passages are the comments of a program or of settings.
    pub(crate) fn is_code(&self) -> bool {
        self.format == DocumentKind::Other && !is_plain_doc(&self.path)
    }
}

fn is_plain_doc(file: &str) -> bool {
    matches!(path::extension(file), Some("rst" | "adoc"))
}

fn comment_dialect(file: &str) -> Option<Dialect> {
    match path::extension(file)? {
        extension if words::is_among(HASH_COMMENTED, extension) => Some(Dialect::HashComments),
        _ => is_source_code(file).then_some(Dialect::SlashComments),
    }
}
