//! Python.

use super::Migration;

const FILES: &[(&str, &str)] = &[
    (
        "pyproject.toml",
        "[project]\nname = 'app'\ndependencies = ['requests']\n[dependency-groups]\ndev = ['rich']\n",
    ),
    ("app/__init__.py", ""),
    ("app/log.py", "def info(a): pass\n"),
    ("app/db.py", "db = 1\n"),
];
const TO_INFO: Migration<'_> = Migration {
    language: "'python'",
    pattern: "old($A)",
    replace: "info($A)",
    import: "{ name = 'info', from = 'app/log.py' }",
    files: FILES,
};

#[test]
fn the_import_stands_below_docstring_and_future_and_above_its_use() {
    let head = "#!/usr/bin/env python\n\"\"\"Doc.\"\"\"\nfrom __future__ import annotations\nfrom __future__ import division\n";
    TO_INFO.gives(
        "app/a.py",
        &[
            (
                &format!("{head}\nold(1)\n"),
                &format!("{head}\nfrom app.log import info\n\ninfo(1)\n"),
            ),
            (
                "\"\"\"Doc.\"\"\"\n\n\ndef f():\n    old(1)\n",
                "\"\"\"Doc.\"\"\"\n\nfrom app.log import info\n\n\ndef f():\n    info(1)\n",
            ),
            (
                "old(1)\nfrom app.log import other\n",
                "from app.log import info\n\ninfo(1)\nfrom app.log import other\n",
            ),
            (
                "import os\n\nimport requests\n\nold(1)\n",
                "import os\n\nimport requests\n\nfrom app.log import info\n\ninfo(1)\n",
            ),
            (
                "from .db import db\nfrom .zoo import z\n\nold(1)\n",
                "from .db import db\nfrom .log import info\nfrom .zoo import z\n\ninfo(1)\n",
            ),
            (
                "from app.log import LEVEL, Log, warn\nold(1)\n",
                "from app.log import LEVEL, Log, info, warn\ninfo(1)\n",
            ),
            (
                "from app.log import (\n    a,\n    z,\n)\nold(1)\n",
                "from app.log import (\n    a,\n    info,\n    z,\n)\ninfo(1)\n",
            ),
            (
                &format!("from app.log import {}\nold(1)\n", "a".repeat(66)),
                &format!("from app.log import (\n    {},\n    info,\n)\ninfo(1)\n", "a".repeat(66)),
            ),
            ("\"\"\"Doc.\"\"\"; old(1)\n", "REFUSED code shares a line"),
            ("from .log import *\nold(1)\n", "from .log import *\ninfo(1)\n"),
        ],
    );
}

#[test]
fn the_text_tells_a_module_from_its_member() {
    for (replace, import, expected) in [
        ("json.dumps(1)", "{ name = 'dumps', from = 'json' }", "import json"),
        ("json.dumps(1)", "{ name = 'json', from = 'json' }", "import json"),
        ("pprint(1)", "{ name = 'pprint', from = 'pprint' }", "from pprint import pprint"),
        (
            "datetime.now(1)",
            "{ name = 'datetime', from = 'datetime' }",
            "from datetime import datetime",
        ),
        ("log.info(1)", "{ name = 'info', from = 'app/log.py' }", "from app import log"),
        ("rq.get(1)", "{ name = 'get', from = 'requests' }", "import requests as rq"),
        (
            "get(loads(1))",
            "[{ name = 'get', from = 'requests' }, { name = 'loads', from = 'json' }]",
            "from json import loads\n\nfrom requests import get",
        ),
    ] {
        Migration { replace, import, ..TO_INFO }
            .gives("app/a.py", &[("old(1)\n", &format!("{expected}\n\n{replace}\n"))]);
    }
    let parse = Migration {
        replace: "urllib.parse.quote($A)",
        import: "{ name = 'quote', from = 'urllib.parse' }",
        ..TO_INFO
    };
    parse.gives(
        "app/a.py",
        &[(
            "import urllib.request\nold(1)\n",
            "import urllib.parse\nimport urllib.request\nurllib.parse.quote(1)\n",
        )],
    );
}

