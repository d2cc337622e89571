//! What each kind of node means for definitions, grammar by grammar.

use tree_sitter::Node;

use super::definition::DefinitionKind::{
    self, External, Field, Function, Module, Parameter, Type, Variable,
};
use super::definition::Scope::{self, Local, Member};
use crate::parse::grammar::{self, Language};

#[derive(Default)]
pub(in crate::repo) struct Construct<'tree> {
    /// The names that the node defines, and as what.
    pub(in crate::repo) names: Vec<Node<'tree>>,
    pub(super) kind: Option<DefinitionKind>,
    /// The scope of those names, where it is not the one that the node stands in.
    pub(super) scope: Option<Scope>,
    /// The scope of what the node holds.
    pub(super) opens: Option<Scope>,
    /// The one definition that the node only adds a keyword or decorators to.
    pub(super) wraps: Option<Node<'tree>>,
}

/// Whether the tables here know every way in which the language defines a name.
pub(super) fn is_complete(language: Language) -> bool {
    is_javascript(language) || matches!(language, Language::Python | Language::Go | Language::Rust)
}

pub(super) fn is_javascript(language: Language) -> bool {
    matches!(language, Language::JavaScript | Language::TypeScript | Language::Tsx)
}

impl<'tree> Construct<'tree> {
    pub(in crate::repo) fn of(
        node: Node<'tree>,
        parent_kind: &str,
        language: Language,
        text: &str,
    ) -> Self {
        match language {
            _ if !node.is_named() || node.child_count() == 0 => Self::default(),
            _ if is_javascript(language) => javascript(node, parent_kind, text),
            Language::Python => python(node, parent_kind),
            Language::Go => go(node),
            Language::Rust => rust(node, text),
            Language::Elixir => elixir(node, text),
            _ => any_grammar(node),
        }
    }

    fn naming(kind: DefinitionKind, names: impl IntoIterator<Item = Node<'tree>>) -> Self {
        Self { names: names.into_iter().collect(), kind: Some(kind), ..Self::default() }
    }

    /// The names, or the patterns, are the node's children in `field`.
    fn defining(kind: DefinitionKind, node: Node<'tree>, field: &str) -> Self {
        let mut cursor = node.walk();
        Self::naming(kind, node.children_by_field_name(field, &mut cursor).flat_map(bound_names))
    }

    fn parameters(list: Node<'tree>) -> Self {
        let mut cursor = list.walk();
        Self::naming(Parameter, list.named_children(&mut cursor).flat_map(bound_names)).local()
    }

    fn wrapping(inner: Option<Node<'tree>>) -> Self {
        Self { wraps: inner, ..Self::default() }
    }

    fn wrapping_only_child(node: Node<'tree>) -> Self {
        Self::wrapping(node.named_child(0).filter(|_| node.named_child_count() == 1))
    }

    fn opening(self, scope: Scope) -> Self {
        Self { opens: Some(scope), ..self }
    }

    fn local(self) -> Self {
        Self { scope: Some(Local), ..self }
    }
}

pub(crate) fn text_of<'text>(node: Node<'_>, text: &'text str) -> &'text str {
    text.get(node.byte_range()).unwrap_or_default()
}

fn field_text<'text>(node: Node<'_>, field: &str, text: &'text str) -> &'text str {
    node.child_by_field_name(field).map_or("", |child| text_of(child, text))
}

