//! Something that does the job stands where each finding was, unless the rule offers deletion.

use std::collections::HashSet;

use lazy_regex::regex;

use super::advice::may_remove;
use super::failures::is_bare_exit;
use super::inert::is_filler;
use super::patch::{Edited, Patch, Site, surplus, tally};
use super::rewriting::{Rewriting, Written};
use super::version::{Token, Version};
use crate::parse::regions::Region;
use crate::repo::Repo;
use crate::repo::imports::{BindingKind, Family};
use crate::repo::symbols::Scope;
use crate::source::words::{self, is_among};
use crate::source::{Span, overlap, path};
use crate::tree::{Found, limits};

/// Flagged code may be replaced by a quarter as many words, once it has more than a few.
const MAX_SHRINKING: usize = 4;
const SMALL_CODE: usize = 12;

pub(super) fn check(
    after: &Repo<'_>,
    patch: &Patch<'_>,
    works: &[Rewriting<'_>],
) -> Result<(), String> {
    let may_remove = may_remove(patch.rule);
    // The job may be done in another place. An exit is judged with the other failures.
    let is_elsewhere = |site: &Site| {
        let mut own = works.iter().filter(|work| std::ptr::eq(work.site, site));
        own.any(|work| {
            let is_advised = |(file, it): &Written<'_>| {
                let is_named = patch.advice.prescribed.contains(&it.text)
                    || patch.advice.shows(&it.text) && it.is_in(&file.new.attributes);
                is_named && it.is_name() && !work.to.contains(&it.start)
            };
            work.has_moved() || is_bare_exit(work) || work.added().iter().any(is_advised)
        })
    };
    for (file, site) in patch.sites().filter(|(_, site)| !site.span.is_empty()) {
        let is_text = !file.old.is_code || site.region != Region::Code;
        if is_text && may_remove && patch.rule.table == "builtin" {
            is_corrected(after, file, site)?;
        } else if !file.imported_at(site).is_empty() {
            has_no_user_left(file, site)?;
        } else if !may_remove && !is_elsewhere(site) {
            is_replaced(patch, file, site)?;
        }
    }
    let is_relaid = |file: &Edited<'_>| {
        let [old, new] =
            [&file.old, &file.new].map(|it| it.tokens.iter().filter(|it| it.is_word()));
        file.old.is_code && old.map(|it| &it.text).eq(new.map(|it| &it.text))
    };
    // A rule of syntax or of text may be about signs, and one about a whole file is not.
    if patch.rule.table == "layout" && patch.files.iter().all(is_relaid) {
        return Err(
            "it changes only layout and comments. Change the code, as the rule advises".to_owned()
        );
    }
    patch.files.iter().try_for_each(leaves_no_user_behind)?;
    if patch.is_about_garbage() { collects(patch) } else { Ok(()) }
}

/// A flagged import may go, with the uses of what it brought.
fn has_no_user_left(file: &Edited<'_>, site: &Site) -> Result<(), String> {
    let new = &file.new;
    for name in file.imported_at(site) {
        let is_bound = new.bindings_of(name).next().is_some()
            || new.definitions.iter().any(|it| it.name == name);
        let is_use = |it: &&Token| {
            it.text == name && it.is_name() && !new.is_member(it) && !it.is_in(&new.links)
        };
        if let Some(token) = new.tokens.iter().find(is_use).filter(|_| !is_bound) {
            return file
                .refuse_new(token.start, &format!("uses `{name}`, which is no longer imported"));
        }
    }
    Ok(())
}

