//! The report as an SVG: frame time over time, its distribution, and animation error.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::Entry;
use crate::analysis::Frame;
use crate::output;

const WIDTH: u32 = 1000;
const PANEL_HEIGHT: u32 = 250;
const LEGEND_LINE: u32 = 20;
/// Each run is thinned to its lowest and highest frame in this many slices of time.
const SLICES: f64 = 900.0;
const BINS: usize = 150;
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
];
const INK: RGBColor = RGBColor(0x22, 0x28, 0x35);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xee);

type Line = Vec<(f64, f64)>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

struct Panel {
    title: &'static str,
    x_label: &'static str,
    y_label: &'static str,
    x: Range<f64>,
    lines: Vec<Line>,
    y_text: fn(&f64) -> String,
    /// Whether the y axis counts in powers of ten, with a mark for each.
    decades: bool,
}

pub(super) fn draw(entries: &[Entry]) -> Result<String> {
    let mut drawn: Vec<&Entry> = entries.iter().filter(|entry| !entry.statistics.sampled).collect();
    if drawn.len() > COLOURS.len() {
        drawn.sort_by_key(|entry| std::cmp::Reverse(entry.statistics.frames));
        drawn.truncate(COLOURS.len());
    }
    let left_out = (drawn.len() < entries.len()).then(|| {
        format!(
            "The chart has {} of {} streams: at most the six longest, and none that is sampled.",
            drawn.len(),
            entries.len()
        )
    });
    left_out.iter().for_each(output::tell);

    let legend_height = LEGEND_LINE * (drawn.len() + usize::from(left_out.is_some())) as u32 + 24;
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, legend_height + 3 * PANEL_HEIGHT))
            .into_drawing_area();
        page.fill(&WHITE)?;
        let (legend_area, rest) = page.split_vertically(legend_height);
        legend(&legend_area, &drawn, left_out.as_deref())?;
        for (area, panel) in rest.split_evenly((3, 1)).iter().zip(panels(&drawn)) {
            plot(area, &panel)?;
        }
        page.present()?;
    }
    Ok(svg)
}

fn panels(entries: &[&Entry]) -> [Panel; 3] {
    let most = |of: fn(&Entry) -> Option<f64>| {
        entries.iter().filter_map(|entry| of(entry)).fold(1e-3, f64::max)
    };
    let seconds = most(|entry| entry.statistics.seconds);
    let longest_ms = 1.05 * most(|entry| Some(entry.statistics.frame_time_ms?.max));
    let over_time = |title, value: fn(&Frame) -> Option<f32>| Panel {
        title,
        x_label: "seconds",
        y_label: "ms",
        x: 0.0..seconds,
        lines: entries.iter().map(|entry| thinned(&entry.stream.frames, seconds, value)).collect(),
        y_text: tidy,
        decades: false,
    };
    [
        over_time("Frame time", |frame| Some(frame.frame_ms)),
        Panel {
            title: "Distribution of frame times",
            x_label: "ms",
            y_label: "frames",
            x: 0.0..longest_ms,
            lines: entries
                .iter()
                .map(|entry| histogram(&entry.stream.frames, longest_ms))
                .collect(),
            y_text: |decade| {
                if *decade < 1.0 { "0".into() } else { format!("{:.0}", 10_f64.powf(decade - 1.0)) }
            },
            decades: true,
        },
        over_time("Animation error", |frame| frame.shown.filter(|shown| shown.measured)?.error_ms),
    ]
}

fn tidy(value: &f64) -> String {
    format!("{}", (value * 1e4).round() / 1e4 + 0.0)
}

