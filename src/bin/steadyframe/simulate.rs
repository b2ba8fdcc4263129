//! `steadyframe simulate`: the real pacer on a simulated machine.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use steadyframe::sim::{Model, Score, SimFrame, Simulation};
use steadyframe::{FrameRecord, Timestamp};

use crate::analysis::missed_refreshes;
use crate::cli::SimulateArgs;
use crate::log::{DisplaySource, Row, ms};
use crate::run::{Limits, Recorder, Wanted};
use crate::summary::{Seen, Summary};

const DEFAULT_DURATION: Duration = Duration::from_secs(60);
/// The pacer is still learning the monitor for some of this time, so the score starts after it.
const SETTLING: Duration = Duration::from_secs(2);

pub fn run(arguments: &SimulateArgs) -> Result<()> {
    let (settings, run) = (arguments.pacing.settings()?, &arguments.run);
    let model = arguments.model.model(&arguments.load)?;
    let duration = run.duration.or(run.frames.is_none().then_some(DEFAULT_DURATION));
    let limits = Limits::new(duration, run.frames)?;
    let mut recorder = Recorder::new(run)?;

    let mut simulation = Simulation::new(settings, model);
    let mut screen = Screen::new(model);
    let (mut early, mut settled) = (Score::default(), Score::default());
    let elapsed = |simulation: &Simulation| simulation.now().since(Timestamp::ZERO);
    while !limits.reached(elapsed(&simulation), simulation.schedule().time().frame_count()) {
        let frame = simulation.frame();
        if frame.time.total() < SETTLING {
            early.add(frame)
        } else {
            settled.add(frame)
        }
        screen.unlogged.push_back(frame);
        // A row needs the frame after it, which may have replaced it on the way to the screen.
        let wanted = Wanted::Settled(frame.start);
        recorder.collect(simulation.schedule_mut(), wanted, |record| screen.row(record))?;
    }
    recorder.collect(simulation.schedule_mut(), Wanted::All, |record| screen.row(record))?;

    let (score, from) =
        if settled.frames() >= 30 { (settled, SETTLING) } else { (early, Duration::ZERO) };
    let mut summary = Summary::new(simulation.schedule(), elapsed(&simulation), recorder.finish()?);
    summary.missed_refreshes = screen.missed;
    summary.simulated = Some(Seen::new(&score, from));
    summary.print(run.json)
}

/// Replaces the pacer's estimates in each row with what the simulated screen really did.
struct Screen {
    model: Model,
    unlogged: VecDeque<SimFrame>,
    last_shown: Option<Timestamp>,
    missed: u64,
}

impl Screen {
    fn new(model: Model) -> Self {
        Self { model, unlogged: VecDeque::new(), last_shown: None, missed: 0 }
    }

    fn row(&mut self, record: &FrameRecord) -> Row {
        let mut row = Row::new(record);
        (row.display_ms, row.display_source, row.missed_refreshes) =
            (None, DisplaySource::Simulated, 0);
        let frame = self.unlogged.pop_front();
        let replaced = |frame: &SimFrame| {
            self.unlogged.front().is_some_and(|next| next.shown.at == frame.shown.at)
        };
        let Some(frame) = frame.filter(|frame| !replaced(frame)) else { return row };

        row.display_ms = Some(ms(frame.time.total() + frame.shown.at.since(frame.start)));
        if let (Some(before), Some(paced_hz)) =
            (self.last_shown.replace(frame.shown.at), row.paced_hz)
            && row.swap_interval > 0
            && self.model.variable_down_to.is_none()
        {
            let step_ms = ms(frame.shown.at.since(before));
            row.missed_refreshes =
                missed_refreshes(step_ms, 1e3 / self.model.refresh.hz(), 1e3 / paced_hz);
            self.missed += u64::from(row.missed_refreshes);
        }
        row
    }
}
