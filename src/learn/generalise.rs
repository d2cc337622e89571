//! Lays the trees of a pattern's edits over each other, and keeps in the rule what they share.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::regex_is_match;
use serde_json::{Value, json};

use super::pair::Pair;
use super::shapes::{self, Cluster, Form, Said, Site, exactly};
use super::syntax::{Code, Id};
use super::tried::Tried;
use crate::source::Span;
use crate::source::words::{has_word, is_among};

/// What sets fewer edits than this apart from code that was only left may well be chance.
const MIN_PLACES: usize = 3;
const MAX_CONDITIONS: usize = 2;
const MAX_DEPTH: usize = 3;
/// A string such as `"rb"`, which selects what a call does.
const MODE: &str = r#"["'][a-z+]{1,3}["']"#;

/// What their functions do depends on whether an event loop is running.
const RUNTIMES: &str = "asyncio anyio trio tokio";
const ASYNC_HEADER: &str = r"^[^(]*\basync\b";

/// The way from a match to one of its parts, by their places among named children.
pub(super) type Way = Vec<usize>;

/// Something that is true of one match.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trait {
    /// It is this field of a node of this kind.
    Field(&'static str, &'static str),
    /// It holds this sign, as a format string holds `{`.
    Sign(char),
    /// A regex for a literal or a member's name.
    Text(Way, String),
    Kind(Way, &'static str),
    /// A variable, or a member of one.
    Variable(Way),
    /// The name of the member that is taken from it.
    Member(String),
    /// A name at any depth.
    Holds(String),
    InTestModule,
}

impl Trait {
    fn rule(&self) -> Value {
        let at = |way: &Way, rule: Value| {
            way.iter().rev().fold(rule, |mut rule, place| {
                rule["nthChild"] = (place + 1).into();
                json!({"has": rule})
            })
        };
        match self {
            Self::Sign(sign) => json!({"regex": regex::escape(&sign.to_string())}),
            Self::Field(kind, "") => json!({"inside": {"kind": kind}}),
            Self::Field(kind, field) => json!({"inside": {"kind": kind, "field": field}}),
            Self::Text(way, text) => at(way, json!({"regex": format!("^({text})$")})),
            Self::Kind(way, kind) => at(way, json!({"kind": kind})),
            Self::Variable(way) => at(way, json!({"regex": r"^[A-Za-z_][\w.]*$"})),
            Self::Member(name) => {
                json!({"precedes": {"regex": format!("^({name})$"), "stopBy": "end"}})
            }
            Self::Holds(name) => json!({"has": {"regex": format!("^{name}$"), "stopBy": "end"}}),
            Self::InTestModule => in_test_module(),
        }
    }
}

/// The condition that a match lies in Rust's `mod tests`.
pub(super) fn in_test_module() -> Value {
    let name = json!({"field": "name", "regex": "^tests?$"});
    json!({"inside": {"kind": "mod_item", "stopBy": "end", "has": name}})
}

/// A regex for a literal, in either kind of quotes.
pub(super) fn literal(code: &Code, id: Id) -> String {
    regex::escape(code.text(id)).replace('\'', "\"").replace('"', "[\"']")
}

pub(super) fn way_to(code: &Code, whole: Id, part: Id) -> Way {
    let place = |id: Id| code.named_children(code[id].parent?).iter().position(|&it| it == id);
    let mut way: Way = code.upwards(part).take_while(|&id| id != whole).filter_map(place).collect();
    way.reverse();
    way
}

/// The condition that the part at the end of `way` is one of these literals.
pub(super) fn one_of(way: Way, literals: BTreeSet<String>) -> Value {
    Trait::Text(way, Vec::from_iter(literals).join("|")).rule()
}

fn signs_of(text: &str) -> BTreeSet<Trait> {
    text.chars().filter(|&c| "{%$*&?".contains(c)).map(Trait::Sign).collect()
}

