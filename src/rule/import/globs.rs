//! Respells ast-grep's globs, in which `*` crosses `/` and every glob starts at the project's folder.

use serde_json::Value;

/// Converts one entry of `files` or `ignores`. `prefix` is the project's folder below the root.
pub(super) fn convert(entry: &Value, prefix: &str) -> Option<String> {
    let glob = entry.get("glob").unwrap_or(entry).as_str()?;
    let glob = glob.strip_prefix("./").unwrap_or(glob);
    let mut parts = Vec::new();
    for part in glob.split('/') {
        if part.starts_with('*') && part != "**" && parts.last() != Some(&"**") {
            parts.push("**");
        }
        parts.push(part);
    }
    let mut glob = parts.join("/");
    if entry["caseInsensitive"] == true {
        glob = in_any_case(&glob);
    }
    Some(match prefix {
        _ if glob.starts_with("**") => glob,
        "" if !glob.contains('/') => format!("/{glob}"),
        _ => format!("{prefix}{glob}"),
    })
}

fn in_any_case(glob: &str) -> String {
    let mut in_class = false;
    let respell = |c: char| {
        in_class = c == '[' || (in_class && c != ']');
        if c.is_ascii_alphabetic() && !in_class {
            format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase())
        } else {
            c.to_string()
        }
    };
    glob.chars().map(respell).collect()
}
