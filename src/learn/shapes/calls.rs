//! Patterns for calls: another callee, an added or deleted argument, a call that had to go.

use serde_json::{Value, json};

use super::sides::Sides;
use super::spell::{Speller, Spelt};
use super::{Form, Proposal, Said, Shape, Site, below, exclude};
use crate::learn::syntax::{Code, Edit, Id};
use crate::source::Span;
use crate::source::words::{has_word, is_among, is_compound};

const ANY: &str = "$$$ARGS";
/// A pattern that only the commit's subject asks for comes after those that the edits show.
const BAN_ORDER: usize = 100;

/// The arguments of a call, if they are in round brackets.
fn argument_list(code: &Code, call: Id) -> Option<Id> {
    code.arguments(call).filter(|&list| code.is_call(call) && code.text(list).starts_with('('))
}

/// The callee of `call`, with any arguments.
fn spell_call(speller: Speller<'_>, call: Id) -> Option<Spelt> {
    let code = speller.code;
    let list = &code[code.arguments(call)?].span;
    let text = code.source.slice(list.clone());
    let brackets = format!("{}{ANY}{}", text.chars().next()?, text.chars().last()?);
    let spelt = Speller { fixed: Some((list, &brackets)), ..speller }.before(call, &|_| true)?;
    (!spelt.names.is_empty()).then_some(spelt)
}

fn shape_of(form: Form, rule: Value, call: Spelt, order: usize) -> Shape {
    let order = order + if call.has_self { 2 } else { 0 };
    Shape { head: call.head, ..Shape::new(form, rule, call.text, call.names, order) }
}

/// A call whose callee changed or that was wrapped, whatever its arguments.
pub(super) fn with_any_arguments(
    sides: Sides<'_>,
    old: Id,
    new: Id,
    order: usize,
) -> Option<Proposal> {
    let pair = sides.pair;
    let copy = sides.wrapped(old, new);
    let is_unwrapped = pair.old.subtree(old).any(|id| pair.old[id].hash == pair.new[new].hash);
    let old_list = argument_list(&pair.old, old).filter(|_| !is_unwrapped)?;
    let awaited =
        pair.new.named_children(new).pop().filter(|_| pair.new[new].kind.starts_with("await"));
    let new_list = argument_list(&pair.new, copy.or(awaited).unwrap_or(new))?;
    let (old_span, new_span) = (&pair.old[old_list].span, &pair.new[new_list].span);
    let (shape, mut site) =
        sides.with_fixed(old_span, new_span, "($$$ARGS)").rewrite(old, new, order + 1)?;
    if copy.is_some() {
        return Some((shape, site));
    }
    let in_arguments = pair.edits_at(old_list);
    if pair.partner(old_list).is_some() {
        site.edits.retain(|edit| !in_arguments.contains(edit));
    }
    let is_reshaped =
        pair.partner(old_list).is_none() && pair.old[old_list].hash != pair.new[new_list].hash;
    site.is_partial = is_reshaped || pair.diff.edits.iter().any(|edit| edit.within == old_list);
    Some((shape, site)).filter(|(_, site)| !site.edits.is_empty())
}

/// A call inside the old node whose arguments all went to the new one, however many they are.
pub(super) fn with_inner_arguments(
    sides: Sides<'_>,
    old: Id,
    new: Id,
    order: usize,
) -> Option<Proposal> {
    let (before, after) = (&sides.pair.old, &sides.pair.new);
    let news = after.named_children(argument_list(after, new)?);
    before.subtree(old).skip(1).find_map(|call| {
        let olds = before.named_children(argument_list(before, call)?);
        let tail = &news[news.len().checked_sub(olds.len())?..];
        olds.iter().zip(tail).all(|(&a, &b)| before[a].hash == after[b].hash).then_some(())?;
        let spans = (span_of(before, &olds)?, span_of(after, tail)?);
        // One argument may be all that either takes.
        let order = order + if olds.len() > 1 { 0 } else { 3 };
        sides.with_fixed(&spans.0, &spans.1, ANY).rewrite(old, new, order)
    })
}

