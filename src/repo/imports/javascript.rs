//! Reads the imports of JavaScript and TypeScript.

use tree_sitter::Node;

use super::tokens::{Tokens, enclosing, unquote};
use super::{Usage, Written};

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];

pub(super) fn read(root: Node<'_>, text: &str) -> Vec<Written> {
    let tokens = Tokens::of(root, text);
    let import_at = |index| match (tokens.text(index), tokens.text(index + 1)) {
        _ if matches!(tokens.before(index), "." | "?." | "function") => None,
        ("import" | "require", "(") => call(&tokens, index),
        ("import" | "export", _) => declaration(&tokens, index),
        _ => None,
    };
    (0..tokens.nodes.len()).filter_map(import_at).collect()
}

/// `import "a"`, and `import` or `export` with `from "a"`.
fn declaration(tokens: &Tokens<'_>, start: usize) -> Option<Written> {
    let mut index = start + 1;
    let mut in_braces = false;
    let name = loop {
        let token = tokens.text(index);
        match unquote(token) {
            Some(name) if !in_braces && matches!(tokens.before(index), "from" | "import") => {
                break name;
            }
            Some(_) if in_braces || tokens.before(index) == "as" => {}
            _ if matches!(token, "{" | "}") && in_braces == (token == "}") => in_braces ^= true,
            _ if !in_braces && matches!(token, "import" | "export") => return None,
            _ if matches!(token, "," | "*") || token.starts_with(starts_name) => {}
            _ => return None,
        }
        index += 1;
    };
    let mut written = Written::new(name, tokens.span(start, index));
    let clause: Vec<_> = (start + 1..index - 1).map(|index| tokens.text(index)).collect();
    written.site.usage.extend(takes_only_types(&clause).then_some(Usage::Types));
    Some(written)
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_' || c == '$'
}

/// `clause` is what stands before `from`. `type` may also be the name of a value.
fn takes_only_types(clause: &[&str]) -> bool {
    match clause {
        ["type", next, ..] => *next != ",",
        ["{", specifiers @ .., "}"] => {
            let mut each = specifiers.split(|token| *token == ",").filter(|one| !one.is_empty());
            !specifiers.is_empty()
                && each.all(|one| matches!(one, ["type", _] | ["type", _, "as", _]))
        }
        _ => false,
    }
}

/// `require("a")` and `import("a")`.
fn call(tokens: &Tokens<'_>, start: usize) -> Option<Written> {
    let callee = tokens.nodes[start];
    let is_whole = matches!(tokens.text(start + 3), ")" | ",");
    let Some(name) = unquote(tokens.text(start + 2)).filter(|_| is_whole) else {
        let call = enclosing(callee).take(2).find(|node| node.kind() == "call_expression")?;
        let mut computed = Written::new("", call.byte_range());
        computed.site.usage.extend(usage(tokens, start));
        return Some(computed);
    };
    let last = if tokens.text(start + 3) == ")" { start + 3 } else { start + 2 };
    let mut written = Written::new(name, tokens.span(start, last));
    written.site.usage.extend(usage(tokens, start));
    Some(written)
}

fn usage(tokens: &Tokens<'_>, start: usize) -> Option<Usage> {
    let mut around = enclosing(tokens.nodes[start]).map(|node| node.kind());
    if tokens.text(start) == "require" {
        if start >= 4 && [start - 4, start - 3].map(|at| tokens.text(at)) == ["import", "type"] {
            return Some(Usage::Types);
        }
        return around.any(|kind| FUNCTIONS.contains(&kind)).then_some(Usage::Lazy);
    }
    let context =
        around.find(|kind| !matches!(*kind, "import" | "call_expression" | "member_expression"));
    let is_type = tokens.before(start) == "typeof"
        || context.is_some_and(|kind| {
            kind.starts_with("type_")
                || kind.ends_with("_type")
                || matches!(kind, "as_expression" | "satisfies_expression" | "constraint")
                    && matches!(tokens.before(start), "as" | "satisfies" | "extends")
        });
    Some(if is_type { Usage::Types } else { Usage::Lazy })
}
