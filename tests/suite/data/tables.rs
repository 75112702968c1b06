//! What the reader makes of text tables as people save them.

use libtest_mimic::Trial;
use loopc::testing;

use super::reader::Reader;

pub fn trials() -> Vec<Trial> {
    trials![
        tables_are_read_as_people_save_them,
        an_index_is_left_out,
        no_row_is_lost,
        faults_in_tables_are_named_with_their_line,
        what_could_be_read_in_two_ways_is_refused,
        written_tables_read_back_whole,
        each_type_and_rank_takes_its_own_values,
        floats_are_rounded_once,
    ]
}

const CLEAN: &str = "1.5 -2.0 / 30.0 0.25";

fn tables_are_read_as_people_save_them() {
    let reader = Reader::of("[n, m]f64");
    for file in [
        "1.5,-2\n30,0.25\n",
        "1.5,-2\r30,0.25",
        "\u{feff}x,y\r\n1.5,-2\r\n30,0.25\r\n\u{1a}",
        "1.5,-2\r\r\n30,0.25\r\r\n",
        "\"x, in m\",\"say \"\"y\"\"\"\n\"1.5\",\"-2\"\n\" 30 \" , \"0.25\"\n",
        "x,2d_area\n1.5,-2\n30,0.25\n",
        "1st,y\n1.5,-2\n30,0.25\n",
        "値1,値2\n1.5,-2\n30,0.25\n",
        "Results of 2024\n\n1.5,-2\n30,0.25\n",
        "Results,\nof May,\n,\nx,y\n\n1.5,-2\n\n30,0.25\n\n",
        "Results, final\n1.5, -2,\n30,\t0.25,\n",
        "\"first\n1,2\n\n# second\",y\n1.5,-2\n30,0.25\n",
        "x;y\n1,5;-2\n30;0,25\n",
        "x, m;y, m\n1,5;-2\n30;0,25\n",
        "sep=;\n1.5;-2\n30;.25\n",
        "x\ty\n1,5\t\u{2212}2\n+30\t2,5E-1\n",
        "\"1,5\",-2\n30,\"0,25\"\n",
        "# x y\n1.500000000000000000e+00 -2.000000000000000000e+00\n# more\n3.0e+01 2.5e-01\n",
        "########\n#ID,Y\n1.5,-2\n#7,8\n30,0.25\n",
        "Report\ntime value\n   1.5    -2  \n  30. \t 0.25\n \n",
        "time (s) way (m)\n1.5 -2\n30 0.25\n",
        "1.5|-2\n30|0.25\n",
    ] {
        assert_eq!(reader.read(file), CLEAN, "{file:?}");
    }
    assert_eq!(reader.read(b"Gr\xF6\xDFe;y\n1,5;-2\n30;0,25\n"), CLEAN);
    assert_eq!(reader.read("Body weight, kg\r\r\n1\r\r\n# note\r\r\n2\r\r\n\r\r\n"), "1.0 / 2.0");
    assert_eq!(reader.read("NaN,-inf\nInfinity,-0\n"), "nan -inf / inf -0.0");
    assert_eq!(reader.read("1,2\n".repeat(40_000)), ["1.0 2.0"; 40_000].join(" / "));
}

