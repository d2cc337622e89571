//! Whether two versions of a file differ only in what a formatter may change.
//!
//! Each difference that is let through is named here or in the files below. Any other one, and any
//! file that cannot be read in full, is refused.

mod code;
mod imports;
mod literals;
#[cfg(test)]
mod tests;

use std::time::Instant;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::parse::embedded::{self, Host, Trees};
use crate::parse::grammar::Language;
use crate::parse::markdown;
use crate::source::{Source, Span, path};

pub(super) const UNJUDGED: &str = "goldsweep cannot tell layout from content in this file";

/// Fails with the first thing in `other` that is more than another layout of `own`.
pub(super) fn compare(
    file: &str,
    [own, other]: [&[u8]; 2],
    deadline: Instant,
) -> Result<(), String> {
    if own == other {
        return Ok(());
    }
    let high = |bytes: &[u8]| bytes.iter().copied().filter(|byte| *byte > 127).collect::<Vec<_>>();
    let is_utf8 = [own, other].iter().all(|bytes| str::from_utf8(bytes).is_ok());
    if !is_utf8 && high(own) != high(other) {
        return Err("its encoding may differ".to_owned());
    }
    let (own, other) = decode(own).zip(decode(other)).ok_or(UNJUDGED)?;
    let texts = [own.text(), other.text()];
    let [own_shebang, shebang] =
        texts.map(|text| text.lines().next().filter(|line| line.starts_with("#!/")));
    if own_shebang != shebang {
        return Err("its first line differs".to_owned());
    }
    let language = embedded::language_of(file, texts[0]);
    let difference = match (Host::of(file), language) {
        // MDX holds code where Markdown has prose.
        _ if markdown::is_markdown(file) && path::extension(file) != Some("mdx") => {
            return is_same_markdown(texts).then_some(()).ok_or("its text differs".to_owned());
        }
        (Some(Host::Notebook), _) | (None, None) => None,
        (Some(_), _) => embedded_part(file, texts, deadline).and_then(|(language, [a, b])| {
            let (start, parts) = (b.start, [texts[0].get(a)?, texts[1].get(b)?]);
            Some(code::difference(language, parts, deadline)?.map(|at| start + at))
        }),
        (None, Some(language)) => code::difference(language, texts, deadline),
    };
    match difference.ok_or(UNJUDGED)? {
        Some(at) => Err(format!("its code differs on line {}", other.position(at).line)),
        None => Ok(()),
    }
}

/// Languages disagree on whether a CR by itself ends a line, and so a comment.
fn decode(bytes: &[u8]) -> Option<Source> {
    let has_only_cr = bytes.contains(&b'\r') && !bytes.contains(&b'\n');
    Source::decode(bytes.to_vec()).filter(|source| !has_only_cr && !source.text().contains('\r'))
}

/// The one script of a component or a page in which the texts differ.
fn embedded_part(
    file: &str,
    [own, other]: [&str; 2],
    deadline: Instant,
) -> Option<(Language, [Span; 2])> {
    let at = own.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let part = |text| {
        let trees = Trees::of(file, text, deadline)?;
        Some((*trees.at(at)?.lang(), trees.part_around(at)?))
    };
    let ((language, a), (_, b)) = (part(own)?, part(other)?);
    (a.start == b.start && own.get(a.end..) == other.get(b.end..)).then_some((language, [a, b]))
}

/// It renders the same, and hides nothing where a renderer does not look.
fn is_same_markdown(texts: [&str; 2]) -> bool {
    let [own, other] = texts.map(|text| {
        let front = &text[..markdown::front_matter(text).map_or(0, |matter| matter.body_start)];
        let is_layout = |c: &char| c.is_ascii_whitespace() || "*_-+|:>\\".contains(*c);
        (front, text.chars().filter(|c| !is_layout(c)).collect::<String>(), rendered(text))
    });
    !texts.into_iter().any(markdown::is_too_dense) && own == other
}

fn rendered(text: &str) -> Vec<Event<'_>> {
    let (mut events, mut prose, mut is_code) = (Vec::new(), String::new(), false);
    for (event, _) in markdown::events(text) {
        match event {
            Event::Text(words) => prose += &words,
            Event::SoftBreak => prose.push(' '),
            event => {
                let prose = std::mem::take(&mut prose);
                let prose = if is_code { prose } else { literals::collapse_spaces(&prose) };
                events.push(Event::Text(prose.into()));
                match event {
                    Event::Start(Tag::CodeBlock(_)) => is_code = true,
                    Event::End(TagEnd::CodeBlock) => is_code = false,
                    _ => {}
                }
                events.push(event);
            }
        }
    }
    events
}
