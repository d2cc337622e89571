//! Small programs, and patterns drawn from the same templates.
//!
//! A template is tokens between spaces. `E`, `S`, `A` and `I` stand for an expression, a statement,
//! arguments and a name; `⏎` starts a line, and `→` and `←` indent and outdent.

use fastrand::Rng;

use super::pick;

/// Some are parts of others, or differ only in case, to try word boundaries.
pub(super) const NAMES: &[&str] =
    &["foo", "Foo", "foobar", "bar", "log", "x", "_foo", "föo", "kiss"];

pub(crate) struct Language {
    pub(crate) name: &'static str,
    pub(crate) extension: &'static str,
    expressions: &'static [&'static str],
    statements: &'static [&'static str],
    file: &'static str,
    pub(super) kinds: &'static str,
}

const COMMON: &[&str] =
    &["I ( A )", "I . I ( A )", "I . I", "E . I ( )", "E + E", "E == E", "( E )", "I [ E ]"];
const LEAVES: &[&str] = &["I", "I", "I", "1", "\"foo\"", "\"foo\\nbar\"", "\"\""];
const SCRIPT: Language = Language {
    name: "javascript",
    extension: "js",
    expressions: &["new I ( A )", "await E", "I ?. I", "`foo${ E }`", "( I ) => E", "'foo'", "! E"],
    statements: &[
        "E ;",
        "E ;",
        "const I = E ;",
        "var I = E ;",
        "if ( E ) { S }",
        "try { S } catch ( I ) { }",
        "throw E ;",
        "debugger ;",
        "async function I ( I ) { S }",
    ],
    file: "S ⏎ S ⏎ S ⏎ S",
    kinds: "call_expression identifier string comment debugger_statement try_statement \
            catch_clause await_expression arguments new_expression variable_declaration",
};
const TYPESCRIPT: Language = Language {
    name: "typescript",
    extension: "ts",
    expressions: &["E as any", "E as I", "I !", "I < I > ( A )", "new I ( A )", "await E"],
    kinds: "call_expression as_expression non_null_expression predefined_type type_identifier \
            identifier comment catch_clause throw_statement",
    ..SCRIPT
};

pub(crate) const LANGUAGES: &[Language] = &[
    SCRIPT,
    TYPESCRIPT,
    Language {
        name: "tsx",
        extension: "tsx",
        expressions: &["< foo I = { E } />", "<foo> I { E } </foo>", "E as any"],
        kinds: "jsx_element jsx_attribute jsx_text jsx_self_closing_element identifier",
        ..TYPESCRIPT
    },
    Language {
        name: "python",
        extension: "py",
        expressions: &["not E", "I is not E", "I not in E", "[ A ]", "f\"foo{x}\"", "lambda : E"],
        statements: &[
            "E",
            "I = E",
            "print ( A )",
            "assert E",
            "raise E",
            "pass",
            "from I import *",
            "if E : → S ←",
            "try : → S ← ⏎ except : → S ←",
            "def I ( I = E ) : → S ←",
        ],
        file: "S ⏎ S ⏎ S ⏎ S",
        kinds: "call identifier string comment except_clause pass_statement assert_statement \
                wildcard_import default_parameter not_operator comparison_operator",
    },
    Language {
        name: "rust",
        extension: "rs",
        expressions: &["I ! ( A )", "I :: I ( A )", "E ?", "& E", "unsafe { E }", "r\"foo\""],
        statements: &["E ;", "E ;", "let I = E ;", "let mut I = E ;", "if I { S }", "loop { S }"],
        file: "fn f ( ) { S ⏎ S ⏎ S ⏎ S }",
        kinds: "call_expression macro_invocation unsafe_block try_expression identifier \
                block_comment line_comment mutable_specifier loop_expression let_declaration",
    },
    Language {
        name: "go",
        extension: "go",
        expressions: &["nil", "& I", "func ( ) { S }", "`foo`", "E != nil"],
        statements: &["I ( A )", "I . I ( A )", "I := E", "defer I ( A )", "go I ( )", "return E"],
        file: "package p ⏎ func f ( ) { ⏎ S ⏎ S ⏎ S ⏎ S ⏎ }",
        kinds: "call_expression defer_statement go_statement nil identifier func_literal comment \
                short_var_declaration raw_string_literal",
    },
];

