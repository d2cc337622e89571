//! The import statements of JavaScript and TypeScript, as modules and in CommonJS.

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use super::code::{Code, children, holds, is_comment};
use super::context::Refusable;
use super::javascript_order::{first_run, semicolons};
use super::javascript_spelling::{self as spelling, is_common_js, is_relative, is_typescript};
use super::language::{Import, Language, Place, Statement, end_of_prologue};
use super::list::{List, exploded, fits};
use super::order::{Key, Order, caseless};
use super::statements::declaration_of;
use crate::finding::Need;
use crate::parse::embedded::Host;
use crate::parse::grammar;
use crate::repo::imports::{Binding, BindingKind, FileId};
use crate::source::{Span, path};

const FORMATTER_SETTINGS: &[&str] = &[
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.toml",
    ".prettierrc.js",
    ".prettierrc.cjs",
    ".prettierrc.mjs",
    "prettier.config.js",
    "prettier.config.cjs",
    "prettier.config.mjs",
    ".oxfmtrc.json",
    "biome.json",
    "biome.jsonc",
    "deno.json",
    "package.json",
];
/// By name, by name in ASCII, and with the types last.
const NAME_ORDERS: [Order<str>; 3] = [
    |a, b| caseless(without_type(a), without_type(b)),
    |a, b| without_type(a).cmp(without_type(b)),
    |a, b| a.starts_with("type ").cmp(&b.starts_with("type ")).then_with(|| caseless(a, b)),
];

pub(super) struct JavaScript;

impl Language for JavaScript {
    fn import(&self, code: &Code<'_>, need: &Need, home: Vec<FileId>) -> Refusable<Option<Import>> {
        spelling::import(code, need, home).map(Some)
    }

