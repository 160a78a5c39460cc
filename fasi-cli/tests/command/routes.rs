use crate::folder::Folder;
use serde_json::json;

const LINKS: (&str, &str) = ("links.csv", "source,target,delay\nA,B,1\nB,C,1.5\nA,C,5\nD,E,1\n");

#[test]
fn a_route_follows_changes_to_its_links() {
    let folder = Folder::with(&[LINKS]);
    for (flags, path, cost) in [
        ("", json!(["C", "B", "A"]), json!(2.5)),
        (" --cost hops", json!(["C", "A"]), json!(1.0)),
        (" --fail A B", json!(["C", "A"]), json!(5.0)),
        (" --link-cost A C 2", json!(["C", "A"]), json!(2.0)),
        (" --directed", json!(null), json!(null)),
    ] {
        let route = &folder.json(&format!("route links.csv --from C --to A{flags}"))["routes"][0];
        assert_eq!((&route["path"], &route["cost"], &route["from"]), (&path, &cost, &json!("C")), "{flags}");
    }
}

#[test]
fn all_pairs_make_a_table_and_a_picture() {
    let folder = Folder::with(&[LINKS]);
    let table = String::from_utf8(folder.fasi("route links.csv --all-pairs --plot links.svg").stdout).unwrap();
    assert_eq!((table.lines().count(), table.matches("unreachable").count()), (21, 12));
    assert!(table.contains("cost (delay)") && table.contains("A > B > C"), "{table}");
    assert!(folder.read("links.svg").contains("5 nodes; 4 links"));
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with(&[LINKS]);
    folder.fails("route links.csv --from A --to Z", 2, "no node `Z`");
    folder.fails("route links.csv --all-pairs --cost km", 2, "no latitude");
    folder.fails("route links.csv --all-pairs --cost speed", 2, "`delay`");
    folder.fails("route links.csv --all-pairs --fail A D", 2, "no link leads");
    folder.fails("route links.csv --all-pairs --link-cost A B -1", 2, "from 0");
}
