//! What a key or a click asks for. Every view goes by this one table, so their keys agree.

use steadyframe::Mode;
use winit::keyboard::Key::{self, Character, Named};
use winit::keyboard::NamedKey;

use crate::steps::Direction::{self, Down, Up};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Mode(Mode),
    Target(Direction),
    Load(Direction),
    Speed(Direction),
    Refresh(Direction),
    Hitch,
    NextScene,
    Compare,
    Pause,
    Step,
    Fullscreen,
    Hud,
    Help,
    /// Out of whatever is open, or else out of the program.
    Back,
}

/// Each with the text of its key cap, and its keys.
const KEYS: &[(Action, &str, &[Key<&str>])] = &[
    (Action::Mode(Mode::Auto), "1", &[Character("1")]),
    (Action::Mode(Mode::Vsync), "2", &[Character("2")]),
    (Action::Mode(Mode::Limiter), "3", &[Character("3")]),
    (Action::Mode(Mode::Uncapped), "4", &[Character("4")]),
    (Action::Target(Up), "↑", &[Named(NamedKey::ArrowUp)]),
    (Action::Target(Down), "↓", &[Named(NamedKey::ArrowDown)]),
    (Action::Load(Up), "→", &[Named(NamedKey::ArrowRight)]),
    (Action::Load(Down), "←", &[Named(NamedKey::ArrowLeft)]),
    (Action::Speed(Up), "+", &[Character("+"), Character("=")]),
    (Action::Speed(Down), "–", &[Character("-")]),
    (Action::Refresh(Up), "R", &[Character("r")]),
    (Action::Refresh(Down), "E", &[Character("e")]),
    (Action::Hitch, "X", &[Character("x")]),
    (Action::NextScene, "S", &[Character("s")]),
    (Action::Compare, "C", &[Character("c")]),
    (Action::Pause, "Space", &[Named(NamedKey::Space), Character("p")]),
    (Action::Step, ".", &[Character(".")]),
    (Action::Fullscreen, "F", &[Character("f"), Named(NamedKey::F11)]),
    (Action::Hud, "Tab", &[Named(NamedKey::Tab)]),
    (Action::Help, "H", &[Character("h"), Character("?"), Named(NamedKey::F1)]),
    (Action::Back, "Esc", &[Named(NamedKey::Escape)]),
];

impl Action {
    pub const TARGET: &[Self] = &[Self::Target(Down), Self::Target(Up)];
    pub const LOAD: &[Self] = &[Self::Load(Down), Self::Load(Up)];
    pub const SPEED: &[Self] = &[Self::Speed(Down), Self::Speed(Up)];
    pub const REFRESH: &[Self] = &[Self::Refresh(Down), Self::Refresh(Up)];

    pub fn of(key: &Key) -> Option<Self> {
        let lower_case = key.to_text().unwrap_or_default().to_lowercase();
        let key = if let Character(_) = key { Character(&*lower_case) } else { key.as_ref() };
        KEYS.iter().find(|(.., keys)| keys.contains(&key)).map(|it| it.0)
    }

    pub fn key_cap(self) -> &'static str {
        KEYS.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    /// A held key may step through values, but must not make anything flash.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Target(_) | Self::Load(_) | Self::Step)
    }
}
