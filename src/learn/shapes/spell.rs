//! Writes a node as a pattern: what the fix carried over becomes a metavariable.

use std::collections::HashSet;

use serde_json::Value;

use super::spellings::TYPES;
use crate::learn::syntax::{Code, Id, fragment};
use crate::parse::grammar::Language;
use crate::source::{Span, words};

/// A longer pattern is a copy of one statement.
const MAX_TOKENS: usize = 32;
const MAX_CHARS: usize = 160;
/// Keywords that all code has, and so tell nothing about what a pattern is for.
const PLAIN_KEYWORDS: &str = "if else elif return for in while let const mut ref and or not is \
    as fn def func function class new self this cls pub async await";

/// How to spell the nodes of one file.
#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub(super) code: &'a Code,
    pub(super) locals: &'a HashSet<&'a str>,
    /// Spell out `os` and `self` in `os.name` and `self.name`.
    pub(super) keeps_receivers: bool,
    /// Nodes that are written as this text, whatever they hold.
    pub(super) fixed: Option<(&'a Span, &'a str)>,
}

#[derive(Default)]
pub(super) struct Spelt {
    pub(super) text: String,
    pub(super) names: Vec<String>,
    pub(super) head: Option<String>,
    /// The hash of the code that each metavariable stands for, from `$A` on.
    pub(super) holes: Vec<u64>,
    /// It spells out a string or a number.
    pub(super) has_literal: bool,
    /// Those that are as telling as names.
    pub(super) words: Vec<String>,
    /// One of the others is not 0, 1, -1 or empty, which often stand for "none" or "all".
    pub(super) has_data: bool,
    /// It needs a local name that the other side does not give.
    pub(super) has_stray_local: bool,
    /// A metavariable stands for statements, whose layout one line cannot keep.
    pub(super) has_block: bool,
    pub(super) has_self: bool,
    root: Id,
    tokens: usize,
    end: usize,
}

