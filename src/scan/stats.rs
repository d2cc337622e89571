//! Where a scan spent its work, for `--stats`.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

#[derive(Debug, Default)]
pub(crate) struct Stats {
    pub(crate) read: Volume,
    /// The files that were ruled out by their skeletons, and the size of those.
    pub(crate) skimmed: Volume,
    pub(crate) parsed: Volume,
    pub(crate) files_recalled: u64,
    pub(crate) parse_time: Duration,
    pub(crate) rules: Vec<RuleStats>,
    /// Whether what some name refers to depended on other files.
    pub(crate) followed_names: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Volume {
    pub(crate) files: u64,
    pub(crate) bytes: u64,
}

#[derive(Debug, Default)]
pub(crate) struct RuleStats {
    pub(crate) id: String,
    /// Without the time of parsing, which rules share.
    pub(crate) time: Duration,
    pub(crate) files_run: u64,
    /// The size of the files whose syntax tree it needed.
    pub(crate) bytes_parsed: u64,
    /// It needs no particular text, so every file in its scope is parsed.
    pub(crate) forces_parse: bool,
    /// Its verdict, which spans files, still held.
    pub(crate) is_recalled: bool,
}

/// Counts from many threads.
#[derive(Default)]
pub(super) struct Meter {
    read: [AtomicU64; 2],
    skimmed: [AtomicU64; 2],
    parsed: [AtomicU64; 2],
    files_recalled: AtomicU64,
    parse_nanos: AtomicU64,
    rules: Vec<RuleMeter>,
}

#[derive(Default)]
struct RuleMeter {
    nanos: AtomicU64,
    files_run: AtomicU64,
    bytes_parsed: AtomicU64,
    forces_parse: AtomicBool,
}

impl Meter {
    pub(super) fn new(rule_count: usize) -> Self {
        Self { rules: (0..rule_count).map(|_| RuleMeter::default()).collect(), ..Self::default() }
    }

    pub(super) fn read(&self, bytes: usize) {
        add_file(&self.read, bytes);
    }

    pub(super) fn recalled(&self) {
        self.files_recalled.fetch_add(1, Relaxed);
    }

    pub(super) fn skimmed(&self, bytes: usize) {
        add_file(&self.skimmed, bytes);
    }

    pub(super) fn parsed(&self, bytes: usize, time: Duration) {
        add_file(&self.parsed, bytes);
        self.parse_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn ran(
        &self,
        rule: usize,
        time: Duration,
        bytes_parsed: Option<usize>,
        unfiltered: bool,
    ) {
        let meter = &self.rules[rule];
        meter.nanos.fetch_add(time.as_nanos() as u64, Relaxed);
        meter.files_run.fetch_add(1, Relaxed);
        if let Some(bytes) = bytes_parsed {
            meter.bytes_parsed.fetch_add(bytes as u64, Relaxed);
            meter.forces_parse.fetch_or(unfiltered, Relaxed);
        }
    }

    pub(super) fn add_to<'a>(&self, stats: &mut Stats, ids: impl Iterator<Item = &'a str>) {
        let volume = |[files, bytes]: &[AtomicU64; 2]| Volume {
            files: files.load(Relaxed),
            bytes: bytes.load(Relaxed),
        };
        stats.read = volume(&self.read);
        stats.skimmed = volume(&self.skimmed);
        stats.parsed = volume(&self.parsed);
        stats.files_recalled = self.files_recalled.load(Relaxed);
        stats.parse_time = Duration::from_nanos(self.parse_nanos.load(Relaxed));
        stats.rules.extend(ids.zip(&self.rules).map(|(id, meter)| RuleStats {
            id: id.to_owned(),
            time: Duration::from_nanos(meter.nanos.load(Relaxed)),
            files_run: meter.files_run.load(Relaxed),
            bytes_parsed: meter.bytes_parsed.load(Relaxed),
            forces_parse: meter.forces_parse.load(Relaxed),
            is_recalled: false,
        }));
    }
}

fn add_file([files, total]: &[AtomicU64; 2], bytes: usize) {
    files.fetch_add(1, Relaxed);
    total.fetch_add(bytes as u64, Relaxed);
}
