//! The ledger, and the commands that write it.

use std::fs;

use serde_json::{Value, json};

use crate::project::{NO_CONSOLE, Project};

pub(crate) const LEDGER: &str = ".goldsweep/ledger.jsonl";
const ORCHESTRA: &str = r#"{"type": "finding", "id": "f-0a1b2c3d", "ts": "2026-10-18T09:00:00+00:00", "run": "r1", "flow": "build", "phase": 1, "artifact": "docs/prd.md", "role": "pm", "skill": "prd", "skill_version": "0123456789", "skill_lines": 80, "model": "m", "effort": "high", "found_by": "reviewer", "category": "gap", "severity": "medium", "finding": "Größe fehlt", "why": "Unbounded"}
{"type": "outcome", "ts": "2026-10-18T09:05:00.250000+00:00", "finding": "f-0a1b2c3d", "outcome": "fixed", "note": null}
{"type": "agent", "ts": "2026-10-18T09:06:00.000000+00:00", "role": "pm", "agent_id": "a1", "status": "done", "tokens": null, "peak_context": 90000}
"#;

impl Project {
    /// Runs `feedback` with `args`, and returns the id that it prints.
    #[track_caller]
    pub(crate) fn record(&self, args: &[&str]) -> String {
        self.run(&[&["feedback"], args].concat()).exits(0).stdout.trim().to_owned()
    }

    #[track_caller]
    pub(crate) fn events(&self) -> Vec<Value> {
        let listing = self.run(&["feedback", "list", "--format", "json"]).exits(0).json();
        listing["events"].as_array().unwrap().clone()
    }

    fn finding_texts(&self) -> Vec<String> {
        let findings = self.events().into_iter().filter(|event| event["type"] == "finding");
        findings.map(|event| event["finding"].as_str().unwrap().to_owned()).collect()
    }
}

#[test]
fn a_finding_keeps_its_place_and_the_length_of_its_skill() {
    let project = Project::new();
    project
        .write(".claude/skills/pay/SKILL.md", "---\nname: pay\n---\nUse a key.\n")
        .write("src/a.ts", "");
    let args = "feedback finding Twice --path a.ts:12:3 --category gap --today 2027-01-05 --skill ../.claude/skills/pay/SKILL.md";
    let mut command = project.command();
    let run = crate::project::Run::of(
        command.current_dir(project.root().join("src")).args(args.split(' ')),
    );
    let id = run.exits(0).stdout.trim().to_owned();
    project.record(&["resolve", &id, "fixed", "--today", "2027-01-05"]);
    let events = project.events();
    let expected = json!({"v": 1, "type": "finding", "id": id, "ts": "2027-01-05T12:00:00.000000Z", "artifact": "src/a.ts",
        "line": 12, "skill": "pay", "skill_lines": 4, "found_by": "review", "severity": "medium", "category": "gap"});
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(events[0][key], *value, "{key}"));
    assert_eq!([&events[1]["finding"], &events[1]["outcome"]], [&id, "fixed"]);
}

#[test]
fn what_names_nothing_is_refused_and_not_written() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE);
    for (args, message) in [
        (&["resolve", "f-00000000", "fixed"][..], "no finding `f-00000000`"),
        (&["finding", "x", "--rule", "no-consol"], "Did you mean `no-console`"),
        (&["finding", " "], "it is empty"),
        (&["finding", "x", "--path", "../elsewhere.ts"], "not part of this project"),
        (&["false-alarm", "a.ts:1", "--why", "x"], "no rule flags a.ts:1"),
        (&["propose", "x", "--kind", "trial", "--target", "t"], "--role"),
        (
            &["propose", "x", "--kind", "tool", "--target", "t", "--evidence", "f-1"],
            "no event `f-1`",
        ),
        (&["decide", "p-1", "accepted"], "no proposal `p-1`"),
        (&["import"], "cannot read .orchestra/feedback.jsonl"),
    ] {
        project.run(&[&["feedback"], args].concat()).exits(2).says(message);
    }
    assert!(!project.root().join(LEDGER).exists());
}

