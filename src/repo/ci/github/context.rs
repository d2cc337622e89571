//! What `${{ … }}` stands for in one job.

use std::collections::BTreeMap;

use lazy_regex::regex;
use serde_json::Value as Json;

use super::matrix::Row;
use super::trigger::Event;
use crate::parse::data::{DataFormat, Member, Node};
use crate::repo::ci::expression::{Value, evaluate};
use crate::repo::ci::reader::scalar;
use crate::repo::ci::run::{Filter, Run};
use crate::repo::ci::word::{COMPUTED, ROOT};

/// They change manifests, and write no code.
const DEPENDENCY_BOTS: &str = "dependabot[bot] renovate[bot]";

#[derive(Clone)]
pub(super) struct Context<'a> {
    pub(super) event: Event,
    pub(super) workflow: &'a Node,
    pub(super) job: &'a Node,
    /// The values of the matrix, if they are known.
    pub(super) row: Option<Row>,
    pub(super) inputs: BTreeMap<String, Value>,
    pub(super) is_in_action: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(event: Event, workflow: &'a Node) -> Self {
        Self {
            event,
            workflow,
            job: workflow,
            row: None,
            inputs: BTreeMap::new(),
            is_in_action: false,
        }
    }

    /// `at`, under the `if` and the `continue-on-error` of a job or a step.
    pub(super) fn guard(&self, node: &Node, at: &Run) -> Run {
        let goes_on = node.get("continue-on-error").is_some_and(|value| {
            self.value(value, at).text().is_none_or(|text| !text.is_empty() && text != "false")
        });
        self.condition(node, at)
            .doubted(goes_on.then_some("`continue-on-error` hides its failure. Remove that key"))
    }

    pub(super) fn condition(&self, node: &Node, at: &Run) -> Run {
        let Some(written) = node.get("if").and_then(scalar) else { return at.clone() };
        let inner = whole_expression(&written).unwrap_or(&written);
        self.evaluate(inner, at).guard(&format!("if: {written}"), at)
    }

    pub(super) fn set_variables(&self, node: &Node, at: &mut Run) {
        for member in node.members_at(&["env"]) {
            let value = self.value(&member.node, at).text();
            at.variables.insert(member.key.clone(), value);
        }
    }

    /// What `caller` gives to a workflow or an action that has `declared` its inputs.
    pub(super) fn inputs(
        &self,
        declared: &[Member],
        caller: &Node,
        at: &Run,
    ) -> BTreeMap<String, Value> {
        let defaults = declared.iter().map(|input| (&input.key, input.node.get("default")));
        let given =
            caller.members_at(&["with"]).iter().map(|input| (&input.key, Some(&input.node)));
        let value = |node: Option<&Node>| node.map_or(Value::of(""), |node| self.value(node, at));
        defaults.chain(given).map(|(name, node)| (name.clone(), value(node))).collect()
    }

    pub(super) fn fill(&self, text: &str, at: &Run) -> String {
        let value = |found: &regex::Captures<'_>| {
            self.evaluate(&found[1], at).text().unwrap_or(COMPUTED.to_owned())
        };
        regex!(r"(?s)\$\{\{(.*?)\}\}").replace_all(text, value).into_owned()
    }

    pub(super) fn is_on_windows(&self, at: &Run) -> bool {
        self.runner(at).contains("windows")
    }

    fn runner(&self, at: &Run) -> String {
        let labels: Vec<_> = self.job.texts_at(&["runs-on"]).collect();
        self.fill(&labels.join(" "), at).to_lowercase()
    }

    fn value(&self, node: &Node, at: &Run) -> Value {
        let Some(text) = node.as_str() else { return of_json(&node.to_json()) };
        match whole_expression(text) {
            Some(inner) => self.evaluate(inner, at),
            None => Some(self.fill(text, at))
                .filter(|text| !text.contains(COMPUTED))
                .map_or(Value::Unknown, Value::Text),
        }
    }

    fn evaluate(&self, text: &str, at: &Run) -> Value {
        evaluate(text, &|name| self.value_of(name, at).unwrap_or(Value::Unknown))
    }

    fn value_of(&self, name: &str, at: &Run) -> Option<Value> {
        let is_push = self.event.name == "push";
        Some(match name.split('.').collect::<Vec<_>>()[..] {
            ["success()" | "always()"] => Value::Bool(true),
            ["failure()" | "cancelled()"] => Value::Bool(false),
            ["github", "event_name"] => Value::of(self.event.name),
            ["github", "workspace"] => Value::of(ROOT),
            ["github", "actor"] | ["github", "event", "pull_request", "user", "login"] => {
                Value::Other(DEPENDENCY_BOTS)
            }
            ["github", "event", "pull_request"] => Value::Bool(!is_push),
            ["github", "event", "pull_request", "draft"] if is_push || self.event.sees_ready => {
                Value::Bool(false)
            }
            ["runner", "os"]
                if !self.job.texts_at(&["runs-on"]).any(|label| label.contains("runner.")) =>
            {
                let systems = [
                    ("ubuntu", "Linux"),
                    ("linux", "Linux"),
                    ("windows", "Windows"),
                    ("macos", "macOS"),
                ];
                let runner = self.runner(at);
                Value::of(systems.iter().find(|system| runner.contains(system.0))?.1)
            }
            ["env", name] => Value::Text(at.variables.get(name)?.clone()?),
            ["inputs", name] => self.inputs.get(name)?.clone(),
            ["matrix", first, ref rest @ ..] => {
                let value = self.row.as_ref()?.get(first).unwrap_or(&Json::Null);
                of_json(rest.iter().fold(value, |value, key| &value[*key]))
            }
            ["needs", _, "result"] => Value::of("success"),
            ["needs", job, "outputs", output] => {
                let job = self.workflow.at(&["jobs", job])?;
                let source = whole_expression(job.text_at(&["outputs", output])?)?.trim();
                let (step, output) = source.strip_prefix("steps.")?.split_once(".outputs.")?;
                Value::Changed(paths_filter(job, step, output)?)
            }
            ["steps", step, "outputs", output] => {
                Value::Changed(paths_filter(self.job, step, output)?)
            }
            _ => return None,
        })
    }
}

