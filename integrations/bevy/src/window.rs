//! Follows the primary window.

use std::sync::{Arc, Mutex};

use bevy_ecs::prelude::*;
use bevy_ecs::system::NonSendMarker;
use bevy_window::{PrimaryWindow, RawHandleWrapper};
use bevy_winit::{RawWinitWindowEvent, WINIT_WINDOWS};
use steadyframe::WindowWatch;

use crate::{FramePacer, lock};

/// Apart from the pacer, so that the render thread can use it while the main one waits.
#[derive(Resource, Clone, Default)]
pub struct Watched(Arc<Mutex<Option<Watch>>>);

struct Watch {
    entity: Entity,
    // Before the handle, which keeps the window, so that it is dropped first.
    watch: WindowWatch,
    _window: RawHandleWrapper,
}

impl Watched {
    pub fn before_present(&self, frame: u64) {
        if let Some(it) = lock(&self.0).as_mut() {
            it.watch.before_present(frame);
        }
    }
}

/// winit's windows can be reached only on the main thread.
pub fn follow(
    _: NonSendMarker,
    pacer: Res<FramePacer>,
    watched: Res<Watched>,
    primary: Option<Single<(Entity, &RawHandleWrapper), With<PrimaryWindow>>>,
    events: Option<MessageReader<RawWinitWindowEvent>>,
) {
    let (mut pacer, mut watched) = (pacer.lock(), lock(&watched.0));
    let (schedule, primary) = (pacer.schedule_mut(), primary.map(Single::into_inner));
    watched.take_if(|it| Some(it.entity) != primary.map(|(entity, _)| entity));
    WINIT_WINDOWS.with_borrow(|windows| {
        let (entity, handle) = primary?;
        let window = windows.get_window(entity)?;
        let Watch { watch, .. } = watched.get_or_insert_with(|| Watch {
            entity,
            // SAFETY: the handle beside the watch keeps the window.
            watch: unsafe { WindowWatch::new(window, schedule) },
            _window: handle.clone(),
        });
        for raw in events?.read().filter(|raw| raw.window_id == window.id()) {
            watch.window_event(&raw.event, schedule);
        }
        watch.survey(window, schedule);
        watch.update(schedule);
        // Bevy goes on updating a hidden window, whose frames miss nothing.
        watch.is_hidden().then(|| schedule.excuse_next_frame())
    });
}
