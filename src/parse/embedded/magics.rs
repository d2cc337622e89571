//! What IPython adds to Python: cell magics, line magics, shell lines and requests for help.

use lazy_regex::regex;

use super::part::Part;
use crate::parse::grammar::Language;
use crate::source::Span;

/// The code of the Python kernel's cell at `span`. `None` if a cell magic makes it something else.
pub(super) fn part(text: &str, mut span: Span) -> Option<Part> {
    let mut language = Language::Python;
    while let Some(magic) = regex!(r"\A\s*%%(\w+)(.*)\n?").captures(&text[span.clone()]) {
        let name = match &magic[1] {
            "script" => magic[2].split_whitespace().next()?,
            name => name,
        };
        // Its first line is code too.
        if timed(magic[0].trim()).is_some() {
            break;
        }
        language = match name {
            "time" | "timeit" | "capture" | "prun" | "debug" | "python" | "python3" | "pypy"
            | "memit" | "ipytest" => Language::Python,
            "bash" | "sh" => Language::Bash,
            "js" | "javascript" => Language::JavaScript,
            "ruby" => Language::Ruby,
            _ => return None,
        };
        span.start += magic[0].len();
    }
    let masks = if language == Language::Python { masks(text, &span) } else { Vec::new() };
    Some(Part { masks, ..Part::statements(language, span) })
}

/// Each magic gives way to a name, so that the block around it keeps a statement.
fn masks(text: &str, cell: &Span) -> Vec<(Span, &'static str)> {
    let (text, mut at, mut masks) = (&text[..cell.end], cell.start, Vec::new());
    while at < cell.end {
        let rest = text[at..].trim_start_matches([' ', '\t']);
        at = cell.end - rest.len();
        let line = regex!(r"\A(?:.*\\\n)*.*").find(rest).map_or("", |line| line.as_str());
        let magic = regex!(
            r"\A(?:(?:[\w.,*()\[\] ]+=\s*)?(![^=]|%\w)|([%!?]|[\w.*\[\]]+\?\??\s*\z|(?:pip|conda) +(?:un)?install |(?:cd|ls|cat|mkdir) +[\w~]))"
        )
        .captures(line)
        .and_then(|magic| magic.get(1).or(magic.get(2)));
        if let Some(lead) = timed(line) {
            masks.push((at + lead.start..at + lead.end, if lead.start == 0 { "_;" } else { "" }));
            at += lead.end;
        } else if let Some(magic) = magic {
            // A comment stays, since it may be an allow.
            let comment = line.rfind(" #").filter(|&at| at > magic.start() && !line.contains('\n'));
            masks.push((at + magic.start()..at + comment.unwrap_or(line.len()), "_"));
            at += line.len() + 1;
            continue;
        }
        at += statement_len(&text.as_bytes()[at..]);
    }
    masks
}

/// The magic that starts `line` or its value, with its options, if Python follows that it measures.
fn timed(line: &str) -> Option<Span> {
    let found = regex!(
        r#"\A(?:[\w.,*()\[\] ]+=\s*)?(%%?(?:time|timeit|prun|memit)(?: +-[nrp] ?\d+| +-[lsvDT] +\S+| +-[oqct])* +)([\w(\[{"']\w*)"#
    )
    .captures(line)?;
    let is_compound = matches!(&found[2], "for" | "while" | "with" | "if");
    found.get(1).filter(|_| !is_compound).map(|lead| lead.range())
}

/// The Python in `part` that had to be masked along with its magic.
pub(super) fn unread(text: &str, part: &Part) -> impl Iterator<Item = (Language, Span)> {
    let runs_code = |span: &&Span| {
        regex!(r"\A%(?:time|timeit|[lm]?prun|memit|debug)\s.*[(:]").is_match(&text[(*span).clone()])
    };
    let masked = part.masks.iter().map(|mask| &mask.0);
    masked.filter(runs_code).map(|span| (Language::Python, span.clone()))
}

/// Through the line end that is in no string and no bracket, since `%` and `!=` may start a line there.
fn statement_len(code: &[u8]) -> usize {
    let (mut at, mut depth, mut quote) = (0, 0_usize, None::<&[u8]>);
    while let Some(rest) = code.get(at..).filter(|rest| !rest.is_empty()) {
        at += 1;
        match (rest[0], quote) {
            (b'\\', _) => at += 1,
            (b'\n', None | Some([_])) if depth == 0 => break,
            (b'\n', Some([_])) => quote = None,
            (_, Some(open)) if rest.starts_with(open) => (at, quote) = (at + open.len() - 1, None),
            (_, Some(_)) => {}
            (b'"' | b'\'', _) => {
                let len = if rest.starts_with(&[rest[0]; 3]) { 3 } else { 1 };
                (at, quote) = (at + len - 1, Some(&rest[..len]));
            }
            (b'#', _) => at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()) - 1,
            (b'(' | b'[' | b'{', _) => depth += 1,
            (b')' | b']' | b'}', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    at
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_not_python_is_masked() {
        for (cell, expected) in [
            ("!ls 'a\nif a:\n    %cd b\n", &["!ls 'a", "%cd b"][..]),
            ("a, b = !ls \\\n  c\nd = %env E  # f", &["!ls \\\n  c", "%env E "]),
            ("len?\n??len\npip install a", &["len?", "??len", "pip install a"]),
            (
                "%timeit -n 5 f(\n%a)\n%time for a in b: c",
                &["%timeit -n 5 ", "%time for a in b: c"],
            ),
            ("a = (b\n% c\n!= d)\ne = '''\n!f\n'''\ng != h\ni %= j\n# why?\nls = 1", &[]),
        ] {
            let masks = super::masks(cell, &(0..cell.len()));
            let masked: Vec<_> = masks.into_iter().map(|(span, _)| &cell[span]).collect();
            assert_eq!(masked, expected);
        }
    }
}
