//! Derives from a valid tree-sitter query the text that its matches need.

use std::iter::Peekable;

use super::grammar_facts::GrammarFacts;
use crate::matcher::prefilter::{self, Need, Token};
use crate::parse::data::MAX_DEPTH;
use crate::parse::grammar::Language;

pub(super) fn derive(query: &str, language: Language) -> Need {
    let facts = GrammarFacts::of(language);
    let Some(items) = parse(&mut query.chars().peekable(), 0) else { return Need::NOTHING };
    // A predicate after a top-level pattern is a pattern of its own to tree-sitter.
    Need::any(items.iter().map(|item| {
        let mut pattern = Pattern { facts, captured: Vec::new(), predicates: Vec::new() };
        let need = pattern.item(item, true);
        Need::all(
            pattern.predicates.iter().map(|predicate| pattern.predicate(predicate)).chain([need]),
        )
    }))
}

struct Item {
    body: Body,
    /// It is followed by `?` or `*`.
    optional: bool,
    captures: Vec<String>,
}

enum Body {
    /// In round brackets: a node, a sequence of siblings or a predicate.
    Group(Vec<Item>),
    /// In square brackets.
    Choice(Vec<Item>),
    Quoted(String),
    Word(String),
}

/// Reads items up to the closing bracket.
fn parse(chars: &mut Peekable<std::str::Chars<'_>>, depth: usize) -> Option<Vec<Item>> {
    if depth > MAX_DEPTH {
        return None;
    }
    let mut items: Vec<Item> = Vec::new();
    while let Some(c) = chars.next() {
        let body = match c {
            ')' | ']' => break,
            '(' => Body::Group(parse(chars, depth + 1)?),
            '[' => Body::Choice(parse(chars, depth + 1)?),
            '"' => Body::Quoted(quoted(chars)?),
            ';' => {
                chars.find(|&c| c == '\n');
                continue;
            }
            '?' | '*' | '+' => {
                items.last_mut()?.optional |= c != '+';
                continue;
            }
            '@' => {
                items.last_mut()?.captures.push(word(None, chars));
                continue;
            }
            _ if c.is_whitespace() => continue,
            _ => Body::Word(word(Some(c), chars)),
        };
        items.push(Item { body, optional: false, captures: Vec::new() });
    }
    Some(items)
}

fn word(first: Option<char>, chars: &mut Peekable<std::str::Chars<'_>>) -> String {
    let is_predicate = matches!(first, Some('#' | '.'));
    let in_word = move |c: &char| {
        c.is_alphanumeric() || "_-./".contains(*c) || (is_predicate && "?!".contains(*c))
    };
    first.into_iter().chain(std::iter::from_fn(|| chars.next_if(in_word))).collect()
}

fn quoted(chars: &mut Peekable<std::str::Chars<'_>>) -> Option<String> {
    let mut text = String::new();
    loop {
        text.push(match chars.next()? {
            '"' => return Some(text),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                other => other,
            },
            other => other,
        });
    }
}

impl Item {
    fn word(&self) -> Option<&str> {
        match &self.body {
            Body::Word(word) => Some(word),
            _ => None,
        }
    }
}

struct Pattern<'a> {
    facts: &'a GrammarFacts,
    /// The captures that every match binds. A predicate on any other holds when it is absent.
    captured: Vec<&'a str>,
    predicates: Vec<&'a [Item]>,
}

impl<'a> Pattern<'a> {
    fn item(&mut self, item: &'a Item, required: bool) -> Need {
        let required = required && !item.optional;
        if required {
            self.captured.extend(item.captures.iter().map(String::as_str));
        }
        let need = match &item.body {
            Body::Word(_) => Need::NOTHING,
            Body::Quoted(token) if self.facts.has_one_spelling(token) => {
                self.facts.need_of_token(token)
            }
            Body::Quoted(_) => Need::NOTHING,
            Body::Choice(options) => {
                Need::any(options.iter().map(|option| self.item(option, false)).collect::<Vec<_>>())
            }
            Body::Group(items) => self.group(items, required),
        };
        if item.optional { Need::NOTHING } else { need }
    }

    fn group(&mut self, items: &'a [Item], required: bool) -> Need {
        let head = items.first().and_then(Item::word).unwrap_or_default();
        if head.len() > 1 && head.starts_with(['#', '.']) {
            self.predicates.push(items);
            return Need::NOTHING;
        }
        if head == "MISSING" || head.contains('/') {
            return Need::NOTHING;
        }
        let is_field = items.get(1).and_then(Item::word) == Some(":");
        let own = if is_field { Need::NOTHING } else { self.facts.need_of_kind(head) };
        Need::all(
            items.iter().map(|item| self.item(item, required)).chain([own]).collect::<Vec<_>>(),
        )
    }

    fn predicate(&self, items: &[Item]) -> Need {
        // The predicate's captures have attached to its name, as if they followed a node.
        let Some((name, arguments)) = items.split_first() else { return Need::NOTHING };
        let is_certain =
            matches!(&name.captures[..], [capture] if self.captured.contains(&capture.as_str()));
        let texts = arguments.iter().map(|argument| match &argument.body {
            Body::Quoted(text) => Some(text.as_str()),
            _ => None,
        });
        match (name.word().and_then(|name| name.get(1..)), texts.collect::<Option<Vec<_>>>()) {
            (_, Some(texts)) if texts.is_empty() || !is_certain => Need::NOTHING,
            (Some("eq?" | "any-of?"), Some(texts)) => {
                Need::any(texts.into_iter().map(|text| Need::token(Token::substring(text))))
            }
            (Some("match?"), Some(texts)) => {
                Need::all(texts.into_iter().map(prefilter::within_node))
            }
            _ => Need::NOTHING,
        }
    }
}
