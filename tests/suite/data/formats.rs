//! What the readers make of `.npy` files and images.

use libtest_mimic::Trial;

use super::fixture;
use super::reader::Reader;

pub fn trials() -> Vec<Trial> {
    trials![
        npy_is_read_in_every_version_and_order,
        faults_in_npy_are_named,
        pgm_is_read_in_both_depths,
        plain_pgm_is_read
    ]
}

fn npy_is_read_in_every_version_and_order() {
    let reader = Reader::of("[n, m]f64");
    for name in ["halves", "halves_version_2", "halves_version_3", "halves_big_endian_fortran"] {
        assert_eq!(reader.read(fixture(name)), "0.0 0.5 1.0 / 1.5 2.0 2.5", "{name}");
    }
    assert_eq!(reader.read(fixture("no_rows")), "");
    let counted: Vec<String> = (0..120).map(|k| k.to_string()).collect();
    assert_eq!(Reader::of("[2, 3, 4, 5]i16").read(fixture("count_fortran")).replace(" /", ""), counted.join(" "));
    assert_eq!(Reader::of("[n]bool").read(fixture("flags")), "true false true");
    let mut mask = fixture("flags");
    mask.splice(mask.len() - 3.., [255, 0, 2]);
    let count = "var h: [2]i64; for i in 0..n { h[a[i] as i64] += 1; } print(\"{}\", h);";
    assert_eq!(Reader::running("[n]bool", count).read(mask), "1 2");
}

fn faults_in_npy_are_named() {
    let (reader, whole) = (Reader::of("[n, m]f64"), fixture("halves"));
    let edited = |old: &str, new: &str| {
        let at = whole.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        [&whole[..at], new.as_bytes(), &whole[at + new.len()..]].concat()
    };
    for (file, message) in [
        (edited("<f8", "<f4"), "the file holds [2, 3]f32, but `a` is [n, m]f64"),
        (edited("<f8", "<c8"), "the file holds [2, 3]complex64, but `a` is [n, m]f64"),
        (edited("(2, 3)", "(6,)  "), "the file holds [6]f64, but `a` is [n, m]f64"),
        (fixture("records"), "the file holds records with named fields, but `a` is [n, m]f64"),
        (edited("(2, 3)", "(2,-3)"), "the .npy header is damaged"),
        (edited("NUMPY", "NUMPY\u{4}"), "the .npy format version is 4; 1 to 3 can be read"),
        (
            edited("(2, 3)", "(4000000000, 4000000000)}"),
            "the header's shape [4000000000, 4000000000] is too large for any array",
        ),
        (whole[..100].to_vec(), "the file is cut off in its header"),
        (whole[..170].to_vec(), "the file is cut off: [2, 3]f64 takes 48 bytes, but only 42 follow the header"),
        (whole.repeat(2), "more bytes follow the [2, 3]f64 that the header announces"),
    ] {
        assert_eq!(reader.read(file), format!("|{message}"));
    }
}

fn pgm_is_read_in_both_depths() {
    Reader::of("[h, w]u8").gives(&[
        ("P5\n# Created by GIMP\n3 2\n255\n\n #abc", "10 32 35 / 97 98 99"),
        ("P5 1 2 99 ab", "97 / 98"),
        ("P5 1 2 97 ab", "|the pixel [1, 0] is 98, above the header's maximum of 97"),
        ("P5 2 2 255\nabc", "|the file is cut off: [2, 2]u8 takes 4 bytes, but only 3 follow the header"),
        ("P5\r\n1 1\r\n255\r\na", "|the line feed after the header may end it or be the first pixel"),
        ("P5 1 1 255 \n", "10"),
        ("P5\n2 1\n255\nab\n", "97 98"),
        ("P5\n2 1\n255\n\nbP5\n1 1\n255\nc", "10 98"),
        ("P5\nx\n", "2:|the table has no rows of numbers"),
        ("P5 2 1 65535\nabcd", "|the file holds [1, 2]u16, but `a` is [h, w]u8"),
        ("P5 2 1", "|the file is cut off in its header"),
        ("P5 2 x 255 ab", "|the PGM header is damaged"),
    ]);
    Reader::of("[h, w]u16").gives(&[("P5 2 1 1023\n\u{1}\u{2}\u{3}\u{4}", "258 772")]);
}

fn plain_pgm_is_read() {
    let reader = Reader::of("[h, w]u8");
    reader.gives(&[
        ("P2\r\n# a comment\r\n3 2\r\n15\r\n0  7 15\r\n# another\r\n1 2\r\n3", "0 7 15 / 1 2 3"),
        ("P2 P3\n1 2\n", "1 2"),
        ("P2 2 1 9 1 10", "|the pixel [0, 1] is 10, above the header's maximum of 9"),
        ("P2 2 1 255 1 256", "|the pixel [0, 1] is 256, above"),
        ("P2 2 1 9 1 2.5\n", "|the pixel [0, 1], \"2.5\", is not a number from 0 to 9"),
        ("P2 2 2 9 1 2 3\n", "|the file is cut off: [2, 2] takes 4 pixels, but only 3 follow the header"),
        ("P2 2000000 2000000 9 1\n", "|the file is cut off"),
        ("P2 1 1 9 1 2\n", "|more pixels follow the [1, 1] that the header announces"),
    ]);
    assert_eq!(reader.read(format!("P2 1 40000 9\n{}", "7\n".repeat(40_000))), ["7"; 40_000].join(" / "));
    Reader::of("[h, w]u16").gives(&[("P2 2 1 65535 258 65535\n", "258 65535")]);
}
