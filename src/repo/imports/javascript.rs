//! Reads the imports of JavaScript and TypeScript.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::binding::{Binding, BindingKind, Name, Reexport};
use super::javascript_comments;
use super::model::{Outline, Reading, Usage, Written};
use super::tokens::{Tokens, enclosing, name_of, slice, unquote};

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];

pub(super) fn read(root: Node<'_>, text: &str, reading: &mut Reading) {
    let tokens = Tokens::of(root, text);
    let mut comments = tokens.comments.iter().peekable();
    let loaders = loaders(&tokens);
    for index in 0..=tokens.nodes.len() {
        while let Some(&(_, node)) = comments.next_if(|comment| comment.0 == index) {
            let comment = slice(text, node);
            let above =
                (index == 0).then(|| javascript_comments::reference(comment, node.byte_range()));
            let jsdoc =
                reading.reads_jsdoc.then(|| javascript_comments::jsdoc(comment, node.start_byte()));
            for written in above.flatten().into_iter().chain(jsdoc.into_iter().flatten()) {
                reading.add(written, || None);
            }
        }
        match (tokens.text(index), tokens.text(index + 1)) {
            (_, "(") if let Some(written) = loading_call(&tokens, text, index, &loaders) => {
                reading.add(written, || assigned(&tokens, text, index).unwrap_or_default());
            }
            ("Worker" | "SharedWorker", "(") if let Some(written) = worker(&tokens, index) => {
                reading.add(written, || None);
            }
            ("glob", "(" | "<") | ("context", "(") => {
                for written in glob_call(&tokens, index) {
                    reading.add(written, || None);
                }
            }
            _ if matches!(tokens.before(index), "." | "?." | "function") => {}
            ("import" | "export", _) if let Some((written, last)) = declaration(&tokens, index) => {
                reading.add(written, || declared(&tokens, index, last));
            }
            _ => {}
        }
    }
}

/// `import "a"`, and `import` or `export` with `from "a"`; and the index of that string.
fn declaration(tokens: &Tokens<'_>, start: usize) -> Option<(Written, usize)> {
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
    Some((written, index))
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

/// The names that a file gives to what `createRequire` returns.
fn loaders<'a>(tokens: &Tokens<'a>) -> HashSet<&'a str> {
    let calls = (0..tokens.nodes.len()).filter(|&at| tokens.text(at) == "createRequire");
    let name = |at: usize| {
        let start = if tokens.before(at) == "." { at.checked_sub(2)? } else { at };
        let declared = start.checked_sub(2).filter(|_| tokens.before(start) == "=")?;
        let is_whole = enclosing(tokens.nodes[at])
            .find(|node| node.kind() == "call_expression")
            .and_then(|call| call.parent())
            .is_some_and(|parent| parent.kind() == "variable_declarator");
        (is_whole && tokens.text(at + 1) == "(").then(|| tokens.text(declared))
    };
    calls.filter_map(name).collect()
}

/// `require("a")`, `import("a")` and their kin. The token after `last` is the opening bracket.
fn loading_call(
    tokens: &Tokens<'_>,
    text: &str,
    last: usize,
    loaders: &HashSet<&str>,
) -> Option<Written> {
    let is_member = matches!(tokens.before(last), "." | "?.");
    let object = last.checked_sub(2).filter(|_| is_member);
    let start = match (object.map(|at| tokens.text(at)), tokens.text(last)) {
        _ if tokens.before(last) == "function" => return None,
        (None, "import" | "require") => last,
        (None, name) if loaders.contains(name) => last,
        (Some("process"), "getBuiltinModule")
        | (Some("module"), "require")
        | (Some("import"), "defer" | "source") => object?,
        // `createRequire(import.meta.url)("a")`
        (None, ")") => (last.saturating_sub(8)..last).rfind(|&at| {
            tokens.text(at) == "createRequire"
                && tokens.nodes[at]
                    .parent()
                    .is_some_and(|call| call.end_byte() == tokens.nodes[last].end_byte())
        })?,
        _ => return None,
    };
    let is_whole = matches!(tokens.text(last + 3), ")" | "," | "as");
    let mut written = match unquote(tokens.text(last + 2)).filter(|_| is_whole) {
        Some(name) => {
            let end = if tokens.text(last + 3) == ")" { last + 3 } else { last + 2 };
            Written::new(name, tokens.span(start, end))
        }
        // A built-in module is no file, so an unknown one is of no concern.
        None if tokens.text(last) == "getBuiltinModule" => return None,
        None => {
            let call = enclosing(tokens.nodes[last])
                .take(2)
                .find(|node| node.kind() == "call_expression")?;
            let argument = call.child_by_field_name("arguments").and_then(|list| {
                list.named_children(&mut list.walk()).find(|node| node.kind() != "comment")
            });
            let outline = argument.map(|argument| outline(argument, text)).unwrap_or_default();
            Written { outline: Some(outline), ..Written::new("", call.byte_range()) }
        }
    };
    written.site.usage.extend(usage(tokens, start));
    Some(written)
}

