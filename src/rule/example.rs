//! `[examples]`: what a rule must flag, and what it must leave alone.

use std::collections::BTreeSet;

use super::scope::Scope;
use crate::matcher::{Matcher, Needs};
use crate::parse::fields::{Field, Table};
use crate::source::{RelPath, Span, path};
use crate::tree::{Entry, Kind};

const KEYS: &[&str] = &["code", "path", "files", "links", "changed", "added", "lines", "fixed"];

pub(crate) struct Example {
    pub(crate) is_bad: bool,
    pub(crate) input: ExampleInput,
    /// The lines on which the findings must start.
    pub(crate) lines: Option<Vec<usize>>,
    /// The text after the rule's repair.
    pub(crate) fixed: Option<String>,
    pub(crate) span: Span,
}

#[derive(Default)]
pub(crate) struct ExampleInput {
    /// Each file's path and text; the one given as `code` comes first.
    pub(crate) files: Vec<(String, String)>,
    /// Each symlink's path and target.
    pub(crate) links: Vec<(String, String)>,
    /// The paths that a diff touches.
    pub(crate) changed: Option<Vec<RelPath>>,
    /// Those of them that it adds.
    pub(crate) added: Vec<RelPath>,
    /// The author gave no path, so the rule's scope does not apply.
    pub(crate) is_unnamed: bool,
}

impl ExampleInput {
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let files = self.files.iter().map(|(path, text)| Entry::in_memory(path, text.as_bytes()));
        files.chain(
            self.links
                .iter()
                .map(|(path, target)| Entry::new(path.as_str().into(), Kind::Link(target.clone()))),
        )
    }
}

pub(super) fn read(
    field: Field<'_>,
    matcher: Option<&Matcher>,
    scope: &Scope,
) -> Option<Vec<Example>> {
    let table = field.table(&["bad", "good"])?;
    // Without a matcher the rule has failed already, and any name will do.
    let default_path = |code: &str| {
        matcher.map_or_else(|| Some(String::new()), |matcher| default_path(matcher, scope, code))
    };
    let mut examples = Vec::new();
    for (key, is_bad) in [("bad", true), ("good", false)] {
        let items = table.get(key).map(Field::items).unwrap_or_default();

        if matcher.is_some_and(|matcher| matcher.check().needs() != Needs::Diff) {
            items.iter().for_each(|item| refuse_diff(Table(*item)));
        }
        examples.extend(items.into_iter().filter_map(|item| read_one(item, is_bad, &default_path)));
    }
    Some(examples)
}

fn refuse_diff(example: Table<'_>) {
    for field in ["changed", "added"].into_iter().filter_map(|key| example.get(key)) {
        field.key_error::<()>(
            format!("`{}` has no effect, since this rule does not judge a diff", field.key),
            "List the files in `files`. It goes with `[cochange]` and `immutable`.",
        );
    }
}

/// A name of the type that the rule's `files` ask for, else the matcher's own choice.
fn default_path(matcher: &Matcher, scope: &Scope, code: &str) -> Option<String> {
    let from_glob = |glob: &String| {
        let name = path::file_name(glob);
        // Of `*.{ts,tsx}`, take the first.
        let name = name.split([',', '}']).next()?.replace('{', "").replace('*', "example");
        (name.contains('.') && !name.contains(['?', '[', '!']) || !glob.contains(['*', '/']))
            .then_some(name)
    };
    let check = matcher.check();
    scope
        .files
        .patterns()
        .iter()
        .filter_map(from_glob)
        .find(|name| check.reads(name))
        .or_else(|| check.example_path_of(code))
}

fn read_one(
    field: Field<'_>,
    is_bad: bool,
    default_path: &dyn Fn(&str) -> Option<String>,
) -> Option<Example> {
    let unnamed = |code: &str| match default_path(code) {
        Some(path) => Some(ExampleInput {
            files: vec![(path, code.to_owned())],
            is_unnamed: true,
            ..ExampleInput::default()
        }),
        None => field.error(
            "this example needs a file name, since the rule does not imply one",
            "Write `{ path = \"src/a.py\", code = \"…\" }`.",
        ),
    };
    let span = field.node.span.clone();
    if let Some(code) = field.node.as_str() {
        return Some(Example { is_bad, input: unnamed(code)?, lines: None, fixed: None, span });
    }
    let table = field.table(KEYS)?;
    let code = table.read("code", Field::string);
    let pairs = |key| {
        let entries = table.read(key, Field::entries).unwrap_or_default();
        entries
            .into_iter()
            .filter_map(|entry| Some((checked_path(entry, entry.key)?, entry.string()?.to_owned())))
            .collect::<Vec<_>>()
    };
    let mut input = match (table.read("path", |field| checked_path(field, field.text()?)), code) {
        (Some(path), code) => ExampleInput {
            files: vec![(path, code.unwrap_or_default().to_owned())],
            ..ExampleInput::default()
        },
        (None, Some(code)) => unnamed(code)?,
        (None, None) => ExampleInput::default(),
    };
    input.files.extend(pairs("files"));
    input.links = pairs("links");
    let paths = |key| {
        let read =
            |item: Field<'_>| Some(RelPath::from(checked_path(item, item.text()?)?.as_str()));
        table.read(key, |field| field.each(read)).map(BTreeSet::from_iter)
    };
    let (changed, added) = (paths("changed"), paths("added"));
    input.added = added.iter().flatten().cloned().collect();
    let touched = [changed, added].into_iter().flatten().reduce(|first, second| &first | &second);
    input.changed = touched.map(Vec::from_iter);
    if !["code", "path", "files", "links", "changed", "added"]
        .iter()
        .any(|key| table.get(key).is_some())
    {
        table.require("code");
    }
    for expectation in
        ["lines", "fixed"].into_iter().filter_map(|key| table.get(key)).filter(|_| !is_bad)
    {
        expectation.key_error::<()>(
            format!("a good example has no findings, so it has no `{}`", expectation.key),
            "Move it to `bad`.",
        );
    }
    let lines =
        table.read("lines", |field| field.one_or_more(|line| usize::try_from(line.number()?).ok()));
    Some(Example {
        is_bad,
        input,
        lines,
        fixed: table.read("fixed", Field::string).map(str::to_owned),
        span,
    })
}

fn checked_path(field: Field<'_>, written: &str) -> Option<String> {
    let path = path::join("", written).filter(|path| !path.is_empty());
    path.or_else(|| {
        field.error(
            format!("`{written}` is not a path below the root"),
            "Write it like \"src/a.py\".",
        )
    })
}
