//! Tells what a commit set out to correct from what it only happened to change.

use std::collections::HashSet;

use super::correction::Compared;
use super::one_off::{self, OneOffBug};
use super::pair::Pair;
use super::shapes::{Cluster, EXPRESSION_ORDER, Form, LOCAL_ORDER, is_distinctive};
use super::tried::Tried;
use crate::git::Logged;
use crate::prose::commit::{self, Intent};
use crate::source::words::has_word;

/// A correction may bring a helper of this many lines with it.
const MAX_HELPER_LINES: usize = 30;
/// In a fix with no more kinds of edit than this, each of them is its point.
const FEW_KINDS: usize = 4;

pub(super) struct Relevance<'a> {
    fixes: &'a [Logged],
    pairs: &'a [Pair],
    /// The lines that were added, outside tests.
    added: usize,
    /// The edits to code that was there.
    edits: usize,
}

impl<'a> Relevance<'a> {
    pub(super) fn new(fixes: &'a [Logged], compared: &'a Compared) -> Self {
        let lines = |code: &super::syntax::Code| {
            code.leaves(0).map(|id| code.line(id)).collect::<HashSet<_>>().len()
        };
        let growth = |pair: &Pair| {
            lines(&pair.new).saturating_sub(lines(&pair.old)).min(pair.lines_written())
        };
        let edits = |pair: &Pair| {
            pair.diff
                .edits
                .iter()
                .filter(|edit| !pair.is_addition(edit) && !pair.is_in_import(edit))
                .count()
        };
        let pairs = &compared.pairs[..];
        let grown: usize =
            pairs.iter().filter(|pair| !compared.tests.contains(&pair.path)).map(growth).sum();
        Self {
            fixes,
            pairs,
            added: grown + compared.new_file_lines,
            edits: pairs.iter().map(edits).sum(),
        }
    }

    /// Whether one of the first `reach` words of some subject announces `intent`.
    fn announces(&self, intent: Intent, reach: usize) -> bool {
        self.fixes.iter().any(|fix| commit::says(fix.subject(), intent, reach))
    }

    /// Whether the commits mostly build something new.
    pub(super) fn is_feature(&self) -> bool {
        if self.announces(Intent::Feature, 2) {
            return self.added > self.edits + MAX_HELPER_LINES / 3;
        }
        self.added > MAX_HELPER_LINES.max(2 * self.edits) && !self.announces(Intent::Swap, 2)
    }

    /// Whether the commit messages speak of this name. A feature's message speaks of many, so
    /// there it has to be in a subject that says that something was swapped.
    pub(super) fn names(&self, name: &str) -> bool {
        let is_plain = !is_distinctive(name);
        let in_subject = |fix: &Logged| name.len() > 2 && has_word(fix.subject(), name);
        let in_body = |fix: &Logged| match is_plain {
            true => fix.message.split('`').skip(1).step_by(2).any(|code| has_word(code, name)),
            false => has_word(&fix.message, name),
        };
        match self.is_feature() {
            true => self.announces(Intent::Swap, usize::MAX) && self.fixes.iter().any(in_subject),
            false => self.fixes.iter().any(|fix| in_subject(fix) || in_body(fix)),
        }
    }

    pub(super) fn is_named(&self, cluster: &Cluster) -> bool {
        let mut removed = cluster.removed_names();
        if cluster.shape.form == Form::Import {
            removed.extend(cluster.shape.names[0].rsplit('/').next());
            return removed.into_iter().any(|name| self.names(name));
        }
        // A message may name the new thing for many reasons, so that counts for less.
        let is_telling = cluster.sites.len() > 1 || cluster.shape.shown.ends_with(')');
        let in_subject = |name: &String| {
            name.len() > 2 && self.fixes.iter().any(|fix| has_word(fix.subject(), name))
        };
        removed.into_iter().any(|name| self.names(name))
            || (is_telling && !self.is_feature() && cluster.added_names().iter().any(in_subject))
    }

    /// Whether a subject has both the operator that the cluster loses and the one that it gains.
    pub(super) fn asks_for(&self, cluster: &Cluster) -> bool {
        let has =
            |fix: &Logged, sign| fix.subject().split([' ', '`', ',', '.']).any(|word| word == sign);
        cluster.shape.names.is_empty()
            && one_off::stricter(self.pairs, cluster).is_some_and(|[old, new]| {
                self.fixes.iter().any(|fix| has(fix, old) && has(fix, new))
            })
    }

