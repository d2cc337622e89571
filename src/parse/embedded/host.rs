//! The kinds of file that embed code, and the languages that a file may hold.

use crate::parse::grammar::{self, Language};
use crate::source::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount)]
pub(crate) enum Host {
    Html,
    Vue,
    Svelte,
    Astro,
    Notebook,
}

impl Host {
    pub(crate) fn of(file: &str) -> Option<Self> {
        Some(match path::extension(file)? {
            "html" | "htm" | "xhtml" => Self::Html,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "astro" => Self::Astro,
            "ipynb" => Self::Notebook,
            _ => return None,
        })
    }

    pub(crate) fn languages(self) -> &'static [Language] {
        use Language::*;
        match self {
            Self::Html => &[Html, JavaScript, TypeScript, Tsx, Css],
            Self::Vue | Self::Svelte | Self::Astro => &[JavaScript, TypeScript, Tsx, Css],
            Self::Notebook => &[
                Python, Bash, JavaScript, TypeScript, C, Cpp, CSharp, Elixir, Go, Haskell, Java,
                Kotlin, Lua, Php, Ruby, Rust, Scala, Swift,
            ],
        }
    }
}

/// The languages that a file of this name may hold.
pub(crate) fn languages_of(file: &str) -> &'static [Language] {
    let own = || grammar::listed_language_of(file).map_or(&[][..], std::slice::from_ref);
    Host::of(file).map_or_else(own, Host::languages)
}
