//! Looks for the definitions of a name. Only a text that holds the name is parsed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::prelude::*;

use super::definition::Definition;
use super::{constructs, syntax, words};
use crate::parse::grammar;
use crate::repo::{Answer, Repo, Unknown};
use crate::source::RelPath;
use crate::source::words::has_word;
use crate::store::CacheKey;
use crate::tree::{Entry, Kind, ReadError, limits};

pub(super) const PARSE_TIME: Duration = Duration::from_secs(15);

/// The definitions in the texts that this run has read, by their content.
#[derive(Default)]
struct Known(Mutex<HashMap<CacheKey, Arc<Vec<Definition>>>>);

impl Repo<'_> {
    /// The definitions of `name` in `text`, which need not be what the tree has at `path`.
    pub(crate) fn definitions_named(
        &self,
        path: &str,
        text: &str,
        name: &str,
    ) -> Answer<Vec<Definition>> {
        if !has_word(text, name) {
            return Ok(Vec::new());
        }
        let all = self.definitions(path, text)?;
        Ok(all.iter().filter(|definition| definition.name == name).cloned().collect())
    }

    /// The first of the files that `in_file` takes which has an accepted definition of `name`.
    pub(crate) fn find_definition(
        &self,
        name: &str,
        in_file: impl Fn(&str) -> bool + Sync,
        accept: impl Fn(&Definition) -> bool + Sync,
    ) -> Answer<Option<RelPath>> {
        let search = |entry: &Entry| match self.definitions_in_file(entry, name) {
            Ok(found) => found.iter().any(&accept).then(|| Ok(entry.path.clone())),
            Err(unknown) => Some(Err(unknown)),
        };
        let entries = self.tree.entries().par_iter().filter(|entry| in_file(&entry.path));
        // One definition settles it, whatever else could not be read.
        entries.filter_map(search).min_by_key(Result::is_err).transpose()
    }

    pub(super) fn definitions_in_file(&self, entry: &Entry, name: &str) -> Answer<Vec<Definition>> {
        if entry.kind == Kind::Sparse {
            return Err(Unknown::sparse(&entry.path));
        }
        match self.tree.source(entry, limits::SEARCHED_CODE) {
            Ok(source) => self.definitions_named(&entry.path, source.text(), name),
            Err(ReadError::Binary | ReadError::NotAFile) => Ok(Vec::new()),
            Err(error) => Err(Unknown::unread(&entry.path, &error)),
        }
    }

    fn definitions(&self, path: &str, text: &str) -> Answer<Arc<Vec<Definition>>> {
        let language = grammar::language_of(path).filter(|&found| constructs::is_complete(found));
        let reader = language.map_or("", grammar::name_of);
        let key = CacheKey::of(&[b"definitions", reader.as_bytes(), text.as_bytes()]);
        let known = self.memo(Known::default);
        if let Some(definitions) = known.0.lock().get(&key) {
            return Ok(Arc::clone(definitions));
        }
        let read = || {
            let Some(language) = language else { return Ok(words::definitions(text)) };
            let cause = "what it defines is unknown: it is too large or too slow to parse";
            let ast = grammar::parse(language, text, Instant::now() + PARSE_TIME)
                .ok_or_else(|| Unknown::at(&path.into(), cause))?;
            Answer::Ok(syntax::of_syntax(grammar::root_node(&ast), language, text))
        };
        let definitions = Arc::new(match self.cache.get(key) {
            Some(definitions) => definitions,
            None => read().inspect(|definitions| self.cache.put(key, definitions))?,
        });
        known.0.lock().insert(key, Arc::clone(&definitions));
        Ok(definitions)
    }
}
