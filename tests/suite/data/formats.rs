//! What the readers make of files as people save them.

use libtest_mimic::Trial;
use loopc::{Program, testing};

use super::fixture;

pub fn trials() -> Vec<Trial> {
    trials![
        tables_are_read_as_people_save_them,
        faults_in_tables_are_named_with_their_line,
        what_could_be_read_in_two_ways_is_refused,
        each_type_and_rank_takes_its_own_values,
        floats_are_rounded_once,
        npy_is_read_in_every_version_and_order,
        faults_in_npy_are_named,
        pgm_is_read_in_both_depths,
    ]
}

/// A program that prints the array that it reads from standard input.
struct Reader(Program);

impl Reader {
    fn of(ty: &str) -> Reader {
        let source = format!("fn main(a: {ty}) {{ print(\"{{}}\", a); }}");
        Reader(testing::compile("read.loop", source.as_bytes(), "-O0").unwrap())
    }

    /// The rows between slashes, or else the line and the message.
    fn read(&self, file: impl AsRef<[u8]>) -> String {
        let ran = self.0.run(&["-"], file.as_ref());
        if ran.status == 0 {
            return String::from_utf8(ran.output).unwrap().replace('\n', " / ");
        }
        assert_eq!((ran.status, &ran.output[..]), (65, &[][..]), "{}", ran.errors);
        ran.errors.strip_prefix("standard input:").unwrap().replace(" error: ", "|").trim_end().to_owned()
    }

    #[track_caller]
    fn gives(&self, cases: &[(&str, &str)]) {
        for (file, expected) in cases {
            let found = self.read(file);
            let is_message = expected.contains('|');
            assert!(if is_message { found.starts_with(expected) } else { found == *expected }, "{file:?}\n{found}");
        }
    }
}

