//! The trees of one file as one list of nodes, with the parsed arguments of macros in place of their
//! tokens. Comments and white space are no part of any node's span, so they compare as nothing.

use std::ops::Range;

use crate::parse::embedded::{Arguments, Trees};
use crate::parse::grammar::{self, Ast, Language};
use crate::source::{Source, Span, holds};

pub(super) struct Nodes<'a> {
    pub(super) source: &'a Source,
    trees: &'a Trees,
    /// Each tree in source order, parents first.
    entries: Vec<Entry<'a>>,
    /// The entries of each of `trees`.
    ranges: Vec<Range<usize>>,
    comments: Vec<Span>,
    /// With their depths, and sorted by those.
    arguments: Vec<(usize, &'a Arguments)>,
}

pub(super) struct Entry<'a> {
    pub(super) span: Span,
    pub(super) kind: &'a str,
    /// Its role in its parent, where the grammar names one.
    pub(super) field: &'a str,
    pub(super) language: Language,
    pub(super) is_named: bool,
    pub(super) is_error: bool,
    /// It is the user's, and not made up to join embedded parts.
    pub(super) is_written: bool,
    /// It is among the tokens of a macro, which are not parsed.
    pub(super) is_token: bool,
    parent: Option<usize>,
    previous: Option<usize>,
    /// The index after its last descendant.
    after: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    nodes: &'a Nodes<'a>,
    pub(super) index: usize,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(source: &'a Source, trees: &'a Trees, arguments: &'a [Arguments]) -> Self {
        let mut arguments: Vec<_> = arguments.iter().map(|one| (one.depth(), one)).collect();
        arguments.sort_by_key(|(depth, one)| (*depth, one.span().start));
        let mut nodes =
            Self { source, trees, entries: vec![], ranges: vec![], comments: vec![], arguments };
        for ast in trees.asts() {
            let (root, first) = (grammar::root_node(ast), nodes.entries.len());
            let entry = Entry { span: 0..source.text().len(), ..nodes.entry(ast, root) };
            nodes.entries.push(entry);
            nodes.add_below(ast, root, first, &(0..usize::MAX), 0);
            nodes.entries[first].after = nodes.entries.len();
            nodes.ranges.push(first..nodes.entries.len());
        }
        (1..nodes.entries.len()).for_each(|index| nodes.lift_prefix(index));
        nodes.comments.sort_by_key(|comment| comment.start);
        for index in 0..nodes.entries.len() {
            let Some(parent) = nodes.entries[index].parent else { continue };
            let (core, next) = (nodes.core(&nodes.entries[index].span), nodes.entries[index].after);
            if !core.is_empty() {
                nodes.entries[index].span = core;
            }
            if next < nodes.entries[parent].after {
                nodes.entries[next].previous = Some(index);
            }
        }
        nodes
    }

    fn entry(&self, ast: &Ast, node: tree_sitter::Node<'a>) -> Entry<'a> {
        // A missing token may be hidden.
        let is_error = node.has_error()
            && (node.is_error() || !node.children(&mut node.walk()).any(|child| child.has_error()));
        Entry {
            span: node.byte_range(),
            kind: node.kind(),
            field: "",
            language: *ast.lang(),
            is_named: node.is_named(),
            is_error,
            is_written: self.trees.is_written(ast, &node.byte_range()),
            is_token: false,
            parent: None,
            previous: None,
            after: self.entries.len() + 1,
        }
    }

    /// Adds what is below `root` and starts `within` the span, under the entry `holder`. `depth` is
    /// the number of macro calls around it, which is limited.
    fn add_below(
        &mut self,
        ast: &Ast,
        root: tree_sitter::Node<'a>,
        holder: usize,
        within: &Span,
        depth: usize,
    ) {
        let (mut cursor, mut parent, mut level) = (root.walk(), holder, 0_usize);
        let mut from = within.start;
        if !cursor.goto_first_child() {
            return;
        }
        loop {
            let (node, kind) = (cursor.node(), cursor.node().kind());
            let is_token = level > 0 && self.entries[parent].kind.starts_with("token_");
            let is_blank = || self.slice(&node.byte_range()).trim().is_empty() && kind != "block";
            if !(from..within.end).contains(&node.start_byte()) {
                // It is made up, or was added in its parsed form.
            } else if is_token && let Some(parsed) = self.arguments_at(depth + 1, node.start_byte())
            {
                self.add_below(ast, parsed.root(), parent, &parsed.span(), depth + 1);
                from = parsed.span().end;
            } else if kind.ends_with("comment") || kind == "line_continuation" {
                self.comments.push(node.byte_range());
            } else if node.child_count() > 0 || node.has_error() || !is_blank() {
                let field = cursor.field_name().unwrap_or_default();
                let entry =
                    Entry { field, is_token, parent: Some(parent), ..self.entry(ast, node) };
                self.entries.push(entry);
                if cursor.goto_first_child() {
                    (parent, level) = (self.entries.len() - 1, level + 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if level == 0 || !cursor.goto_parent() {
                    return;
                }
                self.entries[parent].after = self.entries.len();
                (parent, level) = (self.entries[parent].parent.unwrap_or(holder), level - 1);
            }
        }
    }

    /// Grammars read Python's `[*f(a)]` as a call of `*f`, and TypeScript's `await f<T>(a)` as one of
    /// `await f`. If the entry at `index` is such a prefix, this puts it above all that it applies to.
    fn lift_prefix(&mut self, index: usize) {
        let (prefixes, suffixes): (&[&str], &[&str]) = match self.entries[index].language {
            Language::Python => {
                (&["list_splat"], &["call", "attribute", "subscript", "binary_operator"])
            }
            Language::TypeScript | Language::Tsx => (
                &["await_expression", "unary_expression"],
                &["call_expression", "member_expression", "subscript_expression"],
            ),
            _ => return,
        };
        let entries = &mut self.entries;
        let (operand, end) = (index + 2, entries[index].after);
        if !prefixes.contains(&entries[index].kind)
            || operand >= end
            || entries[operand].after != end
        {
            return;
        }
        let is_applied_to = |at: &usize| {
            entries[at + 1].parent == Some(*at) && suffixes.contains(&entries[*at].kind)
        };
        let Some(top) = (0..index).rev().take_while(is_applied_to).last() else { return };
        // The prefix and its token move to the front, and each suffix two places back.
        for suffix in top..index {
            let mut child = entries[suffix + 1].after;
            while child < entries[suffix].after {
                entries[child].parent = Some(suffix + 2);
                child = entries[child].after;
            }
        }
        let (span, parent, after) =
            (entries[top].span.clone(), entries[top].parent, entries[top].after);
        entries[operand].field = entries[index].field;
        entries[index].field = std::mem::take(&mut entries[top].field);
        (entries[index].span, entries[index].parent, entries[index].after) = (span, parent, after);
        entries[top..operand].rotate_right(2);
        (entries[top + 1].parent, entries[top + 1].after) = (Some(top), top + 2);
        for at in top + 2..=operand {
            entries[at].parent = Some(if at == top + 2 { top } else { at - 1 });
            entries[at].span.start = entries[operand].span.start;
        }
    }

    fn arguments_at(&self, depth: usize, offset: usize) -> Option<&'a Arguments> {
        let count =
            self.arguments.partition_point(|one| (one.0, one.1.span().start) <= (depth, offset));
        let &(found, arguments) = self.arguments[..count].last()?;
        (found == depth && arguments.span().contains(&offset)).then_some(arguments)
    }

    pub(super) fn slice(&self, span: &Span) -> &'a str {
        self.source.text().get(span.clone()).unwrap_or_default()
    }

    pub(super) fn comment_at(&self, offset: usize) -> Option<&Span> {
        let count = self.comments.partition_point(|comment| comment.start <= offset);
        self.comments[..count].last().filter(|comment| offset < comment.end)
    }

    /// `span` without the white space and the comments at its ends.
    pub(super) fn core(&self, span: &Span) -> Span {
        let Span { mut start, mut end } = span.clone();
        while start < end {
            let text = self.slice(&(start..end));
            start += text.len() - text.trim_start().len();
            end = start + text.trim().len();
            if start == end {
                break;
            } else if let Some(comment) = self.comment_at(start) {
                start = comment.end.min(end);
            } else if let Some(comment) = self.comment_at(end - 1) {
                end = comment.start.max(start);
            } else {
                break;
            }
        }
        start..end
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.entries.len()).map(|index| Node { nodes: self, index })
    }

    /// The innermost node that holds `span`. Markup has none.
    pub(super) fn around(&self, span: &Span) -> Option<Node<'_>> {
        let ast = self.trees.at(span.start)?;
        let tree = self.trees.asts().iter().position(|known| std::ptr::eq(known, ast))?;
        let range = self.ranges.get(tree)?.clone();
        let count = self.entries[range.clone()].partition_point(|one| one.span.start <= span.start);
        let last = Node { nodes: self, index: range.start + count.saturating_sub(1) };
        last.and_ancestors().find(|node| holds(&node.span, span))
    }
}

