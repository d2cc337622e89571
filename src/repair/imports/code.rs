//! The file whose imports are edited: its syntax, its bindings and its scopes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use tree_sitter::Node;

use super::context::{Context, Refusable, Seen};
use crate::matcher::{CheckError, File};
use crate::parse::embedded::{Host, Trees};
use crate::parse::grammar::{self, Ast};
use crate::repo::imports::{self, Binding, Family, FileId};
use crate::repo::names::InScope;
use crate::repo::role::RoleKind;
use crate::source::{Source, Span};

pub(super) struct Code<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) id: FileId,
    pub(super) path: &'a str,
    pub(super) family: Family,
    pub(super) host: Option<Host>,
    pub(super) source: &'a Source,
    pub(super) text: &'a str,
    pub(super) trees: &'a Trees,
    pub(super) asts: &'a [&'a Ast],
    pub(super) bindings: &'a [Binding],
    pub(super) scope: InScope<'a>,
    /// A syntax error may hide a declaration or a use.
    pub(super) is_partial: bool,
    /// The kinds of its top-level statements.
    pub(super) top_kinds: BTreeMap<&'a str, usize>,
    neighbours: OnceCell<Vec<Vec<FileId>>>,
}

impl Context<'_> {
    /// Runs `work` on the file `id` as it reads in `source`, which may differ from the tree.
    pub(super) fn with_code<T>(
        &self,
        id: FileId,
        source: &Source,
        work: impl FnOnce(&Code<'_>) -> T,
    ) -> Refusable<T> {
        let read = |file: &File<'_>| -> Result<Refusable<T>, CheckError> {
            let family_of = |ast: &Ast| Family::of_language(*ast.lang());
            let family = match file.asts()?.iter().find_map(family_of) {
                _ if file.notebook().is_some() => {
                    return Ok(Err(
                        "imports are not added to notebooks, whose cells run in any order".into(),
                    ));
                }
                Some(family) => family,
                None => {
                    return Ok(Err(
                        "imports are added only to TypeScript, JavaScript, Python, Go and Rust"
                            .into(),
                    ));
                }
            };
            let asts = file.asts()?.iter().filter(|ast| family_of(ast) == Some(family));
            let asts: Vec<_> = asts.collect();
            let mut bindings: Vec<_> =
                asts.iter().flat_map(|ast| imports::bindings(*ast.lang(), ast, source)).collect();
            bindings.sort_by_key(|binding| binding.statement.start);
            if family == Family::Go {
                bindings.iter_mut().for_each(|binding| self.name_package(id, binding));
            }
            let arguments = file.macro_arguments(asts[0], |_| true)?;
            let mut top_kinds = BTreeMap::new();
            for root in asts.iter().map(|ast| grammar::root_node(ast)) {
                for child in root.children(&mut root.walk()) {
                    *top_kinds.entry(child.kind()).or_default() += 1;
                }
            }
            Ok(Ok(work(&Code {
                context: self,
                id,
                path: self.path(id),
                family,
                host: file.host(),
                source,
                text: source.text(),
                trees: file.trees()?,
                asts: &asts,
                bindings: &bindings,
                scope: InScope::of(&asts, &arguments, &bindings, family, source),
                is_partial: asts.iter().any(|ast| grammar::root_node(ast).has_error()),
                top_kinds,
                neighbours: OnceCell::new(),
            })))
        };
        self.parse(id, source, read)?
    }

    /// Gives the import of a Go package of the tree the name that the package really has.
    fn name_package(&self, file: FileId, binding: &mut Binding) {
        let is_implied = is_implied(binding);
        let files = self.locate(Family::Go, file, &binding.module);
        if let Some(local) = binding.local.as_mut().filter(|_| is_implied)
            && let Some(name) = self.go_package(&files)
        {
            local.text = name;
        }
    }

    /// A generator beside a package may call its own `main`.
    pub(super) fn go_package(&self, files: &[FileId]) -> Option<String> {
        let interfaces = files.iter().filter_map(|&file| self.repo.interface(file).ok());
        let mut names = interfaces.map(|interface| interface.package().to_owned());
        names.find(|name| !matches!(name.as_str(), "" | "main"))
    }
}

/// Whether a Go import leaves its name to the package.
pub(super) fn is_implied(binding: &Binding) -> bool {
    binding.local.as_ref().is_some_and(|local| local.span.end == binding.statement.end)
}

