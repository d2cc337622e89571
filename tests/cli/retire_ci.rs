//! A tool owns a rule only if a step of CI plainly blocks.

use crate::project::{NONE, Project, Run};
use crate::retire::{WORKFLOW, reporting, with_tool};

const CI: &str = ".github/workflows/ci.yml";
const GITLAB: &str = ".gitlab-ci.yml";
const HOOKS: &str = ".pre-commit-config.yaml";
const RETIRE: &[&str] = &["retire", "narrow", "--run-commands"];

type Files<'a> = &'a [(&'a str, &'a str)];

/// A text for the workflow that is no whole one stands for its step.
fn with_ci(files: Files<'_>) -> Project {
    let project = with_tool();
    project.remove(CI);
    for (path, text) in files {
        let is_step = *path == CI && !text.starts_with("on:");
        project.write(
            path,
            if is_step { WORKFLOW.replace("run: banner", text) } else { text.to_string() },
        );
    }
    project
}

fn retire(files: Files<'_>) -> Run {
    with_ci(files).run(RETIRE)
}

fn on(events: &str) -> String {
    WORKFLOW.replace("[pull_request]", events)
}

fn job(keys: &str) -> String {
    WORKFLOW.replace("    steps:", &format!("    {keys}\n    steps:"))
}

fn hooks(keys: &str) -> String {
    format!("repos: [{{repo: local, hooks: [{{id: b, entry: banner, {keys}}}]}}]")
}

fn filtered(glob: &str) -> String {
    job("needs: changes\n    if: needs.changes.outputs.code == 'true'")
        + "  changes:\n    outputs:\n      code: ${{ steps.f.outputs.code }}\n    steps:\n"
        + &format!(
            "      - {{id: f, uses: dorny/paths-filter@v3, with: {{filters: \"code: ['{glob}']\"}}}}\n"
        )
}

const CALLED: &str = "on: {workflow_call: {inputs: {soft: {default: false}}}}\njobs:\n  a:\n    \
    continue-on-error: ${{ inputs.soft }}\n    steps: [{run: banner}]\n";
