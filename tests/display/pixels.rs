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
const NAVY: Rgb = [0x14, 0x34, 0x7a];
const SCREEN: Rgb = [0x23, 0x2a, 0x3a];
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
        let run = format!("--mode limiter --hz {hz} --duration {duration} --size 800x400 --no-hud");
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
    let _program = Program::start(&server, "--mode limiter --hz 1 --size 300x200 --no-hud");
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
    sees("the HUD", &|image| image.row(14)[14] == PANEL);
    window.press(&server, "h");
    sees("the help and the HUD", &|image| [14, 240].map(|y| image.row(y)[10]) == [PANEL; 2]);
    window.press(&server, "h Tab p");
    sees("no HUD", &|image| !image.pixels.contains(&PANEL));
    sees("a still picture", &|image| {
        pause(0.2);
        *image == window.image()
    });
    window.press(&server, "s s s");
    sees("the grid", &|image| {
        image.pixels.contains(&WHITE)
            && image.row(160).iter().filter(|&&pixel| pixel == NAVY).count() > 400
    });
    window.press(&server, "s");
    sees("the colour alone", &|image| image.pixels.iter().all(|&pixel| is_clear_colour(pixel)));
}

#[test]
#[ignore = "needs Xvfb"]
fn opengl_es_draws_the_same_picture() {
    let server = Server::xvfb();
    let picture = |desktop_version| {
        let variables = [("MESA_GL_VERSION_OVERRIDE", desktop_version)];
        let arguments = "--frames 1 --scene ring --size 640x360 --screenshot first.png --json";
        Program::start_with(&server, arguments, variables).finish().json();
        Image::open(&server.path("first.png"))
    };
    assert!(picture("3.3") == picture("2.1"));
}

/// The rows that one of the panes scans out, and those of them that are marked as tears.
fn tear_rows(image: &Image, pane: usize) -> (std::ops::Range<usize>, Vec<usize>) {
    // The screens of the default size span 12 to 469, and the bar starts far from their right.
    let column: Vec<Rgb> = image.column(460).collect();
    let on_screen = |pixel: &Rgb| [SCREEN, TEAR].contains(pixel);
    let top = (40 + 105 * pane..).find(|&y| on_screen(&column[y])).unwrap();
    let rows = top..top + column[top..].iter().take_while(|pixel| on_screen(pixel)).count();
    (rows.clone(), rows.filter(|&y| column[y] == TEAR).collect())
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

    let (mut image, mut tears) = (window.image(), 0);
    for _ in 0..8 {
        window.press(&server, "period");
        let strip = |image: &Image| image.row(80).to_vec();
        image = eventually("the next refresh", || {
            Some(window.image()).filter(|next| strip(next) != strip(&image))
        });
        refresh = refresh + model.refresh.period();

        let (rows, found) = tear_rows(&image, 1);
        let during = frames
            .iter()
            .filter(|shown| refresh < shown.at && shown.at < refresh + model.refresh.period());
        let expected: Vec<_> = during
            .filter_map(|shown| {
                Some(rows.start + (shown.tear? * rows.len() as f64).round() as usize)
            })
            .collect();
        assert_eq!(found, expected);
        let bar = |y: usize| image.row(y)[..460].iter().position(|&pixel| pixel == WHITE);
        for y in found {
            assert!(
                y == rows.start || y + 1 == rows.end || bar(y + 1) > bar(y - 1),
                "the bar breaks at the tear"
            );
            tears += 1;
        }
        let (rows, found) = tear_rows(&image, 0);
        assert!(found.is_empty() && rows.clone().all(|y| bar(y) == bar(rows.start)));
    }
    assert!(tears >= 4);
}
