//! Names that stand for something which the reader is to fill in.

const WORDS: &[&str] = &[
    "abc",
    "bar",
    "baz",
    "foo",
    "foobar",
    "my",
    "myapp",
    "myfile",
    "mymodule",
    "myproject",
    "nnn",
    "nnnn",
    "placeholder",
    "qux",
    "some",
    "something",
    "xx",
    "xxx",
    "xxxx",
    "xyz",
    "your",
    "yyy",
    "yyyy",
    "123",
    "1234",
    "12345",
    "123456",
];

pub(super) fn is_placeholder(name: &str) -> bool {
    name.contains(['<', '>', '{', '}', '$', '%', '…'])
        || name.contains("...")
        || name.contains("path/to")
        || words_of(name).any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// The words of a name in any style: `parseHTTPHeader.ts` has parse, HTTP, Header and ts.
pub(crate) fn words_of(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let bytes = rest.as_bytes();
        let ends_word = |&(at, c): &(usize, char)| {
            let starts_hump = || {
                bytes[at - 1].is_ascii_lowercase()
                    || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
            };
            !c.is_alphanumeric() || (c.is_ascii_uppercase() && starts_hump())
        };
        let end = rest.char_indices().skip(1).find(ends_word).map_or(rest.len(), |(at, _)| at);
        let (word, tail) = rest.split_at(end);
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}
