//! A tool's own way to allow a violation on one line, such as `# noqa`.

use lazy_regex::regex;

use super::pattern::Pattern;
use crate::finding::Finding;
use crate::parse::fields::Field;
use crate::source::Source;
use crate::tree::{Tree, limits};

/// Each regex may capture `checks`, and then covers only those.
#[derive(Default)]
pub(super) struct Suppression {
    /// On a line of the violation.
    on_line: Pattern,
    /// Among the comments and attributes right above it.
    above: Pattern,
    /// The first line of something around it, on or above which either counts too.
    around: Pattern,
    /// Names of groups of checks, which may hold any.
    groups: Pattern,
}

impl Suppression {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let keys = ["on_line", "above", "around", "groups"];
        let table = field.table(&keys)?;
        let [on_line, above, around, groups] = keys.map(|key| Pattern::read(table, key));
        Some(Self { on_line, above, around, groups })
    }

    /// Takes out the findings that a suppression covers, for a check whose name `is_meant`.
    pub(super) fn drop_covered(
        &self,
        findings: &mut Vec<Finding>,
        is_meant: &dyn Fn(&str) -> bool,
        tree: &Tree,
    ) {
        let mut read = (String::new(), Source::default());
        findings.retain(|finding| {
            if read.0 != finding.path.as_str() {
                read =
                    (finding.path.to_string(), tree.text_of(&finding.path, limits::CHECKED_FILE));
            }
            !self.covers(
                &read.1,
                (finding.location.start.line, finding.location.end.line),
                is_meant,
            )
        });
    }

    /// `first` and `last` are the violation's lines.
    fn covers(
        &self,
        source: &Source,
        (first, last): (usize, usize),
        is_meant: &dyn Fn(&str) -> bool,
    ) -> bool {
        let line = |number: usize| source.line(number).map_or("", |span| source.slice(span));
        let names = |list: &str| {
            regex!(r"[\w/:@-]+")
                .find_iter(list)
                .map(|name| name.as_str())
                .any(|name| self.groups.is_match(name) || is_meant(name))
        };
        let says = |pattern: &Pattern, text: &str| {
            pattern.0.iter().flat_map(|regex| regex.captures_iter(text)).any(|found| {
                let list = found.name("checks").map_or("", |list| list.as_str().trim());
                list.is_empty() || names(list)
            })
        };
        let is_under = |number: usize| {
            let mut is_in_attribute = false;
            let is_aside = |number: &usize| {
                let text = line(*number).trim();
                is_in_attribute = (is_in_attribute || text == ")]") && !text.starts_with("#[");
                is_in_attribute || regex!(r"^(//|/?\*|#|\{/\*)").is_match(text)
            };
            let top = (1..number).rev().take_while(is_aside).last().unwrap_or(number);
            says(&self.above, &(top..number).map(line).collect::<Vec<_>>().join("\n"))
        };
        if (first..=last).any(|number| says(&self.on_line, line(number)) || is_under(number)) {
            return true;
        }
        let indent = |number: usize| line(number).len() - line(number).trim_start().len();
        let mut depth = indent(first);
        (1..first)
            .rev()
            .filter(|number| !regex!(r"^\s*([)\]{]|$|where\b)").is_match(line(*number)))
            .any(|number| {
                let is_outer = indent(number) < depth;
                depth = depth.min(indent(number));
                is_outer
                    && self.around.is_match(line(number))
                    && (says(&self.on_line, line(number)) || is_under(number))
            })
    }
}
