//! The flagged statement still does its job: it fails where it failed, and works on the same things.

use lazy_regex::regex_is_match;

use super::advice::may_remove;
use super::inert::is_filler;
use super::patch::Edited;
use super::rewriting::{Rewriting, Written};
use super::version::{Token, Version};
use crate::parse::grammar::Language;
use crate::parse::regions::Region;
use crate::repo::symbols::{Definition, DefinitionKind};
use crate::source::words::{is_among, is_listed};
use crate::source::{Span, holds};

const THROWS: &str = "throw raise";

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
    keeps_its_exits(work)?;
    keeps_its_operands(work)?;
    is_not_just_unwrapped(work)
}

fn keeps_its_exits(work: &Rewriting<'_>) -> Result<(), String> {
    let advice = &work.patch.advice;
    let (before, after) = (work.replaced(), work.written());
    let count = |all: &[Written<'_>], words: &str| {
        all.iter().filter(|(_, it)| it.is_name() && is_listed(words, &it.text)).count()
    };
    let is_failing_helper = |token: &Token| {
        work.patch.files.iter().any(|file| {
            let mut helpers = file
                .fresh()
                .filter(|it| it.name == token.text && it.name_span.start != token.start);
            helpers.any(|it| file.new.within(&it.span).iter().any(|it| fails(&file.new, it)))
        })
    };
    let had: Vec<_> = before.iter().filter(|(file, it)| fails(&file.old, it)).collect();
    let has =
        after.iter().filter(|(file, it)| fails(&file.new, it) || is_failing_helper(it)).count();
    // A program that must not exit gives its code to the caller.
    let is_exit = work.marks.iter().any(|mark| mark.word.eq_ignore_ascii_case("exit"));
    let returns = if is_exit { count(&after, "return exitCode ExitCode") } else { 0 };
    let must_throw =
        work.marks.iter().any(|it| is_listed(THROWS, it.word) && advice.mentions(it.word));
    let uses_the_advice = after.iter().any(|(_, it)| advice.prescribed.contains(&it.text));
    let is_lost =
        has + returns < had.len() && !advice.wishes.less && (must_throw || !uses_the_advice)
            || must_throw && has > 0 && count(&after, THROWS) == 0 && count(&before, THROWS) > 0;
    if let Some((file, token)) = had.first().filter(|_| is_lost) {
        let why = format!(
            "has lost its `{}`, so the code goes on where it failed. Keep the failure, in a form \
             that the rule accepts",
            token.text
        );
        return file.refuse_old(token.start, &why);
    }
    let handlers = "catch except recover catch_unwind";
    if !had.is_empty()
        && work.marks.iter().any(|it| fails(&work.file.old, it.token))
        && count(&after, handlers) > count(&before, handlers)
    {
        return work.refuse("now has its failure caught. Let it reach the caller, as it did");
    }
    let passes_on =
        work.result().iter().any(|(file, it)| fails(&file.new, it) || is_failing_helper(it));
    if advice.wishes.failure && !passes_on {
        return work.refuse("does not hand the error to the caller, as the rule advises");
    }
    let looks = |(_, it): &Written<'_>| {
        regex_is_match!(r"(?i)err|\A(?:if|match|else|try|catch|\w+_or\w*|log\w*)\z", &it.text)
    };
    if advice.wishes.handling
        && !work.patch.spells_emptiness
        && !passes_on
        && !after.iter().any(looks)
    {
        return work.refuse("does not handle the error, as the rule advises");
    }
    let is_flagged = work.marks.iter().any(|mark| mark.word == "return");
    match count(&before, "return") > 0
        && count(&after, "return") + has == 0
        && !is_flagged
        && work.file.old.language != Some(Language::Rust)
        && !advice.wishes.less
    {
        true => work.refuse("has lost its `return`. Keep it"),
        false => Ok(()),
    }
}

/// Whether the code gives up here, and tells its caller.
fn fails(version: &Version, token: &Token) -> bool {
    let [before, after] = [-1, 1].map(|step| version.beside(token, step));
    let statement = || version.within(&(token.start..version.statement_around(&token.span()).end));
    match token.text.as_str() {
        _ if token.region != Region::Code => false,
        "?" | "Result" => version.language == Some(Language::Rust),
        // What is thrown must be an error, and not its message.
        "throw" | "raise" => {
            let rest = statement().get(1..).unwrap_or_default();
            rest.first().is_none_or(|it| {
                it.is_name() && !is_among("f r", &it.text) || is_among("( ;", &it.text)
            }) && (rest.len() != 2 || !regex_is_match!(r"(?i)m(?:essa|s)ge?|text|reason", after))
        }
        "return" => {
            let is_error = |it: &Token| {
                it.is_name() && regex_is_match!(r"\A(?:err|Err)|Err(?:or)?f?\z", &it.text)
            };
            let rest = statement().get(1..).unwrap_or_default();
            rest.iter().any(is_error)
                && !rest.iter().any(|it| it.text != "return" && fails(version, it))
        }
        "assert" => before != ".",
        // In a pattern it only receives one.
        "Err" => {
            let line = version.text(&(token.start..version.source.lines_around(token.span()).end));
            after == "("
                && before != "let"
                && !regex_is_match!(r"\AErr\([^=]*\)\s*(?:if .*)?=>", line)
        }
        name => {
            is_among("( !", after)
                && regex_is_match!(
                    r"\A(?i:panic|fatal|bail|ensure|exit|abort|reject|unreachable|invariant|fail|ok_or)(?:f|ln|_else)?\z",
                    name
                )
        }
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
        if old.is_member(token) {
            return !is_api && !site.span.contains(&token.start);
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
    let is_offered =
        may_remove(work.patch.rule) || advice.wishes.less || advice.good.iter().any(is_bare);
    let is_constant = |(_, it): &Written<'_>| {
        it.is_word()
            && (!it.is_name() && it.text != "f" || is_filler(&it.text) && it.text != "return")
    };
    match work.gained().iter().all(is_constant) && !is_offered {
        true => work.refuse(&format!(
            "has only lost `{}`, and nothing does its job. Put what the rule advises in its place",
            mark.word
        )),
        false => Ok(()),
    }
}
