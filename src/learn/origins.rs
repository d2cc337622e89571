//! Where a draft's names come from: the symbol that it bans, and the imports that its repair needs.

use lazy_regex::{regex, regex_captures};
use serde_json::{Value, json};

use super::candidate::RuleCandidate;
use super::pair::Pair;
use super::shapes::{Cluster, Form};
use super::syntax::Code;
use super::syntax::imports::Import;
use crate::repo::Repo;
use crate::repo::imports::{Family, Target};

pub(super) const NO_IMPORT: &str = "it needs an import that cannot be stated";

/// The names of a template that a scope has to bind, each with the text after it.
pub(super) fn free_names(template: &str) -> Vec<(&str, &str)> {
    let tokens = regex!(r#""[^"]*"|'[^']*'|\$\{\w+\}|\$+\w*|\.\.\.|(?:\.|::)\w+|\w+"#);
    let names = tokens.find_iter(template).map(|token| (token.as_str(), &template[token.end()..]));
    let is_key = |rest: &str| lazy_regex::regex_is_match!("^(=[^=]|:[^:])", rest);
    let is_name = |name: &str| name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    names.filter(|(name, rest)| is_name(name) && !is_key(rest)).collect()
}

/// Where a name comes from.
#[derive(PartialEq, Eq)]
pub(super) enum Origin {
    /// The language, or another package.
    Foreign,
    /// The project, and maybe this file of it.
    Own(Option<String>),
    /// The file neither imports nor defines it, and its package or a glob may provide it.
    Unbound,
}

/// Where an import in `pair` leads.
fn origin_of_module(repo: &Repo<'_>, pair: &Pair, module: &str) -> Origin {
    let Some((entry, family)) = repo.tree.get(&pair.path).zip(Family::of(&pair.path)) else {
        return Origin::Own(None);
    };
    let found = repo.module(family, repo.file_id(entry), module);
    let has_roots = matches!(family, Family::Python | Family::Rust);
    match found.import.as_ref().map(|import| &import.target) {
        // A module that is gone from one of the project's packages leads nowhere either.
        Some(Target::Outside) => match module.split_once(['.', ':']).filter(|_| has_roots) {
            Some((root, _)) if origin_of_module(repo, pair, root) != Origin::Foreign => {
                Origin::Own(None)
            }
            _ => Origin::Foreign,
        },
        Some(Target::Files(files)) => {
            Origin::Own(files.first().map(|&file| repo.tree.entries()[file].path.to_string()))
        }
        _ => Origin::Own(None),
    }
}

/// The first file of the repository to which an import in `pair` leads.
fn file_of(repo: &Repo<'_>, pair: &Pair, module: &str) -> Option<String> {
    match origin_of_module(repo, pair, module) {
        Origin::Own(file) => file,
        _ => None,
    }
}

/// Where the first name of `path` comes from, in `code`, which is one side of `pair`.
pub(super) fn origin(repo: &Repo<'_>, pair: &Pair, code: &Code, path: &str) -> Origin {
    let name = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    match code.imports.iter().find(|import| import.local == name) {
        Some(import) => origin_of_module(repo, pair, &import.module),
        None if code.definitions_of(name).next().is_some() => {
            Origin::Own(Some(pair.path.to_string()))
        }
        None if matches!(name, "crate" | "super" | "self" | "Self" | "this" | "cls") => {
            Origin::Own(None)
        }
        None if name.starts_with(char::is_lowercase) && path[name.len()..].starts_with("::") => {
            origin_of_module(repo, pair, name)
        }
        None if code.leaves(0).any(|id| code.text(id) == name && code.binds(id)) => {
            Origin::Own(None)
        }
        None if matches!(Family::of(&pair.path), Some(Family::JavaScript | Family::Python)) => {
            Origin::Foreign
        }
        None => Origin::Unbound,
    }
}

/// Where the thing that a pattern is about comes from. A member of any value is unbound.
pub(super) fn origin_of_pattern(repo: &Repo<'_>, pairs: &[Pair], cluster: &Cluster) -> Origin {
    let shape = &cluster.shape;
    // Only a file that is still there can say where its imports lead.
    let site = cluster.sites.iter().find(|site| repo.tree.get(&pairs[site.pair].path).is_some());
    let Some(site) = site else { return Origin::Own(None) };
    let pair = &pairs[site.pair];
    let is_member = shape.shown.starts_with('$') || pair.old.is_label(site.old);
    match shape.head.as_ref().and_then(|head| shape.shown.find(head)) {
        _ if shape.form == Form::Import => {
            origin_of_module(repo, pair, shape.shown.rsplit(" from ").next().unwrap_or_default())
        }
        Some(start) if !is_member => origin(repo, pair, &pair.old, &shape.shown[start..]),
        _ => Origin::Unbound,
    }
}

/// Whether an import proves that the pattern is about another package's function or value.
pub(super) fn is_imported_from_outside(repo: &Repo<'_>, pairs: &[Pair], cluster: &Cluster) -> bool {
    let is_head = |import: &Import| Some(&import.local) == cluster.shape.head.as_ref();
    let is_imported =
        cluster.sites.iter().any(|site| pairs[site.pair].old.imports.iter().any(is_head));
    (is_imported || cluster.shape.shown.contains("::"))
        && origin_of_pattern(repo, pairs, cluster) == Origin::Foreign
}

/// Makes a pattern for a call of another package's function find it under any spelling.
pub(super) fn follow_symbol(
    repo: &Repo<'_>,
    pairs: &[Pair],
    cluster: &Cluster,
    candidate: &mut RuleCandidate,
) -> Option<()> {
    let shown = candidate.before.clone();
    let (_, callee, head, rest) = regex_captures!(r"^((\w+)((?:(?:\.|::)\w+)*))\(", &shown)?;
    let pair = &pairs[cluster.sites.first()?.pair];
    // Go spells a package's member in one way, and a wrapper is known by how it spells its callee.
    let family = Family::of(&pair.path).filter(|&family| family != Family::Go)?;
    if cluster.shape.form != Form::AddedArgument && cluster.removed_names().is_empty() {
        return None;
    }
    let import = pair.old.imports.iter().find(|import| import.local == head);
    let separator = if family == Family::Rust { "::" } else { "." };
    let (from, name) = match import {
        Some(import) if import.is_relative || file_of(repo, pair, &import.module).is_some() => {
            return None;
        }
        Some(Import { module, item: Some((item, _)), .. }) => {
            (module.clone(), format!("{item}{rest}"))
        }
        Some(Import { module, .. }) => {
            let name = callee.strip_prefix(module.as_str()).unwrap_or(rest);
            (module.clone(), name.strip_prefix(separator)?.to_owned())
        }
        None if family == Family::Rust && head == "std" => {
            let (module, name) = rest[separator.len().min(rest.len())..].split_once(separator)?;
            (format!("std::{module}"), name.to_owned())
        }
        None => return None,
    };
    // Another spelling of the same thing would match as well.
    if cluster.added_names().is_empty() && cluster.after().is_some() {
        return None;
    }
    let respell = |text: &str| match text.strip_prefix(callee) {
        Some(arguments) if arguments.starts_with('(') => format!("$FUNCTION{arguments}"),
        _ => text.to_owned(),
    };
    let pattern = candidate.matcher.get_mut("rule")?.get_mut("pattern")?;
    let pattern = if pattern.is_string() { pattern } else { pattern.get_mut("context")? };
    let text = pattern.as_str().filter(|text| text.contains(&shown))?;
    *pattern = text.replacen(&shown, &respell(&shown), 1).into();
    candidate.matcher["symbols"] = json!({"FUNCTION": {"name": name, "from": from}});
    candidate.replace = candidate.replace.as_deref().map(respell);
    if let Some(import) = import {
        let line = import_line(family, import);
        candidate.samples.iter_mut().flatten().for_each(|sample| sample.prepend(&line));
    }
    Some(())
}

/// A statement that binds only this name.
fn import_line(family: Family, Import { module, item, local, .. }: &Import) -> String {
    let alias = |name: &str| match name == local || name.starts_with(&format!("{local}.")) {
        true => name.to_owned(),
        false => format!("{name} as {local}"),
    };
    match (family, item) {
        (Family::Python, Some((item, _))) => format!("from {module} import {}", alias(item)),
        (Family::Python, None) => format!("import {}", alias(module)),
        (Family::Rust, Some((item, _))) => format!("use {module}::{};", alias(item)),
        (Family::Rust, None) => format!("use {};", alias(module)),
        (_, Some((item, _))) => format!("import {{ {} }} from \"{module}\";", alias(item)),
        (_, None) => format!("import * as {local} from \"{module}\";"),
    }
}

/// Gives the repair the imports that the corrected files have for it. Takes the repair away if one
/// of them cannot be stated.
pub(super) fn import_for_repair(
    repo: &Repo<'_>,
    pairs: &[Pair],
    cluster: &Cluster,
    candidate: &mut RuleCandidate,
) {
    let Some(replace) = candidate.replace.clone().filter(|_| candidate.form != Form::Import) else {
        return;
    };
    let mut edited: Vec<_> = cluster.sites.iter().map(|site| &pairs[site.pair]).collect();
    edited.dedup_by_key(|pair| &pair.path);
    let is_followed = candidate.matcher.get("symbols").is_some();
    let had = free_names(if is_followed { "" } else { &candidate.before });
    let calls_method =
        cluster.added_names().iter().any(|name| replace.contains(&format!(".{name}")));
    let mut is_sure = !(calls_method && edited.iter().any(|pair| gained_trait(pair)));
    candidate.is_own = replace.contains("crate::");
    for (name, rest) in free_names(&replace) {
        is_sure &= name != "super";
        if had.iter().any(|known| known.0 == name) {
            continue;
        }
        let imported = edited.iter().find_map(|&pair| {
            Some((pair, pair.new.imports.iter().find(|import| import.local == name)?))
        });
        let defining = edited.iter().find(|pair| pair.new.definitions_of(name).next().is_some());
        let need = match (imported, defining) {
            // A renamed name's imports are among the matches, which is right only for the same module.
            (Some((pair, import)), _) if candidate.form == Form::Rename => {
                let mut before = pair.old.imports.iter();
                is_sure &=
                    before.any(|it| it.local == candidate.before && it.module == import.module);
                continue;
            }
            (Some((pair, import)), _) => need(repo, pair, import, rest),
            (None, _) if candidate.form == Form::Rename => continue,
            (None, Some(pair)) => Some(json!({"name": name, "from": pair.path.as_str()})),
            (None, None) => {
                candidate.unbound.extend((!rest.starts_with('!')).then(|| name.to_owned()));
                continue;
            }
        };
        is_sure &= need.is_some();
        if let Some(need) = need.filter(|need| !candidate.needs.contains(need)) {
            let from = need["from"].as_str().unwrap_or_default();
            candidate.is_own |= from.starts_with("crate") || repo.tree.get(from).is_some();
            candidate.needs.push(need);
        }
    }
    if !is_sure {
        candidate.withhold_repair(NO_IMPORT);
    }
}

/// The entry of `repair.import` for a name that is followed by `rest`.
fn need(repo: &Repo<'_>, pair: &Pair, import: &Import, rest: &str) -> Option<Value> {
    let (family, module) = (Family::of(&pair.path)?, &import.module);
    let is_near = |file: &String| repo.package_of(file) == repo.package_of(&pair.path);
    let from = match family {
        Family::Rust if module.starts_with("crate") => module.clone(),
        _ if import.is_relative => file_of(repo, pair, module)?,
        Family::JavaScript => file_of(repo, pair, module).filter(is_near).unwrap_or(module.clone()),
        _ => module.clone(),
    };
    match (import.item_name(), family) {
        (Some(item), _) => (item == import.local).then(|| json!({"name": item, "from": from})),
        (None, Family::JavaScript) => {
            let kind = if import.is_default { "default" } else { "module" };
            Some(json!({"name": import.local, "from": from, "kind": kind}))
        }
        (None, _) => {
            let path = module.strip_prefix(import.local.as_str()).unwrap_or_default();
            let (_, name) =
                regex_captures!(r"^(?:\.|::)(\w+)", rest.strip_prefix(path).unwrap_or(rest))?;
            Some(json!({"name": name, "from": from}))
        }
    }
}

/// Whether a Rust file now imports a name that it never spells, as one does for a trait's methods.
fn gained_trait(pair: &Pair) -> bool {
    let is_new = |import: &&Import| pair.old.imports.iter().all(|old| old.local != import.local);
    let is_unspelt = |import: &Import| {
        let mut uses = pair.new.leaves(0).filter(|&id| pair.new.text(id) == import.local);
        uses.nth(1).is_none() || import.local == "_"
    };
    Family::of(&pair.path) == Some(Family::Rust)
        && pair.new.imports.iter().filter(is_new).any(is_unspelt)
}

#[cfg(test)]
mod tests {
    #[test]
    fn members_keys_strings_and_captures_are_no_free_names() {
        for (template, expected) in [
            ("log.info($A, level=DEBUG)", "log DEBUG"),
            ("f${GENERICS}(${GIVEN}a=b, \"c\")", "f b"),
            ("env::var($A).ok() == x", "env x"),
            ("$A.get({ key: value, ...rest })", "value rest"),
        ] {
            let names: Vec<_> = super::free_names(template).iter().map(|name| name.0).collect();
            assert_eq!(names.join(" "), expected);
        }
    }
}
