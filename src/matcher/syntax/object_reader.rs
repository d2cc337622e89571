//! Checks an ast-grep rule object key by key, and rewrites it as JSON for the ast-grep crates.
//!
//! Those crates accept misspelt keys inside relations and report no spans, so every error that
//! can be placed is found here first.

use std::collections::{BTreeMap, BTreeSet};

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_language::{Language as _, LanguageExt};
use serde_json::{Map, Value, json};

use super::pattern::{self, Spec};
use crate::parse::fields::{Field, Table};
use crate::parse::grammar::{self, Language};
use crate::source::words;

const RULE_KEYS: &[&str] = &[
    "pattern", "kind", "regex", "nthChild", "range", "inside", "has", "precedes", "follows", "all",
    "any", "not", "matches",
];
const STRICTNESS: &[(&str, ())] = &[
    ("cst", ()),
    ("smart", ()),
    ("ast", ()),
    ("relaxed", ()),
    ("signature", ()),
    ("template", ()),
];
const TRANSFORMS: &[(&str, &[&str])] = &[
    ("substring", &["source", "startChar", "endChar"]),
    ("replace", &["source", "replace", "by"]),
    ("convert", &["source", "toCase", "separatedBy"]),
    ("rewrite", &["source", "rewriters", "joinBy"]),
];

/// What reading a rule object learnt about it.
#[derive(Default)]
pub(super) struct Reader<'a> {
    /// `None` when the language is invalid, and only keys can be checked.
    language: Option<Language>,
    util_names: Vec<&'a str>,
    /// How often each capture is written, in any pattern.
    pub(super) occurrences: BTreeMap<String, usize>,
    /// The captures that a match can bind, each with whether it is a `$$$` list.
    pub(super) bound: BTreeMap<String, bool>,
    /// Patterns that the grammar could not parse at all; they work only beside a `kind`.
    pub(super) unparsed: Vec<Field<'a>>,
    /// Some `has` searches by recursion.
    pub(super) descends: bool,
    /// Each `matches`: the util that holds it, the one that it names, and the relations between.
    util_calls: Vec<(&'a str, Field<'a>, Vec<&'a str>)>,
    current_util: &'a str,
    /// The keys that lead to the rule being read.
    trail: Vec<&'a str>,
}

/// Reports the errors that do not depend on the language.
pub(super) fn check_keys(table: Table<'_>) {
    Reader::default().core(table);
}

impl<'a> Reader<'a> {
    pub(super) fn new(language: Language) -> Self {
        Self { language: Some(language), ..Self::default() }
    }

    /// Reads `rule`, `utils`, `constraints`, `transform` and `rewriters`.
    pub(super) fn core(&mut self, table: Table<'a>) -> Map<String, Value> {
        let entries = |key| table.read(key, Field::entries).unwrap_or_default();
        let utils = entries("utils");
        self.util_names.extend(utils.iter().map(|util| util.key));
        let mut core = Map::new();
        let mut util_rules = Map::new();
        for util in utils {
            self.current_util = util.key;
            util_rules.insert(util.key.to_owned(), self.rule(util, &[]));
        }
        self.current_util = "";
        core.insert("utils".into(), util_rules.into());
        core.insert(
            "rule".into(),
            table.get("rule").map_or(Value::Null, |rule| self.rule(rule, &[])),
        );
        let constraints = entries("constraints");
        core.insert(
            "constraints".into(),
            constraints.iter().map(|field| (field.key, self.rule(*field, &[]))).collect(),
        );
        if self.language.is_some() && table.0.errors.is_empty() {
            constraints.into_iter().for_each(|constraint| self.check_constraint(constraint));
        }
        if let Some(transform) = table.get("transform") {
            entries("transform").into_iter().for_each(check_transform);
            core.insert("transform".into(), transform.node.to_json());
        }
        if let Some(rewriters) = table.get("rewriters") {
            core.insert(
                "rewriters".into(),
                rewriters.items().into_iter().filter_map(|item| self.rewriter(item)).collect(),
            );
        }
        core
    }

