//! The events by which every change starts a workflow.

use crate::parse::data::Node;
use crate::repo::ci::run::{Filter, Run};

/// Under this event, a job has the base branch until it asks for the pull request.
pub(super) const IN_BASE: &str = "pull_request_target";

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) name: &'static str,
    /// It starts the workflow again when a draft is marked ready.
    pub(super) sees_ready: bool,
}

/// Each such event, with its path filters. If there is none, one event that says why not.
pub(super) fn events(on: Option<&Node>, default_branch: Option<&str>) -> Vec<(Event, Run)> {
    let mut events = Vec::new();
    for name in ["pull_request", IN_BASE, "push"] {
        let settings = on.and_then(|on| on.get(name));
        if settings.is_none() && !on.is_some_and(|on| on.strings().any(|event| event.0 == name)) {
            continue;
        }
        let list =
            |key: &str| Some(settings?.get(key)?.strings().map(|item| item.0).collect::<Vec<_>>());
        let filter = |key: &str| {
            Some(Filter::of_globs(&format!("its workflow's `{key}`"), list(key)?.into_iter()))
        };
        let has_type = |kind: &str| list("types").map(|types| types.contains(&kind));
        let doubt = if name == "push" {
            let is_any = list("branches").map(|names| names == ["**"]);
            let has_tags = list("tags").or(list("tags-ignore")).is_some();
            (!is_any.unwrap_or(!has_tags) || list("branches-ignore").is_some())
                .then_some("only some pushes start its workflow. Add `pull_request` to `on`")
        } else if has_type("opened") == Some(false) || has_type("synchronize") == Some(false) {
            Some("not every push to a pull request starts its workflow. Remove `types`")
        } else {
            let misses = |branch: &str| {
                filter("branches").is_some_and(|names| !names.holds(branch))
                    || filter("branches-ignore").is_some_and(|names| names.holds(branch))
            };
            default_branch.is_some_and(misses).then_some(
                "pull requests to the default branch do not start its workflow. Remove the filter of branches",
            )
        };
        let filters =
            filter("paths").into_iter().chain(filter("paths-ignore").map(Filter::inverted));
        let at = Run { filters: filters.collect(), ..Run::default() }.doubted(doubt);
        events.push((Event { name, sees_ready: has_type("ready_for_review") == Some(true) }, at));
    }
    if events.iter().any(|event| event.1.doubt.is_none()) {
        events.retain(|event| event.1.doubt.is_none());
    } else if events.is_empty() {
        let doubt = "no pull request or push starts its workflow. Add `pull_request` to `on`";
        events.push((Event { name: "", sees_ready: false }, Run::default().doubted(Some(doubt))));
    }
    events
}
