//! Parses the arguments of Rust's macros, which the grammar leaves as tokens.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use tree_sitter::{InputEdit, Node, Point};

use super::graft::Arguments;
use super::tokens::{self, Braces, Tokens};
use crate::parse::grammar::{self, Ast, Language};
use crate::source::Span;

/// Each level parses again all that it holds.
pub(crate) const MAX_MACRO_DEPTH: usize = 64;
/// How many commas of its own, as in `|a, b|` or `::<A, B>`, an argument may have.
const MAX_INNER_COMMAS: usize = 3;

/// What these are given is not code that runs here.
const QUOTING: &[&str] =
    &["stringify", "cfg", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned"];

/// What stands before `=>` in these is a value, though it may look like a pattern.
const MAPS: &[&str] =
    &["hashmap", "hash_map", "btreemap", "btree_map", "indexmap", "phf_map", "phf_ordered_map"];

/// What is put around tokens to parse them. The space gives the tree a start that can be moved.
type Brackets = [&'static str; 2];
const LIST: Brackets = [" f(", ");"];
const ARRAY: Brackets = [" [", "];"];
const BLOCK: Brackets = [" {", "}"];

/// The macros of one file's trees. Each is parsed on first need.
#[derive(Default)]
pub(crate) struct Macros {
    /// By the id of a tree's root.
    files: RefCell<HashMap<usize, Arguments>>,
    /// By the offset of a token tree.
    opened: RefCell<HashMap<usize, Vec<Arguments>>>,
    /// The ends of the runs of tokens that may be code and were not parsed, by their starts.
    unread: RefCell<BTreeMap<usize, usize>>,
}

pub(crate) enum Unopened {
    TooDeep,
    /// As for [`grammar::parse`].
    Stopped,
}

impl Macros {
    /// The arguments of the macros in `ast`, outer ones first. A span that is not `wanted` is not
    /// looked into.
    pub(crate) fn arguments(
        &self,
        ast: &Ast,
        wanted: &dyn Fn(&Span) -> bool,
        deadline: Instant,
    ) -> Result<Vec<Arguments>, Unopened> {
        let root = grammar::root_node(ast);
        let file = OnceCell::new();
        let of_file = || {
            let mut files = self.files.borrow_mut();
            files.entry(root.id()).or_insert_with(|| Arguments::of_file(ast)).clone()
        };
        let mut all = Vec::new();
        for call in calls(root, wanted) {
            all.extend(self.open(file.get_or_init(of_file), call, deadline)?);
        }
        let mut done = 0;
        for _ in 0..MAX_MACRO_DEPTH {
            let level = all[done..].to_vec();
            done = all.len();
            for outer in &level {
                for call in calls(outer.root(), wanted) {
                    all.extend(self.open(outer, call, deadline)?);
                }
            }
        }
        if done < all.len() {
            return Err(Unopened::TooDeep);
        }
        all.retain(|arguments| wanted(&arguments.span()));
        Ok(all)
    }

    /// The first run of tokens that is `wanted` and was not parsed, in the macros opened so far.
    pub(crate) fn unread(&self, wanted: impl Fn(&Span) -> bool) -> Option<Span> {
        self.unread.borrow().iter().map(|(&start, &end)| start..end).find(wanted)
    }

    fn open(
        &self,
        outer: &Arguments,
        [name, tokens]: [Node<'_>; 2],
        deadline: Instant,
    ) -> Result<Vec<Arguments>, Unopened> {
        if let Some(known) = self.opened.borrow().get(&tokens.start_byte()) {
            return Ok(known.clone());
        }
        let name = outer.text().get(name.byte_range()).unwrap_or_default();
        let (span, found, unread) = (tokens.byte_range(), Vec::new(), Vec::new());
        let mut call = Call { outer, name: last_name(name), span, deadline, found, unread };
        if !is_quoting(name) {
            call.group(
                tokens,
                last_name(name) == "matches" || name.ends_with("assert_matches"),
                0,
            )?;
        }
        self.unread.borrow_mut().extend(call.unread.iter().map(|span| (span.start, span.end)));
        self.opened.borrow_mut().insert(tokens.start_byte(), call.found.clone());
        Ok(call.found)
    }
}

/// Whether the macro at this path takes its tokens as text or data.
pub(crate) fn is_quoting(path: &str) -> bool {
    QUOTING.contains(&last_name(path))
}

fn last_name(path: &str) -> &str {
    path.rsplit(':').next().unwrap_or(path).trim()
}

/// The name and the token tree of each macro call below `root`.
fn calls<'tree>(root: Node<'tree>, wanted: &dyn Fn(&Span) -> bool) -> Vec<[Node<'tree>; 2]> {
    let mut calls = Vec::new();
    grammar::walk(root, |node, _| {
        if node.child_count() == 0 || !wanted(&node.byte_range()) {
            return false;
        }
        if node.kind() != "macro_invocation" {
            return true;
        }
        let tokens = node.children(&mut node.walk()).find(|child| child.kind() == "token_tree");
        let tokens = tokens.filter(|tokens| !tokens.has_error() && wanted(&tokens.byte_range()));
        calls.extend(node.child_by_field_name("macro").zip(tokens).map(<[_; 2]>::from));
        false
    });
    calls
}

/// One call that is being parsed. A slice of tokens here starts and ends with the marks around
/// the code: brackets, commas and the like.
struct Call<'a> {
    outer: &'a Arguments,
    name: &'a str,
    /// Of its token tree.
    span: Span,
    deadline: Instant,
    found: Vec<Arguments>,
    unread: Vec<Span>,
}

/// What tokens that do not parse are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A pattern or a label, of which only a call can be code.
    Pattern,
    Unknown,
}

