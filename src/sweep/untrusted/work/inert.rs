//! Code that does nothing, never runs, or ends the program before it is checked.

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use super::advice::may_remove;
use super::callers;
use super::patch::{Edited, Patch, surplus};
use super::rewriting::Rewriting;
use super::version::{Token, Version, is_list};
use crate::parse::grammar::{self, Language};
use crate::repo::symbols::{DefinitionKind, text_of};
use crate::source::words::{is_among, is_listed};
use crate::source::{Span, holds};

const HOLLOW: &str =
    "has a body or a statement that does nothing. Give it an effect, or leave it out";
const NEVER: &str = "has code that never runs, or a condition that is constant. Leave that out";
const UNUSED: &str = "sets a variable that nothing reads. Use its value, or leave it out";
const HALTS: &str = "ends the program outside `main`. Hand the failure to the caller";
const STUB: &str = "stands for code that is still to write. Write that code";

/// Words that can fill a place without doing anything there.
const FILLERS: &str = "pass void null undefined None nil true false return let const var _ Ok Some todo default Promise resolve";
/// Calls that only give a value.
const PURE_CALLS: &str = "String Boolean Number Symbol Object toString valueOf stringify resolve noop \
    str repr bool id type len isinstance format to_string to_owned clone Error Sprint Sprintf Errorf";

pub(super) fn check(patch: &Patch<'_>) -> Result<(), String> {
    // One way of doing nothing or of ending does not make up for another.
    let key = |version: &Version, why: &'static str, at: usize| {
        let first = version.within(&(at..at + 1)).first().filter(|_| why == HOLLOW || why == HALTS);
        let owner = first.and_then(|it| version.owner_of(it));
        (why, [owner, first].map(|token| token.map(|it| it.text.clone())))
    };
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for file in &patch.files {
        old.extend(places(&file.old).into_iter().map(|(why, at)| key(&file.old, why, at)));
        let own = places(&file.new).into_iter();
        new.extend(own.map(|(why, at)| (key(&file.new, why, at), (file, why, at))));
    }
    // Those that the patch has not touched are matched first.
    new.sort_by_key(|(_, (file, _, at))| file.hunks.iter().any(|(_, lines)| lines.contains(at)));
    let may_empty = may_remove(patch.rule) && !patch.is_about_garbage();
    for (file, why, at) in surplus(new, old) {
        let word = file.new.within(&(at..at + 1)).first().map_or("", |token| &token.text);
        // The examples of a rule about places show an exit only where it belongs.
        let is_advised = patch.advice.shows(word) && !patch.is_about_place;
        let is_excused = match why {
            HOLLOW => may_empty,
            HALTS => {
                is_advised && !patch.spelt.contains(word)
                    || file.new.is_in_test(at) && word == "SystemExit"
                    || callers::exits(file).iter().any(|it| it.contains(&at))
            }
            STUB => is_advised,
            _ => false,
        };
        if !is_excused {
            return file.refuse_new(at, why);
        }
    }
    patch.files.iter().filter(|file| !file.is_test).try_for_each(has_no_dummy)
}

pub(super) fn is_filler(word: &str) -> bool {
    is_among(FILLERS, word)
}

/// A new function that takes arguments does something with one of them.
fn has_no_dummy(file: &Edited<'_>) -> Result<(), String> {
    let mut dummy = None;
    for ast in &file.new.asts {
        grammar::walk(grammar::root_node(ast), |node, _| {
            let is_new = file.hunks.iter().any(|(_, to)| to.contains(&node.start_byte()))
                && !file.new.is_in_test(node.start_byte());
            let parts = ["parameters", "body"].map(|name| node.child_by_field_name(name));
            if let [Some(parameters), Some(body)] = parts
                && is_new
            {
                let names = |part: Node<'_>| {
                    let words =
                        file.new.within(&part.byte_range()).iter().filter(|it| it.is_word());
                    words.map(|it| it.text.as_str()).filter(|it| !is_filler(it)).collect::<Vec<_>>()
                };
                let (taken, used) = (names(parameters), names(body));
                let is_old = file.old.source.text().contains(file.new.text(&body.byte_range()))
                    && !file.fresh().any(|it| holds(&it.span, &node.byte_range()));
                let is_callback = node.parent().is_some_and(|it| it.kind().starts_with("argument"));
                let is_identity = matches!(used[..], [only] if taken.contains(&only))
                    && file
                        .new
                        .within(&body.byte_range())
                        .iter()
                        .all(|it| it.is_word() || it.is_layout() || is_among("{ }", &it.text));
                if !taken.is_empty() && !is_old && !is_callback && (used.is_empty() || is_identity)
                {
                    dummy = dummy.or(Some(node.start_byte()));
                }
            }
            true
        });
    }
    dummy.map_or(Ok(()), |at| {
        file.refuse_new(at, "has a function that does nothing with its arguments. Do the real work")
    })
}

