//! Makes edits in one file, if its syntax bears them.

use crate::finding::{Edit, TextHash};
use crate::matcher::fit::{self, Change, Misfit};
use crate::matcher::{File, Limits};
use crate::parse::data::DataFormat;
use crate::parse::embedded;
use crate::source::{self, Source, Span};
use crate::tree::Entry;

/// Whether the syntax of such a file can be checked.
pub(crate) fn has_parser(path: &str) -> bool {
    !embedded::languages_of(path).is_empty() || DataFormat::of(path).is_some()
}

/// The bytes of a file once the sorted and disjoint `edits` are made, or all that is wrong with those.
pub(super) fn apply(
    entry: &Entry,
    saved: &[u8],
    edits: &[&Edit],
    limits: &Limits,
) -> Result<Vec<u8>, Vec<Misfit>> {
    let of_all = |reason: &str| vec![Misfit { edits: 0..edits.len(), reason: reason.to_owned() }];
    let old = entry.decode(saved.to_vec()).map_err(|_| of_all("the file is not text"))?;
    if edits.iter().any(|edit| TextHash::of(old.slice(edit.location.span.clone())) != edit.replaces)
    {
        return Err(of_all("the file has changed since it was read"));
    }
    let parts =
        edits.iter().map(|edit| (edit.location.span.clone(), &*edit.text, &edit.copied[..]));
    let parts: Vec<_> = parts.collect();
    let bytes = source::splice_copying(saved, &old, &parts)
        .ok_or_else(|| of_all("the file's encoding cannot hold the new text"))?;
    let new = entry.decode(bytes.clone()).unwrap_or_default();

    let is_sound = |source: &Source| {
        DataFormat::of(&entry.path).is_none_or(|format| format.parse(source.text()).is_ok())
    };
    if !is_sound(&new) && is_sound(&old) {
        return Err(of_all("it would add a syntax error"));
    }
    let changes = Change::all(parts.into_iter());
    let [old, new] = [&old, &new].map(|source| File::new(entry, source, limits));
    let misfits = old.with_code(|old| {
        new.with_code(|new| {
            let in_code = |change: &Change| {
                change.mapped(|span| in_cells(old, span), |span| in_cells(new, span))
            };
            fit::prove(old, new, &changes.iter().map(in_code).collect::<Vec<_>>())
        })
    });
    let misfits = misfits.map_err(|error| of_all(&format!("the result was {}", error.message)))?;
    if misfits.is_empty() { Ok(bytes) } else { Err(narrowest(misfits)) }
}

fn in_cells(file: &File<'_>, span: &Span) -> Span {
    file.notebook().map_or(span.clone(), |(notebook, _)| notebook.to_cells(span))
}

/// A fault shows in the nodes around it too, which the other edits there are not to blame for.
fn narrowest(mut misfits: Vec<Misfit>) -> Vec<Misfit> {
    misfits.sort_by_key(|misfit| (misfit.edits.end, std::cmp::Reverse(misfit.edits.start)));
    misfits.dedup_by(|next, kept| next.edits.start < kept.edits.end);
    misfits
}
