//! Keeps arbitrary text from being read as Markdown.

/// `text` on one line, safe in a heading or a table cell.
pub(crate) fn inline(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\`*_[]<>|#&~$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

/// `text` as a code block whose fence is longer than any that it holds.
pub(crate) fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", text.trim_end())
}