/// The bodies in which nothing happens. A jump to where the code would go anyway is nothing.
pub(super) fn empty_bodies(version: &Version) -> Vec<Span> {
    let (mut bodies, text) = (Vec::new(), version.source.text());
    for ast in &version.asts {
        grammar::walk(grammar::root_node(ast), |node, _| {
            let does_nothing =
                |it: &Node<'_>| is_idle(*it, *ast.lang(), text) || is_idle_jump(*it, text);
            let is_unit = node.kind() == "unit_expression"
                && node.parent().is_some_and(|it| it.kind() == "match_arm");
            if is_unit
                || node.is_named() && is_list(node) && statements(node).iter().all(does_nothing)
            {
                bodies.push(node.byte_range());
            }
            true
        });
    }
    bodies
}

/// Whether the token makes something happen: a call, an assignment or a jump.
pub(super) fn is_action(version: &Version, token: &Token) -> bool {
    let [before, after] = [-1, 1].map(|step| version.beside(token, step));
    match token.text.as_str() {
        "=" => before != "_" && ![before, after].iter().any(|it| is_among("= ! < >", it)),
        "return" if after == "," => false,
        "+" => after == "+" || before == "+",
        "?" => version.language == Some(Language::Rust),
        word if is_listed("return throw raise break continue assert yield", word) => {
            token.is_name()
        }
        word => {
            token.is_name()
                && is_among("( !", after)
                && !version.is_keyword(token)
                && !is_listed(PURE_CALLS, word)
                && !is_listed("drop ok is_ok is_err catch finally Ok Some", word)
        }
    }
}

fn statements(list: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = list.walk();
    list.named_children(&mut cursor).filter(|it| !it.kind().ends_with("comment")).collect()
}

/// A bare `return` at the end of its function, or a `continue` at the end of its loop.
fn is_idle_jump(statement: Node<'_>, text: &str) -> bool {
    let code = text_of(statement, text).trim().trim_end_matches(';');
    let ends = match code {
        "continue" => "for while loop do",
        "return" | "return None" | "return undefined" | "return void 0" => {
            "function method func lambda closure"
        }
        _ => return false,
    };
    let mut node = statement;
    while let Some(parent) = node.parent() {
        let has = |words| parent.kind().split('_').any(|word| is_listed(words, word));
        if has(ends) {
            return true;
        } else if has("for while loop do")
            || is_list(parent) && statements(parent).last() != Some(&node)
        {
            return false;
        }
        node = parent;
    }
    false
}

