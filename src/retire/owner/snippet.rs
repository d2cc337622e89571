//! The pieces of code with which a tool is tried.

use std::collections::BTreeSet;
use std::time::Instant;

use lazy_regex::{Lazy, Regex, lazy_regex, regex};
use regex_syntax::ast::{self, Ast};
use serde_json::{Value, json};

use crate::finding::Finding;
use crate::health::inclusion;
use crate::parse::grammar;
use crate::rule::{Definition, Example, Rule, RuleSet};
use crate::scan::{self, Snippets};
use crate::source::words;

static WORD: Lazy<Regex> = lazy_regex!(r"[A-Za-z_][A-Za-z0-9_]+");

#[derive(Clone)]
pub(super) struct Snippet {
    /// What messages call it.
    pub(super) title: String,
    pub(super) code: String,
    /// A file name at which the rule reads it.
    pub(super) path: String,
    /// The author chose that path, so it is tried there alone.
    pub(super) is_placed: bool,
    /// The files that go with it.
    pub(super) others: Vec<(String, String)>,
}

impl Snippet {
    pub(super) fn all(set: &RuleSet, rule: &Rule, is_bad: bool) -> Vec<Self> {
        let read = |(index, example): (usize, &Example)| {
            let found = scan::scan_example(set, rule, example, true).findings;
            let mut others = example.input.files.clone();
            let main =
                others.iter().position(|file| found.iter().any(|found| *found.path == file.0));
            let (path, code) = (!others.is_empty()).then(|| others.remove(main.unwrap_or(0)))?;
            let kind = if is_bad { "bad" } else { "good" };
            let title = format!("{kind} example {} ({})", index + 1, shown(&code));
            // A good example with a path is often good only for where it stands.
            let is_placed = !example.input.is_unnamed && (!is_bad || !others.is_empty());
            Some(Self { title, code, path, is_placed, others })
        };
        rule.examples
            .iter()
            .filter(|example| example.is_bad == is_bad)
            .enumerate()
            .filter_map(read)
            .collect()
    }

    pub(super) fn findings(&self, set: &RuleSet, rule: &Rule) -> Vec<Finding> {
        let files =
            self.others.iter().map(|(path, text)| (path, text)).chain([(&self.path, &self.code)]);
        Snippets::new(files).findings(set, rule)
    }

    fn with_code(&self, code: String) -> Self {
        Self { code, ..self.clone() }
    }

    /// The same code with other letters in each of `words`.
    pub(super) fn misspelt(&self, words: &[String]) -> Self {
        let change = |found: &regex::Captures<'_>| match &found[0] {
            word if words.iter().any(|other| other == word) => {
                let letter = if word.ends_with(char::is_uppercase) { 'Q' } else { 'q' };
                word.chars().map(|c| if c == '_' { c } else { letter }).collect()
            }
            word => word.to_owned(),
        };
        self.with_code(WORD.replace_all(&self.code, change).into())
    }

    /// The names in the code that the rule is about: it finds less when one is misspelt. Keywords
    /// are not among them.
    pub(super) fn telling_words(&self, set: &RuleSet, rule: &Rule) -> Vec<String> {
        let all = WORD.find_iter(&self.code);
        let all: BTreeSet<_> = all.map(|word| word.as_str().to_owned()).collect();
        let (count, parses) = (self.findings(set, rule).len(), self.parses(set));
        let is_telling = |word: &String| {
            let other = self.misspelt(std::slice::from_ref(word));
            other.findings(set, rule).len() < count && (other.parses(set) || !parses)
        };
        all.into_iter().take(200).filter(is_telling).collect()
    }

    /// The code with other names where the rule accepts any, if there are such places.
    pub(super) fn loosened(&self, set: &RuleSet, rule: &Rule) -> Option<Self> {
        let found = self.findings(set, rule);
        let matched =
            found.iter().filter_map(|finding| self.code.get(finding.location.span.clone()));
        let all = matched.flat_map(|text| WORD.find_iter(text));
        let is_free = |word: &String| {
            let other = self.misspelt(std::slice::from_ref(word));
            other.findings(set, rule).len() == found.len() && other.parses(set)
        };
        let free: Vec<_> =
            all.take(50).map(|word| word.as_str().to_owned()).filter(is_free).collect();
        let other = (!free.is_empty()).then(|| self.misspelt(&free))?;
        Some(Self { title: shown(&other.code), ..other })
    }

    pub(super) fn parses(&self, set: &RuleSet) -> bool {
        self.syntax(set).is_none_or(|ast| grammar::first_error(&ast).is_none())
    }

    pub(super) fn syntax(&self, set: &RuleSet) -> Option<grammar::Ast> {
        let deadline = Instant::now() + set.settings.limits.time_per_file;
        grammar::parse(grammar::language_of(&self.path)?, &self.code, deadline)
    }
}

pub(super) fn shown(code: &str) -> String {
    format!("`{}`", words::one_line(code, 60))
}

/// One of the alternatives that a matcher lists.
struct Branch {
    /// The matcher's table with this alternative alone.
    table: Value,
    /// A text that it matches, if that can be told.
    sample: Option<String>,
    siblings: Vec<String>,
    name: String,
}