fn span_of(code: &Code, ids: &[Id]) -> Option<Span> {
    Some(code[*ids.first()?].span.start..code[*ids.last()?].span.end)
}

/// A call or a list of which the first items changed, whatever follows them.
pub(super) fn with_any_rest(sides: Sides<'_>, old: Id, new: Id, order: usize) -> Option<Proposal> {
    let pair = sides.pair;
    let is_list = is_among("list array", pair.old[old].kind);
    let arguments = |code: &Code, id| {
        let list = code.arguments(id).filter(|_| code.is_call(id));
        Some(code.named_children(list.or(is_list.then_some(id))?))
    };
    let (olds, news) = (arguments(&pair.old, old)?, arguments(&pair.new, new)?);
    let is_kept = |(a, b): &(&Id, &Id)| pair.old[**a].hash == pair.new[**b].hash;
    let kept = olds.iter().rev().zip(news.iter().rev()).take_while(is_kept).count();
    let rest =
        |code, ids: &[Id]| span_of(code, &ids[ids.len() - kept..]).filter(|_| kept < ids.len());
    let (old_rest, new_rest) = (rest(&pair.old, &olds)?, rest(&pair.new, &news)?);
    sides.with_fixed(&old_rest, &new_rest, "$$$REST").rewrite(
        old,
        new,
        order + if is_list { 0 } else { 4 },
    )
}

/// The call that takes this named argument, directly or in a table of options, and how far up it is.
fn call_taking(code: &Code, entry: Id) -> Option<(Id, usize)> {
    let list = code.upwards(entry).skip(1).take(2).position(|id| code.is_argument_list(id))?;
    let call = code.upwards(entry).nth(list + 2).filter(|&id| code.is_call(id))?;
    Some((call, list + 2))
}

/// How a named argument at this depth below its call is shown to people.
fn among_arguments(entry: &str, depth: usize) -> String {
    if depth > 2 { format!("{ANY}, {{ {entry} }}") } else { format!("{ANY}, {entry}") }
}

/// A proposal about a named argument, confined to calls of the same function.
pub(super) fn confined(sides: Sides<'_>, (shape, site): &Proposal) -> Option<Proposal> {
    let code = &sides.pair.old;
    let (call, depth) = call_taking(code, site.old).filter(|_| code.is_entry(site.old))?;
    let spelt = spell_call(sides.old, call)?;
    let mut rule = shape.rule.clone();
    rule["inside"] =
        below(json!({"pattern": sides.old.pattern(call, &spelt.unbound())?}), depth - 1);
    let within = |text: &str| spelt.unbound().replacen("$$$", &among_arguments(text, depth), 1);
    let shape = Shape {
        rule,
        shown: within(&shape.shown),
        names: [&spelt.names[..], &shape.names].concat(),
        head: spelt.head.clone(),
        // A value with a name of its own is wrong for any function.
        order: shape.order.min(20) / 2
            + usize::from(!sides.old.keeps_receivers)
            + 5 * usize::from(shape.head.is_some()),
        ..shape.clone()
    };
    Some((shape, Site { after: site.after.as_deref().map(within), ..site.clone() }))
}

/// What only an insertion or a deletion can teach.
pub(super) fn propose(sides: Sides<'_>, edit: &Edit) -> Vec<Proposal> {
    let one = |(sides, order): (Sides<'_>, usize)| match (edit.old, edit.new) {
        (None, Some(new)) => added_argument(sides, edit.within, new, order),
        (Some(old), None) if sides.pair.old.is_entry(old) => deleted_argument(sides, old, order),
        (Some(old), None) => deleted_call(sides, old, order),
        _ => None,
    };
    sides.variants().into_iter().filter_map(one).collect()
}

