//! `[data]`: assertions about what a JSONPath selects in JSON, YAML, TOML or front matter.

mod assertion;
mod query;

use std::collections::HashSet;

pub(super) use self::query::{Condition, Query, text_of, unparsed};

use self::assertion::{Assertion, Failure};
use self::query::Selected;
use super::prefilter::Sightings;
use super::{Captures, Check, CheckError, File, FileMatcher, Hit, Identity, Matcher};
use crate::parse::fields::Field;
use crate::source::Source;

const FLAGS: [&str; 3] = ["required", "forbidden", "unique"];

struct Data {
    query: Query,
    /// The path as written.
    path: String,
    required: bool,
    forbidden: bool,
    unique: bool,
    assertions: Vec<Assertion>,
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let demands: Vec<_> =
        FLAGS.into_iter().chain(assertion::READERS.iter().map(|reader| reader.0)).collect();
    let table = field.table(&[Query::KEYS, &demands].concat())?;
    let query = Query::read(table);
    let [required, forbidden, unique] =
        FLAGS.map(|key| table.read(key, Field::boolean).unwrap_or(false));
    let assertions = assertion::read_all(table);
    let demands_more = required || unique || !assertions.is_empty();
    if forbidden && demands_more {
        let message = "`forbidden` leaves no value for the other assertions to test";
        return table.get("forbidden")?.key_error(message, "Keep one or the other.");
    }
    if !forbidden && !demands_more && field.errors.is_empty() {
        let help = format!("Add one of: {}.", demands.join(", "));
        return field.key_error("`data` asserts nothing about its `path`", help);
    }
    let path = table.get("path")?.string()?.to_owned();
    if unique && query.as_ref().is_some_and(|query| query.selects_one(&path)) {
        return table.get("unique")?.key_error(
            "`unique` has no effect, since `path` selects one value",
            format!("To compare the items of a list, write `path = '{path}[*]'`."),
        );
    }
    let data = Data { query: query?, path, required, forbidden, unique, assertions };
    Some(Matcher::PerFile(Box::new(data)))
}

impl Check for Data {
    fn reads(&self, path: &str) -> bool {
        self.query.reads(path)
    }

    fn captures(&self) -> Captures {
        let lacks = |one: &Assertion| matches!(one, Assertion::Has(_) | Assertion::Contains(_));
        let has_value = self.forbidden || self.unique || !self.assertions.is_empty();
        let mut names = vec!["KEY", "REASON"];
        names.extend(has_value.then_some("VALUE"));
        names.extend((self.required || self.assertions.iter().any(lacks)).then_some("MISSING"));
        Captures::upper_case(&names)
    }

    fn example_path(&self) -> Option<String> {
        self.query.format.map(|_| "example".to_owned())
    }
}

impl FileMatcher for Data {
    fn run(&self, file: &File, _: &Sightings) -> Result<Vec<Hit>, CheckError> {
        let mut hits = Vec::new();
        for (number, document) in self.query.documents(file)?.iter().enumerate() {
            let Some(selected) = self.query.select(document) else { continue };
            if self.required && selected.is_empty() {
                let start = if number == 0 { 0 } else { document.span.start };
                let hit = Hit::at(start..start)
                    .capturing("KEY", &self.path)
                    .capturing("MISSING", &self.path);
                hits.push(hit.capturing("REASON", "is missing"));
            }
            let mut seen = HashSet::new();
            for one in &selected {
                file.may_go_on(hits.len())?;
                let failures = self.failures(one, file.source, &mut seen);
                hits.extend(failures.into_iter().map(|why| self.hit(one, why, file.source)));
            }
        }
        Ok(hits)
    }
}

impl Data {
    /// Those of the first assertion that fails: the rest would only echo it.
    fn failures(
        &self,
        one: &Selected<'_>,
        source: &Source,
        seen: &mut HashSet<String>,
    ) -> Vec<Failure> {
        let fails = |reason: &str| vec![Failure { reason: reason.to_owned(), missing: None }];
        if self.forbidden {
            return fails("is forbidden");
        }
        if self.unique && !seen.insert(text_of(&one.node, source).into_owned()) {
            return fails("is repeated");
        }
        let mut failures =
            self.assertions.iter().map(|assertion| assertion.failures(&one.node, source));
        failures.find(|failures| !failures.is_empty()).unwrap_or_default()
    }

    fn hit(&self, one: &Selected<'_>, failure: Failure, source: &Source) -> Hit {
        let value = text_of(&one.node, source);
        let forbidden_key = one.member.filter(|_| self.forbidden);
        // Editing a table, or the value of a forbidden key, makes no new finding.
        let is_about_value = !one.is_collection() && forbidden_key.is_none();
        let missing = failure.missing.unwrap_or_default();
        let trail = one.trail.join("\0");
        let identity = [trail.as_str(), if is_about_value { &*value } else { "" }, &missing];
        let span = forbidden_key.map_or_else(|| one.span(), |member| member.key_span.clone());
        Hit { identity: Identity::Text(identity.join("\0")), ..Hit::at(span) }
            .capturing("KEY", one.trail.last().copied().unwrap_or_default())
            .capturing("VALUE", value)
            .capturing("REASON", failure.reason)
            .capturing("MISSING", missing)
    }
}
