//! Scopes that take in no file, and exclusions that leave none out.

use std::cell::RefCell;
use std::collections::HashMap;

use super::context::Context;
use super::review::{Review, RuleHit};
use crate::finding::{Evidence, Problem, Safety, Severity};
use crate::matcher::Hit;
use crate::parse::data::{Node, parse_toml};
use crate::repo::Answer;
use crate::repo::history::Mention;
use crate::rule::{Rule, SourceFile, toml_string};
use crate::source::{Globs, Span, path};
use crate::tree::Kind;

pub(crate) const DEAD_SCOPE: &str = "dead-scope";

/// A list of globs, in a rule's file or in the config.
struct List<'a> {
    file: &'a SourceFile,
    rule: Option<&'a Rule>,
    globs: Vec<(String, Span)>,
}

struct Census<'a, 'b> {
    context: &'a Context<'b>,
    known: RefCell<HashMap<String, bool>>,
}

pub(crate) fn dead_scopes(context: &Context<'_>) -> Review {
    let census = Census::new(context);
    let mut hits = Vec::new();
    // A layout rule may be there to keep its scope empty.
    for list in lists(context, "files")
        .iter()
        .filter(|list| list.rule.is_none_or(|rule| rule.table != "layout"))
    {
        let dead: Vec<_> = list.globs.iter().filter(|(glob, _)| !census.is_alive(glob)).collect();
        let is_whole = dead.len() == list.globs.len();
        // Beside a live glob, another extension is only foresight.
        for (glob, span) in
            dead.into_iter().filter(|(glob, _)| is_whole || !fixed_part(glob).is_empty())
        {
            let effect = if is_whole { ", so the rule checks nothing" } else { "" };
            let mut hit =
                census.hit(list, glob, span, format!("`{glob}` matches no file{effect}."));
            hit.ceiling =
                (fixed_part(glob).is_empty() && hit.evidence.is_empty()).then_some(Severity::Note);
            hits.push(list.rule_hit(hit));
        }
    }
    census.review(hits, Vec::new())
}

pub(crate) fn stale_exclusions(context: &Context<'_>) -> Review {
    let census = Census::new(context);
    let (mut hits, mut problems) = (Vec::new(), Vec::new());
    for list in lists(context, "exclude") {
        for (glob, span) in list.globs.iter().filter(|(glob, _)| !census.is_alive(glob)) {
            match census.is_ignored(glob) {
                Ok(false) => {}
                Ok(true) => continue,
                Err(unknown) => {
                    problems.push(unknown.into());
                    continue;
                }
            }
            // One like `*.min.js` or `vendor/` may be foresight, which only an audit questions.
            let names_a_place = fixed_part(glob).contains('/');
            if names_a_place || context.is_thorough(crate::gate::STALE_EXEMPTION) {
                let mut hit = census.hit(
                    &list,
                    glob,
                    span,
                    format!("The exclusion `{glob}` excludes nothing."),
                );
                hit.ceiling = (!names_a_place && hit.evidence.is_empty()).then_some(Severity::Note);
                hit.repair =
                    hit.repair.or_else(|| Some((Safety::Review, vec![removal(list.file, span)])));
                hits.push(list.rule_hit(hit));
            }
        }
    }
    census.review(hits, problems)
}

/// The lists under `key`. Rules from outside the root serve other repositories too, and are left out.
fn lists<'a>(context: &Context<'a>, key: &str) -> Vec<List<'a>> {
    let read = |file, rule, node: &Node| {
        let items = node.get(key).into_iter().flat_map(Node::strings);
        let globs = items
            .filter(|item| !item.0.starts_with('!'))
            .map(|(glob, span)| (glob.to_owned(), span));
        List { file, rule, globs: globs.collect() }
    };
    let rules =
        context.written_rules().filter(|rule| rule.file.path.is_some() && context.is_wanted(rule));
    let mut lists: Vec<_> =
        rules.map(|rule| read(&rule.file, Some(rule), rule.definition.document())).collect();
    if let Some(file) =
        context.set.settings.file.as_ref().filter(|_| context.gate.options.paths.is_none())
        && let Ok(config) = parse_toml(file.source.text())
    {
        let overrides =
            config.get("rules").into_iter().flat_map(Node::members).map(|member| &member.node);
        lists.extend(overrides.chain([&config]).map(|node| read(file, None, node)));
    }
    lists
}

