//! How often noise defeats what the pacer aims for, on random machines and through random events.

use anyhow::Result;
use steadyframe::sim::{Blocking, Driver, Feedback, Simulation};
use steadyframe::{Fate, Latency, Mode, Overload, Reason, Timestamp};

use crate::scenarios::loops::{
    Loop, Outcome, Phase, Plain, is_beyond_knowing, is_held, may_tear, play, target,
};
use crate::scenarios::scenario::{Event, Scenario, World};
use crate::scenarios::secs;

/// An error says how the scenario falls short.
type Aim = fn(&Scenario) -> Result<(), String>;

const AIMS: [(&str, Aim); 4] = [
    ("History does not matter", history_does_not_matter),
    ("No worse than a plain loop", no_worse_than_a_plain_loop),
    ("Probes do not repeat", probes_do_not_repeat),
    ("Counts agree with the screen", counts_agree_with_the_screen),
];

/// The first few scenarios that fall short of each aim go to standard error.
pub fn print(scenarios: u64) -> Result<()> {
    println!("| Aim | Scenarios that fall short, of {scenarios} |\n|---|--:|");
    for (name, aim) in AIMS {
        let faults =
            (0..scenarios).filter_map(|seed| Some((seed, aim(&Scenario::new(seed)).err()?)));
        let faults = Vec::from_iter(faults);
        for (seed, fault) in faults.iter().take(20) {
            eprintln!("seed {seed}: {fault}; {}", Scenario::new(*seed));
        }
        println!("| {name} | {} |", faults.len());
    }
    Ok(())
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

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

fn history_does_not_matter(scenario: &Scenario) -> Result<(), String> {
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
    let ways: &[_] =
        if shows_changes(&world) && !is_hidden { &[RATE, ERROR, TEARS] } else { &[RATE, TEARS] };
    no_worse(&world, ways, |luck| {
        (outcome::<Simulation>(scenario, luck), outcome::<Simulation>(&afresh, luck))
    })
}

fn no_worse_than_a_plain_loop(scenario: &Scenario) -> Result<(), String> {
    let mut scenario = scenario.afresh();
    // Low latency gives up a queue's slack on purpose, and steady gives up rate.
    scenario.first.settings.latency = Latency::Normal;
    scenario.first.settings.overload = Overload::BestEffort;
    let scenario = &scenario;
    no_worse(&scenario.last(), &[RATE, ERROR, TEARS], |luck| {
        (outcome::<Simulation>(scenario, luck), outcome::<Plain>(scenario, luck))
    })
}

fn probes_do_not_repeat(scenario: &Scenario) -> Result<(), String> {
    let (mut probes, mut probed_at) = (0, Timestamp::ZERO);
    play::<Simulation>(scenario, |simulation, _, frame, phase| {
        if simulation.schedule().status().reason == Reason::Probing {
            let rest = frame.start.since(std::mem::replace(&mut probed_at, frame.start));
            probes += u32::from(rest > secs(1.0) && phase == Phase::Settled);
        }
    });
    // A heavy load can take this long to give one more fact away.
    ensure(probes <= 1, || format!("{probes} probes"))
}

fn counts_agree_with_the_screen(scenario: &Scenario) -> Result<(), String> {
    // Per frame: ours and the screen's missed refreshes, and whether each had it dropped.
    let (mut screen, mut ours) = (Vec::new(), Vec::new());
    let (mut missed_before, mut first) = (0, None);
    let world = scenario.last();
    play::<Simulation>(scenario, |simulation, _, frame, phase| {
        let missed = simulation.missed_refreshes();
        let missed = missed - std::mem::replace(&mut missed_before, missed);
        if phase == Phase::Settled {
            let first = *first.get_or_insert(simulation.schedule().time().frame_count());
            screen.push((missed, frame.shown.at));
            let oldest = simulation.schedule().recent_frames().next().unwrap();
            ours.extend(Some(*oldest).filter(|it| it.time.frame_count() >= first));
        }
    });
    let is_dropped = |pair: &[(u64, Timestamp)]| pair[0].1 == pair[1].1;
    let dropped = screen.windows(2).take(ours.len()).filter(|pair| is_dropped(pair)).count();
    let missed: u64 = screen.iter().take(ours.len()).map(|&(missed, _)| missed).sum();
    let counted_missed: u64 = ours.iter().map(|it| u64::from(it.missed_refreshes)).sum();
    let count = |fate| ours.iter().filter(|it| it.fate == fate).count();
    let (counted_dropped, unseen) = (count(Fate::Dropped), count(Fate::Unseen));
    let fault = || {
        format!(
            "{counted_missed} missed for {missed}, {counted_dropped} dropped for {dropped}, {unseen} unseen of {}",
            ours.len()
        )
    };
    ensure((counted_dropped..=counted_dropped + unseen).contains(&dropped), fault)?;
    // The ends of the stretch may fall between a miss and the frame that shows it.
    let is_seen =
        unseen == 0 && world.model.variable_down_to.is_none() && !is_beyond_knowing(&world);
    ensure(!is_seen || counted_missed.abs_diff(missed) <= 2 + missed / 100, fault)
}
