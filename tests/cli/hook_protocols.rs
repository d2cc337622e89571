//! Each agent tool's events, as its vendor describes them, and the answers that it reads.

use serde_json::{Value, json};

use crate::hook::{places, send, send_with};
use crate::project::{NO_CONSOLE, NONE, Project};

const PATCH: &str =
    "*** Begin Patch\n*** Update File: a.js\n@@\n let a\n-f()\n+console.log(1)\n*** End Patch";
const CONTEXT: &str = "/hookSpecificOutput/additionalContext";

fn project() -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "let a\nf()\n").commit("start");
    project.write("a.js", "let a\nconsole.log(1)\n");
    project
}

/// The fields that a tool sends with every event, and then the event's own.
fn event(project: &Project, tool: &str, own: Value) -> String {
    let root = project.root();
    let mut event = match tool {
        "claude" => json!({"session_id": "s", "cwd": root, "permission_mode": "default"}),
        "codex" => json!({"session_id": "s", "cwd": root, "turn_id": "t", "model": "m"}),
        "vscode" | "gemini" => {
            json!({"session_id": "s", "cwd": root, "timestamp": "2026-01-01T00:00:00Z"})
        }
        "copilot" => json!({"sessionId": "c", "cwd": root, "timestamp": 1}),
        _ => {
            json!({"conversation_id": "s", "cursor_version": "3", "cwd": "", "workspace_roots": [root]})
        }
    };
    event.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    format!("{}{event}", if tool == "cursor" { "\u{feff}" } else { "" })
}

fn call(name: &str, tool: &str, input: Value) -> Value {
    json!({"hook_event_name": name, "tool_name": tool, "tool_input": input})
}

/// The pointer of each value, with `=` and the value unless it is the findings.
fn shape(value: &Value, at: &str) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, it)| shape(it, &format!("{at}/{key}"))).collect()
        }
        Value::String(text) if text.contains("a.js:2:1") => vec![at.to_owned()],
        _ => vec![format!("{at}={}", value.as_str().unwrap())],
    }
}

