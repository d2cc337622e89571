//! Reads what Rust code takes from other modules: `use`, `extern crate` and qualified paths.
//!
//! It works on tokens, since much of that stands inside macros. Names are rewritten so that they
//! mean the same at the top of the file as where they stand.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::binding::{Binding, BindingKind, Name, Reexport};
use super::model::{Reading, Usage, Written};
use super::tokens::Tokens;

const MAX_NESTING: usize = 64;
/// The words that may stand before a path that starts with `::`.
const KEYWORDS: &[&str] = &[
    "as", "dyn", "else", "for", "if", "impl", "in", "let", "match", "mut", "return", "use",
    "where", "while",
];

pub(super) fn read(root: Node<'_>, text: &str, reading: &mut Reading) {
    let mut reader = Reader {
        tokens: Tokens::of(root, text),
        index: 0,
        depth: 0,
        modules: Vec::new(),
        test_item: None,
        paths: Vec::new(),
        aliases: HashMap::new(),
        open_scopes: HashSet::new(),
        bindings: reading.bindings.take(),
    };
    while reader.index < reader.tokens.nodes.len() {
        reader.step();
    }
    reading.imports = reader.paths.iter().map(|path| reader.spell_out(path)).collect();
    reading.bindings = reader.bindings;
}

struct Path<'a> {
    written: Written,
    segments: Vec<&'a str>,
    /// The inline modules around it.
    scope: Vec<&'a str>,
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    index: usize,
    /// The number of open brackets.
    depth: usize,
    /// Each open inline module, and the depth outside it.
    modules: Vec<(&'a str, usize)>,
    /// The test-only item that is being read.
    test_item: Option<TestItem>,
    paths: Vec<Path<'a>>,
    /// The path that a name stands for in a scope.
    aliases: HashMap<(Vec<&'a str>, &'a str), Vec<&'a str>>,
    /// The inline modules with `use super::*`, which see the names of the one around them.
    open_scopes: HashSet<Vec<&'a str>>,
    /// As in [`Reading`].
    bindings: Option<Vec<Binding>>,
}

#[derive(Clone, Copy, PartialEq)]
enum TestItem {
    /// It ends with the first `;` or `}` at this depth.
    At(usize),
    /// An inner attribute covers all until this depth is left.
    Within(usize),
}

