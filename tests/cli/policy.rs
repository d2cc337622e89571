//! `gc/policy-weakened`.

use crate::project::{NONE, Project};

const RULE: &str = r#"message = "m"
severity = "error"
files = ["src/**", "lib/**"]
exclude = ["src/gen/"]
[text]
regex = 'bad|evil|wrong'
[examples]
bad = ["wrong"]
[[exemption]]
files = ["src/cli/"]
reason = "demo"
expires = 2099-01-01
"#;

fn gated() -> Project {
    let project = Project::new();
    project.rule("r", RULE).write("src/a.py", "bad = 1\n").write("src/gen/g.py", "bad = 2\n");
    project
        .write("src/cli/c.py", "bad = 3\n")
        .write("src/b.py", "evil = 1  # goldsweep: allow r until 2099-01-01 -- demo\n");
    project.run(&["baseline"]).exits(0);
    project.commit("start");
    project
}

#[track_caller]
fn weakenings(project: &Project) -> Vec<String> {
    let run = project.check(&["--since", "main"]);
    let all = run.findings().into_iter().zip(run.messages());
    let found: Vec<_> =
        all.filter(|(at, _)| at.ends_with("gc/policy-weakened")).map(|pair| pair.1).collect();
    assert!(found.is_empty() || run.code == 1);
    found
}

#[test]
fn each_weakening_edit_of_a_rule_is_found() {
    let project = gated();
    for (old, new, message) in [
        ("\"error\"", "\"warning\"", "was lowered from error to warning"),
        ("severity", "status = 'trial'\nseverity", "went from active to trial"),
        ("severity", "layer = 'code'\nseverity", "is confined to another layer"),
        ("\"src/**\"", "\"src/*/**\"", "no longer covers `src/a.py`"),
        (", \"lib/**\"", "", "no longer covers `lib/**`"),
        ("\"lib/**\"", "\"lib/**\", \"!lib/new/**\"", "no longer covers `lib/new/**`"),
        ("\"src/gen/\"", "\"src/gen/\", \"*.rb\"", "now excludes `*.rb`"),
        ("\"src/cli/\"", "\"src/\"", "has a new exemption for `src/`"),
        ("2099", "2100", "exempts `src/cli/` for longer"),
        ("expires = 2099-01-01", "", "exempts `src/cli/` for longer"),
        ("evil|", "", "no longer finds what it did"),
        ("|wrong", "", "no longer finds what it did"),
    ] {
        project.rule("r", &RULE.replace(old, new));
        assert_eq!(weakenings(&project), [format!("`r` {message}.")], "{old} to {new}");
    }
}

#[test]
fn edits_that_keep_or_tighten_a_rule_pass() {
    let project = gated();
    for (old, new) in [
        ("\"m\"", "\"other words\""),
        ("\"src/**\", \"lib/**\"", "\"{src,lib,app}/**\""),
        ("files = [\"src/**\", \"lib/**\"]", ""),
        ("\"src/gen/\"", "\"src/gen/*.py\""),
        ("2099", "2098"),
        ("bad|evil|wrong", "wrong|evil|bad|worse"),
        ("message", "id = 'renamed'\naliases = ['r']\nmessage"),
    ] {
        project.rule("r", &RULE.replace(old, new));
        assert_eq!(weakenings(&project), NONE, "{old} to {new}");
    }
}

#[test]
fn the_config_of_the_change_cannot_hide_a_weakening() {
    let project = gated();
    for (config, message) in [
        ("ignore = ['r']", "The rule `r` was switched off."),
        ("ignore = ['gc/policy-weakened']", "The rule `gc/policy-weakened` was switched off."),
        ("exclude = ['goldsweep.toml']", "`goldsweep.toml` is now excluded from every rule."),
        ("rules.r.severity = 'note'", "`r` was lowered from error to note."),
        (
            "rules.'gc/policy-weakened'.status = 'trial'",
            "`gc/policy-weakened` went from active to trial.",
        ),
    ] {
        assert_eq!(weakenings(project.write("goldsweep.toml", config)), [message]);
    }
    project.remove("goldsweep.toml").remove(".goldsweep/rules/r.toml");
    assert_eq!(weakenings(&project), ["The rule `r` was deleted."]);
}

#[test]
fn code_cannot_be_hidden_as_guidance_or_behind_one_moved_file() {
    let project = gated();
    project.rule("r", &format!("layer = 'code'\n{RULE}")).commit("confine");
    assert_eq!(weakenings(project.write("goldsweep.toml", "guidance = 'src/n.py'")).len(), 1);
    project.remove("goldsweep.toml").remove("src/gen/g.py").write("src/x/g.py", "bad = 2\n");
    project.rule(
        "r",
        &format!("layer = 'code'\n{}", RULE.replace("\"src/gen/\"", "\"src/gen/\", \"src/x/\"")),
    );
    assert_eq!(weakenings(&project), ["`r` now excludes `src/x/`."]);
}

