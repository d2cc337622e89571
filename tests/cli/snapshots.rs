//! What each command prints, on `fixtures/shop`. `GOLDSWEEP_UPDATE=1` rewrites the snapshots.
#![cfg(unix)]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::forges::{FakeGithub, Hosted};
use crate::lsp::client::Editor;
use crate::manual::all_help;
use crate::project::{NO_OLD, Project, Run};
use crate::stored::commit;

const FORMATS: &str = "terminal compact json sarif github gitlab junit markdown agent";
/// What differs from run to run, or an editor may strip, and what stands for it.
const REDACTIONS: &[(&str, &str)] =
    &[(r"\b([a-z])-[0-9a-f]{12}\b", "$1-[id]"), (r"(?m)[ \t]+$", "")];

/// Commands and their output, as a terminal would show them.
struct Transcript<'a> {
    project: &'a Project,
    text: String,
}

impl<'a> Transcript<'a> {
    fn of(project: &'a Project) -> Self {
        Self { project, text: String::new() }
    }

    /// Runs `line`, whose words may be in single quotes.
    fn run(&mut self, line: &str) -> Run {
        let words = Regex::new("'[^']*'|[^ ]+").unwrap();
        let args = words.find_iter(line).map(|word| word.as_str().trim_matches('\''));
        self.record(line, self.project.command().args(args))
    }

    fn record(&mut self, line: &str, command: &mut Command) -> Run {
        let run = Run::of(command);
        self.text += &format!("$ goldsweep {line}\n{}", run.stdout);
        if !run.stderr.is_empty() {
            self.text += &format!("[stderr]\n{}", run.stderr);
        }
        self.text += &format!("[exit {}]\n\n", run.code);
        run
    }

    fn assert(&self, name: &str) {
        let scratch = self.project.outside("");
        let mut text = self.text.replace(scratch.to_str().unwrap(), "[scratch]/");
        text = text.replace(env!("CARGO_PKG_VERSION"), "[version]");
        for (pattern, mark) in REDACTIONS {
            text = Regex::new(pattern).unwrap().replace_all(&text, *mark).into_owned();
        }
        if std::env::var_os("GOLDSWEEP_UPDATE").is_some() {
            let file = in_checkout(&format!("tests/cli/snapshots/{name}.snap"));
            let header = "---\nsource: tests/cli/snapshots.rs\n---";
            std::fs::write(file, format!("{header}\n{}\n", text.trim_end())).unwrap();
        }
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, text);
        });
    }
}

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn stock(project: &Project) {
    commit(project.copy_in(&in_checkout("fixtures/shop")), "Open the shop");
}

fn shop() -> Project {
    let project = Project::new();
    stock(&project);
    project
}

/// The shop with every built-in rule on, and a rule that another covers.
fn shop_with_redundant_rule() -> Project {
    let project = shop();
    let rule = "message = 'Do not log cards.'\nfiles = ['src/**']\n\
        syntax = { language = 'typescript', rule.pattern = 'console.log($A, card)' }";
    commit(project.write("goldsweep.toml", "").rule("no-card-log", rule), "Guard the cards");
    project
}

/// The shop after a commit that corrects two of three calls.
fn shop_with_correction() -> Project {
    let project = shop();
    for name in ["cart", "order", "refund"] {
        project.write(format!("src/{name}.ts"), format!("fetchJson(\"/{name}\");\n"));
    }
    commit(project.write("goldsweep.toml", ""), "Load the data");
    for name in ["cart", "order"] {
        project.write(format!("src/{name}.ts"), format!("api.get(\"/{name}\");\n"));
        commit(&project, "Use api.get instead of fetchJson");
    }
    project
}

fn snapshot(name: &str, project: &Project, lines: &[&str]) {
    let mut transcript = Transcript::of(project);
    lines.iter().for_each(|line| _ = transcript.run(line));
    transcript.assert(name);
}

#[test]
fn every_command_is_in_a_snapshot() {
    let files = in_checkout("tests/cli/snapshots").read_dir().unwrap();
    let all: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    for (command, _) in all_help() {
        assert!(all.contains(&format!("$ goldsweep {command}")), "`{command}` has no snapshot");
    }
}

#[test]
fn help_and_refusals() {
    let lines = ["--help", "chekc", "check --select no-consol", "check absent.ts"];
    snapshot("help", &shop(), &lines);
    let project = shop();
    project.rule("no-console", "message = 'm'\nseverty = 'note'\ntext.regex = '('\n");
    snapshot("faulty-rule", &project, &["check"]);
}

#[test]
fn check() {
    let project = shop();
    for format in FORMATS.split(' ') {
        let line = format!("check --format {format} --no-cache");
        snapshot(&format!("check-{format}"), &project, &[&line]);
    }
    let project = shop_with_redundant_rule();
    project.write("goldsweep.toml", "ignore = ['no-console']\n");
    snapshot("check-since", &project, &["check --since HEAD --no-cache"]);
}

#[test]
fn init() {
    let project = Project::new();
    commit(project.write("app.py", "breakpoint()\n"), "Start");
    snapshot("init", &project, &["init --yes", "init --yes"]);
}

#[test]
fn baseline() {
    snapshot("baseline", &shop(), &["baseline", "check --no-cache", "baseline --prune"]);
}

#[test]
fn fix() {
    let lines = ["fix --review --diff --no-cache", "fix --review --select no-console --no-cache"];
    snapshot("fix", &shop(), &lines);
}

#[test]
fn sweep() {
    snapshot("sweep", &shop(), &["sweep --out ../out"]);
}