fn added_argument(sides: Sides<'_>, list: Id, entry: Id, order: usize) -> Option<Proposal> {
    let (pair, old, new) = (sides.pair, &sides.pair.old, &sides.pair.new);
    let is_shorthand = new[entry].kind == "shorthand_property_identifier";
    let (new_call, depth) =
        call_taking(new, entry).filter(|_| new.is_entry(entry) || is_shorthand)?;
    let call = old.upwards(list).nth(depth - 1).filter(|&id| pair.partner(id) == Some(new_call))?;
    let key = new.leaves(entry).next().filter(|&id| new.is_name(id)).map(|id| new.text(id))?;
    let spelt = spell_call(sides.old, call)?;
    if spell_call(Speller { keeps_receivers: sides.old.keeps_receivers, ..sides.new }, new_call)?
        .text
        != spelt.text
    {
        return None;
    }
    let mut rule = json!({"pattern": sides.old.pattern(call, &spelt.text)?});
    let above =
        |inner: Value, levels: usize| (0..levels).fold(inner, |rule, _| json!({"has": rule}));
    if depth > 2 {
        // Options that are passed by name may well hold it.
        rule["has"] = above(json!({"kind": old[list].kind}), 1);
    }
    // So may whatever is spread into the call.
    let given = format!(r"^({}\s*([:=]|$)|\*\*|\.\.)", regex::escape(key));
    exclude(&mut rule, above(json!({"regex": given}), depth));
    let added = sides.new.after(entry, &[]);
    let shown = added.as_ref().map_or_else(|| format!("{key}: …"), |spelt| spelt.text.clone());
    let can_append = depth == 2 && added.is_some_and(|spelt| !spelt.has_stray_local);
    let site = Site {
        old: call,
        new: Some(new_call),
        edits: pair
            .edits_at(call)
            .into_iter()
            .filter(|&edit| pair.diff.edits[edit].new == Some(entry))
            .collect(),
        after: Some(spelt.text.replacen(ANY, &among_arguments(&shown, depth), 1)),
        replace: can_append.then(|| spelt.text.replacen(ANY, &format!("${{GIVEN}}{shown}"), 1)),
        ..Site::default()
    };
    // The arguments may be none, or end in a comma.
    let given = json!({"source": ANY, "replace": r"(?s)^(.+?),?\s*$", "by": "$1, "});
    let transform = can_append.then(|| json!({"GIVEN": {"replace": given}}));
    Some((Shape { transform, ..shape_of(Form::AddedArgument, rule, spelt, order) }, site))
}

fn deleted_argument(sides: Sides<'_>, entry: Id, order: usize) -> Option<Proposal> {
    let pair = sides.pair;
    let spelt = sides.old.before(entry, &|_| true).filter(|spelt| !spelt.names.is_empty())?;
    let rule = json!({"pattern": sides.old.pattern(entry, &spelt.text)?});
    let site = Site { old: entry, edits: pair.edits_at(entry), ..Site::default() };
    let (mut shape, site) =
        confined(sides, &(shape_of(Form::DeletedArgument, rule, spelt, order), site))?;
    shape.order += 10;
    Some((shape, site))
}

/// The call that a statement makes, if it does nothing else.
fn call_of(code: &Code, statement: Id) -> Option<Id> {
    let only_child = |&id: &Id| match code.named_children(id)[..] {
        [only] if code[id].kind == "expression_statement" || code[id].kind.starts_with("await") => {
            Some(only)
        }
        _ => None,
    };
    std::iter::successors(Some(statement), only_child).find(|&id| code.is_call(id))
}

