//! A macro's parsed arguments, grafted under its token tree.
//!
//! The graft is seen only from below. An argument's parent is the token tree, so `inside` finds the
//! macro and all that is around it, while the file's own tree stays what the grammar made it.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use ast_grep_core::source::{Edit, SgNode};
use ast_grep_core::{AstGrep, Doc, Position};
use tree_sitter::{Node, Tree};

use crate::parse::grammar::{self, Ast, Language};
use crate::source::Span;

/// Some or all arguments of one macro, at their offsets in the file.
#[derive(Clone)]
pub(crate) struct Arguments(Rc<AstGrep<Layer>>);

/// A file's tree, or the tree of some arguments.
#[derive(Clone)]
pub(crate) struct Layer {
    tree: Tree,
    text: Rc<String>,
    /// Without the brackets that were put around the arguments.
    span: Span,
    /// The layer of the macro, and its token tree there.
    stock: Option<(Arguments, Span)>,
    /// The lowest layer, unless this is it.
    file: Option<Arguments>,
}

impl Arguments {
    /// The layer that the others are grafted on.
    pub(super) fn of_file(ast: &Ast) -> Self {
        let doc = ast.root().get_doc();
        let (tree, text) = (doc.tree.clone(), Rc::new(doc.src.clone()));
        Self(Rc::new(AstGrep::doc(Layer {
            tree,
            span: 0..text.len(),
            text,
            stock: None,
            file: None,
        })))
    }

    pub(super) fn graft(&self, token_tree: Span, tree: Tree, span: Span) -> Self {
        let (text, stock) = (self.layer().text.clone(), Some((self.clone(), token_tree)));
        let file = self.layer().file.clone().or_else(|| Some(self.clone()));
        Self(Rc::new(AstGrep::doc(Layer { tree, text, span, stock, file })))
    }

    fn layer(&self) -> &Layer {
        self.0.root().get_doc()
    }

    pub(super) fn text(&self) -> &str {
        &self.layer().text
    }

    pub(crate) fn span(&self) -> Span {
        self.layer().span.clone()
    }

    /// How many macro calls are around them.
    pub(crate) fn depth(&self) -> usize {
        self.layer().stock.as_ref().map_or(0, |(outer, _)| outer.depth() + 1)
    }

    /// The made-up list or block that holds the arguments.
    pub(crate) fn root(&self) -> Node<'_> {
        self.layer().root()
    }

    /// Visits the nodes of the arguments, as [`grammar::walk`] does.
    pub(crate) fn walk<'a>(&'a self, mut visit: impl FnMut(Node<'a>) -> bool) {
        let span = self.span();
        grammar::walk(self.root(), |node, depth| {
            depth == 0 || span.contains(&node.start_byte()) && visit(node)
        });
    }

    /// One of its nodes, for ast-grep to match.
    pub(crate) fn adopt<'a>(&'a self, node: Node<'a>) -> ast_grep_core::Node<'a, Layer> {
        self.0.adopt(Grafted { node, layer: self.layer() })
    }
}

impl Layer {
    fn root(&self) -> Node<'_> {
        let root = self.tree.root_node();
        let brackets = || root.descendant_for_byte_range(self.span.start - 1, self.span.end + 1);
        self.stock.as_ref().and_then(|_| brackets()).unwrap_or(root)
    }

    fn token_tree(&self) -> Option<Grafted<'_>> {
        let (outer, span) = self.stock.as_ref()?;
        let layer = outer.layer();
        let node = layer.tree.root_node().descendant_for_byte_range(span.start, span.end)?;
        Some(Grafted { node, layer })
    }
}

impl Doc for Layer {
    type Source = String;
    type Lang = Language;
    type Node<'r> = Grafted<'r>;

    fn get_lang(&self) -> &Language {
        &Language::Rust
    }

    fn get_source(&self) -> &String {
        &self.text
    }

