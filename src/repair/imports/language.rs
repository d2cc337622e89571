//! What the editor asks of each language.

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::code::{Code, is_comment};
use super::context::Refusable;
use super::order::{Key, Order};
use crate::finding::Need;
use crate::repo::imports::{Binding, BindingKind, FileId};
use crate::repo::names::Space;
use crate::source::Span;

/// One name to bind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Import {
    /// The rule's `from`, until it is spelt for the file.
    pub(super) module: String,
    pub(super) kind: BindingKind,
    pub(super) local: String,
    /// Only the type checker needs it.
    pub(super) is_type: bool,
    /// The files that define it. None for what is outside the tree.
    pub(super) home: Vec<FileId>,
    pub(super) space: Space,
}

impl Import {
    pub(super) fn new(need: &Need, kind: BindingKind, local: &str, home: Vec<FileId>) -> Self {
        let (module, local) = (need.from.clone(), local.to_owned());
        Self { module, kind, local, is_type: false, home, space: Space::Any }
    }
}

/// A statement that imports. In Go, one line of a declaration; in JavaScript, one declarator if
/// there are several.
pub(super) struct Statement<'a> {
    pub(super) node: Node<'a>,
    pub(super) bindings: &'a [Binding],
    /// As [`Place::scope`].
    pub(super) scope: usize,
    /// Its whole lines, with the attributes and directives above it. `None` if it shares one.
    pub(super) lines: Option<Span>,
}

/// Where an import must stand to serve some code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// The start of the script, the inline module or the block; 0 for the file.
    pub(super) scope: usize,
    /// The end of what must stay above: shebang, header, directives, docstring.
    pub(super) after: usize,
    /// The end of the code without which the module cannot be found.
    pub(super) below: usize,
    /// Where imports take effect in order, the first code that may need it.
    pub(super) before: Option<usize>,
    pub(super) indent: String,
    /// The code is compiled only under some `cfg`.
    pub(super) is_conditional: bool,
    /// A scope around it whose imports it sees too.
    pub(super) also_from: Option<usize>,
}

