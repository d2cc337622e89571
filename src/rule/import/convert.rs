//! Converts one ast-grep rule.

use lazy_regex::regex;
use serde_json::{Map, Value, json};

use super::project::{Document, Project};
use super::{globs, languages, objects};
use crate::matcher::{Builtins, Captures, Template};

use crate::parse::grammar::Language;
use crate::rule::definition::Definition;
use crate::rule::model::Rule;
use crate::source::words;

const KEYS: &[&str] = &[
    "id",
    "language",
    "message",
    "note",
    "severity",
    "url",
    "files",
    "ignores",
    "fix",
    "rule",
    "constraints",
    "utils",
    "transform",
    "rewriters",
];

/// ast-grep allows any text as an id.
pub(super) fn rule_id(id: &str) -> String {
    let plain = |part: &str| {
        let part = part.trim_start_matches(|c: char| !c.is_alphanumeric());
        let words = part.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        (!words.is_empty()).then(|| words.join("-"))
    };
    id.split('/').filter_map(plain).collect::<Vec<_>>().join("/")
}

/// The rule, or why there can be none. `lost` gains what it leaves out.
pub(super) fn convert(
    document: &Document,
    project: &Project,
    builtins: &Builtins,
    lost: &mut Vec<String>,
) -> Result<Rule, String> {
    let (old, id) = (&document.value, rule_id(document.id()));
    for key in
        old.as_object().into_iter().flat_map(Map::keys).filter(|key| !KEYS.contains(&key.as_str()))
    {
        let hint = words::closest(key, KEYS.iter().copied())
            .map(|known| format!(". Did you mean `{known}`?"));
        lost.push(format!("`{key}` has no equivalent{}", hint.unwrap_or_default()));
    }
    let name = old["language"].as_str().ok_or("it names no `language`")?;
    let language: Language =
        name.parse().map_err(|_| format!("there is no grammar for `{name}`"))?;
    let (severity, status) = match old["severity"].as_str().unwrap_or("hint") {
        "hint" | "info" => ("note", None),
        "off" => ("note", Some("retired")),
        severity => (severity, None),
    };
    let is_in_language = |util: &&Document| {
        util.value["language"].as_str().and_then(|name| name.parse().ok()) == Some(language)
    };
    let globals: Vec<_> = project.utils.iter().filter(is_in_language).collect();
    let objects = objects::copy(old, &globals, lost)?;
    let syntax = |languages: &[&str]| {
        let mut table = json!({"language": if let [only] = languages { json!(only) } else { json!(languages) }});
        for key in ["rule", "constraints", "utils", "transform", "rewriters"] {
            table[key] = objects[key].clone();
        }
        table
    };
    let reads = |languages: &[&str], file: &str| {
        let rule = Definition::new("probe", "syntax", syntax(languages)).compile(builtins);
        rule.is_ok_and(|rule| rule.matcher.check().reads(file))
    };
    let languages = languages::convert(language, project, reads, lost);
    let [files, ignores] = ["files", "ignores"].map(|key| globs::convert(old, key, project, lost));
    let files = unless_empty([files.names, files.others].concat());
    if files.is_none() && !old["files"].is_null() {
        return Err("its `files` match no file in ast-grep. Write them like `src/**`".to_owned());
    }
    let text = |key: &str| old[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let is_address = |url: &&str| regex!("^https?://[[:graph:]]*$").is_match(url);
    if text("url").is_some_and(|url| !is_address(&url)) {
        lost.push("`url`, which is not a web address".to_owned());
    }
    let mut new = Definition::from(json!({
        "id": id,
        "message": id,
        "rationale": text("note"),
        "url": text("url").filter(is_address),
        "severity": severity,
        "status": status,
        "files": files,
        "exclude": unless_empty([ignores.names, languages.exclude, ignores.others].concat()),
        "syntax": syntax(&languages.names),
    }));
    let captures = compile(&new, builtins)?.matcher.check().captures();
    new = new.with("message", template(text("message").unwrap_or(&id), &captures));
    if let Some(fix) = fix(&old["fix"], &captures, lost) {
        new = new.with("repair", json!({"replace": template(fix, &captures)}));
    }
    compile(&new.with("examples", examples(document.id(), project)), builtins)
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

fn fix<'a>(fix: &'a Value, captures: &Captures, lost: &mut Vec<String>) -> Option<&'a str> {
    let first = fix.get(0).unwrap_or(fix);
    if fix.get(1).is_some() {
        lost.push("of several fixes, only the first is kept".to_owned());
    }
    let template = first.get("template").unwrap_or(first).as_str();
    let is_unbound = |text| {
        Template::parse(text, captures).captures().any(|(name, _)| !captures.names.contains(name))
    };
    let cause = match template {
        _ if fix.is_null() => return None,
        _ if first.get("expandStart").or(first.get("expandEnd")).is_some() => {
            "it reaches beyond the match"
        }
        Some(text) if text.contains("\\$") => "`\\$` means a plain dollar sign here",
        Some(text) if is_unbound(text) => "it uses a capture that the rule does not bind",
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
