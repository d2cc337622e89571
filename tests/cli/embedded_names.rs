//! A component's markup uses the names of its script in ways of its own.

use crate::embedded::with_pattern;
use crate::project::{NONE, Project};

fn with_symbol(names: &str) -> Project {
    let project = Project::new();
    let repair = "[repair]\nsafety = 'safe'\nreplace = 'other'";
    project
        .rule("r", &format!("message = '$NAME'\n[symbol]\nname = {names}\nfrom = 'ui'\n{repair}"));
    project
}

/// Asserts the uses as they are written, on both paths, and that none of them is repaired.
#[track_caller]
fn uses(project: &Project, path: &str, text: &str, expected: &str) {
    project.write(path, text);
    for flag in ["--no-cache", "--no-prefilter"] {
        let run = project.check(&[flag, path]);
        assert_eq!(run.messages().join(" "), expected, "{text}");
        assert_eq!(run.problems(), NONE, "{text}");
    }
    project.run(&["fix"]);
    assert_eq!(project.read(path), text);
}

#[test]
fn a_tag_is_a_use_of_its_component() {
    let project = with_symbol("['Button', 'MyCard', 'Modal', 'Menu.Item']");
    let imports = "import { Button, MyCard, Modal, Menu as M } from 'ui'; import * as ui from 'ui'";
    let tags =
        "<Button>a</Button><button/><my-card/><modal/><M.Item/><ui.Button/><!-- <Button/> -->";
    let vue = format!(
        "<template>{tags}<p v-pre><Button/></p></template><script setup>{imports}</script>"
    );
    uses(&project, "a.vue", &vue, "Button my-card modal M.Item ui.Button");
    uses(
        &project,
        "a.svelte",
        &format!("<script>{imports}</script>{tags}"),
        "Button M.Item ui.Button",
    );
    let astro = format!(
        "---\n{imports}\n---\n{tags}{{a && <Modal><br></Modal>}}{{a.map(Modal => <Modal><br></Modal>)}}"
    );
    uses(&project, "a.astro", &astro, "Button M.Item ui.Button Modal");
    uses(
        &project,
        "b.vue",
        "<script>import Button from 'b'</script><template><Button/></template>",
        "",
    );
}

#[test]
fn a_directive_or_a_shorthand_is_a_use() {
    let project = with_symbol("['get', 'onDone', 'vFocus']");
    let script = "<script>import { get, onDone, vFocus } from 'ui'</script>";
    let vue =
        "<template><A :get v-bind:on-done.prop v-focus:a.b get /><A :get='a' @get /></template>";
    uses(&project, "a.vue", &format!("{script}{vue}"), "get on-done v-focus");
    let svelte =
        "<a use:get={1} in:onDone|local bind:get class:get /><a class:get={a} on:get get />";
    uses(&project, "a.svelte", &format!("{script}{svelte}"), "get onDone get get");
}

#[test]
fn a_subscription_is_a_use_of_its_store() {
    let project = with_symbol("['page', 'state', 'derived']");
    let script = "import { page, state, derived } from 'ui'
const a = $page.url, b = $derived(1), c = $state.raw(1), d = ($page) => $page.url";
    let svelte = format!("<script>{script}</script>{{$state.a}}");
    uses(&project, "a.svelte", &svelte, "$page $state");
    uses(&project, "a.vue", &format!("<script>{script}</script>"), "");
}

#[test]
fn a_repair_never_renames_an_attribute_along_with_its_value() {
    let script = "import { get } from 'ui'";
    let markup = "<A {get} b={get} {...get} />";
    let files = [
        ("a.svelte", format!("<script>{script}</script>{markup}")),
        ("a.astro", format!("---\n{script}\n---\n{markup}{{a && {markup}}}{{a && <img {{get}}>}}")),
    ];
    let by_pattern = with_pattern("['javascript', 'typescript']", "get", Some("other"));
    for (project, script) in [(with_symbol("'get'"), "{ get }"), (by_pattern, "{ other }")] {
        files.iter().for_each(|(path, text)| _ = project.write(path, text));
        project.run(&["fix"]).says("also the name of its attribute");
        for (path, text) in &files {
            let expected = text.replace("b={get} {...get}", "b={other} {...other}");
            assert_eq!(project.read(path), expected.replace("{ get }", script));
        }
    }
}
