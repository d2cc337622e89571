# shellcheck shell=bash
# Installs the pinned linters that CI uses, outside the checkout, and puts them on PATH.
# Needs Python 3, npm and micromamba.
TOOLS=${GOLDSWEEP_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/goldsweep-tools}
mkdir -p "$TOOLS"

for component in clippy fmt; do
  cargo "$component" --version >/dev/null 2>&1 || rustup component add "${component/fmt/rustfmt}"
done

[[ -d $TOOLS/python ]] || python3 -m venv "$TOOLS/python"
"$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0 \
  maturin==1.16.0 graphql-core==3.3.2 jsonschema==4.26.0 types-jsonschema==4.26.0.20261006

[[ -d $TOOLS/conda ]] ||
  micromamba create --quiet --yes --prefix "$TOOLS/conda" --channel conda-forge \
    actionlint=1.7.12 shellcheck=0.11.0

[[ -x $TOOLS/go/bin/gofmt ]] ||
  micromamba create --quiet --yes --prefix "$TOOLS/go" --channel conda-forge go-nocgo=1.26.3

export GITHUB_OPENAPI=$TOOLS/openapi/node_modules/@octokit/openapi/generated/api.github.com.json
[[ -f $GITHUB_OPENAPI ]] ||
  npm install --silent --ignore-scripts --prefix "$TOOLS/openapi" @octokit/openapi@24.0.0

export GITHUB_GRAPHQL=$TOOLS/graphql/node_modules/@octokit/graphql-schema/schema.json
[[ -f $GITHUB_GRAPHQL ]] ||
  npm install --silent --ignore-scripts --prefix "$TOOLS/graphql" @octokit/graphql-schema@16.0.0

[[ -x $TOOLS/eslint/node_modules/.bin/eslint ]] ||
  npm install --silent --ignore-scripts --prefix "$TOOLS/eslint" eslint@10.17.0

[[ -x $TOOLS/owners/node_modules/.bin/tsc ]] ||
  npm install --silent --ignore-scripts --prefix "$TOOLS/owners" \
    @biomejs/biome@2.6.11 oxlint@1.99.0 typescript@7.1.2

export NODE_TYPES=$TOOLS/node-types/node_modules/@types
[[ -d $NODE_TYPES/node ]] ||
  npm install --silent --ignore-scripts --prefix "$TOOLS/node-types" @types/node@18.19.130

[[ -x $TOOLS/golangci/bin/golangci-lint ]] ||
  micromamba create --quiet --yes --prefix "$TOOLS/golangci" --channel conda-forge golangci-lint=2.12.2

[[ -x $TOOLS/nvim/bin/nvim ]] ||
  micromamba create --quiet --yes --prefix "$TOOLS/nvim" --channel conda-forge nvim=0.12.2

export PATH="$TOOLS/nvim/bin:$PATH"
export PATH="$TOOLS/owners/node_modules/.bin:$TOOLS/golangci/bin:$PATH"
export PATH="$TOOLS/python/bin:$TOOLS/conda/bin:$TOOLS/go/bin:$TOOLS/eslint/node_modules/.bin:$PATH"
