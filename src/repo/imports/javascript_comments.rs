//! The imports of types that the TypeScript compiler reads in comments.

use lazy_regex::{regex, regex_captures};

use super::model::{Usage, Written};
use crate::source::Span;

/// `/// <reference path="a" />` or `types="a"`, which counts only above all code.
pub(super) fn reference(comment: &str, span: Span) -> Option<Written> {
    let (_, key, name) = regex_captures!(
        r#"^///\s*<reference\s(?:[^>]*?\s)??(path|types)\s*=\s*["']([^"']+)["']"#,
        comment
    )?;
    let is_bare_path = key == "path" && !["./", "../", "/"].iter().any(|at| name.starts_with(at));
    Some(of_types(&format!("{}{name}", if is_bare_path { "./" } else { "" }), span))
}

/// `@import … from "a"`, and `import("a")` in the type of a tag. `offset` is the comment's.
pub(super) fn jsdoc(comment: &str, offset: usize) -> Vec<Written> {
    let tag = regex!(
        r#"(?x) (?-u:[\s*])
        (?: ( @import (?-u:\b) [^@"']*? (?-u:\b) from (?-u:[\s*])* ["'] ([^"'\n]+) ["'] )
          | @ (?: type | typedef | param | arg | argument | returns? | prop | property | template
                | satisfies | extends | augments | implements | throws | this | enum | yields? )
            (?-u:[\s*])* \{ )"#
    );
    let call = regex!(r#"(?-u:\b)import\s*\(\s*["']([^"'\n]+)["']\s*\)?"#);
    let (mut imports, mut at) = (Vec::new(), 0);
    while let Some(found) = tag.captures_at(comment, at).filter(|_| comment.starts_with("/**")) {
        at = found.get(0).map_or(comment.len(), |whole| whole.end());
        if let Some((whole, name)) = found.get(1).zip(found.get(2)) {
            imports.push(of_types(name.as_str(), offset + whole.start()..offset + whole.end()));
            continue;
        }
        let (start, mut depth) = (at, 1);
        let closing = comment[start..].find(|c: char| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        });
        at = closing.map_or(comment.len(), |closing| start + closing);
        imports.extend(call.captures_iter(&comment[start..at]).filter_map(|found| {
            let (whole, start) = (found.get(0)?, offset + start);
            Some(of_types(found.get(1)?.as_str(), start + whole.start()..start + whole.end()))
        }));
    }
    imports
}

fn of_types(name: &str, span: Span) -> Written {
    let mut written = Written::new(name, span);
    written.site.usage.push(Usage::Types);
    written
}
