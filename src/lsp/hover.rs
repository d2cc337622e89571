//! Why a rule asks for what it does, for the findings under the cursor.

use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind, Position};

use super::client::Client;
use super::diagnostics::{Checked, Shown};
use crate::report::markdown;
use crate::source::words;

const MAX_CHARS: usize = 4000;

pub(super) fn at(checked: &Checked, position: Position, client: Client) -> Option<Hover> {
    let mut found: Vec<_> =
        checked.shown.iter().filter(|it| it.touches(position, position)).collect();
    let range = found.iter().map(|it| it.diagnostic.range).max_by_key(|range| range.start)?;
    found.sort_by_key(|it| &it.finding.rule);
    found.dedup_by_key(|it| it.finding.rule.clone());
    let pages: Vec<_> = found.iter().map(|shown| page(shown, client.shows_markdown)).collect();
    let kind = if client.shows_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = Contents::MarkupContent(MarkupContent { kind, value: pages.join("\n\n") });
    Some(Hover { contents, range: Some(range) })
}

fn page(Shown { finding, rule, .. }: &Shown, is_markdown: bool) -> String {
    let explain = format!("`goldsweep explain {}`", finding.rule);
    let parts = [
        (finding.rule.as_str(), Some(&finding.message)),
        ("Why", rule.rationale.as_ref()),
        ("Repair", rule.guidance.as_ref()),
        ("More", Some(&explain)),
    ];
    // Each is one line behind its label, so that none can open a block.
    let paragraph = |(label, text): (&str, Option<&String>)| {
        let text = words::printable(&words::one_line(text?, MAX_CHARS)).into_owned();
        Some(match is_markdown {
            true => format!("**{}:** {}", markdown::text(label), with_code(&text)),
            false => format!("{}: {text}", words::printable_line(label)),
        })
    };
    parts.into_iter().filter_map(paragraph).collect::<Vec<_>>().join("\n\n")
}

/// Markdown that shows `text` as it is. Only its plain code spans stay markup, which is inert.
fn with_code(text: &str) -> String {
    if text.contains("``") || !text.matches('`').count().is_multiple_of(2) {
        return markdown::text(text);
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => markdown::text(part),
        _ => format!("`{part}`"),
    };
    text.split('`').enumerate().map(part).collect()
}
