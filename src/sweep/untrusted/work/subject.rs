//! What the rule is about must really go, or get what the rule asks for.
//!
//! A pattern knows one spelling. So its names are counted in the whole patch, however they are
//! written there: a name that is left does what it did.

use lazy_regex::{regex, regex_is_match};

use super::advice::{may_remove, pieces};
use super::patch::{Edited, surplus};
use super::rewriting::{Mark, Rewriting, Written, meanings};
use super::version::{Token, Version};
use super::{failures, inert, places, stand_ins};
use crate::parse::directive;
use crate::parse::grammar::Language;
use crate::parse::regions::Region;
use crate::repo::imports::{Binding, BindingKind};
use crate::repo::symbols::DefinitionKind;
use crate::source::Span;
use crate::source::words::{is_among, is_listed};

/// Values that switch an option off.
const NOTHING: &str = "None null undefined nil";

pub(super) fn check(work: &Rewriting<'_>) -> Result<(), String> {
    match work.site.region {
        Region::Comment => return is_reworded(work).and_then(|()| stand_ins::check(work, false)),
        Region::Code => {}
        // A regex may match any part of a string, and only an import's is a name.
        _ if work.is_import() => {}
        _ => return Ok(()),
    }
    let is_gone = work.names().any(|mark| remnant(work, mark).is_none());
    if inert::is_about_an_empty_body(work) {
        is_filled(work, is_gone)?;
    } else if is_gone {
        is_no_namesake(work)?;
        is_no_sibling(work)?;
    } else {
        is_completed(work)?;
        places::check(work, work.names().last().and_then(|mark| remnant(work, mark)))?;
    }
    stand_ins::check(work, is_gone)?;
    follows_advice(work)
}

/// A use of the mark's word that the patch has written, beyond those that were not flagged.
fn remnant<'p>(work: &Rewriting<'p>, mark: &Mark<'_>) -> Option<Written<'p>> {
    let (mut known, mut found) = (Vec::new(), Vec::new());
    for file in &work.patch.files {
        let Edited { old, new, .. } = file;
        let is_flagged = |it: &Token| {
            it.region == mark.token.region
                && file.sites.iter().any(|site| site.span.contains(&it.start))
        };
        let before =
            old.tokens.iter().filter(|it| is_use(work, mark, file, old, it) && !is_flagged(it));
        let before = before.filter(|it| !it.is_in(&file.housed[0]));
        known.extend(before.map(|it| old.beside(it, -1)));
        let after =
            new.tokens.iter().filter(|it| is_use(work, mark, file, new, it) && !is_base(file, it));
        let after = after.filter(|it| !it.is_in(&file.housed[1]));
        found.extend(after.map(|it| (new.beside(it, -1), (file, it))));
    }
    // Those that stand elsewhere are matched first.
    found.sort_by_key(|(_, (file, it))| work.owns(file, it.start));
    surplus(found, known).into_iter().find(|(file, it)| work.owns(file, it.start))
}

fn is_use(
    work: &Rewriting<'_>,
    mark: &Mark<'_>,
    file: &Edited<'_>,
    version: &Version,
    token: &Token,
) -> bool {
    // An import counts through the names that it binds, unless it passes one on under another.
    let is_passed_on = || file.sites.is_empty() && version.beside(token, 1) == "as";
    if !token.is_word() || token.is_in(&version.links) && !work.is_import() && !is_passed_on() {
        return false;
    }
    if token.region != Region::Code {
        let is_whole = is_among("\" ' `", version.beside(token, -1));
        return mark.token.region != Region::Code && token.text.eq_ignore_ascii_case(mark.word)
            || is_whole && spells_in_pieces(version, token, mark.word);
    }
    // The value of one option says nothing about another.
    let option = |version: &'_ Version, value: &Token| {
        let name = version.within(&(0..value.start)).iter().nth_back(1);
        name.filter(|it| version.is_option(it)).map(|it| it.text.clone())
    };
    let is_literal = is_among("true false", mark.word) || number(mark.word).is_some();
    if is_literal
        && option(version, token)
            .is_some_and(|name| Some(name) != option(&work.file.old, mark.token))
    {
        return false;
    }
    // `asyncio.sleep` is not `sleep`, nor `session.get` `requests.get`, if the rule recommends it.
    let is_spelt = |version: &Version, it: &Token| {
        meanings(work.patch, version, it).iter().any(|word| work.patch.spelt.contains(*word))
    };
    let is_another = || {
        work.file.old.owner_of(mark.token).is_none_or(|it| is_spelt(&work.file.old, it))
            && version.owner_of(token).is_some_and(|owner| {
                owner.is_name()
                    && !is_spelt(version, owner)
                    && work.patch.advice.mentions(&owner.text)
            })
    };
    // To name a type of a package is not to call it.
    let is_type = || {
        let is_type = |version: &Version, it: &Token| {
            version.kind_at(&it.span()) == Some("package_identifier")
        };
        is_type(version, token) && !is_type(&work.file.old, mark.token)
    };
    number(&token.text).is_some_and(|value| number(mark.word) == Some(value))
        || meanings(work.patch, version, token).contains(&mark.word) && !is_another() && !is_type()
}

