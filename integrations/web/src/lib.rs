//! The page's canvas, title and address. Nothing here paces.

use std::time::Duration;

use glow::HasContext;
use steadyframe::{Rate, Time};
use wasm_bindgen::prelude::*;
use web_sys::{Document, HtmlCanvasElement, UrlSearchParams};

pub struct Page {
    pub canvas: HtmlCanvasElement,
    /// From `?hz=30` in the address, or else 60.
    pub target: Rate,
    document: Document,
    gl: glow::Context,
    next_title: Duration,
}

impl Page {
    pub fn new() -> Result<Self, JsValue> {
        let window = web_sys::window().ok_or("there is no window")?;
        let document = window.document().ok_or("there is no document")?;
        let canvas: HtmlCanvasElement =
            document.query_selector("canvas")?.ok_or("the page has no canvas")?.dyn_into()?;
        let context = canvas.get_context("webgl2")?.ok_or("this browser has no WebGL 2")?;
        let gl = glow::Context::from_webgl2_context(context.dyn_into()?);
        let hz = UrlSearchParams::new_with_str(&window.location().search()?)?.get("hz");
        let target =
            hz.map_or(Ok(Rate::HZ_60), |hz| hz.parse()).map_err(|error| format!("hz: {error}"))?;
        Ok(Self { canvas, target, document, gl, next_title: Duration::from_millis(500) })
    }

    pub fn draw(&mut self, time: Time) {
        // There and back in eight seconds.
        let green = 1.0 - (time.animation().as_secs_f64() / 4.0 % 2.0 - 1.0).abs() as f32;
        // SAFETY: WebGL checks every call.
        unsafe {
            self.gl.clear_color(1.0 - green, green, 1.0, 1.0);
            self.gl.clear(glow::COLOR_BUFFER_BIT);
        }
        if time.total() >= self.next_title {
            self.next_title = time.total() + Duration::from_millis(500);
            let title = format!("steadyframe — {:.1} fps", time.fps());
            self.document.set_title(&title);
            if let Ok(Some(heading)) = self.document.query_selector("h1") {
                heading.set_text_content(Some(&title));
            }
        }
    }
}
