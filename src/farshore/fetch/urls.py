"""Parses untrusted URLs."""

from yarl import URL


def read_url(text: str, *, encoded: bool = False) -> URL:
    """Parse a URL. Return an empty one if it is invalid."""
    try:
        url = URL(text, encoded=encoded)
        _ = url.host, url.port  # yarl leaves some of its checks until these are asked for.
    except (ValueError, IndexError):
        return URL()
    return url


def is_web(url: URL) -> bool:
    return url.scheme in ("http", "https") and bool(url.host)


def redirected(url: URL, location: str) -> URL:
    """Resolve a redirect without respelling it, as it may be signed. It is empty if invalid."""
    target = read_url(location, encoded=True)
    return target and url.join(target)


def shown(url: URL) -> str:
    """Return a URL without the parts that may hold credentials."""
    return str((url.with_user(None) if url.host else url).with_query(None).with_fragment(None))
