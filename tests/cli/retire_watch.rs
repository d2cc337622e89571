//! What reactivates a retired rule besides its owner's settings, and what an audit then says.

use crate::audit::audit;
use crate::project::{NONE, Project};
use crate::retire::{GREP, WORKFLOW, reporting, with_rule, with_tool};

const CI: &str = ".github/workflows/ci.yml";
const OWNER: &str = ".goldsweep/owners/banner.toml";
const RETIRE: &[&str] = &["retire", "narrow", "--run-commands"];

fn retired(project: Project) -> Project {
    project.run(RETIRE).exits(0);
    project
}

#[track_caller]
fn sleeps(project: &Project) {
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn a_file_that_the_tools_walk_skips_is_not_covered() {
    let project = with_tool();
    project.write(OWNER, format!("ignore_files = ['.ignore']\nskips = ['dist']\n{GREP}"));
    let project = retired(project);
    sleeps(project.write(".ignore", "docs/\n*.py\n").write("src/.ignore", "!*.py\n"));
    project.write(".ignore", "src/\n").check(&[]).says(".ignore hides files in the rule's scope");
    project.remove("src/.ignore").run(RETIRE).exits(1).says(".ignore hides src/a.py from it");
    sleeps(project.remove(".ignore"));
    project.write("src/dist/b.py", "old_call()\n").check(&[]).exits(1).says("skips it by default");
}

#[test]
fn an_allow_for_a_whole_file_is_an_exemption_of_the_owning_rule() {
    let allow = |ids| format!("# goldsweep: allow-file {ids} -- legacy\nold_name\n");
    let project = with_rule();
    project.write("src/b.py", allow("wide"));
    project.run(RETIRE).exits(1).says("`wide` is allowed at src/b.py:1");
    project.write("src/b.py", allow("wide, narrow")).write("docs/c.py", allow("wide"));
    let project = retired(project);
    sleeps(&project);
    let run = project.write("src/b.py", allow("wide") + "old_call()\n").check(&[]).exits(1);
    assert_eq!(reporting(&run.says("is allowed in all of src/b.py")), ["gc/owner-lost", "narrow"]);
}

#[test]
fn a_confirmed_loss_fails_and_names_its_files_and_violations() {
    let project = with_tool();
    project.rule("narrow", &project.read(".goldsweep/rules/narrow.toml").replace("src/**", "*.py"));
    let project = retired(project);
    project.write("src/it's a/banned.txt", "other\n").write("banned.txt", "old_call\nmore\n");
    project.write("src/it's a/b.py", "\nold_call()\n").write("src/a.py", "old_call()\n");
    audit(&project, &["--run-commands"])
        .exits(1)
        .says("in 1 file (src/it's a/b.py).")
        .says("1 violation there, starting at src/it's a/b.py:2");
}

#[test]
fn an_audit_does_not_advise_renewing_once_ci_has_dropped_the_tool() {
    let project = retired(with_tool());
    project.write(CI, WORKFLOW.replace("banner", "make"));
    let run = audit(&project, &["--run-commands"]).says("CI no longer runs banner");
    assert!(!run.stdout.contains("tested it again"), "{}", run.stdout);
}

#[test]
fn a_version_in_the_ci_file_is_watched_and_the_files_name_is_not() {
    for pin in ["pip install banner==", "npm i -g banner@", "export BANNER_VERSION="] {
        let ci = |version| format!("{WORKFLOW}      - run: {pin}{version}\n");
        let project = with_tool();
        project.write(CI, ci("1.0"));
        let project = retired(project);
        project.write(CI, ci("0.9")).check(&[]).says("1.0 to ");
        sleeps(project.remove(CI).write(".github/workflows/main.yml", ci("1.0")));
        project.write(".github/workflows/main.yml", ci("0.9"));
        assert_eq!(reporting(&project.check(&[])), ["gc/owner-lost"]);
    }
}

#[test]
fn a_rule_that_refuses_allows_needs_an_owner_that_does() {
    let refuse_allows = |project: &Project, id: &str| {
        let text = project.read(&format!(".goldsweep/rules/{id}.toml"));
        project.rule(id, &format!("allow = false\n{text}"));
    };
    for (project, why) in [
        (with_rule(), "`wide` takes inline allows, which this rule refuses"),
        (with_tool(), "a comment can switch off a tool's check"),
    ] {
        let project = retired(project);
        refuse_allows(&project, "narrow");
        assert_eq!(reporting(&project.check(&[]).says(why)), ["gc/owner-lost"]);
        project.run(RETIRE).exits(1).says(why);
    }
    let project = with_rule();
    refuse_allows(&project, "narrow");
    refuse_allows(&project, "wide");
    project.write("src/b.py", "# goldsweep: allow-file wide -- it has no effect\n");
    let project = retired(project);
    assert!(!reporting(&project.check(&[])).contains(&"gc/owner-lost".to_owned()));
}

#[test]
fn what_cannot_be_read_is_never_taken_for_unchanged() {
    for (file, content, why) in [
        ("banned.txt", "\0", "banned.txt could not be read"),
        ("src/pyproject.toml", "\0", "src/pyproject.toml could not be read"),
        ("uv.lock", "\0", "uv.lock could not be read"),
        (".ignore", "\0", ".ignore could not be read"),
        (CI, "jobs: [", "ci.yml runs banner is unknown"),
    ] {
        let project = with_tool();
        project.write(OWNER, format!("ignore_files = ['.ignore']\n{GREP}"));
        let project = retired(project);
        project.write(file, content).write("src/a.py", "old_call()\n");
        let run = project.check(&[]).exits(1).says(why);
        assert_eq!(reporting(&run), ["gc/owner-lost", "narrow"], "{file}");
        assert!(run.problems().contains(&format!("undetermined {file}")), "{:?}", run.problems());
    }
}

#[test]
fn settings_that_cannot_be_watched_refuse_a_retirement() {
    let project = with_tool();
    project.write("docs/pyproject.toml", "\0").write("src/pyproject.toml", "\0");
    project.run(RETIRE).exits(1).says("could not all be read").says("src/pyproject.toml");
    project.remove("src/pyproject.toml").run(RETIRE).exits(0);
}

#[test]
fn another_workflow_that_cannot_be_read_is_named_and_reactivates_nothing() {
    let project = retired(with_tool());
    let run = project.write(".github/workflows/other.yml", "jobs: [").check(&[]).exits(0);
    assert_eq!(run.findings(), NONE);
    assert!(run.problems().contains(&"undetermined .github/workflows/other.yml".to_owned()));
    project.remove(CI).run(RETIRE).exits(1).says("Whether CI runs banner is unknown");
}

#[test]
fn a_deletion_that_history_cannot_show_is_unknown() {
    let project = with_tool();
    project.write(OWNER, format!("broken = '^old_call:'\nunresolved = '^old_call:'\n{GREP}"));
    project.write("src/old.py", "def old_call():\n    pass\n").commit("Add it");
    let blob = project.git(&["rev-parse", "HEAD:src/old.py"]);
    let head = project.remove("src/old.py").commit("Delete it");
    let dry_run = || project.run(&[RETIRE, &["--dry-run"]].concat());
    dry_run().exits(0).says("deleted `old_call` from src/old.py");

    project.write(".git/shallow", format!("{}\n", head.trim()));
    dry_run().exits(1).says("whether `old_call` was deleted is unknown: this clone is shallow");

    let (folder, name) = blob.trim().split_at(2);
    project.remove(".git/shallow").remove(&format!(".git/objects/{folder}/{name}"));
    dry_run().exits(2).says("git-unavailable");
}
