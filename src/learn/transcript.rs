//! The "Guidance files considered" of an agent's transcript.

use std::path::Path;

use crate::parse::outline;
use crate::prose;
use crate::session::Failure;
use crate::source::{Source, path, words};
use crate::tree::{self, limits};

const HEADING: &str = "guidance files considered";

/// The guidance files that an agent came across.
#[derive(Default)]
pub(super) struct Transcript {
    pub(super) entries: Vec<Considered>,
    /// Without the section, the transcript says nothing of what was read.
    pub(super) has_list: bool,
}

pub(super) struct Considered {
    pub(super) path: String,
    pub(super) is_read: bool,
    pub(super) reason: Option<String>,
}

impl Transcript {
    /// From a Markdown file, or from all those in a folder.
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let unreadable = |path: &Path, cause: String| {
            Failure::new(
                format!("cannot read the transcript {}: {cause}", path.display()),
                "Give the folder that holds transcript.md.",
            )
        };
        let mut files = vec![path.to_owned()];
        if path.is_dir() {
            let entries = path.read_dir().map_err(|error| unreadable(path, error.to_string()))?;
            let paths = entries.map(|entry| entry.map(|entry| entry.path()));
            files = paths
                .collect::<Result<_, _>>()
                .map_err(|error| unreadable(path, error.to_string()))?;
            files.retain(|file| {
                file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
            });
            // A brief beside it lists only some of the files.
            files.sort_by_key(|file| (!file.ends_with("transcript.md"), file.clone()));
        }
        let mut transcript = Self::default();
        for file in &files {
            let bytes = tree::read_file(file, limits::USER_INPUT)
                .map_err(|error| unreadable(file, error.to_string()))?;
            transcript.add(
                Source::decode(bytes)
                    .ok_or_else(|| unreadable(file, "it is not text".to_owned()))?
                    .text(),
            );
        }
        Ok(transcript)
    }

    /// Takes in one Markdown file. An entry may be a bullet, nested bullets or a table's row.
    fn add(&mut self, text: &str) {
        let sections = outline::sections(text);
        for section in sections.iter().filter(|section| {
            words::one_line(&section.title.to_lowercase(), usize::MAX).contains(HEADING)
        }) {
            self.has_list = true;
            let mut entries: Vec<(&str, String)> = Vec::new();
            for line in text[section.body.clone()].lines() {
                match (leading_path(line), entries.last_mut()) {
                    (Some((path, rest)), _) => entries.push((path, rest.to_lowercase())),
                    (None, Some((_, facts))) => *facts += &format!("\n{}", line.to_lowercase()),
                    (None, None) => {}
                }
            }
            self.entries.extend(entries.iter().map(|(path, facts)| Considered {
                path: path.trim_start_matches("./").to_owned(),
                is_read: prose::says_read(value_of(facts, "status").unwrap_or(facts)),
                reason: value_of(facts, "reason").map(|reason| words::one_line(reason, 80)),
            }));
        }
    }

    /// A transcript may give a path from another folder than the root.
    pub(super) fn entry(&self, file: &str) -> Option<&Considered> {
        let is_absolute_form = |entry: &&Considered| {
            entry.path.starts_with(['/', '<']) && path::ends_with(&entry.path, file)
        };
        self.entries
            .iter()
            .find(|entry| entry.path == file)
            .or_else(|| self.entries.iter().find(is_absolute_form))
    }
}

/// The path with which an entry starts, and the rest of its line.
fn leading_path(line: &str) -> Option<(&str, &str)> {
    let is_decoration = |c: char| c.is_whitespace() || "-*+|`[\"':".contains(c);
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = line.strip_prefix(". ").unwrap_or(line).trim_start_matches(is_decoration);
    let labelled =
        line.get(..4).filter(|label| label.eq_ignore_ascii_case("path")).map(|_| &line[4..]);
    let line = labelled
        .filter(|rest| rest.starts_with(is_decoration))
        .map_or(line, |rest| rest.trim_start_matches(is_decoration));
    let end =
        line.find(|c: char| c.is_whitespace() || "`|]*\"',;:".contains(c)).unwrap_or(line.len());
    let (path, rest) = line.split_at(end);
    let is_file = path::file_name(path).trim_end_matches('.').contains('.');
    is_file.then_some((path, rest))
}

fn value_of<'a>(facts: &'a str, key: &str) -> Option<&'a str> {
    let value = facts.split_once(key)?.1.trim_start_matches(['`', '*', ':', '=', ' ']);
    value.split(['\n', '`', ';', '|']).next().map(str::trim).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::Transcript;

    #[test]
    fn an_entry_is_read_in_every_layout() {
        for (list, is_read) in [
            ("- `a/b.md`: read", Some(true)),
            ("1. ./a/b.md (not read)", Some(false)),
            ("- path: a/b.md\n  - reason: read later\n  - status: skipped", Some(false)),
            ("| File | Status |\n|---|---|\n| a/b.md | Read |", Some(true)),
            ("- /home/me/shop/a/b.md: read", Some(true)),
            ("- other/a/b.md: read", None),
            ("None.\n\n## Later\n\n- a/b.md: read", None),
        ] {
            let mut transcript = Transcript::default();
            transcript.add(&format!("## Guidance files considered\n\n{list}\n"));
            assert_eq!(transcript.entry("a/b.md").map(|entry| entry.is_read), is_read, "{list}");
        }
    }
}
