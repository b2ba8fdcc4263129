//! Flags become the plain values that each command takes.

use steadyframe::log::Existing;
use steadyframe::sim::{Load, Simulation};

use super::{
    CheckArgs, CompareArgs, LiveArgs, ReportArgs, RunArgs, SimulateArgs, WindowArgs, conflict,
};
use crate::journal::LogFile;
use crate::output::Format;
use crate::{compare, live, report, simulate, window};

type Checked<T> = Result<T, clap::Error>;

impl LiveArgs {
    pub fn options(self) -> Checked<live::Options> {
        Ok(live::Options {
            settings: self.pacing.settings()?,
            load: self.load.load_or(Load::default()),
            scene: self.scene,
            hud_shown: !self.no_hud,
            window: self.window.options(),
            duration: self.run.duration,
            frames: self.run.frames,
            format: format(self.run.json),
            log: self.run.log_file(),
        })
    }
}

impl CheckArgs {
    pub fn format(&self) -> Format {
        format(self.json)
    }
}

impl CompareArgs {
    pub fn options(self) -> compare::Options {
        let usual = compare::Setup::default();
        compare::Options {
            setup: compare::Setup {
                refresh: self.refresh.unwrap_or(usual.refresh),
                target: self.hz.unwrap_or(usual.target),
                load: self.load.unwrap_or(usual.load),
            },
            speed: self.speed,
            duration: self.duration,
            window: self.window.options(),
        }
    }
}

impl SimulateArgs {
    pub fn options(self) -> Checked<simulate::Options> {
        let mut simulation =
            Simulation::new(self.pacing.settings()?, self.model.model(&self.load)?);
        self.model.equip(simulation.machine_mut());
        Ok(simulate::Options {
            simulation,
            script: self.model.script()?,
            duration: self.run.duration,
            frames: self.run.frames,
            format: format(self.run.json),
            log: self.run.log_file(),
        })
    }
}

impl ReportArgs {
    pub fn options(self) -> Checked<report::Options> {
        let Self { files, process, from, to, json, svg } = self;
        let (from, to) = (from.unwrap_or(0.0), to.unwrap_or(f64::INFINITY));
        if to <= from {
            return Err(conflict(format!("--to {to} must be later than --from {from}")));
        }
        Ok(report::Options { files, process, seconds: from..to, svg, format: format(json) })
    }
}

impl WindowArgs {
    fn options(self) -> window::Options {
        let Self { size, fullscreen, screenshot } = self;
        window::Options { size, fullscreen, screenshot }
    }
}

impl RunArgs {
    fn log_file(self) -> Option<LogFile> {
        let existing = if self.force { Existing::Replace } else { Existing::Keep };
        self.log.map(|path| LogFile { path, existing })
    }
}

fn format(json: bool) -> Format {
    if json { Format::Json } else { Format::Text }
}
