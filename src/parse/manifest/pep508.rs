//! One Python requirement, such as `name[extra] >= 1.0; python_version < "3.12"`.

use super::dependency::Supply;

/// The name, which starts `text`, and the rest. `None` when this is no requirement.
pub(super) fn parse(text: &str) -> Option<(&str, Supply)> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let (name, rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let rest = match rest.trim_start().strip_prefix('[') {
        Some(extras) => extras.split_once(']')?.1.trim_start(),
        None => rest.trim_start(),
    };
    if let Some(address) = rest.strip_prefix('@') {
        return Some((name, supply_at(address.split_whitespace().next()?)));
    }
    let constraint = rest.split(';').next()?.trim().trim_matches(['(', ')']).trim();
    (constraint.is_empty() || constraint.starts_with(['=', '<', '>', '!', '~']))
        .then(|| (name, Supply::registry(constraint, is_exact(constraint))))
}

pub(super) fn is_exact(constraint: &str) -> bool {
    constraint.split(',').any(|clause| clause.trim().starts_with("==") && !clause.contains('*'))
}

pub(super) fn supply_at(address: &str) -> Supply {
    let location = address.split(['#', ';']).next().unwrap_or_default();
    if ["git+", "hg+", "svn+", "bzr+"].iter().any(|system| location.starts_with(system)) {
        Supply::git(location.rsplit_once('@').map_or("", |(_, revision)| revision))
    } else if location.contains("://") && !location.starts_with("file:") {
        Supply::url()
    } else {
        Supply::local()
    }
}
