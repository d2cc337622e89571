//! TypeScript, JavaScript and components.

use super::Migration;

const LOG: (&str, &str) =
    ("src/log.ts", "export const logger = {};\nexport const level = 1;\nexport type Entry = {};\n");
const TO_LOGGER: Migration<'_> = Migration {
    language: "['typescript', 'javascript']",
    pattern: "old($$$A)",
    replace: "logger.info($$$A)",
    import: "{ name = 'logger', from = 'src/log.ts' }",
    files: &[LOG],
};

#[test]
fn the_import_stands_below_shebang_header_and_directives() {
    TO_LOGGER.gives("src/a.ts", &[
        ("old(1);\nold(2);\n", "import { logger } from \"./log\";\n\nlogger.info(1);\nlogger.info(2);\n"),
        ("'use client'\n\nold(1)\n", "'use client'\n\nimport { logger } from './log'\n\nlogger.info(1)\n"),
        ("#!/usr/bin/env node\n\"use strict\";\nold(1);\n", "#!/usr/bin/env node\n\"use strict\";\n\nimport { logger } from \"./log\";\n\nlogger.info(1);\n"),
        ("// Copyright\n/** Doc. */\nfunction f() { old(1); }\n", "// Copyright\n\nimport { logger } from \"./log\";\n\n/** Doc. */\nfunction f() { logger.info(1); }\n"),
        ("\"use client\"; old(1);", "\"use client\";\nimport { logger } from \"./log\";\n logger.info(1);"),
        ("\u{feff}old(1);\r\n", "\u{feff}import { logger } from \"./log\";\r\n\r\nlogger.info(1);\r\n"),
        ("// @ts-expect-error\nimport z from './z';\nold(z);\n", "import { logger } from './log';\n// @ts-expect-error\nimport z from './z';\nlogger.info(z);\n"),
        ("import './setup';\nimport z from './z';\nold(z);\n", "import './setup';\nimport { logger } from './log';\nimport z from './z';\nlogger.info(z);\n"),
        ("import a from 'a';\n\nimport b from './b';\nimport z from './z';\n\nold(1);\n", "import a from 'a';\n\nimport b from './b';\nimport { logger } from './log';\nimport z from './z';\n\nlogger.info(1);\n"),
    ]);
}

#[test]
fn it_joins_an_import_of_values_and_none_of_types() {
    let long = "import { aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, zzzzzzzzzzzzzzzzzzzzzzz } from './log';\n";
    TO_LOGGER.gives("src/a.ts", &[
        ("import { level } from './log';\nold(1);\n", "import { level, logger } from './log';\nlogger.info(1);\n"),
        ("import {logger} from './log';\nold(1);\n", "import {logger} from './log';\nlogger.info(1);\n"),
        ("import all from './log';\nold(1);\n", "import all, { logger } from './log';\nlogger.info(1);\n"),
        ("import {\n  level, // why\n  z,\n} from './log';\nold(1);\n", "import {\n  level, // why\n  logger,\n  z,\n} from './log';\nlogger.info(1);\n"),
        (&format!("{long}old(1);\n"), "import {\n  aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,\n  logger,\n  zzzzzzzzzzzzzzzzzzzzzzz,\n} from './log';\nlogger.info(1);\n"),
        ("import type { Entry } from './log';\nold(1);\n", "import type { Entry } from './log';\nimport { logger } from './log';\nlogger.info(1);\n"),
        ("import * as log from './log';\nold(1);\n", "import * as log from './log';\nimport { logger } from './log';\nlogger.info(1);\n"),
        ("import type { logger } from './log';\nold(1);\n", "REFUSED only as a type"),
    ]);
    let to_type = Migration {
        replace: "make<Entry>($$$A)",
        import: "{ name = 'Entry', from = 'src/log.ts' }",
        ..TO_LOGGER
    };
    to_type.gives(
        "src/a.ts",
        &[("old(1);\n", "import type { Entry } from \"./log\";\n\nmake<Entry>(1);\n")],
    );
}

