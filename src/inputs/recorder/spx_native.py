"""Whether a native extension reaches files, programs and the network only through Python, where that is seen."""

import mmap
import re
import struct
from typing import List, Optional, Tuple

# These link a runtime, such as Rust's or a BLAS, that could do more. What they offer takes no path or address.
KEEP_TO_PYTHON = {"numpy", "pandas", "scipy", "pydantic_core", "cryptography", "bcrypt", "orjson", "jiter", "rpds"}
# These are not much more than their C library's string functions. Named for platforms whose binaries are not read.
KEEP_TO_PYTHON |= {"markupsafe", "charset_normalizer", "yaml", "greenlet", "sqlalchemy", "wrapt", "msgpack", "regex"}
EXCEPTIONS = ("scipy.io._fast_matrix_market",)
# cffi can call anything, so it is judged by who uses it.
CFFI = {"cffi", "_cffi_backend"}

BASIC_LIBRARY = re.compile(rb"(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\.musl.*|python[\d.]+)|ld-.*)\.so")
REACHES_OUT = re.compile(
    rb"(?!_?Py).*(open|stat(at|x|v?fs)?(64)?$|access|readlink|realpath|scandir|glob|ftw|fts_|env|exec|spawn|fork|system"
    rb"|syscall|dlsym|socket|connect|getaddrinfo|gethostby|filebuf|fstream)"
)
ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
DYNAMIC_SECTION, DYNAMIC_SYMBOLS, NEEDED = 6, 11, 1


def is_observable(module: str, file: str) -> bool:
    if module.partition(".")[0] in KEEP_TO_PYTHON:
        return not module.startswith(EXCEPTIONS)
    try:
        with open(file, "rb") as binary, mmap.mmap(binary.fileno(), 0, access=mmap.ACCESS_READ) as content:
            needs = needs_of(content)
    except (OSError, ValueError, IndexError, struct.error):
        return False
    return bool(needs) and all(map(BASIC_LIBRARY.match, needs[0])) and not any(map(REACHES_OUT.match, needs[1]))


def needs_of(content: mmap.mmap) -> Optional[Tuple[List[bytes], List[bytes]]]:
    """The libraries that an ELF file loads, and the symbols that it takes from them."""
    if content[:6] != ELF_64_LITTLE_ENDIAN:
        return None
    table, entry_size, count = struct.unpack_from("<Q10xHH", content, 0x28)
    sections = [struct.unpack_from("<4xI16xQQI", content, table + n * entry_size) for n in range(count)]
    libraries: List[bytes] = []
    symbols: List[bytes] = []

    def name_at(strings: int, position: int) -> bytes:
        start = sections[strings][1] + position
        return content[start : content.find(b"\0", start)]

    for kind, offset, size, strings in sections:
        if kind == DYNAMIC_SECTION:
            entries = struct.iter_unpack("<qQ", content[offset : offset + size])
            libraries += [name_at(strings, value) for tag, value in entries if tag == NEEDED]
        elif kind == DYNAMIC_SYMBOLS:
            entries = struct.iter_unpack("<I2xH16x", content[offset : offset + size])
            symbols += [name_at(strings, name) for name, defined_in in entries if name and not defined_in]
    return (libraries, symbols) if symbols else None
