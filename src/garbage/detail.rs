//! The second reading of a file, for the few that a finding may concern.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::outline::{self, Found, Kind, Outline};
use super::pattern::is_keyword_argument;
use super::test_blocks::{self, Block};
use super::tokens::{self, Print};
use crate::matcher::{CheckError, File};
use crate::parse::grammar;
use crate::repo::imports::{self, Binding, Family, Written};
use crate::repo::mentions::{self, Word};
use crate::repo::symbols::{self, Definition, DefinitionKind, Scope};
use crate::source::Span;

/// Stands among the free names of code whose meaning depends on the file that it is in.
pub(super) const HERE: &str = "";
const PLACES: &[&str] = &[
    "__name__",
    "__file__",
    "__package__",
    "__doc__",
    "globals",
    "__dirname",
    "__filename",
    "require",
    "module",
    "exports",
    "include_str",
    "include_bytes",
    "module_path",
    "super",
    "self",
];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Detail {
    /// One for each item of the outline.
    pub(super) bodies: Vec<Body>,
    pub(super) written: Vec<Written>,
    pub(super) bindings: Vec<Binding>,
    /// What it defines at its top, under any condition.
    pub(super) top: BTreeSet<String>,
    /// What it declares elsewhere, members included.
    pub(super) inner: BTreeSet<Word>,
    pub(super) comments: Vec<Span>,
    pub(super) strings: Vec<Span>,
    pub(super) tests: Vec<Block>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Body {
    /// Its tokens, with each local and each free name as its number.
    pub(super) print: u64,
    /// In the order of those numbers.
    pub(super) free: Vec<String>,
    /// What its callers may pass by keyword.
    pub(super) parameters: Vec<String>,
}

impl Detail {
    pub(super) fn of(file: &File<'_>, family: Family) -> Result<Self, CheckError> {
        let (mut detail, text) = (Self::default(), file.text());
        let mut asts = file.asts()?.iter();
        let Some(ast) = asts.find(|ast| Family::of_language(*ast.lang()) == Some(family)) else {
            return Ok(detail);
        };
        let root = grammar::root_node(ast);
        (detail.written, detail.bindings) = imports::read_with_bindings(family, ast, file.source);
        let mut definitions = symbols::of_syntax(root, *ast.lang(), text);
        definitions.sort_by_key(|it| it.name_span.start);
        for definition in definitions.iter().filter(|it| it.kind != DefinitionKind::External) {
            match definition.scope {
                Scope::Module => _ = detail.top.insert(definition.name.clone()),
                _ => _ = detail.inner.insert(mentions::word(&definition.name)),
            }
        }
        grammar::walk(root, |node, _| {
            if node.is_extra() || family == Family::Python && tokens::is_docstring(node) {
                detail.comments.push(node.byte_range());
            } else if node.kind().ends_with("_content")
                || matches!(node.kind(), "string_fragment" | "jsx_text")
            {
                detail.strings.push(node.byte_range());
            } else {
                return true;
            }
            false
        });
        detail.tests = test_blocks::blocks(family, root, text);
        let found = outline::definitions(family, root, text, &mut Outline::default());
        detail.bodies =
            found.iter().map(|found| detail.body(found, family, &definitions, text)).collect();
        Ok(detail)
    }

    /// The import that binds `name`, unless that is inside a definition.
    pub(super) fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().find(|it| it.local.as_ref().is_some_and(|local| local.text == name))
    }

    pub(super) fn is_comment(&self, at: usize) -> bool {
        is_within(&self.comments, at)
    }

    pub(super) fn is_string(&self, at: usize) -> bool {
        is_within(&self.strings, at)
    }

    pub(super) fn is_in_import(&self, at: usize) -> bool {
        self.bindings.iter().any(|binding| binding.statement.contains(&at))
    }

    fn body(
        &self,
        found: &Found<'_>,
        family: Family,
        definitions: &[Definition],
        text: &str,
    ) -> Body {
        let span = found.whole.byte_range();
        let first = definitions.partition_point(|it| it.name_span.start <= found.name.start_byte());
        let inside = definitions[first..].iter().take_while(|it| it.name_span.start < span.end);
        let inside: Vec<_> = inside.filter(|it| it.kind != DefinitionKind::Field).collect();
        let locals: HashSet<_> = inside.iter().map(|it| it.name.as_str()).collect();
        let mut body = Body::default();
        let (mut print, mut numbers) = (Print::default(), HashMap::new());
        let imports = self.written.iter().filter(|it| span.contains(&it.site.span.start));
        if family != Family::Rust
            && imports.into_iter().any(|it| it.module().is_empty() || it.module().starts_with('.'))
        {
            body.free.push(HERE.to_owned());
        }
        for part in found.parts().filter(|_| matches!(found.kind, Kind::Function | Kind::Constant))
        {
            tokens::each(part, text, |token| {
                let (name, kind) = (token.text, token.node.kind());
                let is_local = locals.contains(name);
                let is_key = token.is_name && is_key(token.node, family, text);
                if !is_local
                    && !is_key
                    && (token.is_name || matches!(kind, "super" | "self"))
                    && PLACES.contains(&name)
                    || name == "meta" && !token.node.is_named()
                {
                    body.free.push(HERE.to_owned());
                }
                // These name a variable, and are text too.
                let is_shorthand = kind.starts_with("shorthand_property_identifier");
                let is_format = family == Family::Rust && kind == "string_content";
                let captured = is_format
                    .then(|| lazy_regex::regex!(r"\{([A-Za-z_]\w*)[:}]").captures_iter(name));
                let captured = captured
                    .into_iter()
                    .flatten()
                    .filter_map(|groups| Some(groups.get(1)?.as_str()));
                let is_variable = token.is_name && !is_key && name != "_";
                print.add(token.depth, if is_variable { "" } else { name });
                for name in captured.chain((is_variable || is_shorthand).then_some(name)) {
                    let count = numbers.len();
                    let number = *numbers.entry(name).or_insert(count);
                    // A local may hide a name of the file in only a part of the function.
                    let is_free = !locals.contains(name)
                        || self.top.contains(name)
                        || self.binding(name).is_some();
                    body.free.extend((number == count && is_free).then(|| name.to_owned()));
                    print.add(number, if is_free { "free" } else { "" });
                }
            });
        }
        let parameters = inside
            .iter()
            .filter(|it| it.kind == DefinitionKind::Parameter && family == Family::Python);
        Body { print: print.0, parameters: parameters.map(|it| it.name.clone()).collect(), ..body }
    }
}

fn is_within(sorted: &[Span], at: usize) -> bool {
    sorted.get(sorted.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
}

/// Whether a name is that of a keyword argument, or of a field in Go's `T{Name: 1}`.
fn is_key(name: Node<'_>, family: Family, text: &str) -> bool {
    let after = text[name.end_byte()..].trim_start_matches(' ');
    match family {
        Family::Python => after.starts_with('=') && is_keyword_argument(name),
        Family::Go if after.starts_with(':') && !after.starts_with(":=") => {
            let mut around = std::iter::successors(name.parent(), Node::parent);
            around.next().is_some_and(|it| it.kind() == "literal_element")
                && around
                    .find(|it| it.kind() == "composite_literal")
                    .and_then(|literal| literal.child_by_field_name("type"))
                    .is_some_and(|written| written.kind() != "map_type")
        }
        _ => false,
    }
}
