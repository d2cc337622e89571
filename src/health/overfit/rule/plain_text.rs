//! What a regex has copied that is no token of code: an address, a key, a ticket or a name in a text.

use lazy_regex::{Lazy, Regex, lazy_regex, regex, regex_is_match};

use super::literals::is_project_word;
use super::trial::Trial;
use super::written::{Particular, Written};
use crate::prose::{self, Incident, identifiers, principle};
use crate::source::{Span, words};

/// What there are many of: how to find one, in the first group, and how to find all.
static ADDRESSES: [(&str, Lazy<Regex>, &str); 5] = [
    ("the URL", lazy_regex!(r"://([\w-]+(?:\.[\w-]+)+[\w:/.-]*)"), r"[\w.-]+"),
    ("the address", lazy_regex!(r"\b([1-9][0-9]*(?:\.[0-9]+){3})\b"), r"\d+(?:\.\d+){3}"),
    ("the port", lazy_regex!(r"[\w\u{fffc}]:([0-9]{4,5})\b"), r"\d+"),
    ("the colour", lazy_regex!(r"(#(?:[0-9a-fA-F]{3}){1,2})\b"), "#[0-9a-fA-F]{3,8}"),
    ("the address", lazy_regex!(r"\b([\w.+-]+@[\w-]+\.[a-z][a-z.]+)"), r"[\w.+-]+@[\w-]+\.[\w.]+"),
];

pub(super) fn particulars(trial: &Trial<'_>, written: &Written<'_>) -> Vec<Particular> {
    let (code, intent) = (&written.spelling.code, &trial.intent);
    let particular = |part: Span, what, general: &str| Particular {
        keeps_its_shape: true,
        ..Particular::new(written.spelling.origin(&part), what, &code[part], vec![general.into()])
    };
    let is_said = |part: &Span| {
        let text = &code[part.clone()];
        let is_telling = |word: &&str| !identifiers::is_part_of_any_address(word);
        intent.principle.contains(text)
            || words::of_name(text).filter(is_telling).any(|word| intent.says(word))
    };
    let mut found = Vec::new();
    match prose::incident(&format!("{code}/")) {
        Some((part, Incident::Ticket)) if code[part.clone()].starts_with(char::is_uppercase) => {
            found.push(particular(part, "the ticket", r"[A-Z]+-\d+"));
        }
        Some((part, Incident::Home)) => {
            let account = code[..part.end].rfind(['/', '\\']).map_or(part.start, |at| at + 1);
            let rest = code[account..].find([' ', '"', '\'']).unwrap_or(code.len() - account);
            let home = particular(account..account + rest, "the home folder", r"[\w.-]+");
            found.push(Particular { name: code[part].to_owned(), ..home });
        }
        _ => {}
    }
    let keys = regex!(r"(?:[a-z][_-]|\b[A-Z]{4})([A-Za-z0-9]{8,})\b").captures_iter(code);
    let keys = keys.filter_map(|found| found.get(1));
    let random =
        keys.filter(|key| regex_is_match!("[0-9][A-Za-z]+[0-9]|[A-Za-z][0-9]{3}", key.as_str()));
    found.extend(random.map(|key| particular(key.range(), "the key", "[A-Za-z0-9]{8,}")));

    // An address may be banned for what lies behind it.
    for (what, form, general) in &ADDRESSES {
        let parts = form.captures_iter(code).filter_map(|found| Some(found.get(1)?.range()));
        let parts = parts.filter(|part| {
            principle::is_against_addresses(&intent.principle)
                && !is_said(part)
                && !code[part.clone()].starts_with("127.")
        });
        found.extend(parts.map(|part| particular(part, what, general)));
    }
    let names = names_in_text(trial, code).filter(|part| !is_said(part));
    found.extend(names.map(|part| particular(part, "the name", r"[a-z][\w./-]*")));
    let remark = regex!(r"(?://|#) ?(?:@[\w-]+|[A-Z]{3,}):?((?: [a-z]+){2,})$").captures(code);
    let remark = remark
        .and_then(|found| Some(found.get(1)?.range()))
        .filter(|part| !is_said(part) && !identifiers::is_stock_message(&code[part.clone()]));
    found.extend(remark.map(|part| particular(part, "the remark", r"\b")));
    let variables = regex!(r"\$\{?([A-Z][A-Z_]+)\b").captures_iter(code).filter_map(|it| it.get(1));
    let variables = variables.filter(|name| {
        intent.keeps(name.as_str())
            && !intent.says_all(name.as_str())
            && !identifiers::is_credential(name.as_str())
            && !identifiers::is_platform_variable(name.as_str())
    });
    found.extend(variables.map(|name| particular(name.range(), "the variable", r"\w+")));
    found
}

/// The words that stand where any name could, as `orders` does in `SELECT * FROM orders`. Keywords
/// look the same, so each needs two signs.
fn names_in_text<'a>(trial: &'a Trial<'_>, code: &'a str) -> impl Iterator<Item = Span> + 'a {
    let is_value = trial.rule.table == "data";
    let all = regex!(r"[\w$.@#/-]+").find_iter(code).filter(move |word| {
        let (before, after) = (&code[..word.start()], &code[word.end()..]);
        let is_candidate = regex_is_match!(r"^[a-z][a-z_]{2,}$", word.as_str())
            && !regex_is_match!(r"^\s*[(=!]|^: |^::|^\u{fffc}", after)
            && (is_value || before.contains(char::is_alphabetic))
            && !identifiers::is_customary(word.as_str());
        let follows_keyword = regex_is_match!(r"\b[A-Z]{2,}[ (]+$", before);
        let is_qualified = regex_is_match!(r"^[:@]\w", after);
        let is_enclosed = before.ends_with('(') && after.starts_with(')');
        let is_placed = follows_keyword || is_qualified;
        let signs = || {
            let is_kept = trial.intent.keeps(word.as_str());
            [
                is_placed,
                follows_keyword && is_enclosed,
                is_kept,
                is_project_word(trial, word.as_str()),
            ]
        };
        is_candidate && signs().into_iter().filter(|sign| *sign).count() > 1
    });
    all.map(|word| word.range())
}
