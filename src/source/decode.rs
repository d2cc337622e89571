//! Turns the bytes that people save into text. A BOM names the encoding, or else `chardetng` does.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// How much of a file decides whether it is binary; git looks at as much.
pub(crate) const SNIFF_LEN: usize = 8000;
/// The detector is slow, so it is shown this much, from the first byte that is not ASCII.
const DETECTED_LEN: usize = 64 << 10;
/// The detector takes its prior from a top-level domain. Without one, a lone `£` or `ï` reads as
/// Central European or Baltic, and the baseline lines of Windows-1252 files would lapse.
const WESTERN: &[u8] = b"fr";

/// Why bytes have no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NotText {
    Binary,
    /// Text in this encoding, which is not read.
    Unsupported(&'static str),
}

/// Judges a file by its first [`SNIFF_LEN`] bytes.
pub(crate) fn sniff(bytes: &[u8]) -> Result<(), NotText> {
    let head = &bytes[..bytes.len().min(SNIFF_LEN)];
    if memchr::memchr(0, head).is_none() {
        return Ok(());
    }
    if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") {
        return Err(NotText::Unsupported("UTF-32"));
    }
    // A source file with a stray NUL in a string must not become a silent miss.
    let invalid: usize = head.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let controls = head.iter().filter(|&&byte| byte < b'\t').count();
    if utf16_encoding(head).is_some() || controls.max(invalid) * 16 <= head.len() {
        Ok(())
    } else if is_wide_text::<4>(head) {
        Err(NotText::Unsupported("UTF-32"))
    } else if is_wide_text::<2>(head) {
        Err(NotText::Unsupported("UTF-16 without a BOM"))
    } else {
        Err(NotText::Binary)
    }
}

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    sniff(bytes) == Err(NotText::Binary)
}

/// Whether units of `WIDTH` bytes spell text, in either byte order: characters that are no control
/// codes, and are mostly ASCII or broken into words or lines.
fn is_wide_text<const WIDTH: usize>(head: &[u8]) -> bool {
    let is_text = |units: Vec<u32>| {
        let is_paired = |pair: &[u32]| (pair[0] >> 10 == 0x36) == (pair[1] >> 10 == 0x37);
        units.iter().all(|unit| matches!(unit, 0x09..=0x0d | 0x1a | 0x1b | 0x20..=0x10_ffff))
            && units.windows(2).all(is_paired)
            && (units.iter().filter(|&&unit| unit < 0x80).count() * 2 > units.len()
                || units.last() == Some(&0x0a)
                || units.iter().filter(|unit| matches!(unit, 0x0a | 0x0d | 0x20)).count() > 1)
    };
    let units = head.as_chunks::<WIDTH>().0.iter();
    let push = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
    head.len().is_multiple_of(WIDTH)
        && (is_text(units.clone().map(|unit| unit.iter().rev().fold(0, push)).collect())
            || is_text(units.map(|unit| unit.iter().fold(0, push)).collect()))
}

/// The encoding of text, and the length of its BOM.
pub(super) fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| {
        if is_utf8(bytes) {
            return (UTF_8, 0);
        }
        let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTED_LEN);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[..end], end == bytes.len());
        (detector.guess(Some(WESTERN), Utf8Detection::Allow), 0)
    })
}

/// One stray byte rules UTF-8 out for the detector, which would then misread every other character.
fn is_utf8(bytes: &[u8]) -> bool {
    let (valid, stray) = bytes.utf8_chunks().fold((0, 0), |(valid, stray), chunk| {
        (
            valid + chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count(),
            stray + chunk.invalid().len(),
        )
    });
    valid >= stray
}

pub(super) fn decode(bytes: Vec<u8>) -> Result<String, NotText> {
    sniff(&bytes)?;
    Ok(match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        other => {
            let bytes = other.map_or_else(|error| error.into_bytes(), String::into_bytes);
            encoding_of(&bytes).0.decode(&bytes).0.into_owned()
        }
    })
}

/// The byte order that a BOM of UTF-16 names.
pub(crate) fn utf16_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).filter(|&encoding| encoding != UTF_8)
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
