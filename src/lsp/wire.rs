//! Reads messages, and goes on after a bad one.
//!
//! The reader of `lsp-server` ends at the first fault, and allocates whatever length it is told.

use std::io::{BufRead, Read};

use lazy_regex::{Captures, regex};
use lsp_server::{Message, RequestId};
use serde_json::Value;

const MAX_MESSAGE_LEN: u64 = 1 << 30;

/// Stands for a byte or a surrogate that is no character. It is as wide in either encoding.
pub(super) const STAND_IN: char = '\u{1a}';
const STAND_IN_JSON: &str = r"\u001a";

pub(super) enum Incoming {
    Message(Message),
    /// With its id, if it seems to await an answer.
    Malformed(Option<RequestId>),
}

/// `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line);
        if line.trim().is_empty() {
            break;
        }
        // What is left of a broken message may stand before the header.
        if let Some(header) = regex!(r"(?i)content-length:\s*([0-9]+)\s*$").captures(&line) {
            length = header[1].parse().ok().filter(|&length| length <= MAX_MESSAGE_LEN);
        }
    }
    let Some(length) = length else { return Some(Incoming::Malformed(None)) };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    let value = serde_json::from_slice(&body).or_else(|_| serde_json::from_str(&mended(&body)));
    let value: Value = value.unwrap_or_default();
    let is_answer = value.get("result").or(value.get("error")).is_some();
    let id = value.get("id").filter(|_| !is_answer).cloned();
    Some(match serde_json::from_value(value) {
        Ok(message) => Incoming::Message(message),
        Err(_) => Incoming::Malformed(id.and_then(|id| serde_json::from_value(id).ok())),
    })
}

/// Editors send what a buffer holds, also where that is not Unicode.
fn mended(body: &[u8]) -> String {
    let chunks = body.utf8_chunks();
    let text: String = chunks
        .map(|it| it.valid().to_owned() + &STAND_IN_JSON.repeat(it.invalid().len()))
        .collect();
    let escape = regex!(r"(?i)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)");
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| STAND_IN_JSON).to_owned();
    escape.replace_all(&text, mend).into_owned()
}
