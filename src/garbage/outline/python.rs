//! The top of a Python file.

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::effect::Effect;
use super::{Found, Kind, Outline, Reach};
use crate::garbage::tokens::{children, is_docstring, text_of};
use crate::source::words::is_listed;

/// What frameworks take from a module by these names.
const CONVENTIONS: &str = "main handler lambda_handler application app urlpatterns app_name \
    Command Migration upgrade downgrade setup register";

pub(super) fn read<'a>(
    whole: Node<'a>,
    text: &str,
    outline: &mut Outline,
    all: &mut Vec<Found<'a>>,
) {
    let node = whole.child_by_field_name("definition").unwrap_or(whole);
    let mut decorators = if node == whole { Vec::new() } else { children(whole) };
    decorators.retain(|child| child.kind() == "decorator");
    let new = |name: Node<'a>, kind| {
        let written = text_of(name, text);
        let reach = if written.starts_with('_') { Reach::Private } else { Reach::Public };
        let is_fixed = written.ends_with("__")
            || written.starts_with("pytest_")
            || is_listed(CONVENTIONS, written)
            || !decorators.iter().all(|decorator| only_wraps(text_of(*decorator, text)));
        Found { is_fixed, head: decorators.clone(), ..Found::new(name, whole, kind, reach) }
    };
    let name = node.child_by_field_name("name");
    match node.kind() {
        "function_definition" => {
            all.extend(name.map(|name| new(name, Kind::Function).with_function(node)))
        }
        "class_definition" => {
            let bases = node.child_by_field_name("superclasses").map(children).unwrap_or_default();
            let may_register = !bases.iter().all(|base| is_plain_base(text_of(*base, text)));
            let found = name.map(|name| new(name, Kind::Type));
            all.extend(found.map(|it| Found { is_fixed: it.is_fixed || may_register, ..it }));
        }
        "expression_statement" if !is_docstring(node) => {
            let Some(inner) = node.child(0) else { return };
            let field = |name| inner.child_by_field_name(name);
            outline.is_program |= inner.kind() == "call";
            if inner.kind() == "assignment"
                && let Some(name) = field("left").filter(|left| left.kind() == "identifier")
                && let Some(value) = field("right")
            {
                let is_constant = !text_of(name, text).contains(char::is_lowercase);
                let least = match value.kind() {
                    "assignment" => Effect::Unknown,
                    "none" | "true" | "false" => Effect::Object,
                    _ if is_constant => Effect::Value,
                    _ => Effect::Object,
                };
                let effect = Effect::of(value, text, effect_of).max(least);
                all.push(effect.variable(new(name, Kind::Variable), value));
            }
        }
        "if_statement" => {
            let condition = node.child_by_field_name("condition");
            outline.is_program |=
                condition.is_some_and(|it| text_of(it, text).contains("__main__"));
        }
        "for_statement" | "while_statement" | "with_statement" => outline.is_program = true,
        _ => {}
    }
}

pub(super) fn reflects(text: &str) -> bool {
    ["globals()", "sys.modules[__name__]"].iter().any(|way| text.contains(way))
}

/// Whether a decorator is known to register nothing.
fn only_wraps(decorator: &str) -> bool {
    regex_is_match!(
        r"(?x-u)\A@(?:(?:functools|contextlib|dataclasses|typing)\.)?
        (?:cache|lru_cache|(?:async)?contextmanager|dataclass|final|runtime_checkable|total_ordering)\b",
        decorator
    )
}

/// Whether a base class is known to keep no list of its subclasses.
fn is_plain_base(base: &str) -> bool {
    regex_is_match!(
        r"(?x-u)\A(?:\w+\.)*
        (?:\w*(?:Error|Exception|Warning|Enum)|object|str|int|ABC|BaseModel|Struct|TypedDict
            |NamedTuple|Protocol|Generic|total\s*=\s*\w+)(?:\[|\z)",
        base
    )
}

fn effect_of(callee: &str) -> Effect {
    match callee {
        "re.compile" | "frozenset" | "tuple" | "timedelta" | "TypeVar" | "ParamSpec" => {
            Effect::Value
        }
        _ if regex_is_match!(
            r"(?x-u)\A(?:\w+\.)*(?:getLogger|get_logger|NewType|Path|set|dict|list
                |object|int|float|str|getenv|dedent|Lock|RLock|ContextVar|TypeAdapter)\z
            | \.(?:strip|join|format|resolve)\z",
            callee
        ) =>
        {
            Effect::Object
        }
        _ => Effect::Unknown,
    }
}
