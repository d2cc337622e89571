//! JSON Schemas of rule files and of the config, for editors. `outline.toml` describes the tables.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::matcher::Builtins;
use crate::parse::grammar::LANGUAGES;

/// The draft that editors support best.
const DRAFT: &str = "http://json-schema.org/draft-07/schema#";
const OUTLINE: &str = include_str!("outline.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    extends: Option<String>,
    #[serde(default)]
    required: Vec<String>,
    /// Exactly one of these keys must be there.
    #[serde(default)]
    one_of: Vec<String>,
    example: Value,
    /// The shape and the description of each.
    keys: BTreeMap<String, (String, String)>,
}

struct Writer<'a> {
    outline: BTreeMap<String, Table>,
    builtins: &'a Builtins,
}

/// The schema of the outline's table `root`, with all that it refers to.
pub(crate) fn json_schema(root: &str, title: &str, builtins: &Builtins) -> Result<Value, String> {
    let writer =
        Writer { outline: toml::from_str(OUTLINE).map_err(|error| error.to_string())?, builtins };
    let (mut definitions, mut named) = (BTreeMap::new(), Vec::new());
    let mut schema =
        Map::from_iter([("$schema".to_owned(), DRAFT.into()), ("title".to_owned(), title.into())]);
    schema.extend(writer.table(root, &mut named)?);
    while let Some(name) = named.pop() {
        if !definitions.contains_key(name) {
            definitions.insert(name, writer.table(name, &mut named)?);
        }
    }
    schema.insert("definitions".to_owned(), json!(definitions));
    Ok(schema.into())
}

impl Writer<'_> {
    /// `named` learns the tables that this one refers to.
    fn table<'w>(
        &'w self,
        name: &str,
        named: &mut Vec<&'w str>,
    ) -> Result<Map<String, Value>, String> {
        let table =
            self.outline.get(name).ok_or_else(|| format!("the outline has no table `{name}`"))?;
        let family =
            std::iter::successors(Some(table), |table| self.outline.get(table.extends.as_ref()?));
        let mut properties = BTreeMap::new();
        for (key, (shape, description)) in family.flat_map(|table| &table.keys) {
            let mut property = self.shape(shape, named)?;
            // This draft ignores whatever stands beside a reference.
            if property.get("$ref").is_some() {
                property = json!({"allOf": [property]});
            }
            property["description"] = description.as_str().into();
            properties.insert(key, property);
        }
        let one_of: Vec<_> = table.one_of.iter().map(|key| json!({"required": [key]})).collect();
        let parts = [
            ("type", json!("object")),
            ("additionalProperties", json!(false)),
            ("required", json!(table.required)),
            ("oneOf", json!(one_of)),
            ("examples", json!([table.example])),
            ("properties", json!(properties)),
        ];
        let parts = parts.into_iter().filter(|(_, value)| *value != json!([]));
        Ok(parts.map(|(key, value)| (key.to_owned(), value)).collect())
    }

    fn shape<'w>(&self, shape: &'w str, named: &mut Vec<&'w str>) -> Result<Value, String> {
        if let Some(item) = shape.strip_prefix("list ") {
            let item = self.shape(item, named)?;
            return Ok(any_of([item.clone(), json!({"type": "array", "items": item})]));
        } else if let Some(value) = shape.strip_prefix("map ") {
            return Ok(
                json!({"type": "object", "additionalProperties": self.shape(value, named)?}),
            );
        } else if let Some((first, rest)) = shape.split_once(" | ") {
            return Ok(any_of([self.shape(first, named)?, self.shape(rest, named)?]));
        } else if let Some(name) = shape.strip_prefix('@') {
            named.push(name);
            return Ok(json!({"$ref": format!("#/definitions/{name}")}));
        }
        Ok(match shape {
            "any" => json!({}),
            "string" | "boolean" | "number" => json!({"type": shape}),
            "count" => json!({"type": "integer", "minimum": 0}),
            "=PACKS" => json!({"enum": super::pack_names()}),
            "=CHECKS" => json!({"enum": self.builtins.iter().map(|it| it.0).collect::<Vec<_>>()}),
            "=LANGUAGES" => json!({"enum": LANGUAGES.iter().map(|it| it.0).collect::<Vec<_>>()}),
            _ if shape.starts_with('=') => {
                json!({"enum": shape[1..].split(',').collect::<Vec<_>>()})
            }
            _ => range(shape).ok_or_else(|| format!("`{shape}` is no shape"))?,
        })
    }
}

fn any_of(shapes: [Value; 2]) -> Value {
    let flat = |shape: Value| shape["anyOf"].as_array().cloned().unwrap_or(vec![shape]);
    json!({"anyOf": shapes.into_iter().flat_map(flat).collect::<Vec<_>>()})
}

fn range(shape: &str) -> Option<Value> {
    let (low, high) = shape.split_once("..")?;
    let mut range = json!({"type": "integer", "minimum": low.parse::<u64>().ok()?});
    if !high.is_empty() {
        range["maximum"] = high.parse::<u64>().ok()?.into();
    }
    Some(range)
}
