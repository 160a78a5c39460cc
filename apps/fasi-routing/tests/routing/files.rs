use crate::reading::{links, parse, refusal};
use fasi_cpu::Cpu;
use fasi_routing::checks::{all_pairs, assert_shortest};
use fasi_routing::{Cost, Preset, Reader, Router};
use std::path::Path;

const GML: &str = r#"# by hand
graph [ directed 1
  node [ id 1 label "K&#246;ln" ] node [ id 2 label "B" ] node [ id 3 label "B" ]
  edge [ source 1 target 2 weight 1.5e0 graphics [ weight 9 ] ]
  edge [ source 2 target 3 weight 2 ]
]"#;
const GRAPHML: &str = r#"<graphml><key id="d0" for="edge" attr.name="weight"><default>2</default></key>
<graph edgedefault="directed"><node id="1"/><node id="2"/><node id="3"/>
<edge source="1" target="2"><data key="d0">1.5</data></edge><edge source="2" target="3"/></graph></graphml>"#;
const MATRIX: &str = "%%MatrixMarket matrix coordinate real general\n% a note\n3 3 2\n1 2 1.5\n2 3 2\n";
const DIMACS: &str = "c a note\np sp 3 2\na 1 2 1.5\na 2 3 2\n";
const TNTP: &str = "<NUMBER OF NODES> 3\n<NUMBER OF LINKS> 2\n<END OF METADATA>\n\n\
    ~\tInit node\tTerm node\tCapacity (veh/h)\tLength (ft)\t;\n\t1\t2\t900\t1.5\t;\n\t2\t3\t700\t2;\n";
const PAJEK: &str = "*Vertices 3\n1 \"New York\" 0.1 0.2\n2 b\n*Arcs\n1 2 1.5 c Blue\n2 3 2\n";
const NATIVE: &str =
    "?SNDlib native format\nNODES (\n A ( 0 0 )\n B ( 0 1 )\n)\nLINKS (\n L1 ( A B ) 0 0 7.5 0 ( 40 300 )\n)";

#[test]
fn all_pairs_of_the_public_networks_are_shortest() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/networks");
    let Ok(files) = folder.read_dir() else { return eprintln!("skipped: there is no {}", folder.display()) };
    for (path, reader) in files.flat_map(|file| {
        [Reader::default(), Reader::default().cost(Cost::Hops)].map(|reader| (file.as_ref().unwrap().path(), reader))
    }) {
        let network = reader.read(path).unwrap();
        let queries = all_pairs(network.nodes().len());
        assert!(
            assert_shortest(&mut Router::new(network, Preset::Multipliers, &Cpu::default()).unwrap(), &queries).len()
                > 100
        );
    }
}

#[test]
fn every_format_gives_the_same_links() {
    for text in
        [GML, GRAPHML, MATRIX, DIMACS, TNTP, PAJEK, "Type,Source,Target,Weight\nDirected,a,b,1.5\nDirected,b,c,2"]
    {
        assert_eq!(links(&parse(text)), [(0, 1, 1.5, true), (1, 2, 2.0, true)], "{text}");
    }
    for text in ["a b 1.5\nb c 2", "von;nach;ms\r\n7;8;1,5\r\n8;9;2", "# links\n1,2,1.5\n2,3,2\n"] {
        assert_eq!(links(&parse(text)), [(0, 1, 1.5, false), (1, 2, 2.0, false)], "{text}");
    }
    for text in ["from,to\nNew York,b\nb,c", "a,b\nb,c", "u\tv\nv\tw\nu\tu"] {
        assert_eq!(links(&parse(text))[..2], [(0, 1, 1.0, false), (1, 2, 1.0, false)], "{text}");
    }
}

#[test]
fn sndlib_costs_its_routing_cost_or_else_kilometres() {
    assert_eq!(parse(NATIVE).links()[0].cost, 7.5);
    assert!((parse(&NATIVE.replace("7.5", "0.00")).links()[0].cost - 111.195).abs() < 1e-3);
    for (name, cost) in [("routingCost", 7.5), ("modulecost", 300.0)] {
        assert_eq!(
            Reader::default().cost(Cost::Attribute(name.to_owned())).parse("file", NATIVE).unwrap().links()[0].cost,
            cost
        );
    }
}

#[test]
fn nodes_go_by_id_or_label() {
    let network = parse(GML);
    assert_eq!(["1", "Köln", "köln", "3"].map(|name| network.node(name).unwrap()), [0, 0, 0, 2]);
    assert!(network.nodes().iter().map(|node| &node.name).eq(["Köln", "2", "3"]));
    assert!(network.node("B").unwrap_err().to_string().contains("ids `2`, `3`"));
    assert!(network.node("Bonn").unwrap_err().to_string().contains("no node `Bonn`"));
}

