//! The scoreboard's totals. `scripts/bench scoreboard` prints its table.

use steadyframe::Settings;

use crate::scenarios::board::{mean, rows};

/// Where a plain loop is known to do better. docs/benchmark.md says why.
const KNOWN_WORSE: [[&str; 3]; 13] = [
    ["queue 1", "120 Hz", "CPU 4..6, GPU 19..22"],
    ["queue 1", "48 to 75 Hz", "CPU 8..11, GPU 9..11"],
    ["queue 1", "48 to 75 Hz", "CPU 13..19, GPU 3..4"],
    ["queue 1", "48 to 144 Hz", "CPU 8..11, GPU 9..11"],
    ["queue 1", "48 to 144 Hz", "CPU 4..6, GPU 19..22"],
    ["queue 1", "48 to 165 Hz", "CPU 8..11, GPU 9..11"],
    ["queue 2", "240 Hz", "CPU 1..2, swap 2..3"],
    ["queue 2", "48 to 144 Hz", "CPU 8..11, GPU 9..11"],
    ["queue 3", "120 Hz", "CPU 8..11, GPU 9..11"],
    ["queue 3", "240 Hz", "CPU 3..7, GPU 4..6"],
    ["queue 3", "48 to 144 Hz", "CPU 8..11, GPU 9..11"],
    ["queue 3, refresh times", "165 Hz", "CPU 4..6, GPU 19..22"],
    ["queue 3, refresh times", "48 to 144 Hz", "CPU 8..11, GPU 9..11"],
];

#[test]
fn under_load_auto_has_a_third_of_a_plain_loops_error_at_about_its_latency() {
    let rows = rows(Settings::default(), 0);
    let rows = Vec::from_iter(&rows);
    assert!(mean(&rows, |it| it.ours.error_ms) <= mean(&rows, |it| it.plain.error_ms) / 3.0);
    assert!(mean(&rows, |it| it.ours.latency_ms - it.plain.latency_ms) <= 1.0);
    assert!(!rows.iter().any(|row| row.lags()));
    let worse = rows.iter().filter(|row| row.is_worse());
    assert_eq!(Vec::from_iter(worse.map(|row| row.names)), KNOWN_WORSE);
}
