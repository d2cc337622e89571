//! Links, images and reference definitions that lead into the repository.

use lazy_regex::{Lazy, Regex, lazy_regex};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Tag};

use crate::parse::markdown;
use crate::prose::names::is_placeholder;
use crate::source::{Span, path};

static HTML_LINK: Lazy<Regex> =
    lazy_regex!(r#"<(?:a|img) (?:[^>]* )?(?:href|src)=["']([^"']+)["']"#);

#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The target as written, or the whole link where escapes hide it.
    pub(crate) span: Span,
    /// Decoded; empty for a link within the document.
    pub(crate) path: String,
    /// Decoded, without the `#`.
    pub(crate) fragment: Option<String>,
    /// It looks like an illustration, such as `path/to/file.md`.
    pub(crate) is_placeholder: bool,
}

pub(crate) fn links(text: &str) -> Vec<Link> {
    let mut links = Vec::new();
    for (event, span) in markdown::events(text) {
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
            ) => links.extend(link(text, span, &dest_url)),
            Event::Html(html) | Event::InlineHtml(html) if !html.contains("<!--") => {
                let tags = HTML_LINK.captures_iter(&html);
                let is_as_written = text.get(span.clone()) == Some(&html);
                links.extend(tags.filter_map(|tag| {
                    let target = tag.get(1)?;
                    let own = span.start + target.start()..span.start + target.end();
                    link(text, if is_as_written { own } else { span.clone() }, target.as_str())
                }));
            }
            _ => {}
        }
    }
    if text.contains("]:") {
        let definitions = markdown::definitions(text).into_iter();
        links.extend(definitions.filter_map(|(target, span)| link(text, span, &target)));
    }
    links.sort_by_key(|link| link.span.start);
    links
}

fn link(text: &str, whole: Span, target: &str) -> Option<Link> {
    // Cursor's own scheme for a path from the root.
    let target = target.strip_prefix("mdc:").unwrap_or(target);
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
        is_placeholder: is_placeholder(&path) || path.contains('*'),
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