fn an_index_is_left_out() {
    Reader::of("[n, m]f64").gives(&[
        (",x,y\n0,1.5,-2.0\n1,30.0,0.25\n", CLEAN),
        (",0,1\n0,1.5,-2.0\n1,30.0,0.25\n", CLEAN),
        ("\t0\t1\n2024-01-01\t1.5\t-2.0\n2024-01-02\t30.0\t0.25\n", CLEAN),
        (",,x,y\na,1,1.5,-2.0\na,2,30.0,0.25\n", CLEAN),
        ("\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",30,0.25\n", CLEAN),
        ("\"\";\"x\";\"y\"\n\"1\";1,5;-2\n\"2\";30;0,25\n", CLEAN),
        ("\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 30 0.25\n", CLEAN),
        ("\"x\"\t\"y\"\n\"Mazda RX4\"\t1.5\t-2\n\"Fiat 128\"\t30\t0.25\n", CLEAN),
        (
            "x y\n1 1.5 -2\n2 30 0.25\n",
            "1:|this line has one cell fewer than the rows; if they start with an index, write -:2-3",
        ),
        (",0,1\n5,1.5,2.5\n", "1:|the cell in column 1 is empty"),
    ]);
    Reader::of("[n]i64").gives(&[(",0\n0,5\n1,6\n", "5 6"), ("\"x\"\n\"1\" 5\n\"2\" 6\n", "5 6")]);
}

fn no_row_is_lost() {
    Reader::of("[n, m]f64").gives(&[
        ("weight\n<LOD\nmissing\n1.5\n", "2:|\"<LOD\" in column 1 (\"weight\") is not a number"),
        ("Body weight\nmissing\n1.5\n", "2:|\"missing\" in column 1 (\"Body weight\") is not a number"),
        ("<LOD\n1.5\n", "1:|\"<LOD\" in column 1 is not a number"),
        ("x,y\nm,kg\n1,2\n", "2:|\"m\" in column 1 (\"x\") is not a number; if this line is a title, a header or a note, start it with \"# \""),
        ("x,y\nmissing\n1,2\n", "2:|this row has 1 cell, but line 1 has 2"),
        ("t (s) d (m)\nnone none\n1 2\n", "2:|\"none\" in column 1 is not a number"),
        ("1,2\n,\n3,4\n", "2:|all cells of this row are empty; delete it if it is no row, or write nan"),
        ("x,y\n,\n3,4\n", "2:|all cells of this row are empty"),
        (",\n3,4\n", "1:|all cells of this row are empty"),
        ("1\t2\n3\t4\n\t\n", "3:|all cells of this row are empty"),
        ("1\n\"\"\n3\n", "2:|the cell in column 1 is empty"),
        ("1\n\n3\n", "2:|this blank line may be an empty cell; delete it, or write nan"),
        ("x\n\n3\n", "2:|this blank line may be an empty cell"),
        ("1\n#####\n3\n", "2:|\"#####\" in column 1 is not a number"),
        ("#####\n3\n", "1:|\"#####\" in column 1 is not a number"),
        ("1 2\n##### 4\n", "2:|\"#####\" in column 1 is not a number"),
        ("1,2\n##,##\n", "2:|\"##\" in column 1 is not a number"),
        ("1,2\n#DIV/0!,4\n", "2:|\"#DIV/0!\" in column 1 is not a number"),
        ("1\n#VALUE!\n", "2:|\"#VALUE!\" in column 1 is not a number"),
        ("1,NA\n3,4\n", "1:|\"NA\" in column 2 is not a number; if this line is a title"),
        ("NA,NA\n3,4\n", "1:|\"NA\" in column 1 is not a number"),
        ("5%\n6\n", "1:|\"5%\" in column 1 is not a number"),
        ("€5\n6\n", "1:|\"\\xE2\\x82\\xAC5\" in column 1 is not a number"),
        ("1 2 and so on\n3 4\n", "1:|this row has 5 cells, but line 2 has 2"),
    ]);
}

fn faults_in_tables_are_named_with_their_line() {
    let reader = Reader::of("[n, m]f64");
    reader.gives(&[
        ("1,2,3\n4,,6\n", "2:|the cell in column 2 is empty; write nan for a missing value"),
        ("1,,3\n4,5,6\n", "1:|the cell in column 2 is empty"),
        ("1\t2\t3\r\n\r\n4\t\t6\r\n", "3:|the cell in column 2 is empty"),
        ("1,2,3\n4,5,\n", "2:|the cell in column 3 is empty"),
        ("1,2,\n4,5,6\n", "1:|the cell in column 3 is empty"),
        ("a,b,c\n1,2,\n4,5,\n", "2:|the cell in column 3 (\"c\") is empty"),
        ("x y\n1 2\n3 4 5\n", "3:|this row has 3 cells, but line 1 has 2"),
        ("Year,2024\nx,y,z\n1,2,3\n", "1:|\"Year\" in column 1 is not a number"),
        ("1,2,3\n4,5", "2:|this row has 2 cells, but line 1 has 3; the file may be cut off"),
        ("1,2\n3,4e", "2:|\"4e\" in column 2 is not a number; the file may be cut off"),
        ("1,2\n3,\"4", "2:|\"\"4\" in column 2 lacks its closing quote; the file may be cut off"),
        ("\"a\nb\",c\n1,2\nTotal,3\n", "4:|\"Total\" in column 1 (\"a\\x0Ab\") is not a number; correct it"),
        ("1;2\n1.234,5;3\n", "2:|\"1.234,5\" in column 1 is not a number; write it without thousands separators"),
        ("1,2\n\u{1b}[2J,3\n", "2:|\"\\x1B[2J\" in column 1 is not a number"),
        ("1,2\n3,\0\0", "2:|this is not a text table in UTF-8: it holds a zero byte"),
        ("x,y\n", "1:|the table has no rows of numbers"),
        ("price\n$5\n$6\n", "2:|the table has no rows of numbers; this line is \"$5\""),
        ("\n# nothing\n", "|the table has no rows"),
        ("", "|the file is empty"),
        ("PK\u{3}\u{4}", "|this is a zip archive"),
    ]);
    let utf16: Vec<u8> = "\u{feff}1\t2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(reader.read(utf16).ends_with("as UTF-16 and binary files do; save it as UTF-8"));
}

fn what_could_be_read_in_two_ways_is_refused() {
    const NUMBERED: &str = "1:|this row may only number the columns, as pandas does";
    Reader::of("[n, m]f64").gives(&[
        ("1;2\n1,234;5,678\n", "2:|the comma in \"1,234\" may be decimal or may group thousands"),
        ("1,2340;5,678\n", "1.234 5.678"),
        ("1.234;12\n", "1:|the point in \"1.234\" may be decimal or may group thousands"),
        ("1.234,12\n", "1.234 12.0"),
        ("0.5;1\n2,5;3\n", "2:|\"2,5\" in column 1 and \"0.5\" on line 1 mix decimal commas and points"),
        ("1,5 2,5\n", "1:|\"1,5\" in column 1 may have a decimal comma or be two cells"),
        ("1\n2,5\n", "2:|\"2,5\" in column 1 may have a decimal comma or be two cells"),
        ("price\n1,5\n2,25\n", "2:|\"1,5\" may have a decimal comma; put the line `sep=;` at the top"),
        ("1,5\n2,05\n", "1:|\"1,5\" may have a decimal comma"),
        ("1,5, 2,5\n", "1:|\"1,5, 2,5\" may have a decimal comma"),
        ("sep=;\nprice\n1,5\n2,25\n", "1.5 / 2.25"),
        ("sep=,\n1,5\n2,05\n", "1.0 5.0 / 2.0 5.0"),
        ("year,month\n2024,01\n", "2024.0 1.0"),
        ("x,y\n1,5,2,5\n", "1:|the header names 2 columns, but line 2 has 4 cells"),
        ("tags,x\n1;2;3,5\n", "2:|\"1;2;3\" in column 1 (\"tags\") is not a number"),
        ("0,1,2\n0.5,1.5,2.5\n", NUMBERED),
        ("0,1\n1.5,2.0\n", NUMBERED),
        ("0,1\n1,2\n3,1e-05\n", NUMBERED),
        ("0\n1.5\n2.5\n", NUMBERED),
        ("0\ninf\n", NUMBERED),
        ("# 0,1\n1.5,2.0\n", "1.5 2.0"),
        ("0.0,1\n1.5,2.0\n", "0.0 1.0 / 1.5 2.0"),
        ("x,y\n0,1\n1.5,2.0\n", "0.0 1.0 / 1.5 2.0"),
        ("0,1,2\n3,4,5\n", "0.0 1.0 2.0 / 3.0 4.0 5.0"),
    ]);
    Reader::of("[n, m]bool").gives(&[("0,1\nTrue,False\n", NUMBERED)]);
    Reader::of("[n]f64").gives(&[("1,5\n2,5\n", "1:|\"1,5\" may have a decimal comma"), ("1, 5", "1.0 5.0")]);
}

/// The cells are spelled out, so that a change of the writer cannot hide that its older files no longer read back.
fn written_tables_read_back_whole() {
    let integers: &[&str] = &["0 1 2 3 4 5", "0 1 0 1 0 1", "1 5 2 25 100 105"];
    let floats: &[&str] =
        &["0.0 1.0 2.0 0.5 1.5 2.5", "nan inf -inf -0.0 1e+23 1e-30", "1.234 5.678 1.234 5.678 9.125 1.375"];
    let kinds = [
        ("u8", integers),
        ("i64", integers),
        ("i32", &["0 -1 2020 2021 -2147483648 7"]),
        ("f32", floats),
        ("f64", floats),
        ("bool", &["false true true false true true"]),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (ty, lists) in kinds {
        for (sizes, widths) in [("[n]", &[1][..]), ("[n, m]", &[1, 2, 3, 6])] {
            let copy = if sizes == "[n]" { "b[i] = a[i];" } else { "for j in 0..m { b[i, j] = a[i, j]; }" };
            let source = format!("fn main(a: {sizes}{ty}, b: mut {sizes}{ty}) {{ for i in 0..n {{ {copy} }} }}");
            let program = testing::compile("copy.loop", source.as_bytes(), "-O0").unwrap();
            for (extension, separator) in [("csv", ","), ("tsv", "\t"), ("txt", " ")] {
                let path = folder.path().join(format!("a.{extension}")).display().to_string();
                for (list, &width) in lists.iter().flat_map(|list| widths.iter().map(move |width| (list, width))) {
                    let cells: Vec<&str> = list.split(' ').collect();
                    for cells in [&cells[..width], &cells] {
                        let text: String = cells.chunks(width).map(|row| row.join(separator) + "\n").collect();
                        let ran = program.run(&["-", &path], text.as_bytes());
                        assert_eq!(ran.status, 0, "{sizes}{ty} {text:?}: {}", ran.errors);
                        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
                    }
                }
            }
        }
    }
}

fn each_type_and_rank_takes_its_own_values() {
    Reader::of("[n]i8").gives(&[
        ("-128\n127\n", "-128 127"),
        ("3.0,-0,1.200000000000000000e+01,1e2", "3 0 12 100"),
        ("1\n128\n", "2:|\"128\" in column 1 is out of range, and `a` is [n]i8"),
        ("1 2.5\n", "1:|\"2.5\" in column 2 is not an integer, and `a` is [n]i8"),
        ("nan\n1\n", "1:|\"nan\" in column 1 is not an integer"),
        ("1,2\n3,4\n", "|the file holds [2, 2] numbers, but `a` is [n]i8; to read only a column of numbers, write -:1"),
    ]);
    Reader::of("[n]u64").gives(&[
        ("18446744073709551615 9007199254740993 1e19", "18446744073709551615 9007199254740993 10000000000000000000"),
        ("18446744073709551616", "1:|\"18446744073709551616\" in column 1 is out of range"),
        ("-1", "1:|\"-1\" in column 1 is out of range"),
    ]);
    Reader::of("[n]bool").gives(&[
        ("ok\nTRUE\nfalse\n1\n0\n", "true false true false"),
        ("1\nyes\n", "2:|\"yes\" in column 1 is not true, false, 1 or 0"),
        ("2", "1:|\"2\" in column 1 is out of range"),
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
        ("1.7976931348623159e308", "1:|\"1.7976931348623159e308\" in column 1 is out of range"),
    ]);
    // By way of an f64 the first would round down to 1.
    Reader::of("[n]f32").gives(&[
        ("1,00000005960464477539062500001;16777217", "1.0000001 16777216.0"),
        ("1e39", "1:|\"1e39\" in column 1 is out of range"),
    ]);
}
