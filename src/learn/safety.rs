//! Says whether a fix's edit may be repeated by a machine. What is not known to be safe is advice.

use std::collections::HashSet;

use lazy_regex::{regex, regex_is_match};

use super::candidate::{LEFT_ALONE, RuleCandidate};
use super::lesson::Spot;
use super::origins::{self, Origin};
use super::pair::Pair;
use super::shapes::{Cluster, Form, Site};
use super::syntax::{Code, Edit, Id};
use super::tried::Tried;
use super::usage::Uses;
use crate::parse::grammar::Language;
use crate::repo::Repo;
use crate::source::words::{has_word, is_compound};

/// Takes the candidate's repair away, unless the edits prove it.
pub(super) fn vouch(repo: &Repo<'_>, pairs: &[Pair], tried: &Tried, candidate: &mut RuleCandidate) {
    let cluster = &tried.cluster;
    let Some(replace) = cluster.replace().filter(|_| candidate.replace.is_some()) else { return };
    let own_edits: HashSet<_> = tried.edits().collect();
    let is_alike = |site: &Site| site.replace.as_ref() == Some(&replace);
    let took_more = |site: &Site| is_alike(site) && took_more(&pairs[site.pair], site, &own_edits);
    let doubt = if cluster.sites.iter().any(|site| site.is_partial) {
        "the fix had to change the arguments too"
    } else if !keeps_its_meaning(pairs, cluster, &replace) {
        "the edit is right only for some types or in some functions"
    } else if cluster.shape.form == Form::Import
        && cluster.sites.iter().any(|site| changed_a_use(&pairs[site.pair], site))
    {
        "the fix had to change uses of the module too"
    } else if cluster
        .sites
        .iter()
        .any(|site| needs_another_module(&pairs[site.pair], cluster, &replace))
    {
        "the fix had to change the import too"
    } else if follows_its_definition(pairs, cluster) {
        return;
    } else if candidate.is_conditional {
        "the subject says that it is right only in some places"
    } else if !(cluster.is_established() || candidate.is_spot_fix && keeps_its_form(cluster)) {
        "the subject does not name the replacement, and too few files show it"
    } else if cluster.shape.form != Form::Import && cluster.sites.iter().any(took_more) {
        "the fix had to change more than this in the same functions"
    } else if cluster.shape.form != Form::Import && rests_on_one_file(repo, pairs, tried, &replace)
    {
        "the project's own replacement may have other types or defaults"
    } else {
        candidate.uses = Some(Uses::of(pairs, cluster));
        return;
    };
    candidate.withhold_repair(doubt);
}

/// Code that the authors saw and left may be left on purpose. So a repair stays only if that is
/// little, and each such line is just like one that they corrected. What a spot fix did not see, or a
/// migration overlooked, must use the old form as a corrected place did.
pub(super) fn mind_what_was_left(repo: &Repo<'_>, candidate: &mut RuleCandidate) {
    let (left, edits) = (candidate.siblings.as_deref().unwrap_or_default(), &candidate.instances);
    let has_twin = |spot: &Spot| edits.iter().any(|edit| edit.text == spot.text);
    let was_seen = |spot: &Spot| edits.iter().any(|edit| edit.path == spot.path);
    if candidate.replace.is_none() || candidate.is_complete() && left.iter().all(has_twin) {
        return;
    }
    let is_unseen =
        (candidate.is_spot_fix || candidate.is_complete()) && !left.iter().any(was_seen);
    let uses = candidate.uses.as_ref().filter(|_| is_unseen);
    match uses.map(|uses| uses.cover(repo.tree, left)) {
        Some(true) => {}
        Some(false) => {
            candidate.withhold_repair("other places use it in a way that the fix does not show");
        }
        None => candidate.withhold_repair(LEFT_ALONE),
    }
}

