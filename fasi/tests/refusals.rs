//! What the macro cannot translate gets one error, on the user's own token.

#[test]
fn each_refusal_points_at_its_cause() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
