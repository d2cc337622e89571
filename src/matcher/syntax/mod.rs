//! `[syntax]`: an ast-grep rule object, or a tree-sitter query.

mod grammar_facts;
mod object;
mod object_filter;
mod object_reader;
mod object_shape;
pub(super) mod pattern;
mod pattern_filter;
mod query;
mod query_filter;
mod rewrite;
mod symbols;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use self::object::Object;
use self::query::Query;
use self::symbols::Symbols;
use super::prefilter::{Filter, Need, Shape, Sightings};
use super::{
    Captures, Check, CheckError, File, FileMatcher, Form, Hit, Matcher, Replacement, Template,
};
use crate::parse::embedded;
use crate::parse::fields::{ConfigErrors, Field, Table};
use crate::parse::grammar::{self, Ast, LANGUAGES, Language};
use crate::repo::names::Symbol;
use crate::source::{Span, words};

const OBJECT_KEYS: &[&str] = &["constraints", "utils", "transform", "rewriters"];

struct Syntax {
    /// The rule, compiled for each of its languages.
    variants: Vec<(Language, Variant)>,
    symbols: Symbols,
    /// For each variant, the part of it that `symbols` has no say in.
    unconditional: Vec<Option<serde_json::Value>>,
}

enum Variant {
    Object(Box<Object>),
    Query(Query),
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field
        .table(&[&["language", "rule", "query", "symbols", "unless_file"], OBJECT_KEYS].concat())?;
    let languages = table.require("language").and_then(|field| field.one_or_more(read_language));
    if table.exactly_one(&["rule", "query"])?.key == "query" {
        for extra in OBJECT_KEYS.iter().filter_map(|key| table.get(key)) {
            extra.key_error::<()>(
                format!("`{}` belongs to `rule`, not to `query`", extra.key),
                "Use predicates such as `#match?` in the query.",
            );
        }
    }
    let Some(languages) = languages else {
        object_reader::check_keys(table);
        return None;
    };
    let mut variants = Vec::new();
    for &language in &languages {
        if language == Language::TypeScript && !languages.contains(&Language::Tsx) {
            variants.extend(compile_typescript(table));
        } else if !variants.iter().any(|(known, _)| *known == language) {
            variants.extend(Variant::compile(table, language).map(|variant| (language, variant)));
        }
    }
    let nodes = match &variants.first()?.1 {
        Variant::Object(object) => object.single_captures.clone(),
        Variant::Query(query) => query.captures().names.into_iter().collect(),
    };
    let symbols = Symbols::read(table, &languages, &nodes)?;
    let unconditional = variants.iter().map(|(_, variant)| match variant {
        Variant::Object(object) if !symbols.list.is_empty() => symbols.unconditional(&object.json),
        _ => None,
    });
    let unconditional = unconditional.collect();
    Some(Matcher::PerFile(Box::new(Syntax { variants, symbols, unconditional })))
}

fn read_language(field: Field<'_>) -> Option<Language> {
    let name = field.string()?;
    name.parse().ok().or_else(|| {
        let help = match name.to_ascii_lowercase().as_str() {
            "toml" => "Use a `[data]` or `[text]` rule for TOML.".to_owned(),
            _ => words::suggest(name, LANGUAGES.iter().map(|row| row.0)),
        };
        field.error(format!("there is no grammar for `{name}`"), help)
    })
}

/// TypeScript includes .tsx, whose grammar differs: `<T>x` exists only in one, and JSX only in the
/// other. A rule that fits just one of them has nothing to find in the other.
fn compile_typescript(table: Table<'_>) -> Vec<(Language, Variant)> {
    let attempt = |language| {
        let errors = ConfigErrors::default();
        let variant = Variant::compile(Table(table.0.with_errors(&errors)), language);
        variant.filter(|_| errors.is_empty()).map(|variant| (language, variant))
    };
    let variants: Vec<_> =
        [Language::TypeScript, Language::Tsx].into_iter().filter_map(attempt).collect();
    if variants.is_empty() {
        Variant::compile(table, Language::TypeScript);
    }
    variants
}

