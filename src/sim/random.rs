use std::time::Duration;

/// SplitMix64. It is our own so that a seed gives the same run in every version and on every
/// platform.
#[derive(Clone, Debug)]
pub(super) struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A generator whose numbers are unrelated to this one's.
    pub fn fork(&mut self) -> Self {
        Self(self.next())
    }

    /// True in this `share` of calls.
    pub fn chance(&mut self, share: f64) -> bool {
        (self.next() as f64) < share * u64::MAX as f64
    }

    /// Uniform from zero to `most`.
    pub fn up_to(&mut self, most: Duration) -> Duration {
        Duration::from_nanos(((u128::from(self.next() >> 32) * most.as_nanos()) >> 32) as u64)
    }
}
