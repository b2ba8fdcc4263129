//! The report as an SVG that stands alone: each run's verdict over its frames, and then the percentiles
//! of all of them.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use steadyframe::analysis::{Basis, Frame};

use super::{Entry, text};
use crate::draw::Colour;
use crate::draw::palette::{self, BACKDROP, DIM, ORANGE, PANEL, RULE, WELL};
use crate::output;
use crate::wording::{figure, list};

const WIDTH: u32 = 1000;
const MARGIN: u32 = 10;
const LINE: u32 = 20;
/// The characters of a finding that fit in a line.
const COLUMNS: usize = 128;
/// Each run is thinned to its lowest and highest frame in this many slices of time.
const SLICES: f64 = 900.0;
/// Orange is kept for stutter.
const COLOURS: [Colour; 6] =
    [palette::SKY, palette::GREEN, palette::YELLOW, palette::PINK, palette::VIOLET, palette::BLUE];

type Line = Vec<(f64, f64)>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub(super) fn draw(entries: &[Entry]) -> Result<String> {
    let can_be_drawn = |it: &&Entry| !it.verdict.figures.sampled && !it.minor;
    let runs = Vec::from_iter(entries.iter().filter(can_be_drawn).zip(COLOURS.map(rgb)));
    if runs.len() < entries.len() {
        output::tell(format_args!(
            "The chart has {} of {} streams: at most the first six, and none that is minor or sampled.",
            runs.len(),
            entries.len()
        ));
    }
    // One run has room for all of its findings, and each of several for its first.
    let (plot_height, most_findings) = if runs.len() == 1 { (260, usize::MAX) } else { (150, 1) };
    let findings = |entry: &Entry| -> Vec<String> {
        let texts = entry.verdict.findings.iter().take(most_findings).map(|it| format!("- {it}"));
        texts
            .flat_map(|it| Vec::from_iter(textwrap::fill(&it, COLUMNS).lines().map(String::from)))
            .collect()
    };
    let card_height = |entry| (4 + findings(entry).len() as u32) * LINE + plot_height;
    let height = runs.iter().map(|run| card_height(run.0) + MARGIN).sum::<u32>() + 300 + 2 * MARGIN;

    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        page.fill(&rgb(BACKDROP))?;
        let mut rest = page.margin(0, MARGIN, MARGIN, MARGIN);
        for &(entry, colour) in &runs {
            let card;
            (card, rest) = rest.split_vertically(card_height(entry) + MARGIN);
            let card = card.margin(MARGIN, 0, 0, 0);
            card.fill(&rgb(PANEL))?;
            let (top, plot) = card.split_vertically(card_height(entry) - plot_height);
            heading(&top, entry, colour, &findings(entry))?;
            over_time(&plot, entry, colour)?;
        }
        percentiles(&rest.margin(MARGIN, 0, 0, 0), &runs)?;
        page.present()?;
    }
    Ok(svg)
}

fn rgb(colour: Colour) -> RGBColor {
    let [red, green, blue] = colour.map(|share| (share * 255.0).round() as u8);
    RGBColor(red, green, blue)
}

fn font(size: u32, style: FontStyle, colour: RGBColor) -> TextStyle<'static> {
    ("sans-serif", size, style).into_font().color(&colour)
}

fn small() -> TextStyle<'static> {
    font(16, FontStyle::Normal, rgb(DIM))
}

fn heading(area: &Area, entry: &Entry, colour: RGBColor, findings: &[String]) -> Result<()> {
    let (figures, label) =
        (&entry.verdict.figures, entry.label.chars().take(40).collect::<String>());
    let ink = rgb(if entry.headline.is_fault() { ORANGE } else { palette::WHITE });
    area.draw_text(&entry.headline.to_string(), &font(24, FontStyle::Bold, ink), (14, 12))?;
    let corner = font(20, FontStyle::Bold, colour).pos(Pos::new(HPos::Right, VPos::Top));
    area.draw_text(&label, &corner, (area.dim_in_pixel().0 as i32 - 14, 14))?;
    let main_figures = list([
        Some(text::how_it_ran(figures)),
        figure(
            figures.displayed_low_1_percent_fps.or(figures.low_1_percent_fps),
            1,
            " fps in the slowest 1%",
        ),
        figure(figures.animation_error_ms, 2, " ms animation error"),
    ]);
    let white = font(16, FontStyle::Normal, rgb(palette::WHITE));
    for (line, text) in (0..).zip(main_figures.iter().chain(findings)) {
        area.draw_text(
            text,
            &if line == 0 { small() } else { white.clone() },
            (14, 40 + line * LINE as i32),
        )?;
    }
    Ok(())
}

/// Each judged frame's time, and the step that it is judged by.
fn steps(entry: &Entry) -> impl Iterator<Item = (f64, f64)> + Clone {
    let all = entry.stream.as_ref().map_or(&[][..], |stream| &stream.frames);
    let (figures, judged) = (&entry.verdict.figures, entry.verdict.figures.judged);
    let first = all.partition_point(|frame| frame.at_s < judged.from_seconds - 1e-4);
    let step = |it: &Frame| {
        if figures.judged_by == Basis::Display { it.display_step } else { it.interval }
    };
    all[first..]
        .iter()
        .take(judged.frames as usize)
        .filter_map(move |it| Some((it.at_s, step(it).get()?)))
}

