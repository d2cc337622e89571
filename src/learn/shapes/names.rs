//! A name that became another, wherever it stands.

use ast_grep_language::Language as _;
use serde_json::{Value, json};

use super::sides::Sides;
use super::{Form, Proposal, Shape, Site, exactly};
use crate::learn::pair::Pair;
use crate::learn::syntax::imports::Import;
use crate::learn::syntax::{Code, Id};
use crate::parse::grammar::Language;
use crate::source::words::is_compound;

const ORDER: usize = 20;
/// A local's name is rarely a lesson, so it comes last.
pub(in crate::learn) const LOCAL_ORDER: usize = 1000;
const FREE_KINDS: &[&str] = &["identifier", "type_identifier", "package_identifier"];
const LABEL_KINDS: &[&str] = &[
    "property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "field_identifier",
    "shorthand_field_identifier",
];

pub(super) fn propose(sides: Sides<'_>, old: Id, new: Id) -> Vec<Proposal> {
    let code = &sides.pair.old;
    let name = code.text(old);
    let Some(after) = sides.new.after(new, &[]) else { return Vec::new() };
    let is_local = sides.old.is_local(old);
    // In the arguments of a Rust macro nothing but a bare name can match, so there it comes first.
    let is_first =
        code.language == Language::Rust && is_compound(name) && sides.pair.new.is_name(new);
    let call = code.upwards(old).skip(1).find(|&id| !code.is_member(id));
    let arguments = call.filter(|&id| code.is_call(id)).and_then(|call| code.arguments(call));
    let is_edit_of_name = |&list: &Id| {
        let edits = sides.pair.edits_at(list).into_iter().map(|index| sides.pair.diff.edits[index]);
        edits.len() < 2 || edits.into_iter().all(|edit| edit.old.is_some_and(|id| code.is_name(id)))
    };
    let is_first = is_first && arguments.as_ref().is_none_or(is_edit_of_name);
    let order = if is_local {
        LOCAL_ORDER
    } else if is_first {
        0
    } else {
        ORDER
    };
    let shape = Shape::new(
        Form::Rename,
        rule_for(code, old),
        name.to_owned(),
        vec![name.to_owned()],
        order,
    );
    let entry = code[old].parent.filter(|&entry| code.is_entry(entry) && code.is_label(old));
    let is_reshaped = |entry: Id| {
        let kind =
            |code: &Code, entry: Id| code[entry].children.last().map(|&value| code[value].kind);
        sides.pair.partner(entry).is_some_and(|new| kind(&sides.pair.new, new) != kind(code, entry))
    };
    let is_edited =
        |&part: &Id| part != old && code.is_name(part) && !sides.pair.edits_at(part).is_empty();
    let member = code[old].parent.filter(|&member| code.is_member(member));
    let is_half_of_member =
        member.is_some_and(|member| code[member].children.iter().any(is_edited));
    let has_other_value = entry.is_some_and(is_reshaped);
    let site = Site {
        old,
        new: Some(new),
        edits: sides.pair.edits_at(old),
        replace: (is_local || !after.has_stray_local).then(|| after.text.clone()),
        is_local: after.has_stray_local && !is_local,
        after: Some(after.text),
        is_partial: sides.changed_arguments_of(old) || has_other_value || is_half_of_member,
        ..Site::default()
    };
    vec![(Shape { head: Some(name.to_owned()), ..shape }, site)]
}

fn rule_for(code: &Code, id: Id) -> Value {
    let (kind, name) = (code[id].kind, code.text(id));
    let groups = [FREE_KINDS, LABEL_KINDS];
    let kinds = groups.into_iter().filter(|kinds| kinds.contains(&kind) || is_compound(name));
    let mut kinds: Vec<_> =
        kinds.flatten().copied().filter(|known| code.language.kind_to_id(known) != 0).collect();
    if !kinds.contains(&kind) {
        kinds.push(kind);
    }
    match kinds[..] {
        [kind] => json!({"kind": kind, "regex": exactly(name)}),
        _ => {
            let kinds: Vec<_> = kinds.iter().map(|kind| json!({"kind": kind})).collect();
            json!({"regex": exactly(name), "any": kinds})
        }
    }
}

/// Imports are sorted, so the diff cannot tell which name became which. The uses can.
pub(super) fn add_import_sites(pair: &Pair, proposals: &mut Vec<Proposal>) {
    let mut added = Vec::new();
    for old in &pair.old.imports {
        let Some((name, id)) = &old.item else { continue };
        if pair.new.imports.iter().any(|new| new.item_name() == Some(name)) {
            continue;
        }
        let is_use =
            |proposal: &&Proposal| proposal.0.form == Form::Rename && proposal.0.shown == *name;
        let Some((shape, site)) = proposals.iter().find(is_use) else { continue };
        let after = site.after.as_deref();
        // A plain word that comes from elsewhere now was not renamed, and is still right for other uses.
        let is_renamed = |new: &&Import| is_compound(name) || new.module == old.module;
        let new = pair.new.imports.iter().find(|new| new.item_name() == after).filter(is_renamed);
        if let Some(new) =
            new.filter(|_| pair.old.imports.iter().all(|import| import.item_name() != after))
        {
            let site = Site {
                old: *id,
                new: new.item.as_ref().map(|item| item.1),
                edits: pair.edits_at(*id),
                is_partial: false,
                ..site.clone()
            };
            added.push((shape.clone(), site));
        }
    }
    proposals.extend(added);
}
