//! Converts one ast-grep rule.

use lazy_regex::regex;
use serde_json::{Map, Value, json};

use super::globs;
use super::project::{Document, Project};
use crate::matcher::{Builtins, Captures};
use crate::parse::grammar::{self, Language};
use crate::rule::definition::Definition;
use crate::rule::model::Rule;

const SYNTAX_KEYS: &[&str] = &["rule", "constraints", "utils", "transform", "rewriters"];
const OTHER_KEYS: &[&str] =
    &["id", "language", "message", "note", "severity", "url", "files", "ignores", "fix"];
/// These only decorate ast-grep's output, so a rule works without them.
const DECORATIONS: &[&str] = &["labels", "metadata"];

/// ast-grep allows any text as an id.
pub(super) fn rule_id(id: &str) -> String {
    let words = id.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// The text of the rule file, or why there can be none. `lost` gains what it leaves out.
pub(super) fn convert(
    document: &Document,
    project: &Project,
    builtins: &Builtins,
    lost: &mut Vec<String>,
) -> Result<String, String> {
    let (old, id) = (&document.value, rule_id(document.id()));
    for key in old.as_object().into_iter().flat_map(Map::keys).map(String::as_str) {
        if DECORATIONS.contains(&key) {
            lost.push(format!("`{key}` has no equivalent"));
        } else if !SYNTAX_KEYS.contains(&key) && !OTHER_KEYS.contains(&key) {
            return Err(format!("`{key}` is not a key of an ast-grep rule"));
        }
    }
    let name = old["language"].as_str().ok_or("it names no `language`")?;
    let language = name.parse().map_err(|_| format!("there is no grammar for `{name}`"))?;
    let (severity, status) = match old["severity"].as_str().unwrap_or("hint") {
        "hint" | "info" => ("note", None),
        "off" => ("note", Some("retired")),
        severity => (severity, None),
    };
    let globs = |key: &str| -> Vec<_> {
        let entries = old[key].as_array().map_or(std::slice::from_ref(&old[key]), Vec::as_slice);
        entries.iter().filter_map(|entry| globs::convert(entry, &project.prefix)).collect()
    };
    let mut exclude = globs("ignores");
    // Here `typescript` includes .tsx files, and in ast-grep it does not.
    exclude.extend((language == Language::TypeScript).then(|| "*.tsx".to_owned()));
    let text = |key: &str| old[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let mut new = Definition::from(json!({
            "id": id,
            "message": id,
            "rationale": text("note"),
            "url": text("url"),
            "severity": severity,
            "status": status,
            "files": unless_empty(globs("files")),
            "exclude": unless_empty(exclude),
            "syntax": syntax(old, language, project)?,

    }));
    let captures = compile(&new, builtins)?.matcher.check().captures();
    new = new.with("message", template(text("message").unwrap_or(&id), &captures));
    if let Some(fix) = fix(&old["fix"], lost) {
        new = new.with("repair", json!({"replace": template(fix, &captures)}));
    }
    new = new.with("examples", examples(document.id(), project));
    compile(&new, builtins).map(|_| new.to_toml())
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}

fn compile(definition: &Definition, builtins: &Builtins) -> Result<Rule, String> {
    definition.compile(builtins).map_err(|errors| {
        let causes = errors.iter().map(|error| format!("{}. {}", error.message, error.help));
        causes.collect::<Vec<_>>().join(" ")
    })
}

fn syntax(old: &Value, language: Language, project: &Project) -> Result<Value, String> {
    let mut syntax = json!({"language": grammar::name_of(language)});
    for &key in SYNTAX_KEYS {
        syntax[key] = old[key].clone();
    }
    let global = |name: &str| {
        let is_in_language = |util: &&Document| {
            util.value["language"].as_str().and_then(|name| name.parse().ok()) == Some(language)
        };
        project.utils.iter().filter(is_in_language).find(|util| util.id() == name)
    };
    // A rule file stands alone, so it takes a copy of each global util that it reaches.
    let mut utils = old["utils"].as_object().cloned().unwrap_or_default();
    let mut pending: Vec<_> = SYNTAX_KEYS.iter().flat_map(|&key| util_calls(&old[key])).collect();
    while let Some(name) = pending.pop() {
        let Some(util) = global(name).filter(|_| !utils.contains_key(name)) else { continue };
        let util = &util.value;
        if let Some(key) = ["constraints", "transform"].iter().find(|&key| util.get(key).is_some())
        {
            return Err(format!(
                "the global util `{name}` has `{key}`, which a local one cannot have"
            ));
        }
        let locals = util["utils"].as_object().into_iter().flatten();
        for (name, rule) in
            locals.map(|(name, rule)| (name.as_str(), rule)).chain([(name, &util["rule"])])
        {
            if utils.insert(name.to_owned(), rule.clone()).is_some_and(|other| other != *rule) {
                return Err(format!("two different utils are named `{name}`; rename one"));
            }
            pending.extend(util_calls(rule));
        }
    }
    if !utils.is_empty() {
        syntax["utils"] = utils.into();
    }
    Ok(syntax)
}

fn util_calls(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(util_calls).collect(),
        Value::Object(members) => {
            members.values().flat_map(util_calls).chain(value["matches"].as_str()).collect()
        }
        _ => Vec::new(),
    }
}

fn examples(id: &str, project: &Project) -> Value {
    let cases = |key: &str| {
        let tests = project.tests.iter().filter(|test| test.id() == id);
        let cases = tests.flat_map(|test| test.value[key].as_array().into_iter().flatten());
        // YAML reads a case such as `42` as a number.
        unless_empty(
            cases.map(|case| case.as_str().map_or(case.to_string(), str::to_owned)).collect(),
        )
    };
    match (cases("invalid"), cases("valid")) {
        (None, None) => Value::Null,
        (bad, good) => json!({"bad": bad, "good": good}),
    }
}

fn fix<'a>(fix: &'a Value, lost: &mut Vec<String>) -> Option<&'a str> {
    let first = fix.get(0).unwrap_or(fix);
    if fix.get(1).is_some() {
        lost.push("of several fixes, only the first is kept".to_owned());
    }
    let template = first.get("template").unwrap_or(first).as_str();
    let cause = match template {
        _ if fix.is_null() => return None,
        _ if first.get("expandStart").or(first.get("expandEnd")).is_some() => {
            "it reaches beyond the match"
        }
        Some(text) if text.contains("\\$") => "`\\$` means a plain dollar sign here",
        Some(text) => return Some(text),
        None => "it is not text",
    };
    lost.push(format!("the fix is left out, since {cause}"));
    None
}

/// Escapes what would read as a capture here and is plain text to the rule's author.
fn template(text: &str, captures: &Captures) -> String {
    let escape = |found: &regex::Captures<'_>| {
        let name = found[0].trim_matches(['$', '{', '}']);
        // `${NAME}` is a capture only when the name is bound; `$NAME` must be bound.
        if captures.names.contains(name) == found[0].ends_with('}') {
            found[0].replace('$', "\\$")
        } else {
            found[0].to_owned()
        }
    };
    regex!(r"\$\{\w+\}|\${1,3}[A-Z][A-Z0-9_]*").replace_all(text, escape).into_owned()
}
