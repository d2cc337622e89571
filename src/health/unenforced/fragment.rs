//! Reads a code span with a language's grammar, and gives the rule that finds its like.
//!
//! A span such as `as any` or `except Exception:` is no whole program. It is put into each of a
//! few hosts. Where the result parses, the node around the span says what to look for.

use std::time::Instant;

use lazy_regex::{regex, regex_captures, regex_is_match, regex_replace_all};
use serde_json::{Value, json};
use tree_sitter::Node;

use crate::matcher::Limits;
use crate::parse::grammar::{self, Language};
use crate::repo::imports::Family;
use crate::source::Span;
use crate::source::words::{self, is_among};

const MAX_LEN: usize = 80;
/// Stands for the span in a host.
const HOLE: &str = "§";
/// Keywords that guidance means as commands or plain words, or that no program can do without.
const NO_KEYWORDS: &str = "go import export use package from in is not and or for if return new \
    string number boolean async await static default print exec true false self super crate";
/// What guidance writes for any value at all.
const STAND_INS: &str = "a x obj object foo arr array list str value self this cmd result option";
const EXTENSIONS: &str = "json md ts tsx js jsx mjs py rs go toml yaml yml lock txt sh html css";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fragment {
    pub(crate) form: Form,
    /// Rule objects, of which a use matches one.
    pub(super) rules: Vec<Value>,
    /// A whole program with a use.
    pub(super) example: String,
    /// As the catalogues of linters spell it: `$A.unwrap()`.
    pub(crate) spelling: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The language's own keywords and operators, and nothing else.
    Keywords,
    /// A method that the language gives to its own types.
    Standard,
    /// A comment that a tool of the language obeys.
    Directive,
    /// Any other comment, or an attribute.
    Remark,
    /// Code with names, which only its uses show to be meant.
    Named,
}

impl Fragment {
    /// Whether the span means this even if nothing uses it.
    pub(super) fn is_sure(&self) -> bool {
        matches!(self.form, Form::Keywords | Form::Standard | Form::Directive)
    }

    /// Whether the language's grammar has every kind of node that the rules name.
    pub(super) fn fits(&self, language: Language) -> bool {
        let is_whole = parsed(language, &self.example, &(0..0), |_| Some(())).is_some();
        let rules = json!(self.rules).to_string();
        let has = |kind: &str| grammar::has_kind(language, kind);
        is_whole && regex!(r#""kind":"(\w+)""#).captures_iter(&rules).all(|it| has(&it[1]))
    }
}

/// The ways to read `written` as code of `family`.
pub(super) fn read(family: Family, written: &str) -> Vec<Fragment> {
    if written.len() > MAX_LEN || written.contains(HOLE) || written.contains('\n') {
        return Vec::new();
    }
    let marked = comment(family, written).or_else(|| attribute(family, written));
    if let Some(fragment) = marked.or_else(|| element(family, written)) {
        return vec![fragment];
    }
    let written = match (family, written.trim_end_matches(';')) {
        (Family::Go, "init()") => "func init()",
        (Family::Python, it) if regex_is_match!(r"^from \S+ import \*$", it) => "import *",
        (_, it) => it,
    };
    match code(family, written) {
        Some(fragment) => vec![fragment],
        None => calls(family, written),
    }
}

fn hosts(family: Family) -> &'static str {
    match family {
        Family::JavaScript => {
            "let a: §;|a §;|a § b;|§;|§ a;|§ a = b;|§ A {}|§ a() {}|a = § () {};|§ (a) {}|\
             if (a) {} § {}|try {} §|§ {} finally {}|§ from 'a';|§ as a from 'a';|§ a from 'a';|\
             a = { § };|§\nclass A {}|class A { § a = b; }"
        }
        Family::Python => {
            "a: § = b|a(§)|§|§ a|a § b|from a §|a = § a: b|§\ndef a(): pass|\
             try:\n    pass\n§:\n    pass"
        }
        Family::Go => "var a §|§|§ a|§ a()|§ a int|§ a {}|§ {}|if a {} § {}|}\n§ {",
        Family::Rust => {
            "let a: § = b;|§;|§();|§ {};|a § B;|§ fn a() {}|§ impl A for B {}|§ A {}|§ A: B = b;"
        }
    }
}

pub(super) fn language(family: Family) -> Language {
    match family {
        Family::JavaScript => Language::TypeScript,
        Family::Python => Language::Python,
        Family::Go => Language::Go,
        Family::Rust => Language::Rust,
    }
}

