//! A tool's settings and versions, reduced to what could change its verdicts.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::Value;

use super::pattern::Pattern;
use super::tool::{SettingsFile, Tool};
use crate::matcher::Limits;
use crate::parse::data::DataFormat;
use crate::parse::grammar;
use crate::repo::packages::Pins;
use crate::repo::{Answer, Repo};
use crate::retire::watch::digest;
use crate::source::path;
use crate::tree::limits;

/// The keys under which settings name other settings.
const LINK_KEYS: &[&str] = &["extend", "extends", "plugins", "jsPlugins"];
const LINK_ENDINGS: &[&str] =
    &["", ".json", ".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.ts"];
/// A longer list of versions is stored as its digest.
const MAX_STORED_PINS: usize = 60;

pub(super) struct Settings {
    /// The digest of what matters in the file.
    pub(super) digest: Answer<String>,
    /// The folder that it speaks for; `None` for any.
    pub(super) folder: Option<String>,
    /// It counts only through the settings that name it.
    pub(super) is_linked: bool,
    pub(super) links: Vec<String>,
}

/// The tool's settings by path, with those that CI has `named` for a folder, and the files that
/// either lead to.
pub(super) fn all(
    tool: &Tool,
    repo: &Repo<'_>,
    named: Vec<(String, Option<String>)>,
) -> BTreeMap<String, Settings> {
    let tree = repo.tree;
    let kind_of = |file: &str| tool.settings.iter().find(|kind| kind.files.is_match(file));
    let own = tree.entries().iter().filter_map(|entry| {
        let is_shared = kind_of(&entry.path)?.is_shared;
        let folder = path::parent(&entry.path).trim_end_matches(".cargo").trim_end_matches('/');
        Some((entry.path.to_string(), (!is_shared).then(|| folder.to_owned())))
    });
    let roots: BTreeMap<_, _> = own.chain(named).collect();
    let mut pending: Vec<_> = roots.keys().cloned().collect();
    let mut found: BTreeMap<String, Settings> = BTreeMap::new();
    while let Some(file) = pending.pop() {
        if found.contains_key(&file) {
            continue;
        }
        let mut links = Vec::new();
        let text = repo.text(&file, limits::LOCKFILE);
        let text = text.map(|source| essence(&file, source?.text(), kind_of(&file), &mut links));
        let Some(text) = text.transpose() else { continue };
        let resolve = |link: &String| {
            let link = path::join(path::parent(&file), link)?;
            let mut spellings = LINK_ENDINGS.iter().map(|ending| format!("{link}{ending}"));
            spellings.find(|spelling| {
                tree.get(spelling).is_some() && path::file_name(spelling) != "package.json"
            })
        };
        let links: Vec<_> = links.iter().filter_map(resolve).collect();
        pending.extend(links.iter().cloned());
        let (folder, is_linked) = (roots.get(&file).cloned().flatten(), !roots.contains_key(&file));
        found.insert(
            file,
            Settings { digest: text.map(|text| digest(&text)), folder, is_linked, links },
        );
    }
    found
}

/// The same for two texts that differ only in layout, comments or other tools' keys. `None` if the
/// file says nothing to this tool.
fn essence(
    file: &str,
    text: &str,
    kind: Option<&SettingsFile>,
    links: &mut Vec<String>,
) -> Option<String> {
    if let Some(regex) = kind.and_then(|kind| kind.matching.0.as_ref()) {
        let parts: String =
            regex.find_iter(text).flat_map(|part| part.as_str().split_whitespace()).collect();
        return (!parts.is_empty()).then_some(parts);
    }
    let guess =
        if text.trim_start().starts_with('{') { DataFormat::Json } else { DataFormat::Toml };
    let format = DataFormat::of(file).or(grammar::language_of(file).is_none().then_some(guess));
    if let Some(documents) = format.and_then(|format| format.parse(text).ok()) {
        let mut whole = documents.first()?.to_json();
        if let Some(kind) = kind {
            kind.except.iter().for_each(|key| _ = remove(&mut whole, key));
            sort_lists(&mut whole, &kind.unordered);
        }
        let keys = kind.map_or(&[][..], |kind| &kind.keys);
        let part =
            |key: &String| key.split('.').try_fold(&whole, |table, name| table.get(name)).cloned();
        let mut value = match keys {
            [] => whole.clone(),
            _ => keys.iter().filter_map(|key| Some((key.clone(), part(key)?))).collect(),
        };
        value.as_object_mut().map(|table| table.remove("$schema"));
        value.sort_all_objects();
        collect_links(&value, false, links);
        let is_silent =
            !keys.is_empty() && value.as_object().is_some_and(serde_json::Map::is_empty);
        return (!is_silent || kind.is_some_and(|kind| kind.counts_without_keys))
            .then(|| value.to_string());
    }
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    tokens(file, text, links).or_else(|| Some(lines.collect::<Vec<_>>().join("\n")))
}

