//! Tells random values from words, names and placeholders.

use crate::source::lists::is_among;

/// A value is judged by this many of its first bytes.
pub(super) const JUDGED_LEN: usize = 256;

/// A value that holds one of these was made up for a manual or a test.
const MADE_UP: &str =
    "example xxxx your placeholder dummy fake sample redacted changeme 12345 abcde 00000 test";
/// A value of nothing but these words stands for a credential, or names one.
const VOCABULARY: &str = "a access admin api auth bar baz boolean change changeme client confirm current \
    database db dummy example fake false foo foobar goes here hidden invalid key me mock my \
    mypassword mysecret new none null number old optional pass passwd password placeholder postgres pw pwd \
    redacted required root sample secret some string test the todo token true undefined user \
    username value wrong your";

/// The length of the run of bytes at the start of `text` that are `wanted`, up to `limit`.
pub(super) fn run(text: &str, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
    text.floor_char_boundary(text.bytes().take(limit).take_while(|&byte| wanted(byte)).count())
}

/// The same for a value, whose run is read to its end only if its start `is_fit`.
pub(super) fn fit_run(
    text: &str,
    wanted: impl Fn(u8) -> bool,
    is_fit: impl FnOnce(&str) -> bool,
) -> Option<usize> {
    is_fit(&text[..run(text, JUDGED_LEN, &wanted)]).then(|| run(text, usize::MAX, wanted))
}

/// The words and the numbers of a name: `HTTPAuth2_key` has HTTP, Auth, 2 and key.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let capitals = run(rest, usize::MAX, |byte| byte.is_ascii_uppercase());
        let len = match (
            capitals,
            run(&rest[capitals..], usize::MAX, |byte| byte.is_ascii_lowercase()),
        ) {
            (0, 0) => run(rest, usize::MAX, |byte| byte.is_ascii_digit()),
            (0 | 1, small) | (_, small @ 0) => capitals + small,
            _ => capitals - 1,
        };
        let (piece, tail) = rest.split_at(len);
        rest = tail;
        (len > 0).then_some(piece)
    })
}

/// The percentage of its letters and digits that are in words which one could say.
fn wordiness(value: &str) -> usize {
    let is_word = |piece: &&str| {
        let consonants = || piece.split(|c| "aeiouyAEIOUY".contains(c));
        (3..=20).contains(&piece.len())
            && consonants().count() > 1 + piece.len() / 6
            && consonants().all(|run| run.len() <= 4)
    };
    let all: usize = pieces(value).map(str::len).sum();
    (100 * pieces(value).filter(is_word).map(str::len).sum::<usize>())
        .checked_div(all)
        .unwrap_or(100)
}

/// Whether letters and digits alternate often, which they rarely do in words and names.
pub(super) fn is_jumbled(value: &str) -> bool {
    let alternates = |three: &&[u8]| {
        let is_hump =
            three[0].is_ascii_lowercase() && three[1..].iter().all(u8::is_ascii_uppercase);
        is_hump
            || (three[..2].iter().all(u8::is_ascii_alphanumeric)
                && three[0].is_ascii_digit() != three[1].is_ascii_digit())
    };
    value.as_bytes().windows(3).filter(alternates).count() >= (value.len() / 8).clamp(3, 6)
}

/// Whether a machine may have chosen it.
pub(super) fn is_random(value: &str) -> bool {
    let is_choppy = || is_jumbled(value) || pieces(value).count() * 7 > value.len() * 2;
    has_letter(value)
        && is_varied(value)
        && match wordiness(value) {
            0..50 => true,
            50..85 => is_choppy(),
            _ => false,
        }
}

/// Unlike `xxxxxxxx` and `abababab`.
pub(super) fn is_varied(value: &str) -> bool {
    let seen = value.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte & 127));
    seen.count_ones() as usize >= (value.len() / 2).min(6)
}

pub(super) fn has_letter(value: &str) -> bool {
    value.contains(char::is_alphabetic)
}

pub(super) fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether it looks made up. That spares it a finding, but not its mask.
pub(super) fn is_made_up(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let has_long_run = value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= 20);
    // A long key holds some short word by chance.
    value.len() < 200
        && (MADE_UP.split(' ').any(|word| lower.contains(word))
            || !has_long_run && ["password", "secret"].iter().any(|word| lower.contains(word)))
}

/// Whether it only says where a credential goes or comes from, or is masked already.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_reference = value.starts_with(['$', '%', '<', '{', '[', '/', '~', '.', '@', ':'])
        && !(value.len() >= 8
            && (is_jumbled(value)
                || value.starts_with(['$', '@'])
                    && has_digit(value)
                    && value.contains(char::is_lowercase)));
    let is_described = wordiness(value) >= 85
        && !has_digit(value)
        && pieces(value).any(|piece| is_among("dummy example fake mock test your", piece));
    is_reference
        || is_described
        || ["${", "$(", "{{", "#{", "***", "\\*", "...", "…", "://"]
            .iter()
            .any(|mark| value.contains(mark))
        || !is_varied(value) && has_letter(value)
        || value.is_ascii() && pieces(value).all(|piece| is_among(VOCABULARY, piece))
}
