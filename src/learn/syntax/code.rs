//! A syntax tree without comments, separators and the other things that formatters change.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Index, Range};
use std::time::{Duration, Instant};

use super::Id;
use super::imports::Import;
use crate::parse::grammar::{self, Language};
use crate::repo::imports::{self, Binding, BindingKind};
use crate::repo::symbols;
use crate::source::{Source, Span};

/// Trees are followed by recursion, and nothing that people edit nests deeper.
const MAX_DEPTH: usize = 1000;
const PARSE_TIME: Duration = Duration::from_secs(60);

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
    pub(crate) imports: Vec<Import>,
    nodes: Vec<Node>,
    /// The names in definitions of functions, types and the module's variables, in order.
    pub(super) defining: Vec<Id>,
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
        let (root, text) = (grammar::root_node(&ast), source.text());
        let definitions = symbols::of_syntax(root, language, text);
        let bindings = imports::bindings(language, &ast, &source);
        let mut code =
            Self { language, source, imports: Vec::new(), nodes: Vec::new(), defining: Vec::new() };
        code.add(&mut root.walk(), None, 0)?;
        let items = definitions.iter().filter(|definition| definition.is_item());
        let names = items.map(|item| code.node_at(item.name_span.start));
        // Patterns know a definition by this field.
        code.defining = names.filter(|&id| code[id].field == "name").collect();
        code.imports = bindings.into_iter().filter_map(|binding| code.locate(binding)).collect();
        Some(code)
    }

    /// `None` for a glob, and for a `require` or a re-export, which no pattern of ours describes.
    fn locate(&self, binding: Binding) -> Option<Import> {
        let is_statement = |&id: &Id| self.is_import(id) || self[id].kind == "import_spec";
        let statement = self.upwards(self.node_at(binding.statement.start)).find(is_statement)?;
        (binding.kind != BindingKind::Glob).then(|| Import {
            is_relative: binding.is_relative(),
            is_default: binding.kind == BindingKind::Default,
            module: binding.module,
            item: binding.imported.map(|name| (name.text, self.node_at(name.span.start))),
            local: binding.local.map(|name| name.text).unwrap_or_default(),
            statement,
        })
    }

    pub(crate) fn is_import(&self, id: Id) -> bool {
        matches!(
            self[id].kind,
            "import_statement" | "import_from_statement" | "import_declaration" | "use_declaration"
        )
    }

    /// The innermost node that starts at `offset`, else the last one before it.
    fn node_at(&self, offset: usize) -> Id {
        self.nodes.partition_point(|node| node.span.start <= offset).saturating_sub(1)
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

#[cfg(test)]
mod tests {
    use super::{Code, Import};
    use crate::parse::grammar::Language::{Go, Python, Rust, TypeScript};
    use crate::source::Source;

    #[test]
    fn each_name_is_laid_to_its_node_and_its_statement() {
        for (language, text, expected) in [
            (TypeScript, "f();\nimport d, { a as b } from 'm';", ">d in line 2, a>b in line 2"),
            (TypeScript, "const a = require('m');\nexport { b } from 'n';", ""),
            (
                Python,
                "from m import (\n  a,  # why\n  b as c)\nfrom n import *",
                "a>a in line 1, b>c in line 1",
            ),
            (Go, "package p\nimport (\n  \"a/b\"\n  c \"d\"\n)", ">b in line 3, >c in line 4"),
            (
                Rust,
                "#[cfg(test)]\npub use m::{a, n::b as c, o::*};",
                "a>a in line 2, b>c in line 2",
            ),
        ] {
            let code = Code::parse(language, Source::new(text)).unwrap();
            let show = |import: &Import| {
                let item = import.item.as_ref().map_or("", |(_, id)| code.text(*id));
                format!("{item}>{} in line {}", import.local, code.line(import.statement))
            };
            assert_eq!(code.imports.iter().map(show).collect::<Vec<_>>().join(", "), expected);
        }
    }
}
