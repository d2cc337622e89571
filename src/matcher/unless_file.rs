//! `unless_file`: drops the hits of a matcher where the same file also has something else.
//!
//! It only takes hits away, so the matcher's prefilter holds. It has no [`Check::form`], so no rule
//! is ever proved to lie within it by the matcher alone.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::prefilter::{Filter, Prefilter, Shape, Sightings};
use super::template::captures_in_regex;
use super::{
    Capture, Captures, Check, CheckError, File, FileMatcher, Hit, Matcher, Replacement, Template,
    TreeContext, TreeMatcher, syntax, text,
};
use crate::finding::ProblemKind;
use crate::parse::data::{Member, Node, Value};
use crate::parse::fields::Field;
use crate::parse::grammar::Language;
use crate::source::{RelPath, words};

struct Excepted<M: ?Sized> {
    matcher: Box<M>,
    exceptions: Vec<Exception>,
}

enum Exception {
    Regex(Regex),
    /// A regex that the captures of each hit are written into.
    Filled(String),
    /// A rule object. What it and the matcher both capture must have the same text.
    Syntax(Box<dyn FileMatcher>, Captures),
}

/// `matcher`, which was compiled from `table`, with the table's `unless_file`.
pub(super) fn wrap(table: Field<'_>, matcher: Option<Matcher>) -> Option<Matcher> {
    let Some(field) = table.get("unless_file") else { return matcher };
    let matcher = matcher?;
    let captures = matcher.check().captures();
    let exceptions = field.one_or_more(|item| match item.node.value {
        Value::Map(_) if table.key == "syntax" => read_syntax(item, table, &captures),
        _ if table.get("regex").is_some_and(|main| main.node.as_str() == item.node.as_str()) => {
            item.error("this is `regex` again, so it excuses every match", "Name the exception.")
        }
        _ => read_regex(item, &captures),
    })?;
    Some(match matcher {
        Matcher::PerFile(matcher) => Matcher::PerFile(Box::new(Excepted { matcher, exceptions })),
        Matcher::WholeTree(matcher) => {
            Matcher::WholeTree(Box::new(Excepted { matcher, exceptions }))
        }
        review @ Matcher::Review(_) => review,
    })
}

fn read_regex(field: Field<'_>, captures: &Captures) -> Option<Exception> {
    let written = field.string()?;
    let used = captures_in_regex(written);
    if let Some((span, name)) = used.iter().find(|one| !captures.names.contains(one.1)) {
        let hint = match captures.names.is_empty() {
            true => "The matcher captures nothing.".to_owned(),
            false => words::suggest(name, captures.names.iter().map(String::as_str)),
        };
        return field.error(
            format!(
                "`unless_file` uses `{}`, which the matcher does not capture",
                &written[span.clone()]
            ),
            format!("{hint} For a plain dollar sign write '\\$', in single quotes."),
        );
    }
    let sample =
        Node { span: field.node.span.clone(), value: Value::String(fill(written, |_| Some("x"))?) };
    let regex = text::read_exception(Field::root(&sample, field.errors))?;
    Some(if used.is_empty() {
        Exception::Regex(regex)
    } else {
        Exception::Filled(written.to_owned())
    })
}

/// Compiles the rule object as a `[syntax]` table of its own, with the languages and utils of `table`.
fn read_syntax(field: Field<'_>, table: Field<'_>, captures: &Captures) -> Option<Exception> {
    let span = &field.node.span;
    let member = |key: &str, node| Member { key: key.to_owned(), key_span: span.clone(), node };
    let map = |members| Node { span: span.clone(), value: Value::Map(members) };
    let shared =
        table.node.members().iter().filter(|own| ["language", "utils"].contains(&&*own.key));
    let own = map(shared.cloned().chain([member("rule", field.node.clone())]).collect());
    let document = map(vec![member("syntax", own)]);
    match syntax::compile(Field::root(&document, field.errors).get("syntax")?)? {
        Matcher::PerFile(matcher) => Some(Exception::Syntax(matcher, captures.clone())),
        Matcher::WholeTree(_) | Matcher::Review(_) => None,
    }
}

/// The regex with each capture's text as a literal; `None` if one took no part in the match.
fn fill<'a>(regex: &str, capture: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let (mut filled, mut done) = (String::new(), 0);
    for (span, name) in captures_in_regex(regex) {
        filled += &format!("{}(?-x:{})", &regex[done..span.start], regex::escape(capture(name)?));
        done = span.end;
    }
    Some(filled + &regex[done..])
}

fn captured<'a>(hit: &'a Hit, name: &str, file: &File<'a>) -> Option<&'a str> {
    Some(match &hit.captures.iter().find(|capture| capture.0 == name)?.1 {
        Capture::Span(span) => file.source.slice(span.clone()),
        Capture::Text(text) => text,
    })
}