/// `new Worker(new URL("./a.ts", import.meta.url))`, which bundlers follow. Other such addresses
/// name data and folders.
fn worker(tokens: &Tokens<'_>, name: usize) -> Option<Written> {
    let spells =
        |from: usize, words: &[&str]| (from..).zip(words).all(|(at, it)| tokens.text(at) == *it);
    let is_worker = tokens.before(name) == "new"
        && spells(name + 2, &["new", "URL", "("])
        && spells(name + 6, &[",", "import", ".", "meta", ".", "url"]);
    let file = unquote(tokens.text(name + 5)).filter(|file| is_worker && file.starts_with('.'))?;
    let mut written = Written::new(file, tokens.span(name + 5, name + 5));
    written.site.usage.extend(Some(Usage::Lazy));
    Some(written)
}

/// What a template, or strings joined by `+`, starts and ends with.
fn outline(argument: Node<'_>, text: &str) -> Outline {
    let edge = |side| {
        let operands = std::iter::successors(Some(argument), |node| {
            let operator = node.child_by_field_name("operator")?;
            node.child_by_field_name(side).filter(|_| operator.kind() == "+")
        });
        let last =
            operands.last().filter(|node| matches!(node.kind(), "string" | "template_string"));
        last.and_then(|literal| unquote(slice(text, literal))).unwrap_or_default()
    };
    let start = edge("left").split("${").next().unwrap_or_default().to_owned();
    Outline { start, end: edge("right").rsplit('}').next().unwrap_or_default().to_owned() }
}

/// `import.meta.glob("./a/*.ts")` and `require.context("./a")`, whose files a bundler picks.
fn glob_call(tokens: &Tokens<'_>, name: usize) -> Vec<Written> {
    let object = name.saturating_sub(2);
    let is_context = match (tokens.text(object), tokens.before(name), tokens.text(name)) {
        ("meta", ".", "glob") if tokens.before(object) == "." => false,
        ("require", ".", "context") => true,
        _ => return Vec::new(),
    };
    let Some(open) = (name..name + 32).find(|&at| tokens.text(at) == "(") else {
        return Vec::new();
    };
    let is_list = tokens.text(open + 1) == "[";
    let items =
        (open + 1 + usize::from(is_list)..).step_by(2).take(if is_list { usize::MAX } else { 1 });
    let globs = items.map_while(|at| Some((at, unquote(tokens.text(at))?)));
    let written = |(at, glob): (usize, &str)| {
        let start = match is_context {
            true => format!("{glob}/"),
            false => glob.split(['*', '?', '{', '[', '(']).next().unwrap_or_default().to_owned(),
        };
        let outline = Outline { start, end: if is_context { "" } else { glob }.to_owned() };
        Written { outline: Some(outline), ..Written::new("", tokens.span(at, at)) }
    };
    globs.filter(|(_, glob)| !glob.starts_with('!')).map(written).collect()
}