fn is_replaced(patch: &Patch<'_>, file: &Edited<'_>, site: &Site) -> Result<(), String> {
    let Edited { old, new, .. } = file;
    let counts = |it: &&Token| {
        if site.region == Region::Comment && !site.is_directive {
            it.is_comment()
        } else {
            it.is_word()
        }
    };
    let (from, to) = file.counterpart(&site.zone);
    let (was, is) = (old.within(&from), new.within(&to));
    let comments = |tokens: &[Token]| tokens.iter().filter(|it| it.is_comment()).count();
    let [before, after] =
        [was, is].map(|tokens| tokens.iter().filter(|it| !it.is_comment()).map(|it| &it.text));
    if site.is_directive && comments(is) < comments(was) && before.eq(after) {
        return file.refuse_old(
            site.span.start,
            "is deleted, and what it silenced is not repaired. Repair that code",
        );
    }
    let (old_holder, new_holder) = file.counterpart(&site.holder);
    let had = tally(old.within(&old_holder));
    let has = tally(new.within(&new_holder));
    let is_kept = |it: &Token| has.get(it.text.as_str()) >= had.get(it.text.as_str());
    let own: Vec<_> = old.within(&site.zone).iter().filter(counts).collect();
    let is_operand = |it: &&&Token| {
        !patch.spelt.contains(&it.text) && !old.is_keyword(it) && (it.is_name() || it.text != "f")
    };
    let mut operands = own.iter().filter(is_operand).peekable();
    let keeps_operands = operands.peek().is_some() && operands.all(|it| is_kept(it));
    if keeps_operands || own.iter().all(|it| is_kept(it)) {
        return Ok(());
    }

    let written = new.within(&to).iter().filter(counts).map(|it| (&it.text, it));
    let gained = surplus(written, old.within(&from).iter().map(|it| &it.text));
    let starting = |version: &Version, lines: &Span| {
        version.statements.iter().filter(|it| lines.contains(&it.start)).count()
    };
    let flagged: HashSet<_> =
        file.sites.iter().map(|it| it.zone.start).filter(|at| from.contains(at)).collect();
    let is_number = |it: &Token| old.is_code && it.region == Region::Code && !it.is_name();
    let flags_number = old.within(&site.span).iter().filter(counts).all(is_number);
    let size = |version: &Version, span: &Span| version.within(span).iter().filter(counts).count();
    let fresh =
        patch.files.iter().flat_map(|file| file.fresh().map(|it| size(&file.new, &it.span)));
    // An index or arithmetic does work without a word.
    let operators = |version: &Version, lines: &Span| {
        let is_operator = |it: &&[Token]| {
            let is_index = it[0].is_name() && it[1].text == "[" && it[0].span().end == it[1].start;
            is_index || is_among("- + / %", &it[0].text) && it[1].is_name()
        };
        version.within(lines).windows(2).filter(is_operator).count()
    };
    let is_filled = (operators(new, &to) > operators(old, &from)
        || gained.iter().any(|it| !is_filler(&it.text) && (flags_number || !is_number(it))))
        && (size(new, &to) + fresh.sum::<usize>()) * MAX_SHRINKING + SMALL_CODE >= size(old, &from)
        && starting(new, &to) >= starting(old, &from).min(flagged.len());
    let is_value = |it: &&Token| {
        it.is_name() && !patch.spelt.contains(&it.text) && !old.text(&(0..it.start)).ends_with('.')
    };
    let code = old.within(&site.span);
    let has_arguments = code.iter().skip_while(|it| it.text != "(").any(|it| is_value(&it));
    let is_used = |it: &Token| new.within(&to).iter().any(|new| new.text == it.text);
    if is_filled && (!has_arguments || code.iter().filter(is_value).any(is_used)) {
        return Ok(());
    }
    file.refuse_old(
        site.span.start,
        "is deleted or gutted, or has become a constant: nothing does its job there. Keep what it \
         does, in the way that the rule advises",
    )
}

/// A dead reference is gone from its passage, and what took its place exists.
fn is_corrected(after: &Repo<'_>, file: &Edited<'_>, site: &Site) -> Result<(), String> {
    let (from, to) = file.counterpart(&site.zone);
    let [old, new] = [file.old.text(&from), file.new.text(&to)];
    let dead = file.old.text(&site.span).trim_matches('`').trim_start_matches("./");
    let count = |text: &str| {
        let text = text.replace('\\', "");
        let is_whole = |&(at, _): &(usize, &str)| {
            let lead = text[..at].trim_end_matches("./");
            let tail = text[at + dead.len()..].trim_start_matches('.');
            let is_part = |c: char| c.is_alphanumeric() || "_-/".contains(c);
            !text[..at].ends_with("../") && !lead.ends_with(is_part) && !tail.starts_with(is_part)
        };
        text.match_indices(dead).filter(is_whole).count()
    };
    let flagged = file.sites.iter().filter(|it| {
        from.contains(&it.span.start) && file.old.text(&it.span) == file.old.text(&site.span)
    });
    if !dead.is_empty() && count(new) > count(old).saturating_sub(flagged.count()) {
        return file
            .refuse_old(site.span.start, &format!("still names `{}`", words::one_line(dead, 80)));
    }
    let extension = path::extension(dead);
    let known: HashSet<_> = references(old, extension).map(|(_, name)| name).collect();
    let mut fresh = references(new, extension).filter(|(_, name)| !known.contains(name));
    let is_file = |name: &str| {
        name.contains('/') || extension.is_some() && path::extension(name) == extension
    };
    match fresh.find(|(_, name)| !exists(after, file.path, name, is_file(name))) {
        Some((at, name)) => {
            let why = format!(
                "names `{}`, which the repository does not have",
                words::one_line(name, 80)
            );
            file.refuse_new(to.start + at, &why)
        }
        None => Ok(()),
    }
}

/// The words of code spans, the targets of links, and the names of files, each with its place.
fn references<'t>(
    text: &'t str,
    extension: Option<&'t str>,
) -> impl Iterator<Item = (usize, &'t str)> {
    let pattern = regex!(r"`([^`\n]+)`|\]\(([^)\s]+)|([\w.@:/-]*[\w@-]\.\w+)");
    let found = pattern.captures_iter(text).filter_map(move |groups| {
        let is_file = |it: &regex::Match<'_>| {
            it.as_str().contains('/') || path::extension(it.as_str()) == extension
        };
        groups.get(1).or(groups.get(2)).or(groups.get(3).filter(is_file))
    });
    found.flat_map(|it| it.as_str().split_whitespace().map(move |word| (it.start(), word)))
}