impl Variant {
    fn compile(table: Table<'_>, language: Language) -> Option<Self> {
        match table.get("query") {
            Some(query) => Query::compile(query, language).map(Self::Query),
            None => Object::compile(table, language).map(|object| Self::Object(Box::new(object))),
        }
    }

    fn run(&self, file: &File, ast: &Ast, sightings: &Sightings) -> Result<Vec<Hit>, CheckError> {
        let root = grammar::root_node(ast);
        let mut hits = match self {
            Self::Object(object) => object.run(file, ast, sightings)?,
            Self::Query(query) => query.run(file, root, sightings)?,
        };
        hits.retain(|hit| file.is_written(ast, &hit.span));
        // Tokens that the parser invented at a syntax error are no evidence around a macro either.
        if root.has_error() && !sightings.file_may_match() {
            return Ok(hits);
        }
        let is_wanted = |span: &Span| sightings.exhaustive || sightings.node_may_match(span);
        let mut seen = None;
        for arguments in file.macro_arguments(ast, is_wanted)? {
            let found = match self {
                Self::Object(object) => object.run_in_macro(file, &arguments, is_wanted)?,
                Self::Query(query) => query.run_in_macro(file, &arguments, sightings)?,
            };
            // A name or a literal is a node of the token tree too.
            let seen = seen.get_or_insert_with(|| {
                hits.iter().map(|hit| hit.span.clone()).collect::<HashSet<_>>()
            });
            hits.extend(found.into_iter().filter(|hit| seen.insert(hit.span.clone())));
            file.may_go_on(hits.len())?;
        }
        let needs_text = || !sightings.node_may_match(&(0..0));
        if *ast.lang() == Language::Rust && needs_text() && sightings.file_may_match() {
            // A rule on names or literals finds those among tokens too.
            let starts: BTreeSet<_> = hits.iter().map(|hit| hit.span.start).collect();
            file.doubt_tokens(|span| {
                sightings.node_may_match(span) && starts.range(span.clone()).next().is_none()
            });
        }
        Ok(hits)
    }
}

impl Check for Syntax {
    fn reads(&self, path: &str) -> bool {
        let held = embedded::languages_of(path);
        self.variants.iter().any(|(language, _)| held.contains(language))
    }

    fn reads_code(&self) -> bool {
        true
    }

    fn captures(&self) -> Captures {
        match self.variants.first() {
            Some((_, Variant::Object(object))) => object.captures(),
            Some((_, Variant::Query(query))) => query.captures(),
            None => Captures::default(),
        }
    }

    fn form(&self) -> Option<Form<'_>> {
        let variants = self.variants.iter().map(|(language, variant)| match variant {
            Variant::Object(object) => (*language, Some(&object.json)),
            Variant::Query(_) => (*language, None),
        });
        if self.symbols.list.is_empty() {
            return Some(Form::Syntax(variants.collect()));
        }
        let parts = self.variants.iter().zip(&self.unconditional);
        let certain = parts.map(|(variant, part)| (variant.0, part.as_ref())).collect();
        Some(Form::Narrowed { possible: variants.collect(), certain })
    }

    fn symbols(&self) -> &[Symbol] {
        &self.symbols.list
    }

    fn example_path(&self) -> Option<String> {
        self.variants
            .first()
            .map(|(language, _)| format!("example.{}", grammar::extension_of(*language)))
    }
}

impl FileMatcher for Syntax {
    fn filter(&self, language: Option<Language>) -> Filter {
        self.filter_with(language, &[])
    }

    fn filter_with(&self, language: Option<Language>, symbols: &[Need]) -> Filter {
        let variants = self.variants.iter().filter(|variant| Some(variant.0) == language);
        Filter::any(variants.map(|(_, variant)| match variant {
            Variant::Object(object) => {
                object.filter(&|capture| self.symbols.need(capture, symbols))
            }
            Variant::Query(query) => query.filter(),
        }))
    }

