"""Valid input, damaged at random."""

import re

_TOKENS = [
    *(b"null", b"true", b"[]", b"{}", b'""', b"-1", b"0", b"1e999", b"NaN", b"9" * 25, b"9" * 5000),
    *(b"\0", b"\xff", b"\xef\xbb\xbf", b"\\ud800", b"\\u{d800}", b"\\u{110000}", "µ٣".encode()),
    *(b"\r\n", b"\t", b"/", b"..", b"%", b"@", b":", b"[::", b"#", b"\\", b"'", b'"', b"x" * 300),
    *(b"[" * 2000, b"some(" * 2000, b'{"a":' * 2000),
    *(b"&a ", b"*a", b"<<: ", b"? ", b"---\n", b"2020-13-45", b"0x_", b"=", b"!x "),
    *(b"!!%s " % tag for tag in (b"bool", b"int", b"float", b"timestamp", b"binary", b"set")),
]
_VALUE = re.compile(rb'"[^"]*"|[\w.+-]+|\[[^][]*\]|\{[^{}]*\}')


def mutated(content, samples, random):
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randint(0, len(content))
        end = min(start + random.choice([0, 1, 1, 4, 32]), len(content))
        if random.random() < 0.5 and (values := list(_VALUE.finditer(content))):
            start, end = random.choice(values).span()
        other = random.choice(samples)
        borrowed = other[random.randint(0, len(other)) :][: random.randint(0, 40)]
        pieces = [b"", random.randbytes(1), borrowed, content[start:end] * 2]
        piece = random.choice(_TOKENS if random.random() < 0.6 else pieces)
        if random.random() < 0.3:  # In a binary format, what follows must stay in its place.
            end = start + len(piece)
        content = content[:start] + piece + (content[end:] if random.random() < 0.97 else b"")
    return content
