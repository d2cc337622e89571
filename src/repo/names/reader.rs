//! Collects the blocks, declarations and mentions of a file, in one walk over each of its trees.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::annotations::Annotations;
use super::declarations::{self, Reach};
use super::exports::{self, Export};
use super::macros::Guesses;
use super::mention::{MAX_PARTS, Mention, plain};
use super::route::Space;
use super::scopes::{Block, Declaration, Meaning, Path};
use crate::parse::embedded::Arguments;
use crate::parse::grammar::{self, Ast, Language};
use crate::repo::imports::{Family, unquote};
use crate::repo::symbols::{Construct, text_of};
use crate::source::Span;

/// A declaration whose value, or the members `keys` of it, is the expression at `value`.
pub(super) struct Assigned<'a> {
    pub(super) value: Span,
    pub(super) keys: Vec<&'a str>,
}

pub(super) struct Reader<'a> {
    family: Family,
    text: &'a str,
    pub(super) blocks: Vec<Block<'a>>,
    pub(super) declarations: Vec<Declaration<'a>>,
    pub(super) mentions: Vec<Mention<'a>>,
    pub(super) exports: Vec<Export<'a>>,
    /// By the offset of the declared name.
    pub(super) assigned: HashMap<usize, Assigned<'a>>,
    /// The offsets of the names that are no uses, since they are being defined.
    pub(super) defined: HashSet<usize>,
    /// The names of Python's `global` and `nonlocal`, with their offsets.
    pub(super) outer_names: Vec<(&'a str, usize)>,
    /// The offsets of the names in Rust's `mod name;`.
    pub(super) submodules: HashSet<usize>,
    pub(super) listed: Vec<Option<Vec<String>>>,
    pub(super) package: &'a str,
    annotations: Annotations<'a>,
    guesses: Guesses<'a>,
    /// The offsets of the tokens of macros that a further tree has parsed.
    parsed: HashSet<usize>,
}

impl<'a> Reader<'a> {
    pub(super) fn of(
        asts: &[&Ast],
        arguments: &[Arguments],
        family: Family,
        text: &'a str,
    ) -> Self {
        let mut reader = Self {
            family,
            text,
            blocks: Vec::new(),
            declarations: Vec::new(),
            mentions: Vec::new(),
            exports: Vec::new(),
            assigned: HashMap::new(),
            defined: HashSet::new(),
            outer_names: Vec::new(),
            submodules: HashSet::new(),
            listed: Vec::new(),
            package: "",
            annotations: Annotations::default(),
            guesses: Guesses::default(),
            parsed: HashSet::new(),
        };
        let own = asts.iter().map(|ast| (grammar::root_node(ast), *ast.lang(), false));
        let parsed = arguments.iter().map(|arguments| (arguments.root(), Language::Rust, true));
        for (root, language, is_argument) in own.chain(parsed) {
            let mut above = Vec::new();
            grammar::walk(root, |node, depth| {
                above.truncate(depth);
                let enters = node.is_named() && reader.visit(node, &above, language, is_argument);
                above.push(node);
                enters
            });
        }
        let Guesses { mentions, declarations } = std::mem::take(&mut reader.guesses);
        let parsed = &reader.parsed;
        let mentions =
            mentions.into_iter().filter(|guess| !parsed.contains(&guess.parts[0].name_start));
        reader.mentions.extend(mentions);
        let declarations = declarations.into_iter().filter(|guess| !parsed.contains(&guess.start));
        reader.declarations.extend(declarations);
        reader
    }

    /// Answers whether to enter `node`. `is_argument` is set in the tree of a macro's arguments.
    fn visit(
        &mut self,
        node: Node<'_>,
        above: &[Node<'_>],
        language: Language,
        is_argument: bool,
    ) -> bool {
        let Some(&parent) = above.last() else { return true };
        let (kind, text) = (node.kind(), self.text);
        if matches!(kind, "token_tree" | "token_repetition") {
            if !is_argument {
                self.guesses.read(node, above, text);
            }
            return !is_argument;
        }
        if matches!(parent.kind(), "token_tree" | "token_repetition") {
            return false;
        }
        if is_argument && node.child_count() == 0 {
            self.parsed.insert(node.start_byte());
        }
        if let Some(kind) = declarations::block(node, parent, self.family) {
            let name = parent.child_by_field_name("name").map_or("", |name| text_of(name, text));
            self.blocks.push(Block { span: node.byte_range(), kind, name: plain(name) });
        }
        self.note(node, above);
        if declarations::holds_no_use(kind) {
            return false;
        }
        self.define(node, above, Construct::of(node, parent.kind(), language, text).names);
        if let Some((names, reach, space)) = declarations::captured(node, above, self.family) {
            names
                .into_iter()
                .for_each(|name| self.declare(name, reach.clone(), space, 0..0, false));
        }
        if node.child_count() > 0 || !self.defined.contains(&node.start_byte()) {
            self.mentions.extend(Mention::at(node, above, self.family, text));
        }
        true
    }

    fn define(&mut self, node: Node<'_>, above: &[Node<'_>], mut names: Vec<Node<'_>>) {
        // Rust's `Fn(Type)` has parameters without names.
        names.retain(|name| node.kind() != "parameters" || !name.kind().contains("type_"));
        if names.is_empty() {
            return;
        }
        let Some((reach, space)) = declarations::reach(node, above, self.family) else {
            return self.defined.extend(names.iter().map(Node::start_byte));
        };
        let field = |name| node.child_by_field_name(name);
        let value = match node.kind() {
            "for_statement" | "for_in_clause" => field("right").unwrap_or(node).byte_range(),
            _ => node.byte_range(),
        };
        let is_public = node.child(0).is_some_and(|first| first.kind() == "visibility_modifier");
        for &name in &names {
            self.declare(name, reach.clone(), space, value.clone(), is_public);
            let (local, at) = (text_of(name, self.text), name.start_byte());
            if self.family == Family::JavaScript && !matches!(reach, Reach::Within(_)) {
                let exported = exports::of_declaration(local, above);
                self.exports.extend(exported.map(|name| Export::Local { name, local, at }));
            }
            if node.kind() == "mod_item" && field("body").is_none() {
                self.submodules.insert(at);
            }
        }
    }

