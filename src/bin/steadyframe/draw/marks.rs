use super::palette::{BACKDROP, ORANGE};
use super::{Canvas, Rect};

const LENGTH: f32 = 15.0;

/// Points to a tear from both sides of a screen, and leaves the tear itself to be seen.
pub fn mark_tear(canvas: &mut Canvas, screen: Rect, y: f32) {
    for x in [screen.x, screen.right() - LENGTH] {
        let mark = Rect::new(x, y - 1.0, LENGTH, 2.0);
        canvas.fill(mark.inset(-1.0).within(screen), BACKDROP);
        canvas.fill(mark.within(screen), ORANGE);
    }
}