impl Exception {
    /// Those of `hits` that it does not excuse.
    fn sift(&self, file: &File<'_>, hits: Vec<Hit>) -> Result<Vec<Hit>, CheckError> {
        match self {
            _ if hits.is_empty() => Ok(hits),
            Self::Regex(regex) => Ok(if regex.is_match(file.text()) { Vec::new() } else { hits }),
            Self::Filled(regex) => sift_by_regex(regex, file, hits),
            Self::Syntax(matcher, captures) => {
                sift_by_syntax(matcher.as_ref(), captures, file, hits)
            }
        }
    }
}

fn sift_by_regex(regex: &str, file: &File<'_>, hits: Vec<Hit>) -> Result<Vec<Hit>, CheckError> {
    let (mut kept, mut verdicts) = (Vec::new(), HashMap::new());
    for hit in hits {
        file.may_go_on(0)?;
        let filled = fill(regex, |name| captured(&hit, name, file));
        if let Some(filled) = filled.as_ref().filter(|filled| !verdicts.contains_key(*filled)) {
            let regex = RegexBuilder::new(filled).multi_line(true).build().map_err(|_| {
                let message = "not checked: a capture is too long for `unless_file`. Let the rule capture less.";
                CheckError::new(ProblemKind::OverLimit, message)
            })?;
            verdicts.insert(filled.clone(), regex.is_match(file.text()));
        }
        if !filled.is_some_and(|filled| verdicts[&filled]) {
            kept.push(hit);
        }
    }
    Ok(kept)
}

fn sift_by_syntax(
    matcher: &dyn FileMatcher,
    captures: &Captures,
    file: &File<'_>,
    mut hits: Vec<Hit>,
) -> Result<Vec<Hit>, CheckError> {
    let prefilter = Prefilter::new([Filter::default()]);
    let found = matcher.run(file, &prefilter.search(file.text()).sightings(0, false))?;
    let texts = |hit: &Hit, names: &[&str]| -> Vec<_> {
        names.iter().map(|name| captured(hit, name, file).map(str::to_owned)).collect()
    };
    // Alternatives of one rule object may capture different names.
    let mut excuses: HashMap<Vec<&str>, HashSet<_>> = HashMap::new();
    for excuse in &found {
        let names = excuse.captures.iter().map(|capture| capture.0.as_str());
        let names: Vec<_> = names.filter(|name| captures.names.contains(*name)).collect();
        let values = texts(excuse, &names);
        excuses.entry(names).or_default().insert(values);
    }
    hits.retain(|hit| !excuses.iter().any(|(names, values)| values.contains(&texts(hit, names))));
    Ok(hits)
}

impl<M: ?Sized> Excepted<M> {
    fn sift(&self, file: &File<'_>, hits: Vec<Hit>) -> Result<Vec<Hit>, CheckError> {
        self.exceptions.iter().try_fold(hits, |hits, exception| exception.sift(file, hits))
    }
}

impl<M: Check + ?Sized> Check for Excepted<M> {
    fn reads(&self, path: &str) -> bool {
        self.matcher.reads(path)
    }

    fn captures(&self) -> Captures {
        self.matcher.captures()
    }

    fn example_path(&self) -> Option<String> {
        self.matcher.example_path()
    }
}

impl FileMatcher for Excepted<dyn FileMatcher> {
    fn filter(&self, language: Option<Language>) -> Filter {
        self.matcher.filter(language)
    }

    fn shape(&self, language: Language) -> Option<&Shape> {
        self.matcher.shape(language)
    }

    fn run(&self, file: &File, sightings: &Sightings) -> Result<Vec<Hit>, CheckError> {
        self.sift(file, self.matcher.run(file, sightings)?)
    }

    fn replace(
        &self,
        file: &File,
        hit: &Hit,
        template: &Template,
    ) -> Option<Result<Replacement, String>> {
        self.matcher.replace(file, hit, template)
    }
}

impl TreeMatcher for Excepted<dyn TreeMatcher> {
    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let mut by_file: HashMap<RelPath, Vec<Hit>> = HashMap::new();
        for (path, hit) in self.matcher.run(tree_context) {
            by_file.entry(path).or_default().push(hit);
        }
        let sift = |(path, hits): (RelPath, Vec<Hit>)| {
            let entry = tree_context.repo.tree.get(&path);
            let kept = match entry.and_then(|entry| Some((entry, tree_context.source(entry)?))) {
                Some((entry, source)) => self
                    .sift(&File::new(entry, &source, &tree_context.limits), hits)
                    .map_err(|error| tree_context.problem(error.at(&path)))
                    .unwrap_or_default(),
                None => hits,
            };
            kept.into_iter().map(move |hit| (path.clone(), hit))
        };
        by_file.into_par_iter().flat_map_iter(sift).collect()
    }
}