/// Whether only a name or an argument changes. Code of another form may suit only its own place.
fn keeps_its_form(cluster: &Cluster) -> bool {
    let call = |text: &str| regex_is_match!(r"^(\$A\.)?[\w.:]+!?\((\$\$\$ARGS)?\)$", text);
    cluster.shape.form != Form::Rewrite
        || call(&cluster.shape.shown) && cluster.after().is_some_and(|after| call(&after))
}

/// Whether the fix changed a use of what the site's import binds: the name, a member of it, or a call.
fn changed_a_use(pair: &Pair, site: &Site) -> bool {
    let code = &pair.old;
    let imports = code.imports.iter().filter(|import| import.statement == site.old);
    let bound: Vec<_> = imports.filter_map(|import| import.local.split('.').next()).collect();
    let is_use = |&id: &Id| {
        bound.contains(&code.text(id))
            && code.is_name(id)
            && !code.is_label(id)
            && !code.upwards(id).any(|id| code.is_import(id))
    };
    let outer = |&id: &Id| {
        let parent = code[id].parent?;
        (code.is_receiver(id) || code.is_callee(id)).then_some(parent)
    };
    let mut uses = code
        .leaves(0)
        .filter(is_use)
        .filter_map(|id| std::iter::successors(Some(id), outer).last());
    uses.any(|id| !pair.edits_at(id).is_empty())
}

/// Whether the template keeps a name that the fix now imports from elsewhere.
fn needs_another_module(pair: &Pair, cluster: &Cluster, new: &str) -> bool {
    let Some(head) = cluster.shape.head.as_deref() else { return false };
    let [before, after] = [&pair.old, &pair.new].map(|code| {
        code.imports.iter().find(|import| import.local == head).map(|import| &import.module)
    });
    has_word(new, head) && before.zip(after).is_some_and(|(before, after)| before != after)
}

/// Whether the fix renamed or moved the definition, so that the old name cannot work any more.
fn follows_its_definition(pairs: &[Pair], cluster: &Cluster) -> bool {
    let is_gone = |name: &String| {
        let defines = |code: &Code| code.definitions_of(name).next().is_some();
        pairs.iter().any(|pair| defines(&pair.old) && !defines(&pair.new))
    };
    let only_names = |text: &str| regex_is_match!(r"^[\w$.:]+(\(\$\$\$ARGS\))?$", text);
    cluster.shape.names.last().is_some_and(is_gone)
        && only_names(&cluster.shape.shown)
        && cluster.after().is_some_and(|after| only_names(&after))
}

/// Whether the template can stand wherever the pattern does, as far as the two of them show.
fn keeps_its_meaning(pairs: &[Pair], cluster: &Cluster, new: &str) -> bool {
    let (old, is_rust) = (&cluster.shape.shown, cluster.language == Language::Rust);
    let is_type = |site: &Site| pairs[site.pair].old[site.old].kind.contains("type");
    // The values that meet a changed type have to change with it.
    let retypes = cluster.shape.form == Form::Rewrite
        && cluster.sites.iter().any(is_type)
        && !regex_is_match!(r"^[\w.:]+$", old);
    // Whether a borrow or a conversion can come or go depends on types.
    let converts = is_rust
        && regex_is_match!(r"\$[A-Z]\b", old)
        && cluster.added_names().is_empty()
        && !new.starts_with(old.as_str());
    // A plain word or method, or an item of any list, may mean something else in the next place.
    let is_bare = cluster.shape.form == Form::Rename
        && !is_compound(old)
        && !follows_its_definition(pairs, cluster)
        || cluster.shape.form == Form::AddedArgument && cluster.shape.is_vague()
        || old.starts_with('[') && old.ends_with("$$$REST]");
    !is_bare && !retypes && !converts && keeps_flow(old, new, is_rust)
}

