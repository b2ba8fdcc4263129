//! The start of a frame, in the main world.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::message::MessageUpdateSystems;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimeSystems, TimeUpdateStrategy, time_system, update_virtual_time};
use bevy_window::{PresentMode, PrimaryWindow, Window};
use bevy_winit::{UpdateMode, WinitSettings};
use log::warn;
use steadyframe::{Clock, Mode, Settings, SystemClock};

use crate::window::{self, Watched};
use crate::{FramePacer, PacingSettings, PacingStatus};

/// The frame that has begun, unless the app is not being paced.
#[derive(Resource, Default)]
pub struct Begun(pub Option<steadyframe::Time>);

/// Virtual time as it was before Bevy moved it on by the wall clock.
#[derive(Resource, Default)]
struct Unadvanced(Time<Virtual>);

pub fn install(app: &mut App) {
    let before = (window::follow, begin, set_present_mode, keep_time).chain().before(time_system);
    app.init_resource::<Watched>()
        .init_resource::<Begun>()
        .init_resource::<Unadvanced>()
        .add_systems(
            First,
            (before.after(MessageUpdateSystems), retime.after(time_system)).in_set(TimeSystems),
        );
}

fn begin(
    pacer: Res<FramePacer>,
    settings: Res<PacingSettings>,
    winit: Option<Res<WinitSettings>>,
    windows: Query<&Window>,
    mut status: ResMut<PacingStatus>,
    mut begun: ResMut<Begun>,
) {
    let mut pacer = pacer.lock();
    let is_focused = windows.iter().any(|window| window.focused);
    if winit.is_some_and(|it| it.update_mode(is_focused) != UpdateMode::Continuous) {
        pacer.schedule_mut().resume();
        begun.0 = None;
        return;
    }
    // A browser's frames can be capped only by skipping some, which a plugin cannot do.
    let every_frame = Settings::new(Mode::Vsync, settings.target);
    let is_browser = SystemClock.animation_frame().is_some();
    pacer.schedule_mut().set_settings(if is_browser { every_frame } else { settings.0 });
    begun.0 = Some(pacer.begin_frame());
    status.0 = pacer.schedule().status();
    while let Some(notice) = pacer.schedule_mut().take_notice() {
        warn!("{notice}");
    }
}

fn set_present_mode(
    begun: Res<Begun>,
    status: Res<PacingStatus>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
) {
    let mode = if status.swap_interval == 0 { PresentMode::AutoNoVsync } else { PresentMode::Fifo };
    if begun.0.is_some() && window.present_mode != mode {
        window.present_mode = mode;
    }
}

fn keep_time(virtual_time: Res<Time<Virtual>>, mut unadvanced: ResMut<Unadvanced>) {
    unadvanced.0 = *virtual_time;
}

/// Does Bevy's own step again with our delta, so that its pause, speed and clamp still apply.
fn retime(
    begun: Res<Begun>,
    strategy: Res<TimeUpdateStrategy>,
    unadvanced: Res<Unadvanced>,
    mut virtual_time: ResMut<Time<Virtual>>,
    mut time: ResMut<Time>,
) {
    if let (Some(frame), TimeUpdateStrategy::Automatic) = (begun.0, &*strategy) {
        *virtual_time = unadvanced.0;
        update_virtual_time(&mut time, &mut virtual_time, &clock_after(frame.delta()));
    }
}

fn clock_after(delta: Duration) -> Time<Real> {
    let mut clock = Time::<Real>::default();
    clock.advance_by(delta);
    clock
}

#[cfg(test)]
mod tests {
    use bevy_time::TimePlugin;
    use steadyframe::Rate;

    use super::*;
    use crate::SteadyframePlugin;

    fn app() -> App {
        let mut app = App::new();
        let settings = Settings::new(Mode::Limiter, Rate::from_hz(100.0).unwrap());
        app.add_plugins((SteadyframePlugin, TimePlugin)).insert_resource(PacingSettings(settings));
        app
    }

    /// The pacer's delta, and Bevy's.
    fn update(app: &mut App) -> [Duration; 2] {
        app.update();
        let ours = app.world().resource::<FramePacer>().read(|schedule| schedule.time().delta());
        [ours, app.world().resource::<Time>().delta()]
    }

    #[test]
    fn bevys_time_has_the_pacers_delta_and_real_time_is_the_clocks() {
        let mut app = app();
        let deltas = [(); 20].map(|()| update(&mut app));
        assert!(deltas.iter().all(|[ours, bevys]| ours == bevys));
        let (time, real) = (app.world().resource::<Time>(), app.world().resource::<Time<Real>>());
        assert_eq!(time.elapsed(), deltas.iter().map(|it| it[0]).sum());
        assert!(real.elapsed() > Duration::from_millis(150) && real.elapsed() != time.elapsed());
    }

    #[test]
    fn a_games_speed_pause_and_manual_steps_still_apply() {
        let mut app = app();
        app.update();
        app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
        let [ours, bevys] = update(&mut app);
        assert!(!ours.is_zero() && bevys.abs_diff(2 * ours) < Duration::from_micros(1));
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        assert_eq!(update(&mut app)[1], Duration::ZERO);

        let step = Duration::from_millis(3);
        app.insert_resource(Time::<Virtual>::default());
        app.insert_resource(TimeUpdateStrategy::ManualDuration(step));
        assert_eq!(update(&mut app)[1], step);
    }

    #[test]
    fn a_reactive_app_is_not_paced() {
        let mut app = app();
        app.insert_resource(WinitSettings::desktop_app()).update();
        assert_eq!(app.world().resource::<FramePacer>().read(|it| it.time().frame_count()), 0);
    }
}