fn usage(tokens: &Tokens<'_>, start: usize) -> Option<Usage> {
    let mut around = enclosing(tokens.nodes[start]).map(|node| node.kind());
    if tokens.text(start) != "import" {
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

/// The names that the declaration from the token `start` to the module's name at `last` binds.
fn declared(tokens: &Tokens<'_>, start: usize, last: usize) -> Vec<Binding> {
    let module = tokens.name(last).text;
    let whole =
        |kind, local: Option<usize>| Binding::new(&module, kind, local.map(|at| tokens.name(at)));
    let (mut index, end) = (start + 1, last - 1);
    let is_modifier = matches!(tokens.text(index), "type" | "typeof" | "defer");
    index += usize::from(is_modifier && index + 1 < end && tokens.text(index + 1) != ",");
    let mut bindings = Vec::new();
    while index < end {
        match tokens.text(index) {
            "," | "}" => {}
            "*" if tokens.text(index + 1) == "as" => {
                index += 2;
                bindings.push(whole(BindingKind::Namespace, Some(index)));
            }
            "*" => bindings.push(whole(BindingKind::Glob, None)),
            "{" => {
                while index < end && tokens.text(index) != "}" {
                    let first = index + 1;
                    index = (first..end)
                        .find(|&at| matches!(tokens.text(at), "," | "}"))
                        .unwrap_or(end);
                    bindings.extend(specifier(tokens, &module, first..index));
                }
            }
            _ => bindings.push(whole(BindingKind::Default, Some(index))),
        }
        index += 1;
    }
    if bindings.is_empty() {
        bindings.push(whole(BindingKind::SideEffect, None));
    } else if tokens.text(start) == "export" {
        bindings.iter_mut().for_each(|binding| binding.reexport = Reexport::Only);
    }
    bindings
}

/// `a` or `a as b`, perhaps after `type`, which may also be a name.
fn specifier(tokens: &Tokens<'_>, module: &str, range: Range<usize>) -> Option<Binding> {
    let imported = match range.len() {
        1 | 3 => range.start,
        2 | 4 => range.start + 1,
        _ => return None,
    };
    Some(member(module, tokens.name(imported), tokens.name(range.end - 1)))
}

fn member(module: &str, imported: Name, local: Name) -> Binding {
    match imported.text.as_str() {
        "default" => Binding::new(module, BindingKind::Default, Some(local)),
        _ => Binding::named(module, imported, Some(local)),
    }
}

/// The names that are declared with the value of the `require` or awaited `import()` at `start`.
fn assigned(tokens: &Tokens<'_>, text: &str, start: usize) -> Option<Vec<Binding>> {
    let module =
        unquote(tokens.text(start + 2)).filter(|_| matches!(tokens.text(start + 3), ")" | ","))?;
    let whole = |local| Binding::new(module, BindingKind::Namespace, Some(local));
    if start >= 3
        && tokens.before(start) == "="
        && matches!(tokens.text(start - 3), "import" | "type")
        && tokens.text(start) == "require"
    {
        return Some(vec![whole(tokens.name(start - 2))]);
    }
    let mut around =
        enclosing(tokens.nodes[start]).skip_while(|node| node.kind() != "call_expression").skip(1);
    let (mut is_module, mut property) =
        (tokens.text(start) != "import" && tokens.text(start) != "defer", None);
    let pattern = loop {
        let node = around.next()?;
        match node.kind() {
            "await_expression" => is_module = true,
            "parenthesized_expression" | "as_expression" => {}
            "member_expression" if is_module && property.is_none() => {
                property = Some(name_of(text, node.child_by_field_name("property")?));
            }
            "member_expression" if !is_module => break then_parameter(node, text)?,
            "expression_statement" if property.is_none() => {
                return Some(vec![Binding::new(module, BindingKind::SideEffect, None)]);
            }
            "variable_declarator" if is_module => break node.child_by_field_name("name")?,
            _ => return None,
        }
    };
    match (pattern.kind(), property) {
        ("identifier", None) => Some(vec![whole(name_of(text, pattern))]),
        ("identifier", Some(property)) => {
            Some(vec![member(module, property, name_of(text, pattern))])
        }
        ("object_pattern", None) => {
            let mut cursor = pattern.walk();
            let entries = pattern.named_children(&mut cursor);
            Some(entries.filter_map(|entry| destructured(module, text, entry)).collect())
        }
        _ => None,
    }
}

/// The first parameter of the callback, where `member` is the `.then` of a promise.
fn then_parameter<'a>(member: Node<'a>, text: &str) -> Option<Node<'a>> {
    member.child_by_field_name("property").filter(|name| slice(text, *name) == "then")?;
    let callback = member.parent()?.child_by_field_name("arguments")?.named_child(0)?;
    let first = || callback.child_by_field_name("parameters")?.named_child(0);
    let parameter = callback.child_by_field_name("parameter").or_else(first)?;
    Some(parameter.child_by_field_name("pattern").unwrap_or(parameter))
}

/// `a` or `a: b`, perhaps with a default value.
fn destructured(module: &str, text: &str, entry: Node<'_>) -> Option<Binding> {
    let local = entry.child_by_field_name("value").unwrap_or(entry);
    let local = local.child_by_field_name("left").unwrap_or(local);
    let key = entry.child_by_field_name("key").unwrap_or(local);
    let is_plain = matches!(local.kind(), "identifier" | "shorthand_property_identifier_pattern")
        && key.kind() != "computed_property_name";
    let imported = unquote(slice(text, key)).unwrap_or(slice(text, key));
    is_plain.then(|| member(module, Name::new(imported, key.byte_range()), name_of(text, local)))
}
