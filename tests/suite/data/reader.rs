//! A program that prints the array that it reads from standard input.

use loopc::{Program, testing};

pub struct Reader(Program);

impl Reader {
    pub fn of(ty: &str) -> Reader {
        Reader::running(ty, "print(\"{}\", a);")
    }

    pub fn running(ty: &str, body: &str) -> Reader {
        let source = format!("fn main(a: {ty}) {{ {body} }}");
        Reader(testing::compile("read.loop", source.as_bytes(), "-O0").unwrap())
    }

    /// The rows between slashes, or else the line and the message, with a `|` before the message.
    pub fn read(&self, file: impl AsRef<[u8]>) -> String {
        self.read_as("-", file.as_ref())
    }

    fn read_as(&self, name: &str, file: &[u8]) -> String {
        let ran = self.0.run(&[name], file);
        if ran.status == 0 {
            return String::from_utf8(ran.output).unwrap().replace('\n', " / ");
        }
        assert!(ran.output.is_empty() && (ran.status == 65 || (ran.status == 2 && name != "-")), "{ran:?}");
        ran.errors.strip_prefix("standard input:").unwrap().replace(" error: ", "|").trim_end().to_owned()
    }

    /// Of a message, the start is enough.
    #[track_caller]
    fn check(&self, name: &str, file: &str, expected: &str) {
        let found = self.read_as(name, file.as_bytes());
        let agrees = if expected.contains('|') { found.starts_with(expected) } else { found == expected };
        assert!(agrees, "{name} {file:?}\n{found}");
    }

    #[track_caller]
    pub fn gives(&self, cases: &[(&str, &str)]) {
        for (file, expected) in cases {
            self.check("-", file, expected);
        }
    }

    /// Each case is a file, a choice of columns and the result.
    #[track_caller]
    pub fn chooses(&self, cases: &[(&str, &str, &str)]) {
        for (file, choice, expected) in cases {
            self.check(&format!("-:{choice}"), file, expected);
        }
    }
}
