//! A file's import statements, and the edits that make them bind other names.

use std::collections::BTreeMap;

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::block::{Block, Row, with_spare_blank_lines};
use super::code::{Code, children};
use super::language::{Import, Language, Place, Statement, is_directive};
use crate::repo::imports::{Binding, BindingKind, Family};
use crate::source::Span;

pub(super) fn read<'a>(code: &Code<'a>, language: &dyn Language) -> Vec<Statement<'a>> {
    let statement = |bindings: &'a [Binding]| {
        let node = language.statement(code, &code.around(bindings[0].statement.clone()))?;
        let declaration = declaration_of(node);
        let holder = declaration.unwrap_or(node).parent().filter(|it| it.parent().is_some());
        let scope = match (code.family, holder) {
            (Family::Go, _) => 0,
            (_, Some(holder)) => holder.start_byte() + usize::from(code.family != Family::Python),
            (_, None) => code.trees.part_around(node.start_byte()).map_or(0, |part| part.start),
        };
        let lines = lines(code, node).filter(|_| declaration.is_none());
        Some(Statement { node, bindings, scope, lines })
    };
    let bindings: &'a [Binding] = code.bindings;
    bindings.chunk_by(|a, b| a.statement == b.statement).filter_map(statement).collect()
}

/// The declaration that a `require` shares with other declarators.
pub(super) fn declaration_of(node: Node<'_>) -> Option<Node<'_>> {
    (node.kind() == "variable_declarator").then(|| node.parent())?
}

fn lines(code: &Code<'_>, node: Node<'_>) -> Option<Span> {
    let (mut top, own_end) = (node, code.own_span(node).end);
    while let Some(above) = top.prev_named_sibling() {
        let is_attached = above.kind() == "attribute_item"
            || above.child_by_field_name("outer").is_some()
            || is_directive(code.slice(above))
                && above.kind().ends_with("comment")
                && above.end_position().row + 1 >= top.start_position().row
                && code.text[code.line_start(above.start_byte())..above.start_byte()]
                    .trim()
                    .is_empty();
        if !is_attached {
            break;
        }
        top = above;
    }
    let (start, end) = (code.line_start(top.start_byte()), code.next_line(own_end));
    let is_alone = regex_is_match!(r"\A\s*(import\s+)?\z", &code.text[start..top.start_byte()])
        && regex_is_match!(r"\A[\s;]*((//|#).*|/\*[^*]*\*/)?\s*\z", &code.text[own_end..end]);
    // In Python, `#` starts a comment. Elsewhere it starts code.
    let has_code =
        code.family != Family::Python && code.text[own_end..end].trim_start().starts_with('#');
    (is_alone && !has_code).then_some(start..end)
}

/// What is to change in one file.
pub(super) struct Changes<'a> {
    /// By the index of the statement.
    pub(super) removed: BTreeMap<usize, Vec<&'a Binding>>,
    pub(super) added: &'a [(Import, Place)],
    /// Whether the repairs themselves edit this text.
    pub(super) is_edited: &'a dyn Fn(&Span) -> bool,
}

