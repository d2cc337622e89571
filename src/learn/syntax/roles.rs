//! What a node is, in terms that hold across grammars: a name, a call, a definition.

use std::collections::HashSet;

use super::{Code, Id};
use crate::source::Span;
use crate::source::words::is_among;

const CALLS: &str = "call call_expression new_expression macro_invocation method_invocation \
    invocation_expression object_creation_expression function_call_expression function_call \
    member_call_expression composite_literal";
const MEMBERS: &str = "attribute member_expression field_expression selector_expression \
    member_access_expression field_access navigation_expression dot_index_expression";
const PATHS: &str = "scoped_identifier scoped_type_identifier qualified_type \
    nested_type_identifier qualified_identifier";
const ENTRIES: &str = "keyword_argument pair field_initializer keyed_element jsx_attribute";
const FUNCTIONS: &str = "function_definition function_declaration function_expression \
    arrow_function method_definition method_declaration function_item closure_expression \
    func_literal lambda method generator_function_declaration";
const BINDERS: &str = "variable_declarator assignment let_declaration let_condition \
    short_var_declaration var_spec range_clause for_statement for_in_statement for_expression \
    for_in_clause named_expression match_arm catch_clause as_pattern arrow_function";

impl Code {
    pub(crate) fn is_name(&self, id: Id) -> bool {
        let node = &self[id];
        node.children.is_empty()
            && node.is_named
            && (node.kind.contains("identifier") || is_among("name constant", node.kind))
    }

    pub(crate) fn is_constant(&self, id: Id) -> bool {
        is_among("true false none null nil undefined", self.text(id))
    }

    pub(crate) fn is_number(&self, id: Id) -> bool {
        self[id].children.is_empty() && self.text(id).starts_with(|c: char| c.is_ascii_digit())
    }

    /// A constant, a number, or a string without code in it.
    pub(crate) fn is_literal(&self, id: Id) -> bool {
        let is_string = self[id].kind.contains("string") && self[id].children.is_empty();
        self[id].is_named && (is_string || self.is_constant(id) || self.is_number(id))
    }

    /// A literal that is as telling as a name: a string of one word, or a number like 404.
    pub(crate) fn word_of_literal(&self, id: Id) -> Option<&str> {
        let found = lazy_regex::regex_captures!(
            r#"^(?:["']([\w./:-]{2,40})["']|(\d{3,}))$"#,
            self.text(id)
        );
        let (_, word, number) = found.filter(|_| self.is_literal(id))?;
        Some(if word.is_empty() { number } else { word })
    }

    /// The innermost statement that holds the node.
    pub(crate) fn statement_around(&self, id: Id) -> Option<Id> {
        self.upwards(id).find(|&id| self[id].parent.is_some_and(|parent| self.is_block(parent)))
    }

    pub(crate) fn is_self(&self, id: Id) -> bool {
        matches!(self.text(id), "self" | "this" | "cls")
    }

    pub(crate) fn is_call(&self, id: Id) -> bool {
        is_among(CALLS, self[id].kind) && self.arguments(id).is_some()
    }

    pub(crate) fn is_argument_list(&self, id: Id) -> bool {
        is_among("argument_list arguments token_tree literal_value", self[id].kind)
    }

    pub(crate) fn arguments(&self, call: Id) -> Option<Id> {
        self[call].children.last().copied().filter(|&last| self.is_argument_list(last))
    }

    /// The last name of a call's callee.
    pub(crate) fn called(&self, call: Id) -> Option<&str> {
        let name = (call..self.arguments(call)?).rfind(|&id| self.is_name(id));
        name.filter(|_| self.is_call(call)).map(|id| self.text(id))
    }

    /// `a.b`, or `a::b`.
    pub(crate) fn is_member(&self, id: Id) -> bool {
        is_among(MEMBERS, self[id].kind) && self[id].children.len() > 2 || self.is_path(id)
    }

    /// A member of a module or a type, never of a value.
    pub(crate) fn is_path(&self, id: Id) -> bool {
        is_among(PATHS, self[id].kind)
    }

    /// `key=value`, or `key: value`.
    pub(crate) fn is_entry(&self, id: Id) -> bool {
        is_among(ENTRIES, self[id].kind)
    }

    pub(crate) fn is_first_child(&self, id: Id) -> bool {
        self[id].parent.is_some_and(|parent| parent + 1 == id)
    }

