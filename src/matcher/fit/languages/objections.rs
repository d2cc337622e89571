//! The list of objections to a file, and the checks that several languages share.

use crate::matcher::fit::change::union;
use crate::matcher::fit::nodes::Node;
use crate::source::Span;

pub(crate) const SYNTAX_ERROR: &str = "it would add a syntax error";
pub(crate) const NO_SCOPE: &str = "it would stand outside the function or loop that it needs";
pub(super) const NEEDS_BRACKETS: &str = "the language allows this operand only in brackets";
pub(super) const NO_TARGET: &str = "it would assign to or delete what is no variable";
pub(super) const NOT_ASYNC: &str = "it would put `await` outside an async function";
pub(super) const NOT_TOP_LEVEL: &str = "this import or export can stand only at the top level";
pub(super) const NO_FUNCTION: &str = "it would put a statement outside the function that it needs";

pub(crate) struct Objection {
    /// Wide enough to touch the edit that causes it.
    pub(crate) span: Span,
    pub(crate) reason: &'static str,
}

pub(super) struct Objections {
    pub(super) all: Vec<Objection>,
    pub(super) is_excerpt: bool,
}

impl Objections {
    pub(super) fn add(&mut self, node: Node<'_>, reason: &'static str) {
        self.between(node, node, reason);
    }

    pub(super) fn between(&mut self, first: Node<'_>, last: Node<'_>, reason: &'static str) {
        self.all.push(Objection { span: union(&first.span, &last.span), reason });
    }

    pub(super) fn when(&mut self, is_wrong: bool, node: Node<'_>, reason: &'static str) {
        if is_wrong {
            self.add(node, reason);
        }
    }

    /// Objects unless the nearest of `scopes` around `node` `allows` it.
    pub(super) fn needs_scope(
        &mut self,
        node: Node<'_>,
        scopes: &[&str],
        allows: impl FnOnce(Node<'_>) -> bool,
        reason: &'static str,
    ) {
        let scope = node.and_ancestors().skip(1).find(|scope| scope.is(scopes));
        match scope {
            Some(scope) => self.when(!allows(scope), node, reason),
            None => self.when(!self.is_excerpt, node, NO_SCOPE),
        }
    }

    /// For `break` and `continue`, which cannot leave a function.
    pub(super) fn needs_loop(&mut self, node: Node<'_>, loops: &[&str], functions: &[&str]) {
        let reason = "it would put `break` or `continue` outside a loop";
        self.needs_scope(node, &[loops, functions].concat(), |scope| scope.is(loops), reason);
    }

    /// Grammars take a keyword for a name wherever the keyword itself cannot stand.
    pub(super) fn no_keyword(&mut self, name: Node<'_>, keywords: &[&str]) {
        self.when(
            keywords.contains(&name.text()),
            name,
            "a keyword would stand where a value is needed",
        );
    }

    /// `1.real` starts with the number `1.`.
    pub(super) fn no_dot_after_digits(&mut self, number: Node<'_>) {
        let is_followed = number
            .next()
            .is_some_and(|next| next.kind == "." && next.span.start == number.span.end);
        self.when(
            is_followed && number.text().bytes().all(|byte| byte.is_ascii_digit()),
            number,
            NEEDS_BRACKETS,
        );
    }
}

/// The tokens below `root`, of which each of `atoms` is one.
pub(super) fn tokens<'a>(root: Node<'a>, atoms: &'a [&str]) -> impl Iterator<Item = Node<'a>> {
    let mut taken = 0;
    root.descendants().filter(move |node| {
        let is_token = node.span.start >= taken && (node.is_leaf() || node.is(atoms));
        taken = if is_token { node.span.end } else { taken };
        is_token && !node.span.is_empty()
    })
}

/// The node and those of its ancestors that neither a bracket nor a block keeps apart from it.
pub(super) fn unbracketed(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |node| {
        let parent = node.parent().filter(|parent| !parent.lists_statements())?;
        let mut earlier = std::iter::successors(node.previous(), |one| one.previous());
        let bracket = earlier.find(|one| one.is(&["(", "[", "{", "${", ")", "]", "}", ","]));
        // After a comma, only the parent's first token can tell.
        let first = || parent.children().next();
        let bracket = bracket.and_then(|one| if one.kind == "," { first() } else { Some(one) });
        (!bracket.is_some_and(|one| one.is(&["(", "[", "{", "${"]))).then_some(parent)
    })
}
