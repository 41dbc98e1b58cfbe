"""Addresses as they may be shown and stored."""

import re

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")


def without_credentials(text: str) -> str:
    """Drop `user:password@` from every URL in `text`."""
    return _USER_INFO.sub("", text)
