//! Puts a [`Canvas`] on the screen with OpenGL.
//!
//! The program has one context, which is current on this thread from before the painter is made
//! until after it is dropped. Its objects go with it.
#![allow(unsafe_code)]

use anyhow::{Error, Result, ensure};
use glow::HasContext;
use glutin::display::{GetGlDisplay, GlDisplay};
use steadyframe::{GpuTimer, Schedule};

use super::desktop::Driver;
use super::gl_window::GlWindow;
use crate::draw::{Atlas, Canvas, Colour, Shape, Vertex};

const VERTEX_SHADER: &str = include_str!("../../../../shaders/quad.vert");
const FRAGMENT_SHADERS: [(Shape, &str); 3] = [
    (Shape::Solid, include_str!("../../../../shaders/solid.frag")),
    (Shape::Corner, include_str!("../../../../shaders/corner.frag")),
    (Shape::Glyph, include_str!("../../../../shaders/glyph.frag")),
];

pub struct Painter {
    gl: glow::Context,
    programs: Vec<Program>,
    timer: GpuTimer,
    /// That of the atlas in the texture.
    pixels_per_point: Option<f32>,
}

struct Program {
    shape: Shape,
    id: glow::Program,
    viewport: Option<glow::UniformLocation>,
}

impl Painter {
    pub fn new(window: &GlWindow) -> Result<Self> {
        let display = window.context.display();
        // SAFETY: the context is current, and the layout described is that of `Vertex`.
        unsafe {
            let gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            let programs = FRAGMENT_SHADERS
                .iter()
                .map(|&(shape, source)| link(&gl, shape, source))
                .collect::<Result<_>>()?;
            gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(Error::msg)?));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer().map_err(Error::msg)?));
            for (location, floats, offset) in [(0, 2, 0), (1, 2, 8), (2, 3, 16)] {
                let stride = size_of::<Vertex>() as i32;
                gl.vertex_attrib_pointer_f32(location, floats, glow::FLOAT, false, stride, offset);
                gl.enable_vertex_attrib_array(location);
            }
            gl.bind_texture(glow::TEXTURE_2D, Some(gl.create_texture().map_err(Error::msg)?));
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            // Alpha stays 1, or a Wayland window would be translucent.
            gl.blend_func_separate(
                glow::SRC_ALPHA,
                glow::ONE_MINUS_SRC_ALPHA,
                glow::ZERO,
                glow::ONE,
            );
            Ok(Self { timer: GpuTimer::new(&gl), gl, programs, pixels_per_point: None })
        }
    }

    /// Call it before a canvas is drawn. It does nothing unless the scale has changed.
    pub fn load_font(&mut self, atlas: &Atlas) {
        if self.pixels_per_point.replace(atlas.pixels_per_point) != Some(atlas.pixels_per_point) {
            upload(&self.gl, atlas);
        }
    }

    pub fn driver(&self) -> Driver {
        // SAFETY: the context is current.
        let ask = |name| unsafe { self.gl.get_parameter_string(name) };
        let [vendor, renderer, version] = [glow::VENDOR, glow::RENDERER, glow::VERSION].map(ask);
        Driver { vendor, renderer, version }
    }

    pub fn set_clear_colour(&self, [red, green, blue]: Colour) {
        // SAFETY: the context is current.
        unsafe { self.gl.clear_color(red, green, blue, 1.0) }
    }

    pub fn clear(&self, canvas: &Canvas) {
        let [width, height] = canvas.pixels();
        // SAFETY: the context is current.
        unsafe {
            self.gl.viewport(0, 0, width as i32, height as i32);
            self.gl.clear(glow::COLOR_BUFFER_BIT);
        }
    }

    pub fn draw(&self, canvas: &Canvas) {
        draw(&self.gl, &self.programs, canvas);
    }

    pub fn draw_timed(&mut self, canvas: &Canvas, schedule: &mut Schedule) {
        // SAFETY: the context is current.
        unsafe { self.timer.time(&self.gl, schedule, || draw(&self.gl, &self.programs, canvas)) }
    }

    /// Draws off screen, since a covered window's own pixels are undefined, and returns RGBA rows.
    pub fn read_back(&self, canvas: &Canvas) -> Result<Vec<u8>> {
        let (gl, [width, height]) = (&self.gl, canvas.pixels().map(|side| side as i32));
        let mut pixels = vec![0; width as usize * height as usize * 4];
        // SAFETY: the context is current, and `pixels` has room for the whole image.
        unsafe {
            let image = gl.create_renderbuffer().map_err(Error::msg)?;
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(image));
            gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, width, height);
            gl.bind_framebuffer(
                glow::FRAMEBUFFER,
                Some(gl.create_framebuffer().map_err(Error::msg)?),
            );
            gl.framebuffer_renderbuffer(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                glow::RENDERBUFFER,
                Some(image),
            );
            let complete =
                gl.check_framebuffer_status(glow::FRAMEBUFFER) == glow::FRAMEBUFFER_COMPLETE;
            ensure!(complete, "the driver cannot draw {width}x{height} off screen");
            self.clear(canvas);
            self.draw(canvas);
            let target = glow::PixelPackData::Slice(Some(&mut pixels));
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, target);
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        }
        Ok(pixels)
    }
}

fn draw(gl: &glow::Context, programs: &[Program], canvas: &Canvas) {
    let [width, height] = canvas.pixels();
    for Program { shape, id, viewport } in programs {
        let vertices = canvas.vertices(*shape);
        // SAFETY: the context is current, and no more vertices are drawn than are uploaded.
        unsafe {
            let bytes = bytemuck::cast_slice(vertices);
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
            gl.use_program(Some(*id));
            gl.uniform_2_f32(viewport.as_ref(), width as f32, height as f32);
            if *shape == Shape::Solid {
                gl.disable(glow::BLEND)
            } else {
                gl.enable(glow::BLEND)
            }
            gl.draw_arrays(glow::TRIANGLES, 0, vertices.len() as i32);
        }
    }
}

fn link(gl: &glow::Context, shape: Shape, fragment_source: &str) -> Result<Program> {
    let version = match gl.version().is_embedded {
        true => "#version 300 es\nprecision highp float;\n",
        false => "#version 330 core\n",
    };
    // SAFETY: the context is current.
    unsafe {
        let id = gl.create_program().map_err(Error::msg)?;
        for (kind, source) in
            [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, fragment_source)]
        {
            let shader = gl.create_shader(kind).map_err(Error::msg)?;
            gl.shader_source(shader, &format!("{version}{source}"));
            gl.compile_shader(shader);
            ensure!(gl.get_shader_compile_status(shader), gl.get_shader_info_log(shader));
            gl.attach_shader(id, shader);
        }
        gl.link_program(id);
        ensure!(gl.get_program_link_status(id), gl.get_program_info_log(id));
        Ok(Program { shape, id, viewport: gl.get_uniform_location(id, "viewport") })
    }
}

fn upload(gl: &glow::Context, atlas: &Atlas) {
    let [width, height] = atlas.size().map(|side| side as i32);
    // SAFETY: the context is current, and the atlas has one byte for each texel, in rows whose
    // length is a multiple of OpenGL's default alignment.
    unsafe {
        let texels = glow::PixelUnpackData::Slice(Some(&atlas.texels));
        gl.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            glow::R8 as i32,
            width,
            height,
            0,
            glow::RED,
            glow::UNSIGNED_BYTE,
            texels,
        );
    }
}
