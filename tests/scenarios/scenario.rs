//! A random machine, and a random sequence of things that happen to it.

use std::num::{NonZeroU8, NonZeroU32};
use std::ops::Range;
use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use steadyframe::sim::{Blocking, Driver, Feedback, Hitch, Load, Machine, Model, Spikes, Timers};
use steadyframe::{Latency, Mode, Overload, Settings, Wait};

use super::{hz, mode, monitor, ms, secs};

/// Everything that a pacer runs on and with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct World {
    pub settings: Settings,
    pub model: Model,
    pub swap_cost: Load,
    pub gpu_spread: Duration,
    pub spikes: Option<Spikes>,
    pub gpu_timer: bool,
    pub refresh_ticks: bool,
    pub long_wake_ups: Option<Hitch>,
}

impl World {
    pub fn new(settings: Settings, model: Model) -> Self {
        Self {
            settings,
            model,
            swap_cost: Load::default(),
            gpu_spread: Duration::ZERO,
            spikes: None,
            gpu_timer: true,
            refresh_ticks: false,
            long_wake_ups: None,
        }
    }

    pub fn set_up(&self, machine: &mut Machine) {
        machine.set_model(self.model);
        machine.set_swap_cost(self.swap_cost);
        machine.set_gpu_spread(self.gpu_spread);
        machine.set_spikes(self.spikes);
        machine.set_gpu_timer(self.gpu_timer);
        machine.set_refresh_ticks(self.refresh_ticks);
        machine.clock().set_long_wake_ups(self.long_wake_ups);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Only the [`World`] changes.
    Change,
    /// The window goes to another monitor, and the system tells of that or not.
    Move {
        told: bool,
    },
    Blank(Duration),
    Lapse(Duration),
    Hide(Duration),
    Focus,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// From the end of the previous step.
    pub after: Duration,
    pub event: Event,
    pub world: World,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub first: World,
    pub steps: Vec<Step>,
}

impl Scenario {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::XorShift, &spread(seed)));
        let first = dice.world();
        let mut world = first;
        let steps = (0..dice.pick(&[0, 1, 1, 2, 3, 5])).map(|_| {
            let after =
                secs(if dice.chance(0.25) { dice.within(0.0..0.5) } else { dice.within(0.5..4.0) });
            Step { after, event: dice.event(&mut world), world }
        });
        Self { first, steps: steps.collect() }
    }

    pub fn last(&self) -> World {
        self.steps.last().map_or(self.first, |step| step.world)
    }

    /// The last world from the start, with nothing happening to it.
    pub fn afresh(&self) -> Self {
        Self { first: self.last(), steps: Vec::new() }
    }

    /// The same, with other luck: another phase of the monitor, other work and other jitter.
    pub fn with_luck(&self, luck: u64) -> Self {
        let mut other = self.clone();
        other.first.model.seed = other.first.model.seed.wrapping_add(luck);
        other
    }
}

