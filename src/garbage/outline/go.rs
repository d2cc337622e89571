//! The top of a Go file.

use tree_sitter::Node;

use super::effect::Effect;
use super::{Found, Kind, Outline, Reach};
use crate::garbage::tokens::{children, text_of};
use crate::source::words::has_word;

pub(super) fn read<'a>(
    node: Node<'a>,
    text: &str,
    outline: &mut Outline,
    all: &mut Vec<Found<'a>>,
) {
    match node.kind() {
        "package_clause" => {
            let name = node.named_child(0).map_or("", |name| text_of(name, text));
            name.clone_into(&mut outline.heading);
            outline.is_program = name == "main";
            let above = &text[..node.start_byte()];
            outline.is_conditional = above.contains("//go:build") || above.contains("// +build");
        }
        "function_declaration" if let Some(name) = node.child_by_field_name("name") => {
            let found = new(name, node, Kind::Function, text).with_function(node);
            let is_fixed = found.is_fixed
                || found.body.is_none()
                || matches!(text_of(name, text), "main" | "init");
            all.push(Found { is_fixed, ..found });
        }
        "type_declaration" | "const_declaration" | "var_declaration" => {
            let specs = children(node).into_iter();
            let specs = specs
                .flat_map(|it| if it.kind() == "var_spec_list" { children(it) } else { vec![it] });
            let specs: Vec<_> = specs.collect();
            // Its place in the list gives each its value.
            let is_counted =
                node.kind() == "const_declaration" && has_word(text_of(node, text), "iota");
            for &spec in &specs {
                let whole = if specs.len() == 1 { node } else { spec };
                read_spec(spec, whole, is_counted, text, all);
            }
        }
        _ => {}
    }
}

fn new<'a>(name: Node<'a>, whole: Node<'a>, kind: Kind, text: &str) -> Found<'a> {
    let written = text_of(name, text);
    let reach =
        if written.starts_with(char::is_uppercase) { Reach::Public } else { Reach::Private };
    // A directive speaks to the compiler, the linker or a generator.
    let above = &text[super::start_of(whole, text)..whole.start_byte()];
    let is_fixed =
        written == "_" || ["//go:", "//export", "// +"].iter().any(|it| above.contains(it));
    Found { is_fixed, ..Found::new(name, whole, kind, reach) }
}

fn read_spec<'a>(
    spec: Node<'a>,
    whole: Node<'a>,
    is_counted: bool,
    text: &str,
    all: &mut Vec<Found<'a>>,
) {
    let mut names: Vec<_> = spec.children_by_field_name("name", &mut spec.walk()).collect();
    names.retain(Node::is_named);
    let (written_type, value) =
        (spec.child_by_field_name("type"), spec.child_by_field_name("value"));
    for &name in &names {
        let mut found = new(name, whole, Kind::Variable, text);
        found.is_fixed |= names.len() > 1 || is_counted;
        found.head.extend(written_type);
        all.push(match (spec.kind(), value) {
            ("const_spec", Some(value)) if !found.is_fixed => {
                // One of the values of a type, which the list is there to name in full.
                let is_variant = written_type.is_some() && whole == spec;
                Found { is_fixed: is_variant, ..Effect::Value.variable(found, value) }
            }
            ("const_spec", _) => Found { is_fixed: true, ..found },
            ("var_spec", Some(value)) => {
                let is_pattern = text_of(value, text).starts_with("regexp.MustCompile(");
                let least = if is_pattern { Effect::Value } else { Effect::Object };
                Effect::of(value, text, effect_of).max(least).variable(found, value)
            }
            ("var_spec", None) => found,
            _ => Found { kind: Kind::Type, ..found },
        });
    }
}

fn effect_of(callee: &str) -> Effect {
    match callee {
        "regexp.MustCompile" => Effect::Value,
        "errors.New" | "fmt.Errorf" | "fmt.Sprintf" | "make" | "new" => Effect::Object,
        _ => Effect::Unknown,
    }
}
