//! `sweep --publish` against the limits and the rights that are GitHub's own.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::forges::{Refusal, Role};
use crate::project::NO_OLD;
use crate::publish::{dashboard, is_draft};
use crate::publish_faults::start;

const WORKFLOW: &str = ".github/workflows/ci.yml";
const PIN: &str = "message = 'Pin it.'\nfiles = ['.github/**']\n[text]\nregex = 'ubuntu-latest'\n\
    [repair]\nreplace = 'ubuntu-24.04'\nsafety = 'safe'";

#[test]
fn a_dashboard_behind_a_hundred_pages_is_found() {
    let (fake, forge) = start("");
    forge.person.write("a.ts", "").rule("task", "message = 'm'\n[text]\nregex = 'HACK'");
    forge.person.write("b.ts", "// HACK\n");
    forge.push();
    forge.night(&[]).exits(0).says("open the dashboard");
    let filler = |number| json!({"number": number, "state": "open", "user": {"login": "outsider"}});
    fake.state().threads.extend((2..=205).map(filler));
    assert_eq!(forge.call("GET", "issues?page=100", &Value::Null).0, 422);
    forge.person.write("b.ts", "// HACK HACK\n");
    forge.push();
    forge.night(&[]).exits(0).says("update the dashboard");
    assert_eq!(fake.state().threads.len(), 205);
}

#[test]
fn the_usual_night_lists_only_its_own_issues() {
    let (fake, forge) = start("");
    forge.night(&[]).exits(0);
    let filler = |number| json!({"number": number, "state": "open", "user": {"login": "outsider"}});
    fake.state().threads.extend((3..=50).map(filler));
    fake.state().requests.clear();
    forge.night(&[]).exits(0);
    assert_eq!(fake.state().requests.iter().filter(|line| *line == "GET /issues").count(), 1);
}

#[test]
fn a_patch_to_a_workflow_is_held_until_the_token_may_push_it() {
    let (_fake, mut forge) = start("[sweep]\nmax_open = 2");
    forge.person.rule("pin", PIN).write(WORKFLOW, "runs-on: ubuntu-latest\n");
    forge.push();
    forge.night(&[]).exits(0).says("`workflows` permission");
    assert!(dashboard(&forge).contains("`workflows` permission"));
    assert_eq!(forge.pulls().len(), 1);

    let person = forge.token_of(Role::Owner);
    let own = std::mem::replace(&mut forge.token, person);
    forge.night(&[]).exits(0);
    assert!(forge.pulls().len() == 2 && !dashboard(&forge).contains("permission"));

    forge.token = own;
    forge.person.write(WORKFLOW, "runs-on: [ubuntu-latest]\n");
    forge.push();
    forge.night(&[]).exits(0);
    assert!(forge.open_pulls().len() == 2 && dashboard(&forge).contains("is out of date"));
}

#[test]
fn the_dashboard_names_the_setting_that_forbids_pull_requests() {
    let (fake, forge) = start("[sweep]\nmax_files = 1");
    forge.person.write("b.ts", "old(2);\n");
    forge.push();
    fake.state().lets_actions_open_pulls = false;
    let setting = "Allow GitHub Actions to create and approve pull requests";
    forge.night(&[]).exits(2).says("answered 403").says(setting);
    assert_eq!(dashboard(&forge).matches(setting).count(), 2);
    assert_eq!(fake.state().requests.iter().filter(|line| *line == "POST /pulls").count(), 1);
    assert!(!forge.branches().contains("goldsweep/"));

    fake.state().lets_actions_open_pulls = true;
    forge.night(&[]).exits(0);
    assert!(forge.pulls().len() == 2 && !dashboard(&forge).contains(setting));
}

#[test]
fn nothing_more_is_sent_after_a_long_rate_limit() {
    let (fake, forge) = start("[sweep]\nmax_files = 1");
    forge.person.write("b.ts", "old(2);\n");
    forge.push();
    let headers = vec![("retry-after", "86400".to_owned())];
    let message = "You have exceeded a secondary rate limit".to_owned();
    fake.state().refusals.push(Refusal { to: "POST /pulls", status: 403, headers, message });
    let run = forge.night(&[]).exits(2);
    assert!(!run.stderr.contains("Allow GitHub"));
    assert_eq!(fake.state().requests.iter().filter(|line| line.starts_with("POST")).count(), 1);
}

#[test]
fn a_token_that_may_not_change_drafts_keeps_the_pull_request() {
    let (fake, forge) = start("");
    let verify = |command: &str| {
        forge.person.write("goldsweep.toml", format!("[sweep]\nverify = '{command}'"));
        forge.push();
        forge.night(&[]).exits(0);
    };
    fake.state().lets_apps_change_drafts = false;
    forge.night(&[]).exits(0);
    verify("true");
    assert!(is_draft(&forge.pulls()[0]) && dashboard(&forge).contains("may not mark it ready"));
    forge.quiet_night();

    fake.state().lets_apps_change_drafts = true;
    forge.night(&["--dry-run"]).exits(0).says("would mark #1 as ready");
    forge.night(&[]).exits(0).says("mark #1 as ready");
    assert!(!is_draft(&forge.pulls()[0]));

    fake.state().lets_apps_change_drafts = false;
    verify("grep -q old a.ts");
    let [only] = &forge.pulls()[..] else { panic!("it was replaced") };
    assert!(only["title"].as_str().unwrap().starts_with("WIP: Repair"));
}

#[test]
fn a_draft_that_a_person_marked_ready_stays_so() {
    let (_fake, forge) = start("");
    forge.night(&[]).exits(0);
    forge.mark_ready(&forge.pulls()[0]);
    forge.person.write("a.ts", "old(1);\nold(2);\n");
    forge.push();
    forge.night(&[]).exits(0).says("update #1");
    assert!(!is_draft(&forge.pulls()[0]));
}

#[test]
fn the_longest_pages_fit_and_keep_their_memory() {
    let (_fake, forge) = start("[sweep]\nmax_findings = 2000");
    let long = "<é> ".repeat(20_000);
    forge.person.rule("no-old", &NO_OLD.replace("Call `fresh`.", &long));
    let task = format!("message = 'm'\n[text]\nregex = 'HACK'\n[repair]\nguidance = '{long}'");
    let calls: String = (0..1100).map(|number| format!("old({number});\n")).collect();
    forge.person.rule("task", &task).write("a.ts", calls).write("b.ts", "// HACK\n");
    forge.push();
    forge.night(&[]).exits(0);
    assert_eq!((forge.pulls().len(), forge.issues().len()), (1, 1));
    assert_eq!(forge.call("PATCH", "pulls/1", &json!({"body": long})).0, 422);
    forge.quiet_night();
}

#[test]
fn the_runs_own_token_reaches_no_page_and_no_commit_message() {
    let (fake, forge) = start("");
    forge.person.rule("no-old", &NO_OLD.replace("`fresh`", &format!("`{}`", forge.token)));
    forge.push();
    forge.night(&[]).exits(0);
    let branch = forge.pulls()[0]["head"]["ref"].as_str().unwrap().to_owned();
    forge.person.git(&["fetch", "-q", &forge.remote(), &branch]);
    let commit = forge.person.git(&["log", "-1", "--format=%B", "FETCH_HEAD"]);
    let threads = json!(fake.state().threads).to_string();
    for sent in [commit, threads] {
        assert!(sent.contains("***") && !sent.contains(&forge.token), "{sent}");
    }
    forge.quiet_night();
}
