//! Latitudes and longitudes as atlases write them: `48.8 N`, `W0.1`, `48°51'24"N`.

/// The letters of an axis's positive and negative halves.
pub type Hemispheres = [char; 2];

pub const NORTH_SOUTH: Hemispheres = ['N', 'S'];
pub const EAST_WEST: Hemispheres = ['E', 'W'];

/// Decimal degrees, negative in the second hemisphere.
pub fn parse(text: &str, [positive, negative]: Hemispheres) -> Option<f64> {
    let text = text.to_uppercase().replace('\u{2212}', "-");
    let without = |letter: char| text.strip_suffix(letter).or(text.strip_prefix(letter));
    let (sign, angle) = match (without(positive), without(negative), text.strip_prefix('-')) {
        (Some(angle), _, _) => (1.0, angle),
        (_, Some(angle), _) | (_, _, Some(angle)) => (-1.0, angle),
        _ => (1.0, text.as_str()),
    };
    let parts = angle.split([' ', '°', 'º', ':', '\'', '"', '′', '″', '’', '”']).filter(|part| !part.is_empty());
    let number = |part: &str| part.replace(',', ".").parse::<f64>().ok().filter(|number| number.is_sign_positive());
    let sixtieths = |number: f64| (number < 60.0).then_some(number / 60.0);
    let degrees = match parts.map(number).collect::<Option<Vec<f64>>>()?[..] {
        [degrees] => degrees,
        [degrees, minutes] => degrees + sixtieths(minutes)?,
        [degrees, minutes, seconds] => degrees + sixtieths(minutes + sixtieths(seconds)?)?,
        _ => return None,
    };
    Some(sign * degrees)
}
