#!/usr/bin/env bash
# Installs or upgrades presswear. It never changes a file in /etc/presswear or /var/lib/presswear.
set -euo pipefail
umask 022

usage="Usage: install.sh [--wheels FOLDER] [--extra NAME] [--python PROGRAM] [--prefix FOLDER]

  --wheels FOLDER   Install from these wheels alone, with no index.
  --extra NAME      Add an extra, such as ni. An upgrade keeps the extras of the release before.
  --python PROGRAM  A Python 3.11 to 3.13. Left out, the first that is found.
  --prefix FOLDER   Put everything under this folder, and leave the system's users, units and udev alone."

fail() {
    echo "Error: $*" >&2
    exit 2
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
wheels="" prefix="" extras=() pythons=(/usr/bin/python3 python3 python3.13 python3.12 python3.11)
while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) echo "$usage" && exit ;;
    --wheels | --extra | --python | --prefix) [ -n "${2:-}" ] || fail "$1 needs a value." ;;
    *) fail "$1 is no option. See --help." ;;
    esac
    case $1 in
    --wheels) wheels=$(realpath -m -- "$2") ;;
    --extra) extras+=("$2") ;;
    --python) pythons=("$2") ;;
    --prefix) prefix=$(realpath -m -- "$2") && prefix=${prefix%/} ;;
    esac
    shift 2
done

[[ $prefix =~ ^[A-Za-z0-9_./-]*$ ]] || fail "The prefix goes into a unit, so it may hold only letters, digits and _ . / -."
if [ -z "$prefix" ]; then
    [ "$(id -u)" = 0 ] || fail "Run this as root, or give --prefix."
    [ -d /run/systemd/system ] || fail "This system does not run systemd. To try the installer, give --prefix."
fi

python=""
for candidate in "${pythons[@]}"; do
    if "$candidate" -c 'import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null; then
        python=$candidate
        break
    fi
done
[ -n "$python" ] || fail "presswear needs Python 3.11 to 3.13 with venv (on Debian: apt install python3-venv). Name one with --python."
if [ -z "$prefix" ] && [[ $("$python" -c 'import sys; print(sys.base_prefix)') =~ ^/(home|root)/ ]]; then
    fail "$python lies in a home folder, which the service cannot see. Name another with --python."
fi

if [ -n "$wheels" ]; then
    own_wheels=("$wheels"/presswear-*.whl)
    if [ ! -f "${own_wheels[0]}" ] || [ ${#own_wheels[@]} != 1 ]; then
        fail "$wheels must hold exactly one wheel of presswear. docs/deployment.md says how to fill it."
    fi
    package=${own_wheels[0]} pip_options=(--isolated --no-index --find-links "$wheels")
else
    package=$(dirname "$here") pip_options=(--constraint "$(dirname "$here")/constraints.txt")
    [ -f "$package/pyproject.toml" ] || fail "There is no presswear source in $package. Give --wheels."
fi

home=$prefix/opt/presswear
mkdir -p "$home/releases"
exec 9>"$home/install.lock"
flock --nonblock 9 || fail "Another installation is running."
previous=$(readlink "$home/current" || true)
[ ! -f "$home/current/extras" ] || mapfile -t -O ${#extras[@]} extras <"$home/current/extras"

# The new release is built beside the one in use, which stays if anything fails.
release=$(mktemp -d "$home/releases/$(date +%Y%m%d)-XXXX")
trap 'rm -rf "$release"; echo "The installation failed. The release in use is unchanged." >&2' EXIT
chmod 755 "$release"
"$python" -m venv "$release"
if [ ${#extras[@]} -gt 0 ]; then
    printf '%s\n' "${extras[@]}" | sort -u >"$release/extras"
    package+="[$(paste -sd, "$release/extras")]"
fi
"$release/bin/python" -m pip install --quiet --disable-pip-version-check "${pip_options[@]}" "$package"
"$release/bin/python" -I -c 'import ai_edge_litert.interpreter, edge_agent.service.agent'
sync --file-system "$release"
ln -sfn "$release" "$home/next"
mv -T "$home/next" "$home/current"
trap - EXIT

mkdir -p "$prefix"/{etc/{presswear,systemd/system},var/lib/presswear,usr/local/bin}
ln -sfn "$home/current/bin/edge-agent" "$prefix/usr/local/bin/edge-agent"
sed -E "s#=(/(opt|etc)/presswear)#=$prefix\1#" "$here/presswear@.service" >"$prefix/etc/systemd/system/presswear@.service"
install -D -m 644 "$here/70-presswear.rules" "$prefix/etc/udev/rules.d/70-presswear.rules"
install -D -m 644 "$here/presswear.sysusers" "$prefix/etc/sysusers.d/presswear.conf"

if [ -z "$prefix" ]; then
    systemd-sysusers /etc/sysusers.d/presswear.conf
    if ! { udevadm control --reload && udevadm trigger --subsystem-match=tty --subsystem-match=usb-serial; }; then
        echo "udev did not take the rules. They apply from the next boot." >&2
    fi
    systemctl daemon-reload
    systemctl try-restart 'presswear@*.service' ||
        fail "An agent did not start on the new release. To go back: ln -sfn $previous $home/current, and restart it."
fi

for old in "$home"/releases/*; do
    [ "$old" = "$release" ] || [ "$old" = "$previous" ] || rm -rf "$old"
done
echo "presswear is installed in $release."
[ -n "$previous" ] || echo "Next: edge-agent init --source dataq --config $prefix/etc/presswear/PRESS.toml"
