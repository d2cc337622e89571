//! Adds to a settings file in its own layout. Bytes are only ever inserted, and the result is read back.

use serde_json::{Value, json};

use crate::guidance::wiring::HookFile;
use crate::parse::data::{self, Node};
use crate::source::{self, Span};

/// `file` with `item` at the end of the list `hooks.EVENT`. An error says why it cannot be.
pub(super) fn hook(file: &HookFile, event: &str, item: &Value) -> Result<HookFile, String> {
    let mut expected = file.data.to_json();
    let wrong = |what: &str, kind: &str| format!("{what} is not {kind}");
    let root = expected.as_object_mut().ok_or_else(|| wrong("it", "an object"))?;
    let hooks = root.entry("hooks").or_insert(json!({})).as_object_mut();
    let list =
        hooks.ok_or_else(|| wrong("`hooks`", "an object"))?.entry(event).or_insert(json!([]));
    list.as_array_mut().ok_or_else(|| wrong(&format!("`{event}`"), "a list"))?.push(item.clone());
    if file.is_toml() {
        let text = file.source.text();
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let tables = format!("{gap}{}", toml_tables(&format!("hooks.{event}"), item));
        return edited(file, &[(text.len()..text.len(), &tables)], &expected);
    }
    match (file.data.get("hooks"), file.data.at(&["hooks", event])) {
        (_, Some(list)) => append(file, list, None, item, &expected),
        (Some(hooks), None) => append(file, hooks, Some(event), &json!([item]), &expected),
        (None, None) => append(file, &file.data, Some("hooks"), &json!({event: [item]}), &expected),
    }
}

/// A JSON `file` with one more key at its top level.
pub(super) fn key(file: &HookFile, key: &str, value: Value) -> Result<HookFile, String> {
    let mut expected = file.data.to_json();
    expected.as_object_mut().ok_or("it is not an object")?.insert(key.to_owned(), value.clone());
    append(file, &file.data, Some(key), &value, &expected)
}

/// `file` with `text` at the end of each of these strings.
pub(super) fn suffix(file: &HookFile, strings: &[&Node], text: &str) -> Result<HookFile, String> {
    let ends = strings.iter().map(|node| node.span.end.saturating_sub(1));
    let mut edits: Vec<_> = ends.map(|end| (end..end, text)).collect();
    edits.sort_by_key(|(span, _)| span.start);
    spliced(file, &edits)
}

fn append(
    file: &HookFile,
    container: &Node,
    key: Option<&str>,
    value: &Value,
    expected: &Value,
) -> Result<HookFile, String> {
    let (source, span) = (&file.source, &container.span);
    let members = container.members().iter().map(|it| it.key_span.start..it.node.span.end);
    let last = members.chain(container.items().iter().map(|item| item.span.clone())).next_back();
    let close = span.end.saturating_sub(1);
    // A comment stays beside what it is about.
    let at = source.slice(0..close).trim_end().len();
    let key = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default();
    let is_spread = |span: &Span| source.slice(span.clone()).contains('\n');
    let has_own_line = is_spread(&(at..close));
    let is_inline = match &last {
        Some(_) => !is_spread(span),
        None => !is_spread(&file.data.span) && *span != file.data.span,
    };
    let text = if is_inline {
        format!("{}{key}{value}", if last.is_some() { " " } else { "" })
    } else {
        let first = file.data.members().first().map(|it| source.indentation(it.key_span.start));
        let unit = first.filter(|unit| !unit.is_empty()).unwrap_or("  ");
        let outer = source.indentation(span.start);
        let sibling = last.as_ref().filter(|last| is_spread(&(span.start..last.start)));
        let indent =
            sibling.map_or(format!("{outer}{unit}"), |it| source.indentation(it.start).to_owned());
        let line = |line: &str| {
            let code = line.trim_start();
            format!("\n{indent}{}{code}", unit.repeat((line.len() - code.len()) / 2))
        };
        let lines: String = format!("{key}{value:#}").lines().map(line).collect();
        if has_own_line { lines } else { format!("{lines}\n{outer}") }
    };
    let Some(last) = last else { return edited(file, &[(at..at, &text)], expected) };
    // Only a parser tells a final comma from one in a comment.
    edited(file, &[(last.end..last.end, ","), (at..at, &text)], expected)
        .or_else(|_| edited(file, &[(at..at, &text)], expected))
}

fn toml_tables(name: &str, item: &Value) -> String {
    let (mut own, mut below) = (format!("\n[[{name}]]\n"), String::new());
    for (key, value) in item.as_object().into_iter().flatten() {
        match value.as_array() {
            Some(items) => {
                below.extend(items.iter().map(|it| toml_tables(&format!("{name}.{key}"), it)))
            }
            None => own += &format!("{key} = {value}\n"),
        }
    }
    own + &below
}

fn edited(file: &HookFile, edits: &[(Span, &str)], expected: &Value) -> Result<HookFile, String> {
    let new = spliced(file, edits).ok().filter(|new| new.data.to_json() == *expected);
    new.ok_or_else(|| "its hooks are written in a form that cannot be added to".to_owned())
}

fn spliced(file: &HookFile, edits: &[(Span, &str)]) -> Result<HookFile, String> {
    let bytes = source::splice(&file.bytes, &file.source, edits);
    HookFile::of(&file.path, bytes.ok_or("its encoding cannot be kept")?)
}

/// A JSON file that holds no value, with an empty object at its end. Any other stays as it is.
pub(super) fn root(file: HookFile) -> Result<HookFile, String> {
    if file.data.value != data::Value::Null || !file.data.span.is_empty() {
        return Ok(file);
    }
    let text = file.source.text();
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    spliced(&file, &[(text.len()..text.len(), &format!("{gap}{{}}\n"))])
}
