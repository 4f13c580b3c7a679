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
    if [[ ! -e $prefix/.complete ]]; then
        rm -rf "$prefix"
        alone micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1"
        touch "$prefix/.complete"
    fi
    for program in "${@:2}"; do
        ln -sf "$prefix/bin/$program" "$TOOLS/bin/"
    done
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
