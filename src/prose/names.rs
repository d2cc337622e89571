//! What the words of a name or a path suggest.

use lazy_regex::regex_is_match;

use crate::source::words;

const PLACEHOLDERS: &str = "abc bar baz foo foobar my myapp myfile mymodule myproject nnn nnnn \
    placeholder qux some something xx xxx xxxx xyz your yyy yyyy 123 1234 12345 123456";
const RECORDS: &str = "adr adrs archive changelog changelogs changes changeset decisions history \
    license migration news plans proposals releases rfcs";

/// Whether it stands for something that the reader is to fill in.
pub(crate) fn is_placeholder(name: &str) -> bool {
    name.contains(['<', '>', '{', '}', '$', '%', '…'])
        || name.contains("...")
        || name.contains("path/to")
        || words::of_name(name).any(|word| words::is_among(PLACEHOLDERS, word))
}

/// Whether the document records the past, and so is right to name what is gone.
pub(crate) fn is_record_of_the_past(path: &str) -> bool {
    path.split(['/', '.']).any(|word| words::is_among(RECORDS, word))
}

/// Whether the document is meant to be copied elsewhere.
pub(crate) fn is_template(path: &str) -> bool {
    let path = path.to_lowercase();
    ["template", "assets/", "example", "sample"].iter().any(|word| path.contains(word))
}

/// Whether the file was made for one occasion.
pub(crate) fn is_one_off(path: &str) -> bool {
    regex_is_match!(
        "(?i-u)(?:^|[/_.-])(?:hotfix|fix|repro|tmp|temp|workaround|hack|wip|incident|outage)\
         (?:$|[/_.-])",
        path
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_about_a_name() {
        type Question = fn(&str) -> bool;
        let table: [(Question, &[&str], &[&str]); 4] = [
            (
                is_placeholder,
                &["src/<name>.rs", "path/to/a.md", "myHandler"],
                &["mysql.rs", "food"],
            ),
            (is_record_of_the_past, &["CHANGELOG.md", "docs/adr/1.md"], &["docs/address.md"]),
            (is_template, &["PR_TEMPLATE.md", "/assets/a.md"], &["references/api.md"]),
            (is_one_off, &["src/hotfix_cart.py", "tmp/a.py"], &["src/prefix.py", "fixes/"]),
        ];
        for (question, yes, no) in table {
            yes.iter().for_each(|name| assert!(question(name), "{name}"));
            no.iter().for_each(|name| assert!(!question(name), "{name}"));
        }
    }
}
