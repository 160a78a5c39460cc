//! What the tests of files share.

use fasi_routing::{Network, Reader};

pub fn parse(text: &str) -> Network {
    Reader::default().parse("file", text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn refusal(text: &str) -> String {
    match Reader::default().parse("file", text) {
        Ok(network) => panic!("{text} was read: {:?}", network.summary()),
        Err(error) => error.to_string(),
    }
}

pub fn links(network: &Network) -> Vec<(usize, usize, f64, bool)> {
    network.links().iter().map(|link| (link.from, link.to, link.cost, link.is_directed)).collect()
}

/// The links by their nodes' names, as in `a>b b-c`.
pub fn drawn(network: &Network) -> String {
    let name = |node: usize| &network.nodes()[node].name;
    let links = network.links().iter();
    let links =
        links.map(|link| format!("{}{}{}", name(link.from), if link.is_directed { '>' } else { '-' }, name(link.to)));
    links.collect::<Vec<_>>().join(" ")
}

/// The links a to b, b to c and c to d with these attributes, as GraphML, GML and an edge list.
pub fn in_every_format(attributes: &[(&str, [&str; 3])], has_places: bool) -> [String; 3] {
    const NODES: [&str; 4] = ["a", "b", "c", "d"];
    let mut graphml = "<graphml>".to_owned();
    for (name, _) in attributes {
        graphml += &format!(r#"<key id="k{name}" for="edge" attr.name="{name}"/>"#);
    }
    graphml += r#"<graph edgedefault="undirected">"#;
    let mut gml = "graph [\n".to_owned();
    let mut list = attributes.iter().fold("from;to".to_owned(), |header, (name, _)| format!("{header};{name}"));
    for (index, node) in NODES.iter().enumerate() {
        let place = if has_places { vec![("lat", index), ("lon", 0)] } else { Vec::new() };
        graphml += &format!(r#"<node id="{node}">"#);
        gml += &format!(r#"node [ id "{node}""#);
        for (name, degrees) in place {
            graphml += &format!(r#"<data key="{name}">{degrees}</data>"#);
            gml += &format!(" {name} {degrees}");
        }
        graphml += "</node>\n";
        gml += " ]\n";
    }
    for link in 0..3 {
        let [from, to] = [NODES[link], NODES[link + 1]];
        graphml += &format!(r#"<edge source="{from}" target="{to}">"#);
        gml += &format!(r#"edge [ source "{from}" target "{to}""#);
        list += &format!("\n{from};{to}");
        for (name, values) in attributes {
            graphml += &format!(r#"<data key="k{name}">{}</data>"#, values[link].replace('<', "&lt;"));
            gml += &format!(r#" {name} "{}""#, values[link]);
            list += &format!(";{}", values[link]);
        }
        graphml += "</edge>\n";
        gml += " ]\n";
    }
    [graphml + "</graph></graphml>", gml + "]", list]
}
