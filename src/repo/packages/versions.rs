//! The versions of tools and dependencies that manifests, toolchain files and CI files state.

use lazy_regex::regex;

use crate::parse::manifest::{Manifest, ManifestFormat};
use crate::source::{path, words};

/// Stands for the package itself.
pub(crate) const OWN: &str = "version";

/// Each runtime with its other names, and the files that hold nothing but its version.
const RUNTIMES: &[(&str, &str, &str)] = &[
    ("node", "node.js nodejs", ".nvmrc .node-version"),
    ("python", "python3 cpython", ".python-version"),
    ("go", "golang", ".go-version"),
    ("rust", "rustc msrv", "rust-toolchain rust-toolchain.toml"),
    ("ruby", "", ".ruby-version"),
    ("java", "jdk", ".java-version"),
    ("bun", "", ".bun-version"),
    ("pnpm", "", ""),
    ("yarn", "", ""),
    ("npm", "", ""),
];
/// Files with a line for each tool.
const TOOL_LISTS: &str = ".tool-versions mise.toml .mise.toml";
const MANIFESTS: &str = "package.json pnpm-workspace.yaml pyproject.toml Cargo.toml go.mod";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stated {
    pub(crate) numbers: Vec<u64>,
    /// Nothing lower will do. Otherwise it is one version that is in use.
    pub(crate) is_required: bool,
}

/// The name under which files list the tool that a text calls `written`.
pub(crate) fn tool_named(written: &str) -> String {
    let runtime = RUNTIMES.iter().find(|(_, others, _)| words::is_among(others, written));
    runtime.map_or_else(|| written.to_lowercase(), |runtime| runtime.0.to_owned())
}

pub(crate) fn is_runtime(tool: &str) -> bool {
    RUNTIMES.iter().any(|runtime| runtime.0 == tool)
}

/// The names of the files that may state a version of `tool` for their folder.
pub(crate) fn file_names(tool: &str) -> impl Iterator<Item = &'static str> + use<> {
    let runtime = RUNTIMES.iter().find(|runtime| runtime.0 == tool);
    let own = runtime.into_iter().flat_map(|runtime| [runtime.2, TOOL_LISTS]);
    own.chain([MANIFESTS]).flat_map(str::split_whitespace)
}

/// The numbers of the first version in `text`.
pub(crate) fn numbers(text: &str) -> Vec<u64> {
    let version = regex!(r"[0-9]+(?:\.[0-9]+){0,2}").find(text).map_or("", |found| found.as_str());
    version.split('.').map_while(|number| number.parse().ok()).collect()
}

/// What the text of `file` states.
pub(crate) fn stated_in(tool: &str, file: &str, text: &str) -> Vec<Stated> {
    if let Some(format) = ManifestFormat::of(file) {
        let manifest = format.parse(file, text).ok();
        return manifest.map_or_else(Vec::new, |manifest| declared_by(tool, &manifest, text));
    }
    let name = path::file_name(file);
    let is_own = RUNTIMES.iter().any(|(it, _, files)| *it == tool && words::is_among(files, name));
    let value = |line: &str| {
        let line = line.split('#').next()?.trim().trim_start_matches("- ");
        if is_own {
            return (!line.contains('=') || line.starts_with("channel")).then(|| line.to_owned());
        }
        let (key, value) = line.split_once([' ', ':', '='])?;
        let key = key.trim_end_matches("-version").trim_end_matches("_VERSION");
        (tool_named(key) == tool).then(|| value.to_owned())
    };
    let values: Vec<_> = text.lines().filter_map(value).collect();
    let versions = values.iter().flat_map(|value| value.split(','));
    versions.filter_map(|version| stated(version, false)).collect()
}

