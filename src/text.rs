//! Text from a file stays text. The program compiles this file too, so that it need not be public.

/// Whether a character could drive a terminal, or reorder or hide the text around it.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Makes text from a file safe to show, by spelling out each [active](is_active) character.
pub fn plain(text: &str) -> String {
    let spelt = |it: char| if is_active(it) { it.escape_default().to_string() } else { it.into() };
    text.chars().map(spelt).collect()
}
