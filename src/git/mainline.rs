//! What has reached the default branch, also as the checkouts of CI show it.

use super::{Git, GitError};

pub(crate) enum Landed {
    /// The default branch's tips, here and on the remote. There are none in the checkout that CI
    /// makes of another branch.
    At(Vec<String>),
    /// This commit is all that is checked out, and nothing says of which branch.
    Perhaps(String),
    Unknown,
}

impl Git {
    /// As CI names it, else as the clone does, else the only branch of a repository without a remote.
    pub(crate) fn mainline(&self) -> Result<Option<String>, GitError> {
        let of_event = || {
            let event = std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?;
            let event: serde_json::Value = serde_json::from_slice(&event).ok()?;
            Some(event["repository"]["default_branch"].as_str()?.to_owned())
        };
        if let Some(name) =
            variable("CI_DEFAULT_BRANCH").or_else(of_event).or(self.default_branch()?)
        {
            return Ok(Some(name));
        }
        let refs = self.run(&[
            "for-each-ref",
            "--count=2",
            "--format=%(refname)",
            "refs/heads",
            "refs/remotes",
        ])?;
        let refs = String::from_utf8_lossy(&refs);
        let only = refs.trim().strip_prefix("refs/heads/").filter(|name| !name.contains('\n'));
        Ok(only.map(str::to_owned))
    }

    pub(crate) fn landed(&self) -> Result<Landed, GitError> {
        let Some(head) = self.commit_id("HEAD")? else { return Ok(Landed::At(Vec::new())) };
        let built = variable("GITHUB_REF").or(variable("CI_COMMIT_REF_NAME"));
        let Some(name) = self.mainline()? else {
            let is_named = self.line(&["for-each-ref", "--count=1", "--points-at=HEAD"])?.is_some();
            return Ok(if is_named || built.is_some() {
                Landed::Unknown
            } else {
                Landed::Perhaps(head)
            });
        };
        let mut tips = Vec::from_iter(self.commit_id(&format!("refs/remotes/origin/{name}"))?);
        let local = self.commit_id(&format!("refs/heads/{name}"))?;
        // One that lags behind may hold what has since been repaired.
        if let Some(local) = local
            && !tips.first().map_or(Ok(false), |remote| self.is_ancestor(&local, remote))?
        {
            tips.push(local);
        }
        let is_built = built.is_some_and(|built| built.trim_start_matches("refs/heads/") == name);
        tips.extend((tips.is_empty() && is_built).then_some(head));
        Ok(Landed::At(tips))
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
