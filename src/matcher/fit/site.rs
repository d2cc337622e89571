//! The node that an edit replaces, and whether the new code may stand in its place.

use super::chains;
use super::change::{Change, moved, union};
use super::kinds::Sort;
use super::nodes::{Node, Nodes};
use crate::parse::grammar::Language;
use crate::source::{Span, holds, overlap, words};

pub(super) const REREAD: &str = "it would change how the code around it is read";

pub(super) struct Site<'a> {
    /// The edit, or the nodes of which it changes a part.
    zone: Span,
    /// The edit without its comments and white space, unless it has nothing else.
    edited: Span,
    form: Form<'a>,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    /// White space or a comment.
    Layout,
    /// Markup, which may hold code.
    Markup,
    /// Some children of a list.
    Run,
    /// One node, as its innermost and its outermost form.
    Node { inner: Node<'a>, outer: Node<'a> },
    /// The characters of this string.
    Text(Node<'a>),
}

pub(super) fn regrouped(file: &Nodes<'_>, span: &Span) -> String {
    let text = words::one_line(&file.source.shown(span.clone()), 40);
    format!("`{text}` would be read as part of the code around it")
}

impl<'a> Site<'a> {
    /// `adds_code` says whether the new text is more than layout.
    pub(super) fn find(old: &'a Nodes<'a>, before: &Span, adds_code: bool) -> Self {
        let core = old.core(before);
        let is_insertion = core.is_empty();
        let edited = if is_insertion { before.clone() } else { core };
        let site =
            |zone: &Span, form| Self { zone: union(zone, before), edited: edited.clone(), form };
        let is_in_comment =
            old.comment_at(before.start).is_some_and(|one| one.start < before.start);
        if is_insertion && (!adds_code || is_in_comment) {
            return site(before, Form::Layout);
        }
        let Some(smallest) = old.around(&edited).filter(|node| node.is_code()) else {
            return site(before, Form::Markup);
        };
        let is_part = |node: &Node<'_>| {
            let is_beside = edited.end <= node.span.start || node.span.end <= edited.start;
            !node.is_named
                || node.sort() == Sort::Text
                || is_member_name(*node)
                || is_insertion && is_beside && node.parent().is_some()
        };
        let inner = smallest.and_ancestors().find(|node| !is_part(node)).unwrap_or(smallest);
        if inner.is_wrapper() || inner.lists_statements() && inner.span != edited {
            let near = inner.children_near(&edited).into_iter();
            let near = near.filter(|child| is_insertion || overlap(&child.span, &edited));
            return site(
                &near.fold(edited.clone(), |all, child| union(&all, &child.span)),
                Form::Run,
            );
        }
        if smallest.sort() == Sort::Text {
            return site(&inner.span, Form::Text(inner));
        }
        let outer = inner.outermost();
        let outer = outer.with_semicolon().unwrap_or(outer);
        // Rust's grammar may take the semicolon after a macro for a statement of its own.
        let semicolon = outer.next().filter(|next| next.kind == "empty_statement");
        let zone = semicolon.map_or(outer.span.clone(), |next| union(&outer.span, &next.span));
        site(&zone, Form::Node { inner, outer })
    }

    /// The expression that is replaced, if the edit is just that.
    pub(super) fn expression(&self) -> Option<Node<'a>> {
        match self.form {
            Form::Node { inner, .. } if inner.span == self.edited => {
                Some(inner).filter(|inner| inner.sort() == Sort::Expression && !inner.is_token)
            }
            _ => None,
        }
    }

    /// Whether this node of the old tree need not be in the new one.
    pub(super) fn replaces(&self, node: Node<'_>) -> bool {
        let is_edited = overlap(&node.span, &self.edited)
            || self.edited.is_empty()
                && (node.span.start == self.edited.start || node.span.end == self.edited.end);
        match self.form {
            Form::Layout => false,
            Form::Markup => is_edited,
            _ => holds(&self.zone, &node.span) && (is_edited || node.kind == "empty_statement"),
        }
    }

    /// The span of the new text in which nodes may be new.
    pub(super) fn new_zone(&self, new: &Nodes<'_>, changes: &[Change], index: usize) -> Span {
        let zone = union(&moved(changes, &self.zone), &changes[index].after);
        match self.form {
            Form::Layout => 0..0,
            Form::Markup => {
                let edges = [zone.start..zone.start, zone.end..zone.end];
                let cut = edges.iter().filter_map(|edge| new.around(edge));
                let cut = cut.flat_map(Node::and_ancestors).filter(|node| node.is_code());
                let cut = cut.filter(|node| node.parent().is_some() && overlap(&node.span, &zone));
                cut.fold(zone.clone(), |all, node| union(&all, &node.span))
            }
            _ => new.core(&zone),
        }
    }

    /// Fails unless what is in `zone` of the new text may stand here.
    pub(super) fn admit(
        &self,
        new: &Nodes<'_>,
        change: &Change,
        zone: &Span,
    ) -> Result<(), String> {
        let run = || match zone.is_empty() {
            true => Ok(Vec::new()),
            false => new.run(zone).ok_or_else(|| regrouped(new, zone)),
        };
        match self.form {
            Form::Layout if new.core(&change.after).is_empty() => Ok(()),
            Form::Layout => Err("it would end the comment that holds it".to_owned()),
            Form::Markup => Ok(()),
            Form::Run => run().map(drop),
            Form::Text(string) => match run().as_deref() {
                Ok([only]) if only.innermost().kind == string.kind => Ok(()),
                Ok([]) if self.edited == string.span => Ok(()),
                _ => Err("it would end the string that holds it".to_owned()),
            },
            Form::Node { inner, outer } => {
                let run = run()?;
                if let Some(reason) = unfit(inner, outer, &run) {
                    return Err(reason.map_or_else(|| regrouped(new, zone), str::to_owned));
                }
                let replacement = new.around(&new.core(&change.after));
                let pair = self.expression().zip(replacement);
                pair.map_or(Ok(()), |(old, new)| chains::check_replacement(old, new))
            }
        }
    }
}

