//! An ast-grep rule object, compiled for one language, and the nodes that it is tried on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ast_grep_config::{GlobalRules, RuleCore, SerializableRuleConfig};
use ast_grep_core::meta_var::MetaVarEnv;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Doc, Matcher as _};
use serde_json::Value;
use tree_sitter::Node;

use super::object_reader::{self, Reader};
use super::{object_filter, object_shape};
use crate::finding::ProblemKind;
use crate::matcher::prefilter::{Filter, Need, Shape, Sightings};
use crate::matcher::{Capture, Captures, CheckError, File, Hit};
use crate::parse::embedded::Arguments;
use crate::parse::fields::Table;
use crate::parse::grammar::{self, Ast, Language};
use crate::source::Span;

/// How deep ast-grep may recurse, which the scanner's stacks hold with room to spare.
const MAX_RECURSION: usize = 30_000;

type Env<'tree> = MetaVarEnv<'tree, StrDoc<Language>>;

pub(super) struct Object {
    language: Language,
    core: RuleCore,
    pub(super) json: Value,
    occurrences: BTreeMap<String, usize>,
    captures: Vec<String>,
    /// Those that hold one node.
    pub(super) single_captures: Vec<String>,
    /// The node kinds that can match; `None` for any.
    kinds: Option<Vec<u16>>,
    pub(super) shape: Option<Shape>,
    /// ast-grep follows a file's nesting by recursion for this rule.
    recurses_down: bool,
    recurses_along: bool,
    /// One node can match in several ways, of which ast-grep gives the first.
    pub(super) has_choices: bool,
}

impl Object {
    pub(super) fn compile(table: Table<'_>, language: Language) -> Option<Self> {
        let mut reader = Reader::new(language);
        let mut json = Value::from(reader.core(table));
        let has_recursive_util = reader.check_recursion();
        let rule = table.get("rule").filter(|_| table.0.errors.is_empty())?;
        json["language"] = grammar::name_of(language).into();
        let config = serde_json::from_value::<SerializableRuleConfig<Language>>(json.clone())
            .map_err(|error| error.to_string());
        let core = config.and_then(|config| {
            config
                .get_matcher(&GlobalRules::default())
                .map_err(|error| object_reader::causes(&error))
        });
        let core = core
            .map_err(|cause| {
                table.0.key_error::<()>(
                    format!("ast-grep refuses this rule: {cause}"),
                    "Compare it with ast-grep's rule reference.",
                )
            })
            .ok()?;

        let kinds: Option<Vec<u16>> =
            core.potential_kinds().map(|kinds| kinds.iter().map(|kind| kind as u16).collect());
        if kinds.as_ref().is_some_and(Vec::is_empty) {
            return rule.error(
                "no node can match all of this: its parts need different node kinds",
                "Use `has` or `inside` for a part that describes another node.",
            );
        }
        if kinds.is_none() {
            if let Some(pattern) = reader.unparsed.first() {
                return object_reader::unparsed_fault(*pattern, language);
            }
            if !json.to_string().contains("\"strictness\":\"template\"") {
                return rule.error(
                    "this rule does not say which nodes it matches",
                    "Add a `kind` or a `pattern`. For plain text, use a `[text]` rule.",
                );
            }
        }
        let transformed = json["transform"]
            .as_object()
            .into_iter()
            .flat_map(|transforms| transforms.keys().cloned());
        Some(Self {
            language,
            core,
            single_captures: reader
                .bound
                .iter()
                .filter(|bound| !bound.1)
                .map(|bound| bound.0.clone())
                .collect(),
            captures: reader.bound.into_keys().chain(transformed).collect(),
            shape: kinds.as_ref().and_then(|it| object_shape::derive(&json["rule"], it, language)),
            kinds,
            recurses_down: has_recursive_util
                || reader.descends
                || reader.occurrences.values().any(|&count| count > 1),
            recurses_along: has_recursive_util,
            has_choices: lazy_regex::regex_is_match!(
                r#""(?:any|has|inside|follows|precedes)":"#,
                &json.to_string()
            ),
            occurrences: reader.occurrences,
            json,
        })
    }

    pub(super) fn captures(&self) -> Captures {
        Captures { names: self.captures.iter().cloned().collect(), any_case: false }
    }

    /// `of_capture` is what a file needs for a capture to pass its test in `symbols`.
    pub(super) fn filter(&self, of_capture: &dyn Fn(&str) -> Need) -> Filter {
        object_filter::derive(&self.json, self.language, &self.occurrences, of_capture)
    }

