//! The headings of a Markdown document, and the section under each.

use lazy_regex::regex;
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
    /// It is written as `<h1>` or the like.
    pub(crate) is_html: bool,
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
                begin(&mut sections, &mut open, text, *level as u8, span);
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(piece) | Event::Code(piece) if in_heading => {
                sections.last_mut().into_iter().for_each(|last| last.title.push_str(piece));
            }
            Event::SoftBreak | Event::HardBreak if in_heading => {
                sections.last_mut().into_iter().for_each(|last| last.title.push(' '));
            }
            Event::Start(Tag::HtmlBlock) if depth == 0 && !is_comment(&text[span.clone()]) => {
                read_html(&mut sections, &mut open, text, &span);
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

/// Ends the `open` sections of this level or a lower one, and opens one with the heading at `span`.
fn begin(sections: &mut Vec<Section>, open: &mut Vec<usize>, text: &str, level: u8, span: Span) {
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
        is_html: false,
    });
}

/// Takes in the headings of the HTML at `block`, and the content around them.
fn read_html(sections: &mut Vec<Section>, open: &mut Vec<usize>, text: &str, block: &Span) {
    let headings = regex!(r"(?is)<!--.*?(?:-->|\z)|<h([1-6])(?:\s[^>]*)?>(.*?)</h[1-6]\s*>");
    let without_tags =
        |html: &str| regex!(r"(?s)<!--.*?-->|<[^>]*>").replace_all(html, "").into_owned();
    let is_content = |html: &str| html.contains("<img") || !without_tags(html).trim().is_empty();
    let mut read_to = block.start;
    for found in headings.captures_iter(&text[block.clone()]) {
        let (Some(whole), Some(level), Some(inner)) = (found.get(0), found.get(1), found.get(2))
        else {
            continue;
        };
        let span = block.start + whole.start()..block.start + whole.end();
        if is_content(&text[read_to..span.start]) {
            open.iter().for_each(|&index| sections[index].has_content = true);
        }
        read_to = span.end;
        begin(sections, open, text, level.as_str().parse().unwrap_or(1), span);
        if let Some(section) = sections.last_mut() {
            section.title =
                without_tags(inner.as_str()).replace("&amp;", "&").replace("&nbsp;", " ");
            section.is_html = true;
        }
    }
    if read_to == block.start || is_content(&text[read_to..block.end]) {
        open.iter().for_each(|&index| sections[index].has_content = true);
    }
}

fn is_comment(block: &str) -> bool {
    let inner = block.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    inner.is_some_and(|(_, after)| after.is_empty())
}
