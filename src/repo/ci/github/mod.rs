//! The workflows of GitHub, Gitea and Forgejo: jobs, steps and actions.

mod context;
mod matrix;
mod trigger;

use std::collections::BTreeMap;

use lazy_regex::regex;

use self::context::Context;
use super::expression::Value;
use super::reader::{Reader, scalar, unknown_key};
use super::run::{Action, Run};
use super::shell::Shell;
use super::word::Word;
use crate::parse::data::{DataFormat, Node};
use crate::source::words::is_listed;
use crate::source::{Source, path};

const JOB_KEYS: &str = "name runs-on needs if steps strategy env defaults permissions concurrency \
    outputs timeout-minutes continue-on-error container services uses with secrets environment";
const STEP_KEYS: &str =
    "id name if run uses with env shell working-directory timeout-minutes continue-on-error";
const MAX_NEEDS_DEPTH: usize = 6;

impl Reader<'_> {
    pub(super) fn github(&mut self, file: &str) {
        let Some((source, workflow)) = self.document(file, DataFormat::Yaml) else { return };
        for (event, at) in trigger::events(workflow.get("on"), self.program.default_branch) {
            self.jobs(&Context::new(event, &workflow), (file, &source), &at);
        }
    }

    fn jobs(&mut self, outer: &Context<'_>, file: (&str, &Source), at: &Run) {
        for job in outer.workflow.members_at(&["jobs"]).iter().map(|member| &member.node) {
            let is_varied = || job.to_json().to_string().contains("matrix.");
            let rows =
                job.at(&["strategy", "matrix"]).filter(|_| is_varied()).and_then(matrix::rows);
            for row in rows.map_or(vec![None], |rows| rows.into_iter().map(Some).collect()) {
                self.start_job();
                self.job.is_at_base = outer.event.name == trigger::IN_BASE;
                self.job(&Context { job, row, ..outer.clone() }, file, at);
            }
        }
    }

    fn job(&mut self, context: &Context<'_>, file: (&str, &Source), at: &Run) {
        let job = context.job;
        let mut at = context.guard(job, &at.doubted(unknown_key(job, &[JOB_KEYS])));
        let mut awaiting = vec![job];
        // A job is skipped with those that it needs, unless its own condition says otherwise.
        for _ in 0..MAX_NEEDS_DEPTH {
            let outlives = |job: &Node| {
                job.text_at(&["if"])
                    .is_some_and(|text| regex!(r"always\(|cancelled\(").is_match(text))
            };
            let names = awaiting
                .iter()
                .filter(|job| !outlives(job))
                .flat_map(|job| job.texts_at(&["needs"]));
            let names: std::collections::BTreeSet<_> = names.collect();
            awaiting =
                names.into_iter().filter_map(|name| context.workflow.at(&["jobs", name])).collect();
            at = awaiting.iter().fold(at, |at, needed| context.condition(needed, &at));
        }
        if let Some(called) = job.text_at(&["uses"]).and_then(|name| name.strip_prefix("./")) {
            let Some((source, workflow)) = self.document(called, DataFormat::Yaml) else { return };
            let inputs =
                context.inputs(workflow.members_at(&["on", "workflow_call", "inputs"]), job, &at);
            let inner = Context { inputs, ..Context::new(context.event, &workflow) };
            return self.follow(called.to_owned(), &at, |reader| {
                reader.jobs(&inner, (called, &source), &at)
            });
        }
        context.set_variables(context.workflow, &mut at);
        context.set_variables(job, &mut at);
        for step in job.items_at(&["steps"]) {
            self.step(context, step, file, &at);
        }
    }

    fn step(
        &mut self,
        context: &Context<'_>,
        step: &Node,
        (file, source): (&str, &Source),
        at: &Run,
    ) {
        let Some(key) = step.members().iter().find(|member| is_listed("run uses", &member.key))
        else {
            return;
        };
        let mut at = at.doubted(unknown_key(step, &[STEP_KEYS]));
        (at.file, at.line) = (file.to_owned(), source.position(key.key_span.start).line);
        at.variables.extend(self.job.exported.clone());
        context.set_variables(step, &mut at);
        let (at, text) = (context.guard(step, &at), key.node.as_str().unwrap_or_default());
        if key.key == "uses" {
            return self.action(context, step, text.split('@').next().unwrap_or(text), &at);
        }
        let setting = |key: &str| {
            let defaults =
                [context.job, context.workflow].into_iter().filter(|_| !context.is_in_action);
            let mut defaults = defaults.filter_map(|node| node.text_at(&["defaults", "run", key]));
            step.text_at(&[key]).or_else(|| defaults.next()).map(|text| context.fill(text, &at))
        };
        let shell = match setting("shell").as_deref() {
            None if context.is_on_windows(&at) => Shell::default(),
            None | Some("sh") => Shell::new(true, false),
            Some("bash") => Shell::new(true, true),
            // Here, too, the last command's status counts.
            Some("pwsh" | "powershell" | "cmd") => Shell::default(),
            Some(custom) if regex!(r"^(\S*/)?(ba)?sh ").is_match(custom) => {
                let mut shell = Shell::default();
                shell.set(custom.split_whitespace());
                shell
            }
            Some(_) => return,
        };
        let folder = setting("working-directory").unwrap_or_default();
        self.script(&context.fill(text, &at), shell, &at.moved_to(&Word::plain(&folder)));
    }

    fn action(&mut self, context: &Context<'_>, step: &Node, name: &str, at: &Run) {
        let given = step.members_at(&["with"]).iter();
        let given: BTreeMap<_, _> = given
            .map(|input| {
                (input.key.as_str(), context.fill(&scalar(&input.node).unwrap_or_default(), at))
            })
            .collect();
        let is_it =
            |action: &&Action| action.uses.iter().any(|known| known.eq_ignore_ascii_case(name));
        if let Some(action) = self.program.actions.iter().find(is_it) {
            self.own_action(action, &given, at);
        } else if is_listed("pre-commit/action j178/prek-action", name) {
            let extra = given.get("extra_args").or(given.get("extra-args"));
            let line = format!("pre-commit run {}", extra.map_or("--all-files", String::as_str));
            if given.get("install-only").is_none_or(|only| only == "false") {
                self.script(&line, Shell::default(), at);
            }
        } else if name == "actions/checkout" {
            let is_head = |text: &str| {
                regex!(
                    r"^\$\{\{ *github\.(sha|ref|head_ref|event\.pull_request\.head\.(sha|ref))\b"
                )
                .is_match(text)
            };
            let is_elsewhere = given.contains_key("repository") && given.contains_key("path");
            let is_other = given.contains_key("sparse-checkout")
                || step
                    .text_at(&["with", "ref"])
                    .is_some_and(|text| !is_head(text) && !is_of_pull_request(step));
            if context.event.name == trigger::IN_BASE && !given.contains_key("path") {
                self.job.is_at_base = !is_of_pull_request(step) || at.doubt.is_some();
            }
            if is_other && !is_elsewhere {
                self.spoil("may check out other files than those of the change", at);
            }
        } else if let Some(folder) =
            name.strip_prefix("./").and_then(|folder| path::join("", folder))
            && let Some(file) = self.file_among(&folder, "action.yml action.yaml")
            && let Some((source, action)) = self.document(&file, DataFormat::Yaml)
        {
            let mut inputs = context.inputs(action.members_at(&["inputs"]), step, at);
            // An action's inputs are all text.
            inputs
                .values_mut()
                .for_each(|value| *value = value.text().map_or(Value::Unknown, Value::Text));
            let inner = Context { inputs, is_in_action: true, ..context.clone() };
            self.follow(file.clone(), at, |reader| {
                for step in action.items_at(&["runs", "steps"]) {
                    reader.step(&inner, step, (&file, &source), at);
                }
            });
        }
    }

    fn own_action(&mut self, action: &Action, given: &BTreeMap<&str, String>, at: &Run) {
        let pairs: Vec<_> =
            given.iter().map(|(name, value)| (*name, format!("{name}={value}"))).collect();
        let is_known = |(name, pair): &&(&str, String)| {
            action.inputs.iter().any(|input| input.0 == *name)
                || action
                    .harmless
                    .iter()
                    .chain(&action.needs)
                    .any(|known| known == name || known == pair)
        };
        let lacking =
            action.needs.iter().find(|needed| pairs.iter().all(|pair| pair.1 != **needed));
        let lacking = lacking.map(|pair| {
            format!("its action does not fail every change. Set `{}`", pair.replace('=', ": "))
        });
        let unknown = pairs.iter().find(|pair| !is_known(pair)).map(|(_, pair)| {
            format!(
                "with `{}` its action is not known to fail every change. Remove that input",
                pair.replacen('=', ": ", 1)
            )
        });
        let line = action.inputs.iter().fold(action.run.clone(), |line, (name, default)| {
            let value = given.get(name.as_str()).unwrap_or(default);
            line.replace(&format!("{{{name}}}"), &value.replace('\n', " "))
        });
        self.script(&line, Shell::default(), &at.doubted(lacking.or(unknown)));
    }
}

/// Whether a step of `actions/checkout` asks for the pull request's own files, also of a fork.
fn is_of_pull_request(step: &Node) -> bool {
    let input = |name| step.text_at(&["with", name]).unwrap_or_default().replace(' ', "");
    let is_commit = regex!(
        r"(?x)^\$\{\{github\.event\.pull_request\.head\.sha(\|\|[\w.]+)?\}\}$
        | ^refs/pull/\$\{\{github\.event\.(pull_request\.)?number\}\}/(head|merge)$"
    );
    let is_branch =
        regex!(r"^\$\{\{github\.(head_ref|event\.pull_request\.head\.ref)(\|\|[\w.]+)?\}\}$");
    let is_fork =
        input("repository").starts_with("${{github.event.pull_request.head.repo.full_name");
    is_commit.is_match(&input("ref")) || is_branch.is_match(&input("ref")) && is_fork
}
