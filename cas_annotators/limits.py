"""The largest inputs that we take. Each is refused quickly when it is past its limit."""

from cas_annotators.errors import InputError

MAX_BYTES = 256_000_000
MAX_TAGS = 5_000_000
MAX_CHARACTERS = 2_000_000
MAX_VIEWS = 1000
MAX_FEATURES = 500  # of a structure; lxml takes quadratic time to list attributes


def check_size(size: int) -> None:
    """Refuse a file of `size` bytes if it is past the limit."""
    if size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES // 1_000_000} MB")


def check_xml(data: bytes) -> None:
    """Refuse a document that is too large to read."""
    check_size(len(data))
    if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
        raise InputError(f"has more than the limit of {MAX_TAGS:,} XML tags")


def check_text(text: str) -> None:
    """Refuse a note that is too long."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"has a text longer than the limit of {MAX_CHARACTERS:,} characters")
