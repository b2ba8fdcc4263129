//! The report as an SVG: steps on the screen and between presents, with the hitches marked; their
//! distribution; and animation error.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use steadyframe::analysis::{Basis, Frame};

use super::Entry;
use crate::output;

const WIDTH: u32 = 1000;
const PANEL_HEIGHT: u32 = 250;
const LEGEND_LINE: u32 = 20;
/// Each run is thinned to its lowest and highest frame in this many slices of time.
const SLICES: f64 = 900.0;
/// Only this many of a run's hitches are marked, the longest.
const MARKS: usize = 100;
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
    /// For each line, points to ring.
    marks: Vec<Line>,
    y_text: fn(&f64) -> String,
    /// Whether the y axis counts in powers of ten, with a mark for each.
    decades: bool,
}

pub(super) fn draw(entries: &[Entry]) -> Result<String> {
    let mut drawn: Vec<&Entry> =
        entries.iter().filter(|it| !it.figures.sampled && !it.minor).collect();
    drawn.truncate(COLOURS.len());
    let left_out = (drawn.len() < entries.len()).then(|| {
        format!(
            "The chart has {} of {} streams: at most the first six, and none that is minor or sampled.",
            drawn.len(),
            entries.len()
        )
    });
    left_out.iter().for_each(output::tell);

    // A panel that no file has anything for is left out.
    let mut panels = Vec::from(panels(&drawn));
    panels.retain(|panel| !panel.lines.iter().all(Vec::is_empty));
    let legend_height = LEGEND_LINE * (drawn.len() + usize::from(left_out.is_some())) as u32 + 24;
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(
            &mut svg,
            (WIDTH, legend_height + panels.len() as u32 * PANEL_HEIGHT),
        )
        .into_drawing_area();
        page.fill(&WHITE)?;
        let (legend_area, rest) = page.split_vertically(legend_height);
        legend(&legend_area, &drawn, left_out.as_deref())?;
        for (area, panel) in rest.split_evenly((panels.len().max(1), 1)).iter().zip(panels) {
            plot(area, &panel)?;
        }
        page.present()?;
    }
    Ok(svg)
}

/// The frames that were asked for.
fn frames(entry: &Entry) -> &[Frame] {
    let all = entry.stream.as_ref().map_or(&[][..], |stream| &stream.frames);
    let first = all.partition_point(|frame| frame.at_s < entry.figures.whole.from_seconds - 1e-4);
    &all[first..all.len().min(first + entry.figures.whole.frames as usize)]
}

/// The step that the entry is judged by.
fn step_ms(entry: &Entry, frame: &Frame) -> Option<f64> {
    match entry.figures.judged_by {
        Basis::Display => frame.display_step.get(),
        Basis::Presents => frame.interval.get(),
    }
}

fn hitch_marks(entry: &Entry) -> Line {
    let ends =
        entry.hitches.iter().map(|it| (it.at_seconds + it.duration_ms / 1e3, it.duration_ms));
    let mut marks: Line = ends.collect();
    marks.sort_by(|a, b| b.1.total_cmp(&a.1));
    marks.truncate(MARKS);
    marks
}

fn panels(entries: &[&Entry]) -> [Panel; 4] {
    let from_s =
        entries.iter().map(|it| it.figures.whole.from_seconds).fold(f64::INFINITY, f64::min);
    let to_s = entries.iter().map(|it| it.figures.whole.to_seconds).fold(from_s + 1e-3, f64::max);
    let steps_ms = |&entry: &&Entry| -> Vec<f32> {
        frames(entry).iter().filter_map(|frame| Some(step_ms(entry, frame)? as f32)).collect()
    };
    let longest_ms = 1.05 * f64::from(entries.iter().flat_map(steps_ms).fold(1e-3, f32::max));
    // Hitches are marked in the panel of the times that they were found in.
    let over_time = |title, basis: Option<Basis>, value: fn(&Frame) -> Option<f64>| {
        let is_known =
            |it: &Entry| basis == Some(Basis::Presents) || it.figures.judged_by == Basis::Display;
        let line = |&entry: &&Entry| {
            let points = frames(entry).iter().filter_map(|frame| Some((frame.at_s, value(frame)?)));
            thinned(points.filter(|_| is_known(entry)), from_s..to_s)
        };
        let marks = |it: &&Entry| {
            if Some(it.figures.judged_by) == basis { hitch_marks(it) } else { Line::new() }
        };
        Panel {
            title,
            x_label: "seconds",
            y_label: "ms",
            x: from_s..to_s,
            lines: entries.iter().map(line).collect(),
            marks: entries.iter().map(marks).collect(),
            y_text: tidy,
            decades: false,
        }
    };
    [
        over_time("Time between frames on the screen", Some(Basis::Display), |frame| {
            frame.display_step.get()
        }),
        over_time("Time between presents", Some(Basis::Presents), |frame| frame.interval.get()),
        Panel {
            title: "Distribution, on the screen where that was seen",
            x_label: "ms",
            y_label: "frames",
            x: 0.0..longest_ms,
            lines: entries.iter().map(|entry| histogram(&steps_ms(entry), longest_ms)).collect(),
            marks: Vec::new(),
            y_text: |decade| {
                if *decade < 1.0 { "0".into() } else { format!("{:.0}", 10_f64.powf(decade - 1.0)) }
            },
            decades: true,
        },
        over_time("Animation error", None, |frame| frame.animation_error.get()),
    ]
}

fn tidy(value: &f64) -> String {
    format!("{}", (value * 1e4).round() / 1e4 + 0.0)
}

/// The lowest and highest value in each slice of time, in the order that they came.
fn thinned(points: impl Iterator<Item = (f64, f64)>, seconds: Range<f64>) -> Line {
    let (mut line, mut slice) = (Line::new(), None);
    for point in points {
        let index = ((point.0 - seconds.start) / (seconds.end - seconds.start) * SLICES) as usize;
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
fn histogram(steps_ms: &[f32], longest_ms: f64) -> Line {
    let bin_ms = longest_ms / BINS as f64;
    let mut counts = [0_u32; BINS];
    for &ms in steps_ms {
        counts[((f64::from(ms) / bin_ms) as usize).min(BINS - 1)] += 1;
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
        let fps = crate::wording::figure(entry.figures.displayed_fps.or(entry.figures.fps), 2, "");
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
    let rings = if panel.marks.iter().all(Vec::is_empty) { "" } else { ", with hitches ringed" };
    area.draw_text(&format!("{}{rings}", panel.title), &text_style(20), (76, 6))?;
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
    for (marks, colour) in panel.marks.iter().zip(COLOURS) {
        chart.draw_series(
            marks.iter().map(|&point| Circle::new(point, 5, colour.stroke_width(2))),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_every_spike_and_dip() {
        let mut steps_ms = vec![4.0; 1_000_000];
        (steps_ms[123_457], steps_ms[123_460], steps_ms[999_999]) = (90.0, 0.5, 33.0);
        let line = thinned((0..).map(f64::from).zip(steps_ms), 0.0..1e6);
        assert!(line.len() <= 1802 && line.is_sorted_by(|a, b| a.0 <= b.0));
        assert!([90.0, 0.5, 33.0].iter().all(|ms| line.iter().any(|point| point.1 == *ms)));
    }
}