fn axes<'a, 'b>(
    area: &'a Area<'b>,
    [x, y]: [Range<f64>; 2],
    [x_marks, y_marks]: [usize; 2],
    [x_text, y_text]: [fn(&f64) -> String; 2],
) -> Result<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin_top(8).margin_right(30).x_label_area_size(30).y_label_area_size(74);
    let mut chart = builder.build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(rgb(WELL)).axis_style(rgb(RULE)).label_style(small());
    mesh.x_labels(x_marks)
        .y_labels(y_marks)
        .x_label_formatter(&x_text)
        .y_label_formatter(&y_text)
        .draw()?;
    Ok(chart)
}

fn tidy(value: f64, unit: &str) -> String {
    format!("{}{unit}", (value * 1e4).round() / 1e4 + 0.0)
}

fn over_time(area: &Area, entry: &Entry, colour: RGBColor) -> Result<()> {
    let (verdict, judged) = (&entry.verdict, entry.verdict.figures.judged);
    // Another program's target is unknown, so its line is the rate that it keeps.
    let (levels, level_name) = match verdict.targets.is_empty() {
        true => (&verdict.stretches, "its mean"),
        false => (&verdict.targets, "the target"),
    };
    let what = match verdict.figures.judged_by {
        Basis::Display => "Time that each frame stayed on the screen",
        Basis::Presents => "Time between presents",
    };
    let shading =
        if verdict.episodes.is_empty() { "" } else { " Episodes of late frames are shaded." };
    area.draw_text(
        &format!("{what}. The dashed line is {level_name}.{shading}"),
        &small(),
        (74, -14),
    )?;

    let seconds = judged.from_seconds..judged.to_seconds.max(judged.from_seconds + 1e-3);
    let line = thinned(steps(entry), seconds.clone());
    let heights_ms = line.iter().map(|point| point.1).chain(levels.iter().map(|it| 2e3 / it.fps));
    let top_ms = 1.08 * heights_ms.fold(0.01, f64::max);
    let texts: [fn(&f64) -> String; 2] = [|it| tidy(*it, " s"), |it| tidy(*it, " ms")];
    let mut chart = axes(area, [seconds.clone(), 0.0..top_ms], [12, 5], texts)?;

    // Episodes that would touch are one band, and even the briefest can be seen.
    let pixel_s = (seconds.end - seconds.start) / SLICES;
    for touching in verdict.episodes.chunk_by(|a, b| b.from_seconds - a.to_seconds < 6.0 * pixel_s)
    {
        let from = (touching[0].from_seconds - 3.0 * pixel_s).max(seconds.start);
        let to = (touching[touching.len() - 1].to_seconds + 3.0 * pixel_s).min(seconds.end);
        chart.draw_series([Rectangle::new(
            [(from, 0.0), (to, top_ms)],
            rgb(ORANGE).mix(0.25).filled(),
        )])?;
    }
    // A long frame is a plateau, and not a ramp to or from its one point.
    let level = |pair: &[(f64, f64)]| pair[0].1.max(pair[1].1);
    let corners =
        line.windows(2).flat_map(|it| [it[0], (it[0].0, level(it)), (it[1].0, level(it))]);
    let mut corners = Vec::from_iter(corners.chain(line.last().copied()));
    corners.dedup();
    chart.draw_series(LineSeries::new(corners, colour))?;
    for level in levels {
        let ends = [level.from_seconds, level.to_seconds].map(|at_s| (at_s, 1e3 / level.fps));
        chart.draw_series(DashedLineSeries::new(ends, 6, 8, rgb(DIM).stroke_width(2)))?;
    }
    Ok(())
}

/// Across, each mark has a tenth as many frames beyond it as the one before. Up, each doubles the time.
fn percentiles(area: &Area, runs: &[(&Entry, RGBColor)]) -> Result<()> {
    let curve = |(entry, _): &(&Entry, RGBColor)| -> Line {
        let mut steps_ms = Vec::from_iter(steps(entry).map(|(_, ms)| ms as f32));
        steps_ms.sort_unstable_by(|a, b| b.total_cmp(a));
        let (count, mut ranks) = (steps_ms.len() as f64, Vec::new());
        ranks.extend((0..=200).map(|it| count.powf(f64::from(it) / 200.0).round() as usize));
        ranks.dedup();
        let point = |rank: usize| {
            Some((
                (count / rank as f64).log10(),
                f64::from(steps_ms.get(rank.checked_sub(1)?)?.max(1.0)).log2(),
            ))
        };
        ranks.into_iter().filter_map(point).collect()
    };
    let curves = Vec::from_iter(runs.iter().map(curve));
    let points = || curves.iter().flatten();
    let right = points().map(|point| point.0).fold(2.0, f64::max);
    let top = points().map(|point| point.1 + 0.1).fold(1.0, f64::max).ceil();
    let bottom = points().map(|point| point.1 - 0.1).fold(top - 2.0, f64::min).floor();

    area.fill(&rgb(PANEL))?;
    let title = "Frame times by percentile: 99% of frames are no longer than the height at 99%. Flatter is smoother.";
    area.draw_text(title, &small(), (74, 12))?;
    let texts: [fn(&f64) -> String; 2] =
        [|it| tidy(100.0 - 10_f64.powf(2.0 - it), "%"), |it| tidy(it.exp2(), " ms")];
    let (plot, marks) =
        (area.margin(28, 0, 0, 0), [right as usize + 1, (top - bottom) as usize + 1]);
    let mut chart = axes(&plot, [0.0..right, bottom..top], marks, texts)?;
    for (curve, (_, colour)) in curves.into_iter().zip(runs) {
        chart.draw_series(LineSeries::new(curve, colour.stroke_width(2)))?;
    }
    Ok(())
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
