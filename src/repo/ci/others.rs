//! Other CI systems. Their steps block where all the keys around them are plain ones.

use super::reader::{Reader, plain_variables, unknown_key};
use super::run::{Filter, Run};
use super::shell::Shell;
use super::word::Word;
use crate::parse::data::{DataFormat, Node};
use crate::source::Source;
use crate::source::words::is_listed;

const HOLDERS: &str = "stages jobs steps step parallel";
const SCRIPTS: &str = "script bash run command commands";
const FOLDERS: &str = "working_directory workingDirectory";
/// What says nothing of when a step runs, or of what its failure does.
const PLAIN: &str = "name displayName label key id kind type stage job image docker machine pool \
    executor resource_class agents language os dist python node_js go rust cache caches services \
    size artifacts artifact_paths env environment variables install before_install before_script \
    after_script after_success after-script timeout_in_minutes timeoutInMinutes max-time \
    no_output_timeout depends_on dependsOn when trigger pr";

impl Reader<'_> {
    pub(super) fn other_system(&mut self, file: &str) {
        if DataFormat::of(file) != Some(DataFormat::Yaml) || file.starts_with(".gitlab/") {
            return;
        }
        let Some((source, document)) = self.document(file, DataFormat::Yaml) else { return };
        let at = Run { file: file.to_owned(), ..Run::default() };
        let roots: Vec<_> = if file == ".circleci/config.yml" {
            let jobs = document.members_at(&["jobs"]).iter();
            let doubt = "no workflow runs its job for every push. List it without filters";
            jobs.map(|job| (&job.node, (!is_in_workflow(&document, &job.key)).then_some(doubt)))
                .collect()
        } else if file == "bitbucket-pipelines.yml" {
            let keys: [&[&str]; 2] =
                [&["pipelines", "default"], &["pipelines", "pull-requests", "**"]];
            keys.iter().filter_map(|keys| Some((document.at(keys)?, None))).collect()
        } else {
            let is_entry = is_listed(
                "azure-pipelines.yml .travis.yml .drone.yml .woodpecker.yml .buildkite/pipeline.yml",
                &file.replace(".yaml", ".yml"),
            ) || file.starts_with(".woodpecker/");
            vec![(
                &document,
                (!is_entry)
                    .then_some("what starts this file is not known. Run it from the main pipeline"),
            )]
        };
        for (root, doubt) in roots {
            self.start_job();
            self.plain_steps(root, &source, &at.doubted(doubt));
        }
    }

    fn plain_steps(&mut self, node: &Node, source: &Source, at: &Run) {
        node.items().iter().for_each(|item| self.plain_steps(item, source, at));
        if node.members().is_empty() {
            return;
        }
        let is_limited = !self.starts_for_every_change(node);
        let mut at = at.doubted(unknown_key(node, &[HOLDERS, SCRIPTS, FOLDERS, PLAIN])).doubted(
            is_limited.then_some(
                "not every change is known to start it. Remove its `when`, `trigger` or `pr`",
            ),
        );
        at.variables.extend(
            ["env", "environment", "variables"]
                .iter()
                .flat_map(|key| plain_variables(node.get(key))),
        );
        // CircleCI's jobs name the place of the checkout itself.
        let folders = FOLDERS
            .split(' ')
            .filter_map(|key| node.text_at(&[key]))
            .filter(|_| node.get("steps").is_none());
        at = folders.fold(at, |at, folder| at.moved_to(&Word::plain(folder)));
        for member in node.members().iter().filter(|member| !is_listed(PLAIN, &member.key)) {
            let lines: Vec<_> = member.node.strings().map(|line| line.0).collect();
            if is_listed(SCRIPTS, &member.key) && !lines.is_empty() {
                let at = Run { line: source.position(member.key_span.start).line, ..at.clone() };
                let shell = Shell::new(!at.file.contains("azure"), at.file.contains("circleci"));
                self.script(&lines.join("\n"), shell, &at);
            } else {
                self.plain_steps(&member.node, source, &at);
            }
        }
    }

    fn starts_for_every_change(&self, node: &Node) -> bool {
        let is_plain = |when: &Node| {
            when.members().len() == 1
                && when.texts_at(&["event"]).any(|event| is_listed("pull_request push", event))
        };
        let holds = |when: &Node| is_plain(when) || when.items().iter().any(is_plain);
        let takes_pulls = |pr: &Node| {
            let names =
                pr.at(&["branches", "include"]).filter(|_| pr.members().len() == 1).unwrap_or(pr);
            let names = Filter::of_globs("", names.strings().map(|name| name.0));
            self.program.default_branch.is_none_or(|branch| names.holds(branch))
        };
        // Azure's `trigger` is about pushes alone, and Drone's is a table of events.
        let is_azure = |trigger: &Node| {
            trigger.get("event").is_none()
                && trigger.get("branch").is_none()
                && trigger.get("ref").is_none()
        };
        node.get("when").is_none_or(holds)
            && node.get("pr").is_none_or(takes_pulls)
            && node.get("trigger").is_none_or(|trigger| {
                holds(trigger) || is_azure(trigger) && node.get("kind").is_none()
            })
    }
}

/// Whether CircleCI runs this job for every push.
fn is_in_workflow(config: &Node, job: &str) -> bool {
    let lists = |item: &Node| {
        item.as_str() == Some(job)
            || item
                .get(job)
                .is_some_and(|keys| unknown_key(keys, &["name context matrix"]).is_none())
    };
    let mut workflows = config.members_at(&["workflows"]).iter().map(|member| &member.node);
    config.get("workflows").is_none() && job == "build"
        || workflows.any(|workflow| {
            workflow.members().len() == 1 && workflow.items_at(&["jobs"]).iter().any(lists)
        })
}
