//! The strings of a matcher that a match must satisfy, and the parts of them that can be left open.

use lazy_regex::regex;

use super::place::{Place, Role};
use super::spelling::{Kind, Spelling, Token};
use super::trial::Trial;
use crate::parse::data::Node;
use crate::source::{Span, words};

/// These narrow what is excused or written, and not what is matched.
const OTHER_KEYS: &str = "not unless unless_file transform rewriters symbols";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form<'a> {
    Pattern,
    Regex,
    /// A predicate of a query, about this capture.
    Predicate(&'a str),
}

pub(super) struct Written<'a> {
    pub(super) text: &'a str,
    /// In the rule's file.
    pub(super) span: Span,
    pub(super) form: Form<'a>,
    pub(super) spelling: Spelling,
    pub(super) tokens: Vec<Token>,
    /// The keys and positions that lead to it in the matcher's table.
    pub(super) keys: Vec<String>,
    /// Where it stands, if it is one token that the rest of the matcher gives a place.
    place: Option<Place>,
}

/// A part that the next instance of the fault will spell differently.
#[derive(Clone)]
pub(super) struct Particular {
    /// Which of the matcher's strings has it, and where.
    pub(super) string: usize,
    pub(super) span: Span,
    /// What it is, as in "the local name".
    pub(super) what: &'static str,
    /// As the code spells it.
    pub(super) name: String,
    /// What to try in its place, the most general first.
    pub(super) openings: Vec<Opening>,
    /// What is put in its place still says what to look for.
    pub(super) keeps_its_shape: bool,
    /// It counts only if the examples refuse the first opening, which shows that a name is wanted
    /// where the rule has a literal.
    pub(super) needs_contrast: bool,
    /// No second author would spell it so.
    pub(super) is_telling: bool,
    /// That the one instance had it too does not show it to be incidental.
    pub(super) is_guess: bool,
    /// The one file that has this name.
    pub(super) home: Option<String>,
}

#[derive(Clone)]
pub(super) struct Opening {
    pub(super) text: String,
    /// A regex that the new metavariable must match.
    pub(super) constraint: Option<String>,
}

impl Particular {
    pub(super) fn new(span: Span, what: &'static str, name: &str, openings: Vec<Opening>) -> Self {
        let name = name.replace(super::spelling::OR, "|");
        Self {
            string: 0,
            span,
            what,
            name,
            openings,
            keeps_its_shape: false,
            needs_contrast: false,
            is_telling: false,
            is_guess: false,
            home: None,
        }
    }
}

impl From<&str> for Opening {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), constraint: None }
    }
}

impl<'a> Written<'a> {
    pub(super) fn all(trial: &Trial<'a>) -> Vec<Self> {
        let mut all = Vec::new();
        match trial.rule.table.as_str() {
            "text" | "syntax" if !trial.has_any("required") => {
                let table = trial.document.get(&trial.rule.table);
                table.into_iter().for_each(|table| collect(table, &mut Vec::new(), &mut all));
            }
            "data" => {
                let regex = trial.key("not_matches");
                all.extend(regex.and_then(|node| Self::new(node, Form::Regex, &[])));
            }
            _ => {}
        }
        let places: Vec<_> = all.iter().map(|written| written.constrained(&all)).collect();
        for (written, place) in all.iter_mut().zip(places) {
            written.place = place.or(written.place.take());
        }
        all
    }

    fn new(node: &'a Node, form: Form<'a>, keys: &[String]) -> Option<Self> {
        let text = node.as_str()?;
        let spelling = match form {
            Form::Pattern => Spelling::of_pattern(text),
            Form::Regex => Spelling::of_regex(text),
            Form::Predicate(_) => Spelling::default(),
        };
        let (span, tokens, keys) = (node.span.clone(), spelling.tokens(), keys.to_vec());
        Some(Self { text, span, form, spelling, tokens, keys, place: None })
    }

    /// The place of the metavariable whose constraint this is.
    fn constrained(&self, all: &[Self]) -> Option<Place> {
        let [table, name, _] = &self.keys[..] else { return None };
        let is_it = |token: &Token| token.kind == Kind::Any && token.text[..] == format!("${name}");
        let mut patterns = all.iter().filter(|_| table == "constraints");
        patterns.find_map(|it| Some(Place::of(&it.tokens, it.tokens.iter().position(is_it)?)))
    }