/// The names that a name, a pattern or a parameter binds: none of its types, keys or defaults.
fn bound_names(root: Node<'_>) -> Vec<Node<'_>> {
    let (mut names, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        let kind = node.kind();
        let is_name = match kind {
            "identifier" | "shorthand_field_identifier" => true,
            "shorthand_property_identifier_pattern" => true,
            _ => node == root && kind.ends_with("_identifier"),
        };
        let holds_names = ["pattern", "parameter", "parameter_declaration", "_list", "_target"];
        if is_name {
            names.push(node);
        } else if holds_names.iter().any(|ending| kind.ends_with(ending)) {
            let (mut cursor, first) = (node.walk(), pending.len());
            let mut has_child = cursor.goto_first_child();
            while has_child {
                match cursor.field_name() {
                    Some("type" | "key" | "right" | "condition") => {}
                    Some("value") if kind != "pair_pattern" => {}
                    _ => pending.push(cursor.node()),
                }
                has_child = cursor.goto_next_sibling();
            }
            pending[first..].reverse();
        }
    }
    names
}

fn javascript<'tree>(node: Node<'tree>, parent_kind: &str, text: &str) -> Construct<'tree> {
    let defining = |kind, field| Construct::defining(kind, node, field);
    let by_value = |field, otherwise| {
        node.child_by_field_name(field).map_or(otherwise, |value| match value.kind() {
            "arrow_function" | "function_expression" | "generator_function" => Function,
            "class" => Type,
            _ if is_loaded(text_of(value, text)) => External,
            _ => otherwise,
        })
    };
    match node.kind() {
        "function_declaration"
        | "generator_function_declaration"
        | "function_expression"
        | "generator_function"
        | "function_signature"
        | "method_definition"
        | "method_signature"
        | "abstract_method_signature" => defining(Function, "name").opening(Local),
        "arrow_function" => defining(Parameter, "parameter").local().opening(Local),
        "class_declaration"
        | "abstract_class_declaration"
        | "class"
        | "interface_declaration"
        | "type_alias_declaration"
        | "enum_declaration" => defining(Type, "name").opening(Member),
        "internal_module" | "module" => defining(Module, "name").opening(Scope::Module),
        "variable_declarator" => defining(by_value("value", Variable), "name"),
        "public_field_definition" => defining(by_value("value", Field), "name"),
        "field_definition" => defining(by_value("value", Field), "property"),
        "property_signature" | "enum_assignment" | "enum_body" => defining(Field, "name"),
        "pair" if by_value("value", Field) == Function => defining(Function, "key"),
        "assignment_expression" => {
            let target = node.child_by_field_name("left");
            match target.map(|target| (target, field_text(target, "object", text))) {
                Some((target, "exports" | "module.exports")) => {
                    Construct::defining(by_value("right", Variable), target, "property")
                }
                Some((target, owner)) if owner.ends_with(".prototype") => Construct {
                    scope: Some(Member),
                    ..Construct::defining(by_value("right", Field), target, "property")
                },
                _ => Construct::default(),
            }
        }
        "formal_parameters" => Construct::parameters(node),
        "required_parameter" | "optional_parameter" if is_parameter_property(node) => {
            Construct { scope: Some(Member), ..defining(Field, "pattern") }
        }
        "for_in_statement" if node.child_by_field_name("kind").is_some() => {
            defining(Variable, "left").local().opening(Local)
        }
        "catch_clause" => defining(Parameter, "parameter").local(),
        "statement_block"
            if matches!(parent_kind, "internal_module" | "module" | "ambient_declaration") =>
        {
            Construct::default()
        }
        "statement_block" | "for_statement" | "switch_body" => Construct::default().opening(Local),
        "object" | "object_type" => Construct::default().opening(Member),
        "export_statement" => Construct::wrapping(node.child_by_field_name("declaration")),
        "lexical_declaration" | "variable_declaration" | "ambient_declaration" => {
            Construct::wrapping_only_child(node)
        }
        _ => Construct::default(),
    }
}

/// Whether a JavaScript expression loads a module, or takes something from one.
fn is_loaded(value: &str) -> bool {
    ["require(", "await import(", "(await import("].iter().any(|start| value.starts_with(start))
}

/// TypeScript's `constructor(private name: string)`.
fn is_parameter_property(parameter: Node<'_>) -> bool {
    let mut cursor = parameter.walk();
    let mut children = parameter.children(&mut cursor);
    children.any(|child| matches!(child.kind(), "accessibility_modifier" | "readonly"))
}

fn python<'tree>(node: Node<'tree>, parent_kind: &str) -> Construct<'tree> {
    let defining = |kind, field| Construct::defining(kind, node, field);
    match node.kind() {
        "function_definition" => defining(Function, "name").opening(Local),
        "class_definition" => defining(Type, "name").opening(Member),
        "type_alias_statement" => {
            // `type Pairs[T] = ...` has its name below its parameters.
            let start = node.child_by_field_name("left");
            Construct::naming(Type, std::iter::successors(start, |part| part.named_child(0)).last())
        }
        "assignment" => defining(Variable, "left"),
        "named_expression" => defining(Variable, "name"),
        "for_statement" | "for_in_clause" => defining(Variable, "left").local(),
        "as_pattern" if parent_kind != "case_pattern" => defining(Variable, "alias").local(),
        "parameters" | "lambda_parameters" => Construct::parameters(node),
        "lambda" => Construct::default().opening(Local),
        "decorated_definition" => Construct::wrapping(node.child_by_field_name("definition")),
        _ => Construct::default(),
    }
}

fn go(node: Node<'_>) -> Construct<'_> {
    let defining = |kind, field| Construct::defining(kind, node, field);
    let declares = || node.children(&mut node.walk()).any(|child| child.kind() == ":=");
    match node.kind() {
        "function_declaration" => defining(Function, "name").opening(Local),
        "method_declaration" => {
            Construct { scope: Some(Member), ..defining(Function, "name").opening(Local) }
        }
        "method_elem" => defining(Function, "name"),
        "func_literal" => Construct::default().opening(Local),
        "type_spec" | "type_alias" => defining(Type, "name").opening(Member),
        "field_declaration" => defining(Field, "name"),
        "const_spec" | "var_spec" => defining(Variable, "name"),
        "short_var_declaration" => defining(Variable, "left"),
        "range_clause" | "receive_statement" if declares() => defining(Variable, "left"),
        "type_switch_statement" => defining(Variable, "alias"),
        "parameter_list" => Construct::parameters(node),
        "type_declaration" | "const_declaration" | "var_declaration" => {
            Construct::wrapping_only_child(node)
        }
        _ => Construct::default(),
    }
}

fn rust<'tree>(node: Node<'tree>, text: &str) -> Construct<'tree> {
    let defining = |kind, field| Construct::defining(kind, node, field);
    match node.kind() {
        "function_item" | "function_signature_item" | "macro_definition" => {
            defining(Function, "name").opening(Local)
        }
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item"
        | "associated_type" => defining(Type, "name").opening(Member),
        "mod_item" => defining(Module, "name").opening(Scope::Module),
        "const_item" | "static_item" => defining(Variable, "name"),
        "field_declaration" | "enum_variant" => defining(Field, "name"),
        "let_declaration" | "let_condition" | "for_expression" | "match_arm" => {
            let mut construct = defining(Variable, "pattern").local();
            // `None` and `LIMIT` are matched, not bound.
            construct.names.retain(|&name| !text_of(name, text).starts_with(char::is_uppercase));
            construct
        }
        "parameters" | "closure_parameters" => Construct::parameters(node),
        "impl_item" => Construct::default().opening(Member),
        "block" | "closure_expression" => Construct::default().opening(Local),
        _ => Construct::default(),
    }
}

