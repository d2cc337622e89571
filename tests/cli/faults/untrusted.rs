//! The promises of docs/security.md, for every command.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{BASELINE, LEDGER, SKILL, snapshot};
use crate::forges::{FakeGithub, Hosted};
use crate::project::{NO_OLD, Project, Run};

pub(super) const FORMATS: &str = "terminal compact json sarif github gitlab junit markdown agent";
/// Those that read come first. A command that is not named here is run without arguments.
const USES: &[&str] = &[
    "check --stats",
    "check --since HEAD~2",
    "check --staged",
    "check --since=--output=../far/ref",
    "rules",
    "rules --format json",
    "explain no-old",
    "test",
    "hook",
    "audit",
    "audit --format json",
    "report",
    "report --format html",
    "report --format json",
    "retire no-old",
    "replay no-old",
    "replay no-old --format json",
    "replay no-old --since=--output=../far/ref",
    "replay draft",
    "learn --mine",
    "learn --mine --since=--output=../far/ref",
    "coach --all",
    "coach --format json",
    "feedback list",
    "feedback list --format json",
    "fix --diff --select no-old a.ts",
    "sweep --out out",
    "check --sarif out.sarif --output out/results.txt",
    "feedback finding text --skill demo --path a.ts:1",
    "feedback false-alarm a.ts:1 --why reason",
    "feedback import",
    "import .",
    "report --write",
    "report --check",
    "learn HEAD~ HEAD",
    "learn HEAD~2..HEAD --out out --format json",
    "learn -- --output=../far/ref HEAD",
    "promote trial",
    "promote draft",
    "retire trial --obsolete reason",
    "new more",
    "init --yes --hook --nightly --install-from=https://a.invalid/g@0123456789abcdef0123456789abcdef01234567",
    "baseline",
    "fix --review --no-baseline",
];
const RULE: &str = "id: imported\nlanguage: js\nmessage: m\nrule: {pattern: 'f($A)'}\n";
const EVENT: &str = r#"{"v":1,"type":"finding","id":"f1","ts":"2026-01-01T00:00:00Z","severity":"high","found_by":"user","finding":"TEXT","skill":"TEXT","run":"TEXT"}"#;

/// A history with a repair, a move, and guidance that the move has made stale.
fn sample() -> Project {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("a.ts", "old(1);\n").write("b.ts", "old(2);\n");
    let owner = "[[owner]]\ntool = 'eslint'\ncheck = 'no-restricted-syntax'\n";
    project.rule("trial", &format!("status = 'trial'{}{owner}", NO_OLD.replace("old(", "older(")));
    let draft = format!("status = 'trial'{}", NO_OLD.replace("old(", "oldest("));
    project.write(".goldsweep/drafts/draft.toml", draft);
    project.write("eslint.config.js", "export default [];\n");
    project.write("lib/c.ts", "export const totalPrice = 1;\n").write("--output=x.ts", "old(3);\n");
    project.write("AGENTS.md", "See `lib/c.ts` and `totalPrice`.\n").commit("start");
    project.git(&["mv", "lib", "src"]);
    project.commit("move");
    project.write("b.ts", "fresh(2);\n").commit("repair");
    project.write("../far/kept", "kept");
    project
}

/// Runs each of `USES`, and each other command, and gives `judge` the result.
fn with_every_command(project: &Project, judge: impl Fn(&str, &Run)) {
    let help = project.run(&["--help"]).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"sweep"));
    let others = names
        .into_iter()
        .filter(|name| USES.iter().all(|usage| usage.split(' ').next() != Some(name)));
    with_a_forge(project, &judge);
    project.write("../event", r#"{"tool_input": {"file_path": "a.ts"}}"#);
    let path = format!(".:{}", std::env::var("PATH").unwrap());
    for line in others.chain(USES.iter().copied()) {
        let mut command = project.command();
        command
            .args(line.split(' '))
            .env("PATH", &path)
            .stdin(fs::File::open(project.outside("event")).unwrap());
        let run = Run::of(&mut command);
        assert!(
            run.code <= 2 && !run.stderr.contains("Usage:") || !line.contains(' '),
            "{line}: {run:?}"
        );
        judge(line, &run);
    }
}

/// Runs the two commands that use the network, against a server on loopback.
fn with_a_forge(project: &Project, judge: &impl Fn(&str, &Run)) {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    forge.person.git(&["fetch", "-q", project.root().to_str().unwrap(), "main"]);
    forge.person.git(&["push", "-q", &forge.remote(), "FETCH_HEAD:refs/heads/main"]);
    fake.state().comments = vec![serde_json::json!({
        "id": 1, "body": "Pass a \u{1b}[2J\u{9b} timeout", "path": "a.ts", "created_at": "2027-03-01T10:00:00Z",
        "author_association": "MEMBER", "pull_request_url": "/pulls/1",
    })];
    for line in ["sweep --publish", "feedback pull --since 2027-01-01"] {
        let args: Vec<_> = line.split(' ').collect();
        judge(line, &Run::of(&mut forge.command(project, &args)));
    }
}

