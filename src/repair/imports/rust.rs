//! The `use` declarations of Rust.

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use super::code::{Code, children, holds, is_comment};
use super::context::Refusable;
use super::language::{Import, Language, Place, Statement, end_of_prologue};
use super::list::List;
use super::order::{Key, Order};
use super::rust_spelling::{self as spelling, attributes, conditions};
use super::rust_tree::{UseTree, by_case, by_version};
use crate::finding::Need;
use crate::repo::imports::{Binding, BindingKind, FileId};
use crate::repo::names::Space;
use crate::source::path;

const FORMATTER_SETTINGS: &[&str] = &["rustfmt.toml", ".rustfmt.toml"];

pub(super) struct Rust;

impl Language for Rust {
    fn import(&self, code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Option<Import>> {
        spelling::import(code, need, home)
    }

    /// The innermost module. Code under a `cfg` of its own gets the import in its block, since in
    /// other builds it would be unused.
    fn place(&self, code: &Code<'_>, site: usize) -> Refusable<Place> {
        let around = code.around(site..site + 1);
        if around.iter().any(|node| node.kind() == "macro_definition") {
            return Err("it stands in a macro's definition, whose names are looked up where the macro is used".to_owned());
        }
        let is_module = |pair: &[Node<'_>]| {
            pair[0].kind() == "declaration_list" && pair[1].kind() == "mod_item"
        };
        let mut modules =
            around.windows(2).enumerate().filter(|(_, pair)| is_module(pair)).map(|(at, _)| at);
        let module = modules.next().unwrap_or(around.len() - 1);
        let scope_of =
            |at: usize| if at + 1 == around.len() { 0 } else { around[at].start_byte() + 1 };
        let mut outer = around[module..].iter().flat_map(|node| conditions(code.source, *node));
        let is_in_tests = !code.is_product() || outer.clone().any(|it| it.contains("test"));
        let has_own = |node: &Node<'_>| {
            conditions(code.source, *node)
                .iter()
                .any(|it| !is_in_tests || !regex_is_match!(r"test(\)?\]|\()", it))
        };
        let conditional = around[..module].iter().position(has_own);
        let block = conditional
            .and_then(|at| around[..=at].iter().rposition(|node| node.kind() == "block"));
        let (holder, scope) = (around[block.unwrap_or(module)], scope_of(block.unwrap_or(module)));
        let is_prologue = |node: Node<'_>| {
            matches!(node.kind(), "shebang" | "inner_attribute_item")
                || node.child_by_field_name("inner").is_some()
        };
        let takes_all = code.bindings.iter().any(|it| {
            it.kind == BindingKind::Glob
                && it.module == "super"
                && holder.byte_range().contains(&it.statement.start)
        });
        let outer_module =
            (scope > 0 && takes_all).then(|| modules.next().unwrap_or(around.len() - 1));
        Ok(Place {
            scope,
            after: end_of_prologue(code, holder, scope..holder.end_byte(), is_prologue),
            below: 0,
            before: None,
            indent: if scope == 0 {
                String::new()
            } else {
                format!("{}    ", code.source.indentation(holder.end_byte() - 1))
            },
            is_conditional: conditional.is_some() || outer.next().is_some(),
            also_from: block.map(|_| module).or(outer_module).map(scope_of),
        })
    }

    fn spell(
        &self,
        code: &Code<'_>,
        need: &Need,
        import: &Import,
        place: &Place,
    ) -> Refusable<String> {
        spelling::module(code, need, import, place)
    }

    fn serves(
        &self,
        code: &Code<'_>,
        binding: &Binding,
        import: &Import,
        site: usize,
    ) -> Refusable<()> {
        let statement = self.statement(code, &code.around(binding.statement.clone()));
        let own: Vec<_> = code
            .around(site..site + 1)
            .into_iter()
            .flat_map(|it| conditions(code.source, it))
            .collect();
        match statement
            .is_none_or(|node| conditions(code.source, node).iter().all(|it| own.contains(it)))
        {
            true => Ok(()),
            false => Err(format!("the file imports `{}` only under a `cfg`", import.local)),
        }
    }

    fn statement<'a>(&self, _: &Code<'a>, around: &[Node<'a>]) -> Option<Node<'a>> {
        around.first().copied().filter(|node| node.kind() == "use_declaration")
    }

    fn key(&self, code: &Code<'_>, module: &str, text: &str) -> Key {
        let class = match module.split("::").next() {
            _ if text.starts_with("pub") => Key::APART,
            Some("crate" | "self" | "super") => 2,
            _ => u8::from(!code.family.is_standard(module)),
        };
        Key::new(class, module, "::", text.split_once("use ").map_or(text, |(_, path)| path))
    }

    fn orders(&self, code: &Code<'_>) -> Vec<Order<Key>> {
        let mut orders: Vec<Order<Key>> =
            vec![|a, b| by_case(&a.text, &b.text), |a, b| by_version(&a.text, &b.text)];
        orders.rotate_left(usize::from(sorts_by_version(code)));
        orders
    }

    fn parts_classes(&self, _: [u8; 2], _: usize) -> bool {
        true
    }

    fn write(&self, code: &Code<'_>, imports: &[&Import], indent: &str) -> String {
        let mut tree = UseTree::leaf(&path_of(imports[0]));
        imports[1..].iter().for_each(|import| _ = tree.add(&path_of(import), &name_orders(code)));
        format!("use {};", tree.write(indent, "use ;".len(), width(code)))
    }

    fn rewrite(
        &self,
        code: &Code<'_>,
        statement: &Statement<'_>,
        removed: &[&Binding],
        added: &[&Import],
    ) -> Option<String> {
        let (node, text) = (statement.node, code.slice(statement.node));
        let has_comment = holds(node, is_comment);
        let is_plain =
            text.starts_with("use") && attributes(code.source, node).is_empty() && !has_comment;
        if !added.is_empty() && (!is_plain || !text.contains('{') && is_one_a_line(code)) {
            return None;
        }
        let places = removed.iter().filter_map(|binding| Some(binding.local.as_ref()?.span.start));
        if has_comment {
            return without_in_place(code, node, &places.collect::<Vec<_>>());
        }
        let mut tree = UseTree::read(code, node.child_by_field_name("argument")?);
        added.iter().all(|import| tree.add(&path_of(import), &name_orders(code))).then_some(())?;
        let tree = places.into_iter().try_fold(tree, UseTree::without)?;
        let indent = code.source.indentation(node.start_byte());
        Some(format!("use {};", tree.write(indent, "use ;".len(), width(code))))
    }

    fn is_hinted(&self, code: &Code<'_>, name: &str, at: usize) -> bool {
        let (around, before, after) =
            (code.around(at..at + name.len()), &code.text[..at], &code.text[at + name.len()..]);
        let is_in = |kind: &str| around.iter().any(|node| node.kind().contains(kind));
        let is_member =
            before.trim_end().ends_with("::") || before.ends_with('.') && !before.ends_with("..");
        if is_in("comment") {
            // rustdoc resolves a link among the names in scope.
            let line = &before[code.line_start(at)..];
            is_in("doc_comment")
                && regex_is_match!(r"(\[|\]\(|\]:\s*)`?(\w+@)?&?((self|super)::)*\z", line)
                && regex_is_match!(r"\A(::\w+)*(<.*>|\(\)|!)?`?(\]|\)|#|[ \t]*\n)", after)
        } else if is_in("string") {
            // `format!("{NAME}")`, and a path such as serde's `with = "name"`.
            before.ends_with('{')
                || is_in("attribute") && (before.ends_with('"') || after.starts_with("::"))
        } else if is_in("use_declaration") {
            let statement = around
                .iter()
                .find(|node| node.kind() == "use_declaration")
                .map_or("", |it| code.slice(*it));
            regex_is_match!(r"use\s+(super|self)\b", statement)
                || !is_member && !statement.contains("::{")
        } else if is_member {
            regex_is_match!(r"\b(super|self)::\z", &before[code.line_start(at)..])
        } else {
            // No scope sees into the tokens of every macro.
            is_in("token_tree")
                && after.starts_with(['(', '!', ':', ',', ')'])
                && code.scope.mentions(name, Space::Any).all(|it| it.0 != at)
        }
    }

    fn keeps(&self, code: &Code<'_>, statement: &Statement<'_>, binding: &Binding) -> bool {
        let Some(local) = &binding.local else { return true };
        let real = binding.imported.as_ref().map_or(&local.text, |it| &it.text);
        let is_capitalised =
            real.starts_with(char::is_uppercase) && real.contains(char::is_lowercase);
        is_capitalised
            && !is_used_as_type(code, &local.text)
            && spelling::may_be_trait(code, &binding.module, real)
            || statement.lines.is_none() && !attributes(code.source, statement.node).is_empty()
            || statement.scope == 0 && is_used_below(code, &local.text)
    }
}

