//! The server's life, bursts of edits, and messages that are not as they should be.

use serde_json::{Value, json};

use super::client::{Editor, capabilities, framed};
use crate::project::{NO_OLD, Project};

fn message(method: &str, rest: Value) -> Vec<u8> {
    let mut message = rest;
    message["method"] = method.into();
    framed(message.to_string().as_bytes())
}

#[test]
fn it_serves_between_initialize_and_shutdown_and_ends_with_its_editor() {
    let project = Project::new();
    let mut command = project.command();
    command.args(["--threads", "1"]);
    let mut editor = Editor::spawn(project.rule("no-old", NO_OLD), command);
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    let mut editor = editor.initialized(&capabilities());
    assert_eq!(editor.request("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(editor.open("a.ts", "old(1);").places("a.ts"), ["0:0 no-old"]);
    editor.request("shutdown", Value::Null);
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert_eq!(editor.leave(), (0, String::new()));
    assert_eq!(Editor::start(&project).open("a.ts", "old(1);").leave(), (1, String::new()));
}

#[test]
fn a_bad_message_costs_only_itself() {
    let project = Project::new();
    let mut editor = Editor::start(project.rule("no-old", NO_OLD));
    editor.open("a.ts", "");
    for bytes in [
        framed(b"not JSON"),
        framed(b""),
        framed(b"[1]"),
        framed(&b"[".repeat(100_000)),
        framed(br#"{"id": "unasked", "result": 1}"#),
        b"\xff\xfe\r\n\r\n".to_vec(),
        b"Content-Length: many\r\n\r\n{}".to_vec(),
        b"Content-Length: 18446744073709551615\r\n\r\n{}".to_vec(),
        b"Content-Length: 3\r\n\r\n{\"longer\": true}".to_vec(),
        message("textDocument/didOpen", json!({"params": 7})),
        message("textDocument/didClose", json!({"params": {"textDocument": {"uri": "none"}}})),
        message("$/cancelRequest", json!({"params": []})),
        message("made/up", json!({})),
    ] {
        editor.write(&bytes);
        assert_eq!(editor.request("made/up", json!({}))["error"]["code"], -32601);
    }
    editor.write(&framed(br#"{"id": 999}"#));
    assert_eq!(editor.answer(999)["error"]["code"], -32600);
    assert_eq!(editor.request("textDocument/codeAction", json!([]))["error"]["code"], -32602);
    assert_eq!(editor.hover("a.ts", (u32::MAX, u32::MAX)), Value::Null);

    // A byte and a surrogate that are no characters, in a range that lies outside the text.
    let (start, end) = (json!({"line": 9, "character": 9}), json!({"line": 0, "character": 5}));
    let change = json!({"range": {"start": start, "end": end}, "text": "'<>'; old(1);"});
    let params = json!({"textDocument": {"uri": editor.uri("a.ts"), "version": 2}, "contentChanges": [change]});
    let text = json!({"method": "textDocument/didChange", "params": params}).to_string();
    let (head, tail) = text.split_once("<>").unwrap();
    editor.write(&framed(&[head.as_bytes(), b"\xff\\ud800", tail.as_bytes()].concat()));
    assert_eq!(editor.places("a.ts"), ["0:6 no-old"]);
    editor.shut_down();
}

#[test]
fn a_burst_of_edits_is_checked_as_its_last_and_earlier_requests_get_no_edit() {
    let project = Project::new();
    let mut editor = Editor::start(project.rule("no-old", NO_OLD));
    editor.open("a.ts", "old(1);").places("a.ts");
    let document = json!({"uri": editor.uri("a.ts")});
    let change = |version: usize| {
        let changes = json!([{"text": "\n".repeat(version) + "old(1);"}]);
        let document = json!({"uri": document["uri"], "version": version});
        message(
            "textDocument/didChange",
            json!({"params": {"textDocument": document, "contentChanges": changes}}),
        )
    };
    let question = |id: i64, line: usize| {
        let at = json!({"line": line, "character": 0});
        let params = json!({"textDocument": document, "range": {"start": at, "end": at}, "context": {"diagnostics": []}});
        message("textDocument/codeAction", json!({"id": id, "params": params}))
    };
    let mut burst = [change(2), question(900, 2)].concat();
    burst.extend((3..=20).flat_map(change));
    burst.extend(
        [question(901, 20), message("$/cancelRequest", json!({"params": {"id": 901}}))].concat(),
    );
    editor.write(&burst);
    editor.awaits("a.ts", &["20:0 no-old"]);
    assert_eq!([900, 901].map(|id| editor.answer(id)["error"]["code"].take()), [-32801, -32800]);
    let versions: Vec<_> =
        editor.publications("a.ts").iter().map(|it| it["version"].clone()).collect();
    assert_eq!(versions, [1, 20]);
}