    fn rewriter(&mut self, field: Field<'a>) -> Option<Value> {
        let table = field.table(&["id", "fix", "rule", "constraints", "utils", "transform"])?;
        table.require("rule");
        let mut inner = Self {
            language: self.language,
            util_names: self.util_names.clone(),
            ..Self::default()
        };
        let mut rewriter = inner.core(table);
        for key in ["id", "fix"] {
            rewriter.insert(key.into(), table.require(key)?.node.to_json());
        }
        Some(rewriter.into())
    }

    fn rule(&mut self, field: Field<'a>, extra_keys: &[&str]) -> Value {
        if field.node.as_str().is_some() {
            field.error::<()>(
                format!("`{}` must be a rule object, but it is a string", field.key),
                "Write `{ pattern = \"…\" }` or `{ kind = \"…\" }`.",
            );
            return Value::Null;
        }
        let keys = [RULE_KEYS, extra_keys].concat();
        let entries = field.table(&keys).and_then(|_| field.entries()).unwrap_or_default();
        if entries.iter().all(|entry| extra_keys.contains(&entry.key)) {
            field.error::<()>(
                format!("`{}` says nothing to match", field.key),
                "Add a `pattern`, a `kind` or a `regex`.",
            );
        }
        let known = entries.into_iter().filter(|entry| keys.contains(&entry.key));
        let mut rule: Value =
            known.map(|entry| (entry.key, self.part(entry).unwrap_or_default())).collect();
        // What a pattern asks of its match besides, it asks through `all`.
        let besides =
            rule.get_mut("pattern").and_then(|pattern| pattern.as_object_mut()?.remove("all"));
        if let Some(Value::Array(mut all)) = besides {
            all.extend(rule["all"].as_array().into_iter().flatten().cloned());
            rule["all"] = all.into();
        }
        rule
    }

    fn part(&mut self, field: Field<'a>) -> Option<Value> {
        self.trail.push(field.key);
        let value = match field.key {
            "pattern" => self.pattern(field),
            "kind" => self.kind(field).map(Into::into),
            "field" => self.field_name(field).map(Into::into),
            "regex" => read_regex(field),
            "nthChild" => self.nth_child(field),
            "range" => read_range(field),
            "inside" | "has" => Some(self.rule(field, &["stopBy", "field"])),
            "precedes" | "follows" => Some(self.rule(field, &["stopBy"])),
            "all" | "any" => field.one_or_more(|item| Some(self.rule(item, &[]))).map(Into::into),
            "stopBy" if field.node.as_str().is_some() => {
                field.choice(&[("neighbor", ()), ("end", ())]).map(|()| field.node.to_json())
            }
            "matches" => self.util_call(field),
            _ => {
                self.descends |= self.trail.ends_with(&["has", "stopBy"]);
                Some(self.rule(field, &[]))
            }
        };
        self.trail.pop();
        value
    }

    fn pattern(&mut self, field: Field<'a>) -> Option<Value> {
        let spec = if field.node.members().is_empty() {
            Spec { context: field.text()?.to_owned(), selector: None, strictness: None }
        } else {
            let table = field.table(&["context", "selector", "strictness"])?;
            let selector = table.get("selector").map(|field| self.kind(field).map(str::to_owned));
            let strictness = table.read("strictness", |field| {
                field.choice(STRICTNESS).and(field.string().map(str::to_owned))
            });
            Spec {
                context: table.require("context")?.text()?.to_owned(),
                selector: match selector {
                    Some(read) => Some(read?),
                    None => None,
                },
                strictness,
            }
        };
        let language = self.language?;
        let mut spec = spec.read_calls_as_calls(language);
        let regexes = spec.take_tag_type_arguments(language);
        let compiled = spec.compile(language).map_err(|error| {
            let help = "A pattern is one node of valid code. For a fragment, write `{ context = \"whole code\", selector = \"node_kind\" }`.";
            field.error::<()>(format!("invalid {} pattern: {error}", grammar::name_of(language)), help)
        });
        let compiled = compiled.ok()?;
        if compiled.has_error() {
            self.unparsed.push(field);
        } else if pattern::has_error(&compiled.node) {
            return unparsed_fault(field, language);
        }
        self.note_captures(&compiled.node);
        let mut json = spec.to_json();
        if !regexes.is_empty() {
            json["all"] =
                regexes.into_iter().map(|regex| Value::from_iter([("regex", regex)])).collect();
        }
        Some(json)
    }

