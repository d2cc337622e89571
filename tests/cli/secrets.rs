//! `ai/secret`, and that no output shows a credential.

use crate::project::{NONE, Project};

/// Made here, so that this file holds nothing that a scanner would take for a credential.
fn random(length: usize) -> String {
    let mut generator = fastrand::Rng::with_seed(7);
    std::iter::repeat_with(|| generator.alphanumeric()).take(length).collect()
}

#[test]
fn no_format_shows_a_credential_whichever_rule_reports_its_line() {
    let (project, secret) = (Project::new(), random(36));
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
    let (project, secret) = (Project::new(), random(36));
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