    fn place(&self, code: &Code<'_>, site: usize) -> Refusable<Place> {
        let scope = match code.host {
            None => 0..code.text.len(),
            Some(Host::Html) => {
                return Err("imports are not added to the scripts of a page".to_owned());
            }
            Some(_) => {
                let script = code.trees.script_around(site);
                script.ok_or(
                    "it stands in the template, and imports are added only for code in a script",
                )?
            }
        };
        let is_prologue = |node: Node<'_>| {
            node.kind() == "hash_bang_line"
                || node.kind() == "expression_statement"
                    && node.named_child(0).is_some_and(|first| first.kind() == "string")
        };
        let first = scope.end - code.text[scope.clone()].trim_start().len();
        Ok(Place {
            scope: scope.start,
            after: end_of_prologue(code, code.root(site), scope, is_prologue),
            before: is_common_js(code)
                .then(|| first_run(code, site).map_or(site, |it| it.min(site))),
            indent: if code.host.is_some() { code.source.indentation(first) } else { "" }
                .to_owned(),
            ..Place::default()
        })
    }

    fn spell(&self, code: &Code<'_>, need: &Need, import: &Import, _: &Place) -> Refusable<String> {
        spelling::module(code, need, import)
    }

    fn serves(
        &self,
        code: &Code<'_>,
        binding: &Binding,
        import: &Import,
        site: usize,
    ) -> Refusable<()> {
        let (name, start) = (&import.local, binding.statement.start);
        let at =
            binding.imported.as_ref().or(binding.local.as_ref()).map_or(start, |it| it.span.start);
        let is_type = is_type_only(&code.text[start..]) || code.text[..at].ends_with("type ");
        if is_type && !import.is_type {
            return Err(format!("the file imports `{name}` only as a type"));
        }
        let is_hoisted = code.text[start..].starts_with("import ");

        let is_late = || {
            let is_local =
                code.around(start..start + 1).iter().any(|it| it.kind() == "statement_block");
            let is_nested = || {
                let inner = code.around(site..site + 1);
                let mut inner = inner.iter().take_while(|it| !it.byte_range().contains(&start));
                inner.any(|it| regex_is_match!("function|method", it.kind()))
            };
            match is_local {
                true => start > site && !is_nested(),
                false => first_run(code, site).is_some_and(|first| first < start),
            }
        };
        if !is_hoisted && is_late() {
            return Err(format!("the file requires `{name}` only further down"));
        }
        Ok(())
    }

    fn statement<'a>(&self, _: &Code<'a>, around: &[Node<'a>]) -> Option<Node<'a>> {
        let [inner @ .., statement, _] = around else { return None };
        let is_require = match inner {
            [.., value, declarator] if declarator.kind() == "variable_declarator" => {
                let is_call = |node: &Node<'_>| node.kind() == "call_expression";
                let is_require = statement.kind().ends_with("_declaration")
                    && (is_call(value)
                        || matches!(value.kind(), "member_expression" | "await_expression"))
                    && inner.iter().filter(|node| is_call(node)).count() == 1;
                if children(*statement).iter().filter(|it| !is_comment(**it)).count() > 1 {
                    return is_require.then_some(*declarator);
                }
                is_require
            }
            [call] => {
                call.kind() == "call_expression" && statement.kind() == "expression_statement"
            }
            _ => false,
        };
        (statement.kind() == "import_statement" || is_require).then_some(*statement)
    }

    fn key(&self, code: &Code<'_>, module: &str, text: &str) -> Key {
        let class = match module {
            _ if text.contains("require(") && code.top_kinds.contains_key("import_statement") => {
                Key::APART
            }
            _ if text.contains("await import(") => Key::APART,
            _ if code.family.is_standard(module) => 0,
            _ if is_relative(module) => 3,
            _ if spelling::is_alias(code, module) => 2,
            _ => 1,
        };
        Key::new(class, module, "/", text)
    }

    fn orders(&self, _: &Code<'_>) -> Vec<Order<Key>> {
        vec![
            |a, b| a.class.cmp(&b.class).then_with(|| caseless(&a.module, &b.module)),
            |a, b| caseless(&a.module, &b.module),
            |a, b| a.module.cmp(&b.module),
        ]
    }

    fn parts_classes(&self, _: [u8; 2], groups: usize) -> bool {
        groups > 1
    }

    fn write(&self, code: &Code<'_>, imports: &[&Import], indent: &str) -> String {
        let style = Style::of(code);
        let module = format!("{0}{1}{0}", style.quote, imports[0].module);
        let (mut names, mut whole) = (Vec::new(), None);
        for import in imports {
            match import.kind {
                BindingKind::Named => names.push(import.local.as_str()),
                kind => whole = Some((kind, &import.local)),
            }
        }
        names.sort_by(|a, b| caseless(a, b));
        let (end, keyword) = (style.end, if imports[0].is_type { "import type" } else { "import" });
        let (head, tail) = match (is_common_js(code) && !imports[0].is_type, whole) {
            (true, None) => ("const ".to_owned(), format!(" = require({module}){end}")),
            (true, Some((_, name))) => {
                let head = format!("const {name} = require({module}){end}");
                if names.is_empty() {
                    return head;
                }
                (format!("{head}\n{indent}const "), format!(" = {name}{end}"))
            }
            (false, None) => (format!("{keyword} "), format!(" from {module}{end}")),
            (false, Some((BindingKind::Namespace, name))) => {
                return format!("{keyword} * as {name} from {module}{end}");
            }
            (false, Some((_, name))) if names.is_empty() => {
                return format!("{keyword} {name} from {module}{end}");
            }
            (false, Some((_, name))) => {
                (format!("{keyword} {name}, "), format!(" from {module}{end}"))
            }
        };
        laid_out(code, [&head, &tail], &names, style.padding, indent)
    }

    fn rewrite(
        &self,
        code: &Code<'_>,
        statement: &Statement<'_>,
        removed: &[&Binding],
        added: &[&Import],
    ) -> Option<String> {
        let (node, text) = (statement.node, code.slice(statement.node));
        let is_module = node.kind() == "import_statement";
        let joins = |import: &&Import| {
            import.module == statement.bindings[0].module
                && import.kind == BindingKind::Named
                && import.is_type == is_type_only(text)
                && (is_module || is_common_js(code) && declaration_of(node).is_none())
        };
        if !added.iter().all(joins) {
            return None;
        }
        let clause = std::iter::once(node)
            .chain(children(node))
            .find(|it| matches!(it.kind(), "import_clause" | "variable_declarator"))?;
        let pieces =
            if is_module { children(clause) } else { vec![clause.child_by_field_name("name")?] };
        let goes = |node: &Node<'_>| {
            let mut locals = removed.iter().filter_map(|binding| binding.local.as_ref());
            locals.any(|local| node.byte_range().contains(&local.span.start))
        };
        let (braces, wholes): (Vec<Node<'_>>, Vec<Node<'_>>) = pieces
            .into_iter()
            .partition(|it| matches!(it.kind(), "named_imports" | "object_pattern"));
        let items: Vec<_> =
            braces.iter().flat_map(|it| children(*it)).filter(|it| !is_comment(*it)).collect();
        let wholes: Vec<_> =
            wholes.iter().filter(|it| !goes(it)).map(|it| code.slice(*it)).collect();
        let has_rest = items.iter().any(|item| item.kind() == "rest_pattern");
        let is_plain_require = !is_module && braces.is_empty();
        if has_rest
            || is_plain_require
            || !added.is_empty() && wholes.iter().any(|it| it.starts_with('*'))
        {
            return None;
        }
        let span = if is_module { clause.byte_range() } else { braces.first()?.byte_range() };
        let (start, tail) = (
            &code.text[node.start_byte()..span.start],
            &code.text[span.end..code.own_span(node).end],
        );
        let gone: Vec<_> = (0..items.len()).filter(|&index| goes(&items[index])).collect();
        if added.is_empty() && gone.len() == items.len() {
            return Some(format!("{start}{}{tail}", wholes.join(", ")));
        }
        let head: String = std::iter::once(start.to_owned())
            .chain(wholes.iter().map(|it| format!("{it}, ")))
            .collect();
        let (names, indent) = (
            added.iter().map(|it| it.local.clone()).collect::<Vec<_>>(),
            code.source.indentation(node.start_byte()),
        );
        let Some(braces) = braces.first().filter(|_| !items.is_empty()) else {
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            // TypeScript allows no `import type A, { B }`.
            return (!is_type_only(text))
                .then(|| laid_out(code, [&head, tail], &names, Style::of(code).padding, indent));
        };
        let old = code.slice(*braces);
        let mut list = List::new(old, braces.start_byte(), items.iter().map(Node::byte_range));
        let on_one_line = format!("{head}{{ {} }}{tail}", list.items().join(", "));
        list.edit(&gone, &names, &NAME_ORDERS);
        // A statement that was laid out by its width is laid out anew.
        let is_by_width = old.contains('\n') != fits(indent, &on_one_line, width(code));
        let edited = format!("{head}{}{tail}", list.text);
        let stays_long = old.contains('\n')
            && list.items().len() > 1
            && !fits(
                indent,
                &format!("{head}{{ {} }}{tail}", list.items().join(", ")),
                width(code),
            );
        Some(match is_by_width && !stays_long && !holds(node, is_comment) {
            true => {
                let padding = if old.contains('\n') {
                    Style::of(code).padding
                } else if old.starts_with("{ ") {
                    " "
                } else {
                    ""
                };
                laid_out(code, [&head, tail], &list.items(), padding, indent)
            }
            false => edited,
        })
    }

    fn is_hinted(&self, code: &Code<'_>, name: &str, at: usize) -> bool {
        if code.host.is_some()
            && (code.trees.script_around(at).is_none() || code.text[..at].ends_with('$'))
        {
            return true;
        }
        let node = code.around(at..at + name.len())[0];
        let (comment, before) = (code.slice(node), &code.text[code.line_start(at)..at]);
        // A type in JSDoc, a link, or the factory of a `@jsx` pragma.
        is_comment(node)
            && comment.starts_with("/*")
            && regex_is_match!(r"\{[^}]*\z|@(jsx\w*|see|extends|implements)\s", before)
    }

    fn keeps(&self, code: &Code<'_>, statement: &Statement<'_>, binding: &Binding) -> bool {
        let name = binding.local.as_ref().map_or("", |local| &local.text);
        let option = |key| code.context.repo.compiler_option(code.path, key);
        let is_factory = || {
            let factories = ["jsxFactory", "jsxFragmentFactory"].into_iter().filter_map(option);
            let is_automatic = option("jsx").is_some_and(|mode| mode.starts_with("react-jsx"))
                && !code.text.contains("@jsxRuntime classic");
            !is_automatic
                && (["React", "h", "Fragment"].contains(&name)
                    || factories.into_iter().any(|it| it.split('.').next() == Some(name)))
        };
        let has_jsx =
            || holds(code.root(binding.statement.start), |node| node.kind().starts_with("jsx_"));
        // A template may write `<DatePicker>` as `<date-picker>`, and `vFocus` as `v-focus`.
        let is_in_template = || {
            let dashed = regex!(r"\w+(?:-\w+)+")
                .find_iter(code.text)
                .map(|word| word.as_str().replace('-', ""));
            dashed.into_iter().any(|word| word.eq_ignore_ascii_case(name))
                || code.text.contains(&format!("<{}", name.to_lowercase()))
        };
        // A comment between declarators may be about either.
        let is_among_comments = declaration_of(statement.node)
            .is_some_and(|declaration| children(declaration).into_iter().any(is_comment));
        is_among_comments || code.host.is_some() && is_in_template() || is_factory() && has_jsx()
    }

    fn separators(&self, code: &Code<'_>, edits: &[(Span, String)]) -> Vec<(Span, String)> {
        semicolons(code, edits)
    }

    fn stand_in(&self, code: &Code<'_>) -> Option<String> {
        let is_module_anyway = code.host.is_some()
            || code.top_kinds.contains_key("export_statement")
            || !is_typescript(code.path) && path::extension(code.path) == Some("mjs");
        let was_module = code.top_kinds.contains_key("import_statement");
        (was_module && !is_module_anyway).then(|| format!("export {{}}{}", Style::of(code).end))
    }
}

