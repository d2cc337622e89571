//! Embeds the rule files under `rules/` and names this build for the cache.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let (mut rules, mut tools) = (String::new(), String::new());
    for path in files_under(Path::new("rules"))? {
        if path.extension().is_some_and(|ext| ext == "toml") {
            let name = path.to_string_lossy().replace('\\', "/");
            let text = fs::read_to_string(&path)?;
            let _ = match name.strip_prefix("rules/agents/") {
                Some(file) => writeln!(tools, "({:?}, {text:?}),", file.trim_end_matches(".toml")),
                None => writeln!(rules, "({name:?}, {text:?}),"),
            };
        }
    }
    fs::write(out_dir.join("builtin_rules.rs"), format!("&[\n{rules}]"))?;
    fs::write(out_dir.join("agent_tools.rs"), format!("&[\n{tools}]"))?;

    // Two builds of one version can differ, so the cache is keyed by the sources themselves.
    let mut hasher = blake3::Hasher::new();
    hasher.update(&fs::read("Cargo.lock").unwrap_or_default());
    hasher.update(tools.as_bytes());
    for path in files_under(Path::new("src"))? {
        hasher.update(blake3::hash(&fs::read(path)?).as_bytes());
    }
    fs::write(out_dir.join("build_id"), hasher.finalize().to_hex().as_str())?;
    for input in ["rules", "src", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    Ok(())
}

fn files_under(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_under(&path)?);
        } else {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