    fn declare(
        &mut self,
        name: Node<'_>,
        reach: Reach,
        space: Space,
        value: Span,
        is_public: bool,
    ) {
        let (start, name) = (name.start_byte(), plain(text_of(name, self.text)));
        self.defined.insert(start);
        let declaration = Declaration::new(name, start, reach, space);
        self.declarations.push(Declaration { value, is_public, ..declaration });
    }

    /// Notes what a few kinds of node say besides their names.
    fn note(&mut self, node: Node<'_>, above: &[Node<'_>]) {
        let (field, text) = (|name| node.child_by_field_name(name), self.text);
        match (self.family, node.kind()) {
            (Family::JavaScript, "export_statement" | "assignment_expression") => {
                self.exports.extend(exports::read(node, above.len(), text));
            }
            (Family::JavaScript, "variable_declarator")
                if let Some((pattern, value)) = field("name").zip(field("value")) =>
            {
                let keyword = above.last().and_then(|declaration| declaration.child(0));
                if pattern.kind() != "identifier"
                    || keyword.is_some_and(|word| word.kind() == "const")
                {
                    self.assign(pattern, &value.byte_range(), &[]);
                }
            }
            (Family::Python, "assignment" | "augmented_assignment")
                if let Some((target, value)) = field("left").zip(field("right")) =>
            {
                if text_of(target, text) == "__all__" {
                    self.listed.push(strings(value, text));
                }
                self.assign(target, &value.byte_range(), &[]);
            }
            (Family::Python, "attribute") if text_of(node, text).starts_with("__all__.") => {
                self.listed.push(None);
            }
            (Family::Python, "import_from_statement") => self.annotations.note_import(node, text),
            (Family::Python, "string") => {
                self.mentions.extend(self.annotations.read(node, above, text));
            }
            (Family::Python, "global_statement" | "nonlocal_statement") => {
                let named = |name: Node<'_>| (text_of(name, text), name.start_byte());
                self.outer_names.extend(node.named_children(&mut node.walk()).map(named));
            }
            (Family::Go, "package_clause") if let Some(name) = node.named_child(0) => {
                self.package = text_of(name, text);
            }
            (Family::Rust, "type_item")
                if let Some((name, value)) = field("name").zip(field("type")) =>
            {
                let generic =
                    value.child_by_field_name("type").filter(|_| value.kind() == "generic_type");
                let value = generic.unwrap_or(value).byte_range();
                self.assigned.insert(name.start_byte(), Assigned { value, keys: Vec::new() });
            }
            (Family::Rust, "impl_item")
                if let Some((own, body)) = field("type").zip(field("body")) =>
            {
                let written = text_of(own.child_by_field_name("type").unwrap_or(own), text);
                let path = Path { names: written.split("::").collect(), at: node.start_byte() };
                let reach = Reach::Within(body.byte_range());
                let declaration = Declaration::new("Self", body.start_byte(), reach, Space::Any);
                self.declarations.push(Declaration { meaning: Meaning::Copy(path), ..declaration });
            }
            _ => {}
        }
    }

    /// Notes which members of `value` the names in `pattern` get.
    fn assign(&mut self, pattern: Node<'_>, value: &Span, keys: &[&'a str]) {
        let field = |name| pattern.child_by_field_name(name);
        let (inner, key) = match pattern.kind() {
            _ if keys.len() >= MAX_PARTS => return,
            "identifier" | "shorthand_property_identifier_pattern" => {
                let own =
                    Some(text_of(pattern, self.text)).filter(|_| pattern.kind() != "identifier");
                let keys = keys.iter().copied().chain(own).collect();
                self.assigned.insert(pattern.start_byte(), Assigned { value: value.clone(), keys });
                return;
            }
            "object_pattern" => (pattern.named_children(&mut pattern.walk()).collect(), None),
            "pair_pattern" => (Vec::from_iter(field("value")), field("key")),
            "assignment_pattern" | "object_assignment_pattern" => {
                (Vec::from_iter(field("left")), None)
            }
            _ => return,
        };
        let key = key.map(|key| exports::key(key, self.text));
        let keys: Vec<_> = keys.iter().copied().chain(key).collect();
        inner.into_iter().for_each(|inner| self.assign(inner, value, &keys));
    }
}

/// The texts of a list that holds only strings.
fn strings(list: Node<'_>, text: &str) -> Option<Vec<String>> {
    let mut cursor = list.walk();
    let items = list.named_children(&mut cursor).filter(|item| item.kind() != "comment");
    let texts = items.map(|item| Some(unquote(text_of(item, text))?.to_owned()));
    matches!(list.kind(), "list" | "tuple" | "expression_list").then(|| texts.collect())?
}
