/// Whether something happened, for each of the last 32 times that it could have.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally(u32);

impl Tally {
    pub fn push(&mut self, happened: bool) {
        self.0 = self.0 << 1 | u32::from(happened);
    }

    /// Takes that it did happen the latest time, after all.
    pub fn mark(&mut self) {
        self.0 |= 1;
    }

    /// How often it happened in the `latest` so many times, from 1 to 32.
    pub fn count(self, latest: u32) -> u32 {
        (self.0 << (u32::BITS - latest)).count_ones()
    }
}