#[test]
fn a_false_alarm_has_the_fingerprint_that_check_gives() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("a.ts", "console.log(1)\nconsole.log(1)\n");
    let fingerprint = project.check(&[]).json()["findings"][1]["fingerprint"].clone();
    project.run(&["feedback", "false-alarm", "a.ts", "--why", "x"]).exits(2).says("has 2 findings");
    project.record(&["false-alarm", &fingerprint.as_str().unwrap()[..12], "--why", "It is a CLI"]);
    project
        .write("a.ts", "console.log(1)\nconsole.log(1) // goldsweep: allow no-console -- a CLI\n");
    project.record(&["false-alarm", "a.ts:2", "--why", "It is a CLI"]);
    let seen: Vec<_> = project
        .events()
        .iter()
        .map(|event| json!([event["rule"], event["fingerprint"], event["category"]]))
        .collect();
    assert_eq!(seen, vec![json!(["no-console", fingerprint, "false-alarm"]); 2]);
}

#[test]
fn writers_at_once_lose_and_repeat_nothing() {
    let project = Project::new();
    project.write(".orchestra/feedback.jsonl", ORCHESTRA);
    let long = "word ".repeat(4000);
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let (project, long) = (&project, &long);
            scope.spawn(move || {
                project.record(&["import"]);
                (0..3).for_each(|n| {
                    _ = project.record(&["finding", &format!("{writer}.{n}"), "--why", long])
                });
            });
        }
    });
    assert_eq!(project.events().len(), 3 + 8 * 3);
    assert_eq!(project.read(LEDGER).lines().count(), 3 + 8 * 3);
    assert_eq!(project.read(".goldsweep/.gitattributes"), "ledger.jsonl merge=union\n");
}

#[test]
fn branches_merge_without_conflict_and_read_in_order_of_time() {
    let project = Project::new();
    project.record(&["finding", "first", "--today", "2020-01-01"]);
    project.commit("Start");
    project.git(&["checkout", "-qb", "side"]);
    project.record(&["finding", "second", "--today", "2020-01-02"]);
    project.commit("Side");
    project.git(&["checkout", "-q", "main"]);
    project.record(&["finding", "third", "--today", "2020-01-03"]);
    project.write(LEDGER, project.read(LEDGER) + "{\"v\":1,\"ty").commit("Main");
    project.git(&["merge", "-q", "side"]);
    assert_eq!(project.finding_texts(), ["first", "second", "third"]);

    let lines: Vec<_> = project.read(LEDGER).lines().map(str::to_owned).collect();
    let conflict = format!(
        "<<<<<<< HEAD\n{0}\n{1}\n=======\n{0}\n{2}\n>>>>>>> side\n",
        lines[0], lines[1], lines[3]
    );
    project
        .write(LEDGER, conflict)
        .run(&["feedback", "list"])
        .exits(0)
        .says("ledger.jsonl:4 was skipped: it marks a merge conflict");
    assert_eq!(project.finding_texts(), ["first", "second", "third"]);
}

#[test]
fn a_torn_last_line_costs_only_itself() {
    let project = Project::new();
    project.record(&["finding", "whole"]);
    let whole = fs::read(project.root().join(LEDGER)).unwrap();
    let line = ORCHESTRA.lines().next().unwrap().as_bytes();
    let mid_character = line.iter().position(|byte| !byte.is_ascii()).unwrap() + 1;
    for tail in [&line[..1], &line[..mid_character], &line[..line.len() - 1], &[0; 4096]] {
        let torn = [&whole, tail].concat();
        project.write(LEDGER, &torn).record(&["finding", "later"]);
        assert!(fs::read(project.root().join(LEDGER)).unwrap().starts_with(&torn));
        assert_eq!(project.finding_texts(), ["whole", "later"]);
        project.run(&["coach"]).exits(0).says("ledger.jsonl:2 was skipped");
    }
}

