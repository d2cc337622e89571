//! Credentials in guidance and in tool settings.

use super::check::{self, hit};
use crate::finding::Severity;
use crate::guidance::{Document, Kind};
use crate::matcher::{Hit, Identity, Matcher};
use crate::parse::fields::Field;
use crate::source::Span;
use crate::source::secrets::{self, Certainty, Secret};

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| check::each_document(tree_context, check_document))
}

fn check_document(document: &Document) -> Vec<Hit> {
    let to_hit = |Secret { span, name, certainty }| {
        // What teaches others is full of made-up values, and one that trails off is of no use.
        let is_sample = matches!(document.kind(), Kind::SkillFile | Kind::Linked | Kind::Template)
            || document.role().is_published()
            || is_cut_short(document.text(), &span);
        let severity = if certainty == Certainty::Certain || document.is(Kind::Settings) {
            Severity::Error
        } else if is_sample {
            Severity::Note
        } else {
            Severity::Warning
        };
        let message = format!("This looks like {name}.");
        Hit { identity: Identity::LinesAroundCredential, ..hit(span, severity, message) }
    };
    secrets::find(document.text()).into_iter().map(to_hit).collect()
}

fn is_cut_short(text: &str, span: &Span) -> bool {
    let rest = &text[span.start + text[span.clone()].trim_end_matches(['.', '…']).len()..];
    rest.starts_with("...") || rest.starts_with('…')
}
