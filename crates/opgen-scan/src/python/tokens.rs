//! Splits Python into tokens, so that code quoted in a comment or a docstring is never taken for code.

use logos::{Lexer, Logos};

#[derive(Clone, Copy, Logos, PartialEq)]
#[logos(skip r"[ \t\r\n\f\\]+|#[^\n]*")]
pub enum Token<'a> {
    #[regex(r"[A-Za-z0-9_]+")]
    Word(&'a str),
    /// The text between the quotes. Escapes stay as written: no op's name has one.
    #[regex(r#"[rRuUbBfF]?[rR]?["']"#, string)]
    String(&'a str),
    #[regex(r"[!%&()*+,\-./:;<=>@\[\]^{|}~]", |lexer| lexer.slice().chars().next())]
    Mark(char),
}

fn string<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> Option<&'a str> {
    let quote = lexer.slice().bytes().last()?;
    let is_long = lexer.remainder().as_bytes().starts_with(&[quote; 2]);
    let closer = &[quote; 3][..if is_long { 3 } else { 1 }];
    lexer.bump(closer.len() - 1);

    let rest = lexer.remainder();
    let bytes = rest.as_bytes();
    let is_special = |&byte: &u8| byte == quote || byte == b'\\' || (byte == b'\n' && !is_long);
    let mut cursor = 0;
    while let Some(offset) = bytes.get(cursor..).and_then(|tail| tail.iter().position(is_special)) {
        cursor += offset;
        match bytes[cursor..] {
            [b'\\', b'\r', b'\n', ..] => cursor += 3,
            [b'\\', ..] => cursor += 2,
            // An unclosed quote spoils only its own line, and not the rest of the file.
            [b'\n', ..] => {
                lexer.bump(cursor);
                return None;
            }
            _ if bytes[cursor..].starts_with(closer) => {
                lexer.bump(cursor + closer.len());
                return Some(&rest[..cursor]);
            }
            _ => cursor += 1,
        }
    }
    lexer.bump(rest.len());
    None
}

pub fn read(source: &str) -> Vec<Token<'_>> {
    Token::lexer(source).flatten().collect()
}