fn remove(value: &mut Value, dotted: &str) -> Option<Value> {
    match dotted.split_once('.') {
        Some((first, rest)) => remove(value.get_mut(first)?, rest),
        None => value.as_object_mut()?.remove(dotted),
    }
}

fn sort_lists(value: &mut Value, unordered: &Pattern) {
    for (key, inner) in value.as_object_mut().into_iter().flatten() {
        match inner {
            Value::Array(items) if unordered.is_match(key) => {
                items.sort_by_cached_key(Value::to_string);
            }
            _ => sort_lists(inner, unordered),
        }
    }
}

fn collect_links(value: &Value, is_link: bool, links: &mut Vec<String>) {
    match value {
        Value::String(text) if is_link => links.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_links(item, is_link, links)),
        Value::Object(table) => {
            table.iter().for_each(|(key, item)| {
                collect_links(item, LINK_KEYS.contains(&key.as_str()), links)
            });
        }
        _ => {}
    }
}

/// A program without what a formatter may change. What it imports by a relative path is a link.
fn tokens(file: &str, text: &str, links: &mut Vec<String>) -> Option<String> {
    let deadline = Instant::now() + Limits::default().time_per_file;
    let ast = grammar::parse(grammar::language_of(file)?, text, deadline)?;
    let mut tokens = Vec::new();
    grammar::walk(grammar::root_node(&ast), |node, _| {
        let token = text.get(node.byte_range()).unwrap_or_default();
        if node.child_count() == 0 && !node.is_extra() && !["'", "\"", ",", ";"].contains(&token) {
            let is_import = tokens
                .iter()
                .rev()
                .take(2)
                .any(|earlier| ["from", "import", "require"].contains(earlier));
            links.extend((is_import && token.starts_with('.')).then(|| token.to_owned()));
            tokens.push(token);
        }
        true
    });
    Some(tokens.join(" "))
}

/// What is stored of the versions that each file pins, by its path. That is empty where no file
/// could be searched.
pub(super) fn versions(pins: Vec<Answer<Pins>>) -> BTreeMap<String, Answer<String>> {
    let stored = |pins: Answer<Pins>| match pins {
        Ok(Pins { path, versions }) => {
            let text = Vec::from_iter(versions).join(", ");
            (path, Ok(if text.len() > MAX_STORED_PINS { digest(&text) } else { text }))
        }
        Err(unknown) => (unknown.0.path.as_deref().unwrap_or_default().to_owned(), Err(unknown)),
    };
    pins.into_iter().map(stored).collect()
}

#[cfg(test)]
mod tests {
    use super::essence;
    use crate::retire::owner::tool::Tool;
    use crate::rule::RuleSet;

    /// With its links.
    fn read(tool: &str, file: &str, text: &str) -> (Option<String>, Vec<String>) {
        let (tool, mut links) = (Tool::named(&RuleSet::default(), tool).unwrap(), Vec::new());
        let kind = tool.settings.iter().find(|kind| kind.files.is_match(file));
        (essence(file, text, kind, &mut links), links)
    }

    /// Tombstones hold hashes of these texts.
    #[test]
    fn only_what_can_change_a_verdict_is_kept() {
        for (tool, file, text, expected) in [
            (
                "ruff",
                "ruff.toml",
                "lint.select = ['T', 'E'] # why\n[format]\na = 1",
                Some(r#"{"lint":{"select":["E","T"]}}"#),
            ),
            (
                "ruff",
                "pyproject.toml",
                "[tool.ruff]\nb = 1\na = 2\n[project]",
                Some(r#"{"tool.ruff":{"a":2,"b":1}}"#),
            ),
            ("ruff", "pyproject.toml", "[project]\nname = 'a'", None),
            ("ruff", "pyproject.toml", "# cut off\n  [tool.ruff\n", Some("[tool.ruff")),
            ("clippy", "Cargo.toml", "[package]\nname = 'a'", Some("{}")),
            (
                "clippy",
                "src/lib.rs",
                "#![deny(\n  clippy::todo\n)]\nfn f() {}",
                Some("#![deny(clippy::todo)]"),
            ),
            ("clippy", "src/lib.rs", "fn f() {}", None),
            ("eslint", ".eslintrc", r#"{"$schema": "x", "root": true}"#, Some(r#"{"root":true}"#)),
            (
                "eslint",
                "eslint.config.js",
                "export default ['a',]; // why",
                Some("export default [ a ]"),
            ),
        ] {
            assert_eq!(read(tool, file, text).0.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn settings_lead_to_those_that_they_extend_or_import() {
        for (tool, file, text, expected) in [
            ("ruff", "a/ruff.toml", "extend = '../ruff.toml'", &["../ruff.toml"][..]),
            (
                "tsc",
                "tsconfig.json",
                r#"{"extends": ["./a", "./b"], "files": ["./c"]}"#,
                &["./a", "./b"],
            ),
            (
                "eslint",
                "eslint.config.js",
                "import a from './base'; import b from 'b'",
                &["./base"],
            ),
        ] {
            assert_eq!(read(tool, file, text).1, expected, "{text}");
        }
    }
}