/// The inside of a text that is one `${{ … }}`.
fn whole_expression(text: &str) -> Option<&str> {
    text.trim().strip_prefix("${{")?.strip_suffix("}}").filter(|inner| !inner.contains("${{"))
}

fn of_json(value: &Json) -> Value {
    match value {
        Json::Null => Value::of(""),
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => Value::Text(number.to_string()),
        Json::String(text) if !text.contains("${{") => Value::of(text),
        _ => Value::Unknown,
    }
}

/// The files for which a step of `dorny/paths-filter` sets this output.
fn paths_filter(job: &Node, step: &str, output: &str) -> Option<Filter> {
    let step =
        job.items_at(&["steps"]).iter().find(|other| other.text_at(&["id"]) == Some(step))?;
    step.text_at(&["uses"])
        .filter(|name| name.starts_with("dorny/paths-filter@") && step.get("if").is_none())?;
    let filters = DataFormat::Yaml.parse(step.text_at(&["with", "filters"])?).ok()?;
    let list = filters.first()?.get(output)?;
    let patterns =
        list.items().iter().flat_map(Node::strings).map(|item| item.0).chain(list.as_str());
    let read = |pattern: &str| {
        let filter = Filter::of_globs("", [pattern.trim_start_matches('!')].into_iter());
        if pattern.starts_with('!') { filter.inverted() } else { filter }
    };
    let filters: Vec<_> = patterns.map(read).collect();
    let needs_all = step.text_at(&["with", "predicate-quantifier"]) == Some("every");
    Some(Filter::new(&format!("the paths filter `{output}`"), move |file| {
        let mut held = filters.iter().map(|filter| filter.holds(file));
        if needs_all { held.all(|holds| holds) } else { held.any(|holds| holds) }
    }))
}
