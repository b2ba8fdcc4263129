//! The list of keys, and the line of hints.

use steadyframe::{Mode, Schedule};

use super::Live;
use super::scenes::Scene;
use crate::draw::palette::{DIM, PANEL, YELLOW};
use crate::draw::{Canvas, LINE, Rect, Style, key_line};

const COLUMN: f32 = 304.0;
const ROWS: usize = 9;
const KEYS: [(&str, &str); 2 * ROWS - 1] = [
    ("1", "auto: vsync or the limiter, as fits"),
    ("2", "vsync: wait for the monitor"),
    ("3", "limiter: wait for a timer"),
    ("4", "uncapped: never wait"),
    ("Space", "uncap, or go back to waiting"),
    ("Up, Down", "raise or lower the target"),
    ("Right, Left", "add or take off 2 ms of load"),
    ("X", "add one hitch of 50 ms"),
    ("C", "next limiter: precise, sleep-ms, spin"),
    ("M", "next motion: delta, raw, per frame"),
    ("S", "next scene"),
    ("P", "pause or go on"),
    ("F", "enter or leave fullscreen"),
    ("D", "show or hide the details"),
    ("Tab", "show or hide the HUD"),
    ("H", "close this help"),
    ("Esc", "quit"),
];

pub fn draw(canvas: &mut Canvas, stage: Rect) {
    let height = (ROWS as f32 * LINE + 12.0).min(stage.height - 4.0);
    let panel = Rect::new(stage.x + 8.0, stage.y + 4.0, 2.0 * COLUMN + 16.0, height);
    canvas.fill(panel, PANEL);
    let (inside, line_height) = (panel.inset(6.0).narrowed(2.0), (height - 12.0) / ROWS as f32);
    for (column, (keys, key_width)) in KEYS.chunks(ROWS).zip([76.0, 36.0]).enumerate() {
        let mut rest =
            Rect { x: inside.x + column as f32 * (COLUMN + 12.0), width: COLUMN, ..inside };
        for (key, action) in keys {
            let mut line = rest.take_top(line_height);
            canvas.text(line.take_right(COLUMN - key_width), Style::body(DIM), action);
            canvas.text(line, Style::strong(YELLOW), key);
        }
    }
}

impl Live {
    /// Each says what its key would do now, the likeliest first.
    pub(super) fn draw_hints(&self, canvas: &mut Canvas, strip: Rect, schedule: &Schedule) {
        let either = |is_on, off, on| if is_on { off } else { on };
        let scene = match super::controls::next_scene(self.scene) {
            Scene::Bars => "show bars",
            Scene::Lanes => "show lanes",
            Scene::Ring => "show ring",
            Scene::Grid => "show grid",
            Scene::Clear => "show colour",
        };
        let modes = [
            (Mode::Auto, "1", "use auto"),
            (Mode::Vsync, "2", "use vsync"),
            (Mode::Limiter, "3", "use limiter"),
            (Mode::Uncapped, "4", "uncap"),
        ];
        let modes = modes.into_iter().filter(|it| it.0 != self.asked.mode).map(|it| (it.1, it.2));
        let first = [("H", either(self.help_shown, "close help", "list all keys")), ("S", scene)];
        let last = [
            ("X", "add a hitch"),
            ("P", either(schedule.is_paused(), "go on", "pause")),
            ("D", either(self.hud.has_details, "hide details", "show details")),
            ("Tab", "hide HUD"),
        ];
        key_line(canvas, strip, first.into_iter().chain(modes).chain(last));
    }
}
