//! The import statements of Python, in the layout of isort and Black.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use super::code::{Code, children, holds, is_comment};
use super::context::{Refusable, Seen};
use super::language::{Import, Language, Place, Statement, end_of_prologue};
use super::list::{List, exploded, fits};
use super::order::{Key, Order, caseless};
use super::{python_path, python_spelling as spelling};
use crate::finding::Need;
use crate::repo::imports::{Binding, BindingKind, FileId};
use crate::source::path;

const FORMATTER_SETTINGS: &[&str] =
    &["ruff.toml", ".ruff.toml", "pyproject.toml", ".isort.cfg", "setup.cfg"];
/// Constants, classes and the rest, as isort has it; or by name alone.
const NAME_ORDERS: [Order<str>; 3] =
    [|a, b| rank(a).cmp(&rank(b)).then_with(|| caseless(a, b)), caseless, |a, b| a.cmp(b)];

pub(super) struct Python;

impl Language for Python {
    fn import(&self, code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Option<Import>> {
        spelling::import(code, need, home).map(Some)
    }

    fn place(&self, code: &Code<'_>, site: usize) -> Refusable<Place> {
        let root = code.root(site);
        let first = root.named_children(&mut root.walk()).find(|node| !is_comment(*node));
        let is_prologue = |node: Node<'_>| {
            let is_text = |node: Node<'_>| node.kind().ends_with("string");
            node.kind() == "future_import_statement"
                || Some(node) == first
                    && (is_text(node)
                        || node.kind() == "expression_statement"
                            && node.named_child(0).is_some_and(is_text))
        };
        let after = end_of_prologue(code, root, 0..code.text.len(), is_prologue);
        ensure_ends_line(code, after)?;
        Ok(Place { after, before: Some(site), ..Place::default() })
    }

    fn narrow(&self, code: &Code<'_>, import: &Import, place: Place) -> Refusable<Place> {
        let site = place.before.unwrap_or(code.text.len());
        let below = python_path::end_of_setup(code, import, site)?;
        ensure_ends_line(code, below)?;
        Ok(Place { after: place.after.max(below), below, ..place })
    }

    fn spell(&self, code: &Code<'_>, _: &Need, import: &Import, _: &Place) -> Refusable<String> {
        spelling::module(code, import)
    }

    fn serves(
        &self,
        code: &Code<'_>,
        binding: &Binding,
        import: &Import,
        site: usize,
    ) -> Refusable<()> {
        let around = code.around(binding.statement.clone());
        let block = around.iter().find(|node| node.kind() == "block");
        // After `try`, the name is there or the module has failed, unless the handler binds it too.
        let is_conditional = block.is_some_and(|block| {
            !block.byte_range().contains(&site)
                && block.parent().is_none_or(|it| it.kind() != "try_statement")
        });
        match is_conditional {
            true => Err(format!("the file imports `{}` only under a condition", import.local)),
            false => Ok(()),
        }
    }