#[test]
fn a_fault_is_named() {
    let cases = [
        (GML.replace("weight 2", "weight -2"), "file:5: the link from `B` to `B` has the negative cost -2"),
        (GML.replace("weight 2", ""), "file:5: the link from `B` to `B` has no `weight`"),
        (GML.replace("id 3", "id 2"), "already a node"),
        (GRAPHML.replace(r#"target="3""#, r#"target="4""#), "file:3: this names the node `4`"),
        ("source,target,cost\na,b,1\nb,c,\n".to_owned(), "file:3: the link from `b` to `c` has no `cost`"),
        ("p sp 2000000000 0\n".to_owned(), "the limit is 1000000 nodes"),
        ("graph [ a [ ".repeat(100), "64 levels"),
        ("<graphml>".repeat(100_000), "64 levels"),
    ];
    for (text, cause) in cases {
        let error = Reader::default().parse("file", &text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for (text, start) in [(GML, GML.find('[').unwrap() + 1), (GRAPHML, 1), (NATIVE, 7)] {
        assert!((start..text.len()).all(|end| Reader::default().parse("file", &text[..end]).is_err()), "{text}");
    }
    for text in [MATRIX, DIMACS, TNTP] {
        let (all_but_a_link, _) = text.trim_end().rsplit_once('\n').unwrap();
        assert!(refusal(all_but_a_link).contains("announces 2 links"), "{text}");
    }
}

#[test]
fn pajek_has_labels_lists_and_matrices() {
    assert_eq!(parse(PAJEK).node("New York").unwrap(), 0);
    let mixed = "*Network n\n*Vertices 3\n*Edges\n1 2 4\n*Arcslist\n3 1 2\n*Partition p\n*Vertices 3\n1\n1\n2\n";
    assert_eq!(links(&parse(mixed)), [(0, 1, 4.0, false), (2, 0, 1.0, true), (2, 1, 1.0, true)]);
    assert_eq!(links(&parse("*vertices 2\n*matrix\n0 3\n5 0\n")), [(0, 1, 3.0, true), (1, 0, 5.0, true)]);
    assert_eq!(links(&parse("*vertices 3 1\n*matrix\n0 3\n")), [(0, 2, 3.0, false)]);
}

#[test]
fn no_route_passes_through_a_tntp_zone() {
    let text = "<FIRST THRU NODE> 2\n<NUMBER OF LINKS> 3\n2 1 9 1 ;\n1 3 9 1 ;\n2 3 9 5 ;\n";
    let network = parse(text);
    let queries = [["2", "3"], ["2", "1"], ["1", "3"]].map(|ends| ends.map(|id| network.node(id).unwrap()));
    let routes = Router::new(network, Preset::Auto, &Cpu::default()).unwrap().routes(&queries).unwrap();
    assert!(routes.iter().map(|route| route.cost().unwrap()).eq([5.0, 1.0, 1.0]));
    assert!(Router::new(parse(text), Preset::Multipliers, &Cpu::default()).is_err());
}

#[test]
fn a_title_above_a_header_is_skipped_with_a_warning() {
    let list = "from,to,km\na,b,3\nb,c,4\n";
    for title in [
        "My network\n",
        "My network,,\n",
        "\nRoads\n\n",
        "Roads,2024,draft\n",
        "Road network 2026,,\n,,\n",
        ",,\nRoads,,\nin km,,\n",
    ] {
        let network = parse(&format!("{title}{list}"));
        assert_eq!(links(&network), links(&parse(list)), "{title}");
        assert!(network.warnings()[0].contains("skipped"), "{title}: {:?}", network.warnings());
    }
}

#[test]
fn names_that_differ_by_a_slip_stay_apart_with_a_warning() {
    let with = |name: &str| parse(&format!("from,to,km\nNew York,Boston,3\n{name},Albany,4\n"));
    for name in ["NEW YORK", "New York.", "New  York", "Ｎew York"] {
        let network = with(name);
        assert_eq!(network.nodes().len(), 4, "{name}");
        assert!(network.warnings()[0].starts_with(&format!("file:3: `{name}` and `New York`")), "{name}");
    }
    let accents = parse("from,to\nKöln,Bonn\nKo\u{308}ln,Essen\n");
    assert_eq!((accents.nodes().len(), accents.node("Ko\u{308}ln").unwrap()), (3, 0));
    assert!(with("New York").warnings().is_empty() && with("Newark").warnings().is_empty());
}

#[test]
fn what_only_looks_like_an_edge_list_is_named() {
    for (text, cause) in [
        ("0 1 5\n1 0 2\n5 2 0\n", "adjacency matrix"),
        (",a,b,c\na,0,1,5\nb,1,0,2\nc,5,2,0\n", "adjacency matrix"),
        ("From/To,a,b,c\na,0,1,5\nb,1,0,2\nc,5,2,0\n", "adjacency matrix"),
        ("Node,1,2,3\n1,,4,9\n2,4,,3\n3,9,3,\n", "adjacency matrix"),
        ("# a\nb 1.5\nc 2\n# b\nc 1\n", "LGL"),
        ("# a\nb\nc\n# b\nc\n", "LGL"),
        (",a,b,c\na,1,1,5\nb,1,1,2\nc,5,2,1\n", "adjacency matrix"),
        ("inf 1 5\n1 inf 2\n5 2 inf\n", "adjacency matrix"),
        ("digraph G {\ngraph [rankdir=LR]\na -> b\nb -> c\n}\n", "DOT"),
        ("graph TD\nA --> B\nB --> C\n", "Mermaid"),
        ("{\"nodes\": [],\n\"links\": []}", "JSON"),
        ("DL n=3\nformat=edgelist1\ndata:\n1 2\n2 3\n", "DL"),
        ("1 Leeds\n2 York\n3 Hull\n#\n1 2\n2 3\n", "TGF"),
        ("nodedef>name VARCHAR\na\nb\nedgedef>node1 VARCHAR,node2 VARCHAR\na,b\n", "GDF"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
        ("3 2 1\n2 7\n1 7 3 9\n2 9\n", "METIS"),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", "KONECT"),
        ("NAME: t\nNODE_COORD_SECTION\n1 2 3\n2 3 1\n", "TSPLIB"),
        ("<gexf><graph/></gexf>", "GEXF"),
        ("<network><nodes/><links/></network>", "MATSim"),
        ("%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0\n", "Matrix Market"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "square"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
    for text in [
        "1 2 3\n2 3 5\n3 1 4\n",
        "source,a\nsource,target\na,target\n",
        "City A,City B\na,b\nb,c\nc,d\n",
        "# core\na b\nb c\n# access\nc d\n",
    ] {
        assert_eq!(parse(text).links().len(), 3, "{text}");
    }
}