#[test]
fn each_edit_is_answered_in_its_tools_form() {
    let project = project();
    let after = |tool, input| call("PostToolUse", tool, input);
    let file = json!({"file_path": project.root().join("a.js")});
    let named = "/hookSpecificOutput/hookEventName=PostToolUse";
    let both = ["/additionalContext", named, CONTEXT];
    let replacement =
        json!({"filePath": "a.js", "oldString": "f()", "newString": "console.log(1)"});
    let cases: Vec<(&str, Value, &[&str])> = vec![
        ("claude", after("Write", file.clone()), &["/decision=block", "/reason"]),
        (
            "claude",
            after("mcp__fs__write", json!({"path": "a.js", "content": "x"})),
            &["/decision=block", "/reason"],
        ),
        ("codex", after("apply_patch", json!({"command": PATCH})), &both[1..]),
        ("claude", after("apply_patch", json!({"command": PATCH})), &both[1..]),
        ("vscode", after("create_file", json!({"filePath": "a.js"})), &both),
        ("vscode", after("replace_string_in_file", replacement.clone()), &both),
        (
            "vscode",
            after("multi_replace_string_in_file", json!({"replacements": [replacement]})),
            &both,
        ),
        ("vscode", after("apply_patch", json!({"input": PATCH})), &both),
        ("vscode", after("Edit", json!({"path": "a.js"})), &both),
        ("copilot", json!({"toolName": "edit", "toolArgs": r#"{"path": "a.js"}"#}), &both[..1]),
        ("copilot", json!({"toolName": "create", "toolArgs": {"path": "a.js"}}), &both[..1]),
        ("copilot", json!({"toolName": "apply_patch", "toolArgs": PATCH}), &both[..1]),
        ("cursor", call("postToolUse", "Write", file.clone()), &["/additional_context"]),
        (
            "gemini",
            call("AfterTool", "replace", file),
            &["/hookSpecificOutput/hookEventName=AfterTool", CONTEXT],
        ),
    ];
    for (tool, own, expected) in cases {
        let event = event(&project, tool, own);
        assert_eq!(shape(&send(&project, &event).exits(0).json(), ""), expected, "{event}");
    }
    let own = json!({"hook_event_name": "afterFileEdit", "file_path": "a.js", "edits": []});
    let run = send(&project, &event(&project, "cursor", own)).exits(0);
    assert!(run.stdout.is_empty() && run.stderr.contains("a.js:2:1"), "{run:?}");
}

#[test]
fn each_stop_is_blocked_in_its_tools_form_and_never_when_it_is_a_retry() {
    let project = project();
    let block = ["/decision=block", "/reason"];
    let nested = ["hookEventName=Stop", "decision=block", "reason"]
        .map(|it| format!("/hookSpecificOutput/{it}"));
    let both: Vec<_> = block.into_iter().chain(nested.iter().map(String::as_str)).collect();
    let cases: [(&str, Value, &[&str], bool); 6] = [
        ("claude", json!({"hook_event_name": "Stop"}), &block, true),
        ("codex", json!({"hook_event_name": "Stop"}), &block, true),
        ("vscode", json!({"hook_event_name": "Stop"}), &both, true),
        ("copilot", json!({"stopReason": "end_turn"}), &block, false),
        (
            "cursor",
            json!({"hook_event_name": "stop", "status": "completed"}),
            &["/followup_message"],
            false,
        ),
        ("gemini", json!({"hook_event_name": "AfterAgent"}), &block, true),
    ];
    for (tool, own, expected, tells_person) in cases {
        let stop = |is_retry: bool| {
            let mut own = own.clone();
            match tool {
                "cursor" => own["loop_count"] = u8::from(is_retry).into(),
                _ => own["stop_hook_active"] = is_retry.into(),
            }
            // Without the memory, only the event's own mark holds it back.
            send_with(&project, &event(&project, tool, own), &["--no-cache"]).exits(0)
        };
        assert_eq!(shape(&stop(false).json(), ""), expected, "{tool}");
        match stop(true) {
            run if tells_person => assert_eq!(shape(&run.json(), ""), ["/systemMessage"]),
            run => assert!(run.stdout.is_empty() && run.stderr.contains("a.js:2:1"), "{run:?}"),
        }
    }
    let aborted = json!({"hook_event_name": "stop", "status": "aborted", "loop_count": 0});
    assert_eq!(send(&project, &event(&project, "cursor", aborted)).exits(0).stdout, "");
}

#[test]
fn a_patch_is_followed_into_each_file_that_it_writes() {
    let project = project();
    project.write("gone.js", "").write("old.js", "f()\n").commit("more");
    project
        .write("a.js", "console.log(5)\nlet a\nconsole.log(2)\n")
        .remove("gone.js")
        .remove("old.js");
    project
        .write("new.py", "")
        .write("sub/new.js", "console.log(3)\n")
        .write("moved.js", "console.log(4)\n");
    project.write("other.js", "console.log(6)\n");
    let patch = "*** Begin Patch\n*** Add File: new.py\n*** Add File: sub/new.js\n+console.log(3)\n\
        *** Delete File: gone.js\n*** Update File: old.js\n*** Move to: moved.js\n@@\n-f()\n+console.log(4)\n\
        *** Update File: a.js\n@@ top\n let a\n-console.log(1)\n+console.log(2)\n*** End of File\n*** End Patch\n";
    let answer = |patch: &str| {
        let own = call("PostToolUse", "apply_patch", json!({"command": patch}));
        places(send(&project, &event(&project, "codex", own)))
    };
    assert_eq!(answer(patch), ["a.js:3", "moved.js:1", "sub/new.js:1"]);
    assert_eq!(answer("*** Begin Patch\n*** Delete File: gone.js\n*** End Patch"), NONE);
}

#[test]
fn a_call_that_edits_nothing_gets_no_answer() {
    let project = project();
    for (tool, own) in [
        ("vscode", call("PostToolUse", "read_file", json!({"filePath": "a.js"}))),
        ("vscode", call("PostToolUse", "manage_todo_list", json!({"todoList": []}))),
        ("claude", call("PostToolUse", "Read", json!({"file_path": "a.js"}))),
        ("claude", call("PostToolUse", "Bash", json!({"command": format!("cat <<E\n{PATCH}\nE")}))),
        (
            "copilot",
            json!({"toolName": "str_replace_editor", "toolArgs": {"command": "view", "path": "a.js"}}),
        ),
    ] {
        let run = send(&project, &event(&project, tool, own)).exits(0);
        assert_eq!(run.stdout + &run.stderr, "");
    }
}

#[test]
fn what_it_does_not_understand_is_an_error_for_the_person() {
    let project = project();
    for (event, cause) in [
        (json!({}), "no `hook_event_name`"),
        (json!([1]), "no `hook_event_name`"),
        (
            call("PreToolUse", "Edit", json!({"file_path": "a.js"})),
            "does not answer the event `PreToolUse`",
        ),
        (call("PostToolUse", "Edit", json!({"target": "a.js"})), "`Edit` names no file"),
        (call("AfterTool", "write_file", json!({"file_path": 1})), "`write_file` names no file"),
        (call("PostToolUse", "apply_patch", json!({"command": "--- a.js"})), "names no file"),
        (json!({"hook_event_name": "PostToolUse"}), "names no file"),
        (json!({"hook_event_name": "afterFileEdit"}), "names no file"),
        (json!({"hook_event_name": "Stop", "stop_hook_active": false}), "not in a git repository"),
    ] {
        assert_eq!(send(&project, &event.to_string()).exits(1).says(cause).stdout, "");
    }
    // Code 2 would send the agent back to work at every stop.
    send_with(&project, "{}", &["--no-such-flag"]).exits(1).says("--no-such-flag");
}

#[test]
fn a_tool_that_loads_two_settings_is_answered_once() {
    let project = project();
    let edit =
        |tool, name| event(&project, tool, call(name, "Write", json!({"file_path": "a.js"})));
    let events = [
        edit("claude", "PostToolUse"),
        edit("vscode", "PostToolUse"),
        edit("cursor", "postToolUse"),
    ];
    let answered = |args: &[&str]| {
        events.each_ref().map(|event| !send_with(&project, event, args).exits(0).stdout.is_empty())
    };
    project.run(&["init", "--agents", "claude-code"]).exits(0);
    assert!(!project.read(".claude/settings.json").contains("--defer"));
    assert_eq!(answered(&["--defer"]), [true; 3]);
    project.run(&["init", "--agents", "cursor,copilot"]).exits(0).says("would check twice");
    assert_eq!(
        project.read(".claude/settings.json").matches("\"goldsweep hook --defer\"").count(),
        2
    );
    assert_eq!((answered(&["--defer"]), answered(&[])), ([true, false, false], [true; 3]));
    project.remove(".cursor/hooks.json");
    assert_eq!(answered(&["--defer"]), [true, false, true]);
}