const CALLER: &str = "on: push\njobs:\n  a:\n    uses: ./.github/workflows/lint.yml\n";
const WORKSPACE: (&str, &str) = ("package.json", r#"{"workspaces": ["src"]}"#);
const MEMBER: (&str, &str) =
    ("src/package.json", r#"{"name": "app", "scripts": {"lint": "banner ."}}"#);

#[track_caller]
fn assert_all_retire(cases: &[Files<'_>]) {
    let wrong = cases.iter().filter_map(|files| {
        let project = with_ci(files);
        project.rule("narrow", &crate::retire::NARROW.replace("src/**", "src/**/*.py"));
        let run = project.run(RETIRE);
        (run.code != 0).then(|| format!("{files:?}\n{}{}", run.stdout, run.stderr))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[track_caller]
fn assert_all_refuse(cases: &[(Files<'_>, &str)]) {
    let wrong = cases.iter().filter_map(|(files, why)| {
        let run = retire(files);
        (run.code != 1 || !run.stdout.contains(why))
            .then(|| format!("{files:?}: {why}\n{}", run.stdout))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn plain_shell_forms_block() {
    assert_all_retire(&[
        &[(CI, "run: uv run --frozen banner src")],
        &[(CI, "run: pip install banner && python -m banner . || exit 1")],
        &[(CI, "run: \"banner || { echo failed; exit 1; }\"")],
        &[(CI, r#"run: "echo start\nbanner\necho done""#)],
        &[(CI, r#"run: "cd src && banner\necho done""#)],
        &[(CI, r#"run: "if ! banner; then\n  echo no\n  exit 1\nfi\necho done""#)],
        &[(CI, r#"run: "DIR=src\nbanner \"$DIR\" > log 2>&1""#)],
        &[(CI, r#"run: "lint() { banner; }\nlint\necho done""#)],
        &[(CI, "run: set -o pipefail; banner 2>&1 | tee log")],
        &[(CI, "{run: banner | tee log, shell: bash}")],
        &[(CI, "run: (cd src; banner) && echo done")],
        &[(CI, "run: bash tools/lint.sh"), ("tools/lint.sh", "tools/lint.sh\nbanner\n")],
        &[
            (CI, "run: ./tools/lint src"),
            (
                "tools/lint",
                "#!/bin/bash\nset -euo pipefail\ncd \"$(dirname \"$0\")/..\"\nbanner \"$@\"\necho\n",
            ),
        ],
    ]);
}

#[test]
fn other_shell_forms_are_refused_with_the_step_and_a_remedy() {
    assert_all_refuse(&[
        (&[], "No CI step is known to run banner"),
        (&[(CI, "run: pip install banner; echo banner; banner --version")], "No CI step"),
        (
            &[(CI, "run: banner | tee log")],
            "ci.yml:5 runs `banner`, but a pipe hides its exit status. Remove",
        ),
        (&[(CI, "run: banner || true")], "what follows `||`"),
        (&[(CI, "run: banner || { echo failed; }")], "what follows `||`"),
        (&[(CI, "run: banner && echo ok || echo failed")], "what follows `||`"),
        (&[(CI, "run: banner &")], "background"),
        (&[(CI, "run: set +e; banner; echo done")], "a later command"),
        (&[(CI, r#"run: "banner && echo ok\necho done""#)], "left of `&&`"),
        (&[(CI, r#"run: "[ -f x ] && banner\necho done""#)], "in a condition"),
        (&[(CI, "run: if banner; then echo ok; fi")], "in a condition"),
        (&[(CI, "run: if ! banner; then echo no; fi")], "in a condition"),
        (&[(CI, "run: echo $(banner)")], "substitution"),
        (&[(CI, "run: test -n \"$A\" || exit 0; banner")], "may exit with success"),
        (&[(CI, "run: trap 'exit 0' EXIT; banner")], "may exit with success"),
        (&[(CI, "{run: banner; echo done, shell: 'bash {0}'}")], "a later command"),
        (&[(CI, "run: git diff --name-only | xargs banner")], "through `xargs`"),
        (&[(CI, "run: banner $(git diff --name-only)")], "is computed"),
        (&[(CI, "run: ${PREFIX}banner")], "`${PREFIX}banner` is computed"),
        (&[(CI, "run: banner --soft")], "`--soft` is not known"),
        (&[(CI, "run: rm banned.txt; banner")], "changes banned.txt"),
        (&[(CI, "run: banner docs")], "not on src/a.py"),
        (&[(CI, "{run: banner, working-directory: docs}")], "not on src/a.py"),
        (&[(CI, "run: sh lint.sh"), ("lint.sh", "banner\necho done\n")], "a later command"),
        (&[("Jenkinsfile", "stage('lint') { sh 'banner src' }\n")], "Jenkinsfile leads to banner"),
    ]);
}

#[test]
fn task_runners_are_followed() {
    let scripts =
        r#"{"scripts": {"check": "pnpm lint && echo", "all": "run-s 'li*'", "lint": "banner ."}}"#;
    let make = "TOOL := banner\nDIRS ?= src\nall: lint\n\nlint:\n\t@$(TOOL) \\\n\t  $(DIRS)\n\techo done\n";
    assert_all_retire(&[
        &[(CI, "run: npm run check"), ("package.json", scripts)],
        &[(CI, "run: yarn all"), ("package.json", scripts)],
        &[(CI, "run: pnpm -r lint"), WORKSPACE, MEMBER],
        &[(CI, "run: pnpm --filter app run lint"), WORKSPACE, MEMBER],
        &[(CI, "run: npm run lint --workspaces --if-present"), WORKSPACE, MEMBER],
        &[(CI, "run: pnpm turbo run build lint"), WORKSPACE, MEMBER],
        &[(CI, "run: npx nx run-many -t lint"), WORKSPACE, MEMBER],
        &[(CI, "run: make"), ("Makefile", make)],
        &[(CI, "run: just lint"), ("justfile", "lint *args:\n    banner {{args}}\n")],
        &[(CI, "run: task lint"), ("Taskfile.yml", "tasks: {lint: {cmds: [banner]}}")],
        &[
            (CI, "run: tox -e lint"),
            ("tox.ini", "[testenv:lint]\ncommands =\n  banner {posargs:src}\n"),
        ],
        &[(CI, "uses: pre-commit/action@v3"), (HOOKS, &hooks("types: [python]"))],
    ]);
    let all = (CI, "run: pre-commit run -a");
    assert_all_refuse(&[
        (
            &[
                (CI, "run: npm run check"),
                ("package.json", r#"{"scripts": {"check": "banner; echo"}}"#),
            ],
            "a later command",
        ),
        (&[(CI, "run: npm run lint -- --soft"), ("package.json", scripts)], "`--soft`"),
        (&[(CI, "run: pnpm -r --no-bail lint"), WORKSPACE, MEMBER], "`--no-bail`"),
        (&[(CI, "run: turbo lint --filter=[HEAD^1]"), WORKSPACE, MEMBER], "which packages"),
        (&[(CI, "run: nx affected -t lint"), WORKSPACE, MEMBER], "`affected`"),
        (
            &[(CI, "run: make test"), ("Makefile", "test:\n\tpytest\nlint:\n\tbanner\n")],
            "No CI step",
        ),
        (&[(CI, "run: make lint"), ("Makefile", "lint:\n\t-banner\n")], "ignores errors"),
        (&[(CI, "run: make -i"), ("Makefile", make)], "`-i`"),
        (&[(CI, "run: make DIRS=docs"), ("Makefile", make)], "not on src/a.py"),
        (&[(CI, "run: make"), ("Makefile", &format!("{make}DIRS += --soft\n"))], "`--soft`"),
        (&[(CI, "run: make"), ("Makefile", make), ("lint/a", "")], "`.PHONY`"),
        (
            &[
                (CI, "run: task a"),
                ("Taskfile.yml", "tasks: {a: {cmds: [banner], ignore_error: true}}"),
            ],
            "`ignore_error`",
        ),
        (&[(CI, "run: pre-commit run"), (HOOKS, &hooks(""))], "`--all-files`"),
        (&[all, (HOOKS, &hooks("exclude: ^src/a"))], "leaves out src/a.py"),
        (&[all, (HOOKS, &hooks("stages: [manual]"))], "`stages`"),
        (&[(CI, "run: SKIP=b pre-commit run -a"), (HOOKS, &hooks(""))], "`SKIP`"),
    ]);
}

#[test]
fn a_workflow_blocks_if_every_change_starts_it() {
    let matrix = |values| {
        job(&format!(
            "strategy: {{matrix: {{soft: {values}}}}}\n    continue-on-error: ${{{{ matrix.soft }}}}"
        ))
    };
    let called = (".github/workflows/lint.yml", CALLED);
    let action =
        "inputs: {dir: {default: src}}\nruns:\n  steps:\n    - run: banner ${{ inputs.dir }}\n";
    assert_all_retire(&[
        &[(CI, &on("{push: {paths-ignore: ['**.md']}}"))],
        &[(
            CI,
            &on("{push: {branches: [main]}, pull_request: {branches: [main], paths: ['**.py']}}"),
        )],
        &[(CI, &job("if: ${{ !cancelled() && github.event_name == 'pull_request' }}"))],
        &[(CI, &job("if: github.actor != 'dependabot[bot]'"))],
        &[(CI, &matrix("[true, false]"))],
        &[(CI, &filtered("src/**"))],
        &[(CI, CALLER), called],
        &[(CI, "uses: ./lint"), ("lint/action.yml", action)],
    ]);
    assert_all_refuse(&[
        (&[(CI, &on("schedule"))], "no pull request or push starts"),
        (&[(CI, &on("pull_request_target"))], "it checks the base branch"),
        (&[(CI, &on("{push: {tags: ['v*']}}"))], "only some pushes"),
        (&[(CI, &on("{push: {branches: [main]}}"))], "only some pushes"),
        (&[(CI, &on("{pull_request: {types: [opened]}}"))], "`types`"),
        (&[(CI, &on("{pull_request: {branches: [release]}}"))], "default branch"),
        (&[(CI, &on("{pull_request: {paths: ['docs/**']}}"))], "`paths` leaves out src/a.py"),
        (&[(CI, &filtered("docs/**"))], "leaves out src/a.py"),
        (&[(CI, "{run: banner, continue-on-error: true}")], "`continue-on-error`"),
        (&[(CI, &matrix("[true]"))], "`continue-on-error`"),
        (&[(CI, "{run: banner, if: false}")], "`if: false`"),
        (&[(CI, &job("if: github.event_name == 'push'"))], "Remove that condition"),
        (
            &[(CI, &job("if: contains(github.event.pull_request.labels.*.name, 'lint')"))],
            "Remove that condition",
        ),
        (&[(CI, &(job("needs: gate") + "  gate: {if: vars.ON == 'yes'}\n"))], "vars.ON"),
        (
            &[(CI, "{uses: actions/checkout@v4, with: {ref: main}}\n      - run: banner")],
            "other files",
        ),
        (&[called], "no pull request or push starts"),
        (&[(CI, &format!("{CALLER}    with: {{soft: true}}\n")), called], "`continue-on-error`"),
        (
            &[(CI, "{uses: ./lint, with: {dir: docs}}"), ("lint/action.yml", action)],
            "not on src/a.py",
        ),
    ]);
}

#[test]
fn other_systems_block_in_their_plain_forms() {
    let circle = |entry| {
        format!(
            "jobs: {{lint: {{steps: [checkout, {{run: banner}}]}}}}\nworkflows: {{all: {{jobs: [{entry}]}}}}"
        )
    };
    assert_all_retire(&[
        &[(GITLAB, "lint:\n  script:\n    - banner\n    - echo done\n")],
        &[
            (GITLAB, "include: [{local: /ci/a.yml}]\nlint: {extends: .lint}"),
            ("ci/a.yml", ".lint: {script: banner}"),
        ],
        &[(
            GITLAB,
            "lint:\n  script: banner\n  rules:\n    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n",
        )],
        &[(".circleci/config.yml", &circle("lint"))],
        &[("azure-pipelines.yml", "trigger: [main]\nsteps: [{script: banner}]")],
        &[("bitbucket-pipelines.yml", "pipelines: {default: [{step: {script: [banner]}}]}")],
        &[(".woodpecker.yml", "when: {event: pull_request}\nsteps: [{commands: [banner]}]")],
    ]);
    assert_all_refuse(&[
        (
            &[(GITLAB, ".lint: {script: banner}")],
            ".gitlab-ci.yml:1 runs `banner`, but its job is hidden",
        ),
        (
            &[(GITLAB, ".soft: {allow_failure: true}\nlint: {extends: .soft, script: banner}")],
            "`allow_failure`",
        ),
        (&[(GITLAB, "lint: {extends: .elsewhere, script: banner}")], "extends: .elsewhere"),
        (&[(GITLAB, "lint: {script: banner, when: manual}")], "`when: manual`"),
        (&[(GITLAB, "lint: {script: banner, only: [tags]}")], "`only`"),
        (
            &[(
                GITLAB,
                "lint: {script: banner, rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]}",
            )],
            "`rules`",
        ),
        (
            &[(GITLAB, "workflow: {rules: [{if: $CI_COMMIT_TAG}]}\nlint: {script: banner}")],
            "`rules`",
        ),
        (&[(".circleci/config.yml", &circle("{lint: {filters: {}}}"))], "without filters"),
        (
            &[("azure-pipelines.yml", "steps: [{script: banner, continueOnError: true}]")],
            "`continueOnError`",
        ),
    ]);
}

#[test]
fn a_step_that_stops_blocking_wakes_the_rule() {
    let called = (".github/workflows/lint.yml", CALLED);
    let cases: &[(Files<'_>, String, &str)] = &[
        (&[(CI, WORKFLOW)], WORKFLOW.replace("banner", "banner | tee log"), "a pipe hides"),
        (&[(CI, CALLER), called], CALLER.replace("push", "schedule"), "no pull request or push"),
    ];
    for (files, workflow, why) in cases {
        let project = with_ci(files);
        project.run(RETIRE).exits(0);
        assert_eq!(project.check(&[]).findings(), NONE);
        assert_eq!(reporting(&project.write(CI, workflow).check(&[]).says(why)), ["gc/owner-lost"]);
    }
}

#[test]
fn someones_word_is_recorded_watched_and_a_weakening() {
    let project = with_ci(&[]);
    project.commit("base");
    let vouch =
        |args: &[&str]| project.run(&[&["retire", "narrow", "--on-my-word"], args].concat());
    project.run(RETIRE).exits(1).says("--on-my-word REASON");
    vouch(&[" "]).exits(2).says("needs a reason");
    vouch(&["Why.", "--to", "baner"]).exits(1).says("Did you mean `banner`?");
    vouch(&["Our server runs it.", "--to", "banner:old_call"]).exits(0).says("rests on your word");
    assert!(
        project.read(".goldsweep/rules/narrow.toml").contains("word = \"Our server runs it.\"")
    );
    let audit = project.run(&["audit", "--run-commands", "--format", "json"]).exits(0);
    assert_eq!(audit.says("on someone's word: Our server").json()["rules"][0]["basis"], "word");
    project.check(&["--since", "HEAD", "--run-commands"]).exits(1).says("on someone's word");
    project.commit("retire");
    project.check(&["--since", "HEAD"]).exits(0);
    project.write("banned.txt", "other\n").check(&[]).says("have changed");
    project.write("banned.txt", "old_call\n").write("src/a.py", "old_call()\n").commit("leak");
    project.check(&[]).exits(1).says("let a violation through at src/a.py:1");
}

#[test]
fn a_trial_is_called_a_test_and_keeps_its_value_in_json() {
    let project = with_tool();
    project.run(&["audit", "--run-commands"]).says("narrow redundant (tested)");
    let audit = project.run(&["audit", "--run-commands", "--format", "json"]).json();
    assert_eq!([&audit["rules"][0]["strength"], &audit["rules"][0]["basis"]], ["proved", "test"]);
}

#[test]
fn pull_request_target_blocks_only_on_the_pull_requests_files() {
    let with = |inputs: &str| {
        let checkout =
            format!("      - {{uses: actions/checkout@v4, with: {{{inputs}}}}}\n      - run");
        on("[pull_request_target]").replace("      - run", &checkout)
    };
    assert_all_retire(&[
        &[(CI, &with("ref: '${{ github.event.pull_request.head.sha || github.sha }}'"))],
        &[(CI, &with("ref: 'refs/pull/${{ github.event.number }}/merge'"))],
    ]);
    let why = "under `pull_request_target` it checks the base branch";
    assert_all_refuse(&[
        (&[(CI, &with(""))], why),
        (&[(CI, &with("ref: '${{ github.sha }}'"))], why),
        (&[(CI, &with("ref: '${{ github.head_ref }}'"))], why),
        (&[(CI, &with("path: pr, ref: '${{ github.event.pull_request.head.sha }}'"))], why),
    ]);
}

#[test]
fn the_tasks_of_poe_are_followed() {
    const STEP: (&str, &str) = (CI, "run: uv run poe lint");
    let tasks = |text: &str| format!("[tool.poe.tasks]\n{text}\n");
    let file = "pyproject.toml";
    assert_all_retire(&[
        &[STEP, (file, &tasks("lint = ['_a', '_b']\n_a = 'banner src'\n_b = 'echo'"))],
        &[STEP, (file, &tasks("lint = { sequence = [{ cmd = 'banner' }], help = 'x' }"))],
    ]);
    assert_all_refuse(&[
        (
            &[
                STEP,
                (file, &tasks("lint = { sequence = ['a'], ignore_fail = true }\na = 'banner'")),
            ],
            "ci.yml:5 runs `banner`, but with `ignore_fail`",
        ),
        (&[STEP, (file, &tasks("lint.shell = 'banner; echo done'"))], "a later command"),
        (&[STEP, (file, &tasks("lint = ['lint']"))], "No CI step"),
    ]);
}

#[test]
fn a_word_is_taken_with_the_known_gaps_and_a_known_tool() {
    let project = with_ci(&[(CI, "run: banner | tee log")]);
    let on_word = |tool| project.run(&["retire", "narrow", "--on-my-word", "I know", "--to", tool]);
    on_word("baner").exits(1).says("`baner` is no known tool. Did you mean `banner`?");
    on_word("banner")
        .exits(0)
        .says("Warning: .github/workflows/ci.yml:5 runs `banner`, but a pipe");
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
}

#[test]
fn a_refusal_speaks_only_of_the_owner_that_the_rule_names() {
    let project = with_ci(&[(CI, "run: banner || true"), ("ruff.toml", "")]);
    project.run(RETIRE).exits(1).says("run ruff");
    let owner = "[[owner]]\ntool = 'banner'\ncheck = 'old_call'\n";
    project.rule("narrow", &format!("{}{owner}", crate::retire::NARROW));
    assert!(!project.run(RETIRE).exits(1).says("what follows").stdout.contains("ruff"));
}

#[test]
fn an_owner_file_can_name_the_cause_of_a_miss() {
    let project = with_tool();
    let cause = "[[cause]]\nin = ['banned.txt']\nwhen = '#\\w+'\nwhy = '`$0` in {file} is off'\n";
    project.write(".goldsweep/owners/banner.toml", format!("{}{cause}", crate::retire::GREP));
    let run = project.write("banned.txt", "#old_call\n").run(RETIRE);
    run.exits(1).says("The likely cause: `#old_call` in banned.txt is off.");
}
