//! The limiters under test. Each peer gets absolute deadlines and its own default timer settings.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use libloading::Library;
use steadyframe::{Pacer, Rate, SystemClock};

pub struct Sdl {
    delay_precise: unsafe extern "C" fn(u64),
    _library: Library,
}

impl Sdl {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: loading SDL3 runs no code with preconditions, and the signature is that of
        // SDL_timer.h. The library is kept for as long as the function.
        unsafe {
            let library =
                Library::new(path).context("SDL3 is missing; scripts/bench installs it")?;
            Ok(Self { delay_precise: *library.get(b"SDL_DelayPrecise\0")?, _library: library })
        }
    }

    fn delay(&self, span: Duration) {
        // SAFETY: the function takes any number of nanoseconds, and needs no SDL_Init.
        unsafe { (self.delay_precise)(span.as_nanos() as u64) }
    }
}

pub enum Limiter<'a> {
    Steadyframe(Box<Pacer>),
    Sdl(&'a Sdl),
    SpinSleep,
    Sleep,
    BusyWait,
}

impl<'a> Limiter<'a> {
    pub fn all(sdl: &'a Sdl, rate: Rate) -> [Self; 5] {
        let ours = Self::Steadyframe(Box::new(Pacer::limited(rate)));
        [ours, Self::Sdl(sdl), Self::SpinSleep, Self::Sleep, Self::BusyWait]
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Steadyframe(_) => "steadyframe",
            Self::Sdl(_) => "sdl3",
            Self::SpinSleep => "spin_sleep",
            Self::Sleep => "sleep",
            Self::BusyWait => "busy_wait",
        }
    }

    /// Waits for the next frame, and returns when that was due. The pacer keeps deadlines of its
    /// own.
    pub fn wait(&mut self, deadline: Instant) -> Instant {
        let remaining = || deadline.saturating_duration_since(Instant::now());
        match self {
            Self::Steadyframe(pacer) => {
                pacer.present(|| ());
                let own = pacer.schedule().start_deadline().map(SystemClock::instant_at);
                pacer.begin_frame();
                return own.unwrap_or(deadline);
            }
            Self::Sdl(sdl) => sdl.delay(remaining()),
            Self::SpinSleep => spin_sleep::sleep_until(deadline),
            Self::Sleep => std::thread::sleep(remaining()),
            Self::BusyWait => {
                while Instant::now() < deadline {
                    std::hint::spin_loop();
                }
            }
        }
        deadline
    }
}
