//! The names in Python's annotations that stand in quotes.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::mention::{Mention, Part, is_identifier};
use super::route::Space;
use crate::repo::imports::unquote;
use crate::repo::symbols::text_of;

/// No annotation is nested deeper, and each string of a long sum would cost its length.
const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub(super) struct Annotations<'a> {
    /// The imported name, by the one that `as` gives it.
    renamed: HashMap<&'a str, &'a str>,
    /// The names that are imported from `typing`, as the file spells them.
    from_typing: HashSet<&'a str>,
}

impl<'a> Annotations<'a> {
    /// Notes what a `from … import` renames, since `Literal` may be among it.
    pub(super) fn note_import(&mut self, import: Node<'_>, text: &'a str) {
        let pair = |item: Node<'_>| {
            let field = |name| Some(text_of(item.child_by_field_name(name)?, text));
            field("alias").zip(field("name"))
        };
        self.renamed.extend(import.named_children(&mut import.walk()).filter_map(pair));
        let module = import.child_by_field_name("module_name");
        if module.is_some_and(|module| is_typing(text_of(module, text))) {
            let local =
                |item: Node<'_>| text_of(item.child_by_field_name("alias").unwrap_or(item), text);
            self.from_typing.extend(import.named_children(&mut import.walk()).skip(1).map(local));
        }
    }

    /// Whether `argument` is where one of `typing`'s functions takes a type. Other libraries have
    /// a `cast` too.
    fn is_type_argument(&self, argument: Node<'_>, list: Node<'_>, text: &str) -> bool {
        let callee = list.prev_named_sibling().map_or("", |callee| text_of(callee, text));
        let function = match callee.split_once('.') {
            Some((module, function)) if is_typing(module) || module == "t" => function,
            None if self.from_typing.contains(callee) => {
                self.renamed.get(callee).copied().unwrap_or(callee)
            }
            _ => return false,
        };
        let mut cursor = list.walk();
        let mut arguments = list.named_children(&mut cursor).filter(|it| !it.is_extra());
        let keyword = argument.child_by_field_name("name").map(|name| text_of(name, text));
        matches!(
            (function, keyword, arguments.position(|it| it == argument)),
            ("cast", None, Some(0))
                | ("assert_type" | "NewType", None, Some(1))
                | ("TypeVar", None, Some(1..))
                | ("TypeVar", Some("bound" | "default"), _)
        )
    }

    /// The mentions in `string`, if it stands for a type. `above` are the nodes around it.
    pub(super) fn read(
        &self,
        string: Node<'_>,
        above: &[Node<'_>],
        text: &'a str,
    ) -> Vec<Mention<'a>> {
        let code = unquote(text_of(string, text)).filter(|_| self.is_type(string, above, text));
        code.and_then(|code| self.mentions(code, string.start_byte() + 1)).unwrap_or_default()
    }

    /// Whether an argument of `form[…]` is a value, and no type.
    fn takes_value(&self, form: &str, is_first: bool) -> bool {
        match self.renamed.get(form).unwrap_or(&form).rsplit('.').next() {
            Some("Literal") => true,
            Some("Annotated") => !is_first,
            _ => false,
        }
    }

    fn is_type(&self, string: Node<'_>, above: &[Node<'_>], text: &str) -> bool {
        let (mut inner, mut is_first) = (string, true);
        let head = |node: Node<'_>| node.named_child(0).map_or("", |head| text_of(head, text));
        for &outer in above.iter().rev().take(MAX_DEPTH) {
            match outer.kind() {
                "type_parameter" => {
                    let mut cursor = outer.walk();
                    let mut arguments = outer.named_children(&mut cursor);
                    is_first = arguments.find(|argument| !argument.is_extra()) == Some(inner);
                }
                "subscript" => {
                    let is_first = outer.child_by_field_name("subscript") == Some(inner);
                    if self.takes_value(head(outer), is_first) {
                        return false;
                    }
                }
                "generic_type" if self.takes_value(head(outer), is_first) => return false,
                "type" | "generic_type" | "union_type" | "constrained_type" => {}
                "binary_operator" | "list" | "tuple" | "parenthesized_expression" => {}
                "keyword_argument" => {}
                "argument_list" => return self.is_type_argument(inner, outer, text),
                "assignment" if inner.kind() != "type" => {
                    let annotation = outer.child_by_field_name("type").map(|it| text_of(it, text));
                    return annotation.is_some_and(|it| it.rsplit('.').next() == Some("TypeAlias"));
                }
                _ => return inner.kind() == "type",
            }
            inner = outer;
        }
        false
    }

    /// `None` if `code`, which is at the offset `start`, is no type but prose.
    fn mentions(&self, code: &'a str, start: usize) -> Option<Vec<Mention<'a>>> {
        let is_in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        // For each open bracket, the path before it and whether this is its first argument.
        let mut open: Vec<(&str, bool)> = Vec::new();
        let (mut mentions, mut path, mut rest) = (Vec::new(), "", code);
        while let Some(next) = rest.chars().next() {
            let at = start + code.len() - rest.len();
            let is_value = open.last().is_some_and(|&(form, first)| self.takes_value(form, first));
            let mut len = next.len_utf8();
            match next {
                _ if is_in_path(next) => {
                    len = rest.find(|c| !is_in_path(c)).unwrap_or(rest.len());
                    if !std::mem::replace(&mut path, &rest[..len]).is_empty() {
                        return None;
                    }
                    let is_keyword = rest[len..].trim_start().starts_with('=');
                    mentions.extend(dotted(path, at).filter(|_| !is_keyword));
                }
                '"' | '\'' if is_value => len += rest[1..].find(next)? + 1,
                '[' => open.push((std::mem::take(&mut path), true)),
                // What a call takes are values.
                '(' if !std::mem::take(&mut path).is_empty() => open.push(("Literal", true)),
                '(' => open.push(("", true)),
                ']' | ')' => path = open.pop().map(|_| "")?,
                ',' => (path, open.last_mut()?.1) = ("", false),
                '|' | '*' | '=' | '-' => path = "",
                _ if next.is_whitespace() || matches!(next, '"' | '\'') => {}
                _ => return None,
            }
            rest = &rest[len..];
        }
        Some(mentions)
    }
}

fn is_typing(module: &str) -> bool {
    matches!(module, "typing" | "typing_extensions")
}

/// The mention that `path` is, at the offset `start`.
fn dotted(path: &str, start: usize) -> Option<Mention<'_>> {
    let mut names = path.split('.');
    if !names.clone().all(is_identifier) {
        return None;
    }
    let first = names.next()?;
    let mut mention = Mention::new(Part::new(first, start..start + first.len()), Space::Value);
    for name in names {
        let name_start = mention.span.end + 1;
        mention.push(name, name_start, start..name_start + name.len());
    }
    Some(Mention { is_pinned: true, ..mention })
}
