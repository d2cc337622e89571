//! The ledger as bytes. A damaged line costs that line alone.

use std::collections::HashSet;

use encoding_rs::UTF_16BE;
use serde_json::Value;

use super::event::FORMAT_VERSION;
use super::{Event, Ledger, LedgerError};
use crate::source::{self, NotText, Source, utf16_encoding};

const CONFLICT_MARKS: &[&str] = &["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

#[derive(Debug, serde::Serialize)]
pub(crate) struct Damage {
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) message: String,
}

pub(super) fn parse(bytes: &[u8], name: &str) -> Result<Ledger, LedgerError> {
    if let Err(NotText::Unsupported(encoding)) = source::sniff(bytes) {
        let cause = std::io::Error::other(format!("it is saved as {encoding}. Save it as UTF-8"));
        return Err(LedgerError::Read { name: name.to_owned(), cause });
    }
    let (mut ledger, mut seen) = (Ledger::default(), HashSet::new());
    for (text, line) in text_of(bytes).split(['\n', '\r']).zip(1..) {
        let mut damaged =
            |message| ledger.damage.push(Damage { path: name.to_owned(), line, message });
        // Joining files puts a BOM in the middle, or two events on a line.
        let text = text.trim_start_matches('\u{feff}').trim();
        if CONFLICT_MARKS.iter().any(|mark| text.starts_with(mark)) {
            damaged("it marks a merge conflict, of which both sides were read".to_owned());
            continue;
        }
        for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
            if let Ok(Some(version)) = value.as_ref().map(|event| event["v"].as_u64())
                && version > FORMAT_VERSION
            {
                return Err(LedgerError::Newer { name: name.to_owned(), line, version });
            }
            let why = |error: serde_json::Error| match error.is_eof() {
                true => "it is cut short".to_owned(),
                false => format!("it is no JSON from column {} on", error.column()),
            };
            match value.map_err(why).and_then(Event::from_json) {
                Ok(event) => ledger.events.extend(seen.insert(event.identity()).then_some(event)),
                Err(message) => {
                    damaged(message);
                    break;
                }
            }
        }
    }
    ledger.events.sort_by_key(|event| event.at);
    Ok(ledger)
}

/// Lines are decoded one by one, so that a character torn in half changes how no other is read.
fn text_of(bytes: &[u8]) -> String {
    let decode = |bytes| Source::decode(bytes).unwrap_or_default().text().to_owned();
    if utf16_encoding(bytes).is_some() {
        return decode(bytes.to_vec());
    }
    // A power cut can leave a block of zeros, which would count as binary.
    let printable = |&byte: &u8| if byte < b'\t' { b'?' } else { byte };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| decode(line.iter().map(printable).collect())).collect()
}

/// What to add to a file that holds `old`: in its encoding, and on new lines even if its last is torn.
pub(super) fn continuation(old: &[u8], events: &[Event]) -> Vec<u8> {
    let encoding = utf16_encoding(old);
    let encode = |text: &str| -> Vec<u8> {
        match encoding {
            Some(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Some(_) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            None => text.into(),
        }
    };
    let mut bytes = vec![0; usize::from(encoding.is_some()) * (old.len() % 2)];
    let line_end = if old.ends_with(&encode("\r\n")) { "\r\n" } else { "\n" };
    if !bytes.is_empty() || !(old.is_empty() || old.ends_with(&encode("\n"))) {
        bytes.extend(encode(line_end));
    }
    let lines = events.iter().filter_map(|event| serde_json::to_string(event).ok());
    bytes.extend(lines.flat_map(|line| encode(&(line + line_end))));
    bytes
}

#[cfg(test)]
mod tests {
    use super::{continuation, parse};
    use crate::ledger::Event;

    const RUN: &str = r#"{"type":"run","ts":"2027-01-01T00:00:00Z"}"#;
    const RETRO: &str = r#"{"type":"retro","ts":"2027-01-02T00:00:00"}"#;

    #[test]
    fn a_damaged_line_costs_that_line_alone() {
        for (text, kinds, damaged) in [
            (format!("{RETRO}\n\n{RUN}\n"), "run retro", &[][..]),
            (format!("{RUN}\n{RUN}\n"), "run", &[]),
            (format!("{RUN}{RETRO}"), "run retro", &[]),
            (format!("{RUN}\n\u{feff}{RETRO}"), "run retro", &[]),
            (format!("{{\"type\":\n{RUN}"), "run", &[1]),
            (format!("{RUN}\n\0\0\0\n[]"), "run", &[2, 3]),
            (format!("<<<<<<< a\n{RUN}\n=======\n{RETRO}\n>>>>>>> b"), "run retro", &[1, 3, 5]),
            (RUN.replace("run", "Run"), "", &[1]),
            (RUN.replace("run", "finding"), "", &[1]),
            (RUN.replace("run", "of-another-tool"), "of-another-tool", &[]),
        ] {
            let ledger = parse(text.as_bytes(), "ledger").unwrap();
            let read: Vec<_> = ledger.events.iter().map(Event::kind).collect();
            let lines: Vec<_> = ledger.damage.iter().map(|damage| damage.line).collect();
            assert_eq!((&*read.join(" "), &lines[..]), (kinds, damaged), "{text}");
        }
    }

    #[test]
    fn new_events_start_on_a_line_of_their_own() {
        let events = parse(RUN.as_bytes(), "ledger").unwrap().events;
        for (old, start, end) in
            [("", "{", "}\n"), ("x\n", "{", "}\n"), ("torn", "\n{", "}\n"), ("x\r\n", "{", "}\r\n")]
        {
            let added = String::from_utf8(continuation(old.as_bytes(), &events)).unwrap();
            assert!(added.starts_with(start) && added.ends_with(end), "{old:?}: {added:?}");
        }
    }
}
