# Shared by the scripts beside it. Sourced, not run.

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; elif have sudo; then sudo "$@"; else return 1; fi
}

# Two scripts may install at once, and apt would refuse the second.
in_turn_as_root() { as_root flock --close /etc/apt "$@"; }

apt_refresh() {
  [ -n "${apt_is_fresh:-}" ] || in_turn_as_root apt-get update -qq >&2 || true
  apt_is_fresh=1
}

# apt_install PACKAGE...: fails, rather than exits, where there is no apt or no right to use it.
apt_install() {
  have apt-get || return 1
  say "Installing $* with apt"
  apt_refresh
  in_turn_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# need PROGRAM PACKAGE: for programs whose package has one name on every distribution.
need() {
  have "$1" && return
  apt_install "$2" && return
  have dnf && as_root dnf install -y -q "$2" >&2 && return
  have pacman && as_root pacman -S --noconfirm --needed "$2" >&2 && return
  say "$1 is missing and could not be installed. Install the package $2, then run this again."
  exit 2
}