impl List<'_> {
    fn rule_hit(&self, hit: Hit) -> RuleHit {
        match self.rule {
            Some(rule) => RuleHit::on(rule, hit),
            None => RuleHit::in_file(self.file.clone(), hit),
        }
    }
}

/// The folder or the file that a glob starts with.
fn fixed_part(glob: &str) -> &str {
    let literal = glob.split(['*', '{', '[', '?']).next().unwrap_or_default();
    let fixed = if literal == glob { literal } else { path::parent(literal) };
    fixed.trim_start_matches("./").trim_matches('/')
}

/// The edit that takes one item out of a list, or empties a lone string.
fn removal(file: &SourceFile, span: &Span) -> (Span, String) {
    let (before, after) =
        (file.source.slice(0..span.start), file.source.slice(span.end..usize::MAX));
    match after.trim_start().strip_prefix(',') {
        _ if before.trim_end().ends_with('=') => (span.clone(), "[]".to_owned()),
        Some(rest)
            if before.trim_end_matches([' ', '\t']).ends_with('\n') && rest.starts_with('\n') =>
        {
            let line = file.source.lines_around(span.clone());
            (line.start..line.end + 1, String::new())
        }
        Some(rest) => {
            (span.start..span.end + after.len() - rest.trim_start_matches(' ').len(), String::new())
        }
        None => (before.trim_end_matches(' ').trim_end_matches(',').len()..span.end, String::new()),
    }
}

impl<'a, 'b> Census<'a, 'b> {
    fn new(context: &'a Context<'b>) -> Self {
        Self { context, known: RefCell::default() }
    }

    fn is_alive(&self, glob: &str) -> bool {
        *self.known.borrow_mut().entry(glob.to_owned()).or_insert_with(|| {
            let Ok(globs) = Globs::new([glob]) else { return true };
            self.context.tree.entries().iter().any(|entry| {
                let is_unentered = entry.kind == Kind::Nested
                    && path::is_within(&format!("{}/", fixed_part(glob)), &entry.path);
                is_unentered || entry.names().any(|name| globs.is_match(name))
            })
        })
    }

    /// Build output is there on some machines only.
    fn is_ignored(&self, glob: &str) -> Answer<bool> {
        for sample in Globs::new([glob]).unwrap_or_default().samples() {
            if self.context.repo.is_ignored(&sample)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Without history a hit lacks its evidence, and may be too mild.
    fn review(&self, hits: Vec<RuleHit>, mut problems: Vec<Problem>) -> Review {
        problems.extend(self.context.repo.history_failure().map(Problem::from));
        Review { problems, ..hits.into() }
    }

    /// With what history says of the glob's folder, and the repair if that has moved.
    fn hit(&self, list: &List<'_>, glob: &str, span: &Span, message: String) -> Hit {
        let mut hit = Hit { message: Some(message), ..Hit::at(span.clone()) };
        let (tree, old) = (self.context.tree, fixed_part(glob));
        let Some(document) = list.file.path.as_ref().filter(|_| tree.below(old).is_empty()) else {
            return hit;
        };
        let mention = Mention { document, name: glob, line: glob };
        let Some(removal) = self.context.repo.path_removal(mention, &[old]) else {
            return hit;
        };
        let moved = removal
            .moved_to
            .as_ref()
            .map(|new| glob.replacen(old, new, 1))
            .filter(|moved| self.is_alive(moved));
        hit.evidence.push(Evidence::new(match (&removal.commit, &removal.moved_to) {
            (Some(commit), Some(new)) => format!("Commit {commit} moved `{old}` to `{new}`."),
            (Some(commit), None) => format!("Commit {commit} removed `{old}`."),
            (None, _) => format!("`{old}` is in the last commit, and has been removed since."),
        }));
        hit.repair = moved.map(|new| (Safety::Review, vec![(span.clone(), toml_string(&new))]));
        hit
    }
}
