//! steadyframe as a Bevy plugin.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_steadyframe::SteadyframePlugin;
//!
//! App::new().add_plugins((DefaultPlugins, SteadyframePlugin)).run();
//! ```
//!
//! That paces the app, and `Time`, `Time<Virtual>` and `Time<Fixed>` then advance by the steps that
//! the screen will show. `Time<Real>` stays the wall clock.
//!
//! The plugin sets the primary window's `present_mode`; choose the pacing with [`PacingSettings`].
//! It leaves alone an app whose `UpdateMode` is reactive, and a `TimeUpdateStrategy` that is manual.
//! On the web the browser sets the rate, and the plugin only makes `Time` match it.

mod frame;
mod render;
mod window;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_app::prelude::*;
use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_winit::{UpdateMode, WinitSettings};
pub use steadyframe;
use steadyframe::{Capabilities, Pacer, Schedule, Settings, Status};

/// Paces the app by the primary window's monitor, and makes Bevy's `Time` match the screen.
#[derive(Debug, Default)]
pub struct SteadyframePlugin;

/// How frames should be paced. Change it at any time.
#[derive(Resource, Clone, Copy, Debug, Default, Deref, DerefMut)]
pub struct PacingSettings(pub Settings);

/// What is pacing the frames now, and what is known about the monitor.
#[derive(Resource, Clone, Copy, Debug, Deref)]
pub struct PacingStatus(Status);

/// The pacer, for all that [`PacingStatus`] lacks.
#[derive(Resource, Clone, Debug)]
pub struct FramePacer(Arc<Mutex<Pacer>>);

impl FramePacer {
    /// Reads this frame's display time, the counts of lost frames, or the recent frames.
    pub fn read<T>(&self, read: impl FnOnce(&Schedule) -> T) -> T {
        read(self.lock().schedule())
    }

    fn lock(&self) -> MutexGuard<'_, Pacer> {
        lock(&self.0)
    }
}

impl Plugin for SteadyframePlugin {
    fn build(&self, app: &mut App) {
        let mut pacer = Pacer::new(Settings::default());
        // No present mode waits for more than one refresh.
        let capabilities = Capabilities::default().with_longest_swap_interval(1);
        pacer.schedule_mut().set_capabilities(capabilities);
        app.init_resource::<PacingSettings>()
            .insert_resource(PacingStatus(pacer.schedule().status()))
            .insert_resource(FramePacer(Arc::new(Mutex::new(pacer))));
        frame::install(app);
    }

    /// By now every plugin is built, in whatever order they were added.
    fn finish(&self, app: &mut App) {
        // Bevy's default slows an unfocused game with a rough timer, which the pacer replaces.
        if let Some(mut winit) = app.world_mut().get_resource_mut::<WinitSettings>()
            && winit.focused_mode == UpdateMode::Continuous
            && winit.unfocused_mode == WinitSettings::game().unfocused_mode
        {
            winit.unfocused_mode = UpdateMode::Continuous;
        }
        render::install(app);
    }
}

/// A system that panicked has ended the app already.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
