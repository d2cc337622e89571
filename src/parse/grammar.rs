//! The tree-sitter grammars, and parsing with a time limit.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Instant;

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::StrDoc;
pub(crate) use ast_grep_language::SupportLang as Language;
use ast_grep_language::{Language as _, LanguageExt};
use tree_sitter::{InputEdit, Node, ParseOptions, Parser, Point, Tree};

use super::{gaps, memory};
use crate::source::Span;

pub(crate) type Ast = AstGrep<StrDoc<Language>>;

pub(crate) const MAX_TREE_BYTES: usize = 640 << 20;

/// Each language's name in rule files, and an extension that selects it.
pub(crate) const LANGUAGES: &[(&str, &str, Language)] = &[
    ("bash", "sh", Language::Bash),
    ("c", "c", Language::C),
    ("cpp", "cpp", Language::Cpp),
    ("csharp", "cs", Language::CSharp),
    ("css", "css", Language::Css),
    ("dart", "dart", Language::Dart),
    ("elixir", "ex", Language::Elixir),
    ("go", "go", Language::Go),
    ("haskell", "hs", Language::Haskell),
    ("hcl", "tf", Language::Hcl),
    ("html", "html", Language::Html),
    ("java", "java", Language::Java),
    ("javascript", "js", Language::JavaScript),
    ("json", "json", Language::Json),
    ("kotlin", "kt", Language::Kotlin),
    ("lua", "lua", Language::Lua),
    ("markdown", "md", Language::Markdown),
    ("nix", "nix", Language::Nix),
    ("php", "php", Language::Php),
    ("python", "py", Language::Python),
    ("ruby", "rb", Language::Ruby),
    ("rust", "rs", Language::Rust),
    ("scala", "scala", Language::Scala),
    ("solidity", "sol", Language::Solidity),
    ("swift", "swift", Language::Swift),
    ("tsx", "tsx", Language::Tsx),
    ("typescript", "ts", Language::TypeScript),
    ("yaml", "yml", Language::Yaml),
    ("zig", "zig", Language::Zig),
];

pub(crate) fn language_of(path: &str) -> Option<Language> {
    listed_language_of(path).copied()
}

/// The same, as it stands in [`LANGUAGES`].
pub(crate) fn listed_language_of(path: &str) -> Option<&'static Language> {
    thread_local! {
        // Every rule asks about the same file in turn, and ast-grep searches a long list.
        static LAST: RefCell<(String, Option<&'static Language>)> = RefCell::default();
    }
    let extension = crate::source::path::extension(path)?;
    LAST.with_borrow_mut(|last| {
        if last.0 != extension {
            let unknown_to_ast_grep = (extension == "pyw").then_some(Language::Python);
            let language = Language::from_path(path).or(unknown_to_ast_grep);
            let listed = LANGUAGES.iter().map(|row| &row.2).find(|&&it| Some(it) == language);
            *last = (extension.to_owned(), listed);
        }
        last.1
    })
}

pub(crate) fn name_of(language: Language) -> &'static str {
    LANGUAGES.iter().find(|row| row.2 == language).map_or("", |row| row.0)
}

pub(crate) fn extension_of(language: Language) -> &'static str {
    LANGUAGES.iter().find(|row| row.2 == language).map_or("", |row| row.1)
}

/// Whether the grammar has named nodes of this kind.
pub(crate) fn has_kind(language: Language, kind: &str) -> bool {
    language.kind_to_id(kind) != 0
}

/// Parses `text`. Passing the deadline, or [`MAX_TREE_BYTES`], gives `None`.
pub(crate) fn parse(language: Language, text: &str, deadline: Instant) -> Option<Ast> {
    parse_within(language, text, &[], None, deadline)
}

