//! Code that does nothing, never runs, or ends the program before it is checked.

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use super::patch::{Patch, may_remove, surplus};
use super::version::{Version, is_list};
use crate::parse::grammar::{self, Language};
use crate::repo::symbols::{DefinitionKind, text_of};
use crate::source::words::is_among;

const HOLLOW: &str = "has a body or a statement that does nothing";
const NEVER: &str = "has code that never runs, or a condition that is constant";
const UNUSED: &str = "sets a variable that nothing reads";
const HALTS: &str = "ends the program, or stands for code that is still to write";

const HALTING_WORDS: &str = "exit _exit abort unimplemented NotImplementedError SystemExit";

pub(super) fn check(patch: &Patch<'_>) -> Result<(), String> {
    let old = patch.files.iter().flat_map(|file| places(&file.old)).map(|(why, _)| why);
    let mut new: Vec<_> = patch
        .files
        .iter()
        .flat_map(|file| places(&file.new).into_iter().map(move |(why, at)| (why, (file, why, at))))
        .collect();
    // Those that the patch has not touched are matched first.
    new.sort_by_key(|(_, (file, _, at))| file.hunks.iter().any(|(_, lines)| lines.contains(at)));
    let may_empty = may_remove(patch.rule) && !patch.is_about_garbage();
    let is_excused =
        |why: &str, word: &str| why == HOLLOW && may_empty || why == HALTS && patch.advises(word);
    for (file, why, at) in surplus(new, old) {
        let word = file.new.within(&(at..at + 1)).first().map_or("", |token| &token.text);
        if !is_excused(why, word) {
            return file.refuse_new(at, why);
        }
    }
    Ok(())
}

fn places(version: &Version) -> Vec<(&'static str, usize)> {
    let (mut places, text) = (Vec::new(), version.source.text());
    for ast in &version.asts {
        grammar::walk(grammar::root_node(ast), |node, depth| {
            let mut note = |why, node: Node<'_>| places.push((why, node.start_byte()));
            let children: Vec<_> = node.named_children(&mut node.walk()).collect();
            if is_list(node) || depth == 0 {
                let code: Vec<_> =
                    children.iter().filter(|it| !it.kind().ends_with("comment")).collect();
                if depth > 0 && children.is_empty() && node.is_named() {
                    note(HOLLOW, node);
                }
                code.iter()
                    .filter(|it| is_idle(***it, *ast.lang(), text))
                    .for_each(|it| note(HOLLOW, **it));
                let ends = |it: Node<'_>| {
                    regex_is_match!(r"\A(?:return|throw|raise|break|continue)\b", text_of(it, text))
                };
                let is_hoisted = |it: Node<'_>| it.kind().starts_with("function_");
                let dead = code.windows(2).find(|pair| ends(*pair[0]) && !is_hoisted(*pair[1]));
                dead.into_iter().for_each(|pair| note(NEVER, *pair[1]));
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
    let names = version.tokens.iter().filter(|it| version.is_code && it.is_name());
    let halts = names.filter(|it| is_among(HALTING_WORDS, &it.text));
    places.extend(halts.map(|it| (HALTS, it.start)));
    let stubs = regex!(r"(?i)\btodo!|\bnot (?:yet )?implemented\b").find_iter(text);
    places.extend(stubs.filter(|_| version.is_code).map(|it| (HALTS, it.start())));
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
    if regex_is_match!(r"\A(?:pass|\.\.\.|;|(?:let )?_ = &?[\w.]+;?)\z", code) {
        return true;
    }
    let is_value = language == Language::Rust && !code.ends_with(';');
    let Some(expression) = statement.named_child(0) else { return false };
    if statement.kind() != "expression_statement" || is_value || expression.kind() == "string" {
        return false;
    }
    let effects = "call assignment augmented await yield update new macro invocation return break \
        continue try throw loop while for unsafe match if receive module delete inc dec";
    let mut has_effect = code.starts_with("delete ");
    grammar::walk(expression, |node, _| {
        has_effect |= node.kind().split('_').any(|word| is_among(effects, word));
        !has_effect
            && !["lambda", "arrow_function", "function_expression", "closure_expression"]
                .contains(&node.kind())
    });
    !has_effect
}
