# Code generated from contracts/openapi.json by make generate. DO NOT EDIT.

from typing import Any, Literal, TypedDict

from typing_extensions import NotRequired


class Act(TypedDict):
    at: str
    by: str
    evidence: NotRequired[str]
    text: NotRequired[str]
    verb: Literal["file", "revoke", "abandon", "dismiss"]


class Action(TypedDict):
    data_subject: NotRequired[str]
    description: NotRequired[str]
    editable: bool
    name: str
    proof_ttl_ms: int
    redeemers: list[str]
    schema: Any
    title: str


class ApprovalAddLegalHoldFields(TypedDict):
    counterparty: NotRequired[str]
    data_subject: NotRequired[str]
    id: NotRequired[str]
    reason: str


class ApprovalCancelByOwnerFields(TypedDict):
    reason: NotRequired[str]


class ApprovalCancelFields(TypedDict):
    only_ending: NotRequired[list[str] | None]
    reason: NotRequired[str]


class ApprovalCancelRunFields(TypedDict):
    only_ending: NotRequired[list[str] | None]
    reason: NotRequired[str]


class ApprovalCheckpointRunFields(TypedDict):
    checkpoint: Any
    interrupted: NotRequired[bool]
    revision: int


class ApprovalDecisionsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]
    since: NotRequired[str]
    until: NotRequired[str]


class ApprovalEraseFields(TypedDict):
    counterparty: NotRequired[str]
    data_subject: NotRequired[str]
    dry_run: NotRequired[bool]
    id: NotRequired[str]


class ApprovalFinishRunFields(TypedDict):
    outcome: Literal["completed", "failed"]
    reason: NotRequired[str]


class ApprovalGetFields(TypedDict):
    wait_ms: NotRequired[int]


class ApprovalGetRulesetFields(TypedDict):
    revision: NotRequired[int]


class ApprovalHeldFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class ApprovalListErasuresFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class ApprovalListFields(TypedDict):
    cursor: NotRequired[str]
    key: NotRequired[str]
    limit: NotRequired[int]
    own_key: NotRequired[str]
    owner: NotRequired[str]
    role: NotRequired[str]
    run_id: NotRequired[str]
    state: NotRequired[
        Literal["queued", "pending", "approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"]
    ]


class ApprovalListGrantsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]
    principal: NotRequired[str]


class ApprovalListLegalHoldsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class ApprovalListRulesetsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class ApprovalListRunsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]
    owner: NotRequired[str]
    state: NotRequired[Literal["running", "awaiting_human", "interrupted", "completed", "failed", "expired", "cancelled"]]
    unfinished: NotRequired[bool]


class ApprovalOverviewFields(TypedDict):
    since: NotRequired[str]
    until: NotRequired[str]


class ApprovalPutRulesetFields(TypedDict):
    dry_run: NotRequired[bool]
    source: str


class ApprovalQueueFields(TypedDict):
    about: NotRequired[Literal["requests", "drafts", "plans"]]
    around: NotRequired[str]
    attention: NotRequired[bool]
    cursor: NotRequired[str]
    limit: NotRequired[int]
    mine: NotRequired[bool]
    search: NotRequired[str]


class ApprovalRedeemFields(TypedDict):
    action: NotRequired[str]
    key: str
    proof: str
    ruleset: NotRequired[str]


class ApprovalResolvedFields(TypedDict):
    about: NotRequired[Literal["requests", "drafts", "plans"]]
    cursor: NotRequired[str]
    decider: NotRequired[str]
    limit: NotRequired[int]
    search: NotRequired[str]
    since: NotRequired[str]
    state: NotRequired[Literal["approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"]]
    until: NotRequired[str]


class ApprovalResumeFields(TypedDict):
    key: str


class ApprovalRotateProofKeyFields(TypedDict):
    void_earlier: NotRequired[bool]


class ApprovalStartRunFields(TypedDict):
    data_subject: NotRequired[str]
    idle_timeout_ms: NotRequired[int]
    key: NotRequired[str]
    present: NotRequired[Literal["one", "all"]]
    session: NotRequired[str]


class Arithmetic(TypedDict):
    budget: str
    committed: str
    currency: str
    expected_increment: str
    expected_total: str
    maximum_total: str
    path_increment: str
    remaining: str


class Arrival(TypedDict):
    at: str
    id: str
    title: str


class Attachment(TypedDict):
    content_type: str
    name: str
    sha256: str
    size: int


class AttachmentInput(TypedDict):
    content_type: NotRequired[str]
    data: NotRequired[str]
    name: str
    upload: NotRequired[str]


class AttachmentPart(TypedDict):
    content_type: str
    data: str
    name: str
    parts: int
    sha256: str
    size: int


class Branch(TypedDict):
    name: NotRequired[str]
    request_id: str
    state: Literal[
        "queued", "pending", "approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"
    ]


class Callback(TypedDict):
    abandonment: NotRequired[Act]
    attempts: int
    created_at: str
    id: str
    last_attempt_at: NotRequired[str]
    last_error: NotRequired[str]
    name: str
    next_attempt_at: NotRequired[str]
    outcome: Literal["approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"]
    state: Literal["pending", "delivered", "abandoned"]


class Cancellation(TypedDict):
    by: NotRequired[str]
    reason: NotRequired[str]


class Cancelled(TypedDict):
    count: int
    remaining: int


class Claim(TypedDict):
    at: str
    began_at: NotRequired[str]
    by: str
    deadline: NotRequired[str]
    evidence: NotRequired[str]
    reference: str
    state: Literal["claimed", "dispatching", "delivered", "failed", "unknown", "cancelled"]


class ClaimToken(TypedDict):
    id: str
    state: Literal["claimed", "dispatching", "delivered", "failed", "unknown", "cancelled"]
    token: str


class Contract(TypedDict):
    evidence: NotRequired[str]
    status: Literal["none", "signed", "delivered"]


class Credential(TypedDict):
    expires_at: NotRequired[str]
    name: str
    old_token_expires_at: NotRequired[str]
    token: str


class DaySpend(TypedDict):
    above_deposit: str
    calls: int
    day: str
    in_flight: str
    spent: str
    unknown: str


class DeciderTally(TypedDict):
    approved: int
    changes_requested: int
    name: str
    rejected: int


class Delay(TypedDict):
    cause: Literal["platform_down", "platform_resting", "platform_stopped", "deferred", "not_allowed"]
    reason: str
    since: str
    until: NotRequired[str]


DelegatedRole = TypedDict("DelegatedRole", {"for": str, "role": str, "teams": NotRequired[list[str] | None]})


class Delegation(TypedDict):
    starts_at: str
    to: str
    until: str


class DeliveryAbandonFields(TypedDict):
    evidence: str


class DeliveryBeginFields(TypedDict):
    token: str


class DeliveryCancelClaimFields(TypedDict):
    token: str


class DeliveryClaimFields(TypedDict):
    key: str


class DeliveryCompleteFields(TypedDict):
    coordinate: str
    provider_id: NotRequired[str]
    token: str


class DeliveryDownloadPartFields(TypedDict):
    approval_id: NotRequired[str]
    part: NotRequired[int]


class DeliveryGetFields(TypedDict):
    wait_ms: NotRequired[int]


class DeliveryHeldFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class DeliveryLatencyFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]
    since: NotRequired[str]


class DeliveryListCounterpartiesFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class DeliveryListFields(TypedDict):
    attention: NotRequired[bool]
    claim: NotRequired[Literal["claimed", "dispatching", "delivered", "failed", "unknown", "cancelled"]]
    claimable: NotRequired[bool]
    cursor: NotRequired[str]
    limit: NotRequired[int]
    own_key: NotRequired[str]
    owner: NotRequired[str]
    platform: NotRequired[str]
    state: NotRequired[Literal["open", "drafted", "approved", "rejected", "sent", "closed"]]


class DeliveryListPlatformsFields(TypedDict):
    attention: NotRequired[bool]


