//! `[[cause]]` of an owner file: a setting that may explain why the tool passed a bad example.

use super::pattern::Pattern;
use crate::parse::fields::Field;
use crate::source::path;
use crate::tree::{Tree, limits};

/// docs/owner-files.md explains each key.
pub(super) struct Cause {
    names: Vec<String>,
    when: Pattern,
    unless: Pattern,
    above: Pattern,
    path: Pattern,
    unless_step: Pattern,
    pub(super) is_of_run: bool,
    why: String,
}

impl Cause {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let keys = ["in", "when", "unless", "above", "path", "unless_step", "is_of_run", "why"];
        let table = field.table(&keys)?;
        let [when, unless, above, path, unless_step] =
            ["when", "unless", "above", "path", "unless_step"].map(|key| Pattern::read(table, key));
        Some(Self {
            names: table.read("in", Field::strings).unwrap_or_default(),
            is_of_run: table.read("is_of_run", Field::boolean).unwrap_or(false),
            why: table.require("why")?.text()?.to_owned(),
            when,
            unless,
            above,
            path,
            unless_step,
        })
    }

    /// `steps` are the command lines that check `host`.
    pub(super) fn tell(&self, steps: &[String], tree: &Tree, host: &str) -> Option<String> {
        if self.path.0.is_some() && !self.path.is_match(host)
            || steps.iter().any(|step| self.unless_step.is_match(step))
        {
            return None;
        }
        let near = path::ancestors(host)
            .flat_map(|folder| self.names.iter().filter_map(move |name| path::join(folder, name)));
        let mut files: Vec<_> =
            near.chain(self.names.is_empty().then(|| host.to_owned())).collect();
        files.retain(|file| tree.get(file).is_some());
        let text = |file: &str| tree.text_of(file, limits::CHECKED_FILE);
        let is_about_host = |found: &regex::Captures<'_>| {
            let mut parts = host.split('/').filter_map(|part| part.split('.').next());
            found.name("name").is_none_or(|name| parts.any(|part| part == name.as_str()))
        };
        files.iter().enumerate().find_map(|(at, file)| {
            let source = text(file);
            let found = self.when.0.as_ref()?.captures_iter(source.text()).find(is_about_host)?;
            let mut higher = files[at + 1..].iter();
            let holds = !self.unless.is_match(source.text())
                && (self.above.0.is_none()
                    || higher.any(|it| self.above.is_match(text(it).text())));
            let mut why = String::new();
            found.expand(&self.why, &mut why);
            holds.then(|| why.replace("{file}", file))
        })
    }
}