/// The lowest and highest value in each slice of time, in the order that they came.
fn thinned(frames: &[Frame], seconds: f64, value: fn(&Frame) -> Option<f32>) -> Line {
    let (mut line, mut at_s, mut slice) = (Line::new(), 0.0, None);
    for frame in frames {
        at_s += f64::from(frame.frame_ms) / 1e3;
        let Some(point) = value(frame).map(|value| (at_s, f64::from(value))) else { continue };
        let index = (at_s / seconds * SLICES) as usize;
        match &mut line[..] {
            [.., first, second] if slice == Some(index) => {
                let (low, high) =
                    if first.1 <= second.1 { (*first, *second) } else { (*second, *first) };
                if point.1 < low.1 {
                    (*first, *second) = (high, point);
                } else if point.1 > high.1 {
                    (*first, *second) = (low, point);
                }
            }
            _ => line.extend([point; 2]),
        }
        slice = Some(index);
    }
    line.dedup();
    line
}

/// The outline of a histogram on a logarithmic scale, where a single frame still shows.
fn histogram(frames: &[Frame], longest_ms: f64) -> Line {
    let bin_ms = longest_ms / BINS as f64;
    let mut counts = [0_u32; BINS];
    for frame in frames {
        counts[((f64::from(frame.frame_ms) / bin_ms) as usize).min(BINS - 1)] += 1;
    }
    let height = |count: u32| (f64::from(count).log10() + 1.0).max(0.0);
    let edges = counts.into_iter().enumerate();
    edges
        .flat_map(|(bin, count)| [bin, bin + 1].map(|edge| (edge as f64 * bin_ms, height(count))))
        .collect()
}

fn text_style(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn legend(area: &Area, entries: &[&Entry], left_out: Option<&str>) -> Result<()> {
    let mut y = 16;
    for (entry, colour) in entries.iter().zip(COLOURS) {
        area.draw(&Rectangle::new([(76, y + 3), (100, y + 8)], colour.filled()))?;
        let label: String = entry.label.chars().take(70).collect();
        let fps = crate::wording::figure(entry.statistics.fps, 2, "");
        let finding = entry.findings.first().map_or("", |finding| finding.kind.name());
        area.draw_text(&format!("{label}: {fps} fps, {finding}"), &text_style(17), (108, y))?;
        y += LEGEND_LINE as i32;
    }
    if let Some(note) = left_out {
        area.draw_text(note, &text_style(15), (76, y))?;
    }
    Ok(())
}

fn plot(area: &Area, panel: &Panel) -> Result<()> {
    area.draw_text(panel.title, &text_style(20), (76, 6))?;
    if panel.lines.iter().all(Vec::is_empty) {
        return Ok(area.draw_text(
            "Unknown: these files do not record it.",
            &text_style(17),
            (76, 40),
        )?);
    }
    let values = || panel.lines.iter().flatten().map(|point| point.1);
    let (low, high) = (values().fold(0.0, f64::min), values().fold(0.0, f64::max));
    let padding = (0.06 * (high - low)).max(0.01);
    let y = if panel.decades {
        0.0..high.floor() + 1.0
    } else if low < 0.0 {
        low - padding..high + padding
    } else {
        0.0..high + padding
    };
    let y_marks = if panel.decades { y.end as usize + 1 } else { 6 };

    let mut chart = ChartBuilder::on(area)
        .margin_top(30)
        .margin_left(12)
        .margin_right(24)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(panel.x.clone(), y)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(INK)
        .label_style(text_style(15))
        .x_desc(panel.x_label)
        .y_desc(panel.y_label)
        .y_labels(y_marks)
        .x_label_formatter(&tidy)
        .y_label_formatter(&panel.y_text)
        .draw()?;
    for (line, colour) in panel.lines.iter().zip(COLOURS) {
        chart.draw_series(LineSeries::new(line.iter().copied(), colour.mix(0.85)))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_every_spike_and_dip() {
        let mut frames = vec![Frame { frame_ms: 4.0, ..Frame::default() }; 1_000_000];
        (frames[123_457].frame_ms, frames[123_460].frame_ms, frames[999_999].frame_ms) =
            (90.0, 0.5, 33.0);
        let line = thinned(&frames, 4000.2, |frame| Some(frame.frame_ms));
        assert!(line.len() <= 1802 && line.is_sorted_by(|a, b| a.0 <= b.0));
        assert!([90.0, 0.5, 33.0].iter().all(|ms| line.iter().any(|point| point.1 == *ms)));
    }
}