class DeliveryMarkFailedFields(TypedDict):
    evidence: str
    token: str


class DeliveryMarkUnknownFields(TypedDict):
    evidence: NotRequired[str]
    token: str


class DeliveryReconcileFields(TypedDict):
    coordinate: str
    evidence: str


class DeliveryRevokeByOwnerFields(TypedDict):
    reason: NotRequired[str]


class DeliveryRevokeFields(TypedDict):
    evidence: str


class DeliverySendAgainFields(TypedDict):
    allow_repeat: NotRequired[bool]
    comment: NotRequired[str]


class DeliveryUploadPartFields(TypedDict):
    after: NotRequired[str]
    data: str


class Destination(TypedDict):
    channel: str
    platform: str
    thread: NotRequired[str]


class Dispatch(TypedDict):
    committed: str
    node: str
    replayed: bool
    reserved: str


class DownloadFields(TypedDict):
    approval_id: NotRequired[str]


class ErasureRecord(TypedDict):
    how_to_end: NotRequired[str]
    id: str
    kind: Literal["request", "run", "draft", "signal", "counterparty", "lineage"]
    legal_hold_id: NotRequired[str]
    state: NotRequired[
        Literal[
            "queued",
            "pending",
            "approved",
            "rejected",
            "changes_requested",
            "expired",
            "cancelled",
            "superseded",
            "denied",
            "running",
            "awaiting_human",
            "interrupted",
            "completed",
            "failed",
            "open",
            "drafted",
            "sent",
            "closed",
            "active",
            "blocked",
        ]
    ]


class Escalation(TypedDict):
    role: str
    timeout_ms: NotRequired[int]


class Fact(TypedDict):
    at: str
    text: str


class Features(TypedDict):
    audio: NotRequired[str]
    background: NotRequired[str]
    extra_runs: NotRequired[str]
    files: NotRequired[str]
    other_models: NotRequired[str]
    server_tools: NotRequired[str]
    stored_context: NotRequired[str]
    web_search: NotRequired[str]


class Fingerprints(TypedDict):
    catalogue: str
    justification: NotRequired[str]
    plan: str
    policy: str
    requirements: str
    task: str


class Gate(TypedDict):
    approval_id: str
    decision_id: NotRequired[str]
    kind: Literal["challenge", "privacy", "tools", "side_effects"]
    signers: NotRequired[list[str] | None]
    state: Literal["pending", "approved", "rejected", "expired", "cancelled", "superseded", "denied", "stale"]


class Grant(TypedDict):
    created_at: str
    expires_at: str
    granters: list[str] | None
    id: str
    max_uses: NotRequired[int]
    pattern: str
    principal: str
    revoked_by: NotRequired[str]
    ruleset: str
    session: str
    teams: NotRequired[list[str] | None]
    uses: int


class GrantTerms(TypedDict):
    duration_ms: int
    uses: NotRequired[int]


class Grantable(TypedDict):
    max_ms: int
    pattern: str


class Hold(TypedDict):
    id: str
    state: Literal[
        "queued",
        "pending",
        "approved",
        "rejected",
        "changes_requested",
        "expired",
        "cancelled",
        "superseded",
        "denied",
        "running",
        "awaiting_human",
        "interrupted",
        "completed",
        "failed",
        "open",
        "drafted",
        "sent",
        "closed",
        "claimed",
        "dispatching",
        "unknown",
        "active",
        "blocked",
        "metered",
        "agent",
        "host",
        "operator",
        "admin",
    ]
    summary: str


class IdentityAddFields(TypedDict):
    budget: NotRequired[str]
    capacity_percent: NotRequired[int]
    email: NotRequired[str]
    expires_at: NotRequired[str]
    kind: Literal["agent", "host", "operator", "admin"]
    may_delegate: NotRequired[bool]
    name: str
    platforms: NotRequired[list[str] | None]
    roles: NotRequired[list[str] | None]
    roles_until: NotRequired[dict[str, str]]
    ruleset: NotRequired[str]
    slack_user: NotRequired[str]
    teams: NotRequired[list[str] | None]


class IdentityDelegateFields(TypedDict):
    starts_at: NotRequired[str]
    to: str
    until: str


class IdentityHeldFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class IdentityLinkFields(TypedDict):
    create: NotRequired[bool]
    subject: str


class IdentityListFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class IdentityLogInFields(TypedDict):
    code: str


class IdentityLogOutFields(TypedDict):
    code: str


class IdentityLoginLinkFields(TypedDict):
    name: NotRequired[str]
    ttl_ms: NotRequired[int]


class IdentityRevokeFields(TypedDict):
    cancel_open: NotRequired[bool]
    void_votes: NotRequired[bool]


class IdentityRotateFields(TypedDict):
    expires_at: NotRequired[str]
    no_expiry: NotRequired[bool]
    overlap_ms: NotRequired[int]


class IdentitySubscribeFields(TypedDict):
    filter: NotRequired[str]
    name: str


class IdentityUpdateFields(TypedDict):
    budget: NotRequired[str | None]
    capacity_percent: NotRequired[int | None]
    email: NotRequired[str | None]
    if_revision: NotRequired[int | None]
    may_delegate: NotRequired[bool | None]
    permanent_roles: NotRequired[list[str] | None]
    platforms: NotRequired[list[str] | None]
    roles: NotRequired[list[str] | None]
    roles_until: NotRequired[dict[str, str]]
    ruleset: NotRequired[str | None]
    slack_user: NotRequired[str | None]
    teams: NotRequired[list[str] | None]


class Judgement(TypedDict):
    line: NotRequired[int]
    quorum: NotRequired[int]
    role: NotRequired[str]
    ruling: Literal["allow", "ask", "deny", "invalid"]
    team: NotRequired[str]


class LegalHold(TypedDict):
    added_at: str
    added_by: str
    id: str
    reason: NotRequired[str]
    released_at: NotRequired[str]
    released_by: NotRequired[str]
    selector: Literal["data_subject", "counterparty", "id"]
    value: NotRequired[str]


class Login(TypedDict):
    cookie: str
    expires_at: str
    proof: str


class LoginLink(TypedDict):
    code: str
    expires_at: str
    name: str
    url: str


class ModelCall(TypedDict):
    at: str
    budget: str
    cost: NotRequired[str]
    currency: str
    deadline: NotRequired[str]
    deposit: str
    evidence: NotRequired[str]
    id: str
    model: str
    principal: str
    provider: str
    provider_request_id: NotRequired[str]
    reconciled_by: NotRequired[str]
    state: Literal["in_flight", "unknown", "reconciled"]
    task: str


class ModelSpend(TypedDict):
    above_deposit: str
    calls: int
    in_flight: str
    model: str
    spent: str
    unknown: str


class NodeOutcome(TypedDict):
    code: Literal["success", "execution_failed", "validation_failed", "candidate_unavailable"]
    next: NotRequired[str]
    probability: str


class Notice(TypedDict):
    at: str
    decision_id: NotRequired[str]
    id: str
    kind: Literal["filed", "rejected", "unreleased", "stopped"]
    text: str


class NotifierAbandonCallbackFields(TypedDict):
    evidence: str


class NotifierListCallbacksFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]
    stuck: NotRequired[bool]


class Outbound(TypedDict):
    attachments: NotRequired[list[Attachment] | None]
    bcc: NotRequired[list[str] | None]
    cc: NotRequired[list[str] | None]
    destination: Destination
    html: NotRequired[str]
    reference: str
    reply_to: NotRequired[str]
    subject: NotRequired[str]
    text: str
    timeout_ms: int


class PageCallback(TypedDict):
    items: list[Callback]
    next: NotRequired[str]


class PageGrant(TypedDict):
    items: list[Grant]
    next: NotRequired[str]


class PageHold(TypedDict):
    items: list[Hold]
    next: NotRequired[str]


class PageLegalHold(TypedDict):
    items: list[LegalHold]
    next: NotRequired[str]


class PageModelCall(TypedDict):
    items: list[ModelCall]
    next: NotRequired[str]


