//! Derives from one ast-grep pattern the tokens that its matches hold.
//!
//! This mirrors how ast-grep compares nodes. Which tokens must be there depends on strictness:
//! all of them (`cst`, `smart`, `template`), the named ones (`ast`, `relaxed`), or none (`signature`).

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::{MatchStrictness, Pattern};

use super::grammar_facts::GrammarFacts;
use crate::matcher::prefilter::{Extent, Filter, Need, Phrase, Token};

/// What `constraints` asks of a capture.
#[derive(Default)]
pub(super) struct Constraint {
    pub(super) filter: Filter,
    /// The only words that it may be.
    pub(super) words: Option<Vec<Vec<u8>>>,
}

pub(super) fn derive(
    pattern: &Pattern,
    facts: &GrammarFacts,
    constraint: &dyn Fn(&str) -> Constraint,
) -> Filter {
    let mut deriver = Deriver {
        strictness: &pattern.strictness,
        facts,
        constraint,
        filters: Vec::new(),
        run: Vec::new(),
    };
    deriver.node(&pattern.node, false);
    deriver.end_run();
    Filter::all(deriver.filters)
}

struct Deriver<'a> {
    strictness: &'a MatchStrictness,
    facts: &'a GrammarFacts,
    constraint: &'a dyn Fn(&str) -> Constraint,
    filters: Vec<Filter>,
    /// Tokens that stand next to each other, each with its alternatives.
    run: Vec<Vec<Token>>,
}

impl Deriver<'_> {
    /// `in_literal` is set inside strings and the like, where hidden tokens may stand between leaves.
    fn node(&mut self, node: &PatternNode, in_literal: bool) {
        match node {
            PatternNode::Terminal { text, is_named, kind_id } => {
                let token = self.token(text, *is_named, *kind_id);
                let joins =
                    !in_literal && token.as_ref().is_some_and(|token| token.extent == Extent::Code);
                self.add(token.map(|token| vec![token]), joins);
            }
            PatternNode::MetaVar { meta_var: MetaVariable::Capture(name, true) } => {
                let constraint = (self.constraint)(name);
                self.filters.push(constraint.filter);
                // The capture may be a part of a word, such as the text of a string.
                let tokens =
                    constraint.words.map(|words| words.into_iter().map(Token::substring).collect());
                self.add(tokens, !in_literal && self.facts.has_plain_tokens);
            }
            PatternNode::MetaVar { .. } => self.end_run(),
            PatternNode::Internal { kind_id, children } => {
                self.children(*kind_id, children, in_literal)
            }
        }
    }

    fn children(&mut self, kind: u16, children: &[PatternNode], in_literal: bool) {
        let name = self.facts.kind_name(kind);
        if !matches!(self.strictness, MatchStrictness::Template) {
            self.filters.push(Filter::in_node(self.facts.need_of_kind(name)));
        }
        // An unparsed part of the pattern matches nodes of any kind.
        let in_literal = in_literal
            || ["string", "comment", "template", "regex", "jsx", "char", "ERROR"]
                .iter()
                .any(|part| name.contains(part));
        let mut after_ellipsis = false;
        for child in children {
            // ast-grep drops the punctuation and keywords that follow `$$$` in a pattern.
            if after_ellipsis && child.is_trivial() {
                continue;
            }
            after_ellipsis = matches!(
                child,
                PatternNode::MetaVar {
                    meta_var: MetaVariable::Multiple | MetaVariable::MultiCapture(_)
                }
            );
            self.node(child, in_literal);
        }
        // The code's node may have more children than the pattern's, between this token and the next.
        self.end_run();
    }

    fn token(&self, text: &str, is_named: bool, kind: u16) -> Option<Token> {
        let is_required = match self.strictness {
            MatchStrictness::Signature => false,
            MatchStrictness::Ast | MatchStrictness::Relaxed => is_named,
            MatchStrictness::Cst | MatchStrictness::Smart | MatchStrictness::Template => true,
        };
        // An unnamed token is compared by kind, and some kinds have several spellings.
        let kind = self.facts.kind_name(kind);
        let is_spelt_so = is_named || (kind == text && self.facts.has_one_spelling(text));
        let is_word = !matches!(self.strictness, MatchStrictness::Template)
            && (!is_named || kind.ends_with("identifier"));
        let token = if is_word { self.facts.token(text) } else { Token::substring(text) };
        (is_required && is_spelt_so).then_some(token)
    }

    fn add(&mut self, tokens: Option<Vec<Token>>, joins: bool) {
        let joins = joins
            && tokens.is_some()
            && matches!(self.strictness, MatchStrictness::Smart | MatchStrictness::Cst);
        if !joins {
            self.end_run();
        }
        self.run.extend(tokens);
        if !joins {
            self.end_run();
        }
    }

    /// Needs the run as a phrase from its first word on, and each later word too, since a comment
    /// ends the check of a phrase early.
    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        let mut is_first = true;
        for (index, tokens) in run.iter().enumerate() {
            let rest = if is_first { &run[index + 1..] } else { &[] };
            let need = Need::any(tokens.iter().map(|token| {
                Need::phrase(Phrase {
                    first: token.clone(),
                    rest: rest.to_vec(),
                    keywords: if rest.is_empty() {
                        Default::default()
                    } else {
                        self.facts.keywords.clone()
                    },
                })
            }));
            is_first &= need.is_nothing();
            self.filters.push(Filter::in_node(need));
        }
    }
}