/// Elixir defines by calling macros.
fn elixir<'tree>(node: Node<'tree>, text: &str) -> Construct<'tree> {
    let (kind, scope) = match field_text(node, "target", text) {
        "def" | "defp" | "defmacro" | "defmacrop" => (Function, Local),
        "defmodule" | "defprotocol" | "defimpl" => (Module, Scope::Module),
        _ => return Construct::default(),
    };
    let first_argument = node.named_child(1);
    let name = std::iter::successors(first_argument, |part| part.named_child(0)).last();
    Construct::naming(kind, name).opening(scope)
}

/// The grammars agree enough on the names of their nodes to tell functions, types and modules.
fn any_grammar(node: Node<'_>) -> Construct<'_> {
    let is_function = |value: Node<'_>| value.kind() == "function_expression";
    let (kind, scope) = match node.kind() {
        "function_definition"
        | "function_declaration"
        | "function"
        | "local_function_statement"
        | "local_function_declaration"
        | "method_declaration"
        | "method"
        | "singleton_method"
        | "constructor_declaration"
        | "destructor_declaration"
        | "init_declaration"
        | "modifier_definition" => (Function, Local),
        "binding" if node.child_by_field_name("expression").is_some_and(is_function) => {
            (Function, Local)
        }
        "class_declaration"
        | "class_definition"
        | "class"
        | "interface_declaration"
        | "struct_declaration"
        | "record_declaration"
        | "enum_declaration"
        | "enum_definition"
        | "trait_declaration"
        | "trait_definition"
        | "protocol_declaration"
        | "object_declaration"
        | "object_definition"
        | "mixin_declaration"
        | "extension_declaration"
        | "contract_declaration"
        | "library_declaration" => (Type, Member),
        // Without a body, C's `struct point` is a use.
        "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier"
            if node.child_by_field_name("body").is_some() =>
        {
            (Type, Member)
        }
        "namespace_declaration" | "namespace_definition" | "module" => (Module, Scope::Module),
        "variable_declarator" => return Construct::defining(Variable, node, "name"),
        _ => return Construct::default(),
    };
    Construct::naming(kind, declared_name(node)).opening(scope)
}

/// The name of a definition, which some grammars keep in a declarator or a signature.
fn declared_name(mut node: Node<'_>) -> Option<Node<'_>> {
    loop {
        if let Some(name) =
            ["name", "attrpath"].iter().find_map(|field| node.child_by_field_name(field))
        {
            return Some(name);
        }
        let leads_on = |child: &Node<'_>| {
            let endings = ["declarator", "signature", "identifier"];
            endings.iter().any(|ending| child.kind().ends_with(ending))
        };
        let declarator = node.child_by_field_name("declarator");
        node = declarator.or_else(|| node.named_children(&mut node.walk()).find(leads_on))?;
        if !node.kind().ends_with("declarator") && !node.kind().ends_with("signature") {
            return Some(node);
        }
    }
}

/// What to call a node in a path of definitions, where its name is missing or says too little.
pub(super) fn label(node: Node<'_>, language: Language, text: &str) -> Option<String> {
    match (language, node.kind()) {
        (Language::Rust, "impl_item") => {
            let [implemented, target] =
                ["trait", "type"].map(|field| field_text(node, field, text));
            Some(match implemented {
                "" => target.to_owned(),
                _ => format!("{implemented} for {target}"),
            })
        }
        (Language::Go, "method_declaration") => {
            let mut owner = None;
            grammar::walk(node.child_by_field_name("receiver")?, |part, _| {
                owner = owner.or(Some(part).filter(|part| part.kind() == "type_identifier"));
                owner.is_none()
            });
            Some(format!("{}.{}", text_of(owner?, text), field_text(node, "name", text)))
        }
        (Language::Hcl, "block") => {
            let brace =
                node.children(&mut node.walk()).find(|part| part.kind() == "block_start")?;
            Some(text.get(node.start_byte()..brace.start_byte())?.to_owned())
        }
        _ => None,
    }
}
