//! Credentials in guidance and in tool settings.

use super::check::{self, hit};
use crate::finding::Severity;
use crate::guidance::{Document, Kind};
use crate::matcher::{Hit, Identity, Matcher};
use crate::parse::fields::Field;
use crate::source::secrets::{self, Certainty, Secret};

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| check::each_document(tree_context, check_document))
}

fn check_document(document: &Document) -> Vec<Hit> {
    let to_hit = |Secret { span, name, certainty }| {
        let is_sure = certainty == Certainty::Certain || document.is(Kind::Settings);
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let message = format!("This looks like {name}.");
        Hit { identity: Identity::LinesAroundCredential, ..hit(span, severity, message) }
    };
    secrets::find(document.text()).into_iter().map(to_hit).collect()
}
