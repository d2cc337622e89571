//! The syntax trees of one file.
//!
//! The embedded parts of one language are parsed as one text, in which all else is blank. Offsets
//! are thus the file's own, and a name that one part imports is in scope in the others.

use std::time::Instant;

use tree_sitter::Node;

use super::host::Host;
use super::notebook::Notebook;
use super::part::{Layout, Part, TemplateName};
use super::{markup, shebang};
use crate::parse::grammar::{self, Ast, Language};
use crate::parse::regions::Regions;
use crate::source::Span;

/// Each tree owns a copy of the text before it. Past this total, broken parts share one.
const MAX_COPIED_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Trees {
    asts: Vec<Ast>,
    /// The first tree is of the whole file.
    has_own: bool,
    host: Option<Host>,
    layout: Layout,
    /// For each part, the index of its tree.
    tree_of_part: Vec<usize>,
}

/// A place that was not parsed.
pub(crate) struct Flaw {
    pub(crate) language: Language,
    pub(crate) offset: usize,
    /// The statement that holds it.
    pub(crate) statement: Span,
    /// The top-level statement that holds it.
    pub(crate) item: Span,
    /// It is not broken, but written in a form that no grammar here reads.
    pub(crate) is_foreign: bool,
}

impl Flaw {
    pub(crate) fn foreign(language: Language, span: &Span) -> Self {
        let (statement, item) = (span.clone(), span.clone());
        Self { language, offset: span.start, statement, item, is_foreign: true }
    }
}

impl Trees {
    /// Of any file but a notebook. `None` is as for [`grammar::parse`].
    pub(crate) fn of(file: &str, text: &str, deadline: Instant) -> Option<Self> {
        let host = Host::of(file).filter(|host| *host != Host::Notebook);
        let layout = host.map(|host| markup::layout(host, text)).unwrap_or_default();
        Some(Self {
            host,
            ..Self::parse(shebang::language_of(file, text), layout, text, deadline)?
        })
    }

    /// Of what `edits` make of this file, as for [`grammar::parse_edited`]. `None` too if the file
    /// embeds code.
    pub(crate) fn edited(
        &self,
        edits: &[(Span, usize)],
        text: &str,
        deadline: Instant,
    ) -> Option<Self> {
        let own = self.asts.first().filter(|_| self.has_own && self.host.is_none())?;
        let asts = vec![grammar::parse_edited(own, edits, text, deadline)?];
        Some(Self { asts, has_own: true, ..Self::default() })
    }

    pub(crate) fn of_notebook(notebook: &Notebook, deadline: Instant) -> Option<Self> {
        Self::parse(None, notebook.layout.clone(), notebook.cells.text(), deadline)
    }

    fn parse(own: Option<Language>, layout: Layout, text: &str, deadline: Instant) -> Option<Self> {
        let (mut asts, mut tree_of_part) = (Vec::new(), vec![0; layout.parts.len()]);
        if let Some(language) = own {
            asts.push(grammar::parse(language, text, deadline)?);
        }
        let mut indexes: Vec<_> = (0..layout.parts.len()).collect();
        indexes.sort_by_key(|&index| grammar::name_of(layout.parts[index].language));
        for same in indexes.chunk_by(|&a, &b| layout.parts[a].language == layout.parts[b].language)
        {
            for (group, ast) in parse_language(&layout.parts, same, text, deadline)? {
                group.into_iter().for_each(|index| tree_of_part[index] = asts.len());
                asts.push(ast);
            }
        }
        Some(Self { asts, has_own: own.is_some(), host: None, layout, tree_of_part })
    }

    /// The file's own tree, if it has one, then those of the code that it embeds.
    pub(crate) fn asts(&self) -> &[Ast] {
        &self.asts
    }

    /// The innermost tree that holds `offset`.
    pub(crate) fn at(&self, offset: usize) -> Option<&Ast> {
        let part = self.parts_at(offset).next().map(|index| self.tree_of_part[index]);
        self.asts.get(part.or(self.has_own.then_some(0))?)
    }

    /// The innermost embedded part that holds `offset`, or ends there.
    pub(crate) fn part_around(&self, offset: usize) -> Option<Span> {
        self.parts_at(offset).next().map(|index| self.layout.parts[index].span.clone())
    }

