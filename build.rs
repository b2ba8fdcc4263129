//! Sets `cfg(free_unix)` on Linux and the BSDs, whose desktops are X11 and Wayland. Cargo.toml has
//! the same list.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(free_unix)");
    if let Ok("linux" | "freebsd" | "dragonfly" | "netbsd" | "openbsd") =
        std::env::var("CARGO_CFG_TARGET_OS").as_deref()
    {
        println!("cargo::rustc-cfg=free_unix");
    }
}
