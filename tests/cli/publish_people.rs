//! Nights between which people and bots act. Each story runs on a fake GitHub and on a real Gitea.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::forges::{FakeGithub, Hosted, Role};
use crate::project::{NO_OLD, Project};
use crate::publish::{dashboard, is_draft};

macro_rules! on_both_forges {
    ($($story:ident),* $(,)?) => {$(
        mod $story {
            use super::*;

            #[test]
            fn on_a_fake_github() {
                let fake = FakeGithub::start();
                $story(&mut stocked(Hosted::on_fake(&fake)));
            }

            #[test]
            #[ignore = "needs Gitea: run it through .ci/with-gitea.sh"]
            fn on_gitea() {
                $story(&mut stocked(Hosted::on_gitea()));
            }
        }
    )*};
}

on_both_forges!(
    only_a_persons_close_is_a_rejection,
    a_bot_that_closes_everything_is_not_fed_each_night,
    a_dashboard_that_a_bot_closed_is_reopened,
    update_branch_adds_nobodys_work,
    work_inside_a_merge_or_a_rebase_is_left_alone,
    a_changed_token_finds_the_dashboard,
    an_outsiders_issue_is_not_the_dashboard,
    a_readers_pull_request_is_no_memory,
    the_draft_state_follows_verification,
);

/// Lines that keep an edit at the top within a patch's context, and out of conflict with it.
fn code(first: &str, call: &str) -> String {
    format!("{first}\nconst gap = 0;\n{call}\n")
}

fn stocked(forge: Hosted) -> Hosted {
    forge.person.rule("no-old", NO_OLD).write("a.ts", code("// Start", "old(1);"));
    forge.push();
    forge
}

/// Runs a night, after which one pull request is open.
#[track_caller]
fn proposal(forge: &Hosted) -> Value {
    forge.night(&[]).exits(0);
    let [only] = &forge.open_pulls()[..] else { panic!("{:#?}", forge.pulls()) };
    only.clone()
}

fn tip(forge: &Hosted) -> String {
    forge.branches().lines().find(|line| line.contains("goldsweep/")).unwrap_or_default().to_owned()
}

fn only_a_persons_close_is_a_rejection(forge: &mut Hosted) {
    let [bot, janitor] = [Role::Bot, Role::Janitor].map(|role| forge.token_of(role));
    forge.close_as(&bot, &proposal(forge));
    let second = proposal(forge);
    assert!(!dashboard(forge).contains("turned down"));

    // Stale bots can delete the branch, too.
    forge.mark_stale(&janitor, &second);
    forge.close_as(&janitor, &second);
    forge.delete_branch(second["head"]["ref"].as_str().unwrap());
    let third = proposal(forge);

    forge.mark_stale(&bot, &third);
    forge.close(&third);
    forge.night(&[]).exits(0);
    assert!(forge.open_pulls().is_empty());
    assert!(dashboard(forge).contains(&format!("turned down in #{}", third["number"])));
    forge.quiet_night();
}

fn a_bot_that_closes_everything_is_not_fed_each_night(forge: &mut Hosted) {
    let bot = forge.token_of(Role::Bot);
    (0..3).for_each(|_| forge.close_as(&bot, &proposal(forge)));
    forge.night(&[]).exits(0);
    assert!(forge.open_pulls().is_empty() && dashboard(forge).contains("bots keep closing it"));

    forge.person.write("a.ts", "");
    forge.push();
    forge.night(&[]).exits(0);
    assert_eq!(tip(forge), "");
}

fn a_dashboard_that_a_bot_closed_is_reopened(forge: &mut Hosted) {
    forge.night(&[]).exits(0);
    forge.close_as(&forge.token_of(Role::Bot), &forge.issues()[0]);
    forge.night(&[]).exits(0).says("reopen the dashboard");
    assert_eq!(forge.issues()[0]["state"], "open");
    forge.close(&forge.issues()[0]);
    forge.quiet_night();
}

fn update_branch_adds_nobodys_work(forge: &mut Hosted) {
    let pull = proposal(forge);
    for style in ["merge", "rebase"] {
        let before = tip(forge);
        forge.person.write(format!("{style}.txt"), "unrelated\n");
        forge.push();
        forge.update_branch(&pull, style);
        assert_ne!(tip(forge), before);
        forge.quiet_night();

        // The patch's context changes, so its commit is made anew.
        forge.person.write("a.ts", code(&format!("// Before the {style}"), "old(1);"));
        forge.push();
        forge.update_branch(&pull, style);
        forge.night(&[]).exits(0).says("push goldsweep/");
    }
    forge.person.write("last.txt", "unrelated\n");
    forge.push();
    forge.update_branch(&pull, "merge");
    forge.person.write("a.ts", "");
    forge.push();
    forge.night(&[]).exits(0).says(&format!("close #{} as obsolete", pull["number"]));
    assert_eq!(tip(forge), "");
}

