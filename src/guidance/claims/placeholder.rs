//! Names that stand for something which the reader is to fill in.

use crate::source::words;

const WORDS: &str = "abc bar baz foo foobar my myapp myfile mymodule myproject nnn nnnn placeholder qux \
    some something xx xxx xxxx xyz your yyy yyyy 123 1234 12345 123456";

pub(crate) fn is_placeholder(name: &str) -> bool {
    name.contains(['<', '>', '{', '}', '$', '%', '…'])
        || name.contains("...")
        || name.contains("path/to")
        || words::of_name(name).any(|word| words::is_among(WORDS, word))
}