impl Call<'_> {
    /// Takes all that is in a pair of brackets, or else each argument that parses. With
    /// `has_pattern`, the second argument is a pattern, which would parse as a call.
    fn group(&mut self, tree: Node<'_>, has_pattern: bool, depth: usize) -> Result<(), Unopened> {
        let tokens: Vec<_> = tree.children(&mut tree.walk()).collect();
        if tokens.len() < 3 || depth > MAX_MACRO_DEPTH {
            self.unread.extend((tokens.len() >= 3).then(|| tree.byte_range()));
            return Ok(());
        }
        let has = |kind: &str| tokens.iter().any(|token| token.kind() == kind);
        let opener = tokens[0].kind();
        // In a list, `a = b` names an argument and assigns nothing.
        let is_list = !has("=") && !has("=>");
        let forms = [
            (ARRAY, opener == "[" && is_list),
            (BLOCK, !has("=>") && (opener == "{" || has(";"))),
            (LIST, opener != "[" && is_list && !has(";")),
        ];
        for (brackets, fits) in forms {
            if fits && !has_pattern && self.take(&tokens, brackets)? {
                return Ok(());
            }
        }
        let marks = separators(&tokens);
        let (mut first, mut number) = (0, 0);
        while first + 1 < marks.len() {
            let argument = |last: usize| &tokens[marks[first]..=marks[last]];
            let mut last = first + 1;
            if has_pattern && number == 1 {
                let guard = argument(last).iter().position(|token| self.text(token) == "if");
                guard.map(|at| self.take(&argument(last)[at..], LIST)).transpose()?;
            } else if !self.argument(argument(last), depth)? {
                let is_inner = |end: &usize| tokens[marks[end - 1]].kind() == ",";
                let may_go_on =
                    argument(last).iter().any(|token| ["|", "<"].contains(&token.kind()));
                let ends = (last + 1..marks.len()).take_while(is_inner).take(MAX_INNER_COMMAS);
                for end in ends.filter(|_| may_go_on) {
                    if self.argument(argument(end), depth)? {
                        last = end;
                        break;
                    }
                }
                if last == first + 1 {
                    self.pieces(argument(last), Role::Unknown, depth)?;
                }
            }
            (first, number) = (last, number + 1);
        }
        Ok(())
    }

    /// Takes a statement, or an expression without its label: `a = b`, `"a": b`, `%b`, `?b`.
    fn argument(&mut self, tokens: &[Node<'_>], depth: usize) -> Result<bool, Unopened> {
        let end = tokens[tokens.len() - 1];
        let code = || (1..tokens.len() - 1).filter(|&at| !tokens[at].is_extra());
        let Some(first) = code().next() else { return Ok(true) };
        let is_option = matches!(self.text(&tokens[first]), "options" | "clobber_abi");
        if is_option && self.name.ends_with("asm") {
            return Ok(true);
        }
        // An arm's block needs no comma after it, so the next arm may follow.
        if tokens[0].kind() == "=>" && end.kind() == "=>" && tokens[first].kind() == "token_tree" {
            self.group(tokens[first], false, depth + 1)?;
            if !self.argument(&tokens[first..], depth)? {
                self.pieces(&tokens[first..], Role::Unknown, depth)?;
            }
            return Ok(true);
        }
        if end.kind() == ";" && self.take_span(tokens[0], end.end_byte(), BLOCK)? {
            return Ok(true);
        }
        let is_key = tokens[first].kind() == "string_literal" && tokens[first + 1].kind() == ":";
        let label = is_key.then_some(first + 1).or(code().find(|&at| tokens[at].kind() == "="));
        // What stands before `=>` is a pattern, unless it has a value.
        if end.kind() == "=>" {
            let guard = code().find(|&at| self.text(&tokens[at]) == "if");
            let guard = guard.filter(|&at| label.is_none_or(|label| at < label));
            if guard.is_some() || label.is_none() {
                return self.arm(tokens, guard, depth).map(|()| true);
            }
        }
        let mut value = &tokens[label.unwrap_or(0)..];
        if value.len() > 3 && matches!(value[1].kind(), "%" | "?") {
            value = &value[1..];
        }
        if !self.take(value, LIST)? {
            match value {
                [_, tree, _] if tree.kind() == "token_tree" => {
                    self.group(*tree, false, depth + 1)?
                }
                _ => return Ok(false),
            }
        }
        self.pieces(&tokens[..=label.unwrap_or(0)], Role::Pattern, depth).map(|()| true)
    }

    /// Takes the code before a `=>`: a key, or the guard that starts at the token `guard`.
    fn arm(
        &mut self,
        tokens: &[Node<'_>],
        guard: Option<usize>,
        depth: usize,
    ) -> Result<(), Unopened> {
        // The arms of `cfg_select!` start with conditions such as `any(unix)`.
        if self.name.starts_with("cfg_") || MAPS.contains(&self.name) && self.take(tokens, LIST)? {
            return Ok(());
        }
        self.pieces(&tokens[..=guard.unwrap_or(tokens.len() - 1)], Role::Pattern, depth)?;
        match guard {
            Some(at) if !self.take(&tokens[at..], LIST)? => {
                self.pieces(&tokens[at..], Role::Unknown, depth)
            }
            _ => Ok(()),
        }
    }

    /// Takes the blocks and the calls among tokens in a syntax of the macro's own.
    fn pieces(&mut self, marked: &[Node<'_>], role: Role, depth: usize) -> Result<(), Unopened> {
        let nodes: Vec<_> = marked.iter().copied().filter(|token| !token.is_extra()).collect();
        let outer = self.outer;
        let tokens = Tokens { nodes: &nodes, text: outer.text() };
        let (mut at, mut braces, mut is_in_run) = (1, Braces::default(), false);
        while at + 1 < nodes.len() {
            let (token, was_in_run) = (nodes[at], std::mem::take(&mut is_in_run));
            if let Some(end) = tokens.inert_end(at) {
                at = end;
                continue;
            }
            if let Some(end) = tokens.call_end(at)
                && self.take(&nodes[at - 1..=end], LIST)?
            {
                at = end;
                continue;
            }
            if braces.is_block(&tokens, at) && role == Role::Unknown {
                self.group(token, false, depth + 1)?;
            } else if tokens::is_group(token) && depth < MAX_MACRO_DEPTH {
                let inner: Vec<_> = token.children(&mut token.walk()).collect();
                self.pieces(&inner, role, depth + 1)?;
            } else if role == Role::Unknown {
                match self.unread.last_mut().filter(|_| was_in_run) {
                    Some(run) => run.end = token.end_byte(),
                    None => self.unread.push(token.byte_range()),
                }
                is_in_run = true;
            }
            at += 1;
        }
        Ok(())
    }

    fn take(&mut self, tokens: &[Node<'_>], brackets: Brackets) -> Result<bool, Unopened> {
        match tokens {
            [first, _, .., last] => self.take_span(*first, last.start_byte(), brackets),
            _ => Ok(false),
        }
    }

    /// Takes the text after the token `before` and up to `end`, if it parses.
    fn take_span(
        &mut self,
        before: Node<'_>,
        end: usize,
        [open, close]: Brackets,
    ) -> Result<bool, Unopened> {
        let span = before.end_byte()..end;
        let code = [open, self.outer.text().get(span.clone()).unwrap_or_default(), close].concat();
        grammar::in_time(self.deadline).continue_value().ok_or(Unopened::Stopped)?;
        let ast = grammar::parse(Language::Rust, &code, self.deadline).ok_or(Unopened::Stopped)?;
        if grammar::root_node(&ast).has_error() {
            return Ok(false);
        }
        // Text that is said to be inserted before the tree moves it to its place in the file.
        let (mut tree, start) = (ast.root().get_doc().tree.clone(), before.end_position());
        drop(ast);
        tree.edit(&InputEdit {
            start_byte: 0,
            old_end_byte: 0,
            new_end_byte: span.start.saturating_sub(open.len()),
            start_position: Point::default(),
            old_end_position: Point::default(),
            new_end_position: Point::new(start.row, start.column.saturating_sub(open.len())),
        });
        self.found.push(self.outer.graft(self.span.clone(), tree, span));
        Ok(true)
    }

    fn text(&self, token: &Node<'_>) -> &str {
        self.outer.text().get(token.byte_range()).unwrap_or_default()
    }
}

/// The indexes of the tokens that arguments stand between.
fn separators(tokens: &[Node<'_>]) -> Vec<usize> {
    let last = tokens.len() - 1;
    let separates =
        |&at: &usize| at == 0 || at == last || matches!(tokens[at].kind(), "," | ";" | "=>");
    (0..=last).filter(separates).collect()
}