fn path_of(import: &Import) -> Vec<&str> {
    import.module.split("::").chain([import.local.as_str()]).collect()
}

fn width(code: &Code<'_>) -> usize {
    let width =
        code.context.setting(code.path, FORMATTER_SETTINGS, regex!(r"(?m)^max_width\s*=\s*(\d+)"));
    width.unwrap_or(100).max(20)
}

fn sorts_by_version(code: &Code<'_>) -> bool {
    let style = code.context.setting(
        code.path,
        FORMATTER_SETTINGS,
        regex!(r#"(?m)^style_edition\s*=\s*"(\d+)"#),
    );
    let edition =
        || code.context.setting(code.path, &["Cargo.toml"], regex!(r#"(?m)^edition\s*=\s*"(\d+)"#));
    style.or_else(edition).is_some_and(|year| year >= 2024)
}

fn name_orders(code: &Code<'_>) -> [Order<str>; 2] {
    if sorts_by_version(code) { [by_version, by_case] } else { [by_case, by_version] }
}

/// Whether the file repeats a module where it could have used braces, and never uses them.
fn is_one_a_line(code: &Code<'_>) -> bool {
    code.bindings.windows(2).all(|pair| pair[0].statement != pair[1].statement)
        && code.bindings.windows(2).any(|pair| pair[0].module == pair[1].module)
}

/// Comments keep their places only if the rest of the layout does.
fn without_in_place(code: &Code<'_>, statement: Node<'_>, places: &[usize]) -> Option<String> {
    let &first = places.first()?;
    let list = code.around(first..first + 1).into_iter().find(|node| node.kind() == "use_list")?;
    let items: Vec<_> = children(list)
        .into_iter()
        .filter(|it| !is_comment(*it))
        .map(|it| it.byte_range())
        .collect();
    let is_leaf = |index: &usize| !code.text[items[*index].clone()].contains('{');
    let gone = (0..items.len()).filter(|&index| places.iter().any(|at| items[index].contains(at)));
    let gone: Vec<_> = gone.filter(is_leaf).collect();
    (gone.len() < items.len()).then(|| {
        let mut list =
            List::new(code.slice(statement), statement.start_byte(), items.iter().cloned());
        list.edit(&gone, &[], &[]);
        list.text
    })
}

/// Whether the file has `name` where no trait can stand.
fn is_used_as_type(code: &Code<'_>, name: &str) -> bool {
    code.scope.mentions(name, Space::Any).any(|(at, _)| {
        let around = code.around(at..at + name.len());
        let holder = around.iter().skip(1).find(|node| node.kind() != "generic_type");
        let kinds = [
            "field_declaration",
            "let_declaration",
            "parameter",
            "reference_type",
            "function_item",
            "struct_expression",
            "type_arguments",
            "tuple_struct_pattern",
            "call_expression",
        ];
        holder.is_some_and(|holder| kinds.contains(&holder.kind()))
    })
}

/// A submodule in another file sees even the private imports of this one.
fn is_used_below(code: &Code<'_>, name: &str) -> bool {
    let folder = match path::file_name(code.path) {
        "mod.rs" | "lib.rs" | "main.rs" => path::parent(code.path),
        _ => code.path.trim_end_matches(".rs"),
    };
    let (context, own) = (code.context, path::file_name(folder));
    let takes_it = |file: FileId| {
        let (Ok(source), Ok(imports)) = (context.source(file), context.imports(file)) else {
            return true;
        };
        let is_from_here = |it: &&Binding| {
            matches!(it.module.rsplit("::").next(), Some("super" | "crate"))
                || it.module.ends_with(own)
        };
        let bindings = || imports.statements.iter().flat_map(|seen| &seen.bindings);
        let names_it = |it: &Binding| {
            it.imported.as_ref().or(it.local.as_ref()).is_some_and(|it| it.text == name)
        };
        let has_own = bindings().any(|it| !is_from_here(&it) && names_it(it));
        ["super", "crate", own]
            .iter()
            .any(|module| source.text().contains(&format!("{module}::{name}")))
            || bindings()
                .filter(is_from_here)
                .any(|it| names_it(it) || it.kind == BindingKind::Glob && !has_own)
    };
    code.top_kinds.contains_key("mod_item") && {
        let holders = context.holders(code.family, name);
        let below = holders.partition_point(|&file| {
            **context.path(file) < *format!("{folder}/").trim_start_matches('/')
        });
        let below = holders[below..]
            .iter()
            .take_while(|&&file| path::is_within(context.path(file), folder));
        below.copied().filter(|&file| file != code.id).any(takes_it)
    }
}
