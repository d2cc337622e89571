//! Why a tool passed a bad example. This only words a refusal, and never decides one.

use super::pattern::Pattern;
use super::setup::Setup;
use crate::parse::fields::Field;
use crate::source::path;
use crate::tree::{Tree, limits};

/// A `[[cause]]` of an owner file. docs/owner-files.md explains each key.
pub(super) struct Cause {
    names: Vec<String>,
    when: Pattern,
    unless: Pattern,
    above: Pattern,
    path: Pattern,
    unless_step: Pattern,
    is_of_run: bool,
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

    fn tell(&self, setup: &Setup, tree: &Tree, host: &str) -> Option<String> {
        if self.path.0.is_some() && !self.path.is_match(host)
            || setup.steps_for(host).any(|step| self.unless_step.is_match(&step.line()))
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

/// Why the tool says nothing in `host`, even when it is asked about that file.
pub(super) fn of_silence(setup: &Setup, tree: &Tree, host: &str) -> Option<String> {
    listed(setup, tree, host, false)
}

/// Why CI's run passes what the tool reports when it is asked about `host`.
pub(super) fn of_run(setup: &Setup, tree: &Tree, host: &str) -> Option<String> {
    let mut arguments = setup.steps_for(host).flat_map(|step| &step.arguments);
    let of_step = arguments.find_map(|word| {
        let text = &word.text;
        if setup.tool.ci.fixes.contains(text) {
            Some(format!(
                "`{text}` fixes the code in CI, and the step passes. Remove that flag there"
            ))
        } else {
            (word.is_glob && text.contains("**")).then(|| {
                format!(
                    "the shell expands the unquoted `{text}`, and reads `**` as `*`. Quote the glob"
                )
            })
        }
    });
    of_step.or_else(|| listed(setup, tree, host, true))
}

fn listed(setup: &Setup, tree: &Tree, host: &str, is_of_run: bool) -> Option<String> {
    let mut causes = setup.tool.causes.iter().filter(|cause| cause.is_of_run == is_of_run);
    causes.find_map(|cause| cause.tell(setup, tree, host))
}
