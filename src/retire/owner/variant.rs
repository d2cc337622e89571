//! Other code that a rule also bans, made by varying what it leaves open in an example.

use std::collections::BTreeSet;

use super::snippet::{Snippet, shown};
use crate::parse::grammar;
use crate::rule::{Rule, RuleSet};
use crate::source::Span;

const ARGUMENT_LISTS: &[&str] = &["argument_list", "arguments"];
const MAX_LISTS: usize = 3;
const MAX_DROPPED: usize = 4;
const MAX_LEAVES: usize = 4;
const MAX_CUTS: usize = 300;
const VALUE: &str = "value";

impl Snippet {
    /// The calls that the rule flags, with fewer, other and more arguments. Each of `extra` is
    /// added in turn.
    pub(super) fn with_other_arguments(
        &self,
        set: &RuleSet,
        rule: &Rule,
        extra: &[String],
    ) -> Vec<Self> {
        let mut codes = Vec::new();
        for (list, arguments) in self.argument_lists(set, rule) {
            let mut lists = vec![Vec::new(), vec![VALUE], vec![VALUE, VALUE]];
            for at in 0..arguments.len().min(MAX_DROPPED) {
                lists.push([&arguments[..at], &arguments[at + 1..]].concat());
            }
            for added in [VALUE].into_iter().chain(extra.iter().map(String::as_str)) {
                lists.push([&arguments[..], &[added]].concat());
            }
            let written = lists.iter().map(|list| format!("({})", list.join(", ")));
            codes.extend(written.filter_map(|text| replaced(&self.code, &list, &text)));
        }
        let mut seen = BTreeSet::from([self.code.clone()]);
        codes.retain(|code| seen.insert(code.clone()));
        codes.into_iter().filter_map(|code| self.if_banned(set, rule, code)).collect()
    }

    /// The example with each of `values` for one name or literal of the match at a time.
    pub(super) fn with_values(&self, set: &RuleSet, rule: &Rule, values: &[String]) -> Vec<Self> {
        let (found, mut leaves) = (self.findings(set, rule), Vec::new());
        let Some((ast, first)) = self.syntax(set).zip(found.first()) else { return Vec::new() };
        let span = &first.location.span;
        grammar::walk(grammar::root_node(&ast), |node, _| {
            let is_inside = span.start <= node.start_byte() && node.end_byte() <= span.end;
            let is_leaf = is_inside && node.is_named() && node.child_count() == 0;
            leaves.extend(is_leaf.then(|| node.byte_range()));
            true
        });
        let with = |leaf: &Span, value: &str| {
            self.if_banned(set, rule, replaced(&self.code, leaf, value)?)
        };
        let open = leaves.iter().filter(|leaf| with(leaf, VALUE).is_some()).take(MAX_LEAVES);
        open.flat_map(|leaf| values.iter().filter_map(|value| with(leaf, value))).collect()
    }

    /// The example with as much cut from the match as the rule's regex allows.
    pub(super) fn shortest(&self, set: &RuleSet, rule: &Rule) -> Option<Self> {
        let Span { start, mut end } = self.findings(set, rule).first()?.location.span.clone();
        let (mut best, mut cuts, mut size) = (None::<Self>, 0, (end - start) / 2);
        while size > 0 {
            let mut at = end;
            while at >= start + size && cuts < MAX_CUTS {
                let code = replaced(&best.as_ref().unwrap_or(self).code, &(at - size..at), "");
                if let Some(shorter) = code.and_then(|code| self.if_banned(set, rule, code)) {
                    (best, end) = (Some(shorter), end - size);
                }
                (at, cuts) = (at - size, cuts + 1);
            }
            size /= 2;
        }
        best.map(|snippet| Self {
            title: format!("{} ({} characters)", snippet.title, end - start),
            ..snippet
        })
    }

    pub(super) fn if_banned(&self, set: &RuleSet, rule: &Rule, code: String) -> Option<Self> {
        let other = Self { code, ..self.clone() };
        let found = other.parses(set).then(|| other.findings(set, rule))?;
        let lines = other.code.lines().skip(found.first()?.location.start.line.saturating_sub(1));
        Some(Self { title: shown(&lines.collect::<Vec<_>>().join("\n")), ..other })
    }

    /// The argument lists in or right after a match, each with its arguments.
    fn argument_lists(&self, set: &RuleSet, rule: &Rule) -> Vec<(Span, Vec<&str>)> {
        let Some(ast) = self.syntax(set) else { return Vec::new() };
        let (found, mut lists) = (self.findings(set, rule), Vec::new());
        grammar::walk(grammar::root_node(&ast), |node, _| {
            let mut matches =
                found.iter().map(|finding| finding.location.span.start..=finding.location.span.end);
            if ARGUMENT_LISTS.contains(&node.kind())
                && matches.any(|span| span.contains(&node.start_byte()))
            {
                let mut cursor = node.walk();
                let arguments =
                    node.named_children(&mut cursor).filter(|argument| !argument.is_extra());
                let arguments =
                    arguments.filter_map(|argument| self.code.get(argument.byte_range()));
                lists.push((node.byte_range(), arguments.collect()));
            }
            true
        });
        lists.truncate(MAX_LISTS);
        lists
    }
}

fn replaced(code: &str, span: &Span, text: &str) -> Option<String> {
    Some(format!("{}{text}{}", code.get(..span.start)?, code.get(span.end..)?))
}
