use crate::assert_is_a_tour;
use fasi_tsp::{Instance, Label};
use std::path::Path;

const SQUARE: &str = "NAME: square\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\nEOF\n";

fn parse(text: &str) -> Instance {
    Instance::parse("file", text).unwrap()
}

#[test]
fn published_tours_score_their_optima() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/tsplib");
    let Ok(optima) = std::fs::read_to_string(folder.join("optima.csv")) else {
        return eprintln!("skipped: there is no {}", folder.display());
    };
    let mut scored = 0;
    for (name, optimum) in optima.lines().skip(1).filter_map(|line| line.split_once(',')) {
        let file = |extension| folder.join(format!("{name}.{extension}"));
        let optimum = optimum.parse().unwrap();
        let instance = Instance::read(if file("tsp").exists() { file("tsp") } else { file("atsp") }).unwrap();
        if file("opt.tour").exists() {
            assert_eq!(instance.length(&instance.read_tour(file("opt.tour")).unwrap()), optimum, "{name}");
            scored += 1;
        }
        let tour = fasi_tsp::shortest(&instance)
            .seed(1)
            .iterations(100)
            .target(optimum)
            .run(&fasi_cpu::Cpu::default())
            .unwrap();
        assert_is_a_tour(&instance, &tour);
        assert!((optimum..1.03 * optimum).contains(&tour.length()), "{name}: {}", tour.length());
    }
    assert!(scored >= 10);
}

