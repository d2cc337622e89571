//! The two sides of an edit, and the pattern that rewrites one into the other.

use std::collections::HashSet;

use serde_json::json;

use super::spell::{Speller, Spelt};
use super::{Form, Proposal, Shape, Site, below, exclude};
use crate::learn::pair::Pair;
use crate::learn::syntax::{Code, Edit, Id};
use crate::source::Span;

const MAX_METAVARIABLES: usize = 5;

/// The two sides of an edit, ready to be spelt.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) pair: &'a Pair,
    pub(super) old: Speller<'a>,
    pub(super) new: Speller<'a>,
}

impl<'a> Sides<'a> {
    /// Both ways to spell a receiver, each with what it adds to a shape's order.
    pub(super) fn variants(self) -> [(Self, usize); 2] {
        let old = Speller { keeps_receivers: false, ..self.old };
        [(self, 0), (Self { old, ..self }, 1)]
    }

    pub(super) fn with_fixed(self, old: &'a Span, new: &'a Span, text: &'a str) -> Self {
        let old = Speller { fixed: Some((old, text)), ..self.old };
        Self { old, new: Speller { fixed: Some((new, text)), ..self.new }, ..self }
    }

    pub(super) fn wraps(self, old: Id, new: Id) -> bool {
        self.wrapped(old, new).is_some()
    }

    /// The copy of the old node inside the new one.
    pub(super) fn wrapped(self, old: Id, new: Id) -> Option<Id> {
        let (hash, code) = (self.pair.old[old].hash, &self.pair.new);
        code.subtree(new).find(|&id| code[id].hash == hash && !code.is_label(id))
    }

    pub(super) fn rewrite(self, old: Id, new: Id, order: usize) -> Option<Proposal> {
        let (old_code, new_code) = (&self.pair.old, &self.pair.new);
        let carried: HashSet<_> = new_code
            .subtree(new)
            .filter(|&id| !new_code.is_label(id))
            .map(|id| new_code[id].hash)
            .collect();
        let mut before = self.old.before(old, &|hash| carried.contains(&hash))?;
        // `$A == $B` says nothing, and `$A == io.EOF` does.
        if before.names.is_empty() && self.old.keeps_receivers {
            let constants = old_code.subtree(old).filter(|&id| self.old.is_qualified_name(id));
            let constants: HashSet<_> =
                constants.flat_map(|id| old_code.subtree(id)).map(|id| old_code[id].hash).collect();
            before = self
                .old
                .before(old, &|hash| carried.contains(&hash) && !constants.contains(&hash))?;
        }
        let mut after = self.new.after(new, &before.holes);
        let keeps = |name: &String| new_code.leaves(new).any(|id| new_code.text(id) == name);
        let removes_name = !before.names.iter().all(keeps);
        // `is_empty()` says what the 0 of `len() == 0` said, so it holds for no other number.
        let absorbs_literal = !before.has_data
            && (!before.holes.is_empty() || !before.words.is_empty())
            && after.as_ref().is_some_and(|spelt| !spelt.has_literal);
        // So a literal that became a constant or a predicate is what the pattern is about.
        let gains_name = |spelt: &Spelt| spelt.names.iter().any(|it| !before.names.contains(it));
        let is_named = |spelt: &Spelt| gains_name(spelt) && !spelt.has_stray_local;
        if absorbs_literal && !before.words.is_empty() && after.as_ref().is_some_and(is_named) {
            // The same literal means something else beside another member.
            if before.names.is_empty() {
                let members = old_code.subtree(old).filter(|&id| old_code.is_member(id));
                let members: HashSet<_> = members.take(1).map(|id| old_code[id].hash).collect();
                before =
                    self.old.before(old, &|it| carried.contains(&it) && !members.contains(&it))?;
                after = self.new.after(new, &before.holes);
            }
            before.names.splice(0..0, std::mem::take(&mut before.words));
        }
        let has_own_literal = before.has_literal && !absorbs_literal && !old_code.is_entry(old);
        // The name is the lesson then, and the rest belongs to this one place.
        let is_mixed = removes_name && before.has_stray_local;
        // Of `request.url` only the member's name is dropped, where `request` is passed instead.
        let gives_way_to_receiver = |id: Id| {
            let mut passed =
                new_code.arguments(new).into_iter().flat_map(|it| &new_code[it].children);
            old_code.is_member(id) && passed.any(|&it| new_code[it].hash == old_code[id + 1].hash)
        };
        let is_dropped = |&id: &Id| {
            id != old && !carried.contains(&old_code[id].hash) && !gives_way_to_receiver(id)
        };
        let mut dropped = old_code.subtree(old).filter(is_dropped);
        let is_particular =
            self.old.fixed.is_none() && dropped.any(|id| is_own_operand(old_code, id));
        // One local for another is about this function's data.
        let is_inserted = |&index: &usize| self.pair.diff.edits[index].old.is_none();
        let swaps_data = !removes_name
            && after.as_ref().is_some_and(|spelt| spelt.has_stray_local)
            && !self.pair.edits_at(old).iter().all(is_inserted);
        if is_mixed
            || swaps_data
            || self.new.is_local(new)
                && !self.pair.old.subtree(old).any(|id| old_code[id].hash == new_code[new].hash)
            || before.holes.len() > MAX_METAVARIABLES
            || before.text == "$A"
            || after.as_ref().is_some_and(|spelt| spelt.text == before.text)
        {
            return None;
        }
        let mut rule = json!({"pattern": self.old.pattern(old, &before.text)?});
        if let Some(copy) = self.wrapped(old, new) {
            let depth = new_code.upwards(copy).position(|id| id == new)?;
            let wrapper = Speller { fixed: Some((&new_code[copy].span, "$_")), ..self.new };
            let wrapper = wrapper.before(new, &|_| true)?.unbound();
            exclude(&mut rule, below(json!({"pattern": self.new.pattern(new, &wrapper)?}), depth));
        } else if let Some(after) = after.as_ref().filter(|_| self.only_wraps_parts(old)) {
            exclude(&mut rule, json!({"pattern": self.new.pattern(new, &after.unbound())?}));
        }
        let is_usable =
            |spelt: &&Spelt| !spelt.has_stray_local && !spelt.has_block && !before.has_stray_local;
        let site = Site {
            old,
            new: Some(new),
            edits: self.pair.edits_at(old),
            // A constant may have another type than its value.
            replace: after
                .as_ref()
                .filter(|it| is_usable(it) && !old_code.is_literal(old) && !is_particular)
                .map(|spelt| spelt.text.clone()),
            is_local: after.as_ref().is_some_and(|spelt| spelt.has_stray_local),
            after: after.map(|spelt| spelt.text),
            holes: before.holes,
            is_partial: self.changed_arguments_of(old),
            ..Site::default()
        };
        // `self.x` and `other.x` are the same mistake, whereas `os.x` and `other.x` are not.
        let order = order + if before.has_self { 2 } else { 0 };
        // The same literal means something else in other places.
        let order = order + if old_code.is_literal(old) { 15 } else { 0 };
        let shape = Shape::new(Form::Rewrite, rule, before.text, before.names, order);
        let has_value = removes_name && has_own_literal;
        Some((Shape { head: before.head, is_particular, has_value, ..shape }, site))
    }

