//! Many nights of `sweep --publish`, each from a fresh clone.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::forges::{FakeGithub, Hosted};
use crate::project::{NO_CONSOLE, NO_OLD};

#[test]
fn nights_on_a_fake_github() {
    let fake = FakeGithub::start();
    story(&Hosted::on_fake(&fake));
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea.sh"]
fn nights_on_gitea() {
    story(&Hosted::on_gitea());
}

fn title(pull: &Value) -> &str {
    pull["title"].as_str().unwrap()
}

pub(crate) fn is_draft(pull: &Value) -> bool {
    pull["draft"] == true || title(pull).starts_with("WIP")
}

/// The newest pull request about the file in this folder.
#[track_caller]
fn pull_for(forge: &Hosted, folder: &str) -> Value {
    forge.pulls().into_iter().rfind(|pull| title(pull).contains(&format!(" {folder}/"))).unwrap()
}

fn open_folders(forge: &Hosted) -> String {
    let folder = |pull: &Value| title(pull).split_once(" in ").unwrap().1.chars().next().unwrap();
    let mut folders: Vec<_> = forge.open_pulls().iter().map(folder).collect();
    folders.sort_unstable();
    String::from_iter(folders)
}

#[track_caller]
pub(crate) fn dashboard(forge: &Hosted) -> String {
    let [only] = &forge.issues()[..] else { panic!("not one dashboard") };
    only["body"].as_str().unwrap().to_owned()
}

fn story(forge: &Hosted) {
    let person = &forge.person;
    person.write("goldsweep.toml", "[sweep]\nmax_files = 1\nverify = 'true'\n");
    person.rule("no-old", NO_OLD).rule("no-console", NO_CONSOLE).write("t.ts", "console.log(1);\n");
    for (folder, count) in [("a", 5), ("b", 4), ("c", 3), ("d", 2), ("e", 1)] {
        person.write(format!("{folder}/x.ts"), "old(1);\n".repeat(count));
    }
    forge.push();

    forge.night(&["--dry-run"]).exits(0).says("would open a pull request");
    assert!(
        forge.pulls().is_empty()
            && forge.issues().is_empty()
            && !forge.branches().contains("goldsweep")
    );

    forge.night(&[]).exits(0).says("Open: #1, #2, #3. Held back: 2; the dashboard says why.");
    assert_eq!(open_folders(forge), "abc");
    assert!(!forge.pulls().iter().any(is_draft));
    for text in ["| `no-old` | 15 | 0 |", "## Held back", "## Tasks"] {
        assert!(dashboard(forge).contains(text), "{}", dashboard(forge));
    }
    forge.quiet_night();
    person.write("notes.txt", "unrelated\n");
    forge.push();
    forge.quiet_night();

    merge_and_reject(forge);
    a_person_commits(forge);
    code_moves_on(forge);
    killed_after_each_write(forge);
}

fn merge_and_reject(forge: &Hosted) {
    forge.merge(&pull_for(forge, "a"));
    assert_eq!(forge.person.read("a/x.ts"), "fresh(1);\n".repeat(5));
    forge.close(&pull_for(forge, "b"));
    forge.night(&[]).exits(0);
    assert_eq!(open_folders(forge), "cde");
    assert!(dashboard(forge).contains("4 findings turned down"));
    forge.quiet_night();
}

fn a_person_commits(forge: &Hosted) {
    let (person, pull) = (&forge.person, pull_for(forge, "c"));
    let branch = pull["head"]["ref"].as_str().unwrap();
    person.git(&["fetch", "-q", &forge.remote(), &format!("{branch}:theirs")]);
    person.git(&["switch", "-q", "theirs"]);
    let theirs = person.write("c/extra.txt", "mine\n").commit("help");
    person.git(&["push", "-q", &forge.remote(), &format!("theirs:{branch}")]);
    person.git(&["switch", "-q", "main"]);
    person.write("c/x.ts", "old(1);\nold(7);\n");
    forge.push();
    forge.night(&[]).exits(0);
    assert!(forge.branches().contains(&theirs));
    assert_eq!(pull_for(forge, "c")["body"], pull["body"]);
    assert!(dashboard(forge).contains("someone else's commit"));
    forge.quiet_night();
}

fn code_moves_on(forge: &Hosted) {
    let [obsolete, outdated] = ["d", "e"].map(|folder| pull_for(forge, folder));
    forge.person.write("d/x.ts", "fresh(1);\n").write("e/x.ts", "old(1);\nold(2);\n");
    forge.push();
    forge.night(&[]).exits(0);
    assert_eq!(open_folders(forge), "ce");
    assert!(title(&pull_for(forge, "d")).contains("closed by goldsweep"));
    assert!(!forge.branches().contains(obsolete["head"]["ref"].as_str().unwrap()));
    assert_eq!(pull_for(forge, "e")["number"], outdated["number"]);
    assert!(title(&pull_for(forge, "e")).contains("2 findings"));

    // Our own closure was no rejection, and a rejection outlives the shape of its batch.
    forge.person.write("d/x.ts", "old(1);\n").write("goldsweep.toml", "[sweep]\nverify = 'true'\n");
    forge.close(&pull_for(forge, "c"));
    forge.push();
    forge.night(&[]).exits(0);
    let [kept, new] = &forge.open_pulls()[..] else { panic!("not two batches") };
    assert_eq!(kept["number"], outdated["number"]);
    let body = new["body"].as_str().unwrap().replace('\\', "");
    assert!(body.contains("d/x.ts") && !body.contains("b/x.ts"), "{body}");
    forge.quiet_night();
}

fn killed_after_each_write(forge: &Hosted) {
    // A changed rule ends the rejections, and without verification all are drafts.
    forge
        .person
        .rule("no-old", &NO_OLD.replace("fresh", "newer"))
        .write("goldsweep.toml", "[sweep]\nmax_files = 1\n");
    forge.push();
    let is_killed = |_: &usize| {
        let clone = forge.fresh_clone();
        let mut night =
            forge.command(&clone, &["sweep", "--publish"]).stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(night.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        night.kill().unwrap();
        night.wait().unwrap();
        !first.contains("candidates")
    };
    assert!((2..20).contains(&(0..20).take_while(is_killed).count()));
    assert_eq!(open_folders(forge), "bde");
    assert!(forge.open_pulls().iter().all(is_draft));
    forge.quiet_night();
}
