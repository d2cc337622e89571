//! A session in real Neovim, set up as the manual says.

use std::path::Path;

use serde_json::json;

use crate::project::{NO_OLD, Project, Run};

const SESSION: &str = r#"
local seen = {}
local function awaits(places)
  local now
  local function holds()
    now = vim.tbl_map(function(it) return ('%d:%d %s'):format(it.lnum, it.col, it.code) end, vim.diagnostic.get(0))
    table.sort(now)
    return vim.deep_equal(now, places)
  end
  assert(vim.wait(60000, holds), vim.inspect({ wanted = places, found = now }))
end
local function choose(line, verb)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({ apply = true, filter = function(it) return vim.startswith(it.title, verb) end })
end

vim.cmd.edit('src/a b.ts')
awaits({ '0:13 no-old' })
vim.api.nvim_buf_set_lines(0, -1, -1, true, { 'old(2);', 'old(3);', 'old(4);' })
awaits({ '0:13 no-old', '1:0 no-old', '2:0 no-old', '3:0 no-old' })

vim.api.nvim_win_set_cursor(0, { 1, 14 })
vim.lsp.buf.hover()
assert(vim.wait(60000, function() return #vim.api.nvim_list_wins() == 2 end), 'no hover')
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), '\n')

choose(1, 'Repair')
awaits({ '1:0 no-old', '2:0 no-old', '3:0 no-old' })
choose(2, 'Allow')
awaits({ '1:3 gc/stale-exemption', '2:0 no-old', '3:0 no-old', '4:0 no-old' })
vim.cmd('normal! 2GAit is slow')
awaits({ '3:0 no-old', '4:0 no-old' })
vim.cmd.GoldsweepFix()
awaits({})
vim.cmd('silent write')

vim.fn.writefile({ "message = 'm'", "text.regex = 'slow'" }, '.goldsweep/rules/late.toml')
awaits({ '1:36 late' })
vim.cmd.edit('.goldsweep/rules/no-old.toml')
vim.api.nvim_buf_set_lines(0, 0, 0, true, { 'severty = 1' })
awaits({ '0:0 invalid-policy' })

local client = vim.lsp.get_clients({ name = 'goldsweep' })[1]
client:stop()
assert(vim.wait(60000, function() return _G.exit_code ~= nil end), 'it did not stop')
seen.exit_code = _G.exit_code
io.stdout:write(vim.json.encode(seen))
"#;

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_explains_repairs_allows_and_reloads() {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/editors.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    let blocks = manual.split("```lua\n").skip(1);
    let settings: String = blocks.map(|rest| rest.split_once("```").unwrap().0).collect();
    let watch = "vim.lsp.config('*', { on_exit = function(code) _G.exit_code = code end })\n";

    let project = Project::new();
    project.rule("no-old", &format!("rationale = 'The old one leaks.'{NO_OLD}"));
    project.write("src/a b.ts", "\u{feff}f('é😀'); old(1);\r\n");
    project.write("../session.lua", format!("{watch}{settings}{SESSION}"));
    project.link("../bin/goldsweep", env!("CARGO_BIN_EXE_goldsweep"));
    let path = format!("{}:{}", project.outside("bin").display(), std::env::var("PATH").unwrap());
    let mut nvim = project.program("nvim");
    nvim.env("PATH", path).args(["--clean", "--headless", "-n", "-l", "../session.lua"]);
    let seen = Run::of(&mut nvim).exits(0).json();
    assert!(seen["hover"].as_str().unwrap().contains("The old one leaks."), "{seen}");
    assert_eq!(seen["exit_code"], json!(0));
    assert_eq!(
        project.read("src/a b.ts"),
        "\u{feff}f('é😀'); fresh(1);\r\n// goldsweep: allow no-old -- it is slow\r\nold(2);\r\nfresh(3);\r\nfresh(4);\r\n"
    );
}
