//! A path that must exist, written with captures, alternatives and wildcards.

use globset::GlobBuilder;

use super::subject::Subject;
use crate::matcher::{Captures, Template};
use crate::parse::fields::Field;
use crate::source::path;
use crate::tree::Tree;

const WILDCARDS: [char; 2] = ['*', '?'];
const MAX_ALTERNATIVES: usize = 256;
/// Stands for each wildcard of the rule while captures, which may hold `*` too, are filled in.
const MARK: char = '\0';

pub(super) struct Wanted {
    written: String,
    whole: Template,
    /// With braces spelt out, since a plain path is found without compiling a glob.
    alternatives: Vec<Template>,
}

impl Wanted {
    pub(super) fn read(field: Field<'_>, captures: &Captures) -> Option<Self> {
        let written = field.text()?;
        let whole = Template::read(field, captures)?;
        if written.starts_with('!') || written.contains('\\') {
            let help = "Write it like \"docs/index.md\", with `/` between folders.";
            return field.error(format!("`{written}` is not a path"), help);
        }
        let Some(spelt) = spell_out(written) else {
            return field.error(
                "these braces are nested, left open, or stand for too many paths",
                "Write alternatives like \"index.{ts,tsx}\".",
            );
        };
        let mark = |text: &String| text.replace('*', "\0*").replace('?', "\0?");
        let alternatives =
            spelt.iter().map(|text| Template::parse(&mark(text), captures)).collect();
        Some(Self { written: written.to_owned(), whole, alternatives })
    }

    pub(super) fn written(&self) -> &str {
        &self.written
    }

    /// The path from the root, for a message.
    pub(super) fn describe(&self, folder: &str, subject: &Subject<'_>) -> String {
        locate(&self.whole, folder, subject).unwrap_or_else(|| self.written.clone())
    }

    /// Whether the tree has a path of this form that `will_do` accepts.
    pub(super) fn exists(
        &self,
        tree: &Tree,
        folder: &str,
        subject: &Subject<'_>,
        will_do: impl Fn(&str) -> bool,
    ) -> bool {
        let located = self.alternatives.iter().filter_map(|one| locate(one, folder, subject));
        located.into_iter().any(|path| match path.split_once(MARK) {
            None => will_do(&path),
            Some((prefix, _)) => {
                let glob = GlobBuilder::new(&as_glob(&path)).literal_separator(true).build();
                let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return false };
                let entries = tree.entries();
                entries[entries.partition_point(|entry| entry.path.as_str() < prefix)..]
                    .iter()
                    .take_while(|entry| entry.path.starts_with(prefix))
                    .any(|entry| glob.is_match(entry.path.as_str()) && will_do(&entry.path))
            }
        })
    }
}

fn locate(template: &Template, folder: &str, subject: &Subject<'_>) -> Option<String> {
    let written = template.render("", |name| subject.capture(name).to_owned());
    path::join(if written.starts_with('/') { "" } else { folder }, &written)
}

/// Escapes all but the marked wildcards.
fn as_glob(marked: &str) -> String {
    let mut pieces = marked.split(MARK);
    let mut glob = globset::escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let rest = piece.strip_prefix(WILDCARDS).unwrap_or(piece);
        glob.push_str(&piece[..piece.len() - rest.len()]);
        glob.push_str(&globset::escape(rest));
    }
    glob
}

/// Turns `a.{b,c}` into `a.b` and `a.c`, and leaves `${NAME}` alone.
fn spell_out(written: &str) -> Option<Vec<String>> {
    let mut spelt = vec![String::new()];
    let mut rest = written;
    while let Some((before, after)) = rest.split_once('{') {
        let (inner, after) = after.split_once('}').filter(|(inner, _)| !inner.contains('{'))?;
        let endings: Vec<_> = if before.ends_with('$') || !inner.contains(',') {
            vec![format!("{before}{{{inner}}}")]
        } else {
            inner.split(',').map(|choice| format!("{before}{choice}")).collect()
        };
        if spelt.len() * endings.len() > MAX_ALTERNATIVES {
            return None;
        }
        spelt = spelt
            .iter()
            .flat_map(|start| endings.iter().map(move |ending| format!("{start}{ending}")))
            .collect();
        rest = after;
    }
    Some(spelt.into_iter().map(|start| start + rest).collect())
}