#[test]
fn publish_and_pull() {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    stock(&forge.person);
    forge.person.git(&["push", "-q", &forge.remote(), "main"]);
    let mut transcript = Transcript::of(&forge.person);
    for line in ["sweep --publish", "feedback pull --since 2026-01-01"] {
        let args: Vec<_> = line.split(' ').collect();
        transcript.record(line, &mut forge.command(&forge.person, &args));
    }
    for thread in &fake.state().threads {
        let [title, body] = ["title", "body"].map(|key| thread[key].as_str().unwrap());
        let (prose, _memory) = body.rsplit_once("<!-- goldsweep ").unwrap();
        transcript.text += &format!("[#{}: {title}]\n{prose}", thread["number"]);
    }
    transcript.assert("publish");
}

#[test]
fn audit_and_retire() {
    snapshot("audit", &shop_with_redundant_rule(), &["audit --no-cache"]);
    let lines = ["retire no-card-log --today 2027-01-02", "retire no-console"];
    snapshot("retire", &shop_with_redundant_rule(), &lines);
}

#[test]
fn rule_commands() {
    let project = shop();
    snapshot("rules", &project, &["rules", "rules --all"]);
    snapshot("explain", &project, &["explain no-console", "explain ai/dead-link"]);
    snapshot("new", &project, &["new no-print --language python", "new no-print"]);
    project.rule("no-old", &NO_OLD.replace("good = [\"fresh", "good = [\"old"));
    snapshot("test", &project, &["test --select no-console", "test --select no-old"]);
}

#[test]
fn packs() {
    let (project, pack) = (shop(), Project::new());
    commit(pack.rule("no-old", NO_OLD), "Share a rule");
    pack.git(&["tag", "v1"]);
    commit(pack.rule("no-old", &format!("severity = 'warning'{NO_OLD}")), "Relax it");
    std::fs::rename(pack.root(), project.outside("principles")).unwrap();
    project.write("goldsweep.toml", "").write("src/old.ts", "old(1);\n");
    let lines = [
        "packs add ../principles@v1",
        "packs list",
        "packs update principles@main",
        "packs remove principles --dry-run",
    ];
    snapshot("packs", &project, &lines);
}

#[test]
fn import() {
    let project = shop();
    project.write("no-eval.yml", "id: no-eval\nlanguage: TypeScript\nrule: { pattern: eval($A) }");
    snapshot("import", &project, &["import no-eval.yml"]);
}

#[test]
fn learn_replay_and_promote() {
    let project = shop_with_correction();
    snapshot("learn", &project, &["learn --mine", "learn HEAD~2..HEAD"]);
    snapshot("try", &project, &["try .goldsweep/drafts/no-fetch-json.toml"]);
    snapshot("replay", &project, &["replay no-fetch-json"]);
    snapshot("promote", &project, &["promote no-fetch-json"]);
}

#[test]
fn feedback_and_coach() {
    let project = shop();
    project.write("old.jsonl", r#"{"type":"run","ts":"2026-12-01T09:00:00Z","run":"pull/1"}"#);
    let (mut transcript, mut day) = (Transcript::of(&project), 0);
    let mut record = |line: &str| {
        day += 1;
        transcript.run(&format!("feedback {line} --today 2027-01-{day:02}")).exits(0).stdout
    };
    record("import old.jsonl");
    record("retro --note 'All read'");
    let finding = "finding 'Refund sent twice' --category gap --path src/logger.ts:1 --run pull/";
    let ids = [2, 3, 4].map(|pull| record(&format!("{finding}{pull}")));
    record(&format!("resolve {} fixed", ids[0].trim()));
    record("false-alarm 'src/check out.ts:5' --why 'It prints for people'");
    record("cost --run pull/4 --role builder --rounds 2 --tokens 900");
    record("run pull/4 --outcome merged");
    let proposal = record("propose 'Say that refunds need a key' --kind concept --target payments");
    record(&format!("decide {} accepted", proposal.trim()));
    transcript.run("feedback list");
    transcript.assert("feedback");
    snapshot("coach", &project, &["coach"]);
}

#[test]
fn report() {
    let lines = ["report --today 2026-01-02", "report --check --today 2026-01-02"];
    snapshot("report", &shop(), &lines);
}

#[test]
fn hook() {
    let project = shop();
    let path = "src/check out.ts";
    project.write(path, project.read(path) + "// TODO: refunds\nconsole.log(\"paid\", order);\n");
    project.write("../event.json", r#"{"tool_input": {"file_path": "src/check out.ts"}}"#);
    let event = File::open(project.outside("event.json")).unwrap();
    let mut transcript = Transcript::of(&project);
    transcript.record("hook < event.json", project.command().arg("hook").stdin(event));
    transcript.assert("hook");
}

#[test]
fn lsp() {
    let (project, path) = (shop(), "src/check out.ts");
    let mut editor = Editor::start(&project);
    editor.open(path, "console.log(order);\n").hover(path, (0, 0));
    editor.actions_of(path, (0, 0), serde_json::Value::Null);
    editor.shut_down();
    let sent: Vec<_> = editor.received.iter().map(ToString::to_string).collect();
    let text = format!("$ goldsweep lsp\n{}\n", sent.join("\n"));
    Transcript { project: &project, text }.assert("lsp");
}

/// These are long and generated, so their opening stands for them.
#[test]
fn generated_text() {
    let project = shop();
    let mut transcript = Transcript::of(&project);
    for line in ["schema rule", "schema config", "completions bash", "man"] {
        let run = project.run(&line.split(' ').collect::<Vec<_>>()).exits(0);
        let opening: String = run.stdout.split_inclusive('\n').take(8).collect();
        transcript.text += &format!("$ goldsweep {line} | head -n 8\n{opening}\n");
    }
    transcript.assert("generated");
}
