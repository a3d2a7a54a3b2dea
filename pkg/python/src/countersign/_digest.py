"""The digest of a request, which a decision must name."""

import hashlib
from collections.abc import Mapping
from typing import Any

from ._json import Answer, decoder, dumps


def digest(request: Mapping[str, Any]) -> str:
    """Computes the digest of a request from its fields. Read the request with approval_get, because lists omit content.

    JSON fields are hashed as the bytes that the server sent, unless you have changed them since.
    """
    sent = _members(request.source) if isinstance(request, Answer) else {}

    def exact(name: str) -> str:
        if name not in request:
            return ""
        text = dumps(request[name])
        return sent[name] if name in sent and dumps(decoder.decode(sent[name])) == text else text

    fields = [request.get(name, "") for name in ("id", "kind", "requester", "title")]
    fields += [exact("content"), exact("continuation"), exact("on_expired"), request.get("callback", "")]
    return sha256("countersign.v1.approval\n" + "".join(sha256(field) + "\n" for field in fields))


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _members(source: str) -> dict[str, str]:
    """Returns the text of each member of a valid JSON object."""
    members, at = {}, source.index("{") + 1
    while source[(at := _skip(source, at, ","))] != "}":
        name, at = decoder.raw_decode(source, at)
        start = _skip(source, at, ":")
        _, at = decoder.raw_decode(source, start)
        members[name] = source[start:at]
    return members


def _skip(source: str, at: int, separator: str) -> int:
    while source[at] in " \t\r\n" + separator:
        at += 1
    return at
