//! Copies ast-grep's rule objects into a `[syntax]` table that stands alone.
//!
//! What ast-grep passes over in silence is left out, since a rule file here refuses it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lazy_regex::regex;
use serde_json::{Map, Value, json};

use super::project::Document;

const MAX_UTILS: usize = 1000;
const MAX_DEPTH: usize = 200;
/// The keys of a relation that hold no rule object.
const PLAIN_KEYS: &[&str] = &["stopBy", "field", "range", "nthChild"];

/// `rule`, `constraints`, `utils`, `transform` and `rewriters`. `lost` gains what is left out.
pub(super) fn copy(
    rule: &Value,
    globals: &[&Document],
    lost: &mut Vec<String>,
) -> Result<Value, String> {
    let mut copier = Copier { globals, ..Copier::default() };
    let scope = Scope { locals: vec![(0, &rule["utils"])], ..Scope::default() };
    let mut table = copier.core(rule, &scope)?;
    let mut rewriters = Vec::new();
    for old in rule["rewriters"].as_array().into_iter().flatten() {
        if table["transform"].is_null() {
            copier.lost.insert("no `transform` uses the `rewriters`".to_owned());
            break;
        }
        let mut scope = scope.clone();
        scope.locals.insert(0, (copier.next_owner(), &old["utils"]));
        let mut new = copier.core(old, &scope)?;
        for key in ["id", "fix"] {
            new[key] = old[key].clone();
        }
        rewriters.push(new);
    }
    table["utils"] = (!copier.utils.is_empty()).then_some(copier.utils).into();
    table["rewriters"] = (!rewriters.is_empty()).then_some(rewriters).into();
    lost.extend(copier.lost);
    Ok(table)
}

#[derive(Default)]
struct Copier<'a> {
    globals: &'a [&'a Document],
    utils: Map<String, Value>,
    /// The name of each util's copy, by its owner and its old name. Global utils have no owner.
    copies: HashMap<(Option<usize>, String), String>,
    owners: usize,
    /// The captures of one node that a match may bind.
    bound: BTreeSet<String>,
    depth: usize,
    lost: BTreeSet<String>,
}

/// What names mean in one rule, rewriter or call of a global util.
#[derive(Clone, Default)]
struct Scope<'a> {
    /// Tables of utils, the nearest first, each with a number for its owner.
    locals: Vec<(usize, &'a Value)>,
    /// The copy of the rule object that was passed for each parameter.
    arguments: HashMap<String, Value>,
    /// A global util's captures are its own, so in its copy they have other names.
    captures: BTreeMap<String, String>,
    /// The global utils that are being copied.
    callers: Vec<&'a str>,
    is_negated: bool,
}

impl<'a> Copier<'a> {
    fn next_owner(&mut self) -> usize {
        self.owners += 1;
        self.owners
    }

    fn core(&mut self, old: &Value, scope: &Scope<'a>) -> Result<Value, String> {
        let rule = self.object(&old["rule"], scope, None)?;
        let mut constraints = Map::new();
        let bound = self.bound.clone();
        for (name, constraint) in members(&old["constraints"]) {
            if bound.contains(name) {
                constraints.insert(name.clone(), self.object(constraint, scope, None)?);
            } else {
                self.lost.insert(format!(
                    "the constraint on `{name}`, which ast-grep ignores: no pattern captures one node by that name"
                ));
            }
        }
        let constraints = (!constraints.is_empty()).then_some(constraints);
        Ok(json!({"rule": rule, "constraints": constraints, "transform": old["transform"]}))
    }

