//! The shorthand that guidance uses inside a code span.

use lazy_regex::{regex, regex_captures, regex_is_match, regex_replace};

use crate::source::words;

/// The names that one span stands for, as in `console.log/warn` and `unwrap()/expect()`.
pub(super) fn alternatives(written: &str) -> Vec<String> {
    let parts: Vec<_> = regex!(r" ?/ ?").split(written).collect();
    if parts.iter().all(|part| regex_is_match!(r"^[\w.:]+(?:!|!?\(\))$", part)) {
        return parts.into_iter().map(str::to_owned).collect();
    }
    match regex_captures!(r"^(\w+)\.(\w+(?:/\w+)+|\{\w+(?:, ?\w+)+\})$", written) {
        // A Go package starts with a domain.
        Some((_, owner, members))
            if !regex_is_match!(r"^(?:[a-z]{2}|com|org|net|dev|land|tools)/", members) =>
        {
            regex!(r"\w+").find_iter(members).map(|it| format!("{owner}.{}", it.as_str())).collect()
        }
        _ => vec![written.to_owned()],
    }
}

/// The name without what stands for anything: dots, a word such as `foo`, or what it shares with
/// the code to use `instead`, as in "`X | None` instead of `Optional[X]`".
pub(super) fn without_placeholders(written: &str, instead: &[String]) -> String {
    let written =
        regex_replace!(r"^await (import\()|(env)\.(?:X+|FOO|VAR|KEY|NAME)$", written, "$1$2");
    let parts = regex_captures!(r#"^([\w.:! ]+)([(\[])['"]?([\w,./… ]+)['"]?[)\]]$"#, &written);
    let Some((_, head, bracket, inner)) = parts else { return written.into_owned() };
    let is_shared = |good: &String| inner.split(',').all(|word| words::has_word(good, word.trim()));
    let is_anything = regex_is_match!(r"(?i-u)\.\.$|\bfoo\b|^(?:\./)?x+$", inner) || inner == "…";
    match (is_anything || instead.iter().any(is_shared), bracket) {
        (false, _) => written.into_owned(),
        (true, "(") => format!("{head}()"),
        (true, _) => head.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_span_stands_for() {
        for (written, expected) in [
            ("console.log/warn", "console.log console.warn"),
            ("console.{log, warn}", "console.log console.warn"),
            (".unwrap()/.expect()", ".unwrap() .expect()"),
            ("golang.org/x", "golang.org/x"),
            ("io/ioutil", "io/ioutil"),
            ("await import('./foo.js')", "import()"),
            ("import('lodash')", "import('lodash')"),
            ("os.environ[\"X\"]", "os.environ"),
            ("process.env.X", "process.env"),
            ("sleep(0.5)", "sleep(0.5)"),
            ("a(..)", "a()"),
        ] {
            let all = alternatives(written);
            let all: Vec<_> = all.iter().map(|name| without_placeholders(name, &[])).collect();
            assert_eq!(all.join(" "), expected, "{written}");
        }
    }
}
