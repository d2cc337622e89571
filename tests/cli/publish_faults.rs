//! `sweep --publish` against a forge that refuses, and with input that it must not trust.
#![cfg(unix)]

use serde_json::json;

use crate::forges::{FakeGithub, Hosted, Refusal};
use crate::project::{NO_OLD, Run};
use crate::publish::is_draft;

pub(crate) fn start(config: &str) -> (FakeGithub, Hosted) {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    forge.person.rule("no-old", NO_OLD).write("a.ts", "old(1);\n").write("goldsweep.toml", config);
    forge.push();
    (fake, forge)
}

fn refusal(
    to: &'static str,
    status: u16,
    message: &str,
    headers: &[(&'static str, &str)],
) -> Refusal {
    let headers = headers.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
    Refusal { to, status, headers, message: message.to_owned() }
}

#[test]
fn rate_limits_and_passing_failures_are_waited_out() {
    let (fake, forge) = start("");
    fake.state().refusals = vec![
        refusal(
            "GET /pulls",
            403,
            "API rate limit exceeded",
            &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1")],
        ),
        refusal("GET /issues", 502, "Bad Gateway", &[]),
        refusal("POST /pulls", 429, "secondary rate limit", &[("retry-after", "1")]),
    ];
    forge.night(&[]).exits(0);
    assert!(fake.state().refusals.is_empty());
    assert_eq!(forge.pulls().len(), 1);
}

#[test]
fn a_refusal_is_exit_2_without_the_token_and_the_next_night_finishes() {
    for (status, headers) in [
        (403, &[][..]),
        (422, &[]),
        (429, &[("retry-after", "86400")]),
        (307, &[("location", "/elsewhere")]),
    ] {
        let (fake, forge) = start("");
        fake.state().refusals.push(refusal(
            "POST /pulls",
            status,
            &format!("no, {}", forge.token),
            headers,
        ));
        forge.night(&[]).exits(2).says(&format!("answered {status}"));
        assert!(forge.pulls().is_empty());
        forge.night(&[]).exits(0);
        assert_eq!((forge.pulls().len(), forge.issues().len()), (1, 1));
    }
}

#[test]
fn a_plan_without_drafts_and_a_repository_without_issues_still_get_pull_requests() {
    let (fake, forge) = start("");
    fake.state().has_drafts = false;
    fake.state().has_issues = false;
    forge.night(&[]).exits(0).says("issues are switched off");
    assert!(is_draft(&forge.pulls()[0]));
}

#[test]
fn failures_are_remembered_on_the_forge_and_two_end_the_candidate() {
    let (_fake, forge) = start("[sweep]\nverify = 'grep -q old a.ts'");
    forge.night(&[]).exits(0);
    assert!(is_draft(&forge.pulls()[0]));
    forge.night(&[]).exits(0).says("failed twice");
    assert!(forge.open_pulls().is_empty());
    forge.night(&[]).exits(0);
    forge.night(&[]).exits(0);
    assert_eq!(forge.pulls().len(), 1);
    assert!(forge.issues()[0]["body"].as_str().unwrap().contains("failed twice"));
}

#[test]
fn a_patch_edited_after_verification_is_not_what_is_pushed() {
    let (_fake, forge) = start("[sweep]\nverify = 'true'");
    let clone = forge.fresh_clone();
    let patch = format!(
        "../out/{}",
        clone.sweep(&["--run-commands"])["candidates"][0]["patch"].as_str().unwrap()
    );
    clone.write(&patch, clone.read(&patch).replace("fresh", "other"));
    Run::of(&mut forge.command(&clone, &["sweep", "--publish", "--from", "../out"])).exits(0);
    forge.merge(&forge.pulls()[0]);
    assert_eq!(forge.person.read("a.ts"), "fresh(1);\n");
}

#[test]
fn scanned_text_mentions_nobody_and_closes_nothing() {
    let (_fake, forge) = start("");
    forge.person.remove("a.ts").rule("no-old", &NO_OLD.replace("Call `fresh`.", "Not $A."));
    forge.person.write(
        "@octocat fixes #7.ts",
        "old('@octocat closes #7 ``` <!-- goldsweep {} --> <img src=x>');\n",
    );
    forge.push();
    forge.night(&[]).exits(0);
    let pull = &forge.pulls()[0];
    forge.person.git(&["fetch", "-q", &forge.remote(), pull["head"]["ref"].as_str().unwrap()]);
    let commit = forge.person.git(&["log", "-1", "--format=%B", "FETCH_HEAD"]);
    let texts = [commit.as_str(), pull["title"].as_str().unwrap(), pull["body"].as_str().unwrap()];
    for text in texts {
        assert!(text.contains("octocat"));
        let mut html = String::new();
        for event in pulldown_cmark::Parser::new(text) {
            match event {
                pulldown_cmark::Event::Text(plain) => html += &plain,
                pulldown_cmark::Event::InlineHtml(tag) => panic!("{tag} in {text}"),
                _ => {}
            }
        }
        assert!(!html.contains("@octocat") && !html.contains("#7"), "{text}");
    }
    forge.quiet_night();
}

#[test]
fn the_clones_own_git_settings_cannot_lead_the_token_elsewhere() {
    let ((fake, forge), other) = (start(""), FakeGithub::start());
    let clone = forge.fresh_clone();
    clone.git(&["config", &format!("url.{}.insteadOf", other.url), &fake.url]);
    Run::of(&mut forge.command(&clone, &["sweep", "--publish"])).exits(0);
    assert!(forge.branches().contains("goldsweep/"));
    assert_eq!(Hosted::on_fake(&other).branches(), "");
}

#[test]
fn publishing_needs_a_token_and_a_commit_that_the_forge_has() {
    let (fake, forge) = start("");
    let clone = forge.fresh_clone();
    let publish = || forge.command(&clone, &["sweep", "--publish"]);
    Run::of(publish().env_remove("GOLDSWEEP_TOKEN")).exits(2).says("needs a token");
    assert!(fake.state().requests.is_empty());
    Run::of(publish().env("GOLDSWEEP_TOKEN", "wrong")).exits(2).says("401");
    clone.write("private.txt", "not pushed\n").commit("local");
    Run::of(&mut publish()).exits(2).says("not on the forge's `main`");
    assert!(!forge.branches().contains("goldsweep/"));
}

#[test]
fn a_rejection_follows_a_moved_file_and_a_renamed_rule() {
    let (_fake, forge) = start("");
    forge.night(&[]).exits(0);
    forge.close(&forge.pulls()[0]);
    forge
        .person
        .remove("a.ts")
        .write("lib/a.ts", "old(1);\n")
        .remove(".goldsweep/rules/no-old.toml");
    forge.person.rule("renamed", &format!("aliases = ['no-old']{NO_OLD}"));
    forge.push();
    forge.night(&[]).exits(0);
    assert_eq!(forge.pulls().len(), 1);
}

#[test]
fn a_pull_request_keeps_its_findings_and_a_persons_title_as_batches_shift() {
    let (_fake, forge) = start("[sweep]\nmax_files = 1");
    forge.person.write("b.ts", "old(2);\n").write("c.ts", "old(3);\n");
    forge.push();
    forge.night(&[]).exits(0);
    let last =
        forge.pulls().into_iter().find(|pull| pull["title"].to_string().contains("c.ts")).unwrap();
    forge.call("PATCH", &format!("pulls/{}", last["number"]), &json!({"title": "Mine"}));
    forge.person.write("a.ts", "").write("b.ts", "").write("c.ts", "old(3);\nold(4);\n");
    forge.push();
    forge.night(&[]).exits(0).says(&format!("update #{}", last["number"]));
    let [only] = &forge.open_pulls()[..] else { panic!() };
    assert_eq!([&only["number"], &only["title"]], [&last["number"], &json!("Mine")]);
    forge.quiet_night();
}

#[test]
fn a_sweep_of_another_base_leaves_these_pull_requests_alone() {
    let (_fake, forge) = start("");
    forge.night(&[]).exits(0);
    let clone = forge.fresh_clone();
    clone.write("a.ts", "old(9);\n").commit("release");
    clone.git(&["push", "-q", &forge.remote(), "main:release"]);
    Run::of(&mut forge.command(&clone, &["sweep", "--publish", "--base", "release"])).exits(0);
    let bases: Vec<_> = forge.open_pulls().iter().map(|pull| pull["base"]["ref"].clone()).collect();
    assert_eq!(bases, ["main", "release"]);
    forge.quiet_night();
}

#[test]
fn a_build_that_fails_without_any_patch_is_on_the_dashboard() {
    let (_fake, forge) = start("[sweep]\nverify = 'false'");
    let clone = forge.fresh_clone();
    clone.run(&["sweep", "--run-commands", "--out", "../out"]).exits(2);
    Run::of(&mut forge.command(&clone, &["sweep", "--publish", "--from", "../out"])).exits(0);
    assert!(forge.issues()[0]["body"].to_string().contains("without any patch, `false` failed"));
}

#[test]
fn damaged_failures_of_an_earlier_run_are_not_taken_for_none() {
    let (fake, forge) = start("");
    let clone = forge.fresh_clone();
    let mut sweep = clone.sweep(&[]);
    sweep["failures"] = json!([{"category": 1}]);
    clone.write("../earlier/candidates.json", sweep.to_string());
    let mut publish = forge.command(&clone, &["sweep", "--publish", "--from", "../earlier"]);
    Run::of(&mut publish).exits(2).says("`failures` are damaged");
    assert!(fake.state().requests.is_empty());
}
