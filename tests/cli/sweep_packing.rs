//! How findings are packed into candidates, and how open pull requests keep theirs.
#![cfg(unix)]

use serde_json::Value;

use crate::forges::{FakeGithub, Hosted};
use crate::project::{NO_OLD, Project};
use crate::publish::is_draft;
use crate::sweep::candidates;
use crate::sweep_format::{TIDY, settings, untidy_rule};
use crate::sweep_handover::{publish, shown};

fn sizes(sweep: &Value) -> Vec<usize> {
    candidates(sweep).iter().map(|own| own["findings"].as_array().unwrap().len()).collect()
}

#[test]
fn candidates_are_filled_across_folders() {
    let project = Project::new();
    project.rule("no-old", NO_OLD);
    (0..16).for_each(|number| _ = project.write(format!("src/d{number}/a.ts"), "old(1);\n"));
    assert_eq!(sizes(&project.sweep(&[])), [15, 1]);
    project.write(".github/workflows/a.ts", "old(1);\n");
    assert_eq!(sizes(&project.sweep(&[])), [15, 1, 1]);
    project.write("goldsweep.toml", "[sweep]\nmax_findings = 6");
    assert_eq!(sizes(&project.sweep(&[])), [6, 6, 4, 1]);
}

#[test]
fn the_best_patches_are_proved_alone_and_the_others_say_that_they_are_not() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("goldsweep.toml", "[sweep]\nmax_files = 1\nmax_open = 2");
    (0..15).for_each(|number| _ = project.write(format!("f{number}.ts"), "old(1);\n"));
    let sweep = project.sweep(&[]);
    let is_alone = |own: &Value| !own["unproved"].to_string().contains("only together");
    let alone: Vec<_> = candidates(&sweep).iter().map(is_alone).collect();
    assert_eq!(alone, [[true; 12].as_slice(), &[false; 3]].concat());
}

#[test]
fn repairs_that_hold_only_together_are_not_offered_apart() {
    let project = Project::new();
    project.rule("no-old", "message = 'm'\ntext.regex = 'old'\nrepair.replace = 'new'");
    let sync =
        "from = { files = 'a.txt', regex = '(.+)' }\nto = { files = 'b.txt', regex = '(.+)' }";
    project.rule("same", &format!("message = 'm'\n[sync]\n{sync}"));
    project.write("a.txt", "old\n").write("b.txt", "old\n");
    let patches =
        |sweep: &Value| candidates(sweep).iter().filter(|own| !own["patch"].is_null()).count();
    assert_eq!(patches(&project.sweep(&[])), 1);
    let apart = project.write("goldsweep.toml", "[sweep]\nmax_files = 1").sweep(&[]);
    assert_eq!((patches(&apart), sizes(&apart)), (0, vec![1, 1]));
}

fn start(files: &str) -> (FakeGithub, Hosted) {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    let config = settings(TIDY, "! grep -F '( ' *.ts") + "max_files = 2\nmax_open = 9\n";
    forge.person.rule("no-old", &untidy_rule()).write("goldsweep.toml", config);
    add(&forge, files);
    forge.night(&[]).exits(0);
    (fake, forge)
}

/// One file for each letter.
fn add(forge: &Hosted, files: &str) {
    files.chars().for_each(|name| _ = forge.person.write(format!("{name}.ts"), "old(1);\n"));
    forge.push();
}

/// The files of each open pull request, oldest first, with a `?` for a draft. All are formatted.
#[track_caller]
fn open(forge: &Hosted) -> String {
    let files = |pull: &Value| {
        assert!(!shown(forge, pull, &["--format=", "FETCH_HEAD"]).contains("( "));
        let names = shown(forge, pull, &["--format=", "--name-only", "FETCH_HEAD"]);
        names.replace(".ts", "").replace('\n', "") + if is_draft(pull) { "?" } else { "" }
    };
    forge.open_pulls().iter().map(files).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_open_pull_request_keeps_its_files_and_its_verdict_as_others_come_and_go() {
    let (_fake, forge) = start("bcd");
    assert_eq!(open(&forge), "bc d");
    let branches = forge.branches();
    add(&forge, "a");
    forge.night(&[]).exits(0);
    assert_eq!(open(&forge), "bc d a");
    assert!(
        branches
            .lines()
            .filter(|line| line.contains("goldsweep/"))
            .all(|line| forge.branches().contains(line))
    );

    forge.person.write("b.ts", "").write("c.ts", "old(1);\nold(2);\n");
    add(&forge, "ef");
    forge.night(&[]).exits(0);
    assert_eq!((open(&forge).as_str(), forge.pulls().len()), ("c d a ef", 4));
    forge.quiet_night();
}

#[test]
fn a_pull_request_whose_files_are_done_lends_its_id_to_no_others() {
    let (_fake, forge) = start("a");
    forge.person.write("a.ts", "");
    add(&forge, "b");
    forge.night(&[]).exits(0).says("as obsolete");
    assert_eq!((open(&forge).as_str(), forge.pulls().len()), ("b", 2));
    forge.quiet_night();
}

#[test]
fn a_batch_that_the_verifying_run_did_not_have_is_formatted_and_verified_the_next_night() {
    let (_fake, forge) = start("bc");
    add(&forge, "adef");
    let clone = forge.fresh_clone();
    for name in clone.git(&["for-each-ref", "--format=%(refname)", "refs/remotes"]).lines() {
        clone.git(&["update-ref", "-d", name]);
    }
    // It packs ab, cd and ef.
    clone.sweep(&["--run-commands"]);
    publish(&forge, &clone).exits(0);
    assert_eq!(open(&forge), "bc ef ad?");
    forge.night(&[]).exits(0);
    assert_eq!(open(&forge), "bc ef ad");
    forge.quiet_night();
}

#[test]
fn findings_that_were_turned_down_cost_the_others_no_verdict() {
    let (_fake, forge) = start("bc");
    forge.close(&forge.pulls()[0]);
    add(&forge, "ad");
    forge.night(&[]).exits(0);
    assert_eq!(open(&forge), "ad");
}
