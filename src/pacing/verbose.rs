/// Logs a change of belief, as `steadyframe -v` prints it, with the time of the frame that brought it.
macro_rules! tell {
    ($level:ident, $now:expr, $($words:tt)+) => {
        log::$level!("{:.3} s: {}", $now.as_nanos() as f64 / 1e9, format_args!($($words)+))
    };
}
pub(super) use tell;
