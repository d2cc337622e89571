//! Reads a pattern or a regex as the code that it spells out, in any language.

use lazy_regex::{regex, regex_is_match};
use regex_syntax::ast::{self, Ast, ClassPerlKind, RepetitionKind};

use crate::source::Span;

/// Stands for whatever a regex leaves open.
pub(super) const ANY: char = '\u{fffc}';
/// Joins the words of an alternation, which are read as one name.
pub(super) const OR: char = '\u{fffb}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// With its quotes.
    String,
    /// A name or a literal that is partly left open.
    Partial,
    /// A metavariable, or a wildcard.
    Any,
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// As the code would have it.
    pub(super) text: String,
    /// In the pattern or the regex.
    pub(super) span: Span,
}

#[derive(Default)]
pub(super) struct Spelling {
    pub(super) code: String,
    /// For each byte of `code`, what spells it.
    origins: Vec<Span>,
}

impl Spelling {
    pub(super) fn of_pattern(pattern: &str) -> Self {
        let origins = (0..pattern.len()).map(|at| at..at + 1).collect();
        Self { code: pattern.to_owned(), origins }
    }

    pub(super) fn of_regex(regex: &str) -> Self {
        let mut spelling = Self::default();
        match &ast::parse::Parser::new().parse(regex) {
            Ok(Ast::Alternation(branches)) => {
                for branch in &branches.asts {
                    spelling.read(branch, regex);
                    spelling.push(";", &(regex.len()..regex.len()));
                }
            }
            Ok(ast) => spelling.read(ast, regex),
            Err(_) => {}
        }
        spelling
    }

    /// What spells `part` of the code, which is not empty.
    pub(super) fn origin(&self, part: &Span) -> Span {
        self.origins[part.start].start..self.origins[part.end - 1].end
    }

    fn push(&mut self, text: &str, origin: &Span) {
        self.code.push_str(text);
        self.origins.resize(self.code.len(), origin.clone());
    }

    fn read(&mut self, ast: &Ast, regex: &str) {
        let origin = ast.span().start.offset..ast.span().end.offset;
        let inner = |ast: &Ast| {
            let mut inner = Self::default();
            inner.read(ast, regex);
            inner.code
        };
        let written = &regex[origin.clone()];
        let text = match ast {
            Ast::Empty(_) | Ast::Flags(_) | Ast::Assertion(_) => return,
            Ast::Concat(parts) => return parts.asts.iter().for_each(|it| self.read(it, regex)),
            Ast::Group(group) => return self.read(&group.ast, regex),
            Ast::Literal(literal) => literal.c.to_string(),
            // People forget to escape it.
            Ast::Dot(_) => ".".to_owned(),
            Ast::ClassPerl(class) if class.kind == ClassPerlKind::Space && !class.negated => {
                " ".to_owned()
            }
            Ast::ClassBracketed(_) if regex_is_match!(r#"^\[[\\"'`]+\]$"#, written) => {
                "\"".to_owned()
            }
            Ast::ClassBracketed(_) if regex_is_match!(r"^\[(?: |\\[tsrn])+\]$", written) => {
                " ".to_owned()
            }
            Ast::Repetition(repetition) => match (inner(&repetition.ast), &*repetition.ast) {
                (text, _) if text.trim().is_empty() => text,
                (text, Ast::Literal(_)) if repetition.op.kind == RepetitionKind::ZeroOrOne => text,
                (_, Ast::Dot(_)) => format!(" {ANY} "),
                _ => ANY.to_string(),
            },
            Ast::Alternation(branches) => {
                let words: Vec<_> = branches.asts.iter().map(inner).collect();
                match words.iter().all(|word| regex_is_match!(r"^\w+$", word)) {
                    true => words.join(&OR.to_string()),
                    false => ANY.to_string(),
                }
            }
            _ => ANY.to_string(),
        };
        self.push(&text, &origin);
    }

    pub(super) fn tokens(&self) -> Vec<Token> {
        // A regex may end in the middle of a string.
        let token = regex!(
            r#"(?x)
            (?<string> (?:\b[fFrRbu]{1,2})? (?: "(?:[^"\\]|\\.)*(?:"|$) | `[^`]*` )
                | (?:\b[fFrRbu]{1,2}|\B) '(?:[^'\\]|\\.)*' )
            | (?<number> [0-9][\w\u{fffc}\u{fffb}]* (?:\.[0-9]+)* )
            | (?<name> [\w$\u{fffc}\u{fffb}]+ )
            | :: | -> | => | := | [=!]==? | \?\. | \.\.\.? | [-+*<>]= | \S"#
        );
        let read = |found: regex::Captures<'_>| {
            let (text, is) = (&found[0], |group| found.name(group).is_some());
            let kind = if regex_is_match!(r"^(?:\$+[A-Z0-9_]*|\u{fffc}+)$", text) {
                Kind::Any
            } else if text.contains(ANY) || is("string") && regex_is_match!(r"\$[A-Z_$]", text) {
                Kind::Partial
            } else if is("string") {
                Kind::String
            } else if is("number") {
                Kind::Number
            } else if is("name") {
                Kind::Name
            } else {
                Kind::Mark
            };
            Token { kind, text: text.to_owned(), span: self.origin(&found.get_match().range()) }
        };
        token.captures_iter(&self.code).map(read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regex_spells_the_tokens_of_its_code() {
        for (regex, expected) in [
            (r"\bround\(\s*total, 2\)", vec!["round", r"\(", "total", ",", "2", r"\)"]),
            (r#"f\(["']a b["']"#, vec!["f", r"\(", r#"["']a b["']"#]),
            (r#"log\("cut off"#, vec!["log", r"\(", r#""cut off"#]),
            (r"(a|b)\.\w+ é", vec!["a|b", r"\.", r"\w+", "é"]),
            ("(", vec![]),
        ] {
            let tokens = Spelling::of_regex(regex).tokens();
            let written: Vec<_> = tokens.iter().map(|token| &regex[token.span.clone()]).collect();
            assert_eq!(written, expected);
        }
    }

    #[test]
    fn the_kinds_of_a_patterns_tokens() {
        use Kind::{Any, Mark, Name, Number, Partial, String};
        let tokens = Spelling::of_pattern(r#"$A.f(1.5 f"x" "$B" $php)"#).tokens();
        let kinds: Vec<_> = tokens.iter().map(|token| token.kind).collect();
        assert_eq!(kinds, [Any, Mark, Name, Mark, Number, String, Partial, Name, Mark]);
    }
}
