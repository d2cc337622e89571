//! The code fails where it failed, and an error that the rule is about reaches somebody.

use lazy_regex::regex_is_match;

use super::callers;
use super::inert::{is_about_an_empty_body, is_filler};
use super::rewriting::{Rewriting, Written};
use super::version::{Token, Version};
use crate::parse::grammar::Language;
use crate::parse::regions::Region;
use crate::source::words::{is_among, is_listed};

const THROWS: &str = "throw raise";
/// What asks whether a value is there, and so may become a pattern.
const GUARDS: &str =
    "is_some is_none is_ok is_err is_empty contains contains_key len starts_with ends_with peek";

pub(super) fn check(work: &Rewriting<'_>) -> Result<(), String> {
    keeps_its_exits(work)?;
    let wishes = &work.patch.advice.wishes;
    let is_dropped = drops_an_error(work);
    if is_told(work) || wishes.fallback && !is_dropped {
        return Ok(());
    }
    let (gained, lost) = (work.added(), work.lost());
    let has = |all: &[Written<'_>], words| all.iter().any(|(_, it)| is_listed(words, &it.text));
    let has_branch = has(
        &gained,
        "if match else unwrap_or_else map_or map_or_else or_else ok flatten filter_map",
    );
    let is_explained =
        wishes.comment && work.file.new.within(&work.to).iter().any(Token::is_comment);
    if is_dropped && !(wishes.fallback && has_branch) && !is_explained {
        return work
            .refuse("still loses its error. Keep the call, and return the error or report it");
    }
    // The statement may have told of it before, as one that throws another class now does.
    let is_due = wishes.only_telling && !is_explained && !callers::is_exit(work.file, work.site);
    if is_due
        && !is_about_an_empty_body(work)
        && !work.result_here().iter().any(|it| tells(work, it))
    {
        return work.refuse("neither passes the error on nor reports it. Do what the rule advises");
    }
    let unwraps = work.marks.iter().any(|mark| is_listed("unwrap expect", mark.word));
    match unwraps && has_branch && !has(&lost, GUARDS) {
        true => work.refuse(
            "now goes on in silence, or with a made-up value, where it failed. Return the error or \
             report it",
        ),
        false => Ok(()),
    }
}

/// Whether the finding is about a call whose error nothing takes.
pub(super) fn drops_an_error(work: &Rewriting<'_>) -> bool {
    let old = &work.file.old;
    let is_dropped = |it: &Token| {
        it.start < work.site.span.end
            && old.is_discarded(it)
            && old.statement_around(&it.span()).start == work.site.zone.start
            && !fails(old, it)
            && !is_listed("unwrap expect", &it.text)
            && work.result().iter().any(|(_, new)| new.text == it.text)
    };
    // A text rule may flag no more than the `_` before the call.
    let is_blank = |it: &Token| it.text == "_" && is_among("= :", old.beside(it, 1));
    work.patch.advice.wishes.handling
        && !is_about_an_empty_body(work)
        && (old.within(&work.site.zone).iter().any(is_dropped)
            || old.within(&work.site.span).iter().any(is_blank))
}

/// Whether the reply has more that passes an error on, or reports it.
pub(super) fn is_told(work: &Rewriting<'_>) -> bool {
    work.added().iter().any(|it| tells(work, it)) || returns_its_result(work)
}

/// `parse().unwrap()` may become `parse()` in a function that now returns a `Result`.
fn returns_its_result(work: &Rewriting<'_>) -> bool {
    let has = |word| work.added().iter().any(|(_, it)| it.text == word);
    has("Result") && !has("Ok")
}

fn tells(work: &Rewriting<'_>, (file, it): &Written<'_>) -> bool {
    let advice = &work.patch.advice;
    let (new, [before, after]) = (&file.new, [-1, 1].map(|step| file.new.beside(it, step)));
    let speaks = regex_is_match!(
        r"(?i)log|warn|print|report|console|stderr|trac(?:e|ing)|notify|raise|throw|check|assert|\A(?:error|debug|info)f?\z",
        &it.text
    ) && is_among("( . ! :", after)
        && new.beside(it, 2) != ")"
        && !it.text.starts_with("checked_")
        && !it.text.starts_with("Sprint");
    // A test of the error, such as `errors.Is(err, …)`, tells nobody.
    let is_handed = regex_is_match!(r"(?i)\A(?:e|ex|exc|\w*err|error)\z", &it.text)
        && is_among("( , = - :", before)
        && !is_among("= ! : |", after)
        && new.beside(it, 2) != "="
        && !(it.text == "error" && new.language == Some(Language::Go))
        && !is_among("_ ! = Is As IsNotExist IsExist Err drop catch", new.beside(it, -2));
    let is_returned = it.text == "return"
        && work.file.old.within(&work.site.zone).first().is_some_and(|it| it.text == after);
    let is_asked =
        advice.prescribed.contains(&it.text) || new.is_option(it) && advice.mentions(&it.text);
    fails(new, it)
        || it.is_name()
            && (speaks
                || is_handed
                || is_returned
                || is_asked
                || is_among("await raise_for_status", &it.text))
}

/// Whether the flagged code only ends the program, and has no message or other work to keep.
pub(super) fn is_bare_exit(work: &Rewriting<'_>) -> bool {
    let code = work.file.old.within(&work.site.span);
    callers::is_exit(work.file, work.site)
        && code.iter().filter(|it| it.is_word()).count() <= 4
        && code.iter().all(|it| it.region == Region::Code)
}

/// A program that must not exit gives its code to the caller, which must then end in its stead.
fn hands_over(work: &Rewriting<'_>) -> bool {
    let code = work.file.old.text(&work.site.span);
    let is_success = regex_is_match!(r"\(0?\);?\z", code);
    let is_followed = callers::follow(work.patch, work.file, work.site);
    let gives_a_code = |(file, it): &Written<'_>| {
        let rest = file.new.within(&(it.start + 1..file.new.statement_around(&it.span()).end));
        let is_code =
            |it: &Token| it.is_word() && !is_filler(&it.text) && (is_success || it.text != "0");
        is_among("exitCode ExitCode", &it.text)
            || it.text == "return" && (is_followed || rest.iter().any(is_code))
    };
    let ends = |(file, it): &Written<'_>| file.new.halts(it) || it.text == "return";
    let ends_in_a_caller =
        work.written().iter().any(|it| ends(it) && it.1.is_in(&it.0.new_callers()));
    work.reply().iter().any(gives_a_code) || ends_in_a_caller && (is_success || is_followed)
}

