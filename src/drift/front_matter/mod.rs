//! Front matter as each tool in use reads it, and as a strict validator would.

mod fields;
mod reading;
mod syntax;
mod values;

use std::collections::HashSet;

use self::reading::Reading;
use super::check;
use crate::drift::tag::Tag;
use crate::guidance::tools::format::Format;
use crate::guidance::{AiLayer, Document, DocumentKind};
use crate::matcher::{Hit, Identity, Matcher};
use crate::parse::fields::Field;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| {
        let layer = tree_context.ai_layer();
        check::each_document(tree_context, |document| check_document(layer, document))
    })
}

fn check_document(layer: &AiLayer, document: &Document) -> Vec<Hit> {
    let readings = Reading::all(layer, document);
    // What only validators know of is read by no tool.
    let formats: Vec<_> = readings.iter().filter_map(|it| it.tool.and(Some(it.format))).collect();
    let mut hits: Vec<_> = readings.iter().flat_map(|it| check_reading(it, &formats)).collect();
    // Of the tools that find one fault, the one that it hurts most speaks.
    hits.sort_by_key(|hit| std::cmp::Reverse(hit.ceiling));
    let mut seen = HashSet::new();
    hits.retain(|hit| match &hit.identity {
        Identity::Text(name) => seen.insert((hit.span.clone(), name.clone())),
        _ => true,
    });
    hits
}

/// `formats` are those of all the tools that read the document.
fn check_reading(reading: &Reading<'_>, formats: &[&Format]) -> Vec<Hit> {
    let document = reading.document;
    if document.format == DocumentKind::Toml {
        return match document.data() {
            Some(Ok(fields)) => fields::check(reading, &fields, formats),
            Some(Err(error)) if !error.over_limit => {
                let fault = format!("This file is not valid TOML ({})", error.message);
                vec![reading.hit((Tag::Syntax, ""), error.span, reading.format.invalid, &fault)]
            }
            _ => Vec::new(),
        };
    }
    let Some(front) = &document.front_matter else {
        return syntax::without_front_matter(reading).into_iter().collect();
    };
    // A skill whose name is still to be filled in is a template for skills.
    if front.text("name").is_some_and(|name| name.contains("{{"))
        || document.text()[front.fields.span.clone()].contains("name: {{")
    {
        return Vec::new();
    }
    if let Some(listed) = reading.variant().filter(|variant| variant.format.may_be_listed)
        && let Some(items) = front.items(document.text())
    {
        return items.iter().flat_map(|item| fields::check(&listed, item, &[])).collect();
    }
    let mut conditions = reading.format.variant.iter().flat_map(|variant| &variant.if_any);
    let variant = reading.variant().filter(|_| conditions.any(|it| it.holds(&front.fields)));
    let reading = variant.as_ref().unwrap_or(reading);
    if let Some(hits) = fields::of_documentation(reading, &front.fields) {
        return hits;
    }
    let mut hits = syntax::errors(reading, front);
    let broken = front.errors.iter().filter_map(|invalid| front.member(invalid.key.as_ref()?));
    let unread: Vec<_> =
        broken.filter(|member| member.key != "description").map(|it| &it.node.span).collect();
    let found = fields::check(reading, &front.fields, formats).into_iter();
    hits.extend(found.filter(|hit| !unread.contains(&&hit.span)));
    hits
}