class Permit(TypedDict):
    expires_at: str
    id: str
    node: str


class PlatformStatus(TypedDict):
    deferred: NotRequired[int]
    failures: NotRequired[int]
    name: str
    reason: NotRequired[str]
    since: NotRequired[str]
    state: Literal["ready", "down", "resting", "deferring", "stopped"]
    type: str
    until: NotRequired[str]
    waiting: int


class Policy(TypedDict):
    approve_privacy: NotRequired[list[str] | None]
    approve_tools: NotRequired[list[str] | None]
    calibration_min_samples: NotRequired[int]
    calibration_window: NotRequired[int]
    denied_candidates: NotRequired[list[str] | None]
    if_revision: NotRequired[int | None]
    name: str
    permit_ttl_ms: NotRequired[int]
    revision: int
    tie_breakers: NotRequired[
        list[Literal["lower_maximum", "lower_latency", "fewer_nodes", "prefer_local", "higher_effort"]] | None
    ]
    updated_at: str
    updated_by: str


class Price(TypedDict):
    amount: str
    per: NotRequired[int]


class Prices(TypedDict):
    cache_write_1h_token: NotRequired[Price]
    cache_write_token: NotRequired[Price]
    cached_input_token: NotRequired[Price]
    input_token: NotRequired[Price]
    minute: NotRequired[Price]
    output_token: NotRequired[Price]
    request: NotRequired[Price]
    second: NotRequired[Price]
    tool_call: NotRequired[Price]


class PrincipalSpend(TypedDict):
    above_deposit: str
    calls: int
    in_flight: str
    principal: str
    spent: str
    unknown: str


class PrincipalWarning(TypedDict):
    code: Literal["token_expiring", "token_expired", "unusable_role", "shared_slack_user", "delegation_lapses"]
    detail: str


class ProofKey(TypedDict):
    alg: str
    crv: str
    kid: str
    kty: str
    use: str
    x: str


class ProofKeys(TypedDict):
    keys: list[ProofKey]


class Ranked(TypedDict):
    expected: str
    id: str
    latency_ms: NotRequired[int | None]
    lost_on: NotRequired[
        Literal["expected", "id", "lower_maximum", "lower_latency", "fewer_nodes", "prefer_local", "higher_effort"]
    ]
    maximum: str


class Receipt(TypedDict):
    at: str
    by: str
    coordinate: str
    evidence: NotRequired[str]
    id: str
    provider_id: NotRequired[str]
    reconciled: NotRequired[bool]


class Redemption(TypedDict):
    action: str
    content: Any
    digest: str
    id: str
    quorum: int
    redeemed_at: str
    replayed: bool
    requester: str
    revision: int
    role: NotRequired[str]
    ruleset: str
    signers: list[str]


class Rejection(TypedDict):
    codes: (
        list[
            Literal[
                "candidate_denied",
                "candidate_missing",
                "candidate_stale",
                "candidate_unavailable",
                "capability_mismatch",
                "context_mismatch",
                "currency_mismatch",
                "effort_mismatch",
                "evidence_stale",
                "independence_mismatch",
                "invalid_proposal",
                "latency_mismatch",
                "price_incomplete",
                "privacy_mismatch",
                "retention_mismatch",
                "tool_mismatch",
                "validation_mismatch",
            ]
        ]
        | None
    )
    id: str
    reasons: list[str] | None


class ReplannerCalibrationFields(TypedDict):
    candidate: NotRequired[str]
    cursor: NotRequired[str]
    limit: NotRequired[int]
    policy: NotRequired[str]
    workload: NotRequired[str]


class ReplannerCancelFields(TypedDict):
    reason: NotRequired[str]


class ReplannerDispatchFields(TypedDict):
    key: str
    permit: str


class ReplannerGetFields(TypedDict):
    wait_ms: NotRequired[int]


class ReplannerHeldFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class ReplannerListBudgetsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]


class ReplannerListCallsFields(TypedDict):
    cursor: NotRequired[str]
    limit: NotRequired[int]
    state: NotRequired[Literal["in_flight", "unknown", "reconciled"]]


class ReplannerListFields(TypedDict):
    budget: NotRequired[str]
    cursor: NotRequired[str]
    limit: NotRequired[int]
    state: NotRequired[Literal["active", "completed", "cancelled", "blocked"]]
    unreconciled: NotRequired[bool]


class ReplannerPutPolicyFields(TypedDict):
    approve_privacy: NotRequired[list[str] | None]
    approve_tools: NotRequired[list[str] | None]
    calibration_min_samples: NotRequired[int]
    calibration_window: NotRequired[int]
    denied_candidates: NotRequired[list[str] | None]
    if_revision: NotRequired[int | None]
    permit_ttl_ms: NotRequired[int]
    tie_breakers: NotRequired[
        list[Literal["lower_maximum", "lower_latency", "fewer_nodes", "prefer_local", "higher_effort"]] | None
    ]


class ReplannerReconcileCallFields(TypedDict):
    cost: str
    evidence: str


class ReplannerSpendFields(TypedDict):
    limit: NotRequired[int]
    period: NotRequired[str]


class RequestWarning(TypedDict):
    code: Literal["unheld_role", "unreachable_quorum", "unknown_on_behalf_of", "owner_revoked", "owner_expired"]
    detail: str


class Requirements(TypedDict):
    capabilities: NotRequired[list[str] | None]
    forbidden_tools: NotRequired[list[str] | None]
    independent_validation: NotRequired[bool]
    max_latency_ms: NotRequired[int | None]
    max_retention_days: NotRequired[int | None]
    min_context_tokens: NotRequired[int]
    min_effort: NotRequired[Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]]
    privacy: NotRequired[list[str] | None]
    required_checks: NotRequired[list[str] | None]
    required_tools: NotRequired[list[str] | None]


class Rule(TypedDict):
    line: NotRequired[int]
    reason: NotRequired[str]
    revision: NotRequired[int]
    ruleset: NotRequired[str]
    text: str


class RuleSet(TypedDict):
    actions: NotRequired[list[Action] | None]
    name: str
    revision: int
    sha256: str
    source: NotRequired[str]
    updated_at: str
    updated_by: str


class RuleTally(TypedDict):
    approved: int
    asked: int
    edited: int
    refused: int
    rule: NotRequired[str]
    ruleset: str
    undecided: int


class Run(TypedDict):
    active_at: NotRequired[str]
    branches: list[Branch]
    checkpoint: NotRequired[Any]
    created_at: str
    data_subject: NotRequired[str]
    ended_at: NotRequired[str]
    erased_at: NotRequired[str]
    id: str
    idle_timeout_ms: NotRequired[int]
    key: NotRequired[str]
    owner: str
    present: Literal["one", "all"]
    reason: NotRequired[str]
    revision: int
    session: NotRequired[str]
    state: Literal["running", "awaiting_human", "interrupted", "completed", "failed", "expired", "cancelled"]
    teams: NotRequired[list[str] | None]


class SSOAccount(TypedDict):
    access_until: NotRequired[str]
    groups: NotRequired[list[str] | None]
    issuer: str
    subject: str


class Selection(TypedDict):
    currency: str
    ranked: list[Ranked]
    rejected: list[Rejection]
    selected: NotRequired[str]


class SignalLatency(TypedDict):
    id: str
    received_at: str
    to_decision_ms: NotRequired[int | None]
    to_delivery_ms: NotRequired[int | None]
    to_draft_ms: NotRequired[int | None]


class Spread(TypedDict):
    count: int
    max_ms: int
    p50_ms: int
    p95_ms: int


class Subscription(TypedDict):
    consumer: str
    filter: str
    name: str
    stream: str


class TaskSpend(TypedDict):
    above_deposit: str
    calls: int
    cap: NotRequired[str]
    in_flight: str
    principal: str
    refused: NotRequired[bool]
    spent: str
    task: str
    unknown: str


class Tier(TypedDict):
    above_input_tokens: NotRequired[int]
    mode: NotRequired[str]
    prices: Prices