/// Bad examples for the alternatives of the matcher that `bad` does not show, since a tool may know
/// one and not another. The error names an alternative for which none could be made.
pub(super) fn for_other_branches(
    set: &RuleSet,
    rule: &Rule,
    bad: &[Snippet],
) -> Result<Vec<Snippet>, String> {
    let check = rule.matcher.check();
    let has_branches = check.form().is_some() || !check.symbols().is_empty();
    let Some(first) = bad.first().filter(|_| has_branches) else {
        return Ok(Vec::new());
    };
    let table = rule.definition.matcher();
    let mut branches = Vec::new();
    collect(&table, &table, String::new(), &mut branches);
    let mut made: Vec<Snippet> = Vec::new();
    for Branch { table, sample, siblings, name } in branches {
        let Ok(alone) = Definition::new("branch", &rule.table, table).compile(&[]) else {
            continue;
        };
        let shows = |snippet: &Snippet| {
            [&alone, rule].iter().all(|rule| !snippet.findings(set, rule).is_empty())
        };
        if bad.iter().chain(&made).any(shows) {
            continue;
        }
        let attempts = sample.iter().flat_map(|sample| {
            let swapped = bad.iter().flat_map(|example| {
                let held = siblings.iter().filter(|other| example.code.contains(*other));
                held.map(|other| example.with_code(example.code.replace(other, sample)))
            });
            swapped.chain([first.with_code(sample.clone())])
        });
        let Some(snippet) = attempts.into_iter().find(shows) else {
            return Err(format!(
                "no bad example shows the rule's alternative {}; add one",
                shown(&name)
            ));
        };
        let title = format!("{}, which the rule also bans", shown(&snippet.code));
        made.push(Snippet { title, ..snippet });
    }
    Ok(made)
}

fn collect(whole: &Value, value: &Value, pointer: String, branches: &mut Vec<Branch>) {
    let with = |part: Value| {
        let mut table = whole.clone();
        table.pointer_mut(&pointer).into_iter().for_each(|location| *location = part.clone());
        table
    };
    let mut add = |options: Vec<(Value, Option<String>, String)>| {
        let siblings: Vec<_> = options.iter().filter_map(|option| option.1.clone()).collect();
        let branch = |(part, sample, name)| Branch {
            table: with(part),
            sample,
            siblings: siblings.clone(),
            name,
        };
        branches.extend(options.into_iter().map(branch));
    };
    match value {
        Value::String(regex) if pointer.ends_with("/regex") => {
            let parsed = ast::parse::Parser::new().parse(regex);
            let mut choices = Vec::new();
            parsed.iter().for_each(|parsed| alternations(parsed, &mut choices));
            for choice in choices {
                let (head, tail) =
                    (&regex[..choice.span.start.offset], &regex[choice.span.end.offset..]);
                let options = choice
                    .asts
                    .iter()
                    .map(|option| &regex[option.span().start.offset..option.span().end.offset]);
                let options = options.map(|option| {
                    (
                        format!("{head}{option}{tail}").into(),
                        inclusion::sample_of(option),
                        option.to_owned(),
                    )
                });
                // Quotes, spaces and anchors are ways to write one thing.
                let is_word = |sample: &String| WORD.is_match(sample);
                add(options.filter(|option| option.1.as_ref().is_some_and(is_word)).collect());
            }
        }
        Value::Array(items) => {
            if pointer.ends_with("/any") {
                add(items
                    .iter()
                    .map(|item| (json!([item]), code_of(item), item.to_string()))
                    .collect());
            }
            if pointer.ends_with("/name") {
                let names = items.iter().filter_map(Value::as_str);
                add(names
                    .map(|name| (name.into(), Some(name.to_owned()), name.to_owned()))
                    .collect());
            }
            for (index, item) in items.iter().enumerate() {
                collect(whole, item, format!("{pointer}/{index}"), branches);
            }
        }
        Value::Object(table) => {
            let is_condition = |key: &str| {
                ["not", "stopBy", "inside", "follows", "precedes", "rewriters"].contains(&key)
            };
            for (key, item) in table.iter().filter(|(key, _)| !is_condition(key)) {
                collect(whole, item, format!("{pointer}/{key}"), branches);
            }
        }
        _ => {}
    }
}

fn alternations<'a>(regex: &'a Ast, found: &mut Vec<&'a ast::Alternation>) {
    match regex {
        Ast::Alternation(choice) => {
            found.push(choice);
            choice.asts.iter().for_each(|option| alternations(option, found));
        }
        Ast::Concat(parts) => parts.asts.iter().for_each(|part| alternations(part, found)),
        Ast::Group(group) => alternations(&group.ast, found),
        Ast::Repetition(repetition) => alternations(&repetition.ast, found),
        _ => {}
    }
}

/// A pattern with a name for each capture, and nothing for each list.
fn code_of(rule: &Value) -> Option<String> {
    let pattern = rule["pattern"].as_str().or(rule["pattern"]["context"].as_str())?;
    let fill = |found: &regex::Captures<'_>| if found[0].contains("$$$") { "" } else { "x" };
    Some(regex!(r"(, *)?\$\$\$[A-Z_0-9]*|\$+[A-Z_0-9]+").replace_all(pattern, fill).into_owned())
}