    pub(super) fn run(
        &self,
        file: &File,
        ast: &Ast,
        sightings: &Sightings,
    ) -> Result<Vec<Hit>, CheckError> {
        let root = grammar::root_node(ast);
        self.check_recursion(root)?;
        let mut hits = Vec::new();
        let mut verdict = Ok(());
        let mut visit = |node| {
            if verdict.is_ok() {
                verdict = file.may_go_on(hits.len());
                hits.extend(self.match_node(ast, node, sightings));
            }
        };
        let anchors = if sightings.exhaustive { None } else { sightings.anchors() };
        match anchors {
            Some(anchors) => grammar::visit_spanning(root, &anchors, |node, _| {
                if self.may_be(node.kind_id()) && sightings.node_may_match(&node.byte_range()) {
                    visit(node);
                }
                file.may_go_on(0)
            })?,
            // One walk for all such rules has recorded each node's kind.
            None if !sightings.exhaustive && file.language() == Some(self.language) => {
                let mut cursor = root.walk();
                for (index, _) in
                    file.node_kinds()?.iter().enumerate().filter(|(_, kind)| self.may_be(**kind))
                {
                    cursor.goto_descendant(index);
                    visit(cursor.node());
                }
            }
            None => grammar::walk(root, |node, _| {
                visit(node);
                true
            }),
        }
        verdict.map(|()| hits)
    }

    pub(super) fn run_in_macro(
        &self,
        file: &File,
        arguments: &Arguments,
        is_wanted: impl Fn(&Span) -> bool,
    ) -> Result<Vec<Hit>, CheckError> {
        self.check_recursion(arguments.root())?;
        let (mut hits, mut verdict) = (Vec::new(), Ok(()));
        arguments.walk(|node| {
            let goes_on = verdict.is_ok() && is_wanted(&node.byte_range());
            if goes_on && self.may_be(node.kind_id()) {
                verdict = file.may_go_on(hits.len());
                let mut env = Cow::Owned(MetaVarEnv::new());
                let matched = self.core.match_node_with_env(arguments.adopt(node), &mut env);
                hits.extend(matched.map(|_| self.hit(node, &env)));
            }
            goes_on
        });
        verdict.map(|()| hits)
    }

    /// Matches the node at `span` with each of the `given` captures held to the code at its span, or
    /// else to no code at all.
    pub(super) fn match_given(
        &self,
        ast: &Ast,
        span: &Span,
        given: &[(&str, Option<Span>)],
    ) -> Option<Hit> {
        let root = grammar::root_node(ast);
        let at = |span: &Span| {
            let node = root.descendant_for_byte_range(span.start, span.end);
            node.filter(|node| node.byte_range() == *span)
        };
        let mut bound = Env::new();
        for (name, span) in given {
            // No part of a file equals the whole.
            bound.insert(name, ast.adopt(span.as_ref().map_or(Some(root), at)?))?;
        }
        let nodes = std::iter::successors(at(span), Node::parent);
        nodes.take_while(|node| node.byte_range() == *span).find_map(|node| {
            let mut env = Cow::Owned(bound.clone());
            self.core.match_node_with_env(ast.adopt(node), &mut env)?;
            let mut hit = self.hit(node, &env);
            hit.captures.retain(|(name, _)| !given.contains(&(name.as_str(), None)));
            Some(hit)
        })
    }

    fn may_be(&self, kind: u16) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }

    fn check_recursion(&self, root: Node<'_>) -> Result<(), CheckError> {
        if !self.recurses_down || root.descendant_count() <= MAX_RECURSION {
            return Ok(());
        }
        let mut longest = 0;
        grammar::walk(root, |node, depth| {
            longest = longest
                .max(depth + if self.recurses_along { node.child_count() as usize } else { 0 });
            longest <= MAX_RECURSION
        });
        if longest <= MAX_RECURSION {
            return Ok(());
        }
        let message = format!(
            "not checked in full: a rule would recurse through more than {MAX_RECURSION} nodes. Add the file to `exclude` in goldsweep.toml."
        );
        Err(CheckError::new(ProblemKind::OverLimit, message))
    }

    fn match_node<'tree>(
        &self,
        ast: &'tree Ast,
        node: Node<'tree>,
        sightings: &Sightings,
    ) -> Option<Hit> {
        let mut env = Cow::Owned(Env::new());
        self.core.match_node_with_env(ast.adopt(node), &mut env)?;
        // Around a syntax error the parser invents and skips tokens. A match there counts only if
        // the text that the rule needs is really written, which the fast path has checked already.
        if sightings.exhaustive
            && rests_on_error(node, &env)
            && !(sightings.file_may_match() && sightings.node_may_match(&node.byte_range()))
        {
            return None;
        }
        Some(self.hit(node, &env))
    }

    fn hit<D: Doc<Source = String>>(&self, node: Node<'_>, env: &MetaVarEnv<'_, D>) -> Hit {
        Hit {
            captures: self
                .captures
                .iter()
                .filter_map(|name| Some((name.clone(), captured(env, name)?)))
                .collect(),
            ..Hit::at(node.byte_range())
        }
    }
}

fn rests_on_error(node: Node<'_>, env: &Env<'_>) -> bool {
    let mut related = env.get_labels("secondary").into_iter().flatten();
    node.has_error() || related.any(|other| other.get_inner_node().has_error())
}

fn captured<D: Doc<Source = String>>(env: &MetaVarEnv<'_, D>, name: &str) -> Option<Capture> {
    if let Some(text) = env.get_transformed(name) {
        return Some(Capture::Text(String::from_utf8_lossy(text).into_owned()));
    }
    if let Some(node) = env.get_match(name) {
        return Some(Capture::Span(node.range()));
    }
    let nodes = env.get_multiple_matches(name);
    Some(Capture::Span(nodes.first()?.range().start..nodes.last()?.range().end))
}
