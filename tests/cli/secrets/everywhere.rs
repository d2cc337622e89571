//! Credentials in every place that goldsweep reads, and every command in every format.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::random;
use crate::feedback::LEDGER;
use crate::forges::{FakeGithub, Hosted};
use crate::lsp::client::Editor;
use crate::project::{NO_OLD, Project, Run};

const FORMATS: &str = "terminal compact json sarif github gitlab junit markdown agent";
/// Each runs in every format.
const REPORTS: &[&str] = &["check", "check --since HEAD~2", "check --staged", "audit"];
/// `§` is a token. Those that change the repository come last.
const USES: &[&str] = &[
    "check --stats --sarif ../out/log.sarif --output ../out/log.txt",
    "check --format §",
    "check --since §",
    "check §",
    "rules",
    "rules --format json",
    "explain lines",
    "explain §",
    "test",
    "hook",
    "lsp",
    "report",
    "report --format json",
    "report --output ../out/report.html",
    "replay lines",
    "replay lines --format json",
    "try .goldsweep/rules/lines.toml",
    "try .goldsweep/rules/lines.toml --format json",
    "learn --guidance --out ../out/from-guidance",
    "learn --mine",
    "learn --mine --format json",
    "learn HEAD~ HEAD --out ../out/drafts --prompt § --model §",
    "learn HEAD~ HEAD --out ../out/drafts --prompt § --format json",
    "fix --diff --review",
    "fix --diff --review --output ../out/all.patch",
    "sweep --run-commands --out ../out/sweep",
    "feedback import ../events.jsonl",
    "feedback finding § --path a.py:1",
    "feedback false-alarm a.go:1 --rule lines --why §",
    "feedback list",
    "feedback list --format json",
    "coach --all",
    "coach --format json",
    "import ../imported.yml --out ../imported",
    "schema rule",
    "completions bash",
    "man",
    "packs add ../§",
    "packs add . --name own --dry-run",
    "packs update §",
    "packs list",
    "promote trial",
    "retire lines",
    "retire lines --dry-run --obsolete §",
    "report --write",
    "new more",
    "init --yes",
    "baseline",
    "fix --review --no-baseline --format json",
];

struct Planted {
    token: String,
    /// Only the name before it says what it is.
    value: String,
    /// One that a person chose.
    password: String,
    key_line: String,
}

impl Planted {
    fn new() -> Self {
        let password = ["Trou", "badour", "77"].concat();
        Self {
            token: format!("ghp_{}", random(1, 36)),
            value: random(7, 24),
            password,
            key_line: random(3, 64),
        }
    }

    fn fill(&self, text: &str) -> String {
        let key = format!(
            "-----BEGIN PRIVATE {0}-----\n{1}\n{1}\n-----END PRIVATE {0}-----",
            "KEY", self.key_line
        );
        text.replace('§', &self.token)
            .replace("«value»", &self.value)
            .replace("«password»", &self.password)
            .replace("«key»", &key)
    }

    /// Formats escape and wrap, so only letters and digits are compared.
    #[track_caller]
    fn assert_hidden(&self, place: &str, text: &str) {
        let dense: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
        for secret in [&self.token[4..], &self.value, &self.password, &self.key_line] {
            let shown = (0..=secret.len() - 8).find(|&at| dense.contains(&secret[at..at + 8]));
            assert!(shown.is_none(), "{place} shows {secret}:\n{text}");
        }
    }

    /// Returns how many files there are.
    #[track_caller]
    fn assert_hidden_below(&self, path: &Path) -> usize {
        if path.is_dir() {
            return fs::read_dir(path)
                .unwrap()
                .map(|entry| self.assert_hidden_below(&entry.unwrap().path()))
                .sum();
        }
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        self.assert_hidden(&path.display().to_string(), &text);
        if path.extension().is_some_and(|extension| extension == "json" || extension == "sarif") {
            serde_json::from_str::<Value>(&text).unwrap();
        }
        1
    }

