#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn inset(self, by: f32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2.0 * by, self.height - 2.0 * by)
    }

    /// Cuts a strip off the top and returns it.
    pub fn take_top(&mut self, height: f32) -> Self {
        let strip = Self { height, ..*self };
        (self.y, self.height) = (self.y + height, self.height - height);
        strip
    }

    /// Cuts a strip off the bottom and returns it.
    pub fn take_bottom(&mut self, height: f32) -> Self {
        self.height -= height;
        Self { y: self.bottom(), height, ..*self }
    }

    /// Cuts a strip off the left and returns it.
    pub fn take_left(&mut self, width: f32) -> Self {
        let strip = Self { width, ..*self };
        (self.x, self.width) = (self.x + width, self.width - width);
        strip
    }

    /// Cuts a strip off the right and returns it.
    pub fn take_right(&mut self, width: f32) -> Self {
        self.width -= width;
        Self { x: self.right(), width, ..*self }
    }

    /// This without a margin at its left and right.
    pub fn narrowed(self, by: f32) -> Self {
        Self { x: self.x + by, width: self.width - 2.0 * by, ..self }
    }

    /// A strip along the middle of this.
    pub fn of_height(self, height: f32) -> Self {
        Self { y: self.y + ((self.height - height) / 2.0).floor(), height, ..self }
    }

    /// The part of this that lies inside `bounds`.
    pub fn within(self, bounds: Self) -> Self {
        let (x, y) = (self.x.max(bounds.x), self.y.max(bounds.y));
        let (right, bottom) =
            (self.right().min(bounds.right()), self.bottom().min(bounds.bottom()));
        Self::new(x, y, right - x, bottom - y)
    }
}