    /// `relation` is the key that `old` stands under, if that is a relation.
    fn object(
        &mut self,
        old: &Value,
        scope: &Scope<'a>,
        relation: Option<&str>,
    ) -> Result<Value, String> {
        let Some(old) = old.as_object() else { return Ok(old.clone()) };
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "its rule objects and utils nest more than {MAX_DEPTH} levels deep"
            ));
        }
        self.depth += 1;
        let mut new = Map::new();
        for (key, value) in old {
            let copy = match (key.as_str(), value) {
                ("pattern", _) => self.pattern(value, scope),
                ("kind" | "regex", _) => as_text(value),
                ("inside" | "has" | "precedes" | "follows", _) => {
                    self.object(value, scope, Some(key))?
                }
                ("all" | "any", Value::Array(items)) => items
                    .iter()
                    .map(|item| self.object(item, scope, None))
                    .collect::<Result<_, _>>()?,
                ("not" | "stopBy", _) => {
                    self.object(value, &Scope { is_negated: true, ..scope.clone() }, None)?
                }
                ("nthChild", Value::Object(_)) => self.nth_child(value, scope)?,
                ("matches", _) => self.call(value, scope)?.into(),
                _ => match relation.filter(|_| !PLAIN_KEYS.contains(&key.as_str())) {
                    Some(relation) => self.ignore(key, relation),
                    None => value.clone(),
                },
            };
            new.insert(key.clone(), copy);
        }
        self.depth -= 1;
        Ok(new.into())
    }

    /// Null leaves the key out.
    fn ignore(&mut self, key: &str, within: &str) -> Value {
        self.lost.insert(format!("the unknown key `{key}` in `{within}`, which ast-grep ignores"));
        Value::Null
    }

    fn nth_child(&mut self, old: &Value, scope: &Scope<'a>) -> Result<Value, String> {
        let mut new = old.clone();
        for (key, value) in members(old) {
            match key.as_str() {
                "position" | "reverse" => {}
                "ofRule" => new[key] = self.object(value, scope, None)?,
                _ => new[key] = self.ignore(key, "nthChild"),
            }
        }
        Ok(new)
    }

    fn pattern(&mut self, old: &Value, scope: &Scope<'a>) -> Value {
        let mut new = as_text(old);
        let code = if new.is_object() { &mut new["context"] } else { &mut new };
        if let Value::String(code) = code {
            let rename = |found: &regex::Captures<'_>| {
                let name = scope.captures.get(&found[2]).map_or(&found[2], String::as_str);
                if found[1].len() < 3 && !scope.is_negated {
                    self.bound.insert(name.to_owned());
                }
                [&found[1], name].concat()
            };
            *code = capture().replace_all(code, rename).into_owned();
        }
        new
    }

    /// The name of the util that stands for this value of `matches`.
    fn call(&mut self, call: &Value, scope: &Scope<'a>) -> Result<String, String> {
        let Some(name) = call.as_str() else {
            let mut parts = Vec::new();
            for (name, given) in members(call) {
                let mut arguments = HashMap::new();
                for (parameter, rule) in members(given) {
                    arguments.insert(parameter.clone(), self.object(rule, scope, None)?);
                }
                parts.push(self.global(name, arguments, scope)?);
            }
            if let [only] = &parts[..] {
                return Ok(only.clone());
            }
            let all: Vec<_> = parts.iter().map(|name| json!({"matches": name})).collect();
            return self.add(&parts.join("-and-"), json!({"all": all}));
        };
        if let Some(argument) = scope.arguments.get(name) {
            return self.add(name, argument.clone());
        }
        let local = scope.locals.iter().find_map(|(owner, utils)| Some((*owner, utils.get(name)?)));
        let Some((owner, rule)) = local else { return self.global(name, HashMap::new(), scope) };
        let key = (Some(owner), name.to_owned());
        if let Some(copy) = self.copies.get(&key) {
            return Ok(copy.clone());
        }
        let copy = self.add(name, Value::Null)?;
        self.copies.insert(key, copy.clone());
        let rule = self.object(rule, &Scope { is_negated: false, ..scope.clone() }, None)?;
        self.utils.insert(copy.clone(), rule);
        Ok(copy)
    }

    fn global(
        &mut self,
        name: &str,
        arguments: HashMap<String, Value>,
        caller: &Scope<'a>,
    ) -> Result<String, String> {
        let key = (None, name.to_owned());
        if let Some(copy) = self.copies.get(&key) {
            return Ok(copy.clone());
        }
        let Some(&document) = self.globals.iter().find(|util| util.id() == name) else {
            return Err(format!(
                "there is no util `{name}`. If it is global, import the project's sgconfig.yml"
            ));
        };
        if caller.callers.contains(&name) {
            return Err(format!(
                "the global util `{name}` calls itself with captures or arguments, which a local one cannot do"
            ));
        }
        let (util, owner) = (&document.value, self.next_owner());
        let captures = own_captures(util, owner);
        let copy = self.add(name, Value::Null)?;
        if arguments.is_empty() && captures.values().all(|name| name.starts_with('_')) {
            self.copies.insert(key, copy.clone());
        }
        let callers = [&caller.callers[..], &[document.id()]].concat();
        let scope = Scope {
            locals: vec![(owner, &util["utils"])],
            arguments,
            captures,
            callers,
            is_negated: false,
        };
        let mut parts = vec![self.object(&util["rule"], &scope, None)?];
        // A local util has no constraints, so it finds the captured node again, and tests that.
        for (capture, constraint) in members(&util["constraints"]) {
            let Some(renamed) =
                scope.captures.get(capture).filter(|name| self.bound.contains(*name))
            else {
                continue;
            };
            if !binds_below(&util["rule"], capture) || looks_around(constraint) {
                return Err(format!(
                    "the constraint on `{capture}` in the global util `{name}` depends on the code around it, which a local util cannot say"
                ));
            }
            let same = json!({"pattern": format!("${renamed}")});
            let constraint = self.object(constraint, &scope, None)?;
            parts.push(json!({"has": {"all": [same, constraint], "stopBy": "end"}}));
        }
        let rule = if parts.len() == 1 { parts.remove(0) } else { json!({"all": parts}) };
        self.utils.insert(copy.clone(), rule);
        Ok(copy)
    }

    /// Adds a util under a free name like `wanted`. Early versions of ast-grep took any text as one.
    fn add(&mut self, wanted: &str, rule: Value) -> Result<String, String> {
        if self.utils.len() == MAX_UTILS {
            return Err(format!("it needs more than {MAX_UTILS} utils"));
        }
        let plain = regex!(r"[^\w.-]+").replace_all(wanted, "-");
        let plain =
            Some(plain.trim_matches(['-', '.'])).filter(|name| !name.is_empty()).unwrap_or("util");
        let (mut name, mut number) = (plain.to_owned(), 1);
        while self.utils.contains_key(&name) {
            number += 1;
            name = format!("{plain}-{number}");
        }
        self.utils.insert(name.clone(), rule);
        Ok(name)
    }
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// YAML reads `42` and `true` as other things than text.
fn as_text(value: &Value) -> Value {
    if value.is_number() || value.is_boolean() { value.to_string().into() } else { value.clone() }
}

