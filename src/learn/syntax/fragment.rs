//! Puts a piece of code where its grammar reads it as it was read in its file.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::parse::grammar::{self, Language};

const PARSE_TIME: Duration = Duration::from_secs(10);

/// `§` stands for the piece. The other names are such as `gc/overfit` does not take for locals.
fn contexts(language: Language) -> &'static [&'static str] {
    match language {
        Language::Python => {
            &["§", "f(§)", "_: §", "{§}", "§\ndef main(): ...", "try: ...\n§", "def main(§): ..."]
        }
        Language::JavaScript | Language::TypeScript | Language::Tsx => &[
            "§",
            "f(§)",
            "f({ § })",
            "let _: §",
            "class C { § }",
            "interface I { § }",
            "<A § />",
            "function main(§) {}",
            "§ class C {}",
            "try {} §",
        ],
        Language::Rust => &[
            "§",
            "fn main() { § }",
            "fn main() { f(§) }",
            "type T = §;",
            "fn main() { S { § } }",
            "struct S { § }",
            "fn main(§) {}",
            "§ fn main() {}",
            "fn main() { match self { § } }",
        ],
        Language::Go => &[
            "func main() {\n\t§\n}",
            "§",
            "var _ §",
            "var _ = T{§}",
            "import §",
            "type T struct { § }",
            "func main(§) {}",
        ],
        Language::Php => &["§", "<?php §", "<?php §;"],
        _ => &["§", "§;", "void main() { §; }", "class C { void main() { §; } }", "class C { § }"],
    }
}

/// The first context in which `text` is a whole node of this kind, and the first of its kind.
pub(crate) fn context_for(language: Language, text: &str, kind: &str) -> Option<&'static str> {
    contexts(language).iter().copied().find(|context| {
        let start = context.find('§').unwrap_or(0);
        let whole = context.replacen('§', text, 1);
        let Some(ast) = grammar::parse(language, &whole, Instant::now() + PARSE_TIME) else {
            return false;
        };
        let mut is_found = false;
        grammar::walk(grammar::root_node(&ast), |node, _| {
            let end = start + text.len();
            is_found |= node.kind() == kind
                && node.start_byte() == start
                && (end..=end + 1).contains(&node.end_byte());
            !is_found
        });
        is_found && grammar::first_error(&ast).is_none()
    })
}

/// The value of `pattern` in a rule, for a pattern whose node is of this kind.
pub(crate) fn pattern(language: Language, text: &str, kind: &str) -> Option<Value> {
    let context = context_for(language, &text.replace('$', "v"), kind)?;
    // The matcher itself reads a call in Go as a call.
    Some(match context == "§" || (language == Language::Go && kind == "call_expression") {
        true => text.into(),
        false => {
            let context = context.replace("{\n\t§\n}", "{ § }").replacen('§', text, 1);
            json!({"context": context, "selector": kind})
        }
    })
}