/// As `b` in `a.b`, which is no expression of its own.
fn is_member_name(node: Node<'_>) -> bool {
    let is_in_path = node.parent().is_some_and(|parent| {
        ["scoped_", "nested_", "qualified_"].iter().any(|start| parent.kind.starts_with(start))
    });
    node.is_leaf()
        && (["property", "attribute", "field"].contains(&node.field) && node.previous().is_some()
            || is_in_path && node.field == "name"
            || node.is_in(&["dotted_name"]))
}

/// Why `run` cannot take the place of a node. The reason is `None` if it would be read as other code.
fn unfit(inner: Node<'_>, outer: Node<'_>, run: &[Node<'_>]) -> Option<Option<&'static str>> {
    let is_annotation = |node: &Node<'_>| node.is(&["decorator", "attribute_item"]);
    let named: Vec<_> = run
        .iter()
        .copied()
        .filter(|node| node.is_named && node.kind != "empty_statement")
        .collect();
    let is_listed = outer.parent().is_some_and(Node::lists_statements);
    let is_shown = |node: Node<'_>| node.kind == "interpolation" && node.has("=");
    if inner.language == Language::Python && outer.and_ancestors().skip(1).any(is_shown) {
        return Some(Some("the f-string prints the text of this code"));
    }
    if outer.previous().as_ref().is_some_and(is_annotation)
        && !is_annotation(&outer)
        && named.iter().filter(|node| !is_annotation(node)).count() != 1
    {
        return Some(Some("the attribute or decorator above it would apply to other code"));
    }
    if named.iter().any(|node| node.sort() == Sort::Text) {
        return Some(Some("it would be read as text"));
    }
    if outer.sort() == Sort::Statement || is_listed {
        if run.is_empty() && ["body", "consequence"].contains(&outer.field) && !is_listed
            || run.is_empty() && outer.is_in(&["else_clause"])
        {
            return Some(Some("the next statement would take its place as a body"));
        }
        let is_object =
            inner.sort() == Sort::Expression && named.first().is_some_and(is_object_like);
        return (is_object || run.windows(2).any(|pair| is_split(pair[0], pair[1])))
            .then_some(None);
    }
    if inner.is_token {
        let joins =
            |node: &Node<'_>| !node.is_named && !["::", ".", ",", "!"].contains(&node.text());
        return (inner.is_leaf() && run.len() > 1 && run.iter().any(joins)).then_some(None);
    }
    if inner.sort() != Sort::Expression || is_in_list_of_names(outer) {
        return None;
    }
    let fills_list = outer.parent().is_some_and(|list| {
        list.kind == "expression_list" && list.is_wrapper() && list.span == outer.span
    });
    match run {
        [] => Some(Some("it would leave nothing where a value is needed")),
        [edge, ..] | [.., edge] if edge.is_token => {
            Some(Some("the arguments of the macro around it would no longer parse"))
        }
        _ if named.iter().any(|node| is_assignment_like(*node)) => Some(None),
        [only] => {
            let is_sequence = only.is(&["sequence_expression", "with_clause"])
                && only.has(",")
                && inner.kind != only.kind;
            (is_sequence || only.sort() == Sort::Statement).then_some(None)
        }
        _ if fills_list || named.iter().any(|node| node.sort() == Sort::Element) => None,
        _ => Some(None),
    }
}

/// A block of JavaScript that was written as an object.
fn is_object_like(node: &Node<'_>) -> bool {
    node.kind == "statement_block" && (node.has("labeled_statement") || !node.text().contains(';'))
}

/// A keyword argument that was written as an assignment.
fn is_assignment_like(node: Node<'_>) -> bool {
    let after_name = node.child("name").and_then(|name| node.text().get(name.span.len()..));
    node.kind == "keyword_argument" && after_name.is_some_and(|rest| rest.starts_with(' '))
}

/// Whether two statements were written as one expression, as Rust's `if a { 1 } else { 2 } - 3`.
fn is_split(first: Node<'_>, second: Node<'_>) -> bool {
    let between = first.file().slice(&(first.span.end..second.span.start));
    first.sort() == Sort::Statement
        && first.text().ends_with('}')
        && !between.contains('\n')
        && second.text().starts_with(|c: char| c.is_ascii_punctuation() && !";#_@$".contains(c))
}

/// Imports, parameters and the like, where one name may become several.
fn is_in_list_of_names(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| {
        parent.is(&[
            "use_list",
            "object",
            "object_pattern",
            "trait_bounds",
            "command",
            "declaration",
        ]) || parent.kind.contains("import")
            || parent.kind.ends_with("parameters")
    })
}
