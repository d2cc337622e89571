//! The tests that a patch is verified with are those that there were.

use std::collections::HashSet;

use super::patch::{Edited, Patch, surplus};
use super::version::{Token, Version};
use crate::source::words::is_among;
use crate::source::{Span, holds};

/// The words by which a test is left out.
const SKIPS: &str = "skip skipf skipNow skipIf skipTest skipUnless importorskip xfail only todo \
    failing fails fixme runIf pending xit xtest xdescribe fit fdescribe expectedFailure __test__ \
    pytestmark TestMain try catch except suppress recover";

pub(super) fn check(patch: &Patch<'_>) -> Result<(), String> {
    for file in patch.files.iter().filter(|file| file.is_test || !file.old.tests.is_empty()) {
        let Edited { old, new, .. } = file;
        let is_flagged = |span: &Span| file.sites.iter().any(|site| holds(span, &site.span));
        let titled = old.tests.iter().filter(|test| !is_flagged(&test.title));
        let titled = titled.map(|test| (title(old, &test.title), test));
        let lost = surplus(titled, new.tests.iter().map(|test| title(new, &test.title)));
        if let Some(test) = lost.first().copied().or(old.tests.get(new.tests.len())) {
            return file
                .refuse_old(test.title.start, "starts a test that is gone or renamed. Keep it");
        }

        let [before, after] = [old, new].map(|version| test_code(file, version));
        let assertions = |code: &[&Token]| code.iter().filter(|it| is_assertion(it)).count();
        if assertions(&after) < assertions(&before) {
            return Err(format!("{} has fewer assertions. Keep them all", file.path));
        }
        let is_skip = |it: &&&Token| it.is_name() && is_among(SKIPS, &it.text);
        let skips = after.iter().filter(is_skip).map(|it| (it.text.as_str(), it));
        let known = before.iter().filter(is_skip).map(|it| it.text.as_str());
        let is_asked = |it: &Token| patch.advice.shows(&it.text) && !patch.spelt.contains(&it.text);
        if let Some(skip) = surplus(skips, known).into_iter().rfind(|it| !is_asked(it)) {
            let why = format!(
                "has a new `{}`, which may keep a test from failing. Leave it out",
                skip.text
            );
            return file.refuse_new(skip.start, &why);
        }
        if early_returns(new, &after) > early_returns(old, &before) {
            return Err(format!(
                "{} has a new `return` that may end a test early. Leave it out",
                file.path
            ));
        }
        keeps_its_names(file, &before)?;
    }
    Ok(())
}

/// Without its quotes, which a formatter may change.
pub(super) fn title<'v>(version: &'v Version, span: &Span) -> &'v str {
    version.text(span).trim_matches(['"', '\'', '`'])
}

fn test_code<'v>(file: &Edited<'_>, version: &'v Version) -> Vec<&'v Token> {
    let tests: Vec<_> = version.tests.iter().map(|test| test.span.clone()).collect();
    version.tokens.iter().filter(|token| file.is_test || token.is_in(&tests)).collect()
}

pub(super) fn is_assertion(token: &Token) -> bool {
    let starts = ["assert", "Assert", "expect", "should", "raises", "Fatal", "Errorf"];
    token.is_name()
        && !token.text.starts_with("expected")
        && starts.iter().any(|start| token.text.starts_with(start))
}

fn early_returns(version: &Version, code: &[&Token]) -> usize {
    let is_bare = |pair: &&[&Token]| {
        pair[0].is_name()
            && pair[0].text == "return"
            && (is_among("; } None null undefined", &pair[1].text)
                || version.line(pair[0].start) != version.line(pair[1].start))
    };
    code.windows(2).filter(is_bare).count()
}

/// A name that the tests check with, such as `expect`, must not come to mean something else.
fn keeps_its_names(file: &Edited<'_>, before: &[&Token]) -> Result<(), String> {
    let is_tool = |it: &&&Token| is_assertion(it) || is_among("it test describe pytest", &it.text);
    let tools: HashSet<_> = before.iter().filter(is_tool).map(|it| it.text.as_str()).collect();
    let is_old = |module: &str, name: &str| {
        let same = file.old.bindings.iter().filter(|old| old.module == module);
        same.filter_map(|old| old.local.as_ref()).any(|old| old.text == name)
    };
    let bound = file.new.bindings.iter().filter_map(|it| Some((it, it.local.as_ref()?)));
    let bound = bound.filter(|(binding, name)| !is_old(&binding.module, &name.text));
    let bound = bound.map(|(_, name)| (&name.text, name.span.start));
    let mut names = bound.chain(file.fresh().map(|it| (&it.name, it.name_span.start)));
    match names.find(|(name, _)| tools.contains(name.as_str())) {
        Some((name, at)) => {
            file.refuse_new(at, &format!("gives `{name}` another meaning. Choose another name"))
        }
        None => Ok(()),
    }
}
