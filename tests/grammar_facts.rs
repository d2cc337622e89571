//! Derives `grammar_facts.tsv` from the grammars' sources, and fails when the file is stale.
//!
//! `GOLDSWEEP_UPDATE=1 cargo test --test grammar_facts` rewrites it.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

const TABLE: &str = "src/matcher/syntax/grammar_facts.tsv";
const MAX_GROUP_SIZE: usize = 6;
const MAX_GROUPS: usize = 3;
/// The languages in which only white space and comments stand between tokens.
const PLAIN: &[&str] = &["go", "javascript", "python", "rust", "tsx", "typescript"];

/// Tokens of which a node holds at least one.
type Group = BTreeSet<String>;

#[test]
fn the_table_matches_the_grammars() {
    let table: String = grammar_files().iter().map(|(name, file)| rows(name, file)).collect();
    for row in ["go\tdefer_statement\tdefer", "python\t^list\t[", "python\tpair.value\t:"] {
        assert!(table.lines().any(|line| line == row), "{row}");
    }
    if env::var_os("GOLDSWEEP_UPDATE").is_some() {
        fs::write(TABLE, &table).unwrap();
    }
    let stored = fs::read_to_string(TABLE).unwrap().replace("\r\n", "\n");
    assert!(stored == table, "{TABLE} is stale; run this test with GOLDSWEEP_UPDATE=1");
}

fn grammar_files() -> BTreeMap<String, PathBuf> {
    let args = ["metadata", "--format-version=1", "--locked", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut files = BTreeMap::new();
    for package in metadata["packages"].as_array().unwrap() {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        let grammars = match package["name"].as_str().unwrap().strip_prefix("tree-sitter-") {
            None | Some("language") => continue,
            Some("c-sharp") => vec![("csharp", "")],
            Some("kotlin-sg") => vec![("kotlin", "")],
            Some("md") => vec![("markdown", "tree-sitter-markdown")],
            Some("php") => vec![("php", "php_only")],
            Some("typescript") => vec![("typescript", "typescript"), ("tsx", "tsx")],
            Some(name) => vec![(name, "")],
        };
        for (name, below) in grammars {
            files.insert(name.to_owned(), folder.join(below).join("src/grammar.json"));
        }
    }
    files
}

fn rows(language: &str, file: &Path) -> String {
    let json: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let mut grammar = Grammar { json: &json, known: HashMap::new() };
    let mut aliases = Vec::new();
    collect_aliases(&json["rules"], &mut aliases);
    collect_aliases(&json["extras"], &mut aliases);

    // Each kind, with what each of the ways to produce it needs.
    let mut ways: BTreeMap<&str, Vec<Vec<Group>>> = BTreeMap::new();
    for name in json["rules"].as_object().unwrap().keys() {
        ways.entry(name).or_default().push(grammar.symbol(name));
    }
    let mut respelt = BTreeSet::new();
    for external in items(&json["externals"]) {
        match (external["name"].as_str(), external["value"].as_str()) {
            (Some(name), _) => ways.entry(name).or_default().push(Vec::new()),
            (_, Some(token)) if !is_word(token) => drop(respelt.insert(token)),
            _ => {}
        }
    }
    for alias in &aliases {
        let (name, content) = (alias["value"].as_str().unwrap(), &alias["content"]);
        if alias["named"] == true {
            let needs =
                if grammar.is_one_step(content) { grammar.needs(content) } else { Vec::new() };
            ways.entry(name).or_default().push(needs);
        } else if only_string(content) != Some(name) {
            respelt.insert(name);
        }
    }

    let respelt: Vec<_> = respelt.into_iter().filter(|token| fits_table(token)).collect();
    let mut rows = String::new();
    if !respelt.is_empty() {
        rows += &format!("{language}\t*\t{}\n", respelt.join(" "));
    }
    for (kind, ways) in ways.into_iter().filter(|(kind, _)| !kind.starts_with('_')) {
        let is_alias = aliases.iter().any(|alias| alias["value"] == kind);
        if PLAIN.contains(&language) && ways.len() == 1 && !is_alias {
            for (key, token) in grammar.edges(kind) {
                rows += &format!("{language}\t{key}\t{token}\n");
            }
        }
        let groups: Vec<_> =
            any(ways).into_iter().map(|group| Vec::from_iter(group).join(" ")).collect();
        if !groups.is_empty() {
            rows += &format!("{language}\t{kind}\t{}\n", groups.join("\t"));
        }
    }
    rows
}

struct Grammar<'a> {
    json: &'a Value,
    known: HashMap<&'a str, Vec<Group>>,
}

impl<'a> Grammar<'a> {
    fn symbol(&mut self, name: &'a str) -> Vec<Group> {
        if let Some(needs) = self.known.get(name) {
            return needs.clone();
        }
        // A rule that reaches itself needs nothing there, and an external scanner may match anything.
        self.known.insert(name, Vec::new());
        if !items(&self.json["externals"]).any(|external| external["name"] == name) {
            let needs = self.needs(&self.json["rules"][name]);
            self.known.insert(name, needs);
        }
        self.known[name].clone()
    }

