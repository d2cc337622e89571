//! Whose a name is in one file: a function's, the file's, or someone else's.

use std::time::Instant;

use rayon::prelude::*;

use super::definition::{Definition, DefinitionKind};
use super::search::PARSE_TIME;
use crate::parse::grammar;
use crate::repo::imports::{self, Family};
use crate::repo::mentions::places;
use crate::repo::{Answer, Repo, Unknown, role};
use crate::source::words::has_word;
use crate::source::{RelPath, Source};
use crate::store::CacheKey;
use crate::tree::{Entry, limits};

/// How many files are searched at once. A common word is found in the first batch.
const BATCH: usize = 128;

/// The more widely a name is shared, the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// The file has the word and does not define it: a built-in, a member, or a word of a comment.
    Unbound,
    /// A parameter, or a variable of a function.
    Local,
    /// A variable of the file.
    Private,
    /// One that other files can take.
    Exported,
    Function,
    /// An import, a type or a module.
    Shared,
}

impl Repo<'_> {
    /// The greatest standing that `name` has in `text`. `None` if the text lacks the word.
    pub(crate) fn standing(&self, path: &str, text: &str, name: &str) -> Answer<Option<Standing>> {
        if !has_word(text, name) {
            return Ok(None);
        }
        let family = Family::of(path);
        // A parse costs more than all else here, and most such names are an API's, as in `console.log`.
        let is_receiver = |at: usize| text[at + name.len()..].starts_with('.');
        if matches!(family, Some(Family::JavaScript | Family::Rust))
            && places(text, name).all(is_receiver)
        {
            return Ok(Some(Standing::Unbound));
        }
        let is_imported = |family| {
            Answer::Ok(
                imports::may_bind(family, text, name)
                    && self.imported_names(path, text)?.iter().any(|it| it == name),
            )
        };
        if family.map(is_imported).transpose()? == Some(true) {
            return Ok(Some(Standing::Shared));
        }
        let defined = self.definitions_named(path, text, name)?.iter().map(standing_of).max();
        Ok(Some(match family {
            None if defined.is_none() && is_variable(text, name) => Standing::Local,
            _ => defined.unwrap_or(Standing::Unbound),
        }))
    }

    /// The first `limit` files of source code that `in_file` takes and that have `word`. One that
    /// cannot be read is passed over, so these are samples, and prove no absence.
    pub(crate) fn code_with_word(
        &self,
        word: &str,
        in_file: impl Fn(&str) -> bool + Sync,
        limit: usize,
    ) -> Vec<(RelPath, Source)> {
        let read = |entry: &Entry| {
            let is_wanted = role::is_source_code(&entry.path) && in_file(&entry.path);
            let source = is_wanted.then(|| self.tree.source(entry, limits::CONTEXT))?.ok()?;
            has_word(source.text(), word).then(|| (entry.path.clone(), source))
        };
        let search = |batch: &[Entry]| batch.par_iter().filter_map(read).collect::<Vec<_>>();
        self.tree.entries().chunks(BATCH).flat_map(search).take(limit).collect()
    }

    fn imported_names(&self, path: &str, text: &str) -> Answer<Vec<String>> {
        let Some(language) = grammar::language_of(path) else { return Ok(Vec::new()) };
        let reader = grammar::name_of(language);
        let key = CacheKey::of(&[b"imported names", reader.as_bytes(), text.as_bytes()]);
        if let Some(names) = self.cache.get(key) {
            return Ok(names);
        }
        let cause = "what it imports is unknown: it is too large or too slow to parse";
        let ast = grammar::parse(language, text, Instant::now() + PARSE_TIME)
            .ok_or_else(|| Unknown::at(&path.into(), cause))?;
        let bindings = imports::bindings(language, &ast, &Source::new(text));
        let names: Vec<_> = bindings.into_iter().filter_map(|it| Some(it.local?.text)).collect();
        self.cache.put(key, &names);
        Ok(names)
    }
}

fn standing_of(definition: &Definition) -> Standing {
    match definition.kind {
        _ if definition.is_local_variable() => Standing::Local,
        DefinitionKind::Variable if definition.is_exported => Standing::Exported,
        DefinitionKind::Variable => Standing::Private,
        DefinitionKind::Function => Standing::Function,
        DefinitionKind::Field | DefinitionKind::Parameter => Standing::Unbound,
        DefinitionKind::Type | DefinitionKind::Module | DefinitionKind::External => {
            Standing::Shared
        }
    }
}

/// In a language whose scopes are not read: whether a lower-case name is assigned to, or follows
/// its type.
fn is_variable(text: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let declares = |(at, _): (usize, &str)| {
        let (before, after) = (&text[..at], text[at + name.len()..].trim_start_matches(' '));
        let line = before.rsplit('\n').next().unwrap_or_default().trim();
        let is_typed = line.ends_with(|c| is_word(c) || ">]*&".contains(c))
            && after.starts_with([')', ',', ';', ':']);
        let is_parameter = (line.starts_with("def ") || line.contains("function "))
            && after.starts_with([')', ',']);
        !before.ends_with(|c| is_word(c) || c == '.')
            && (is_typed || is_parameter || after.starts_with('=') && !after.starts_with("=="))
            && !line.starts_with("import")
    };
    !name.starts_with(char::is_uppercase) && text.match_indices(name).any(declares)
}
