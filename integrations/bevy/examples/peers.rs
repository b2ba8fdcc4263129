//! The program's scene in plain Bevy, or with bevy_framepace, for the benchmark.
//!
//! A `Schedule` gathers the compositor's times for the log. Nothing waits for it, and the log has
//! Bevy's delta in place of its own.

mod scene;

use std::sync::{Arc, Mutex};

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::render::renderer::{RenderGraph, RenderGraphSystems};
use bevy::render::{Extract, RenderApp};
use bevy::time::TimeSystems;
use bevy::window::{ExitSystems, PrimaryWindow, RawHandleWrapper};
use bevy::winit::{WINIT_WINDOWS, WinitSettings};
use bevy_framepace::{FramepacePlugin, FramepaceSettings, Limiter};
use steadyframe::log::{Existing, Recorder, Row, Wanted};
use steadyframe::{Clock, Mode, Schedule, Settings, SystemClock, WindowWatch};

#[derive(Resource)]
struct Observer {
    schedule: Schedule,
    recorder: Recorder,
    /// Bevy's, from frame 1.
    deltas_ms: Vec<f64>,
}

#[derive(Resource, Clone, Default)]
struct Watch(Arc<Mutex<Option<(WindowWatch, RawHandleWrapper)>>>);

#[derive(Resource, Default)]
struct DrawnFrame(u64);

fn main() -> Result<AppExit> {
    let usage = "usage: peers plain|framepace SECONDS LOG.csv [HZ] [--no-pipelining]";
    let mut args = std::env::args_os().skip(1);
    let peer = args.next().ok_or(usage)?;
    let options = scene::Options::parse(args.collect()).ok_or(usage)?;
    let mut app = scene::app(&options);
    match peer.to_str() {
        Some("plain") => {}
        Some("framepace") => {
            let limiter = Limiter::from_framerate(options.target.hz());
            app.add_plugins(FramepacePlugin).insert_resource(FramepaceSettings { limiter });
        }
        _ => Err(usage)?,
    }

    let watch = Watch::default();
    app.sub_app_mut(RenderApp)
        .insert_resource(watch.clone())
        .init_resource::<DrawnFrame>()
        .add_systems(ExtractSchedule, extract_frame)
        .add_systems(RenderGraph, ask_for_feedback.in_set(RenderGraphSystems::Finish));
    let observer = Observer {
        schedule: Schedule::new(Settings::new(Mode::Vsync, options.target)),
        recorder: Recorder::with_log(&options.log, Existing::Replace)?,
        deltas_ms: Vec::new(),
    };
    Ok(app
        .insert_resource(WinitSettings::continuous())
        .insert_resource(watch)
        .insert_resource(observer)
        .add_systems(First, begin.after(TimeSystems))
        .add_systems(Last, end.after(ExitSystems))
        .run())
}

fn begin(
    _: NonSendMarker,
    time: Res<Time>,
    watch: Res<Watch>,
    primary: Single<(Entity, &RawHandleWrapper), With<PrimaryWindow>>,
    mut observer: ResMut<Observer>,
) {
    let (mut watch, schedule) = (watch.0.lock().unwrap(), &mut observer.schedule);
    WINIT_WINDOWS.with_borrow(|windows| {
        let window = windows.get_window(primary.0).expect("a window with a handle exists");
        // SAFETY: the handle beside the watch keeps the window.
        let new = || (unsafe { WindowWatch::new(window, schedule) }, primary.1.clone());
        watch.get_or_insert_with(new).0.update(schedule);
    });
    schedule.begin_frame(SystemClock.now());
    observer.deltas_ms.push(time.delta_secs_f64() * 1e3);
}

fn end(mut observer: ResMut<Observer>, exits: MessageReader<AppExit>) -> Result {
    let (Observer { schedule, recorder, deltas_ms }, now) = (&mut *observer, SystemClock.now());
    schedule.end_frame(now..now);
    let wanted = if exits.is_empty() { Wanted::Settled(now) } else { Wanted::All };
    recorder.collect_as(schedule, wanted, |record| {
        let mut row = Row::new(record);
        row.delta_ms = deltas_ms[row.frame as usize - 1];
        row
    })?;
    if !exits.is_empty() {
        std::mem::take(recorder).finish(schedule)?;
    }
    Ok(())
}

fn extract_frame(observer: Extract<Res<Observer>>, mut drawn: ResMut<DrawnFrame>) {
    drawn.0 = observer.schedule.time().frame_count();
}

fn ask_for_feedback(watch: Res<Watch>, drawn: Res<DrawnFrame>) {
    if let Some((watch, _)) = &mut *watch.0.lock().unwrap() {
        watch.before_present(drawn.0);
    }
}
