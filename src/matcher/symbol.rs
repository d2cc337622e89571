//! `[symbol]`: each use of a definition, under whatever name it arrives.
//!
//! The matcher offers every use in a file, with a claim that the scanner tests against the tree.

use std::time::Instant;

use super::prefilter::{Filter, Need, Sightings};
use super::{
    Capture, Captures, Check, CheckError, Claim, File, FileMatcher, Hit, Identity, Limits, Matcher,
    Replacement, Template,
};
use crate::parse::embedded;
use crate::parse::fields::{Field, Table};
use crate::parse::grammar::{self, Language};
use crate::repo::imports::{self, Family};
use crate::repo::names::{Symbol, Use};
use crate::source::Source;

pub(super) const KEYS: &[&str] = &["name", "from"];
/// In the order in which they are tried on an example.
const LANGUAGES: &[(&str, Language)] = &[
    ("python", Language::Python),
    ("typescript", Language::TypeScript),
    ("tsx", Language::Tsx),
    ("javascript", Language::JavaScript),
    ("rust", Language::Rust),
    ("go", Language::Go),
];

struct Uses {
    symbol: Symbol,
    languages: Vec<Language>,
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&[KEYS, &["language", "unless_file"]].concat())?;
    let chosen = table.read("language", |field| field.one_or_more(|item| item.choice(LANGUAGES)));
    let mut languages = chosen.clone().unwrap_or(LANGUAGES.iter().map(|row| row.1).collect());
    if chosen.is_some() && languages.contains(&Language::TypeScript) {
        languages.push(Language::Tsx);
    }
    let symbol = read(table, chosen.as_deref().unwrap_or_default())?;
    languages.retain(|&language| is_meant_for(&symbol, language));
    Some(Matcher::PerFile(Box::new(Uses { symbol, languages })))
}

/// Reads `name` and `from`, which must make sense in each of `languages`.
pub(crate) fn read(table: Table<'_>, languages: &[Language]) -> Option<Symbol> {
    let names = table.require("name").and_then(|field| field.one_or_more(read_name));
    let field = table.require("from")?;
    let written = field.text()?;
    let from = written.strip_prefix("./").or(written.strip_prefix("::")).unwrap_or(written);
    let from = from.trim_end_matches('/');
    let first = from.split("::").next().unwrap_or(from);
    let is_relative = from.starts_with("..")
        || from.starts_with('.') && !from.contains('/') && Family::of(from).is_none()
        || matches!(first, "self" | "super");
    let is_malformed = from.is_empty()
        || from.starts_with('/')
        || from.contains(['*', '\\'])
        || from.contains(char::is_whitespace) && Family::of(from).is_none();
    if is_relative || is_malformed {
        return field.error(
            format!("`{written}` is neither a module's full name nor a file below the root"),
            "Write it like \"requests\", \"std::env\" or \"src/log.ts\".",
        );
    }
    let symbol = Symbol { names: names?, from: from.to_owned() };
    match languages.iter().find(|&&language| !is_meant_for(&symbol, language)) {
        Some(&language) => field.error(
            format!("`{written}` names nothing in {}", grammar::name_of(language)),
            "Names are followed in TypeScript, JavaScript, Python, Go and Rust. Write one rule for each way to spell `from`.",
        ),
        None => Some(symbol),
    }
}

fn read_name(field: Field<'_>) -> Option<Vec<String>> {
    let name = field.text()?;
    Symbol::parts(name).or_else(|| {
        field.error(
            format!("`{name}` is not a name"),
            "Write it like \"get\", or \"datetime.utcnow\" for a member. Several go in a list.",
        )
    })
}

fn is_meant_for(symbol: &Symbol, language: Language) -> bool {
    Family::of_language(language).is_some_and(|family| symbol.families().contains(&family))
}

impl Check for Uses {
    fn reads(&self, path: &str) -> bool {
        embedded::languages_of(path).iter().any(|language| self.languages.contains(language))
    }

    fn reads_code(&self) -> bool {
        true
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&["NAME"])
    }

    fn symbols(&self) -> &[Symbol] {
        std::slice::from_ref(&self.symbol)
    }

    /// A name such as `os` is that of a module in several languages, so the code has to tell.
    fn example_path_of(&self, code: &str) -> Option<String> {
        let (source, deadline) =
            (Source::new(code), Instant::now() + Limits::default().time_per_file);
        let fit = |language: &&Language| {
            let ast = grammar::parse(**language, source.text(), deadline)?;
            let is_valid = !grammar::root_node(&ast).has_error();
            Some((is_valid, imports::bindings(**language, &ast, &source).len()))
        };
        let language = self.languages.iter().rev().max_by_key(fit)?;
        Some(format!("example.{}", grammar::extension_of(*language)))
    }
}

impl FileMatcher for Uses {
    fn filter_with(&self, language: Option<Language>, symbols: &[Need]) -> Filter {
        let is_read = language.filter(|language| self.languages.contains(language));
        Filter::any(is_read.map(|_| Filter::in_file(Need::all(symbols.iter().cloned()))))
    }

    fn run(&self, file: &File, _sightings: &Sightings) -> Result<Vec<Hit>, CheckError> {
        // Asking by language has a syntax error told only in those of the rule.
        for &language in &self.languages {
            file.asts_in(language)?;
        }
        let is_read = |found: &&Use| {
            file.language_at(&found.span).is_some_and(|language| self.languages.contains(&language))
        };
        let hit = |found: &Use| Hit {
            captures: vec![("NAME".to_owned(), Capture::Span(found.span.clone()))],
            identity: Identity::MatchedLines,
            claims: vec![Claim { symbols: 0..1, span: found.span.clone(), takes_members: true }],
            ..Hit::at(found.span.clone())
        };
        Ok(file.names()?.uses().iter().filter(is_read).map(hit).collect())
    }

    fn replace(&self, file: &File, hit: &Hit, _: &Template) -> Option<Result<Replacement, String>> {
        let names = file.names().ok()?;
        let found = names.use_at(&hit.span, file.source)?;
        if names.with_owner(found, &self.symbol.names).is_some() {
            return Some(Err("the name is a member that was imported from it".to_owned()));
        }
        found.is_pinned.then(|| {
            Err("the name is also a key, or stands in a string, in markup or after a `$`"
                .to_owned())
        })
    }
}
