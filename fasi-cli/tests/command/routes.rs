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

#[test]
fn the_output_says_what_was_read_and_which_method_answered() {
    let folder = Folder::with(&[LINKS]);
    for (flags, method) in [("", "dijkstra"), (" --preset multipliers", "hopfield")] {
        let arguments = format!("route links.csv --from A --to C{flags}");
        let found = folder.json(&arguments);
        assert!(found["method"] == method && found["routes"][0]["method"] == method, "{found}");
        assert_eq!(found["routes"][0]["cost"], 2.5);
        let output = folder.fasi(&arguments);
        assert!(String::from_utf8(output.stdout).unwrap().contains(method));
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(notes.contains("5 nodes and 4 two-way links; the cost is `delay`"), "{notes}");
    }
}

#[test]
fn flags_settle_the_ends_and_the_header() {
    let numbered = ("numbered.txt", "0 1 2 6\n1 1 3 9\n2 2 3 1\n");
    let folder = Folder::with(&[numbered, ("towns.csv", "Paris,Lyon\nLeeds,York\nYork,Hull\n")]);
    folder.fails("route numbered.txt --from 1 --to 3", 2, "--ends 2,3");
    assert_eq!(folder.json("route numbered.txt --from 1 --to 3 --ends 2,3")["routes"][0]["cost"], 7.0);
    folder.fails("route towns.csv --all-pairs", 2, "--header-line");
    for (line, pairs) in [("1", 6), ("none", 20)] {
        let found = folder.json(&format!("route towns.csv --all-pairs --header-line {line}"));
        assert_eq!(found["routes"].as_array().unwrap().len(), pairs);
    }
}

#[test]
fn a_device_takes_a_small_network_and_dijkstra_takes_what_it_cannot() {
    let chain: String = (0..300).map(|node| format!("{node},{}\n", node + 1)).collect();
    let folder = crate::devices::with_stand_in();
    let far_apart = "from,to,cost\n0,1,1\n1,2,1\n0,2,1000\n2,3,1e50\n";
    for (text, platform, method) in [
        ("from,to\n0,1\n1,2\n", "cuda", "hopfield"),
        (far_apart, "cuda", "dijkstra"),
        (&format!("from,to\n{chain}"), "cpu", "dijkstra"),
    ] {
        std::fs::write(folder.path().join("links.csv"), text).unwrap();
        let found = folder.json("route links.csv --from 0 --to 2 --platform cuda");
        let route = &found["routes"][0];
        assert!(found["platform"] == platform && route["method"] == method && route["cost"] == 2.0, "{found}");
    }
}
