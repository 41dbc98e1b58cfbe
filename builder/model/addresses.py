"""Addresses as they may be shown and stored."""

import re


def without_credentials(text: str) -> str:
    """Drop the login from every URL in `text`. An ssh user name is no secret, and stays."""
    text = re.sub(r"(?i)\b((?:http|ftp|redis)s?://)[^/\s]*@", r"\1", text)
    return re.sub(r"(://[^/\s:@]*):[^/\s]*@", r"\1@", text)


def is_path(address: str) -> bool:
    """Git's own rule: no colon comes before the first slash, unless it follows a drive letter."""
    return not re.match(r"[^/\\]{2,}:", address)


def is_local(address: str) -> bool:
    return is_path(address) or address.lower().startswith("file:")