class Total(TypedDict):
    amount: str
    per: Literal["day", "month"]


class Upload(TypedDict):
    id: str
    sha256: str
    size: int


class Usage(TypedDict):
    cache_write_1h_token: NotRequired[str]
    cache_write_token: NotRequired[str]
    cached_input_token: NotRequired[str]
    input_token: NotRequired[str]
    minute: NotRequired[str]
    output_token: NotRequired[str]
    request: NotRequired[str]
    second: NotRequired[str]
    tool_call: NotRequired[str]


class Version(TypedDict):
    at: str
    by: str
    comment: NotRequired[str]
    content: NotRequired[Any]
    digest: str
    title: NotRequired[str]


VoidedVote = TypedDict(
    "VoidedVote",
    {
        "at": str,
        "by": str,
        "cause": Literal["edit", "admin", "voter"],
        "comment": NotRequired[str],
        "digest": str,
        "for": NotRequired[str],
        "grant": NotRequired[GrantTerms],
        "nonce": str,
        "role": NotRequired[str],
        "verdict": Literal["approve", "reject", "request_changes"],
        "voided_at": str,
        "voided_by": str,
    },
)


Vote = TypedDict(
    "Vote",
    {
        "at": str,
        "by": str,
        "comment": NotRequired[str],
        "for": NotRequired[str],
        "grant": NotRequired[GrantTerms],
        "nonce": str,
        "role": NotRequired[str],
        "verdict": Literal["approve", "reject", "request_changes"],
    },
)


class WaitingTimes(TypedDict):
    count: int
    longest_ms: int
    median_ms: int
    p90_ms: int


class Warning(TypedDict):
    code: Literal[
        "baseline_override_signed_contract",
        "baseline_check_unavailable",
        "destination_of_other_counterparty",
        "unknown_delivery",
        "approved_unsent",
        "repeats_sent",
        "repeats_rejected",
        "repeats_approved",
        "replaced_other_thread",
        "copy_of_edit",
        "send_by_passed",
    ]
    detail: str


class ApprovalDecideFields(TypedDict):
    comment: NotRequired[str]
    digest: str
    edited_content: NotRequired[Any]
    grant: NotRequired[GrantTerms]
    nonce: NotRequired[str]
    verdict: Literal["approve", "reject", "request_changes"]


class ApprovalOpenFields(TypedDict):
    action: NotRequired[str]
    branch: NotRequired[str]
    callback: NotRequired[str]
    content: NotRequired[Any]
    continuation: NotRequired[Any]
    data_subject: NotRequired[str]
    distinct_from_previous: NotRequired[bool]
    editable: NotRequired[bool]
    escalate: NotRequired[list[Escalation] | None]
    key: NotRequired[str]
    kind: NotRequired[Literal["approve", "review"]]
    on_behalf_of: NotRequired[str]
    on_expired: NotRequired[Any]
    priority: NotRequired[Literal["P0", "P1", "P2", "P3"]]
    quorum: NotRequired[int]
    remind_after_ms: NotRequired[int]
    role: NotRequired[str]
    run_id: NotRequired[str]
    timeout_ms: NotRequired[int]
    title: NotRequired[str]


class Authority(TypedDict):
    approval_id: NotRequired[str]
    budget: str
    committed: str
    currency: str
    dispatch_authorized: bool
    expected_increment: str
    expected_total: str
    gates: list[Gate]
    maximum_total: str
    path_increment: str
    reason: NotRequired[Literal["budget_expired", "stale_evidence", "rejected", "expired", "cancelled", "superseded"]]
    remaining: str
    status: Literal["authorized", "approval_required", "rejected"]


class Budget(TypedDict):
    amount: NotRequired[str]
    candidate: NotRequired[str]
    catalogue: NotRequired[str]
    currency: NotRequired[str]
    features: NotRequired[Features]
    if_revision: NotRequired[int | None]
    max_output_tokens: NotRequired[int]
    name: str
    overshoot: NotRequired[Literal["one_call"]]
    policy: NotRequired[str]
    quorum: NotRequired[int]
    revision: int
    role: NotRequired[str]
    top_up: NotRequired[str]
    total: NotRequired[Total]
    updated_at: str
    updated_by: str
    usage: NotRequired[Usage]
    valid_until: NotRequired[str]
    wait_ms: NotRequired[int | None]


class Calibration(TypedDict):
    candidate: str
    enough: bool
    latency_ms: NotRequired[int | None]
    samples: int
    unknown: int
    unmetered: int
    usage: Usage
    workload: NotRequired[str]


class Candidate(TypedDict):
    available: NotRequired[bool | None]
    capabilities: NotRequired[list[str] | None]
    context_tokens: NotRequired[int]
    domain: NotRequired[str]
    effort: NotRequired[Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]]
    id: str
    local: NotRequired[bool]
    max_output_tokens: NotRequired[int]
    multipliers: NotRequired[dict[str, str]]
    observed_at: NotRequired[str]
    plans_only: NotRequired[bool]
    prices: Prices
    privacy: NotRequired[str]
    retention_days: NotRequired[int | None]
    tiers: NotRequired[list[Tier] | None]
    tools: NotRequired[list[str] | None]
    valid_until: NotRequired[str]


class Catalogue(TypedDict):
    candidates: NotRequired[list[Candidate] | None]
    currency: str
    name: str
    revision: int
    size: int
    updated_at: str
    updated_by: str


class Counterparty(TypedDict):
    contract: Contract
    destinations: NotRequired[list[Destination] | None]
    facts: NotRequired[list[Fact] | None]
    name: str
    revision: NotRequired[int]
    updated_at: str
    updated_by: str


Decision = TypedDict(
    "Decision",
    {
        "at": str,
        "by": str,
        "comment": NotRequired[str],
        "for": NotRequired[str],
        "grant": NotRequired[GrantTerms],
        "id": str,
        "nonce": str,
        "role": NotRequired[str],
        "verdict": Literal["approve", "reject", "request_changes"],
    },
)


DecisionEntry = TypedDict(
    "DecisionEntry",
    {
        "action": NotRequired[str],
        "at": str,
        "by": NotRequired[str],
        "comment": NotRequired[str],
        "decider": Literal["person", "requester", "rule", "grant", "timer", "server"],
        "digest": str,
        "erased_at": NotRequired[str],
        "escalated_to": NotRequired[str],
        "event_id": str,
        "final": bool,
        "for": NotRequired[str],
        "grant_id": NotRequired[str],
        "on_behalf_of": NotRequired[str],
        "outcome": Literal[
            "queued", "pending", "approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"
        ],
        "owner": str,
        "previous_digest": NotRequired[str],
        "quorum": int,
        "request_id": str,
        "resumed_at": NotRequired[str],
        "role": NotRequired[str],
        "rule": NotRequired[Rule],
        "teams": NotRequired[list[str] | None],
        "title": str,
        "topic": Literal["request", "action", "draft", "plan", "top_up"],
        "verdict": Literal[
            "approve", "reject", "request_changes", "edit", "deny", "expire", "cancel", "supersede", "void_vote", "void_approval"
        ],
        "voided": bool,
    },
)


class DeliveryFileFields(TypedDict):
    attachments: NotRequired[list[AttachmentInput] | None]
    auto_send_after: NotRequired[str]
    bcc: NotRequired[list[str] | None]
    cc: NotRequired[list[str] | None]
    context: NotRequired[str]
    counterparty: str
    data_subject: NotRequired[str]
    destination: Destination
    force_despite_signed_contract: NotRequired[bool]
    format: NotRequired[Literal["text", "markdown"]]
    key: NotRequired[str]
    origin_user: NotRequired[str]
    priority: NotRequired[Literal["P0", "P1", "P2", "P3"]]
    reply_to: NotRequired[str]
    send_by: NotRequired[str]
    signal_obligation_id: NotRequired[str]
    subject: NotRequired[str]
    summary: NotRequired[str]
    text: str


