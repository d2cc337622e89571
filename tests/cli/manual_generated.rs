//! Writes the parts of the manual that stand between `<!-- generated: NAME -->` and `<!-- end -->`.
#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};
use serde_json::Value;

use crate::forges::{FakeGithub, Hosted};
use crate::manual::{all_help, page, pages};
use crate::manual_guides::push_shop;
use crate::project::{Project, assert_current};

const OUTLINE: &str = "src/rule/schema/outline.toml";

#[test]
fn the_generated_parts_are_current() {
    let part = Regex::new(r"(?s)<!-- generated: ([^\n]+) -->\n.*?<!-- end -->").unwrap();
    for (path, text) in pages().iter().filter(|(_, text)| part.is_match(text)) {
        let current = part.replace_all(text, |found: &Captures| {
            format!("<!-- generated: {} -->\n\n{}\n<!-- end -->", &found[1], generate(&found[1]))
        });
        assert_current(path, &current);
    }
}

fn generate(name: &str) -> String {
    match name {
        "commands" => commands(),
        "languages" => languages(),
        "agent tools" => agent_tools(),
        "pull request" => pull_request(),
        _ => keys(name.strip_prefix("keys of ").unwrap()),
    }
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut text = format!("| {} |\n|{}\n", header.join(" | "), "---|".repeat(header.len()));
    for row in rows {
        let cells: Vec<_> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}

fn code_list<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

/// The keys of one table of the outline, in the order written, after those that it inherits.
fn key_rows(name: &str) -> Vec<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Table {
        extends: Option<String>,
        keys: BTreeMap<String, toml::Spanned<(String, String)>>,
    }
    let mut outline: BTreeMap<String, Table> = toml::from_str(&page(OUTLINE)).unwrap();
    let Table { extends, keys } = outline.remove(name).unwrap();
    let mut keys: Vec<_> = keys.into_iter().collect();
    keys.sort_by_key(|(_, entry)| entry.span().start);
    let own = keys.into_iter().map(|(key, entry)| {
        let (shape, description) = entry.into_inner();
        vec![format!("`{key}`"), value_of(&shape), description]
    });
    extends.as_deref().map(key_rows).into_iter().flatten().chain(own).collect()
}

fn keys(name: &str) -> String {
    table(&["Key", "Value", "Meaning"], key_rows(name))
}

/// A shape of the outline, in a reader's words.
fn value_of(shape: &str) -> String {
    match (shape.strip_prefix("list "), shape.strip_prefix('='), shape.split_once(" | ")) {
        (Some(item), ..) if item.starts_with('=') && item.contains(',') => {
            format!("list of {}", value_of(item))
        }
        (Some(_), ..) => "list".to_owned(),
        _ if shape.starts_with("map ") => "table".to_owned(),
        (.., Some((first, rest))) => format!("{} or {}", value_of(first), value_of(rest)),
        (_, Some(words), _) if words.contains(',') => code_list(words.split(',')),
        (_, Some(_), _) => "string".to_owned(),
        _ if shape.starts_with('@') => "table".to_owned(),
        _ if shape == "count" || shape.contains("..") => "integer".to_owned(),
        _ => shape.to_owned(),
    }
}

fn languages() -> String {
    let schema = Project::plain().run(&["schema", "rule"]).exits(0).json();
    let names = &schema["definitions"]["syntax"]["properties"]["language"]["anyOf"][0]["enum"];
    code_list(names.as_array().unwrap().iter().map(|name| name.as_str().unwrap())) + "\n"
}

fn agent_tools() -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/agents");
    let files: BTreeSet<_> =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    let rows = files.iter().filter(|file| !file.ends_with("shared.toml")).map(|file| {
        let tool: Value = toml::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
        let loaded = tool["files"].as_array().unwrap().iter().filter(|entry| {
            ["unloaded", "belongs", "ignored"].iter().all(|key| entry.get(key).is_none())
        });
        let paths = loaded.map(|entry| entry["path"].as_str().unwrap());
        vec![tool["name"].as_str().unwrap().to_owned(), code_list(paths)]
    });
    table(&["Tool", "Files"], rows)
}

