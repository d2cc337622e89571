//! Patterns for neighbouring statements: two that became one call, or one that lacked another.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::sides::Sides;
use super::spell::{Speller, Spelt};
use super::{Form, Proposal, Shape, Site};
use crate::learn::syntax::{Code, Edit, Id};

pub(super) fn propose(sides: Sides<'_>, edit: &Edit) -> Vec<Proposal> {
    match (edit.old, edit.new) {
        _ if !sides.pair.old.is_block(edit.within) => Vec::new(),
        (Some(old), None) => {
            let statements = sides.pair.old.named_children(edit.within);
            let runs = statements.windows(2).filter(|run| run.contains(&old));
            runs.filter_map(|run| folded(sides, edit.within, run)).collect()
        }
        (None, Some(new)) => Vec::from_iter(added(sides, edit.within, new)),
        _ => Vec::new(),
    }
}

fn pattern(speller: Speller<'_>, statement: Id, spelt: &Spelt) -> Option<Value> {
    let code = speller.code;
    match code.named_children(statement)[..] {
        _ if code.text(statement).ends_with(';') => {
            speller.pattern(statement, &format!("{};", spelt.text))
        }
        [only] if code[statement].kind == "expression_statement" => {
            let call = speller.pattern(only, &spelt.text)?;
            Some(json!({"kind": code[statement].kind, "has": {"pattern": call}}))
        }
        _ => speller.pattern(statement, &spelt.text),
    }
    .map(|it| if it.get("kind").is_some() { it } else { json!({"pattern": it}) })
}

/// `rule` for some later statement of the same block.
fn later(mut rule: Value) -> Value {
    rule["stopBy"] = "end".into();
    rule
}

/// A variable's statement and its use, which gave way to a call of something new to their block.
fn folded(sides: Sides<'_>, block: Id, run: &[Id]) -> Option<Proposal> {
    let (pair, old, new) = (sides.pair, &sides.pair.old, &sides.pair.new);
    let edits: Vec<_> = run.iter().map(|&id| pair.edits_at(id)).collect();
    if edits.iter().any(Vec::is_empty) {
        return None;
    }
    let (first, last) = (*run.first()?, *run.last()?);
    // The statement that gave them their operand may have gone into the call too.
    let previous = old.named_children(block).into_iter().rfind(|&id| id < first);
    let start = previous.filter(|&id| !pair.edits_at(id).is_empty()).unwrap_or(first);
    let before = start..old.subtree(last).end;
    let had: HashSet<_> = before.map(|id| old[id].hash).collect();
    let calls: HashSet<_> = old.subtree(block).filter_map(|id| old.called(id)).collect();
    let takes_over = |&call: &Id| {
        let uses = |id: Id| sides.new.is_local(id) && had.contains(&new[id].hash);
        new.called(call).is_some_and(|name| !calls.contains(name)) && new.subtree(call).any(uses)
    };
    let nearby = pair.diff.edits.iter().filter(|edit| old.subtree(block).contains(&edit.within));
    let written = nearby.filter_map(|edit| edit.new).filter(|&id| new.text(id).lines().count() < 6);
    let written = written.flat_map(|id| new.subtree(id).chain(new.upwards(id).skip(1).take(2)));
    let call = written.filter(takes_over).min_by_key(|&id| {
        let shared = new.leaves(id).filter(|&leaf| had.contains(&new[leaf].hash)).count();
        let place = |code: &Code, block, id| code.line(id).abs_diff(code.line(block));
        let new_block = pair.partner(block).unwrap_or(0);
        (place(new, new_block, id).abs_diff(place(old, block, first)), std::cmp::Reverse(shared))
    })?;
    let operands = new.subtree(call).filter(|&id| !new.is_label(id) && !new.is_callee(id));
    let carried: HashSet<_> = operands.map(|id| new[id].hash).collect();
    let is_carried = |hash| carried.contains(&hash);
    let opening = sides.old.before(first, &is_carried)?;
    let closing = sides.old.beside(last, &opening.holes, &is_carried)?;
    let bound: Vec<_> = old.leaves(first).filter(|&id| old.is_name(id) && old.binds(id)).collect();
    let shares =
        old.leaves(last).any(|id| bound.iter().any(|&name| old[name].hash == old[id].hash));
    // `$A = $B` says nothing, and `$A = []` does.
    let is_telling = |it: &Spelt| {
        !it.has_data && (!it.names.is_empty() || it.holes.len() == 1 && it.words.is_empty())
    };
    if !(shares && is_telling(&opening) && is_telling(&closing)) {
        return None;
    }
    let mut rule = pattern(sides.old, first, &opening)?;
    rule["precedes"] = later(pattern(sides.old, last, &closing)?);
    let any = Speller { fixed: Some((&new[new.arguments(call)?].span, "($$$ARGS)")), ..sides.new };
    let statement = new.statement_around(call)?;
    let site = Site {
        old: first,
        new: Some(statement),
        edits: edits.concat(),
        after: Some(any.after(call, &closing.holes)?.text),
        through: Some([last, statement]),
        ..Site::default()
    };
    let shown = format!("{}; {}", opening.text, closing.text);
    let shape =
        Shape::new(Form::Statements, rule, shown, [opening.names, closing.names].concat(), 50);
    Some((shape, site))
}

