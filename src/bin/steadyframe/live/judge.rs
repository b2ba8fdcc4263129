//! The current verdict. Judging allocates and takes a while, so it has a thread of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use steadyframe::Reason;
use steadyframe::analysis::{Headline, Stream, Verdict};
use steadyframe::log::{Recording, Row};

const EVERY: Duration = Duration::from_secs(1);
/// Long enough for a hitch to recur a few times.
const SPAN_MS: f64 = 10_000.0;
const MOST_ROWS: usize = 1500;

pub struct Judge(Arc<Mutex<Docket>>);

struct Docket {
    rows: VecDeque<Row>,
    can_tear: bool,
    verdict: Headline,
}

impl Judge {
    /// The thread ends soon after the judge is dropped.
    pub fn start() -> Self {
        let rows = VecDeque::with_capacity(MOST_ROWS);
        let docket =
            Arc::new(Mutex::new(Docket { rows, can_tear: true, verdict: Headline::default() }));
        let weak = Arc::downgrade(&docket);
        std::thread::spawn(move || {
            while weak.upgrade().map(|docket| Self(docket).decide()).is_some() {
                std::thread::sleep(EVERY);
            }
        });
        Self(docket)
    }

    pub fn hear(&self, row: Row, can_tear: bool) {
        let mut docket = self.docket();
        if docket.rows.back().is_some_and(|before| !is_of_one_run(before, &row)) {
            docket.rows.clear();
            docket.verdict = Headline::default();
        }
        while docket.rows.len() == MOST_ROWS
            || docket.rows.front().is_some_and(|oldest| row.start_ms - oldest.start_ms > SPAN_MS)
        {
            docket.rows.pop_front();
        }
        docket.rows.push_back(row);
        docket.can_tear = can_tear;
    }

    pub fn verdict(&self) -> Headline {
        self.docket().verdict
    }

    fn decide(&self) {
        let (rows, can_tear) = {
            let docket = self.docket();
            (Vec::from(docket.rows.clone()), docket.can_tear)
        };
        let Some(&last) = rows.last() else { return };
        let verdict = Verdict::of(&Stream::from(&Recording::of(rows, can_tear)));
        let mut docket = self.docket();
        if docket.rows.front().is_some_and(|oldest| oldest.frame <= last.frame) {
            docket.verdict = verdict.headline();
        }
    }

    fn docket(&self) -> MutexGuard<'_, Docket> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_of_one_run(before: &Row, row: &Row) -> bool {
    let pacing = |it: &Row| (it.mode, it.target_hz, it.reason == Reason::SteppedDown);
    before.frame + 1 == row.frame && pacing(before) == pacing(row)
}

#[cfg(test)]
mod tests {
    use steadyframe::sim::{Hitch, Load, Model, Simulation};
    use steadyframe::{Mode, Rate, Settings};

    use super::*;

    #[test]
    fn the_verdict_follows_the_latest_frames() {
        let hitch = Hitch { length: Duration::from_millis(50), every: Duration::from_secs(1) };
        let (judge, model) = (Judge::start(), Model::new(Rate::HZ_60));
        let mut simulation = Simulation::new(Settings::default(), model);
        let run = |simulation: &mut Simulation, frames| {
            for _ in 0..frames {
                simulation.frame();
                judge.hear(Row::new(simulation.schedule().recent_frames().last().unwrap()), true);
            }
        };
        for (hitch, words) in
            [(Some(hitch), "Stutters: a hitch keeps coming back."), (None, "Smooth.")]
        {
            simulation.change_model(|it| it.load = Load { hitch, ..model.load });
            run(&mut simulation, 700);
            judge.decide();
            assert_eq!(judge.verdict().to_string(), words);
        }
        simulation.schedule_mut().set_settings(Settings::new(Mode::Limiter, Rate::HZ_60));
        run(&mut simulation, 1);
        assert_eq!(judge.verdict(), Headline::default());
    }
}