pub(super) trait Language: Sync {
    /// What must be bound for the text of a repair to reach `need`, whose files are `home`.
    /// `None` if nothing must.
    fn import(&self, code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Option<Import>>;

    /// The changes of `new`, which replaces `old`, that fit it to the name that `import` binds.
    fn respell(
        &self,
        _: &Need,
        _: Option<&Import>,
        _: [&str; 2],
    ) -> Refusable<Vec<(Span, String)>> {
        Ok(Vec::new())
    }

    fn place(&self, code: &Code<'_>, site: usize) -> Refusable<Place>;

    /// `place`, narrowed to where the module of `import`, now spelt, can be loaded.
    fn narrow(&self, _: &Code<'_>, _: &Import, place: Place) -> Refusable<Place> {
        Ok(place)
    }

    /// The module as this file should write it, if the file may import it.
    fn spell(
        &self,
        code: &Code<'_>,
        need: &Need,
        import: &Import,
        place: &Place,
    ) -> Refusable<String>;

    /// Fails if a statement that binds the name as `import` does will not do for the code at `site`.
    fn serves(&self, _: &Code<'_>, _: &Binding, _: &Import, _site: usize) -> Refusable<()> {
        Ok(())
    }

    /// The statement among the nodes `around` a binding, if it is of a kind that can be edited.
    fn statement<'a>(&self, code: &Code<'a>, around: &[Node<'a>]) -> Option<Node<'a>>;

    fn key(&self, code: &Code<'_>, module: &str, text: &str) -> Key;

    /// The ways in which statements are sorted, the usual one first.
    fn orders(&self, code: &Code<'_>) -> Vec<Order<Key>>;

    /// Whether a blank line parts these classes where no neighbour shows it.
    fn parts_classes(&self, classes: [u8; 2], groups: usize) -> bool;

    /// A statement for imports that [share one](Import::module).
    fn write(&self, code: &Code<'_>, imports: &[&Import], indent: &str) -> String;

    /// `statement` without the `removed` bindings and with the `added` ones, of which at least one
    /// remains. `None` if it cannot take that form.
    fn rewrite(
        &self,
        code: &Code<'_>,
        statement: &Statement<'_>,
        removed: &[&Binding],
        added: &[&Import],
    ) -> Option<String>;

    /// Whether `name` at `at`, which no scope takes for a use, still needs its import.
    fn is_hinted(&self, _: &Code<'_>, _name: &str, _at: usize) -> bool {
        false
    }

    /// Whether a binding that nothing names any more must stay all the same.
    fn keeps(&self, code: &Code<'_>, statement: &Statement<'_>, binding: &Binding) -> bool;

    /// Fails if the words that are `gone` leave an import that must go, and that cannot be told.
    fn ensure_tidy(
        &self,
        _: &Code<'_>,
        _is_gone: &dyn Fn(&str) -> bool,
        _words: &[&str],
    ) -> Refusable<()> {
        Ok(())
    }

    /// What keeps the statements around the sorted `edits` from running into each other.
    fn separators(&self, _: &Code<'_>, _edits: &[(Span, String)]) -> Vec<(Span, String)> {
        Vec::new()
    }

    /// What must take the place of a file's last import.
    fn stand_in(&self, _: &Code<'_>) -> Option<String> {
        None
    }

    /// The blank lines between the imports and the `code` after them.
    fn blank_lines_before(&self, _code: &str) -> usize {
        1
    }

    /// What is really to be written for `new` lines of statements in place of `span`.
    fn frame(&self, _: &Code<'_>, span: Span, new: String) -> (Span, String) {
        (span, new)
    }
}

/// The end of the nodes at the start of `scope` that are `is_prologue`, and of the comments there
/// that belong to the file rather than to the statement below them.
pub(super) fn end_of_prologue(
    code: &Code<'_>,
    holder: Node<'_>,
    scope: Span,
    is_prologue: impl Fn(Node<'_>) -> bool,
) -> usize {
    let (mut end, mut cursor) = (scope.start, holder.walk());
    let nodes = holder.named_children(&mut cursor);
    let mut is_in_header = false;
    for node in nodes.skip_while(|node| node.start_byte() < scope.start) {
        let own_end = node.start_byte() + code.text[code.own_span(node)].trim_end().len();
        let is_set_apart = || regex_is_match!(r"\A[ \t]*(\n[ \t]*\n|\s*\z)", &code.text[own_end..]);
        if own_end > scope.end || !is_prologue(node) && !is_comment(node) {
            break;
        }
        is_in_header = is_comment(node) && (is_in_header || is_header(code.slice(node)));
        let is_trailing = end > scope.start && !code.text[end..node.start_byte()].contains('\n');
        let documents = regex_is_match!(r"\A(/\*\*|///[^/<]{2})", code.slice(node))
            && !is_header(code.slice(node));
        let is_for_file = is_in_header && !documents && !is_directive(code.slice(node));
        if is_prologue(node) || is_for_file || is_trailing || is_set_apart() {
            end = own_end;
        }
    }
    end
}

fn is_header(comment: &str) -> bool {
    regex_is_match!(
        r"(?i)\A#!|copyright|licen[sc]e|coding[:=]|<reference|@(flow|file|module|jsx|format|ts-(no)?check|\w+-environment)|eslint-(disable|env)\s|\A/\*\s*(eslint|global)\s|-ignore-all|\A#\s*(ruff|mypy|pyright|pylint|flake8|isort|type|vim):|\A# ///",
        comment
    )
}

/// Whether a comment speaks to a tool about the line below it.
pub(super) fn is_directive(comment: &str) -> bool {
    regex_is_match!(
        r"-next-line|disable-next|@ts-(ignore|expect-error)|(prettier|biome|deno-lint|oxfmt)-ignore(\s|$)|goldsweep:\s*allow\s|nolint|noinspection",
        comment
    )
}
