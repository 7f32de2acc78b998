"""Reading addresses that anybody may have written."""

from yarl import URL


def read_url(text: str, *, encoded: bool = False) -> URL:
    """Empty if it can't be read."""
    try:
        url = URL(text, encoded=encoded)
        _ = url.host, url.port  # yarl leaves some of its checks until these are asked for.
    except (ValueError, IndexError):
        return URL()
    return url


def is_web(url: URL) -> bool:
    return url.scheme in ("http", "https") and bool(url.host)


def redirected(url: URL, location: str) -> URL:
    """Empty if the location can't be read. It stays as it is spelt, since it may be signed."""
    target = read_url(location, encoded=True)
    return target and url.join(target)


def shown(url: URL) -> str:
    """Without the places where credentials are put."""
    return str((url.with_user(None) if url.host else url).with_query(None).with_fragment(None))
