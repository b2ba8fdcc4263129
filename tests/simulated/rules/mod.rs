//! The rules of docs/pacing.md, on random machines and through random events.
//!
//! `PROPTEST_CASES` raises the number of scenarios, and `FIRST_SEED` picks others.

mod comparisons;
mod invariants;
mod loops;
mod scenario;

use scenario::Scenario;

/// Rare scenarios that are always run: a fit with no rate, and a grid of twice the true rate.
const RARE_SEEDS: [u64; 4] = [42038, 71424, 41469, 87284];

fn setting(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().unwrap())
}

/// The scenarios that `check` finds fault with, and how many were tried. The first few are printed.
fn faults(check: impl Fn(&Scenario) -> Result<(), String>) -> (u64, u64) {
    let (first, cases) =
        (setting("FIRST_SEED").unwrap_or(0), setting("PROPTEST_CASES").unwrap_or(1000));
    let mut count = 0;
    for seed in first..first + cases {
        let scenario = Scenario::new(seed);
        if let Err(fault) = check(&scenario) {
            count += 1;
            if count <= 10 {
                println!("seed {seed}: {fault}; {scenario}");
            }
        }
    }
    println!("{count} of {cases} scenarios break the rule");
    (count, cases)
}

#[track_caller]
fn assert_always(check: impl Fn(&Scenario) -> Result<(), String>) {
    for seed in RARE_SEEDS {
        assert_eq!(check(&Scenario::new(seed)), Ok(()), "seed {seed}");
    }
    assert_eq!(faults(check).0, 0);
}

/// For the rules that rest on what frames give away. Noise can mislead that, and docs/benchmark.md
/// says how often it does; this keeps the `share` from growing.
#[track_caller]
fn assert_nearly_always(share: f64, check: impl Fn(&Scenario) -> Result<(), String>) {
    let (faults, cases) = faults(check);
    assert!(faults as f64 <= share * cases as f64);
}

/// `Ok` if the rule `holds`.
fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}
