//! A syntax tree without comments, separators and the other things that formatters change.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Index, Range};
use std::time::{Duration, Instant};

use crate::parse::grammar::{self, Language};
use crate::source::{Source, Span};

/// Trees are followed by recursion, and nothing that people edit nests deeper.
const MAX_DEPTH: usize = 1000;
const PARSE_TIME: Duration = Duration::from_secs(60);

/// A node's place in source order. The root is 0.
pub(crate) type Id = usize;

pub(crate) struct Node {
    pub(crate) kind: &'static str,
    pub(crate) field: &'static str,
    pub(crate) is_named: bool,
    pub(crate) span: Span,
    pub(crate) parent: Option<Id>,
    pub(crate) children: Vec<Id>,
    /// Equal for code that differs only in its formatting. It is never stored.
    pub(crate) hash: u64,
    /// One past its last descendant.
    end: Id,
}

pub(crate) struct Code {
    pub(crate) language: Language,
    pub(crate) source: Source,
    nodes: Vec<Node>,
}

/// Whether the language has the names and calls of which lessons are made.
pub(crate) fn is_learnable(language: Language) -> bool {
    use Language::{Css, Html, Json, Markdown, Yaml};
    !matches!(language, Css | Html | Json | Markdown | Yaml)
}

impl Index<Id> for Code {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Code {
    /// `None` for text that is too slow to parse or nests too deeply.
    pub(crate) fn parse(language: Language, source: Source) -> Option<Self> {
        let ast = grammar::parse(language, source.text(), Instant::now() + PARSE_TIME)?;
        let mut code = Self { language, source, nodes: Vec::new() };
        code.add(&mut grammar::root_node(&ast).walk(), None, 0)?;
        Some(code)
    }

    fn add(
        &mut self,
        cursor: &mut tree_sitter::TreeCursor<'_>,
        parent: Option<Id>,
        depth: usize,
    ) -> Option<Id> {
        let (node, id) = (cursor.node(), self.nodes.len());
        self.nodes.push(Node {
            kind: intern(node.kind()),
            field: cursor.field_name().map_or("", intern),
            is_named: node.is_named(),
            span: node.byte_range(),
            parent,
            children: Vec::new(),
            hash: 0,
            end: 0,
        });
        if !is_plain_string(node) && cursor.goto_first_child() {
            loop {
                if !self.is_formatting(cursor.node(), node) {
                    let deeper = Some(depth + 1).filter(|&depth| depth < MAX_DEPTH)?;
                    let child = self.add(cursor, Some(id), deeper)?;
                    self.nodes[id].children.push(child);
                }
                if !cursor.goto_next_sibling() {
                    break;
                }
            }
            cursor.goto_parent();
        }
        self.nodes[id].end = self.nodes.len();
        self.nodes[id].hash = self.hash_of(id);
        Some(id)
    }

    fn is_formatting(&self, node: tree_sitter::Node<'_>, parent: tree_sitter::Node<'_>) -> bool {
        let is_docstring = || node.child_count() == 1 && node.child(0).is_some_and(is_plain_string);
        match node.kind() {
            "," | ";" | "line_continuation" => true,
            "(" | ")" => parent.kind() == "import_from_statement",
            "expression_statement" => self.language == Language::Python && is_docstring(),
            kind => {
                kind.contains("comment") || self.source.slice(node.byte_range()).trim().is_empty()
            }
        }
    }

    fn hash_of(&self, id: Id) -> u64 {
        let (node, mut hasher) = (&self[id], DefaultHasher::new());
        let in_arm = |parent: Id| matches!(self[parent].kind, "match_arm" | "closure_expression");
        let is_optional_bracket = node.kind == "parenthesized_expression"
            || (node.kind == "block" && node.parent.is_some_and(in_arm));
        match node.children[..] {
            [_, inner, _] if is_optional_bracket => return self[inner].hash,
            [] if node.kind.contains("string") => {
                self.text(id).replace('\'', "\"").hash(&mut hasher);
            }
            [] => self.text(id).split_whitespace().for_each(|word| word.hash(&mut hasher)),
            _ => {
                node.kind.hash(&mut hasher);
                node.children.iter().for_each(|&child| self[child].hash.hash(&mut hasher));
            }
        }
        hasher.finish()
    }

    pub(crate) fn text(&self, id: Id) -> &str {
        self.source.slice(self[id].span.clone())
    }

    pub(crate) fn line(&self, id: Id) -> usize {
        self.source.position(self[id].span.start).line
    }

    /// The node and all below it.
    pub(crate) fn subtree(&self, id: Id) -> Range<Id> {
        id..self[id].end
    }

    pub(crate) fn leaves(&self, id: Id) -> impl Iterator<Item = Id> {
        self.subtree(id).filter(|&id| self[id].children.is_empty())
    }

    /// The node, then each that holds it.
    pub(crate) fn upwards(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub(crate) fn child(&self, id: Id, field: &str) -> Option<Id> {
        self[id].children.iter().copied().find(|&child| self[child].field == field)
    }

    pub(crate) fn named_children(&self, id: Id) -> Vec<Id> {
        self[id].children.iter().copied().filter(|&child| self[child].is_named).collect()
    }
}

/// A string without code in it, which is one token however the grammar splits it.
fn is_plain_string(node: tree_sitter::Node<'_>) -> bool {
    let holds_code = |child: tree_sitter::Node<'_>| {
        matches!(child.kind(), "interpolation" | "template_substitution" | "string")
    };
    node.kind().contains("string") && !node.children(&mut node.walk()).any(holds_code)
}

/// The grammars have some thousand names of kinds and fields in all, which outlive their trees here.
fn intern(name: &str) -> &'static str {
    thread_local! {
        static NAMES: std::cell::RefCell<std::collections::HashSet<&'static str>> = Default::default();
    }
    NAMES.with_borrow_mut(|names| {
        names.get(name).copied().unwrap_or_else(|| {
            let name: &'static str = String::leak(name.to_owned());
            names.insert(name);
            name
        })
    })
}
