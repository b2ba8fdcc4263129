//! The program's window, as another X client sees it.

use x11rb::connection::Connection;
use x11rb::protocol::present::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, ImageFormat,
    InputFocus, MapState, PropMode,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::eventually;
use crate::pixels::Image;
use crate::server::Server;

pub struct XWindow {
    x: RustConnection,
    id: u32,
}

impl XWindow {
    /// Waits until the window is drawing frames.
    pub fn find(server: &Server) -> Self {
        let window = Self::topmost(server);
        window.await_title(" — ");
        window
    }

    pub fn topmost(server: &Server) -> Self {
        let (x, screen) = x11rb::connect(Some(server.x_display())).unwrap();
        let id = eventually("a window", || {
            let windows = x.query_tree(x.setup().roots[screen].root).ok()?.reply().ok()?.children;
            windows.into_iter().rfind(|&id| {
                let attributes = x.get_window_attributes(id).unwrap().reply();
                attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
            })
        });
        Self { x, id }
    }

    pub fn title(&self) -> String {
        let name = self.atom("_NET_WM_NAME");
        let property = self.x.get_property(false, self.id, name, AtomEnum::ANY, 0, 1024).unwrap();
        String::from_utf8(property.reply().unwrap().value).unwrap()
    }

    pub fn asks_to_bypass_the_compositor(&self) -> bool {
        let hint = self.atom("_NET_WM_BYPASS_COMPOSITOR");
        let property = self.x.get_property(false, self.id, hint, AtomEnum::CARDINAL, 0, 1).unwrap();
        property.reply().unwrap().value == 1_u32.to_ne_bytes()
    }

    #[track_caller]
    pub fn await_title(&self, part: &str) -> String {
        eventually(part, || Some(self.title()).filter(|title| title.contains(part)))
    }

    /// Presses keys through the server, as a keyboard would.
    pub fn press(&self, server: &Server, keys: &str) {
        self.x
            .set_input_focus(InputFocus::PARENT, self.id, x11rb::CURRENT_TIME)
            .unwrap()
            .check()
            .unwrap();
        server.tool("xdotool", &format!("key {keys}"));
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.id, &size).unwrap().check().unwrap();
    }

    pub fn set_mapped(&self, mapped: bool) {
        let request =
            if mapped { self.x.map_window(self.id) } else { self.x.unmap_window(self.id) };
        request.unwrap().check().unwrap();
    }

    /// What GNOME does to a window that it minimises, which stays mapped.
    pub fn set_minimised(&self, is_minimised: bool) {
        let (state, hidden) = (self.atom("_NET_WM_STATE"), [self.atom("_NET_WM_STATE_HIDDEN")]);
        let value = &hidden[..is_minimised.into()];
        let request =
            self.x.change_property32(PropMode::REPLACE, self.id, state, AtomEnum::ATOM, value);
        request.unwrap().check().unwrap();
    }

    /// Presents one pixel, at once. Nothing happens if the window has gone.
    pub fn present(&self, serial: u32) {
        let (x, pixmap, at_once) =
            (&self.x, self.x.generate_id().unwrap(), present::Option::ASYNC.into());
        x.create_pixmap(24, pixmap, self.id, 1, 1).unwrap();
        x.present_pixmap(self.id, pixmap, serial, 0, 0, 0, 0, 0, 0, 0, at_once, 0, 0, 0, &[])
            .unwrap();
        x.free_pixmap(pixmap).unwrap();
        x.flush().unwrap();
    }

    /// What a window manager sends for the close button.
    pub fn close(&self) {
        let data = [self.atom("WM_DELETE_WINDOW"), 0, 0, 0, 0];
        let event = ClientMessageEvent::new(32, self.id, self.atom("WM_PROTOCOLS"), data);
        self.x.send_event(false, self.id, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    pub fn image(&self) -> Image {
        let size = self.x.get_geometry(self.id).unwrap().reply().unwrap();
        let request =
            self.x.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, size.width, size.height, !0);
        let bgrx = request.unwrap().reply().unwrap().data;
        Image {
            width: size.width.into(),
            pixels: bgrx.chunks(4).map(|it| [it[2], it[1], it[0]]).collect(),
        }
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }
}