    /// The `a` of `a.b`.
    pub(crate) fn is_receiver(&self, id: Id) -> bool {
        self[id].field == "object"
            || self.is_first_child(id)
                && self[id].parent.is_some_and(|parent| self.is_member(parent))
    }

    /// A name that no scope binds: the `b` of `a.b`, or of `b=1`.
    pub(crate) fn is_label(&self, id: Id) -> bool {
        self[id].parent.is_some_and(|parent| match self[parent].kind {
            "literal_element" => self.is_label(parent),
            "method_invocation" => self[id].field == "name",
            _ if self.is_entry(parent) => self.is_first_child(id),
            _ => self.is_member(parent) && !self.is_first_child(id),
        })
    }

    pub(crate) fn is_callee(&self, id: Id) -> bool {
        let is_call = |parent: Id| self.is_call(parent) && self.arguments(parent) != Some(id);
        self[id].parent.is_some_and(is_call) && !self.is_receiver(id)
    }

    /// A statement, a definition or a list of them: more than an expression or a type.
    pub(crate) fn is_structure(&self, id: Id) -> bool {
        const ENDINGS: &str = "statement block body definition declaration _item clause \
            statement_list declaration_list declarator assignment _arm _case _spec";
        let kind = self[id].kind;
        id == 0
            || is_among(FUNCTIONS, kind)
            || ENDINGS.split(' ').any(|ending| kind.ends_with(ending))
    }

    pub(crate) fn is_block(&self, id: Id) -> bool {
        const ENDINGS: &str = "block body statement_list declaration_list compound_statement";
        id == 0 || ENDINGS.split(' ').any(|ending| self[id].kind.ends_with(ending))
    }

    /// Whether this is the name in a definition of a function, a type or a module's variable.
    pub(crate) fn is_defining(&self, id: Id) -> bool {
        self.defining.binary_search(&id).is_ok()
    }

    pub(crate) fn definitions_of(&self, name: &str) -> impl Iterator<Item = Id> {
        self.defining.iter().copied().filter(move |&id| self.text(id) == name)
    }

    /// The outermost function that holds the node.
    pub(crate) fn function_around(&self, id: Id) -> Option<Id> {
        self.upwards(id).filter(|&id| is_among(FUNCTIONS, self[id].kind)).last()
    }

    /// The innermost function that holds the node.
    pub(crate) fn nearest_function(&self, id: Id) -> Option<Id> {
        self.upwards(id).find(|&id| self[id].is_named && is_among(FUNCTIONS, self[id].kind))
    }

    /// Whether the node lies in Rust's `mod tests`.
    pub(crate) fn is_in_test_module(&self, id: Id) -> bool {
        let modules = self.upwards(id).filter(|&id| self[id].kind == "mod_item");
        let mut names = modules.filter_map(|id| self.child(id, "name"));
        names.any(|name| matches!(self.text(name), "test" | "tests"))
    }

    /// The innermost node that holds all of `span`.
    pub(crate) fn covering(&self, span: &Span) -> Option<Id> {
        self.subtree(0)
            .rfind(|&id| self[id].span.start <= span.start && span.end <= self[id].span.end)
    }

    /// The `except` clause that holds the node, in the same function.
    pub(crate) fn handler_around(&self, id: Id) -> Option<Id> {
        let mut around = self.upwards(id).take_while(|&id| !is_among(FUNCTIONS, self[id].kind));
        around.find(|&id| self[id].kind == "except_clause")
    }

    /// The parameters and variables of a function, and of those inside it.
    pub(crate) fn locals_of(&self, function: Id) -> HashSet<&str> {
        let names = self.subtree(function).filter(|&id| self.is_name(id) && self.binds(id));
        names.map(|id| self.text(id)).collect()
    }

    pub(crate) fn binds(&self, name: Id) -> bool {
        for id in self.upwards(name) {
            let (Some(parent), field) = (self[id].parent, self[id].field) else { break };
            let kind = self[parent].kind;
            if is_among("type right key", field) || (field == "value" && !kind.contains("pattern"))
            {
                break;
            }
            if kind.contains("parameter") && !kind.starts_with("type_parameter") {
                return true;
            }
            if is_among(BINDERS, kind) {
                return is_among("name left pattern parameter alias", field);
            }
            if !kind.contains("pattern") && kind != "expression_list" {
                break;
            }
        }
        false
    }
}
