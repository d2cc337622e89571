//! JSON as spanned data. Comments and trailing commas are accepted, as settings files have them.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::{DataError, Member, Node, Value};

const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What a reader forgives.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum JsonDialect {
    Json,
    JsonWithComments,
    /// Trailing commas too.
    #[default]
    Jsonc,
}

/// Text without a value gives [`Value::Null`].
pub(crate) fn parse_json(text: &str) -> Result<Node, DataError> {
    parse_json_as(text, JsonDialect::Jsonc)
}

pub(crate) fn parse_json_as(text: &str, dialect: JsonDialect) -> Result<Node, DataError> {
    let options = ParseOptions {
        allow_comments: dialect != JsonDialect::Json,
        allow_trailing_commas: dialect == JsonDialect::Jsonc,
        ..JSONC
    };
    super::check_size(text, b",:[", super::MAX_SEPARATORS)?;
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(
        |error| DataError {
            span: error.range().start..error.range().end,
            message: error.kind().to_string(),
            over_limit: matches!(
                error.kind(),
                jsonc_parser::errors::ParseErrorKind::NestingDepthExceeded
            ),
        },
    )?;
    Ok(parsed.value.map_or(Node { span: 0..0, value: Value::Null }, node))
}

fn node(value: ast::Value<'_>) -> Node {
    let span = value.start()..value.end();
    let member = |property: ast::ObjectProp<'_>| Member {
        key_span: property.name.start()..property.name.end(),
        key: property.name.into_string(),
        node: node(property.value),
    };
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::StringLit(text) => Value::String(text.value.into_owned()),
        ast::Value::NumberLit(number) => number
            .value
            .parse()
            .map_or_else(|_| Value::String(number.value.to_owned()), Value::Number),
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(node).collect()),
        ast::Value::Object(object) => {
            Value::Map(object.properties.into_iter().map(member).collect())
        }
    };
    Node { span, value }
}
