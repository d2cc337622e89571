//! Byte offsets to lines and columns.

use serde::{Deserialize, Serialize};

use super::Span;

/// A place in a file. Both numbers start at 1; columns count code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

const BLOCK_LEN: usize = 1024;

#[derive(Debug)]
pub(super) struct LineIndex {
    starts: Vec<usize>,
    /// Code points before each block, so that columns stay cheap on a minified line.
    chars_before_block: Vec<usize>,
}

impl LineIndex {
    pub(super) fn new(text: &str) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut chars_before_block = vec![0];
        let mut total = 0;
        for block in text.as_bytes().chunks(BLOCK_LEN) {
            total += count_chars(block);
            chars_before_block.push(total);
        }
        Self {
            starts: std::iter::once(0).chain(ends.map(|end| end + 1)).collect(),
            chars_before_block,
        }
    }

    pub(super) fn line_number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub(super) fn position(&self, text: &str, offset: usize) -> Position {
        let line = self.line_number(offset);
        let chars_before = |offset: usize| {
            let block = offset / BLOCK_LEN;
            self.chars_before_block[block]
                + count_chars(&text.as_bytes()[block * BLOCK_LEN..offset])
        };
        Position { line, column: chars_before(offset) - chars_before(self.starts[line - 1]) + 1 }
    }

    pub(super) fn line(&self, text: &str, number: usize) -> Option<Span> {
        let start = *self.starts.get(number.checked_sub(1)?)?;
        Some(start..self.starts.get(number).map_or(text.len(), |next| next - 1))
    }
}

fn count_chars(bytes: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
    bytes.iter().filter(|&&byte| !is_continuation(byte)).count()
}
