//! Tera, set up for source code.

use tera::Tera;

/// Parses `(name, text)` templates. Nothing is escaped, and a line that holds only a `{% tag %}` leaves no trace.
pub(crate) fn load(templates: &[(&str, &str)]) -> Tera {
    let mut tera = Tera::default();
    tera.autoescape_on(Vec::<&str>::new());
    tera.add_raw_templates(templates.iter().map(|&(name, text)| (name, join_tag_lines(text))))
        .expect("the built-in templates parse");
    tera
}

/// Tera's own `-%}` would also swallow the next line's indentation, which Python and Make depend on.
fn join_tag_lines(text: &str) -> String {
    let is_lone_tag = |line: &str| line.starts_with("{%") && line.ends_with("%}") && line.matches("{%").count() == 1;
    text.lines().flat_map(|line| if is_lone_tag(line.trim()) { [line.trim(), ""] } else { [line, "\n"] }).collect()
}
