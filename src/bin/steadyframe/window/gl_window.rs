//! A window with a current OpenGL context.
#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::{Context, Result};
use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext,
    Version,
};
use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowAttributes};

/// On WGL, glutin has room for 256 and yet believes a driver that counts more, as AMD's has done.
const MOST_CONFIGS: usize = if cfg!(windows) { 256 } else { usize::MAX };

/// In the order that they have to be dropped.
pub struct GlWindow {
    pub surface: Surface<WindowSurface>,
    pub context: PossiblyCurrentContext,
    pub window: Arc<Window>,
    /// The surface's size, which is never zero.
    pub size: PhysicalSize<u32>,
}

impl GlWindow {
    pub fn new(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        // WGL needs the window before it offers configs; X11 needs the config for the window.
        let early =
            cfg!(windows).then(|| event_loop.create_window(attributes.clone())).transpose()?;
        let early_handle = early.as_ref().map(raw_handle).transpose()?;
        let display_handle = event_loop.display_handle()?.as_raw();
        // SAFETY: the event loop outlives everything that is made here.
        let display = unsafe { Display::new(display_handle, preference(early_handle)) }?;
        let config = pick_config(&display, alpha_bits(display_handle), early_handle)?;
        let window = match early {
            Some(window) => window,
            None => glutin_winit::finalize_window(event_loop, attributes, &config)?,
        };

        let handle = raw_handle(&window)?;
        let context = create_context(&display, &config, handle)?;
        let [width, height] = <[u32; 2]>::from(window.inner_size())
            .map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        let attributes =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, width, height);
        // SAFETY: the window is kept beside the surface, and dropped after it.
        let surface = unsafe { display.create_window_surface(&config, &attributes) }?;
        let context = context.make_current(&surface)?;
        let size = PhysicalSize::new(width.get(), height.get());
        Ok(Self { surface, context, window: Arc::new(window), size })
    }

    pub fn resize(&mut self, size: PhysicalSize<u32>) {
        if let (Some(width), Some(height)) =
            (NonZeroU32::new(size.width), NonZeroU32::new(size.height))
        {
            self.surface.resize(&self.context, width, height);
            self.size = size;
        }
    }
}

fn raw_handle(window: &Window) -> Result<RawWindowHandle> {
    Ok(window.window_handle()?.as_raw())
}

#[cfg(windows)]
fn preference(window: Option<RawWindowHandle>) -> DisplayApiPreference {
    DisplayApiPreference::WglThenEgl(window)
}

#[cfg(target_os = "macos")]
fn preference(_: Option<RawWindowHandle>) -> DisplayApiPreference {
    DisplayApiPreference::Cgl
}

/// GLX comes first on X11, where every driver has it.
#[cfg(not(any(windows, target_os = "macos")))]
fn preference(_: Option<RawWindowHandle>) -> DisplayApiPreference {
    DisplayApiPreference::GlxThenEgl(Box::new(winit::platform::x11::register_xlib_error_hook))
}

/// The picture is opaque, so alpha is of no use to us. But mutter 43 makes a new texture for each
/// frame in shared memory that has none. In software, its drawing then piles up unfinished, until a
/// new title writes to a texture in that pile and has to wait for all of it.
fn alpha_bits(display: RawDisplayHandle) -> u8 {
    if matches!(display, RawDisplayHandle::Wayland(_)) { 8 } else { 0 }
}

fn pick_config(
    display: &Display,
    alpha_bits: u8,
    window: Option<RawWindowHandle>,
) -> Result<Config> {
    let configs_for = |api| {
        let mut template = ConfigTemplateBuilder::new()
            .with_api(api)
            .with_alpha_size(alpha_bits)
            .with_depth_size(0)
            .with_stencil_size(0);
        if let Some(window) = window {
            template = template.compatible_with_native_window(window);
        }
        // SAFETY: the handle, if there is one, is of a live window.
        unsafe { display.find_configs(template.build()) }.ok()
    };
    // Samples would blur the edges that show tears.
    let plainest = |config: &Config| {
        let is_8_bit = config.color_buffer_type()
            == Some(glutin::config::ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
        let extras = (config.num_samples(), config.alpha_size(), config.depth_size());
        (!config.hardware_accelerated(), !is_8_bit, extras)
    };
    [Api::OPENGL, Api::GLES3]
        .into_iter()
        .find_map(|api| configs_for(api)?.take(MOST_CONFIGS).min_by_key(plainest))
        .context("the driver offers no pixel format for a window")
}

fn create_context(
    display: &Display,
    config: &Config,
    window: RawWindowHandle,
) -> Result<NotCurrentContext> {
    let create = |attributes: ContextAttributesBuilder| {
        // SAFETY: the handle is of a live window.
        unsafe { display.create_context(config, &attributes.build(Some(window))) }
    };
    let desktop = ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core);
    let embedded = ContextAttributesBuilder::new()
        .with_context_api(ContextApi::Gles(Some(Version::new(3, 0))));
    Ok(create(desktop).or_else(|_| create(embedded))?)
}
