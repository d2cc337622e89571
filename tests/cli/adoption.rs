//! A legacy repository adopts the gate, and lives with it.

use crate::project::{NO_CONSOLE, NONE, Project, Run};

#[test]
fn from_the_first_baseline_to_a_shallow_clone() {
    let project = Project::new();
    project.write("src/a.js", "console.log('a')\n").write("src/b.js", "console.log('b')\n");
    project.write("cli/main.js", "console.log('usage')\n").commit("legacy");
    let exemption = "[[exemption]]\nfiles = 'cli/'\nreason = 'It prints.'\nexpires = 2099-06-30\n";
    project.rule("r", &format!("{NO_CONSOLE}{exemption}")).run(&["check"]).exits(1);
    project.run(&["init", "--baseline"]).exits(0).says("accepts 2 findings");
    project.run(&["--since", "main"]).exits(0);
    project.commit("adopt");

    project.git(&["switch", "-qc", "topic"]);
    project.git(&["mv", "src/a.js", "src/renamed.js"]);
    project.commit("rename");
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);

    project.write("src/b.js", "console.log('another')\n");
    for args in [&[][..], &["--since", "main"]] {
        assert_eq!(project.check(args).exits(1).findings(), ["src/b.js:1:1 r"]);
    }

    project.write("src/b.js", "").run(&["baseline", "--prune"]).exits(0).says("1 dropped");
    project.commit("repair");
    project.run(&["--since", "main"]).exits(0);
    project.write("src/b.js", "console.log('b')\n").run(&["check"]).exits(1);
    project.git(&["checkout", "."]);

    project.run(&["--today", "2099-07-01"]).exits(1).says("cli/main.js:1:1").says("expired on");

    project
        .rule("r", &format!("{NO_CONSOLE}{}", exemption.replace("2099", "2100")))
        .commit("extend");
    project.run(&["--since", "main"]).exits(1).says("error[gc/policy-weakened]");
    project.run(&["--since", "main", "--accept-policy-change"]).exits(0);

    let clone = project.outside("clone");
    let url = format!("file://{}", project.root().display());
    project.git(&["clone", "-q", "--depth=1", "--no-single-branch", &url, clone.to_str().unwrap()]);
    let in_clone = |args: &[&str]| Run::of(project.command().current_dir(&clone).args(args));
    in_clone(&["check"]).exits(0);
    let fetch = "fetch --unshallow origin main:refs/remotes/origin/main";
    in_clone(&["--since", "origin/main"]).exits(2).says(fetch);
    Run::of(project.program("git").current_dir(&clone).args(fetch.split(' '))).exits(0);
    in_clone(&["--since", "origin/main"]).exits(1).says("gc/policy-weakened");
}
