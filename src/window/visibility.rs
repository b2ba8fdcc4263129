use winit::event::WindowEvent;

/// Gathers the several ways in which a window can be out of sight.
#[derive(Debug, Default)]
pub(super) struct Visibility {
    /// Minimised or unmapped, as last asked.
    pub put_away: bool,
    pub suspended: bool,
    occluded: bool,
    zero_sized: bool,
    hidden: bool,
}

impl Visibility {
    pub fn take_event(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Resized(size) => self.zero_sized = size.width == 0 || size.height == 0,
            _ => {}
        }
    }

    /// Takes whether the compositor has stopped asking for frames, and returns whether the window
    /// has just come back.
    pub fn update(&mut self, unseen: bool) -> bool {
        let hidden = self.put_away || self.suspended || self.occluded || self.zero_sized || unseen;
        std::mem::replace(&mut self.hidden, hidden) && !hidden
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drawing_pauses_while_the_application_is_suspended() {
        let mut visibility = Visibility::default();
        let states = [true, true, false, false].map(|suspended| {
            visibility.suspended = suspended;
            (visibility.update(false), visibility.is_hidden())
        });
        assert_eq!(states, [(false, true), (false, true), (true, false), (false, false)]);
    }

    // Only Windows sends a size of zero; X11 and Wayland cannot.
    #[test]
    fn drawing_pauses_at_zero_size_and_resumes() {
        let mut visibility = Visibility::default();
        let mut resize = |height| {
            visibility.take_event(&WindowEvent::Resized((800, height).into()));
            (visibility.update(false), visibility.is_hidden())
        };
        assert_eq!(resize(0), (false, true));
        assert_eq!(resize(600), (true, false));
        assert_eq!(resize(500), (false, false));
    }
}