#[test]
fn nothing_in_a_repository_or_its_git_settings_is_run() {
    let project = sample();
    let (trap, marker) = (project.root().join("git"), project.outside("far/ran"));
    let script = format!("#!/bin/sh\necho \"$0 $*\" >> {}\n", marker.display());
    let trap = trap.to_str().unwrap();
    project.write(".gitattributes", "* filter=x diff=x merge=x\n");
    project.write("goldsweep.toml", format!("[sweep]\nsetup = '{trap}'\nverify = '{trap}'\n"));
    project.git(&["add", "."]);
    project.git(&["commit", "-q", "--amend", "--no-edit"]);
    let commit = project.git(&["cat-file", "commit", "HEAD"]);
    let signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n";
    project.write("../commit", commit.replacen("\n\n", signature, 1));
    let signed = project.git(&["hash-object", "-w", "-t", "commit", "../commit"]);
    for name in ["refs/heads/main", "refs/heads/--output=ran", "refs/remotes/origin/--output=ran"] {
        project.git(&["update-ref", name, &signed]);
    }
    project.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/--output=ran"]);
    for name in [
        "git",
        "eslint",
        "npx",
        "node_modules/.bin/eslint",
        ".git/hooks/post-index-change",
        ".git/hooks/reference-transaction",
        ".git/hooks/post-checkout",
    ] {
        project.write(name, &script);
        fs::set_permissions(project.root().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let keys = "core.fsmonitor core.pager core.editor core.askPass core.alternateRefsCommand gpg.program \
        diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge merge.x.driver";
    keys.split(' ').for_each(|key| _ = project.git(&["config", key, trap]));
    project.git(&["config", "log.showSignature", "true"]);
    project.git(&["config", "format.pretty", "%G?"]);
    project.write("a.ts", "old(4);\n");

    with_every_command(&project, |line, run| {
        assert!(
            run.code < 2
                || ["import", "--output="].iter().any(|it| line.contains(it))
                || !line.contains(' '),
            "{line}: {run:?}"
        );
        assert!(!marker.exists(), "`{line}` ran {}", fs::read_to_string(&marker).unwrap());
        assert_eq!(snapshot(&project.outside("far")).len(), 1, "{line}");
        assert!(
            !project.root().join("ran").exists() && !project.root().join("x.ts").exists(),
            "{line}"
        );
    });
    assert_eq!(project.read("a.ts"), "fresh(4);\n");
    project.git(&["status"]);
    assert!(marker.exists(), "git itself does run them");
}

/// Puts a symlink at each of `places`, to a file or a folder in `far`, and tries every command.
fn nothing_follows(places: &[&str], far: &str) {
    let project = sample();
    let far = project.root().join(far);
    for (number, place) in places.iter().enumerate() {
        let target = far.join(number.to_string());
        let content = match *place {
            LEDGER | ".orchestra/feedback.jsonl" => EVENT.replace("TEXT", "CANARY") + "\n",
            "CODEOWNERS" => "* @CANARY\n".to_owned(),
            "rules/a.yml" => RULE.replace("imported", "CANARY"),
            _ => "old(CANARY); [a](CANARY.md)\n".to_owned(),
        };
        if place.ends_with('/') {
            for name in ["a.toml", "rules/a.toml", "a.ts", "CLAUDE.md", "candidates.json"] {
                project.write(target.join(name), &content);
            }
        } else {
            project.write(&target, content);
        }
        let place = place.trim_end_matches('/');
        let _ = fs::remove_dir_all(project.root().join(place));
        let _ = fs::remove_file(project.root().join(place));
        project.link(place, target);
    }
    project.write("sgconfig.yml", format!("ruleDirs: [rules, '{}']", far.display()));
    project.write(far.join("b.yml"), RULE.replace("imported", "CANARY")).commit("link");
    let before = snapshot(&far);
    with_every_command(&project, |line, run| {
        assert!(!format!("{run:?}").contains("CANARY"), "{places:?}, {line}: {run:?}");
        assert!(snapshot(&far) == before, "{places:?}, {line}");
    });
    let copies = snapshot(&project.root()).into_iter().filter(|file| !file.0.starts_with(&far));
    for (path, bytes) in copies {
        assert!(!String::from_utf8_lossy(&bytes).contains("CANARY"), "{}", path.display());
    }
}

/// In sets, since a policy file that is refused ends most commands at once.
const PLACES: &[&[&str]] = &[
    &[
        "b.ts",
        "AGENTS.md",
        SKILL,
        "CODEOWNERS",
        "package.json",
        ".mcp.json",
        "src/",
        "rules/a.yml",
        "out.sarif",
        "QUALITY_SCORE.md",
        "out/candidates.json",
        "out/results.txt",
        ".github/",
        ".goldsweep/.gitattributes",
        ".goldsweep-write.tmp",
    ],
    &[LEDGER, ".orchestra/feedback.jsonl", "out/", ".claude/"],
    &[".goldsweep/drafts/", ".goldsweep/regressions/", "eslint.config.js"],
    &[".goldsweep/drafts/far.toml"],
    &[BASELINE],
    &["goldsweep.toml"],
    &[".goldsweep/rules/far.toml"],
    &[".goldsweep/"],
];

#[test]
fn no_symlink_leads_a_read_or_a_write_out_of_the_root() {
    PLACES.iter().for_each(|places| nothing_follows(places, "../far"));
}

#[test]
fn no_symlink_leads_a_read_or_a_write_into_gits_own_files() {
    PLACES.iter().for_each(|places| nothing_follows(places, ".git/far"));
}

#[test]
fn an_index_that_names_a_file_outside_is_not_believed() {
    let project = sample();
    project.write("xx/far/a.ts", "").write("../far/a.ts", "old(CANARY);\n").git(&["add", "."]);
    let mut index = project.bytes(".git/index");
    let at = index.windows(11).position(|window| window == b"xx/far/a.ts").unwrap();
    index[at..at + 2].copy_from_slice(b"..");
    // A checksum of zeros is not verified.
    let end = index.len() - 20;
    index[end..].fill(0);
    project.write(".git/index", index);
    assert!(project.git(&["ls-files"]).contains("../far/a.ts"));
    with_every_command(&project, |line, run| {
        assert!(!format!("{run:?}").contains("CANARY"), "{line}")
    });
    assert_eq!(project.read("../far/a.ts"), "old(CANARY);\n");
}

#[test]
fn outside_git_an_ignore_file_that_leads_elsewhere_is_not_opened() {
    for file in [".gitignore", "src/.ignore"] {
        let project = Project::plain();
        project.rule("no-old", NO_OLD).write("src/a.ts", "old(1);").write("../far", "*.ts");
        let run = project.link(file, project.outside("far")).check(&[]).exits(2);
        assert!(run.problems().contains(&format!("unreadable {file}")));
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    const RAW: &str = "é\u{1b}[2J\u{7}\u{9b}\u{7f}\u{202e}";
    const ESCAPED: &str = r"é\u001b[2J\u0007\u009b\u007f\u202e";
    let project = sample();
    let about = format!(
        "rationale = \"{ESCAPED}\"\nteam = \"{ESCAPED}\"\nprovenance = [\"{ESCAPED}\"]{}\
        [[exemption]]\nfiles = \"{ESCAPED}]\"\nreason = \"{ESCAPED}\"\n",
        NO_OLD
            .replace("Call `fresh`.", &format!("$A {ESCAPED}"))
            .replace("[\"fresh(1)", &format!("[\"old('{ESCAPED}')"))
    );
    project.rule("no-old", &about).write(format!("{RAW}/{RAW}.ts"), format!("old('{RAW}');\n"));
    project
        .write("CODEOWNERS", format!("* @{RAW}\n"))
        .write(LEDGER, EVENT.replace("TEXT", ESCAPED) + "\n" + RAW);
    project.write(SKILL, format!("---\nname: {RAW}\n{RAW}: 1\n---\n[a](<{RAW}.md>)\n"));
    project
        .write("c.ts", format!("// goldsweep: allow {RAW} -- {RAW}\n"))
        .link(&format!("{RAW}.ts"), RAW);
    project.write("sgconfig.yml", format!("ruleDirs: [\"{ESCAPED}\"]\n\"{ESCAPED}\": 1\n"));
    project.write(format!("{RAW}/{RAW}.yml"), format!("{RULE}\"{ESCAPED}\": 1\n")).commit(RAW);
    let is_clean = |line: &str, run: &Run| {
        let is_unsafe = |c: char| c.is_control() && !"\n\t".contains(c) || c == '\u{202e}';
        assert!(
            !run.stdout.contains(is_unsafe) && !run.stderr.contains(is_unsafe),
            "{line}: {run:?}"
        );
    };
    for format in FORMATS.split(' ') {
        is_clean(format, &project.run(&["--format", format]).exits(1));
    }
    assert!(project.check(&[]).findings().contains(&format!("{RAW}/{RAW}.ts:1:1 no-old")));
    with_every_command(&project, is_clean);
    project
        .rule(RAW, &format!("\"{ESCAPED}\" = '{RAW}'"))
        .write("goldsweep.toml", format!("ignore = [\"{ESCAPED}\"]"));
    with_every_command(&project, is_clean);
}