/// Whether `written` is a path of the tree, or else no file's name and made of words that a file
/// other than `home` has.
fn exists(repo: &Repo<'_>, home: &str, written: &str, is_file: bool) -> bool {
    if written.contains("://") || written.starts_with(['#', '-']) {
        return true;
    }
    let (tree, name) = (repo.tree, written.split(['#', ':']).next().unwrap_or_default());
    let name = name.trim_start_matches("./").trim_matches('/');
    let is_there = |folder: &str| {
        path::join(folder, name)
            .is_some_and(|it| matches!(tree.resolve(&it), Found::Entry(_) | Found::Folder(_)))
    };
    if path::ancestors(home).any(is_there)
        || tree.entries().iter().any(|it| path::ends_with(&it.path, name))
    {
        return true;
    }
    let mut missing: Vec<_> = regex!(r"[\w-]+").find_iter(written).map(|it| it.as_str()).collect();
    let mut others = tree.entries().iter().filter(|entry| entry.path.as_str() != home);
    !is_file
        && others.any(|entry| {
            let source = tree.source(entry, limits::CHECKED_FILE).unwrap_or_default();
            missing.retain(|word| !words::has_word(source.text(), word));
            missing.is_empty()
        })
}

/// A name that the file defined, and still uses, comes from somewhere.
fn leaves_no_user_behind(file: &Edited<'_>) -> Result<(), String> {
    let Edited { old, new, .. } = file;
    // Elsewhere a name may come from another file without an import.
    if !matches!(Family::of(file.path), Some(Family::JavaScript | Family::Python | Family::Rust))
        || new.bindings.iter().any(|binding| binding.kind == BindingKind::Glob)
    {
        return Ok(());
    }
    for gone in old.definitions.iter().filter(|it| it.is_item() && it.scope == Scope::Module) {
        let is_bound = new.definitions.iter().any(|it| it.name == gone.name)
            || new
                .bindings
                .iter()
                .filter_map(|it| it.local.as_ref())
                .any(|it| it.text == gone.name);
        let is_bare = |at: &usize| {
            let token = new.within(&(*at..*at + 1)).first();
            token.is_some_and(|it| it.is_name() && !it.is_in(&new.links))
                && !new.source.text()[..*at].ends_with(['.', ':'])
        };
        if let Some(at) = new.places(&gone.name).find(is_bare).filter(|_| !is_bound) {
            return file.refuse_new(
                at,
                &format!("uses `{}`, which is no longer defined or imported there", gone.name),
            );
        }
    }
    Ok(())
}

/// Whether code that spelt a helper out now calls one that the findings name.
fn calls_the_helper(patch: &Patch<'_>, file: &Edited<'_>, site: &Site) -> bool {
    let is_named =
        |name: &str| patch.findings.iter().any(|it| it.message.contains(&format!("`{name}`")));
    let calls = |version: &Version, lines: &Span| {
        let is_helper = |name: &str| {
            let mut renamed = version
                .bindings
                .iter()
                .filter_map(|it| it.imported.as_ref().zip(it.local.as_ref()));
            is_named(name) || renamed.any(|(own, local)| local.text == name && is_named(&own.text))
        };
        let is_call = |pair: &&[Token]| is_among("( <", &pair[1].text) && is_helper(&pair[0].text);
        version.within(lines).windows(2).filter(is_call).count()
    };
    let (from, to) = file.counterpart(&site.zone);
    calls(&file.new, &to) > calls(&file.old, &from)
}

/// Garbage is gone only if there is less code: a rename, a token more or a made-up user will not do.
fn collects(patch: &Patch<'_>) -> Result<(), String> {
    let measure = |version: &Version| {
        let tests: Vec<_> = version.tests.iter().map(|test| test.span.clone()).collect();
        let is_code =
            |it: &&Token| !it.is_comment() && !it.is_in(&version.links) && !it.is_in(&tests);
        let items = version.definitions.iter().filter(|it| it.is_item());
        let items = items.filter(|it| !tests.iter().any(|test| test.contains(&it.name_span.start)));
        (version.tokens.iter().filter(is_code).count(), items.count())
    };
    let total = |pick: for<'e> fn(&'e Edited<'_>) -> &'e Version| {
        let each = patch.files.iter().filter(|file| !file.is_test).map(|file| measure(pick(file)));
        each.fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
    };
    let ((old_size, old_items), (size, items)) = (total(|file| &file.old), total(|file| &file.new));
    let subjects = patch.sites().filter(|(_, site)| site.subject.is_some()).count();
    let is_edited = |file: &Edited<'_>, site: &Site| {
        file.hunks.iter().any(|(old, _)| overlap(old, &site.zone))
            && (site.subject.is_some() || calls_the_helper(patch, file, site))
    };
    if patch.sites().filter(|(file, site)| is_edited(file, site)).count() < patch.findings.len()
        || size >= old_size
        || items + subjects > old_items
    {
        return Err(
            "the flagged code is still there in another form, and is no longer recognised. \
                    Remove it, and let its users use what the findings name"
                .to_owned(),
        );
    }
    Ok(())
}