/// What a manifest states; `text` is its own.
pub(crate) fn declared_by(tool: &str, manifest: &Manifest, text: &str) -> Vec<Stated> {
    let at = |keys: &[&str]| manifest.document.as_ref()?.text_at(keys);
    let (required, pinned): (Vec<Option<&str>>, Option<&str>) = match tool {
        OWN => {
            let places: [&[&str]; 4] = [
                &["version"],
                &["project", "version"],
                &["package", "version"],
                &["workspace", "package", "version"],
            ];
            (Vec::new(), places.into_iter().find_map(at))
        }
        "python" => {
            let poetry = at(&["tool", "poetry", "dependencies", "python"]);
            (vec![at(&["project", "requires-python"]), poetry], None)
        }
        "rust" => {
            let shared = at(&["workspace", "package", "rust-version"]);
            (vec![at(&["package", "rust-version"]), shared], None)
        }
        "go" => (vec![text.lines().find_map(|line| line.strip_prefix("go "))], None),
        _ if is_runtime(tool) => {
            let manager = at(&["packageManager"]).and_then(|it| it.strip_prefix(tool));
            (vec![at(&["engines", tool])], manager.or(at(&["volta", tool])))
        }
        _ => {
            let own = manifest.dependencies.iter().filter(|it| is_package_of(&it.name, tool));
            let catalog = manifest.document.iter().flat_map(|it| it.members_at(&["catalog"]));
            let listed = catalog.filter(|entry| is_package_of(&entry.key, tool));
            let listed = listed.map(|entry| entry.node.as_str());
            (own.map(|it| Some(it.supply.version.as_str())).chain(listed).collect(), None)
        }
    };
    let ranges = required.into_iter().flatten().flat_map(|range| range.split("||"));
    let required = ranges.filter_map(|range| stated(range, true));
    required.chain(pinned.and_then(|version| stated(version, false))).collect()
}

fn stated(range: &str, is_required: bool) -> Option<Stated> {
    let lower = range.split(',').find(|bound| !bound.trim_start().starts_with(['<', '!']))?;
    let numbers = numbers(lower);
    (!numbers.is_empty() && !lower.starts_with("catalog:"))
        .then_some(Stated { numbers, is_required })
}

/// `next` is Next.js, `tailwindcss` Tailwind, and `@remix-run/node` a part of Remix.
fn is_package_of(package: &str, tool: &str) -> bool {
    let stem = tool.strip_suffix(".js").unwrap_or(tool);
    let scope = package.strip_prefix('@').and_then(|rest| rest.split('/').next());
    let module = package.rsplit('/').next().filter(|_| package.starts_with("github.com/"));
    let name = scope.or(module).unwrap_or(package);
    package.eq_ignore_ascii_case(tool)
        || name.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem))
            && ["", "js", "css", "-run", "-orm"].contains(&&name[stem.len()..])
}

#[cfg(test)]
mod tests {
    use super::stated_in;

    #[test]
    fn each_kind_of_file_states_versions() {
        let package = r#"{"engines": {"node": ">=20.1"}, "packageManager": "pnpm@9.1.0",
            "dependencies": {"next": "^14 || ^15", "next-auth": "4", "@remix-run/node": "2.1.0"}}"#;
        for (tool, file, text, expected) in [
            ("node", ".nvmrc", "v22.3.0\n", "22.3.0"),
            ("node", ".tool-versions", "ruby 3.3\nnodejs 22.1\n", "22.1"),
            ("node", "ci.yml", "  node-version: [18, 20]\n  node-version-file: a1\n", "18 20"),
            ("rust", "rust-toolchain.toml", "[toolchain]\nchannel = \"1.90\"\n", "1.90"),
            ("node", "package.json", package, "20.1+"),
            ("pnpm", "package.json", package, "9.1.0"),
            ("next.js", "package.json", package, "14+ 15+"),
            ("remix", "package.json", package, "2.1.0+"),
            ("python", "pyproject.toml", "[project]\nrequires-python = '<4,>=3.10'", "3.10+"),
            ("go", "go.mod", "module a\n\ngo 1.24.1\n", "1.24.1+"),
        ] {
            let show = |stated: &super::Stated| {
                let numbers: Vec<_> = stated.numbers.iter().map(u64::to_string).collect();
                numbers.join(".") + if stated.is_required { "+" } else { "" }
            };
            let found: Vec<_> = stated_in(tool, file, text).iter().map(show).collect();
            assert_eq!(found.join(" "), expected, "{tool} in {file}");
        }
    }
}