impl<'a> Code<'a> {
    pub(super) fn slice(&self, node: Node<'_>) -> &'a str {
        self.source.slice(node.byte_range())
    }

    pub(super) fn root(&self, at: usize) -> Node<'a> {
        let own = self.trees.at(at).filter(|ast| Family::of_language(*ast.lang()).is_some());
        grammar::root_node(own.unwrap_or(self.asts[0]))
    }

    /// The smallest node that holds `span`, then those around it.
    pub(super) fn around(&self, span: Span) -> Vec<Node<'a>> {
        let root = self.root(span.start);
        let inner = root.descendant_for_byte_range(span.start, span.end).unwrap_or(root);
        let step = |node: &Node<'a>| node.child_with_descendant(inner).filter(|_| *node != inner);
        let mut nodes: Vec<_> = std::iter::successors(Some(root), step).collect();
        nodes.reverse();
        nodes
    }

    /// Without a semicolon on a later line, which the grammar gives to it although it is there to
    /// guard the next statement.
    pub(super) fn own_span(&self, node: Node<'_>) -> Span {
        let pieces: Vec<_> =
            node.children(&mut node.walk()).filter(|it| !is_comment(*it)).collect();
        match pieces[..] {
            [.., last, end]
                if self.family == Family::JavaScript
                    && end.kind() == ";"
                    && end.start_position().row > last.end_position().row =>
            {
                node.start_byte()..last.end_byte()
            }
            _ => node.byte_range(),
        }
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        self.source.lines_around(at..at).start.min(at)
    }

    /// Past the line end.
    pub(super) fn next_line(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |len| at + len + 1)
    }

    pub(super) fn locate(&self, module: &str) -> Vec<FileId> {
        self.context.locate(self.family, self.id, module)
    }

    /// Whether it is shipped, and so cannot count on what is installed only for development.
    pub(super) fn is_product(&self) -> bool {
        !self.context.repo.role(self.path).is_ok_and(|role| role.kind != RoleKind::Product)
    }

    /// What most imports say that say anything: the file's own, or else its nearest neighbours'.
    /// `opinion` gets a file and its statements up to the one in question.
    pub(super) fn vote<T: Ord>(&self, opinion: impl Fn(FileId, &[Seen]) -> Option<T>) -> Option<T> {
        let rings = self.neighbours.get_or_init(|| self.context.neighbours(self.id, self.family));
        rings.iter().find_map(|ring| self.context.vote(ring, &opinion))
    }

    /// The same, for an opinion that needs only one statement.
    pub(super) fn usual<T: Ord>(&self, opinion: impl Fn(FileId, &Seen) -> Option<T>) -> Option<T> {
        self.vote(|file, statements| opinion(file, statements.last()?))
    }

    /// Whether the file or a neighbour imports a module that `is_it`.
    pub(super) fn is_imported_nearby(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.usual(|_, seen| is_it(seen.module()).then_some(())).is_some()
    }
}

impl Context<'_> {
    pub(super) fn vote<T: Ord>(
        &self,
        files: &[FileId],
        opinion: impl Fn(FileId, &[Seen]) -> Option<T>,
    ) -> Option<T> {
        let mut votes: BTreeMap<T, usize> = BTreeMap::new();
        for &file in files {
            // A file that cannot be read has no say in style.
            let Ok(imports) = self.imports(file) else { continue };
            for end in 1..=imports.statements.len() {
                if let Some(choice) = opinion(file, &imports.statements[..end]) {
                    *votes.entry(choice).or_default() += 1;
                }
            }
        }
        votes.into_iter().max_by_key(|(_, count)| *count).map(|(choice, _)| choice)
    }
}

pub(super) fn children<'a>(node: Node<'a>) -> Vec<Node<'a>> {
    node.named_children(&mut node.walk()).collect()
}

pub(super) fn is_comment(node: Node<'_>) -> bool {
    node.kind().ends_with("comment")
}

pub(super) fn holds(node: Node<'_>, is_it: impl Fn(Node<'_>) -> bool) -> bool {
    let mut is_found = false;
    grammar::walk(node, |inner, _| {
        is_found = is_found || is_it(inner);
        !is_found
    });
    is_found
}
