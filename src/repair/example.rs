//! Tries a rule on one of its examples, repair and all.

use super::imports::{Editor, Plan, applied};
use crate::finding::{Edit, Finding, Need, Part};
use crate::repo::imports::Family;
use crate::rule::{Example, Rule, RuleSet};
use crate::scan::{self, Verdict};
use crate::source::Source;
use crate::store::Cache;
use crate::tree::{Entry, Tree};

pub(crate) fn run_example(set: &RuleSet, rule: &Rule, example: &Example) -> Verdict {
    match scan::match_example(set, rule, example) {
        Ok(findings) => check_repair(set, rule, example, &findings).unwrap_or(Verdict::Pass),
        Err(verdict) => verdict,
    }
}

fn check_repair(
    set: &RuleSet,
    rule: &Rule,
    example: &Example,
    findings: &[Finding],
) -> Option<Verdict> {
    let expected = Source::new(example.fixed.as_deref()?);
    let is_expected = |text: &str| text.trim_end() == expected.text().trim_end();
    let is_flagged = |path: &str| findings.iter().any(|finding| finding.path.as_str() == path);
    let (path, text) = example.input.files.iter().find(|(path, _)| is_flagged(path))?;
    let parts = findings.iter().flat_map(Finding::parts).filter(|(file, _)| file.as_str() == path);
    let mut parts: Vec<Part<'_>> = parts.map(|(_, part)| part).collect();
    // Of nested matches, one pass repairs the outermost.
    parts.sort_by_key(|part| (part.span().start, std::cmp::Reverse(part.span().end)));
    parts.dedup_by(|next, kept| next.span().start < kept.span().end);
    let mut edits: Vec<&Edit> = parts.iter().flat_map(|part| part.edits).collect();
    edits.sort_by_key(|edit| edit.location.span.start);
    let source = Source::new(text.as_str());
    let fixed = |plan: &Plan| {
        let all = plan.with(&edits);
        applied(source.text(), all.iter().map(|(span, text, _)| (span, text.as_str())))
    };
    // A fragment has no place to import from, and a rule without `import` may not care to show them.
    let may_skip_imports = example.input.is_unnamed || rule.repair.imports.is_empty();
    if may_skip_imports && is_expected(&fixed(&Plan::default())) {
        return None;
    }
    let stand_ins = rule
        .repair
        .imports
        .iter()
        .filter(|need| is_file(need))
        .map(|need| Entry::in_memory(&need.from, b""));
    let (tree, cache) =
        (Tree::default().overlay(stand_ins.chain(example.input.entries())), Cache::off());
    let editor = Editor::new(&tree, &cache, set.settings.limits).for_example();
    let message = match editor.plan(tree.get(path)?, &source, &parts).map(|plan| fixed(&plan)) {
        Ok(fixed) if is_expected(&fixed) => return None,
        Ok(fixed) => format!("the repair gives {fixed:?}, not the `fixed` text"),
        Err(refusals) => format!("there is no repair here: {}", refusals.first()?.1),
    };
    Some(Verdict::WrongRepair(message))
}

/// `chart.js` and `example.com/nats.go` are packages.
fn is_file(need: &Need) -> bool {
    let is_package = lazy_regex::regex_is_match!(r"\A(@|[^/]+\.js\z|[^/]+\.[^/]+/)", &need.from);
    Family::of(&need.from).is_some() && !is_package
}
