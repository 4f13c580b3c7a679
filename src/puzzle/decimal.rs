//! Numbers as text, for boards and lists of moves that have very many.

/// Appends decimal digits without the formatting machinery, which would run millions of times.
pub fn push_number(text: &mut String, number: usize) {
    if number >= 10 {
        push_number(text, number / 10);
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}
