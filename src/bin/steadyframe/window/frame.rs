//! One frame: tick, clear by delta, swap, title.

use std::path::Path;

use anyhow::Result;
use steadyframe::WindowPacer;

use super::gl_window::GlWindow;
use super::painter::Painter;
use super::view::View;
use super::{failure, screenshot};
use crate::draw::Canvas;

/// In the order that they have to be dropped.
pub struct Stage {
    pub painter: Painter,
    pub pacer: WindowPacer,
    pub window: GlWindow,
    pub canvas: Canvas,
}

impl Stage {
    fn frame(&mut self, view: &mut impl View) -> glutin::error::Result<()> {
        // Tick: wait until a frame is due, and get its time.
        let Some(time) = self.pacer.begin_frame(&self.window.surface) else {
            return self.repaint(view);
        };
        view.update(self.pacer.schedule());
        self.compose(view);

        // Clear to a colour that has moved on by delta, and draw over it.
        self.painter.set_clear_colour(view.clear_colour(time));
        self.pacer.acquire(|| self.painter.clear(&self.canvas));
        self.painter.draw_timed(&self.canvas, self.pacer.schedule_mut());

        // Swap. With vsync, the wait is here.
        self.pacer.present(&self.window.surface, &self.window.context)?;

        // Title: the FPS of the last 60 frames, if the old one is out of date.
        if let Some(title) = view.new_title(self.pacer.schedule()) {
            self.window.window.set_title(&title);
        }
        Ok(())
    }

    pub fn redraw(&mut self, view: &mut impl View) -> Result<()> {
        self.frame(view).map_err(|error| failure::swap_failed(&error))
    }

    /// Saves the latest frame as a PNG.
    pub fn save(&mut self, view: &impl View, path: &Path) -> Result<()> {
        self.compose(view);
        self.painter.set_clear_colour(view.clear_colour(self.pacer.schedule().time()));
        screenshot::save(path, self.canvas.pixels(), &self.painter.read_back(&self.canvas)?)
    }

    /// Draws a resized or exposed window again, unless a frame is about to.
    fn repaint(&mut self, view: &impl View) -> glutin::error::Result<()> {
        if !self.pacer.is_frame_far_off() {
            return Ok(());
        }
        self.compose(view);
        self.painter.clear(&self.canvas);
        self.painter.draw(&self.canvas);
        self.pacer.repaint(&self.window.surface, &self.window.context)
    }

    fn compose<V: View>(&mut self, view: &V) {
        let Self { painter, pacer, window, canvas } = self;
        canvas.compose(window.size.into(), window.window.scale_factor(), V::SMALLEST, |canvas| {
            view.draw(pacer.schedule(), canvas)
        });
        painter.load_font(canvas.atlas());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_guide_shows_the_loop_as_it_is() {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let guide = include_str!("../../../../docs/guide.md");
        let (_, shown) = guide.split_once("```rust").unwrap();
        assert!(squeezed(include_str!("frame.rs")).contains(squeezed(shown).trim_end_matches('`')));
    }
}
