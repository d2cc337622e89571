//! A sweep knows what an earlier release opened, and what people closed. Titles and prose may change.

use serde_json::{Value, json};

use super::{TODAY, commit, fixture, play, read_fixture, repository, run};
use crate::forges::{FakeGithub, Hosted};
use crate::project::Run;

/// A forge on loopback with the code, and nothing that a sweep left.
fn blank_forge() -> (FakeGithub, Hosted) {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    play(&forge.person, "sweep");
    forge.person.git(&["push", "-q", &forge.remote(), "main", "main:release"]);
    (fake, forge)
}

pub(super) fn stored_forge() -> (FakeGithub, Hosted) {
    let (fake, forge) = blank_forge();
    let branches = std::fs::File::open(fixture("forge/branches.txt")).unwrap();
    Run::of(forge.person.program("git").args(["fast-import", "--quiet"]).stdin(branches)).exits(0);
    forge.person.git(&["push", "-q", "--all", &forge.remote()]);
    fake.state().threads = stored("threads");
    fake.state().comments = stored("comments");
    (fake, forge)
}

fn stored(name: &str) -> Vec<Value> {
    serde_json::from_str(&read_fixture(&format!("forge/{name}.json"))).unwrap()
}

/// A thread's state, and the comment in which the sweep keeps its memory.
fn memory(thread: &Value) -> Value {
    let comment = thread["body"].as_str().unwrap().rsplit_once("<!-- goldsweep ");
    let comment = comment.map_or("{}", |(_, rest)| rest.split_once(" -->").unwrap().0);
    let mut memory: Value = serde_json::from_str(comment).unwrap();
    memory.as_object_mut().unwrap().remove("title_hash");
    json!([thread["number"], thread["state"], memory])
}

fn branch(thread: &Value) -> Option<&str> {
    thread["head"]["ref"].as_str()
}

#[track_caller]
fn stored_pull(title: &str) -> Value {
    let is_meant = |thread: &Value| thread["title"].as_str().unwrap().contains(title);
    stored("threads").into_iter().find(is_meant).unwrap()
}

#[test]
fn nothing_is_opened_closed_or_pushed_again() {
    let (fake, forge) = stored_forge();
    let branches = forge.branches();
    forge.night(&TODAY).exits(0);
    let release = ["sweep", "--publish", "--base", "release", "--select", "ai/dead-path"];
    Run::of(forge.command(&forge.fresh_clone(), &release).args(TODAY)).exits(0);

    let (before, after) = (stored("threads"), fake.state().threads.clone());
    assert_eq!(after.len(), before.len(), "{:#?}", after.last());
    for (after, before) in after.iter().zip(&before) {
        let mut expected = memory(before);
        // Its repair of a letter case was safe then and is for review now, so it turns into a draft.
        if before["number"] == 1 {
            expected[2]["is_ready"] = false.into();
            assert_eq!(after["draft"], true);
        }
        // No CI runs the tool that it retires a rule to, so it is withdrawn.
        if before["number"] == 3 {
            (expected[1], expected[2]["is_withdrawn"]) = ("closed".into(), true.into());
        }
        assert_eq!(memory(after), expected, "{}", before["title"]);
    }
    let others = |list: &str| {
        list.lines().filter(|line| !line.contains("retire-to-tool")).collect::<String>()
    };
    assert_eq!(others(&forge.branches()), others(&branches));
}

#[test]
fn without_the_memory_what_was_closed_comes_back_under_the_same_name() {
    let (_fake, forge) = blank_forge();
    forge.night(&TODAY).exits(0);
    let opened = forge.open_pulls();
    for title in ["rejected/", "fails/", "Prune"] {
        let closed = stored_pull(title);
        assert_eq!(closed["state"], "closed");
        assert!(opened.iter().any(|pull| branch(pull) == branch(&closed)), "{title}");
    }
}

#[test]
fn an_open_pull_request_follows_its_code() {
    let (_fake, forge) = stored_forge();
    let (old, branches) = (stored_pull("owned/"), forge.branches());
    commit(forge.person.write("owned/a.ts", "old(2);\nold(7);\n"), "Call it again");
    forge.person.git(&["push", "-q", &forge.remote(), "main"]);
    forge.night(&TODAY).exits(0);

    let pulls = forge.pulls();
    let [new] = &pulls.iter().filter(|pull| branch(pull) == branch(&old)).collect::<Vec<_>>()[..]
    else {
        panic!("it was opened twice")
    };
    // Only a title and a commit that the sweep takes for its own are replaced.
    assert_ne!(new["title"], old["title"]);
    let tip = branches.lines().find(|line| line.ends_with(branch(&old).unwrap())).unwrap();
    assert!(!forge.branches().contains(tip));
}

#[test]
fn open_pull_requests_keep_their_files_when_one_could_hold_them_all() {
    let (_fake, forge) = stored_forge();
    let config = forge.person.read("goldsweep.toml").replace("max_files = 1", "max_files = 15");
    commit(
        forge.person.write("goldsweep.toml", config).write("new/a.ts", "old(8);\n"),
        "Raise the cap",
    );
    forge.person.git(&["push", "-q", &forge.remote(), "main"]);
    forge.night(&TODAY).exits(0);
    let open = forge.open_pulls();
    for old in ["split/a.ts", "split/b.ts", "owned/"].map(stored_pull) {
        let new = open.iter().find(|pull| branch(pull) == branch(&old)).unwrap();
        assert_eq!(memory(new), memory(&old));
    }
}

#[test]
fn an_earlier_releases_branch_stays_the_sweeps_after_update_branch() {
    for style in ["merge", "rebase"] {
        let (_fake, forge) = stored_forge();
        let old = stored_pull("owned/");
        commit(forge.person.write("notes.txt", "unrelated\n"), "Take a note");
        forge.person.git(&["push", "-q", &forge.remote(), "main"]);
        forge.update_branch(&old, style);
        commit(forge.person.write("owned/a.ts", "fresh(2);\n"), "Repair it");
        forge.person.git(&["push", "-q", &forge.remote(), "main"]);
        forge.night(&TODAY).exits(0).says(&format!("close #{} as obsolete", old["number"]));
    }
}

#[test]
fn the_saved_report_is_current_until_the_findings_change() {
    let project = repository("sweep");
    run(&project, &["report", "--check"]).exits(1);
    project.git(&["checkout", "-q", ":/Accept the findings"]);
    // That commit also repairs a finding that the report counts.
    project.write("tasks/b.txt", "HACK repaired\n");
    run(&project, &["report", "--check"]).exits(0);
}
