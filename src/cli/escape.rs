//! The last guard of standard output, against the control characters that JSON and XML let through.

use std::io::{self, Write};

/// Spells DEL, C1 controls and bidirectional overrides as `\uXXXX`, which in JSON means the same.
pub(super) struct Escaping<W>(pub(super) W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut done = 0;
        for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, bytes) {
            let head = &bytes[at..bytes.len().min(at + 3)];
            let first = head.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
            if let Some(c) = first.filter(|&c| crate::source::words::is_unprintable(c)) {
                self.0.write_all(&bytes[done..at])?;
                write!(self.0, "\\u{:04x}", u32::from(c))?;
                done = at + c.len_utf8();
            }
        }
        self.0.write_all(&bytes[done..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
