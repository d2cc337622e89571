//! The headings of a Markdown document, and the section under each.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::markdown;
use crate::source::Span;

pub(crate) struct Section {
    pub(crate) level: u8,
    /// The heading's text without its markup.
    pub(crate) title: String,
    pub(crate) heading: Span,
    /// Up to the next heading of this level or a higher one.
    pub(crate) body: Span,
    /// Whether the body holds more than headings and comments.
    pub(crate) has_content: bool,
}

/// Headings inside quotes and lists are not the document's own, and are left out.
pub(crate) fn sections(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    // The sections that have not ended yet, outermost first.
    let mut open: Vec<usize> = Vec::new();
    let (mut depth, mut in_heading) = (0_usize, false);
    for (event, span) in markdown::events(text) {
        match &event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let level = *level as u8;
                while let Some(ended) = open.pop_if(|index| sections[*index].level >= level) {
                    sections[ended].body.end = span.start;
                }
                open.push(sections.len());
                sections.push(Section {
                    level,
                    title: String::new(),
                    heading: span.start..span.start + text[span.clone()].trim_end().len(),
                    body: span.end..text.len(),
                    has_content: false,
                });
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(piece) | Event::Code(piece) if in_heading => {
                sections.last_mut().into_iter().for_each(|last| last.title.push_str(piece));
            }
            Event::SoftBreak | Event::HardBreak if in_heading => {
                sections.last_mut().into_iter().for_each(|last| last.title.push(' '));
            }
            Event::Start(_) if depth == 0 && !is_comment(&text[span]) => {
                open.iter().for_each(|&index| sections[index].has_content = true);
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    for section in &mut sections {
        section.title = section.title.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    sections
}

fn is_comment(block: &str) -> bool {
    let inner = block.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    inner.is_some_and(|(_, after)| after.is_empty())
}
