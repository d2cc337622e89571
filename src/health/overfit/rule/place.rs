//! The part that a token plays, going by the tokens around it.

use super::spelling::{Kind, Token};
use crate::prose::identifiers;
use crate::source::words::is_among;

const ACCESS: &str = ". ?. ->";
const DEFINING: &str = "def fn func function fun";
const OPERATORS: &str = "== === != !== + * % += -= < > <= >= is in instanceof";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// What is called, a member, a key or a keyword.
    Api,
    Argument,
    Operand,
    /// Before a dot, where a module may stand as well as a variable.
    Receiver,
    /// The target of an assignment, or a parameter.
    Assigned,
    /// A name that the match itself introduces for its own use, as `catch (e)` does.
    Bound,
    /// The name of a function that is being defined.
    Declared,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) role: Role,
    /// The key that it is the value of or is compared with, then the calls around it from the inside out.
    pub(super) takers: Vec<String>,
    pub(super) is_in_call: bool,
}

impl Place {
    pub(super) fn playing(role: Role) -> Self {
        Self { role, takers: Vec::new(), is_in_call: false }
    }

    pub(super) fn of(tokens: &[Token], at: usize) -> Self {
        let name_before = |at: usize| {
            let before = tokens[..at].iter().rfind(|token| token.text != "!")?;
            (before.kind == Kind::Name).then(|| before.text.clone())
        };
        let openers = std::iter::successors(opener(tokens, at), |&at| opener(tokens, at));
        let calls: Vec<_> =
            openers.filter(|&at| tokens[at].text != "{").filter_map(name_before).collect();
        let key = match is_among("= : := == === != !==", text(tokens, at, -1)) {
            true => name_before(at - 1),
            false => name_before(at),
        };
        let is_in_call = !calls.is_empty();
        Self { role: role(tokens, at), takers: key.into_iter().chain(calls).collect(), is_in_call }
    }
}

/// The token that is `step` away from the one `at`; nothing beyond the ends.
pub(super) fn text(tokens: &[Token], at: usize, step: isize) -> &str {
    at.checked_add_signed(step).and_then(|at| tokens.get(at)).map_or("", |token| &token.text)
}

pub(super) fn is_access(text: &str) -> bool {
    is_among(ACCESS, text)
}

/// The bracket that is open at a token.
pub(super) fn opener(tokens: &[Token], at: usize) -> Option<usize> {
    let mut depth = 0;
    tokens[..at].iter().rposition(|token| {
        depth += i32::from(is_among(") ] }", &token.text));
        depth -= i32::from(is_among("( [ {", &token.text));
        depth < 0
    })
}

/// The last token of the path `a.b.c` that starts `at`, short of a method that is called on it.
pub(super) fn path_end(tokens: &[Token], mut at: usize) -> usize {
    while is_access(text(tokens, at, 1))
        && tokens.get(at + 2).is_some_and(|token| token.kind == Kind::Name)
        && text(tokens, at, 3) != "("
    {
        at += 2;
    }
    at
}

/// Whether all that follows the receiver `at` is a call such as `.get($$$)`, which says little alone.
pub(super) fn is_before_common_call(tokens: &[Token], at: usize) -> bool {
    let mut rest = tokens.iter().skip(at + 3);
    identifiers::is_common_method(text(tokens, at, 2))
        && rest.all(|token| token.kind == Kind::Any || is_among("( , )", &token.text))
}

fn role(tokens: &[Token], at: usize) -> Role {
    let (before, after) = (text(tokens, at, -1), text(tokens, at, 1));
    let opener = opener(tokens, at);
    let bracket = opener.map_or("", |at| &tokens[at].text);
    let is_go_method = before == ")" && tokens[0].text == "func";
    if after == "(" && (is_among(DEFINING, before) || is_go_method) {
        return Role::Declared;
    }
    // `a!.b` asserts that `a` is there, where `a!(…)` calls a macro.
    let after = if after == "!" && text(tokens, at, 2) == "." { "." } else { after };
    if is_access(before) || is_among(":: @", before) || is_among("( ! ::", after) {
        return Role::Api;
    }
    if is_access(after) || after == "[" {
        return Role::Receiver;
    }
    let is_caught = after == ")" && opener.is_some_and(|at| text(tokens, at, -1) == "catch");
    let is_parameter = after == "=>" || after == ")" && text(tokens, at, 2) == "=>";
    if is_caught || is_parameter || before == "as" && after == ":" || before == "for" {
        return Role::Bound;
    }
    let callee = opener.and_then(|at| at.checked_sub(1)).filter(|_| bracket == "(");
    if is_among("( ,", before) && callee.is_some_and(|at| is_among(DEFINING, text(tokens, at, -1)))
    {
        return Role::Assigned;
    }
    if is_among("var let const", before) && after != "=" {
        return Role::Assigned;
    }
    // `shell=True` and `debug = True` name a setting; `result = eval(…)` only keeps a value.
    let mut rest = tokens[at + 1..].iter().skip_while(|it| it.kind != Kind::Mark || it.text == ",");
    let is_target = is_among(", = :=", after) && !is_among("( [", bracket);
    if is_target && rest.next().is_some_and(|mark| is_among("= :=", &mark.text)) {
        return if rest.any(|token| token.text == "(") { Role::Assigned } else { Role::Api };
    }
    if after == "=" || after == ":" && !is_among(OPERATORS, before) && !is_among("if in", before) {
        Role::Api
    } else if bracket == "(" && is_among("( , = : & *", before) && is_among(") ,", after) {
        Role::Argument
    } else if is_among(OPERATORS, after)
        || after == "as" && !is_among("import except use", before)
        || (is_among(OPERATORS, before) || is_among("( [ { , = : return await if", before))
            && tokens.get(at + 1).is_none_or(|next| next.kind == Kind::Mark)
    {
        Role::Operand
    } else {
        Role::Api
    }
}

#[cfg(test)]
mod tests {
    use super::Role::*;
    use super::*;
    use crate::health::overfit::rule::spelling::Spelling;

    #[test]
    fn the_role_of_a_name() {
        for (pattern, expected) in [
            ("f(a, x)", Argument),
            ("f(key=x)", Argument),
            ("f(x=1)", Api),
            ("x(a)", Api),
            ("a.x", Api),
            ("x = True", Api),
            ("x $A", Api),
            ("x.f()", Receiver),
            ("x == None", Operand),
            ("return x", Operand),
            ("x, _ := f()", Assigned),
            ("except E as x: pass", Bound),
            ("def x($$$): $$$", Declared),
        ] {
            let tokens = Spelling::of_pattern(pattern).tokens();
            let at = tokens.iter().position(|token| token.text == "x").unwrap();
            assert_eq!(Place::of(&tokens, at).role, expected, "{pattern}");
        }
    }
}
