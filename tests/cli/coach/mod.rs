//! `goldsweep coach`, on ledgers that the tests spell out.

mod proposals;
mod signals;

use serde_json::{Value, json};

use crate::feedback::LEDGER;
use crate::project::Project;

/// `event` with the fields of `more`.
fn with(mut event: Value, more: Value) -> Value {
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    event
}

/// A medium finding from review, against the skill `pay`.
fn finding(run: &str) -> Value {
    json!({"type": "finding", "run": run, "role": "dev", "skill": "pay", "category": "gap",
        "severity": "medium", "found_by": "reviewer", "finding": "No key"})
}

fn escape(run: &str, severity: &str) -> Value {
    with(finding(run), json!({"found_by": "user", "severity": severity}))
}

fn cost(rounds: u64) -> Value {
    json!({"type": "cost", "run": "r", "role": "dev", "rounds": rounds, "tokens": 1000})
}

fn runs(names: &str) -> Vec<Value> {
    names.split_whitespace().map(|run| json!({"type": "run", "run": run})).collect()
}

fn retro() -> Value {
    json!({"type": "retro"})
}

/// The change `p-1`, accepted.
fn landed(kind: &str) -> Vec<Value> {
    vec![
        json!({"type": "proposal", "id": "p-1", "kind": kind, "target": "skills/pay", "role": "dev", "summary": "A change"}),
        json!({"type": "decision", "proposal": "p-1", "decision": "accepted"}),
    ]
}

/// Lines for `events`, a second apart. Each has the id `e` and its position, unless it has its own.
fn lines(events: &[Value]) -> String {
    let line = |(index, event): (usize, &Value)| {
        let ts = format!("2020-01-01T00:{:02}:{:02}Z", index / 60, index % 60);
        format!("{}\n", with(json!({"v": 1, "ts": ts, "id": format!("e{index}")}), event.clone()))
    };
    events.iter().enumerate().map(line).collect()
}

fn holding(events: &[Value]) -> Project {
    let project = Project::new();
    project.write(LEDGER, lines(events));
    project
}

impl Project {
    #[track_caller]
    pub(crate) fn advice(&self) -> Value {
        let run = self.run(&["coach", "--format", "json"]).exits(0);
        assert_eq!(run.stderr, "");
        run.json()
    }

    /// These fields of each item in one of the advice's lists, joined by spaces.
    #[track_caller]
    pub(crate) fn advised(&self, list: &str, keys: &[&str]) -> Vec<String> {
        let describe = |item: &Value| {
            keys.iter().map(|key| item[key].as_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        self.advice()[list].as_array().unwrap().iter().map(describe).collect()
    }
}
