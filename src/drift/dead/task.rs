//! Tasks of the runners whose files are read only by their words, so that history must decide.

use super::evidence::name_evidence;
use super::reader::Reader;
use crate::drift::check::hit;
use crate::finding::Severity;
use crate::guidance::claims::{At, Task};
use crate::matcher::Hit;
use crate::source::path;
use crate::tree::limits;

pub(super) fn judge(reader: &Reader<'_>, task: &Task) -> Option<Hit> {
    let name = task.name.text.as_str();
    let mut files = Vec::new();
    for own in task.files.split(' ') {
        files.extend(reader.names.like(own).iter().filter(|file| path::file_name(file) == own));
    }
    // An included file has it without its prefix, and a script in a folder of tasks is one too.
    let last = name.rsplit(':').next()?;
    let is_script = reader.names.like(last).iter().any(|file| file.contains("tasks/"));
    if is_script {
        return None;
    }
    let starts = reader.starts();
    for file in &files {
        let source = reader.tree_context.known(reader.repo().text(file, limits::SETTINGS))??;
        let is_included = !starts.contains(&path::parent(file));
        if has(source.text(), name) || (is_included && has(source.text(), last)) {
            return None;
        }
    }
    let own = |start: &&str| {
        task.files.split(' ').filter_map(|it| path::join(start, it)).collect::<Vec<_>>()
    };
    let lost = reader.repo().lost_paths();
    let mut own: Vec<_> = starts.iter().flat_map(own).collect();
    own.retain(|file| files.contains(&file) || lost.has(file));
    let at = At { span: task.at.span.start..task.name.span.end, passage: task.at.passage };
    let holds = |_: &str, text: &str| defines(text, name);
    let removal = (!own.is_empty()).then(|| reader.lapse(&at, ("task", name), &own, &holds))??;
    let message = format!("`{}` no longer has a task `{name}`.", removal.path);
    let evidence = vec![name_evidence(&removal)];
    Some(Hit { evidence, ..hit(task.name.span.clone(), Severity::Warning, message) })
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|c: char| !c.is_alphanumeric() && !"-_:".contains(c));
    all.map(|name| name.trim_end_matches(':')).filter(|name| !name.is_empty())
}

/// As a key or an alias, which opens its line or stands in a list.
fn has(text: &str, name: &str) -> bool {
    defines(text, name)
        || text.lines().any(|line| line.contains("alias") && names(line).any(|it| it == name))
        || text.lines().any(|line| line.trim().strip_prefix("- ") == Some(name))
}

/// As the first name of a line, past what opens a table or a function.
fn defines(text: &str, name: &str) -> bool {
    let is_opener = |word: &&str| ["tasks", "tool", "poe", "pixi", "def"].contains(word);
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', '-']));
    lines
        .filter(|line| line.contains(name))
        .any(|line| names(line).find(|it| !is_opener(it)) == Some(name))
}
