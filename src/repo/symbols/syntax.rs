//! Reads definitions from a syntax tree.

use std::collections::HashSet;

use tree_sitter::Node;

use super::constructs::{self, Construct, text_of};
use super::definition::{Definition, DefinitionKind, Scope};
use super::words;
use crate::parse::grammar::{self, Language};
use crate::source::{Span, holds};

/// A definition that holds some place in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Enclosing {
    pub(crate) name: String,
    pub(crate) span: Span,
}

/// What the nodes above say about a node.
#[derive(Clone, Default)]
struct Context<'tree> {
    parent_kind: &'tree str,
    scope: Scope,
    is_in_export: bool,
    is_external: bool,
    /// The text here has been read by its words.
    is_read: bool,
    /// A child whose definition begins above it, with its whole span.
    wrapped: Option<(Node<'tree>, Span)>,
}

impl<'tree> Context<'tree> {
    fn whole_span(&self, node: Node<'tree>) -> Span {
        match &self.wrapped {
            Some((inner, span)) if *inner == node => span.clone(),
            _ => node.byte_range(),
        }
    }

    fn inside(&self, node: Node<'tree>, construct: &Construct<'tree>) -> Self {
        let kind = node.kind();
        let passes_export = construct.kind.is_none() && construct.opens.is_none();
        Self {
            parent_kind: kind,
            scope: match self.scope {
                Scope::Local => Scope::Local,
                outer => construct.opens.unwrap_or(outer),
            },
            is_in_export: kind == "export_statement" || (self.is_in_export && passes_export),
            is_external: self.is_external
                || matches!(kind, "ambient_declaration" | "foreign_mod_item"),
            is_read: self.is_read || self.hides_definitions(node),
            wrapped: construct.wraps.map(|inner| (inner, self.whole_span(node))),
        }
    }

    /// Whether the grammar left the node unparsed: a syntax error, or the items in a Rust macro.
    fn hides_definitions(&self, node: Node<'_>) -> bool {
        node.is_error() || (self.parent_kind == "macro_invocation" && node.kind() == "token_tree")
    }
}

/// The definitions in source order. Beyond the five languages that are read in full, only
/// functions, types, modules and some variables.
pub(crate) fn of_syntax(root: Node<'_>, language: Language, text: &str) -> Vec<Definition> {
    let (mut definitions, mut guessed) = (Vec::new(), Vec::new());
    let (mut contexts, mut exports) = (vec![Context::default()], HashSet::new());
    grammar::walk(root, |node, depth| {
        contexts.truncate(depth + 1);
        let Some(context) = contexts.last().filter(|_| node.is_named()) else { return false };
        let construct = Construct::of(node, context.parent_kind, language, text);
        let define = |&name: &Node<'_>| define(name, node, &construct, context, language, text);
        definitions.extend(construct.names.iter().filter_map(define));
        if constructs::is_javascript(language) {
            exports.extend(exported_names(node, text));
        }
        if !context.is_read && context.scope != Scope::Local && context.hides_definitions(node) {
            guessed.extend(words::definitions_within(text, node.byte_range()));
        }
        let inner = context.inside(node, &construct);
        contexts.push(inner);
        true
    });
    let parsed: HashSet<_> = definitions.iter().map(|found| found.name_span.start).collect();
    definitions
        .extend(guessed.into_iter().filter(|found| !parsed.contains(&found.name_span.start)));
    for definition in definitions.iter_mut().filter(|found| found.scope == Scope::Module) {
        definition.is_exported |= exports.contains(definition.name.as_str());
    }
    definitions.sort_by_key(|definition| definition.name_span.start);
    definitions
}

