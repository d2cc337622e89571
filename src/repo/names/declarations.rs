//! Where the names that a node declares can be seen, language by language.

use tree_sitter::Node;

use super::route::Space;
use crate::repo::imports::Family;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    /// The file, or an inline module of Rust.
    Module,
    Function,
    /// The body of a Python class.
    Class,
    Plain,
}

#[derive(Clone)]
pub(super) enum Reach {
    /// The innermost block.
    Block,
    /// The rest of it, from this offset.
    After(usize),
    /// The innermost block that is not a plain one.
    Function,
    Within(Span),
}

/// The kind of block that `node` is.
pub(super) fn block(node: Node<'_>, parent: Node<'_>, family: Family) -> Option<BlockKind> {
    use BlockKind::{Class, Function, Module, Plain};
    let is_body = || parent.child_by_field_name("body") == Some(node);
    Some(match (family, node.kind(), parent.kind()) {
        (Family::JavaScript, "statement_block", outer) => {
            let words = ["function", "method", "module", "static"];
            if words.iter().any(|word| outer.contains(word)) { Function } else { Plain }
        }
        (Family::JavaScript, "for_statement" | "for_in_statement", _) => Plain,
        (Family::JavaScript, "switch_body" | "catch_clause", _) => Plain,
        (Family::Python, "block", "function_definition") => Function,
        (Family::Python, "block", "class_definition") => Class,
        (Family::Python, _, "lambda") if is_body() => Function,
        (Family::Python, "generator_expression", _) | (_, "block", _) => Plain,
        (Family::Python, kind, _) if kind.ends_with("_comprehension") => Plain,
        (Family::Go, "if_statement" | "for_statement", _) => Plain,
        (Family::Go, kind, _) if kind.ends_with("_case") || kind.contains("_switch_") => Plain,
        (Family::Rust, "declaration_list", "mod_item") => Module,
        _ => return None,
    })
}

/// The reach of the names that `node` defines; `None` for members, which no bare name reaches.
pub(super) fn reach(node: Node<'_>, above: &[Node<'_>], family: Family) -> Option<(Reach, Space)> {
    let parent = *above.last()?;
    let body =
        |holder: Node<'_>| Some(Reach::Within(holder.child_by_field_name("body")?.byte_range()));
    match family {
        Family::JavaScript => javascript(node, parent),
        Family::Python => Some(match node.kind() {
            "parameters" | "lambda_parameters" => (body(parent)?, Space::Any),
            "for_in_clause" => (Reach::Block, Space::Any),
            _ => (Reach::Function, Space::Any),
        }),
        Family::Go => {
            let reach = match node.kind() {
                "function_declaration" | "type_spec" | "type_alias" => Reach::Block,
                "const_spec" | "var_spec" if !above.iter().any(|node| node.kind() == "block") => {
                    Reach::Block
                }
                "parameter_list" => body(parent)?,
                "type_switch_statement" => {
                    Reach::After(node.child_by_field_name("value")?.end_byte())
                }
                "method_declaration" | "method_elem" | "field_declaration" => return None,
                _ => Reach::After(node.end_byte()),
            };
            Some((reach, Space::Any))
        }
        Family::Rust => match node.kind() {
            "for_expression" => Some((body(node)?, Space::Value)),
            _ => rust(node, above),
        },
    }
}

fn javascript(node: Node<'_>, parent: Node<'_>) -> Option<(Reach, Space)> {
    let is_var = || node.child_by_field_name("kind").is_some_and(|kind| kind.kind() == "var");
    Some(match node.kind() {
        "function_expression" | "generator_function" | "arrow_function" | "class" => {
            (Reach::Within(node.byte_range()), Space::Value)
        }
        "formal_parameters" => (Reach::Within(node.start_byte()..parent.end_byte()), Space::Value),
        "variable_declarator" if parent.kind() == "variable_declaration" => {
            (Reach::Function, Space::Value)
        }
        "for_in_statement" if is_var() => (Reach::Function, Space::Value),
        "variable_declarator"
        | "for_in_statement"
        | "catch_clause"
        | "function_declaration"
        | "generator_function_declaration"
        | "function_signature" => (Reach::Block, Space::Value),
        "interface_declaration" | "type_alias_declaration" => (Reach::Block, Space::Type),
        "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration"
        | "internal_module"
        | "module" => (Reach::Block, Space::Any),
        _ => return None,
    })
}

