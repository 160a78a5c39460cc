//! Tables that may hold no numbers, and lists that people type.

use crate::options;
use fasi_table::{Content, Error, Table};

fn links(text: &str) -> Result<String, Error> {
    let table = Table::of_words(&Content::of_text("t", text)?, &options(), |lines| lines[0][0] == "from")?;
    Ok((0..table.rows()).map(|row| format!("{}{} ", table.text(row, 0), table.text(row, 1))).collect())
}

#[test]
fn text_around_words_is_skipped() {
    for text in [
        "A B\nB C\n",
        "from;to\nA;B\nB;C\n",
        "The roads of a town\nfrom,to\nA,B\nB,C\nEnd\n",
        "Some roads\n\nfrom to\nA B\nB C\n",
        "Roads,,\nMade by,Ann,\n,,\nfrom,to,km\nA,B,1\nB,C,2\nTotal,,3\n",
        "Made by,Ann\nYear,2024\nfrom,to,km\n,,km\nA,B,1\nB,C,2\n",
        "# from to\nA B\nB C\n",
        "from,to,km\n,,-\nA,B,1\nB,C,2\n",
        "from to when\nA B \"[1, 2]\"\nB C \"[3, 4]\"\n",
        "A B 1,5\nB C 2,5\n",
    ] {
        assert_eq!(links(text).unwrap_or_else(|error| error.to_string()), "AB BC ", "{text:?}");
    }
    assert_eq!(links("from,to\n#a,b\nb,#c\n").unwrap(), "#ab b#c ");
    assert_eq!(links("from,to\nA,B\n\",C\n\",D\n").unwrap(), "AB AC AD ");
}

#[test]
fn words_of_another_width_are_refused() {
    for (text, cause) in [
        ("A,B\nB,C,1\nC,D,2\n", "t:1: `A,B` has 2 cells"),
        ("from,to\nA,B\nB,C\nC,D,E\n", "t:4: `C,D,E` has 3 cells"),
        ("from,to\nA,B\nB,C\n\nfrom,to\nC,D\nD,E\n", "2 blocks"),
    ] {
        let message = links(text).unwrap_or_else(|error| error.to_string());
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

#[test]
fn a_list_has_short_rows_and_any_names() {
    let content = Content::of_text("t", "name,low,high,scale\na,0,1\nb,1,2,log\ntotal,1,4\n").unwrap();
    let table = Table::of_list(&content, &options()).unwrap();
    assert_eq!(table.numbers(2).unwrap().values, [1.0, 2.0, 4.0]);
    assert_eq!(table.text(1, 3), "log");
    let summed = Content::of_text("t", "name,low,high\na,0,1\nb,1,2\nTotal,1,3\n").unwrap();
    assert!(Table::of_list(&summed, &options()).unwrap_err().to_string().contains("--skip-lines 4"));
}

#[test]
fn a_list_under_a_known_header_keeps_its_rows_of_words() {
    let read = |text: &str| {
        let content = Content::of_text("t", text).unwrap();
        Table::of_list_under(&content, &options(), |names| names.contains(&"values")).map(Result::unwrap)
    };
    for text in [
        "name,low,values,start\nwood,,oak|ash,m\ngap,0.5,,1\nply,1,3|5,3\ncoat,,a|b|c,b\n",
        "name,low,values,start\nwood,,oak|ash\ngap,0.5\nply,,3|5\ncoat,,a|b|c,b\n",
        "Shelves, second try\n\nname;low;values\nwood;;oak|ash\ngap;0,5;\nply;;1,5|2,5\ncoat;;a|b|c\n",
        "name,values\nwood,oak|ash\ngap,1|2\nply,3|5\ncoat,a|b\n",
        "# name values\nwood oak|ash\ngap 1|2\nply 3|5\ncoat a|b\n",
    ] {
        let table = read(text).unwrap();
        let names: Vec<&str> = (0..table.rows()).map(|row| table.text(row, 0)).collect();
        assert_eq!(names, ["wood", "gap", "ply", "coat"], "{text}");
    }
    let mixed = read("name,values,start\nwood,oak|ash,ash\ncoat,a|b,b\nply,3|5,5\n").unwrap();
    assert_eq!(mixed.numbers_in(2, 2..3).unwrap().values, [5.0]);
    assert!(read("name,low,high\nx,0,1\n").is_none());
}
