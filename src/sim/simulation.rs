use std::time::Duration;

use super::{Machine, Model, Score, Shown, SimClock};
use crate::pacing::{Shortfall, frame_step};
use crate::span::Span;
use crate::{Clock, Pacer, Reason, Schedule, Settings, Time, Timestamp};

/// One simulated frame, as only a simulation can know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SimFrame {
    /// What the pacer gave the frame.
    pub time: Time,
    /// When the frame began, which is when it would have read input.
    pub start: Timestamp,
    /// How it really reached the screen.
    pub shown: Shown,
}

/// The real [`Pacer`] in a plain game loop on a simulated [`Machine`].
#[derive(Debug)]
pub struct Simulation {
    machine: Machine,
    pacer: Pacer<SimClock>,
    /// When the latest frame is shown.
    latest_shown: Option<Timestamp>,
    shortfall: Shortfall,
    missed_refreshes: u64,
}

impl Simulation {
    /// A simulation that has not run a frame yet.
    pub fn new(settings: Settings, model: Model) -> Self {
        let machine = Machine::new(model);
        Self {
            pacer: Pacer::with_clock(settings, machine.clock()),
            machine,
            latest_shown: None,
            shortfall: Shortfall::default(),
            missed_refreshes: 0,
        }
    }

    /// Runs one frame.
    pub fn frame(&mut self) -> SimFrame {
        let Self { machine, pacer, .. } = self;
        machine.inform(pacer.schedule_mut());
        let time = pacer.begin_frame();
        let start = machine.clock().now();
        machine.overhead();
        machine.work();
        pacer.acquire(|| machine.acquire());
        let interval = pacer.schedule().swap_interval();
        let shown = pacer.present(|| machine.swap(time.frame_count(), interval));
        self.count_missed(shown, interval);
        SimFrame { time, start, shown }
    }

    /// The refreshes that the simulated screen has missed so far: those that showed an old frame
    /// for longer than the settings allow, whatever the pacer saw or believed.
    pub fn missed_refreshes(&self) -> u64 {
        self.missed_refreshes
    }

    /// A frame is meant to last as long as the settings and the true monitor give it. Only a rate
    /// that `Overload::Steady` has chosen is taken from the pacer.
    fn count_missed(&mut self, shown: Shown, interval: u32) {
        let (model, before) = (self.machine.model(), self.latest_shown.replace(shown.at));
        let has_refreshes = self.machine.interval_in_effect(interval) > 0
            && interval > 0
            && model.variable_down_to.is_none();
        let (Some(before), true) = (before, has_refreshes) else { return };
        let (period, status) = (model.refresh.span(), self.schedule().status());
        let meant = match status.frame_hz.filter(|_| status.reason == Reason::SteppedDown) {
            Some(hz) => Span::from_hz(hz),
            None => frame_step(&self.schedule().settings(), period),
        };
        self.missed_refreshes +=
            u64::from(self.shortfall.missed(shown.at.minus(before), meant, period));
    }

    /// Runs frames for `span` of simulated time, and scores them.
    pub fn run(&mut self, span: Duration) -> Score {
        let (end, mut score) = (self.now() + span, Score::default());
        while self.now() < end {
            score.add(self.frame());
        }
        score
    }

    /// The simulated time.
    pub fn now(&self) -> Timestamp {
        self.machine.clock().now()
    }

    /// The machine.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The machine, to blank its screen, make its vsync lapse or move its window.
    pub fn machine_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }

    /// Hides the window for `span`, in which nothing is drawn, and then tells the pacer.
    pub fn hide_for(&mut self, span: Duration) {
        self.machine.clock().advance(span);
        self.latest_shown = None;
        self.schedule_mut().resume();
    }

    /// Changes the machine in mid-run.
    pub fn change_model(&mut self, change: impl FnOnce(&mut Model)) {
        let mut model = self.machine.model();
        change(&mut model);
        self.machine.set_model(model);
    }

    /// The pacer's status, notices and records.
    pub fn schedule(&self) -> &Schedule {
        self.pacer.schedule()
    }

    /// The pacer's settings, pause and time scale.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        self.pacer.schedule_mut()
    }
}
