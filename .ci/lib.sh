# shellcheck shell=bash
# What the CI scripts share. Source it from the repository root. It owns the EXIT trap, which stops
# the daemons started here and removes $SCRATCH.

# A cache outside the tree, and the binary under test.
export TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/slided-ci}
export SLIDED=${SLIDED:-$PWD/target/release/slided}
mkdir -p "$TOOLS/bin"
export PATH="$TOOLS/bin:$PATH"
export PYTHONDONTWRITEBYTECODE=1 RUFF_NO_CACHE=true

SCRATCH=$(mktemp -d)
daemons=()

clean_up() {
    stop_daemons || true
    wait
    rm -rf "$SCRATCH"
}
trap clean_up EXIT

step() {
    printf '\n== %s\n' "$*"
}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Scripts may run side by side, and package managers may not.
alone() {
    flock "$TOOLS/lock" "$@"
}

# apt_install PACKAGE...
apt_install() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    alone apt-get update -qq
    DEBIAN_FRONTEND=noninteractive alone apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_install NAME=VERSION [PROGRAM...]
# Installs a conda-forge package in $TOOLS/conda/NAME-VERSION, and puts the named programs on PATH.
conda_install() {
    local program prefix=$TOOLS/conda/${1/=/-}
    (
        flock 9
        [[ ! -e $prefix/.complete ]] || exit 0
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1"
        touch "$prefix/.complete"
    ) 9>"$TOOLS/lock"
    for program in "${@:2}"; do
        ln -sf "$prefix/bin/$program" "$TOOLS/bin/"
    done
}

grpc_tools_install() {
    conda_install buf=1.66.0 buf
    conda_install grpcurl=1.9.3 grpcurl
}

node_install() {
    command -v npm >/dev/null || conda_install nodejs=20 node npm
}

# pip_install ARGUMENT...
# Installs into the virtual environment $TOOLS/venv, and puts that on PATH.
pip_install() {
    [[ -x $TOOLS/venv/bin/pip ]] || python3 -m venv "$TOOLS/venv"
    "$TOOLS/venv/bin/pip" install --quiet "$@"
    PATH=$TOOLS/venv/bin:$PATH
}

# Installs the TypeScript example's locked packages, and sets NODE_PATH to their folder.
node_packages_install() {
    local project=$TOOLS/typescript-example
    node_install
    if ! cmp -s {examples/typescript,"$project"}/package-lock.json; then
        mkdir -p "$SCRATCH/node"
        cp examples/typescript/package{,-lock}.json "$SCRATCH/node"
        npm ci --prefix "$SCRATCH/node" --ignore-scripts
        rm -rf "$project"
        mv "$SCRATCH/node" "$project"
    fi
    export NODE_PATH=$project/node_modules
}

# Installs Go, and sets GOPATH to the sources of grpc-go and the rest from Debian 13 and its backports, so
# that no module proxy is needed. They are only unpacked, which works on any release of Debian.
go_install() {
    local folder=$TOOLS/go-trixie-backports archive mirror
    conda_install go-nocgo=1.26.2
    if [[ ! -e $folder/.complete ]]; then
        apt_install debian-archive-keyring
        rm -rf "$folder"
        mkdir -p "$folder/apt/lists/partial"
        alone apt-get update -qq
        # shellcheck disable=SC2016
        mirror=$(alone apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
        printf 'deb %s %s main\n' "$mirror" trixie "$mirror" trixie-backports >"$folder/apt/sources.list"
        local apt=(apt-get -qq -o APT::Sandbox::User=root -o "Dir::Etc::SourceList=$folder/apt/sources.list"
            -o "Dir::Etc::SourceParts=$folder/apt/none" -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt")
        "${apt[@]}" update
        (cd "$folder/apt" && "${apt[@]}" download --target-release trixie-backports golang-google-{genproto,grpc,protobuf}-dev \
            golang-github-golang-protobuf-1-5-dev golang-golang-x-{net,sys,text}-dev protoc-gen-go protoc-gen-go-grpc)
        for archive in "$folder"/apt/*.deb; do
            dpkg-deb --extract "$archive" "$folder"
        done
        rm -rf "$folder/apt"
        touch "$folder/.complete"
    fi
    PATH=$TOOLS/conda/go-nocgo-1.26.2/bin:$folder/usr/bin:$PATH
    export GO111MODULE=off GOPATH=$folder/usr/share/gocode GOCACHE=$TOOLS/go-cache CGO_ENABLED=0
}

# Generates the schema's Python stubs, with their types, where Python and mypy find them.
python_stubs() {
    local stubs=$SCRATCH/stubs
    mkdir "$stubs"
    python -m grpc_tools.protoc --proto_path=proto --{python,grpc_python}_out="$stubs" \
        --{mypy,mypy_grpc}_out=quiet:"$stubs" proto/slided/v1/*.proto
    export PYTHONPATH=$stubs MYPYPATH=$stubs
}

# A standard library works only with its own compiler, so for other targets both come from conda-forge.
# This is also the oldest Rust that the crate supports.
CROSS_RUST=1.94.0

# cross_check TARGET [ARGUMENT...]
# Runs `cargo check` for another target, where a warning is an error.
cross_check() {
    conda_install "rust=$CROSS_RUST"
    conda_install "rust-std-$1=$CROSS_RUST"
    RUSTC=$TOOLS/conda/rust-$CROSS_RUST/bin/rustc cargo check --quiet --locked --target-dir "$TOOLS/cross-target" \
        --config "target.$1.rustflags=['--sysroot=$TOOLS/conda/rust-std-$1-$CROSS_RUST', '--deny=warnings']" --target "$@"
}

# Puts a Rust that compiles to WebAssembly on PATH. Its target folder is shared, so the engine is compiled once.
wasm_install() {
    local target=wasm32-unknown-unknown rust=$TOOLS/conda/rust-$CROSS_RUST
    conda_install "rust=$CROSS_RUST"
    conda_install "rust-std-$target=$CROSS_RUST"
    alone ln -sfn "$TOOLS/conda/rust-std-$target-$CROSS_RUST/lib/rustlib/$target" "$rust/lib/rustlib/$target"
    PATH=$rust/bin:$PATH
    export CARGO_TARGET_DIR=$TOOLS/wasm-target
}

# start_daemon BINARY [FLAG...]
# Serves on a free loopback port with no full tables, and sets ADDRESS to its HOST:PORT.
start_daemon() {
    local folder
    folder=$(mktemp -d -p "$SCRATCH")
    touch "$folder/log"
    "$1" serve --listen 127.0.0.1:0 --table-dir "$folder/tables" --log-format json "${@:2}" 2>"$folder/log" &
    daemons+=($!)
    for _ in {1..1200}; do
        ADDRESS=$(sed -n '/"serving"/s/.*"address":"\([^"]*\)".*/\1/p' "$folder/log")
        [[ -z $ADDRESS ]] || return 0
        kill -0 "${daemons[-1]}" 2>/dev/null || break
        sleep 0.1
    done
    fail "the daemon did not start: $(<"$folder/log")"
}

# Stops every daemon, and fails unless each exits with status 0.
stop_daemons() {
    local pid status=0
    for pid in "${daemons[@]}"; do
        kill "$pid" || status=$?
        wait "$pid" || status=$?
    done
    daemons=()
    return "$status"
}