/// The calls that the edit did away with and that the subject speaks against, whatever became of them.
pub(super) fn banned(sides: Sides<'_>, edit: &Edit, said: &Said) -> Vec<Proposal> {
    let (pair, old, new) = (sides.pair, &sides.pair.old, &sides.pair.new);
    let Some(edited) = edit.old.filter(|_| !said.old.is_empty()) else { return Vec::new() };
    let written = || edit.new.into_iter().flat_map(|id| new.subtree(id));
    let is_gone = |&call: &Id| {
        let is_deleted = edit.new.is_none() && call_of(old, edited) == Some(call);
        old.called(call).is_some_and(|name| {
            has_word(&said.old, name)
                && !is_deleted
                && written().all(|id| new.called(id) != Some(name))
        })
    };
    let is_favoured = |&id: &Id| new.called(id).is_some_and(|name| has_word(&said.new, name));
    let successor = written().find(is_favoured);
    let after = successor.and_then(|call| spell_call(sides.new, call)).map(|spelt| spelt.text);
    let propose = |call: Id| {
        let is_known = |head: &String| {
            has_word(&said.old, head) || old.imports.iter().any(|import| import.local == *head)
        };
        let whole = spell_call(sides.old, call).filter(|it| it.head.as_ref().is_some_and(is_known));
        let spelt =
            whole.or_else(|| spell_call(Speller { keeps_receivers: false, ..sides.old }, call))?;
        // "Replace `Command::new`" says nothing against `Vec::new`.
        let is_meant = spelt.names.last().is_some_and(|name| is_compound(name))
            || spelt.names.iter().rev().take(2).all(|name| has_word(&said.old, name));
        let rule = json!({"pattern": sides.old.pattern(call, &spelt.text).filter(|_| is_meant)?});
        let site = Site {
            old: call,
            new: pair.partner(call).or(successor),
            edits: pair.edits_at(call + 1),
            after: after.clone(),
            ..Site::default()
        };
        Some((shape_of(Form::Rewrite, rule, spelt, BAN_ORDER), site))
    };
    // An edit of the callee's name alone lies inside its call.
    let around = old.upwards(edited).skip(1).find(|&id| !old.is_member(id));
    let around =
        around.filter(|&call| old.is_name(edited) && old.called(call) == Some(old.text(edited)));
    old.subtree(edited).chain(around).filter(is_gone).filter_map(propose).collect()
}

/// The members that the edit did away with, and that the subject speaks against or that got a longer name.
pub(super) fn banned_members(sides: Sides<'_>, edit: &Edit, said: &Said) -> Vec<Proposal> {
    let (pair, old, new) = (sides.pair, &sides.pair.old, &sides.pair.new);
    // The name, with the sign before it.
    let tail = |code: &Code, id: Id| {
        let rest = code[id].span.end.min(code.subtree(id).nth(1).map(|it| code[it].span.end)?);
        code.is_member(id).then(|| code.source.slice(rest..code[id].span.end).trim().to_owned())
    };
    let written = edit.new.into_iter().flat_map(|id| new.subtree(id));
    let written: Vec<_> = written.filter_map(|id| tail(new, id)).collect();
    let propose = |id: Id| {
        let own = tail(old, id).filter(|it| !written.contains(it) && !old.is_callee(id))?;
        let name = own.trim_start_matches(['?', '.']);
        let longer = written.iter().find(|it| is_compound(name) && it.starts_with(&own));
        let is_banned = has_word(&said.old, name) && said.old.contains(&format!(".{name}"));
        let sides = Speller { keeps_receivers: false, ..sides.old };
        let spelt = sides.before(id, &|_| true).filter(|_| is_banned || longer.is_some())?;
        let rule = json!({"pattern": sides.pattern(id, &spelt.text)?});
        let after = longer.map(|tail| format!("$A{tail}"));
        let site = Site { old: id, edits: pair.edits_at(id), after, ..Site::default() };
        // With its receiver named, it is no member of just anything.
        let is_qualified = said.old.contains(old.text(id));
        (!is_qualified).then(|| (shape_of(Form::Rewrite, rule, spelt, BAN_ORDER), site))
    };
    edit.old.into_iter().flat_map(|id| old.subtree(id)).filter_map(propose).collect()
}

fn deleted_call(sides: Sides<'_>, statement: Id, order: usize) -> Option<Proposal> {
    let (pair, code) = (sides.pair, &sides.pair.old);
    let call = call_of(code, statement)?;
    let count =
        |side: &Code| side.subtree(0).filter(|&id| side[id].hash == code[call].hash).count();
    let is_statement = code[statement].parent.is_some_and(|parent| code.is_block(parent));
    if !is_statement || count(&pair.new) >= count(code) {
        return None;
    }
    let spelt = spell_call(sides.old, call)?;
    let rule = json!({"pattern": sides.old.pattern(call, &spelt.text)?});
    let site = Site { old: call, edits: pair.edits_at(statement), ..Site::default() };
    Some((shape_of(Form::DeletedCall, rule, spelt, order), site))
}
