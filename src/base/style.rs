//! Colour for text on a terminal.

#[derive(Clone, Copy)]
pub enum Style {
    Bold,
    Faint,
    Red,
    Green,
    Yellow,
    Cyan,
}

/// Whether a piece of output is coloured.
#[derive(Clone, Copy)]
pub struct Colour(pub bool);

impl Colour {
    pub fn paint(self, style: Style, text: &str) -> String {
        let code = match style {
            Style::Bold => "1",
            Style::Faint => "2",
            Style::Red => "1;31",
            Style::Green => "32",
            Style::Yellow => "33",
            Style::Cyan => "36",
        };
        if self.0 { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

/// Users' text without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}