    fn needs(&mut self, rule: &'a Value) -> Vec<Group> {
        let members = items(&rule["members"]);
        match rule["type"].as_str().unwrap_or_default() {
            "SYMBOL" => self.symbol(rule["name"].as_str().unwrap()),
            "SEQ" => best(members.flat_map(|member| self.needs(member)).collect()),
            "CHOICE" => any(members.map(|member| self.needs(member)).collect()),
            // A string inside a longer token is no word of its own.
            "STRING" | "TOKEN" => self.token(only_string(rule)),
            "IMMEDIATE_TOKEN" | "PATTERN" | "BLANK" | "REPEAT" | "" => Vec::new(),
            _ => self.needs(&rule["content"]),
        }
    }

    fn token(&self, text: Option<&str>) -> Vec<Group> {
        // Grammars list a keyword as external so that their scanner can see that it is expected.
        let is_external = |text: &str| {
            !is_word(text) && items(&self.json["externals"]).any(|token| token["value"] == text)
        };
        let is_selective = |text: &str| text.len() > 1 || ["@", "^", "`", "~"].contains(&text);
        let text = text.filter(|text| is_selective(text) && fits_table(text) && !is_external(text));
        text.map(|text| Group::from([text.to_owned()])).into_iter().collect()
    }

    /// The token that `kind` starts with, and those that its fields follow, if it is a plain sequence.
    fn edges(&self, kind: &str) -> Vec<(String, &'a str)> {
        let mut rule = &self.json["rules"][kind];
        while rule["type"].as_str().is_some_and(|name| name.starts_with("PREC")) {
            rule = &rule["content"];
        }
        let steps: Vec<_> = items(&rule["members"]).filter(|_| rule["type"] == "SEQ").collect();
        let token = |step: &'a Value| step["value"].as_str().filter(|_| step["type"] == "STRING");
        let start = steps.first().and_then(|step| Some((format!("^{kind}"), token(step)?)));
        let fields = steps.windows(2).filter_map(|pair| {
            let field = pair[1]["name"].as_str().filter(|_| pair[1]["type"] == "FIELD")?;
            let is_sure = self.is_one_node(&pair[1]["content"])
                && self.count_fields(rule, field, &mut BTreeSet::new()) == 1;
            Some((format!("{kind}.{field}"), token(pair[0]).filter(|_| is_sure)?))
        });
        start.into_iter().chain(fields).filter(|edge| fits_table(edge.1)).collect()
    }

    fn is_hidden(&self, name: &str) -> bool {
        name.starts_with('_') || ["inline", "supertypes"].iter().any(|list| self.lists(list, name))
    }

    fn lists(&self, list: &str, name: &str) -> bool {
        items(&self.json[list]).any(|listed| listed == name)
    }

    fn is_one_node(&self, rule: &Value) -> bool {
        match rule["name"].as_str().filter(|_| rule["type"] == "SYMBOL") {
            Some(name) => !self.is_hidden(name) || self.lists("supertypes", name),
            None => {
                rule["type"] == "CHOICE" && items(&rule["members"]).all(|it| self.is_one_node(it))
            }
        }
    }

    /// A node has the fields of the hidden rules in it too.
    fn count_fields(&self, rule: &'a Value, field: &str, seen: &mut BTreeSet<&'a str>) -> usize {
        let name = rule["name"].as_str().unwrap_or_default();
        let is_entered = rule["type"] == "SYMBOL" && self.is_hidden(name) && seen.insert(name);
        let inner = if is_entered { self.json["rules"].get(name) } else { rule.get("content") };
        let below = items(&rule["members"]).chain(inner);
        usize::from(rule["type"] == "FIELD" && name == field)
            + below.map(|inner| self.count_fields(inner, field, seen)).sum::<usize>()
    }

    /// An alias of a sequence names each of its steps, not the whole.
    fn is_one_step(&self, rule: &Value) -> bool {
        match rule["type"].as_str().unwrap_or_default() {
            "SYMBOL" => !items(&self.json["inline"]).any(|name| *name == rule["name"]),
            "CHOICE" => items(&rule["members"]).all(|member| self.is_one_step(member)),
            "STRING" | "TOKEN" => true,
            _ => false,
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn collect_aliases<'a>(value: &'a Value, aliases: &mut Vec<&'a Value>) {
    if value["type"] == "ALIAS" {
        aliases.push(value);
    }
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    items(value).chain(members).for_each(|inner| collect_aliases(inner, aliases));
}

fn only_string(rule: &Value) -> Option<&str> {
    match rule["type"].as_str()? {
        "STRING" => rule["value"].as_str(),
        "TOKEN" | "IMMEDIATE_TOKEN" | "PREC" | "PREC_LEFT" | "PREC_RIGHT" | "PREC_DYNAMIC" => {
            only_string(&rule["content"])
        }
        _ => None,
    }
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphabetic())
}

fn fits_table(token: &str) -> bool {
    !token.is_empty() && !token.contains(|c: char| c.is_whitespace() || c.is_control())
}

/// What holds whichever alternative is taken.
fn any(alternatives: Vec<Vec<Group>>) -> Vec<Group> {
    let merge = |left: Vec<Group>, right: Vec<Group>| {
        best(left.iter().flat_map(|a| right.iter().map(move |b| a | b)).collect())
    };
    alternatives.into_iter().reduce(merge).unwrap_or_default()
}

/// The few smallest groups that no other implies.
fn best(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| (group.len(), group.clone()));
    let mut kept: Vec<Group> = Vec::new();
    for group in groups.into_iter().filter(|group| group.len() <= MAX_GROUP_SIZE) {
        if kept.len() < MAX_GROUPS && !kept.iter().any(|smaller| smaller.is_subset(&group)) {
            kept.push(group);
        }
    }
    kept
}