fn define<'tree>(
    name_node: Node<'_>,
    node: Node<'tree>,
    construct: &Construct<'tree>,
    context: &Context<'tree>,
    language: Language,
    text: &str,
) -> Option<Definition> {
    let name = Some(text_of(name_node, text)).filter(|name| !matches!(*name, "" | "_"))?;
    let scope = construct.scope.unwrap_or(context.scope);
    let kind = match construct.kind? {
        DefinitionKind::Parameter => DefinitionKind::Parameter,
        _ if context.is_external => DefinitionKind::External,
        DefinitionKind::Variable if language == Language::Python && scope == Scope::Member => {
            DefinitionKind::Field
        }
        kind => kind,
    };
    let is_exported = match language {
        _ if scope == Scope::Local => false,
        Language::Python => !name.starts_with('_'),
        Language::Go => name.starts_with(char::is_uppercase),
        Language::Rust => node.child(0).is_some_and(|first| first.kind() == "visibility_modifier"),
        _ => context.is_in_export,
    };
    let name_span = name_node.byte_range();
    let is_list = kind == DefinitionKind::Parameter || node.kind() == "enum_body";
    let span = if is_list { name_span.clone() } else { context.whole_span(node) };
    Some(Definition { name: name.to_owned(), kind, scope, is_exported, span, name_span })
}

/// The names that a JavaScript statement exports apart from their definitions.
fn exported_names<'text>(node: Node<'_>, text: &'text str) -> Vec<&'text str> {
    let field = |name| node.child_by_field_name(name);
    let exported = match node.kind() {
        "export_statement" if field("source").is_none() => {
            let is_clause = |child: &Node<'_>| child.kind() == "export_clause";
            field("value").or_else(|| node.named_children(&mut node.walk()).find(is_clause))
        }
        "assignment_expression" => match field("left").map(|target| text_of(target, text)) {
            Some("module.exports") => field("right"),
            Some(target) => {
                let name = target.trim_start_matches("module.").strip_prefix("exports.");
                return Vec::from_iter(name);
            }
            None => None,
        },
        _ => None,
    };
    let name_of = |item: Node<'_>| {
        let name = ["name", "value"].iter().find_map(|field| item.child_by_field_name(field));
        text_of(name.unwrap_or(item), text)
    };
    match exported {
        Some(list) if matches!(list.kind(), "export_clause" | "object") => {
            list.named_children(&mut list.walk()).map(name_of).collect()
        }
        single => Vec::from_iter(single.map(name_of)),
    }
}

/// The functions, types, `impl` blocks and modules that hold `span`, outermost first. A variable
/// outside any function counts when `span` lies in a function that is part of its value.
///
/// Baselines hold these names, so their spelling must not change.
pub(crate) fn enclosing(
    root: Node<'_>,
    language: Language,
    text: &str,
    span: &Span,
) -> Vec<Enclosing> {
    use DefinitionKind::{Field, Function, Module, Type, Variable};
    let (mut found, mut holder) = (Vec::new(), None);
    let (mut context, mut next) = (Context::default(), Some(root));
    while let Some(node) = next {
        let construct = Construct::of(node, context.parent_kind, language, text);
        let own_name = || Some(text_of(*construct.names.first()?, text).to_owned());
        let label = constructs::label(node, language, text);
        let step = |name: String| Enclosing {
            name: name.split_whitespace().collect::<Vec<_>>().join(" "),
            span: context.whole_span(node),
        };
        if construct.opens == Some(Scope::Local) {
            found.extend(holder.take());
        }
        if label.is_some() || matches!(construct.kind, Some(Function | Type | Module)) {
            found.extend(holder.take());
            found.extend(label.or_else(own_name).map(step));
        } else if matches!(construct.kind, Some(Variable | Field)) && context.scope != Scope::Local
        {
            holder = own_name().map(step);
        }
        // A decorator or `export` belongs to the definition that it stands before.
        next = construct.wraps.or_else(|| child_holding(node, span));
        context = context.inside(node, &construct);
    }
    found
}

fn child_holding<'tree>(node: Node<'tree>, span: &Span) -> Option<Node<'tree>> {
    let mut cursor = node.walk();
    cursor.goto_first_child_for_byte(span.start)?;
    Some(cursor.node()).filter(|child| holds(&child.byte_range(), span))
}
