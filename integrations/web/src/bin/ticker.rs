//! The loop with only `requestAnimationFrame`.

use steadyframe::Ticker;
use steadyframe_web::Page;
use wasm_bindgen::prelude::*;

fn request_frame(mut page: Page, mut ticker: Ticker) {
    let callback = Closure::once_into_js(move || {
        if let Some(time) = ticker.try_tick() {
            page.draw(time);
        }
        request_frame(page, ticker);
    });
    let window = web_sys::window().expect("a page has a window");
    window.request_animation_frame(callback.unchecked_ref()).expect("the callback is a function");
}

fn main() {
    let page = Page::new().unwrap_or_else(|error| wasm_bindgen::throw_val(error));
    let ticker = Ticker::capped(page.target);
    request_frame(page, ticker);
}