    fn note_captures(&mut self, pattern: &PatternNode) {
        let is_negated = self.trail.iter().any(|key| ["not", "stopBy"].contains(key));
        for leaf in pattern::leaves(pattern) {
            let (name, is_list) = match leaf {
                PatternNode::MetaVar { meta_var: MetaVariable::Capture(name, _) } => (name, false),
                PatternNode::MetaVar { meta_var: MetaVariable::MultiCapture(name) } => (name, true),
                _ => continue,
            };
            *self.occurrences.entry(name.clone()).or_default() += 1;
            if !is_negated {
                *self.bound.entry(name.clone()).or_insert(is_list) &= is_list;
            }
        }
    }

    fn kind(&self, field: Field<'a>) -> Option<&'a str> {
        let (selector, language) = (field.text()?, self.language?);
        let grammar = language.get_ts_language();
        let kinds =
            (0..grammar.node_kind_count() as u16).filter(|&id| grammar.node_kind_is_named(id));
        let kinds: BTreeSet<_> = kinds.filter_map(|id| grammar.node_kind_for_id(id)).collect();
        let Err(error) = ast_grep_config::parse_selector(selector, language) else {
            let mut names = selector.split(|c: char| !c.is_alphanumeric() && c != '_');
            let Some(name) = names.find(|name| {
                !kinds.contains(name) && grammar.node_kind_is_supertype(language.kind_to_id(name))
            }) else {
                return Some(selector);
            };
            return field.error(
                format!("`{name}` is a family of node kinds, and no node has it as its kind"),
                "List the kinds that you mean under `any`.",
            );
        };
        let name = grammar::name_of(language);
        if selector.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') {
            field.error(
                format!("{name} has no node kind `{selector}`"),
                words::suggest(selector, kinds),
            )
        } else {
            field.error(
                format!("invalid {name} kind selector: {}", causes(&error)),
                "Name node kinds, joined by `>`, `+`, `~`, `,` or a space.",
            )
        }
    }

