//! The top of a JavaScript or TypeScript file.

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::effect::Effect;
use super::{Found, Kind, Outline, Reach};
use crate::garbage::tokens::{children, text_of};
use crate::source::words::is_listed;

/// What frameworks take from a file by these names.
const CONVENTIONS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS ALL main handler config runtime \
    dynamic dynamicParams revalidate fetchCache preferredRegion maxDuration metadata viewport \
    generateMetadata generateViewport generateStaticParams generateSitemaps generateImageMetadata \
    getServerSideProps getStaticProps getStaticPaths reportWebVitals middleware proxy register \
    onRequest onRequestError onRouterTransitionStart loader clientLoader action clientAction \
    actions links meta headers handle handleError handleFetch shouldRevalidate ErrorBoundary \
    CatchBoundary HydrateFallback Layout Route ServerRoute load prerender ssr csr trailingSlash \
    collections activate deactivate useMDXComponents setup teardown";

pub(super) fn read<'a>(
    whole: Node<'a>,
    text: &str,
    outline: &mut Outline,
    all: &mut Vec<Found<'a>>,
) {
    let (node, reach) = match whole.child_by_field_name("declaration") {
        Some(declaration) if whole.child(1).is_some_and(|word| word.kind() == "default") => {
            (declaration, Reach::Default)
        }
        Some(declaration) => (declaration, Reach::Public),
        None => (whole, Reach::Private),
    };
    let known = all.len();
    let named =
        |kind| node.child_by_field_name("name").map(|name| Found::new(name, whole, kind, reach));
    let fixed = |found: Found<'a>| Found { is_fixed: true, ..found };
    match node.kind() {
        "function_declaration" | "generator_function_declaration" => {
            all.extend(named(Kind::Function).map(|found| found.with_function(node)));
        }
        "function_signature" | "internal_module" | "module" => {
            all.extend(named(Kind::Type).map(fixed))
        }
        "interface_declaration" | "type_alias_declaration" | "enum_declaration" => {
            all.extend(named(Kind::Type));
        }
        "class_declaration" | "abstract_class_declaration" => {
            let is_fixed =
                regex_is_match!(r"(?m-u)^\s*(?:export )?@\w|\bstatic\s*\{", text_of(whole, text));
            all.extend(named(Kind::Type).map(|found| Found { is_fixed, ..found }));
        }
        "lexical_declaration" | "variable_declaration" => {
            let declarators = children(node);
            let is_constant = node.child(0).is_some_and(|word| word.kind() == "const");
            for &declarator in &declarators {
                let found = variable(declarator, whole, reach, is_constant, text);
                all.extend(found.map(|it| if declarators.len() > 1 { fixed(it) } else { it }));
            }
        }
        "expression_statement" => {
            let code = text_of(node, text);
            if code.starts_with(['"', '\'']) {
                code.trim_matches(['"', '\'', ';']).clone_into(&mut outline.heading);
            } else {
                let is_assignment =
                    node.child(0).is_some_and(|it| it.kind() == "assignment_expression");
                outline.is_program |= !is_assignment && !code.starts_with("namespace");
            }
        }
        "if_statement" | "try_statement" | "for_statement" | "for_in_statement"
        | "while_statement" | "switch_statement" => outline.is_program = true,
        _ => {}
    }
    for found in &mut all[known..] {
        let name = text_of(found.name, text);
        let is_taken = name == "main" || reach == Reach::Public && is_listed(CONVENTIONS, name);
        found.is_fixed |= reach == Reach::Default || is_taken;
    }
}

fn variable<'a>(
    declarator: Node<'a>,
    whole: Node<'a>,
    reach: Reach,
    is_constant: bool,
    text: &str,
) -> Option<Found<'a>> {
    let field = |name| declarator.child_by_field_name(name);
    let name = field("name").filter(|name| name.kind() == "identifier")?;
    let mut found = Found::new(name, whole, Kind::Variable, reach);
    let Some(value) = field("value") else { return Some(found) };
    found.head.extend(field("type"));
    if is_constant && matches!(value.kind(), "arrow_function" | "function_expression") {
        return Some(Found { kind: Kind::Function, ..found }.with_function(value));
    }
    let least = if is_constant { Effect::Value } else { Effect::Object };
    Some(Effect::of(value, text, effect_of).max(least).variable(found, value))
}

fn effect_of(callee: &str) -> Effect {
    if matches!(callee, "RegExp" | "Object.freeze") {
        Effect::Value
    } else if regex_is_match!(
        r"(?x-u)
        \A(?:z|v|yup|Joi|Type|Schema|Object|Array|Math|JSON|Intl|path|styled)\b
        | \A(?:React\.)?(?:memo|forwardRef|createContext|lazy)\z
        | \A(?:Set|Map|WeakMap|WeakSet|Symbol|Number|String|URL|TextEncoder|TextDecoder|atom|cva
            |promisify|parseInt|join|resolve|createLogger|getLogger)\z
        | \.(?:map|filter|join|trim|extend|pick|omit|partial|optional|nullable|array|describe)\z",
        callee
    ) {
        Effect::Object
    } else {
        Effect::Unknown
    }
}
