use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use steadyframe::sim::{Load, Model, Simulation};
use steadyframe::{Mode, Rate, Settings, Timestamp};

use crate::program::{Program, numbers, summary};
use crate::server::Server;
use crate::x_window::XWindow;
use crate::{eventually, pause, secs};

type Rgb = [u8; 3];

const WHITE: Rgb = [255; 3];
const PANEL: Rgb = [0x16, 0x1b, 0x26];
const BACKDROP: Rgb = [0x0b, 0x0e, 0x14];
const LAMP: Rgb = [0xff, 0xd9, 0x8a];
/// In `compare`.
const SKY: Rgb = [0x74, 0x89, 0xff];
const TEAR: Rgb = [0xe6, 0x9f, 0x00];

#[derive(PartialEq)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<Rgb>,
}

impl Image {
    pub fn open(path: &Path) -> Self {
        let file = std::io::Cursor::new(std::fs::read(path).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    fn row(&self, y: usize) -> &[Rgb] {
        &self.pixels[y * self.width..][..self.width]
    }

    fn column(&self, x: usize) -> impl Iterator<Item = Rgb> {
        self.pixels.iter().copied().skip(x).step_by(self.width)
    }
}

fn is_clear_colour([red, green, blue]: Rgb) -> bool {
    (254..=256).contains(&(u16::from(red) + u16::from(green))) && blue == 255
}

#[test]
#[ignore = "needs Xvfb"]
fn the_bar_and_the_colour_are_where_animation_time_puts_them() {
    let server = Server::xvfb();
    for (hz, duration) in [(30, 0.7), (60, 1.3), (240, 2.6)] {
        let run = format!(
            "--mode limiter --hz {hz} --duration {duration} --size 800x400 --scene bars --no-hud"
        );
        summary(&server, &format!("{run} --log run.csv --force --screenshot last.png"));
        let seconds = numbers(&server.path("run.csv"), "delta_ms").iter().sum::<f64>() / 1e3;
        assert!((seconds - duration).abs() < 0.25, "{seconds} s of animation at {hz} fps");

        let image = Image::open(&server.path("last.png"));
        let row = image.row(200);
        let left = (0..800).find(|&x| row[x] == WHITE && row[(x + 799) % 800] != WHITE).unwrap();
        assert!(
            (left as f64 - (seconds * 400.0) % 800.0).abs() <= 1.0,
            "the bar is at {left} after {seconds} s"
        );
        assert!(image.column(left).all(|pixel| pixel == WHITE));
        let background = row[(left + 200) % 800];
        assert!(
            is_clear_colour(background)
                && (f64::from(background[1]) - seconds * 0.25 * 255.0).abs() <= 1.0
        );
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_window_follows_resizes_even_between_slow_frames() {
    let server = Server::xvfb();
    let _program =
        Program::start(&server, "--mode limiter --hz 1 --size 300x200 --scene bars --no-hud");
    let window = XWindow::find(&server);
    for (width, height) in [(1000, 700), (1, 1), (1000, 300)] {
        window.resize(width, height);
        pause(0.3);
    }
    eventually("the bar at the new size", || {
        let image = window.image();
        (image.row(299).iter().filter(|&&pixel| pixel == WHITE).count() == 50).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_pause_and_change_what_is_drawn() {
    let server = Server::xvfb();
    let _program = Program::start(&server, "--size 640x360");
    let window = XWindow::find(&server);
    let sees = |what, test: &dyn Fn(&Image) -> bool| {
        eventually(what, || test(&window.image()).then_some(()))
    };
    let shows = |colour| move |image: &Image| image.pixels.contains(&colour);
    let is_framed = |image: &Image| image.row(0).iter().all(|&pixel| pixel == BACKDROP);
    sees("the city in its frame", &|image| is_framed(image) && shows(LAMP)(image));
    sees("the clear colour", &|image| image.pixels.iter().any(|&pixel| is_clear_colour(pixel)));
    window.press(&server, "h");
    sees("the help in the city's place", &|image| is_framed(image) && !shows(LAMP)(image));
    window.press(&server, "c");
    sees("compare", &shows(SKY));
    window.press(&server, "c h Tab space");
    sees("the city alone", &|image| !is_framed(image) && shows(LAMP)(image));
    sees("a still picture", &|image| {
        pause(0.2);
        *image == window.image()
    });
    window.press(&server, "s s s");
    sees("the grid", &|image| {
        shows(WHITE)(image) && image.row(150).iter().filter(|&&pixel| pixel == PANEL).count() > 500
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn a_tear_is_modelled_only_while_a_compositor_has_the_window() {
    let server = Server::xvfb();
    let _program = Program::start(&server, "--mode limiter --hz 10 --scene bars --no-hud");
    let window = XWindow::find(&server);
    let sees_tear = |is_expected| {
        eventually("the tear to come or go", || {
            let image = window.image();
            let bar = |y| image.row(y).iter().position(|&pixel| pixel == WHITE);
            let is_broken = bar(30)? != bar(image.pixels.len() / image.width - 1)?;
            ([is_broken, image.pixels.contains(&TEAR)] == [is_expected; 2]).then_some(())
        });
    };
    sees_tear(false);
    let _compositor = server.claim_to_composite();
    sees_tear(true);
    // It might step aside for a window that fills the monitor.
    window.resize(1600, 1000);
    sees_tear(false);
}

#[test]
#[ignore = "needs Xvfb"]
fn opengl_es_draws_the_same_picture() {
    let server = Server::xvfb();
    let picture = |desktop_version| {
        let variables = [("MESA_GL_VERSION_OVERRIDE", desktop_version)];
        let arguments = "--frames 1 --size 640x360 --screenshot first.png --json";
        Program::start_with(&server, arguments, variables).finish().json();
        Image::open(&server.path("first.png"))
    };
    assert!(picture("3.3") == picture("2.1"));
}

/// The left edge and the rows of the screens in the top row of `compare`, at its default size.
const SCREEN_LEFTS: [usize; 2] = [25, 337];
const SCREEN_ROWS: Range<usize> = 68..174;
const BEAM_ROWS: usize = 2;

/// A mark covers the rows on both sides of its tear.
fn tear_rows(image: &Image, pane: usize) -> Vec<usize> {
    let is_marked = |y: usize| image.row(y)[SCREEN_LEFTS[pane]] == TEAR;
    SCREEN_ROWS.filter(|&y| is_marked(y) && !is_marked(y + 1)).collect()
}

#[test]
#[ignore = "needs Xvfb"]
fn compare_tears_where_the_simulator_does_and_never_under_vsync() {
    let server = Server::xvfb();
    let _program = Program::start(&server, "compare --refresh 100 --hz 75 --load 3 --speed 0.001");
    let window = XWindow::find(&server);

    let model = Model {
        load: Load::steady(Duration::from_millis(3)),
        ..Model::new(Rate::from_hz(100.0).unwrap())
    };
    let mut simulation =
        Simulation::new(Settings::new(Mode::Limiter, Rate::from_hz(75.0).unwrap()), model);
    let frames: Vec<_> = (0..400).map(|_| simulation.frame().shown).collect();
    let mut refresh = simulation.machine().refresh_at_or_before(Timestamp::ZERO + secs(4.0));

    // The first step finishes the scan that is under way.
    let mut image =
        eventually("a frame", || Some(window.image()).filter(|it| it.pixels.contains(&SKY)));
    let (period, mut tears) = (model.refresh.period(), 0);
    for _ in 0..8 {
        window.press(&server, "period");
        pause(0.2);
        image =
            eventually("the next refresh", || Some(window.image()).filter(|next| *next != image));

        let row_of =
            |at: Timestamp| at.since(refresh).div_duration_f64(period) * SCREEN_ROWS.len() as f64;
        let during = frames
            .iter()
            .filter(|it| it.tear.is_some() && refresh < it.at && it.at < refresh + period);
        let expected =
            Vec::from_iter(during.map(|it| SCREEN_ROWS.start + row_of(it.at).round() as usize));
        assert_eq!(tear_rows(&image, 1), expected);
        // Between the marks at its sides.
        let tower = |pane: usize, y: usize| {
            let row = &image.row(y)[SCREEN_LEFTS[pane] + 16..][..250];
            (row.iter().position(|&it| it == BACKDROP), row.iter().rposition(|&it| it == BACKDROP))
        };
        for y in expected
            .into_iter()
            .filter(|&y| y > SCREEN_ROWS.start && y < SCREEN_ROWS.end - BEAM_ROWS)
        {
            assert_ne!(tower(1, y), tower(1, y - 1), "the tower breaks at the tear");
            tears += 1;
        }
        assert!(tear_rows(&image, 0).is_empty() && tower(0, SCREEN_ROWS.start).0.is_some());
        assert!(
            (SCREEN_ROWS.start..SCREEN_ROWS.end - BEAM_ROWS)
                .all(|y| tower(0, y) == tower(0, SCREEN_ROWS.start))
        );
        refresh = refresh + period;
    }
    assert!(tears >= 4);
}
