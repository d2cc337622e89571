//! What a language's own compiler refuses or reads otherwise, though its grammar here accepts it.

mod go;
mod javascript;
mod objections;
mod python;
mod rust;

use self::objections::Objections;
pub(super) use self::objections::{NO_SCOPE, Objection, SYNTAX_ERROR};
use super::kinds::Sort;
use super::nodes::{Node, Nodes};
use crate::parse::grammar::Language;
use crate::repo::imports::Family;

/// If the file `is_excerpt`, its top level may be the inside of any function.
pub(super) fn objections(file: &Nodes<'_>, is_excerpt: bool) -> Vec<Objection> {
    let mut found = Objections { all: Vec::new(), is_excerpt };
    for node in file.all() {
        if node.is_error {
            // A missing token leaves in doubt all that it should have closed.
            let place = node.parent().filter(|_| node.span.is_empty()).unwrap_or(node);
            found.add(place, SYNTAX_ERROR);
        }
        found.when(is_glued(node), node, "two operators would be read as one");
        match Family::of_language(node.language).filter(|_| node.is_named && !node.is_token) {
            Some(Family::Go) => go::check(node, &mut found),
            Some(Family::JavaScript) => javascript::check(node, &mut found),
            Some(Family::Python) => python::check(node, &mut found),
            Some(Family::Rust) => rust::check(node, &mut found),
            None => {}
        }
    }
    found.all
}

/// A compiler reads the longest operator, as in `--a`, and a grammar only one that fits there.
fn is_glued(token: Node<'_>) -> bool {
    let longer: &[&str] = match token.language {
        _ if token.is_named || token.span.len() != 1 => return false,
        Language::Python | Language::Rust | Language::Ruby => return false,
        Language::Go => &["--", "++", "&&", "&^", "<-", "/*"],
        _ => &["--", "++", "&&", "/*"],
    };
    longer.contains(&token.file().slice(&(token.span.start.saturating_sub(1)..token.span.end)))
        && token.parent().is_some_and(|parent| parent.sort() == Sort::Expression)
}