impl<'a> Reader<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.text(self.index + ahead)
    }

    fn scope(&self) -> Vec<&'a str> {
        self.modules.iter().map(|module| module.0).collect()
    }

    fn step(&mut self) {
        let (start, token) = (self.index, self.peek(0));
        match (token, self.peek(1)) {
            ("#", _) if self.test_item.is_none() => self.test_item = self.test_attribute(),
            ("{" | "(" | "[", _) => self.depth += 1,
            ("}" | ")" | "]" | ";", _) => self.close(token),
            ("mod", name) if is_name(name) => {
                self.aliases.insert((self.scope(), name), vec!["self", name]);
                if self.peek(2) == "{" && self.modules.len() < MAX_NESTING {
                    self.modules.push((name, self.depth));
                }
            }
            ("pub", "(") if self.peek(2) == "in" => {
                while !matches!(self.peek(0), ")" | "") {
                    self.index += 1;
                }
            }
            ("use", next) if is_name(next) || matches!(next, "::" | "{") => {
                self.index += 1;
                return self.statement(start, &[]);
            }
            ("extern", "crate") if self.peek(2) != "self" => {
                self.index += 2;
                return self.statement(start, &[""]);
            }
            _ if self.starts_path() => {
                let segments = self.segments();
                if segments.len() > 1 {
                    self.add(segments, start, start);
                }
                self.index = self.index.max(start + 1);
                return;
            }
            _ => {}
        }
        self.index += 1;
    }

    fn close(&mut self, token: &str) {
        if token != ";" {
            self.depth = self.depth.saturating_sub(1);
            self.modules.pop_if(|module| module.1 >= self.depth);
        }
        let depth = self.depth;
        self.test_item.take_if(|item| match *item {
            TestItem::At(start) => depth < start || depth == start && matches!(token, ";" | "}"),
            TestItem::Within(start) => depth < start,
        });
    }

    /// `#[test]`, `#[cfg(test)]` and `#[cfg(all(test, …))]`.
    fn test_attribute(&self) -> Option<TestItem> {
        let is_inner = self.peek(1) == "!";
        let words: [_; 7] = std::array::from_fn(|at| self.peek(at + 1 + usize::from(is_inner)));
        let is_test = matches!(
            words,
            ["[", "test", "]", ..]
                | ["[", _, "::", "test", ..]
                | ["[", "cfg", "(", "test", ")", ..]
                | ["[", "cfg", "(", "all", "(", "test", _]
        );
        // On a field, a variant or an arm, the attribute ends at a comma that is hard to find.
        let closing = (1..32).find(|&at| self.peek(at) == "]")?;
        let is_item = is_inner || !matches!(self.peek(closing + 2), ":" | "," | "::" | "=>");
        (is_test && is_item).then_some(if is_inner {
            TestItem::Within(self.depth)
        } else {
            TestItem::At(self.depth)
        })
    }

    fn starts_path(&self) -> bool {
        let before = self.tokens.before(self.index);
        match self.peek(0) {
            "::" => {
                !(before.ends_with('>') && !matches!(before, "->" | "=>")
                    || before.starts_with('$')
                    || is_name(before))
            }
            name => is_name(name) && self.peek(1) == "::" && !matches!(before, "::" | "." | "$"),
        }
    }

    /// Takes the names that `::` joins. A leading `::` gives an empty first one.
    fn segments(&mut self) -> Vec<&'a str> {
        let mut segments = Vec::new();
        if self.peek(0) == "::" {
            segments.push("");
            self.index += 1;
        }
        while is_name(self.peek(0)) {
            segments.push(self.peek(0).trim_start_matches("r#").trim_start_matches('$'));
            self.index += 1;
            if self.peek(0) != "::" || !is_name(self.peek(1)) {
                break;
            }
            self.index += 1;
        }
        segments
    }

    /// Reads the rest of the `use` or `extern crate` at `start`.
    fn statement(&mut self, start: usize, prefix: &[&'a str]) {
        let known = self.bindings.as_ref().map_or(0, Vec::len);
        self.use_tree(start, prefix, 0);
        let Some(bindings) = &mut self.bindings else { return };
        let is_public = match self.tokens.before(start) {
            ")" => (start.saturating_sub(MAX_NESTING)..start)
                .rfind(|&at| self.tokens.text(at) == "(")
                .is_some_and(|open| self.tokens.before(open) == "pub"),
            before => before == "pub",
        };
        for binding in &mut bindings[known..] {
            binding.statement = self.tokens.span(start, self.index.saturating_sub(1));
            binding.reexport = if is_public { Reexport::Also } else { Reexport::No };
        }
    }

    fn use_tree(&mut self, statement: usize, prefix: &[&'a str], nesting: usize) {
        let first = if nesting == 0 { statement } else { self.index };
        let mut segments = [prefix, &self.segments()].concat();
        self.index += usize::from(self.peek(0) == "::");
        if self.peek(0) == "{" && nesting < MAX_NESTING {
            while matches!(self.peek(0), "{" | ",") && self.peek(1) != "}" {
                self.index += 1;
                self.use_tree(statement, &segments, nesting + 1);
            }
            self.index += usize::from(matches!(self.peek(0), "{" | ","));
            // Anything else is a macro's variable, and the brace is left open for `close`.
            if self.peek(0) == "}" {
                self.index += 1
            } else {
                self.depth += 1
            }
            return;
        }
        let is_self = segments.len() > 1 && segments.pop_if(|last| *last == "self").is_some();
        if self.bindings.is_some() && segments.iter().any(|segment| !segment.is_empty()) {
            let binding = self.binding(&segments, is_self);
            let import = self.paths.len();
            self.bindings
                .get_or_insert_default()
                .extend(binding.map(|binding| Binding { import, ..binding }));
        }
        let (name, taken) = match self.peek(0) {
            "*" => (None, 1),
            "as" => (Some(self.peek(1)), 2),
            _ => (segments.last().copied(), 0),
        };
        self.index += taken;
        if name.is_none() && segments == ["super"] {
            self.open_scopes.insert(self.scope());
        }
        // `use log::log` does not change what `log::` means.
        if let Some(name) = name.filter(|name| segments.first() != Some(name)) {
            self.aliases.entry((self.scope(), name)).or_insert_with(|| segments.clone());
        }
        if segments.iter().any(|segment| !segment.is_empty()) {
            self.add(segments, statement, first);
        }
    }

    /// What the leaf of a `use` tree binds. Its path has been read, but not its `*` or `as`.
    fn binding(&self, segments: &[&str], is_self: bool) -> Option<Binding> {
        if self.peek(0) == "*" {
            return Some(Binding::new(&segments.join("::"), BindingKind::Glob, None));
        }
        // Otherwise the path ends in a macro's variable.
        let at = self.index.checked_sub(1).filter(|&at| is_name(self.tokens.text(at)))?;
        let (last, before) = segments.split_last()?;
        let name = Name::new(last, self.tokens.span(at, at));
        let local = match (self.peek(0), self.peek(1)) {
            ("as", "_") => None,
            ("as", alias) => {
                let span = self.tokens.span(self.index + 1, self.index + 1);
                Some(Name::new(alias.trim_start_matches("r#"), span))
            }
            _ => Some(name.clone()),
        };
        Some(match before {
            [] | [""] => Binding::new(last, BindingKind::Namespace, local),
            _ if is_self => Binding::new(&segments.join("::"), BindingKind::Namespace, local),
            _ => Binding::named(&before.join("::"), name, local),
        })
    }

    fn add(&mut self, segments: Vec<&'a str>, statement: usize, first: usize) {
        let span = self.tokens.span(first, self.index.saturating_sub(1));
        let mut written = Written::new("", span);
        written.site.statement = self.tokens.span(statement, statement).start;
        written.site.usage.extend(self.test_item.map(|_| Usage::Tests));
        self.paths.push(Path { written, segments, scope: self.scope() });
    }

    /// The path that `name` stands for in `scope`, and the depth of the module that says so.
    fn alias(&self, scope: &[&'a str], name: &'a str) -> Option<(usize, &Vec<&'a str>)> {
        let mut visible = std::iter::successors(Some(scope), |inner| {
            inner.split_last().filter(|_| self.open_scopes.contains(*inner)).map(|(_, outer)| outer)
        });
        visible.find_map(|scope| Some((scope.len(), self.aliases.get(&(scope.to_vec(), name))?)))
    }

    fn spell_out(&self, path: &Path<'a>) -> Written {
        let mut written = path.written.clone();
        let mut segments = path.segments.clone();
        let mut scope = &path.scope[..];
        // One name may be bound to a path that starts with another.
        for _ in 0..3 {
            let Some((depth, bound)) = self.alias(scope, segments[0]) else { break };
            scope = &scope[..depth];
            if bound.is_empty() {
                break;
            }
            written.site.continues_import |= bound[..] != ["self", segments[0]];
            segments.splice(..1, bound.iter().copied());
        }
        if matches!(segments[0], "self" | "super") {
            segments.retain(|segment| *segment != "self");
            let ups = segments.iter().take_while(|segment| **segment == "super").count();
            let inline = ups.min(scope.len());
            let start = (inline == ups).then_some("self").into_iter();
            segments.splice(..inline, start.chain(scope[..scope.len() - inline].iter().copied()));
        }
        written.name = segments.join("::");
        written
    }
}

fn is_name(token: &str) -> bool {
    let word = token.strip_prefix("r#").unwrap_or(token);
    let is_word =
        word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !word.contains(['"', '\'']);
    token == "$crate" || is_word && !KEYWORDS.contains(&token)
}