pub(super) fn traits_of(code: &Code, id: Id) -> BTreeSet<Trait> {
    let mut traits = signs_of(code.text(id));
    traits.extend(code[id].parent.map(|parent| Trait::Field(code[parent].kind, code[id].field)));
    traits.extend(code.is_in_test_module(id).then_some(Trait::InTestModule));
    let whole = code[id].parent.filter(|&parent| code.is_member(parent) && code.is_first_child(id));
    let member = whole.and_then(|whole| code.named_children(whole).pop());
    traits.extend(member.map(|name| Trait::Member(literal(code, name))));
    let mut parts = vec![(id, Way::new())];
    while let Some((whole, way)) = parts.pop() {
        for (place, part) in code.named_children(whole).into_iter().enumerate() {
            let way = [&way[..], &[place]].concat();
            if code.is_literal(part) || code.is_name(part) && code.is_label(part) {
                traits.insert(Trait::Text(way.clone(), literal(code, part)));
            }
            if regex_is_match!(r"^[A-Za-z_][\w.]*$", code.text(part))
                && code.is_argument_list(whole)
            {
                traits.insert(Trait::Variable(way.clone()));
            }
            // A name, a member and a call may stand for anything.
            if !(code.is_name(part) || code.is_member(part) || code.is_call(part)) {
                traits.insert(Trait::Kind(way.clone(), code[part].kind));
            }
            parts.extend((way.len() < MAX_DEPTH).then_some((part, way)));
        }
    }
    traits
}

/// Values at one place of which a match must have one, or a trait that it must have, or one that it must not have.
struct Condition {
    traits: Vec<Trait>,
    is_required: bool,
}

impl Condition {
    fn admits(&self, traits: &BTreeSet<Trait>) -> bool {
        self.traits.iter().any(|one| traits.contains(one)) == self.is_required
    }

    /// Adds it to the rule, and gives the words for it, if it has any that are plain.
    fn add_to(&self, rule: &mut Value) -> Option<String> {
        let texts = self.traits.iter().filter_map(|one| match one {
            Trait::Text(_, text) | Trait::Member(text) => Some(text.as_str()),
            _ => None,
        });
        let texts = texts.collect::<Vec<_>>().join("|");
        let shown = texts.replace("[\"']", "\"").replace('\\', "").replace('|', "` or `");
        let named = Some(format!("`{shown}`")).filter(|it| it.len() < 60);
        let (condition, words) = match self.traits.first()? {
            Trait::Text(way, _) => (Trait::Text(way.clone(), texts).rule(), named),
            Trait::Member(_) => (Trait::Member(texts).rule(), named),
            only @ Trait::Sign(sign) => (only.rule(), Some(format!("`{sign}`"))),
            only @ Trait::Variable(_) => (only.rule(), Some("a variable as its argument".into())),
            only => (only.rule(), None),
        };
        match self.is_required {
            true => shapes::require(rule, condition),
            false => shapes::exclude(rule, condition),
        }
        words.map(|it| format!("where it has {}{it}", if self.is_required { "" } else { "no " }))
    }
}

/// Narrows `rule` by an argument that sets all the edits apart from all that the fix left in the
/// tree, if there are too many of both for chance. Gives the words for it, which may be none.
pub(super) fn set_apart(
    rule: &mut Value,
    corrected: &[BTreeSet<Trait>],
    left: &[BTreeSet<Trait>],
) -> Option<String> {
    let (edits, others) = (corrected.len(), left.len());
    if edits < 2 || others * 2 < edits || edits * others < 8 {
        return None;
    }
    let fits = |one: &Trait, is_required: bool| match one {
        Trait::Variable(way) => is_required && way.len() == 2,
        Trait::Text(way, _) => !is_required && way[0] > 0,
        Trait::Kind(way, _) => way.len() == 2 && way[0] > 0,
        _ => false,
    };
    let sides = [(corrected.first()?, true), (left.first()?, false)];
    let all = sides.into_iter().flat_map(|(traits, is_required)| {
        let traits = traits.iter().filter(move |one| fits(one, is_required));
        traits.map(move |one| Condition { traits: vec![one.clone()], is_required })
    });
    let mut apart = all.filter(|it| {
        corrected.iter().all(|one| it.admits(one)) && !left.iter().any(|one| it.admits(one))
    });
    apart.next().map(|it| it.add_to(rule).unwrap_or_default())
}

