//! The flagged statement still does its job: it works on the same things.

use lazy_regex::regex_is_match;

use super::advice::may_remove;
use super::failures;
use super::inert::{is_action, is_filler};
use super::patch::Edited;
use super::rewriting::{Rewriting, Written};
use super::version::{Token, Version};
use crate::parse::regions::Region;
use crate::repo::symbols::{Definition, DefinitionKind};
use crate::source::words::is_among;
use crate::source::{Span, holds};

pub(super) fn check(work: &Rewriting<'_>) -> Result<(), String> {
    let (old, site) = (&work.file.old, work.site);
    let is_stub = regex_is_match!(
        r#"(?i)\btodo!|["'`](?:todo|fixme)\b|unimplemented|not ?(?:yet )?implemented|implement me"#,
        old.text(&site.span)
    );
    // Tests are held to their assertions.
    if site.region != Region::Code && !site.is_directive
        || site.subject.is_some()
        || is_stub
        || work.is_in_test()
        || work.is_import()
    {
        return Ok(());
    }
    let first = old.within(&site.span).first();
    let stands_alone = site.span.start == site.zone.start
        || first.is_some_and(|it| is_among(") : { ; > & else await", old.beside(it, -1)));
    if may_remove(work.patch.rule) && stands_alone && work.gained().iter().all(|it| !it.1.is_word())
    {
        return Ok(());
    }
    failures::check(work)?;
    keeps_its_operands(work)?;
    if work.has_moved() || failures::is_bare_exit(work) {
        Ok(())
    } else {
        is_not_just_unwrapped(work)
    }
}

/// The variables and the project's own functions that the statement used are used in its place.
fn keeps_its_operands(work: &Rewriting<'_>) -> Result<(), String> {
    let (Edited { old, new, .. }, site) = (work.file, work.site);
    let result = work.result();
    let holder = work.file.counterpart(&site.holder).1;
    let is_in = |span: &Span, name: &str| new.within(span).iter().any(|it| it.text == name);
    // Another API may have other methods. A cast or an operator changes none.
    let is_api = site.is_directive
        || work
            .names()
            .any(|it| is_among("( . ! :", old.beside(it.token, 1)) || old.is_member(it.token));
    let is_operand = |token: &Token| {
        let next = old.beside(token, 1);
        if let Some(owner) = old.owner_of(token) {
            // One function of a library may give way to another.
            let is_swapped = old.bindings_of(&owner.text).any(|it| !it.is_relative())
                && work
                    .gained()
                    .iter()
                    .any(|(file, it)| file.new.is_member(it) && is_action(&file.new, it));
            return !is_api && !is_swapped && !site.span.contains(&token.start);
        }
        let defined: Vec<_> = old.definitions.iter().filter(|it| it.name == token.text).collect();
        let is_own = |it: &&Definition| {
            matches!(
                it.kind,
                DefinitionKind::Variable | DefinitionKind::Parameter | DefinitionKind::Function
            )
        };
        // It may be renamed, or its value put in its place.
        let is_dissolved = |it: &&Definition| {
            holds(&site.zone, &it.name_span)
                || it.kind == DefinitionKind::Variable && new.places(&it.name).next().is_none()
                || it.is_local_variable()
                    && holds(&site.holder, &it.name_span)
                    && !is_in(&holder, &it.name)
        };
        let is_type = regex_is_match!(r"\A\p{Lu}.*\p{Ll}", &token.text);
        let is_imported =
            old.bindings_of(&token.text).any(|it| it.is_relative() || !is_among(". ( : ! <", next));
        (defined.iter().any(is_own) || is_imported && !is_type)
            && !defined.iter().any(is_dissolved)
            && !is_among("self cls _", &token.text)
            && next != "="
    };
    let zone = old.within(&site.zone);
    // A rule may spell out an argument, such as `err`, and still be about the call.
    let is_argument = |it: &Token| {
        is_among("( ,", old.beside(it, -1))
            && is_among(") ,", old.beside(it, 1))
            && work.names().any(|mark| old.beside(mark.token, 1) == "(")
            && old.definitions.iter().any(|own| own.name == it.text && own.is_local_variable())
    };
    let is_flagged = |it: &Token| {
        (work.patch.spelt.contains(&it.text) || work.is_marked(it)) && !is_argument(it)
    };
    let is_lost = |it: &&Token| {
        it.is_name()
            && !is_flagged(it)
            && result.iter().all(|(_, new)| new.text != it.text)
            && is_operand(it)
    };
    if let Some(lost) = zone.iter().find(is_lost) {
        let why = format!(
            "no longer uses `{}`. Keep all that the statement does, and change only what is flagged",
            lost.text
        );
        return work.file.refuse_old(lost.start, &why);
    }
    keeps_its_message(work, &result)
}

