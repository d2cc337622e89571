//! The uses that a component makes of its script's names without writing them as plain code.
//!
//! Only a name that the file declares counts, so the file always holds its true spelling.

use lazy_regex::regex_is_match;

use super::mention::{Mention, Part};
use super::route::{Space, Start};
use super::scopes::Scopes;
use crate::parse::embedded::TemplateName;

/// `<my-button>`, `<ui.Button>`, `use:tooltip`.
pub(super) fn mention<'a>(
    name: &'a TemplateName,
    scopes: &Scopes<'_>,
    text: &'a str,
) -> Option<Mention<'a>> {
    let start = name.span.start;
    let declared = name.spellings.iter().find(|name| !is_unbound(name, start, scopes))?;
    let mut written = text.get(name.span.clone())?.split('.');
    let first = Part::new(declared, start..start + written.next()?.len());
    let mut mention = Mention { is_pinned: true, ..Mention::new(first, Space::Value) };
    for member in written {
        let at = mention.span.end + 1;
        mention.push(member, at, start..at + member.len());
    }
    Some(mention)
}

/// Svelte's `$page`, as a use of `page`. What follows it are members of the value, not of the store.
pub(super) fn store<'a>(
    mention: &Mention<'a>,
    scopes: &Scopes<'_>,
    text: &str,
) -> Option<Mention<'a>> {
    let first = mention.parts.first().filter(|_| !mention.is_loaded)?;
    let (name, at) = (first.name.strip_prefix('$')?, first.name_start);
    let is_rune = regex_is_match!(
        r"\A\$(?:state|derived|effect|props|bindable|inspect|host)(?:\.(?:raw|by|snapshot|eager|pre|root|tracking|pending|id|trace))?(?:\s*\(|<)",
        text.get(at..)?
    );
    let is_store = !is_rune && is_unbound(first.name, at, scopes) && !is_unbound(name, at, scopes);
    let first = Part::new(name, first.span.clone());
    is_store.then(|| Mention { is_pinned: true, ..Mention::new(first, Space::Value) })
}

fn is_unbound(name: &str, at: usize, scopes: &Scopes<'_>) -> bool {
    let leads = scopes.leads(name, at, Space::Value);
    matches!(&leads[..], [(route, _)] if matches!(route.start, Start::Unbound(_)) && route.path == [name])
}
