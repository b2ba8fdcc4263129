#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::time::Duration;

use glow::HasContext;

use crate::{Clock, Schedule, SystemClock};

/// More than any driver queues. If all are still out, a frame goes untimed rather than wait.
const QUERIES: usize = 6;

/// Measures each frame's GPU time with OpenGL timer queries, which it reads only once they are
/// ready.
///
/// It uses `GL_TIME_ELAPSED`, which cannot be nested. If you time passes yourself, give their sum
/// to [`Schedule::gpu_finished`] instead. Its queries go when the context does.
#[derive(Debug)]
pub struct GpuTimer {
    free: Vec<glow::Query>,
    pending: VecDeque<(glow::Query, u64)>,
}

impl GpuTimer {
    /// A timer for this context. On OpenGL ES, which has no timer queries, it measures nothing.
    ///
    /// # Safety
    ///
    /// The context behind `gl` must be current.
    pub unsafe fn new(gl: &glow::Context) -> Self {
        let version = gl.version();
        let supported = !version.is_embedded && (version.major, version.minor) >= (3, 3);
        let free = (0..if supported { QUERIES } else { 0 })
            // SAFETY: the caller has made the context current.
            .filter_map(|_| unsafe { gl.create_query() }.ok())
            .collect();
        Self { free, pending: VecDeque::with_capacity(QUERIES) }
    }

    /// Times `draw`, and gives `schedule` the times of earlier frames that have finished.
    ///
    /// A threaded driver waits for the monitor in the first call that returns a value, which may be
    /// this one's query. `schedule` is told of that wait, on the [`SystemClock`].
    ///
    /// # Safety
    ///
    /// The context that the timer was made for must be current.
    pub unsafe fn time(
        &mut self,
        gl: &glow::Context,
        schedule: &mut Schedule,
        draw: impl FnOnce(),
    ) {
        // SAFETY: the caller has made the context current, and the queries are this timer's own.
        unsafe {
            let is_ready = |(query, _): &mut (glow::Query, u64)| {
                gl.get_query_parameter_u32(*query, glow::QUERY_RESULT_AVAILABLE) != 0
            };
            let asked_at = SystemClock.now();
            while let Some((query, frame)) = self.pending.pop_front_if(is_ready) {
                let nanos = gl.get_query_parameter_u32(query, glow::QUERY_RESULT);
                // A result too large for 32 bits saturates, and is no frame's time.
                if nanos < u32::MAX {
                    schedule.gpu_finished(frame, Duration::from_nanos(nanos.into()));
                }
                self.free.push(query);
            }
            schedule.waited_for_buffer(asked_at..SystemClock.now());

            let Some(query) = self.free.pop() else { return draw() };
            gl.begin_query(glow::TIME_ELAPSED, query);
            draw();
            gl.end_query(glow::TIME_ELAPSED);
            self.pending.push_back((query, schedule.time().frame_count()));
        }
    }
}
