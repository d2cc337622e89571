//! The parts of a pattern or a regex that the next instance of the fault will spell differently.

use std::collections::HashSet;
use std::time::Instant;

use lazy_regex::{Lazy, Regex, lazy_regex};
use tree_sitter::Node;

use super::trial::{Trial, strings};
use crate::parse::grammar::{self, Language};
use crate::prose;
use crate::repo::Answer;
use crate::repo::symbols::Definition;
use crate::source::{Span, words};

/// Names that everyone gives to the same thing, and those that a language defines.
const COMMON: &str = "_ arguments args bool bytes cls console context ctx dict document e err error exports false float fn \
    global globalThis input int kwargs list main module nil none null object os process props req request require res response \
    self set str string super sys t this true tuple type undefined window parseInt parseFloat setTimeout setInterval \
    localStorage sessionStorage __dirname __filename __name__ __file__";
const MAX_FILES_READ: usize = 3;

pub(super) struct Particular {
    pub(super) span: Span,
    /// As the code spells it.
    pub(super) name: String,
    /// What stands for any such thing.
    pub(super) general: String,
    pub(super) is_name: bool,
    /// No two authors would write it alike, as they would `data` or `5`.
    pub(super) is_telling: bool,
}

impl Particular {
    fn name(span: Span, name: &str, general: String) -> Self {
        Self {
            span,
            name: name.to_owned(),
            general,
            is_name: true,
            is_telling: words::of_name(name).count() > 1,
        }
    }
}

fn may_be_local(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && !words::is_among(COMMON, name)
}

/// The name of a capture for this text.
pub(super) fn variable(text: &str) -> String {
    let parts = words::of_name(text)
        .filter(|word| word.is_ascii())
        .take(3)
        .collect::<Vec<_>>()
        .join("_")
        .to_uppercase();
    if parts.starts_with(|c: char| c.is_ascii_uppercase()) {
        parts
    } else {
        format!("VALUE{parts}")
    }
}

/// `code` with `new` for each `old` that is no part of a longer name.
pub(super) fn rename(code: &str, old: &str, new: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || "_$".contains(c);
    let mut text = code.to_owned();
    for (at, _) in code.rmatch_indices(old) {
        if !code[..at].ends_with(is_word) && !code[at + old.len()..].starts_with(is_word) {
            text.replace_range(at..at + old.len(), new);
        }
    }
    text
}

fn is_one_off_text(text: &str) -> bool {
    text.split_whitespace().count() > 1 || text.contains("://") || prose::incident(text).is_some()
}

pub(super) fn of_pattern(trial: &Trial<'_>, pattern: &str) -> Answer<Vec<Particular>> {
    let languages = strings(trial.document.get("syntax").and_then(|table| table.get("language")));
    let Some(language) = languages.first().and_then(|name| name.0.parse::<Language>().ok()) else {
        return Ok(Vec::new());
    };
    // Every grammar takes this for part of a name, and the offsets stay.
    let mut code = pattern.replace('$', "_");
    let opener =
        if language == Language::Go && !code.starts_with("func ") { "func _() {\n" } else { "" };
    code = format!(
        "{opener}{code}{}",
        if opener.is_empty() { if language == Language::Rust { ";" } else { "" } } else { "\n}" }
    );
    let Some(ast) = parse(trial, language, &code) else { return Ok(Vec::new()) };
    let (mut found, mut receivers) = (Vec::new(), Vec::new());
    grammar::walk(grammar::root_node(&ast), |node, _| {
        let span = node.start_byte().saturating_sub(opener.len())
            ..node.end_byte().saturating_sub(opener.len());
        let (text, kind) = (pattern.get(span.clone()).unwrap_or_default(), node.kind());
        let general = || format!("${}", variable(text));
        let is_string =
            node.is_named() && (kind.ends_with("string") || kind.ends_with("string_literal"));
        let is_number =
            ["number", "integer", "float", "int_literal", "integer_literal"].contains(&kind);
        if is_string && is_one_off_text(text) && !text.contains('$')
            || is_number && text.len() > 1 && !text.starts_with('0')
        {
            found.push(Particular {
                span,
                name: text.to_owned(),
                general: general(),
                is_name: false,
                is_telling: is_string,
            });
        } else if kind == "identifier" && may_be_local(text) && !is_called(pattern, &span) {
            match role(node) {
                Role::Value => found.push(Particular::name(span, text, general())),
                Role::Receiver => receivers.push(Particular::name(span, text, general())),
                Role::Interface => {}
            }
        }
        !is_string
            && !kind.contains("import")
            && kind != "use_declaration"
            && !kind.contains("attribute_item")
    });
    if !receivers.is_empty() {
        let samples = samples(trial);
        for receiver in receivers {
            let is_value = found.iter().any(|other| other.name == receiver.name);
            if is_value || is_local(trial, &samples, &receiver.name)? {
                found.push(receiver);
            }
        }
    }
    found.sort_by_key(|particular| particular.span.start);
    Ok(found)
}

