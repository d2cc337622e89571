//! Code inside components, notebooks and scripts is checked and repaired where it stands.

use serde_json::{Value, json};

use crate::project::{NO_CONSOLE, NONE, Project};

pub(crate) fn with_pattern(languages: &str, pattern: &str, replace: Option<&str>) -> Project {
    let project = Project::new();
    let repair = replace.map(|text| format!("[repair]\nsafety = 'safe'\nreplace = {text:?}"));
    let matcher = format!("[syntax]\nlanguage = {languages}\nrule.pattern = {pattern:?}");
    project.rule("r", &format!("message = 'm'\n{matcher}\n{}", repair.unwrap_or_default()));
    project
}

const SCRIPTS: &str = "['javascript', 'typescript']";

/// Asserts that `r` flags each `hit(` of the file and nothing else, on both paths.
#[track_caller]
pub(crate) fn flags_each_hit(project: &Project, path: &str, text: &str) {
    let places = text.lines().zip(1..).flat_map(|(line, number)| {
        let column = |at: usize| line[..at].chars().count() + 1;
        line.match_indices("hit(").map(move |(at, _)| format!("{path}:{number}:{} r", column(at)))
    });
    let places: Vec<_> = places.collect();
    assert!(!places.is_empty());
    project.write(path, text);
    for flag in ["--no-cache", "--no-prefilter"] {
        let run = project.check(&[flag, path]);
        assert_eq!(run.findings(), places, "{text}");
        assert_eq!(run.problems(), NONE, "{text}");
    }
}

/// As Jupyter saves it. A cell that starts with `# ` is Markdown.
pub(crate) fn notebook(kernel: &str, cells: &[&str]) -> String {
    let cell = |text: &&str| {
        json!({
            "cell_type": if text.starts_with("# ") { "markdown" } else { "code" },
            "outputs": [{"text": ["hit (0)"]}],
            "source": text.split_inclusive('\n').collect::<Vec<_>>(),
        })
    };
    let cells: Vec<_> = cells.iter().map(cell).collect();
    format!("{:#}\n", json!({"cells": cells, "metadata": {"kernelspec": {"language": kernel}}}))
}

fn cells_of(saved: &str) -> Vec<Value> {
    let saved: Value = serde_json::from_str(saved).unwrap();
    saved["cells"].as_array().unwrap().iter().map(|cell| cell["source"].clone()).collect()
}

// In these, `hit (` stands where there is no code.
const VUE: &str = r#"<template>
  <p title="hit (0)" :a="hit(1) > 2" @click="a(); hit(2)" v-for="(x, i) in hit(3)">
    é hit (0) {{ hit(4) }}{{hit(5)}} <!-- {{ hit (0) }} -->
    <template #item="{ a = 1 }"><b v-pre><b/><b></b>{{ hit (0) }}</b>{{ hit(6) // why
    }}</template>
  </p>
