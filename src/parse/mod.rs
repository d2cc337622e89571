//! Grammars, Markdown, and data with spans.

pub(crate) mod anchors;
pub(crate) mod data;
pub(crate) mod directive;
pub(crate) mod embedded;
pub(crate) mod fields;
pub(crate) mod gaps;
pub(crate) mod grammar;
pub(crate) mod manifest;
pub(crate) mod markdown;
pub(crate) mod memory;
pub(crate) mod outline;
pub(crate) mod regions;
pub(crate) mod shell;
pub(crate) mod skeleton;

/// Lets the tests show what a panic in a parser costs. A release build has none of it.
fn panic_on_request(text: &str) {
    static MARK: std::sync::LazyLock<Option<String>> =
        std::sync::LazyLock::new(|| std::env::var("GOLDSWEEP_PANIC_ON").ok());
    debug_assert!(!MARK.as_ref().is_some_and(|mark| text.contains(mark)), "{text}");
}
