//! What each grammar says about the text of its nodes, such as that a `defer_statement` holds `defer`.
//!
//! A compiled grammar has forgotten its rules, so `tests/grammar_facts.rs` derives the table from
//! the grammars' sources, and fails when it is stale.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use ast_grep_language::LanguageExt;

use crate::matcher::prefilter::{Extent, Need, Phrase, Token};
use crate::parse::grammar::{self, LANGUAGES, Language};

const TABLE: &str = include_str!("grammar_facts.tsv");
/// In place of a kind: this row lists the unnamed tokens that can be spelt otherwise than their name.
const RESPELT: &str = "*";

pub(super) struct GrammarFacts {
    grammar: tree_sitter::Language,
    /// For each kind, tab-separated groups of tokens; a node holds one token of each group.
    /// `^KIND` has the token that such a node starts with, and `KIND.FIELD` the one before that field.
    rows: HashMap<&'static str, &'static str>,
    pub(super) keywords: Arc<BTreeSet<Vec<u8>>>,
    /// Words end at word boundaries, and only white space and comments stand between tokens.
    /// The property tests check this for each language that claims it.
    pub(super) has_plain_tokens: bool,
}

impl GrammarFacts {
    pub(super) fn of(language: Language) -> &'static Self {
        static FACTS: [OnceLock<GrammarFacts>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];
        let index = LANGUAGES.iter().position(|row| row.2 == language).unwrap_or_default();
        FACTS[index].get_or_init(|| Self::load(language))
    }

    fn load(language: Language) -> Self {
        use Language::{Go, JavaScript, Python, Rust, Tsx, TypeScript};
        let grammar = language.get_ts_language();
        let name = grammar::name_of(language);
        let rows = TABLE
            .lines()
            .filter_map(|line| line.strip_prefix(name)?.strip_prefix('\t')?.split_once('\t'));
        let unnamed = (0..grammar.node_kind_count() as u16)
            .filter(|&id| grammar.node_kind_is_visible(id) && !grammar.node_kind_is_named(id));
        let words = unnamed
            .filter_map(|id| grammar.node_kind_for_id(id))
            .flat_map(|token| token.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        Self {
            rows: rows.collect(),
            keywords: Arc::new(words.map(|word| word.as_bytes().to_vec()).collect()),
            has_plain_tokens: matches!(
                language,
                Go | JavaScript | Python | Rust | Tsx | TypeScript
            ),
            grammar,
        }
    }

    pub(super) fn kind_name(&self, kind: u16) -> &str {
        self.grammar.node_kind_for_id(kind).unwrap_or("ERROR")
    }

    pub(super) fn need_of_kind(&self, kind: &str) -> Need {
        let groups = self
            .rows
            .get(kind)
            .filter(|_| kind != RESPELT)
            .into_iter()
            .flat_map(|row| row.split('\t'));
        Need::all(
            groups.map(|group| Need::any(group.split(' ').map(|text| self.need_of_token(text)))),
        )
    }

    /// What a node of `kind` holds if its `field` is of one of `kinds`.
    pub(super) fn need_of_field(&self, kind: &str, field: &str, kinds: &[&str]) -> Option<Need> {
        let token = |row: String| self.rows.get(row.as_str()).map(|text| self.token(text));
        let starts = kinds.iter().map(|kind| token(format!("^{kind}"))).collect::<Option<_>>()?;
        let first = token(format!("{kind}.{field}"))?;
        Some(Need::Phrase(Phrase { first, rest: vec![starts], keywords: Arc::default() }))
    }

    pub(super) fn need_of_token(&self, text: &str) -> Need {
        Need::token(self.token(text))
    }

    /// A keyword, a name or punctuation.
    pub(super) fn token(&self, text: &str) -> Token {
        let extent = if self.has_plain_tokens { Extent::Code } else { Extent::Substring };
        Token { text: text.into(), extent }
    }

    pub(super) fn has_one_spelling(&self, token: &str) -> bool {
        let mut respelt = self.rows.get(RESPELT).into_iter().flat_map(|row| row.split(' '));
        !token.contains(char::is_whitespace) && !respelt.any(|other| other == token)
    }
}