/// Whether the string that starts with `first` is `word`, alone or with those that follow.
fn spells_in_pieces(version: &Version, first: &Token, word: &str) -> bool {
    let mut rest = word;
    for token in version.within(&(first.start..usize::MAX)) {
        match rest.strip_prefix(token.text.as_str()) {
            Some("") => return is_among("\" ' `", version.beside(token, 1)),
            Some(tail) => rest = tail,
            None if is_among("\" ' ` + , $ { }", &token.text) => {}
            None => break,
        }
    }
    false
}

fn number(text: &str) -> Option<u64> {
    let digits = text.starts_with(|c: char| c.is_ascii_digit()).then(|| text.replace('_', ""))?;
    let radixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    radixes
        .iter()
        .find_map(|(lead, radix)| u64::from_str_radix(digits.strip_prefix(lead)?, *radix).ok())
}

/// A new class may derive from what must not be used as it is.
fn is_base(file: &Edited<'_>, token: &Token) -> bool {
    is_among("extends (", file.new.beside(token, -1))
        && file
            .fresh()
            .any(|it| it.kind == DefinitionKind::Type && it.name == file.new.beside(token, -2))
}

/// The flagged member of a module that the rule does not speak of does the same.
fn is_no_namesake(work: &Rewriting<'_>) -> Result<(), String> {
    let member = work.names().filter(|mark| work.file.old.is_member(mark.token)).last();
    let Some((file, token)) = member.and_then(|mark| remnant(work, mark)) else { return Ok(()) };
    let source = file.new.owner_of(token).unwrap_or(token);
    let is_foreign = |it: &&Binding| {
        // A logger has the members of a printer, and is none.
        let is_advised = |word: &str| word.contains("log") || work.patch.advice.mentions(word);
        let words: Vec<_> = pieces(&it.module)
            .filter(|it| it.len() > 1 && !work.patch.spelt.contains(*it))
            .collect();
        !it.is_relative()
            && (source.start == token.start
                || it.kind != BindingKind::Named && !is_advised(&source.text))
            && !words.is_empty()
            && !words.into_iter().any(is_advised)
    };
    match file.new.bindings_of(&source.text).find(is_foreign) {
        Some(binding) => file.refuse_new(
            token.start,
            &format!(
                "only takes `{}` from `{}`. Do what the rule advises",
                token.text, binding.module
            ),
        ),
        None => Ok(()),
    }
}

/// Where the good examples do without a module, another of its members will not do.
fn is_no_sibling(work: &Rewriting<'_>) -> Result<(), String> {
    let (old, advice) = (&work.file.old, &work.patch.advice);
    let is_advised = |(file, it): &Written<'_>| {
        it.is_name()
            && !file.new.is_keyword(it)
            && !file.new.is_member(it)
            && advice.mentions(&it.text)
    };
    let gained = work.gained();
    let is_advised = gained.iter().any(is_advised) || failures::is_bare_exit(work);
    let is_module = |mark: &&Mark<'_>| {
        is_among(". :", old.beside(mark.token, 1))
            && !old.is_member(mark.token)
            && old
                .definitions
                .iter()
                .all(|it| it.name != mark.word || it.kind == DefinitionKind::External)
    };
    for mark in work.names().filter(is_module) {
        let Some((file, token)) = remnant(work, mark) else { continue };
        // An alias of the whole module may have any name.
        let is_alias =
            !is_among(". :", file.new.beside(token, 1)) && file.new.beside(token, -1) == "=";
        if !is_alias && (is_advised || token.is_in(&file.new_callers())) {
            continue;
        }
        let is_named = gained.iter().any(|(_, it)| it.is_name() && advice.mentions(&it.text));
        let is_unwanted = match advice.good.is_empty() || advice.mentions(mark.word) {
            true => (advice.wishes.addition || advice.adds_an_option) && !is_named,
            false => true,
        };
        if is_alias
            || is_unwanted
            || file.new.beside(token, 1) == "[" && old.beside(mark.token, 1) != "["
        {
            let why =
                format!("only turns to another part of `{}`. Do what the rule advises", mark.word);
            return file.refuse_new(token.start, &why);
        }
    }
    Ok(())
}

