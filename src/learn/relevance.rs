//! Tells what a commit set out to correct from what it only happened to change.

use std::collections::HashSet;

use super::correction::Compared;
use super::one_off::{self, OneOffBug};
use super::pair::Pair;
use super::shapes::{Cluster, EXPRESSION_ORDER, Form, LOCAL_ORDER, Said, Site};
use super::tried::Tried;
use crate::git::Logged;
use crate::prose::commit::{self, Intent};
use crate::source::words::has_word;
use crate::source::words::is_compound;
use crate::source::{RelPath, path};

/// A correction may bring a helper of this many lines with it.
const MAX_HELPER_LINES: usize = 30;
/// In a fix with no more kinds of edit than this, each of them is its point.
const FEW_KINDS: usize = 4;

pub(super) struct Relevance<'a> {
    fixes: &'a [Logged],
    pairs: &'a [Pair],
    tests: &'a HashSet<RelPath>,
    /// The lines that were added, outside tests.
    added: usize,
    /// The edits to code that was there.
    edits: usize,
    pub(super) said: Said,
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
            tests: &compared.tests,
            added: grown + compared.new_file_lines,
            edits: pairs.iter().map(edits).sum(),
            said: Self::said(fixes),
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
        let is_plain = !is_compound(name);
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
        if cluster.shape.is_asked_for {
            return true;
        }
        let mut removed = cluster.removed_names();
        // "Use X instead of Y" speaks for X.
        let sides = || self.fixes.iter().filter_map(|fix| commit::sides(fix.subject()));
        let is_banned = |name: &str| sides().any(|[old, _]| has_word(old, name));
        let is_favoured =
            |name: &str| sides().any(|[_, new]| has_word(new, name)) && !is_banned(name);
        let is_reversed = cluster.added_names().iter().any(|name| is_banned(name));
        if !is_reversed && !removed.is_empty() && removed.iter().all(|name| is_favoured(name)) {
            return false;
        }
        // A literal is spoken of by what it is compared with.
        if cluster.is_about_a_literal() {
            removed = cluster.shape.names.iter().map(String::as_str).collect();
        }
        if cluster.shape.form == Form::Import {
            let module = &cluster.shape.names[0];
            removed.extend(module.rsplit('/').next().into_iter().chain(module.split("::").next()));
            return removed.into_iter().any(|name| self.names(name));
        }
        // A message may name the new thing for many reasons, so that counts for less.
        let is_telling = cluster.sites.len() > 1
            || cluster.shape.shown.ends_with(')')
            || cluster.added_names().iter().any(|name| is_compound(name));
        let in_subject = |name: &String| self.is_in_subject(name);
        // A fix that only wraps or completes something is spoken of by that thing.
        let is_wrapped =
            removed.is_empty() && cluster.added_names().is_empty() && cluster.sites.len() > 1;
        removed.into_iter().any(|name| self.names(name))
            || (is_wrapped
                && !self.is_feature()
                && cluster.shape.names.last().is_some_and(in_subject))
            || (is_telling && !self.is_feature() && self.gives_new_name(cluster))
    }

    /// What the subjects speak against, and what they favour. Without "instead of" or the like, that
    /// is only what a subject that swaps something writes as code.
    fn said(fixes: &[Logged]) -> Said {
        let mut said = Said::default();
        for subject in fixes.iter().map(Logged::subject) {
            said.subjects.extend([subject, " "]);
            let subject = commit::without_tags(subject);
            let code = |text: &str| {
                let is_code =
                    |word: &&str| word.contains(['(', '!', '`', '.', ':']) || is_compound(word);
                text.split(' ').filter(is_code).map(|word| format!("{word} ")).collect::<String>()
            };
            if let Some([old, new]) = commit::sides(&subject) {
                said.old.extend([old, " "]);
                said.new.push_str(&code(new));
            } else if commit::says(&subject, Intent::Swap, usize::MAX) {
                let calls = subject.split(' ').filter(|word| word.contains(['(', '!', '`', '.']));
                said.old.extend(calls.flat_map(|word| [word, " "]));
            }
        }
        said
    }

    fn is_in_subject(&self, name: &str) -> bool {
        name.len() > 2 && self.fixes.iter().any(|fix| has_word(fix.subject(), name))
    }

    /// Whether the subject has a name that the pattern gained, or just the words that are new in it.
    fn gives_new_name(&self, cluster: &Cluster) -> bool {
        let removed = cluster.removed_names();
        cluster.added_names().iter().any(|name| {
            let ending = removed.iter().find_map(|old| name.strip_prefix(old));
            [Some(name.as_str()), ending]
                .into_iter()
                .flatten()
                .any(|it| it.len() > 2 && self.said.mentions(it))
        })
    }

    /// Notes in the cluster's shape what the commit messages say of it.
    pub(super) fn read_message(&self, cluster: &mut Cluster) {
        let is_swap = self.announces(Intent::Swap, usize::MAX) || !self.said.old.is_empty();
        let chief = cluster.chief_added_names();
        let is_given = !chief.is_empty() && chief.iter().all(|name| self.said.mentions(name));
        // A whole statement says enough without a name.
        let is_statement = |site: &Site| self.pairs[site.pair].old.is_structure(site.old);
        cluster.shape.is_asked_for |= self.asks_for(cluster)
            || is_swap
                && is_given
                && cluster.shape.names.is_empty()
                && cluster.sites.iter().all(is_statement);
        cluster.shape.is_prescribed = is_given || cluster.shape.is_asked_for;
        cluster.shape.is_stated = (is_swap || cluster.shape.is_asked_for) && self.is_named(cluster);
        cluster.shape.is_banned = self.said.bans(cluster);
        cluster.shape.is_in_subject = cluster.shape.is_asked_for
            || cluster.removed_names().iter().any(|name| self.is_in_subject(name))
            || self.gives_new_name(cluster);
    }

    /// The percentage of all edits to existing code that the pattern explains.
    fn share(&self, cluster: &Cluster) -> usize {
        let edits: usize = cluster.sites.iter().map(|site| site.edits.len()).sum();
        100 * edits / self.edits.max(1)
    }

    /// Whether a subject has both the operator that the cluster loses and the one that it gains.
    fn asks_for(&self, cluster: &Cluster) -> bool {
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

    /// Whether the messages name both what went and what came.
    fn names_both(&self, cluster: &Cluster) -> bool {
        cluster.removed_names().iter().any(|name| self.names(name))
            && cluster.added_names().iter().any(|name| self.names(name))
    }

    fn is_in_tests(&self, tried: &Tried) -> bool {
        tried.cluster.sites.iter().all(|site| self.tests.contains(&self.pairs[site.pair].path))
    }

    fn stands_out(&self, tried: &Tried, kinds: usize) -> bool {
        let (cluster, sites) = (&tried.cluster, tried.cluster.sites.len());
        let is_named = self.is_named(cluster);
        if cluster.shape.form == Form::Import && cluster.shape.order >= LOCAL_ORDER {
            return is_named;
        }
        let is_among_many = kinds > FEW_KINDS || self.edits > 3 * FEW_KINDS * sites;
        // Among many edits, one is no evidence against what the same files keep doing.
        let is_lone = sites == 1 && !is_simple(tried) && !self.names_both(cluster);
        if is_among_many && (tried.left.len() > 2 * sites || is_lone) {
            return false;
        }
        // Any statement stands beside some other, and a literal may mean anything.
        let needed = match cluster.shape.form {
            Form::AddedStatement => 3 - usize::from(is_named),
            Form::Statements => 2 - usize::from(self.names_both(cluster)),
            _ => {
                1 + usize::from(
                    cluster.shape.shown.starts_with(['"', '\''])
                        && cluster.shape.head.is_none()
                        && !cluster.shape.shown.contains('$'),
                )
            }
        };
        if sites < needed {
            return false;
        }
        let is_thorough = sites >= 3 && tried.files() >= 2 && tried.left.is_empty();
        // A feature may bring a convention with it, and apply it throughout.
        let is_quoted = |name: &String| {
            let quoted = format!("`{name}`");
            is_compound(name) && self.fixes.iter().any(|fix| fix.message.contains(&quoted))
        };
        if is_thorough
            && tried.files() >= 3
            && cluster.is_uniform()
            && cluster.shape.form != Form::Rename
            && cluster.shape.names.iter().any(is_quoted)
            && !cluster.changes_definition(self.pairs)
        {
            return true;
        }
        let commits: HashSet<_> =
            cluster.sites.iter().flat_map(|site| &self.pairs[site.pair].fixes).collect();
        let is_repeated = commits.len() > 1 && tried.files() > 1;
        // No change to the project forces it to give up what a library still offers.
        let is_chosen =
            cluster.shape.is_foreign && cluster.is_uniform() && (is_thorough || is_repeated);
        if is_named || is_chosen {
            return true;
        }
        let is_vague = cluster.shape.is_vague();
        if self.is_feature() || (is_vague && self.edits > 2 * tried.edits().count()) {
            return false;
        }
        let percent = self.share(cluster);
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
        let (mut kept, mut rest): (Vec<_>, Vec<_>) = chosen
            .into_iter()
            .partition(|tried| self.stands_out(tried, kinds) && !is_one_off_bug(tried));
        // Beside the lesson that the message gives, a few other edits only serve it. Tests follow the
        // code that they test.
        let is_drafted = |tried: &&Tried| tried.obstacle().is_none();
        let has_stated = kept.iter().any(|tried| tried.cluster.shape.is_stated)
            || kept.iter().any(|tried| self.share(&tried.cluster) < 25)
                && self.fixes.iter().any(|fix| commit::sides(fix.subject()).is_some());
        let has_product = kept.iter().filter(is_drafted).any(|tried| !self.is_in_tests(tried));
        let serves = |tried: &mut Tried| {
            let (cluster, is_named) = (&tried.cluster, self.is_named(&tried.cluster));
            let is_swap = !cluster.removed_names().is_empty() && !cluster.added_names().is_empty();
            has_stated
                && !is_named
                && if is_swap {
                    cluster.sites.len() < 2
                } else {
                    cluster.sites.len() < 3 || self.share(cluster) < 25
                }
                || has_product
                    && self.is_in_tests(tried)
                    && !(is_swap && (is_named || cluster.sites.len() > 1))
        };
        rest.extend(kept.extract_if(.., serves));
        self.drop_companions_of_the_lead(&mut kept);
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
                    && (is_compound(name) || tried.cluster.shape.head.as_deref() == Some(name))
            };
            tried.obstacle().is_none()
                && is_simple(tried)
                && tried.cluster.removed_names().iter().any(is_gone)
        };
        kept.extend(rest.into_iter().filter(is_akin));
        // An import that went with its uses adds nothing to the lesson about those.
        let uses =
            kept.iter().filter(is_drafted).filter(|it| it.cluster.shape.form != Form::Import);
        let used: Vec<_> = uses.flat_map(|it| it.cluster.shape.names.clone()).collect();
        // A module of which several members went is given up as a whole.
        let members_of = |module: &str| used.iter().filter(|name| *name == module).count();
        kept.retain(|tried| {
            let shape = &tried.cluster.shape;
            let went_along = tried.cluster.sites.len() == 1 && !used.is_empty()
                || shape.names.len() > 1 && shape.names[1..].iter().all(|name| used.contains(name))
                || shape.names.len() == 1 && members_of(path::file_name(&shape.names[0])) == 1;
            !(shape.form == Form::Import && shape.order >= LOCAL_ORDER && went_along)
        });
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
        kept.sort_by_key(|tried| (tried.obstacle().is_some(), !tried.cluster.shape.is_in_subject));
        kept
    }

    /// Where the subject states a lesson, drops the edits that it took in the same statements, and
    /// those that are too few or too unlike to be a lesson beside it.
    fn drop_companions_of_the_lead(&self, kept: &mut Vec<Tried>) {
        let statement =
            |site: &Site| (site.pair, self.pairs[site.pair].old.statement_around(site.old));
        let leads = |tried: &Tried| tried.cluster.shape.is_lead() && tried.obstacle().is_none();
        let Some(lead) = kept.iter().position(leads) else { return };
        let lead = kept.remove(lead);
        let statements: HashSet<_> = lead.cluster.sites.iter().map(statement).collect();
        kept.retain(|tried| {
            let (cluster, sites) = (&tried.cluster, &tried.cluster.sites);
            let is_own = |name: &&str| !lead.cluster.shape.names.iter().any(|it| it == name);
            let is_named_apart =
                cluster.removed_names().into_iter().filter(is_own).any(|it| self.is_in_subject(it));
            let beside = sites.iter().filter(|site| statements.contains(&statement(site))).count();
            let elsewhere = sites.len() - beside;
            let needed = if cluster.shape.is_in_subject {
                1
            } else {
                3 - usize::from(cluster.shape.is_stated)
            };
            // A keyword may be renamed along with its function.
            let is_keyword = sites.iter().all(|site| self.pairs[site.pair].old.is_entry(site.old))
                && !cluster.removed_names().is_empty();
            let is_lesson =
                cluster.after().is_some() && (is_keyword || elsewhere >= needed.max(beside / 2));
            tried.obstacle().is_none() && (is_named_apart || is_lesson)
        });
        let place = kept.partition_point(|it| it.cluster.sites.len() > lead.cluster.sites.len());
        kept.insert(place, lead);
    }
}

/// Whether it swaps one name or callee for another, throughout the files that it is in.
fn is_simple(tried: &Tried) -> bool {
    let shape = &tried.cluster.shape;
    matches!(shape.form, Form::Rename | Form::Rewrite | Form::Import)
        && shape.order < EXPRESSION_ORDER
        && tried.left.is_empty()
}