#[test]
fn a_ledger_saved_in_another_form_reads_and_grows_as_the_clean_one() {
    let text = format!("\u{feff}{}  \r\n", ORCHESTRA.replace('\n', " \r\n\r\n"));
    let forms = [
        text.clone().into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ORCHESTRA.replace('\n', "\r").into_bytes(),
        ORCHESTRA.trim_end().into(),
    ];
    for bytes in forms {
        let project = Project::new();
        project.write(LEDGER, bytes).record(&["finding", "日本語", "--today", "2030-01-01"]);
        assert_eq!(project.finding_texts(), ["Größe fehlt", "日本語"]);
        assert_eq!(project.run(&["feedback", "list"]).stderr, "");
    }
}

#[test]
fn an_import_keeps_every_field_and_type_and_can_be_repeated() {
    let project = Project::new();
    let unknown = r#"{"type": "weather", "ts": "2026-10-19T00:00:00Z", "sky": {"clouds": [1, 2]}}"#;
    project
        .write(".orchestra/feedback.jsonl", ORCHESTRA)
        .run(&["feedback", "import"])
        .exits(0)
        .says("Imported 3 events; 0 known");
    let grown = format!("{ORCHESTRA}{unknown}\n");
    project
        .write("copy.jsonl", &grown)
        .run(&["feedback", "import", "copy.jsonl"])
        .exits(0)
        .says("Imported 1 event; 3 known");
    let expected = grown.lines().map(|line| {
        let mut event: Value = serde_json::from_str(line).unwrap();
        (event["v"], event["origin"]) = (json!(1), json!("f-0a1b2c3d"));
        event
    });
    assert_eq!(project.events(), expected.collect::<Vec<_>>());
}

#[test]
fn an_event_that_would_be_miscounted_is_named() {
    let project = Project::new();
    for (line, cause) in [
        (
            r#"{"type":"cost","ts":"2027-01-01T00:00:00Z","role":"r","rounds":"2"}"#,
            "`rounds` is no whole number",
        ),
        (
            r#"{"type":"finding","ts":"2027-01-01T00:00:00Z","severity":"critical"}"#,
            "none of high, medium, low",
        ),
        (r#"{"type":"run","ts":"1/2/2027"}"#, "no ISO 8601 time"),
        ("[1]", "no JSON object"),
    ] {
        project.write("in.jsonl", format!("{ORCHESTRA}{line}\n"));
        project.run(&["feedback", "import", "in.jsonl"]).exits(2).says("in.jsonl:4").says(cause);
        assert_eq!(project.events().len(), 3);
    }
}

#[test]
fn a_later_format_is_neither_read_nor_extended() {
    let project = Project::new();
    let line = "{\"v\":2,\"kind\":\"finding\"}\n";
    project.write(LEDGER, line);
    for args in [&["coach"][..], &["feedback", "retro"]] {
        project.run(args).exits(2).says("ledger.jsonl:1 has format version 2");
    }
    assert_eq!(project.read(LEDGER), line);
}

#[test]
fn credentials_are_not_stored_and_control_characters_not_printed() {
    let project = Project::new();
    let token = ["ghp", "_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].concat();
    project.record(&["finding", &format!("\u{1b}[2J leaked {token}"), "--found-by", "user"]);
    assert!(project.read(LEDGER).contains("leaked ****"));
    for args in [&["coach"][..], &["feedback", "list"]] {
        assert!(!project.run(args).says("leaked").stdout.contains('\u{1b}'));
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_takes_the_ledger_nowhere_else() {
    let project = Project::new();
    let outside = project.outside("elsewhere.jsonl");
    project.link(LEDGER, &outside).run(&["feedback", "retro"]).exits(2);
    assert!(!outside.exists());
    fs::write(&outside, ORCHESTRA).unwrap();
    for args in [&["coach"][..], &["feedback", "retro"]] {
        project.run(args).exits(2).says("outside the root");
    }
    assert_eq!(fs::read_to_string(outside).unwrap(), ORCHESTRA);
}

#[test]
fn a_false_alarm_in_a_file_that_was_not_checked_says_so() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("a.ts", "console.log(1);\n".repeat(100));
    project.write("goldsweep.toml", "[limits]\nmax_file_size = 1000\n");
    let run = project.run(&["feedback", "false-alarm", "a.ts:1", "--why", "It is a CLI"]);
    run.exits(2).says("a.ts:1 could not be checked");
}
