//! The tree of a `use` declaration, which can be changed, and written as rustfmt would.

use std::cmp::Ordering;

use tree_sitter::Node;

use super::code::{Code, children};
use super::list::fits;
use super::order::{Order, natural, position};
use crate::source::Span;

const STEP: &str = "    ";

#[derive(Clone)]
pub(super) struct UseTree {
    /// The last may be `*`, or end in `as` and a name.
    path: Vec<String>,
    list: Option<Vec<UseTree>>,
    span: Span,
}

impl UseTree {
    pub(super) fn read(code: &Code<'_>, node: Node<'_>) -> Self {
        let (path, list) = match node.kind() {
            "use_list" => (None, Some(node)),
            "scoped_use_list" => {
                (node.child_by_field_name("path"), node.child_by_field_name("list"))
            }
            _ => (Some(node), None),
        };
        let names = path.iter().flat_map(|path| code.slice(*path).split("::"));
        let list = list
            .map(|list| children(list).into_iter().map(|item| Self::read(code, item)).collect());
        Self {
            path: names.map(|name| name.trim().to_owned()).collect(),
            list,
            span: node.byte_range(),
        }
    }

    pub(super) fn leaf(path: &[&str]) -> Self {
        Self { path: path.iter().map(|&name| name.to_owned()).collect(), list: None, span: 0..0 }
    }

    /// Answers whether `path` has a place in it.
    pub(super) fn add(&mut self, path: &[&str], orders: &[Order<str>]) -> bool {
        let Some((_, module)) = path.split_last() else { return false };
        if self.list.is_none() {
            let Some(last) = self.path.pop() else { return false };
            if module.is_empty() || self.path != module || last == "*" {
                self.path.push(last);
                return false;
            }
            self.list = Some(vec![Self { span: self.span.clone(), ..Self::leaf(&[&last]) }]);
        }
        let depth = self.path.len();
        let Some(list) = self
            .list
            .as_mut()
            .filter(|_| module.get(..depth).is_some_and(|start| self.path == start))
        else {
            return false;
        };
        let rest = &path[depth..];
        if list.iter_mut().any(|item| item.add(rest, orders)) {
            return true;
        }
        let has_paths = list.iter().any(|item| item.path.len() > 1 || item.list.is_some());
        if rest.len() > 1 && !has_paths {
            return false;
        }
        let texts: Vec<_> = list.iter().map(Self::one_line).collect();
        let at = position(
            &texts.iter().map(String::as_str).collect::<Vec<_>>(),
            rest.join("::").as_str(),
            orders,
        );
        list.insert(at.unwrap_or(texts.len()), Self::leaf(rest));
        true
    }

    /// Takes out the leaf that holds the offset `at`. `None` if nothing is left.
    pub(super) fn without(mut self, at: usize) -> Option<Self> {
        if !self.span.contains(&at) {
            return Some(self);
        }
        let mut list: Vec<_> =
            self.list.take()?.into_iter().filter_map(|item| item.without(at)).collect();
        if list.len() > 1 {
            return Some(Self { list: Some(list), ..self });
        }
        let only = list.pop()?;
        match only.path.first().and_then(|first| first.strip_prefix("self")) {
            Some(alias) if only.path.len() == 1 && (alias.is_empty() || alias.starts_with(' ')) => {
                self.path.last_mut()?.push_str(alias);
            }
            _ => self.path.extend(only.path),
        }
        Some(Self { list: only.list, span: only.span, ..self })
    }

    fn head(&self) -> String {
        self.path.iter().map(|name| format!("{name}::")).collect()
    }

    fn one_line(&self) -> String {
        match &self.list {
            Some(list) => format!(
                "{}{{{}}}",
                self.head(),
                list.iter().map(Self::one_line).collect::<Vec<_>>().join(", ")
            ),
            None => self.path.join("::"),
        }
    }

    /// `taken` is the room that what stands beside it on its line takes.
    pub(super) fn write(&self, indent: &str, taken: usize, width: usize) -> String {
        let line = self.one_line();
        let Some(list) = &self.list else { return line };
        let is_nested = list.iter().any(|item| item.list.is_some());
        if !is_nested && fits(indent, &line, width.saturating_sub(taken)) {
            return line;
        }
        let (inner, mut lines) = (format!("{indent}{STEP}"), Vec::<String>::new());
        let mut was_path = false;
        for item in list.iter().map(|item| item.write(&inner, 1, width) + ",") {
            let is_path = is_nested && item.contains("::");
            match lines.last_mut() {
                Some(last)
                    if !is_path
                        && !was_path
                        && fits(&inner, &format!("{last} {item}"), width - 1) =>
                {
                    *last += &format!(" {item}")
                }
                _ => lines.push(item),
            }
            was_path = is_path;
        }
        let lines: String = lines.iter().map(|line| format!("\n{inner}{line}")).collect();
        format!("{}{{{lines}\n{indent}}}", self.head())
    }
}

/// Compares paths as rustfmt does since the style of 2024.
pub(super) fn by_version(a: &str, b: &str) -> Ordering {
    by_names(a, b, |a, b| natural(a, b, |c| if c == '_' { ' ' } else { c }))
}

/// And before it: modules and functions, then types, then constants.
pub(super) fn by_case(a: &str, b: &str) -> Ordering {
    let rank = |name: &str| match name.starts_with(char::is_uppercase) {
        true => 1 + u8::from(!name.contains(char::is_lowercase)),
        false => 0,
    };
    by_names(a, b, |a, b| rank(a).cmp(&rank(b)).then_with(|| a.cmp(b)))
}

fn by_names(a: &str, b: &str, order: impl Fn(&str, &str) -> Ordering) -> Ordering {
    fn names(path: &str) -> Vec<(usize, &str)> {
        let (before, list) =
            path.split_once('{').map_or((path, None), |(before, _)| (before, Some("{")));
        let names = before
            .split("::")
            .filter_map(|name| name.split([' ', ';']).next())
            .filter(|name| !name.is_empty());
        let rank = |name: &str| {
            ["self", "super", "crate", "", "*", "{"].iter().position(|it| *it == name).unwrap_or(3)
        };
        names.chain(list).map(|name| (rank(name), name.trim_start_matches("r#"))).collect()
    }
    let (a, b) = (names(a), names(b));
    let mut each = a.iter().zip(&b).map(|(a, b)| a.0.cmp(&b.0).then_with(|| order(a.1, b.1)));
    each.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}
