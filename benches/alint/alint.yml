# The rules of layout/ and text/, as alint writes them.
version: 1
rules:
  - id: no-backups
    level: error
    kind: file_absent
    paths: ["**/*.bak", "**/*.orig", "**/*_old.*"]
  - id: no-grab-bags
    level: error
    kind: file_absent
    paths: ["**/utils.*", "**/helpers.*"]
  - id: rust-snake-case
    level: error
    kind: filename_case
    paths: "**/*.rs"
    case: snake
  - id: go-names
    level: error
    kind: filename_regex
    paths: "**/*.go"
    pattern: '^[a-z0-9_]+\.go$'
  - id: max-bytes
    level: error
    kind: file_max_size
    paths: "**/*"
    max_bytes: 200000
  - id: max-lines
    level: error
    kind: file_max_lines
    paths: "**/*"
    max_lines: 2000
  - id: python-packages
    level: error
    kind: pair
    primary: "**/[!_]*.py"
    partner: "{dir}/__init__.py"
  - id: conflict-markers
    level: error
    kind: file_content_forbidden
    paths: "**/*"
    pattern: '(?m)^(<{7}|>{7}) '
  - id: no-fixme
    level: error
    kind: file_content_forbidden
    paths: "**/*"
    pattern: '\b(FIXME|XXX)\b'
  - id: no-private-keys
    level: error
    kind: file_content_forbidden
    paths: "**/*"
    pattern: '-----BEGIN [A-Z ]*PRIVATE KEY-----'
  - id: no-debugger
    level: error
    kind: file_content_forbidden
    paths: "**/*.py"
    pattern: '\bpdb\.set_trace\(|\bbreakpoint\(\)'
  - id: no-ts-ignore
    level: error
    kind: file_content_forbidden
    paths: "**/*.ts"
    pattern: '@ts-(ignore|nocheck)'
  - id: no-dbg
    level: error
    kind: file_content_forbidden
    paths: "**/*.rs"
    pattern: '\bdbg!\('
  - id: no-ioutil
    level: error
    kind: file_content_forbidden
    paths: "**/*.go"
    pattern: '"io/ioutil"'
  - id: trailing-space
    level: error
    kind: file_content_forbidden
    paths: "**/*"
    pattern: '(?m)[ \t]+$'
  - id: inclusive-terms
    level: error
    kind: file_content_forbidden
    paths: "**/*"
    pattern: '(?i)(black|white)list'
  - id: go-copyright
    level: error
    kind: file_content_matches
    paths: "**/*.go"
    pattern: 'Copyright \d{4}'
