//! Choosing the columns of a table.

use libtest_mimic::Trial;

use super::reader::Reader;

pub fn trials() -> Vec<Trial> {
    trials![
        columns_are_chosen_by_name_or_number,
        other_columns_may_hold_any_text,
        the_message_names_the_column_and_shows_a_choice,
        a_bad_choice_is_refused,
        a_choice_loses_and_invents_no_row,
    ]
}

const PETS: &str = "age,name,legs,mass\n3,Rex,4,20\n5,Tweety,2,1\n";

fn columns_are_chosen_by_name_or_number() {
    Reader::of("[n, m]i64").chooses(&[
        (PETS, "age,mass", "3 20 / 5 1"),
        (PETS, "mass, 1", "20 3 / 1 5"),
        (PETS, "1,3-4", "3 4 20 / 5 2 1"),
        (PETS, "3-", "4 20 / 2 1"),
        (PETS, "legs", "4 / 2"),
        ("3,4,Rex\n5,2,Tweety\n", "1-2", "3 4 / 5 2"),
        ("Rex,1,2\nTweety,3,4\n", "2-3", "1 2 / 3 4"),
        ("\"a,b\",c d,e:f,\"\"\"g\"\"\",Größe\n1,2,3,4,5\n", "Größe,\"\"\"g\"\"\",e:f,c d,\"a,b\"", "5 4 3 2 1"),
        ("x,2020,2021\n1,2,3\n", "\"2021\",x", "3 1"),
        ("0,1\n5.0,6.0\n", "\"1\"", "6"),
        ("# made today\n# x y\n1 2\n", "y", "2"),
        ("#,x\n1,2\n", "x", "2"),
        (",x,y\n7,1,2\n", "1,y", "7 2"),
        ("\"x\" \"s\" \"y\"\n\"1\" 5 \"a b\" 6\n", "y,2", "6 5"),
        ("x\ty\nrow\t5\t6\n", "x", "5"),
    ]);
    Reader::of("[n]f64").chooses(&[
        (PETS, "mass", "20.0 1.0"),
        ("1,5\n2,6\n", "2", "5.0 6.0"),
        (PETS, "3-4", "|the chosen columns hold [2, 2] numbers, but `a` is [n]f64"),
    ]);
}

fn other_columns_may_hold_any_text() {
    Reader::of("[n]f64").chooses(&[
        ("s,x\r\n\"a,\"\"b\"\"\r\n\r\n# c\r\n3,4\",1\r\n\"\",2", "x", "1.0 2.0"),
        ("x,s,t\n1,,NA\n2,#N/A,\n", "x", "1.0 2.0"),
        ("1,\n2,a note\n", "1", "1.0 2.0"),
        ("x,title,kinds\n1,Up; or down,a|b\n2,5\" disk,c\n", "x", "1.0 2.0"),
        ("name\tx\n\"Al\" Bo, Jr.\t1,5\nCy\t2\n", "x", "1.5 2.0"),
        ("day;price;x\n1.2.2024;1.234,50;0,5\n", "x", "0.5"),
        ("colour,x\n#ff0000,1\n# a note\n#00FF00,2\n", "x", "1.0 2.0"),
        ("id,x\n7,1\n#8,9\n#N/A,2\n", "x", "1.0 2.0"),
        ("name x\nAl 1\nBo 2\n", "x", "1.0 2.0"),
    ]);
}

fn the_message_names_the_column_and_shows_a_choice() {
    let reader = Reader::of("[n, m]f64");
    for (file, message) in [
        (
            PETS,
            "2:|\"Rex\" in column 2 (\"name\") is not a number; to read only columns of numbers, write -:age,legs,mass or -:1,3-4",
        ),
        ("3,4,Rex\n", "1:|\"Rex\" in column 3 is not a number; to read only columns of numbers, write -:1-2"),
        (
            ",day,a b\n0,2024-01-02,5\n",
            "2:|\"2024-01-02\" in column 2 (\"day\") is not a number; to read only columns of numbers, write -:3",
        ),
    ] {
        assert_eq!(reader.read(file), message);
    }
}

fn a_bad_choice_is_refused() {
    Reader::of("[n, m]i64").chooses(&[
        (PETS, "Age", "|no column is named \"Age\"; the header has \"age\", \"name\", \"legs\", \"mass\""),
        (PETS, "name", "2:|\"Rex\" in column 2 (\"name\") is not a number"),
        (PETS, "3-5", "|cannot choose 3-5: the columns are 1 to 4"),
        (PETS, "5-", "|cannot choose 5-: the columns are 1 to 4"),
        (PETS, "0", "|cannot choose 0: the columns are 1 to 4"),
        (PETS, "4-3", "|cannot choose 4-3: a range goes upwards"),
        (PETS, "1,age", "|column 1 (\"age\") is chosen twice"),
        (PETS, "", "|a column's name or number is missing"),
        (PETS, "1,,3", "|a column's name or number is missing"),
        ("x,y,x\n1,2,3\n", "x", "|columns 1 and 3 are both named \"x\"; choose by number"),
        ("1,2\n", "x", "|no header names a column \"x\"; choose by number, from 1 to 2"),
        ("P2 1 1 9 1", "1", "|columns can be chosen only from a text table"),
    ]);
}

fn a_choice_loses_and_invents_no_row() {
    const HEADER_OR_ROW: &str = "1:|this line may be a header or a row";
    Reader::of("[n, m]f64").chooses(&[
        ("country,2020,2021\nChad,5,6\n", "2-3", HEADER_OR_ROW),
        ("x,10,20\n1,5,6\n", "2-3", HEADER_OR_ROW),
        (",1,2\n7,5,6\n", "2-3", HEADER_OR_ROW),
        ("# country,2020,2021\nChad,5,6\n", "2-3", "5.0 6.0"),
        ("Al,1990\nBo,1985\n", "2", "1990.0 / 1985.0"),
        ("0,1\n5,Al\n", "1", "1:|this row may only number the columns"),
        ("Al,NA\nBo,5\n", "2", "1:|\"NA\" in column 2 is not a number"),
        ("Al,,\nBo,5,6\n", "2", "1:|the cell in column 2 is empty"),
        (
            "s,x\nAl,1\n#Bo,2\n",
            "x",
            "3:|this line may be a comment or a row; delete it, or put \"#Bo\" in double quotes",
        ),
        ("s,x\n# of pets,2\nAl,1\n", "x", "2:|this line may be a comment or a row"),
        ("x,s\n1,Al\n2,Bo, Jr.\n", "x", "3:|this row has 3 cells, but line 1 has 2"),
        ("x,s\n1,Al\n2\n", "x", "3:|this row has 1 cell"),
        ("x,s\n1,\"Al\n2,Bo\n", "x", "2:|\"\"Al\" in column 2 (\"s\") lacks its closing quote"),
        ("x,s\n1,\"a\nb\"\n,c\n", "x", "4:|the cell in column 1 (\"x\") is empty"),
    ]);
}