fn rust(node: Node<'_>, above: &[Node<'_>]) -> Option<(Reach, Space)> {
    let rest_of = |end: usize| (Reach::Within(node.end_byte()..end), Space::Value);
    if matches!(above, [.., owner, _] if matches!(owner.kind(), "impl_item" | "trait_item"))
        && above.last()?.kind() == "declaration_list"
    {
        return None;
    }
    Some(match node.kind() {
        "function_item" | "function_signature_item" | "const_item" | "static_item" => {
            (Reach::Block, Space::Value)
        }
        "macro_definition" => (Reach::Block, Space::Macro),
        "struct_item" => (Reach::Block, Space::Any),
        "enum_item" | "union_item" | "trait_item" | "type_item" | "mod_item" => {
            (Reach::Block, Space::Type)
        }
        "let_declaration" => rest_of(above.last()?.end_byte()),
        "let_condition" => {
            let is_around =
                |node: &&Node<'_>| !matches!(node.kind(), "let_chain" | "match_pattern");
            let holder = above.iter().rfind(is_around)?;
            rest_of(holder.child_by_field_name("consequence").unwrap_or(*holder).end_byte())
        }
        "match_arm" => (Reach::Within(node.byte_range()), Space::Value),
        "parameters" | "closure_parameters" => rest_of(above.last()?.end_byte()),
        _ => return None,
    })
}

/// The names that `node` binds though they are no definitions: type parameters, and what Python's
/// `except` and `case` capture.
pub(super) fn captured<'tree>(
    node: Node<'tree>,
    above: &[Node<'tree>],
    family: Family,
) -> Option<(Vec<Node<'tree>>, Reach, Space)> {
    let [.., holder, parent] = above else { return None };
    let field = |name| node.children_by_field_name(name, &mut node.walk()).collect();
    let in_function = |names| (names, Reach::Function, Space::Any);
    let only_child = || node.named_child(0).filter(|_| node.named_child_count() == 1);
    Some(match (family, node.kind()) {
        (Family::Python, "except_clause") => in_function(field("alias")),
        (Family::Python, "dotted_name") if parent.kind() != "class_pattern" => {
            in_function(vec![only_child()?])
        }
        (Family::Python, "splat_pattern") => in_function(vec![only_child()?]),
        (Family::Python, "type_parameter") => {
            // The same kind of node holds the arguments in `list[T]`.
            let owner = match (parent.kind(), above) {
                ("generic_type", [.., alias, _, _]) => Some(alias).filter(|alias| {
                    alias.kind() == "type_alias_statement" && alias.named_child(0) == Some(*holder)
                })?,
                _ => parent,
            };
            let name = |parameter: Node<'tree>| {
                let mut firsts = std::iter::successors(Some(parameter), |node| node.named_child(0));
                firsts.find(|node| node.kind() == "identifier")
            };
            let names = node.named_children(&mut node.walk()).filter_map(name).collect();
            (names, Reach::Within(node.start_byte()..owner.end_byte()), Space::Any)
        }
        (Family::Python, _) => return None,
        (Family::JavaScript, "mapped_type_clause") => (
            field("name"),
            Reach::Within(node.child_by_field_name("type")?.end_byte()..parent.end_byte()),
            Space::Type,
        ),
        (Family::JavaScript, "infer_type") => {
            let branch = |node: &Node<'tree>| {
                node.child_by_field_name("consequence")
                    .filter(|_| node.kind() == "conditional_type")
            };
            let mut branches = above.iter().rev().filter_map(branch);
            let branch = branches.find(|branch| branch.start_byte() >= node.end_byte())?;
            (vec![node.named_child(0)?], Reach::Within(branch.byte_range()), Space::Type)
        }
        // A receiver names the parameters of its type anew: `func (l *List[T]) Len()`.
        (Family::Go, "type_arguments") => {
            let mut around =
                above.iter().rev().skip(1).filter(|node| node.kind() != "pointer_type");
            let (list, method) = (around.nth(1)?, around.next()?);
            if method.child_by_field_name("receiver") != Some(*list) {
                return None;
            }
            let names = node
                .named_children(&mut node.walk())
                .filter_map(|argument| argument.named_child(0))
                .collect();
            (names, Reach::Within(node.start_byte()..method.end_byte()), Space::Type)
        }
        (Family::Rust, "const_parameter") => {
            (field("name"), Reach::Within(holder.byte_range()), Space::Any)
        }
        (_, "type_parameter" | "type_parameter_declaration") => {
            (field("name"), Reach::Within(holder.byte_range()), Space::Type)
        }
        _ => return None,
    })
}

/// Whether no name below a node of this kind is a use.
pub(super) fn holds_no_use(kind: &str) -> bool {
    matches!(
        kind,
        "import_statement"
            | "import_from_statement"
            | "future_import_statement"
            | "global_statement"
            | "nonlocal_statement"
            | "import_declaration"
            | "package_clause"
            | "export_clause"
            | "namespace_export"
            | "jsx_closing_element"
            | "use_declaration"
            | "extern_crate_declaration"
            | "visibility_modifier"
            | "token_tree_pattern"
            | "lifetime"
            | "label"
    )
}