/// Neighbouring seeds would give this generator much the same first numbers.
fn spread(seed: u64) -> [u8; 16] {
    let product = (u128::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    (product ^ product >> 67).wrapping_mul(0xda94_2042_e4dd_58b5_d134_2543_de82_ef95).to_le_bytes()
}

struct Dice(TestRng);

impl Dice {
    fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    fn within(&mut self, range: Range<f64>) -> f64 {
        self.0.random_range(range)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.random_range(0..options.len())]
    }

    /// Each divides the judged time, so that any two runs meet as many.
    fn recurrence(&mut self) -> Duration {
        secs(self.pick(&[0.5, 1.0, 1.25, 2.0, 2.5, 10.0 / 3.0, 5.0]))
    }

    fn world(&mut self) -> World {
        let mut model = Model {
            blocking: self.pick(&[
                Blocking::Swap,
                Blocking::Swap,
                Blocking::Draw,
                Blocking::Callback,
            ]),
            timers: Timers { jitter: ms(self.within(0.0..1.0)), ..Timers::default() },
            seed: self.0.random(),
            ..monitor(60.0)
        };
        let has_compositor = model.blocking == Blocking::Callback || self.chance(0.2);
        model.compositor = has_compositor.then(|| ms(self.within(0.5..2.5)));
        self.monitor(&mut model);
        self.driver(&mut model);
        self.load(&mut model);
        model.feedback = self.feedback();
        let long_wake_ups = Hitch { length: ms(self.within(1.0..20.0)), every: self.recurrence() };
        World {
            settings: self.settings(),
            model,
            gpu_timer: self.chance(0.7),
            refresh_ticks: self.chance(0.1),
            long_wake_ups: self.chance(0.15).then_some(long_wake_ups),
            swap_cost: if self.chance(0.25) {
                Load {
                    least: ms(self.within(0.0..0.8)),
                    spread: ms(self.within(0.0..0.6)),
                    hitch: None,
                }
            } else {
                Load::default()
            },
            gpu_spread: model.gpu / self.pick(&[4, 1000]),
            spikes: None,
        }
    }

    fn settings(&mut self) -> Settings {
        let paced_by = match self.within(0.0..1.0) {
            ..0.65 => Mode::Auto,
            ..0.85 => Mode::Vsync,
            ..0.95 => Mode::Limiter,
            _ => Mode::Uncapped,
        };
        let target_hz = if self.chance(0.6) {
            self.pick(&[60.0, 60.0, 60.0, 30.0])
        } else {
            self.within(20.0..250.0)
        };
        Settings {
            swap_interval: NonZeroU32::new(self.pick(&[1, 1, 1, 2, 3])).unwrap(),
            wait: self.pick(&[Wait::BeforeFrame, Wait::BeforeFrame, Wait::BeforeSwap]),
            latency: if self.chance(0.15) { Latency::Low } else { Latency::Normal },
            overload: if self.chance(0.15) { Overload::Steady } else { Overload::BestEffort },
            ..mode(paced_by, target_hz)
        }
    }

    fn monitor(&mut self, model: &mut Model) {
        let usual =
            [50.0, 59.39, 59.94, 60.0, 60.0, 75.0, 119.88, 120.0, 143.856, 144.0, 165.0, 240.0];
        let refresh_hz =
            if self.chance(0.7) { self.pick(&usual) } else { self.within(30.0..500.0) };
        model.refresh = hz(refresh_hz);
        model.reported = match self.within(0.0..1.0) {
            ..0.1 => None,
            ..0.2 => Some(hz(self.pick(&usual))),
            ..0.45 => Some(hz(refresh_hz.floor())),
            _ => Some(model.refresh),
        };
        model.variable_down_to = self.chance(0.15).then(|| hz(refresh_hz / 3.0));
        // With more, swap timing shows no grid to anyone.
        model.swap_jitter = ms(self.within(0.0..2.0)).min(model.refresh.period() / 5);
    }

    fn driver(&mut self, model: &mut Model) {
        let odd = [
            Driver::Ignores,
            Driver::Ignores,
            Driver::Forces,
            Driver::Caps,
            Driver::Caps,
            Driver::Refuses,
        ];
        model.driver = if self.chance(0.7) { Driver::Honours } else { self.pick(&odd) };
        if model.blocking == Blocking::Callback
            && matches!(model.driver, Driver::Forces | Driver::Refuses)
        {
            // Waiting for a callback is the program's own choice.
            model.driver = Driver::Honours;
        }
        model.queue = NonZeroU8::new(self.pick(&[1, 2, 3])).unwrap();
    }

    fn load(&mut self, model: &mut Model) {
        let hitch = Hitch { length: ms(self.within(5.0..120.0)), every: self.recurrence() };
        model.load = Load {
            least: ms(if self.chance(0.75) {
                self.within(0.3..4.0)
            } else {
                self.within(4.0..30.0)
            }),
            spread: ms(if self.chance(0.5) { 0.0 } else { self.within(0.0..8.0) }),
            hitch: self.chance(0.25).then_some(hitch),
        };
        model.gpu = ms(match self.within(0.0..1.0) {
            ..0.5 => 0.0,
            ..0.9 => self.within(0.0..6.0),
            _ => self.within(6.0..25.0),
        });
    }

    fn feedback(&mut self) -> Feedback {
        if self.chance(0.5) {
            Feedback::Absent
        } else {
            Feedback::After(ms(self.within(0.0..40.0)))
        }
    }

    fn event(&mut self, world: &mut World) -> Event {
        let span =
            secs(if self.chance(0.8) { self.within(0.05..2.0) } else { self.within(2.0..130.0) });
        match self.0.random_range(0..13) {
            0 => return Event::Blank(span),
            1 => return Event::Lapse(span.min(secs(5.0))),
            2 => return Event::Hide(span),
            3 => return Event::Focus,
            4 => return Event::Move { told: self.chance(0.5) },
            5 => self.monitor(&mut world.model),
            6 => {
                let reported = world.model.reported;
                self.monitor(&mut world.model);
                world.model.reported = reported;
            }
            7 => self.driver(&mut world.model),
            8 | 9 => self.load(&mut world.model),
            10 => world.model.feedback = self.feedback(),
            11 => world.settings = self.settings(),
            _ => world.settings.target = self.settings().target,
        }
        Event::Change
    }
}

