//! A rule as data, which can be built, edited, compiled and printed.

use std::fmt;
use std::sync::Arc;

use serde_json::json;

use super::toml_text;
use crate::matcher;
use crate::parse::data::{Member, Node, Value};
use crate::source::Span;

/// All that a rule's file says. What was read from a file knows where it was written.
///
/// It is displayed and compared by its matcher alone, however the file lays that out.
#[derive(Clone, Debug)]
pub(crate) struct Definition(Arc<Node>);

impl Definition {
    /// A rule that only matches. `table` names the kind of matcher.
    pub(crate) fn new(id: &str, table: &str, matcher: serde_json::Value) -> Self {
        json!({"id": id, "message": id, table: matcher}).into()
    }

    pub(super) fn of_document(document: Node) -> Self {
        Self(Arc::new(document))
    }

    pub(crate) fn document(&self) -> &Node {
        &self.0
    }

    /// The content of the matcher's table.
    pub(crate) fn matcher(&self) -> serde_json::Value {
        self.matcher_table().map(|table| table.node.to_json()).unwrap_or_default()
    }

    fn matcher_table(&self) -> Option<&Member> {
        let names = matcher::table_names();
        self.0.members().iter().find(|member| names.contains(&member.key.as_str()))
    }

    /// The rule with `key` set, in its old position if it had one. Null removes the key.
    pub(crate) fn with(&self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        let mut members = self.0.members().to_vec();
        let position = members.iter().position(|member| member.key == key);
        let old = position.map_or(members.len()..members.len(), |at| at..at + 1);
        members.splice(old, member(key, &value.into()));
        Self::of_document(unwritten(Value::Map(members)))
    }

    /// The rule with `value` in place of the one that its file has at `span`.
    pub(crate) fn replacing(&self, span: &Span, value: &serde_json::Value) -> Self {
        let mut document = Node::clone(&self.0);
        if let Some((old, new)) = written_at(&mut document, span).zip(node(value)) {
            old.value = new.value;
        }
        Self::of_document(document)
    }

    /// The text of a file that defines this rule.
    pub(crate) fn to_toml(&self) -> String {
        self.0.to_json().as_object().map(toml_text::render).unwrap_or_default()
    }
}

/// A key whose value is null is left out, as in TOML.
impl From<serde_json::Value> for Definition {
    fn from(document: serde_json::Value) -> Self {
        Self::of_document(node(&document).unwrap_or_else(|| unwritten(Value::Map(Vec::new()))))
    }
}

/// Rule versions and tombstones hold hashes of this text, so its form must never change.
impl fmt::Display for Definition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.matcher_table()
            .map_or(Ok(()), |table| write!(out, "{} {}", table.key, table.node.to_json()))
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

fn unwritten(value: Value) -> Node {
    Node { span: 0..0, value }
}

fn member(key: &str, value: &serde_json::Value) -> Option<Member> {
    Some(Member { key: key.to_owned(), key_span: 0..0, node: node(value)? })
}

fn node(value: &serde_json::Value) -> Option<Node> {
    use serde_json::Value as Json;
    Some(unwritten(match value {
        Json::Null => return None,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::Number(number.clone()),
        Json::String(text) => Value::String(text.clone()),
        Json::Array(items) => Value::List(items.iter().filter_map(node).collect()),
        Json::Object(members) => {
            Value::Map(members.iter().filter_map(|(key, value)| member(key, value)).collect())
        }
    }))
}

fn written_at<'a>(node: &'a mut Node, span: &Span) -> Option<&'a mut Node> {
    if node.span == *span && !span.is_empty() {
        return Some(node);
    }
    match &mut node.value {
        Value::List(items) => items.iter_mut().find_map(|item| written_at(item, span)),
        Value::Map(members) => {
            members.iter_mut().find_map(|member| written_at(&mut member.node, span))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Definition;
    use crate::parse::data::parse_toml;

    fn read(text: &str) -> Definition {
        Definition::of_document(parse_toml(text).unwrap())
    }

    #[test]
    fn the_hashed_text_is_the_matcher_in_any_layout() {
        for (text, hashed) in [
            ("message = 'm'\n[text]\nregex = 'a\\b'", r#"text {"regex":"a\\b"}"#),
            ("text = { regex = 'a' } # why\nfiles = '*.py'", r#"text {"regex":"a"}"#),
            ("text.unless = ['b']\ntext.regex = 'a'", r#"text {"unless":["b"],"regex":"a"}"#),
            ("[syntax.rule]\npattern = 'f()'", r#"syntax {"rule":{"pattern":"f()"}}"#),
            ("[builtin]\ncheck = 'noisy'", r#"builtin {"check":"noisy"}"#),
        ] {
            assert_eq!(read(text).to_string(), hashed);
        }
    }

    #[test]
    fn only_the_matcher_is_compared() {
        let rule = Definition::new("a", "text", json!({"regex": "x"}));
        assert_eq!(rule, rule.with("message", "other"));
        assert_ne!(rule, rule.with("text", json!({"regex": "y"})));
    }

    #[test]
    fn an_edit_keeps_the_order_of_keys() {
        let rule = Definition::from(json!({"id": "a", "url": null, "message": "m"}));
        for (key, value, printed) in [
            ("id", json!("b"), "id = \"b\"\nmessage = \"m\"\n"),
            ("id", Value::Null, "message = \"m\"\n"),
            ("url", Value::Null, "id = \"a\"\nmessage = \"m\"\n"),
            ("files", json!(["x", null]), "id = \"a\"\nmessage = \"m\"\nfiles = [\"x\"]\n"),
        ] {
            assert_eq!(rule.with(key, value).to_toml(), printed);
        }
    }

    #[test]
    fn a_value_is_replaced_by_where_it_was_written() {
        let text = "[text]\nregex = 'a'\nunless = ['b', 'c']";
        for (old, expected) in [
            ("'a'", json!({"regex": "new", "unless": ["b", "c"]})),
            ("'c'", json!({"regex": "a", "unless": ["b", "new"]})),
            ("['b', 'c']", json!({"regex": "a", "unless": "new"})),
            ("regex", json!({"regex": "a", "unless": ["b", "c"]})),
        ] {
            let start = text.find(old).unwrap();
            let edited = read(text).replacing(&(start..start + old.len()), &json!("new"));
            assert_eq!(edited.matcher(), expected, "{old}");
        }
    }

    #[test]
    fn what_is_printed_reads_back_the_same() {
        let rule = Definition::new("a", "text", json!({"regex": "'\"\\\n", "unless": ["b"]}));
        assert_eq!(read(&rule.to_toml()).document().to_json(), rule.document().to_json());
    }
}