    fn field_name(&self, field: Field<'a>) -> Option<&'a str> {
        let (name, language) = (field.text()?, self.language?);
        language.field_to_id(name).map(|_| name).or_else(|| {
            let grammar = language.get_ts_language();
            let names =
                (1..=grammar.field_count() as u16).filter_map(|id| grammar.field_name_for_id(id));
            field.error(
                format!("{} has no field `{name}`", grammar::name_of(language)),
                words::suggest(name, names),
            )
        })
    }

    fn nth_child(&mut self, field: Field<'a>) -> Option<Value> {
        let mut value = field.node.to_json();
        if value.is_object() {
            let table = field.table(&["position", "ofRule", "reverse"])?;
            table.require("position");
            table.read("reverse", Field::boolean);
            if let Some(rule) = table.get("ofRule") {
                value["ofRule"] = self.rule(rule, &[]);
            }
        }
        Some(value)
    }

    fn util_call(&mut self, field: Field<'a>) -> Option<Value> {
        let name = field.text()?;
        if !self.util_names.contains(&name) {
            let help = format!(
                "Define it under `[syntax.utils]`. {}",
                words::suggest(name, self.util_names.iter().copied())
            );
            return field.error(format!("there is no util `{name}`"), help);
        }
        self.util_calls.push((self.current_util, field, self.trail.clone()));
        Some(json!(name))
    }

    fn check_constraint(&self, field: Field<'a>) {
        let name = field.key;
        match self.bound.get(name) {
            Some(false) => None::<()>,
            Some(true) => field.key_error(
                format!("ast-grep ignores a constraint on the list `$$${name}`"),
                "Use `has` on the matched node instead.",
            ),
            None => field.key_error(
                format!("no pattern captures `${name}`"),
                words::suggest(name, self.bound.keys().map(String::as_str)),
            ),
        };
    }

    /// Reports utils that could call each other for ever, and says whether any calls itself at all.
    pub(super) fn check_recursion(&self) -> bool {
        let reaches = |from: &str, to: &str| {
            let mut seen = vec![from];
            let mut next = 0;
            while let Some(&util) = seen.get(next) {
                for callee in self
                    .util_calls
                    .iter()
                    .filter(|call| call.0 == util)
                    .filter_map(|call| call.1.node.as_str())
                {
                    if !seen.contains(&callee) {
                        seen.push(callee);
                    }
                }
                next += 1;
            }
            seen.contains(&to)
        };
        let cyclic: Vec<_> = self
            .util_calls
            .iter()
            .filter(|call| call.1.node.as_str().is_some_and(|callee| reaches(callee, call.0)))
            .collect();
        for call in &cyclic {
            let same_cycle =
                cyclic.iter().filter(|other| reaches(call.0, other.0) && reaches(other.0, call.0));
            let steps: BTreeSet<&str> =
                same_cycle.flat_map(|other| other.2.iter().copied()).collect();
            let turns_back = |a, b| steps.contains(a) && steps.contains(b);
            if turns_back("has", "inside")
                || turns_back("precedes", "follows")
                || steps.contains("nthChild")
            {
                call.1.error::<()>(
                    "this util can return to the same node, and so never end",
                    "Let a recursive util move in one direction only.",
                );
            }
        }
        !cyclic.is_empty()
    }
}

pub(super) fn unparsed_fault<T>(field: Field<'_>, language: Language) -> Option<T> {
    let help = "Write valid code, with `$NAME` for a node. For a fragment, write `{ context = \"whole code\", selector = \"node_kind\" }`.";
    field.error(format!("this pattern does not parse as {}", grammar::name_of(language)), help)
}

fn read_regex(field: Field<'_>) -> Option<Value> {
    let text = field.string()?;
    // Compiling is left to ast-grep; only an invalid regex is compiled here, for its message.
    if regex_syntax::parse(text).is_err() || text.contains('\u{8}') {
        field.regex()?;
    }
    Some(text.into())
}

fn read_range(field: Field<'_>) -> Option<Value> {
    let table = field.table(&["start", "end"])?;
    for position in ["start", "end"]
        .into_iter()
        .filter_map(|key| table.require(key)?.table(&["line", "column"]))
    {
        for number in ["line", "column"].into_iter().filter_map(|key| position.require(key)) {
            number.number();
        }
    }
    Some(field.node.to_json())
}

fn check_transform(field: Field<'_>) {
    if field.node.as_str().is_none() {
        let names: Vec<_> = TRANSFORMS.iter().map(|transform| transform.0).collect();
        let operation = field.table(&names).and_then(|table| table.exactly_one(&names));
        if let Some((operation, (_, keys))) = operation
            .and_then(|field| Some((field, TRANSFORMS.iter().find(|known| known.0 == field.key)?)))
        {
            operation.table(keys).and_then(|table| table.require("source"));
        }
    }
}

/// An error with all its causes, since ast-grep's outermost ones say little.
pub(super) fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    let messages: Vec<_> = chain
        .map(|error| error.to_string())
        .filter(|message| !message.contains("parse yaml"))
        .collect();
    messages.join(" ")
}
