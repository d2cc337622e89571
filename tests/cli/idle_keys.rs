//! Keys and captures that would have no effect.

use crate::project::Project;

#[test]
fn each_is_refused_with_its_fix() {
    let python = "[syntax]\nlanguage = 'python'\nrule.pattern = 'f($A)'";
    let cases = [
        ("m", "[text]\nregex = '(?<T>a)'\nunless = 'b $T'", "Use `unless_file`"),
        ("m", "[text]\nregex = '(a)'\nunless = 'b ${1}'", "Use `unless_file`"),
        ("m", "[text]\nregex = 'a'\nunless = '(?<T>b)'", "Write `(?:"),
        ("m", "[text]\nregex = 'a'\nunless = 'a'", "Name the exception"),
        ("m", "[text]\nregex = 'a'\nunless_file = 'a'", "Name the exception"),
        ("m", "[text]\nregex = 'echo $HOME'", "For a dollar sign"),
        ("m", "[text]\nregex = '(?<NAME>a)'\nunless_file = '$NAMES'", "Did you mean `NAME`"),
        ("$0", "[text]\nregex = 'a'\nrequired = true", "captures nothing"),
        ("m", "[text]\nregex = 'a'\n[repair]\nsafety = 'safe'", "Add `replace`"),
        ("m", "[text]\nregex = 'a'\n[examples]\ngood = { changed = 'a' }", "judge a diff"),
        ("m", &format!("{python}\nutils.u.kind = 'call'"), "Name one in `rule`"),
        (
            "m",
            &format!("{python}\nrewriters = {{ id = 'a', rule.kind = 'call', fix = 'b' }}"),
            "without `transform`",
        ),
        ("m", "[layout]\nforbid = true\n[repair]\nreplace = 'a'", "in `guidance`"),
        ("$NAME", "[layout]\nrequire = 'a'", "MISSING"),
        ("m", "[layout]\nunique = 'STEM'", "Name a capture"),
        ("m", "[layout]\nunique = '$PATH'", "Name a capture"),
        ("m", "[layout]\nimmutable = false", "Write `true`"),
        ("m", "[layout]\nimmutable = true\nin = 'a'", "It goes with"),
        ("m", "[data]\npath = '$.tags'\nunique = true", "$.tags[*]"),
        ("m", "[data]\npath = '$.a'\nmin_length = 0", "write 1"),
        ("$VALUE", "[data]\npath = '$.a'\nrequired = true", "does not capture"),
        ("$MISSING", "[data]\npath = '$.a'\nmin = 1", "does not capture"),
        ("$VERSION", "[dependency]\nrequire = 'a'", "does not capture"),
        ("m", "[dependency]\necosystem = 'go'\ninherited = false", "change `ecosystem`"),
        ("m", "[dependency]\necosystem = 'npm'\nban = 'a'\nkinds = 'indirect'", "is Go's"),
        ("m", "[dependency]\npinned = true\nsources = 'path'", "Add `registry`"),
        ("m", "[markdown]\nheadings = 'A'\nordered = true", "list the others"),
        ("m", "[markdown]\ntitle = true\nlevel = 2", "It goes with"),
    ];
    let project = Project::plain();
    for (index, (message, keys, _)) in cases.iter().enumerate() {
        project.rule(&format!("r{index}"), &format!("message = '{message}'\n{keys}"));
    }
    let errors = project.run(&["rules"]).exits(2).stderr;
    for (index, (_, keys, help)) in cases.iter().enumerate() {
        let own: Vec<_> =
            errors.split('×').filter(|error| error.contains(&format!("/r{index}.toml"))).collect();
        let words = |error: &str| {
            error.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
        };
        assert!(own.len() == 1 && words(own[0]).contains(help), "{keys}\n{own:#?}");
    }
}

#[test]
fn their_lookalikes_load() {
    let project = Project::plain();
    let rules = [
        "[text]\nregex = '\\$HOME|[$a-z]+$'\nunless = '(TODO|FIXME)$'",
        "[text]\nregex = 'a'\nrequired = true\n[repair]\nreplace = 'a'\nsafety = 'safe'",
        "[data]\npath = '$..id'\nunique = true",
        "[data]\npath = '$.a'\nkeys = true\nunique = true",
        "[dependency]\ninherited = true\nkinds = ['indirect', 'dev']",
        "[markdown]\ntitle = true\nlevel = 2\nforbid = 'A'",
    ];
    for (index, keys) in rules.iter().enumerate() {
        project.rule(&format!("r{index}"), &format!("message = 'm'\n{keys}"));
    }
    project.run(&["rules"]).exits(0);
}

#[test]
fn an_unused_transform_loads_and_its_test_says_so() {
    let project = Project::plain();
    let keys = "message = 'Use $NEW.'\n[syntax]\nlanguage = 'python'\nrule.pattern = 'f($A)'\n\
        transform.HALF.substring = { source = '$A', startChar = 1 }\n\
        transform.NEW.substring = { source = '$HALF', startChar = 1 }\n\
        transform.SPARE.substring = { source = '$A', startChar = 2 }";
    project.rule("r", keys).run(&["check"]).exits(0);
    let notes = project.run(&["test"]).exits(0).says("nothing uses the transform `SPARE`").stderr;
    assert_eq!(notes.lines().count(), 1, "{notes}");
}