    fn shape(&self, language: Language) -> Option<&Shape> {
        match &self.variants.iter().find(|variant| variant.0 == language)?.1 {
            Variant::Object(object) => object.shape.as_ref(),
            Variant::Query(_) => None,
        }
    }

    fn run(&self, file: &File, sightings: &Sightings) -> Result<Vec<Hit>, CheckError> {
        let mut hits = Vec::new();
        for (language, variant) in &self.variants {
            for ast in file.asts_in(*language)? {
                hits.extend(variant.run(file, ast, sightings)?);
            }
        }
        hits.iter_mut().for_each(|hit| self.symbols.claim(hit));
        Ok(hits)
    }

    fn alternatives(
        &self,
        file: &File,
        hit: &Hit,
        uses: &dyn Fn(&Range<usize>) -> Vec<Span>,
    ) -> Result<Vec<Hit>, CheckError> {
        let Some(ast) = file.ast_at(hit.span.start)? else { return Ok(Vec::new()) };
        let object = match self.variants.iter().find(|variant| variant.0 == *ast.lang()) {
            Some((_, Variant::Object(object))) if object.has_choices => object,
            _ => return Ok(Vec::new()),
        };
        let mut found: Vec<Hit> = Vec::new();
        for given in self.symbols.choices(file.source, uses) {
            file.may_go_on(found.len())?;
            let Some(mut other) = object.match_given(ast, &hit.span, &given) else { continue };
            self.symbols.claim(&mut other);
            if std::iter::once(hit).chain(&found).all(|known| known.claims != other.claims) {
                found.push(other);
            }
        }
        Ok(found)
    }

    fn replace(
        &self,
        file: &File,
        hit: &Hit,
        template: &Template,
    ) -> Option<Result<Replacement, String>> {
        let ast = file.ast_at(hit.span.start).ok()??;
        // An HTML rule may match a script's element, or its text.
        let own = || file.asts().ok()?.first();
        let variant_of = |ast: &Ast| self.variants.iter().find(|variant| variant.0 == *ast.lang());
        let ast = Some(ast).filter(|ast| variant_of(ast).is_some()).or_else(own)?;
        let (_, variant) = variant_of(ast)?;
        let arguments = file.arguments_around(&hit.span).ok()?;
        let root = arguments.as_ref().map_or(grammar::root_node(ast), |arguments| arguments.root());
        let mut patterns = Vec::new();
        if let Variant::Object(object) = variant {
            own_patterns(&object.json["rule"], &object.captures(), &mut patterns);
        }
        // The longest that fits is the one that matched.
        patterns.sort_by_cached_key(|pattern| std::cmp::Reverse(pattern.summary().len()));
        let has_tuples = matches!(ast.lang(), Language::Python | Language::Rust);
        Some(
            rewrite::Rewriter { source: file.source, root, hit, has_tuples }
                .replace(&patterns, template),
        )
    }
}

/// The patterns that describe the matched node itself.
fn own_patterns(rule: &serde_json::Value, captures: &Captures, found: &mut Vec<Template>) {
    let pattern = &rule["pattern"];
    let in_context = || match pattern["selector"] {
        serde_json::Value::Null => pattern["context"].as_str(),
        // What is selected usually fills a body.
        _ => Some(
            pattern["context"]
                .as_str()?
                .split_once('{')?
                .1
                .rsplit_once('}')?
                .0
                .trim()
                .trim_end_matches(';'),
        ),
    };
    found.extend(
        pattern.as_str().or_else(in_context).map(|text| Template::parse(text.trim(), captures)),
    );
    for inner in ["any", "all"].iter().filter_map(|key| rule[key].as_array()).flatten() {
        own_patterns(inner, captures, found);
    }
}