class DeliveryPutCounterpartyFields(TypedDict):
    contract: NotRequired[Contract]
    destinations: NotRequired[list[Destination] | None]
    facts: NotRequired[list[Fact] | None]
    if_revision: NotRequired[int | None]


class DeliverySignalFields(TypedDict):
    counterparty: str
    data_subject: NotRequired[str]
    destination: Destination
    direction: NotRequired[Literal["we_owe_them", "they_owe_us"]]
    due_at: NotRequired[str]
    key: NotRequired[str]
    received_at: NotRequired[str]
    summary: str


class Difference(TypedDict):
    after: Judgement
    before: Judgement
    created_at: str
    id: str
    requester: str
    title: str


DraftDecision = TypedDict(
    "DraftDecision",
    {
        "at": str,
        "by": str,
        "comment": NotRequired[str],
        "epoch": int,
        "for": NotRequired[str],
        "grant": NotRequired[GrantTerms],
        "id": str,
        "nonce": str,
        "role": NotRequired[str],
        "signed_for": NotRequired[list[str] | None],
        "signers": NotRequired[list[str] | None],
        "verdict": Literal["approve", "reject", "request_changes"],
    },
)


class Erasure(TypedDict):
    at: str
    by: str
    exempt: NotRequired[list[ErasureRecord] | None]
    id: NotRequired[str]
    records: list[ErasureRecord]
    remaining: int
    selector: Literal["data_subject", "counterparty", "id"]
    unfinished: NotRequired[list[ErasureRecord] | None]


EventData = TypedDict(
    "EventData",
    {
        "action": NotRequired[str],
        "amount": NotRequired[str],
        "authority": NotRequired[Literal["authorized", "approval_required", "rejected"]],
        "authority_ref": NotRequired[str],
        "budget": NotRequired[str],
        "by": NotRequired[str],
        "claim": NotRequired[Literal["claimed", "dispatching", "delivered", "failed", "unknown", "cancelled"]],
        "closed_reason": NotRequired[
            Literal["handled", "cancelled", "revoked", "claim_cancelled", "send_by_passed", "no_snapshot", "failed", "abandoned"]
        ],
        "committed": NotRequired[str],
        "currency": NotRequired[str],
        "deadline": NotRequired[str],
        "decision_id": NotRequired[str],
        "delegation": NotRequired[Delegation],
        "deposit": NotRequired[str],
        "digest": NotRequired[str],
        "draft_sha256": NotRequired[str],
        "epoch": NotRequired[int],
        "erasure_id": NotRequired[str],
        "escalated_from": NotRequired[str],
        "escalated_to": NotRequired[str],
        "expires_at": NotRequired[str],
        "for": NotRequired[str],
        "grant_id": NotRequired[str],
        "head": NotRequired[str],
        "idle_timeout_ms": NotRequired[int],
        "kind": NotRequired[
            Literal[
                "approve",
                "review",
                "agent",
                "host",
                "operator",
                "admin",
                "challenge",
                "privacy",
                "tools",
                "side_effects",
                "filed",
                "rejected",
                "unreleased",
                "stopped",
                "requested",
                "escalated",
                "reassigned",
                "vote_again",
                "reminder",
                "flood",
                "budget",
            ]
        ],
        "may_delegate": NotRequired[bool],
        "member_of": NotRequired[list[str] | None],
        "model": NotRequired[str],
        "node": NotRequired[str],
        "notice_id": NotRequired[str],
        "origin": NotRequired[Literal["draft", "challenge", "privacy", "tools", "side_effects", "top_up"]],
        "outcome": NotRequired[
            Literal[
                "approved",
                "rejected",
                "changes_requested",
                "expired",
                "cancelled",
                "superseded",
                "denied",
                "success",
                "execution_failed",
                "validation_failed",
                "candidate_unavailable",
                "outcome_unknown",
                "stale_evidence",
            ]
        ],
        "overlap_until": NotRequired[str],
        "owner": str,
        "period": NotRequired[str],
        "plan_id": NotRequired[str],
        "platform": NotRequired[str],
        "previous_digest": NotRequired[str],
        "quorum": NotRequired[int],
        "related_ref": NotRequired[
            Literal[
                "decision:pending",
                "decision:approved",
                "decision:rejected",
                "decision:changes_requested",
                "decision:expired",
                "decision:cancelled",
                "decision:superseded",
                "decision:denied",
            ]
        ],
        "remind_at": NotRequired[str],
        "revision": NotRequired[int],
        "role": NotRequired[str],
        "role_changed": NotRequired[bool],
        "roles": NotRequired[list[str] | None],
        "roles_granted": NotRequired[list[str] | None],
        "roles_removed": NotRequired[list[str] | None],
        "roles_until": NotRequired[dict[str, str]],
        "rule_line": NotRequired[int],
        "ruleset": NotRequired[str],
        "run_id": NotRequired[str],
        "selector": NotRequired[Literal["data_subject", "counterparty", "id"]],
        "signers": NotRequired[list[str] | None],
        "sso": NotRequired[SSOAccount],
        "state": NotRequired[
            Literal[
                "queued",
                "pending",
                "approved",
                "rejected",
                "changes_requested",
                "expired",
                "cancelled",
                "superseded",
                "denied",
                "running",
                "awaiting_human",
                "interrupted",
                "completed",
                "failed",
                "open",
                "drafted",
                "sent",
                "closed",
                "active",
                "blocked",
                "delivered",
                "abandoned",
                "in_flight",
                "settled",
                "refunded",
                "unknown",
                "reconciled",
                "none",
                "signed",
                "ready",
                "down",
                "resting",
                "deferring",
                "stopped",
            ]
        ],
        "task": NotRequired[str],
        "teams": NotRequired[list[str] | None],
        "teams_granted": NotRequired[list[str] | None],
        "teams_removed": NotRequired[list[str] | None],
        "trigger": NotRequired[
            Literal[
                "execution_failed",
                "validation_failed",
                "candidate_unavailable",
                "stale_evidence",
                "policy_changed",
                "scope_changed",
                "permit_expired",
                "authority_refused",
            ]
        ],
        "usage": NotRequired[Usage],
        "voided_voters": NotRequired[list[str] | None],
        "voter": NotRequired[str],
    },
)


class Filing(TypedDict):
    approval_id: NotRequired[str]
    attachments: NotRequired[list[Attachment] | None]
    auto_send_after: NotRequired[str]
    auto_send_held: NotRequired[str]
    bcc: NotRequired[list[str] | None]
    cc: NotRequired[list[str] | None]
    claim: NotRequired[Claim]
    closed_reason: NotRequired[
        Literal["handled", "cancelled", "revoked", "claim_cancelled", "send_by_passed", "no_snapshot", "failed", "abandoned"]
    ]
    closure: NotRequired[Act]
    context: NotRequired[str]
    copy_id: NotRequired[str]
    counterparty: str
    created_at: str
    data_subject: NotRequired[str]
    decision: NotRequired[DraftDecision]
    delay: NotRequired[Delay]
    destination: Destination
    direction: Literal["we_owe_them", "they_owe_us"]
    draft_sha256: NotRequired[str]
    due_at: NotRequired[str]
    edited_by: NotRequired[str]
    epoch: int
    erased_at: NotRequired[str]
    facts: NotRequired[list[Fact] | None]
    filed_subject: NotRequired[str]
    filed_text: NotRequired[str]
    filer_context: NotRequired[str]
    filer_summary: NotRequired[str]
    format: NotRequired[Literal["text", "markdown"]]
    handled_by: NotRequired[str]
    held: NotRequired[bool]
    id: str
    late_warnings: NotRequired[list[Warning] | None]
    notices: NotRequired[list[Notice] | None]
    origin_user: NotRequired[str]
    owner: str
    priority: NotRequired[Literal["P0", "P1", "P2", "P3"]]
    receipt: NotRequired[Receipt]
    received_at: NotRequired[str]
    reference: NotRequired[str]
    refiled: bool
    refused: NotRequired[list[Act] | None]
    repeated_by: NotRequired[str]
    repeats: NotRequired[str]
    replaces: NotRequired[str]
    reply_to: NotRequired[str]
    send_by: NotRequired[str]
    signal_obligation_id: NotRequired[str]
    state: Literal["open", "drafted", "approved", "rejected", "sent", "closed"]
    subject: NotRequired[str]
    summary: str
    teams: NotRequired[list[str] | None]
    text: NotRequired[str]
    updated_at: str
    warnings: list[Warning]


