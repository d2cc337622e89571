//! The YAML of any CI system, and of pre-commit.

use super::search::Search;
use super::step::Mention;
use crate::parse::data::{DataFormat, Node, Value};
use crate::parse::shell;
use crate::source::path;

const SCRIPT_KEYS: &[&str] =
    &["run", "script", "before_script", "command", "commands", "cmd", "bash", "sh"];
const MAY_FAIL_KEYS: &[&str] =
    &["continue-on-error", "continueOnError", "allow_failure", "soft_fail"];
const CONDITION_KEYS: &[&str] = &["if", "when", "rules", "only", "except", "condition"];
/// The events on which a workflow can keep a change out.
const GATING_EVENTS: &[&str] =
    &["pull_request", "pull_request_target", "push", "merge_group", "workflow_call"];
const HOOK_ACTIONS: &[&str] = &["pre-commit/action", "j178/prek-action"];
const HOOK_FILE: &str = ".pre-commit-config.yaml";

impl Search<'_> {
    pub(super) fn workflow(&mut self, file: &str, at: &Mention) {
        for document in self.documents(file, DataFormat::Yaml, at) {
            let mut at = at.clone();
            if let Some(on) = document.get("on") {
                let names = on.members().iter().map(|member| member.key.as_str());
                let mut names = names.chain(strings(on));
                at.may_fail |= !names.any(|name| GATING_EVENTS.contains(&name));
                let event = on.get("pull_request").or(on.get("push"));
                at.filter = event.map(path_filter).unwrap_or_default();
                let filters = GATING_EVENTS.iter().filter_map(|event| on.get(event));
                at.conditions.extend(
                    filters
                        .filter(|filter| !filter.members().is_empty())
                        .map(|filter| filter.to_json().to_string()),
                );
            }
            self.node(&document, &at);
        }
    }

    fn node(&mut self, node: &Node, at: &Mention) {
        node.items().iter().for_each(|item| self.node(item, at));
        if node.members().is_empty() {
            return;
        }
        let mut at = at.clone();
        let is_off = |value: &Node| {
            let text = value.as_str().map(|text| text.trim_matches(['$', '{', '}', ' ']));
            value.value == Value::Bool(false) || text == Some("false")
        };
        at.may_fail |=
            MAY_FAIL_KEYS.iter().filter_map(|key| node.get(key)).any(|value| !is_off(value))
                || node.get("if").is_some_and(is_off)
                || matches!(node.get("when").and_then(Node::as_str), Some("manual" | "never"));
        let conditions = CONDITION_KEYS.iter().filter_map(|key| node.get(key));
        at.conditions.extend(conditions.map(|condition| condition.to_json().to_string()));
        let environment =
            ["env", "variables", "environment"].iter().filter_map(|key| node.get(key));
        let environment: String =
            environment.map(|variables| variables.to_json().to_string()).collect();
        at.is_strict |= self.program.is_strict_with(&environment);
        let holders = [
            node.get("defaults").and_then(|defaults| defaults.get("run")),
            node.get("with"),
            Some(node),
        ];
        for folder in
            holders.iter().flatten().filter_map(|holder| holder.get("working-directory")?.as_str())
        {
            let folder =
                path::join("", folder).filter(|folder| !self.repo.tree.below(folder).is_empty());
            at.folder = folder.unwrap_or_default();
        }
        if let Some(action) = node.get("uses").and_then(Node::as_str) {
            self.action(action, node.get("with"), &at);
        }
        for member in node.members() {
            if SCRIPT_KEYS.contains(&member.key.as_str()) {
                self.script(&strings(&member.node).collect::<Vec<_>>().join("\n"), &at);
            }
            self.node(&member.node, &at);
        }
    }

    fn action(&mut self, action: &str, inputs: Option<&Node>, at: &Mention) {
        let name = action.split('@').next().unwrap_or(action);
        let input = |key| inputs.and_then(|inputs| inputs.get(key)?.as_str()).unwrap_or_default();
        if self.program.actions.iter().any(|action| action.eq_ignore_ascii_case(name)) {
            let mut at = at.clone();
            at.conditions.extend(inputs.map(|inputs| inputs.to_json().to_string()));
            self.record(&at, words(&format!("{} {}", input("args"), input("src"))));
        } else if HOOK_ACTIONS.contains(&name) {
            self.hooks(at);
        } else if let Some(folder) = name.strip_prefix("./") {
            for file in
                ["action.yml", "action.yaml"].iter().filter_map(|name| path::join(folder, name))
            {
                self.follow(file.clone(), at, |search| search.workflow(&file, at));
            }
        }
    }

    pub(super) fn hooks(&mut self, at: &Mention) {
        let documents = self.documents(HOOK_FILE, DataFormat::Yaml, at);
        let Some(config) = documents.first() else { return };
        for source in config.get("repos").map_or(&[][..], Node::items) {
            for hook in source.get("hooks").map_or(&[][..], Node::items) {
                let mut at = at.clone();
                let limits = [config, source, hook].into_iter().flat_map(|holder| {
                    ["rev", "files", "exclude", "stages"]
                        .into_iter()
                        .filter_map(|key| holder.get(key))
                });
                at.conditions.extend(limits.map(|limit| limit.to_json().to_string()));
                at.may_fail |=
                    hook.get("stages").is_some_and(|stages| strings(stages).eq(["manual"]));
                let args: Vec<_> = hook.get("args").into_iter().flat_map(strings).collect();
                let text = |key| hook.get(key).and_then(Node::as_str);
                if let Some(entry) = text("entry") {
                    let line = format!("{entry} {}", args.join(" "));
                    self.follow(HOOK_FILE.to_owned(), &at, |search| search.script(&line, &at));
                } else if self.program.hooks.iter().any(|id| Some(id.as_str()) == text("id")) {
                    self.record(&at, args.into_iter().map(str::to_owned).collect());
                }
            }
        }
    }
}

fn path_filter(event: &Node) -> Vec<String> {
    let globs =
        |key| event.get(key).into_iter().flat_map(strings).map(|glob| glob.replace("**.", "**/*."));
    let anchored = |glob: String| match glob.strip_prefix('!') {
        Some(rest) => format!("!/{rest}"),
        None => format!("/{glob}"),
    };
    let ignored: Vec<_> = globs("paths-ignore").map(|glob| format!("!/{glob}")).collect();
    let all = (!ignored.is_empty()).then(|| "**".to_owned());
    globs("paths").map(anchored).chain(all).chain(ignored).collect()
}

/// A string, or the strings of a list.
fn strings(node: &Node) -> impl Iterator<Item = &str> {
    node.strings().map(|item| item.0)
}

fn words(line: &str) -> Vec<String> {
    shell::commands(line, 0).into_iter().flatten().map(|word| word.text).collect()
}
