//! Lays data out as TOML that a person would want to edit.

use serde_json::{Map, Value};
use toml_edit::{Array, DocumentMut, Item, Table};

const MAX_INLINE_LEN: usize = 80;

pub(crate) fn render(members: &Map<String, Value>) -> String {
    DocumentMut::from(table(members, true)).to_string()
}

fn table(members: &Map<String, Value>, is_top: bool) -> Table {
    let item = |value: &Value| {
        let inline = inline(value)?;
        let text = inline.to_string();
        let is_short = text.len() <= MAX_INLINE_LEN && !text.contains('\n');
        Some(match (value, inline) {
            (Value::Object(members), _) if is_top || !is_short => table(members, false).into(),
            (Value::Array(items), _) if !is_short && items.iter().all(Value::is_object) => {
                let tables = items.iter().filter_map(Value::as_object);
                Item::ArrayOfTables(tables.map(|members| table(members, false)).collect())
            }
            (_, toml_edit::Value::Array(items)) if !is_short => one_a_line(items).into(),
            (_, inline) => inline.into(),
        })
    };
    let mut table: Table =
        members.iter().filter_map(|(key, value)| Some((key, item(value)?))).collect();
    table.set_implicit(true);
    table
}

/// `None` for null, which TOML spells by leaving the key out.
fn inline(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64()?.into(),
        },
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().filter_map(inline).collect(),
        Value::Object(members) => {
            members.iter().filter_map(|(key, value)| Some((key, inline(value)?))).collect()
        }
    })
}

fn one_a_line(mut items: Array) -> Array {
    items.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
    items.set_trailing_comma(true);
    items.set_trailing("\n");
    items
}

/// `text` as a TOML string.
pub(crate) fn toml_string(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

/// `value` as TOML writes it after a key.
pub(crate) fn toml_value(value: &Value) -> String {
    inline(value).map(|value| value.to_string()).unwrap_or_default()
}
