//! Draws a message with an excerpt of its file, through miette.

use std::fmt::{self, Display};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};

use crate::finding::Severity;
use crate::source::{Position, Source, Span, words};

/// The most lines of a span that an excerpt shows.
const MAX_LINES: usize = 6;
/// How much of a line is shown, in bytes, so that minified code stays readable.
const MAX_LINE_LEN: usize = 160;
const MAX_LEAD_LEN: usize = 60;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) colour: bool,
    pub(crate) width: usize,
}

impl Style {
    pub(crate) const PLAIN: Self = Self { colour: false, width: 100 };
}

#[derive(Debug)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    /// Shown above the message, such as `error[no-console]`.
    pub(crate) heading: String,
    pub(crate) message: String,
    pub(crate) excerpt: Option<Excerpt>,
    pub(crate) help: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn render(&self, style: Style) -> String {
        let theme = if style.colour {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_width(style.width)
            .with_links(false)
            .with_break_words(false);
        let handler = handler
            .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
            .with_word_separator(textwrap::WordSeparator::AsciiSpace);
        let mut text = String::new();
        // Writing to a string cannot fail, and the excerpt answers for any span.
        let _ = handler.render_report(&mut text, self);
        text.replacen("\n\n", "\n", usize::from(!self.heading.is_empty()))
    }
}

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&words::printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        (!self.heading.is_empty()).then(|| Box::new(words::printable_line(&self.heading)) as _)
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        (!self.help.is_empty())
            .then(|| Box::new(words::printable(&self.help.join("\n")).into_owned()) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.excerpt.as_ref().map(|excerpt| excerpt as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = LabeledSpan::underline(self.excerpt.as_ref()?.marked.clone());
        Some(Box::new(std::iter::once(label)))
    }
}

/// A few shortened lines of a file, which still report their true position.
#[derive(Debug)]
pub(crate) struct Excerpt {
    name: String,
    text: String,
    marked: Span,
    first_line: usize,
    start: Position,
}

impl Excerpt {
    pub(crate) fn new(name: &str, source: &Source, span: Span) -> Self {
        let span = source.clamp(span);
        let start = source.position(span.start);
        let last_line = source.position(source.lines_around(span.clone()).end).line;
        let first_line = start.line.saturating_sub(1).max(1);
        let (mut text, mut marked) = (String::new(), 0..0);
        for number in first_line..=(last_line + 1).min(start.line + MAX_LINES - 1) {
            let Some(line) = source
                .line(number)
                .filter(|line| line.start < source.text().len() || number <= start.line)
            else {
                break;
            };
            let is_cut = number == start.line
                && line.len() > MAX_LINE_LEN
                && span.start - line.start > MAX_LEAD_LEN;
            let from = if is_cut { span.start - MAX_LEAD_LEN } else { line.start };
            let shown = source.clamp(from..line.end.min(from + MAX_LINE_LEN));
            let [mark_start, mark_end] =
                [span.start, span.end].map(|offset| offset.clamp(shown.start, shown.end));
            let push = |text: &mut String, part: Span| {
                text.push_str(&words::printable(&source.shown(part)))
            };
            text.push_str(if is_cut { "…" } else { "" });
            push(&mut text, shown.start..mark_start);
            if number == start.line {
                marked.start = text.len();
            }
            push(&mut text, mark_start..mark_end);
            if (start.line..=last_line).contains(&number) {
                marked.end = text.len();
            }
            push(&mut text, mark_end..shown.end);
            text.push_str(if shown.end < line.end { "…\n" } else { "\n" });
        }
        Self { name: words::printable_line(name), text, marked, first_line, start }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        lines_before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // miette asks without context only to learn the position for the header.
        let (line, column) = if lines_before == 0 {
            (self.start.line, self.start.column)
        } else {
            (self.first_line, 1)
        };
        let whole = (0..self.text.len()).into();
        let line_count = self.text.lines().count();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            whole,
            line - 1,
            column - 1,
            line_count,
        )))
    }
}