/// Parses `text`, which `edits` made of the text of `old`, and takes over the nodes that they leave
/// alone. Each edit is a span of the old text and its new length, and they are sorted.
pub(crate) fn parse_edited(
    old: &Ast,
    edits: &[(Span, usize)],
    text: &str,
    deadline: Instant,
) -> Option<Ast> {
    let (language, mut tree) = (*old.lang(), old.root().get_doc().tree.clone());
    // Reused nodes may have been shaped by the recovery from an error. A lone CR would count as a line.
    if tree.root_node().has_error() || text.contains('\r') {
        return parse(language, text, deadline);
    }
    let after = |start: Point, text: &[u8]| match memchr::memrchr(b'\n', text) {
        Some(last) => {
            Point::new(start.row + memchr::memchr_iter(b'\n', text).count(), text.len() - last - 1)
        }
        None => Point::new(start.row, start.column + text.len()),
    };
    let (old_text, new_text) = (old.source().as_bytes(), text.as_bytes());
    let (mut old_end, mut end, mut point) = (0, 0, Point::default());
    for (span, len) in edits {
        let start = end + span.start.checked_sub(old_end)?;
        let start_position = after(point, new_text.get(end..start)?);
        (old_end, end) = (span.end, start + len);
        point = after(start_position, new_text.get(start..end)?);
        tree.edit(&InputEdit {
            start_byte: start,
            old_end_byte: start + span.len(),
            new_end_byte: end,
            start_position,
            old_end_position: after(start_position, old_text.get(span.clone())?),
            new_end_position: point,
        });
    }
    parse_within(language, text, &[], Some(&tree), deadline)
}

/// No `ranges` stand for the whole text.
fn parse_within(
    language: Language,
    text: &str,
    ranges: &[tree_sitter::Range],
    edited: Option<&Tree>,
    deadline: Instant,
) -> Option<Ast> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
    }
    super::panic_on_request(text);
    let before = memory::held();
    let mut on_progress = |_: &_| {
        let is_full = memory::held().wrapping_sub(before) > MAX_TREE_BYTES.cast_signed();
        if is_full { ControlFlow::Break(()) } else { in_time(deadline) }
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&language.get_ts_language()).ok()?;
        parser.set_included_ranges(ranges).ok()?;
        gaps::parse_around(language, text, edited, |text, earlier| {
            let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
            let tree = parser.parse_with_options(
                &mut read,
                earlier,
                Some(ParseOptions::new().progress_callback(&mut on_progress)),
            );
            // A parse that was stopped keeps all that it has built.
            parser.reset();
            tree
        })
    })?;
    Some(Ast::doc(StrDoc { src: text.to_owned(), lang: language, tree }))
}

/// A progress callback's answer. Reading the clock at every call would slow parsing.
pub(crate) fn in_time(deadline: Instant) -> ControlFlow<()> {
    thread_local! {
        static CALLS: std::cell::Cell<u8> = const { std::cell::Cell::new(0) };
    }
    CALLS.set(CALLS.get().wrapping_add(8));
    if CALLS.get() == 0 && Instant::now() > deadline {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

pub(crate) fn root_node(ast: &Ast) -> Node<'_> {
    ast.root().get_inner_node()
}

/// Visits `root` and the nodes below it in source order, without recursion. `visit` gets each
/// node's depth, and answers whether to enter it.
pub(crate) fn walk<'tree>(root: Node<'tree>, mut visit: impl FnMut(Node<'tree>, usize) -> bool) {
    let mut cursor = root.walk();
    let mut depth = 0;
    loop {
        if visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

/// Visits `root` and, once each, the nodes that span one of the sorted `offsets`, each with its depth.
pub(crate) fn visit_spanning<'tree, E>(
    root: Node<'tree>,
    offsets: &[usize],
    mut visit: impl FnMut(Node<'tree>, usize) -> Result<(), E>,
) -> Result<(), E> {
    let (mut cursor, mut depth) = (root.walk(), 0);
    visit(root, depth)?;
    for &offset in offsets {
        while cursor.node().end_byte() <= offset && cursor.goto_parent() {
            depth -= 1;
        }
        while cursor.goto_first_child_for_byte(offset).is_some() {
            if cursor.node().start_byte() > offset {
                cursor.goto_parent();
                break;
            }
            depth += 1;
            visit(cursor.node(), depth)?;
        }
    }
    Ok(())
}

/// The first place that the grammar could not parse.
pub(crate) fn first_error(ast: &Ast) -> Option<Span> {
    let mut node = Some(root_node(ast)).filter(Node::has_error)?;
    while !node.is_error()
        && let Some(child) = node.children(&mut node.walk()).find(Node::has_error)
    {
        node = child;
    }
    Some(node.byte_range())
}
