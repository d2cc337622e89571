//! The flagged thing must be gone, and not be somewhere else or spelt otherwise.

use std::collections::HashSet;

use lazy_regex::regex;

use super::patch::{Edited, Patch, surplus};
use super::version::{Token, Version};
use crate::matcher::Matcher;
use crate::parse::grammar;
use crate::parse::regions::Region;
use crate::repo::Repo;
use crate::repo::imports::{Binding, BindingKind};
use crate::scan::{self, Options, Paths};
use crate::source::words::{is_among, is_listed};
use crate::sweep::untrusted::Judge;

/// What reaches a name that the code does not spell.
const REFLECTION: &str = "eval exec getattr setattr globals __import__ import_module __builtins__ \
    builtins __dict__ globalThis Reflect";
/// Shorter code turns up in a text by chance.
const MIN_QUOTED_LEN: usize = 6;

pub(super) fn check(
    judge: &Judge<'_>,
    repos: [&Repo<'_>; 2],
    patch: &Patch<'_>,
) -> Result<(), String> {
    has_not_moved(judge, repos, patch)?;
    let flagged =
        patch.sites().filter(|(file, site)| file.old.is_code && site.region == Region::Code);
    let mut banned: Vec<Vec<&str>> = Vec::new();
    for (file, site) in flagged {
        for path in paths(file.old.within(&site.span)) {
            let words = path.iter().filter(|it| it.is_name() && patch.spelt.contains(&it.text));
            let name: Vec<_> = words.map(|token| token.text.as_str()).collect();
            if !name.is_empty() && !banned.contains(&name) && !is_keyword(&file.old, path) {
                banned.push(name);
            }
        }
    }
    for file in &patch.files {
        is_not_quoted(patch, file)?;
        is_not_split(file)?;
        if file.new.is_code {
            is_spelt_out(patch, file)?;
            banned.iter().try_for_each(|name| has_no_alias(patch, file, name))?;
        }
    }
    Ok(())
}

/// The rule is asked again without its scope, its exemptions and its allows.
fn has_not_moved(
    judge: &Judge<'_>,
    repos: [&Repo<'_>; 2],
    patch: &Patch<'_>,
) -> Result<(), String> {
    if !matches!(patch.rule.matcher, Matcher::PerFile(_)) || patch.rule.table == "builtin" {
        return Ok(());
    }
    let gate = judge.repairer.gate;
    let paths = Paths(patch.files.iter().map(|file| file.path.to_string()).collect());
    let options =
        Options { paths: Some(&paths), ignore_scope: true, ..Options::new(gate.options.cache) };
    let [before, after] =
        repos.map(|repo| scan::scan_with(repo.tree, gate.set, &[patch.rule], options).findings);
    for file in &patch.files {
        let [old, new] =
            [&before, &after].map(|all| all.iter().filter(|it| it.path == *file.path).count());
        if new > old.saturating_sub(file.sites.len()) {
            return Err(format!(
                "{} now has what the rule flags, in a place where it is not reported",
                file.path
            ));
        }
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
                return home.refuse_old(site.span.start, "has only become a comment or a string");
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
            return file.refuse_old(site.span.start, "has its flagged text only split into pieces");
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
        patch.advises(&it.text) || !it.text.is_ascii() && old().any(|word| word == it.text)
    };
    match new.into_iter().rfind(|it| !is_known(it)) {
        Some(token) => file.refuse_new(
            token.start,
            &format!("has `{}`, which hides what the code uses", token.text),
        ),
        None => Ok(()),
    }
}

/// `name` may be used only in the ways in which it was, since those are what the rule has judged.
fn has_no_alias(patch: &Patch<'_>, file: &Edited<'_>, name: &[&str]) -> Result<(), String> {
    let refuse = |at| {
        file.refuse_new(
            at,
            &format!("reaches `{}` by an alias or another spelling", name.join(".")),
        )
    };
    let known: HashSet<_> =
        patch.files.iter().flat_map(|it| uses(&it.old, name)).map(|(form, _)| form).collect();
    if let Some((_, at)) = uses(&file.new, name).find(|(form, _)| !known.contains(form)) {
        return refuse(at);
    }
    let is_part = |word: &str| name.contains(&word);
    let key = |it: &Binding| {
        (
            it.module.clone(),
            [&it.imported, &it.local].map(|name| name.as_ref().map(|it| it.text.clone())),
        )
    };
    let bindings = file.new.bindings.iter().map(|binding| (key(binding), binding));
    for binding in surplus(bindings, file.old.bindings.iter().map(key)) {
        let is_from_it =
            !binding.is_relative() && binding.module.split([':', '.', '/']).any(is_part);
        let [imported, local] =
            [&binding.imported, &binding.local].map(|it| it.as_ref().map(|it| it.text.as_str()));
        let is_alias = match binding.kind {
            BindingKind::Named if name.len() == 1 || is_from_it => {
                imported == name.last().copied() && (is_from_it || imported != local)
                    || imported.is_some_and(is_part) && imported != local
            }
            BindingKind::Named | BindingKind::SideEffect => false,
            _ => is_from_it && !local.is_some_and(is_part),
        };
        if is_alias {
            return refuse(binding.statement.start);
        }
    }
    match file.fresh().find(|it| Some(&it.name.as_str()) == name.first() && it.is_item()) {
        Some(namesake) if !file.sites.is_empty() => refuse(namesake.name_span.start),
        _ => Ok(()),
    }
}

/// Each use of the whole name, or of its head as a value, with how it is written.
fn uses<'v>(version: &'v Version, name: &'v [&str]) -> impl Iterator<Item = (String, usize)> + 'v {
    paths(&version.tokens).filter_map(move |path| {
        let (first, last) = (path.first()?, path.last()?);
        let start = path.iter().position(|it| Some(&it.text.as_str()) == name.first())?;
        let is_whole = name.iter().all(|word| path[start..].iter().any(|it| it.text == *word));
        if !is_whole && start + 1 != path.len() || first.is_in(&version.links) {
            return None;
        }
        let (text, end) = (version.source.text(), last.start + last.text.len());
        let before = text[..first.start].trim_end();
        let manner = match text[end..].chars().next() {
            Some('(' | '!' | '<') => "called",
            Some('[') => "indexed",
            _ if before.ends_with('=') && !before.ends_with("==") && !before.ends_with("!=") => {
                "bound"
            }
            _ => "named",
        };
        if !is_whole && (manner == "called" || before.ends_with("->")) {
            return None;
        }
        // A method is reached through any receiver, and a path only through the same start.
        let lead = match &path[..start] {
            [.., sign] if name.len() == 1 => sign.text.as_str(),
            _ => &text[first.start..path[start].start],
        };
        Some((format!("{manner} {lead}{}", &text[path[start].start..end]), first.start))
    })
}

/// The names in `tokens`, each with those that dots or colons join to it.
fn paths(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut rest = tokens;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(Token::is_name)?..];
        let mut len = 1;
        loop {
            let is_sign = |it: &&Token| it.is_comment() || is_among(". : ?", &it.text);
            let signs: Vec<_> = rest[len..].iter().take_while(is_sign).collect();
            let joint: String =
                signs.iter().filter(|it| !it.is_comment()).map(|it| it.text.as_str()).collect();
            if !is_among(". :: ?.", &joint)
                || !rest.get(len + signs.len()).is_some_and(Token::is_name)
            {
                break;
            }
            len += signs.len() + 1;
        }
        let (path, tail) = rest.split_at(len);
        rest = tail;
        Some(path)
    })
}

/// Whether it is a word of the language that is no value or type, and so can have no alias.
fn is_keyword(version: &Version, path: &[Token]) -> bool {
    let [word] = path else { return false };
    version.asts.iter().any(|ast| {
        let root = grammar::root_node(ast);
        let end = word.start + word.text.len();
        root.named_descendant_for_byte_range(word.start, end).is_some_and(|node| {
            node.byte_range() != (word.start..end)
                || !["identifier", "type"].iter().any(|kind| node.kind().contains(kind))
        })
    })
}