    fn statement<'a>(&self, _: &Code<'a>, around: &[Node<'a>]) -> Option<Node<'a>> {
        around
            .iter()
            .copied()
            .find(|node| matches!(node.kind(), "import_statement" | "import_from_statement"))
    }

    fn key(&self, code: &Code<'_>, module: &str, text: &str) -> Key {
        let top = module.split('.').next().unwrap_or_default();
        let class = match top {
            "" => 3,
            _ if code.family.is_standard(top) => 0,
            _ if code.locate(top).is_empty() && code.locate(module).is_empty() => 1,
            _ => 2,
        };
        Key::new(class, module, ".", text)
    }

    fn orders(&self, _: &Code<'_>) -> Vec<Order<Key>> {
        fn by_module(a: &Key, b: &Key) -> std::cmp::Ordering {
            let dots =
                |key: &Key| Reverse(key.module.len() - key.module.trim_start_matches('.').len());
            dots(a).cmp(&dots(b)).then_with(|| caseless(&a.module, &b.module))
        }
        vec![
            |a, b| {
                (a.class, a.text.starts_with("from"))
                    .cmp(&(b.class, b.text.starts_with("from")))
                    .then_with(|| by_module(a, b))
            },
            |a, b| a.class.cmp(&b.class).then_with(|| by_module(a, b)),
        ]
    }

    fn parts_classes(&self, _: [u8; 2], _: usize) -> bool {
        true
    }

    fn write(&self, code: &Code<'_>, imports: &[&Import], indent: &str) -> String {
        let Import { module, local, kind, .. } = imports[0];
        match kind {
            BindingKind::Named => {
                let mut names: Vec<_> =
                    imports.iter().map(|import| import.local.as_str()).collect();
                names.sort_by(|a, b| NAME_ORDERS[0](a, b));
                laid_out(code, &format!("from {module} import "), &names, indent)
            }
            _ if module.split('.').next() == Some(local) => format!("import {module}"),
            _ => format!("import {module} as {local}"),
        }
    }

    fn rewrite(
        &self,
        code: &Code<'_>,
        statement: &Statement<'_>,
        removed: &[&Binding],
        added: &[&Import],
    ) -> Option<String> {
        let (node, first) = (statement.node, &statement.bindings[0]);
        let items: Vec<_> = node.children_by_field_name("name", &mut node.walk()).collect();
        let joins = |import: &&Import| {
            [first.kind, import.kind] == [BindingKind::Named; 2] && import.module == first.module
        };
        // Unless it is told to combine them, isort keeps what is renamed in statements of its own.
        let is_renaming =
            items.iter().all(|item| item.kind() == "aliased_import") && items.len() == 1;
        if !added.iter().all(joins)
            || !added.is_empty() && (is_renaming && !combines_renamed(code) || is_single_line(code))
        {
            return None;
        }
        let goes = |index: &usize| {
            let mut locals = removed.iter().filter_map(|binding| binding.local.as_ref());
            locals.any(|local| items[*index].byte_range().contains(&local.span.start))
        };
        let (text, indent) = (code.slice(node), code.source.indentation(node.start_byte()));
        let mut list = List::new(text, node.start_byte(), items.iter().map(Node::byte_range));
        let names: Vec<_> = added.iter().map(|import| import.local.clone()).collect();
        list.edit(&(0..items.len()).filter(goes).collect::<Vec<_>>(), &names, &NAME_ORDERS);
        let has_comment = holds(node, is_comment)
            || code.text[node.end_byte()..code.next_line(node.end_byte())].contains('#');
        let is_by_width =
            !text.contains(['\n', '(']) && fits(indent, text, width(code)) || text.contains('\\');
        Some(match first.kind == BindingKind::Named && is_by_width && !has_comment {
            true => {
                laid_out(code, &format!("from {} import ", first.module), &list.items(), indent)
            }
            false => list.text,
        })
    }

    fn is_hinted(&self, code: &Code<'_>, name: &str, at: usize) -> bool {
        let (around, line) =
            (code.around(at..at + name.len()), &code.text[code.line_start(at)..at]);
        if is_comment(around[0]) {
            return regex_is_match!(r"#\s*type:", line);
        }
        let Some(string) = around.iter().position(|node| node.kind() == "string") else {
            return false;
        };
        let field =
            |node: &Node<'_>, name| node.child_by_field_name(name).map_or("", |it| code.slice(it));
        for outer in &around[string + 1..] {
            let head = children(*outer).first().map_or("", |first| code.slice(*first));
            match outer.kind() {
                "subscript" | "generic_type" if head.ends_with("Literal") => return false,
                "subscript"
                    if regex_is_match!(
                        r"(\A|\.)([A-Z]\w*[a-z]\w*|list|dict|set|frozenset|tuple|type)\z",
                        head
                    ) =>
                {
                    return true;
                }
                "call" => {
                    return regex_is_match!(
                        r"\A__all__\.|(\A|\.)(cast|assert_type|ForwardRef|NamedTuple|NewType|TypeAliasType|TypeVar|TypedDict)\z",
                        head
                    );
                }
                "assignment" | "augmented_assignment" => {
                    return head == "__all__" || field(outer, "type").ends_with("TypeAlias");
                }
                "type" => return true,
                // A doctest runs among the names of its module.
                "block" | "module" => return regex_is_match!(r"\A\s*(>>>|\.\.\.) ", line),
                _ => {}
            }
        }
        false
    }

    fn keeps(&self, code: &Code<'_>, statement: &Statement<'_>, binding: &Binding) -> bool {
        let Some(local) = &binding.local else { return true };
        let span = statement.node.byte_range();
        let is_marked = regex_is_match!(
            r"#\s*noqa(\s*$|\s*[^:\s]|:.*F401)|unused-import",
            code.text[span.start..code.next_line(span.end)].trim_end()
        ) || binding
            .imported
            .as_ref()
            .is_some_and(|it| it.text == local.text && it.span != local.span)
            || code.slice(statement.node).contains(&format!("{0} as {0}", local.text));
        // Whether it fails tells the module what is installed.
        let is_probe = code.around(span).iter().any(|node| node.kind() == "try_statement");
        let is_offered = statement.scope == 0
            && (path::file_name(code.path).starts_with("__init__.")
                || is_taken_by_others(code, &local.text));
        is_marked || is_probe || is_offered
    }

    fn blank_lines_before(&self, code: &str) -> usize {
        if regex_is_match!(r"\A(#.*\n)*(@|(async\s+)?def\s|class\s)", code) { 2 } else { 1 }
    }
}

fn ensure_ends_line(code: &Code<'_>, at: usize) -> Refusable<()> {
    match at == 0 || regex_is_match!(r"\A[ \t;]*(#|\n|\z)", &code.text[at..]) {
        true => Ok(()),
        false => Err("code shares a line with what its import must follow".to_owned()),
    }
}

/// Whatever a module imports, others can import from it, take from it, or patch in it.
fn is_taken_by_others(code: &Code<'_>, name: &str) -> bool {
    let context = code.context;
    let takers = context.memo((name.to_owned(), ()), || {
        let (mut files, mut modules) = (HashSet::new(), HashSet::new());
        for &file in context.holders(code.family, name).iter() {
            let text = context.source(file).ok()?;
            let dotted = regex!(r"\w+(?:\.\w+)+").find_iter(text.text()).map(|it| it.as_str());
            for names in
                dotted.filter(|it| it.contains(name)).map(|it| it.split('.').collect::<Vec<_>>())
            {
                modules.extend(
                    names.windows(2).filter(|pair| pair[1] == name).map(|pair| pair[0].to_owned()),
                );
            }
            let imports = context.imports(file).ok()?;
            for binding in imports.statements.iter().flat_map(|seen| &seen.bindings) {
                if binding.kind == BindingKind::Glob
                    || binding.imported.as_ref().is_some_and(|it| it.text == name)
                {
                    files.extend(context.locate(code.family, file, &binding.module));
                }
            }
        }
        Some(Arc::new((files, modules)))
    });
    let stem = path::stem(code.path);
    // `datetime.timezone` in another file is no use of a module of ours that has that name.
    takers.is_none_or(|it| {
        it.0.contains(&code.id) || it.1.contains(stem) && !code.family.is_standard(stem)
    })
}

fn rank(name: &str) -> u8 {
    let name = name.split(' ').next().unwrap_or(name);
    match name.starts_with(char::is_uppercase) {
        _ if name.len() > 1
            && name.contains(char::is_uppercase)
            && !name.contains(char::is_lowercase) =>
        {
            0
        }
        true => 1,
        false => 2,
    }
}

fn width(code: &Code<'_>) -> usize {
    let pattern = regex!(r"(?m)^line[-_]length\s*=\s*(\d+)");
    code.context.setting(code.path, FORMATTER_SETTINGS, pattern).unwrap_or(88)
}

fn combines_renamed(code: &Code<'_>) -> bool {
    let mixes =
        |_, seen: &Seen| (seen.bindings.len() > 1 && seen.text.contains(" as ")).then_some(());
    code.usual(mixes).is_some()
}

/// Whether the file takes each name in a statement of its own.
fn is_single_line(code: &Code<'_>) -> bool {
    let named: Vec<_> = code.bindings.iter().filter(|it| it.kind == BindingKind::Named).collect();
    let is_plain = |it: &Binding| it.imported == it.local;
    named.windows(2).all(|pair| pair[0].statement != pair[1].statement)
        && named.windows(2).any(|pair| {
            pair[0].module == pair[1].module
                && pair.iter().all(|it| is_plain(it))
                && code.text.get(pair[0].statement.end..pair[1].statement.start) == Some("\n")
        })
}

fn laid_out(code: &Code<'_>, head: &str, names: &[&str], indent: &str) -> String {
    let line = format!("{head}{}", names.join(", "));
    if fits(indent, &line, width(code)) {
        line
    } else {
        format!("{head}({})", exploded(names, indent, "    "))
    }
}
