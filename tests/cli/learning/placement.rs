//! Where a lesson belongs, and what did not hold.

use serde_json::{Value, json};

use super::{corrected, only_lesson, with_one_sibling};
use crate::project::{NONE, Project};

const RULE: &str =
    "message = 'No.'\n[syntax]\nlanguage = 'python'\nrule.pattern = 'old_name($$$A)'\n";

fn causes(lesson: &Value) -> Vec<String> {
    let missed = |guard: &Value| {
        format!("{} {}", guard["source"].as_str().unwrap(), guard["cause"].as_str().unwrap())
    };
    lesson["did_not_hold"].as_array().unwrap().iter().map(missed).collect()
}

#[test]
fn a_one_off_is_recorded_once_and_counts_when_it_comes_again() {
    let project = Project::new();
    corrected(&project, "Correct it", &[("a.py", "old_name(1)\n", "new_name(1)\n")]);
    for _ in 0..2 {
        let lesson = only_lesson(&project, &["--model", "m-1"]);
        assert_eq!(
            (&lesson["one_off"], &lesson["home"], &lesson["files"]),
            (&json!(true), &json!("nowhere"), &json!([]))
        );
    }
    assert!(!project.root().join(".goldsweep/drafts").exists());
    let event: Value = serde_json::from_str(&project.read(".goldsweep/ledger.jsonl")).unwrap();
    assert_eq!(
        (&event["type"], &event["one_off"], &event["model"]),
        (&json!("lesson"), &json!(true), &json!("m-1"))
    );

    corrected(&project, "Correct it again", &[("b.py", "x = old_name()\n", "x = new_name()\n")]);
    project.run(&["learn", "HEAD~1", "HEAD"]).exits(0).says("has come again").says("1 draft");
}

#[test]
fn what_the_repository_accepts_everywhere_belongs_nowhere_unless_the_message_objects() {
    let project =
        with_one_sibling(|project| _ = project.write("src/c.py", "old_name(3)\n".repeat(50)));
    assert_eq!(only_lesson(&project, &[])["home"], "nowhere");
    project.git(&["commit", "--amend", "-qm", "Stop calling old_name"]);
    assert_eq!(only_lesson(&project, &[])["home"], "rule");
}

#[test]
fn an_existing_rule_gets_no_twin_and_is_told_why_it_did_not_hold() {
    let exemption = "[[exemption]]\nfiles = ['src/**']\nreason = 'Later.'\n";
    for (rule, config, cause) in [
        (format!("files = ['lib/**']\n{RULE}"), "", "out-of-scope"),
        (format!("severity = 'warning'\n{RULE}"), "", "only-a-warning"),
        (format!("status = 'trial'\n{RULE}"), "", "on-trial"),
        (format!("{RULE}{exemption}"), "", "suppressed"),
        (RULE.to_owned(), "ignore = ['r']", "switched-off"),
        (RULE.replace("$$$A", "0"), "", "too-narrow"),
        (RULE.to_owned(), "", "not-enforced"),
    ] {
        let project = with_one_sibling(|project| {
            _ = project.rule("r", &rule).write("goldsweep.toml", config)
        });
        let lesson = only_lesson(&project, &[]);
        assert_eq!(causes(&lesson), [format!("r {cause}")]);
        assert_eq!((&lesson["target"], &lesson["files"]), (&json!("r"), &json!([])));
    }
    let project = with_one_sibling(|project| {
        project.rule("r", RULE).write("src/a.py", "old_name(1)\n").run(&["baseline"]).exits(0);
    });
    assert_eq!(causes(&only_lesson(&project, &[])), ["r baselined"]);
    let project = with_one_sibling(|_| {});
    assert_eq!(causes(&only_lesson(project.rule("r", RULE), &[])), ["r came-later"]);
}

#[test]
fn a_rule_about_something_else_on_the_same_line_is_no_twin() {
    let rule = "message = 'No.'\n[syntax]\nlanguage = 'python'\nrule.kind = 'call'\n";
    let lesson = only_lesson(&with_one_sibling(|project| _ = project.rule("r", rule)), &[]);
    assert_eq!(causes(&lesson), NONE);
    assert_eq!(lesson["files"][0]["kind"], "rule");
}

#[test]
fn only_the_last_ten_changes_to_rules_and_guidance_are_searched() {
    for (later_changes, expected) in [(9, &[".goldsweep/rules/r.toml removed"][..]), (10, &[])] {
        let project = with_one_sibling(|project| {
            project.rule("r", RULE).commit("Ban it");
            project.remove(".goldsweep/rules/r.toml").commit("Allow it");
            for index in 0..later_changes {
                project.write("AGENTS.md", format!("Step {index}.\n")).commit("Guide");
            }
        });
        assert_eq!(causes(&only_lesson(&project, &[])), expected);
    }
}

