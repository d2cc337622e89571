//! The formats for CI systems and agents. Scanned text must stay text in each.

use serde_json::json;

use crate::project::{Project, Run};

fn with_hostile_text() -> Project {
    let project = Project::new();
    let rule = "message = 'Found $1'\n[text]\nregex = 'bad(.*)'\n[repair]\nguidance = 'Fix it.'";
    project
        .write("web/goldsweep.toml", "limits.max_file_size = 99")
        .write("web/.goldsweep/rules/r.toml", rule);
    project.write("web/a,b.txt", "bad <b>&\"\u{1b}[1m 5% ##[x] ::y | @z [l](http://u)\n");
    project.write("web/large.txt", "x".repeat(100));
    project
}

fn output(project: &Project, format: &str) -> Run {
    project.run(&["web", "--format", format]).exits(2)
}

#[test]
fn every_format_names_what_was_not_checked_and_holds_no_escape() {
    let project = with_hostile_text();
    for format in
        ["terminal", "compact", "json", "sarif", "github", "gitlab", "junit", "markdown", "agent"]
    {
        let run = output(&project, format).says("large.txt").says("too-large");
        assert!(!run.stdout.contains('\u{1b}'), "{format}");
    }
}

#[test]
fn github_gets_escaped_annotations_and_a_summary() {
    let project = with_hostile_text();
    let summary = project.outside("summary.md");
    std::fs::write(&summary, "earlier\n").unwrap();
    let run = Run::of(
        project.command().env("GITHUB_STEP_SUMMARY", &summary).args(["web", "--format", "github"]),
    );
    let line = run.stdout.lines().nth(1).unwrap();
    assert!(
        line.starts_with("::error file=web/a%2Cb.txt,line=1,endLine=1,col=1,endColumn="),
        "{line}"
    );
    assert!(
        line.contains("5%25") && line.ends_with("%0ARepair: Fix it.") && !line.contains("##["),
        "{line}"
    );
    let summary = std::fs::read_to_string(summary).unwrap();
    assert_eq!(summary, format!("earlier\n{}", output(&project, "markdown").stdout));
}

#[test]
fn markdown_renders_scanned_text_as_text() {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    let text = output(&with_hostile_text(), "markdown").stdout;
    let mut shown = String::new();
    for event in Parser::new_ext(&text, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        assert!(!matches!(event, Event::InlineHtml(_) | Event::Start(Tag::Link { .. })), "{text}");
        if let Event::Text(part) = event {
            shown.push_str(&part);
        }
    }
    assert!(!shown.contains("@z") && !shown.contains("http://"));
    assert!(shown.replace('\u{200b}', "").contains("5% ##[x] ::y | @z [l](http://u)"), "{shown}");
}

#[test]
fn gitlab_gets_paths_from_the_top_level() {
    let entries = output(&with_hostile_text(), "gitlab").json();
    assert_eq!(entries[0]["location"], json!({"path": "web/a,b.txt", "lines": {"begin": 1}}));
    assert_eq!(
        (&entries[0]["severity"], &entries[1]["severity"]),
        (&json!("major"), &json!("blocker"))
    );
}

#[test]
fn junit_is_escaped_and_counted() {
    output(&with_hostile_text(), "junit")
        .says(r#"<testsuite name="r" tests="1" failures="1" errors="0" skipped="0">"#)
        .says("message=\"Found &lt;b&gt;&amp;&quot;\u{fffd}[1m");
}

#[test]
fn an_agent_reads_each_rules_advice_once() {
    let project = Project::with_matcher(
        "No.",
        "text",
        "regex = 'x'\n[repair]\nguidance = 'Use y.'\nreplace = 'y'",
    );
    let run = project.write("a.txt", "x\n x").run(&["--format", "agent", "--select", "r"]);
    let expected = "error[r] No.\n  repair: Use y.\n  a.txt:1:1 => \"y\"\n  a.txt:2:2 => \"y\"\n2 errors (1 file, 1 rule).\n";
    assert_eq!(run.stdout, expected);
}

#[test]
fn two_roots_do_not_overwrite_each_other_on_gitlab() {
    let project = Project::new();
    let report = |root: &str, format: &str| {
        project.write(format!("{root}/goldsweep.toml"), "packs = ['python']");
        project.write(format!("{root}/a.py"), "breakpoint()\n");
        let mut command = project.command();
        command.current_dir(project.root().join(root)).args(["check", "--format", format]);
        crate::project::Run::of(&mut command).exits(1)
    };
    let [a, b] = ["a", "b"].map(|root| report(root, "gitlab").json()[0]["fingerprint"].clone());
    assert_ne!(a, b);
    report("a", "junit").says(r#"name="a/a.py:1:1""#).says(r#"name="a/ai/dead-path""#);
}

#[test]
fn sarif_messages_hold_no_placeholders() {
    let project = Project::with_matcher("Not {0} or { a }.", "text", "regex = 'x'");
    let log = project.write("a.txt", "x\n").run(&["check", "--format", "sarif"]).json();
    assert_eq!(log["runs"][0]["results"][0]["message"]["text"], "Not {{0}} or {{ a }}.");
}