#[test]
fn it_is_spelt_as_the_neighbours_spell_theirs() {
    let config = ("tsconfig.json", r#"{"compilerOptions": {"paths": {"~/*": ["./src/*"]}}}"#);
    for (neighbour, expected) in [
        ("import { db } from '~/db';", "import { logger } from '~/log';"),
        ("import {db} from \"../db.js\"", "import {logger} from \"../log.js\""),
        ("import { db } from '../db.ts';", "import { logger } from '../log.ts';"),
    ] {
        let files = [LOG, config, ("src/db.ts", "export const db = 1;"), ("src/x/b.ts", neighbour)];
        Migration { files: &files, ..TO_LOGGER }
            .gives("src/x/a.ts", &[("old(1);\n", &format!("{expected}\n\nlogger.info(1);\n"))]);
    }
    let files = [LOG, ("tsconfig.json", r#"{"compilerOptions": {"module": "NodeNext"}}"#)];
    Migration { files: &files, ..TO_LOGGER }.gives(
        "a.ts",
        &[("old(1);\n", "import { logger } from \"./src/log.js\";\n\nlogger.info(1);\n")],
    );
}

#[test]
fn another_package_is_entered_by_its_exports_if_the_manifest_has_it() {
    let workspace = Migration {
        import: "{ name = 'logger', from = 'p/core/src/log.ts' }",
        files: &[
            ("package.json", r#"{"name": "root", "workspaces": ["p/*"]}"#),
            (
                "p/core/package.json",
                r#"{"name": "@s/core", "exports": {"./tools": "./src/tools.ts"}}"#,
            ),
            ("p/core/src/tools.ts", "export * from './log';"),
            ("p/core/src/log.ts", LOG.1),
            ("p/app/package.json", r#"{"name": "app", "dependencies": {"@s/core": "*"}}"#),
            ("p/dev/package.json", r#"{"name": "dev", "devDependencies": {"@s/core": "*"}}"#),
            ("p/bare/package.json", r#"{"name": "bare"}"#),
        ],
        ..TO_LOGGER
    };
    let made = [("old(1);\n", "import { logger } from \"@s/core/tools\";\n\nlogger.info(1);\n")];
    workspace.gives("p/app/a.ts", &made);
    workspace.gives("p/dev/a.test.ts", &made);
    workspace.gives("p/dev/a.ts", &[("old(1);\n", "REFUSED only for development")]);
    workspace.gives(
        "p/bare/a.ts",
        &[("old(1);\n", "REFUSED p/bare/package.json does not declare `@s/core`")],
    );
}

#[test]
fn a_package_is_bound_as_the_repository_binds_it() {
    let files = [
        ("package.json", r#"{"dependencies": {"ms": "1", "nanoid": "1"}}"#),
        ("far/b.ts", "import { nanoid } from \"nanoid\";"),
    ];
    for (replace, import, expected) in [
        ("ms(1)", "{ name = 'ms', from = 'ms' }", "import ms from \"ms\";"),
        ("ms(1)", "{ name = 'ms', from = 'ms', kind = 'member' }", "import { ms } from \"ms\";"),
        ("nanoid(1)", "{ name = 'nanoid', from = 'nanoid' }", "import { nanoid } from \"nanoid\";"),
        ("fs.rm(1)", "{ name = 'rm', from = 'node:fs' }", "import * as fs from \"node:fs\";"),
        (
            "rm(cp(1))",
            "{ name = ['rm', 'cp'], from = 'node:fs' }",
            "import { cp, rm } from \"node:fs\";",
        ),
    ] {
        Migration { replace, import, files: &files, ..TO_LOGGER }
            .gives("a.ts", &[("old(1);\n", &format!("{expected}\n\n{replace};\n"))]);
    }
    let absent =
        Migration { import: "{ name = 'logger', from = 'pino' }", files: &files, ..TO_LOGGER };
    absent.gives("a.ts", &[("old(1);\n", "REFUSED does not declare `pino`")]);
}

#[test]
fn common_js_gets_a_require_or_no_repair() {
    let files = [("log.js", "module.exports = { logger: {}, level: 1 };\n")];
    Migration { import: "{ name = 'logger', from = 'log.js' }", files: &files, ..TO_LOGGER }.gives("a.js", &[
        ("const fs = require('fs');\nold(fs);\n", "const fs = require('fs');\nconst { logger } = require('./log');\nlogger.info(fs);\n"),
        ("const { level } = require('./log');\nold(1);\n", "const { level, logger } = require('./log');\nlogger.info(1);\n"),
        ("old(1);\nconst fs = require('fs');\n", "const { logger } = require('./log');\n\nlogger.info(1);\nconst fs = require('fs');\n"),
        ("const old = require('a');\nold(1);\n", "const { logger } = require('./log');\nlogger.info(1);\n"),
    ]);
    TO_LOGGER.gives("src/a.cjs", &[("old(1);\n", "REFUSED this file is CommonJS")]);
}

#[test]
fn there_is_no_repair_if_the_name_is_taken_or_a_cycle_would_close() {
    TO_LOGGER.gives(
        "src/a.ts",
        &[
            (
                "import { logger } from 'other';\nold(1);\n",
                "REFUSED the name `logger` is taken, on line 1",
            ),
            ("function f(logger) { old(1); }\n", "REFUSED is taken"),
            ("old(1);\nconst logger = 1;\n", "REFUSED is taken, on line 2"),
            ("old(logger);\n", "REFUSED is taken"),
            (
                "function f(logger) {}\nold(1);\n",
                "import { logger } from \"./log\";\n\nfunction f(logger) {}\nlogger.info(1);\n",
            ),
        ],
    );
    TO_LOGGER.gives(
        "src/log.ts",
        &[("export const logger = { info() { old(1); } };\n", "REFUSED in this very file")],
    );
    let made = "import { logger } from './log';\n\nlogger.info(1);\n";
    for (log, expected) in [
        ("import './b';\nexport const logger = {};", "REFUSED would close a cycle"),
        ("import type { A } from './a';\nexport const logger = {};", made),
        ("const logger = {};\nexport {};", "REFUSED does not export `logger`"),
    ] {
        let files = [("src/log.ts", log), ("src/b.ts", "import './a';")];
        Migration { files: &files, ..TO_LOGGER }.gives("src/a.ts", &[("old(1);\n", expected)]);
    }
    Migration { files: &[], ..TO_LOGGER }
        .gives("src/a.ts", &[("old(1);\n", "REFUSED there is no file src/log.ts")]);
}

#[test]
fn two_imports_that_close_a_cycle_only_together_are_not_both_made() {
    let project = TO_LOGGER.project();
    let back = Migration {
        pattern: "older($A)",
        replace: "fresh($A)",
        import: "{ name = 'fresh', from = 'src/a.ts' }",
        ..TO_LOGGER
    };
    project.rule("back", &back.rule()).write("src/a.ts", "export const fresh = () => old(1);\n");
    project.write("src/log.ts", "export const logger = older(1);\n");
    let run = project.run(&["fix", "--format", "json"]).exits(1).says("would close a cycle");
    assert_eq!(run.findings().len(), 1);
}

#[test]
fn an_import_that_the_repair_leaves_unused_goes() {
    let plain = Migration { replace: "fresh($$$A)", import: "", ..TO_LOGGER };
    plain.gives(
        "a.ts",
        &[
            (
                "// Header.\nimport { old } from 'a';\nimport b from 'b';\nold(1);\n",
                "// Header.\nimport b from 'b';\nfresh(1);\n",
            ),
            ("import { old } from 'a';\n\nold(1);\n", "export {};\n\nfresh(1);\n"),
            (
                "import { old } from 'a';\n\nexport const b = old(1);\n",
                "export const b = fresh(1);\n",
            ),
            ("import b, { old } from 'a';\nold(b);\n", "import b from 'a';\nfresh(b);\n"),
            ("import old, { b } from 'a';\nold(1);\n", "import { b } from 'a';\nfresh(1);\n"),
            (
                "import a from 'a';\n\nimport old from 'b';\n\nimport c from 'c';\nold(1);\n",
                "import a from 'a';\n\nimport c from 'c';\nfresh(1);\n",
            ),
            (
                "import old from 'a';\nold(1);\nexport const f = (old) => a.old + old;\n",
                "fresh(1);\nexport const f = (old) => a.old + old;\n",
            ),
            ("import old from 'a';\nold(old);\n", "import old from 'a';\nfresh(old);\n"),
            (
                "import old from 'a';\nold(1);\nexport { old };\n",
                "import old from 'a';\nfresh(1);\nexport { old };\n",
            ),
            (
                "import old from 'a';\n/** @type {old} */\nold(1);\n",
                "import old from 'a';\n/** @type {old} */\nfresh(1);\n",
            ),
        ],
    );
    TO_LOGGER.gives(
        "src/a.ts",
        &[(
            "import { old } from 'a';\n\nold(old(1));\n",
            "import { logger } from './log';\n\nlogger.info(logger.info(1));\n",
        )],
    );
}

#[test]
fn react_stays_beside_jsx_unless_the_settings_need_none() {
    let old = "import React from 'react';\nexport const a = <b>{React.useId()}</b>;\n";
    let new = old.replace("React.useId()", "id()");
    let rule = Migration { pattern: "React.useId()", replace: "id()", import: "", ..TO_LOGGER };
    rule.gives("a.tsx", &[(old, &new)]);
    let files = [("tsconfig.json", r#"{"compilerOptions": {"jsx": "react-jsx"}}"#)];
    Migration { files: &files, ..rule }.gives("a.tsx", &[(old, new.split_once('\n').unwrap().1)]);
}

#[test]
fn a_component_gets_the_import_in_its_script() {
    TO_LOGGER.gives("src/a.vue", &[
        ("<script setup>\nold('a');\n</script>\n", "<script setup>\nimport { logger } from './log';\n\nlogger.info('a');\n</script>\n"),
        ("<script setup>\nimport old from 'a';\nold(1);\n</script>\n<template><old /></template>\n", "<script setup>\nimport old from 'a';\nimport { logger } from './log';\nlogger.info(1);\n</script>\n<template><old /></template>\n"),
        ("<template>{{ old(1) }}</template>\n", "REFUSED it stands in the template"),
    ]);
    TO_LOGGER.gives(
        "src/a.svelte",
        &[(
            "<script>\n  import old from 'a';\n  old(1);\n</script>\n",
            "<script>\n  import { logger } from './log';\n  logger.info(1);\n</script>\n",
        )],
    );
    TO_LOGGER.gives(
        "src/a.astro",
        &[(
            "---\nold('a');\n---\n<p />\n",
            "---\nimport { logger } from './log';\n\nlogger.info('a');\n---\n<p />\n",
        )],
    );
    TO_LOGGER
        .gives("src/a.html", &[("<script>old(1);</script>\n", "REFUSED the scripts of a page")]);
}

const TO_REQUIRED: Migration<'_> = Migration {
    import: "{ name = 'logger', from = 'log.js' }",
    files: &[("package.json", r#"{"type": "commonjs"}"#), ("log.js", "exports.logger = {};\n")],
    ..TO_LOGGER
};

#[test]
fn the_statements_around_an_import_stay_apart() {
    Migration { replace: "fresh($$$A)", import: "", ..TO_LOGGER }.gives(
        "a.js",
        &[
            (
                "const a = require('a')\nconst old = require('b')\n\n;(() => old(a))()\n",
                "const a = require('a')\n\n;(() => fresh(a))()\n",
            ),
            (
                "const { a, old } = require('a')\n;[a].map(() => old(1))\n",
                "const { a } = require('a')\n;[a].map(() => fresh(1))\n",
            ),
            (
                "f()\nconst old = require('b');\n[1].map(() => old(1))\n",
                "f()\n;[1].map(() => fresh(1))\n",
            ),
        ],
    );
    TO_REQUIRED.gives("a.js", &[
        ("(() => old('a'))()\n", "const { logger } = require('./log')\n\n;(() => logger.info('a'))()\n"),
        ("'use strict'\n\n;(() => old(1))()\n", "'use strict'\n\nconst { logger } = require('./log')\n\n;(() => logger.info(1))()\n"),
        ("const a = require('a')\n\n;(() => old(a))()\n", "const a = require('a')\nconst { logger } = require('./log')\n\n;(() => logger.info(a))()\n"),
    ]);
}

#[test]
fn a_script_that_opens_with_a_bracket_imports_as_its_neighbour_exports() {
    for (log, import) in [
        ("exports.logger = {}\n", "const { logger } = require('./log')"),
        ("export const logger = {}\n", "import { logger } from './log.js'"),
    ] {
        Migration { files: &[("log.js", log)], ..TO_REQUIRED }.gives(
            "a.js",
            &[(
                "(function () { old('a') })()\n",
                &format!("{import}\n\n;(function () {{ logger.info('a') }})()\n"),
            )],
        );
    }
}

#[test]
fn there_is_no_repair_if_another_statement_would_parse_otherwise() {
    // The bracket comes from the replacement, so no semicolon is put before it.
    Migration { replace: "[$$$A].sort()", import: "", ..TO_LOGGER }.gives(
        "a.js",
        &[("f()\nconst old = require('b');\nold(1)\n", "REFUSED would alter the statements")],
    );
}

#[test]
fn a_require_stands_above_whatever_may_run_the_match() {
    let (own, fs) = ("const { logger } = require('./log');\n", "const fs = require('fs');\n");
    let (old, new) = ("function f() { old(1); }\n", "function f() { logger.info(1); }\n");
    let g = "function g() { f(); }\n";
    TO_REQUIRED.gives(
        "a.js",
        &[
            (&format!("f();\n{fs}{old}"), &format!("{own}\nf();\n{fs}{new}")),
            (&format!("g();\n{fs}{g}{old}"), &format!("{own}\ng();\n{fs}{g}{new}")),
            (&format!("h();\n{fs}{old}f();\n"), &format!("h();\n{fs}{own}{new}f();\n")),
            (&format!("{old}{own}f();\n"), &format!("{new}{own}f();\n")),
            (&format!("f();\n{own}{old}"), "REFUSED only further down"),
        ],
    );
}

#[test]
fn a_module_does_not_learn_from_require_to_omit_the_extension() {
    for (neighbour, path) in [
        (("b.js", "const log = require('./log');\n"), "a.mjs"),
        (("b.ts", "import log from './log';\n"), "a.mjs"),
        (("b.cjs", "const log = require('./log');\n"), "a.js"),
    ] {
        let files = [TO_REQUIRED.files[1], neighbour];
        Migration { files: &files, ..TO_REQUIRED }.gives(
            path,
            &[(
                "export default old(1);\n",
                "import { logger } from './log.js';\n\nexport default logger.info(1);\n",
            )],
        );
    }
}

#[test]
fn an_unused_require_leaves_a_declaration_of_several() {
    let plain = Migration { replace: "fresh()", import: "", ..TO_LOGGER };
    plain.gives(
        "a.js",
        &[
            (
                "const a = require('a'),\n  old = require('b');\nold();\n",
                "const a = require('a');\nfresh();\n",
            ),
            ("var old = require('b'),\n  a = old(1);\n", "var a = fresh();\n"),
            ("var a = require('a'), old = require('b');\nold(a);\n", "fresh();\n"),
            (
                "var a = 1, { b, old } = require('b');\nold();\n",
                "var a = 1, { b } = require('b');\nfresh();\n",
            ),
            (
                "var a = 1, // why\n  old = require('b');\nold();\n",
                "var a = 1, // why\n  old = require('b');\nfresh();\n",
            ),
        ],
    );
    plain.gives("a.mjs", &[("const { old } = await import('b');\nold();\n", "fresh();\n")]);
}