/// The program that has `text` in the hole of `host`, and where.
pub(super) fn program(family: Family, host: &str, text: &str) -> (String, Span) {
    let host = match family {
        Family::Go => format!("package a\n\nfunc run() {{\n{host}\n}}\n"),
        Family::Rust => format!("fn run() {{ {host} }}"),
        Family::JavaScript | Family::Python => host.to_owned(),
    };
    let start = host.find(HOLE).unwrap_or_default();
    (host.replacen(HOLE, text, 1), start..start + text.len())
}

/// What `read` makes of the smallest node around `span`, if all of `program` parses.
fn parsed<T>(
    language: Language,
    program: &str,
    span: &Span,
    read: impl FnOnce(Node<'_>) -> Option<T>,
) -> Option<T> {
    let ast = grammar::parse(language, program, Instant::now() + Limits::default().time_per_file)?;
    let root = Some(grammar::root_node(&ast)).filter(|root| !root.has_error())?;
    read(root.named_descendant_for_byte_range(span.start, span.end)?)
}

/// A regex for the tokens of `text`, however they are spaced. `T` and `...` stand for anything.
fn tokens(family: Family, text: &str) -> String {
    let is_word = |token: &str| token.bytes().all(words::is_word_byte);
    let (mut all, mut last) = (String::new(), None::<regex::Match<'_>>);
    for token in regex!(r"\.\.\.|\w+|\S").find_iter(text) {
        let now = token.as_str();
        all += match last {
            Some(last) if is_word(last.as_str()) && is_word(now) => r"\s+",
            Some(last) if last.end() < token.start() => r"\s*",
            Some(last) if [last.as_str(), now].iter().any(|it| "{},=:".contains(it)) => r"\s*",
            _ => "",
        };
        all += &match now {
            _ if regex_is_match!(r"^(?:[A-Z]|\.\.\.|…)$", now) => ".+".to_owned(),
            _ if family == Family::Rust && regex_is_match!(r"^[A-Z]", now) => {
                format!(r"(?:\w+::)*{now}")
            }
            "\"" | "'" => "[\"']".to_owned(),
            _ => regex::escape(now),
        };
        last = Some(token);
    }
    all + if last.is_some_and(|last| is_word(last.as_str())) { r"\b" } else { "" }
}

fn comment(family: Family, written: &str) -> Option<Fragment> {
    let (marks, mark, kind) = match family {
        Family::Python => ("#", "#", "comment"),
        Family::Rust => ("//", "//", "line_comment"),
        Family::JavaScript | Family::Go => (r"(?://|/\*+)", "//", "comment"),
    };
    let (_, own_mark, text) = regex_captures!(r"^(//|/\*|#)? ?(@?\w.*?)(?: ?\*/)?$", written)?;
    let is_directive = match family {
        Family::JavaScript => regex_is_match!(r"^(?:@ts-[a-z]|[a-z]+-(?:disable|ignore)\b)", text),
        Family::Python => regex_is_match!(r"^(?:noqa|nosec|\w+: ?(?:ignore|disable|no ))", text),
        Family::Go => text.starts_with("nolint"),
        Family::Rust => false,
    };
    let is_marked = !own_mark.is_empty() && (own_mark == "#") == (mark == "#");
    (is_directive || is_marked).then_some(())?;
    let text = if text.starts_with("ts-") { format!("@{text}") } else { text.to_owned() };
    let spelling = format!("{mark} {text}");
    Some(Fragment {
        form: if is_directive { Form::Directive } else { Form::Remark },
        rules: vec![
            json!({"kind": kind, "regex": format!(r"{marks}\s*{}", tokens(family, &text))}),
        ],
        example: program(family, "§\n", &spelling).0,
        spelling,
    })
}

/// Rust's attributes hold tokens, which the grammar does not read. What is named may stand in a list.
fn attribute(family: Family, written: &str) -> Option<Fragment> {
    let (_, inner, name, argument) =
        regex_captures!(r"^#(!?)\[([\w:]+)(?:\(([\w:]*)(?:\.\.\.?|…|\*)?\))?\]$", written)
            .filter(|_| family == Family::Rust)?;
    let held = match argument {
        "" => String::new(),
        _ if argument.ends_with(':') => format!(r"\([^)]*\b{argument}"),
        _ => format!(r"\([^)]*\b{argument}\b"),
    };
    let regex = format!(r"^#!?\[{name}\b{held}");
    let kinds = ["inner_attribute_item", "attribute_item"];
    let kinds = kinds.iter().take(if inner.is_empty() { 2 } else { 1 });
    let filled = if argument.is_empty() || argument.ends_with(':') { "a" } else { "" };
    Some(Fragment {
        form: Form::Remark,
        rules: kinds.map(|kind| json!({"kind": kind, "regex": regex})).collect(),
        example: format!("#{inner}[{name}({argument}{filled})]\nfn run() {{}}"),
        spelling: written.to_owned(),
    })
}

/// An element of HTML in JSX, such as `<img>`.
fn element(family: Family, written: &str) -> Option<Fragment> {
    let (_, tag) = regex_captures!(r"^<([a-z][a-z\d]*) ?/?>$", written)
        .filter(|_| family == Family::JavaScript)?;
    let kinds = ["jsx_opening_element", "jsx_self_closing_element"];
    Some(Fragment {
        form: Form::Named,
        rules: kinds.map(|kind| json!({"kind": kind, "regex": format!(r"^<{tag}[\s/>]")})).into(),
        example: format!("keep(<{tag} />);"),
        spelling: format!("<{tag}>"),
    })
}

/// The method that `Owner.name` means, where the owner is one of the language's types.
pub(super) fn method_of_a_type(written: &str) -> Option<&str> {
    let (_, name) = regex_captures!(
        r"^(?:\w+(?:\.prototype\.|#)|(?:Array|String|Path)\.|(?:Option|Result)::)([a-z].*)$",
        written
    )?;
    (!regex_is_match!(r"^(?:from|isArray|of\b|raw|home|cwd)", name)).then_some(name)
}

/// Keywords, types, clauses and whatever else is more than a name.
fn code(family: Family, written: &str) -> Option<Fragment> {
    let text = written.trim_end_matches(':');
    let is_word = regex_is_match!(r"^\w+$", text);
    let has_words = text.contains(char::is_alphabetic);
    let is_name = !is_word && regex_is_match!(r"^[\w$./:*-]+(?:\(\))?$", text);
    // Nothing tells an argument that matters from one that is only an example.
    let has_arguments = regex_is_match!(r"\([^)]", text);
    let is_operator = family == Family::JavaScript && is_among("== != ! {}", text);
    if is_name || has_arguments || is_among(NO_KEYWORDS, text) || !has_words && !is_operator {
        return None;
    }
    let filled = regex_replace_all!(r"\.\.\.|…", text, "A");
    let mut fragment: Option<Fragment> = None;
    for host in hosts(family).split('|') {
        let (example, span) = program(family, host, &filled);
        let read = |node: Node<'_>| {
            let is_own = is_all_keywords(node, &span, &example)
                || family == Family::Go && text == "any" && node.kind() == "type_identifier";
            let is_list = is_among("program module source_file block statement_list", node.kind());
            let has_operand = node.start_byte() < span.start;
            let is_piece = !is_list && (!has_operand || host.contains("a §"));
            (is_piece && (is_own || !is_word)).then_some(())?;
            Some((rule_of(family, node, &span, text), is_own, has_operand))
        };
        let Some((rule, is_own, has_operand)) = parsed(language(family), &example, &span, read)
        else {
            continue;
        };
        let form = if is_own { Form::Keywords } else { Form::Named };
        let spelling = match (has_operand, text) {
            (true, _) => format!("$A {text}"),
            (_, "except") => "except:".to_owned(),
            _ => written.to_owned(),
        };
        let all = fragment.get_or_insert(Fragment { form, rules: Vec::new(), example, spelling });
        // A sign means something else in each place.
        if !all.rules.contains(&rule) && (has_words || all.rules.is_empty()) {
            all.rules.push(rule);
        }
    }
    fragment
}

fn is_all_keywords(node: Node<'_>, span: &Span, program: &str) -> bool {
    let mut is_so = true;
    grammar::walk(node, |it, _| {
        let is_token = it.child_count() == 0 && span.contains(&it.start_byte());
        is_so &= !is_token || program.get(it.byte_range()) == Some(it.kind());
        true
    });
    is_so
}

/// Finds the nodes that are of the kind of `node`, and have `text` where that has `span`.
fn rule_of(family: Family, node: Node<'_>, span: &Span, text: &str) -> Value {
    let regex = match (node.start_byte() == span.start, node.end_byte() == span.end) {
        // Nobody bans every handler, so it is the bare one.
        (true, _) if text == "except" => r"^except\s*:".to_owned(),
        // With an argument, it does not read the clock.
        (true, _) if text == "new Date()" => r"^new\s+Date\(\)".to_owned(),
        (true, _) => {
            let has_modifiers = regex_is_match!(r"_(?:declaration|item|modifiers)$", node.kind());
            let modifiers = if has_modifiers { r"(?:[a-z()]+ )*" } else { "" };
            format!("^{modifiers}{}", tokens(family, text.trim_end_matches("()")))
        }
        (false, true) => {
            let edge = if text.starts_with(char::is_alphabetic) { r"\b" } else { "" };
            format!("{edge}{}$", tokens(family, text))
        }
        (false, false) => return json!({"pattern": format!("$_A {text} $_B")}),
    };
    json!({"kind": node.kind(), "regex": regex})
}

/// A method or function that is known by its name alone: `.unwrap()`, `forEach`, `logger.error()`.
fn calls(family: Family, written: &str) -> Vec<Fragment> {
    let written = method_of_a_type(written).map_or(written.to_owned(), |name| format!(".{name}"));
    // A literal is no example of any argument, but the one that is meant.
    let parts = regex_captures!(
        r#"^(\.|(?:[\w$]+(?:\.|::))*)([\w$]+)(\*?)(\(("[\w:/-]+"|'[\w:/-]+'|\d+)?\))?$"#,
        &written
    );
    let Some((_, owner, name, star, brackets, literal)) = parts else { return Vec::new() };
    let is_anyones = matches!(owner, "" | ".");
    let is_standard = family == Family::Rust
        && is_anyones
        && is_among("unwrap expect", name)
        && literal.is_empty();
    // Without brackets it may be a file, a command or a plain word.
    let is_code = match owner {
        _ if is_standard || !brackets.is_empty() => true,
        "" => words::is_compound(name) && name.starts_with(char::is_lowercase) && star.is_empty(),
        "." => words::is_compound(name) || is_among("only skip then catch", name),
        _ => !is_among(EXTENSIONS, name),
    };
    if !is_code || is_among(STAND_INS, owner.trim_end_matches('.')) {
        return Vec::new();
    }
    let is_called = !brackets.is_empty() || owner.is_empty() || is_among("then catch", name);
    let more = if star.is_empty() { "" } else { r"\w*" };
    let read = |owner: &str| {
        let host = format!("{}{owner}§({literal});", if owner == "." { "a" } else { "" });
        let (example, span) = program(family, &host, name);
        let rule = parsed(language(family), &example, &span, |node| {
            let place = |node: Node<'_>| {
                Some(json!({"kind": node.parent()?.kind(), "field": field_of(node)?}))
            };
            let mut inside = place(node)?;
            if owner.len() > 1 {
                let parts: Vec<_> = owner.split('.').map(regex::escape).collect();
                let path = parts.join(r"\s*[?!]?\.");
                inside["regex"] = format!(r"(?:^|\W){path}{}{more}$", regex::escape(name)).into();
            }
            if is_called && !owner.is_empty() {
                inside["inside"] = place(node.parent()?)?;
            }
            let regex = format!("^{}{more}$", regex::escape(name));
            let mut rule = json!({"kind": node.kind(), "regex": regex, "inside": inside});
            if !literal.is_empty() {
                let callee = if owner.is_empty() { &mut rule } else { &mut rule["inside"] };
                callee["precedes"] =
                    json!({"regex": format!(r"^\(\s*{}\s*[,)]", tokens(family, literal))});
            }
            Some(rule)
        })?;
        Some(Fragment {
            form: if is_standard { Form::Standard } else { Form::Named },
            rules: vec![rule],
            example,
            spelling: format!("{}{owner}{name}({literal})", if owner == "." { "$A" } else { "" }),
        })
    };
    let owners = match owner {
        "" if is_standard => vec!["."],
        // A method of that name is something else.
        "" if is_among("import require", name) => vec![""],
        "" => vec![".", ""],
        _ => vec![owner],
    };
    let mut all: Vec<_> = owners.into_iter().filter_map(read).collect();
    // A name of several words is one thing, whether it is called on an object or taken out of it.
    if let [method, function] = &mut all[..]
        && words::is_compound(name)
    {
        method.rules.append(&mut function.rules);
        all.truncate(1);
    }
    all
}

fn field_of(node: Node<'_>) -> Option<String> {
    let mut cursor = node.parent()?.walk();
    cursor.goto_first_child().then_some(())?;
    while cursor.node() != node {
        cursor.goto_next_sibling().then_some(())?;
    }
    cursor.field_name().map(str::to_owned)
}
