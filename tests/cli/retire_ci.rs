//! Whether CI seems to run an owner as a blocking step.

use crate::retire::{WORKFLOW, with_tool};

const CI: &str = ".github/workflows/ci.yml";

fn warning(files: &[(&str, &str)]) -> String {
    let project = with_tool();
    project.remove(CI);
    for (path, text) in files {
        let is_step = *path == CI && !text.starts_with("on:");
        project.write(
            path,
            if is_step { WORKFLOW.replace("run: banner", text) } else { text.to_string() },
        );
    }
    let run = project.run(&["retire", "narrow", "--run-commands", "--dry-run"]).exits(0);
    run.stdout.lines().filter(|line| line.contains("Warning")).collect()
}

#[test]
fn a_step_is_found_through_launchers_scripts_and_hooks() {
    let hooks = "repos:\n  - repo: local\n    hooks:\n      - {id: b, entry: banner}\n";
    let filtered = WORKFLOW.replace("[pull_request]", "{push: {paths-ignore: ['**.md']}}");
    let cases: &[&[(&str, &str)]] = &[
        &[(CI, &filtered)],
        &[(CI, "run: uv run --frozen banner src")],
        &[(CI, "run: pip install banner && python -m banner . || exit 1")],
        &[
            (CI, "run: npm run check"),
            ("package.json", r#"{"scripts": {"check": "pnpm lint", "lint": "banner ."}}"#),
        ],
        &[
            (CI, "run: make all"),
            ("Makefile", "TOOL := banner\nall: lint\n\nlint:\n\t@$(TOOL) \\\n\t  src\n"),
        ],
        &[(CI, "run: just lint"), ("justfile", "lint:\n    banner\n")],
        &[(CI, "run: bash tools/lint.sh"), ("tools/lint.sh", "tools/lint.sh\nbanner\n")],
        &[(CI, "uses: pre-commit/action@v3"), (".pre-commit-config.yaml", hooks)],
        &[(CI, "uses: ./lint"), ("lint/action.yml", "runs:\n  steps:\n    - run: banner\n")],
        &[(".gitlab-ci.yml", "lint:\n  script:\n    - banner\n")],
        &[("Jenkinsfile", "stage('lint') { sh 'banner src' }\n")],
    ];
    for files in cases {
        assert_eq!(warning(files), "", "{files:?}");
    }
}

#[test]
fn a_step_that_is_absent_or_cannot_fail_is_warned_of() {
    let (absent, harmless) = ("run banner as a blocking step.", "it cannot fail a change");
    let nightly = WORKFLOW.replace("pull_request", "schedule");
    let filtered = WORKFLOW.replace("[pull_request]", "{pull_request: {paths: ['docs/**']}}");
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[(CI, &filtered)], "on src/a.py"),
        (&[], absent),
        (&[(CI, "run: pip install banner; echo banner; banner --version")], absent),
        (&[(CI, "run: make test"), ("Makefile", "test:\n\tpytest\nlint:\n\tbanner\n")], absent),
        (&[(CI, "run: banner || true")], harmless),
        (&[(CI, "{run: banner, continue-on-error: true}")], harmless),
        (&[(CI, "{run: banner, if: false}")], harmless),
        (&[(CI, "run: make lint"), ("Makefile", "lint:\n\t-banner\n")], harmless),
        (&[(CI, &nightly)], harmless),
        (&[(".gitlab-ci.yml", "lint:\n  allow_failure: true\n  script: banner\n")], harmless),
        (&[(CI, "run: banner docs"), ("docs/a.py", "")], "on src/a.py"),
        (&[(CI, "{run: banner, working-directory: docs}"), ("docs/a.py", "")], "on src/a.py"),
    ];
    for (files, expected) in cases {
        let warning = warning(files);
        assert!(warning.contains(expected), "{files:?}: {warning}");
    }
}
