//! What a repair must leave of a file's syntax.

use tree_sitter::Node;

use crate::matcher::{CheckError, File, Limits};
use crate::parse::data::DataFormat;
use crate::parse::embedded;
use crate::parse::grammar::{self, Ast, Language};
use crate::source::{Source, Span, words};
use crate::tree::Entry;

/// Whether the syntax of such a file can be checked.
pub(crate) fn has_parser(path: &str) -> bool {
    !embedded::languages_of(path).is_empty() || DataFormat::of(path).is_some()
}

/// Where edits lie in a file's text.
#[derive(Default)]
pub(super) struct Places {
    /// Each edit, before and after.
    pub(super) edits: Vec<[Span; 2]>,
    /// What must be whole nodes afterwards.
    pub(super) intact: Vec<Span>,
}

/// Fails if `new` has more errors than `old`, if an edit has left the embedded code that it was
/// in, or if code around what should stay intact has taken part of it.
pub(super) fn compare(
    entry: &Entry,
    [old, new]: [&Source; 2],
    places: &Places,
    limits: &Limits,
) -> Result<(), String> {
    let is_sound = |source: &Source| {
        DataFormat::of(&entry.path).is_none_or(|format| format.parse(source.text()).is_ok())
    };
    if !is_sound(new) && is_sound(old) {
        return Err(NEW_ERROR.to_owned());
    }
    let [old, new] = [old, new].map(|source| File::new(entry, source, limits));
    if old.language() == Some(Language::Markdown) {
        return Ok(());
    }
    let fault = old.with_code(|old| new.with_code(|new| find_fault(old, new, places)));
    fault.map_err(|error| format!("the result was {}", error.message))?.map_or(Ok(()), Err)
}

const NEW_ERROR: &str = "it would add a syntax error";

fn find_fault(
    old: &File<'_>,
    new: &File<'_>,
    places: &Places,
) -> Result<Option<String>, CheckError> {
    let in_code = |file: &File<'_>, span: &Span| {
        file.notebook().map_or(span.clone(), |(notebook, _)| notebook.to_cells(span))
    };
    let is_embedded = |file: &File<'_>, span: &Span| {
        Ok(file.trees()?.part_around(span.start).is_some_and(|part| span.end <= part.end))
    };
    for [before, after] in &places.edits {
        let (before, after) = (in_code(old, before), in_code(new, after));
        // In a notebook, JSON's escapes keep any text within its cell.
        if old.notebook().is_none() && is_embedded(old, &before)? && !is_embedded(new, &after)? {
            return Ok(Some(
                "it would end or empty the script or the attribute that holds it".to_owned(),
            ));
        }
        let is_parsed = |file: &File<'_>, span| {
            Ok(file.arguments_around(span)?.map(|arguments| arguments.depth()))
        };
        if is_parsed(new, &after)? < is_parsed(old, &before)? {
            return Ok(Some(
                "the arguments of the macro around it would no longer parse".to_owned(),
            ));
        }
    }
    let errors = |file: &File<'_>| {
        let foreign = file.trees()?.flaws().iter().filter(|flaw| flaw.is_foreign).count();
        Ok(foreign + file.asts()?.iter().map(count_errors).sum::<usize>())
    };
    if errors(new)? > errors(old)? {
        return Ok(Some(NEW_ERROR.to_owned()));
    }
    for span in places.intact.iter().map(|span| in_code(new, span)) {
        let arguments = new.arguments_around(&span)?;
        let own = new.ast_at(span.start)?.map(grammar::root_node);
        let root = arguments.as_ref().map(|arguments| arguments.root()).or(own);
        if root.is_some_and(|root| !is_whole(root, new.text(), &span)) {
            let text = words::one_line(new.source.slice(span), 40);
            return Ok(Some(format!(
                "`{text}` would be read as part of the code around it; brackets in `replace` may fix that"
            )));
        }
    }
    Ok(None)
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
