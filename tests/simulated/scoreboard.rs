//! The scoreboard's totals. `scripts/bench scoreboard` prints its table.

use steadyframe::Settings;

use crate::scenarios::board::{mean, rows};

#[test]
fn under_load_auto_has_a_third_of_a_plain_loops_error_at_about_its_latency() {
    let rows = rows(Settings::default(), 0);
    let rows = Vec::from_iter(&rows);
    let worse =
        Vec::from_iter(rows.iter().filter(|row| row.is_worse() || row.lags()).map(|row| row.names));
    let error_ms = mean(&rows, |it| it.ours.error_ms);
    println!("{error_ms} {worse:#?}");
    assert!(error_ms <= mean(&rows, |it| it.plain.error_ms) / 3.0);
    assert!(mean(&rows, |it| it.ours.latency_ms - it.plain.latency_ms) <= 1.0);
}
