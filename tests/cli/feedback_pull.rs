//! `feedback pull`, from forges on loopback.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::feedback::LEDGER;
use crate::forges::{FakeGithub, Hosted, Refusal, Role};
use crate::project::{NO_OLD, Project, Run};

fn pull(forge: &Hosted, clone: &Project, args: &[&str]) -> Run {
    Run::of(forge.command(clone, &["feedback", "pull"]).args(args))
}

/// These fields of each event of a type, sorted.
fn fields(project: &Project, kind: &str, keys: &[&str]) -> Vec<String> {
    let events = project.events().into_iter().filter(|event| event["type"] == kind);
    let line = |event: Value| {
        keys.iter().map(|key| event[key].to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = events.map(line).collect();
    lines.sort();
    lines
}

fn comment(id: u64, pull: u64, body: &str) -> Value {
    json!({"id": id, "body": body, "path": "src/a.ts", "line": null, "original_line": 7, "position": 2,
        "created_at": format!("2027-03-{id:02}T10:00:00Z"), "author_association": "MEMBER", "user": {"type": "User"},
        "pull_request_url": format!("/repos/acme/shop/pulls/{pull}")})
}

#[test]
fn review_comments_become_findings_once() {
    let fake = FakeGithub::start();
    let (forge, clone) = (Hosted::on_fake(&fake), Project::new());
    let mut comments = vec![
        comment(1, 1, "Pass a timeout to fetch"),
        comment(2, 1, "Done"),
        comment(3, 2, "**nit:** fetch needs\r\na timeout"),
        comment(4, 2, "Nice!"),
        comment(5, 3, "Blocker: no timeout on fetch"),
        comment(6, 3, "Rewrite it all"),
    ];
    comments[1]["in_reply_to_id"] = 1.into();
    (comments[4]["author_association"], comments[4]["user"]["type"]) =
        ("NONE".into(), "Bot".into());
    comments[5]["author_association"] = "NONE".into();
    fake.state().comments = comments;

    pull(&forge, &clone, &["--today", "2027-04-02"])
        .exits(0)
        .says("Added 1 review comment")
        .says("since 2027-03-03");
    pull(&forge, &clone, &["--since", "2027-01-01"])
        .exits(0)
        .says("Added 2 review comments")
        .says("Left out 1 comment of outsiders");
    let expected = [
        "pull/1 medium src/a.ts 7 Pass a timeout to fetch",
        "pull/2 low src/a.ts 7 **nit:** fetch needs a timeout",
        "pull/3 high src/a.ts 7 Blocker: no timeout on fetch",
    ];
    assert_eq!(
        fields(&clone, "finding", &["run", "severity", "artifact", "line", "finding"]),
        expected
    );
    assert_eq!(clone.advised("proposals", &["kind", "target"]), ["tool src"]);

    fake.state().comments[0]["body"] = "Edited".into();
    pull(&forge, &clone, &[]).exits(0).says("Added 0 review comments").says("since 2027-02-26");
    pull(&forge, &clone, &["--all-authors"]).exits(0).says("Added 1 review comment");
    assert!(fake.state().requests.iter().all(|request| request.starts_with("GET ")));
    assert!(!clone.read(LEDGER).contains(&forge.token));
}

#[test]
fn a_private_member_is_no_outsider() {
    let fake = FakeGithub::start();
    let (mut forge, clone) = (Hosted::on_fake(&fake), Project::new());
    for (id, login) in [(1, "hidden"), (2, "outsider"), (3, "hidden"), (4, "deleted")] {
        let mut comment = comment(id, 1, &format!("Said by {login}"));
        comment["user"]["login"] = login.into();
        comment["author_association"] = "CONTRIBUTOR".into();
        fake.state().comments.push(comment);
    }
    let since = ["--since", "2027-01-01"];
    pull(&forge, &clone, &since).exits(0).says("Left out 2 comments");
    assert_eq!(fields(&clone, "finding", &["finding"]), ["Said by hidden"; 2]);
    let asked = fake.state().requests.iter().filter(|line| line.contains("/hidden/")).count();
    assert_eq!(asked, 1);

    // A token that may only read is not told, and then nobody is trusted.
    forge.token = forge.token_of(Role::Outsider);
    pull(&forge, &Project::new(), &since).exits(0).says("Left out 4 comments");
}

#[test]
fn a_root_in_a_subfolder_takes_only_its_own_comments() {
    let fake = FakeGithub::start();
    let (forge, clone) = (Hosted::on_fake(&fake), Project::new());
    fake.state().comments = vec![comment(1, 1, "Inside"), comment(2, 1, "Outside")];
    fake.state().comments[1]["path"] = "docs/a.md".into();
    clone.write("src/goldsweep.toml", "");
    let mut command = forge.command(&clone, &["feedback", "pull", "--since", "2027-01-01"]);
    Run::of(command.current_dir(clone.root().join("src"))).exits(0).says("Added 1 review comment");
    assert!(clone.read(&format!("src/{LEDGER}")).contains(r#""artifact":"a.ts""#));
}

#[test]
fn a_refusal_records_nothing() {
    let fake = FakeGithub::start();
    let (forge, clone) = (Hosted::on_fake(&fake), Project::new());
    fake.state().threads.push(
        json!({"number": 1, "state": "closed", "closed_at": "2027-03-01T00:00:00Z", "head": {}}),
    );
    let message = format!("No access for {}", forge.token);
    fake.state().refusals.push(Refusal {
        to: "GET /pulls/comments",
        status: 404,
        headers: vec![],
        message,
    });
    let run =
        pull(&forge, &clone, &["--since", "2027-01-01"]).exits(2).says("Nothing was recorded");
    assert!(!run.stderr.contains(&forge.token) && !clone.root().join(LEDGER).exists());
    pull(&forge, &clone, &["--since", "2027-01-01"]).exits(0).says("1 closed pull request");
    assert_eq!(fields(&clone, "run", &["run", "outcome"]), ["pull/1 closed"]);
}

#[test]
fn sweep_outcomes_on_a_fake_github() {
    let fake = FakeGithub::start();
    outcomes(&Hosted::on_fake(&fake));
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea.sh"]
fn sweep_outcomes_and_comments_on_gitea() {
    let forge = Hosted::on_gitea();
    outcomes(&forge);
    let open = forge.open_pulls().remove(0);
    let path =
        format!("{}/x.ts", &open["title"].as_str().unwrap().split_once(" in ").unwrap().1[..1]);
    // More reviews than a page holds. The last comment is a reply, since its line has one already.
    for (line, body) in [(1, "one"), (2, "two"), (3, "three"), (4, "nit: four"), (1, "reply")] {
        let review = json!({"event": "COMMENT", "comments": [{"path": path, "body": body, "new_position": line}]});
        assert_eq!(
            forge.call("POST", &format!("pulls/{}/reviews", open["number"]), &review).0,
            200
        );
    }
    let clone = forge.fresh_clone();
    pull(&forge, &clone, &[]).exits(0);
    let expected = ["1 medium one", "2 medium two", "3 medium three", "4 low nit: four"];
    assert_eq!(fields(&clone, "finding", &["line", "severity", "finding"]), expected);
}

fn outcomes(forge: &Hosted) {
    forge
        .person
        .write("goldsweep.toml", "[sweep]\nmax_files = 1\nverify = 'true'\n")
        .rule("no-old", NO_OLD);
    ["a", "b", "c"]
        .iter()
        .for_each(|folder| _ = forge.person.write(format!("{folder}/x.ts"), "old(1);\n".repeat(4)));
    forge.push();
    forge.night(&[]).exits(0);
    let pulls = forge.open_pulls();
    forge.merge(&pulls[0]);
    // Gitea's clock counts seconds, and the order of these two matters.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    forge.close(&pulls[1]);

    let (clone, twin) = (forge.fresh_clone(), forge.fresh_clone());
    let best = || clone.sweep(&[])["candidates"][0]["priority_score"].as_f64().unwrap();
    let before = best();
    pull(forge, &clone, &[]).exits(0).says("0 closed pull requests and 2 sweep outcomes");
    pull(forge, &clone, &[]).exits(0).says("0 sweep outcomes");
    assert_eq!(fields(&clone, "sweep", &["rule", "outcome"]), ["no-old merged", "no-old rejected"]);
    assert!((best() - before / 2.0).abs() < 0.001, "{before} {}", best());
    pull(forge, &twin, &[]).exits(0);
    assert_eq!(twin.read(LEDGER), clone.read(LEDGER));

    assert!(
        forge.call("PATCH", &format!("pulls/{}", pulls[1]["number"]), &json!({"state": "open"})).0
            < 300
    );
    pull(forge, &clone, &[]).exits(0).says("1 sweep outcome");
    assert_eq!(best(), before);

    forge.close_as(&forge.token_of(Role::Bot), &pulls[2]);
    pull(forge, &clone, &[]).exits(0).says("1 sweep outcome");
    assert_eq!(fields(&clone, "sweep", &["outcome"]), ["lapsed", "merged", "rejected", "reopened"]);
    assert_eq!(best(), before);
}
