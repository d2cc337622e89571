//! Patterns for an expression that became another.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::spell::{Speller, Spelt};
use super::{Form, Proposal, Shape, Site, below, calls, exclude, names, statements};
use crate::learn::pair::Pair;
use crate::learn::syntax::{Code, Edit, Id};
use crate::source::{Span, words};

/// Patterns of a whole expression come after those of a callee, a member and a name.
pub(in crate::learn) const EXPRESSION_ORDER: usize = 30;
const MAX_METAVARIABLES: usize = 5;
/// How many nodes around an edit may become its pattern.
const MAX_LEVELS: usize = 5;
/// The fix has rewritten an expression that is larger than this, not corrected it.
const MAX_NODES: usize = 4000;

/// The two sides of an edit, ready to be spelt.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) pair: &'a Pair,
    pub(super) old: Speller<'a>,
    pub(super) new: Speller<'a>,
}

pub(super) fn propose(pair: &Pair) -> Vec<Proposal> {
    let mut locals = HashMap::new();
    let (mut proposals, mut seen) = (Vec::new(), HashSet::new());
    for edit in
        pair.diff.edits.iter().filter(|edit| !pair.is_in_import(edit) && !pair.is_addition(edit))
    {
        let function = pair.old.function_around(edit.within);
        let (old_locals, new_locals) = &*locals.entry(function).or_insert_with(|| {
            let new = function.and_then(|function| pair.partner(function));
            (locals_of(&pair.old, function), locals_of(&pair.new, new))
        });
        let speller = |code, locals| Speller { code, locals, keeps_receivers: true, fixed: None };
        let sides = Sides {
            pair,
            old: speller(&pair.old, old_locals),
            new: speller(&pair.new, new_locals),
        };
        proposals.extend(calls::propose(sides, edit));
        proposals.extend(statements::propose(sides, edit));
        for (level, id) in ladder(pair, edit).into_iter().enumerate() {
            if let Some(new) = pair.partner(id).filter(|_| seen.insert(id)) {
                sides.propose_at(id, new, level, &mut proposals);
            }
        }
    }
    proposals
}

fn locals_of(code: &Code, function: Option<Id>) -> HashSet<&str> {
    function.map(|function| code.locals_of(function)).unwrap_or_default()
}

/// The old nodes that could be the pattern for an edit, innermost first.
fn ladder(pair: &Pair, edit: &Edit) -> Vec<Id> {
    let code = &pair.old;
    // Lists and tables grow and shrink with their data.
    let is_data = words::is_among(
        "list tuple set dictionary array object array_expression literal_value field_initializer_list",
        code[edit.within].kind,
    );
    if is_data && edit.old.zip(edit.new).is_none() {
        return Vec::new();
    }
    let start =
        edit.old.filter(|&id| edit.new.is_some() && code[id].is_named).unwrap_or(edit.within);
    let around = code.upwards(start).skip(1).take_while(|&id| !code.is_structure(id));
    let around = around.filter(|_| !code.is_structure(start));
    let fits = |&id: &Id| {
        !code.is_block(id) && !code.is_argument_list(id) && code.subtree(id).len() <= MAX_NODES
    };
    std::iter::once(start).chain(around).take(MAX_LEVELS).filter(fits).collect()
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

    fn propose_at(self, old: Id, new: Id, level: usize, proposals: &mut Vec<Proposal>) {
        let (before, after) = (&self.pair.old, &self.pair.new);
        // `True` and `3` mean something else in each place.
        if before.is_constant(old) || before.is_number(old) {
            return;
        }
        if before.is_name(old)
            && (after.is_name(new) || after.is_member(new) && !self.wraps(old, new))
        {
            proposals.extend(names::propose(self, old, new));
            return;
        }
        // In a chain of calls, what comes after the changed link is no part of the lesson.
        let is_link = self.changes_own_name(old, new);
        let order =
            if before.is_member(old) && is_link { 10 } else { EXPRESSION_ORDER + 10 * level };
        for (sides, extra) in self.variants() {
            if is_link || self.wraps(old, new) {
                proposals.extend(calls::with_any_arguments(sides, old, new, extra));
            }
            proposals.extend(calls::with_any_rest(sides, old, new, order + 4 + extra));
            if let Some(proposal) = sides.rewrite(old, new, order + 1 + extra) {
                proposals.extend(calls::confined(sides, &proposal));
                proposals.push(proposal);
            }
        }
    }

    /// Whether a callee or a member ends in another name, or has no call before its name.
    fn changes_own_name(self, old: Id, new: Id) -> bool {
        let parts = |code: &'a Code, id: Id| {
            let callee = id..code.arguments(id).unwrap_or(code.subtree(id).end);
            let name = callee.clone().rfind(|&node| code.is_name(node)).map(|node| code.text(node));
            (name, callee.skip(1).any(|node| code.is_call(node)))
        };
        let (before, after) = (parts(&self.pair.old, old), parts(&self.pair.new, new));
        before.0 != after.0 || !(before.1 || after.1)
    }

    fn wraps(self, old: Id, new: Id) -> bool {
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
        let after = self.new.after(new, &before.holes);
        let keeps = |name: &String| new_code.leaves(new).any(|id| new_code.text(id) == name);
        let removes_name = !before.names.iter().all(keeps);
        // `is_empty()` says what the 0 of `len() == 0` said, so it holds for no other number.
        let absorbs_literal = !before.has_data
            && !before.holes.is_empty()
            && after.as_ref().is_some_and(|spelt| !spelt.has_literal);
        let has_own_literal = before.has_literal && !absorbs_literal && !old_code.is_entry(old);
        // The name is the lesson then, and the rest belongs to this one place.
        let is_mixed = removes_name && (before.has_stray_local || has_own_literal);
        // One local for another is about this function's data.
        let is_inserted = |&index: &usize| self.pair.diff.edits[index].old.is_none();
        let swaps_data = !removes_name
            && after.as_ref().is_some_and(|spelt| spelt.has_stray_local)
            && !self.pair.edits_at(old).iter().all(is_inserted);
        if is_mixed
            || swaps_data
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
            replace: after.as_ref().filter(is_usable).map(|spelt| spelt.text.clone()),
            after: after.map(|spelt| spelt.text),
            is_partial: self.changed_arguments_of(old),
            ..Site::default()
        };
        // `self.x` and `other.x` are the same mistake, whereas `os.x` and `other.x` are not.
        let order = order + if before.has_self { 2 } else { 0 };
        let shape = Shape::new(Form::Rewrite, rule, before.text, before.names, order);
        Some((Shape { head: before.head, ..shape }, site))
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