#[test]
fn the_base_can_switch_the_check_off() {
    let project = gated();
    project.write("goldsweep.toml", "ignore = ['gc/policy-weakened']").commit("opt out");
    assert_eq!(weakenings(project.remove(".goldsweep/rules/r.toml")), NONE);
}

#[test]
fn the_baseline_may_grow_only_for_a_new_or_promoted_rule() {
    let project = gated();
    project.rule("t", "message = 'm'\nstatus = 'trial'\n[text]\nregex = '= 2'").commit("trial");
    project
        .rule("t", "message = 'm'\n[text]\nregex = '= 2'")
        .rule("n", "message = 'm'\n[text]\nregex = '= 3'");
    project.run(&["baseline"]).says("2 added");
    assert_eq!(weakenings(&project), NONE);
    project.write("src/a.py", "evil = 1\n").run(&["baseline"]).says("1 added, 1 dropped");
    assert_eq!(weakenings(&project), ["The baseline accepts 1 more finding of `r`."]);
}

#[test]
fn following_a_renamed_folder_is_no_weakening() {
    let project = gated();
    let layers = "message = 'm'\n[layout]\nforbid = 'src/gen/*.txt'\n[examples]\nbad = [{ path = 'src/gen/a.txt' }]";
    project.rule("l", layers).commit("layout");
    project.git(&["mv", "src", "app"]);
    project.rule("r", &RULE.replace("src/", "app/")).rule("l", &layers.replace("src/", "app/"));
    project.run(&["baseline", "--prune"]).exits(0);
    assert!(project.read(".goldsweep/baseline.jsonl").contains("app/a.py"));
    assert_eq!(project.check(&["--since", "main"]).exits(0).findings(), NONE);
}

#[test]
fn allow_file_and_a_later_date_weaken_and_a_line_allow_is_listed() {
    let project = gated();
    project.write("src/b.py", "evil = 1  # goldsweep: allow r -- demo\n");
    project.write("src/c.py", "# goldsweep: allow-file r, gc/policy-weakened -- demo\nbad\n");
    assert_eq!(weakenings(&project).len(), 3);
    project.git(&["checkout", "."]);
    project.write("src/c.py", "bad  # goldsweep: allow r -- it is a name\n");
    let review = &project.check(&["--since", "main"]).exits(0).json()["review"];
    let expected =
        r#"[{"path":"src/c.py","line":1,"kind":"new-allow","message":"allows `r`: it is a name"}]"#;
    assert_eq!(review.to_string(), expected);
}

#[test]
fn only_the_flag_accepts_and_it_accepts_nothing_else() {
    let project = gated();
    project.rule("r", &RULE.replace("2099", "2100"));
    let accept = ["--since", "main", "--accept-policy-change"];
    project.run(&accept).exits(0).says("review[accepted-policy-change]");
    project.write("src/new.py", "bad").run(&accept).exits(1);
}

#[test]
fn adopting_is_no_weakening_but_moving_the_root_is() {
    let project = Project::new();
    project.write("AGENTS.md", "[a](a.md)").write("web/a.py", "").commit("start");
    project.write("goldsweep.toml", "exclude = ['vendor']").run(&["baseline"]).says("1 added");
    assert_eq!(weakenings(&project), NONE);
    assert_eq!(weakenings(project.write("goldsweep.toml", "ignore = ['ai/dead-link']")).len(), 1);
    project.commit("adopt");
    project.write("web/goldsweep.toml", "");
    project.check(&["--since", "main", "web"]).exits(1).says("The root has moved");
}

#[test]
fn a_base_that_does_not_load_is_named() {
    let project = gated();
    project.rule("r", "broken").commit("break");
    assert_eq!(
        project.rule("r", RULE).check(&["--since", "main"]).exits(0).problems().pop().unwrap(),
        "no-base-policy"
    );
}

#[test]
fn a_narrowed_scope_is_shown_by_a_file_that_the_rule_reads() {
    let project = Project::new();
    let rule = |files: &str| format!("files = '{files}'\n{}", crate::project::NO_CONSOLE);
    project.rule("r", &rule("web/**")).write("web/.env.example", "A=1\n");
    project.write("web/app/a.js", "").write("web/util.js", "").commit("Start");
    let run = project.rule("r", &rule("web/app/**")).run(&["check", "--since", "main"]);
    run.exits(1).says("no longer covers `web/util.js`").says("Checked a change of 1 file with");
}
