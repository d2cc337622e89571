//! `status` and `[retirement]`: the part of a rule's file that goldsweep's own commands write.

use serde_json::json;

use super::status::Status;
use super::toml_text;
use crate::parse::data::{self, Member, Node};
use crate::source::{Source, Span, splice};

const KEYS: [&str; 2] = ["status", "retirement"];

/// A rule's file, taken apart.
pub(crate) struct Parts {
    /// The text without the lines of the two keys.
    pub(crate) rest: String,
    pub(crate) status: String,
    /// `[retirement]`, as text that can end a file.
    pub(crate) record: Option<String>,
    /// What the two keys say, in any layout. `packs.lock` holds hashes of it, so its form never changes.
    pub(crate) meaning: String,
}

impl Parts {
    pub(crate) fn of(source: &Source) -> Option<Self> {
        let document = data::parse_toml(source.text()).ok()?;
        let mut rest = source.text().to_owned();
        for span in lines_of(source, &document, &KEYS).into_iter().rev() {
            rest.replace_range(span, "");
        }
        rest.truncate(rest.trim_end().len());
        let status = match document.get("status") {
            Some(status) => status.as_str()?,
            None => Status::default().name(),
        };
        let value = document.get("retirement").map(Node::to_json);
        let record = value.as_ref().map(|value| {
            let lines = lines_of(source, &document, &["retirement"]);
            let written: String = lines.into_iter().map(|span| source.slice(span)).collect();
            match written.starts_with('[') {
                true => format!("{}\n", written.replace("\n[", "\n\n[").trim_end()),
                // Dotted keys would join whichever table ends the file.
                false => {
                    toml_text::render(&[(KEYS[1].into(), value.clone())].into_iter().collect())
                }
            }
        });
        let meaning = json!([status, value]).to_string();
        Some(Self { rest, status: status.to_owned(), record, meaning })
    }
}

/// The file that is saved as `bytes`, with this status and with `record` in place of any other.
/// `None` if anything else in it would change.
pub(crate) fn restate(bytes: &[u8], status: &str, record: Option<&str>) -> Option<Vec<u8>> {
    let source = Source::decode(bytes.to_vec())?;
    let document = data::parse_toml(source.text()).ok()?;
    let value = serde_json::Value::from(status).to_string();
    let line = format!("\nstatus = {value}");
    let mut edits: Vec<(Span, &str)> = vec![match document.get("status") {
        Some(old) => (old.span.clone(), &value),
        None => {
            let above = document.get("severity").or(document.get("message"))?;
            let end = source.lines_around(above.span.clone()).end;
            (end..end, &line)
        }
    }];
    edits.extend(lines_of(&source, &document, &["retirement"]).into_iter().map(|span| (span, "")));
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    let kept = splice(bytes, &source, &edits)?;

    let source = Source::decode(kept.clone())?;
    let end = source.text().trim_end().len();
    let tail = record.map_or("\n".to_owned(), |record| format!("\n\n{record}"));
    let saved = splice(&kept, &source, &[(end..source.text().len(), &tail)])?;
    let new = data::parse_toml(Source::decode(saved.clone())?.text()).ok()?;
    (other_keys(&new) == other_keys(&document)).then_some(saved)
}

fn other_keys(document: &Node) -> Vec<(&str, serde_json::Value)> {
    let members = document.members().iter().filter(|member| !KEYS.contains(&&*member.key));
    members.map(|member| (member.key.as_str(), member.node.to_json())).collect()
}

/// The lines that hold these keys, their values and their headers, in order; so not the comments
/// between them.
fn lines_of(source: &Source, document: &Node, keys: &[&str]) -> Vec<Span> {
    let mut pending: Vec<&Member> =
        document.members().iter().filter(|member| keys.contains(&&*member.key)).collect();
    let mut lines = Vec::new();
    while let Some(Member { key_span, node, .. }) = pending.pop() {
        let own = source.lines_around(key_span.start..node.span.end.max(key_span.end));
        lines.push(own.start..(own.end + 1).min(source.text().len()));
        pending.extend(node.members());
    }
    lines.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    lines.dedup_by(|inner, outer| inner.start < outer.end);
    lines
}
