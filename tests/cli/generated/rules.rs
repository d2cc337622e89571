//! Rule files of every shape that the prefilter reads.

use fastrand::Rng;
use serde_json::{Value, json};

use super::code::NAMES;
use super::{Language, pick};

const STRICTNESS: &[&str] = &["cst", "smart", "ast", "relaxed", "signature", "template"];

pub(crate) fn syntax_rule(language: &Language, rng: &mut Rng) -> String {
    let mut syntax = json!({"language": language.name});
    if rng.u8(..8) == 0 {
        syntax["query"] = query(language, rng).into();
    } else {
        syntax["rule"] = positive(language, 2, true, rng);
        let text = syntax["rule"].to_string();
        if text.contains("\"matches\"") {
            syntax["utils"] = json!({"shared": positive(language, 1, false, rng)});
        }
        if text.contains("$A") && rng.bool() {
            syntax["constraints"] = json!({"A": condition(language, 0, false, rng)});
        }
    }
    toml::to_string(&json!({"message": "m", "syntax": syntax})).unwrap()
}

pub(crate) fn text_rule(rng: &mut Rng) -> String {
    let mut text = json!({"regex": regex(rng)});
    match rng.u8(..6) {
        0 => text["within"] = pick(rng, &["comments", "strings", "code"]).into(),
        1 => text["unless"] = regex(rng).into(),
        2 => text["required"] = true.into(),
        _ => {}
    }
    toml::to_string(&json!({"message": "m", "text": text})).unwrap()
}

/// A rule object that names the nodes it matches.
fn positive(language: &Language, depth: u8, may_call: bool, rng: &mut Rng) -> Value {
    let inner = |rng: &mut Rng| positive(language, depth - 1, may_call, rng);
    let mut rule = match rng.u8(..if depth == 0 { 7 } else { 10 }) {
        0..=1 => json!({"pattern": language.pattern(rng)}),
        2..=4 => {
            json!({"pattern": {"context": language.pattern(rng), "strictness": pick(rng, STRICTNESS)}})
        }
        5..=6 => json!({"kind": kind(language, rng)}),
        7 if may_call => json!({"matches": "shared"}),
        8 => json!({"all": [inner(rng), condition(language, depth - 1, may_call, rng)]}),
        _ => json!({"any": [inner(rng), inner(rng)]}),
    };
    if depth > 0 && rng.bool() {
        for (key, value) in condition(language, depth - 1, may_call, rng).as_object().unwrap() {
            rule[key] = value.clone();
        }
    }
    rule
}

fn condition(language: &Language, depth: u8, may_call: bool, rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0..=1 => json!({"regex": regex(rng)}),
        2 => json!({"not": condition(language, depth, may_call, rng)}),
        3 => json!({"any": [{"regex": regex(rng)}, {"not": positive(language, 0, may_call, rng)}]}),
        _ => {
            let mut other = positive(language, depth, may_call, rng);
            other["stopBy"] = pick(rng, &["end", "end", "neighbor"]).into();
            json!({pick(rng, &["has", "has", "inside", "inside", "follows", "precedes"]): other})
        }
    }
}

fn kind(language: &Language, rng: &mut Rng) -> &'static str {
    pick(rng, &language.kinds.split_whitespace().collect::<Vec<_>>())
}

fn regex(rng: &mut Rng) -> String {
    let shapes = [
        "@",
        "^@$",
        r"\b@\b",
        "^(@|%)$",
        "(?i)#",
        r"(?i)\b#\b",
        r"@\s*\(",
        r"@\s*\.\s*%",
        "@|%",
        "(@)?%",
        r"\B@",
        r"@\B",
        "[a-f]+%",
        "(?s)@.*%",
        "(?i:#)|%",
        "(@){0,2}[(]",
        r"\w@",
        "^@",
    ];
    let name = pick(rng, NAMES);
    pick(rng, &shapes)
        .replace('@', name)
        .replace('#', &name.to_uppercase())
        .replace('%', pick(rng, NAMES))
}

fn query(language: &Language, rng: &mut Rng) -> String {
    let (name, other) = (pick(rng, NAMES), pick(rng, NAMES));
    let regex = regex(rng).replace('\\', "\\\\");
    let predicate = match rng.u8(..6) {
        0 => format!("(#eq? @match \"{name}\")"),
        1 => format!("(#not-eq? @match \"{name}\")"),
        2 => format!("(#any-of? @match \"{name}\" \"{other}\")"),
        3 => format!("(#match? @match \"{regex}\")"),
        4 => format!("(#not-match? @match \"{regex}\")"),
        _ => String::new(),
    };
    let node = match rng.u8(..4) {
        0 => format!("[({}) (identifier)] @match", kind(language, rng)),
        1 => format!("({} (identifier) @match)", kind(language, rng)),
        2 => format!("({} (identifier)? @part) @match", kind(language, rng)),
        _ => format!("({}) @match", kind(language, rng)),
    };
    format!("({node} {predicate})")
}
