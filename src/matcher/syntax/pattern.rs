//! Compiles one ast-grep pattern.

use std::time::{Duration, Instant};

use ast_grep_core::matcher::{PatternNode, kind_utils};
use ast_grep_core::{Pattern, PatternError};
use ast_grep_language::Language as _;
use serde_json::{Value, json};

use crate::parse::gaps;
use crate::parse::grammar::{self, Language};

/// A pattern as ast-grep spells it: a string, or `context` with `selector` and `strictness`.
#[derive(Clone)]
pub(crate) struct Spec {
    pub(super) context: String,
    pub(crate) selector: Option<String>,
    pub(crate) strictness: Option<String>,
}

impl Spec {
    pub(crate) fn from_json(value: &Value) -> Self {
        let text = |key| value[key].as_str().map(str::to_owned);
        Self {
            context: text("context").unwrap_or_default(),
            selector: text("selector"),
            strictness: text("strictness"),
        }
    }

    pub(super) fn to_json(&self) -> Value {
        json!({"context": self.context, "selector": self.selector, "strictness": self.strictness})
    }

    pub(crate) fn compile(&self, language: Language) -> Result<Pattern, PatternError> {
        let pattern = match &self.selector {
            Some(selector) => Pattern::contextual(&self.context, selector, language),
            None => Pattern::try_new(&self.context, language),
        }?;
        Ok(match self.strictness.as_deref().and_then(|name| name.parse().ok()) {
            Some(strictness) => pattern.with_strictness(strictness),
            None => pattern,
        })
    }

    /// No tree has nodes for the type arguments of a tagged template. They are taken out of the
    /// pattern, and returned as regexes that its match must meet.
    pub(super) fn take_tag_type_arguments(&mut self, language: Language) -> Vec<String> {
        let code = &self.context;
        let may_have_some = matches!(language, Language::TypeScript | Language::Tsx)
            && code.contains('<')
            && code.contains('`');
        let deadline = Instant::now() + Duration::from_secs(5);
        let ast = may_have_some.then(|| grammar::parse(language, code, deadline)).flatten();
        let spans = ast.map(|ast| gaps::tag_type_arguments(code, grammar::root_node(&ast)));
        let take = |span| {
            let types: String = self.context.drain(span).collect();
            let tokens = lazy_regex::regex!(r"(\$\$\$[A-Z\d_]*|\$[A-Z_][A-Z\d_]*)|\w+|\S");
            let spell = |token: regex::Captures<'_>| match token.get(1) {
                Some(_) => r"(?s:.*)\s*".to_owned(),
                None => regex::escape(&token[0]) + r"\s*",
            };
            tokens.captures_iter(&types).map(spell).collect::<String>() + "`"
        };
        spans.into_iter().flatten().rev().map(take).collect()
    }

    /// At the top of a Go or C file `fmt.Println($A)` parses as a conversion or a declaration, and
    /// would match no call. Such a pattern is read inside a function, as its author meant.
    pub(super) fn read_calls_as_calls(self, language: Language) -> Self {
        let code = self.context.trim();
        let context = match language {
            _ if self.selector.is_some() || !code.ends_with(')') => return self,
            Language::Go => format!("func f() {{\n{code}\n}}"),
            Language::C | Language::Cpp => format!("void f() {{\nreturn {code};\n}}"),
            _ => return self,
        };
        let call = Self {
            context,
            selector: Some("call_expression".to_owned()),
            strictness: self.strictness.clone(),
        };
        let is_call = |pattern: &Pattern| matches!(pattern.node, PatternNode::Internal { kind_id, .. } if kind_id == language.kind_to_id("call_expression"));
        let is_whole_call = |pattern: &Pattern| is_call(pattern) && !has_error(&pattern.node);
        let Ok(plain) = self.compile(language) else { return self };
        // A call that is only a part of the pattern has fewer leaves than the pattern.
        let is_meant = |wrapped: Pattern| {
            is_whole_call(&wrapped) && leaves(&wrapped.node).len() >= leaves(&plain.node).len()
        };
        if !is_whole_call(&plain) && call.compile(language).is_ok_and(is_meant) {
            call
        } else {
            self
        }
    }
}

/// Whether the grammar failed to parse any part of the pattern.
pub(super) fn has_error(node: &PatternNode) -> bool {
    match node {
        PatternNode::MetaVar { .. } => false,
        PatternNode::Terminal { kind_id, .. } => kind_utils::is_error_kind(*kind_id),
        PatternNode::Internal { kind_id, children } => {
            kind_utils::is_error_kind(*kind_id) || children.iter().any(has_error)
        }
    }
}

pub(crate) fn leaves(node: &PatternNode) -> Vec<&PatternNode> {
    match node {
        PatternNode::Internal { children, .. } => children.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}
