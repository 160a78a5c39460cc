//! Rows that summarise others.

use crate::{assert_columns, assert_refused, options, table};

#[test]
fn a_label_and_its_arithmetic_leave_a_row_out() {
    let y: &[f64] = &[1.5, 2.0, 5.5];
    assert_columns(
        &options(),
        &[
            ("n,y\na,1.5\nb,2\nc,5.5\nGrand total,9\n", "y", y),
            ("n,y\nTotal,9\na,1.5\nb,2\nc,5.5\n", "y", y),
            ("n,y\na,1.5\nb,2\nc,5.5\nAverage,3.00\nStd dev,2.18\nMax,5.5\n", "y", y),
            ("g,n,y\np,a,1.5\np,b,2\np,Total,3.5\nq,c,5.5\nq,Total,5.5\nTotal,,9\n", "y", y),
            (
                "g,n,y\nN,1,12.5\nN,2,17.1\nN,3,13\nN,mean,14.2\nN,sd,2.52\nS,1,11.3\nS,2,19.8\nS,3,14.2\nS,mean,15.1\nS,sd,4.32\n",
                "y",
                &[12.5, 17.1, 13.0, 11.3, 19.8, 14.2],
            ),
            ("t,y\n1,1.5\n2,2\n3,5.5\nYhteensä,9.0\n", "y", y),
            ("t,y\n1,1.5\n2,2\n3,5.5\n\nSum:,9\n", "y", y),
        ],
    );
    assert!(table("n,y\na,1\nb,2\nTotal,3\n").warnings()[0].contains("--keep-lines 4"));
}

#[test]
fn one_of_the_two_raises_a_question() {
    assert_refused(&[
        ("n,y\na,1\nb,2\nTotal,17\n", "--skip-lines 4"),
        ("n,y\nS1,1.5\nS2,2\nS3,5.5\nYhteensä,9.0\n", "--skip-lines 5"),
        ("n,y\nS1,1.51\nS2,2.03\nS3,5.52\nKeskiarvo,3.02\nHajonta,2.18\n", "--skip-lines 5-6"),
        ("n,y\nWorld,9014\nAsia,4711\nAfrica,2301\nEurope,2002\n", "--skip-lines 2"),
        ("x,y\n1,2\n3,4\n5,6\n,12\n", "--skip-lines 5"),
        ("x,y\n1.2,25\n3.1,41\n5.6,63\n9.9,129\n", "--skip-lines 5"),
        ("n,y\na,1.5\nb,2\nc,5.5\nMean,3.00\nLOD,0.1\n", "--skip-lines 6"),
        ("n,y\nA,12.5\nB,17.1\nC,11.3\nD,19.8\nStandard deviation,3.96\n", "--skip-lines 6"),
        ("n,y\nA,12.5\nB,17.1\nC,11.3\nD,19.8\nHighest,19.8\nLowest,11.3\n", "--skip-lines 6-7"),
        ("g,n,y\nN,a,12.5\nN,b,17.1\nN,c,3.3\nN,,32.9\nS,d,11.3\nS,e,19.8\nS,f,2.2\nS,,33.3\n", "--skip-lines 5,9"),
        ("n,y\nNorth,29.6\nA,12.5\nB,17.1\nSouth,31.1\nC,11.3\nD,19.8\n", "--skip-lines 2,5"),
        ("12.5 1\n17.1 2\n11.3 3\nOVER 4\n", "--skip-lines 4"),
        ("t,y\n1,3\n2,5\nblank,0.5\n3,7\n", "--skip-lines 4"),
    ]);
    let text = "city,y\nOslo,1\nRome,2\nSum,17\n";
    assert_columns(&options().keep_lines(4..=4), &[(text, "y", &[1.0, 2.0, 17.0])]);
    assert_columns(&options().skip_lines(4..=4), &[(text, "y", &[1.0, 2.0])]);
}

#[test]
fn data_that_happens_to_add_up_stays() {
    assert_columns(
        &options(),
        &[
            ("n,y\na,1\nb,2\nc,3\n", "y", &[1.0, 2.0, 3.0]),
            ("n,y\na,10\nb,20\nc,30\nd,60\n", "y", &[10.0, 20.0, 30.0, 60.0]),
            ("t,y\n0,1\n0.004,1\n0.008,1\n0.012,1\n", "y", &[1.0; 4]),
            ("plate,y\n1,3\n1,4\n2,9\nblank,5\nblank,6\n", "y", &[3.0, 4.0, 9.0, 5.0, 6.0]),
            ("y\n1\n2\n3\n6\n", "y", &[1.0, 2.0, 3.0, 6.0]),
            ("x,y\n1,2\n2,4\n3,6\n", "y", &[2.0, 4.0, 6.0]),
            ("n,y\nAnn,31\nBob,25\nMax,29\nEve,40\n", "y", &[31.0, 25.0, 29.0, 40.0]),
            ("grade,y\ngood,3\npoor,1\naverage,2\naverage,2\n", "y", &[3.0, 1.0, 2.0, 2.0]),
            ("n,y\nUrea,3\nTotal protein,1\nIron,2\nTotal fat,9\n", "y", &[3.0, 1.0, 2.0, 9.0]),
            ("n,y\nmean radius,3\narea,1\nmean texture,9\n", "y", &[3.0, 1.0, 9.0]),
        ],
    );
}