#[test]
fn there_is_no_repair_if_the_name_is_taken_a_cycle_would_close_or_the_package_is_not_declared() {
    TO_INFO.gives(
        "app/a.py",
        &[
            ("info = 1\nold(1)\n", "REFUSED the name `info` is taken"),
            ("old(1)\ninfo = 1\n", "REFUSED is taken, on line 2"),
            ("def f():\n    old(1)\n    for info in x: pass\n", "REFUSED is taken"),
            (
                "if TYPE_CHECKING:\n    from app.log import info\nold(1)\n",
                "REFUSED only under a condition",
            ),
        ],
    );
    let files = [FILES, &[("app/log.py", "from . import a\ndef info(a): pass\n")]].concat();
    Migration { files: &files, ..TO_INFO }
        .gives("app/a.py", &[("old(1)\n", "REFUSED would close a cycle")]);
    for (import, reason) in [
        ("{ name = 'info', from = 'loguru' }", "REFUSED does not declare `loguru`"),
        (
            "{ name = 'info', from = 'rich' }",
            "REFUSED does not require `rich` of every installation",
        ),
        ("{ name = 'info', from = 'app/db.py' }", "REFUSED has no `info`"),
    ] {
        Migration { import, ..TO_INFO }.gives("app/a.py", &[("old(1)\n", reason)]);
    }
    let notebook = r#"{"cells": [{"cell_type": "code", "source": ["old(1)"]}]}"#;
    TO_INFO.gives("a.ipynb", &[(notebook, "REFUSED notebooks")]);
}

#[test]
fn an_unused_import_goes_unless_a_string_a_mark_or_another_module_needs_it() {
    let plain = Migration { replace: "len($A)", import: "", ..TO_INFO };
    plain.gives(
        "app/a.py",
        &[
            ("from x import a, old\nold(a)\n", "from x import a\nlen(a)\n"),
            (
                "\"\"\"Doc.\"\"\"\n\nfrom x import old\n\n\ndef f():\n    old('old')\n",
                "\"\"\"Doc.\"\"\"\n\n\ndef f():\n    len('old')\n",
            ),
            ("def f():\n    from x import old\n\n    old(1)\n", "def f():\n    len(1)\n"),
        ],
    );
    for kept in [
        "from x import old\ndef f(a: 'list[old]'): old(1)\n",
        "from x import old\nb = cast('old', old(1))\n",
        "from x import old\n__all__ = ['old']\nold(1)\n",
        "from x import old  # noqa: F401\nold(1)\n",
        "from x import old as old\nold(1)\n",
        "if a:\n    from x import old\nold(1)\n",
    ] {
        plain.gives("app/a.py", &[(kept, &kept.replace("old(1)", "len(1)"))]);
    }
    for other in ["from app.a import old\n", "patch('app.a.old')\n"] {
        let files = [FILES, &[("b.py", other)]].concat();
        Migration { files: &files, ..plain }
            .gives("app/a.py", &[("from x import old\nold(1)\n", "from x import old\nlen(1)\n")]);
    }
}

#[test]
fn an_import_from_the_tree_stands_below_changes_of_the_search_path() {
    let setup = "import sys\nsys.path.insert(0, '.')\n";
    let called = "import sys\ndef setup():\n    sys.path += ['.']\nsetup()\n";
    let own = "from app.log import info\n";
    TO_INFO.gives(
        "scripts/a.py",
        &[
            (&format!("{setup}old(1)\n"), &format!("{setup}\n{own}\ninfo(1)\n")),
            (&format!("{called}old(1)\n"), &format!("{called}\n{own}\ninfo(1)\n")),
            (
                &format!("{setup}import app.db\nold(1)\n"),
                &format!("{setup}import app.db\n{own}info(1)\n"),
            ),
            (
                &format!("import app.db\nold(1)\n{setup}"),
                &format!("import app.db\n{own}info(1)\n{setup}"),
            ),
            (&format!("old(1)\n{setup}"), "REFUSED once `sys.path` is set"),
            (
                "import sys\ndef f():\n    sys.path.append('.')\n    old(1)\n",
                "REFUSED once `sys.path` is set",
            ),
        ],
    );
}
