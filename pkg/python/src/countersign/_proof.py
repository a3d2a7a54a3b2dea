"""Checking a proof without calling the server."""

import base64
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from . import types
from ._json import loads
from .errors import InvalidProof, UnknownProofKey

_MAX_SIZE = 1 << 20  # This is more than the size of a proof with the largest content.


@dataclass(frozen=True)
class VerifiedProof:
    """What a valid proof states. id is the request's id, and signers is empty if a rule allowed the action."""

    id: str
    action: str
    content: Any
    requester: str
    digest: str
    signers: list[str]
    role: str
    quorum: int
    ruleset: str
    revision: int
    expires_at: datetime


def verify_proof(proof: str, keys: types.ProofKeys, *, action: str, ruleset: str, now: datetime | None = None) -> VerifiedProof:
    """Checks a proof against the keys from api.jwks(), and returns what it states, or raises InvalidProof.

    This check cannot see whether the proof has been used or withdrawn. Call the client's redeem method instead, or else
    remember each id until its proof expires, and refuse a repeat. It needs the package's extra "proofs".
    """
    if not action or not ruleset:
        raise ValueError("verify a proof: name the action and the rule set to expect")
    claims = _signed_claims(proof, keys)
    expires_at = datetime.fromtimestamp(claims["exp"], timezone.utc)
    if claims["aud"] != action:
        raise InvalidProof(f"the proof is for the action {claims['aud']}, not {action}")
    if claims["ruleset"] != ruleset:
        raise InvalidProof(f"the proof is for the rule set {claims['ruleset']}, not {ruleset}")
    if (now or datetime.now(timezone.utc)) >= expires_at:
        raise InvalidProof(f"the proof expired at {expires_at.isoformat()}")
    return VerifiedProof(
        id=claims["jti"],
        action=action,
        content=loads(claims["content"]) if claims["content"] else None,
        requester=claims["sub"],
        digest=claims["digest"],
        signers=claims["signers"] or [],
        role=claims["role"],
        quorum=claims["quorum"],
        ruleset=ruleset,
        revision=claims["revision"],
        expires_at=expires_at,
    )


def _signed_claims(proof: str, keys: types.ProofKeys) -> Any:
    try:
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    except ImportError as error:
        raise ImportError("verify a proof: install the package cryptography, or use the client's redeem method") from error

    malformed = InvalidProof("the proof is malformed or has been altered")
    if not isinstance(proof, str) or len(proof) > _MAX_SIZE:
        raise malformed
    try:
        header, payload, signature = proof.strip().split(".")
        fields = loads(_decode(header))
        if not isinstance(fields, dict) or fields.get("alg") != "EdDSA":
            raise malformed
        key = next((key for key in keys["keys"] if key["kid"] == fields.get("kid")), None)
        if key is None:
            raise UnknownProofKey("the proof names a key that is not among the server's keys")
        Ed25519PublicKey.from_public_bytes(_decode(key["x"])).verify(_decode(signature), f"{header}.{payload}".encode())
        return loads(_decode(payload))
    except (ValueError, RecursionError, InvalidSignature):
        raise malformed from None


def _decode(text: str) -> bytes:
    """Decodes base64url. It accepts one spelling of each value, so that a used proof cannot be passed off as another."""
    data = base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
    if base64.urlsafe_b64encode(data).decode().rstrip("=") != text:
        raise ValueError("not canonical base64url")
    return data
