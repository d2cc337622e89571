//! Tells a one-off bug from a habit. `max` for `min` was wrong in one place, and is right in the others.

use super::pair::Pair;
use super::shapes::{Cluster, Form, Site};
use super::syntax::{Code, Id};
use crate::prose;
use crate::source::words::is_compound;
use crate::source::words::{self, is_among};

/// The same change of meaning in this many places is no accident.
const MIN_FOR_HABIT: usize = 3;
const OPERATORS: &str = "== === != !== <> < <= > >= + - * / // % += -= && || ?? ! and or not is in";
/// The operators of each group ask the same question, more or less strictly.
const ALIKE: &[&str] = &["== === is", "!= !== <> is not", "|| ??"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OneOffBug {
    /// An operator or a name became one that means something else.
    Meaning,
    /// Another value, or another name. `is_plain` unless a name is one of several words.
    Choice { is_plain: bool },
}

type Token<'a> = (&'a Code, Id);

/// The tokens that the site lost, and those that it gained.
fn exchanged<'a>(pair: &'a Pair, site: &Site) -> [Vec<Token<'a>>; 2] {
    let edits = || site.edits.iter().map(|&index| &pair.diff.edits[index]);
    let tokens = |code: &'a Code, ids: Vec<Id>| {
        let leaves = ids.into_iter().flat_map(|id| code.leaves(id));
        let leaves = leaves.filter(|&id| !matches!(code.text(id), "(" | ")"));
        leaves.map(|id| (code, id)).collect::<Vec<_>>()
    };
    let mut lost = tokens(&pair.old, edits().filter_map(|edit| edit.old).collect());
    let mut gained = tokens(&pair.new, edits().filter_map(|edit| edit.new).collect());
    lost.retain(|&(_, old)| {
        let copy = gained.iter().position(|&(_, new)| pair.new[new].hash == pair.old[old].hash);
        copy.map(|at| gained.remove(at)).is_none()
    });
    [lost, gained]
}

fn is_operator(&(code, id): &Token<'_>) -> bool {
    let is_bracket = code[id].parent.is_some_and(|parent| code[parent].kind.starts_with("type_"));
    !code[id].is_named && !is_bracket && is_among(OPERATORS, code.text(id))
}

fn is_value(&(code, id): &Token<'_>) -> bool {
    code.is_constant(id) || code.is_number(id) || code[id].kind.contains("string")
}

fn are_opposites(old: &str, new: &str) -> bool {
    let mut differing = words::of_name(old).zip(words::of_name(new)).filter(|(a, b)| a != b);
    differing.next().is_some_and(|(a, b)| prose::are_opposites(a, b)) && differing.next().is_none()
}

/// The operator that the cluster's first site lost, and the one like it that it gained.
pub(super) fn stricter<'a>(pairs: &'a [Pair], cluster: &Cluster) -> Option<[&'a str; 2]> {
    let site = cluster.sites.first()?;
    let [lost, gained] = exchanged(&pairs[site.pair], site);
    let (&[old], &[new]) = (&lost[..], &gained[..]) else { return None };
    are_alike(&lost, &gained).then(|| [old, new].map(|(code, id)| code.text(id)))
}

fn are_alike(lost: &[Token<'_>], gained: &[Token<'_>]) -> bool {
    let holds = |group| lost.iter().chain(gained).all(|(code, id)| is_among(group, code.text(*id)));
    let negates = |tokens: &[Token<'_>]| {
        tokens.iter().any(|(code, id)| is_among("!= !== <> not", code.text(*id)))
    };
    !lost.is_empty()
        && !gained.is_empty()
        && ALIKE.iter().copied().any(holds)
        && negates(lost) == negates(gained)
}

/// What kind of one-off bug the edits would be, if the commit message says no more.
pub(super) fn of(pairs: &[Pair], cluster: &Cluster) -> Option<OneOffBug> {
    let is_swap = matches!(cluster.shape.form, Form::Rename | Form::Rewrite);
    let site = cluster.sites.first().filter(|_| is_swap && cluster.sites.len() < MIN_FOR_HABIT)?;
    let [lost, gained] = exchanged(&pairs[site.pair], site);
    let all = || lost.iter().chain(&gained);
    if all().all(|token| is_operator(token) || is_value(token)) {
        return match all().any(is_operator) {
            true => (!are_alike(&lost, &gained)).then_some(OneOffBug::Meaning),
            false => (!lost.is_empty() && !gained.is_empty())
                .then_some(OneOffBug::Choice { is_plain: true }),
        };
    }
    let (&[(before, old)], &[(after, new)]) = (&lost[..], &gained[..]) else { return None };
    let names = [before.text(old), after.text(new)];
    if are_opposites(names[0], names[1]) {
        return Some(OneOffBug::Meaning);
    }
    // Another module or another keyword for the same call does the same job.
    let is_key =
        before.is_label(old) && before[old].parent.is_some_and(|parent| before.is_entry(parent));
    (cluster.sites.len() == 1 && !before.is_receiver(old) && !is_key)
        .then(|| OneOffBug::Choice { is_plain: !names.into_iter().any(is_compound) })
}
