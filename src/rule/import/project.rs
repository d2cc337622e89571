//! Finds and parses the YAML documents of an ast-grep project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::loss::Loss;
use crate::git;
use crate::parse::data;
use crate::parse::grammar::Language;
use crate::source::{RelPath, Source, path};
use crate::tree::{self, Root, limits};

const CONFIG_NAMES: &[&str] = &["sgconfig.yml", "sgconfig.yaml"];

#[derive(Default)]
pub(super) struct Project {
    pub(super) rules: Vec<Document>,
    pub(super) utils: Vec<Document>,
    pub(super) tests: Vec<Document>,
    /// The project's folder below our root, which its globs are relative to: empty, or ending in `/`.
    pub(super) prefix: String,
    /// Globs of file names, each with the language that they are given, if there is such a one.
    pub(super) language_globs: Vec<(Option<Language>, String)>,
    /// The folders below our root.
    pub(super) folders: BTreeSet<String>,
}

pub(super) struct Document {
    pub(super) file: String,
    pub(super) value: Value,
    default_id: String,
}

impl Document {
    pub(super) fn id(&self) -> &str {
        self.value["id"].as_str().unwrap_or(&self.default_id)
    }
}

impl Project {
    pub(super) fn read(path: &Path, root: &Path, losses: &mut Vec<Loss>) -> Self {
        let config = CONFIG_NAMES.iter().map(|name| path.join(name)).find(|file| file.is_file());
        let start = config.as_deref().unwrap_or(path);
        let folder = Path::new(".").join(if start.is_dir() {
            start
        } else {
            start.parent().unwrap_or(start)
        });
        let folder = folder.canonicalize().unwrap_or_default();
        let home =
            if folder.starts_with(root) { root.to_owned() } else { Root::find(&folder).folder };
        let documents = documents_at(start, &home, losses);
        let mut project = Self::default();
        match &documents[..] {
            [config] if start.is_file() && config.value.get("ruleDirs").is_some() => {
                project.follow(config, start.parent().unwrap_or(start), [root, &home], losses);
            }
            _ => project.sort_in(documents, losses),
        }
        project
    }

    fn follow(
        &mut self,
        config: &Document,
        folder: &Path,
        [root, home]: [&Path; 2],
        losses: &mut Vec<Loss>,
    ) {
        let real = Path::new(".").join(folder).canonicalize().unwrap_or_default();
        let below = RelPath::from_native(real.strip_prefix(root).unwrap_or(Path::new("")));
        if !below.is_empty() {
            self.prefix = format!("{below}/");
        }
        for (key, value) in config.value.as_object().into_iter().flatten() {
            let entries = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let dirs =
                entries.iter().filter_map(|entry| entry.get("testDir").unwrap_or(entry).as_str());
            let dirs: Vec<PathBuf> = dirs.map(|dir| folder.join(dir)).collect();
            let mut read =
                || dirs.iter().flat_map(|dir| documents_at(dir, home, losses)).collect::<Vec<_>>();
            match key.as_str() {
                "ruleDirs" | "testConfigs" => {
                    let documents = read();
                    self.sort_in(documents, losses);
                }
                "utilDirs" => self.utils.extend(read()),
                "languageGlobs" => {
                    for (name, globs) in value.as_object().into_iter().flatten() {
                        let globs =
                            globs.as_array().into_iter().flatten().filter_map(Value::as_str);
                        self.language_globs
                            .extend(globs.map(|glob| (name.parse().ok(), glob.to_owned())));
                    }
                }
                _ => losses.push(Loss::detail(&config.file, format!("`{key}` has no equivalent"))),
            }
        }
    }

    fn sort_in(&mut self, documents: Vec<Document>, losses: &mut Vec<Loss>) {
        for document in documents {
            let has = |key| document.value.get(key).is_some();
            if has("rule") {
                self.rules.push(document);
            } else if has("valid") || has("invalid") {
                self.tests.push(document);
            } else if has("snapshots") {
                let message =
                    "snapshots have no equivalent; an example can state `lines` and `fixed`";
                losses.push(Loss::detail(document.file, message));
            } else {
                losses
                    .push(Loss::whole(document.file, "it is neither an ast-grep rule nor a test"));
            }
        }
    }
}

/// Nothing is read outside `home`, the root of the project that is imported.
fn documents_at(start: &Path, home: &Path, losses: &mut Vec<Loss>) -> Vec<Document> {
    let strays =
        |path: &Path| path.canonicalize().is_ok_and(|real| !git::is_in_work_tree(home, &real));
    let mut files = vec![start.to_owned()];
    if start.is_dir() && !strays(start) {
        let (entries, problems) = tree::files_on_disk(start);
        let location = start.display().to_string();
        losses.extend(problems.into_iter().map(|problem| Loss::whole(&location, problem.message)));
        let yaml = entries
            .iter()
            .filter(|entry| matches!(path::extension(&entry.path), Some("yml" | "yaml")));
        files = yaml.map(|entry| entry.path.under(start)).collect();
    }
    let mut documents = Vec::new();
    for path in files {
        let file = path.display().to_string();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let outside = || Err("it lies outside the project; import it by its real path".to_owned());
        match if strays(&path) { outside() } else { parse(&path) } {
            Ok(values) => {
                let is_alone = values.len() == 1;
                documents.extend(values.into_iter().enumerate().map(|(index, value)| Document {
                    file: file.clone(),
                    value,
                    default_id: if is_alone { stem.to_string() } else { format!("{stem}-{index}") },
                }));
            }
            Err(cause) => losses.push(Loss::whole(file, cause)),
        }
    }
    documents
}

fn parse(path: &Path) -> Result<Vec<Value>, String> {
    let source = tree::read_file(path, limits::RULE_FILE)
        .and_then(|bytes| Ok(Source::try_decode(bytes)?))
        .map_err(|error| format!("cannot read it: {error}"))?;
    let nodes = data::parse_yaml(source.text()).map_err(|error| {
        let line = source.position(error.span.start).line;
        format!("invalid YAML on line {line}: {}", error.message)
    })?;
    Ok(nodes.iter().map(data::Node::to_json).filter(|value| !value.is_null()).collect())
}
