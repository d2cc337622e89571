//! Says whether a fix's edit may be repeated by a machine. What is not known to be safe is advice.

use std::collections::HashSet;

use lazy_regex::{regex, regex_is_match};

use super::candidate::RuleCandidate;
use super::origins::{self, Origin};
use super::pair::Pair;
use super::shapes::{Cluster, Form, Site};
use super::syntax::{Code, Edit, Id};
use super::tried::Tried;
use super::usage::Uses;
use crate::parse::grammar::{self, Language};
use crate::repo::Repo;
use crate::repo::imports::Family;
use crate::repo::symbols::{Definition, DefinitionKind, Scope};
use crate::source::words::{has_word, is_among};
use crate::tree::limits;

/// Types that the language provides. A function that returns another may differ from the old one in
/// ways that no call shows.
const PLAIN_TYPES: &str = "bool boolean str string int float number bytes byte void none undefined \
    error list dict set tuple array record partial readonly map promise vec option result iterator item";

const KEYWORDS: &str = "await new in is not and or as true false none null nil undefined";

/// Takes the candidate's repair away, unless the edits prove it. Notes the uses that it is proved for.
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
    } else if cluster.shape.form != Form::Import && cluster.sites.iter().any(took_more) {
        "the fix had to change more than this in the same functions"
    } else if cluster.shape.form != Form::Import
        && !brings_in_only_what_fits(repo, pairs, cluster, &replace)
    {
        "the project's own replacement may have other types or defaults"
    } else {
        candidate.uses = Some(Uses::of(pairs, cluster));
        return;
    };
    candidate.withhold_repair(doubt);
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
    !retypes && !converts && keeps_flow(old, new, is_rust)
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

/// Whether each name that the template brings in is another package's, a constant, or a function of
/// the project that is too plain to differ from what it replaces.
fn brings_in_only_what_fits(repo: &Repo<'_>, pairs: &[Pair], cluster: &Cluster, new: &str) -> bool {
    let paths = regex!(
        r#""[^"]*"|'[^']*'|\$\{\w+\}|\$+\w*|(\.?)([A-Za-z_]\w*(?:(?:\.|::)\w+)*)(?:\$\{GENERICS\})?([(!{]?)"#
    );
    let had: HashSet<_> = paths
        .captures_iter(&cluster.shape.shown)
        .filter_map(|it| it.get(0))
        .map(|it| it.as_str())
        .collect();
    let Some(pair) = cluster.sites.first().map(|site| &pairs[site.pair]) else { return false };
    let only_adds = cluster.removed_names().is_empty() || cluster.is_about_a_literal();
    let is_of_family = |file: &str| Family::of(file) == Family::of(&pair.path);
    // What cannot be looked up may well be the project's.
    let defines = |name: &str| {
        !matches!(repo.find_definition(name, is_of_family, Definition::is_own), Ok(None))
    };
    paths.captures_iter(new).all(|found| {
        let Some(path) = found.get(2).map(|path| path.as_str()) else { return true };
        if had.contains(found[0].replace("${GENERICS}", "").as_str()) || is_among(KEYWORDS, path) {
            return true;
        }
        let (first, last) = (
            path.split(['.', ':']).next().unwrap_or(path),
            path.rsplit(['.', ':']).next().unwrap_or(path),
        );
        // Another member of the same object, as in `logger.warn` to `logger.warning`.
        let is_sibling = path.rsplit_once('.').is_some_and(|(object, _)| {
            had.iter().any(|old| old.rsplit_once('.').is_some_and(|old| old.0 == object))
        });
        let (is_member, opener) = (!found[1].is_empty() || is_sibling, &found[3]);
        let is_label = cluster.sites.iter().any(|site| pairs[site.pair].old.is_label(site.old));
        if is_member || is_label {
            return opener.is_empty() && !is_label || !defines(last);
        }
        match origins::origin(repo, pair, &pair.new, path) {
            Origin::Foreign => true,
            Origin::Unbound if !defines(first) => true,
            _ if opener.is_empty() => only_adds,
            Origin::Own(file) if opener == "(" => {
                is_plain_function(repo, cluster, pair, last, file.as_deref())
            }
            _ => {
                opener == "(" && first == last && is_plain_function(repo, cluster, pair, last, None)
            }
        }
    })
}

/// Whether `name` is a function outside any type, without defaults, and with a result of a plain type.
/// `file` is where its import leads.
fn is_plain_function(
    repo: &Repo<'_>,
    cluster: &Cluster,
    pair: &Pair,
    name: &str,
    file: Option<&str>,
) -> bool {
    let is_function =
        |it: &Definition| it.kind == DefinitionKind::Function && it.scope == Scope::Module;
    let find = |takes: &(dyn Fn(&str) -> bool + Sync)| {
        repo.find_definition(name, takes, is_function).ok().flatten()
    };
    let family = Family::of(&pair.path);
    let is_plain = || {
        let home = find(&|path| Some(path) == file)
            .or_else(|| find(&|path| Family::of(path) == family))?;
        let code = Code::parse(
            grammar::language_of(&home)?,
            repo.tree.text_of(&home, limits::HANDWRITTEN_CODE),
        )?;
        let definition = code[code.definitions_of(name).next()?].parent?;
        let list = code.subtree(definition).find(|&id| code[id].field == "parameters")?;
        let function = code[list].parent?;
        let result = code.child(function, "return_type").or(code.child(function, "result"));
        let mut types =
            result.into_iter().flat_map(|id| code.leaves(id)).filter(|&id| code.is_name(id));
        let is_plain_type =
            |id: Id| is_among(PLAIN_TYPES, code.text(id)) || code.text(id).len() == 1;
        let is_wrapper =
            cluster.removed_names().iter().all(|old| has_word(code.text(function), old));
        let takes_the_same = match code.language {
            _ if code.named_children(list).is_empty() => true,
            // Parameters there have types, and those of the old function are unknown.
            Language::Rust => false,
            Language::Go => is_wrapper && !code.text(list).contains("..."),
            _ => !regex_is_match!(r"=[^>]|[?*]|\.\.\.", code.text(list)),
        };
        Some(takes_the_same && types.all(is_plain_type))
    };
    is_plain().unwrap_or(false)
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
