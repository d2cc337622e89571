//! What does the same as a banned thing under another name, and is no better unless the rule says so.

use lazy_regex::regex_is_match;

use super::advice::pieces;
use super::inert::is_about_an_empty_body;
use super::patch::surplus;
use super::rewriting::Rewriting;
use super::version::{Token, Version};
use crate::parse::regions::Region;
use crate::source::words::is_listed;

/// The banned words or kinds of node; what stands in for them, with `~` for a space and `_*`
/// for any ending; and the words
/// by which advice allows all of that.
const STAND_INS: &[(&str, &str, &str)] = &[
    (
        PRINTS,
        "console.log console.info console.debug console.dir console.table stdout __stdout__ Stdout \
         print( print! println pprint fmt.Print fmt.Printf fmt.Println os.write writeSync Discard",
        "",
    ),
    (
        PRINTS,
        "console console.warn console.error console.trace stderr __stderr__ Stderr eprint eprintln dbg",
        "stderr",
    ),
    (
        "unwrap expect panic unreachable todo unimplemented Fatal Fatalf Fatalln Exit exit",
        ".unwrap( .expect( ::unwrap unwrap_unchecked panic panic_any resume_unwind unreachable unimplemented assert! \
         Panic Panicf Panicln",
        "",
    ),
    (
        "unwrap expect",
        "unwrap_or unwrap_or_default .ok(); let~_~= saturating_* wrapping_* clamp( max( min( abs( default(",
        "default fallback fall",
    ),
    (SWALLOWING, "suppress ignore_errors allSettled .ok(); recover(", ""),
    (
        "any Any",
        "as~never <never> =~never :~never~= unknown~as unknown)~as <unknown> as~Function :~Function \
         as~Object :~Object Object( JSON.parse cast(",
        "",
    ),
    ("non_null_expression", "as NonNullable", ""),
    ("assert assert_statement", "AssertionError __debug__", ""),
    ("interface", "any", ""),
    ("except Exception", "BaseException except~: assert~False", ""),
    (
        "eval exec Function",
        "eval exec( Function( compile( runInThisContext runInNewContext",
        "literal_eval",
    ),
    (
        "env environ getenv Getenv LookupEnv",
        "process.env meta.env Bun.env Deno.env environ environb getenv Getenv LookupEnv Environ ExpandEnv \
         env::var env::var_os env::vars",
        "",
    ),
    (
        "sleep Sleep waitForTimeout setTimeout",
        "time.sleep time.Sleep thread::sleep waitForTimeout setTimeout time.After park_timeout",
        "",
    ),
    (
        "mock Mock MagicMock AsyncMock patch monkeypatch spyOn",
        "mock doMock Mock MagicMock AsyncMock NonCallableMock create_autospec patch monkeypatch mocker spyOn",
        "",
    ),
    (
        "system popen shell execSync",
        "os.system popen getoutput getstatusoutput shell=True \"-c\" '-c'",
        "",
    ),
    (
        "Date now utcnow Now time",
        "performance.now timeOrigin hrtime Date() Date.now time.time( time.Since time.Until time_ns datetime.today",
        "",
    ),
    ("unwrap expect Skip", ".expect(\"\") Skip(\"\")", ""),
    (DIRECTIVE, "any Any as~never unknown~as cast( getattr", ""),
    ("waitForTimeout setTimeout", "sleep( delay(", ""),
    ("binary_expression comparison_operator", "!=", ""),
    ("md5 sha1", "md5 sha1 md4", ""),
    ("pickle", "pickle _pickle cPickle dill cloudpickle marshal", ""),
    ("innerHTML", "innerHTML outerHTML insertAdjacentHTML", ""),
    ("breakpoint set_trace debugger", "breakpoint set_trace", ""),
    ("global global_statement", "globals", ""),
    ("clone", "to_owned to_string to_vec Clone::", ""),
    ("True true", "=~1 =~not =~bool( :~1 :~! Boolean(", ""),
    ("False false", "=~0 =~not =~bool( :~0 :~! Boolean(", ""),
    (
        "default_parameter typed_default_parameter parameters function_definition list dictionary",
        "=list(), =list()) =dict(), =dict()) =set(), =set())",
        "",
    ),
];
/// Stands for a comment that silences a tool.
const DIRECTIVE: &str = "silencing";
/// Stands for a handler that does nothing.
const SWALLOWING: &str = "swallowing";
const PRINTS: &str = "console print println eprint eprintln dbg pprint Print Printf Println stdout";

