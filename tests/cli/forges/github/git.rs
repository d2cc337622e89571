//! Git over HTTP, and the pushes that GitHub refuses.

use std::io::Write;
use std::process::Stdio;

use tiny_http::Request;

use super::{Account, Answer, REPOSITORY, State, header, refuse};
use crate::project::Project;

const PRE_RECEIVE: &str = r#"#!/bin/sh
case $REMOTE_USER in *'[bot]') ;; *) exit 0 ;; esac
while read -r _ new _; do
  case $new in *[!0]*) ;; *) continue ;; esac
  for file in $(git log --format= --name-only "$new" --not --all -- .github/workflows); do
    echo "refusing to allow a GitHub App to create or update workflow \`$file\` without \`workflows\` permission"
    exit 1
  done
done
"#;

pub(super) fn repository() -> Project {
    let git = Project::plain();
    git.git(&["init", "-q", "--bare", "-b", "main"]);
    git.write("hooks/pre-receive", PRE_RECEIVE);
    #[cfg(unix)]
    {
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(git.root().join("hooks/pre-receive"), mode).unwrap();
    }
    git
}

impl State {
    pub(super) fn serve_git(&self, who: Account, request: &Request, body: &[u8]) -> Answer {
        let Some(url) = request.url().strip_prefix(&format!("/{REPOSITORY}.git")) else {
            return refuse(404, "Not Found");
        };
        if url.ends_with("git-receive-pack") && !who.may_write() {
            return refuse(403, "Permission denied");
        }
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let mut backend = self.git.program("git");
        backend.arg("http-backend").env("GIT_PROJECT_ROOT", self.git.root()).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REMOTE_USER", who.login),
            ("PATH_INFO", path),
            ("QUERY_STRING", query),
            ("REQUEST_METHOD", request.method().as_str()),
            ("CONTENT_TYPE", &header(request, "Content-Type")),
            ("HTTP_CONTENT_ENCODING", &header(request, "Content-Encoding")),
        ]);
        let mut child = backend
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(body);
        let output = child.wait_with_output().unwrap().stdout;
        let Some(end) = memchr::memmem::find(&output, b"\r\n\r\n") else {
            return refuse(500, "git failed");
        };
        let head = String::from_utf8_lossy(&output[..end]);
        let kind =
            head.lines().find_map(|line| line.strip_prefix("Content-Type: ")).unwrap_or_default();
        (200, vec![("Content-Type", kind.to_owned())], output[end + 4..].to_vec())
    }

    /// Whether `revisions` name any commit.
    pub(super) fn has_commits(&self, revisions: &str) -> bool {
        let mut git = self.git.program("git");
        !git.args(["rev-list", "-1", revisions, "--"]).output().unwrap().stdout.is_empty()
    }
}