struct Style {
    quote: char,
    end: &'static str,
    padding: &'static str,
}

impl Style {
    fn of(code: &Code<'_>) -> Self {
        let first_quote = |text: &str| text.chars().find(|c| matches!(c, '"' | '\''));
        let quote = code.usual(|_, seen| seen.text.chars().rfind(|c| matches!(c, '"' | '\'')));
        let has_semicolon = code.usual(|_, seen| Some(seen.text.ends_with(';')));
        let is_padded = code.usual(|_, seen| {
            lazy_regex::regex_captures!(r"\{(.)", &seen.text).map(|(_, next)| next == " ")
        });
        let has_semicolon =
            has_semicolon.unwrap_or_else(|| regex_is_match!(r"(?m);\s*(\}|//|$)", code.text));
        Self {
            quote: quote.or_else(|| first_quote(code.slice(first_string(code)?))).unwrap_or('"'),
            end: if has_semicolon { ";" } else { "" },
            padding: if is_padded.unwrap_or(true) { " " } else { "" },
        }
    }
}

/// JSX has quotes of its own.
fn first_string<'a>(code: &Code<'a>) -> Option<Node<'a>> {
    let mut found = None;
    grammar::walk(grammar::root_node(code.asts[0]), |node, _| {
        found = found.or((node.kind() == "string").then_some(node));
        found.is_none() && node.kind() != "jsx_attribute"
    });
    found
}

