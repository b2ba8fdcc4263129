//! Follows an X11 window on a connection of our own.
//!
//! winit passes on no event when a window is unmapped, as it is on another workspace, and its
//! monitors keep their first refresh rate after a change of mode. Nor does it tell of a compositor,
//! or of presents.

use std::error::Error;

use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::present::{self, ConnectionExt as _};
use x11rb::protocol::randr::{ConnectionExt as _, ModeFlag, ModeInfo, NotifyMask};
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask, MapState,
};
use x11rb::rust_connection::RustConnection;

use crate::feedback::present::{Presents, Route};
use crate::{Rate, Schedule};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(super) struct X11Window {
    server: RustConnection,
    id: u32,
    /// The selection that a compositor owns while it runs.
    compositor: Atom,
    /// `_NET_WM_STATE`, and its value for a minimised window.
    state: Atom,
    hidden: Atom,
    /// Something has happened since the server was last asked.
    is_stale: bool,
    pub presents: Presents,
    pub route: Route,
    /// A compositor may step aside for such a window.
    pub fills_monitor: bool,
    /// Unmapped or minimised. GNOME keeps a minimised window mapped.
    pub is_put_away: bool,
    /// Of the monitor that holds most of the window.
    pub refresh: Option<Rate>,
}

impl X11Window {
    pub fn new(screen: i32, id: u32) -> Result<Self> {
        let (server, _) = x11rb::connect(None)?;
        let changes = ChangeWindowAttributesAux::new()
            .event_mask(EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE);
        server.change_window_attributes(id, &changes)?.check()?;
        if server.extension_information(present::X11_EXTENSION_NAME)?.is_some() {
            server.present_query_version(1, 0)?.reply()?;
            server.present_select_input(
                server.generate_id()?,
                id,
                present::EventMask::COMPLETE_NOTIFY,
            )?;
        }
        server.randr_query_version(1, 3)?.reply()?;
        server.randr_select_input(id, NotifyMask::CRTC_CHANGE | NotifyMask::SCREEN_CHANGE)?;
        let atom = |name: &str| -> Result<Atom> {
            Ok(server.intern_atom(false, name.as_bytes())?.reply()?.atom)
        };
        let compositor = atom(&format!("_NET_WM_CM_S{screen}"))?;
        let (state, hidden) = (atom("_NET_WM_STATE")?, atom("_NET_WM_STATE_HIDDEN")?);
        let comes_and_goes = SelectionEventMask::SET_SELECTION_OWNER
            | SelectionEventMask::SELECTION_WINDOW_DESTROY
            | SelectionEventMask::SELECTION_CLIENT_CLOSE;
        server.xfixes_query_version(1, 0)?.reply()?;
        server.xfixes_select_selection_input(id, compositor, comes_and_goes)?;
        let mut window = Self {
            server,
            id,
            compositor,
            state,
            hidden,
            is_stale: false,
            presents: Presents::default(),
            route: Route::default(),
            fills_monitor: false,
            is_put_away: false,
            refresh: None,
        };
        window.ask()?;
        Ok(window)
    }

    /// Tells `schedule` what has become of frames.
    pub fn poll(&mut self, schedule: &mut Schedule) {
        while let Ok(Some(event)) = self.server.poll_for_event() {
            match event {
                Event::PresentCompleteNotify(it) => self.presents.tell(&it, self.route, schedule),
                Event::PropertyNotify(it) => self.is_stale |= it.atom == self.state,
                _ => self.is_stale = true,
            }
        }
    }

    /// Asks the server again only if something has happened, so a steady frame waits for no reply.
    pub fn update(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            // A monitor that goes away in mid-question brings another event. A server that does
            // is winit's to report.
            let _ = self.ask();
        }
    }

    fn ask(&mut self) -> Result<()> {
        let server = &self.server;
        let state =
            server.get_property(false, self.id, self.state, AtomEnum::ATOM, 0, 32)?.reply()?;
        self.is_put_away = state.value32().is_some_and(|mut all| all.any(|it| it == self.hidden))
            || server.get_window_attributes(self.id)?.reply()?.map_state != MapState::VIEWABLE;
        let size = server.get_geometry(self.id)?.reply()?;
        let corner = server.translate_coordinates(self.id, size.root, 0, 0)?.reply()?;
        let resources = server.randr_get_screen_resources_current(size.root)?.reply()?;

        // Xwayland has had an extension of its name since 23.1, and named its outputs so before.
        let mut is_xwayland = server.extension_information("XWAYLAND")?.is_some();
        if let Some(&output) = resources.outputs.first() {
            let output = server.randr_get_output_info(output, resources.config_timestamp)?;
            is_xwayland |= output.reply()?.name.starts_with(b"XWAYLAND");
        }
        self.route = match server.get_selection_owner(self.compositor)?.reply()?.owner {
            _ if is_xwayland => Route::Xwayland,
            x11rb::NONE => Route::Direct,
            _ => Route::Compositor,
        };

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
