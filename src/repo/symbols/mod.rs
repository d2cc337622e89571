//! What the code defines, and which names it uses.
//!
//! TypeScript, JavaScript, Python, Go and Rust are read by their syntax, and other languages by
//! their words.

mod census;
mod constructs;
mod definition;
mod search;
mod syntax;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use self::census::Census;
pub(crate) use self::definition::{Definition, DefinitionKind};
pub(crate) use self::syntax::{enclosing, of_syntax};
pub(crate) use self::words::MIN_LEN;
pub(super) use self::words::WordFilter;

pub(crate) use self::definition::Scope;
pub(crate) use self::syntax::Enclosing;
pub(crate) use crate::source::words::has_word;

pub(crate) fn digest(word: &[u8]) -> u64 {
    words::digest(word)
}

pub(crate) fn definitions(text: &[u8]) -> Vec<u64> {
    let found = words::definitions(&String::from_utf8_lossy(text));
    let mut digests: Vec<_> = found.iter().map(|found| digest(found.name.as_bytes())).collect();
    digests.sort_unstable();
    digests
}

pub(crate) fn is_product_code(file: &str) -> bool {
    let (tree, cache) = (crate::tree::Tree::default(), crate::store::Cache::off());
    super::Repo::new(&tree, &cache).holds_own_names(file) == Ok(true)
}

impl Census {
    pub(crate) fn take(
        tree: &crate::tree::Tree,
        cache: &crate::store::Cache,
        wanted: &std::collections::BTreeSet<&str>,
    ) -> Self {
        super::Repo::new(tree, cache).census(wanted).unwrap_or_default()
    }
}