    /// Whether it is an ordinary bug fix. `has_recurred` if the ledger has a one-off like it.
    pub(super) fn is_one_off_bug(&self, cluster: &Cluster, has_recurred: bool) -> bool {
        match one_off::of(self.pairs, cluster) {
            None => false,
            Some(OneOffBug::Meaning) => true,
            Some(OneOffBug::Choice { is_plain }) => {
                let is_named = self.is_named(cluster)
                    || cluster.shape.names.iter().any(|name| self.names(name));
                let is_bug =
                    self.announces(Intent::Bug, 1) && !self.announces(Intent::Swap, usize::MAX);
                (is_plain || is_bug) && !is_named && !has_recurred
            }
        }
    }

    fn stands_out(&self, tried: &Tried, kinds: usize) -> bool {
        let (cluster, sites) = (&tried.cluster, tried.cluster.sites.len());
        let is_named = self.is_named(cluster);
        if cluster.shape.form == Form::Import && cluster.shape.order >= LOCAL_ORDER {
            return is_named;
        }
        let is_among_many = kinds > FEW_KINDS || self.edits > 3 * FEW_KINDS * sites;
        // Among many edits, one is no evidence against what the same files keep doing.
        if is_among_many && (tried.left.len() > 2 * sites || sites == 1 && !is_simple(tried)) {
            return false;
        }
        if is_named || cluster.shape.is_asked_for {
            return true;
        }
        // `$A.get($$$ARGS)` would match every `get` of every type.
        let is_vague = cluster.shape.head.is_none()
            && !cluster.shape.names.iter().any(|name| is_distinctive(name));
        if self.is_feature() || (is_vague && self.edits > 2 * tried.edits().count()) {
            return false;
        }
        let commits: HashSet<_> =
            cluster.sites.iter().flat_map(|site| &self.pairs[site.pair].fixes).collect();
        let is_repeated = commits.len() > 1 && tried.files() > 1;
        let percent = 100 * tried.edits().count() / self.edits.max(1);
        let is_thorough = sites >= 3 && tried.files() >= 2 && tried.left.is_empty();
        match cluster.shape.form {
            // Any rewrite deletes some calls.
            Form::DeletedCall | Form::DeletedArgument => percent >= 30 || is_repeated,
            Form::Import => !is_among_many || sites > 1,
            _ if !is_among_many => true,
            _ => sites > 1 && (percent >= 15 || is_repeated || (is_thorough && percent >= 5)),
        }
    }

    /// Those that stand out, and those that do away with a name that one of these does.
    pub(super) fn keep(
        &self,
        chosen: Vec<Tried>,
        is_one_off_bug: impl Fn(&Tried) -> bool,
    ) -> Vec<Tried> {
        let kinds = chosen.len();
        let (mut kept, rest): (Vec<_>, Vec<_>) = chosen
            .into_iter()
            .partition(|tried| self.stands_out(tried, kinds) && !is_one_off_bug(tried));
        // What no pattern can catch is told once, by its clearest case.
        let mut has_obstacle = false;
        kept.retain(|tried| {
            tried.obstacle().is_none()
                || !tried.cluster.shape.names.is_empty()
                    && !std::mem::replace(&mut has_obstacle, true)
        });
        let gone = kept
            .iter()
            .filter(|tried| tried.obstacle().is_none())
            .flat_map(|tried| tried.cluster.removed_names());
        let gone: HashSet<_> = gone.map(str::to_owned).collect();
        let is_akin = |tried: &Tried| {
            let is_gone = |name: &&str| {
                gone.contains(*name)
                    && (is_distinctive(name) || tried.cluster.shape.head.as_deref() == Some(name))
            };
            tried.obstacle().is_none()
                && is_simple(tried)
                && tried.cluster.removed_names().iter().any(is_gone)
        };
        kept.extend(rest.into_iter().filter(is_akin));
        // A name that only made way for a greater lesson's new name is right from now on.
        let mut introduced = HashSet::new();
        kept.retain(|tried| {
            let made_way =
                tried.cluster.removed_names().iter().any(|&name| introduced.contains(name));
            introduced.extend(tried.cluster.after().filter(|_| {
                tried.cluster.shape.form == Form::Rename && tried.obstacle().is_none()
            }));
            !made_way
        });
        kept
    }
}

/// Whether it swaps one name or callee for another, throughout the files that it is in.
fn is_simple(tried: &Tried) -> bool {
    let shape = &tried.cluster.shape;
    matches!(shape.form, Form::Rename | Form::Rewrite | Form::Import)
        && shape.order < EXPRESSION_ORDER
        && tried.left.is_empty()
}