class LatencyReport(TypedDict):
    items: list[SignalLatency]
    next: NotRequired[str]
    open: int
    signals: int
    to_decision: Spread
    to_delivery: Spread
    to_draft: Spread


class Node(TypedDict):
    calibrate: NotRequired[bool]
    candidate: str
    checks: NotRequired[list[str] | None]
    id: str
    latency_ms: NotRequired[int | None]
    observed_at: NotRequired[str]
    outcomes: list[NodeOutcome] | None
    role: Literal["primary", "validation", "retry", "fallback"]
    side_effects: NotRequired[list[str] | None]
    tools: NotRequired[list[str] | None]
    usage: NotRequired[Usage]
    valid_until: NotRequired[str]
    workload: NotRequired[str]


class Obligation(TypedDict):
    approval_id: NotRequired[str]
    attachments: NotRequired[list[Attachment] | None]
    auto_send_after: NotRequired[str]
    auto_send_held: NotRequired[str]
    bcc: NotRequired[list[str] | None]
    cc: NotRequired[list[str] | None]
    claim: NotRequired[Claim]
    closed_reason: NotRequired[
        Literal["handled", "cancelled", "revoked", "claim_cancelled", "send_by_passed", "no_snapshot", "failed", "abandoned"]
    ]
    closure: NotRequired[Act]
    context: NotRequired[str]
    copy_id: NotRequired[str]
    counterparty: str
    created_at: str
    data_subject: NotRequired[str]
    decision: NotRequired[DraftDecision]
    delay: NotRequired[Delay]
    destination: Destination
    direction: Literal["we_owe_them", "they_owe_us"]
    draft_sha256: NotRequired[str]
    due_at: NotRequired[str]
    edited_by: NotRequired[str]
    epoch: int
    erased_at: NotRequired[str]
    facts: NotRequired[list[Fact] | None]
    filed_subject: NotRequired[str]
    filed_text: NotRequired[str]
    filer_context: NotRequired[str]
    filer_summary: NotRequired[str]
    format: NotRequired[Literal["text", "markdown"]]
    handled_by: NotRequired[str]
    held: NotRequired[bool]
    id: str
    late_warnings: NotRequired[list[Warning] | None]
    notices: NotRequired[list[Notice] | None]
    origin_user: NotRequired[str]
    owner: str
    priority: NotRequired[Literal["P0", "P1", "P2", "P3"]]
    receipt: NotRequired[Receipt]
    received_at: NotRequired[str]
    reference: NotRequired[str]
    refused: NotRequired[list[Act] | None]
    repeated_by: NotRequired[str]
    repeats: NotRequired[str]
    replaces: NotRequired[str]
    reply_to: NotRequired[str]
    send_by: NotRequired[str]
    signal_obligation_id: NotRequired[str]
    state: Literal["open", "drafted", "approved", "rejected", "sent", "closed"]
    subject: NotRequired[str]
    summary: str
    teams: NotRequired[list[str] | None]
    text: NotRequired[str]
    updated_at: str
    warnings: list[Warning]


class Overview(TypedDict):
    always_approved: list[RuleTally]
    automatic: int
    cut_at: NotRequired[str]
    decided: WaitingTimes
    deciders: list[DeciderTally]
    expired: int
    pending: WaitingTimes
    resolved: int
    rules: list[RuleTally]
    withdrawn: int


class PageBudget(TypedDict):
    items: list[Budget]
    next: NotRequired[str]


class PageCalibration(TypedDict):
    items: list[Calibration]
    next: NotRequired[str]


class PageCounterparty(TypedDict):
    items: list[Counterparty]
    next: NotRequired[str]


class PageDecisionEntry(TypedDict):
    items: list[DecisionEntry]
    next: NotRequired[str]


class PageErasure(TypedDict):
    items: list[Erasure]
    next: NotRequired[str]


class PageObligation(TypedDict):
    items: list[Obligation]
    next: NotRequired[str]


class PagePlatformStatus(TypedDict):
    items: list[PlatformStatus]
    next: NotRequired[str]


class PageRuleSet(TypedDict):
    items: list[RuleSet]
    next: NotRequired[str]


class PageRun(TypedDict):
    items: list[Run]
    next: NotRequired[str]


class PlanNode(TypedDict):
    calibrate: NotRequired[bool]
    candidate: str
    chance: str
    checks: NotRequired[list[str] | None]
    cost: str
    id: str
    latency_ms: NotRequired[int | None]
    observed_at: NotRequired[str]
    outcomes: list[NodeOutcome] | None
    prices: Prices
    role: Literal["primary", "validation", "retry", "fallback"]
    side_effects: NotRequired[list[str] | None]
    tools: NotRequired[list[str] | None]
    usage: NotRequired[Usage]
    valid_until: NotRequired[str]
    workload: NotRequired[str]


class Principal(TypedDict):
    budget: NotRequired[str]
    capacity_percent: NotRequired[int]
    created_at: str
    delegated_roles: NotRequired[list[DelegatedRole] | None]
    delegation: NotRequired[Delegation]
    email: NotRequired[str]
    expires_at: NotRequired[str]
    kind: Literal["agent", "host", "operator", "admin"]
    last_used_on: NotRequired[str]
    linked: NotRequired[list[str] | None]
    may_delegate: NotRequired[bool]
    name: str
    old_token_expires_at: NotRequired[str]
    platforms: NotRequired[list[str] | None]
    revision: NotRequired[int]
    revoked_at: NotRequired[str]
    roles: NotRequired[list[str] | None]
    roles_until: NotRequired[dict[str, str]]
    ruleset: NotRequired[str]
    slack_user: NotRequired[str]
    sso: NotRequired[SSOAccount]
    subscriptions: NotRequired[list[Subscription] | None]
    teams: NotRequired[list[str] | None]
    votes_voided_by: NotRequired[str]
    warnings: NotRequired[list[PrincipalWarning] | None]


class Problem(TypedDict):
    code: Literal[
        "invalid",
        "unauthenticated",
        "forbidden",
        "denied",
        "not_found",
        "gone",
        "stale",
        "already_resolved",
        "not_resolved",
        "already_resumed",
        "already_redeemed",
        "key_conflict",
        "wrong_state",
        "claim_active",
        "baseline_refused",
        "no_qualified_plan",
        "limit_reached",
        "over_budget",
        "expired",
        "too_large",
        "capacity_exceeded",
        "rate_limited",
        "unavailable",
    ]
    detail: str
    field: NotRequired[str]
    record_id: NotRequired[str]
    rejected: NotRequired[list[Rejection] | None]
    state: NotRequired[
        Literal[
            "queued",
            "pending",
            "approved",
            "rejected",
            "changes_requested",
            "expired",
            "cancelled",
            "superseded",
            "denied",
            "running",
            "awaiting_human",
            "interrupted",
            "completed",
            "failed",
            "open",
            "drafted",
            "sent",
            "closed",
            "active",
            "blocked",
            "delivered",
            "abandoned",
            "in_flight",
            "settled",
            "refunded",
            "unknown",
            "reconciled",
            "revoked",
        ]
    ]
    status: int
    title: str
    trigger: NotRequired[
        Literal[
            "execution_failed",
            "validation_failed",
            "candidate_unavailable",
            "stale_evidence",
            "policy_changed",
            "scope_changed",
            "permit_expired",
            "authority_refused",
        ]
    ]
    type: str


class Proposal(TypedDict):
    id: str
    nodes: list[Node] | None
    root: str


