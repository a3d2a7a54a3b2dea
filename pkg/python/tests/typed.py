"""mypy checks this file. Under --strict, each ignore comment fails unless its line has that error."""

from typing_extensions import assert_type

from countersign import Approval, AsyncCountersign, Countersign, types

cs = Countersign()


@cs.gate("refund", role="finance", timeout=60)
def refund(approval: Approval, order: str, amount: float = 1) -> str:
    return approval.proof


class Shop:
    @cs.gate("close")
    async def close(self, day: int) -> bool:
        return True


async def use() -> None:
    assert_type(refund("1042", amount=2), str)
    assert_type(await Shop().close(1), bool)
    assert_type(await AsyncCountersign().api.approval_get("id", wait_ms=1), types.Request)
    refund(1042)  # type: ignore[arg-type]
    cs.ask("Deploy?", quorom=2)  # type: ignore[call-arg]
    cs.api.approval_decide("id", digest="", verdict="aprove")  # type: ignore[arg-type]