/// Sorted and disjoint.
pub(super) fn edit(
    code: &Code<'_>,
    language: &dyn Language,
    statements: &[Statement<'_>],
    changes: &Changes<'_>,
) -> Vec<(Span, String)> {
    let (mut joined, mut fresh) =
        (BTreeMap::<usize, Vec<&Import>>::new(), Vec::<(Vec<&Import>, &Place)>::new());
    for (import, place) in changes.added {
        let key = language.key(code, &import.module, "");
        let hosts = statements.iter().enumerate().filter(|(index, statement)| {
            let together = [joined.get(index).map_or(&[][..], Vec::as_slice), &[import]].concat();
            is_within(statement.scope, &statement.node.byte_range(), place)
                && !(changes.is_edited)(&statement.node.byte_range())
                && language.rewrite(code, statement, &[], &together).is_some()
        });
        let shared = |statement: &Statement<'_>| {
            let each = statement.bindings.iter().map(|it| language.key(code, &it.module, ""));
            (each.map(|other| other.shared_names(&key)).max(), statement.bindings.len() > 1)
        };
        let host =
            hosts.rev().max_by_key(|(_, statement)| shared(statement)).map(|(index, _)| index);
        let shares = |(others, at): &&mut (Vec<&Import>, &Place)| {
            (&others[0].module, others[0].is_type, at.scope)
                == (&import.module, import.is_type, place.scope)
                && [others[0], import].iter().all(|it| it.kind != BindingKind::Namespace)
        };
        match (host, fresh.iter_mut().find(shares)) {
            (Some(index), _) => joined.entry(index).or_default().push(import),
            (None, Some((others, first))) => {
                others.push(import);
                if place.before < first.before {
                    *first = place;
                }
            }
            (None, None) => fresh.push((vec![import], place)),
        }
    }
    let mut texts = new_texts(code, language, statements, &changes.removed, &joined);
    let declared =
        || (0..statements.len()).filter(|&it| statements[it].node.kind() == "import_statement");
    let is_bare =
        fresh.is_empty() && declared().all(|it| texts.get(&it).is_some_and(String::is_empty));
    if let Some(last) = declared().next_back().filter(|_| is_bare) {
        texts.entry(last).or_default().extend(language.stand_in(code));
    }

    let mut declarators = Vec::new();
    let (mut blocks, mut edits) = (Vec::<(Block, bool)>::new(), Vec::new());
    for (index, statement) in statements.iter().enumerate() {
        let (own, new) = (code.own_span(statement.node), texts.get(&index));
        let Some(lines) = statement.lines.clone() else {
            match new {
                Some(new) if new.is_empty() && declaration_of(statement.node).is_some() => {
                    declarators.push(statement.node);
                }
                _ => edits.extend(new.map(|new| within_line(code, statement.node, new))),
            }
            continue;
        };
        let text = match new {
            Some(new) if new.is_empty() => String::new(),
            Some(new) => {
                [&code.text[lines.start..own.start], new.as_str(), &code.text[own.end..lines.end]]
                    .concat()
            }
            None => code.text[lines.clone()].to_owned(),
        };
        let first = &statement.bindings[0];
        let row = Row {
            lead: String::new(),
            text,
            key: language.key(code, &first.module, code.slice(statement.node)),
            new_key: new
                .filter(|new| !new.is_empty())
                .map(|new| language.key(code, &first.module, new)),
            must_lead: code.family == Family::JavaScript
                && first.kind == BindingKind::SideEffect
                && !first.module.ends_with("ss"),
        };
        let goes_on = blocks.last().is_some_and(|(block, _)| {
            block.scope == statement.scope && holds_no_code(code, block.span.end..lines.start)
        });
        if !goes_on {
            let line = &code.text[code.line_start(own.start)..own.start];
            let indent =
                if code.family == Family::Go { line } else { code.source.indentation(own.start) };
            blocks.push((Block::new(lines.start, statement.scope, indent), false));
        }
        if let Some((block, is_changed)) = blocks.last_mut() {
            block.push(code, lines, row);
            *is_changed |= new.is_some();
        }
    }

    for gone in declarators.chunk_by(|a, b| a.parent() == b.parent()) {
        edits.extend(without_declarators(code, gone));
    }
    for (block, _) in blocks.iter_mut().filter(|(_, is_changed)| *is_changed) {
        block.sort_again(&language.orders(code));
    }
    let mut started = BTreeMap::<(usize, usize), (Block, &Place)>::new();
    for (imports, place) in fresh {
        let key = language.key(code, &imports[0].module, &language.write(code, &imports, ""));
        let open =
            blocks.iter_mut().filter(|(block, _)| is_within(block.scope, &block.span, place));
        let block = match open.rev().max_by_key(|(block, _)| block.has_kin(&key)) {
            Some((block, is_changed)) => {
                *is_changed = true;
                block
            }
            None => {
                let new = || (Block::new(place.after, place.scope, &place.indent), place);
                &mut started.entry((place.scope, place.below)).or_insert_with(new).0
            }
        };
        let text = language.write(code, &imports, &block.indent);
        block.insert(code, language, key, &text);
    }
    edits.extend(started.values().map(|(block, place)| block.start(code, language, place)));
    let changed = blocks.iter().filter(|(_, is_changed)| *is_changed);
    edits.extend(changed.flat_map(|(block, _)| block.edits(code, language)));
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    // Two blocks that go may both take the blank line between them.
    let mut done = 0;
    for (span, _) in &mut edits {
        *span = span.start.max(done)..span.end.max(done);
        done = span.end;
    }
    edits.extend(language.separators(code, &edits));
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    edits
}