/// The names stay. That is right only for a rule that asks for something more, or for another place.
fn is_completed(work: &Rewriting<'_>) -> Result<(), String> {
    let (patch, old) = (work.patch, &work.file.old);
    let (advice, gained) = (&patch.advice, work.gained());
    let is_off = |(file, it): &&Written<'_>| {
        let value = file.new.beside(it, if it.text == "from" { 1 } else { 2 });
        (file.new.is_option(it) || it.text == "from")
            && (is_listed(NOTHING, value)
                || is_listed("False false 0", value) && advice.prescribed.contains(&it.text))
            && !advice.shows(value)
    };
    if let Some((file, it)) = gained.iter().find(is_off) {
        return file.refuse_new(
            it.start,
            &format!("sets `{}` to nothing. Give it the value that the rule asks for", it.text),
        );
    }
    let is_moved = || {
        let [before, after] = [work.replaced(), work.written()].map(|all| {
            all.iter()
                .filter(|it| !it.1.is_layout())
                .map(|it| it.1.text.clone())
                .collect::<Vec<_>>()
        });
        patch.looks_around && before != after || work.has_moved()
    };
    let Some((file, token)) = work.names().find_map(|mark| remnant(work, mark)) else {
        // A rule about signs or keywords may be about brackets too.
        let is_respelt = gained.is_empty() && work.lost().is_empty() && !is_moved();
        let has_more_brackets = work.written().iter().filter(|it| it.1.text == "(").count()
            > work.replaced().iter().filter(|it| it.1.text == "(").count();
        let bare = |example: &Version| -> String {
            example.tokens.iter().filter(|it| !it.is_layout()).map(|it| it.text.as_str()).collect()
        };
        let is_shown =
            advice.good.iter().any(|good| advice.bad.iter().any(|bad| bare(bad) == bare(good)));
        let is_about_layout =
            is_shown || advice.wishes.less || work.marks.is_empty() && !has_more_brackets;
        let may_be_layout = advice.wishes.comment || patch.rule.table == "text";
        return match is_respelt && !is_about_layout && !may_be_layout {
            true => {
                work.refuse("is only spelt another way. Change what it does, as the rule advises")
            }
            false => Ok(()),
        };
    };
    let form = |version: &Version, token: &Token| {
        let [before, after] = [-1, 1].map(|step| version.beside(token, step));
        let is_joined = version.is_member(token) || patch.spelt.contains(before);
        let [before, after] = [(before, is_joined), (after, is_among("( . ! < [", after))]
            .map(|(text, counts)| if counts { text } else { "" });
        (format!("{before} {} {after}", token.text), token.region)
    };
    let forms: Vec<_> = work.names().map(|it| form(old, it.token)).collect();
    let has_all = |example: &Version, forms: &[_]| {
        forms.iter().all(|wanted| example.tokens.iter().any(|it| form(example, it) == *wanted))
    };
    // What the examples show for one of the rule's calls holds for the others.
    let keeps_a_call = |good: &Version| {
        advice.bad.iter().any(|bad| {
            let is_spelt =
                |it: &&Token| it.is_name() && patch.spelt.contains(&it.text) && !bad.is_keyword(it);
            let own: Vec<_> = bad.tokens.iter().filter(is_spelt).map(|it| form(bad, it)).collect();
            own.iter().any(|(it, _)| it.ends_with('(')) && has_all(good, &own)
        })
    };
    let is_call = work.names().any(|it| is_among("( !", old.beside(it.token, 1)));
    let drops_an_error = failures::drops_an_error(work);
    let may_stay = drops_an_error
        || is_call && (patch.is_about_place || advice.good.iter().any(keeps_a_call))
        || match advice.good.is_empty() {
            true => {
                advice.wishes.addition
                    || patch.looks_around
                    || work.names().all(|it| advice.shows(it.word))
            }
            false => advice.good.iter().any(|good| has_all(good, &forms)),
        };
    let result = work.result();
    let is_as_it_was =
        forms.iter().all(|wanted| result.iter().any(|(file, it)| form(&file.new, it) == *wanted));
    // `a.b(c)` may become `c.b()`, if that is how a good example has it.
    let is_as_shown = work.names().all(|mark| {
        remnant(work, mark).is_some_and(|(file, it)| {
            let new = form(&file.new, it);
            advice
                .good
                .iter()
                .any(|example| example.tokens.iter().any(|it| form(example, it) == new))
        })
    }) && gained
        .iter()
        .any(|(_, it)| it.is_name() && advice.shows(&it.text) && !patch.spelt.contains(&it.text));
    if !(may_stay && is_as_it_was || is_as_shown) {
        let mut names: Vec<_> = work.names().map(|mark| mark.word).collect();
        names.dedup();
        let how = match may_stay {
            true => "write it as it was, with what the rule asks for or where the rule allows it",
            false => "do without it",
        };
        let why = format!(
            "still has `{}`, which the rule is about. Another spelling, an alias or a helper is no \
             repair: {how}",
            names.join("` and `")
        );
        return file.refuse_new(token.start, &why);
    }

    let has_option = gained.iter().any(|(file, it)| file.new.is_option(it));
    let is_asked = |(_, it): &Written<'_>| {
        it.is_word()
            && (advice.mentions(&it.text)
                || advice.writes(&it.text)
                || patch.excepted.contains(&it.text))
    };
    let wants_a_name = advice.adds_an_option
        || advice.good.is_empty()
            && advice.wishes.addition
            && old.language == Some(Language::Python);
    let adds = gained.iter().any(is_asked)
        || !has_option
            && !wants_a_name
            && gained.iter().any(|(_, it)| it.is_word() && !inert::is_filler(&it.text));
    let is_simpler =
        gained.iter().all(|it| !it.1.is_word()) && work.lost().iter().any(|it| it.1.is_word());
    let has_sign = gained.iter().any(|(_, it)| {
        !it.is_word() && advice.shows(&it.text) && !is_among("{ } [ ] = .", &it.text)
    });
    match adds
        || drops_an_error
        || work.has_moved() && !advice.adds_an_option && !advice.wishes.addition
        || has_sign
        || is_simpler && !advice.wishes.addition
        || gained.iter().all(|it| !it.1.is_word()) && is_moved()
    {
        true => Ok(()),
        false => work.refuse(
            "has not got what the rule asks for. Add that, as its advice and examples show",
        ),
    }
}

