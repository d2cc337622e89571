//! What a framework adds to resolution by default, once a package.json depends on it.

use crate::source::path;

pub(super) struct Framework {
    pub(super) package: &'static str,
    /// Each name that stands for a folder of the package, and the folders to try.
    aliases: &'static [(&'static str, &'static [&'static str])],
    /// The modules that it makes up, with all below them.
    provides: &'static [&'static str],
    /// The folder in which it writes the tsconfig.json that the project's own extends.
    output: Option<&'static str>,
    /// Whether `./a` also stands for the files of each platform, such as `a.ios.ts`.
    pub(super) has_platforms: bool,
}

const PLAIN: Framework =
    Framework { package: "", aliases: &[], provides: &[], output: None, has_platforms: false };

pub(super) const FRAMEWORKS: &[Framework] = &[
    Framework {
        package: "@sveltejs/kit",
        aliases: &[("$lib", &["src/lib"])],
        provides: &["$app", "$env", "$service-worker", "$types"],
        output: Some(".svelte-kit"),
        ..PLAIN
    },
    Framework {
        package: "nuxt",
        aliases: &[
            ("~", &["app", ""]),
            ("@", &["app", ""]),
            ("~~", &[""]),
            ("@@", &[""]),
            ("#shared", &["shared"]),
        ],
        provides: &["#app", "#build", "#components", "#imports"],
        output: Some(".nuxt"),
        ..PLAIN
    },
    Framework {
        package: "@docusaurus/core",
        aliases: &[("@site", &[""]), ("@theme", &["src/theme"])],
        provides: &["@docusaurus", "@generated", "@theme", "@theme-init", "@theme-original"],
        ..PLAIN
    },
    Framework { package: "@vue/cli-service", aliases: &[("@", &["src"])], ..PLAIN },
    Framework { package: "@react-router/dev", provides: &["+types"], ..PLAIN },
    Framework { package: "parcel", aliases: &[("~", &[""])], ..PLAIN },
    Framework { package: "react-native", has_platforms: true, ..PLAIN },
    Framework { package: "expo", has_platforms: true, ..PLAIN },
];

impl Framework {
    /// The places for which `name` stands in the package at `folder`.
    pub(super) fn expand(&self, folder: &str, name: &str) -> Vec<String> {
        let (head, rest) = name.split_once('/').unwrap_or((name, ""));
        let roots = self.aliases.iter().filter(|alias| alias.0 == head).flat_map(|alias| alias.1);
        roots.filter_map(|root| path::join(folder, &format!("{root}/{rest}"))).collect()
    }

    /// Types for a route are imported as if they stood beside it: `./$types`.
    pub(super) fn provides(&self, name: &str) -> bool {
        let head = name.split('/').find(|part| !matches!(*part, "." | ".."));
        head.is_some_and(|head| self.provides.contains(&head.trim_end_matches(".js")))
    }
}

/// Whether a framework writes the file at `written`, so that no checkout has it.
pub(super) fn is_generated(written: &str) -> bool {
    written.split('/').any(|part| FRAMEWORKS.iter().any(|known| known.output == Some(part)))
}
