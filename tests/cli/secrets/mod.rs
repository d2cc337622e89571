//! `ai/secret`, and that no output shows a credential.

mod accepted;
mod commands;
mod everywhere;

use crate::project::{NO_OLD, NONE, Project};

/// Made here, so that this file holds nothing that a scanner would take for a credential.
fn random(seed: u64, length: usize) -> String {
    let mut generator = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| generator.alphanumeric()).take(length).collect()
}

#[test]
fn no_format_shows_a_credential_whichever_rule_reports_its_line() {
    let (project, secret) = (Project::new(), random(7, 36));
    let key = format!(
        "-----BEGIN PRIVATE {0}-----\n{secret}{secret}\n{secret}\n-----END PRIVATE {0}-----\n",
        "KEY"
    );
    project.write("AGENTS.md", format!("Use ghp_{secret} and [a](gone.md).\n\n{key}"));
    project.write(
        ".mcp.json",
        format!(r#"{{"mcpServers": {{"a": {{"env": {{"API_KEY": "{secret}"}}}}}}}}"#),
    );
    project.rule(
        "words",
        "message = 'Found $1'\n[text]\nregex = '([a-zA-Z0-9]{20})'\n[repair]\nreplace = '<$1>'",
    );
    project.rule(
        "values",
        "message = 'Found $VALUE'\nfiles = '*.json'\n[data]\npath = '$..API_KEY'\nforbidden = true",
    );
    assert_eq!(project.check(&["--select", "ai/secret"]).exits(1).findings().len(), 3);
    for format in
        ["terminal", "compact", "json", "sarif", "github", "gitlab", "junit", "markdown", "agent"]
    {
        let output = project.run(&["--format", format]).exits(1).stdout;
        assert!(!output.contains(&secret[4..14]), "{format}:\n{output}");
    }
}

#[test]
fn stand_ins_and_hashes_are_no_credentials() {
    let text = format!(
        "Set `token: ${{GITHUB_TOKEN}}`, `ghp_{}`, `API_KEY=your-api-key-goes-here` or `password = getPasswordFromVault`.\n\
         Use postgres://user:password@localhost/db at commit 3d460d7add3d460d7add3d460d7add3d460d7add.\n",
        "x".repeat(36)
    );
    assert_eq!(
        Project::new().write("AGENTS.md", text).check(&["--select", "ai/secret"]).findings(),
        NONE
    );
}

#[test]
fn a_credential_in_a_manifest_does_not_reach_the_cache() {
    let (project, secret) = (Project::new(), random(7, 36));
    let manifest = format!(r#"{{"scripts": {{"release": "TOKEN=ghp_{secret} publish"}}}}"#);
    project.write("package.json", manifest).write("AGENTS.md", "Run `npm run release`.\n");
    project.rule("r", "message = 'm'\n[text]\nregex = 'absent'").run(&["check"]).exits(0);
    let files: Vec<_> = std::fs::read_dir(project.outside("cache")).unwrap().collect();
    assert!(!files.is_empty());
    for file in files {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(&secret));
    }
}

#[test]
fn keys_of_any_letters_are_reported_and_public_ones_are_not() {
    let letters: String = random(1, 80).chars().filter(char::is_ascii_uppercase).take(16).collect();
    let hex = &blake3::hash(b"made up").to_hex()[..16];
    let lines = [
        format!("The key is AKIA{letters}."),
        format!("Connect to postgres://app:{}Secret{}@db/shop.", random(2, 6), random(3, 9)),
        format!("`API_KEY: str = \"{}\"`", random(7, 24)),
        format!("`Acme.Web, Culture=neutral, PublicKeyToken={hex}`"),
        format!("`NEXT_PUBLIC_API_KEY={0}` and `?page_token={0}`", random(7, 24)),
    ];
    let run =
        Project::new().write("AGENTS.md", lines.join("\n\n")).check(&["--select", "ai/secret"]);
    assert_eq!(
        run.findings(),
        ["AGENTS.md:1:12 ai/secret", "AGENTS.md:3:27 ai/secret", "AGENTS.md:5:18 ai/secret"]
    );
}

#[test]
fn a_repair_that_would_show_a_credential_is_withheld_and_one_that_removes_it_is_made() {
    let (project, token) = (Project::new(), format!("ghp_{}", random(7, 36)));
    project.write(
        ".claude/skills/a/SKILL.md",
        format!("---\nname: a\ndescription: Use: {token}\n---\nText.\n"),
    );
    project.rule("no-old", NO_OLD).write("a.ts", format!("old('{token}');\n"));
    let run = project.check(&["--select", "no-old,ai/front-matter"]).json();
    assert_eq!(run["findings"].as_array().unwrap().len(), 2);
    for finding in run["findings"].as_array().unwrap() {
        assert!(finding["repair"].is_null(), "{finding}");
        assert!(finding["evidence"].to_string().contains("would show a credential"), "{finding}");
    }
    project.rule("no-old", &NO_OLD.replace("fresh($A)", "fresh()")).run(&["fix", "a.ts"]).exits(0);
    assert_eq!(project.read("a.ts"), "fresh();\n");
}

#[test]
fn a_patch_leaves_out_the_files_whose_hunks_would_show_a_credential() {
    let (project, secret) = (Project::new(), random(7, 64));
    let beside = format!("const password = '{secret}';\nold(1);\n");
    let key = format!(
        "/*\n-----BEGIN PRIVATE {}-----\n{}*/\nold(1);\n",
        "KEY",
        format!("{secret}\n").repeat(9)
    );
    let wide =
        format!("\u{feff}{beside}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    project
        .rule("no-old", NO_OLD)
        .write("beside.ts", &beside)
        .write("key.ts", key)
        .write("wide.ts", wide);
    project.write("far.ts", beside.replace("\nold", "\n\n\n\nold")).commit("start");

    let run = project.run(&["fix", "--diff"]).exits(1).says("Would repair 1 finding in 1 file");
    let run = ["beside.ts", "key.ts", "wide.ts"].iter().fold(run, |run, path| {
        run.says(&format!("Left out {path}: its patch would show a credential"))
    });
    project.write("../patch", &run.stdout).git(&["apply", "--check", "../patch"]);
    assert!(run.stdout.contains("far.ts") && !run.stdout.contains(&secret[..8]));

    let sweep = project.sweep(&[]);
    let (patches, tasks): (Vec<_>, Vec<_>) =
        sweep["candidates"].as_array().unwrap().iter().partition(|one| one["patch"].is_string());
    assert_eq!(
        patches.iter().map(|one| &one["execution_plan"]["places"][0]).collect::<Vec<_>>(),
        ["far.ts:5"]
    );
    assert!(tasks[0]["unproved"].to_string().contains("would show a credential"));

    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("beside.ts"), beside.replace("old(", "fresh("));
}

#[cfg(unix)]
#[test]
fn a_symlink_shows_nothing_of_an_ignored_file() {
    for project in [Project::new(), Project::plain()] {
        project
            .write(".gitignore", ".env\n")
            .write(".env", "WORD=unguessed\n")
            .link("notes.txt", ".env");
        let run =
            project.rule("r", "message = '$0'\n[text]\nregex = '^[A-Z]+=.*'").check(&[]).exits(0);
        assert!(run.problems().contains(&"not-followed notes.txt".to_owned()));
        for (name, target) in [("goldsweep.toml", ".env"), (".goldsweep/baseline.jsonl", "../.env")]
        {
            let run = project.link(name, target).run(&["check"]).exits(2);
            assert!(!run.stderr.contains("unguessed"), "{}", run.stderr);
            project.remove(name);
        }
    }
}
