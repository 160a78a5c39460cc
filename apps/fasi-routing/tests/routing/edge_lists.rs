use crate::reading::{drawn, parse, refusal};
use fasi_routing::{Cost, Header, Reader, TableOptions};

fn read_with(options: TableOptions, text: &str) -> String {
    drawn(&Reader::default().table(options).parse("file", text).unwrap())
}

#[test]
fn the_ends_are_found_by_their_names_or_their_cells() {
    for (text, expected) in [
        ("link_id,from_node_id,to_node_id\n1,7,8\n2,8,9\n", "7-8 8-9"),
        ("No,A,B,minutes\n1,7,8,3\n2,8,9,4\n3,9,7,1\n", "7-8 8-9 9-7"),
        ("to,from\n7,8\n8,9\n", "8-7 9-8"),
        ("source,from,to\nsurvey,p,q\nmap,q,r\n", "p-q q-r"),
        ("km,start_station,end_station\n3,p,q\n4,q,r\n", "p-q q-r"),
        ("Road,Town,Neighbour,km\nA1,p,q,3\nB2,q,r,4\n", "p-q q-r"),
        ("Town,Neighbour,cost,lanes1,lanes2\np,q,3,1,2\nq,r,4,2,1\n", "p-q q-r"),
        ("p binds q\nq binds r\n", "p-q q-r"),
        ("1 p q\n2 q r\n3 r p\n", "p-q q-r r-p"),
        ("1 2 2\n2 3 2\n3 4 3\n", "1-2 2-3 3-4"),
    ] {
        let network = Reader::default().cost(Cost::Hops).parse("file", text).unwrap();
        assert_eq!(drawn(&network), expected, "{text}");
    }
}

#[test]
fn numbered_links_between_numbered_nodes_need_their_ends_named() {
    let rows = "0,1,2,6\n1,1,3,4\n2,2,3,5\n";
    for text in [format!("Strecke,Ort,Ziel,cost\n{rows}"), rows.to_owned()] {
        assert!(refusal(&text).contains("--ends 2,3"), "{}", refusal(&text));
        let network = Reader::default().ends("2", "3").parse("file", &text).unwrap();
        assert_eq!((drawn(&network).as_str(), network.links()[0].cost), ("1-2 1-3 2-3", 6.0));
    }
    assert!(refusal("to,minutes,oneway\np,1.5,yes\nq,2,no\n").contains("--ends"));
    assert!(Reader::default().ends("2", "2").parse("file", rows).is_err());
}

#[test]
fn a_header_of_words_is_no_link() {
    let towns = "Leeds,York\nYork,Hull\n";
    for header in ["Town 1,Town 2", "Station A,Station B", "departure_from,departure_to", "TOWN,NEIGHBOUR"] {
        assert_eq!(drawn(&parse(&format!("{header}\n{towns}"))), "Leeds-York York-Hull", "{header}");
    }
    assert_eq!(drawn(&parse("Origen,Destino\np,q\nq,r\n")), "p-q q-r");
    assert_eq!(drawn(&parse("Router A,Router B\nRouter C,Router D\n")), "Router A-Router B Router C-Router D");

    let unclear = format!("Paris,Lyon\n{towns}");
    assert!(refusal(&unclear).contains("--header-line 1 or --header-line none"));
    assert_eq!(read_with(TableOptions::default().header_line(Header::Line(1)), &unclear), "Leeds-York York-Hull");
    assert!(read_with(TableOptions::default().header_line(Header::Absent), &unclear).starts_with("Paris-Lyon"));
}

#[test]
fn a_size_line_is_no_link() {
    for size in ["3 2", "3\n2", "3", "3 3 2"] {
        let network = parse(&format!("{size}\n1 2 5\n2 3 7\n"));
        assert!(drawn(&network) == "1-2 2-3" && network.warnings()[0].contains("size"), "{size}");
    }
    assert_eq!(parse("4 5\n0 1\n1 2\n2 3\n3 0\n0 2\n").links().len(), 5);

    let unclear = "3 2\n1 2\n1 3\n";
    assert!(refusal(unclear).contains("--keep-lines 1 or --skip-lines 1"));
    assert_eq!(read_with(TableOptions::default().skip_lines(1..=1), unclear), "1-2 1-3");
    assert_eq!(read_with(TableOptions::default().keep_lines(1..=1), unclear), "3-2 1-2 1-3");
}

#[test]
fn a_workbook_holds_an_edge_list() {
    let network = Reader::default().read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/routing/roads.xlsx")).unwrap();
    assert_eq!((drawn(&network).as_str(), network.links()[0].cost), ("a>7 7-c", 1.5));
}