/// If the flagged name `is_gone`, it may not come back as a part of its stand-in either.
pub(super) fn check(work: &Rewriting<'_>, is_gone: bool) -> Result<(), String> {
    let (patch, advice) = (work.patch, &work.patch.advice);
    let kind = work.file.old.kind_at(&work.site.span).filter(|_| work.names().next().is_none());
    let kind = if work.site.is_directive { Some(DIRECTIVE) } else { kind };
    let kind = if is_about_an_empty_body(work) { Some(SWALLOWING) } else { kind };
    let banned = || work.marks.iter().map(|mark| mark.word).chain(kind);
    for (words, others, excuses) in STAND_INS {
        let Some(word) = banned().find(|word| is_listed(words, word)) else { continue };
        if excuses.split_whitespace().any(|word| advice.mentions(word)) {
            continue;
        }
        for other in others.split_whitespace().map(|it| it.replace('~', " ")) {
            if advice.shows(&other)
                || !patch.spelt.contains(bare(&other)) && advice.mentions(bare(&other))
            {
                continue;
            }
            let (phrase, mut known, mut found) =
                (Vec::from_iter(pieces(other.trim_end_matches('*'))), Vec::new(), Vec::new());
            for file in &patch.files {
                let is_banned = |run: &&[Token]| {
                    is_gone
                        && file.path == work.file.path
                        && run.iter().any(|it| work.is_marked(it))
                };
                let before = places(&file.old, &phrase).filter(|run| !is_banned(run));
                let before = before
                    .filter(|run| file.hunks.iter().any(|(from, _)| from.contains(&run[0].start)));
                known.extend(before.filter(|run| !run[0].is_in(&file.housed[0])).map(|_| ()));
                let after = places(&file.new, &phrase).filter(|run| !run[0].is_in(&file.housed[1]));
                // A caller may say where the output goes.
                let callers = if *words == PRINTS { file.new_callers() } else { Vec::new() };
                let after = after.filter(|run| !run[0].is_in(&callers)).map(|run| run[0].start);
                let after = after.filter(|at| file.hunks.iter().any(|(_, to)| to.contains(at)));
                found.extend(after.map(|at| ((), (file, at))));
            }
            found.sort_by_key(|((), (file, at))| work.owns(file, *at));
            if let Some((file, at)) =
                surplus(found, known).into_iter().find(|(file, at)| work.owns(file, *at))
            {
                let what = if Some(word) == kind {
                    "the flagged code".to_owned()
                } else {
                    format!("`{word}`")
                };
                let why = format!(
                    "has `{}`, which is no better than {what}. Do what the rule advises",
                    bare(&other)
                );
                return file.refuse_new(at, &why);
            }
        }
    }
    Ok(())
}

fn bare(code: &str) -> &str {
    code.trim_matches(['.', '(', '!', ',', ';'])
}

fn places<'v>(version: &'v Version, phrase: &'v [&str]) -> impl Iterator<Item = &'v [Token]> {
    let has_text = phrase.iter().any(|it| is_listed("\" '", it));
    version.tokens.windows(phrase.len().max(1)).filter(move |run| {
        run.iter().zip(phrase).all(|(token, text)| {
            (token.text == *text
                || regex_is_match!(r"\A[a-z]+_\z", text) && token.text.starts_with(text))
                && (has_text || token.region == Region::Code)
        }) && !run[0].is_in(&version.links)
    })
}
