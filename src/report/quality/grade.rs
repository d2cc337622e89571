//! The formula: a finding spoils some lines, and the score is the share of lines that are sound.

use serde::{Deserialize, Serialize};

use crate::finding::Severity;

/// The lines that an error, a warning and a note spoil.
const WEIGHTS: [usize; 3] = [100, 30, 10];
/// So that one finding does not fail a small folder.
const MIN_LINES: usize = 500;
/// So that a lock file or a fixture does not hide its neighbours' findings.
pub(super) const MAX_LINES_PER_FILE: usize = 2000;
pub(super) const GRADES: [(char, usize); 5] =
    [('A', 90), ('B', 80), ('C', 70), ('D', 60), ('F', 0)];

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub(super) files: usize,
    pub(super) lines: usize,
    pub(super) errors: usize,
    pub(super) warnings: usize,
    pub(super) notes: usize,
    /// The files that could not be checked.
    pub(super) unchecked: usize,
}

impl Tally {
    pub(super) fn count(&mut self, severity: Severity) {
        *match severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
            Severity::Note => &mut self.notes,
        } += 1;
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.files += other.files;
        self.lines += other.lines;
        self.errors += other.errors;
        self.warnings += other.warnings;
        self.notes += other.notes;
        self.unchecked += other.unchecked;
    }

    pub(super) fn by_severity(&self) -> [usize; 3] {
        [self.errors, self.warnings, self.notes]
    }

    pub(super) fn findings(&self) -> usize {
        self.by_severity().iter().sum()
    }

    /// Rounded down, so that only no findings make 100. `None` when nothing was checked.
    pub(super) fn score(&self) -> Option<usize> {
        let spoilt: usize =
            self.by_severity().iter().zip(WEIGHTS).map(|(count, weight)| count * weight).sum();
        let lines = self.lines.max(MIN_LINES);
        (self.files > 0 || spoilt > 0).then(|| 100 * lines / (lines + spoilt))
    }

    pub(super) fn grade(&self) -> Option<char> {
        let score = self.score()?;
        GRADES.iter().find(|(_, lowest)| score >= *lowest).map(|grade| grade.0)
    }
}

/// The formula, and the rest of the method in words.
pub(super) fn method() -> [String; 2] {
    let [error, warning, note] = WEIGHTS;
    let bands: Vec<_> =
        GRADES[..4].iter().map(|(grade, lowest)| format!("{grade} from {lowest}")).collect();
    [
        format!(
            "score = 100 × lines / (lines + {error} × errors + {warning} × warnings + {note} × notes)"
        ),
        format!(
            "Grades are {}, and F below. Lines are the non-blank lines of the files that a rule reads. A file counts for \
             at most {MAX_LINES_PER_FILE} lines, and a row for at least {MIN_LINES}. Findings in the baseline count. Allowed and \
             exempted ones, those of trial rules, and rule health do not. The trend checks earlier commits with today's rules.",
            bands.join(", ")
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn scores_and_grades_follow_the_formula() {
        for (files, lines, [errors, warnings, notes], expected) in [
            (0, 0, [0, 0, 0], None),
            (1, 0, [0, 0, 0], Some((100, 'A'))),
            (99, 100_000, [0, 0, 1], Some((99, 'A'))),
            (1, 900, [1, 0, 0], Some((90, 'A'))),
            (1, 899, [1, 0, 0], Some((89, 'B'))),
            (1, 1, [1, 0, 0], Some((83, 'B'))),
            (1, 700, [0, 10, 0], Some((70, 'C'))),
            (1, 600, [0, 0, 40], Some((60, 'D'))),
            (1, 500, [5, 0, 0], Some((50, 'F'))),
            (0, 0, [1, 0, 0], Some((83, 'B'))),
        ] {
            let tally = Tally { files, lines, errors, warnings, notes, unchecked: 0 };
            assert_eq!(tally.score().zip(tally.grade()), expected, "{tally:?}");
        }
    }
}
