//! Private display servers.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt;
use x11rb::rust_connection::RustConnection;

use crate::{eventually, pause};

const NOBODY: u32 = 65_534;

pub struct Server {
    process: Option<Child>,
    variables: Vec<(&'static str, OsString)>,
    folder: TempDir,
}

impl Server {
    /// No server at all: a folder, and an environment without a display.
    pub fn none() -> Self {
        let folder = TempDir::new().unwrap();
        let variables =
            vec![("XDG_RUNTIME_DIR", folder.path().into()), ("HOME", folder.path().into())];
        Self { process: None, variables, folder }
    }

    /// X11, which never waits for a refresh and reports no rate.
    pub fn xvfb() -> Self {
        let mut server = Self::none();
        let mut command = server.command("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            "1600x1000x24",
        ]);
        let output = server.start(command.stdout(Stdio::piped())).stdout.take().unwrap();
        let number = BufReader::new(output).lines().next().expect("Xvfb did not start").unwrap();
        server.variables.push(("DISPLAY", format!(":{number}").into()));
        server
    }

    /// Makes Xvfb report `hz`.
    pub fn report_rate(&self, hz: f64) {
        // Totals of 2000 by 1000 take two million pixel clocks for each refresh.
        let (name, megahertz) = (format!("{hz}Hz"), 2.0 * hz);
        self.tool(
            "xrandr",
            &format!("--newmode {name} {megahertz} 1600 1700 1800 2000 960 970 980 1000"),
        );
        self.tool("xrandr", &format!("--addmode screen {name}"));
        self.tool("xrandr", &format!("--output screen --mode {name}"));
    }

    /// Claims to be a compositor, for as long as the connection lasts.
    pub fn claim_to_composite(&self) -> RustConnection {
        let (x, screen) = x11rb::connect(Some(self.x_display())).unwrap();
        let selection = x.intern_atom(false, b"_NET_WM_CM_S0").unwrap().reply().unwrap().atom;
        let root = x.setup().roots[screen].root;
        x.set_selection_owner(root, selection, x11rb::CURRENT_TIME).unwrap().check().unwrap();
        x
    }

    pub fn mutter(hz: f64) -> Self {
        let server = Self::none();
        let mut command = server.command("dbus-run-session");
        command.args([
            "mutter",
            "--headless",
            "--no-x11",
            "--wayland-display",
            "wayland-1",
            "--virtual-monitor",
        ]);
        command.arg(format!("1280x720@{hz}"));
        server.start_wayland(command)
    }

    pub fn weston() -> Self {
        let server = Self::none();
        let mut command = server.command("weston");
        command.args([
            "--backend=headless-backend.so",
            "--use-pixman",
            "--no-config",
            "--socket=wayland-1",
        ]);
        server.start_wayland(command)
    }

    pub fn sway() -> Self {
        Self::sway_with(&[("WLR_BACKENDS", "headless")])
    }

    /// Each of its outputs is a window on `host`, and closing one unplugs it.
    pub fn sway_on(host: &Self) -> Self {
        // It uses these only if some other client has already named them.
        let (x, _) = x11rb::connect(Some(host.x_display())).unwrap();
        for name in ["WM_PROTOCOLS", "WM_DELETE_WINDOW"] {
            x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap();
        }
        Self::sway_with(&[("WLR_BACKENDS", "x11"), ("DISPLAY", host.x_display())])
    }

    fn sway_with(backend: &[(&str, &str)]) -> Self {
        let mut server = Self::none();
        server.variables.push(("SWAYSOCK", server.path("sway.socket").into()));
        fs::write(
            server.path("config"),
            "xwayland disable\noutput * mode --custom 1280x720@60Hz\n",
        )
        .unwrap();
        let mut command = server.command("sway");
        command.arg("--config").arg(server.path("config"));
        command.envs(backend.iter().copied()).env("WLR_RENDERER", "pixman");
        if geteuid().is_root() {
            // It refuses to run as root.
            std::os::unix::fs::chown(server.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            fs::set_permissions(server.path("config"), Permissions::from_mode(0o644)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let server = server.start_wayland(command);
        eventually("sway's socket", || server.path("sway.socket").exists().then_some(()));
        server
    }

    /// A command that will find this server and no other.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
            .envs(self.variables.iter().cloned())
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command
    }

    /// Runs a helper such as `xdotool` to its end, and returns what it printed.
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        let output = self.command(program).args(arguments.split_whitespace()).output().unwrap();
        assert!(output.status.success(), "{program} {arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn x_display(&self) -> &str {
        self.variables.iter().find(|(name, _)| *name == "DISPLAY").unwrap().1.to_str().unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let group = Pid::from_child(&process);
            let _ = kill_process_group(group, Signal::TERM);
            let _ = process.wait();
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    fn start(&mut self, command: &mut Command) -> &mut Child {
        command.stderr(File::create(self.path("server.log")).unwrap()).process_group(0);
        self.process
            .insert(command.spawn().expect("the server is missing; scripts/test installs it"))
    }

    fn start_wayland(mut self, mut command: Command) -> Self {
        self.start(command.stdout(Stdio::null()));
        eventually("the compositor", || self.path("wayland-1").exists().then_some(()));
        self.variables.push(("WAYLAND_DISPLAY", "wayland-1".into()));
        // The socket appears before the compositor has finished starting.
        pause(1.0);
        self
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.path("server.log")).unwrap_or_default());
        }
    }
}