impl<'a> std::ops::Deref for Node<'a> {
    type Target = Entry<'a>;

    fn deref(&self) -> &Entry<'a> {
        &self.nodes.entries[self.index]
    }
}

impl<'a> Node<'a> {
    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub(super) fn file(self) -> &'a Nodes<'a> {
        self.nodes
    }

    pub(super) fn text(self) -> &'a str {
        self.nodes.slice(&self.span)
    }

    pub(super) fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind)
    }

    pub(super) fn parent(self) -> Option<Self> {
        self.parent.map(|index| self.at(index))
    }

    pub(super) fn is_in(self, kinds: &[&str]) -> bool {
        self.parent().is_some_and(|parent| parent.is(kinds))
    }

    pub(super) fn and_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub(super) fn previous(self) -> Option<Self> {
        self.previous.map(|index| self.at(index))
    }

    pub(super) fn next(self) -> Option<Self> {
        (self.after < self.parent()?.after).then(|| self.at(self.after))
    }

    pub(super) fn is_leaf(self) -> bool {
        self.after == self.index + 1
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let first = (!self.is_leaf()).then(|| self.at(self.index + 1));
        std::iter::successors(first, |child| child.next())
    }

    pub(super) fn named_children(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_named)
    }

    pub(super) fn child(self, field: &str) -> Option<Self> {
        self.children().find(|child| child.field == field)
    }

    pub(super) fn has(self, kind: &str) -> bool {
        self.children().any(|child| child.kind == kind)
    }

    /// The operator of a unary or binary operation.
    pub(super) fn operator(self) -> &'a str {
        self.children().take(2).find(|child| child.field == "operator").map_or("", Self::text)
    }

    pub(super) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.after).map(move |index| self.at(index))
    }

    /// The innermost named node with this one's span.
    pub(super) fn innermost(self) -> Self {
        let same = self.descendants().take_while(|node| node.span == self.span && node.is_named);
        same.last().unwrap_or(self)
    }

    /// The children that touch `span`, found without a walk along all the others.
    pub(super) fn children_near(self, span: &Span) -> Vec<Self> {
        let below = &self.nodes.entries[self.index + 1..self.after];
        let last = self.at(self.index + below.partition_point(|one| one.span.start <= span.end));
        let last = last.and_ancestors().find(|node| node.parent == Some(self.index));
        let near = std::iter::successors(last, |child| child.previous());
        let mut near: Vec<_> = near.take_while(|child| span.start <= child.span.end).collect();
        near.reverse();
        near
    }
}