/// The arguments and options in one command's `--help`, each with its description on one line.
fn options_in(help: &str) -> Vec<(String, String)> {
    let start = Regex::new(r"^(?:  -\w, |  |      )((?:--|[<\[])\S+(?: [<\[]\S+)?)(?:  +(.*))?$");
    let (start, mut options) = (start.unwrap(), Vec::<(String, String)>::new());
    let listed = help.rsplit_once("\nExample").unwrap().0.lines();
    let listed = listed.skip_while(|line| !["Arguments:", "Options:"].contains(line));
    for line in listed.filter(|line| line.starts_with(' ') && !line.trim().is_empty()) {
        if let Some(found) = start.captures(line) {
            let short = line.trim().split_inclusive(", ").next().filter(|it| it.len() == 4);
            let name = format!("{}{}", short.unwrap_or(""), &found[1]);
            options.push((name, found.get(2).map_or("", |it| it.as_str()).to_owned()));
        } else if let Some((_, text)) = options.last_mut() {
            // The pages on each topic describe the values, so their names are enough.
            let line = line.trim();
            *text += &match line.strip_prefix("- ") {
                Some(value) => {
                    let comma = if text.ends_with('`') { "," } else { "" };
                    format!("{comma} `{}`", value.split(':').next().unwrap())
                }
                None if line == "Possible values:" => ". One of".to_owned(),
                None => format!(" {line}"),
            };
        }
    }
    options.retain(|(name, _)| name != "-h, --help");
    options.into_iter().map(|(name, text)| (name, text.trim().to_owned())).collect()
}

/// Each command with its own options. Those that three commands have alike are described once.
fn commands() -> String {
    let all = all_help();
    let mut uses = BTreeMap::new();
    let top_level = all.iter().filter(|(command, _)| !command.contains(' '));
    for option in top_level.flat_map(|(_, help)| options_in(help)) {
        *uses.entry(option).or_insert(0) += 1;
    }
    // A name must identify a shared option, so of several descriptions only the longest is shared.
    let mut common: Vec<_> = uses.into_iter().filter(|it| it.1 >= 3).map(|it| it.0).collect();
    common.retain(|(name, _)| name.starts_with('-'));
    common.sort_by_key(|(name, text)| (name.clone(), std::cmp::Reverse(text.len())));
    common.dedup_by_key(|(name, _)| name.clone());

    let row = |(name, text): &(String, String)| vec![format!("`{name}`"), text.clone()];
    let mut text = "## Shared options\n\n".to_owned();
    text +=
        "Every command takes `--threads`. Each lists the other shared options that it takes.\n\n";
    text += &table(&["Option", "Meaning"], common.iter().map(row));
    let mut of_parent = Vec::new();
    for (command, help) in all.iter().filter(|(command, _)| !command.is_empty()) {
        let (mut options, about) = (options_in(help), help.lines().next().unwrap());
        let level = if command.contains(' ') {
            options.retain(|option| !of_parent.contains(option));
            "###"
        } else {
            of_parent.clone_from(&options);
            "##"
        };
        text += &format!("\n{level} goldsweep {command}\n\n{about}.");
        let (shared, own): (Vec<_>, Vec<_>) = options.iter().partition(|it| common.contains(it));
        let flags = shared.iter().filter_map(|it| it.0.split(' ').find(|it| it.starts_with("--")));
        let flags = code_list(flags.filter(|flag| *flag != "--threads"));
        if !flags.is_empty() {
            text += &format!(" Shared options: {flags}.");
        }
        text += "\n";
        if !own.is_empty() {
            text += &format!("\n{}", table(&["Argument", "Meaning"], own.into_iter().map(row)));
        }
    }
    text
}

/// What a night opens for the shop: its title, its text and its diff, as a quotation.
fn pull_request() -> String {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    push_shop(&forge);
    forge.night(&[]).exits(0);
    let [pull] = &forge.open_pulls()[..] else { panic!("not one pull request") };
    let [title, body] = ["title", "body"].map(|key| pull[key].as_str().unwrap());
    let (prose, _memory) = body.rsplit_once("<!-- goldsweep ").unwrap();
    let branch = format!("origin/{}", pull["head"]["ref"].as_str().unwrap());
    let diff = forge.fresh_clone().git(&["diff", "--unified=1", "main", &branch]);
    let diff = diff[diff.find("--- ").unwrap()..].trim_end();
    let text = format!("**{title}**\n\n{}\n\n```diff\n{diff}\n```", prose.trim());
    text.lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}

#[test]
fn every_key_of_rules_and_the_config_is_in_the_manual() {
    // ast-grep documents the parts of its rule objects.
    let of_ast_grep = "pattern nth-child range position transform substring replace convert rewrite \
                       rewriter sibling-relation family-relation";
    let manual: String = pages().into_iter().map(|(_, text)| text).collect();
    let outline: toml::Table = toml::from_str(&page(OUTLINE)).unwrap();
    for (name, table) in outline.iter().filter(|it| !of_ast_grep.split(' ').any(|own| own == it.0))
    {
        for key in table["keys"].as_table().unwrap().keys() {
            let is_named = ["`", " = "].iter().any(|end| manual.contains(&format!("`{key}{end}")));
            assert!(is_named || manual.contains(&format!("\n{key} = ")), "{name}.{key}");
        }
    }
}
