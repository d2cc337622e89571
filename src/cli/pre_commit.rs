//! What a run of the pre-commit framework asks of a hook that is set up as `check --staged`.

/// Git or the framework sets one of these in each of git's hooks.
const OF_GIT_HOOKS: &[&str] = &[
    "GIT_INDEX_FILE",
    "PRE_COMMIT_CHECKOUT_TYPE",
    "PRE_COMMIT_IS_SQUASH_MERGE",
    "PRE_COMMIT_PRE_REBASE_UPSTREAM",
    "PRE_COMMIT_REMOTE_NAME",
    "PRE_COMMIT_REWRITE_COMMAND",
];

/// `pre-commit run`, as a person or CI starts it.
pub(super) struct ManualRun {
    /// Its `--from-ref`. It does not tell a hook of `--all-files`.
    pub(super) from: Option<String>,
}

impl ManualRun {
    pub(super) fn detect() -> Option<Self> {
        let is_set = |name: &&str| std::env::var_os(name).is_some();
        let from = std::env::var("PRE_COMMIT_FROM_REF").ok().filter(|from| !from.is_empty());
        (is_set(&"PRE_COMMIT") && !OF_GIT_HOOKS.iter().any(is_set)).then_some(Self { from })
    }
}