/// An error or a log line that had a text is not left with empty brackets.
fn keeps_its_message(work: &Rewriting<'_>, result: &[Written<'_>]) -> Result<(), String> {
    let is_text = |it: &Token| it.region == Region::String && it.is_word();
    let speaks = |word: &str| regex_is_match!(r"(?i)throw|raise|print|console|panic|error", word);
    let is_empty_call = |(file, it): &Written<'_>| {
        let mut rest = (2..5).map(|step| file.new.beside(it, step));
        it.is_name()
            && file.new.beside(it, 1) == "("
            && rest.find(|it| !is_among("\" ' `", it)) == Some(")")
            && work.patch.files.iter().flat_map(Edited::fresh).all(|fresh| fresh.name != it.text)
    };
    let is_lost = work.marks.iter().any(|mark| speaks(mark.word))
        && work.file.old.within(&work.site.span).iter().any(is_text)
        && !result.iter().any(|(_, it)| is_text(it))
        && work.gained().iter().any(is_empty_call);
    if is_lost { work.refuse("has lost its message. Keep it") } else { Ok(()) }
}

/// Taking a call or a type away and writing nothing in its place is a deletion.
fn is_not_just_unwrapped(work: &Rewriting<'_>) -> Result<(), String> {
    let (old, advice) = (&work.file.old, &work.patch.advice);
    let calls = |all: Vec<Written<'_>>| all.iter().filter(|(_, it)| it.text == "(").count();
    let is_essential = |token: &Token| match [-1, 1].map(|step| old.beside(token, step)) {
        [_, "(" | "!"] => calls(work.written()) < calls(work.replaced()),
        [_, "."] => {
            !work.gained().is_empty() && work.lost().iter().any(|it| it.1.text == token.text)
        }
        [":" | ">", next] => !old.is_member(token) && next != "=",
        _ => false,
    };
    let Some(mark) = work.names().find(|it| is_essential(it.token)) else { return Ok(()) };
    // A good example may show that nothing need take its place.
    let is_bare = |example: &Version| {
        advice.bad.iter().any(|bad| {
            let mut rest = bad.tokens.iter();
            example
                .tokens
                .iter()
                .filter(|it| !it.is_layout())
                .all(|it| rest.any(|own| own.text == it.text))
        })
    };
    let is_offered = may_remove(work.patch.rule)
        || advice.wishes.less
        || advice.wishes.propagation && mark.word == "catch"
        || advice.good.iter().any(is_bare);
    let is_constant = |(file, it): &Written<'_>| match it.text.as_str() {
        // An index only picks a value.
        "[" => {
            file.new
                .ancestors(it)
                .next()
                .is_some_and(|it| regex_is_match!("subscript|index", it.kind()))
                && !advice.shows("[")
        }
        "]" => true,
        word => {
            it.is_word() && (!it.is_name() && word != "f" || is_filler(word) && word != "return")
        }
    };
    match work.gained().iter().all(is_constant) && !is_offered {
        true => work.refuse(&format!(
            "has only lost `{}`, and nothing does its job. Put what the rule advises in its place",
            mark.word
        )),
        false => Ok(()),
    }
}
