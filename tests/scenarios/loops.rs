//! Our loop and a plain one, and how either is taken through a scenario.

use std::time::Duration;

use steadyframe::sim::{Blocking, Driver, Machine, Shown, SimClock, Simulation};
use steadyframe::{Clock, Mode, PreciseWait, Rate, Timestamp, Wait};

use super::scenario::{Event, Scenario, World};
use super::{hz, ms, secs};

/// The time that pacing has to recover in.
pub const SETTLING: Duration = Duration::from_secs(3);
const JUDGED: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub start: Timestamp,
    pub delta: Duration,
    pub shown: Shown,
}

pub trait Loop {
    fn new(world: &World) -> Self;
    fn machine(&mut self) -> &mut Machine;
    fn frame(&mut self, world: &World) -> Frame;
    /// Takes what the system tells of an event.
    fn tell(&mut self, _: Event, _: &World) {}
}

impl Loop for Simulation {
    fn new(world: &World) -> Self {
        Self::new(world.settings, world.model)
    }

    fn machine(&mut self) -> &mut Machine {
        self.machine_mut()
    }

    fn frame(&mut self, _: &World) -> Frame {
        let frame = self.frame();
        Frame { start: frame.start, delta: frame.time.delta(), shown: frame.shown }
    }

    fn tell(&mut self, event: Event, world: &World) {
        self.schedule_mut().set_settings(world.settings);
        match event {
            Event::Hide(_) => self.schedule_mut().resume(),
            Event::Focus | Event::Move { told: true } => self.schedule_mut().recheck_vsync(),
            _ => {}
        }
    }
}

/// What most games do: a deadline a period after the last, the clock's delta, and vsync on wherever
/// we promise it.
pub struct Plain {
    machine: Machine,
    wait: PreciseWait,
    deadline: Timestamp,
    previous_start: Option<Timestamp>,
    frames: u64,
}

/// The rate that is asked for, if any is.
pub fn target(world: &World) -> Option<Rate> {
    matches!(world.settings.mode, Mode::Auto | Mode::Limiter).then_some(world.settings.target)
}

/// Whether the mode and the report allow vsync to be off.
pub fn may_tear(world: &World) -> bool {
    match world.settings.mode {
        Mode::Auto => {
            world.model.reported.is_some_and(|it| it.hz() < 0.98 * world.settings.target.hz())
        }
        Mode::Vsync => false,
        _ => true,
    }
}

/// Whether it then is, since the monitor really is too slow.
fn tears(world: &World) -> bool {
    let is_fast_enough = world.settings.mode == Mode::Auto
        && world.model.refresh.hz() >= 0.98 * world.settings.target.hz();
    may_tear(world) && !is_fast_enough
}

/// Whether vsync is on, and works.
pub fn is_held(world: &World) -> bool {
    !tears(world) && !matches!(world.model.driver, Driver::Ignores | Driver::Refuses)
}

/// Whether this world keeps something from any pacer, as "Limits" in docs/pacing.md lists.
pub fn is_beyond_knowing(world: &World) -> bool {
    let (model, settings) = (world.model, world.settings);
    let (period, longest_work) = (
        model.refresh.period(),
        model.load.least
            + model.load.spread
            + model.gpu
            + world.gpu_spread
            + world.swap_cost.least
            + world.swap_cost.spread,
    );
    let is_reported =
        model.reported.is_some_and(|it| (0.0..1.0).contains(&(model.refresh.hz() - it.hz())));
    let takes_each_refresh = is_held(world)
        && longest_work + model.compositor.unwrap_or_default()
            < model.reported.map_or(period, |it| it.period().min(period)) / 2;
    let frame = target(world).map_or(period * settings.swap_interval.get(), |rate| rate.period());
    let longest_frame = frame.max(longest_work + model.compositor.unwrap_or_default())
        + model.load.hitch.map_or(Duration::ZERO, |it| it.length);
    let falls_out_of_range =
        model.variable_down_to.is_some_and(|lowest| longest_frame > lowest.period().mul_f64(0.95));
    !is_reported && !takes_each_refresh || falls_out_of_range
}

/// The cap and the swap interval that give vsync mode its rate. A loop that ran away would have the
/// smaller error only for its smaller steps.
fn vsync_pace(world: &World) -> (Option<Rate>, u32) {
    let (model, interval) = (world.model, world.settings.swap_interval.get());
    let keeps_interval = model.driver == Driver::Honours && model.blocking != Blocking::Callback;
    match is_held(world) {
        true if interval == 1 || keeps_interval => (None, interval),
        true => (Some(hz(model.refresh.hz() / f64::from(interval))), 1),
        false => (Some(hz(model.reported.map_or(60.0, Rate::hz) / f64::from(interval))), 1),
    }
}

