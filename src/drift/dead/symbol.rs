//! Identifiers that the code no longer has.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{Reader, each_reader, name_evidence};
use crate::drift::check::{Hits, hit};
use crate::finding::{Evidence, Safety, Severity};
use crate::guidance::Document;
use crate::guidance::claims::{At, Shape};
use crate::matcher::{Hit, TreeContext};
use crate::repo::symbols::Census;
use crate::source::words::has_word;

pub(in crate::drift) fn run(tree_context: &TreeContext) -> Hits {
    let names_of = |document: &&'_ Document| -> Vec<String> {
        document
            .claims()
            .symbols
            .iter()
            .map(|at| document.text()[at.span.clone()].to_owned())
            .collect()
    };
    let names: Vec<_> = tree_context.documents().par_iter().flat_map_iter(names_of).collect();
    let wanted: BTreeSet<_> = names.iter().map(String::as_str).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    let Some(census) = tree_context.known(tree_context.repo.census(&wanted)) else {
        return Vec::new();
    };
    each_reader(tree_context, |reader| {
        reader.claims().symbols.iter().filter_map(|at| judge(reader, &census, at)).collect()
    })
}

fn judge(reader: &Reader<'_>, census: &Census, at: &At) -> Option<Hit> {
    let mention = reader.mention(&at.span);
    let name = mention.name;
    if census.present.contains(name) {
        return None;
    }
    let cues = reader.cues(at);
    let longer = census.longer.get(name).into_iter().flatten();
    let longer = longer.min_by_key(|(other, _)| other.len());
    let near = longer.map(|(other, file)| Evidence {
        message: format!("The code has `{other}`."),
        path: Some(file.clone()),
        line: None,
    });
    let repair = longer.map(|(other, _)| (Safety::Review, vec![(at.span.clone(), other.clone())]));
    if let Some(removal) = reader.symbol_removal(mention) {
        let severity = if cues.are_none() { Severity::Error } else { Severity::Warning };
        let evidence = [name_evidence(&removal)].into_iter().chain(near).collect();
        let found = hit(at.span.clone(), severity, format!("`{name}` is no longer in the code."));
        return (!cues.is_past && (removal.line_is_older || !cues.is_absent)).then_some(Hit {
            evidence,
            repair,
            ..found
        });
    }
    let is_own = || {
        let blocks = reader
            .claims()
            .passages
            .iter()
            .filter(|passage| matches!(passage.shape, Shape::Code(_)));
        blocks.into_iter().any(|block| has_word(&reader.document.text()[block.span.clone()], name))
    };
    let evidence = vec![near.filter(|_| !cues.is_absent && reader.is_local() && !is_own())?];
    let is_type = name.starts_with(char::is_uppercase) && !name.contains('_');
    // Names of values are made of common words, which a longer name shares by chance.
    let severity = if is_type { Severity::Warning } else { Severity::Note };
    Some(Hit {
        evidence,
        repair,
        ..hit(at.span.clone(), severity, format!("`{name}` is not in the code."))
    })
}
