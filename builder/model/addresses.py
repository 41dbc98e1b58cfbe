"""Addresses as they may be shown and stored."""

import re


def without_credentials(text: str) -> str:
    """Drop the login from every URL in `text`. An ssh user name is no secret, and stays."""
    text = re.sub(r"(?i)\b((?:http|ftp|redis)s?://)[^/\s]*@", r"\1", text)
    return re.sub(r"(://[^/\s:@]*):[^/\s]*@", r"\1@", text)


def is_local(url: str) -> bool:
    """Git's own rule: remote means a colon before any slash, unless it follows a drive letter."""
    return url.lower().startswith("file:") or not re.match(r"[^/\\]{2,}:", url)
