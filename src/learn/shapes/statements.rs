//! Patterns for statements that are wrong by their kind and place, whatever names they hold.

use serde_json::json;

use super::sides::Sides;
use super::spell::Speller;
use super::{Form, Proposal, Shape, Site, exactly};
use crate::learn::syntax::{Code, Edit, Id};

pub(super) fn propose(sides: Sides<'_>, edit: &Edit) -> Option<Proposal> {
    let shapes = [debugger, thrown_string, cause, macro_name];
    shapes.into_iter().find_map(|shape| shape(sides, edit))
}

/// In `macro_rules!` there are only tokens, so a macro that gave way to another is known by its name.
fn macro_name(sides: Sides<'_>, edit: &Edit) -> Option<Proposal> {
    let (pair, old, new) = (sides.pair, &sides.pair.old, &sides.pair.new);
    let arguments = |code: &Code, name: Id| {
        let rest = code.source.text().get(code[name].span.end..)?;
        let list = (name..code.subtree(0).end).take(3).find(|&id| code[id].kind == "token_tree");
        list.filter(|_| code.is_name(name) && rest.starts_with('!')).map(|list| code[list].hash)
    };
    let (name, given) = old.leaves(edit.old?).find_map(|id| Some((id, arguments(old, id)?)))?;
    let others: Vec<_> = new
        .leaves(pair.partner(edit.within)?)
        .filter(|&id| arguments(new, id) == Some(given))
        .collect();
    let other =
        *others.first().filter(|_| others.iter().all(|&id| new[id].hash != old[name].hash))?;
    let line = new
        .source
        .slice(new.source.lines_around(new[other].span.clone()).start..new[other].span.end);
    let (path, _) = lazy_regex::regex_captures!(r"(\w+::)*\w+$", line)?;
    let text = old.text(name);
    let rule =
        json!({"kind": old[name].kind, "regex": exactly(text), "precedes": {"regex": "^!$"}});
    let shape =
        Shape::new(Form::Rewrite, rule, format!("{text}!($$$ARGS)"), vec![text.to_owned()], 15);
    let site = Site {
        old: name,
        edits: pair.edits_at(name),
        after: Some(format!("{path}!($$$ARGS)")),
        ..Site::default()
    };
    Some((Shape { head: Some(text.to_owned()), ..shape }, site))
}

fn debugger(sides: Sides<'_>, edit: &Edit) -> Option<Proposal> {
    let (pair, kind) = (sides.pair, "debugger_statement");
    let old = edit.old.filter(|&id| pair.old[id].kind == kind && edit.new.is_none())?;
    let name = "debugger".to_owned();
    let shape = Shape::new(Form::DeletedCall, json!({"kind": kind}), name.clone(), vec![name], 0);
    Some((shape, Site { old, edits: pair.edits_at(old), ..Site::default() }))
}

/// `throw $A` would match every error, so the rule is about the string.
fn thrown_string(sides: Sides<'_>, edit: &Edit) -> Option<Proposal> {
    let (pair, (old, new)) = (sides.pair, edit.old.zip(edit.new)?);
    let (kinds, statement) = (["string", "template_string"], "throw_statement");
    if pair.old[edit.within].kind != statement || !kinds.contains(&pair.old[old].kind) {
        return None;
    }
    let copy = &pair.new[sides.wrapped(old, new)?].span;
    let after = Speller { fixed: Some((copy, "$A")), ..sides.new }.after(new, &[])?;
    let kinds = kinds.map(|kind| json!({"kind": kind}));
    let rule = json!({"pattern": "$A", "any": kinds, "inside": {"kind": statement}});
    let site = Site {
        old,
        new: Some(new),
        edits: pair.edits_at(old),
        after: Some(format!("throw {}", after.text)),
        replace: (!after.has_stray_local && !after.has_literal).then_some(after.text),
        ..Site::default()
    };
    Some((Shape::new(Form::Rewrite, rule, "throw \"$A\"".into(), vec!["throw".into()], 0), site))
}

/// Only a `raise` in a handler has a cause to give. Its name differs, so there is no repair.
fn cause(sides: Sides<'_>, edit: &Edit) -> Option<Proposal> {
    let (pair, old) = (sides.pair, edit.within);
    let cause = edit.new.filter(|&id| edit.old.is_none() && pair.new[id].field == "cause")?;
    let handler = pair.old.handler_around(old)?;
    let rule = json!({
        "pattern": "raise $A",
        "inside": {"kind": pair.old[handler].kind, "stopBy": {"kind": "function_definition"}},
        "not": {"has": {"field": "cause", "regex": "."}},
    });
    let site = Site {
        old,
        new: pair.partner(old),
        edits: pair.edits_at(old),
        after: Some(format!("raise $A from {}", sides.new.after(cause, &[])?.text)),
        ..Site::default()
    };
    Some((Shape::new(Form::Rewrite, rule, "raise $A".into(), vec!["raise".into()], 0), site))
}