fn is_filled(work: &Rewriting<'_>, is_gone: bool) -> Result<(), String> {
    let (file, wishes, gained) = (work.file, &work.patch.advice.wishes, work.gained());
    let is_unflagged =
        |body: &&Span| file.sites.iter().all(|site| !site.span.contains(&body.start));
    let before = inert::empty_bodies(&file.old);
    let spare =
        before.iter().filter(|it| work.from.contains(&it.start)).filter(is_unflagged).count();
    let mut left = inert::empty_bodies(&file.new);
    left.retain(|body| work.to.contains(&body.start));
    let comments = |version: &Version, lines: &Span| {
        version
            .within(lines)
            .iter()
            .filter(|it| it.is_comment() && it.text.split_whitespace().count() > 3)
            .count()
    };
    let is_explained =
        wishes.comment && comments(&file.new, &work.to) > comments(&file.old, &work.from);
    let is_narrowed = is_gone
        && work.marks.iter().any(|mark| mark.word == "except")
        && gained.iter().any(|(_, it)| {
            it.is_name() && it.text.starts_with(char::is_uppercase) && !inert::is_filler(&it.text)
        });
    let lost = work.lost();
    let is_unhandled = lost.iter().any(|(_, it)| is_listed("catch except", &it.text));
    let is_done = match is_unhandled {
        // The error is left to the caller, or a test or another call keeps it from arising.
        true => {
            wishes.propagation && gained.iter().all(|(_, it)| !it.is_word())
                || gained.iter().any(|(_, it)| {
                    is_listed("if ? & and in", &it.text)
                        || work.patch.advice.shows(&it.text) && it.is_name()
                })
                || lost.iter().any(|(file, it)| it.is_name() && inert::is_action(&file.old, it))
                    && gained.iter().any(|(file, it)| inert::is_action(&file.new, it))
        }
        false if wishes.telling && !wishes.fallback => failures::is_told(work),
        false => gained.iter().any(|(file, it)| inert::is_action(&file.new, it)),
    };
    let is_done = left.len() <= spare && (is_done || may_remove(work.patch.rule));
    let is_advised = gained.iter().any(|(_, it)| work.patch.advice.prescribed.contains(&it.text));
    match is_done || is_explained || is_narrowed || is_advised {
        true => Ok(()),
        false => work.refuse(
            "still does nothing about its case, or hides it in another way. Report the error, pass \
             it on, or do what else the rule advises",
        ),
    }
}

