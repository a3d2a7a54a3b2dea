import base64
import hmac
import time
from datetime import timedelta

import jwt
import pytest

from countersign import InvalidCallback, InvalidProof, UnknownProofKey, verify_callback, verify_proof


@pytest.fixture
def approval(world, cs):
    world.open_shop()
    return cs.ask(action="refund", content={"order": "A", "amount": 5, "currency": "EUR"})


def test_a_proof_has_one_spelling_and_an_end(cs, approval):
    def verify(proof, keys=None, **options):
        return verify_proof(proof, keys or cs.api.jwks(), action="refund", ruleset="shop", **options)

    verified = verify(approval.proof + "\n")
    assert (verified.id, verified.content) == (approval.id, approval.content)
    with pytest.raises(InvalidProof, match="expired"):
        verify(approval.proof, now=verified.expires_at)
    assert verify(approval.proof, now=verified.expires_at - timedelta(seconds=1)) == verified
    spare_bits = approval.proof[:-1] + chr(ord(approval.proof[-1]) + 1)
    for wrong in [spare_bits, approval.proof + "==", approval.proof + ".", "", "é.é.é", "W10..", None]:
        with pytest.raises(InvalidProof, match="malformed"):
            verify(wrong)
    with pytest.raises(UnknownProofKey):
        verify(approval.proof, {"keys": []})


def test_a_stock_jwt_library_verifies_a_proof_until_its_key_is_voided(world, cs, approval):
    def verify(proof, audience="refund"):
        key = jwt.PyJWKSet.from_dict(cs.api.jwks())[jwt.get_unverified_header(proof)["kid"]]
        return jwt.decode(proof, key.key, algorithms=["EdDSA"], issuer="countersign", audience=audience)

    claims = verify(approval.proof)
    assert (claims["sub"], claims["jti"], claims["ruleset"], claims["exp"] - claims["iat"]) == (
        world.name,
        approval.id,
        "shop",
        600,
    )
    assert claims["content"] == '{"order":"A","amount":5,"currency":"EUR"}'
    with pytest.raises(jwt.InvalidAudienceError):
        verify(approval.proof, "transfer")
    header, _, signature = approval.proof.split(".")
    with pytest.raises(jwt.InvalidSignatureError):
        verify(f"{header}.e30.{signature}")
    world.admin.approval_rotate_proof_key()
    verify(approval.proof)
    verify(cs.ask(action="refund", content=approval.content).proof)
    world.admin.approval_rotate_proof_key(void_earlier=True)
    with pytest.raises(KeyError):
        verify(approval.proof)


def signed(offset=0):
    timestamp = str(int(time.time()) + offset)
    signature = base64.b64encode(hmac.digest(b"secret", f"id.{timestamp}.{{}}".encode(), "sha256")).decode()
    return {"webhook-id": "id", "webhook-timestamp": timestamp, "webhook-signature": f"v1,b3RoZXI= v1,{signature}"}


def test_a_callback_needs_its_headers_and_a_secret():
    assert verify_callback(b"{}", signed(), "c2VjcmV0") == {}
    for headers in [{}, signed(3600), {**signed(), "webhook-signature": "v1,é"}, {**signed(), "webhook-timestamp": "nan"}]:
        with pytest.raises(InvalidCallback):
            verify_callback(b"{}", headers, "c2VjcmV0")
    for secret in ["", "whsec_", "not base64"]:
        with pytest.raises(ValueError, match="base64"):
            verify_callback(b"{}", signed(), secret)