    /// The same, unless that is an expression of a template.
    pub(crate) fn script_around(&self, offset: usize) -> Option<Span> {
        let part = &self.layout.parts[self.parts_at(offset).next()?];
        (!part.is_expression).then(|| part.span.clone())
    }

    /// The inner one first.
    fn parts_at(&self, offset: usize) -> impl Iterator<Item = usize> {
        let parts = &self.layout.parts;
        let last = parts.partition_point(|part| part.span.start <= offset).checked_sub(1);
        let around = std::iter::successors(last, |&index| parts[index].outer);
        around.filter(move |&index| offset <= parts[index].span.end)
    }

    pub(crate) fn template_names(&self) -> &[TemplateName] {
        &self.layout.names
    }

    /// Whether `$a` reads the store `a`.
    pub(crate) fn has_stores(&self) -> bool {
        self.host == Some(Host::Svelte)
    }

    /// The language of the code or the [`TemplateName`] at `span`, if the user wrote it.
    pub(crate) fn language_at(&self, span: &Span) -> Option<Language> {
        let names = &self.layout.names;
        if names.binary_search_by_key(&span.start, |name| name.span.start).is_ok() {
            return self.layout.language;
        }
        self.at(span.start).filter(|ast| self.is_written(ast, span)).map(|ast| *ast.lang())
    }

    /// Whether `span` lies in what is both the name and the value of an attribute.
    pub(crate) fn is_in_shorthand(&self, span: &Span) -> bool {
        let all = &self.layout.shorthands;
        let next = all.get(all.partition_point(|shorthand| shorthand.end < span.end));
        next.is_some_and(|shorthand| shorthand.start <= span.start)
    }

    /// Whether the node of `ast` at `span` is the user's, and not made up to join or mask parts.
    pub(crate) fn is_written(&self, ast: &Ast, span: &Span) -> bool {
        if self.has_own && std::ptr::eq(ast, &self.asts[0]) {
            return true;
        }
        let mut parts = self.parts_at(span.start).map(|index| &self.layout.parts[index]);
        let part = parts.find(|part| part.language == *ast.lang());
        // In some grammars a node takes its line end along.
        let is_in_part = part.is_some_and(|part| {
            span.start < part.span.end
                && span.end <= part.span.end + 1
                && !part.is_masked(span.start)
        });
        let root = grammar::root_node(ast);
        is_in_part || *span == root.byte_range() && root.child_count() > 1
    }

    pub(crate) fn regions(&self) -> Regions {
        // HTML's own tree has the markup's comments and strings.
        let of_markup = if self.has_own { &[][..] } else { &self.layout.regions };
        Regions::of_syntax(&self.asts, of_markup.to_vec())
    }

    pub(crate) fn flaws(&self) -> Vec<Flaw> {
        let foreign = |(language, span): &(Language, Span)| Flaw::foreign(*language, span);
        let mut flaws: Vec<_> = self.layout.unread.iter().map(foreign).collect();
        self.asts.iter().for_each(|ast| add_flaws(ast, &mut flaws));
        flaws.sort_by_key(|flaw| flaw.offset);
        flaws
    }
}

/// The trees of the parts at `indexes`, each with its parts. A broken part is parsed apart from the
/// others, so that it cannot swallow them.
fn parse_language(
    parts: &[Part],
    indexes: &[usize],
    text: &str,
    deadline: Instant,
) -> Option<Vec<(Vec<usize>, Ast)>> {
    let parse = |group: &[usize], from: usize| {
        let group: Vec<_> = group.iter().map(|&index| &parts[index]).collect();
        grammar::in_time(deadline).continue_value()?;
        grammar::parse(group[0].language, &joined(&group, text, from), deadline)
    };
    let all = parse(indexes, 0)?;
    let root = grammar::root_node(&all);
    // Two broken parts can mend each other, as when each opens a string.
    let is_bridged = |pair: &[usize]| {
        let [first, second] = [&parts[pair[0]], &parts[pair[1]]];
        let gap = || root.descendant_for_byte_range(first.span.end, second.span.start + 1);
        !(first.is_expression && second.is_expression) && gap().is_some_and(|node| node != root)
    };
    if indexes.len() == 1 || !root.has_error() && !indexes.windows(2).any(is_bridged) {
        return Some(vec![(indexes.to_vec(), all)]);
    }
    let (mut sound, mut broken) = (Vec::new(), Vec::new());
    for &index in indexes {
        let alone = parse(&[index], parts[index].span.start.saturating_sub(1))?;
        if grammar::root_node(&alone).has_error() { &mut broken } else { &mut sound }.push(index);
    }
    let trees = (MAX_COPIED_BYTES / text.len().max(1)).max(1);
    let groups = std::iter::once(&sound[..]).chain(broken.chunks(broken.len() / trees + 1));
    let groups = groups.filter(|group| !group.is_empty());
    groups.map(|group| Some((group.to_vec(), parse(group, 0)?))).collect()
}

