//! How many bytes of a file are read, by what it is read for.

/// A file that rules check, unless the config sets `limits.max_file_size`.
pub(crate) const CHECKED_FILE: u64 = 32 << 20;
/// A rule file or a config, ours or ast-grep's.
pub(crate) const RULE_FILE: u64 = 8 << 20;
pub(crate) const BASELINE: u64 = 256 << 20;
/// A manifest, a CI file, an ignore file, or a linter's settings.
pub(crate) const SETTINGS: u64 = 1 << 20;
/// A file that may pin a tool's version.
pub(crate) const LOCKFILE: u64 = 32 << 20;
/// GitHub ignores a larger CODEOWNERS file.
pub(crate) const CODEOWNERS: u64 = 3 << 20;
/// A document or a script that is read as context, also in an earlier commit.
pub(crate) const CONTEXT: u64 = 1 << 20;
/// Code that is searched for definitions and uses.
pub(crate) const SEARCHED_CODE: u64 = 16 << 20;
/// Larger data files are recordings and dumps, in which a name means nothing.
pub(crate) const SEARCHED_DATA: u64 = 256 << 10;
/// Code that is learnt from. Larger source files are generated.
pub(crate) const HANDWRITTEN_CODE: u64 = 2 << 20;
/// A file that is compared with others, to see whether it was renamed.
pub(crate) const RENAMED_FILE: u64 = 4 << 20;
/// A file that is compared line by line with its earlier version.
pub(crate) const DIFFED_FILE: u64 = 1 << 20;
/// A transcript or a draft that the user names.
pub(crate) const USER_INPUT: u64 = 32 << 20;
/// What a command printed.
pub(crate) const COMMAND_OUTPUT: u64 = 256 << 20;
