//! A Bevy app with the plugin, which logs its frames and judges them.

mod scene;

use bevy::prelude::*;
use bevy::window::ExitSystems;
use bevy_steadyframe::{FramePacer, PacingSettings, PacingStatus, SteadyframePlugin};
use steadyframe::analysis::{Stream, Verdict};
use steadyframe::log::{Existing, Recorder};
use steadyframe::{Mode, Settings};

#[derive(Resource)]
struct Log(Recorder);

fn main() -> Result<AppExit> {
    let Some(options) = scene::Options::parse(std::env::args_os().skip(1).collect()) else {
        eprintln!("usage: app SECONDS LOG.csv [HZ] [--no-pipelining]");
        return Ok(AppExit::error());
    };
    let log = Log(Recorder::with_log(&options.log, Existing::Replace)?);
    let last = (record, report.run_if(on_message::<AppExit>)).chain().after(ExitSystems);
    Ok(scene::app(&options)
        .add_plugins(SteadyframePlugin)
        .insert_resource(PacingSettings(Settings::new(Mode::Auto, options.target)))
        .insert_resource(log)
        .add_systems(Last, last)
        .run())
}

fn record(pacer: Res<FramePacer>, mut log: ResMut<Log>) -> Result {
    Ok(pacer.read(|schedule| log.0.collect(schedule))?)
}

fn report(pacer: Res<FramePacer>, status: Res<PacingStatus>, mut log: ResMut<Log>) -> Result {
    let recording = pacer.read(|schedule| std::mem::take(&mut log.0).finish(schedule))?;
    println!("{}; {} missed refreshes", **status, recording.counts.missed_refreshes);
    Verdict::of(&Stream::from(&recording)).findings.iter().for_each(|it| println!("{it}"));
    Ok(())
}
