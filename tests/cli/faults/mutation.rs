//! Seeded damage to sample files.

use fastrand::Rng;

use crate::generated::pick;

/// What our parsers give a meaning to, and characters whose length changes with case or encoding.
const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "\\",
    "\\\n",
    "\"",
    "'",
    "`",
    "```",
    "---\n",
    ":",
    ": ",
    ",",
    ";",
    "#",
    "@",
    "$",
    "$$$",
    "${",
    "$A",
    "*",
    "**",
    "?",
    "!",
    "/",
    "./",
    "../",
    ".",
    "-",
    "--",
    "=",
    "==",
    "=>",
    "|",
    "&&",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "<<",
    "<!--",
    "-->",
    "/*",
    "*/",
    "//",
    "%",
    "%20",
    "&amp;",
    "~",
    "^",
    "é",
    "İ",
    "ẞ",
    "漢",
    "😀",
    "\u{a0}",
    "\u{301}",
    "\u{2028}",
    "\u{3000}",
    "\u{85}",
    "\u{feff}",
    "—",
    "’",
    "├─ ",
    "0",
    "-1",
    "99999999999999999999",
    "goldsweep: allow ",
    " until ",
    "cd ",
    "npm run ",
    ".md",
    "\\b",
    "(?i)",
];

pub(super) fn mutate(rng: &mut Rng, sample: &str, others: &[&str]) -> String {
    let mut text = sample.to_owned();
    let span = |rng: &mut Rng, text: &str| {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let reach = pick(rng, &[1, 4, 30]);
        start..text.ceil_char_boundary(start + rng.usize(..=reach))
    };
    let most = pick(rng, &[1, 3, 12]);
    for _ in 0..rng.usize(1..=most) {
        let at = span(rng, &text);
        let other = pick(rng, others);
        match rng.u8(..12) {
            0..4 => text.insert_str(at.start, pick(rng, PIECES)),
            4..6 => text.replace_range(at, pick(rng, PIECES)),
            6..8 => text.replace_range(at, ""),
            8..10 => text.insert_str(at.start, &other[span(rng, other)]),
            10 => text.insert_str(at.start, &text[at].repeat(pick(rng, &[1, 2, 40]))),
            _ => text.truncate(at.start.max(text.floor_char_boundary(text.len() / 2))),
        }
    }
    text
}

/// `text` in some encoding, now and then with a damaged byte.
pub(super) fn save(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes: Vec<u8> = match rng.u8(..10) {
        0 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => text.chars().map(|c| c as u8).collect(),
        _ => text.into(),
    };
    if !bytes.is_empty() && rng.u8(..10) == 0 {
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
    }
    bytes
}