/// All that holds for over nine in ten of the `corrected` places, with the least arbitrary last.
fn conditions(corrected: &[BTreeSet<Trait>], accepted: &[BTreeSet<Trait>]) -> Vec<Condition> {
    let seen: BTreeSet<_> = corrected.iter().flatten().collect();
    let unseen: BTreeSet<_> = accepted.iter().flatten().collect();
    let is_place =
        |it: &&Trait| matches!(it, Trait::Field(..) | Trait::Sign(_) | Trait::InTestModule);
    let unseen = unseen.into_iter().filter(is_place);
    let mut values: BTreeMap<&Way, Vec<Trait>> = BTreeMap::new();
    for &one in &seen {
        if let Trait::Text(way, _) = one {
            values.entry(way).or_default().push(one.clone());
        }
    }
    // Values that seldom repeat are data.
    let sets = values.into_values().filter(|set| set.len() * 2 <= corrected.len());
    let kinds = seen.iter().filter(|it| matches!(it, Trait::Kind(..))).map(|&it| vec![it.clone()]);
    let members = seen.iter().filter(|it| matches!(it, Trait::Member(_))).map(|&it| it.clone());
    // A single member has a pattern of its own.
    let members = Some(members.collect::<Vec<_>>()).filter(|members| members.len() > 1);
    let shared = members
        .into_iter()
        .chain(sets)
        .chain(kinds)
        .map(|traits| Condition { traits, is_required: true });
    let lacked = unseen.map(|one| Condition { traits: vec![one.clone()], is_required: false });
    let (firm, loose): (Vec<_>, Vec<_>) = lacked.partition(|it| it.traits == [Trait::InTestModule]);
    let all = loose.into_iter().chain(shared).chain(firm);
    let holds = |condition: &Condition| {
        corrected.iter().filter(|traits| !condition.admits(traits)).count() * 10 < corrected.len()
    };
    all.filter(holds).collect()
}

/// A condition for the body of what replaces a pattern, if `span` lies in it. `safe_parse` has to
/// call `parse`, and a repair there would make it call itself. So would a constant's own value.
pub(super) fn implementation(code: &Code, span: &Span, new_names: &[String]) -> Option<Value> {
    let node = code.covering(span)?;
    code.upwards(node).skip(1).find_map(|id| {
        let is_value = code.is_literal(node) && code.function_around(id).is_none();
        let name = ["name", "left", "key"].into_iter().find_map(|field| code.child(id, field))?;
        let is_defined = name != node && (code.is_defining(name) || is_value && code.is_name(name));
        let text = new_names.iter().find(|new| is_defined && *new == code.text(name))?;
        let named = json!({"field": code[name].field, "regex": exactly(text)});
        Some(json!({"inside": {"kind": code[id].kind, "stopBy": "end", "has": named}}))
    })
}

/// The cluster with what sets all of its edits apart from the code that the fix wrote or left.
pub(super) fn narrowed(pairs: &[Pair], tried: &Tried) -> Option<Cluster> {
    let (sites, new_names) = (&tried.cluster.sites, tried.cluster.successors());
    let mut cluster = tried.cluster.clone();
    let mut bodies = Vec::new();
    let [written, left] = [&tried.on_corrected, &tried.left].map(|hits| {
        let outside = hits.iter().filter(|(pair, span)| {
            let body = implementation(&pairs[*pair].new, span, &new_names);
            bodies.extend(body.clone().filter(|body| !bodies.contains(body)));
            body.is_none()
        });
        outside.collect::<Vec<_>>()
    });
    let spared = (!bodies.is_empty()).then(|| {
        bodies.into_iter().for_each(|body| shapes::exclude(&mut cluster.shape.rule, body));
        cluster.clone()
    });
    let traits = |hits: &[&(usize, Span)]| -> Vec<_> {
        let of_hit = |(pair, span): &&(usize, Span)| {
            let code = &pairs[*pair].new;
            let node = code.subtree(0).rfind(|&id| code[id].span == *span);
            // In the arguments of a macro, a match is no node of ours.
            node.map_or_else(|| signs_of(code.source.slice(span.clone())), |id| traits_of(code, id))
        };
        hits.iter().map(of_hit).collect()
    };
    // What could be an oversight is spared only for a sign that sets all of it apart.
    let is_passable = written.is_empty() && left.len() <= tried.tolerated();
    let tolerated = if is_passable { 0 } else { tried.tolerated() };
    if is_passable && left.len() < 2 || cluster.shape.form == Form::Import {
        return spared;
    }
    let corrected: Vec<_> =
        sites.iter().map(|site| traits_of(&pairs[site.pair].old, site.old)).collect();
    let (mut written, mut left) = (traits(&written), traits(&left));
    let mut conditions = conditions(&corrected, &[&written[..], &left].concat());
    // What the fix merely left may be a sibling in another place.
    conditions.retain(|condition| match condition.traits[0] {
        Trait::InTestModule => true,
        Trait::Field(..) | Trait::Text(..) | Trait::Kind(..) | Trait::Member(_) if is_passable => {
            false
        }
        Trait::Field(..) => !written.is_empty() && sites.len() > 1,
        _ => sites.len() >= MIN_PLACES - usize::from(!written.is_empty()),
    });
    for _ in 0..MAX_CONDITIONS {
        let refused = |condition: &Condition, places: &[BTreeSet<Trait>]| {
            places.iter().filter(|traits| !condition.admits(traits)).count()
        };
        let best = conditions.iter().max_by_key(|it| (refused(it, &written), refused(it, &left)));
        let Some(best) = best else { break };
        let words = best.add_to(&mut cluster.shape.rule);
        cluster.shape.setting = cluster.shape.setting.or(words);
        written.retain(|traits| best.admits(traits));
        left.retain(|traits| best.admits(traits));
        if written.is_empty() && left.len() <= tolerated {
            return Some(cluster);
        }
    }
    spared
}

