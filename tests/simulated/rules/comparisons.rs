//! The rules that set our loop beside another: a fresh pacer, or a plain loop.

use steadyframe::sim::{Blocking, Driver, Feedback, Simulation};
use steadyframe::{Latency, Mode};

use super::loops::{Loop, Outcome, Plain, is_beyond_knowing, is_held, may_tear, play, target};
use super::scenario::{Event, Scenario, World};
use super::{assert_nearly_always, ensure};

/// Two runs differ by luck as well: of the monitor's phase, and of the work. So a difference counts
/// only if it is still there in the mean of this many, beyond three standard errors.
const LUCKS: u64 = 12;

fn outcome<L: Loop>(scenario: &Scenario, luck: u64) -> Outcome {
    play::<L>(&scenario.with_luck(luck), |_, _, _, _| ())
}

/// How much worse one outcome is than another in some way, less what is allowed.
type Excess = (&'static str, fn(&World, Outcome, Outcome) -> f64);

const RATE: Excess = ("rate", |world, ours, theirs| {
    let wanted = match world.settings.mode {
        Mode::Vsync => {
            Some(world.model.refresh.hz() / f64::from(world.settings.swap_interval.get()))
        }
        _ => target(world).map(|rate| rate.hz()),
    };
    wanted.map_or(0.0, |hz| ((ours.fps - hz).abs() - (theirs.fps - hz).abs()) / hz) - 0.01
});
const ERROR: Excess = ("error", |_, ours, theirs| ours.error_ms - theirs.error_ms - 0.1);
const TEARS: Excess = ("tears", |world, ours, theirs| {
    // Where vsync is off, the share of tears that fall between two scans is luck.
    if is_held(world) && !may_tear(world) { ours.torn - theirs.torn } else { 0.0 }
});

fn no_worse(
    world: &World,
    ways: &[Excess],
    run: impl Fn(u64) -> (Outcome, Outcome),
) -> Result<(), String> {
    let ways = if is_beyond_knowing(world) { &[TEARS] } else { ways };
    let (ours, theirs) = run(0);
    if ways.iter().all(|(_, excess)| excess(world, ours, theirs) <= 0.0) {
        return Ok(());
    }
    let (runs, count): (Vec<_>, _) = ((1..=LUCKS).map(run).collect(), LUCKS as f64);
    ways.iter().try_for_each(|(way, excess)| {
        let excesses = || runs.iter().map(|&(ours, theirs)| excess(world, ours, theirs));
        let mean = excesses().sum::<f64>() / count;
        let variance = excesses().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
        ensure(mean <= 3.0 * (variance / count).sqrt(), || {
            format!(
                "{way} {mean:.2} over: {:.1}/{:.1} fps {:.2}/{:.2} ms",
                ours.fps, theirs.fps, ours.error_ms, theirs.error_ms
            )
        })
    })
}

/// Whether any change would show in this world: in feedback, or in a blocked swap.
fn shows_changes(world: &World) -> bool {
    let model = world.model;
    let blocks = model.queue.get() == 1
        && model.blocking == Blocking::Swap
        && model.variable_down_to.is_none();
    is_held(world) && !may_tear(world) && (blocks || model.feedback != Feedback::Absent)
}

#[test]
fn rule_2_history_does_not_matter() {
    assert_nearly_always(0.01, |scenario| {
        let (world, afresh) = (scenario.last(), scenario.afresh());
        let worlds = scenario.steps.iter().map(|step| step.world).chain([scenario.first]);
        let drove_as = |driver| worlds.clone().any(|it| it.model.driver == driver);
        // Nothing shows that an interval which was refused would now be taken.
        if scenario.steps.is_empty() || drove_as(Driver::Refuses) {
            return Ok(());
        }
        // Under a compositor, feedback is the same whether vsync holds or not.
        let has_lapsed = drove_as(Driver::Ignores)
            || scenario.steps.iter().any(|it| matches!(it.event, Event::Lapse(_)));
        let is_hidden = has_lapsed && world.model.compositor.is_some();
        let ways: &[_] = if shows_changes(&world) && !is_hidden {
            &[RATE, ERROR, TEARS]
        } else {
            &[RATE, TEARS]
        };
        no_worse(&world, ways, |luck| {
            (outcome::<Simulation>(scenario, luck), outcome::<Simulation>(&afresh, luck))
        })
    });
}

#[test]
fn rule_3_never_worse_than_a_plain_loop() {
    assert_nearly_always(0.02, |scenario| {
        let mut scenario = scenario.afresh();
        // Low latency gives up a queue's slack on purpose, and no plain loop has it.
        scenario.first.settings.latency = Latency::Normal;
        let scenario = &scenario;
        no_worse(&scenario.last(), &[RATE, ERROR, TEARS], |luck| {
            (outcome::<Simulation>(scenario, luck), outcome::<Plain>(scenario, luck))
        })
    });
}
