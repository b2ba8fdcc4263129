//! The system's clock in a browser, where a page may not wait.

use std::time::Duration;

use wasm_bindgen::prelude::wasm_bindgen;
pub(super) use web_time::Instant;

use super::{Clock, SystemClock};
use crate::Timestamp;
use crate::span::Span;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;

    type Timeline;
    /// A worker has none.
    #[wasm_bindgen(thread_local_v2, js_namespace = document, js_name = timeline)]
    static TIMELINE: Option<Timeline>;
    /// What `requestAnimationFrame` passes to its callback, and winit drops.
    #[wasm_bindgen(method, getter, js_name = currentTime)]
    fn frame_ms(this: &Timeline) -> Option<f64>;
}

/// The page's own, so that its times need no conversion.
pub(super) fn origin() -> Instant {
    let age = SystemClock.now().since(Timestamp::ZERO);
    Instant::now() - age
}

fn timestamp(millis: f64) -> Timestamp {
    Timestamp::ZERO.shifted(Span::from_millis(millis))
}

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        timestamp(now_ms())
    }

    fn sleep(&mut self, _: Duration) {}

    fn spin_until(&mut self, _: Timestamp) {}

    fn animation_frame(&self) -> Option<Timestamp> {
        let frame_ms = TIMELINE.with(|timeline| timeline.as_ref()?.frame_ms());
        Some(timestamp(frame_ms.unwrap_or_else(now_ms)))
    }
}
