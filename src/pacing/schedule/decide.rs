use super::Schedule;
use crate::pacing::animation::Aim;
use crate::pacing::choice::{Choice, Strategy, asked_step, choose, frame_step, settled};
use crate::pacing::display::{Screen, Vsync};
use crate::pacing::frame::Frame;
use crate::pacing::plan::Planner;
use crate::pacing::verbose::tell;
use crate::span::Span;
use crate::{Latency, Mode, Notice, Overload, Rate, Reason, Throttle};

/// Low latency has no effect if it had none on this many frames in a row.
const UNSERVED_FRAMES: usize = 48;

/// What the parts are told, and what follows from their answers.
impl Schedule {
    /// Chooses for the next frame, unless one is open; its end does so then.
    pub(super) fn choose(&mut self) {
        if self.open.is_some() {
            return;
        }
        let steady_step =
            self.is_steady().then(|| self.steady.step(self.target_step(), &self.steady_screen()));
        let choice =
            choose(&self.settings, &self.display, self.longest_interval(), steady_step.flatten());
        let before = std::mem::replace(&mut self.choice, choice);
        if (before.pacing, before.reason) != (choice.pacing, choice.reason) {
            let now = self.previous_end().unwrap_or_default();
            tell!(info, now, "pacing by {}", self.status());
        }
    }

    /// `None` before the first frame, after the window has been hidden, and where nothing can wait.
    pub(super) fn planner(&self) -> Option<Planner<'_>> {
        let can_plan = self.animation.has_begun() && self.throttle != Throttle::AnimationFrame;
        Some(Planner {
            last: self.history.last().filter(|_| can_plan)?,
            settings: &self.settings,
            choice: self.choice,
            step: self.choice.step.unwrap_or(self.asked_step()),
            spacing: self.spacing(),
            display: &self.display,
            screen: self.screen(),
            work: &self.work,
            deadlines: self.deadlines,
        })
    }

    /// The least refreshes from one frame to the next; 0 where frames wait for none.
    pub(super) fn spacing(&self) -> u32 {
        match self.display.vsync {
            Vsync::Trusted => self.choice.swap_interval,
            Vsync::Ignored(_) => 0,
            Vsync::Forced => 1,
        }
    }

    /// The screen as the next frame meets it.
    pub(super) fn screen(&self) -> Screen {
        if self.spacing() > 0 { self.display.screen() } else { Screen::default() }
    }

    /// The screen as frames would meet it after a step down, when they have vsync if it works.
    pub(super) fn steady_screen(&self) -> Screen {
        let is_synced =
            self.longest_interval() > 0 && !matches!(self.display.vsync, Vsync::Ignored(_));
        if is_synced && !self.display.is_variable {
            self.display.screen()
        } else {
            Screen::default()
        }
    }

    pub(super) fn asked_step(&self) -> Span {
        asked_step(&self.settings, &self.display)
    }

    /// The step that frames have while their work fits.
    pub(super) fn target_step(&self) -> Span {
        self.settled().step.unwrap_or(self.asked_step())
    }

    /// The step that skipping animation frames is to hold; zero if none is skipped.
    pub(super) fn step_by_skipping(&self) -> Span {
        match (self.settings.mode, self.beat.grid) {
            _ if self.choice.reason == Reason::SteppedDown => self.choice.step.unwrap_or_default(),
            (Mode::Uncapped, _) | (Mode::Vsync, None) => Span::ZERO,
            (_, Some(grid)) => frame_step(&self.settings, grid.period),
            (_, None) => self.settings.target.span(),
        }
    }

    pub(super) fn is_steady(&self) -> bool {
        (self.settings.mode, self.settings.overload) == (Mode::Auto, Overload::Steady)
    }

    /// The time that each recent frame would need for itself at the target, newest first.
    pub(super) fn needs(&self) -> impl Iterator<Item = Span> + Clone {
        // A frame callback comes only when the frame before has been shown.
        let is_serial =
            self.throttle == Throttle::FrameCallback && self.settled().strategy == Strategy::Vsync;
        let screen = self.display.screen();
        let frames = self.history.newest_first().filter(|frame| !frame.record.after_hidden);
        frames.map(move |frame| frame.need(&screen, &self.work, is_serial))
    }

    pub(super) fn give_notices(&mut self) {
        let of_vsync = match self.display.vsync {
            Vsync::Ignored(interval) if self.choice.reason == Reason::VsyncIgnored => {
                let observed_fps = interval.max(Span::from_nanos(1.0)).hz();
                Some(Notice::VsyncIgnored {
                    observed_fps,
                    fallback: Rate::clamped(self.asked_step().hz()),
                })
            }
            Vsync::Forced => {
                self.display.period().map(|it| Notice::VsyncForced { refresh_hz: it.hz() })
            }
            _ => None,
        };
        let is_unserved = |Frame { record, strategy, aim, .. }: &Frame| {
            record.settings.latency == Latency::Low
                && record.settings.uses_vsync()
                && !matches!((strategy, aim), (Strategy::Held, Aim::Refresh(..)))
        };
        let unserved = self.history.newest_first().take_while(|frame| is_unserved(frame)).count();
        let of_latency = (unserved >= UNSERVED_FRAMES).then_some(Notice::LowLatencyUnavailable);
        for notice in [of_vsync, self.display.misreport(), of_latency].into_iter().flatten() {
            self.notices.give(notice);
        }
    }

    fn settled(&self) -> Choice {
        settled(&self.settings, &self.display, self.longest_interval())
    }

    fn longest_interval(&self) -> u32 {
        let is_capped = self.throttle == Throttle::FrameCallback || self.display.caps_interval;
        let limits = [
            Some(self.capabilities.longest_swap_interval()),
            self.longest_accepted,
            is_capped.then_some(1),
        ];
        limits.into_iter().flatten().min().unwrap_or_default()
    }
}
