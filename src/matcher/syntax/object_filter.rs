//! Derives from an ast-grep rule object the text that its matches need.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde_json::Value;

use super::grammar_facts::GrammarFacts;
use super::object_shape::plain_kinds;
use super::pattern::Spec;
use super::pattern_filter::{self, Constraint};
use crate::matcher::prefilter::{self, Filter, Need};
use crate::parse::grammar::Language;

/// Utils that each use the next one twice would otherwise take exponential time.
const MAX_UTIL_CALLS: usize = 2000;

pub(super) fn derive(
    core: &Value,
    language: Language,
    occurrences: &BTreeMap<String, usize>,
    of_capture: &dyn Fn(&str) -> Need,
) -> Filter {
    let deriver = Deriver {
        core,
        language,
        facts: GrammarFacts::of(language),
        occurrences,
        of_capture,
        entered: RefCell::default(),
        util_calls: Cell::new(0),
    };
    deriver.rule(&core["rule"])
}

struct Deriver<'a> {
    core: &'a Value,
    language: Language,
    facts: &'static GrammarFacts,
    occurrences: &'a BTreeMap<String, usize>,
    of_capture: &'a dyn Fn(&str) -> Need,
    /// The utils and constraints being expanded, which recursion must not enter again.
    entered: RefCell<Vec<&'a Value>>,
    util_calls: Cell<usize>,
}

impl<'a> Deriver<'a> {
    fn rule(&self, rule: &'a Value) -> Filter {
        let parts =
            rule.as_object().into_iter().flatten().map(|(key, value)| self.part(key, value));
        let filter = Filter::all(parts);
        // Punctuation is costly to search for, so it is the last resort.
        match filter.node.is_nothing().then(|| self.start_of_field(rule)).flatten() {
            Some(need) => Filter::all([filter, Filter::in_node(need)]),
            None => filter,
        }
    }

    /// The tokens that meet where a field of some kind starts, such as `= [` for a list as a default.
    fn start_of_field(&self, rule: &Value) -> Option<Need> {
        let has = Some(&rule["has"]).filter(|has| has["stopBy"].is_null())?;
        let (kind, field) = (rule["kind"].as_str()?, has["field"].as_str()?);
        self.facts.need_of_field(kind, field, &plain_kinds(has)?)
    }

    fn part(&self, key: &str, value: &'a Value) -> Filter {
        let text = value.as_str().unwrap_or_default();
        let each = || value.as_array().into_iter().flatten().map(|rule| self.rule(rule));
        match key {
            "pattern" => match Spec::from_json(value).compile(self.language) {
                Ok(pattern) => {
                    pattern_filter::derive(&pattern, self.facts, &|name| self.capture(name))
                }
                Err(_) => Filter::default(),
            },
            "kind" => Filter::in_node(self.kind_selector(text)),
            "regex" => Filter::in_node(prefilter::within_node(text)),
            "has" => self.rule(value),
            "inside" | "precedes" | "follows" => Filter::in_file(self.rule(value).file),
            "all" => Filter::all(each()),
            "any" => Filter::any(each()),
            "matches" => self.enter(&self.core["utils"][text]),
            // `not` and `stopBy` only rule matches out, and the other keys need no text.
            _ => Filter::default(),
        }
    }

    /// Only plain kinds and lists of them are read; `a > b` and the like need nothing.
    fn kind_selector(&self, selector: &str) -> Need {
        if selector.contains('(') {
            return Need::NOTHING;
        }
        Need::any(selector.split(',').map(|kind| self.facts.need_of_kind(kind.trim())))
    }

    fn enter(&self, rule: &'a Value) -> Filter {
        self.util_calls.set(self.util_calls.get() + 1);
        if self.util_calls.get() > MAX_UTIL_CALLS
            || self.entered.borrow().iter().any(|open| std::ptr::eq(*open, rule))
        {
            return Filter::default();
        }
        self.entered.borrow_mut().push(rule);
        let filter = self.rule(rule);
        self.entered.borrow_mut().pop();
        filter
    }

    fn capture(&self, name: &str) -> Constraint {
        let Constraint { filter, words } = self.constraint(name);
        Constraint {
            filter: Filter::all([filter, Filter::in_file((self.of_capture)(name))]),
            words,
        }
    }

    fn constraint(&self, name: &str) -> Constraint {
        let constraints = &self.core["constraints"];
        let rule = &constraints[name];
        // A capture that a constraint's own pattern binds is never checked against its constraint.
        let in_constraint = |open: &&Value| {
            constraints
                .as_object()
                .is_some_and(|all| all.values().any(|rule| std::ptr::eq(rule, *open)))
        };
        if rule.is_null() || self.entered.borrow().iter().any(in_constraint) {
            return Constraint::default();
        }
        let is_word = |text: &Vec<u8>| {
            !text.is_empty()
                && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        Constraint {
            words: rule["regex"]
                .as_str()
                .and_then(prefilter::exact_texts)
                .filter(|texts| texts.iter().all(is_word)),
            // A repeated capture is checked at its last place only, where spacing may differ.
            filter: if self.occurrences.get(name) == Some(&1) {
                self.enter(rule)
            } else {
                Filter::default()
            },
        }
    }
}
