# Sourced by the other scripts: the Debian and Ubuntu packages they need, and how to get them.

BUILD_PACKAGES=(gcc libc6-dev)
WINDOW_PACKAGES=(libgl1 libegl1 libgl1-mesa-dri libxkbcommon0 libxkbcommon-x11-0 libxcursor1 libxi6
  libxrender1 libx11-xcb1 libwayland-client0 libwayland-egl1)
COMPOSITOR_PACKAGES=(mutter dbus)
# SDL is built from source, with the window systems whose headers it finds.
SDL_PACKAGES=(cmake make g++ pkg-config libgl-dev libegl-dev libwayland-dev libdecor-0-dev libxkbcommon-dev
  libx11-dev libxext-dev libxcursor-dev libxfixes-dev libxi-dev libxrandr-dev libxss-dev libxtst-dev)

# Installs those of the named packages that are missing, and says which. On other systems it does
# nothing, and a missing library is named by whatever needs it.
install_packages() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  # One broken source makes the update fail, though the lists that we need may have arrived.
  "${as_root[@]}" apt-get update --quiet --quiet >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --quiet --quiet --no-install-recommends "${missing[@]}" >&2
}

require_cargo() {
  command -v cargo >/dev/null && return
  echo "cargo was not found. Install Rust from https://rustup.rs and run this again." >&2
  exit 1
}

# Lets cargo build the standard library from source, with -Zbuild-std. That needs no toolchain for each
# target, and the target that Wine 8 can run has no ready-made one.
require_std_source() {
  export RUSTC_BOOTSTRAP=1
  [[ ! -d $(rustc --print sysroot)/lib/rustlib/src ]] || return 0
  command -v micromamba >/dev/null || { rustup component add rust-src; return; }
  local toolchain=$PWD/target/cross/toolchain version
  version=$(rustc --version | cut -d ' ' -f 2)
  [[ -d $toolchain/lib/rustlib/src ]] ||
    micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "rust=$version" "rust-src=$version"
  export PATH=$toolchain/bin:$PATH CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
}