fn work_inside_a_merge_or_a_rebase_is_left_alone(forge: &mut Hosted) {
    let pull = proposal(forge);
    let original = tip(forge)[..40].to_owned();
    forge.person.git(&["fetch", "-q", &forge.remote(), pull["head"]["ref"].as_str().unwrap()]);
    forge.person.write("a.ts", code("// Moved on", "old(1);"));
    forge.push();
    let amend = |clone: &Project| {
        clone.write("a.ts", code("// Moved on", "fresh(1, 'mine');"));
        clone.git(&["commit", "-qa", "--amend", "--no-edit"]);
    };
    for style in ["merge", "rebase"] {
        forge.work_on(&pull, |clone| {
            clone.git(&["fetch", "-q", forge.person.root().to_str().unwrap(), &original]);
            clone.git(&["reset", "-q", "--hard", &original]);
            clone.git(&[style, "-q", "main"]);
            amend(clone);
        });
        let theirs = tip(forge);
        forge.night(&[]).exits(0);
        assert_eq!(tip(forge), theirs, "{style}");
        assert!(dashboard(forge).contains("someone else's commit"));
    }
}

fn a_changed_token_finds_the_dashboard(forge: &mut Hosted) {
    forge.token = forge.token_of(Role::Writer);
    let pull = proposal(forge);
    for (role, count) in [(Role::Janitor, 2), (Role::Owner, 3)] {
        forge.token = forge.token_of(role);
        forge.person.write("a.ts", "old(1);\n".repeat(count));
        forge.push();
        assert_eq!(proposal(forge)["number"], pull["number"]);
        assert!(dashboard(forge).contains(&format!("| `no-old` | {count} |")));
    }
    forge.quiet_night();
}

fn an_outsiders_issue_is_not_the_dashboard(forge: &mut Hosted) {
    let body = r#"<!-- goldsweep {"v":1,"dashboard":"","traces":[{"category":"no-old"},{"category":"no-old"}]} -->"#;
    let issue = json!({"title": "goldsweep dashboard", "body": body});
    assert_eq!(forge.call_as(&forge.token_of(Role::Outsider), "POST", "issues", &issue).0, 201);
    forge.token = forge.token_of(Role::Writer);
    proposal(forge);
    forge.quiet_night();
    let [theirs, _ours] = &forge.issues()[..] else { panic!("{:#?}", forge.issues()) };
    assert_eq!(theirs["body"], body);
}

fn a_readers_pull_request_is_no_memory(forge: &mut Hosted) {
    let (own, reader) = (proposal(forge), forge.token_of(Role::Reader));
    forge.close_as(&forge.token_of(Role::Bot), &own);
    let copy =
        json!({"title": "A copy", "body": own["body"], "head": own["head"]["ref"], "base": "main"});
    let (status, copy) = forge.call_as(&reader, "POST", "pulls", &copy);
    assert_eq!(status, 201, "{copy}");
    forge.close_as(&reader, &copy);
    proposal(forge);
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea.sh"]
fn a_rejection_outlasts_its_branch_and_its_authors_access_on_gitea() {
    let mut forge = stocked(Hosted::on_gitea());
    forge.token = forge.token_of(Role::Writer);
    let pull = proposal(&forge);
    forge.close(&pull);
    let [branch, login] =
        [&pull["head"]["ref"], &pull["user"]["login"]].map(|it| it.as_str().unwrap());
    forge.person.git(&["push", "-q", &forge.remote(), &format!(":{branch}")]);
    assert_eq!(forge.call("DELETE", &format!("collaborators/{login}"), &Value::Null).0, 204);
    forge.token = forge.token_of(Role::Writer);
    forge.night(&[]).exits(0);
    assert_eq!(forge.pulls().len(), 1);
}

fn the_draft_state_follows_verification(forge: &mut Hosted) {
    let pull = proposal(forge);
    assert!(is_draft(&pull));
    // A person's words stay, whatever marks the draft.
    let title = if forge.is_gitea() { "WIP: Mine" } else { "Mine" };
    forge.call("PATCH", &format!("pulls/{}", pull["number"]), &json!({"title": title}));
    for (command, stays_draft) in [("true", false), ("grep -q old a.ts", true)] {
        forge.person.write("goldsweep.toml", format!("[sweep]\nverify = '{command}'"));
        forge.push();
        let now = proposal(forge);
        assert_eq!((&now["number"], is_draft(&now)), (&pull["number"], stays_draft));
        assert_eq!(now["title"], if stays_draft { title } else { "Mine" });
    }
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea.sh"]
fn issues_switched_off_on_gitea() {
    let mut forge = stocked(Hosted::on_gitea());
    let switch = |forge: &Hosted, is_on: bool| {
        assert_eq!(forge.call("PATCH", "", &json!({"has_issues": is_on})).0, 200);
    };
    switch(&forge, false);
    // Gitea takes an administrator's issue even now, and refuses any other.
    for role in [Role::Owner, Role::Writer] {
        forge.token = forge.token_of(role);
        forge.night(&[]).exits(0).says("issues are switched off");
    }
    forge.close_as(&forge.token_of(Role::Bot), &forge.pulls()[0]);
    proposal(&forge);
    switch(&forge, true);
    assert!(forge.issues().is_empty());
    forge.night(&[]).exits(0).says("open the dashboard");
    forge.quiet_night();
}