/// Keeps what the edits share and may well depend on, even if no accepted code shows that they do.
pub(super) fn keep_shared(pairs: &[Pair], cluster: &mut Cluster, said: &Said) {
    let in_tests = |site: &Site| pairs[site.pair].old.is_in_test_module(site.old);
    let is_about_a_name = matches!(cluster.shape.form, Form::Rename | Form::Import);
    if !is_about_a_name && cluster.sites.iter().all(in_tests) {
        shapes::require(&mut cluster.shape.rule, Trait::InTestModule.rule());
    }
    if cluster.shape.form == Form::AddedArgument {
        keep_options(pairs, cluster);
        keep_receiver(pairs, cluster);
    }
    if cluster.shape.form != Form::Rewrite {
        return;
    }
    keep_function(pairs, cluster);
    keep_async(pairs, cluster);
    keep_guard(pairs, cluster, said);
    keep_first_argument(pairs, cluster, said);
    if cluster.sites.len() < 2 {
        return;
    }
    let shared = |of: &dyn Fn(&Pair, &Site) -> BTreeSet<Trait>| {
        let sets = cluster.sites.iter().map(|site| of(&pairs[site.pair], site));
        sets.reduce(|all, next| &all & &next).unwrap_or_default()
    };
    // What all the edits took out of its arguments is part of the mistake.
    let mut kept = shared(&|pair, site| {
        let stays = |id| {
            site.new.is_none_or(|new| {
                pair.new.leaves(new).any(|it| pair.new[it].hash == pair.old[id].hash)
            })
        };
        let lost = pair.old.leaves(site.old).filter(|&id| {
            let is_called = pair.old.is_name(id) && pair.old.is_callee(id);
            is_called && !stays(id) && !has_word(&cluster.shape.shown, pair.old.text(id))
        });
        lost.map(|id| Trait::Holds(literal(&pair.old, id))).collect()
    });
    // Where the fix only took something away, nothing but its place says what was wrong with it.
    if cluster.after().is_some_and(|after| regex_is_match!(r"^\$[A-Z]$", &after)) {
        let traits = shared(&|pair, site| traits_of(&pair.old, site.old));
        kept.extend(traits.into_iter().filter(|it| match it {
            Trait::Field(_, field) => !field.is_empty() && cluster.sites.len() >= MIN_PLACES,
            Trait::Kind(way, _) => way.len() == 2 && cluster.sites.len() >= MIN_PLACES,
            _ => false,
        }));
    }
    kept.iter().for_each(|one| shapes::require(&mut cluster.shape.rule, one.rule()));
}

/// A `get` of anything is told from the others by the name that its receivers end in.
fn keep_receiver(pairs: &[Pair], cluster: &mut Cluster) {
    let receiver = |site: &Site| {
        let code = &pairs[site.pair].old;
        let names = (site.old..code.arguments(site.old)?).filter(|&id| code.is_name(id));
        names.rev().nth(1).map(|id| code.text(id))
    };
    let names: BTreeSet<_> = cluster.sites.iter().map(receiver).collect();
    if let [Some(name)] = Vec::from_iter(names)[..]
        && cluster.shape.is_vague()
        && cluster.sites.len() > 1
    {
        let callee = format!(r"(?si).*{}(\(\))?\s*\.\w+", regex::escape(name));
        shapes::require(&mut cluster.shape.rule, Trait::Text(vec![0], callee).rule());
        cluster.shape.setting = Some(format!("of a `{name}`"));
    }
}

