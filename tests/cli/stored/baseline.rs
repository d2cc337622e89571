//! Every kind of baseline line still accepts its finding.

use super::{TODAY, assert_unchanged, json_lines, list, repository, run, texts};
use crate::project::NONE;

const BASELINE: &str = ".goldsweep/baseline.jsonl";

#[test]
fn each_line_accepts_one_finding_and_is_written_again_as_it_was() {
    for script in ["baseline", "oversized", "packs"] {
        let project = repository(script);
        assert_eq!(project.check(&TODAY).exits(0).findings(), NONE);
        for update in [&["baseline", "--prune"][..], &["baseline"]] {
            run(&project, update).exits(0);
            assert_unchanged(&project);
        }

        let lines = json_lines(&project.read(BASELINE));
        let found = project.remove(BASELINE).check(&TODAY).json();
        assert_eq!(texts(list(&found["findings"]), "rule"), texts(&lines, "rule"));
        run(&project, &["baseline"]).exits(0);
        // A line that is written today may also have a site.
        let mut rewritten = json_lines(&project.read(BASELINE));
        rewritten
            .iter_mut()
            .for_each(|line| _ = line.as_object_mut().unwrap().shift_remove("site"));
        assert_eq!(rewritten, lines);
    }
}