class Reconciliation(TypedDict):
    at: str
    by: str
    evidence: str
    outcome: Literal["success", "execution_failed", "validation_failed", "candidate_unavailable"]
    usage: NotRequired[Usage]


class ReplannerPutBudgetFields(TypedDict):
    amount: NotRequired[str]
    candidate: NotRequired[str]
    catalogue: NotRequired[str]
    currency: NotRequired[str]
    features: NotRequired[Features]
    if_revision: NotRequired[int | None]
    max_output_tokens: NotRequired[int]
    overshoot: NotRequired[Literal["one_call"]]
    policy: NotRequired[str]
    quorum: NotRequired[int]
    role: NotRequired[str]
    top_up: NotRequired[str]
    total: NotRequired[Total]
    usage: NotRequired[Usage]
    valid_until: NotRequired[str]
    wait_ms: NotRequired[int | None]


class ReplannerPutCatalogueFields(TypedDict):
    candidates: list[Candidate] | None
    currency: str
    if_revision: NotRequired[int | None]


class ReplannerReconcileFields(TypedDict):
    evidence: str
    outcome: Literal["success", "execution_failed", "validation_failed", "candidate_unavailable"]
    usage: NotRequired[Usage]


class ReplannerReplanFields(TypedDict):
    evidence: NotRequired[list[str] | None]
    head: str
    justification: NotRequired[str]
    key: NotRequired[str]
    node: NotRequired[str]
    proposals: list[Proposal] | None
    requirements: NotRequired[Requirements]
    scope_revision: int
    task_fingerprint: NotRequired[str]
    trigger: Literal[
        "execution_failed",
        "validation_failed",
        "candidate_unavailable",
        "stale_evidence",
        "policy_changed",
        "scope_changed",
        "permit_expired",
        "authority_refused",
    ]


class ReplannerReportFields(TypedDict):
    latency_ms: NotRequired[int | None]
    node: str
    outcome: Literal["success", "execution_failed", "validation_failed", "candidate_unavailable", "outcome_unknown"]
    permit: NotRequired[str]
    usage: NotRequired[Usage]


class ReplannerSelectFields(TypedDict):
    catalogue: str
    policy: NotRequired[str]
    proposals: list[Proposal] | None
    requirements: NotRequired[Requirements]


class ReplannerStartFields(TypedDict):
    budget: str
    catalogue: NotRequired[str]
    data_subject: NotRequired[str]
    evidence: NotRequired[list[str] | None]
    justification: NotRequired[str]
    key: NotRequired[str]
    max_attempts: NotRequired[int]
    max_replans: NotRequired[int | None]
    policy: NotRequired[str]
    proposals: list[Proposal] | None
    requirements: NotRequired[Requirements]
    scope_revision: int
    task_fingerprint: str


class Request(TypedDict):
    action: NotRequired[str]
    branch: NotRequired[str]
    callback: NotRequired[str]
    cancellation: NotRequired[Cancellation]
    content: NotRequired[Any]
    continuation: NotRequired[Any]
    created_at: str
    data_subject: NotRequired[str]
    deadline: NotRequired[str]
    decision: NotRequired[Decision]
    digest: str
    distinct_from_previous: NotRequired[bool]
    due_at: NotRequired[str]
    editable: NotRequired[bool]
    edited_by: NotRequired[str]
    erased_at: NotRequired[str]
    escalate: NotRequired[list[Escalation] | None]
    escalated_from: NotRequired[str]
    escalated_to: NotRequired[str]
    grant_id: NotRequired[str]
    grantable: NotRequired[Grantable]
    held: NotRequired[bool]
    id: str
    key: NotRequired[str]
    kind: Literal["approve", "review"]
    on_behalf_of: NotRequired[str]
    on_expired: NotRequired[Any]
    origin: NotRequired[Literal["draft", "challenge", "privacy", "tools", "side_effects", "top_up"]]
    place: NotRequired[str]
    priority: NotRequired[Literal["P0", "P1", "P2", "P3"]]
    quorum: int
    redeemed_at: NotRequired[str]
    redeemed_by: NotRequired[str]
    remind_after_ms: NotRequired[int]
    requester: str
    resolved_at: NotRequired[str]
    resume_by: NotRequired[str]
    resumed_at: NotRequired[str]
    role: NotRequired[str]
    rule: NotRequired[Rule]
    ruleset: NotRequired[str]
    ruleset_revision: NotRequired[int]
    run_id: str
    stale_at: NotRequired[str]
    state: Literal[
        "queued", "pending", "approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"
    ]
    teams: NotRequired[list[str] | None]
    timeout_ms: NotRequired[int]
    title: str
    voided: NotRequired[Cancellation]
    voided_voters: NotRequired[list[str] | None]
    votes: list[Vote]
    warnings: NotRequired[list[RequestWarning] | None]


class Resolved(TypedDict):
    items: list[Request]
    next: NotRequired[str]
    reached: NotRequired[str]


class Resumption(TypedDict):
    action: NotRequired[str]
    branch: NotRequired[str]
    checkpoint: NotRequired[Any]
    content: NotRequired[Any]
    continuation: NotRequired[Any]
    decision: NotRequired[Decision]
    digest: str
    escalated_to: NotRequired[str]
    id: str
    on_expired: NotRequired[Any]
    outcome: Literal["approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied"]
    proof: NotRequired[str]
    quorum: int
    replayed: bool
    revision: int
    role: NotRequired[str]
    rule: NotRequired[Rule]
    run_id: str
    signers: list[str]


class Revocation(TypedDict):
    budget: NotRequired[str]
    capacity_percent: NotRequired[int]
    created_at: str
    delegated_roles: NotRequired[list[DelegatedRole] | None]
    delegation: NotRequired[Delegation]
    email: NotRequired[str]
    expires_at: NotRequired[str]
    kind: Literal["agent", "host", "operator", "admin"]
    last_used_on: NotRequired[str]
    linked: NotRequired[list[str] | None]
    may_delegate: NotRequired[bool]
    name: str
    old_token_expires_at: NotRequired[str]
    platforms: NotRequired[list[str] | None]
    revision: NotRequired[int]
    revoked_at: NotRequired[str]
    roles: NotRequired[list[str] | None]
    roles_until: NotRequired[dict[str, str]]
    ruleset: NotRequired[str]
    slack_user: NotRequired[str]
    sso: NotRequired[SSOAccount]
    subscriptions: NotRequired[list[Subscription] | None]
    teams: NotRequired[list[str] | None]
    unfinished: NotRequired[bool]
    votes_voided_by: NotRequired[str]
    warnings: NotRequired[list[PrincipalWarning] | None]


class RuleSetUpdate(TypedDict):
    actions: NotRequired[list[Action] | None]
    changed: bool
    checked: NotRequired[int]
    differences: NotRequired[list[Difference] | None]
    name: str
    revision: int
    sha256: str
    source: NotRequired[str]
    updated_at: str
    updated_by: str
    warnings: NotRequired[list[str] | None]


class Spend(TypedDict):
    above_deposit: str
    budget: str
    by_day: list[DaySpend]
    by_model: list[ModelSpend]
    by_principal: list[PrincipalSpend]
    by_task: list[TaskSpend]
    calls: int
    currency: str
    hold_id: NotRequired[str]
    in_flight: str
    period: str
    refused: NotRequired[bool]
    remaining: NotRequired[str]
    requests: list[str]
    spent: str
    tasks: int
    total: NotRequired[str]
    unknown: str


class Step(TypedDict):
    actual: NotRequired[str]
    at: str
    by: str
    candidate: str
    latency_ms: NotRequired[int | None]
    node: str
    outcome: NotRequired[Literal["success", "execution_failed", "validation_failed", "candidate_unavailable", "outcome_unknown"]]
    permit: str
    reserved: str
    usage: NotRequired[Usage]


