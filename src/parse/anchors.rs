//! The fragments by which a link can point into a Markdown file.

use std::collections::HashMap;

use lazy_regex::{Lazy, Regex, lazy_regex};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::markdown;

/// HTML's `id` and `name`, and the `{#id}` of site generators.
static EXPLICIT: Lazy<Regex> =
    lazy_regex!(r#"(?-u:\b)(?:id|name) *= *["']?([^"' >\n]+)|\{(?::|/\*)? *#([^ }\n]+)"#);

/// Each heading's anchor as GitHub makes it, and each anchor that is spelt out, in lower case.
pub(crate) fn of(text: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let mut heading: Option<String> = None;
    for (event, _) in markdown::events(text) {
        match (event, &mut heading) {
            (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
            (Event::Text(part) | Event::Code(part), Some(title)) => title.push_str(&part),
            (Event::End(TagEnd::Heading(_)), Some(title)) => {
                let slug = slug(title);
                let seen = repeats.entry(slug.clone()).or_default();
                anchors.push(if *seen == 0 { slug } else { format!("{slug}-{seen}") });
                *seen += 1;
                heading = None;
            }
            _ => {}
        }
    }
    let explicit = EXPLICIT.captures_iter(text);
    let explicit = explicit.filter_map(|found| found.get(1).or(found.get(2)));
    anchors.extend(explicit.map(|id| id.as_str().to_lowercase()));
    anchors
}

/// Whether a site generator adds headings that the text does not show, or it cannot be parsed.
pub(crate) fn are_incomplete(text: &str) -> bool {
    const INCLUDES: &[&str] = &["::: ", "--8<--", "{{#include", "{%", "{!", "<!--@include", "{{<"];
    markdown::is_too_dense(text)
        || text.lines().any(|line| INCLUDES.iter().any(|mark| line.trim_start().starts_with(mark)))
}

fn slug(title: &str) -> String {
    let kept = title.chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().replace(' ', "-").to_lowercase()
}