/// A call that now follows the statement which gave it its variable, as `close` follows `open`.
fn added(sides: Sides<'_>, block: Id, statement: Id) -> Option<Proposal> {
    let (pair, old, new) = (sides.pair, &sides.pair.old, &sides.pair.new);
    new.subtree(statement).find(|&id| new.is_call(id))?;
    let variable = new.leaves(statement).find(|&id| sides.new.is_local(id))?;
    let is_variable = |code: &Code, id: Id| code[id].hash == new[variable].hash;
    let siblings = new.named_children(new[statement].parent?);
    let mut earlier = siblings.into_iter().rev().skip_while(|&id| id >= statement).take(3);
    let anchor =
        earlier.find(|&id| new.leaves(id).any(|id| is_variable(new, id) && new.binds(id)))?;
    let twins = |code: &Code, block: Id| {
        let children = code.named_children(block).into_iter();
        children.filter(|&id| code[id].hash == new[anchor].hash).collect::<Vec<_>>()
    };
    let place = twins(new, new[statement].parent?).iter().position(|&id| id == anchor)?;
    let first = *twins(old, block).get(place)?;
    let list = &old[old.arguments(old.subtree(first).find(|&id| old.is_call(id))?)?].span;
    let any = match old.source.slice(list.clone()).starts_with('(') {
        true => "($$$)",
        false => "{$$$}",
    };
    let speller = Speller { fixed: Some((list, any)), ..sides.old };
    let opening = speller.before(first, &|_| false)?;
    let closing = sides.new.after(statement, &opening.holes).filter(|it| !it.has_stray_local)?;
    let mut rule = pattern(sides.old, first, &opening)?;
    // Whoever does it later, in a wrapper or under a condition, has done it too.
    let call = new.subtree(statement).rfind(|&id| new.is_call(id))?;
    let done =
        json!({"pattern": sides.new.pattern(call, &sides.new.after(call, &opening.holes)?.text)?});
    rule["not"] = json!({"precedes": later(json!({"any": [done, {"has": later(done.clone())}]}))});
    let is_it = |&index: &usize| pair.diff.edits[index].new == Some(statement);
    let site = Site {
        old: first,
        new: Some(anchor),
        edits: (0..pair.diff.edits.len()).filter(is_it).collect(),
        after: Some(format!("{}; {}", opening.text, closing.text)),
        through: Some([first, statement]),
        ..Site::default()
    };
    let shape = Shape::new(Form::AddedStatement, rule, opening.text, opening.names, 50);
    Some((Shape { head: opening.head, ..shape }, site))
}
