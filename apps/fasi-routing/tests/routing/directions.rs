use crate::reading::{drawn, in_every_format, links, parse, refusal};
use fasi_routing::Reader;

#[test]
fn a_column_or_an_attribute_states_the_direction() {
    for (name, values, expected) in [
        ("oneway", ["yes", "no", "-1"], "a>b b-c d>c"),
        ("One_Way", ["TRUE", "", "1.0"], "a>b b-c c>d"),
        ("is_directed", ["0", "1", "0"], "a-b b>c c-d"),
        ("bidirectional", ["x", "", "y"], "a-b b>c c-d"),
        ("direction", ["forward", "both", "backward"], "a>b b-c d>c"),
        ("dir", ["1", "0", "-1"], "a>b b-c d>c"),
        ("Type", ["Directed", "Undirected", "Directed"], "a>b b-c c>d"),
        ("traffic", ["two-way", "one way", "<-"], "a-b b>c d>c"),
        ("sidewalk", ["both", "none", "both"], "a-b b-c c-d"),
    ] {
        for text in in_every_format(&[(name, values)], false) {
            assert_eq!(drawn(&parse(&text)), expected, "{text}");
            assert_eq!(parse(&text).cost(), &fasi_routing::Cost::Hops, "{text}");
        }
    }
}

#[test]
fn a_value_that_is_no_direction_is_an_error_that_the_reader_settles() {
    for text in in_every_format(&[("oneway", ["yes", "sometimes", "-1"])], false) {
        assert!(refusal(&text).contains("`sometimes` for its `oneway`"), "{text}");
        let read = |is_directed| drawn(&Reader::default().directed(is_directed).parse("file", &text).unwrap());
        assert_eq!([read(true), read(false)], ["a>b b>c d>c", "a-b b-c c-d"]);
    }
}

#[test]
fn comments_and_arrows_state_the_direction_of_a_list() {
    for above in ["# Directed graph: votes", "% asym unweighted", "# directed: true", "# All streets are one-way"] {
        assert_eq!(drawn(&parse(&format!("{above}\n7 8\n8 9\n"))), "7>8 8>9", "{above}");
    }
    for above in ["# Undirected graph", "% sym", "# directed=False", "# not directed", "# Films directed by women"] {
        assert_eq!(drawn(&parse(&format!("{above}\n7 8\n8 9\n"))), "7-8 8-9", "{above}");
    }
    assert!(refusal("# An undirected copy of a directed graph\n7 8\n8 9\n").contains("--directed or --undirected"));
    assert_eq!(drawn(&parse("a -> b 1\nb <- c 2\nc <-> d 3\n")), "a>b c>b c-d");
}

#[test]
fn formats_state_the_direction_in_their_own_way() {
    for (text, expected) in [
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", "2-1 3-2"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n2 1\n3 2\n", "2>1 3>2"),
        ("p edge 3 2\ne 1 2\ne 2 3\n", "1-2 2-3"),
        ("*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n", "1>2 2-3"),
    ] {
        assert_eq!(drawn(&parse(text)), expected);
    }
}

#[test]
fn yeds_arrows_are_directions_and_its_labels_are_costs() {
    let drawings = [("none", "none", 2), ("none", "standard", 3), ("delta", "none", 4), ("standard", "standard", 5)];
    let mut graphml = r#"<graphml xmlns:y="y"><graph edgedefault="directed"><node id="a"/><node id="b"/>"#.to_owned();
    let mut gml = "Creator \"yFiles\" graph [ directed 1 node [ id 1 ] node [ id 2 ]".to_owned();
    for (source, target, label) in drawings {
        graphml += &format!(
            r#"<edge source="a" target="b"><data key="d"><y:PolyLineEdge><y:Arrows source="{source}" target="{target}"/>
            <y:EdgeLabel>{label}<y:LabelModel/></y:EdgeLabel></y:PolyLineEdge></data></edge>"#
        );
        let arrows = [("source", source), ("target", target)].into_iter().filter(|(_, shape)| *shape != "none");
        let arrows: String = arrows.map(|(end, shape)| format!("{end}Arrow \"{shape}\" ")).collect();
        gml +=
            &format!("edge [ source 1 target 2 graphics [ width 9 {arrows}] LabelGraphics [ text \"{label}\" x 1 ] ]");
    }
    for text in [graphml + "</graph></graphml>", gml + "]"] {
        let expected = [(0, 1, 2.0, false), (0, 1, 3.0, true), (1, 0, 4.0, true), (0, 1, 5.0, false)];
        assert_eq!(links(&parse(&text)), expected, "{text}");
    }
}

#[test]
fn a_two_way_street_with_an_arc_for_each_direction_keeps_both_costs() {
    let text = "graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ]
        edge [ source 1 target 2 oneway 0 minutes 2 ] edge [ source 2 target 1 oneway 0 minutes 9 ]
        edge [ source 2 target 3 oneway 0 minutes 1 ] ]";
    assert_eq!(drawn(&parse(text)), "1>2 2>1 2-3");
}

#[test]
fn a_list_with_a_row_for_each_direction_is_not_taken_as_two_way() {
    assert_eq!(drawn(&parse("from,to,cost\na,b,1\nb,a,9\n")), "a>b b>a");
    assert_eq!(drawn(&parse("from,to,cost\na,b,1\nb,a,1\nb,c,2\n")), "a-b b-a b-c");
    assert!(refusal("from,to,cost\na,b,1\nb,a,9\nb,c,2\n").contains("file:2: the link from `a` to `b` is also listed"));
    let mirrored: String = (10..20).map(|node| format!("{node},0\n0,{node}\n")).collect();
    assert!(refusal(&format!("from,to\n{mirrored}10,11\n")).contains("listed one way only"));
}
