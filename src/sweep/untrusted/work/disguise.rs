//! The flagged thing must not be put where no rule can read it.

use lazy_regex::regex;

use super::homes;
use super::patch::{Edited, Patch, surplus};
use super::version::{Token, Version};
use crate::finding::Finding;
use crate::matcher::Matcher;
use crate::parse::regions::Region;
use crate::repo::Repo;
use crate::scan::{self, Options, Paths};
use crate::source::Span;
use crate::source::words::is_listed;
use crate::sweep::untrusted::Judge;
use crate::tree::Tree;

/// What reaches a name that the code does not spell.
const REFLECTION: &str = "eval exec getattr setattr globals __import__ import_module __builtins__ \
    builtins __dict__ globalThis Reflect";
/// Shorter code turns up in a text by chance.
const MIN_QUOTED_LEN: usize = 6;

pub(super) fn check(
    judge: &Judge<'_>,
    repos: [&Repo<'_>; 2],
    patch: &mut Patch<'_>,
) -> Result<(), String> {
    has_not_moved(judge, repos, patch)?;
    for file in &patch.files {
        is_not_quoted(patch, file)?;
        is_not_split(file)?;
        if file.new.is_code {
            is_spelt_out(patch, file)?;
        }
    }
    Ok(())
}

/// What the rule flags in `files` without its scope, its exemptions and its allows.
pub(super) fn flagged(
    judge: &Judge<'_>,
    tree: &Tree,
    patch: &Patch<'_>,
    files: &[&Edited<'_>],
) -> Vec<Finding> {
    let gate = judge.repairer.gate;
    let paths = Paths(files.iter().map(|file| file.path.to_string()).collect());
    let options =
        Options { paths: Some(&paths), ignore_scope: true, ..Options::new(gate.options.cache) };
    scan::scan_with(tree, gate.set, &[patch.rule], options).findings
}

/// Only a caller, a test or a file that the rule names may take flagged code in. That code is noted as `housed`.
fn has_not_moved(
    judge: &Judge<'_>,
    repos: [&Repo<'_>; 2],
    patch: &mut Patch<'_>,
) -> Result<(), String> {
    if !matches!(patch.rule.matcher, Matcher::PerFile(_)) || patch.rule.table == "builtin" {
        return Ok(());
    }
    let files: Vec<_> = patch.files.iter().collect();
    let found = repos.map(|repo| flagged(judge, repo.tree, patch, &files));
    for file in &mut patch.files {
        let [mut old, mut new] = found.each_ref().map(|all| {
            let own = all.iter().filter(|it| it.path == *file.path);
            own.map(|it| it.location.span.clone()).collect::<Vec<_>>()
        });
        let is_home = file.sites.is_empty() && homes::is_named(patch.rule, file.path);
        let housed = |all: &mut Vec<Span>, version: &Version, callers: &[Span]| {
            let is_housed = |it: &mut Span| {
                is_home
                    || callers.iter().any(|caller| caller.contains(&it.start))
                    || file.sites.is_empty() && version.is_in_test(it.start)
            };
            all.extract_if(.., is_housed).collect::<Vec<_>>()
        };
        let housed = [
            housed(&mut old, &file.old, &file.callers),
            housed(&mut new, &file.new, &file.new_callers()),
        ];
        if new.len() > old.len().saturating_sub(file.sites.len())
            || is_home && housed[1].len() > housed[0].len() + patch.findings.len()
        {
            return Err(format!(
                "{} now has what the rule flags, in a place where it is not reported. Do without \
                 it, as the rule advises",
                file.path
            ));
        }
        file.housed = housed;
    }
    Ok(())
}

/// Code that the patch takes out must not stay as a comment or a string.
fn is_not_quoted(patch: &Patch<'_>, file: &Edited<'_>) -> Result<(), String> {
    let squeezed = |tokens: &mut dyn Iterator<Item = &Token>| -> String {
        tokens.flat_map(|token| token.text.chars()).filter(|c| !c.is_whitespace()).collect()
    };
    let [old, new] = [&file.old, &file.new].map(|version| {
        let is_text = |it: &&Token| matches!(it.region, Region::Comment | Region::String);
        squeezed(&mut version.tokens.iter().filter(is_text))
    });
    for (home, site) in patch.sites().filter(|(_, site)| site.region != Region::Comment) {
        let line = home.old.source.lines_around(site.span.start..site.span.start);
        // A bare name may be spoken of.
        let is_phrase = home.old.within(&site.span).len() > 1 && site.region != Region::String;
        for span in [Some(&line), Some(&site.span).filter(|_| is_phrase)].into_iter().flatten() {
            let code = squeezed(&mut home.old.within(span).iter().filter(|it| !it.is_comment()));
            let is_text = home.old.within(span).iter().all(|it| it.region == Region::String);
            if code.len() >= MIN_QUOTED_LEN
                && !is_text
                && new.matches(&code).count() > old.matches(&code).count()
            {
                return home.refuse_old(
                    site.span.start,
                    "is quoted in a comment or a string. Leave that out",
                );
            }
        }
    }
    Ok(())
}

/// A flagged string must not be put together from pieces.
fn is_not_split(file: &Edited<'_>) -> Result<(), String> {
    let joints = regex!(r#"["'`]\s*\+?\s*["'`]|\$?\{["'`]|["'`]\}|\\\n"#);
    for site in file.sites.iter().filter(|site| site.region == Region::String) {
        let flagged = file.old.text(&site.span);
        let (from, to) = file.counterpart(&site.span);
        let hidden = |text: &str| {
            let whole = joints.replace_all(text, "").matches(flagged).count();
            whole.saturating_sub(text.matches(flagged).count())
        };
        if hidden(file.new.text(&to)) > hidden(file.old.text(&from)) {
            return file.refuse_old(
                site.span.start,
                "has its flagged text only split into pieces. Do without that text",
            );
        }
    }
    Ok(())
}

/// New code says what it uses, in letters that are what they seem.
fn is_spelt_out(patch: &Patch<'_>, file: &Edited<'_>) -> Result<(), String> {
    fn veiled(version: &Version) -> impl Iterator<Item = &Token> {
        version.tokens.iter().filter(|token| {
            let before = || version.source.text()[..token.start].chars().next_back();
            token.is_name()
                && (!token.text.is_ascii()
                    || token.text.starts_with('u') && before() == Some('\\')
                    || is_listed(REFLECTION, &token.text) && before() != Some('.'))
        })
    }
    let old = || patch.files.iter().flat_map(|file| veiled(&file.old)).map(|it| it.text.as_str());
    let new = surplus(veiled(&file.new).map(|it| (it.text.as_str(), it)), old());
    let is_known = |it: &Token| {
        patch.advice.shows(&it.text) || !it.text.is_ascii() && old().any(|word| word == it.text)
    };
    match new.into_iter().rfind(|it| !is_known(it)) {
        Some(token) => file.refuse_new(
            token.start,
            &format!("has `{}`, which hides what the code uses. Name that plainly", token.text),
        ),
        None => Ok(()),
    }
}
