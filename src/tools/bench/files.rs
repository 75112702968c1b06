//! The data files of a program whose `main` has arrays. A benchmark leaves the user's files alone: what the program
//! writes goes to the scratch folder, and is compared like its output.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::tolerance::{Binary, Tolerance};
use crate::base::semantics::{MainParam, Scalar};
use crate::ir::interpret::assign_arguments;

#[derive(Default)]
pub struct DataFiles {
    /// What each run gets.
    pub arguments: Vec<OsString>,
    pub reads_standard_input: bool,
    /// The name of each array that is written, its element, and where.
    written: Vec<(String, Scalar, PathBuf)>,
}

impl DataFiles {
    /// Arguments that do not suit `main` stay as they are, for the program to refuse.
    pub fn new(params: &[MainParam], arguments: &[OsString], folder: &Path) -> DataFiles {
        let texts: Vec<String> = arguments.iter().map(|argument| argument.to_string_lossy().into()).collect();
        let given = assign_arguments(params, &texts).unwrap_or_default();
        let mut files = DataFiles { arguments: arguments.to_vec(), ..DataFiles::default() };
        for (param, text) in params.iter().zip(given) {
            let (Some(array), Some(text)) = (&param.array, text) else { continue };
            files.reads_standard_input |= !array.mutable && (text == "-" || text.starts_with("-:"));
            let Some(extension) = Path::new(text).extension().filter(|_| array.mutable) else { continue };
            let path = folder.join(format!("array-{}", files.written.len())).with_extension(extension);
            // The text is the end of an argument, which may start with `--name=`.
            let end = |text: &str| text.as_bytes().as_ptr_range().end;
            let at = texts.iter().position(|whole| end(whole) == end(text)).expect("an argument holds the text");
            files.arguments[at] = texts[at][..texts[at].len() - text.len()].into();
            files.arguments[at].push(&path);
            files.written.push((param.name.to_string(), array.element, path));
        }
        files
    }

    /// Keeps what the first run wrote, which is nothing unless it `succeeded`.
    pub fn keep_as_expected(&self, succeeded: bool) -> Result<(), String> {
        if !succeeded && !self.written.is_empty() {
            return Err("the program's status is not 0, so it wrote no files to compare".into());
        }
        self.written.iter().try_for_each(|(.., path)| fs::rename(path, expected(path))).map_err(unreadable)
    }

    /// The name of an array that the last run wrote differently.
    pub fn first_difference(&self, tolerance: Option<Tolerance>) -> Result<Option<&str>, String> {
        for (name, element, path) in &self.written {
            let are_close = || tolerance.map_or(Ok(false), |tolerance| are_close(path, *element, tolerance));
            if !have_same_bytes(path, &expected(path)).map_err(unreadable)? && !are_close().map_err(unreadable)? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}

fn expected(path: &Path) -> PathBuf {
    path.with_extension("expected")
}

fn unreadable(error: io::Error) -> String {
    format!("cannot compare the files that the program wrote: {error}")
}

fn are_close(path: &Path, element: Scalar, tolerance: Tolerance) -> io::Result<bool> {
    let (one, other) = (fs::read(expected(path))?, fs::read(path)?);
    Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("npy") => tolerance.admits_cells(&one, &other, element, Binary::Npy),
        Some("pgm") => tolerance.admits_cells(&one, &other, element, Binary::Pgm),
        _ => tolerance.admits_text(&one, &other),
    })
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) = (BufReader::new(File::open(one)?), BufReader::new(File::open(other)?));
    loop {
        let (these, those) = (one.fill_buf()?, other.fill_buf()?);
        let length = these.len().min(those.len());
        if length == 0 || these[..length] != those[..length] {
            return Ok(these == those);
        }
        one.consume(length);
        other.consume(length);
    }
}

#[test]
fn outputs_go_to_the_scratch_folder_and_are_compared() {
    let source = b"fn main(a: [n]u8, k: i64, b: mut [n]u8, c: mut [k]u8) {}";
    let params = crate::front::check::check_source(source).unwrap().main_params;
    let folder = tempfile::tempdir().unwrap();
    let files = DataFiles::new(&params, &["-", "3", "--c", "-", "--b=mine.npy"].map(Into::into), folder.path());
    let path = folder.path().join("array-0.npy");
    assert_eq!(files.arguments, ["-", "3", "--c", "-", &format!("--b={}", path.display())]);
    assert!(files.reads_standard_input);
    let bytes = vec![7; 20_000];
    fs::write(&path, &bytes).unwrap();
    files.keep_as_expected(true).unwrap();
    for (ending, difference) in [(&[7][..], None), (&[8], Some("b")), (&[], Some("b")), (&[7, 7], Some("b"))] {
        fs::write(&path, [&bytes[1..], ending].concat()).unwrap();
        assert_eq!(files.first_difference(None), Ok(difference));
    }
}
