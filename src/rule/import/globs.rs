//! Respells ast-grep's globs. There `*` crosses `/`, every glob starts at the project's folder, and
//! one that names a folder does not cover its files.

use lazy_regex::regex;
use serde_json::Value;

use super::project::Project;
use crate::source::{Globs, path};

/// The globs of `files` or `ignores`, in the order in which they must stand.
#[derive(Default)]
pub(super) struct Converted {
    /// Names that may be folders, each followed by the `!` glob that takes back the files in it.
    pub(super) names: Vec<String>,
    pub(super) others: Vec<String>,
}

pub(super) fn convert(
    rule: &Value,
    key: &str,
    project: &Project,
    lost: &mut Vec<String>,
) -> Converted {
    let entries = rule[key].as_array().map_or(std::slice::from_ref(&rule[key]), Vec::as_slice);
    let (mut names, mut others) = (Vec::new(), Vec::new());
    for entry in entries {
        let Some(written) = entry.get("glob").unwrap_or(entry).as_str() else { continue };
        // Only early versions match `./`. Either way, no finding may be lost.
        let glob = written.strip_prefix("./").filter(|_| key == "files").unwrap_or(written);
        if glob.is_empty()
            || glob.starts_with(['/', '!'])
            || glob.starts_with("./")
            || glob.ends_with('/')
        {
            lost.push(format!("`{written}` in `{key}`, which matches no file in ast-grep"));
            continue;
        }
        let mut new = crossing(glob);
        if entry["caseInsensitive"] == true {
            new = in_any_case(&new);
        }
        let new = match project.prefix.as_str() {
            _ if key == "files" && new.starts_with("**") => new,
            "" if !new.contains('/') => format!("/{new}"),
            prefix => globset::escape(prefix) + &new,
        };
        let globs = Globs::new([&new]).unwrap_or_default();
        let is_open = glob.trim_end_matches('}').ends_with('*') || glob.contains("*,");
        let folder =
            project.folders.iter().filter(|_| !is_open).find(|folder| globs.is_match(folder));
        let name = path::file_name(glob);
        if !name.contains(['*', '?'])
            && !is_open
            && (folder.is_some() || path::extension(name).is_none())
        {
            names.push(new);
            continue;
        }
        if let Some(folder) = folder.filter(|_| key == "ignores") {
            lost.push(format!(
                "the files in {folder}/, since `{written}` in `ignores` covers a whole folder here"
            ));
        }
        others.push(new);
    }
    names.sort_by_key(|name| name.matches('/').count());
    let names = names.into_iter().flat_map(|name| [name.clone(), format!("!{name}/**")]);
    Converted { names: names.collect(), others }
}

/// `glob`, with each `*` spelt so that it also matches across folders.
fn crossing(glob: &str) -> String {
    let respell = |found: &regex::Captures<'_>| {
        let run = found.get_match();
        let (before, after) = (&glob[..run.start()], &glob[run.end()..]);
        let opens = before.is_empty() || before.ends_with('/');
        let is_recursive = run.len() == 2
            && (opens || before.ends_with(['{', ',']))
            && (after.is_empty() || after.starts_with(['/', ',', '}']));
        let is_deep = before.ends_with("**/");
        match run.as_str() {
            text if !text.starts_with('*') || is_recursive => text,
            _ if opens && after.is_empty() && !is_deep => "**",
            _ if opens => {
                if is_deep {
                    "*"
                } else {
                    "**/*"
                }
            }
            // A glob covers all below what it matches.
            _ if after.is_empty() || after.starts_with("/**") => "*",
            _ if after.starts_with('/') => "*/**",
            _ => "{*,*/**/*}",
        }
        .to_owned()
    };
    regex!(r"\\.|\[[!^]?\]?[^\]]*\]|\*+").replace_all(glob, respell).into_owned()
}

fn in_any_case(glob: &str) -> String {
    let respell = |found: &regex::Captures<'_>| {
        let text = found[0].trim_start_matches('[').trim_end_matches(']');
        let (negation, letters) = text.split_at(usize::from(text.starts_with(['!', '^'])));
        match letters.contains(|c: char| c.is_ascii_alphabetic()) && !text.starts_with('\\') {
            true => format!(
                "[{negation}{}{}]",
                letters.to_ascii_lowercase(),
                letters.to_ascii_uppercase()
            ),
            false => found[0].to_owned(),
        }
    };
    regex!(r"\\.|\[[^\]]+\]|[a-zA-Z]").replace_all(glob, respell).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Globs, Project, convert};

    /// ast-grep hands its globs to `globset` with the default options.
    #[test]
    fn converted_globs_match_the_files_that_ast_greps_do() {
        let parts = ["a", "ab", "B"];
        let mut folders = vec![String::new()];
        for index in 0..13 {
            let parent = folders[index].clone();
            folders.extend(parts.map(|part| format!("{parent}{part}/")));
        }
        let files = folders
            .iter()
            .flat_map(|folder| ["a.ts", "b.ts", "ab.js"].map(|name| format!("{folder}{name}")));
        let files: Vec<_> = files.collect();
        for glob in [
            "*",
            "**",
            "*.ts",
            "**.ts",
            "a*",
            "a*.ts",
            "a/*",
            "a/*.ts",
            "a/**",
            "a/**/*",
            "a*/b.ts",
            "a*/**",
            "*/a.ts",
            "*b/*.js",
            "*a*b*",
            "a/*/b.ts",
            "**/a*b.js",
            "**/b/*",
            "a",
            "a/ab",
            "**/a",
            "a.ts",
            "{a,B}/*.{ts,js}",
            "{*.js,a/*}",
            "{a/**,b.ts}",
            "[a-b]/b.ts",
            "a/[*]",
            "a/?.ts",
        ] {
            for in_any_case in [false, true] {
                let rule = json!({"ignores": [{"glob": glob, "caseInsensitive": in_any_case}]});
                let new = convert(&rule, "ignores", &Project::default(), &mut Vec::new());
                let new = Globs::new([new.names, new.others].concat()).unwrap();
                let old =
                    globset::GlobBuilder::new(glob).case_insensitive(in_any_case).build().unwrap();
                let old = old.compile_matcher();
                for file in &files {
                    assert_eq!(
                        new.is_match(file),
                        old.is_match(file),
                        "{glob} as {:?} on {file}",
                        new.patterns()
                    );
                }
            }
        }
    }
}