impl Speller<'_> {
    pub(super) fn is_local(&self, id: Id) -> bool {
        let code = self.code;
        code.is_name(id)
            && !code.is_label(id)
            && !code.is_self(id)
            && self.locals.contains(code.text(id))
    }

    /// `io.EOF`, which means the same in every function.
    pub(super) fn is_qualified_name(&self, id: Id) -> bool {
        let code = self.code;
        let is_part = |node: Id| {
            code.is_member(node)
                || !code[node].is_named
                || code.is_name(node) && !code.is_self(node) && !self.is_local(node)
        };
        code.is_member(id) && code.subtree(id).all(is_part)
    }

    /// The pattern for an old node. `is_carried` tells whether the new node has the same code.
    pub(super) fn before(&self, root: Id, is_carried: &dyn Fn(u64) -> bool) -> Option<Spelt> {
        self.beside(root, &[], is_carried)
    }

    /// The same for a node that follows others, whose `holes` it shares.
    pub(super) fn beside(
        &self,
        root: Id,
        holes: &[u64],
        is_carried: &dyn Fn(u64) -> bool,
    ) -> Option<Spelt> {
        let mut spelt = Spelt { root, holes: holes.to_vec(), ..Spelt::default() };
        self.write(root, &mut spelt, &mut |id, spelt| {
            let hash = self.code[id].hash;
            let is_hole = id != root && !self.is_telling(id) && is_carried(hash);
            let is_stray = !is_hole && self.is_local(id);
            // A loop brings its own variables.
            let binds = |it: Id| self.code[it].hash == hash && self.code.binds(it);
            let is_inner =
                || self.code[root].kind.starts_with("for_") && self.code.subtree(root).any(binds);
            spelt.has_stray_local |= is_stray && !is_inner();
            if (is_hole || is_stray) && !spelt.holes.contains(&hash) {
                spelt.holes.push(hash);
            }
            spelt.holes.iter().position(|&known| known == hash).filter(|_| is_hole || is_stray)
        });
        spelt.checked()
    }

    /// The template for a new node, with the metavariables of the pattern.
    pub(super) fn after(&self, root: Id, holes: &[u64]) -> Option<Spelt> {
        let mut spelt = Spelt { root, ..Spelt::default() };
        self.write(root, &mut spelt, &mut |id, spelt| {
            let hole = holes.iter().position(|&known| known == self.code[id].hash);
            let hole = hole.filter(|_| !self.code.is_label(id));
            spelt.has_stray_local |= hole.is_none() && self.is_local(id);
            hole
        });
        spelt.checked()
    }

    /// Whether the node says what the expression does, rather than what it is done to.
    fn is_telling(&self, id: Id) -> bool {
        let code = self.code;
        let Some(parent) = code[id].parent else { return true };
        let is_fixed_name = |leaf: Id| {
            !code[leaf].is_named || code.is_self(leaf) || code.is_name(leaf) && !self.is_local(leaf)
        };
        let is_dotted_name = || {
            code.subtree(id).all(|node| {
                code.is_member(node) || code[node].children.is_empty() && is_fixed_name(node)
            })
        };
        let is_generic = code[parent].kind == "generic_type" && code.is_first_child(id);
        let is_bracketed = code[id].kind.starts_with("type_") && !code[id].children.is_empty();
        !code[id].is_named
            || code.is_constant(id)
            || code.is_argument_list(id)
            || code.is_label(id)
            || code[id].kind == "keyword_argument"
            || code.is_path(parent)
            || is_generic
            || is_bracketed
            || (code.is_callee(id) && !self.is_local(id))
            || (self.keeps_receivers && code.is_receiver(id) && is_dotted_name())
    }

    fn write(
        &self,
        id: Id,
        spelt: &mut Spelt,
        hole: &mut dyn FnMut(Id, &mut Spelt) -> Option<usize>,
    ) {
        let (code, node) = (self.code, &self.code[id]);
        if spelt.tokens > MAX_TOKENS {
            return;
        }
        if let Some((span, text)) = self
            .fixed
            .filter(|(span, _)| span.start <= node.span.start && node.span.end <= span.end)
        {
            if spelt.end < span.end {
                spelt.push(code, span, text);
            }
        } else if node.kind == "type_arguments"
            && node.parent == Some(spelt.root)
            && code.is_call(spelt.root)
            && matches!(code.language, Language::TypeScript | Language::Tsx)
        {
            spelt.push(code, &node.span, TYPES);
        } else if let Some(index) = hole(id, spelt) {
            spelt.has_block |= code.is_block(id);
            spelt.push(code, &node.span, &format!("${}", char::from(b'A' + index.min(25) as u8)));
        } else if node.children.is_empty() || node.kind.contains("string") {
            let text = code.text(id);
            let is_word = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !node.kind.contains("string");
            if is_word && !words::is_among(PLAIN_KEYWORDS, text)
                || code.is_name(id) && !code.is_self(id)
            {
                spelt.names.push(text.to_owned());
            }
            if spelt.head.is_none() && code.is_name(id) && !code.is_label(id) && !code.is_self(id) {
                spelt.head = Some(text.to_owned());
            }
            spelt.has_self |= code.is_self(id);
            spelt.has_literal |= node.is_named && !is_word;
            let word = code.word_of_literal(id);
            spelt.words.extend(word.map(str::to_owned));
            spelt.has_data |= node.is_named
                && !is_word
                && word.is_none()
                && !matches!(text, "0" | "1" | "-1" | "\"\"" | "''");
            // Such text would be read as a metavariable, carries names of its own, or may not be shown.
            let is_unfit = text.contains('\n')
                || !code.source.credentials(&node.span).is_empty()
                || !node.children.is_empty()
                || text
                    .split('$')
                    .skip(1)
                    .any(|rest| rest.starts_with(|c: char| c.is_uppercase() || c == '_'));
            spelt.tokens += if is_unfit { MAX_TOKENS } else { 0 };
            spelt.push(code, &node.span, text);
        } else {
            node.children.iter().for_each(|&child| self.write(child, spelt, hole));
        }
    }

    /// The value of `pattern` for a text that was spelt from this node.
    pub(super) fn pattern(&self, id: Id, text: &str) -> Option<Value> {
        fragment::pattern(self.code.language, text, self.code[id].kind)
    }
}

impl Spelt {
    /// Adds a token, spaced as it would be if the code stood on one line.
    fn push(&mut self, code: &Code, span: &Span, token: &str) {
        if self.tokens > 0 {
            let gap = code.source.slice(self.end..span.start);
            let separator = gap.trim_start().chars().next().filter(|c| matches!(c, ',' | ';'));
            let is_closer = token.starts_with([')', ']']) || matches!(token, "." | "?." | ">");
            self.text.extend(separator.filter(|_| !is_closer && token != "}"));
            let is_tight = self.text.ends_with(['(', '[', '.']) || (is_closer && token != ">");
            if !gap.is_empty() && !is_tight {
                self.text.push(' ');
            }
        }
        self.text.push_str(token);
        self.tokens += 1;
        self.end = span.end;
    }

    fn checked(self) -> Option<Self> {
        let is_short = self.tokens <= MAX_TOKENS && self.text.len() <= MAX_CHARS;
        is_short.then_some(self)
    }

    /// The text with metavariables that bind nothing, for use in a condition.
    pub(super) fn unbound(&self) -> String {
        ('A'..='Z')
            .fold(self.text.replace("$$$ARGS", "$$$").replace("$$$REST", "$$$"), |text, name| {
                text.replace(&format!("${name}"), "$_")
            })
    }
}