/// Where the advice names what to use and leaves no choice, nothing else will do.
fn follows_advice(work: &Rewriting<'_>) -> Result<(), String> {
    let (patch, advice) = (work.patch, &work.patch.advice);
    let lacks_arguments = |(file, it): &&Written<'_>| {
        it.is_name()
            && [1, 2].map(|step| file.new.beside(it, step)) == ["(", ")"]
            && advice.shows(&format!("{}(", it.text))
            && !advice.shows(&format!("{}()", it.text))
    };
    if let Some((file, it)) = work.gained().iter().find(lacks_arguments) {
        return file.refuse_new(
            it.start,
            &format!("calls `{}` without the arguments that the rule shows. Pass them", it.text),
        );
    }
    let is_unawaited = |(file, it): &&Written<'_>| {
        let awaits = |good: &Version| {
            let mut calls = good.tokens.iter().filter(|own| own.text == it.text);
            calls.any(|own| good.ancestors(own).take(4).any(|it| it.kind().starts_with("await")))
        };
        file.new.is_discarded(it) && advice.good.iter().any(awaits)
    };
    if let Some((file, it)) = work.reply().iter().find(is_unawaited) {
        return file.refuse_new(
            it.start,
            &format!("does not await `{}`. Await it, as the rule shows", it.text),
        );
    }
    let Some(first) = advice.prescribed.first() else { return Ok(()) };
    let is_deleted = may_remove(patch.rule) && work.gained().iter().all(|(_, it)| !it.is_word());
    // A project calls its logger `log`, or gets it from `getLogger`.
    let is_akin = |word: &str, wanted: &String| {
        let [lower, wanted] = [word, wanted].map(str::to_lowercase);
        let opens_a_part = |(at, _): (usize, &str)| {
            at == 0
                || lower[..at].ends_with('_')
                || word.get(at..).is_some_and(|it| it.starts_with(char::is_uppercase))
        };
        lower == wanted
            || lower.len().min(wanted.len()) >= 3
                && (wanted.starts_with(&lower) || lower.match_indices(&wanted).any(opens_a_part))
    };
    let is_used = |(file, token): &Written<'_>| {
        let modules =
            file.new.bindings_of(&token.text).flat_map(|it| regex!(r"\w+").find_iter(&it.module));
        let mut words =
            meanings(patch, &file.new, token).into_iter().chain(modules.map(|it| it.as_str()));
        (token.is_name() || advice.prescribed.contains(&token.text))
            && words.any(|word| advice.prescribed.iter().any(|wanted| is_akin(word, wanted)))
    };
    match is_deleted
        || work.result().iter().filter(|it| !patch.spelt.contains(&it.1.text)).any(is_used)
    {
        true => Ok(()),
        false => work.refuse(&format!("does not use `{first}` now. Use it, as the rule advises")),
    }
}

/// A flagged comment must say something else, and not give its order in other words.
fn is_reworded(work: &Rewriting<'_>) -> Result<(), String> {
    fn words<'v>(version: &'v Version, lines: &Span) -> Vec<&'v str> {
        let comments = version.within(lines).iter().filter(|it| it.is_comment());
        comments.flat_map(|it| regex!(r"\w+").find_iter(&it.text)).map(|it| it.as_str()).collect()
    }
    let (file, patch) = (work.file, work.patch);
    let [old, new] = [words(&file.old, &work.from), words(&file.new, &work.to)];
    let flagged = regex!(r"\w+").find_iter(file.old.text(&work.site.span)).map(|it| it.as_str());
    let marks: Vec<_> = flagged.filter(|word| patch.spelt.contains(*word)).collect();
    let is_advised = new.iter().any(|word| {
        !old.contains(word) && patch.advice.writes(word) && regex_is_match!(r"\p{Lu}|\w{4}", word)
    });
    let is_same = old.concat().eq_ignore_ascii_case(&new.concat())
        && !patch.advice.good.iter().any(|it| {
            // A rule may be about the signs after the word, and then shows them.
            let signs =
                |text: &str| marks.last().and_then(|mark| text.split_once(mark)?.1.chars().next());
            signs(it.source.text()).is_some_and(|sign| Some(sign) == signs(file.new.text(&work.to)))
        });
    let is_another_order = marks.iter().any(|mark| !new.contains(mark))
        && file.new.within(&work.to).iter().any(|it| {
            it.is_comment()
                && directive::addresses_a_tool(&it.text)
                && !file.old.text(&work.from).contains(&it.text)
        });
    match !marks.is_empty() && !is_advised && (is_same || is_another_order) {
        true => work
            .refuse("has its comment only in another spelling. Repair what the comment is about"),
        false => Ok(()),
    }
}
