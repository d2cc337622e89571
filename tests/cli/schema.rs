//! Holds the JSON Schemas to the loader, by asking the loader about every key of every table.

use std::collections::{BTreeSet, VecDeque};

use serde_json::{Value, json};

use crate::project::{Project, assert_current};

/// No key or value is spelt anything like it, so the loader answers with all that it would take.
const PROBE: &str = "qqqqqqqqqq";
const HELP: &str = "the loader and src/rule/schema/outline.toml disagree";

/// A file to load, and what the loader must say to it.
struct Probe {
    place: String,
    document: Value,
    expected: Expected,
}

#[derive(Debug, PartialEq)]
enum Expected {
    Choices(BTreeSet<String>),
    /// No complaint that holds these words.
    Silence(String),
    Refusal,
}

fn schema(file: &str) -> Value {
    let run = Project::plain().run(&["schema", file]).exits(0);
    assert_current(&format!("packaging/schemas/{file}.schema.json"), &run.stdout);
    run.json()
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item.as_str().unwrap().to_owned()).collect()
}

/// The forms that a value may take, other than lists.
fn forms(shape: &Value) -> Vec<&Value> {
    let parts = shape["anyOf"].as_array().or(shape["allOf"].as_array());
    parts.map_or(vec![shape], |parts| parts.iter().collect())
}

/// `document`, with `value` at `pointer`. The keys that `table` does not allow beside it are dropped.
fn with(document: &Value, (pointer, table): (&str, &Value), key: &str, value: Value) -> Value {
    let mut document = document.clone();
    let object = document.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
    let rivals: Vec<_> = table["oneOf"]
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|choice| strings(&choice["required"]))
        .collect();
    if rivals.iter().any(|rival| rival == key) {
        object.retain(|own, _| !rivals.contains(own));
    }
    object.insert(key.to_owned(), value);
    document
}

/// Visits each table once, at the shallowest place where it can stand.
fn probes(schema: &Value) -> Vec<Probe> {
    let mut tables = VecDeque::from([(String::new(), schema, schema["examples"][0].clone())]);
    let (mut probes, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some((pointer, table, document)) = tables.pop_front() {
        let set = |key: &str, value| with(&document, (&pointer, table), key, value);
        let mut ask = |key: &str, document, expected| {
            probes.push(Probe { place: format!("{pointer}/{key}"), document, expected })
        };
        let properties = table["properties"].as_object().unwrap();
        ask("", set(PROBE, json!(1)), Expected::Choices(properties.keys().cloned().collect()));
        for key in strings(&table["required"]) {
            let mut without = document.clone();
            without.pointer_mut(&pointer).unwrap().as_object_mut().unwrap().remove(&key);
            ask(&key, without, Expected::Refusal);
        }
        for (key, shape) in properties {
            let mut holds_table = false;
            for form in forms(shape) {
                let is_map = form["additionalProperties"].is_object();
                let inner = if is_map { forms(&form["additionalProperties"]) } else { vec![form] };
                for name in inner.iter().filter_map(|form| form["$ref"].as_str()) {
                    let table = schema.pointer(&name[1..]).unwrap();
                    let example = table["examples"][0].clone();
                    // A map's key must name something: a rule, in the config.
                    let (value, step) =
                        if is_map { (json!({"*": example}), "/*") } else { (example, "") };
                    tables.extend(
                        seen.insert(name)
                            .then(|| (format!("{pointer}/{key}{step}"), table, set(key, value))),
                    );
                    holds_table = true;
                }
                let sample = match form["type"].as_str() {
                    Some("string") => json!("a"),
                    Some("boolean") => json!(true),
                    Some("integer") => json!(1),
                    Some("number") => json!(1.5),
                    Some("array") => json!([]),
                    _ if form["enum"].is_array() => {
                        ask(
                            key,
                            set(key, json!(PROBE)),
                            Expected::Choices(strings(&form["enum"]).into_iter().collect()),
                        );
                        continue;
                    }
                    _ => continue,
                };
                ask(key, set(key, sample), Expected::Silence(format!("`{key}` must be")));
            }
            if !holds_table {
                ask(key, set(key, json!({PROBE: 1})), Expected::Silence("unknown key".to_owned()));
            }
        }
    }
    assert_eq!(seen.len(), schema["definitions"].as_object().unwrap().len());
    probes
}

impl Probe {
    fn text(&self) -> String {
        toml::to_string(&self.document).unwrap()
    }

    /// `errors` are the loader's messages about this file.
    fn judge(&self, errors: &[&str]) -> Option<String> {
        let unwrap = |error: &&str| {
            error.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
        };
        let errors: Vec<_> = errors.iter().map(unwrap).collect();
        let choices = |error: &String| {
            let list = error
                .split_once("Use one of: ")
                .filter(|parts| parts.0.contains(PROBE))?
                .1
                .split_once('.')?
                .0;
            Some(Expected::Choices(list.split(", ").map(str::to_owned).collect()))
        };
        let holds = match &self.expected {
            Expected::Choices(_) => {
                errors.iter().find_map(choices).as_ref() == Some(&self.expected)
            }
            Expected::Silence(words) => errors.iter().all(|error| !error.contains(words)),
            Expected::Refusal => !errors.is_empty(),
        };
        (!holds).then(|| {
            format!("{}: expected {:?}, and the loader says {errors:#?}", self.place, self.expected)
        })
    }
}

fn errors(project: &Project) -> String {
    project.run(&["rules"]).stderr
}

#[test]
fn the_schema_of_rule_files_is_the_loaders() {
    let (project, probes) = (Project::plain(), probes(&schema("rule")));
    probes
        .iter()
        .enumerate()
        .for_each(|(index, probe)| _ = project.rule(&format!("p{index}"), &probe.text()));
    let all = errors(&project);
    let judge = |(index, probe): (usize, &Probe)| {
        let own: Vec<_> =
            all.split('×').filter(|report| report.contains(&format!("/p{index}.toml"))).collect();
        probe.judge(&own)
    };
    let faults: Vec<_> = probes.iter().enumerate().filter_map(judge).collect();
    assert!(probes.len() > 300 && faults.is_empty(), "{HELP}:\n{}", faults.join("\n"));
}

#[test]
fn the_schema_of_the_config_is_the_loaders() {
    let (project, probes) = (Project::plain(), probes(&schema("config")));
    let judge = |probe: &Probe| {
        let all = errors(project.write("goldsweep.toml", probe.text()));
        probe.judge(&all.split('×').skip(1).collect::<Vec<_>>())
    };
    let faults: Vec<_> = probes.iter().filter_map(judge).collect();
    assert!(probes.len() > 50 && faults.is_empty(), "{HELP}:\n{}", faults.join("\n"));
}
