//! Links, images and reference definitions that lead into the repository.

use std::collections::HashSet;

use lazy_regex::regex;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag};

use crate::parse::markdown;
use crate::prose::names::is_placeholder;
use crate::source::{Span, path};

#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The target as written, or the whole link where escapes hide it.
    pub(crate) span: Span,
    /// Decoded; empty for a link within the document.
    pub(crate) path: String,
    /// Decoded, without the `#`.
    pub(crate) fragment: Option<String>,
    /// It looks like an illustration, or may be no link. Only history can tell.
    pub(crate) is_doubtful: bool,
    /// `owner/name`, where `path` ends the address of a file on a forge's main branch.
    pub(crate) repository: Option<String>,
}

/// In a text that is no Markdown, only addresses count.
pub(crate) fn links(text: &str, is_markdown: bool) -> Vec<Link> {
    let mut links = if is_markdown { in_markdown(text) } else { Vec::new() };
    links.extend(addresses(text));
    links.sort_by_key(|link| link.span.start);
    links.dedup_by_key(|link| link.span.start);
    links
}

fn in_markdown(text: &str) -> Vec<Link> {
    let (mut links, mut literal, mut html) = (Vec::new(), Vec::new(), Vec::new());
    for (event, span) in markdown::events(text) {
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
            ) => links.extend(link(text, span, &dest_url)),
            Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                literal.push(span);
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let is_comment = text[span.clone()].trim_start().starts_with("<!--");
                let spans = if is_comment { &mut literal } else { &mut html };
                spans.push(span);
            }
            _ => {}
        }
    }
    if text.contains("]:") {
        let definitions = markdown::definitions(text).into_iter();
        links.extend(definitions.filter_map(|(target, span)| link(text, span, &target)));
    }
    // Components and admonitions indent their content, which Markdown then takes for code or HTML.
    let known: HashSet<_> = links.iter().map(|link| link.span.start).collect();
    let is_in = |spans: &[Span], at: usize| {
        spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|it| it.contains(&at))
    };
    for found in regex!(r#"\]\([^()\s<>]+\)|(?:href|src)=["'][^"'\n]+["']"#).find_iter(text) {
        let start = found.start() + found.as_str().find(['(', '"', '\'']).unwrap_or(0) + 1;
        if known.contains(&start) || is_in(&literal, start) {
            continue;
        }
        let before =
            &text[text.ceil_char_boundary(start.saturating_sub(path::MAX_WRITTEN_LEN))..start];
        let tag = before.rsplit('<').next().unwrap_or_default();
        let is_sure = is_in(&html, start)
            && !found.as_str().starts_with(']')
            && (tag.starts_with("a ") || tag.starts_with("img "))
            && !before.rsplit("-->").next().is_some_and(|open| open.contains("<!--"));
        let target = start..found.end() - 1;
        let found = link(text, target.clone(), &text[target]);
        links.extend(found.map(|link| Link { is_doubtful: link.is_doubtful || !is_sure, ..link }));
    }
    links
}

fn addresses(text: &str) -> impl Iterator<Item = Link> {
    let address = regex!(
        r#"(?x-u) https:// (?: git(?:hub|lab)\.com | raw\.githubusercontent\.com ) / ([\w.-]+/[\w.-]+)
        (?: /- )? (?: /blob | /tree | /raw )? (?: /refs/heads )? / (?: main | master | HEAD | trunk | dev | develop | canary )
        / ([\w./%@+\#-]*[\w/])"#
    );
    address.captures_iter(text).filter_map(|found| {
        let (repository, target) = (found.get(1)?.as_str().to_owned(), found.get(2)?);
        let link = link(text, target.range(), target.as_str())?;
        Some(Link { repository: Some(repository), is_doubtful: true, ..link })
    })
}

fn link(text: &str, whole: Span, target: &str) -> Option<Link> {
    // Cursor's own scheme for a path from the root.
    let target = target.strip_prefix("mdc:").unwrap_or(target);
    // Zola's, for a page from the top of the content.
    let is_from_content = target.starts_with("@/") && target.contains(".md");
    let target = if is_from_content { &target[1..] } else { target };
    let (location, fragment) = target.split_once('#').unzip();
    let location = location.unwrap_or(target).split('?').next()?;
    let location = without_line_number(location);
    if target.is_empty()
        || !path::is_plausible(location)
        || location.contains(':')
        || ["//", "~", "www.", "@"].iter().any(|start| location.starts_with(start))
    {
        return None;
    }
    let written = text.get(whole.clone())?;
    let after_label = written.rfind("](").or_else(|| written.find("]:")).unwrap_or(0);
    let start = written[after_label..].find(target).map(|at| whole.start + after_label + at);
    let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let path = decode(location);
    Some(Link {
        span: start.map_or(whole, |start| start..start + target.len()),
        is_doubtful: is_from_content || is_placeholder(&path) || path.contains('*'),
        repository: None,
        path,
        fragment: fragment.filter(|fragment| !fragment.is_empty()).map(decode),
    })
}

/// `a.rs` of `a.rs:12` and `a.rs:12-20`.
fn without_line_number(location: &str) -> &str {
    let is_number = |tail: &str| tail.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'-'));
    match location.split_once(':') {
        Some((file, tail)) if file.contains('.') && is_number(tail) => file,
        _ => location,
    }
}
