//! `--stats`: what was read and parsed, and what each rule cost.

use std::fmt::Write;

use crate::scan::Stats;

pub(crate) fn render(stats: &Stats) -> String {
    let Stats { read, skimmed, parsed, files_recalled, parse_time, .. } = stats;
    let mut text = format!(
        "read    {} files, {} bytes ({files_recalled} answered from the cache)\n\
        skimmed {} files, ruled out by parsing {} of their bytes\n\
        parsed  {} files, {} bytes, in {parse_time:.0?} of thread time\n\n",
        read.files, read.bytes, skimmed.files, skimmed.bytes, parsed.files, parsed.bytes
    );
    let mut rules: Vec<_> = stats.rules.iter().collect();
    rules.sort_by_key(|rule| std::cmp::Reverse((rule.bytes_parsed, rule.time)));
    let width = rules.iter().map(|rule| rule.id.chars().count()).fold(4, usize::max);
    let _ = writeln!(
        text,
        "{:width$}  {:>9}  {:>9}  {:>12}",
        "rule", "time (ms)", "files run", "bytes parsed"
    );
    for rule in rules {
        let remark = if rule.forces_parse {
            "  forces a full parse: it needs no particular text"
        } else if rule.is_recalled {
            "  answered from the cache"
        } else {
            ""
        };
        let millis = rule.time.as_secs_f64() * 1000.0;
        let _ = writeln!(
            text,
            "{:width$}  {millis:>9.1}  {:>9}  {:>12}{remark}",
            rule.id, rule.files_run, rule.bytes_parsed
        );
    }
    text
}