    fn do_edit(&mut self, _: &Edit<String>) -> Result<(), String> {
        Err("a macro's arguments are not edited in place".to_owned())
    }

    fn root_node(&self) -> Grafted<'_> {
        let layer = self.file.as_ref().map_or(self, Arguments::layer);
        Grafted { node: layer.tree.root_node(), layer }
    }

    fn get_node_text<'a>(&'a self, node: &Grafted<'a>) -> Cow<'a, str> {
        self.text.get(node.range()).unwrap_or_default().into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Grafted<'r> {
    node: Node<'r>,
    layer: &'r Layer,
}

impl<'r> Grafted<'r> {
    /// Gives the nodes of the same layer.
    fn beside(&self) -> impl Fn(Node<'r>) -> Self + use<'r> {
        let layer = self.layer;
        move |node| Self { node, layer }
    }
}

impl<'r> SgNode<'r> for Grafted<'r> {
    fn parent(&self) -> Option<Self> {
        let parent = self.node.parent()?;
        match self.layer.stock.is_some() && parent.start_byte() < self.layer.span.start {
            true => self.layer.token_tree(),
            false => Some(self.beside()(parent)),
        }
    }

    fn ancestors(&self, _root: Self) -> impl Iterator<Item = Self> {
        let (mut all, mut inner) = (Vec::new(), Some(*self));
        while let Some(from) = inner {
            let down = |node: &Node<'r>| node.child_with_descendant(from.node);
            let path = std::iter::successors(Some(from.layer.root()), down);
            let path: Vec<_> = path.take_while(|node| node.id() != from.node.id()).collect();
            inner = from.layer.token_tree();
            let written = path.into_iter().skip(usize::from(inner.is_some()));
            all.extend(written.rev().map(from.beside()).chain(inner));
        }
        all.into_iter()
    }

    fn children(&self) -> impl ExactSizeIterator<Item = Self> {
        SgNode::children(&self.node).map(self.beside())
    }

    fn dfs(&self) -> impl Iterator<Item = Self> {
        SgNode::dfs(&self.node).map(self.beside())
    }

    fn next(&self) -> Option<Self> {
        self.node.next_sibling().map(self.beside())
    }

    fn prev(&self) -> Option<Self> {
        self.node.prev_sibling().map(self.beside())
    }

    fn next_all(&self) -> impl Iterator<Item = Self> {
        SgNode::next_all(&self.node).map(self.beside())
    }

    fn prev_all(&self) -> impl Iterator<Item = Self> {
        SgNode::prev_all(&self.node).map(self.beside())
    }

    fn field(&self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(self.beside())
    }

    fn field_children(&self, field_id: Option<u16>) -> impl Iterator<Item = Self> {
        SgNode::field_children(&self.node, field_id).map(self.beside())
    }

    fn child_by_field_id(&self, field_id: u16) -> Option<Self> {
        self.node.child_by_field_id(field_id).map(self.beside())
    }

    fn kind(&self) -> Cow<'_, str> {
        self.node.kind().into()
    }

    fn kind_id(&self) -> u16 {
        self.node.kind_id()
    }

    fn node_id(&self) -> usize {
        self.node.id()
    }

    fn range(&self) -> Range<usize> {
        self.node.byte_range()
    }

    fn start_pos(&self) -> Position {
        SgNode::start_pos(&self.node)
    }

    fn end_pos(&self) -> Position {
        SgNode::end_pos(&self.node)
    }

    fn is_named(&self) -> bool {
        self.node.is_named()
    }

    fn is_named_leaf(&self) -> bool {
        self.node.named_child_count() == 0
    }

    fn is_leaf(&self) -> bool {
        self.node.child_count() == 0
    }

    fn is_missing(&self) -> bool {
        self.node.is_missing()
    }

    fn is_error(&self) -> bool {
        self.node.is_error()
    }

    fn is_extra(&self) -> bool {
        self.node.is_extra()
    }
}
