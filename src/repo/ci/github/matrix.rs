//! The jobs that a GitHub matrix stands for.

use serde_json::{Map, Value};

use crate::parse::data::Node;

const MAX_JOBS: usize = 64;

pub(super) type Row = Map<String, Value>;

/// The values of each job, or of the first so many. `None` if the matrix is computed.
pub(super) fn rows(matrix: &Node) -> Option<Vec<Row>> {
    let Value::Object(mut axes) = matrix.to_json() else { return None };
    let mut entries = |key: &str| match axes.remove(key) {
        None => Some(Vec::new()),
        Some(Value::Array(items)) => items.iter().map(|item| item.as_object().cloned()).collect(),
        Some(_) => None,
    };
    let (included, excluded) = (entries("include")?, entries("exclude")?);
    let mut rows = if axes.is_empty() { Vec::new() } else { vec![Row::new()] };
    for (name, values) in &axes {
        let values = values.as_array()?;
        let with = |row: &Row, value: &Value| {
            row.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        let product = rows.iter().flat_map(|row| values.iter().map(|value| with(row, value)));
        rows = product.take(MAX_JOBS).collect();
    }
    let holds = |row: &Row, (name, value): (&String, &Value)| row.get(name) == Some(value);
    rows.retain(|row| !excluded.iter().any(|entry| entry.iter().all(|pair| holds(row, pair))));
    let mut added = Vec::new();
    for entry in included {
        let fits =
            |row: &Row| entry.iter().all(|pair| !axes.contains_key(pair.0) || holds(row, pair));
        if !rows.iter().any(fits) {
            added.push(entry.clone());
        }
        rows.iter_mut().filter(|row| fits(row)).for_each(|row| row.extend(entry.clone()));
    }
    rows.extend(added);
    rows.truncate(MAX_JOBS);
    Some(rows)
}
