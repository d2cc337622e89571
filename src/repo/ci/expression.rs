//! The conditions of GitHub and GitLab, worked out as far as they are the same for every change.

use std::iter::Peekable;

use lazy_regex::regex;

use super::run::{Filter, Run};
use crate::source::words;
use crate::source::words::is_listed;

const MAX_TOKENS: usize = 300;

#[derive(Clone)]
pub(super) enum Value {
    Bool(bool),
    Text(String),
    /// Some text that is not empty, and none of these words; `*` for all that are written down.
    Other(&'static str),
    /// True at least for a change to a file that this holds.
    Changed(Filter),
    Unknown,
}

impl Value {
    pub(super) fn of(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub(super) fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Text(text) => Some(!text.is_empty()),
            Self::Other(_) => Some(true),
            Self::Changed(_) | Self::Unknown => None,
        }
    }

    pub(super) fn text(&self) -> Option<String> {
        match self {
            Self::Bool(truth) => Some(truth.to_string()),
            Self::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    /// `at`, under this as its condition, which is `written` so.
    pub(super) fn guard(self, written: &str, at: &Run) -> Run {
        let mut at = at.clone();
        match self {
            Self::Changed(filter) => at.filters.push(filter),
            _ if self.truth() == Some(true) => {}
            _ => {
                let written = words::one_line(written, 80);
                let doubt = format!(
                    "`{written}` is not known to hold for every change. Remove that condition"
                );
                at.doubt.get_or_insert(doubt);
            }
        }
        at
    }

    fn not(self) -> Self {
        self.truth().map_or(Self::Unknown, |truth| Self::Bool(!truth))
    }

    fn equals(self, other: Self) -> Self {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Self::Bool(a.eq_ignore_ascii_case(&b)),
            (Self::Bool(a), Self::Bool(b)) => Self::Bool(a == b),
            (Self::Text(text), Self::Bool(truth)) if text.is_empty() => Self::Bool(!truth),
            (Self::Changed(filter), Self::Text(text)) if text == "true" => Self::Changed(filter),
            (Self::Other(others), Self::Text(text))
                if text.is_empty() || others == "*" || is_listed(others, &text) =>
            {
                Self::Bool(false)
            }
            _ => Self::Unknown,
        }
    }

    fn and(self, other: Self) -> Self {
        match (self.truth(), other.truth(), self, other) {
            (Some(false), _, first, _) | (Some(true), _, _, first) => first,
            (_, Some(false), ..) => Self::Bool(false),
            (_, Some(true), Self::Changed(filter), _) => Self::Changed(filter),
            (_, _, Self::Changed(a), Self::Changed(b)) => {
                Self::Changed(Filter::new(&a.name.clone(), move |file| {
                    a.holds(file) && b.holds(file)
                }))
            }
            _ => Self::Unknown,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self.truth(), other.truth(), self, other) {
            (Some(true), _, first, _) | (Some(false), _, _, first) => first,
            (_, Some(true), ..) => Self::Other(""),
            (_, _, Self::Changed(a), Self::Changed(b)) => {
                Self::Changed(Filter::new(&a.name.clone(), move |file| {
                    a.holds(file) || b.holds(file)
                }))
            }
            (_, _, Self::Changed(filter), _) | (_, _, _, Self::Changed(filter)) => {
                Self::Changed(filter)
            }
            _ => Self::Unknown,
        }
    }
}

/// `value_of` gives each name, and each function without arguments as `name()`.
pub(super) fn evaluate(text: &str, value_of: &dyn Fn(&str) -> Value) -> Value {
    let token = regex!(r#"'(?:[^']|'')*'|"[^"]*"|&&|\|\||[=!][=~]|[^\s()!=&|]+(?:\(\))?|\S"#);
    let tokens: Vec<_> = token.find_iter(text).map(|token| token.as_str()).collect();
    if tokens.len() > MAX_TOKENS {
        return Value::Unknown;
    }
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), value_of };
    let value = parser.any();
    if parser.tokens.next().is_none() { value } else { Value::Unknown }
}

struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<&'a str>>,
    value_of: &'a dyn Fn(&str) -> Value,
}

impl Parser<'_> {
    fn takes(&mut self, token: &str) -> bool {
        self.tokens.next_if(|next| *next == token).is_some()
    }

    fn any(&mut self) -> Value {
        let mut value = self.all();
        while self.takes("||") {
            value = value.or(self.all());
        }
        value
    }

    fn all(&mut self) -> Value {
        let mut value = self.comparison();
        while self.takes("&&") {
            value = value.and(self.comparison());
        }
        value
    }

    fn comparison(&mut self) -> Value {
        let left = self.operand();
        let Some(operator) = self.tokens.next_if(|token| is_listed("== != =~ !~ < >", token))
        else {
            return left;
        };
        match (operator, left, self.operand()) {
            ("==", left, right) => left.equals(right),
            ("!=", Value::Changed(filter), Value::Text(text)) if text == "false" => {
                Value::Changed(filter)
            }
            ("!=", left, right) => left.equals(right).not(),
            _ => Value::Unknown,
        }
    }

    fn operand(&mut self) -> Value {
        match self.tokens.next().unwrap_or_default() {
            "!" => self.operand().not(),
            "(" => {
                let value = self.any();
                if self.takes(")") { value } else { Value::Unknown }
            }
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "null" => Value::of(""),
            text if text.len() > 1 && text.starts_with(['\'', '"']) => {
                Value::of(&text.trim_matches(['\'', '"']).replace("''", "'"))
            }
            _ if self.takes("(") => {
                let mut depth = 1;
                while depth > 0
                    && let Some(token) = self.tokens.next()
                {
                    depth += i32::from(token == "(") - i32::from(token == ")");
                }
                Value::Unknown
            }
            name => (self.value_of)(name),
        }
    }
}