fn width(code: &Code<'_>) -> usize {
    let pattern = regex!(r#"(?:printWidth|lineWidth)["']?\s*[:=]\s*(\d+)"#);
    code.context.setting(code.path, FORMATTER_SETTINGS, pattern).unwrap_or(80)
}

/// On one line if it fits, as Prettier has it. That never breaks the line of a single import.
fn laid_out(
    code: &Code<'_>,
    [head, tail]: [&str; 2],
    names: &[&str],
    padding: &str,
    indent: &str,
) -> String {
    let line = format!("{head}{{{padding}{}{padding}}}{tail}", names.join(", "));
    let is_single = names.len() == 1 && head.starts_with("import") && !head.contains(',');
    if is_single || fits(indent, &line, width(code)) {
        return line;
    }
    let step = code.usual(|_, seen| {
        lazy_regex::regex_captures!(r"\{\n([ \t]+)", &seen.text).map(|(_, step)| step.to_owned())
    });
    let step = step.filter(|_| indent.is_empty());
    format!("{head}{{{}}}{tail}", exploded(names, indent, step.as_deref().unwrap_or("  ")))
}

fn is_type_only(statement: &str) -> bool {
    regex_is_match!(r"\Aimport\s+type(\s*[{*]|\s+[\w$]+\s+(from\b|=))", statement)
}

fn without_type(name: &str) -> &str {
    name.strip_prefix("type ").unwrap_or(name)
}
