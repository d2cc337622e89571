//! TOML as spanned data.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{DataError, Member, Node, Value};

pub(crate) fn parse_toml(text: &str) -> Result<Node, DataError> {
    // This parser first keeps every token, white space too.
    super::check_size(text, b",.=[]{} \t\n", super::MAX_SEPARATORS)?;
    let table = DeTable::parse(text).map_err(|error| DataError {
        span: error.span().unwrap_or_default(),
        message: error.message().to_owned(),
        over_limit: error.message().contains("recurs"),
    })?;
    Ok(Node { span: 0..0, value: map(table.into_inner()) })
}

fn map(table: DeTable<'_>) -> Value {
    let member = |(key, value): (Spanned<toml::de::DeString<'_>>, _)| Member {
        key_span: key.span(),
        key: key.into_inner().into_owned(),
        node: node(value),
    };
    Value::Map(table.into_iter().map(member).collect())
}

fn node(value: Spanned<DeValue<'_>>) -> Node {
    let span = value.span();
    let value = match value.into_inner() {
        DeValue::String(text) => Value::String(text.into_owned()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map_or_else(
                |_| Value::String(number.to_string()),
                |number| Value::Number(number.into()),
            ),
        DeValue::Float(number) => (number.as_str().parse().ok())
            .and_then(serde_json::Number::from_f64)
            .map_or_else(|| Value::String(number.to_string()), Value::Number),
        DeValue::Boolean(flag) => Value::Bool(flag),
        DeValue::Datetime(date) => Value::String(date.to_string()),
        DeValue::Array(items) => Value::List(items.into_iter().map(node).collect()),
        DeValue::Table(table) => map(table),
    };
    Node { span, value }
}
