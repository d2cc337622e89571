//! Cuts a document into passages: headings, paragraphs, list items, table rows and code blocks.

use lazy_regex::regex;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use crate::parse::markdown;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Heading,
    Prose,
    Row,
    /// With its language, in lower case.
    Code(String),
    /// Text that Markdown does not read: a block of tags, a comment in code, a string.
    Markup,
}

#[derive(Clone, Debug)]
pub(crate) struct Passage {
    pub(crate) shape: Shape,
    pub(crate) span: Span,
    /// The content of each code span.
    pub(crate) code: Vec<Span>,
    /// Its plain text, outside links.
    pub(crate) plain: Vec<Span>,
    /// The index of each heading above it, outermost first.
    pub(crate) headings: Vec<usize>,
    /// The index of what introduces it: a parent item, a table's head, or a line that ends in a colon.
    pub(crate) lead: Option<usize>,
}

impl Passage {
    /// Only backticks mean anything in it.
    pub(crate) fn unmarked(text: &str, span: Span) -> Self {
        let (mut code, mut plain, mut done) = (Vec::new(), Vec::new(), span.start);
        for found in regex!("`+[^`\n]+`+").find_iter(&text[span.clone()]) {
            let is_edge = |c: char| c == '`' || c == ' ';
            let end = span.start + found.end();
            let inner = found.as_str().trim_start_matches(is_edge);
            let start = end - inner.len();
            code.push(start..start + inner.trim_end_matches(is_edge).len());
            plain.push(std::mem::replace(&mut done, end)..span.start + found.start());
        }
        plain.push(done..span.end);
        Self { shape: Shape::Markup, span, code, plain, headings: Vec::new(), lead: None }
    }
}

/// In order, except that blocks of tags come last, so as to stand between no two others.
pub(crate) fn passages(text: &str) -> Vec<Passage> {
    let mut cutter = Cutter::default();
    for (event, span) in markdown::events(text) {
        cutter.take(text, event, span);
    }
    cutter.done.extend(cutter.markup);
    cutter.done
}

#[derive(Default)]
struct Cutter {
    done: Vec<Passage>,
    markup: Vec<Passage>,
    is_open: bool,
    next_shape: Option<Shape>,
    headings: Vec<(u8, usize)>,
    /// For each open list or table, its lead.
    leads: Vec<Option<usize>>,
    link_depth: usize,
}

impl Cutter {
    fn take(&mut self, text: &str, event: Event<'_>, span: Span) {
        let last = self.done.len().checked_sub(1);
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                self.headings.retain(|(above, _)| *above < level as u8);
                self.headings.push((level as u8, self.done.len()));
                self.begin(Shape::Heading);
                self.extend(span);
            }
            Event::Start(Tag::CodeBlock(kind)) => self.begin(Shape::Code(match kind {
                CodeBlockKind::Fenced(info) => {
                    info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase()
                }
                CodeBlockKind::Indented => String::new(),
            })),
            Event::Start(Tag::HtmlBlock) if !text[span.clone()].contains("<!--") => {
                let headings = self.headings.iter().map(|(_, index)| *index).collect();
                self.markup.push(Passage { headings, ..Passage::unmarked(text, span) });
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.begin(Shape::Row),
            Event::End(TagEnd::TableHead) => self.leads.push(last),
            Event::Start(Tag::Paragraph | Tag::Item) | Event::End(TagEnd::CodeBlock) => {
                self.begin(Shape::Prose)
            }
            Event::Start(Tag::List(_)) => {
                let is_nested = !self.leads.is_empty();
                let introduces = |index: &usize| {
                    is_nested || ends_in_colon(&text[self.done[*index].span.clone()])
                };
                self.leads.push(last.filter(introduces));
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => drop(self.leads.pop()),
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Strikethrough) => {
                self.link_depth += 1;
                self.extend(span);
            }
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::Strikethrough) => {
                self.link_depth = self.link_depth.saturating_sub(1);
            }
            Event::Code(_) if self.link_depth == 0 => {
                let written = &text[span.clone()];
                let inner = written.trim_matches('`').trim();
                let start =
                    span.start + written.len() - written.trim_start_matches('`').trim_start().len();
                self.extend(span)
                    .into_iter()
                    .for_each(|passage| passage.code.push(start..start + inner.len()));
            }
            Event::Text(_) if self.link_depth == 0 => {
                if let Some(passage) = self.extend(span.clone()) {
                    match passage.plain.last_mut() {
                        Some(run) if run.end == span.start => run.end = span.end,
                        _ => passage.plain.push(span),
                    }
                }
            }
            _ => {}
        }
    }

    fn begin(&mut self, shape: Shape) {
        (self.is_open, self.next_shape) = (false, Some(shape));
    }

    fn extend(&mut self, span: Span) -> Option<&mut Passage> {
        if !std::mem::replace(&mut self.is_open, true) {
            let shape = self.next_shape.take().unwrap_or(Shape::Prose);
            let before = self.done.len().checked_sub(1).filter(|_| matches!(shape, Shape::Code(_)));
            self.done.push(Passage {
                shape,
                span: span.clone(),
                code: Vec::new(),
                plain: Vec::new(),
                headings: self.headings.iter().map(|(_, index)| *index).collect(),
                lead: before.or(self.leads.last().copied().flatten()),
            });
        }
        let passage = self.done.last_mut()?;
        passage.span.end = passage.span.end.max(span.end);
        Some(passage)
    }
}

fn ends_in_colon(text: &str) -> bool {
    text.trim_end().ends_with(':')
}