fn is_within(scope: usize, span: &Span, place: &Place) -> bool {
    scope == place.scope
        && span.start >= place.below
        && place.before.is_none_or(|before| span.end <= before)
}

/// The new text of each statement that changes. It is empty for one that goes.
fn new_texts(
    code: &Code<'_>,
    language: &dyn Language,
    statements: &[Statement<'_>],
    removed: &BTreeMap<usize, Vec<&Binding>>,
    joined: &BTreeMap<usize, Vec<&Import>>,
) -> BTreeMap<usize, String> {
    let new_text = |&index: &usize| {
        let statement = &statements[index];
        let removed = removed.get(&index).map_or(&[][..], Vec::as_slice);
        let added = joined.get(&index).map_or(&[][..], Vec::as_slice);
        if added.is_empty() && removed.len() == statement.bindings.len() {
            return Some((index, String::new()));
        }
        let kept = || (!added.is_empty()).then(|| language.rewrite(code, statement, &[], added))?;
        Some((index, language.rewrite(code, statement, removed, added).or_else(kept)?))
    };
    let mut texts: BTreeMap<_, _> =
        removed.keys().chain(joined.keys()).filter_map(new_text).collect();
    // A Python block cannot be empty.
    let mut gone = BTreeMap::<usize, usize>::new();
    texts.retain(|&index, text| {
        let block = statements[index].node.parent().filter(|_| code.family == Family::Python);
        let Some(block) = block.filter(|block| block.kind() == "block" && text.is_empty()) else {
            return true;
        };
        let count = gone.entry(block.id()).or_default();
        *count += 1;
        *count < block.named_children(&mut block.walk()).filter(|it| !it.is_extra()).count()
    });
    texts
}

/// The edits that take `gone` out of the declaration that they share.
fn without_declarators(code: &Code<'_>, gone: &[Node<'_>]) -> Vec<(Span, String)> {
    let Some(declaration) = declaration_of(gone[0]) else { return Vec::new() };
    let all = children(declaration);
    let Some(last_kept) = all.iter().rposition(|it| !gone.contains(it)) else {
        return vec![match lines(code, declaration) {
            Some(lines) => (with_spare_blank_lines(code.text, lines), String::new()),
            None => within_line(code, declaration, ""),
        }];
    };
    let span = |at: usize| match at < last_kept {
        true => all[at].start_byte()..all[at + 1].start_byte(),
        false => all[at - 1].end_byte()..all[at].end_byte(),
    };
    let places = (0..all.len()).filter(|&at| gone.contains(&all[at]));
    places.map(|at| (span(at), String::new())).collect()
}

/// The edit of a statement that shares its line.
fn within_line(code: &Code<'_>, node: Node<'_>, new: &str) -> (Span, String) {
    if !new.is_empty() {
        return (code.own_span(node), new.to_owned());
    }
    let declaration = node.parent().filter(|parent| parent.kind() == "import_declaration");
    let Span { start, end } = code.own_span(declaration.unwrap_or(node));
    let rest = lazy_regex::regex_find!(r"\A[ \t]*;?[ \t]*", &code.text[end..]).unwrap_or_default();
    (start..end + rest.len(), String::new())
}

fn holds_no_code(code: &Code<'_>, span: Span) -> bool {
    let marks: &[&str] = if code.family == Family::Python { &["#"] } else { &["//", "/*", "*"] };
    let lines = code.text.get(span).map(str::lines);
    lines.is_some_and(|lines| {
        lines
            .map(str::trim)
            .all(|line| line.is_empty() || marks.iter().any(|mark| line.starts_with(mark)))
    })
}