/// Some grammars read a lone call as a declaration.
fn is_called(pattern: &str, name: &Span) -> bool {
    let before = pattern[..name.start].split_whitespace().next_back().unwrap_or_default();
    pattern[name.end..].trim_start().starts_with('(')
        && (!words::is_among("def fn func function", before)
            || words::of_name(&pattern[name.clone()]).count() < 2)
}

fn parse(trial: &Trial<'_>, language: Language, code: &str) -> Option<grammar::Ast> {
    grammar::parse(language, code, Instant::now() + trial.gate.set.settings.limits.time_per_file)
}

enum Role {
    /// An argument, an operand, or a name that is being bound.
    Value,
    /// Before a dot, where a module may stand as well as a variable.
    Receiver,
    /// What is called, or named by someone else.
    Interface,
}

fn is_field(node: Node<'_>, names: &[&str]) -> bool {
    node.parent().is_some_and(|parent| {
        names.iter().any(|name| parent.child_by_field_name(name) == Some(node))
    })
}

fn role(node: Node<'_>) -> Role {
    let Some(parent) = node.parent() else { return Role::Interface };
    let kind = parent.kind();
    let is_access = |kind: &str| {
        ["member_expression", "attribute", "field_expression", "selector_expression"]
            .contains(&kind)
    };
    if is_access(kind) {
        return if parent.named_child(0) == Some(node) { Role::Receiver } else { Role::Interface };
    }
    let is_followed_by =
        |marks: &[&str]| node.next_sibling().is_some_and(|next| marks.contains(&next.kind()));
    let is_in_path = is_followed_by(&["::", "!", "token_tree"])
        || node.prev_sibling().is_some_and(|previous| ["::", "."].contains(&previous.kind()));
    let is_whole =
        ["expression_statement", "ERROR", "module", "program", "source_file", "decorator", "type"]
            .contains(&kind);
    let is_keyword = kind == "keyword_argument" && is_field(node, &["name"]);
    if is_field(node, &["function", "macro", "constructor", "key"])
        || is_in_path
        || is_whole
        || is_keyword
        || kind.starts_with("jsx_") && kind != "jsx_expression"
    {
        Role::Interface
    } else {
        Role::Value
    }
}

/// The path and the text of the bad examples, and of some files with a finding.
fn samples(trial: &Trial<'_>) -> Vec<(String, String)> {
    let mut findings = trial.own_findings();
    findings.dedup_by(|a, b| a.path == b.path);
    let limit = trial.gate.set.settings.limits.max_file_size;
    let files = findings.iter().take(MAX_FILES_READ).map(|finding| {
        (finding.path.to_string(), trial.repo.tree.text_of(&finding.path, limit).text().to_owned())
    });
    let examples = trial
        .rule
        .examples
        .iter()
        .filter(|example| example.is_bad)
        .flat_map(|example| example.input.files.iter().cloned());
    files.chain(examples).collect()
}

