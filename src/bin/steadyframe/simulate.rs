//! `steadyframe simulate`: the real pacer on a simulated machine.

use std::collections::VecDeque;
use std::num::NonZeroU8;
use std::time::Duration;

use anyhow::Result;
use steadyframe::log::{DisplaySource, Row, Wanted};
use steadyframe::sim::{Driver, Feedback, Hitch, Load, Score, SimFrame, Simulation};
use steadyframe::{FrameRecord, Mode, Rate, Settings, Timestamp};

use crate::decimals::ms;
use crate::journal::{Journal, LogFile};
use crate::limits::Limits;
use crate::output::{self, Format};
use crate::summary::{Seen, Summary};

const DEFAULT_DURATION: Duration = Duration::from_secs(60);
/// The pacer is still learning the monitor for some of this time, so the score starts after it.
const SETTLING: Duration = Duration::from_secs(2);

pub struct Options {
    /// One that has not begun.
    pub simulation: Simulation,
    /// In order of time.
    pub script: Vec<(Duration, Change)>,
    pub duration: Option<Duration>,
    pub frames: Option<u64>,
    pub log: Option<LogFile>,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Refresh(Rate),
    Reported(Option<Rate>),
    Vrr(Option<Rate>),
    Driver(Driver),
    Queue(NonZeroU8),
    Jitter(Duration),
    Compositor(Option<Duration>),
    Feedback(Feedback),
    Load(Load),
    Hitch(Option<Hitch>),
    Gpu(Load),
    Mode(Mode),
    Target(Rate),
    Blank(Duration),
    Lapse(Duration),
    Hide(Duration),
    Move,
}

pub fn run(options: Options) -> Result<()> {
    let Options { mut simulation, script, duration, frames, log, format } = options;
    let mut script = VecDeque::from(script);
    let (duration, log_path) = (
        duration.or(frames.is_none().then_some(DEFAULT_DURATION)),
        log.as_ref().map(|it| &*it.path),
    );
    let limits = Limits::new(duration, frames, log_path)?;
    output::check_outputs(&[log_path], &[])?;
    let mut journal = Journal::new(log.as_ref())?;

    let mut screen = Screen::default();
    let (mut early, mut settled) = (Score::default(), Score::default());
    let elapsed = |simulation: &Simulation| simulation.now().since(Timestamp::ZERO);
    while !limits.reached(elapsed(&simulation), simulation.schedule().time().frame_count()) {
        while let Some((_, change)) = script.pop_front_if(|(at, _)| *at <= elapsed(&simulation)) {
            apply(change, &mut simulation);
            if matches!(change, Change::Hide(_)) {
                [&mut early, &mut settled].into_iter().for_each(Score::break_off);
            }
        }
        let missed_before = simulation.missed_refreshes();
        let frame = simulation.frame();
        if frame.time.total() < SETTLING {
            early.add(frame)
        } else {
            settled.add(frame)
        }
        screen.unlogged.push_back((frame, simulation.missed_refreshes() - missed_before));
        // A row needs the frame after it, which may have replaced it on the way to the screen.
        let wanted = Wanted::Settled(frame.start);
        journal.collect(simulation.schedule_mut(), wanted, |record| screen.row(record))?;
    }
    let (recording, notices) =
        journal.finish(simulation.schedule_mut(), |record| screen.row(record))?;

    let (score, from) =
        if settled.frames() >= 30 { (settled, SETTLING) } else { (early, Duration::ZERO) };
    let mut summary =
        Summary::new(simulation.schedule(), elapsed(&simulation), &recording, notices, Vec::new());
    summary.simulated = Some(Seen::new(&score, from));
    format.print(&summary)
}

fn apply(change: Change, simulation: &mut Simulation) {
    let (mut model, settings) = (simulation.machine().model(), simulation.schedule().settings());
    match change {
        Change::Refresh(rate) => model.refresh = rate,
        Change::Reported(rate) => model.reported = rate,
        Change::Vrr(lowest) => model.variable_down_to = lowest,
        Change::Driver(driver) => model.driver = driver,
        Change::Queue(queue) => model.queue = queue,
        Change::Jitter(jitter) => model.swap_jitter = jitter,
        Change::Compositor(lead) => model.compositor = lead,
        Change::Feedback(feedback) => model.feedback = feedback,
        Change::Load(load) => model.load = Load { hitch: model.load.hitch, ..load },
        Change::Hitch(hitch) => model.load.hitch = hitch,
        Change::Gpu(gpu) => {
            model.gpu = gpu.least;
            simulation.machine_mut().set_gpu_spread(gpu.spread);
        }
        Change::Mode(mode) => simulation.schedule_mut().set_settings(Settings { mode, ..settings }),
        Change::Target(target) => {
            simulation.schedule_mut().set_settings(Settings { target, ..settings })
        }
        Change::Blank(span) => simulation.machine_mut().blank_for(span),
        Change::Lapse(span) => simulation.machine_mut().lapse_for(span),
        Change::Hide(span) => simulation.hide_for(span),
        Change::Move => simulation.machine_mut().move_to_another_monitor(),
    }
    simulation.machine_mut().set_model(model);
}

/// Replaces the pacer's estimates in each row with what the simulated screen really did.
#[derive(Default)]
struct Screen {
    /// Each frame with the refreshes that were missed before it.
    unlogged: VecDeque<(SimFrame, u64)>,
}

impl Screen {
    fn row(&mut self, record: &FrameRecord) -> Row {
        let mut row = Row::new(record);
        (row.display_ms, row.display_source) = (None, DisplaySource::Simulated);
        let Some((frame, missed)) = self.unlogged.pop_front() else { return row };
        let is_replaced =
            self.unlogged.front().is_some_and(|(next, _)| next.shown.at == frame.shown.at);
        row.display_ms =
            (!is_replaced).then(|| ms(frame.time.total() + frame.shown.at.since(frame.start)));
        row.torn = Some((frame.shown.tear.is_some() && !is_replaced).into());
        row.missed_refreshes = u32::try_from(missed).unwrap_or(u32::MAX);
        row
    }
}