/// A correction that awaits, or passes an error on, is for the functions in which one can.
fn keep_function(pairs: &[Pair], cluster: &mut Cluster) {
    let needs = [
        (["await", "await_expression"], ASYNC_HEADER),
        (["try_expression"; 2], r"^[^{]*->[^{]*Result\b"),
    ];
    for (kinds, header) in needs {
        let function_of = |site: &Site| {
            let pair = &pairs[site.pair];
            let count = |code: &Code, id| {
                code.subtree(id)
                    .filter(|&id| code[id].is_named && kinds.contains(&code[id].kind))
                    .count()
            };
            let statement = pair.old.statement_around(site.old)?;
            let function = pair.old.nearest_function(site.old)?;
            let fits = count(&pair.new, pair.partner(statement)?) > count(&pair.old, statement)
                && matches!(pair.old[function].kind, "function_item" | "function_definition")
                && regex::Regex::new(header).is_ok_and(|it| it.is_match(pair.old.text(function)));
            fits.then_some(pair.old[function].kind)
        };
        if let Some(&[kind, ..]) =
            cluster.sites.iter().map(function_of).collect::<Option<Vec<_>>>().as_deref()
        {
            let function = json!({"kind": kind, "regex": header, "stopBy": {"kind": kind}});
            shapes::require(&mut cluster.shape.rule, json!({"inside": function}));
        }
    }
}

/// A call of an async runtime that was corrected only in async functions may be right in others.
fn keep_async(pairs: &[Pair], cluster: &mut Cluster) {
    let function_of = |site: &Site| {
        let (code, head) = (&pairs[site.pair].old, cluster.shape.head.as_deref()?);
        let import = code.imports.iter().find(|import| import.local == head);
        let package = import.map_or(head, |it| it.module.as_str()).split(['.', ':']).next()?;
        let function = code.nearest_function(site.old)?;
        let header = code.text(function).split('(').next()?;
        let fits = is_among(RUNTIMES, package)
            && code.is_call(site.old)
            && matches!(code[function].kind, "function_item" | "function_definition")
            && has_word(header, "async");
        fits.then_some(code[function].kind)
    };
    if let Some(&[kind, ..]) =
        cluster.sites.iter().map(function_of).collect::<Option<Vec<_>>>().as_deref()
    {
        let function = json!({"kind": kind, "regex": ASYNC_HEADER, "stopBy": {"kind": kind}});
        shapes::require(&mut cluster.shape.rule, json!({"inside": function}));
        cluster.shape.setting = Some("in an async function".to_owned());
    }
}

/// A test that stood around each edit and went with it is part of the mistake.
fn keep_guard(pairs: &[Pair], cluster: &mut Cluster, said: &Said) {
    let guards_of = |site: &Site| {
        let (pair, mut guards) = (&pairs[site.pair], BTreeSet::new());
        let code = &pair.old;
        for branch in code.upwards(site.old) {
            let Some(test) = code.child(branch, "condition") else { continue };
            let new = pair.partner(branch).and_then(|id| pair.new.child(id, "condition"));
            let is_gone = |name: &&str| {
                !code.subtree(test).contains(&site.old)
                    && !has_word(&cluster.shape.shown, name)
                    && new.is_some_and(|id| !has_word(pair.new.text(id), name))
            };
            let names = code.subtree(test).filter_map(|id| code.called(id)).filter(is_gone);
            guards.extend(names.map(|name| (code[branch].kind, name.to_owned())));
        }
        guards
    };
    let shared = cluster.sites.iter().map(guards_of).reduce(|all, next| &all & &next);
    let is_telling =
        |(_, name): &(&str, String)| cluster.sites.len() > 1 || has_word(&said.old, name);
    let Some((kind, name)) = shared.into_iter().flatten().find(is_telling) else { return };
    let test = json!({"field": "condition", "regex": format!(r"\b{}\b", regex::escape(&name))});
    let guard = json!({"kind": kind, "stopBy": "end", "has": test});
    shapes::require(&mut cluster.shape.rule, json!({"inside": guard}));
    cluster.shape.setting = Some(format!("after a test with `{name}`"));
    cluster.shape.guard = Some(name);
}

