//! New comments and attributes. Tools take their orders from those, so only plain ones pass.

use lazy_regex::{Lazy, Regex, regex, regex_is_match};

use super::patch::{Edited, Patch, surplus};
use super::version::{Token, Version};
use crate::parse::directive;
use crate::parse::regions::Region;
use crate::source::words::is_among;
use crate::source::{Span, overlap};

/// Attributes and decorators that switch no check and no code off.
const PLAIN_ATTRIBUTES: &str = "derive test inline must_use staticmethod classmethod property \
    dataclass abstractmethod override wraps contextmanager fixture parametrize error from source cache lru_cache";
/// Those that give orders to a compiler, a linter or a test runner, however often a file has them.
static ORDERS: &Lazy<Regex> = regex!(
    r"(?i)allow|expect|warn|cfg|ignore|skip|xfail|only|disable|suppress|panic|flaky|retry|mark|patch|no_|lint|cover|deprecated"
);

pub(super) fn check(patch: &Patch<'_>) -> Result<(), String> {
    // What has only moved is not new.
    let old = patch.files.iter().flat_map(|file| comments(&file.old));
    let new = patch.files.iter().flat_map(|file| comments(&file.new).map(move |it| (file, it)));
    let new = new.map(|(file, token)| (token.text.as_str(), (file, token)));
    for (file, comment) in surplus(new, old.map(|token| token.text.as_str())) {
        if !is_plain(file, comment) && !mends_a_flagged_one(file, comment) {
            let why = "has a new comment that is no plain sentence, and may be a directive to a tool. \
                 Leave it out, or write a sentence that starts with a capital letter";
            return file.refuse_new(comment.start, why);
        }
    }

    let old = patch
        .files
        .iter()
        .flat_map(|file| file.old.attributes.iter().map(|span| spelling(&file.old, span)));
    let new = patch.files.iter().flat_map(|file| {
        file.new.attributes.iter().map(move |span| (spelling(&file.new, span), (file, span)))
    });
    for (file, span) in surplus(new, old) {
        let name = name_of(&file.new, span);
        let is_flagged = file.sites.iter().any(|site| {
            let overlaps = |old: &&Span| overlap(old, &site.span);
            file.old.attributes.iter().filter(overlaps).any(|old| name_of(&file.old, old) == name)
                && file.counterpart(&site.span).1.contains(&span.start)
        });
        let is_test_module = spelling(&file.new, span) == "#[cfg(test)]"
            && file.fresh().any(|it| {
                it.name == "tests" && file.new.with_remarks(&it.span).contains(&span.start)
            });
        let is_asked = patch.advice.shows(name) && !patch.spelt.contains(name);
        let head = spelling(&file.new, span);
        let is_usual = file.old.attributes.iter().any(|old| name_of(&file.old, old) == name)
            && !ORDERS.is_match(head.split('"').next().unwrap_or_default());
        let is_plain = is_among(PLAIN_ATTRIBUTES, name) || is_usual;
        if !is_plain && !is_flagged && !is_test_module && !is_asked {
            let why = format!(
                "has the new attribute `{name}`, which may switch a check or the code off. Do \
                 without it"
            );
            return file.refuse_new(span.start, &why);
        }
    }
    Ok(())
}

fn comments(version: &Version) -> impl Iterator<Item = &Token> {
    version.tokens.iter().filter(|token| token.is_comment())
}

fn spelling(version: &Version, span: &Span) -> String {
    version.within(span).iter().map(|token| token.text.as_str()).collect()
}

/// The last word before its arguments.
fn name_of<'v>(version: &'v Version, span: &Span) -> &'v str {
    let head = version.within(span).iter().take_while(|it| it.text != "(" && it.text != "=");
    head.filter(|token| token.is_word()).last().map_or("", |token| &token.text)
}

fn body(comment: &Token) -> &str {
    comment.text.trim_matches(|c: char| c.is_whitespace() || "/*#!-<>;%".contains(c))
}

/// A sentence, a later line of one, or a tag of the documentation.
fn is_plain(file: &Edited<'_>, comment: &Token) -> bool {
    let (text, new) = (body(comment), &file.new);
    let above = new.within(&(0..comment.start)).last().filter(|it| it.is_comment()).map(body);
    let goes_on = above.is_some_and(|it| !it.is_empty() && !it.ends_with(['.', '!', '?']));
    let first = text.split(' ').next().unwrap_or_default();
    let is_sentence =
        regex_is_match!(r"\A(?:\p{Lu}[\p{Ll}']*,? \S|\p{Lu}\p{Ll}+\.?\z|(?:NOTE|SAFETY): )", text)
            || regex_is_match!(r"\A@(?:param|returns?|throws|template|example)\b", text)
            || goes_on && regex_is_match!(r"\A[`(]?[\w']+[`),.]*(?: |\z)", text)
            || text.contains(' ') && new.definitions.iter().any(|it| it.name == first);
    let is_order = directive::addresses_a_tool(text)
        || regex_is_match!(r"(?i)\A\w+ (?:disable|ignore|skip|off)\b|\s(?:#|//)\s*[@a-z]", text);
    !comment.text.starts_with("#!") && (text.is_empty() || is_sentence && !is_order)
}

/// Whether it stands in the place of a flagged comment, and gives no tool an order that this did not.
fn mends_a_flagged_one(file: &Edited<'_>, comment: &Token) -> bool {
    let opener =
        |token: &Token| regex!(r"@?\w+").find(body(token)).map(|word| word.as_str().to_owned());
    let flagged = file.sites.iter().filter(|site| site.region == Region::Comment);
    let mut places = flagged.map(|site| (site, file.counterpart(&site.span)));
    places.any(|(site, (old, new))| {
        let old = file
            .old
            .within(&old)
            .iter()
            .filter(|it| it.is_comment() && it.is_in(std::slice::from_ref(&site.zone)));
        let is_alike = |old: &Token| {
            let opens_with_it = old.start <= site.span.start
                && !file.old.text(&(old.start..site.span.start)).contains(char::is_alphanumeric);
            (opener(old) == opener(comment)
                || opens_with_it && body(comment).contains(['/', '.', '`']))
                && (directive::addresses_a_tool(&old.text)
                    || !directive::addresses_a_tool(&comment.text))
        };
        new.contains(&comment.start) && old.into_iter().any(is_alike)
    })
}
