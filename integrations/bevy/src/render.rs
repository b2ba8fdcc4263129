//! The end of a frame.
//!
//! Without pipelining, a frame is drawn and presented on the main thread, and the pacer sees it as
//! in any loop. With it, the next frame begins while this one is drawn. The hand-over to the render
//! thread then stands for the swap, and that thread for a GPU: it takes a while over each frame, and
//! it makes the hand-over wait when it is waiting for the monitor.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_render::renderer::{RenderGraph, RenderGraphSystems, render_system};
use bevy_render::view::window::{ExtractedWindows, create_surfaces, prepare_windows};
use bevy_render::{Render, RenderApp, RenderSystems};
use steadyframe::{Clock, Rate, SystemClock, Timestamp};

use crate::frame::Begun;
use crate::window::Watched;
use crate::{FramePacer, lock};

/// The frame that the render world has. It is there only for a paced one.
#[derive(Resource)]
struct Drawing {
    frame: u64,
    started: Timestamp,
    acquire: std::ops::Range<Timestamp>,
    swap_start: Option<Timestamp>,
}

/// What the two threads tell each other of a hand-over.
#[derive(Default)]
struct Relay {
    /// When the render world was free to take the latest frame.
    taken_at: Timestamp,
    drawn: Option<Drawn>,
}

/// How long the render thread took over a frame.
struct Drawn {
    frame: u64,
    drawing: Duration,
    present: Duration,
}

impl Drawn {
    /// A present may be a wait for the monitor, unless it outlasts a refresh. Then the driver was
    /// drawing, as a software one does there.
    fn work(&self, refresh: Rate) -> Duration {
        let is_wait = self.present < refresh.period().mul_f64(1.25);
        self.drawing + if is_wait { Duration::ZERO } else { self.present }
    }
}

#[derive(Resource, Clone, Default)]
struct SharedRelay(Arc<Mutex<Relay>>);

pub fn install(app: &mut App) {
    let pacer = app.world().resource::<FramePacer>().clone();
    let watched = app.world().resource::<Watched>().clone();
    let relay = SharedRelay::default();
    let is_pipelined = hand_over(app).map(|it| pace_hand_over(it, relay.clone())).is_some();
    let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
    render.insert_resource(pacer).insert_resource(watched).insert_resource(relay);
    time_extract(render);

    let acquire = (
        start_acquire.after(create_surfaces).before(prepare_windows),
        end_acquire.after(prepare_windows),
    );
    render.add_systems(Render, acquire.in_set(RenderSystems::PrepareViews));
    if is_pipelined {
        let finish = (start_present, ask_for_feedback).in_set(RenderGraphSystems::Finish);
        render
            .add_systems(RenderGraph, finish)
            .add_systems(Render, report_drawn.after(render_system).in_set(RenderSystems::Render));
    } else {
        render
            .add_systems(RenderGraph, (hold, ask_for_feedback).in_set(RenderGraphSystems::Finish))
            .add_systems(Render, end_frame.after(render_system).in_set(RenderSystems::Render))
            .add_systems(Render, rest_after_render.in_set(RenderSystems::PostCleanup));
    }
}

/// Bevy has none without pipelining, and never on the web.
fn hand_over(app: &mut App) -> Option<&mut SubApp> {
    cfg_select! {
        target_arch = "wasm32" => { let _ = app; None }
        _ => app.get_sub_app_mut(bevy_render::pipelined_rendering::RenderExtractApp),
    }
}

fn time_extract(render: &mut SubApp) {
    let Some(mut extract) = render.take_extract() else { return };
    render.set_extract(move |main, render| {
        let now = SystemClock.now();
        lock(&render.resource::<SharedRelay>().0).taken_at = now;
        render.remove_resource::<Drawing>();
        if let Some(time) = main.resource::<Begun>().0 {
            let frame = time.frame_count();
            render.insert_resource(Drawing {
                frame,
                started: now,
                acquire: now..now,
                swap_start: None,
            });
        }
        extract(main, render);
    });
}

fn pace_hand_over(hand_over: &mut SubApp, relay: SharedRelay) {
    let Some(mut extract) = hand_over.take_extract() else { return };
    hand_over.set_extract(move |main, other| {
        if main.resource::<Begun>().0.is_none() {
            return extract(main, other);
        }
        let pacer = main.resource::<FramePacer>().clone();
        let start = pacer.lock().hold();
        extract(main, other);
        {
            let (mut pacer, mut relay) = (pacer.lock(), lock(&relay.0));
            if let Some(drawn) = relay.drawn.take() {
                let refresh = pacer.schedule().status().reported_refresh.unwrap_or(Rate::HZ_60);
                pacer.schedule_mut().gpu_finished(drawn.frame, drawn.work(refresh));
            }
            pacer.schedule_mut().end_frame(start..relay.taken_at.max(start));
        }
        rest(&pacer);
    });
}

/// Sleeps for most of the wait before winit reads its events, so that the frame gets fresh ones.
fn rest(pacer: &FramePacer) {
    loop {
        let Some(until) = pacer.lock().idle_until() else { return };
        SystemClock.sleep(until.since(SystemClock.now()));
    }
}

fn start_acquire(mut drawing: If<ResMut<Drawing>>) {
    drawing.acquire.start = SystemClock.now();
}

fn end_acquire(mut drawing: If<ResMut<Drawing>>) {
    drawing.acquire.end = SystemClock.now();
}

fn ask_for_feedback(
    drawing: If<Res<Drawing>>,
    windows: Res<ExtractedWindows>,
    watched: Res<Watched>,
) {
    let primary = windows.primary.and_then(|entity| windows.get(&entity));
    if primary.is_some_and(|window| window.swap_chain_texture.is_some()) {
        watched.before_present(drawing.frame);
    }
}

fn start_present(mut drawing: If<ResMut<Drawing>>) {
    drawing.swap_start = Some(SystemClock.now());
}

fn report_drawn(drawing: If<Res<Drawing>>, relay: Res<SharedRelay>) {
    let waited = drawing.acquire.end.since(drawing.acquire.start);
    lock(&relay.0).drawn = drawing.swap_start.map(|swap_start| Drawn {
        frame: drawing.frame,
        drawing: swap_start.since(drawing.started).saturating_sub(waited),
        present: SystemClock.now().since(swap_start),
    });
}

fn hold(mut drawing: If<ResMut<Drawing>>, pacer: Res<FramePacer>) {
    let mut pacer = pacer.lock();
    pacer.schedule_mut().waited_for_buffer(drawing.acquire.clone());
    drawing.swap_start = Some(pacer.hold());
}

fn end_frame(drawing: If<Res<Drawing>>, pacer: Res<FramePacer>) {
    if let Some(start) = drawing.swap_start {
        pacer.lock().schedule_mut().end_frame(start..SystemClock.now());
    }
}

fn rest_after_render(_: If<Res<Drawing>>, pacer: Res<FramePacer>) {
    rest(&pacer);
}