/// Much as the flags of `steadyframe simulate` would give it.
impl std::fmt::Display for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Settings { mode, target, swap_interval, wait, latency, .. }, model) =
            (self.settings, self.model);
        let in_ms = |span: Duration| (span.as_secs_f64() * 1e4).round() / 10.0;
        let (least, most) = (in_ms(model.load.least), in_ms(model.load.least + model.load.spread));
        let hitch = |it: Hitch| format!("{}@{:.1}", in_ms(it.length), it.every.as_secs_f64());
        let words = [
            Some(match mode {
                Mode::Vsync => format!("vsync/{swap_interval}"),
                _ => format!("{} {:.1}", mode.name(), target.hz()),
            }),
            (wait == Wait::BeforeSwap).then(|| "before-swap".into()),
            (latency == Latency::Low).then(|| "low-latency".into()),
            Some(format!("on {:.2}", model.refresh.hz())),
            (model.reported != Some(model.refresh))
                .then(|| format!("as {:?}", model.reported.map(|it| it.hz().round()))),
            model.variable_down_to.map(|_| "vrr".into()),
            (model.driver != Driver::Honours).then(|| format!("{:?}", model.driver)),
            Some(format!(
                "q{} {:?} jitter={} load={least}..{most}",
                model.queue,
                model.blocking,
                in_ms(model.swap_jitter)
            )),
            model.load.hitch.map(|it| format!("hitch={}", hitch(it))),
            (!model.gpu.is_zero()).then(|| format!("gpu={}", in_ms(model.gpu))),
            (self.swap_cost != Load::default()).then(|| {
                format!("swap={}+{}", in_ms(self.swap_cost.least), in_ms(self.swap_cost.spread))
            }),
            (!self.gpu_timer).then(|| "untimed".into()),
            model.compositor.map(|lead| format!("compositor={}", in_ms(lead))),
            match model.feedback {
                Feedback::After(delay) => Some(format!("feedback={}", in_ms(delay))),
                _ => None,
            },
            self.refresh_ticks.then(|| "ticks".into()),
            self.long_wake_ups.map(|it| format!("long-wake-ups={}", hitch(it))),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// The last world, and the way there: each event, or else what was different before it.
impl std::fmt::Display for Scenario {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.last())?;
        let worlds = [self.first].into_iter().chain(self.steps.iter().map(|step| step.world));
        for (step, before) in self.steps.iter().zip(worlds) {
            let (before, after) = (before.to_string(), step.world.to_string());
            let gone = before.split(' ').filter(|word| !after.split(' ').any(|kept| kept == *word));
            let what = match step.event {
                Event::Change => format!("was {}", gone.collect::<Vec<_>>().join(" ")),
                event => format!("{event:.1?}"),
            };
            write!(f, " | {:.1} s, {what}", step.after.as_secs_f64())?;
        }
        Ok(())
    }
}
