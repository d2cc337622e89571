//! What a repair must leave of a file's syntax.

use std::time::Instant;

use tree_sitter::Node;

use crate::matcher::Limits;
use crate::parse::data::DataFormat;
use crate::parse::grammar::{self, Ast, Language};
use crate::source::{Span, words};

/// Whether the syntax of such a file can be checked.
pub(crate) fn has_parser(path: &str) -> bool {
    grammar::language_of(path).is_some() || DataFormat::of(path).is_some()
}

/// Fails if `new` has more errors than `old`, or if code around one of `intact` has taken part of it.
pub(super) fn compare(
    path: &str,
    [old, new]: [&str; 2],
    intact: &[Span],
    limits: &Limits,
) -> Result<(), String> {
    let read = |text: &str| {
        let mut errors =
            DataFormat::of(path).map_or(0, |format| usize::from(format.parse(text).is_err()));
        let language =
            grammar::language_of(path).filter(|language| *language != Language::Markdown);
        let ast = language.map(|language| {
            grammar::parse(language, text, Instant::now() + limits.time_per_file)
                .ok_or("the file takes too long to parse")
        });
        let ast = ast.transpose()?;
        if let Some(ast) = &ast {
            errors += ast
                .get_injections(|name| name.parse().ok())
                .iter()
                .chain([ast])
                .map(count_errors)
                .sum::<usize>();
        }
        Ok::<_, String>((errors, ast))
    };
    let (before, (after, ast)) = (read(old)?.0, read(new)?);
    if after > before {
        return Err("it would add a syntax error".to_owned());
    }
    match intact
        .iter()
        .find(|span| ast.as_ref().is_some_and(|ast| !is_whole(grammar::root_node(ast), new, span)))
    {
        Some(span) => Err(format!(
            "`{}` would be read as part of the code around it; brackets in `replace` may fix that",
            words::one_line(new.get(span.clone()).unwrap_or_default(), 40)
        )),
        None => Ok(()),
    }
}

fn count_errors(ast: &Ast) -> usize {
    let (is_python, mut count) = (*ast.lang() == Language::Python, 0);
    grammar::walk(grammar::root_node(ast), |node, _| {
        count += usize::from(node.is_error() || node.is_missing());
        if is_python && ["block", "module"].contains(&node.kind()) {
            count += indentation_errors(node);
        }
        node.has_error() || is_python
    });
    count
}

/// Python's grammar accepts a block that is empty or ragged, and Python does not.
fn indentation_errors(block: Node<'_>) -> usize {
    let statements: Vec<_> =
        block.named_children(&mut block.walk()).filter(|child| !child.is_extra()).collect();
    let Some(first) = statements.first() else { return usize::from(block.kind() == "block") };
    let column = if block.kind() == "block" { first.start_position().column } else { 0 };
    let is_ragged = |pair: &&[Node<'_>]| {
        pair[1].start_position().row > pair[0].end_position().row
            && pair[1].start_position().column != column
    };
    statements.windows(2).filter(is_ragged).count()
}

/// Whether `span` is one node, a run of siblings, or part of a word or a string.
fn is_whole(root: Node<'_>, text: &str, span: &Span) -> bool {
    let Some(node) = root.descendant_for_byte_range(span.start, span.end) else { return true };
    let ends_it = |last: Node<'_>| {
        let rest = text
            .get(span.end..last.end_byte())
            .map(|rest| rest.trim_start_matches([';', ' ', '\t', '\n']));
        let opens_comment =
            |rest: &str| rest.starts_with('#') || rest.starts_with("//") && rest.contains('\n');
        last.start_byte() < span.end
            && rest.is_some_and(|word| word.is_empty() || opens_comment(word))
    };
    let is_text = ["string", "comment"].iter().any(|child| node.kind().contains(child));
    if node.child_count() == 0 || is_text || node.start_byte() == span.start && ends_it(node) {
        return true;
    }
    let children: Vec<_> = node.children(&mut node.walk()).collect();
    !node.kind().contains("comparison")
        && children.iter().any(|child| child.start_byte() == span.start)
        && children.into_iter().any(ends_it)
}