/// `text` from the offset `from` on, blank but for `parts` and the glue that keeps them apart.
fn joined(parts: &[&Part], text: &str, from: usize) -> String {
    let text = text.as_bytes();
    let end = parts.last().map_or(from, |last| last.span.end + 2 * usize::from(last.is_expression));
    let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
    let mut joined: Vec<_> = text[from..end.min(text.len())].iter().map(blank).collect();
    let mut put = |at: usize, bytes: &[u8]| {
        let place = at.checked_sub(from).and_then(|at| joined.get_mut(at..at + bytes.len()));
        place.into_iter().for_each(|place| place.copy_from_slice(bytes));
    };
    for (index, part) in parts.iter().enumerate() {
        let (code, next) = (&text[part.span.clone()], parts.get(index + 1));
        put(part.span.start, code);
        for (span, stand_in) in &part.masks {
            put(span.start, &text[span.clone()].iter().map(blank).collect::<Vec<_>>());
            put(span.start, stand_in.as_bytes());
        }
        if part.is_expression && !parts[..index].last().is_some_and(|last| last.is_expression) {
            put(part.span.start.saturating_sub(1), b"(");
        }
        // A bare `;` would become part of the user's last statement.
        let glue = match (part.is_expression, next.map(|next| next.is_expression), part.language) {
            (true, Some(true), _) => ",",
            (true, Some(false), _) => ");",
            (true, None, _) => ")",
            (false, None, _) => "",
            (false, _, Language::JavaScript | Language::TypeScript | Language::Tsx) => "\n0;",
            (false, _, Language::Python) => "\n_\n",
            (false, ..) => "\n",
        };
        let last_line = code.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let room = next.map_or(end.min(text.len()), |next| next.span.start) - part.span.end;
        let ends_comment = part.is_expression && room > glue.len() && has_comment(last_line);
        let glue = if ends_comment { &format!("\n{glue}") } else { glue };
        put(part.span.end, &glue.as_bytes()[..glue.len().min(room)]);
    }
    String::from_utf8_lossy(&joined).into_owned()
}

fn has_comment(line: &[u8]) -> bool {
    memchr::memmem::find(line, b"//").is_some()
}

fn add_flaws(ast: &Ast, flaws: &mut Vec<Flaw>) {
    // For each node from the root down: whether it lists statements, and its statement and item.
    let mut path: Vec<(bool, Span, Span)> = Vec::new();
    grammar::walk(grammar::root_node(ast), |node, depth| {
        if !node.has_error() {
            return false;
        }
        path.truncate(depth);
        let (statement, item) = match path.last() {
            Some((true, _, item)) if depth > 1 => (node.byte_range(), item.clone()),
            Some((false, statement, item)) if depth > 1 => (statement.clone(), item.clone()),
            _ => (node.byte_range(), node.byte_range()),
        };
        let is_flaw =
            node.is_error() || !node.children(&mut node.walk()).any(|child| child.has_error());
        if is_flaw {
            // A missing `}` leaves in doubt all that it should have closed.
            let statement = match path.last() {
                Some((_, outer, _)) if node.is_missing() => outer.clone(),
                _ => statement,
            };
            let (language, offset) = (*ast.lang(), node.start_byte());
            flaws.push(Flaw { language, offset, statement, item, is_foreign: false });
        } else {
            path.push((lists_statements(node), statement, item));
        }
        !is_flaw
    });
}

fn lists_statements(node: Node<'_>) -> bool {
    ["block", "body", "declaration_list", "statement_list", "compound_statement"]
        .iter()
        .any(|end| node.kind().ends_with(end))
}