    pub(super) fn is_below(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key)
    }

    pub(super) fn place(&self, at: usize) -> Place {
        let given = self.place.clone().filter(|_| self.tokens.len() == 1);
        given.unwrap_or_else(|| Place::of(&self.tokens, at))
    }

    /// Anything at all in place of `name`. `regex` says that in a regex.
    pub(super) fn anything(&self, name: &str, regex: &str) -> Opening {
        match self.form {
            Form::Pattern => format!("${}", self.variable(name))[..].into(),
            Form::Regex if self.tokens.len() == 1 => ".+".into(),
            Form::Regex => regex.into(),
            Form::Predicate(capture) => format!("#match? {capture} \".\"")[..].into(),
        }
    }

    /// Only what matches `regex` in place of `name`.
    pub(super) fn only(&self, name: &str, regex: &str) -> Option<Opening> {
        match self.form {
            Form::Pattern => {
                Some(Opening { constraint: Some(format!("^{regex}")), ..self.anything(name, "") })
            }
            Form::Regex => Some(regex.into()),
            Form::Predicate(_) => None,
        }
    }

    /// The name of a capture for `name`, which this string does not use yet.
    pub(super) fn variable(&self, name: &str) -> String {
        let parts = words::of_name(name).filter(|word| word.is_ascii()).take(3);
        let mut variable = parts.collect::<Vec<_>>().join("_").to_uppercase();
        if !variable.starts_with(|c: char| c.is_ascii_uppercase()) {
            variable.insert_str(0, "VALUE");
        }
        while self.tokens.iter().any(|token| token.text.trim_start_matches('$') == variable) {
            variable.push('2');
        }
        variable
    }
}

fn collect<'a>(node: &'a Node, keys: &mut Vec<String>, found: &mut Vec<Written<'a>>) {
    let items = node.items().iter().enumerate().map(|(at, item)| (at.to_string(), item));
    let members = node.members().iter().map(|member| (member.key.clone(), &member.node));
    for (key, child) in items.chain(members).filter(|(key, _)| !words::is_among(OTHER_KEYS, key)) {
        keys.push(key.clone());
        match key.as_str() {
            "pattern" | "context" => found.extend(Written::new(child, Form::Pattern, keys)),
            "query" => found.extend(predicates(child)),
            "regex" => found.extend(Written::new(child, Form::Regex, keys).map(|written| {
                let role = of_field(node.text_at(&["field"]), written.is_below("inside"));
                Written { place: (keys.len() > 1).then(|| Place::playing(role)), ..written }
            })),
            _ => {}
        }
        collect(child, keys, found);
        keys.pop();
    }
}

/// The role of the node in this field of a grammar.
fn of_field(field: Option<&str>, is_enclosing: bool) -> Role {
    match field {
        Some("name") if is_enclosing => Role::Declared,
        Some("object" | "operand" | "receiver") => Role::Receiver,
        None | Some("left" | "right" | "value" | "argument") => Role::Operand,
        Some(_) => Role::Api,
    }
}

/// Each `#eq?` of a query that compares a capture with a text.
fn predicates(node: &Node) -> Vec<Written<'_>> {
    let query = node.as_str().unwrap_or_default();
    let all = regex!(r#"#eq\?\s+(@[\w.-]+)\s+"([^"\\]+)""#).captures_iter(query);
    all.filter_map(|found| {
        let capture = found.get(1)?.as_str();
        let mut captured = regex!(r"(?:(\w+):\s*)?\(\w+\)\s*(@[\w.-]+)").captures_iter(query);
        let field = captured.find(|it| &it[2] == capture).map(|it| it.get(1));
        let is_definition = regex!(r"\((?:function|method)_\w+\s+name:").is_match(query);
        let role = field.map_or(Role::Api, |it| of_field(it.map(|it| it.as_str()), is_definition));
        let span = found.get_match().range();
        let tokens = vec![Token { kind: Kind::Name, text: found[2].to_owned(), span }];
        let written = Written::new(node, Form::Predicate(capture), &[])?;
        Some(Written { tokens, place: Some(Place::playing(role)), ..written })
    })
    .collect()
}
