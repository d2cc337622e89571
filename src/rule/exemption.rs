//! `[[exemption]]`, in a rule's file or in the config.

use super::discover::SourceFile;
use crate::parse::data::Node;
use crate::parse::fields::{Field, Table};
use crate::source::{Expiry, Globs, Source, Span};

/// Files in which a rule's findings are accepted, for a reason.
#[derive(Clone)]
pub(crate) struct Exemption {
    pub(crate) files: Globs,
    pub(crate) reason: String,
    pub(crate) expires: Expiry,
    /// The rule file or config that holds it, and where its globs are written.
    pub(crate) file: SourceFile,
    pub(crate) span: Span,
    /// Its whole `[[exemption]]` table, if it is written as one.
    pub(crate) removable: Option<Span>,
    /// It also belongs to a rule that this run leaves out.
    pub(crate) serves_unselected: bool,
}

pub(super) fn read_exemptions(owner: Table<'_>, file: &SourceFile) -> Vec<Exemption> {
    let read = |field: Field<'_>| {
        let table = field.table(&["files", "reason", "expires"])?;
        let files = table.require("files");
        let (globs, reason) =
            (files.and_then(Field::some_globs), table.require("reason").and_then(Field::text));
        let expires = table.read("expires", Field::date).into();
        Some(Exemption {
            files: globs?,
            reason: reason?.to_owned(),
            expires,
            file: file.clone(),
            span: files?.node.span.clone(),
            removable: whole_table(field.node, &file.source),
            serves_unselected: false,
        })
    };
    owner.read("exemption", |field| field.each(read)).unwrap_or_default()
}

/// The lines from a table's `[[header]]` to its last key, with one blank line before them.
fn whole_table(table: &Node, source: &Source) -> Option<Span> {
    let end = table.members().iter().map(|member| member.node.span.end).max()?;
    let lines = source.lines_around(table.span.start..end);
    let blank_line = usize::from(source.slice(0..lines.start).ends_with("\n\n"));
    let is_table = source.slice(lines.clone()).trim_start().starts_with("[[");
    is_table.then(|| lines.start - blank_line..(lines.end + 1).min(source.text().len()))
}