/// A call's first string may say what it does: which program it runs, or which values it formats.
fn keep_first_argument(pairs: &[Pair], cluster: &mut Cluster, said: &Said) {
    let first_of = |site: &Site| {
        let code = &pairs[site.pair].old;
        let mut calls = code.subtree(site.old).filter(|&id| code.is_call(id));
        let call = if cluster.shape.shown.contains("$$$") {
            calls.next().filter(|&id| id == site.old)
        } else {
            calls.next_back()
        }?;
        let first = *code.named_children(code.arguments(call)?).first()?;
        (code.is_literal(first) && code[first].kind.contains("string"))
            .then_some((code, call, first))
    };
    let firsts: Option<Vec<_>> = cluster.sites.iter().map(first_of).collect();
    let firsts = firsts.unwrap_or_default();
    let Some(&(code, call, first)) = firsts.first() else { return };
    let texts = || firsts.iter().map(|&(code, _, id)| code.text(id));
    if cluster.shape.shown.ends_with("($$$ARGS)") {
        let is_shared = code.word_of_literal(first).is_some()
            && firsts.iter().all(|&(other, _, id)| other[id].hash == code[first].hash)
            && (firsts.len() >= MIN_PLACES || said.old.contains(code.text(first)));
        if is_shared && !cluster.changes_definition(pairs) {
            let way = vec![code.named_children(call).len() - 1, 0];
            shapes::require(&mut cluster.shape.rule, Trait::Text(way, literal(code, first)).rule());
        }
    } else if let Some(name) =
        code.called(call).filter(|name| cluster.removed_names().contains(name))
        && regex_is_match!(r"\w!?\(\$[A-Z]\)", &cluster.shape.shown)
        && !texts().any(|text| text.contains(['{', '%']))
    {
        // Only its callee gave those signs a meaning.
        let formats = format!(r##"\b{}!?\(\s*r?#*["'`][^\n]*[{{%]"##, regex::escape(name));
        shapes::exclude(&mut cluster.shape.rule, json!({"regex": formats}));
    }
}

/// Whether a call can take one more option depends on those that it has: `open(p, "rb")` takes no
/// encoding. So a mode stays the set of the values seen, and a flag that all the edits have stays.
fn keep_options(pairs: &[Pair], cluster: &mut Cluster) {
    let mut slots: BTreeMap<Result<usize, &str>, Vec<(&Code, Id)>> = BTreeMap::new();
    for site in &cluster.sites {
        let code = &pairs[site.pair].old;
        let list = code.arguments(site.old).filter(|&list| code[list].kind == "argument_list");
        let Some(list) = list else { return };
        for (place, id) in code.named_children(list).into_iter().enumerate() {
            let entry = code.child(id, "name").zip(code.child(id, "value"));
            let (slot, value) = match entry.filter(|_| code.is_entry(id)) {
                Some((key, value)) => (Err(code.text(key)), value),
                None => (Ok(place + 1), id),
            };
            slots.entry(slot).or_default().push((code, value));
        }
    }
    let (rule, mut modes) = (&mut cluster.shape.rule, BTreeSet::new());
    let argument = |rule: Value| json!({"has": {"field": "arguments", "has": rule}});
    let keys: Vec<_> = slots.keys().filter_map(|slot| slot.err()).collect();
    for (slot, values) in &slots {
        let is_mode =
            |(code, id): &(&Code, Id)| regex_is_match!(r#"^["'][a-z+]{1,3}["']$"#, code.text(*id));
        let seen: BTreeSet<_> = values.iter().map(|(code, id)| literal(code, *id)).collect();
        let is_everywhere = values.len() == cluster.sites.len();
        let is_flag = slot.is_err() && seen.len() == 1 && values[0].0.is_constant(values[0].1);
        modes.extend(values.iter().filter(|it| is_mode(it)).map(|(code, id)| literal(code, *id)));
        if !(values.iter().all(is_mode) || is_flag && is_everywhere) {
            continue;
        }
        let seen = Vec::from_iter(seen).join("|");
        match slot {
            Err(key) if is_everywhere => {
                shapes::require(
                    rule,
                    argument(json!({"regex": format!(r"^{key}\s*=\s*({seen})$")})),
                );
            }
            Ok(place) if is_everywhere => {
                let value = json!({"nthChild": place, "regex": format!("^({seen})$")});
                shapes::require(rule, argument(value));
            }
            Err(key) => {
                let other = json!({"regex": format!(r"^{key}\s*="), "not": {"regex": format!("({seen})$")}});
                shapes::exclude(rule, argument(other));
            }
            Ok(place) => {
                // Any other keyword may be this very argument.
                let keys: String = keys.iter().map(|key| format!(r"|^{key}\s*=")).collect();
                let known = format!("^({seen})${keys}");
                shapes::exclude(
                    rule,
                    argument(json!({"nthChild": place, "not": {"regex": known}})),
                );
            }
        }
    }
    let mut unseen = json!({"regex": format!(r"^(\w+\s*=\s*)?{MODE}$")});
    if !modes.is_empty() {
        unseen["not"] = json!({"regex": format!("({})$", Vec::from_iter(modes).join("|"))});
    }
    shapes::exclude(rule, argument(unseen));
}