fn keeps_its_exits(work: &Rewriting<'_>) -> Result<(), String> {
    let advice = &work.patch.advice;
    let (before, after) = (work.replaced(), work.written());
    let count = |all: &[Written<'_>], words: &str| {
        all.iter().filter(|(_, it)| it.is_name() && is_listed(words, &it.text)).count()
    };
    let failing =
        |all: &[Written<'_>]| all.iter().filter(|(file, it)| fails(&file.new, it)).count();
    let is_own =
        |(file, it): &&Written<'_>| file.path == work.file.path && work.from.contains(&it.start);
    let had: Vec<_> =
        before.iter().filter(is_own).filter(|(file, it)| fails(&file.old, it)).collect();
    let helpers = |(_, token): &&Written<'_>| {
        work.patch.files.iter().any(|file| {
            let mut helpers = file
                .fresh()
                .filter(|it| it.name == token.text && it.name_span.start != token.start);
            helpers.any(|it| file.new.within(&it.span).iter().any(|it| fails(&file.new, it)))
        })
    };
    let reply = if work.has_moved() { after.clone() } else { work.reply() };
    let has = failing(&reply) + reply.iter().filter(helpers).count();
    let is_exit = callers::is_exit(work.file, work.site);
    let must_throw =
        work.marks.iter().any(|it| is_listed(THROWS, it.word) && advice.mentions(it.word));
    let uses_the_advice = reply.iter().any(|(_, it)| advice.prescribed.contains(&it.text));
    let is_lost = has < had.len()
        && !(is_exit && hands_over(work))
        && !advice.wishes.less
        && (must_throw || !uses_the_advice)
        || must_throw && has > 0 && count(&after, THROWS) == 0 && count(&before, THROWS) > 0;
    if let Some((file, token)) = had.first().filter(|_| is_lost) {
        let how = match is_exit {
            true => "Return an error or a code, and let the callers stop on it",
            false => "Keep the failure, in a form that the rule accepts",
        };
        let why =
            format!("has lost its `{}`, so the code goes on where it stopped. {how}", token.text);
        return file.refuse_old(token.start, &why);
    }
    let handlers = "catch except recover catch_unwind";
    if !had.is_empty()
        && work.marks.iter().any(|it| fails(&work.file.old, it.token))
        && count(&work.reply(), handlers) > count(&before, handlers)
    {
        return work.refuse("now has its failure caught. Let it reach the caller, as it did");
    }
    if advice.wishes.failure
        && has + failing(&work.result_here()) == 0
        && !returns_its_result(work)
        && !is_exit
        && !drops_an_error(work)
    {
        return work.refuse("does not hand the error to the caller. Do that, as the rule advises");
    }
    let is_flagged = work.marks.iter().any(|mark| mark.word == "return");
    match count(&before, "return") > 0
        && count(&after, "return") + failing(&after) + has == 0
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
        "?" => version.language == Some(Language::Rust),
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
        _ if version.halts(token) => after == "(" && !is_listed(THROWS, before),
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
