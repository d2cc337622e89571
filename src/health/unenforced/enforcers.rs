//! Whether a rule or a linter already forbids a thing.

use super::thing::{Thing, ThingKind};
use crate::finding::Finding;
use crate::health::Context;
use crate::health::redundant::by_rule;
use crate::health::redundant::observed::Sightings;
use crate::repo::Answer;
use crate::rule::{Rule, Status, Successor};
use crate::scan::{self, Options, Paths, Snippets};
use crate::source::{path, words};

/// How many files with uses the rules are tried on.
const SAMPLE: usize = 8;

/// What the repository's linters are known to do. A later module implements it.
pub(crate) trait Linters {
    /// The folders in which their settings forbid a thing, which guidance calls `written`.
    fn forbidding(&self, thing: &Thing, written: &str) -> Answer<Vec<String>>;

    /// How many of the uses stand under one of their suppressions, such as `# noqa`.
    fn suppressed(&self, uses: &[Finding]) -> usize;
}

/// Whether a linter forbids it in at least half of `files`.
pub(super) fn is_linted(
    linters: &dyn Linters,
    thing: &Thing,
    written: &str,
    files: &[&str],
) -> Answer<bool> {
    let folders = linters.forbidding(thing, written)?;
    let covered = files.iter().filter(|file| folders.iter().any(|it| path::is_within(file, it)));
    Ok(!folders.is_empty() && covered.count() * 2 >= files.len())
}

/// The strongest rule that flags the thing: at its `uses`, or else if it were written into `file`.
/// A retired rule stands for its owner.
pub(super) fn rule_for<'a>(
    context: &Context<'a>,
    thing: &Thing,
    uses: &[Finding],
    file: &str,
    is_in_handler: bool,
) -> Option<&'a Rule> {
    let is_owned = |rule: &&Rule| {
        rule.status == Status::Retired
            && rule.tombstone().is_some_and(|it| !matches!(it.successor, Successor::Obsolete(_)))
    };
    let mut rules = by_rule::in_force(context.set);
    rules.extend(context.set.rules.iter().filter(is_owned));
    rules.retain(|rule| rule.table != "builtin");
    rules.sort_by_key(|rule| rule.status == Status::Trial);
    if rules.is_empty() {
        return None;
    }
    let by_file: Vec<_> = uses.chunk_by(|a, b| a.path == b.path).collect();
    let stride = by_file.len().div_ceil(SAMPLE).max(1);
    let sample: Vec<_> = by_file.iter().step_by(stride).map(|same_file| &same_file[0]).collect();
    let paths = Paths(sample.iter().map(|finding| finding.path.to_string()).collect());
    let options = Options { paths: Some(&paths), ..Options::new(context.gate.options.cache) };
    let real =
        (!sample.is_empty()).then(|| scan::scan_with(context.tree, context.set, &rules, options));
    let written = |code: &str| {
        Snippets::over(context.tree, [(file, code)]).scoped(true).scan(context.set, &rules).findings
    };
    let examples = [true, false].map(|is_called| thing.examples(is_called, is_in_handler).0);
    let bad: Vec<_> = examples.iter().flat_map(|code| written(code)).collect();
    // A rule that flags the same code with another name in it is about something else.
    let name = if thing.kind == ThingKind::Package { &thing.from } else { &thing.name };
    let other = |code: &String| {
        let parts = [thing.from.as_str()].into_iter().chain(words::of_name(name));
        parts.filter(|it| !it.is_empty()).fold(code.clone(), |code, it| code.replace(it, "other"))
    };
    let good: Vec<_> = examples.iter().flat_map(|code| written(&other(code))).collect();
    rules.iter().copied().find(|rule| {
        let is_its =
            |finding: &&Finding| finding.rule == rule.id && finding.location.span != (0..0);
        let seen = Sightings::of(real.iter().flat_map(|it| &it.findings).filter(is_its));
        let caught = sample.iter().filter(|&&it| seen.misses(&[it]).is_none()).count();
        caught > 0 && caught * 2 >= sample.len()
            || bad.iter().any(|it| is_its(&it)) && !good.iter().any(|it| is_its(&it))
    })
}
