//! A 160x120 window whose clear colour is animated by Bevy's `Time`. Nothing here paces.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use steadyframe::Rate;

pub struct Options {
    pub length: Duration,
    pub log: PathBuf,
    pub target: Rate,
    pub is_pipelined: bool,
}

impl Options {
    /// Reads `SECONDS LOG.csv [HZ] [--no-pipelining]`.
    pub fn parse(mut args: Vec<OsString>) -> Option<Self> {
        let is_pipelined = args.pop_if(|last| last == "--no-pipelining").is_none();
        let number = |text: &OsString| text.to_str()?.parse::<f64>().ok();
        let (seconds, log, target) = match &args[..] {
            [seconds, log] => (seconds, log, Rate::HZ_60),
            [seconds, log, hz] => (seconds, log, Rate::from_hz(number(hz)?).ok()?),
            _ => return None,
        };
        let length = Duration::try_from_secs_f64(number(seconds)?).ok()?;
        Some(Self { length, log: log.into(), target, is_pipelined })
    }
}

/// The app sends `AppExit` in `Update` when its time is up.
pub fn app(options: &Options) -> App {
    let window = Window {
        title: "steadyframe with Bevy".into(),
        resolution: (160, 120).into(),
        ..default()
    };
    let mut plugins =
        DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() });
    if !options.is_pipelined {
        plugins = plugins.disable::<PipelinedRenderingPlugin>();
    }
    let length = options.length;
    let stop = move |time: Res<Time<Real>>, mut exit: MessageWriter<AppExit>| {
        if time.elapsed() >= length {
            exit.write(AppExit::Success);
        }
    };
    let mut app = App::new();
    app.add_plugins(plugins).add_systems(Startup, add_camera).add_systems(Update, (animate, stop));
    app
}

fn add_camera(mut commands: Commands) {
    commands.spawn((Camera2d, Msaa::Off));
}

fn animate(time: Res<Time>, mut clear: ResMut<ClearColor>) {
    clear.0 = Color::hsl(45.0 * time.elapsed_secs_wrapped() % 360.0, 0.6, 0.5);
}
