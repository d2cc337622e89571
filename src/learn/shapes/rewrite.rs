//! Climbs from each edit to the expressions around it, and proposes a pattern for each.

use std::collections::{HashMap, HashSet};

use super::sides::Sides;
use super::spell::Speller;
use super::{Proposal, Said, calls, names, sequences, statements};
use crate::learn::pair::Pair;
use crate::learn::syntax::{Code, Edit, Id};
use crate::source::words;

/// Patterns of a whole expression come after those of a callee, a member and a name.
pub(in crate::learn) const EXPRESSION_ORDER: usize = 30;
/// How many nodes around an edit may become its pattern.
const MAX_LEVELS: usize = 5;
/// The fix has rewritten an expression that is larger than this, not corrected it.
const MAX_NODES: usize = 4000;

pub(super) fn propose(pair: &Pair, said: &Said) -> Vec<Proposal> {
    let mut locals = HashMap::new();
    let (mut proposals, mut bans, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for edit in pair.diff.edits.iter().filter(|edit| !pair.is_in_import(edit)) {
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
        proposals.extend(sequences::propose(sides, edit));
        if pair.is_addition(edit) {
            continue;
        }
        proposals.extend(calls::propose(sides, edit));
        bans.extend(calls::banned(sides, edit, said));
        bans.extend(calls::banned_members(sides, edit, said));
        proposals.extend(statements::propose(sides, edit));
        for (level, id) in ladder(pair, edit).into_iter().enumerate() {
            if let Some(new) = pair.partner(id).filter(|_| seen.insert(id)) {
                sides.propose_at(id, new, level, &mut proposals);
            }
        }
    }
    // Of two proposals for one place, the first is kept.
    proposals.extend(bans);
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
    fn propose_at(self, old: Id, new: Id, level: usize, proposals: &mut Vec<Proposal>) {
        let (before, after) = (&self.pair.old, &self.pair.new);
        // `True` and `3` mean something else in each place.
        if before.is_constant(old) || before.is_number(old) || self.follows_a_swap(old) {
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
            proposals.extend(calls::with_any_rest(sides, old, new, order + extra));
            proposals.extend(calls::with_inner_arguments(sides, old, new, order + extra));
            if let Some(proposal) = sides.rewrite(old, new, order + 1 + extra) {
                proposals.extend(calls::confined(sides, &proposal));
                proposals.push(proposal);
            }
        }
    }

    /// Whether the node is a chain that starts with a call of something else now. That call is the
    /// lesson, and the links after it differ from place to place.
    fn follows_a_swap(self, old: Id) -> bool {
        let (pair, code) = (self.pair, &self.pair.old);
        let first_part = |&id: &Id| (code.is_call(id) || code.is_member(id)).then_some(id + 1);
        std::iter::successors(Some(old), first_part).skip(1).any(|call| {
            code.is_call(call)
                && (code.is_name(call + 1) || self.old.is_qualified_name(call + 1))
                && pair.partner(call).is_some_and(|new| pair.new.is_call(new))
                && !pair.edits_at(call + 1).is_empty()
        })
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
}