#[test]
fn prose_that_did_not_hold_gets_a_rule_and_a_transcript_tells_whether_it_was_read() {
    let project = with_one_sibling(|project| {
        _ = project.write("AGENTS.md", "# Style\n\n- Never call `old_name`.\n")
    });
    project
        .run(&["learn", "HEAD~1", "HEAD"])
        .says("AGENTS.md: line 3 says \"Never call `old_name`.\", since")
        .says("prose alone")
        .says("1 draft");
    let chat = project.outside("chat");
    for (list, cause) in [
        ("- `AGENTS.md` — status: `read`; reason: not_needed_later", "read-not-followed"),
        (
            "- path: `AGENTS.md`\n  - `status`: `discovered_not_read`\n  - reason: out_of_scope",
            "never-read",
        ),
        (
            "| path | status |\n|---|---|\n| README.md | discovered_not_read |\n| ./AGENTS.md | read |",
            "read-not-followed",
        ),
        ("1. **AGENTS.md** (not read)", "never-read"),
        ("- `docs/AGENTS.md`: read\n\n### Git\n\n- `AGENTS.md`: read", "never-read"),
    ] {
        let text = format!("\u{feff}# Chat\n\n### Guidance files\u{a0}considered\n\n{list}\n");
        project.write(chat.join("transcript.md"), text.replace('\n', "\r\n"));
        let lesson = only_lesson(&project, &["--transcript", chat.to_str().unwrap()]);
        assert_eq!(causes(&lesson), [format!("AGENTS.md {cause}")], "{list}");
    }
}

#[test]
fn guidance_that_only_mentions_the_name_or_covers_other_code_is_not_blamed() {
    let project = with_one_sibling(|project| {
        project.write(
            "AGENTS.md",
            "`old_name` lives in the core.\n\n```\n# Never mind.\nuse old_name()\n```\n",
        );
        project.write("web/AGENTS.md", "Never call `old_name`.\n");
    });
    assert_eq!(causes(&only_lesson(&project, &[])), NONE);
}

#[test]
fn a_linter_that_is_set_up_gets_what_it_can_check() {
    for (settings, home) in [("[project]\n", "rule"), ("[tool.ruff.lint]\n", "linter")] {
        let project = Project::new();
        project.write("pyproject.toml", settings).write("b.py", "print(2)\n");
        corrected(&project, "Log", &[("src/a.py", "print(1)\n", "log.info(1)\n")]);
        assert_eq!(only_lesson(&project, &[])["home"], home);
        let draft = project.read(".goldsweep/drafts/no-print.toml");
        assert_eq!(
            draft.ends_with("[[owner]]\ntool = \"ruff\"\ncheck = \"T201\"\n"),
            home == "linter",
            "{draft}"
        );
    }
}

#[test]
fn a_lesson_is_local_if_it_names_something_of_the_project() {
    assert_eq!(only_lesson(&with_one_sibling(|_| {}), &[])["reach"], "shared");
    let project =
        with_one_sibling(|project| _ = project.write("lib.py", "def new_name(it): ...\n"));
    assert_eq!(only_lesson(&project, &[])["reach"], "local");
}

fn needing_judgement(message: &str) -> Project {
    let project = Project::new();
    project
        .write("AGENTS.md", "# All\n")
        .write("pay/AGENTS.md", "# Payments\n")
        .write("web/AGENTS.md", "# Web\n");
    project.write(
        ".claude/skills/refund/SKILL.md",
        "---\nname: refund\ndescription: Use when refunding an order.\n---\n",
    );
    project.write(".github/pull_request_template.md", "# Summary\n");
    let after = "def refund(order):\n    if order.refunded:\n        return\n    send(order)\n";
    corrected(
        &project,
        message,
        &[("pay/refund.py", "def refund(order):\n    send(order)\n", after)],
    );
    project
}

#[test]
fn what_takes_judgement_becomes_a_brief_and_a_regression_case() {
    assert_eq!(only_lesson(&needing_judgement("Refund once"), &[])["one_off"], true);

    let project = needing_judgement("Refund once\n\nA payment must be safe to retry.");
    let lesson = only_lesson(&project, &["--prompt", "Add ```refunds```."]);
    assert_eq!(
        (&lesson["home"], &lesson["target"]),
        (&json!("instructions"), &json!("pay/AGENTS.md"))
    );
    let [brief, case] =
        [0, 1].map(|index| project.read(lesson["files"][index]["path"].as_str().unwrap()));
    let fix = project.git(&["rev-parse", "HEAD"]);
    for part in [
        &*fix,
        "## Symptom",
        "+ if order.refunded:",
        "## Reason",
        "## Implied rule\n\nA payment must be safe to retry.",
    ] {
        assert!(brief.contains(part), "no {part} in {brief}");
    }
    assert!(case.contains("````text\nAdd ```refunds```.\n````"), "{case}");
    project.write("regressions/case.md", &case);
    assert_eq!(project.check(&["--select", "ai/regression-case"]).findings(), NONE);
    project.write("regressions/case.md", case.replace("## Framework hook", "## Hook"));
    assert_eq!(project.check(&["--select", "ai/regression-case"]).findings().len(), 1);

    let chat = project.outside("chat.md");
    for (file, home) in [
        (".claude/skills/refund/SKILL.md", "skill"),
        (".github/pull_request_template.md", "template"),
    ] {
        project.write(&chat, format!("## Guidance files considered\n\n- `{file}`: read\n"));
        let lesson = only_lesson(&project, &["--transcript", chat.to_str().unwrap()]);
        assert_eq!((&lesson["home"], &lesson["target"]), (&json!(home), &json!(file)));
    }
}

#[test]
fn a_pattern_that_matches_the_corrected_code_is_never_drafted() {
    let project = Project::new();
    let before = "a = round(x)\nb = round(y)\n";
    corrected(
        &project,
        "Floor the prices",
        &[("a.py", before, "a = floor(x)\nb = floor(y)\nc = round(z)\n")],
    );
    let lesson = only_lesson(&project, &[]);
    assert_eq!(
        (&lesson["home"], &lesson["files"][0]["kind"]),
        (&json!("instructions"), &json!("brief"))
    );
}