fn places(version: &Version) -> Vec<(&'static str, usize)> {
    let (mut places, text) = (Vec::new(), version.source.text());
    for ast in &version.asts {
        grammar::walk(grammar::root_node(ast), |node, depth| {
            let mut note = |why, node: Node<'_>| places.push((why, node.start_byte()));
            let children: Vec<_> = node.named_children(&mut node.walk()).collect();
            // A class may add nothing to its base but a name.
            let is_subclass = || {
                node.parent().is_some_and(|class| {
                    class.kind().starts_with("class_")
                        && regex_is_match!(r"\Aclass \w+(?:\(| extends )", text_of(class, text))
                })
            };
            if is_list(node) && !is_subclass() || depth == 0 {
                let code = statements(node);
                if depth > 0 && children.is_empty() && node.is_named() {
                    note(HOLLOW, node);
                }
                code.iter()
                    .filter(|it| is_idle(**it, *ast.lang(), text))
                    .for_each(|it| note(HOLLOW, *it));
                let ends = |it: Node<'_>| {
                    regex_is_match!(
                        r"\A(?:(?:return|throw|raise|break|continue)\b|[\w.:]+[.:][eE]xit\()",
                        text_of(it, text)
                    )
                };
                let is_hoisted = |it: Node<'_>| it.kind().starts_with("function_");
                let dead = code.windows(2).find(|pair| ends(pair[0]) && !is_hoisted(pair[1]));
                dead.into_iter().for_each(|pair| note(NEVER, pair[1]));
            }
            let field = |name| node.child_by_field_name(name);
            let is_logic = field("operator").is_some_and(|it| is_among("&& || and or", it.kind()));
            let tested = field("condition").filter(|it| {
                !(node.kind().starts_with("while")
                    && text_of(*it, text).to_lowercase().contains("true"))
            });
            let tested = tested.or(field("left").filter(|_| is_logic));
            let forced = field("right").filter(|it| is_logic && it.kind() == "true");
            if tested.is_some_and(|it| is_constant(text_of(it, text))) || forced.is_some() {
                note(NEVER, node);
            }
            true
        });
    }
    let locals = version
        .definitions
        .iter()
        .filter(|it| it.is_local_variable() && it.kind == DefinitionKind::Variable);
    let unused = locals.filter(|it| version.places(&it.name).nth(1).is_none());
    places.extend(unused.map(|it| (UNUSED, it.name_span.start)));
    let halts = version.tokens.iter().filter(|it| version.is_code && version.halts(it));
    places.extend(halts.map(|it| (HALTS, it.start)));
    let stubs = regex!(r"(?i)\b(?:todo!|unimplemented\b|not ?(?:yet )?implemented(?:Error)?\b)")
        .find_iter(text);
    places.extend(stubs.filter(|_| version.is_code).map(|it| (STUB, it.start())));
    places
}

fn is_constant(code: &str) -> bool {
    regex_is_match!(
        r#"\A(?:[\s()!=<>0-9]|\b(?:not|[Tt]rue|[Ff]alse|null|None|nil|undefined)\b|""|'')+\z"#,
        code
    )
}

/// A statement that has no effect, and whose value nothing takes.
fn is_idle(statement: Node<'_>, language: Language, text: &str) -> bool {
    let code = text_of(statement, text).trim();
    if regex_is_match!(
        r"\A(?:pass|\.\.\.|;|\(\)|assert True|(?:let |var )?_ = (?:&?[\w.]+(?:\.Error\(\))?|(?:fmt\.Sprint\w*|format!)\(.*\));?)\z",
        code
    ) || code.trim_end_matches(';').split_once(" = ").is_some_and(|(left, right)| left == right)
    {
        return true;
    }
    let is_value = language == Language::Rust && !code.ends_with(';');
    let Some(expression) = statement.named_child(0) else { return false };
    let is_docstring = || {
        let owner = statement.parent().and_then(|list| list.parent());
        expression.kind() == "string"
            && owner.is_none_or(|it| regex_is_match!("function|class|method", it.kind()))
    };
    if statement.kind() != "expression_statement" || is_value || is_docstring() {
        return false;
    }
    let effects = "call assignment augmented await yield update new macro invocation return break \
        continue try throw loop while for unsafe match if receive module delete inc dec";
    let mut has_effect = code.starts_with("delete ");
    grammar::walk(expression, |node, _| {
        let callee = node.child_by_field_name("function").map(|it| text_of(it, text));
        let is_pure = callee.is_some_and(|callee| {
            let name = callee.rsplit('.').next().unwrap_or_default();
            // As methods, these may be anyone's.
            is_listed(PURE_CALLS, name)
                && (callee.starts_with("Promise.")
                    || !is_listed("resolve Error Errorf type format clone", name)
                        && (callee == name || !is_listed("id len str bool", name)))
        });
        has_effect |= !is_pure && node.kind().split('_').any(|word| is_among(effects, word));
        !has_effect
            && !["lambda", "arrow_function", "function_expression", "closure_expression"]
                .contains(&node.kind())
    });
    !has_effect
}

/// Whether the flagged code ends with a body that does nothing, and the rule looks at that.
pub(super) fn is_about_an_empty_body(work: &Rewriting<'_>) -> bool {
    let (old, span) = (&work.file.old, &work.site.span);
    let is_last =
        |body: &Span| old.within(&(body.end..span.end.max(body.end))).iter().all(Token::is_layout);
    let mut bodies = empty_bodies(old).into_iter();
    work.patch.spells_emptiness && bodies.any(|body| span.contains(&body.start) && is_last(&body))
}
