//! Steps through JavaScript without parsing it, to find where a template's expression ends.

const MAX_REGEX_LEN: usize = 512;

/// One byte of code, outside strings, comments and regexes.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) at: usize,
    pub(super) byte: u8,
    /// The last byte of code before it that is not white space.
    pub(super) last: u8,
    /// The braces that were open before it.
    braces: usize,
    /// Likewise, round and square brackets. The text of JSX need not balance those.
    brackets: usize,
}

impl Step {
    pub(super) fn is_outermost(self) -> bool {
        self.depth() == 0
    }

    pub(super) fn depth(self) -> usize {
        self.braces + self.brackets
    }

    /// Whether it is the `}` after the code.
    pub(super) fn is_closing(self) -> bool {
        self.byte == b'}' && self.braces == 0
    }
}

/// The `}` that closes the code which starts at `from`.
pub(super) fn closing(text: &str, from: usize) -> Option<usize> {
    steps(text, from).find(|step| step.is_closing()).map(|step| step.at)
}

pub(super) fn steps(text: &str, from: usize) -> Steps<'_> {
    Steps { bytes: text.as_bytes(), at: from, brackets: 0, last: b'{', open: Vec::new() }
}

pub(super) struct Steps<'a> {
    bytes: &'a [u8],
    at: usize,
    brackets: usize,
    last: u8,
    /// For each open brace, whether it is the `${` of a template string.
    open: Vec<bool>,
}

impl Steps<'_> {
    /// Goes on at `at`, after an operand that the caller has read.
    pub(super) fn skip_to(&mut self, at: usize) {
        (self.at, self.last) = (at, b')');
    }
}

impl Iterator for Steps<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let Self { bytes, at, brackets, last, open } = self;
        loop {
            let rest = bytes.get(*at..).filter(|rest| !rest.is_empty())?;
            let (byte, before) = (rest[0], at.checked_sub(1).map_or(b' ', |at| bytes[at]));
            if byte == b'`' || byte == b'}' && open.pop_if(|is_string| *is_string).is_some() {
                let (len, is_open) = template_len(rest);
                open.extend(is_open.then_some(true));
                (*at, *last) = (*at + len, if is_open { b'{' } else { b'`' });
                continue;
            }
            let skipped = match rest {
                [b'\\', ..] => Some(2),
                // In the text of JSX these are an address and an apostrophe.
                [b'/', b'/', ..] if before == b':' => Some(2),
                [b'\'', ..] if before.is_ascii_alphanumeric() => None,
                [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
                [b'/', b'*', inner @ ..] => {
                    Some(memchr::memmem::find(inner, b"*/").map_or(rest.len(), |len| len + 4))
                }
                [b'"' | b'\'', ..] => literal_len(rest).inspect(|_| *last = byte),
                [b'/', next, ..] if *next != b'>' && b"(,=:[!&|?{;".contains(last) => {
                    literal_len(&rest[..rest.len().min(MAX_REGEX_LEN)]).inspect(|_| *last = byte)
                }
                _ => None,
            };
            if let Some(len) = skipped {
                *at += len;
                continue;
            }
            let step = Step { at: *at, byte, last: *last, braces: open.len(), brackets: *brackets };
            match byte {
                b'{' => open.push(false),
                b'}' => _ = open.pop(),
                b'(' | b'[' => *brackets += 1,
                b')' | b']' => *brackets = brackets.saturating_sub(1),
                _ => {}
            }
            (*at, *last) = (*at + 1, if byte.is_ascii_whitespace() { *last } else { byte });
            return Some(step);
        }
    }
}

/// The length of a string or a regex, if it closes on its line.
pub(in crate::parse) fn literal_len(rest: &[u8]) -> Option<usize> {
    let (mut at, mut in_class) = (1, false);
    loop {
        match *rest.get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            byte @ (b'[' | b']') if rest[0] == b'/' => in_class = byte == b'[',
            byte if byte == rest[0] && !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

/// The length of a template string's text, and whether a `${` ends it.
pub(in crate::parse) fn template_len(rest: &[u8]) -> (usize, bool) {
    let mut at = 1;
    loop {
        match rest.get(at..).unwrap_or_default() {
            [] | [b'`', ..] => return (at + 1, false),
            [b'$', b'{', ..] => return (at + 2, true),
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_expression_ends_at_its_own_brace() {
        for code in [
            "f({ a: 1 })",
            "'}' + \"\\\"}\"",
            "`}${ { a: `}` }.a }`",
            "a /* } */ // }\n",
            "a.replace(/[/}]'/, b / c)",
            "ok && <a href={b}>it's :) http://c</a>",
        ] {
            assert_eq!(
                super::closing(&format!("{code}}} isn't }}"), 0),
                Some(code.len()),
                "{code}"
            );
        }
        assert_eq!(super::closing("`${a}", 0), None);
    }
}