fn capture() -> &'static regex::Regex {
    regex!(r"(\${1,3})([A-Z][A-Z0-9_]*)\b")
}

/// New names for the captures of a global util. One that nothing else refers to need not capture.
fn own_captures(util: &Value, owner: usize) -> BTreeMap<String, String> {
    let text = format!("{} {} {}", util["rule"], util["constraints"], util["utils"]);
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for found in capture().captures_iter(&text) {
        *counts.entry(found[2].to_owned()).or_default() += 1;
    }
    let rename = |(name, count): (String, usize)| {
        let is_idle = count == 1 && util["constraints"][&name].is_null() && util["utils"].is_null();
        let new = if is_idle { format!("_{name}") } else { format!("{name}_UTIL{owner}") };
        (name, new)
    };
    counts.into_iter().map(rename).collect()
}

/// Whether every match of `rule` binds `name` to a node below the matched one.
fn binds_below(rule: &Value, name: &str) -> bool {
    let binds = |rule: &Value| {
        let code = rule["pattern"].as_str().or(rule["pattern"]["context"].as_str());
        capture().captures_iter(code.unwrap_or_default()).any(|found| &found[2] == name)
    };
    let is_whole =
        rule["pattern"].as_str().is_some_and(|code| code.trim().trim_start_matches('$') == name);
    let has = &rule["has"];
    (binds(rule) && !is_whole)
        || (has.is_object() && (binds(has) || binds_below(has, name)))
        || rule["all"].as_array().is_some_and(|all| all.iter().any(|part| binds_below(part, name)))
        || rule["any"].as_array().is_some_and(|any| any.iter().all(|part| binds_below(part, name)))
}

/// Whether `rule` may tell apart two nodes of the same text.
fn looks_around(rule: &Value) -> bool {
    let keys = ["inside", "precedes", "follows", "nthChild", "range", "matches"];
    rule.as_array().into_iter().flatten().any(looks_around)
        || members(rule).any(|(key, value)| keys.contains(&key.as_str()) || looks_around(value))
}
