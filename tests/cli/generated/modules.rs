//! Modules that define, import, rename and use a few names.

use fastrand::Rng;

use super::pick;

const NAMES: &[&str] = &["alpha", "beta", "gamma", "delta", "kappa", "sigma", "omega", "theta"];
pub(crate) const MODULES: usize = 10;

/// In a statement, `A` and `B` stand for names, and `M` for a module's number.
pub(crate) struct Modular {
    path: &'static str,
    head: &'static str,
    imports: &'static [&'static str],
    statements: &'static [&'static str],
    /// Files that every tree has.
    pub(crate) fixed: &'static [(&'static str, &'static str)],
    language: &'static str,
}

pub(crate) const MODULAR: &[Modular] = &[
    Modular {
        path: "mM.ts",
        head: "",
        imports: &[
            "import { A as B } from 'lib';",
            "import { A as B } from './mM';",
            "import { A } from './mM';",
            "import * as A from './mM';",
            "import A from './mM';",
            "const { A: B } = require('./mM');",
            "export { A as B } from 'lib';",
            "export { A /* c */ as B } from './mM';",
            "export * from './mM';",
            "export * as A from './mM';",
        ],
        statements: &[
            "export function A() { B(); }",
            "export { A as B };",
            "export default A;",
            "exports.A = B;",
            "A();",
            "A.B();",
            "(A) => A(B());",
        ],
        fixed: &[],
        language: "typescript",
    },
    Modular {
        path: "mM.py",
        head: "",
        imports: &[
            "from lib import A as B",
            "from mM import A as B",
            "from mM import (A  # c\n as B)",
            "from mM import A \\\n as B",
            "from mM import A",
            "from mM import *",
            "import mM as A",
            "import lib as A",
        ],
        statements: &["def A(): B()", "A = B", "A()", "A.B()", "lambda A: A(B())"],
        fixed: &[],
        language: "python",
    },
    Modular {
        path: "src/mM.rs",
        head: "",
        imports: &[
            "pub use lib::A as B;",
            "pub use crate::mM::A as B;",
            "pub use super::mM::{A /* c */ as B};",
            "use crate::mM::A;",
            "pub use crate::mM::*;",
            "pub use crate::mM::{self as A};",
        ],
        statements: &[
            "pub fn A() { B(); }",
            "fn f() { A(); }",
            "fn f() { A::B(); }",
            "fn f() { assert!(crate::mM::A()); }",
            "fn f(A: T) { A(B()); }",
        ],
        fixed: &[("src/lib.rs", "")],
        language: "rust",
    },
    Modular {
        path: "mM/a.go",
        head: "package mM\n",
        imports: &[
            "import A \"lib\"",
            "import . \"lib\"",
            "import A \"x/mM\"",
            "import . \"x/mM\"",
        ],
        statements: &["func A() { B() }", "func f() { A.B() }", "func f(A T) { A(B()) }"],
        fixed: &[("go.mod", "module x")],
        language: "go",
    },
];

impl Modular {
    pub(crate) fn path(&self, module: usize) -> String {
        self.path.replace('M', &module.to_string())
    }

    pub(crate) fn module(&self, module: usize, rng: &mut Rng) -> String {
        let mut text = self.head.replace('M', &module.to_string());
        for forms in [self.imports, self.statements] {
            for _ in 0..rng.usize(1..5) {
                let line = pick(rng, forms).replace('M', &rng.usize(..MODULES).to_string());
                text += &line.replace('A', pick(rng, NAMES)).replace('B', pick(rng, NAMES));
                text.push('\n');
            }
        }
        text
    }

    /// A warning, since its file may lack the name.
    pub(crate) fn rule(&self, rng: &mut Rng) -> String {
        let from = if rng.bool() { "lib".to_owned() } else { self.path(rng.usize(..MODULES)) };
        let symbol = format!("{{ name = '{}', from = '{from}' }}", pick(rng, NAMES));
        let matcher = match rng.bool() {
            true => format!("symbol = {symbol}"),
            false => format!(
                "[syntax]\nlanguage = '{}'\nrule.pattern = '$F($$$)'\nsymbols.F = {symbol}",
                self.language
            ),
        };
        format!("message = 'm'\nseverity = 'warning'\n{matcher}")
    }
}