#[test]
fn every_layout_of_a_matrix_is_read() {
    let layouts = [
        (&["FULL_MATRIX"][..], "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0"),
        (&["UPPER_ROW", "LOWER_COL"], "1 2 3\n4 5 6"),
        (&["LOWER_ROW", "UPPER_COL"], "1 2 4 3 5 6"),
        (&["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], "0 1 2 3 0 4 5 0 6 0"),
        (&["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], "0 1 0 2 4 0 3 5 6 0"),
    ];
    for (layout, weights) in layouts.iter().flat_map(|(names, weights)| names.iter().map(move |name| (name, weights))) {
        let instance = parse(&format!(
            "DIMENSION 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT:{layout}\nEDGE_WEIGHT_SECTION\n{weights}"
        ));
        let distances = [(0, 1), (2, 0), (0, 3), (1, 2), (3, 1), (2, 3)].map(|(from, to)| instance.distance(from, to));
        assert_eq!(distances, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "{layout}");
    }
}

#[test]
fn each_metric_rounds_as_tsplib_says() {
    let metrics = [
        ("EUC_2D", 5),
        ("CEIL_2D", 6),
        ("MAN_2D", 7),
        ("MAX_2D", 4),
        ("ATT", 2),
        ("EUC_3D", 13),
        ("MAN_3D", 19),
        ("MAX_3D", 12),
    ];
    for (metric, distance) in metrics {
        let (origin, height) = if metric.ends_with("3D") { ("0", "12") } else { ("", "") };
        let text = format!("EDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1 0 0 {origin}\n2 3.1 4.2 {height}\n");
        assert_eq!(parse(&text).distance(0, 1), f64::from(distance), "{metric}");
    }
}

#[test]
fn a_damaged_file_gets_its_line_and_cause() {
    let cases = [
        ("DIMENSION: 4", "DIMENSION: 1999999", "DIMENSION is 1999999, but NODE_COORD_SECTION ends after 4"),
        ("DIMENSION: 4", "DIMENSION: 99999999999", "file:3: DIMENSION must be"),
        ("DIMENSION: 4", "DIMENSION: 3", "file:9: DIMENSION is 3"),
        ("TYPE: TSP", "TYPE: CVRP", "file:2: the TYPE"),
        ("EUC_2D", "SPECIAL", "file:4: the EDGE_WEIGHT_TYPE"),
        ("4 0 4\nEOF\n", "4 0", "file:9: node 4 must have"),
        ("3 3 4", "3 3 x", "file:8:"),
        ("3 3 4", "2 3 4", "file:8: node 2 has been given already"),
        ("EOF", "FIXED_EDGES_SECTION\n1 9\n-1", "file:11: there is no node 9"),
    ];
    for (good, bad, cause) in cases {
        let error = Instance::parse("file", &SQUARE.replace(good, bad)).unwrap_err().to_string();
        assert!(error.contains(cause), "{bad}: {error}");
    }
}

#[test]
fn no_prefix_of_a_file_passes_for_it() {
    for end in 0..SQUARE.find("4\nEOF").unwrap() {
        assert!(Instance::parse("file", &SQUARE[..end]).is_err(), "{}", &SQUARE[..end]);
    }
}

#[test]
fn an_atsps_fixed_edge_keeps_its_direction() {
    let instance = parse(
        "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2 3\nFIXED_EDGES_SECTION\n2 1 -1\n",
    );
    assert_eq!(fasi_tsp::shortest(&instance).run(&fasi_cpu::Cpu::default()).unwrap().order(), [0, 2, 1]);
}

#[test]
fn tables_have_points_or_places() {
    let places = parse("City;Lon;Lat\nParis;2,3522;48,8566\nLondon;-0,1278;51,5074\n");
    assert_eq!(places.labels()[1], Label::Name("London".to_owned()));
    assert!((places.distance(0, 1) - 343.6).abs() < 0.1);
    assert_eq!(parse("x (m),y (m),z_score,lat pull,long jump\n0,0,9,1,1\n3,4,1,2,2\n").distance(0, 1), 5.0);
    assert!(Instance::parse("file", "x (km),y (m)\n0,0\n3,4\n").unwrap_err().to_string().contains("different units"));
    assert_eq!(parse("0.5,0\n3.5,4\n").distance(0, 1), 5.0);
    assert!(Instance::parse("file", "lat,lon\n120,3\n").unwrap_err().to_string().contains("file:2: the latitude"));
}

#[test]
fn places_may_have_hemispheres_and_minutes() {
    let expected = parse("lat,lon\n-33.5,151.25\n51.5,-0.75\n").distance(0, 1);
    for text in [
        "lat,lon\n33.5 S,151.25 E\n51.5 N,0.75 W\n",
        "lat;lon\nS33,5;E151,25\nN51,5;W0,75\n",
        "name,lat,lon\nA,33°30'S,151°15'E\nB,51°30'00\"N,0°45'W\n",
        "lat,NS,lon,EW\n33.5,S,151.25,E\n51.5,N,0.75,W\n",
        "lat,lon\n-33.5°,151.25°\n51.5°,-0.75°\n",
    ] {
        assert_eq!(parse(text).distance(0, 1), expected, "{text}");
    }
    assert_eq!(parse("lat,lon\n1 S,2\n3 S,4\n").layout(), parse("lat,lon\n-1,2\n-3,4\n").layout());
    assert!(Instance::parse("file", "lat,lon\n2 E,3 N\n").unwrap_err().to_string().contains("`2 E` in column 1"));
}

#[test]
fn a_square_table_is_a_matrix() {
    for text in [
        "0,4,7\n4,0,5\n7,5,0\n",
        "-\t4\t7\n4\t-\t5\n7\t5\t-\n",
        "p,q,r\n0,4,7\n4,0,5\n7,5,0\n",
        "km;x;y;z\nx;;4;7\ny;;;5\nz;;;\n",
        ",r,p,q\np,7,0,4\nq,5,4,0\nr,0,7,5\n",
        "p,q,r,city\n0,4,7,p\n4,0,5,q\n7,5,0,r\n",
        ",1,2,3\n1,0,0,0\n2,4,0,0\n3,7,5,0\n",
    ] {
        let matrix = parse(text);
        let distances = [(0, 1), (1, 0), (0, 2), (2, 1)].map(|(from, to)| matrix.distance(from, to));
        assert_eq!(distances, [4.0, 4.0, 7.0, 5.0], "{text}");
    }
    let one_way = parse(",a,b,c\na,0,1,9\nb,8,0,2\nc,3,inf,0\n");
    assert_eq!([one_way.distance(0, 1), one_way.distance(1, 0)], [1.0, 8.0]);
    assert_eq!(one_way.labels()[2], Label::Name("c".to_owned()));
    assert_eq!(parse("x,y,z\n0,3,4\n0,0,0\n1,1,0\n").distance(0, 1), 5.0);
    let gap = Instance::parse("file", "0,1,2\n3,0,\n5,6,0\n").unwrap_err();
    assert!(gap.to_string().contains("file:2: column 3 has no distance"), "{gap}");
}

#[test]
fn a_tour_file_is_written_only_for_a_tour() {
    let square = parse(SQUARE);
    assert!(square.tour_file(&[2, 0, 3, 1]).unwrap().contains("TOUR_SECTION\n3\n1\n4\n2\n-1"));
    for order in [&[0, 1, 2][..], &[0, 1, 2, 2], &[0, 1, 2, 4]] {
        assert!(square.tour_file(order).is_err(), "{order:?}");
    }
}