</template>
<docs><script>hit (0)</script></docs>
<script lang="ts">hit(7 as number) // end</script>
<script setup lang='ts' generic="T extends A<B>">
(hit(8))
</script>
"#;
const SVELTE: &str = r#"<script module>hit(1)</script>
<Script>hit (0)</Script>
{#if a < hit(2)}it's {hit(3)}{hit("}")}{:else if hit(4)}{:else}hit (0){/if}
{#each hit(5) as { a }, i (hit(6))}{@const b = hit(7)}{@html hit(8)}{/each}
{#await hit(9) then c}{/await}{#snippet hit (a)}{/snippet}
<a on:click={() => hit(10)} class="hit (0) {a ? "b" : hit(11)}" {...hit(12)} {a}/>
<style>a { color: red }</style>
"#;
const ASTRO: &str = r#"---
const a: string = hit(`
---
`)
---
<ul a={hit(2)} b="{hit (0)}" c=`${hit(3)}`>{/* hit (0) */}
  {items.map((item) => <li>it's {hit(4)}</li>)}
</ul><p is:raw>{hit (0)}</p>
<script>hit(5 as number)</script><script is:inline>hit(6)</script>
<script type="application/ld+json">{"a": "hit (0)"}</script>
"#;
const HTML: &str = "<p>{hit (0)} {{ hit (0) }}</p><!-- <script>hit (0)</script> -->
<SCRIPT type=module>hit(1)</SCRIPT><script>[hit(2)]</script>
<script type='text/x-template'><p>hit (0)</p></script>";

#[test]
fn scripts_and_template_expressions_are_found_at_their_places() {
    let project = with_pattern(SCRIPTS, "hit($A)", None);
    for (path, text) in [("a.vue", VUE), ("a.svelte", SVELTE), ("a.astro", ASTRO), ("a.html", HTML)]
    {
        flags_each_hit(&project, path, text);
        flags_each_hit(&project, path, &text.replace('\n', "\r\n"));
    }
}

#[test]
fn defaults_computed_keys_and_style_bindings_are_code() {
    let project = with_pattern(SCRIPTS, "hit($A)", None);
    let vue = r#"<template><A #b="{ c = hit(1), [hit(2)]: d }" :[hit(3)]="e" @[hit(4)].stop="f()">
<p v-for="({ a = hit(5) }, i) in hit(6)" v-slot:[hit(7)]="b = hit(8)"/></A></template>
<style>a { b: v-bind("hit(9)") v-bind(hit(10)); /* v-bind(hit (0)) */ c: hit (0) }</style>
<style lang="less">a { b: v-bind('hit(11) + "px"') }</style>"#;
    flags_each_hit(&project, "a.vue", vue);
    let svelte = "<script lang='ts'></script>
{#snippet s(a = hit(1), b: { [c: string]: () => D } = hit(2))}{/snippet}
{#each a as { b = hit(3), c: [d = [hit(4), 1]] }, i (hit(5))}{@const { e = hit(6) } = hit(7)}{/each}
{#await a then { b = hit(8) }}{:catch { c = hit(9) }}{/await}<A let:b={{ c = hit(10) }} />";
    flags_each_hit(&project, "a.svelte", svelte);
}

#[test]
fn the_markup_in_an_astro_expression_is_html() {
    let project = with_pattern(SCRIPTS, "hit($A)", None);
    let astro = "{a && (<div><!-- {hit (0)} --><p>it's {hit(1)} > hit (0)</p></div>)}
{a ? <dt>a</dt> <dd>{hit(2)}</dd> : <br>}{hit(3) && <img src={hit(4)} b=c @d='e' f=`${hit(5)}`>}
{a.map(<T,>(b: T) => { return <ul><li>{b < c && <hr {...hit(6)}>}<li>{hit(7)}</ul> })}
{a && <script>if (b) { hit(8 as number) }</script>}{a && <><style>a { b: hit (0) }</style></>}
{hit(9) && <p>{b && <script is:inline>hit(10)</script>}{hit(11)}</p>}
{a && <code is:raw>{hit (0)}</code>}{hit(12)}";
    flags_each_hit(&project, "a.astro", astro);
    project.write("a.astro", format!("{}hit(1)", "{a && <p>".repeat(5000)));
    assert_eq!(project.check(&[]).problems(), ["syntax-error a.astro"]);

    let project = with_pattern("'tsx'", "<b>$$$</b>", None);
    project.write("a.astro", "{a && <b>{c && <br>}</b>}");
    assert_eq!(project.check(&[]).findings(), ["a.astro:1:7 r"]);
    let project = Project::with_matcher("m", "imports", "ban_packages = 'pg'");
    project.write("a.astro", "{a && <script>import 'pg'</script>}");
    assert_eq!(project.check(&[]).findings(), ["a.astro:1:15 r"]);
}

#[test]
fn python_is_read_under_its_other_names() {
    let project = with_pattern("'python'", "hit($A)", None);
    let cells = ["a, b = %time hit(1)", "%%timeit -n 5 a = hit(2)\nhit(3)", "%prun -s time hit(4)"];
    flags_each_hit(&project, "a.ipynb", &notebook("", &cells));
    for info in [json!({"name": "pyspark"}), json!({"name": "sage", "pygments_lexer": "ipython3"})]
    {
        let metadata = json!({"kernelspec": {"language": ""}, "language_info": info});
        let cells = json!([{"cell_type": "code", "source": "hit(1)"}]);
        let saved = json!({"cells": cells, "metadata": metadata});
        flags_each_hit(&project, "a.ipynb", &saved.to_string());
    }
    flags_each_hit(&project, "a.pyw", "hit(1)");
    flags_each_hit(&project, "a", "#!/usr/bin/env nix-shell\n#! nix-shell -p a -i python3\nhit(1)");
    project.write("a.ipynb", notebook("python", &["%time for a in b: hit(1)"]));
    assert_eq!(project.check(&[]).problems(), ["syntax-error a.ipynb"]);
}

#[test]
fn a_script_is_in_the_language_of_its_lang() {
    let project = with_pattern("'typescript'", "hit($A)", None);
    project.write("js.vue", "<script>hit(1)</script>");
    project.write("tsx.vue", "<script lang=\"tsx\">hit(<a/>)</script>");
    assert_eq!(project.check(&[]).findings(), ["tsx.vue:1:20 r"]);
}

#[test]
fn what_joins_the_parts_is_never_a_finding() {
    let kinds = "expression_statement, sequence_expression, parenthesized_expression, number";
    let project =
        Project::with_matcher("m", "syntax", &format!("language = 'js'\nrule.kind = '{kinds}'"));
    project.write("a.svelte", "{a}{b}<script>\nc\n</script>{d}").write("b.svelte", "<p>{a}{b}</p>");
    assert_eq!(project.check(&[]).findings(), ["a.svelte:2:1 r"]);
}

#[test]
fn a_broken_part_swallows_no_other() {
    let project = with_pattern(SCRIPTS, "hit($A)", None);
    flags_each_hit(&project, "a.html", "<script>f(`</script>\n<script>hit(1)</script>");
    let project = with_pattern("'python'", "hit($A)", None);
    flags_each_hit(&project, "a.ipynb", &notebook("python", &["a = '''", "hit(1)", "b = '''"]));
}

#[test]
fn code_in_a_foreign_form_is_named_if_it_could_match() {
    let project = with_pattern(SCRIPTS, "hit($A)", None);
    project.write("a.vue", "<template lang=\"pug\">p {{ hit(1) }}</template>");
    project.write("b.vue", "<script lang=\"coffee\">hit(1)</script>");
    project.write("c.vue", "<template lang=\"pug\">p</template>\n<script>hit(1)</script>");
    let run = project.check(&[]);
    assert_eq!(run.problems(), ["syntax-error a.vue", "syntax-error b.vue"]);
    assert_eq!(run.findings(), ["c.vue:2:9 r"]);
}

#[test]
fn cells_are_read_without_their_magics_and_outputs() {
    let project = with_pattern("'python'", "hit($A)", None);
    let cells = [
        "# hit (0)",
        "!echo hit (0) '\nif a:\n    %cd hit (0)\nb = \"é\\\"\"; hit(\"a\")\r\nlen?",
        "%%time\n%timeit -n 5 hit(2)\nc = (d\n% hit(3))",
        "%%sql\nselect hit (0)",
    ];
    let saved = notebook("python", &cells);
    flags_each_hit(&project, "a.ipynb", &saved);
    flags_each_hit(&project, "a.ipynb", &saved.replace('é', "\\ud83d\\ude00"));
    let minified = serde_json::from_str::<Value>(&saved).unwrap().to_string();
    flags_each_hit(&project, "a.ipynb", &minified);
}

#[test]
fn a_cell_is_in_the_language_of_its_kernel_or_its_magic() {
    let project = with_pattern("'typescript'", "hit($A)", None);
    project.rule("sh", "message = 'm'\n[syntax]\nlanguage = 'bash'\nrule.pattern = 'rm $A'");
    project.write("deno.ipynb", notebook("typescript", &["hit(1)"]));
    project.write("python.ipynb", notebook("python", &["hit(1)", "%%bash\nrm a"]));
    project.write("r.ipynb", notebook("R", &["hit(1)"]));
    assert_eq!(project.check(&[]).findings(), ["deno.ipynb:13:10 r", "python.ipynb:27:10 sh"]);
}

#[test]
fn escapes_hide_nothing_and_change_no_identity() {
    let project = with_pattern("'python'", "hit(\"é\")", None);
    let saved = notebook("python", &["hit(\"é\")"]);
    project.write("a.ipynb", &saved).run(&["baseline"]).exits(0);
    project.write("a.ipynb", saved.replace("hit(", "\\u0068it(").replace('é', "\\u00e9"));
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
    project.write("b.ipynb", project.read("a.ipynb"));
    assert_eq!(project.check(&[]).findings(), ["b.ipynb:13:10 r"]);
}

#[test]
fn a_broken_notebook_is_not_clean() {
    let project = with_pattern("'python'", "hit($A)", None);
    project.write("a.ipynb", "{\"cells\": [\n<<<<<<<").write("b.ipynb", "").write("c.ipynb", "{}");
    let run = project.check(&[]).exits(2);
    assert_eq!(run.problems(), ["unreadable a.ipynb", "unreadable c.ipynb"]);
    project.rule("r", NO_CONSOLE).check(&[]).exits(0);
}

#[test]
fn a_shebang_tells_the_language_of_a_file_whose_name_does_not() {
    let project = with_pattern("'python'", "hit($A)", None);
    let script = "#!/usr/bin/env -S uv run --script\nhit(1)\n";
    project.write("bin/a", script).write("b.cgi", script).write("c.txt", script);
    project.write("d", "#!/bin/sh\nhit(1)\n").write("e", "hit(1)\n").commit("start");
    assert_eq!(project.check(&[]).findings(), ["b.cgi:2:1 r", "bin/a:2:1 r"]);
    project.write("e", script).git(&["add", "e"]);
    assert_eq!(project.check(&["--staged"]).findings(), ["e:2:1 r"]);
}

#[test]
fn regions_are_those_of_the_embedded_code() {
    let project = Project::new();
    for region in ["code", "comments", "prose", "strings"] {
        let matcher = format!("[text]\nregex = 'X(\\w+)'\nwithin = '{region}'");
        project.rule(region, &format!("message = '$1 {region}'\n{matcher}"));
    }
    let markup = "<!-- Xcomments --><p a='Xstrings' :b=\"Xcode + 'Xstrings'\"/>";
    project.write("a.vue", format!("<template>{markup}</template><script>// Xcomments</script>"));
    project.write("b.ipynb", notebook("python", &["# Xprose", "Xcode(\"Xstrings\") # Xcomments"]));
    project.write("c", "#!/usr/bin/python3\nXcode('Xstrings') # Xcomments");
    let messages = project.check(&[]).messages();
    assert_eq!(messages.len(), 12);
    for message in messages {
        assert!(
            message.split_once(' ').is_some_and(|(written, found)| written == found),
            "{message}"
        );
    }
}

#[test]
fn an_allow_covers_its_own_line_of_embedded_code() {
    let project = with_pattern("['javascript', 'python']", "hit($A)", None);
    let allow = "goldsweep: allow r -- why";
    let template = format!("<template>\n<!-- {allow} -->\n{{{{ hit (0) }}}}\n</template>");
    let script = format!("<script>\n// {allow}\nhit (0)\nhit(1)\n</script>");
    flags_each_hit(&project, "a.vue", &format!("{template}{script}"));
    let cell = format!("hit(1)\n# {allow}\nhit (0)\nhit(2)\nhit (0)  # {allow}\nhit(3)");
    flags_each_hit(&project, "a.ipynb", &notebook("python", &[&cell]));
    let one_line = json!({"cells": [{"cell_type": "code", "source": cell}]});
    flags_each_hit(&project, "a.ipynb", &one_line.to_string());
}

#[test]
fn imports_are_read_in_every_host() {
    let project = Project::with_matcher("m", "imports", "ban_packages = 'pg'");
    project.write("a.vue", "<script>\nimport a from 'pg'\n</script><p>import 'pg'</p>");
    project.write("b.svelte", "{#await import('pg')}{/await}");
    project.write("c.astro", "---\nimport 'pg'\n---\n");
    project.write("d.ipynb", notebook("python", &["%pip install pg\nimport pg"]));
    project.write("e", "#!/usr/bin/env python\nimport pg\n");
    project.write("f.ipynb", notebook("typescript", &["import \"pg\""]));
    let places =
        ["a.vue:2:1", "b.svelte:1:9", "c.astro:2:1", "d.ipynb:14:10", "e:2:1", "f.ipynb:13:10"];
    assert_eq!(project.check(&[]).findings(), places.map(|place| format!("{place} r")));
}

#[test]
fn a_repair_changes_only_its_match() {
    let project = with_pattern(SCRIPTS, "hit($A)", Some("new_($A)"));
    let files = [("a.vue", VUE), ("a.svelte", SVELTE), ("a.astro", ASTRO), ("a.html", HTML)];
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project.run(&["fix"]).exits(0);
    for (path, text) in files {
        assert_eq!(project.read(path), text.replace("hit(", "new_("));
    }
}

#[test]
fn a_repair_that_does_not_fit_its_host_is_refused() {
    for (replace, text, reason) in [
        ("f(\"a\", $A)", "<template><p :a=\"hit(1)\"/></template>", "the attribute"),
        ("f({a:{b:$A}})", "<template>{{ hit(1) }}</template>", "the attribute"),
        ("f('</script>', $A)", "<script>hit(1)</script>", "the script"),
        ("if (a) $A", "<template>{{ hit(1) }}</template>", "a syntax error"),
    ] {
        let project = with_pattern(SCRIPTS, "hit($A)", Some(replace));
        project.write("a.vue", text).run(&["fix"]).says(reason);
        assert_eq!(project.read("a.vue"), text);
    }
}

#[test]
fn a_repair_in_a_notebook_is_spelt_as_json() {
    let project = with_pattern("'python'", "hit($$$A)", Some("log(\"\\t\")\nnew($$$A)"));
    let cell = "!ls\nif a:\n    hit(\n        \"é\",\n    )\nb = 1";
    let expected = cell.replace("hit(", "log(\"\\t\")\n    new(");
    let saved = |cell: &str| notebook("python", &["# hit(0)", cell]).replace('é', "\\u00e9");
    project.write("a.ipynb", saved(cell));
    project.write("b.ipynb", json!({"cells": [{"cell_type": "code", "source": cell}]}).to_string());
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.ipynb"), saved(&expected));
    assert_eq!(cells_of(&project.read("b.ipynb")), [expected]);

    let project = with_pattern("'python'", "hit($A)", Some("$A * 2"));
    let saved = notebook("python", &["hit(\"a\" + b)"]);
    project.write("a.ipynb", &saved).run(&["fix"]).exits(0);
    assert_eq!(project.read("a.ipynb"), notebook("python", &["(\"a\" + b) * 2"]));
}

#[test]
fn the_hook_sees_embedded_code() {
    let project = with_pattern("['javascript', 'python']", "hit($A)", None);
    for (path, text) in [
        ("a.vue", "<script>hit(1)</script>".to_owned()),
        ("a.ipynb", notebook("python", &["hit(1)"])),
        ("a.cgi", "#!/usr/bin/python\nhit(1)".to_owned()),
    ] {
        let answer = crate::hook::after_edit(project.write(path, text), path).json();
        assert_eq!(answer["decision"], "block", "{path}");
    }
}
