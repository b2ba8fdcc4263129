//! A wgpu surface that can be cleared. Nothing here paces.

use std::f64::consts::TAU;
use std::sync::Arc;

use steadyframe::PresentMode;
use wgpu::{CurrentSurfaceTexture, SurfaceTexture};
use winit::dpi::PhysicalSize;
use winit::window::Window;

use crate::Outcome;

pub struct Canvas {
    surface: wgpu::Surface<'static>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    config: wgpu::SurfaceConfiguration,
    supported_modes: Vec<wgpu::PresentMode>,
    /// Configuring waits for the GPU and makes new images, so it is done only for a change.
    is_stale: bool,
}

impl Canvas {
    pub fn new(window: Arc<Window>) -> Outcome<Self> {
        let (instance, size) = (wgpu::Instance::default(), window.inner_size());
        let surface = instance.create_surface(window)?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let config = surface
            .get_default_config(&adapter, size.width.max(1), size.height.max(1))
            .ok_or("the graphics adapter cannot draw to this window")?;
        let supported_modes = surface.get_capabilities(&adapter).present_modes;
        Ok(Self { surface, device, queue, config, supported_modes, is_stale: true })
    }

    pub fn set_present_mode(&mut self, mode: PresentMode) {
        use wgpu::PresentMode::{Fifo, Immediate, Mailbox};
        let best_first = match mode {
            PresentMode::Fifo => &[][..],
            PresentMode::Mailbox => &[Mailbox],
            PresentMode::Immediate => &[Immediate, Mailbox],
        };
        let supported = best_first.iter().find(|it| self.supported_modes.contains(it));
        self.config.present_mode = *supported.unwrap_or(&Fifo);
        self.is_stale = true;
    }

    pub fn resize(&mut self, size: PhysicalSize<u32>) {
        let size = (size.width.max(1), size.height.max(1));
        self.is_stale |= size != (self.config.width, self.config.height);
        (self.config.width, self.config.height) = size;
    }

    /// `None` means that this frame has to be left out.
    pub fn next_image(&mut self) -> Outcome<Option<SurfaceTexture>> {
        if std::mem::take(&mut self.is_stale) {
            self.surface.configure(&self.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) => return Ok(Some(image)),
            // Mesa says this when other images would let frames go straight to the screen.
            CurrentSurfaceTexture::Suboptimal(image) => {
                self.is_stale = true;
                return Ok(Some(image));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.is_stale = true,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                Err("the window's surface was lost")?;
            }
        }
        Ok(None)
    }

    pub fn clear(&self, image: &SurfaceTexture, hue_turns: f64) {
        let [r, g, b] =
            [0.0, 1.0, 2.0].map(|third| 0.3 + 0.25 * (TAU * (hue_turns - third / 3.0)).cos());
        let load = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &image.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.queue.submit([encoder.finish()]);
    }

    pub fn present(&self, image: SurfaceTexture) {
        self.queue.present(image);
    }
}
