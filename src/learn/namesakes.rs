//! Keeps a pattern off other things of the same name, off the definition that has to stay, and off
//! the body of its own replacement.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::candidate::RuleCandidate;
use super::generalise::{self, Trait};
use super::scope;
use super::shapes::{self, Form, exactly};
use super::syntax::Code;
use super::syntax::imports::Import;
use crate::finding::Finding;
use crate::parse::grammar;
use crate::source::path;
use crate::source::words::is_compound;
use crate::tree::{Tree, limits};

const MAX_FILES: usize = 400;

/// How a file with siblings comes by the pattern's name.
struct Origins {
    root: &'static str,
    stem: String,
    /// The kinds of its own definitions of the name.
    definitions: Vec<&'static str>,
    /// Each import of the name, with the kind of its statement.
    imports: Vec<(&'static str, Import)>,
    /// Conditions for the replacement's definitions in it, where they hold a sibling.
    implementations: Vec<Value>,
    /// How many of its siblings lie in a module of tests.
    in_tests: usize,
    /// What is true of each of its siblings.
    traits: Vec<BTreeSet<Trait>>,
}

/// The matcher of `candidate`, narrowed by what its `siblings` in `tree` show; `None` if nothing does.
pub(super) fn guarded(
    candidate: &mut RuleCandidate,
    tree: &Tree,
    siblings: &[Finding],
) -> Option<Value> {
    let by_file =
        siblings.chunk_by(|a, b| a.path == b.path).filter(|_| candidate.table == "syntax");
    let by_file: Vec<_> = by_file.take(MAX_FILES).collect();
    let files: Vec<_> =
        by_file.par_iter().filter_map(|findings| origins(candidate, tree, findings)).collect();
    let mut conditions: Vec<Value> = Vec::new();
    for condition in files.iter().flat_map(|file| &file.implementations) {
        conditions.extend((!conditions.contains(condition)).then(|| condition.clone()));
    }
    // Rust keeps tests in the product's files, where no glob can leave them out.
    let in_tests: usize = files.iter().map(|file| file.in_tests).sum();
    let is_about_a_name =
        matches!(candidate.form, Form::Rename | Form::Import) || candidate.changes_definition;
    if candidate.is_of_product
        && !is_about_a_name
        && scope::is_habit(in_tests, candidate.instances.len())
    {
        conditions.push(generalise::in_test_module());
    }
    // A symbol has no namesakes.
    let head = candidate.head.iter().filter(|_| candidate.matcher.get("symbols").is_none());
    conditions.extend(head.flat_map(|name| of_namesakes(candidate, name, &files)));
    let mut matcher = candidate.matcher.clone();
    let left: Vec<_> = files.iter().flat_map(|file| file.traits.clone()).collect();
    if candidate.form == Form::Rewrite
        && files.len() > 1
        && !is_about_a_name
        && let Some(words) = generalise::set_apart(&mut matcher["rule"], &candidate.traits, &left)
    {
        candidate.add_setting(&words);
        candidate.depends_on_context();
    }
    conditions.into_iter().for_each(|condition| shapes::exclude(&mut matcher["rule"], condition));
    Some(matcher).filter(|it| *it != candidate.matcher)
}

fn origins(candidate: &RuleCandidate, tree: &Tree, siblings: &[Finding]) -> Option<Origins> {
    let (file, name) = (&siblings.first()?.path, candidate.head.as_deref().unwrap_or_default());
    let code =
        Code::parse(grammar::language_of(file)?, tree.text_of(file, limits::HANDWRITTEN_CODE))?;
    let imports = code.imports.iter().filter(|import| import.local == name && !name.is_empty());
    let body = |finding: &Finding| {
        generalise::implementation(&code, &finding.location.span, &candidate.new_names)
    };
    let nodes = siblings.iter().filter_map(|finding| code.covering(&finding.location.span));
    Some(Origins {
        traits: nodes.clone().map(|id| generalise::traits_of(&code, id)).collect(),
        root: code[0].kind,
        stem: path::stem(file).to_owned(),
        definitions: code
            .definitions_of(name)
            .filter_map(|id| Some(code[code[id].parent?].kind))
            .collect(),
        imports: imports.map(|import| (code[import.statement].kind, import.clone())).collect(),
        implementations: siblings.iter().filter_map(body).collect(),
        in_tests: nodes.filter(|&id| code.is_in_test_module(id)).count(),
    })
}

fn any_kind(kinds: &BTreeSet<&str>) -> Vec<Value> {
    kinds.iter().map(|kind| json!({"kind": kind})).collect()
}

fn of_namesakes(candidate: &RuleCandidate, name: &str, files: &[Origins]) -> Vec<Value> {
    let own: Vec<_> = candidate.imports.iter().filter(|import| import.local == name).collect();
    let kinds = any_kind(&files.iter().flat_map(|file| file.definitions.iter().copied()).collect());
    let (mut conditions, mut bindings) = (Vec::new(), Vec::new());
    // With the name's own definition renamed or gone, any other is of something else.
    let are_others = !own.is_empty() && (candidate.changes_definition || !is_compound(name));
    if !kinds.is_empty() && are_others {
        bindings.push(json!({"any": kinds, "has": {"field": "name", "regex": exactly(name)}}));
    } else if !kinds.is_empty() && candidate.form == Form::Rename && !candidate.changes_definition {
        conditions.push(json!({"inside": {"any": kinds, "field": "name"}}));
    }
    let last = |module: &str| module.rsplit(['/', '.', ':']).next().unwrap_or_default().to_owned();
    let foreign = |(_, import): &(_, Import)| {
        let (module, stem) = (&import.module, last(&import.module));
        if import.is_relative {
            let is_other = |file: &Origins| file.stem == stem && !file.definitions.is_empty();
            let is_foreign = are_others
                && files.iter().any(is_other)
                && own.iter().all(|known| last(&known.module) != stem);
            return is_foreign.then(|| format!(r"\b{}\b", regex::escape(&stem)));
        }
        // A name of several words is the same thing, through whichever package it comes.
        let is_known = own.is_empty()
            || is_compound(name)
            || own.iter().any(|known| package(&known.module) == package(module));
        (!is_known)
            .then(|| format!(r#"(from |use |["']){}["'/.: ]"#, regex::escape(package(module))))
    };
    let imports = files.iter().flat_map(|file| &file.imports);
    let (statements, modules): (BTreeSet<_>, BTreeSet<_>) =
        imports.filter_map(|import| Some((import.0, foreign(import)?))).unzip();
    if !modules.is_empty() {
        let regexes = [format!(r"\b{}\b", regex::escape(name)), Vec::from_iter(modules).join("|")];
        bindings.push(
            json!({"any": any_kind(&statements), "all": regexes.map(|regex| json!({"regex": regex}))}),
        );
    }
    if let Some(file) = files.first().filter(|_| !bindings.is_empty()) {
        let binds = json!({"stopBy": "end", "any": bindings});
        conditions.push(json!({"inside": {"kind": file.root, "stopBy": "end", "has": binds}}));
    }
    conditions
}

/// `@scope` of `@scope/name`, `os` of `os.path`. A path that starts with a host is its own package.
fn package(module: &str) -> &str {
    match module.split_once('/') {
        Some((host, _)) if host.contains('.') => module,
        _ => module.split(['/', '.', ':']).next().unwrap_or(module),
    }
}