/// Whether `name` is a local variable or a parameter in one of the samples.
fn is_local(trial: &Trial<'_>, samples: &[(String, String)], name: &str) -> Answer<bool> {
    for (path, code) in samples {
        if trial.repo.definitions_named(path, code, name)?.iter().any(Definition::is_local_variable)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

static ARGUMENT: Lazy<Regex> =
    lazy_regex!(r"(?-u)(?:\\\(|\\\[|,|\b(?:const|let|var|return|mut) )(?: |\\s[*+?]?)*([a-z]\w*)");
static ARGUMENT_END: Lazy<Regex> = lazy_regex!(r"(?-u)^(?: |\\s[*+?]?)*(?:\\\)|\\\]|,|=|;|\\\.)");
static ASSIGNED: Lazy<Regex> =
    lazy_regex!(r"(?-u)^(?:\^|\\b|\\s[*+]| )*([a-z]\w*)(?: |\\s[*+]?)+:?=(?: |\\s)");
static QUOTED: Lazy<Regex> =
    lazy_regex!(r#"(?-u)"((?:[\w :,!'/#-]|\\[.?()])+)"|'((?:[\w :,!/#-]|\\[.?()])+)'"#);

/// Only a regex that is little more than escaped text can be a copy.
pub(super) fn of_regex(regex: &str) -> Vec<Particular> {
    if regex.contains('|') || ![r"\(", r"\[", "="].iter().any(|mark| regex.contains(mark)) {
        return Vec::new();
    }
    let text = |literal: regex::Match<'_>| {
        let quote = &regex[literal.start() - 1..literal.start()];
        let (name, general) = (
            literal.as_str().replace('\\', ""),
            format!("(?<{}>[^{quote}]*)", variable(literal.as_str())),
        );
        Particular { span: literal.range(), name, general, is_name: false, is_telling: true }
    };
    let quoted: Vec<_> =
        QUOTED.captures_iter(regex).filter_map(|groups| groups.get(1).or(groups.get(2))).collect();
    let arguments =
        ARGUMENT.captures_iter(regex).filter_map(|groups| groups.get(1)).filter(|argument| {
            let rest = &regex[argument.end()..];
            ARGUMENT_END.is_match(rest) && !rest.starts_with('=')
        });
    let assigned = ASSIGNED
        .captures_iter(regex)
        .filter_map(|groups| groups.get(1))
        .filter(|_| regex.contains(r"\("));
    let names = arguments.chain(assigned).filter(|word| {
        may_be_local(word.as_str())
            && !quoted.iter().any(|text| text.range().contains(&word.start()))
    });
    let mut seen = HashSet::new();
    let name = |word: regex::Match<'_>| {
        let general = if seen.insert(word.as_str().to_owned()) {
            format!(r"(?<{}>\w+)", variable(word.as_str()))
        } else {
            r"\w+".to_owned()
        };
        Particular::name(word.range(), word.as_str(), general)
    };
    let mut found: Vec<_> = names
        .map(name)
        .chain(quoted.iter().copied().filter(|literal| is_one_off_text(literal.as_str())).map(text))
        .collect();
    found.sort_by_key(|particular| particular.span.start);
    found
}

/// A `regex` in a syntax rule that spells out one function's or one variable's name.
pub(super) fn of_constraint(regex: &str) -> Vec<Particular> {
    let name = regex.strip_prefix('^').and_then(|rest| rest.strip_suffix('$')).unwrap_or_default();
    let is_one_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && may_be_local(name)
        && words::of_name(name).count() > 1;
    let particular = || Particular {
        is_name: false,
        is_telling: false,
        ..Particular::name(1..1 + name.len(), name, r"\w+".to_owned())
    };
    is_one_name.then(particular).into_iter().collect()
}
