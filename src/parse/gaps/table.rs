//! The gaps that always show as a syntax error, each as a regex. Only a file with an error is searched.

use std::sync::OnceLock;

use ast_grep_language::SupportLang::{
    self as Language, Go, JavaScript, Python, Rust, Tsx, TypeScript,
};
use regex::bytes::{Regex, RegexBuilder};

use super::mask::Mask::{self, Blank, Fill, Insert};
use super::mask::Site;

struct Gap {
    languages: &'static [Language],
    /// Each group is masked. A space stands for any white space, and `\x20` for a space.
    regex: &'static str,
    /// One for each group that takes part in a match.
    masks: &'static [Mask],
    lands_in: &'static [&'static str],
}

const TYPED: &[Language] = &[TypeScript, Tsx];
const SCRIPTS: &[Language] = &[JavaScript, TypeScript, Tsx];
/// Makes a name of a keyword.
const NAME: Mask = Fill(b'_');
const NAMES: &[&str] = &[
    "identifier",
    "property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
];

const GAPS: &[Gap] = &[
    // `<a href="?a&b">Q&A</a>`. Where it is an operator after all, `|` parses as well.
    Gap {
        languages: &[JavaScript, Tsx],
        regex: r"(&+)(?:[^&\w#]|#?\w*[^\w;]|#;)",
        masks: &[Fill(b'|')],
        lands_in: &["jsx_text", "string_fragment"],
    },
    // An escape in a template that is a type.
    Gap {
        languages: TYPED,
        regex: r"(\\[!-~])",
        masks: &[Fill(b'_')],
        lands_in: &["template_literal_type"],
    },
    // `export type * from "a"`, as `export type {_} from "a"`.
    Gap {
        languages: TYPED,
        regex: r"\bexport +type *()(\*)(?: *as +[\w$]+)?() *from\b",
        masks: &[Insert("{"), NAME, Insert("}")],
        lands_in: &["export_clause"],
    },
    // `export { a } from "b" with { type: "json" }`
    Gap {
        languages: SCRIPTS,
        regex: r#"\bexport\b[^;"']*\bfrom *["'][^"'\n]*["'] *((?:with|assert) *\{[^{}]*\})"#,
        masks: &[Blank],
        lands_in: &["export_statement", "program"],
    },
    // `import a from "b" assert { type: "json" }`
    Gap {
        languages: &[JavaScript],
        regex: r#"["'][\x20\t]*(assert *\{[^{}]*\})"#,
        masks: &[Blank],
        lands_in: &["import_statement", "program"],
    },
    // `import defer * as a from "b"`
    Gap {
        languages: SCRIPTS,
        regex: r"\bimport +(defer) *\*",
        masks: &[Blank],
        lands_in: &["import_statement"],
    },
    // `export import a = require("b")`
    Gap {
        languages: TYPED,
        regex: r"\b(export) +import +[\w$]+ *= *require *\(",
        masks: &[Blank],
        lands_in: &["program", "statement_block"],
    },
    // `declare module "a" { global {} }`
    Gap {
        languages: TYPED,
        regex: r"(?m)^[\x20\t]+()global *\{",
        masks: &[Insert("declare ")],
        lands_in: &["ambient_declaration"],
    },
    // `export default function (a: A): B;`, which has neither a name nor a body.
    Gap {
        languages: TYPED,
        regex: r"\bexport +default +(?:async +)?function *()[<(]",
        masks: &[Insert(" _")],
        lands_in: &["function_signature"],
    },
    // `export default abstract class {}`
    Gap {
        languages: TYPED,
        regex: r"\bdefault +abstract +class() *(?:[<{]|extends\b|implements\b)",
        masks: &[Insert(" _")],
        lands_in: &["abstract_class_declaration"],
    },
    // `interface A<in T, out U>`
    Gap {
        languages: TYPED,
        regex: r"[<,/] *\b(in +out|in|out) +[\w$]+ *(?:[,>=]|extends\b|/[/*])",
        masks: &[Blank],
        lands_in: &["type_parameters"],
    },
    // A signature after a member without a semicolon: `a: B` and then `<T>(c: T): D`.
    Gap {
        languages: TYPED,
        regex: r#"[\w$>\])}"'`]()(?: *(?://.*|/\*(?:[^*]|\*+[^*/])*\*+/))* *\n *< *(?:const +)?[\w$]+ *(?:[,=]|extends\b|> *\()"#,
        masks: &[Insert(";")],
        lands_in: &["interface_body", "object_type"],
    },
    // `abstract override a: B`, `static accessor a`
    Gap {
        languages: TYPED,
        regex: r"\b(?:abstract|static|override|readonly) +(override|accessor|declare) +[\w$#\[]",
        masks: &[Blank],
        lands_in: &[
            "public_field_definition",
            "abstract_method_signature",
            "method_definition",
            "method_signature",
        ],
    },
    Gap {
        languages: &[JavaScript],
        regex: r"\b(accessor)[\x20\t]+[\w$#\[]",
        masks: &[Blank],
        lands_in: &["class_body", "field_definition"],
    },
    // `for (await using a of b)`
    Gap {
        languages: TYPED,
        regex: r"\( *((?:await +)?using) +[\w$]+ +of\b",
        masks: &[Blank],
        lands_in: &["for_in_statement"],
    },
    // Keywords as names: `abstract: true`, `using(a)`, `i < unique.length`.
    Gap {
        languages: SCRIPTS,
        regex: r"\b(abstract|accessor|asserts|using|unique|keyof|infer|readonly)(?:[?!]?[:.,;)\]]| *[=}]|\(\))",
        masks: &[NAME],
        lands_in: NAMES,
    },
    Gap {
        languages: SCRIPTS,
        regex: r"\b(abstract|accessor|using|unique)[(<\[]",
        masks: &[NAME],
        lands_in: NAMES,
    },
    // `[symbol: string]`, `(unknown: A) => B`
    Gap {
        languages: TYPED,
        regex: r"[\[(,] *(?:\.\.\.)?(any|boolean|never|new|number|object|string|symbol|unknown)\??:",
        masks: &[NAME],
        lands_in: NAMES,
    },
    // `export { type }`
    Gap {
        languages: TYPED,
        regex: r"[{,] *(type)(?: +as +[\w$]+)? *[,}]",
        masks: &[NAME],
        lands_in: NAMES,
    },
    // No semicolon is inserted before what starts like the operator: `in: A`, `in_use = 1`.
    Gap {
        languages: SCRIPTS,
        regex: r"\n *(in|instanceof)(?:[\d_$]|\??:)",
        masks: &[NAME],
        lands_in: NAMES,
    },
    // Reserved words in JSX: `<label class="a" for="b">`, `<this.A>`, `<a.default>`, `<var>`.
    Gap {
        languages: &[JavaScript],
        regex: r#"\s(?:(class|for|in|default|case|do|if|else|switch|with|new|delete|import|export|function|return|this|var|const)=["'{]|(default)(?: */?>| +[\w{]))"#,
        masks: &[NAME],
        lands_in: NAMES,
    },
    Gap {
        languages: &[JavaScript],
        regex: r"(?:[^\w)\]]<|</)(?:[\w$]+\.)*(this|default|var|switch)[\s./>]",
        masks: &[NAME],
        lands_in: NAMES,
    },
    // `export { a as class }`
    Gap {
        languages: &[JavaScript],
        regex: r"\bas +(catch|class|const|delete|enum|false|finally|for|function|if|import|in|instanceof|new|null|return|switch|throw|true|try|typeof|void|while|with) *[,}]",
        masks: &[NAME],
        lands_in: NAMES,
    },
    // Macros that are called as a type or a keyword is: `str![..]`, `try!(..)`.
    Gap {
        languages: &[Rust],
        regex: r"\b(str|bool|char|try|[iu](?:8|16|32|64|128|size)|f32|f64)! *[(\[{]",
        masks: &[NAME],
        lands_in: &["identifier"],
    },
    // Tokens that only macros take: `~`, and a `$` that starts nothing.
    Gap {
        languages: &[Rust],
        regex: r"(~)",
        masks: &[Fill(b'!')],
        lands_in: &[
            "token_tree",
            "token_tree_pattern",
            "token_repetition",
            "token_repetition_pattern",
        ],
    },
    Gap {
        languages: &[Rust],
        regex: r"(\$+) *[^\w($\s]",
        masks: &[Fill(b'#')],
        lands_in: &[
            "token_tree",
            "token_tree_pattern",
            "token_repetition",
            "token_repetition_pattern",
        ],
    },
    // `unsafe extern "C" { safe fn a(); unsafe static B: u8; }`
    Gap {
        languages: &[Rust],
        regex: r"\b(safe) +(?:fn|static)\b",
        masks: &[Blank],
        lands_in: &["declaration_list", "function_signature_item", "static_item"],
    },
    Gap {
        languages: &[Rust],
        regex: r"\b(unsafe) +static\b",
        masks: &[Blank],
        lands_in: &["declaration_list", "static_item"],
    },
    // `impl async Fn()`
    Gap {
        languages: &[Rust],
        regex: r"\b(async) +Fn(?:Mut|Once)? *\(",
        masks: &[Blank],
        lands_in: &["abstract_type", "trait_bounds", "bounded_type"],
    },
    // Attributes on the fields of a pattern, a closure's parameters, and some expressions.
    Gap {
        languages: &[Rust],
        regex: r#"[{,|=] *(?://.* *)*((?:#\[(?:[^\[\]"]|"[^"]*")*\] *)+)(?:ref +|mut +)*\w+ *[,:}|;(.]"#,
        masks: &[Blank],
        lands_in: &["struct_pattern", "closure_parameters", "tuple_expression", "let_declaration"],
    },
    // `struct A<T> where T: B;`, as `struct A<T>() where T: B;`.
    Gap {
        languages: &[Rust],
        regex: r"\bstruct +\w+ *(?:<[^;{}()]*?>)?() *where\b[^;{}]*;",
        masks: &[Insert("()")],
        lands_in: &["ordered_field_declaration_list"],
    },
    // `where (): A`
    Gap {
        languages: &[Rust],
        regex: r"(?:\bwhere|,) *(\(\)) *:",
        masks: &[NAME],
        lands_in: &["type_identifier"],
    },
    // `Box<dyn 'a + B>`
    Gap {
        languages: &[Rust],
        regex: r"\b(?:dyn|impl) +('\w+ *\+)",
        masks: &[Blank],
        lands_in: &["dynamic_type", "abstract_type"],
    },
    // `A<-1>`
    Gap {
        languages: &[Rust],
        regex: r"[<,] *(-)\d\w* *[,>]",
        masks: &[Blank],
        lands_in: &["type_arguments"],
    },
    // The manifest at the top of a Cargo script.
    Gap {
        languages: &[Rust],
        regex: r"\A(?:#!.*\n)? *(---(?s:.)*?\n-{3,})",
        masks: &[Blank],
        lands_in: &["source_file"],
    },
    // `class A[T = int]`, as `class A[T | int]`.
    Gap {
        languages: &[Python],
        regex: r"\b(?:class|def|type) +\w+\[(?:[^=\[\]]|\[[^\[\]]*\])*(=)(?:(?:[^=\[\]]|\[[^\[\]]*\])*(=))?(?:(?:[^=\[\]]|\[[^\[\]]*\])*(=))?",
        masks: &[Fill(b'|'); 3],
        lands_in: &["binary_operator", "union_type"],
    },
    // `new(a + 1)`
    Gap {
        languages: &[Go],
        regex: r#"\b(new)\((?:["\d]|[\w.]+ *[-+*/(])"#,
        masks: &[NAME],
        lands_in: &["identifier"],
    },
];

pub(super) fn sites(language: Language, text: &[u8]) -> Vec<Site> {
    static REGEXES: [OnceLock<Option<Regex>>; GAPS.len()] = [const { OnceLock::new() }; GAPS.len()];
    let mut sites = Vec::new();
    for (gap, regex) in GAPS.iter().zip(&REGEXES).filter(|row| row.0.languages.contains(&language))
    {
        let compile =
            || RegexBuilder::new(&gap.regex.replace(' ', r"\s")).unicode(false).build().ok();
        let Some(regex) = regex.get_or_init(compile) else { continue };
        let mut from = 0;
        while let Some(found) = regex.captures_at(text, from) {
            // The mark that ends one gap may start the next, as in `<in A, in B>`.
            let whole = found.get_match();
            from = (whole.end() - 1).max(whole.start() + 1);
            let spans = found.iter().skip(1).flatten().map(|group| group.range());
            let masks = spans.zip(gap.masks.iter().copied()).collect();
            sites.push(Site { masks, lands_in: gap.lands_in });
        }
    }
    sites
}
