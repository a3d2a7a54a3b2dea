"""Checking the signature of a callback, as Standard Webhooks defines it."""

import base64
import hmac
import re
import time
from collections.abc import Mapping
from typing import Any

from ._json import loads
from .errors import InvalidCallback

_TOLERANCE = 5 * 60


def verify_callback(body: bytes | str, headers: Mapping[str, str], secret: str) -> dict[str, Any]:
    """Returns the decoded body of a callback, or raises InvalidCallback. Pass the body exactly as it arrived.

    A callback is no permission to act. Collect the outcome with the client's resume method, and act on that.
    """
    try:
        key = base64.b64decode(secret.strip().removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise ValueError("verify a callback: the secret must be in base64, as in the server's configuration")
    lowered = {name.lower(): value for name, value in headers.items()}
    id, timestamp, signatures = (lowered.get("webhook-" + name, "") for name in ("id", "timestamp", "signature"))
    if not (id and id.isascii() and re.fullmatch(r"[0-9]{1,15}", timestamp) and signatures.isascii()):
        raise InvalidCallback("the headers webhook-id, webhook-timestamp and webhook-signature are missing or malformed")
    if abs(time.time() - int(timestamp)) > _TOLERANCE:
        raise InvalidCallback("the callback's timestamp is more than 5 minutes from this machine's clock")
    content = body.encode(errors="surrogatepass") if isinstance(body, str) else body
    expected = "v1," + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + content, "sha256")).decode()
    if not any(hmac.compare_digest(expected, signature) for signature in signatures.split()):
        raise InvalidCallback("the callback is not signed with this secret, or its body has been changed")
    decoded: dict[str, Any] = loads(content)
    return decoded
