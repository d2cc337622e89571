//! Turns the bytes that people save into text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file decides whether it is binary; git looks at as much.
pub(crate) const SNIFF_LEN: usize = 8000;

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(SNIFF_LEN)];
    let nul_count = memchr::memchr_iter(0, head).count();
    if nul_count == 0 || utf16_encoding(head).is_some() {
        return false;
    }
    // A source file with a stray NUL in a string must not become a silent miss.
    let invalid: usize = head.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let controls = head.iter().filter(|&&byte| byte < b'\t').count();
    controls * 16 > head.len() || invalid * 16 > head.len()
}

pub(super) fn decode(mut bytes: Vec<u8>) -> Option<String> {
    if is_binary(&bytes) {
        return None;
    }
    if let Some(encoding) = utf16_encoding(&bytes) {
        return Some(encoding.decode_with_bom_removal(&bytes).0.into_owned());
    }
    if let Some((_, bom_len)) = Encoding::for_bom(&bytes) {
        bytes.drain(..bom_len);
    }
    Some(String::from_utf8(bytes).unwrap_or_else(|error| decode_legacy(error.as_bytes())))
}

pub(crate) fn utf16_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return (encoding != UTF_8).then_some(encoding);
    }
    // Without a BOM, UTF-16 shows as ASCII in every other byte.
    let units = bytes.as_chunks::<2>().0;
    let units = &units[..units.len().min(64)];
    let mostly_ascii = |low: usize| {
        let is_ascii = |unit: &&[u8; 2]| unit[1 - low] == 0 && (b'\t'..0x7f).contains(&unit[low]);
        units.len() >= 4 && units.iter().filter(is_ascii).count() * 10 >= units.len() * 8
    };
    [(0, UTF_16LE), (1, UTF_16BE)]
        .into_iter()
        .find_map(|(low, encoding)| mostly_ascii(low).then_some(encoding))
}

/// Keeps what is valid UTF-8, so that one pasted Latin-1 byte spoils nothing else.
fn decode_legacy(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

pub(super) fn normalise_line_ends(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        text
    } else if text.contains('\n') {
        text.replace("\r\n", "\n")
    } else {
        text.replace('\r', "\n")
    }
}