fn tables_are_read_as_people_save_them() {
    let (reader, expected) = (Reader::of("[n, m]f64"), "1.5 -2.0 / 30.0 0.25");
    for file in [
        "1.5,-2\n30,0.25\n",
        "1.5,-2\r30,0.25",
        "\u{feff}x,y\r\n1.5,-2\r\n30,0.25\r\n\u{1a}",
        "1.5,-2\r\r\n30,0.25\r\r\n",
        "\"x, in m\",\"say \"\"y\"\"\"\n\"1.5\",\"-2\"\n\" 30 \" , \"0.25\"\n",
        "Results of 2024\n\n1.5,-2\n30,0.25\n",
        "Year,2024\nExported,2024-01-02\n,\nx,y\nm,kg\n1.5,-2\n,\n30,0.25\n,\n\n",
        "Results, final\n1.5, -2,\n30,\t0.25,\n",
        "\"first\nsecond\",y\n1.5,-2\n30,0.25\n",
        "x;y\n1,5;-2\n30;0,25\n",
        "sep=;\n1.5;-2\n30;.25\n",
        "x\ty\n1,5\t\u{2212}2\n+30\t2,5E-1\n",
        "\"1,5\",-2\n30,\"0,25\"\n",
        "# x y\n1.500000000000000000e+00 -2.000000000000000000e+00\n# more\n3.0e+01 2.5e-01\n",
        "Report 2024\ntime value\n   1.5    -2  \n  30. \t 0.25\n \n",
        "1.5|-2\n30|0.25\n",
    ] {
        assert_eq!(reader.read(file), expected, "{file:?}");
    }
    let units = || "\u{feff}Größe\ty\r\n1.5\t-2\r\n30\t0.25\r\n".encode_utf16();
    assert_eq!(reader.read(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
    assert_eq!(reader.read(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), expected);
    assert_eq!(reader.read(b"Gr\xF6\xDFe;y\n1,5;-2\n30;0,25\n"), expected);
    assert_eq!(reader.read("NaN,-inf\nInfinity,-0\n"), "nan -inf / inf -0.0");
    assert_eq!(reader.read("1,2\n".repeat(40_000)), ["1.0 2.0"; 40_000].join(" / "));
}

fn faults_in_tables_are_named_with_their_line() {
    Reader::of("[n, m]f64").gives(&[
        ("1,2,3\n4,,6\n", "2:|cell 2 is empty; write nan for a missing value"),
        ("1,,3\n4,5,6\n", "1:|cell 2 is empty"),
        ("1\t2\t3\r\n\r\n4\t\t6\r\n", "3:|cell 2 is empty"),
        ("1,2,3\n4,5,\n", "2:|cell 3 is empty"),
        ("1,2,\n4,5,6\n", "1:|cell 3 is empty"),
        ("a,b,c\n1,2,\n4,5,\n", "2:|cell 3 is empty"),
        (",0,1\n0,1.5,2.5\n", "1:|cell 1 is empty"),
        ("1\n\"\"\n3\n", "2:|cell 1 is empty"),
        ("x y\n1 2\n3 4 5\n", "3:|this row has 3 cells, but line 2 has 2"),
        ("1,2,3\n4,5", "2:|this row has 2 cells, but line 1 has 3; the file may be cut off"),
        ("1,2\n3,4e", "2:|cell 2, \"4e\", is not a number; the file may be cut off"),
        ("1,2\n3,\"4", "2:|cell 2, \"\"4\", lacks its closing quote; the file may be cut off"),
        ("1,NA\n3,4\n", "1:|cell 2, \"NA\", is not a number; if this line is a title or a header, start it with #"),
        ("x,y\nNA,NA\n3,4\n", "2:|cell 1, \"NA\", is not a number"),
        ("x,y\nfoo,bar\n1,z\n3,4\n", "3:|cell 2, \"z\", is not a number"),
        ("5%\n6\n", "1:|cell 1, \"5%\", is not a number"),
        ("1 2 and so on and on\n3 4\n", "1:|cell 3, \"and\", is not a number"),
        ("1,2\n#DIV/0!,4\n", "2:|cell 1, \"#DIV/0!\", is not a number"),
        ("Staff 2024\nname,age\nAl,31\nBo,45\n", "3:|cell 1, \"Al\", is not a number"),
        ("1,2\nTotal,3\n", "2:|cell 1, \"Total\", is not a number"),
        ("1;2\n1.234,5;3\n", "2:|cell 1, \"1.234,5\", is not a number (write it without thousands separators)"),
        ("1,2\n\u{1b}[2J,3\n", "2:|cell 1, \"\\x1B[2J\", is not a number"),
        ("1,2\n3,\0\0", "2:|this is not a text table: it holds a zero byte"),
        ("x,y\n", "|the table has no rows of numbers"),
        ("\n# nothing\n", "|the table has no rows"),
        ("", "|the file is empty"),
        ("PK\u{3}\u{4}", "|this is a zip archive"),
    ]);
}

fn what_could_be_read_in_two_ways_is_refused() {
    Reader::of("[n, m]f64").gives(&[
        ("1;2\n1,234;5,678\n", "2:|the comma in \"1,234\" may be decimal or may group thousands"),
        ("1,2340;5,678\n", "1.234 5.678"),
        ("1.234;12\n", "1:|the point in \"1.234\" may be decimal or may group thousands"),
        ("1.234,12\n", "1.234 12.0"),
        ("0.5;1\n2,5;3\n", "2:|cell 1, \"2,5\", and \"0.5\" on line 1 mix decimal commas and points"),
        ("1,5 2,5\n", "1:|cell 1, \"1,5\", may have a decimal comma or be two cells"),
        ("1\n2,5\n", "2:|cell 1, \"2,5\", may have a decimal comma or be two cells"),
        ("price\n1,5\n2,25\n", "2:|\"1,5\" may have a decimal comma; put the line `sep=;` at the top"),
        ("1,5\n2,05\n", "1:|\"1,5\" may have a decimal comma"),
        ("1,5, 2,5\n", "1:|\"1,5, 2,5\" may have a decimal comma"),
        ("sep=;\nprice\n1,5\n2,25\n", "1.5 / 2.25"),
        ("sep=,\nprice\n1,5\n2,25\n", "1.0 5.0 / 2.0 25.0"),
        ("year,month\n2024,01\n", "2024.0 1.0"),
        ("x,y\n1,5,2,5\n", "1:|the header names 2 columns, but line 2 has 4 cells"),
        ("0,1,2\n0.5,1.5,2.5\n", "1:|this row may only number the columns"),
        ("0,1,2\n3,4,5\n", "0.0 1.0 2.0 / 3.0 4.0 5.0"),
    ]);
    Reader::of("[n]f64").gives(&[("1,5\n2,5\n", "1:|\"1,5\" may have a decimal comma"), ("1, 5", "1.0 5.0")]);
}

fn each_type_and_rank_takes_its_own_values() {
    Reader::of("[n]i8").gives(&[
        ("-128\n127\n", "-128 127"),
        ("3.0,-0,1.200000000000000000e+01,1e2", "3 0 12 100"),
        ("1\n128\n", "2:|cell 1, \"128\", is out of range, and `a` is [n]i8"),
        ("1 2.5\n", "1:|cell 2, \"2.5\", is not an integer, and `a` is [n]i8"),
        ("nan\n1\n", "1:|cell 1, \"nan\", is not an integer"),
        ("1,2\n3,4\n", "|the file holds [2, 2] numbers, but `a` is [n]i8"),
    ]);
    Reader::of("[n]u64").gives(&[
        ("18446744073709551615 9007199254740993 1e19", "18446744073709551615 9007199254740993 10000000000000000000"),
        ("18446744073709551616", "1:|cell 1, \"18446744073709551616\", is out of range"),
        ("-1", "1:|cell 1, \"-1\", is out of range"),
    ]);
    Reader::of("[n]bool").gives(&[
        ("ok\nTRUE\nfalse\n1\n0\n", "true false true false"),
        ("1\nyes\n", "2:|cell 1, \"yes\", is not true, false, 1 or 0"),
        ("2", "1:|cell 1, \"2\", is out of range"),
    ]);
    Reader::of("[n, n + 1]u8").gives(&[
        ("1 2", "1 2"),
        ("1 2\n3 4", "|the file's shape is [2, 2], but `a` is [n, n + 1]u8, which here is [2, 3]"),
    ]);
}

fn floats_are_rounded_once() {
    Reader::of("[n]f64").gives(&[
        ("9007199254740993 9007199254740993.000000000000000000001", "9007199254740992.0 9007199254740994.0"),
        ("1e23 2.2250738585072011e-308 5e-324 2e-324", "1e+23 2.225073858507201e-308 5e-324 0.0"),
        ("1.7976931348623158e308 0e99999999999999999999", "1.7976931348623157e+308 0.0"),
        ("1.7976931348623159e308", "1:|cell 1, \"1.7976931348623159e308\", is out of range"),
    ]);
    // By way of an f64 the first would round down to 1.
    Reader::of("[n]f32").gives(&[
        ("1,00000005960464477539062500001;16777217", "1.0000001 16777216.0"),
        ("1e39", "1:|cell 1, \"1e39\", is out of range"),
    ]);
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
        ("P5\r\n1 1\r\n255\r\na", "|more bytes follow the [1, 1]u8 that the header announces"),
        ("P5 2 1 65535\nabcd", "|the file holds [1, 2]u16, but `a` is [h, w]u8"),
        ("P5 2 1", "|the file is cut off in its header"),
        ("P5 2 x 255 ab", "|the PGM header is damaged"),
    ]);
    Reader::of("[h, w]u16").gives(&[("P5 2 1 1023\n\u{1}\u{2}\u{3}\u{4}", "258 772")]);
}
