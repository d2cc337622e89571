//! Why a tool passed a bad example. This only words a refusal, and never decides one.

use super::setup::Setup;
use crate::tree::Tree;

/// Why the tool says nothing in `host`, even when it is asked about that file.
pub(super) fn of_silence(setup: &Setup, tree: &Tree, host: &str) -> Option<String> {
    listed(setup, tree, host, false)
}

/// Why CI's run passes what the tool reports when it is asked about `host`.
pub(super) fn of_run(setup: &Setup, tree: &Tree, host: &str) -> Option<String> {
    let mut arguments = setup.steps_for(host).flat_map(|step| &step.arguments);
    let of_step = arguments.find_map(|word| {
        let text = &word.text;
        if setup.tool.ci.fixes.contains(text) {
            Some(format!(
                "`{text}` fixes the code in CI, and the step passes. Remove that flag there"
            ))
        } else {
            (word.is_glob && text.contains("**")).then(|| {
                format!(
                    "the shell expands the unquoted `{text}`, and reads `**` as `*`. Quote the glob"
                )
            })
        }
    });
    of_step.or_else(|| listed(setup, tree, host, true))
}

fn listed(setup: &Setup, tree: &Tree, host: &str, is_of_run: bool) -> Option<String> {
    let mut causes = setup.tool.causes.iter().filter(|cause| cause.is_of_run == is_of_run);
    let steps: Vec<_> = setup.steps_for(host).map(|step| step.line()).collect();
    causes.find_map(|cause| cause.tell(&steps, tree, host))
}
