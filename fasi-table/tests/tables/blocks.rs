//! Files with more in them than one table.

use crate::{assert_columns, assert_refused, options, try_read};
use fasi_table::Header;

const Y: &[f64] = &[7.0, 9.0];

#[test]
fn text_in_any_wording_is_skipped() {
    assert_columns(
        &options(),
        &[
            ("Messung\nBetreiber: Ann\nPunkte: 2\n<<Anfang>>\n1.5\t7\n2.5\t9\n<<Ende>>\n", "2", Y),
            ("Alpha\nBeta\nGamma\n1.5 7\n2.5 9\nFIN\n", "2", Y),
            ("Spectrum 4\n1.5 7\n2.5 9\nThat is all\n", "2", Y),
            ("Gain,5\nRate,2\nMode,3\n1.5,7\n2.5,9\n", "2", Y),
            ("1.5,7\n2.5,9\n\nChecksum,4711\n", "2", Y),
            ("x,y\n1,7\n2,9\n\nTemperature,25\nOperator,Ann\n", "y", Y),
            ("Report,,\nGain,5,\n,,\nx,y,z\n1,7,0\n2,9,0\nSigned: Ann,,\n", "y", Y),
            ("Gain,5\nRate,2\n\nid,y\na,7\nb,9\n", "y", Y),
            ("3,1,0.5\n2\nfreq,z\n100,7\n10,9\n", "z", Y),
            ("2\n1.5 7\n2.5 9\n", "2", Y),
            ("2.5\n#DATA\n1.5\t7\n2.5\t9\n", "2", Y),
            ("x,y\n1,7 # checked\n2,9\n", "y", Y),
            ("name,job,y\nAnn,cook,7\nBob,poet,9\nAs of,,\n,last week,\n", "y", Y),
            ("y\n7\n9\nEOF\n", "y", Y),
            ("Gain: 5\nRate: 20\nMode: 300\nScans: 4000\nPixels: 2\n1.5,7\n2.5,9\n", "2", Y),
            ("Run 5, by Ann\n1.5,7,0\n2.5,9,0\n", "2", Y),
            ("id,y\na,7\nb,9\n\nSource: a survey,\n", "y", Y),
        ],
    );
}

#[test]
fn bare_numbers_far_above_a_long_table_are_its_settings() {
    let rows: String = (0..40).map(|row| format!("{row}.5\t7\n")).collect();
    let text = format!("Slit\n5\n10\n2.5\nDATA\n{rows}");
    assert_columns(&options(), &[(&text, "2", &[7.0; 40])]);
}

const SEVERAL: [&str; 8] = [
    "x,y\n1,3\n2,5\n\nx,y\n1,7\n2,9\n",
    "x,y\n1,3\n2,5\nx,y\n3,7\n4,9\n",
    "Dark\n1.5\t3\n2.5\t5\nSample\n1.5\t7\n2.5\t9\n",
    "Scan 1\n1.5 3\n2.5 5\nScan 2\n1.5 7\n2.5 9\n",
    "##NAME= a\n1.5, 3\n2.5, 5\n##NAME= b\n3.5, 7\n4.5, 9\n",
    "1.5 3\n2.5 5\n\n1.5 7\n2.5 9\n",
    "a,b,c\n1,3,0\n2,5,0\nNext\nd,e\n1,7\n2,9\n",
    "id,y\na,3\nb,5\n\nid,y\nc,7\nd,9\n",
];

#[test]
fn several_blocks_are_listed_and_one_is_chosen() {
    assert_refused(&SEVERAL.map(|text| (text, "2 blocks of rows; choose one with --block N")));
    assert_refused(&[(SEVERAL[0], "\n  2: lines 6 to 7, 2 rows of 2 columns, under `x,y`")]);
    assert_columns(&options().block(1), &SEVERAL.map(|text| (text, "2", &[3.0, 5.0][..])));
    assert_columns(&options().block(2), &SEVERAL.map(|text| (text, "2", Y)));
    assert_columns(&options().header_line(Header::Line(5)), &[(SEVERAL[0], "y", Y)]);
    assert!(try_read(SEVERAL[0], &options().block(3)).unwrap_err().to_string().contains("no block 3"));
}

#[test]
fn blocks_are_joined_only_if_they_are_alike() {
    assert_columns(&options().all_blocks(), &[(SEVERAL[1], "y", &[3.0, 5.0, 7.0, 9.0])]);
    for text in [SEVERAL[6], "x,y\ns,mV\n1,3\n2,5\nx,y\ns,V\n1,7\n2,9\n", "x,y\n1,3\n2,5\ny,x\n7,3\n9,4\n"] {
        assert!(try_read(text, &options().all_blocks()).unwrap_err().to_string().contains("different columns"));
    }
}

#[test]
fn gaps_within_one_table_do_not_divide_it() {
    let all: &[f64] = &[3.0, 5.0, 7.0, 9.0];
    assert_columns(
        &options(),
        &[
            ("x y\n1 3\n2 5\n\n# the lamp was changed\n3 7\n4 9\n", "y", all),
            ("t,y,run\n1,3,a\n2,5,a\n\n1,7,b\n2,9,b\n", "y", all),
            ("x,y\n\n1,3\n\n2,5\n\n1,7\n\n2,9\n", "y", all),
        ],
    );
}

#[test]
fn numbered_footnotes_do_not_make_settings_of_the_rows() {
    let text = "a,7,1\nb,9,2\nc,8,4\nNotes:,,\n1,Estimated,\n2,Revised,\n";
    assert_columns(&options().block(1), &[(text, "2", &[7.0, 9.0, 8.0])]);
}

#[test]
fn a_second_table_with_another_separator_is_not_lost() {
    assert_refused(&[("x;y\n1;3\n2;5\n3;8\nNext\n1.5,7\n2.5,9\n", "t:6: `1.5,7` starts rows with another separator")]);
}