class Attempt(TypedDict):
    at: str
    budget_revision: int
    by: str
    evidence: NotRequired[list[str] | None]
    expected: str
    failed_node: NotRequired[str]
    fingerprints: Fingerprints
    gates: NotRequired[list[Gate] | None]
    hash: str
    maximum: str
    parent: NotRequired[str]
    plan_id: str
    scope_revision: int
    steps: NotRequired[list[Step] | None]
    trigger: NotRequired[
        Literal[
            "execution_failed",
            "validation_failed",
            "candidate_unavailable",
            "stale_evidence",
            "policy_changed",
            "scope_changed",
            "permit_expired",
            "authority_refused",
        ]
    ]
    voided_permits: NotRequired[list[str] | None]


class Event(TypedDict):
    data: EventData
    datacontenttype: str
    id: str
    source: str
    specversion: str
    subject: str
    time: str
    type: Literal[
        "countersign.v1.approval.queued",
        "countersign.v1.approval.requested",
        "countersign.v1.approval.edited",
        "countersign.v1.approval.voted",
        "countersign.v1.approval.vote_voided",
        "countersign.v1.approval.approved",
        "countersign.v1.approval.rejected",
        "countersign.v1.approval.changes_requested",
        "countersign.v1.approval.expired",
        "countersign.v1.approval.cancelled",
        "countersign.v1.approval.superseded",
        "countersign.v1.approval.denied",
        "countersign.v1.approval.resumed",
        "countersign.v1.approval.resume_refused",
        "countersign.v1.approval.redeemed",
        "countersign.v1.approval.voided",
        "countersign.v1.approval.granted",
        "countersign.v1.approval.grant_revoked",
        "countersign.v1.approval.run_started",
        "countersign.v1.approval.run_paused",
        "countersign.v1.approval.run_checkpointed",
        "countersign.v1.approval.run_ended",
        "countersign.v1.approval.ruleset_put",
        "countersign.v1.approval.proof_key_rotated",
        "countersign.v1.approval.proofs_voided",
        "countersign.v1.approval.erased",
        "countersign.v1.approval.erasure_recorded",
        "countersign.v1.approval.legal_hold_added",
        "countersign.v1.approval.legal_hold_released",
        "countersign.v1.delivery.signalled",
        "countersign.v1.delivery.filed",
        "countersign.v1.delivery.refiled",
        "countersign.v1.delivery.auto_send_fired",
        "countersign.v1.delivery.auto_send_held",
        "countersign.v1.delivery.approved",
        "countersign.v1.delivery.rejected",
        "countersign.v1.delivery.changes_requested",
        "countersign.v1.delivery.stale",
        "countersign.v1.delivery.deferred",
        "countersign.v1.delivery.claimed",
        "countersign.v1.delivery.dispatching",
        "countersign.v1.delivery.sent",
        "countersign.v1.delivery.unknown",
        "countersign.v1.delivery.failed",
        "countersign.v1.delivery.refused",
        "countersign.v1.delivery.closed",
        "countersign.v1.delivery.dismissed",
        "countersign.v1.delivery.erased",
        "countersign.v1.delivery.platform_changed",
        "countersign.v1.delivery.counterparty_recorded",
        "countersign.v1.replanner.catalogue_put",
        "countersign.v1.replanner.policy_put",
        "countersign.v1.replanner.budget_put",
        "countersign.v1.replanner.started",
        "countersign.v1.replanner.replanned",
        "countersign.v1.replanner.asked",
        "countersign.v1.replanner.granted",
        "countersign.v1.replanner.refused",
        "countersign.v1.replanner.permitted",
        "countersign.v1.replanner.dispatched",
        "countersign.v1.replanner.reported",
        "countersign.v1.replanner.completed",
        "countersign.v1.replanner.cancelled",
        "countersign.v1.replanner.blocked",
        "countersign.v1.replanner.reconciled",
        "countersign.v1.replanner.erased",
        "countersign.v1.replanner.call_settled",
        "countersign.v1.replanner.call_unknown",
        "countersign.v1.replanner.call_reconciled",
        "countersign.v1.replanner.top_up_asked",
        "countersign.v1.replanner.top_up_granted",
        "countersign.v1.replanner.top_up_refused",
        "countersign.v1.replanner.total_warned",
        "countersign.v1.notifier.callback_stuck",
        "countersign.v1.notifier.callback_delivered",
        "countersign.v1.notifier.callback_abandoned",
        "countersign.v1.notifier.delivered",
        "countersign.v1.notifier.withheld",
        "countersign.v1.identity.added",
        "countersign.v1.identity.updated",
        "countersign.v1.identity.rotated",
        "countersign.v1.identity.revoked",
        "countersign.v1.identity.token_expiring",
        "countersign.v1.identity.token_expired",
        "countersign.v1.identity.overlap_ended",
        "countersign.v1.identity.role_expired",
        "countersign.v1.identity.delegated",
        "countersign.v1.identity.delegation_ended",
        "countersign.v1.identity.subscribed",
        "countersign.v1.identity.login_offered",
        "countersign.v1.identity.logged_in",
        "countersign.v1.identity.logged_out",
        "countersign.v1.identity.unsubscribed",
        "countersign.v1.identity.confirmed",
        "countersign.v1.approval.confirmed",
        "countersign.v1.delivery.confirmed",
        "countersign.v1.replanner.confirmed",
    ]


class History(TypedDict):
    items: list[Event]
    versions: NotRequired[list[Version] | None]
    voided_votes: NotRequired[list[VoidedVote] | None]


class PagePrincipal(TypedDict):
    items: list[Principal]
    next: NotRequired[str]


class PageRequest(TypedDict):
    items: list[Request]
    next: NotRequired[str]


class Plan(TypedDict):
    expected: str
    id: str
    latency_ms: NotRequired[int | None]
    maximum: str
    nodes: list[PlanNode] | None
    root: str


class Queue(TypedDict):
    after_id: NotRequired[str]
    before_id: NotRequired[str]
    items: list[Request]
    matching: int
    newest: NotRequired[Arrival]
    next: NotRequired[str]
    offset: NotRequired[int]
    pending: int
    previous: NotRequired[str]
    unsearched: NotRequired[int]


class Reasoning(TypedDict):
    arithmetic: Arithmetic
    plan: Plan
    selection: Selection
    why: str


class Explanation(TypedDict):
    attempts: NotRequired[list[Attempt] | None]
    authority: Authority
    budget: str
    cancellation: NotRequired[Cancellation]
    catalogue: str
    created_at: str
    data_subject: NotRequired[str]
    dispatched: NotRequired[str]
    entries: list[Any] | None
    erased_at: NotRequired[str]
    head: str
    held: NotRequired[bool]
    id: str
    max_attempts: int
    max_replans: int
    next_node: NotRequired[str]
    owner: str
    plan: NotRequired[Plan]
    policy: NotRequired[str]
    reasons: list[Reasoning] | None
    reconciliation: NotRequired[Reconciliation]
    requirements: NotRequired[Requirements]
    revision: int
    scope_revision: int
    state: Literal["active", "completed", "cancelled", "blocked"]
    task_fingerprint: str
    teams: NotRequired[list[str] | None]
    updated_at: str


class Lineage(TypedDict):
    attempts: NotRequired[list[Attempt] | None]
    authority: Authority
    budget: str
    cancellation: NotRequired[Cancellation]
    catalogue: str
    created_at: str
    data_subject: NotRequired[str]
    dispatched: NotRequired[str]
    erased_at: NotRequired[str]
    head: str
    held: NotRequired[bool]
    id: str
    max_attempts: int
    max_replans: int
    next_node: NotRequired[str]
    owner: str
    plan: NotRequired[Plan]
    policy: NotRequired[str]
    reconciliation: NotRequired[Reconciliation]
    requirements: NotRequired[Requirements]
    revision: int
    scope_revision: int
    state: Literal["active", "completed", "cancelled", "blocked"]
    task_fingerprint: str
    teams: NotRequired[list[str] | None]
    updated_at: str


class PageLineage(TypedDict):
    items: list[Lineage]
    next: NotRequired[str]
