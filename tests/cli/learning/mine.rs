//! `learn --mine`.

use super::corrected;
use crate::project::Project;

#[test]
fn corrections_that_recur_are_ranked_and_lead_to_a_draft() {
    let project = Project::new();
    project.write("left.py", "time.clock()\n");
    let edits = [
        ("time.clock()", "time.monotonic()"),
        ("log.warn(1)", "log.warning(1)"),
        ("once(1)", "only_once(1)"),
        ("to(1)", "fro(1)"),
        ("to(2)", "fro(2)"),
        ("fro(3)", "to(3)"),
        ("log.warn(a, b)", "log.warning(a, b)"),
        ("x = time.clock()", "x = time.monotonic()"),
        ("log.warn()", "log.warning()"),
    ];
    for (index, (before, after)) in edits.into_iter().enumerate() {
        corrected(&project, "Work", &[(&format!("f{index}.py"), before, after)]);
    }
    let mined = |args: &[&str]| {
        let mined =
            project.run(&[&["learn", "--mine", "--format", "json"], args].concat()).exits(0).json();
        let row = |correction: &serde_json::Value| {
            format!(
                "{} {} {}",
                correction["before"].as_str().unwrap(),
                correction["edits"],
                correction["remaining"]
            )
        };
        mined["corrections"].as_array().unwrap().iter().map(row).collect::<Vec<_>>()
    };
    assert_eq!(mined(&[]), ["log.warn($$$ARGS) 3 0", "time.clock($$$ARGS) 2 1"]);
    assert_eq!(mined(&["--since", "HEAD~6"]), ["log.warn($$$ARGS) 2 0"]);
    assert_eq!(mined(&["--since", "2099-01-01"]), crate::project::NONE);
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    let text = project.run(&["learn", "--mine"]).stdout;
    let command = text.lines().find_map(|line| line.trim().strip_prefix("goldsweep ")).unwrap();
    project.run(&command.split(' ').collect::<Vec<_>>()).exits(0).says("drafts/no-log-warn.toml");
}

#[test]
fn one_commit_is_evidence_if_the_old_form_stayed_away_and_could_still_be_written() {
    let helpers = "def to_json(it): ...\ndef load_user(it): ...\n";
    for (old, new, later, expected) in [
        ("json.dumps(a)", "to_json(a)", "", 1),
        ("open(a)", "open(a, encoding='utf-8')", "", 1),
        ("a.state == 'done'", "a.state == State.DONE", "", 1),
        ("json.dumps(a)", "to_json(a)", "json.dumps(b)\n", 0),
        // Nothing defines this any more.
        ("helpers.fetch_user(a)", "helpers.load_user(a)", "", 0),
    ] {
        let project = Project::new();
        project.write("helpers.py", helpers);
        let text = |code: &str| format!("import helpers, json\ndef f(a):\n    return {code}\n");
        let (before, after) = (text(old), text(new));
        corrected(
            &project,
            "Work",
            &["a.py", "b.py", "c.py"].map(|path| (path, &*before, &*after)),
        );
        project.write("later.py", later.repeat(4)).commit("More");
        let mined = project.run(&["learn", "--mine", "--format", "json"]).exits(0).json();
        assert_eq!(mined["corrections"].as_array().unwrap().len(), expected, "{old}: {mined:#}");
    }
}
