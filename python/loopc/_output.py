"""What compiled code prints goes where Python's own `print` would write it."""

import codecs
import sys


def write(descriptor: int, data: bytes) -> bytes:
    """Returns the start of a character that a later write will finish."""
    stream = sys.stdout if descriptor == 1 else sys.stderr
    if stream is None:
        return b""
    if hasattr(stream, "buffer") and not data.isascii():
        stream.flush()
        stream.buffer.write(data)
        stream.flush()
        return b""
    text, used = codecs.utf_8_decode(data, "replace")
    stream.write(text)
    return data[used:]