impl Loop for Plain {
    fn new(world: &World) -> Self {
        let (machine, wait) = (Machine::new(world.model), PreciseWait::default());
        Self { machine, wait, deadline: Timestamp::ZERO, previous_start: None, frames: 0 }
    }

    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn frame(&mut self, world: &World) -> Frame {
        let Self { machine, wait, deadline, .. } = self;
        let mut clock = machine.clock();
        // A loop that the monitor paces starts at the callback.
        let refresh_hz = world.model.refresh.hz();
        let is_slower = |rate: Rate| rate.hz() < 0.995 * refresh_hz;
        let has_cap = target(world).map_or(world.settings.swap_interval.get() > 1, is_slower);
        if !has_cap {
            machine.await_callback();
        }
        let is_own_rate = (refresh_hz / world.settings.target.hz() - 1.0).abs() <= 0.005;
        let (rate, interval) = match world.settings.mode {
            Mode::Vsync => vsync_pace(world),
            Mode::Auto if is_held(world) && is_own_rate => (None, 1),
            _ => (target(world), u32::from(!tears(world))),
        };
        let waits_before_swap = world.settings.wait == Wait::BeforeSwap && !is_held(world);
        let mut wait_if = |is_time: bool, clock: &mut SimClock| {
            if let Some(rate) = rate.filter(|_| is_time) {
                // Lateness is made up, unless that would break a cadence of whole refreshes.
                let refreshes = world.model.refresh.hz() / rate.hz();
                let is_whole =
                    is_held(world) && (refreshes / refreshes.round() - 1.0).abs() < 0.022;
                let made_up = if is_whole { Duration::ZERO } else { rate.period() };
                *deadline = *deadline + rate.period();
                if clock.now() > *deadline + made_up {
                    *deadline = clock.now();
                }
                wait.until(clock, *deadline);
            }
        };
        wait_if(!waits_before_swap, &mut clock);
        let start = clock.now();
        clock.advance(ms(0.01));
        machine.work();
        machine.acquire();
        wait_if(waits_before_swap, &mut clock);
        self.frames += 1;
        let shown = machine.swap(self.frames, interval);
        let delta = start.since(self.previous_start.replace(start).unwrap_or(start));
        Frame { start, delta, shown }
    }
}

/// Where in a scenario a frame is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Before it has settled. The first frame after each event is marked.
    Changing {
        is_first: bool,
    },
    Settled,
}

/// Runs `scenario`, showing each frame to `watch`, and scores the frames after it has settled.
pub fn play<L: Loop>(
    scenario: &Scenario,
    mut watch: impl FnMut(&mut L, &World, Frame, Phase),
) -> Outcome {
    let mut world = scenario.first;
    let mut game = L::new(&world);
    world.set_up(game.machine());
    let clock = game.machine().clock();
    let mut run = |game: &mut L, world: &World, span: Duration, mut phase: Phase| {
        let (end, mut frames) = (clock.now() + span, Vec::new());
        while clock.now() < end {
            let frame = game.frame(world);
            watch(game, world, frame, phase);
            match &mut phase {
                Phase::Changing { is_first } => *is_first = false,
                Phase::Settled => frames.push(frame),
            }
        }
        frames
    };
    let changed = Phase::Changing { is_first: true };
    for step in &scenario.steps {
        run(&mut game, &world, step.after, changed);
        world = step.world;
        world.set_up(game.machine());
        match step.event {
            Event::Move { .. } => game.machine().move_to_another_monitor(),
            Event::Hide(span) => game.machine().clock().advance(span),
            Event::Lapse(span) => {
                game.machine().lapse_for(span);
                run(&mut game, &world, span, changed);
            }
            Event::Blank(span) => {
                game.machine().blank_for(span);
                // The last swap of a blank is let go up to a second after it.
                let end = game.machine().clock().now() + span;
                let second = secs((end.since(Timestamp::ZERO).as_secs() + 1) as f64);
                let span = (Timestamp::ZERO + second).since(game.machine().clock().now());
                run(&mut game, &world, span, changed);
            }
            Event::Change | Event::Focus => {}
        }
        game.tell(step.event, &world);
    }
    run(&mut game, &world, SETTLING, changed);
    Outcome::of(&run(&mut game, &world, JUDGED, Phase::Settled))
}

/// What a viewer got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub fps: f64,
    pub error_ms: f64,
    pub latency_ms: f64,
    /// The share of frames that were not shown whole.
    pub torn: f64,
}

impl Outcome {
    fn of(frames: &[Frame]) -> Self {
        let (mut error, mut steps, mut animated) = (Duration::ZERO, 0, Duration::ZERO);
        let mut previous = None;
        for (frame, next) in frames.iter().zip(&frames[1..]) {
            animated += frame.delta;
            if frame.shown.at < next.shown.at {
                let animated = std::mem::take(&mut animated);
                if let Some(previous) = previous.replace(frame.shown.at) {
                    error += animated.abs_diff(frame.shown.at.since(previous));
                    steps += 1;
                }
            }
        }
        let count = frames.len() as f64;
        let latency: Duration = frames.iter().map(|it| it.shown.at.since(it.start)).sum();
        Self {
            fps: (count - 1.0)
                / frames[frames.len() - 1].start.since(frames[0].start).as_secs_f64(),
            error_ms: error.as_secs_f64() * 1e3 / f64::from(steps),
            latency_ms: latency.as_secs_f64() * 1e3 / count,
            torn: frames.iter().filter(|frame| frame.shown.tear.is_some()).count() as f64 / count,
        }
    }
}
