# Shared by the scripts beside it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Prints the first interpreter among the arguments whose version is 3.$1 to 3.$2.
find_python() {
    local oldest=$1 newest=$2 name
    shift 2
    for name in "$@"; do
        if "$name" -c "import sys; sys.exit(not (3, $oldest) <= sys.version_info[:2] <= (3, $newest))" 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}

# Installs Debian packages, or says which are needed.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Please install: $*" >&2
        return 1
    fi
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# make_environment FOLDER PYTHON PIP_ARGUMENTS...: does nothing where the same was installed before.
make_environment() {
    local folder=$1 python=$2 stamp
    shift 2
    stamp=$({ "$python" -V; echo "$folder" "$@"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
    [ "$(cat "$folder/installed" 2>/dev/null)" != "$stamp" ] || return 0
    echo "Installing into $folder ..." >&2
    "$python" -c "import ensurepip" 2>/dev/null || install_packages "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    "$python" -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"
    # pip compiles on one core, and likewise passes over files that do not compile.
    "$folder/bin/python" -m compileall -qq -j 0 -x /site-packages/.*/tests/ "$folder/lib" || true
    echo "$stamp" >"$folder/installed"
}

# use_environment NAME EXTRAS: the project, editable and at the pinned versions, first on the PATH.
use_environment() {
    local python
    if ! python=$(find_python 11 13 ${PYTHON:-python3 python3.13 python3.12 python3.11}); then
        echo "presswear needs Python 3.11, 3.12 or 3.13. Install one, or name it in PYTHON." >&2
        exit 1
    fi
    make_environment "$root/$1" "$python" --constraint "$root/constraints.txt" --editable "$root$2"
    export PATH="$root/$1/bin:$PATH"
}
