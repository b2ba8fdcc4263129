//! Where each part of the window goes.

use super::Scene;
use crate::draw::{Canvas, Font, Rect, keys};

pub struct Layout {
    pub tabs: Rect,
    pub status: Rect,
    pub fps: Rect,
    pub stage: Rect,
    pub values: Rect,
    /// These two give way to the help.
    pub graph: Option<Rect>,
    pub caption: Option<(Rect, Font)>,
    pub keys: Rect,
}

impl Layout {
    pub fn new(canvas: &Canvas, scene: Scene, is_help_shown: bool) -> Self {
        let (window, is_wide, is_tall) = (canvas.bounds(), canvas.is_wide(), canvas.is_tall());
        let by_height = |tall: f32, low: f32| if is_tall { tall } else { low };
        let gap = by_height(9.0, 4.0);
        let mut rest = window.inset(by_height(12.0, 5.0)).narrowed(if is_wide { 4.0 } else { 1.0 });

        let mut header = rest.take_top(by_height(40.0, 26.0));
        let fps = header.take_right(if is_wide { 146.0 } else { 96.0 });
        let tabs = header.take_left(header.width.min(380.0));
        let status =
            if is_wide { header.narrowed(14.0) } else { rest.take_top(by_height(26.0, 18.0)) };
        rest.take_top(if is_wide { gap } else { 1.0 });

        let keys = rest.take_bottom(keys::STRIP_HEIGHT);
        let mut take = |height| {
            rest.take_bottom(gap);
            rest.take_bottom(height)
        };
        let (font, lines) = if is_wide { (Font::Body, 1.0) } else { (Font::Small, 2.0) };
        let caption = (!is_help_shown).then(|| (take(lines * font.line_points()), font));
        // In a low window, the scenes that have labels get the graph's room too.
        let has_room = is_tall || !matches!(scene, Scene::Race | Scene::Lanes);
        let graph = (has_room && !is_help_shown).then(|| take(by_height(110.0, 62.0)));
        let values = take(by_height(50.0, 18.0));
        rest.take_bottom(gap);
        Self { tabs, status, fps, stage: rest, values, graph, caption, keys }
    }
}