    /// Whether each edit in the node put something around a part, so that its pattern still fits.
    fn only_wraps_parts(self, old: Id) -> bool {
        let wraps = |edit: &Edit| edit.old.zip(edit.new).is_some_and(|(a, b)| self.wraps(a, b));
        self.pair.edits_at(old).iter().all(|&index| wraps(&self.pair.diff.edits[index]))
    }

    /// Whether the node names a function whose arguments changed too.
    pub(super) fn changed_arguments_of(self, old: Id) -> bool {
        let code = &self.pair.old;
        let call = code.upwards(old).skip(1).find(|&id| !code.is_member(id));
        let arguments = call.filter(|&id| code.is_call(id)).and_then(|call| code.arguments(call));
        let count = |code: &Code, list| code.named_children(list).len();
        let is_direct = |list: Id| self.pair.diff.edits.iter().any(|edit| edit.within == list);
        arguments.is_some_and(|list| {
            self.pair.partner(list).is_some_and(|new| {
                count(code, list) != count(&self.pair.new, new) || is_direct(list)
            })
        })
    }
}

/// Whether the node is an argument or an operand that says something of its own: a name or a sentence.
fn is_own_operand(code: &Code, id: Id) -> bool {
    let takes_operands = |parent: Id| {
        code.is_argument_list(parent)
            || code[parent].kind.starts_with("binary")
            || code[parent].kind == "boolean_operator"
    };
    let is_named = (code.is_name(id) || code.is_member(id)) && !code.is_constant(id);
    let is_sentence = code.is_literal(id) && code.text(id).split_whitespace().count() > 2;
    // Among a macro's tokens, the parts of a callee stand beside the arguments.
    let rest = code.source.text().get(code[id].span.end..).unwrap_or_default();
    let is_named = is_named && !rest.starts_with(['(', ':', '!']);
    (is_named || is_sentence) && code[id].parent.is_some_and(takes_operands)
}