    fn plant(&self, project: &Project) {
        let write = |path: &str, text: &str| _ = project.write(self.fill(path), self.fill(text));
        let rule = |id: &str, text: &str| write(&format!(".goldsweep/rules/{id}.toml"), text);
        write(
            "goldsweep.toml",
            "[sweep]\nverify = 'grep -q old far.ts || ! cat a.py key.pem # §'\n",
        );
        rule("no-old", NO_OLD);
        rule(
            "trial",
            &format!(
                "status = 'trial'{}",
                NO_OLD.replace("\"old(1)\"", "\"other('§')\"").replace("old(", "older(")
            ),
        );
        rule(
            "lines",
            "message = 'Found $0, unlike §'\nrationale = 'It was §.'\n[text]\nregex = '(?i)^.*(api_?key|pass).*$'\n\
            [repair]\nguidance = 'Revoke §.'\nreplace = '$0 '\n[examples]\nbad = ['api_key = \"«value»\"']",
        );
        rule(
            "parts",
            "message = 'Found $1'\n[text]\nregex = '([a-zA-Z0-9]{13})'\n[repair]\nreplace = '<$1>'",
        );
        rule(
            "values",
            "message = '$KEY is $VALUE'\nfiles = 'a.json'\n[data]\npath = '$.*'\nforbidden = true",
        );
        rule("packages", "message = 'No $PACKAGE'\n[dependency]\nban = 'left-pad'");
        rule(
            "same",
            "message = '$VALUE is not $EXPECTED'\n[sync]\nfrom = { files = 'a.json', path = '$.api_key' }\nto = { files = 'b.json', path = '$.api_key' }",
        );
        write(
            "a.py",
            "API_KEY: str = \"«value»\"\nurl = \"postgres://app:«password»@db/passes\"\n",
        );
        write("a.go", "apiKey := \"«value»\"\n");
        write("a.rs", "const API_KEY: &str = \"«value»\";\n");
        write("a.php", "'api_key' => '«value»',\n");
        write("a.js", "const apiKey = process.env.API_KEY || \"«value»\" // <\\ & \"\n");
        write(
            "a.json",
            r#"{"api_key": "«value»", "password": "«password»", "inner": "{\"token\": \"«value»\"}"}"#,
        );
        write("b.json", r#"{"api_key": "other"}"#);
        write("key.pem", "«key»\n");
        write("logs/§.txt", "pass\n");
        write("near.ts", "const password = '«password»';\nold(1);\n");
        write("far.ts", "old(1);\n");
        write("requirements.txt", "-r https://§@host.invalid/r.txt\nleft-pad\n");
        write("AGENTS.md", "Use § and [a](gone/§.md), or `npm run §`.\n\n«key»\n");
        write(
            ".claude/skills/a/SKILL.md",
            "---\nname: a\ndescription: Call it with: §\n---\nText.\n",
        );
        let calls = "api_key = '«value»'\nold_name(1)\nold_name(password='«password»')\n";
        write("b.py", calls);
        project.commit(&self.fill("Start with §"));
        write("c.ts", "// goldsweep: allow no-old -- until § is revoked\nold('§');\n");
        project.commit("More");
        write(
            "b.py",
            &calls
                .replace("old_name", "new_name")
                .replace("'«value»'", "KEY")
                .replace("'«password»'", "PASSWORD"),
        );
        project.commit(&self.fill("Use new_name\n\nIt leaked § and password=«password» once."));

        let event = json!({"type": "finding", "ts": "2026-01-01T00:00:00Z", "severity": "high", "finding": "Leaked §", "password": "«password»"});
        write("../events.jsonl", &format!("{event}\nnot JSON: §\n"));
        write("../imported.yml", "id: a\nlanguage: §\nrule: {pattern: 'f($A)'}\n");
        write("../event.json", &json!({"tool_input": {"file_path": "a.py"}}).to_string());
    }
}

#[test]
fn no_command_shows_a_credential_in_any_format() {
    let (planted, project) = (Planted::new(), Project::new());
    planted.plant(&project);
    project.write("a.py", format!("{}pass\n", project.read("a.py"))).git(&["add", "a.py"]);
    fs::create_dir(project.outside("out")).unwrap();
    let reports = REPORTS
        .iter()
        .flat_map(|line| FORMATS.split(' ').map(move |format| format!("{line} --format {format}")));
    let mut masking = BTreeSet::new();
    for line in reports.chain(USES.iter().map(|line| (*line).to_owned())) {
        let mut command = project.command();
        command
            .args(planted.fill(&line).split(' '))
            .env("GITHUB_STEP_SUMMARY", project.outside("out/summary.md"));
        let run = Run::of(command.stdin(fs::File::open(project.outside("event.json")).unwrap()));
        let output = format!("{}\n{}", run.stdout, run.stderr);
        planted.assert_hidden(&line, &output);
        assert!(line.contains('§') || !output.contains("Usage:") || line == "man", "{output}");
        if ["json", "sarif", "gitlab", "hook"].iter().any(|format| line.ends_with(format)) {
            run.json();
        }
        masking.extend(output.replace('\\', "").contains("********").then_some(line));
    }
    // The credentials did reach the output.
    let expected = FORMATS.split(' ').map(|format| format!("check --format {format}"));
    for line in expected.chain(
        ["hook", "rules", "explain lines", "test", "feedback list", "check §"].map(str::to_owned),
    ) {
        assert!(masking.contains(&line), "{line}");
    }
    for name in
        ["drafts", "sweep", "summary.md", "log.sarif", "log.txt", "report.html", "all.patch"]
    {
        assert!(planted.assert_hidden_below(&project.outside("out").join(name)) > 0, "{name}");
    }
    for written in [LEDGER, ".goldsweep/baseline.jsonl", "QUALITY_SCORE.md"] {
        // The baseline has to name its files as they are.
        planted.assert_hidden(
            written,
            &project.read(written).replace(&planted.fill(r#""path":"logs/§.txt""#), ""),
        );
    }

    planted.assert_hidden(
        "a broken rule",
        &project.rule("broken", &planted.fill("token = '«value»")).run(&["check"]).exits(2).stderr,
    );

    let help = project.run(&["--help"]).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for name in listed.filter(|name| *name != "help") {
        assert!(REPORTS.iter().chain(USES).any(|line| line.starts_with(name)), "{name} is not run");
    }
}

#[test]
fn no_message_to_an_editor_shows_a_credential() {
    let (planted, project) = (Planted::new(), Project::new());
    planted.plant(&project);
    let mut editor = Editor::start(&project);
    let files = "a.py a.go a.rs a.php a.js a.json b.json c.ts key.pem near.ts requirements.txt \
        AGENTS.md .claude/skills/a/SKILL.md .goldsweep/rules/lines.toml";
    for path in files.split(' ') {
        for diagnostic in editor.open_saved(path).diagnostics(path) {
            let start = &diagnostic["range"]["start"];
            let at = ["line", "character"].map(|key| start[key].as_u64().unwrap() as u32).into();
            editor.hover(path, at);
            editor.actions_of(path, at, Value::Null);
        }
        editor.close(path);
    }
    // Only the URIs of open files are given back as they came.
    editor.open(&planted.fill("untitled:§"), "");
    editor.open("goldsweep.toml", &planted.fill("ignore = ['§']\napi_key = '«value»'"));
    assert!(!editor.diagnostics("goldsweep.toml").is_empty());
    editor.shut_down();
    let sent = json!(editor.received).to_string();
    planted.assert_hidden("the editor", &sent);
    assert!(sent.contains("********") && sent.contains(r#""newText":"fresh""#));
}

#[test]
fn no_pull_request_branch_or_dashboard_shows_a_credential() {
    let (planted, fake) = (Planted::new(), FakeGithub::start());
    let forge = Hosted::on_fake(&fake);
    planted.plant(&forge.person);
    forge.person.rule("no-old", &planted.fill(&format!("rationale = 'It sent §.'{NO_OLD}")));
    forge.push();
    let run = forge.night(&[]);
    planted.assert_hidden("the night", &format!("{}{}", run.stdout, run.stderr));
    assert!(!forge.pulls().is_empty() && !forge.issues().is_empty(), "{run:?}");
    planted.assert_hidden("the forge", &json!([forge.pulls(), forge.issues()]).to_string());
    forge.person.git(&["fetch", "-q", &forge.remote(), "refs/heads/*:refs/remotes/forge/*"]);
    let commits = forge.person.git(&["log", "--patch", "--remotes", "--not", "main"]);
    assert!(commits.contains("+fresh(1)"));
    planted.assert_hidden("the branches", &commits);
}
