//! `goldsweep init --agents`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::project::{NONE, Project};

const CLAUDE: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";
const SKILL: &str = ".claude/skills/goldsweep/SKILL.md";

fn files(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let names = project.git(&["ls-files", "--cached", "--others"]);
    let names = names.lines().filter(|name| project.root().join(name).is_file());
    names.map(|name| (name.to_owned(), project.bytes(name))).collect()
}

/// Runs it twice, and returns the files that it created besides the config.
fn install(project: &Project, tools: &[&str]) -> Vec<String> {
    let (args, before) = ([&["init", "--agents"], tools].concat(), files(project));
    project.run(&args).exits(0);
    let after = files(project);
    let again = project.run(&args).exits(0);
    assert!(files(project) == after && !again.stdout.contains("Add"), "{}", again.stdout);
    after
        .into_keys()
        .filter(|name| !before.contains_key(name) && name != "goldsweep.toml")
        .collect()
}

fn settings(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

#[test]
fn each_tool_in_use_gets_the_skill_and_hooks_that_pass_the_checks() {
    let project = Project::new();
    for path in ["CLAUDE.md", "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"] {
        project.write(path, "# Notes\n");
    }
    project.write(".codex/config.toml", "model = 'm'\n").write(".clinerules", "# Notes\n");
    let skill = |folder| format!("{folder}/skills/goldsweep/SKILL.md");
    assert_eq!(
        install(&project, &[]),
        [
            CLAUDE,
            SKILL,
            ".codex/hooks.json",
            &skill(".codex"),
            ".cursor/hooks.json",
            &skill(".cursor"),
            GEMINI,
            &skill(".gemini"),
            ".github/hooks/goldsweep.json",
            &skill(".github"),
        ]
    );
    let hook = json!({"type": "command", "command": "goldsweep hook"});
    assert_eq!(
        settings(&project, ".codex/hooks.json"),
        json!({"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [hook]}], "Stop": [{"hooks": [hook]}]}})
    );
    assert_eq!(
        settings(&project, ".cursor/hooks.json"),
        json!({"version": 1, "hooks": {
            "postToolUse": [{"matcher": "Write", "command": "goldsweep hook"}], "stop": [{"command": "goldsweep hook"}],
        }})
    );
    assert_eq!(settings(&project, ".github/hooks/goldsweep.json")["hooks"]["Stop"], json!([hook]));
    assert_eq!(settings(&project, GEMINI)["hooks"]["AfterAgent"], json!([{"hooks": [hook]}]));
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
}

#[test]
fn only_the_tools_in_use_are_set_up() {
    let project = Project::new();
    project
        .write("AGENTS.md", "# Notes\n")
        .write(".gemini/styleguide.md", "# For the review bot\n");
    assert_eq!(install(&project, &[]), [".agents/skills/goldsweep/SKILL.md"]);
    project.run(&["init", "--agents"]).says("name your tools");
    project.run(&["init", "--agents", "claud-code"]).exits(2).says("Did you mean `claude-code`?");
    project.write(".gitignore", "*.local.json\n").write(".claude/settings.local.json", "{}");
    assert_eq!(install(&project, &[]), [CLAUDE, SKILL]);
}

#[test]
fn settings_only_gain_bytes() {
    let other = r#"{"hooks": [{"type": "command", "command": "make lint"}]}"#;
    let texts = [
        String::new(),
        "// Nothing yet".to_owned(),
        "{}".to_owned(),
        r#"{"a":"é","hooks":{"AfterTool":[]}}"#.to_owned(),
        "\u{feff}{\r\n\t\"a\": 1 // one, or two\r\n}\r\n".to_owned(),
        "{\n    \"hooks\": {}, /* , */\n    \"a\": [1,],\n}".to_owned(),
        format!(
            "{{\n  \"hooks\": {{\n    \"AfterTool\": [\n      {other}, // mine\n    ],\n  }}\n}}\n"
        ),
        format!("{{\n  \"hooks\": {{ \"AfterAgent\": [{other} /* mine */] }}\n}}\n"),
    ];
    let utf16 = "\u{feff}{\n  \"a\": 1\n}\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for old in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let project = Project::new();
        install(project.write(GEMINI, &old), &["gemini-cli"]);
        let new = project.bytes(GEMINI);
        let (mut rest, text) = (new.iter(), String::from_utf8_lossy(&new).replace('\0', ""));
        assert!(old.iter().all(|byte| rest.any(|kept| kept == byte)), "{text}");
        assert_eq!(text.matches("goldsweep hook").count(), 2, "{text}");
    }
}

#[test]
fn what_is_added_has_the_files_own_layout() {
    let project = Project::new();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    let old = "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      { \"command\": \"a\" } // mine\n    ]\n  }\n}";
    install(project.write(".cursor/hooks.json", saved(old)), &[]);
    let new = r#"{
  "version": 1,
  "hooks": {
    "stop": [
      { "command": "a" }, // mine
      {
        "command": "goldsweep hook"
      }
    ],
    "postToolUse": [
      {
        "matcher": "Write",
        "command": "goldsweep hook"
      }
    ]
  }
}"#;
    assert_eq!(project.read(".cursor/hooks.json"), saved(new));
}

#[test]
fn codex_keeps_its_hooks_in_one_file() {
    let (project, path) = (Project::new(), ".codex/config.toml");
    let old = "# Mine\r\n[[hooks.Stop]]\r\nhooks = [{ type = 'command', command = 'a' }]\r\n[tui]\r\nb = 1";
    assert_eq!(install(project.write(path, old), &[]), [".codex/skills/goldsweep/SKILL.md"]);
    let new = project.read(path);
    assert!(new.starts_with(old) && !new.replace("\r\n", "").contains('\n'), "{new}");
    let hooks = &toml::from_str::<Value>(&new).unwrap()["hooks"];
    assert_eq!(hooks["Stop"][1]["hooks"][0]["command"], "goldsweep hook");
    assert_eq!(hooks["PostToolUse"][0]["matcher"], "Edit|Write");

    // An inline list cannot be continued below.
    let old = "hooks.Stop = [{ hooks = [{ type = 'command', command = 'a' }] }]\n";
    assert_eq!(install(project.write(path, old), &[]), [".codex/hooks.json"]);
    assert_eq!(project.read(path), old);
}

#[test]
fn a_hook_that_is_there_is_not_added_again() {
    let project = Project::new();
    let hooks = json!([{"matcher": "Edit", "hooks": [{"type": "command", "command": "uvx goldsweep@1 hook"}]}]);
    project.write(CLAUDE, json!({"hooks": {"PostToolUse": hooks}}).to_string());
    install(&project, &[]);
    let now = settings(&project, CLAUDE);
    assert!(now["hooks"]["PostToolUse"] == hooks && now["hooks"]["Stop"].is_array(), "{now}");

    let own = json!([{"exec": "goldsweep", "args": ["hook"]}]);
    let own = json!({"version": 1, "hooks": {"postToolUse": own, "agentStop": own}});
    let created = install(project.write(".github/hooks/ours.json", own.to_string()), &[]);
    assert_eq!(created, [".github/skills/goldsweep/SKILL.md"]);
    assert!(project.read(CLAUDE).contains("uvx goldsweep@1 hook --defer"));
}

#[test]
fn settings_of_another_shape_are_left_alone_and_cost_no_other_tool() {
    for (old, cause) in [
        ("{\n\"a\": }", "line 2"),
        ("[]", "it is not an object"),
        ("null", "it is not an object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"Stop": {}}}"#, "`Stop` is not a list"),
    ] {
        let project = Project::new();
        project.write(CLAUDE, old).write("GEMINI.md", "# Notes\n");
        project
            .run(&["init", "--agents"])
            .exits(2)
            .says(cause)
            .says("Created .gemini/settings.json");
        assert_eq!(project.read(CLAUDE), old);
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_is_followed_only_inside_the_root() {
    let project = Project::new();
    project.write("../far.json", "{}").link(CLAUDE, "../../far.json");
    project.run(&["init", "--agents", "claude-code"]).exits(2).says("outside the root");
    assert_eq!(project.read("../far.json"), "{}");
    project.remove(CLAUDE).write("near.json", "{}").link(CLAUDE, "../near.json");
    install(&project, &["claude-code"]);
    assert!(project.root().join(CLAUDE).is_symlink() && project.read("near.json").contains("Stop"));
}

#[test]
fn the_skill_is_updated_unless_it_was_edited() {
    let project = Project::new();
    install(&project, &["claude-code"]);
    let current = project.read(SKILL);
    let init = |text: &str| project.write(SKILL, text).run(&["init", "--agents"]).exits(0);

    let stamp = current.lines().last().unwrap().rsplitn(3, ' ').last().unwrap();
    init(&format!("Older.\n\n{stamp} {:.8} -->\n", blake3::hash(b"Older.\n").to_hex().as_str()))
        .says("Updated");
    assert_eq!(project.read(SKILL), current);
    for edited in
        [current.replace("Try it", "Test it"), format!("{current}Ours.\n"), "Ours.\n".to_owned()]
    {
        init(&edited).says("which was edited");
        assert_eq!(project.read(SKILL), edited);
    }
    assert!(!init(&current.replace('\n', "\r\n")).stdout.contains("edited"));
}

#[test]
fn a_tool_is_known_by_the_names_that_people_type() {
    for (names, settings) in [
        ("claude,Claude Code,claudecode", CLAUDE),
        ("gemini,Gemini-CLI", GEMINI),
        ("github-copilot,vscode,copilot-cli", ".github/hooks/goldsweep.json"),
        ("openai-codex,codex-cli", ".codex/hooks.json"),
    ] {
        for name in names.split(',') {
            assert!(install(&Project::new(), &[name]).contains(&settings.to_owned()), "{name}");
        }
    }
    Project::new().run(&["init", "--agents", "code"]).exits(2);
}
