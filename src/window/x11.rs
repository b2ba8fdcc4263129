//! Follows an X11 window on a connection of our own.
//!
//! winit passes on no event when a window is unmapped, as it is on another workspace, and its
//! monitors keep their first refresh rate after a change of mode. Nor does it tell of a compositor.

use std::error::Error;

use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::randr::{ConnectionExt as _, ModeFlag, ModeInfo, NotifyMask};
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{
    Atom, ChangeWindowAttributesAux, ConnectionExt, EventMask, MapState,
};
use x11rb::rust_connection::RustConnection;

use crate::Rate;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(super) struct X11Window {
    server: RustConnection,
    id: u32,
    #[cfg_attr(not(feature = "glutin"), expect(dead_code, reason = "only GLX needs it"))]
    pub screen: i32,
    /// The selection that a compositor owns while it runs.
    compositor: Atom,
    /// Whether frames go to a compositor, which includes all of Xwayland's, and not to the screen.
    pub is_composited: bool,
    /// A compositor may step aside for such a window.
    pub fills_monitor: bool,
    pub is_unmapped: bool,
    /// Of the monitor that holds most of the window.
    pub refresh: Option<Rate>,
}

impl X11Window {
    pub fn new(screen: i32, id: u32) -> Result<Self> {
        let (server, _) = x11rb::connect(None)?;
        let moves_and_maps =
            ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
        server.change_window_attributes(id, &moves_and_maps)?.check()?;
        server.randr_query_version(1, 3)?.reply()?;
        server.randr_select_input(id, NotifyMask::CRTC_CHANGE | NotifyMask::SCREEN_CHANGE)?;
        let name = format!("_NET_WM_CM_S{screen}");
        let compositor = server.intern_atom(false, name.as_bytes())?.reply()?.atom;
        let comes_and_goes = SelectionEventMask::SET_SELECTION_OWNER
            | SelectionEventMask::SELECTION_WINDOW_DESTROY
            | SelectionEventMask::SELECTION_CLIENT_CLOSE;
        server.xfixes_query_version(1, 0)?.reply()?;
        server.xfixes_select_selection_input(id, compositor, comes_and_goes)?;
        let mut window = Self {
            server,
            id,
            screen,
            compositor,
            is_composited: false,
            fills_monitor: false,
            is_unmapped: false,
            refresh: None,
        };
        window.ask()?;
        Ok(window)
    }

    /// Asks the server again only if something has happened, so a steady frame waits for no reply.
    pub fn update(&mut self) {
        if std::iter::from_fn(|| self.server.poll_for_event().ok()?).count() > 0 {
            // A monitor that goes away in mid-question brings another event. A server that does
            // is winit's to report.
            let _ = self.ask();
        }
    }

    fn ask(&mut self) -> Result<()> {
        let server = &self.server;
        self.is_unmapped =
            server.get_window_attributes(self.id)?.reply()?.map_state != MapState::VIEWABLE;
        let size = server.get_geometry(self.id)?.reply()?;
        let corner = server.translate_coordinates(self.id, size.root, 0, 0)?.reply()?;
        let resources = server.randr_get_screen_resources_current(size.root)?.reply()?;

        // Xwayland has had an extension of its name since 23.1, and named its outputs so before.
        let mut is_xwayland = server.extension_information("XWAYLAND")?.is_some();
        if let Some(&output) = resources.outputs.first() {
            let output = server.randr_get_output_info(output, resources.config_timestamp)?;
            is_xwayland |= output.reply()?.name.starts_with(b"XWAYLAND");
        }
        self.is_composited = is_xwayland
            || server.get_selection_owner(self.compositor)?.reply()?.owner != x11rb::NONE;

        let mut best = None;
        self.fills_monitor = false;
        for &crtc in &resources.crtcs {
            let crtc = server.randr_get_crtc_info(crtc, resources.config_timestamp)?.reply()?;
            let area = overlap((corner.dst_x, size.width), (crtc.x, crtc.width))
                * overlap((corner.dst_y, size.height), (crtc.y, crtc.height));
            self.fills_monitor |=
                area > 0 && area == i64::from(crtc.width) * i64::from(crtc.height);
            if let Some(mode) = resources.modes.iter().find(|mode| mode.id == crtc.mode)
                && best.is_none_or(|(most, _)| area > most)
            {
                best = Some((area, mode));
            }
        }
        self.refresh = best.and_then(|(_, mode)| rate_of(mode));
        Ok(())
    }
}

/// The length that two spans, each a start and a length, have in common.
fn overlap(a: (i16, u16), b: (i16, u16)) -> i64 {
    let end = |(start, length): (i16, u16)| i64::from(start) + i64::from(length);
    (end(a).min(end(b)) - i64::from(a.0.max(b.0))).max(0)
}

fn rate_of(mode: &ModeInfo) -> Option<Rate> {
    let mut hz = f64::from(mode.dot_clock) / (f64::from(mode.htotal) * f64::from(mode.vtotal));
    if mode.mode_flags.contains(ModeFlag::INTERLACE) {
        hz *= 2.0;
    }
    if mode.mode_flags.contains(ModeFlag::DOUBLE_SCAN) {
        hz /= 2.0;
    }
    Rate::from_hz((hz * 1e3).round() / 1e3).ok()
}