/// A new jump fits only the function that it was written in, and each operand must still be evaluated.
fn keeps_flow(old: &str, new: &str, is_rust: bool) -> bool {
    let jumps = ["return", "break", "continue", "throw", "raise", "yield"];
    let adds = |sign: &str| new.matches(sign).count() > old.matches(sign).count();
    let is_carried = |hole: regex::Match<'_>| new.contains(hole.as_str()) && !adds(hole.as_str());
    let mut holes = regex!(r"\$+[A-Z]+").find_iter(old).filter(|hole| hole.len() == 2);
    holes.all(is_carried)
        && !jumps.iter().any(|word| has_word(new, word) && !has_word(old, word))
        && !(is_rust && (adds("?") || adds(".await")))
        && !regex_is_match!(r"^\$[A-Z]$", new)
}

/// Whether the fix also changed the site's statement, the signature of its function, what it is
/// given, or what is done with its result.
fn took_more(pair: &Pair, site: &Site, own_edits: &HashSet<(usize, usize)>) -> bool {
    let (old, new) = (&pair.old, &pair.new);
    let Some(statement) = old.statement_around(site.old) else { return true };
    let function = old.nearest_function(site.old);
    let in_statement = |id: Id| old.statement_around(id) == Some(statement) && !old.is_block(id);
    let variables = |code: &Code, id: Id, bound: bool| -> HashSet<u64> {
        let names = code.leaves(id).filter(|&id| code.is_name(id) && !code.is_label(id));
        names.filter(|&id| !bound || code.binds(id)).map(|id| code[id].hash).collect()
    };
    let results =
        old.leaves(statement).filter(|&id| old.is_name(id) && old.binds(id) && in_statement(id));
    let results: HashSet<_> = results.map(|id| old[id].hash).collect();
    let operands = variables(old, site.old, false);
    let is_related = |code: &Code, id: Id| {
        let whole = code.statement_around(id).unwrap_or(id);
        !variables(code, whole, false).is_disjoint(&results)
            || !variables(code, whole, true).is_disjoint(&operands)
    };
    let is_needed = |edit: &Edit| {
        let at = edit.old.unwrap_or(edit.within);
        let in_signature = function.is_some_and(|function| {
            old.child(function, "body").is_some_and(|body| old[at].span.end <= old[body].span.start)
        });
        // Where an `await` may stand is proved for each repair.
        let is_async = edit.old.is_none() && edit.new.is_some_and(|id| new.text(id) == "async");
        let is_inside = function.is_none_or(|function| old.subtree(function).contains(&at));
        !is_async
            && is_inside
            && (in_statement(edit.within)
                || in_signature
                || edit.old.is_some_and(|id| is_related(old, id))
                || edit.new.is_some_and(|id| is_related(new, id)))
    };
    let others = pair
        .diff
        .edits
        .iter()
        .enumerate()
        .filter(|(index, _)| !own_edits.contains(&(site.pair, *index)));
    others.map(|(_, edit)| edit).filter(|edit| !pair.is_in_import(edit)).any(is_needed)
}

/// Whether the template calls or names something that may be the project's, whose types and
/// defaults one file's edits say little about.
fn rests_on_one_file(repo: &Repo<'_>, pairs: &[Pair], tried: &Tried, new: &str) -> bool {
    let Some(pair) = tried.cluster.sites.first().map(|site| &pairs[site.pair]) else { return true };
    let added = tried.cluster.added_names();
    let is_own = |&(name, rest): &(&str, &str)| {
        added.iter().any(|it| it == name)
            && origins::origin(repo, pair, &pair.new, &[name, rest].concat()) != Origin::Foreign
    };
    tried.files() == 1 && origins::free_names(new).iter().any(is_own)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_repair_adds_no_jump_and_evaluates_what_the_old_code_did() {
        for (old, new, expected) in [
            ("exit($A)", "return Err($A)", false),
            ("$A.unwrap()", "$A?", false),
            ("bool($A)", "$A", false),
            ("pick($A, $B)", "take($A)", false),
            ("square($A)", "$A * $A", false),
            ("return old($A)", "return new($A)", true),
            ("$A.len() > 0 && ok($A)", "filled($A)", true),
            ("f($$$ARGS)", "f(${GIVEN}a=1)", true),
        ] {
            assert_eq!(super::keeps_flow(old, new, true), expected, "{old}");
        }
    }
}
