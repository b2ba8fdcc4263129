//! A whole SDL3 and OpenGL program: `steadyframe-sdl [SECONDS]`.

use std::error::Error;
use std::time::{Duration, Instant};

use glow::HasContext;
use sdl3::event::{Event, WindowEvent};
use sdl3::video::{SwapInterval, Window, WindowFlags};
use steadyframe::{Capabilities, Pacer, Rate, Settings};

fn main() -> Result<(), Box<dyn Error>> {
    let seconds = std::env::args().nth(1).map_or(Ok(f64::INFINITY), |text| text.parse());
    let seconds: f64 = seconds.or(Err("usage: steadyframe-sdl [SECONDS]"))?;

    let sdl = sdl3::init()?;
    let (video, mut events) = (sdl.video()?, sdl.event_pump()?);
    let window = video.window("steadyframe with SDL", 320, 200).opengl().resizable().build()?;
    let _context = window.gl_create_context()?;
    // SAFETY: SDL has made the context current, and it outlives `gl`.
    let gl = unsafe {
        glow::Context::from_loader_function(|name| {
            video.gl_get_proc_address(name).map_or(std::ptr::null(), |it| it as *const _)
        })
    };

    // On Wayland no swap waits until the compositor has shown a first frame, and SDL has no event for
    // that. The pacer would take it for a driver that ignores vsync.
    // SAFETY: the context is current.
    unsafe { gl.clear(glow::COLOR_BUFFER_BIT) };
    window.gl_swap_window();
    std::thread::sleep(Duration::from_millis(200));

    let mut pacer = Pacer::new(Settings::default());
    // The crate has no swap interval above 1.
    pacer.schedule_mut().set_capabilities(Capabilities::default().with_longest_swap_interval(1));
    let (started, mut applied_interval) = (Instant::now(), None);

    'frames: while started.elapsed().as_secs_f64() < seconds {
        pacer.schedule_mut().set_reported_refresh(refresh_rate(&window));
        let time = (!is_hidden(&window)).then(|| pacer.begin_frame());
        // After the wait, so that input is fresh.
        for event in events.poll_iter() {
            match event {
                Event::Quit { .. } => break 'frames,
                Event::Window {
                    win_event:
                        WindowEvent::DisplayChanged(_)
                        | WindowEvent::FocusGained
                        | WindowEvent::FocusLost,
                    ..
                } => pacer.schedule_mut().recheck_vsync(),
                _ => {}
            }
        }
        let Some(time) = time else {
            std::thread::sleep(Duration::from_millis(50));
            pacer.schedule_mut().resume();
            continue;
        };

        // There and back in eight seconds.
        let green = 1.0 - (time.animation().as_secs_f64() / 4.0 % 2.0 - 1.0).abs() as f32;
        // SAFETY: the context is current.
        pacer.acquire(|| unsafe {
            gl.clear_color(1.0 - green, green, 1.0, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT);
        });

        let interval = match pacer.schedule().swap_interval() {
            0 => SwapInterval::Immediate,
            _ => SwapInterval::VSync,
        };
        if applied_interval.replace(interval) != Some(interval)
            && video.gl_set_swap_interval(interval).is_err()
        {
            pacer.schedule_mut().swap_interval_failed();
        }
        pacer.present(|| window.gl_swap_window());
        while let Some(notice) = pacer.schedule_mut().take_notice() {
            eprintln!("{notice}");
        }
    }
    println!("{:.2} fps by {}", pacer.schedule().time().fps(), pacer.schedule().status());
    Ok(())
}

/// SDL keeps the mode up to date, so asking costs nothing. It gives 0 where the rate is unknown.
fn refresh_rate(window: &Window) -> Option<Rate> {
    let mode = window.get_display().and_then(|display| display.get_mode()).ok()?;
    Rate::from_hz(mode.refresh_rate.into()).ok()
}

fn is_hidden(window: &Window) -> bool {
    let out_of_sight = WindowFlags::HIDDEN | WindowFlags::MINIMIZED | WindowFlags::OCCLUDED;
    WindowFlags::from(window.window_flags()).intersects(out_of_sight)
}
