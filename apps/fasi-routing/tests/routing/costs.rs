use crate::reading::{in_every_format, links, parse, refusal};
use fasi_routing::{Cost, Network, Reader};

type Attributes<'a> = &'a [(&'a str, [&'a str; 3])];

const SOME: [&str; 3] = ["4", "2.5", "7"];
const OTHERS: [&str; 3] = ["10", "30", "20"];

fn costs(network: &Network) -> Vec<f64> {
    network.links().iter().map(|link| link.cost).collect()
}

#[test]
fn the_number_that_the_links_carry_is_the_cost_even_beside_coordinates() {
    let cases: [Attributes; 9] = [
        &[("delay", SOME)],
        &[("length", SOME)],
        &[("minutes", OTHERS), ("Weight", SOME)],
        &[("link_id", OTHERS), ("key", ["0"; 3]), ("rtt", SOME)],
        &[("bandwidth", OTHERS), ("latency", SOME)],
        &[("cost", ["0"; 3]), ("fare", SOME)],
        &[("oneway", ["1", "0", "1"]), ("street", ["5th Avenue", "A1", "12"]), ("toll", SOME)],
        &[("label", ["4 km", "2,5 km", "7 km"])],
        &[("price", ["$4", "$2.5", "$7"])],
    ];
    for (attributes, has_places) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        for text in in_every_format(attributes, has_places) {
            assert_eq!(costs(&parse(&text)), [4.0, 2.5, 7.0], "{text}");
        }
    }
}

#[test]
fn a_doubt_about_the_cost_is_an_error_that_the_reader_settles() {
    let cases: [(Attributes, &str); 5] = [
        (&[("miles", SOME), ("minutes", OTHERS)], "`miles` or `minutes` could be the cost"),
        (&[("length", SOME), ("distance", OTHERS)], "`length` or `distance` could be the cost"),
        (&[("delay", SOME), ("weight", ["1"; 3])], "`weight` or `delay` could be the cost"),
        (&[("capacity", SOME)], "nothing that is clearly a cost"),
        (&[("delay", SOME), ("cost", ["1", "", "2"])], "has no `cost`"),
    ];
    for (attributes, cause) in cases {
        for text in in_every_format(attributes, false) {
            assert!(refusal(&text).contains(cause), "{text}: {}", refusal(&text));
            let reader = Reader::default().cost(Cost::Attribute(attributes[0].0.to_uppercase()));
            assert_eq!(costs(&reader.parse("file", &text).unwrap()), [4.0, 2.5, 7.0], "{text}");
        }
    }
}

#[test]
fn a_damaged_cost_is_never_taken_for_no_cost() {
    for values in [["4", "soon", "7"], ["4 km", "2 m", "7 km"], ["4", "", ""]] {
        for text in in_every_format(&[("delay", values)], false) {
            assert!(refusal(&text).contains("`delay`"), "{text}: {}", refusal(&text));
        }
    }
}

#[test]
fn coordinates_come_before_numbers_that_are_no_cost_and_hops_come_last() {
    for text in &in_every_format(&[("capacity", OTHERS), ("note", ["10 Gbps"; 3])], true)[..2] {
        assert_eq!(parse(text).cost(), &Cost::Kilometres, "{text}");
    }
    for text in in_every_format(&[("id", OTHERS), ("kind", ["rail", "road", "e5"])], false) {
        assert!(parse(&text).cost() == &Cost::Hops && parse(&text).warnings().is_empty(), "{text}");
    }
    for text in in_every_format(&[("speed", ["10", "", "40"])], false) {
        assert!(parse(&text).warnings()[0].ends_with("carry `speed`, so the cost is hops"), "{text}");
    }
}

#[test]
fn a_duration_is_a_cost_in_seconds_and_a_date_is_none() {
    let network = parse("from,to,opened,duration\na,b,2020-01-31,0:10:00\nb,c,2021-03-01,0:05:30\n");
    assert_eq!(costs(&network), [600.0, 330.0]);
    assert!(network.summary().unwrap().ends_with("the cost is `duration` in seconds"));
}

#[test]
fn a_cost_that_is_given_twice_is_named() {
    let list = "from,to,cost,cost\na,b,1,9\nb,c,2,8\n";
    assert!(refusal(list).contains("two columns are called `cost`; give --cost 3 or --cost 4"));
    assert!(Reader::default().cost(Cost::Attribute("cost".to_owned())).parse("file", list).is_err());
    assert_eq!(
        costs(&Reader::default().cost(Cost::Attribute("4".to_owned())).parse("file", list).unwrap()),
        [9.0, 8.0]
    );
    let gml = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 1 weight 9 ] ]";
    assert!(refusal(gml).contains("two values for its `weight`"));
}

#[test]
fn pgrouting_has_a_cost_for_each_direction() {
    let text = "id,source,target,cost,reverse_cost\n1,7,8,2,3\n2,8,9,-1,4\n";
    assert_eq!(links(&parse(text)), [(0, 1, 2.0, true), (1, 0, 3.0, true), (2, 1, 4.0, true)]);
    assert_eq!(links(&parse(&text.replace("reverse_cost", "Cost back"))), links(&parse(text)));
    let by_hops = Reader::default().cost(Cost::Hops).parse("file", text).unwrap();
    assert_eq!(links(&by_hops), [(0, 1, 1.0, true), (1, 0, 1.0, true), (2, 1, 1.0, true)]);
}

#[test]
fn the_summary_names_the_cost_and_its_alternatives() {
    let [graphml, ..] =
        in_every_format(&[("length", SOME), ("minutes", OTHERS), ("oneway", ["yes", "no", "no"])], false);
    let expected =
        "file: read GraphML; 4 nodes and 3 links (1 one-way); the cost is `length`, and --cost could make it `minutes`";
    assert_eq!(parse(&graphml).summary(), Some(expected));
}
