use crate::draw::palette::{DIM, PANEL, WHITE, YELLOW};
use crate::draw::{Canvas, Rect, Style};

const LINE: f32 = 17.0;

fn keys(can_tear: bool) -> [(&'static str, &'static str); 16] {
    let (limiter, fullscreen) = match can_tear {
        true => (
            "limiter: software deadlines; it may tear",
            "fullscreen, where tearing is likeliest to show",
        ),
        false => ("limiter: software deadlines; it may judder", "fullscreen"),
    };
    [
        ("1 or A", "auto: vsync at the target, otherwise the limiter"),
        ("2 or V", "vsync: the swap waits for the monitor"),
        ("3 or L", limiter),
        ("4 or U", "uncapped: no waiting"),
        ("Space", "waiting off and on"),
        ("Up, Down", "raise and lower the target of auto or the limiter"),
        ("Right, Left", "more and less load, by 2 ms"),
        ("X", "one hitch of 50 ms"),
        ("C", "classic limiters: precise, sleep-ms, spin"),
        ("M", "motion: delta, raw-delta, per-frame"),
        ("S", "next scene"),
        ("P", "pause"),
        ("F", fullscreen),
        ("Tab", "HUD off and on"),
        ("H", "close this help"),
        ("Esc", "quit"),
    ]
}

pub fn draw(canvas: &mut Canvas, can_tear: bool) {
    let keys = keys(can_tear);
    let (bounds, width, height) = (canvas.bounds(), 480.0, keys.len() as f32 * LINE + 56.0);
    let corner =
        [bounds.width - width, bounds.height - height].map(|spare| (spare / 2.0).floor().max(0.0));
    let panel = Rect::new(corner[0], corner[1], width, height);
    canvas.fill(panel, PANEL);
    let mut rest = panel.inset(14.0);
    canvas.text(rest.take_top(20.0), Style::heading(WHITE), "Keys");
    rest.take_top(8.0);
    for (key, action) in keys {
        let line = canvas.text(rest.take_top(LINE), Style::body(YELLOW), format_args!("{key:14}"));
        canvas.text(line, Style::body(DIM), action);
    }
}