impl Language {
    /// Code with comments and line breaks between its tokens; now and then a token is missing.
    pub(crate) fn program(&self, rng: &mut Rng) -> String {
        let mut tokens = self.expand(self.file, 3, false, rng);
        if rng.u8(..8) == 0 {
            tokens.remove(rng.usize(..tokens.len()));
        }
        self.join(&tokens, true, rng) + "\n"
    }

    /// Code that few rules need, and enough of it to make a file worth skimming.
    pub(crate) fn filler(&self) -> String {
        let body = format!("\"{}\";", "0".repeat(800));
        match self.name {
            "python" => format!("{body}\n"),
            "rust" => format!("fn g() {{ {body} }}\n"),
            "go" => format!("func g() {{ {body} }}\n"),
            _ => format!("function g() {{ {body} }}\n"),
        }
    }

    pub(super) fn pattern(&self, rng: &mut Rng) -> String {
        let start = if rng.u8(..4) == 0 { self.statements } else { self.any_expressions(rng) };
        let tokens = self.expand(pick(rng, start), 0, true, rng);
        self.join(&tokens, rng.u8(..12) == 0, rng)
    }

    fn any_expressions(&self, rng: &mut Rng) -> &'static [&'static str] {
        pick(rng, &[COMMON, self.expressions])
    }

    fn expand(
        &self,
        template: &'static str,
        depth: u8,
        holes: bool,
        rng: &mut Rng,
    ) -> Vec<&'static str> {
        let mut tokens = Vec::new();
        for token in template.split(' ') {
            let choices = match token {
                "A" | "S" if holes && rng.u8(..3) > 0 => &["$$$", "$$$REST", "$C"][..],
                "E" | "I" if holes && rng.bool() => &["$A", "$B", "$_"],
                "I" => NAMES,
                "A" => &["", "E", "E", "E , E"],
                "E" if depth == 0 || rng.u8(..3) == 0 => LEAVES,
                "E" => self.any_expressions(rng),
                "S" if depth == 0 => &self.statements[..2],
                "S" => self.statements,
                _ => {
                    tokens.extend((!token.is_empty()).then_some(token));
                    continue;
                }
            };
            tokens.extend(self.expand(pick(rng, choices), depth.saturating_sub(1), holes, rng));
        }
        tokens
    }

    fn join(&self, tokens: &[&str], has_noise: bool, rng: &mut Rng) -> String {
        let (mut text, mut indent, mut brackets) = (String::new(), 0_usize, 0);
        let is_word = |c: char| c.is_alphanumeric() || "_$\"".contains(c);
        for &token in tokens {
            match token {
                "←" => indent = indent.saturating_sub(1),
                "→" | "⏎" => {
                    indent += usize::from(token == "→");
                    text += &format!("\n{}", "  ".repeat(indent));
                }
                _ => {
                    if text.ends_with(|c: char| !c.is_whitespace()) {
                        let may_touch = !(text.ends_with(is_word) && token.starts_with(is_word));
                        text += match rng.u8(..10) {
                            0..=1 if has_noise => pick(rng, self.noise(&text, brackets > 0)),
                            2..=7 if has_noise && may_touch => "",
                            _ => " ",
                        };
                    }
                    brackets += i32::from(matches!(token, "(" | "["))
                        - i32::from(matches!(token, ")" | "]"));
                    text += token;
                }
            }
        }
        text
    }

    /// What may stand between two tokens, besides a space.
    fn noise(&self, before: &str, in_brackets: bool) -> &'static [&'static str] {
        match self.name {
            "python" if in_brackets => &["\n", " # foo(\n ", "\t"],
            "python" => &[" \\\n ", "\t"],
            "go" if !before.ends_with(['(', ',', '.', '+', '=']) => &[" /* bar. */ ", "\t"],
            _ => &["\n", "\r\n  ", " /* bar. */ ", "/**/", " // foo(\n"],
        }
    }
}
