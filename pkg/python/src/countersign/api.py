# Code generated from contracts/openapi.json by make generate. DO NOT EDIT.
"""One method for each operation of the API, except the event stream. Each method makes one attempt."""

from __future__ import annotations

from typing import cast

from typing_extensions import Unpack

from . import types
from ._call import AsyncOperations, Call, Operations


class Api(Operations):
    """The operations of the API, as blocking methods."""

    def approval_add_legal_hold(self, **fields: Unpack[types.ApprovalAddLegalHoldFields]) -> types.LegalHold:
        """Exempts the records about a person or a counterparty, or the record that has an ID, from erasure and from
        retirement. A legal hold on a name also covers the records that are created later. Repeating the call with
        the same input returns the legal hold that is in force. Up to 1,000 can be in force."""
        return cast("types.LegalHold", self._send(Call("POST", "/v1/legal-holds", [], body=fields)))

    def approval_cancel(self, id: str, **fields: Unpack[types.ApprovalCancelFields]) -> types.Request:
        """Cancels an unresolved request. It also ends the request's run, which cancels the run's other unresolved requests."""
        return cast("types.Request", self._send(Call("POST", "/v1/approvals/{}/cancel", [id], body=fields)))

    def approval_cancel_by_owner(self, owner: str, **fields: Unpack[types.ApprovalCancelByOwnerFields]) -> types.Cancelled:
        """Cancels a principal's unfinished runs and unresolved requests, including those that its plans have opened. It
        leaves the requests of drafts and top-ups, and standalone requests that are resolved. One call cancels up
        to 256 runs."""
        return cast("types.Cancelled", self._send(Call("POST", "/v1/owners/{}/cancel", [owner], body=fields)))

    def approval_cancel_run(self, id: str, **fields: Unpack[types.ApprovalCancelRunFields]) -> types.Run:
        """Ends a run as cancelled, and cancels its unresolved requests. The run releases nothing afterwards, so this call
        also takes back an approval that has not been resumed."""
        return cast("types.Run", self._send(Call("POST", "/v1/runs/{}/cancel", [id], body=fields)))

    def approval_checkpoint_run(self, id: str, **fields: Unpack[types.ApprovalCheckpointRunFields]) -> types.Run:
        """Replaces the checkpoint of one of the caller's runs. The call fails with stale if the given revision is not the
        current one."""
        return cast("types.Run", self._send(Call("POST", "/v1/runs/{}/checkpoint", [id], body=fields)))

    def approval_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored request or run. First check that nobody acted on it after the backup was taken."""
        return cast("types.Hold", self._send(Call("POST", "/v1/held/requests/{}/confirm", [id])))

    def approval_decide(self, id: str, **fields: Unpack[types.ApprovalDecideFields]) -> types.Request:
        """Records the caller's verdict on a pending request. An approval resolves the request once the quorum is reached, and
        any other verdict resolves it immediately. Repeating the same verdict changes nothing."""
        return cast("types.Request", self._send(Call("POST", "/v1/approvals/{}/decide", [id], body=fields)))

    def approval_decisions(self, **fields: Unpack[types.ApprovalDecisionsFields]) -> types.PageDecisionEntry:
        """Lists the decisions about requests, in the order in which they were stored. It has one item for each vote and edit,
        for each vote or approval that was voided, and for each other way in which a request ends. Agents and hosts
        see only the decisions about their own requests."""
        return cast("types.PageDecisionEntry", self._send(Call("GET", "/v1/decisions", [], query=fields)))

    def approval_erase(self, **fields: Unpack[types.ApprovalEraseFields]) -> types.Erasure:
        """Erases the records about a person or a counterparty, or the record that has an ID. From its answer on, no call
        returns their titles, content, comments, addresses or attachments. Their states, times and digests stay,
        and so do the names of the principals who asked and decided. The bytes stay on the disk until the store is
        compacted."""
        return cast("types.Erasure", self._send(Call("POST", "/v1/erasures", [], body=fields)))

    def approval_finish_run(self, id: str, **fields: Unpack[types.ApprovalFinishRunFields]) -> types.Run:
        """Ends one of the caller's runs as completed or failed, and cancels its unresolved requests."""
        return cast("types.Run", self._send(Call("POST", "/v1/runs/{}/finish", [id], body=fields)))

    def approval_get(self, id: str, **fields: Unpack[types.ApprovalGetFields]) -> types.Request:
        """Returns a request. With wait_ms, it first waits until the request is resolved or that time has passed. Agents and
        hosts can read only their own requests."""
        return cast("types.Request", self._send(Call("GET", "/v1/approvals/{}", [id], query=fields)))

    def approval_get_ruleset(self, name: str, **fields: Unpack[types.ApprovalGetRulesetFields]) -> types.RuleSet:
        """Returns a rule set with its text and its actions. Agents and hosts can read only the current revision of the rule
        set that they are bound to."""
        return cast("types.RuleSet", self._send(Call("GET", "/v1/rulesets/{}", [name], query=fields)))

    def approval_get_run(self, id: str) -> types.Run:
        """Returns a run with its checkpoint and its open branches. Agents and hosts can read only their own runs."""
        return cast("types.Run", self._send(Call("GET", "/v1/runs/{}", [id])))

    def approval_held(self, **fields: Unpack[types.ApprovalHeldFields]) -> types.PageHold:
        """Lists the requests and runs that a restore has put on hold, sorted by ID."""
        return cast("types.PageHold", self._send(Call("GET", "/v1/held/requests", [], query=fields)))

    def approval_history(self, id: str) -> types.History:
        """Returns the events of a request, oldest first, every version of its content if it was edited, and the votes that no
        longer count. An edit from before an escalation is in the history of the request in escalated_from."""
        return cast("types.History", self._send(Call("GET", "/v1/approvals/{}/history", [id])))

    def approval_list(self, **fields: Unpack[types.ApprovalListFields]) -> types.PageRequest:
        """Lists requests, newest first. The items omit content, continuation and on_expired. Agents and hosts see only their
        own requests."""
        return cast("types.PageRequest", self._send(Call("GET", "/v1/approvals", [], query=fields)))

    def approval_list_erasures(self, **fields: Unpack[types.ApprovalListErasuresFields]) -> types.PageErasure:
        """Lists the erasures that have been made, newest first."""
        return cast("types.PageErasure", self._send(Call("GET", "/v1/erasures", [], query=fields)))

    def approval_list_grants(self, **fields: Unpack[types.ApprovalListGrantsFields]) -> types.PageGrant:
        """Lists the grants that are in force, newest first."""
        return cast("types.PageGrant", self._send(Call("GET", "/v1/grants", [], query=fields)))

    def approval_list_legal_holds(self, **fields: Unpack[types.ApprovalListLegalHoldsFields]) -> types.PageLegalHold:
        """Lists the legal holds that are in force, newest first."""
        return cast("types.PageLegalHold", self._send(Call("GET", "/v1/legal-holds", [], query=fields)))

    def approval_list_rulesets(self, **fields: Unpack[types.ApprovalListRulesetsFields]) -> types.PageRuleSet:
        """Lists the rule sets, sorted by name. The items omit source and actions."""
        return cast("types.PageRuleSet", self._send(Call("GET", "/v1/rulesets", [], query=fields)))

    def approval_list_runs(self, **fields: Unpack[types.ApprovalListRunsFields]) -> types.PageRun:
        """Lists the runs that were started with `approval_start_run`, newest first. The items omit their checkpoints. Agents
        and hosts see only their own runs."""
        return cast("types.PageRun", self._send(Call("GET", "/v1/runs", [], query=fields)))

    def approval_open(self, **fields: Unpack[types.ApprovalOpenFields]) -> types.Request:
        """Opens a request, which asks a person for a decision. The call returns immediately. Wait for the resolution with
        `approval_get`, and then call `approval_resume` before you act."""
        return cast("types.Request", self._send(Call("POST", "/v1/approvals", [], body=fields)))

    def approval_overview(self, **fields: Unpack[types.ApprovalOverviewFields]) -> types.Overview:
        """Returns figures about the requests that are pending, and about those that were resolved in a period. It counts only
        the requests that the caller may read."""
        return cast("types.Overview", self._send(Call("GET", "/v1/overview", [], query=fields)))

    def approval_proof_keys(self) -> types.ProofKeys:
        """Returns the public keys that verify proofs. The path /.well-known/jwks.json serves the same document without a
        token."""
        return cast("types.ProofKeys", self._send(Call("GET", "/v1/proofs/keys", [])))

    def approval_put_ruleset(self, name: str, **fields: Unpack[types.ApprovalPutRulesetFields]) -> types.RuleSetUpdate:
        """Stores a rules file as the next revision of a rule set, and creates the rule set if necessary. If the file has a
        mistake, the call fails with invalid, names the line and changes nothing. Storing the same text again does
        not create a revision."""
        return cast("types.RuleSetUpdate", self._send(Call("PUT", "/v1/rulesets/{}", [name], body=fields)))

    def approval_queue(self, **fields: Unpack[types.ApprovalQueueFields]) -> types.Queue:
        """Lists the pending requests as the inbox shows them, ordered by priority and then by the time left. The items omit
        content, continuation and on_expired."""
        return cast("types.Queue", self._send(Call("GET", "/v1/queue", [], query=fields)))

    def approval_redeem(self, **fields: Unpack[types.ApprovalRedeemFields]) -> types.Redemption:
        """Checks a proof and returns the approved action, once. The caller must be one of the action's redeemers. The first
        key that is used claims the proof. A retry with that key is answered again, and any other key fails with
        already_redeemed."""
        return cast("types.Redemption", self._send(Call("POST", "/v1/proofs/redeem", [], body=fields)))

    def approval_release_legal_hold(self, id: str) -> types.LegalHold:
        """Ends a legal hold, and erases its name and its reason. Repeating the call changes nothing."""
        return cast("types.LegalHold", self._send(Call("POST", "/v1/legal-holds/{}/release", [id])))

    def approval_resolved(self, **fields: Unpack[types.ApprovalResolvedFields]) -> types.Resolved:
        """Lists the resolved requests in the order in which their resolutions were stored, newest first. The items omit
        content, continuation and on_expired."""
        return cast("types.Resolved", self._send(Call("GET", "/v1/resolved", [], query=fields)))

    def approval_resume(self, id: str, **fields: Unpack[types.ApprovalResumeFields]) -> types.Resumption:
        """Returns the outcome of a resolved request to its requester, with the approved content if there is any. The first
        key that is used claims the outcome. A retry with that key is answered again, and any other key fails with
        already_resumed."""
        return cast("types.Resumption", self._send(Call("POST", "/v1/approvals/{}/resume", [id], body=fields)))

    def approval_revoke_grant(self, id: str) -> types.Grant:
        """Ends a grant. Repeating the call changes nothing."""
        return cast("types.Grant", self._send(Call("POST", "/v1/grants/{}/revoke", [id])))

    def approval_rotate_proof_key(self, **fields: Unpack[types.ApprovalRotateProofKeyFields]) -> types.ProofKeys:
        """Makes the server sign proofs with a new key, and returns the keys that verify proofs from now on. Unless
        void_earlier is set, proofs that were signed with an earlier key stay valid until they expire."""
        return cast("types.ProofKeys", self._send(Call("POST", "/v1/proofs/keys/rotate", [], body=fields)))

    def approval_start_run(self, **fields: Unpack[types.ApprovalStartRunFields]) -> types.Run:
        """Starts a run, which groups the requests of one piece of work. Until it ends, the run counts once against the
        server's limit on pending approvals, however many requests it has."""
        return cast("types.Run", self._send(Call("POST", "/v1/runs", [], body=fields)))

    def delivery_abandon(self, id: str, **fields: Unpack[types.DeliveryAbandonFields]) -> types.Obligation:
        """Closes an obligation whose claim is unknown, which frees its slot for a new draft. The claim stays unknown, and
        nothing is sent."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/abandon", [id], body=fields)))

    def delivery_begin(self, id: str, **fields: Unpack[types.DeliveryBeginFields]) -> types.Outbound:
        """Returns the approved message and marks its claim as dispatching. The call succeeds at most once for a claim, so a
        retry cannot recover a lost response."""
        return cast("types.Outbound", self._send(Call("POST", "/v1/obligations/{}/begin", [id], body=fields)))

    def delivery_cancel_claim(self, id: str, **fields: Unpack[types.DeliveryCancelClaimFields]) -> types.Obligation:
        """Cancels a claim whose sending has not begun, and closes the obligation. The approval is used up, so sending the
        message later needs a new approval."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/cancel-claim", [id], body=fields)))

    def delivery_claim(self, id: str, **fields: Unpack[types.DeliveryClaimFields]) -> types.ClaimToken:
        """Claims an approved message on an external platform, so that the caller can send it. An approval allows only one
        claim. A retry with the same key returns the same token, and any other key is refused."""
        return cast("types.ClaimToken", self._send(Call("POST", "/v1/obligations/{}/claim", [id], body=fields)))

    def delivery_complete(self, id: str, **fields: Unpack[types.DeliveryCompleteFields]) -> types.Obligation:
        """Records that a message was delivered, and stores its receipt. If the claim has become unknown in the meantime, the
        call counts as a reconciliation."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/complete", [id], body=fields)))

    def delivery_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored draft, so that it can be sent. First check that the message was not sent after the
        backup was taken."""
        return cast("types.Hold", self._send(Call("POST", "/v1/held/drafts/{}/confirm", [id])))

    def delivery_dismiss(self, id: str) -> types.Obligation:
        """Records that a message that was approved but not sent needs no more attention. It applies to obligations that were
        closed as failed, no_snapshot or send_by_passed."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/dismiss", [id])))

    def delivery_download_part(
        self, id: str, sha256: str, **fields: Unpack[types.DeliveryDownloadPartFields]
    ) -> types.AttachmentPart:
        """Returns one part of an attachment to a caller who may read its obligation."""
        return cast(
            "types.AttachmentPart", self._send(Call("GET", "/v1/obligations/{}/attachments/{}/parts", [id, sha256], query=fields))
        )

    def delivery_file(self, **fields: Unpack[types.DeliveryFileFields]) -> types.Filing:
        """Files a draft message and opens a request for a person to review it. A counterparty, a platform and a channel form
        a slot, which has at most one waiting draft. If the caller already has a draft waiting in the slot, the new
        draft replaces it."""
        return cast("types.Filing", self._send(Call("POST", "/v1/obligations", [], body=fields)))

    def delivery_file_again(self, id: str) -> types.Filing:
        """Files a copy of a message that was closed as failed, no_snapshot, send_by_passed or abandoned, and dismisses the
        old obligation. The copy belongs to the original filer and needs a new approval. A message has at most one
        copy, which a repeated call returns."""
        return cast("types.Filing", self._send(Call("POST", "/v1/obligations/{}/file-again", [id])))

    def delivery_get(self, id: str, **fields: Unpack[types.DeliveryGetFields]) -> types.Obligation:
        """Returns an obligation. With wait_ms, it first waits until the obligation is sent, rejected, closed or sent back for
        changes, its claim is unknown, or that time has passed. Agents can read only their own obligations. A host
        that is limited to some platforms can read its own, and those on its platforms."""
        return cast("types.Obligation", self._send(Call("GET", "/v1/obligations/{}", [id], query=fields)))

    def delivery_get_counterparty(self, name: str) -> types.Counterparty:
        """Returns the record of a counterparty, including its facts."""
        return cast("types.Counterparty", self._send(Call("GET", "/v1/counterparties/{}", [name])))

    def delivery_held(self, **fields: Unpack[types.DeliveryHeldFields]) -> types.PageHold:
        """Lists the drafts that a restore has put on hold, sorted by ID."""
        return cast("types.PageHold", self._send(Call("GET", "/v1/held/drafts", [], query=fields)))

    def delivery_history(self, id: str) -> types.History:
        """Returns the events of an obligation, oldest first."""
        return cast("types.History", self._send(Call("GET", "/v1/obligations/{}/history", [id])))

    def delivery_latency(self, **fields: Unpack[types.DeliveryLatencyFields]) -> types.LatencyReport:
        """Reports how long it took for signals to get a draft, a decision and a delivery. An agent's report covers only its
        own signals."""
        return cast("types.LatencyReport", self._send(Call("GET", "/v1/reports/latency", [], query=fields)))

    def delivery_list(self, **fields: Unpack[types.DeliveryListFields]) -> types.PageObligation:
        """Lists obligations, newest first. The items omit the text of the message. Agents see only their own obligations."""
        return cast("types.PageObligation", self._send(Call("GET", "/v1/obligations", [], query=fields)))

    def delivery_list_counterparties(self, **fields: Unpack[types.DeliveryListCounterpartiesFields]) -> types.PageCounterparty:
        """Lists the recorded counterparties, newest first. The items omit their facts."""
        return cast("types.PageCounterparty", self._send(Call("GET", "/v1/counterparties", [], query=fields)))

    def delivery_list_platforms(self, **fields: Unpack[types.DeliveryListPlatformsFields]) -> types.PagePlatformStatus:
        """Lists the configured platforms by name, on a single page, and says whether each is sending."""
        return cast("types.PagePlatformStatus", self._send(Call("GET", "/v1/platforms", [], query=fields)))

    def delivery_mark_failed(self, id: str, **fields: Unpack[types.DeliveryMarkFailedFields]) -> types.Obligation:
        """Records that a dispatching message was certainly not sent, and closes the obligation. The approval is used up. If
        there is any doubt, call `delivery_mark_unknown` instead."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/mark-failed", [id], body=fields)))

    def delivery_mark_unknown(self, id: str, **fields: Unpack[types.DeliveryMarkUnknownFields]) -> types.Obligation:
        """Records that a dispatching message may or may not have been sent. The message is never retried, and it blocks its
        slot until it is reconciled or abandoned."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/mark-unknown", [id], body=fields)))

    def delivery_put_counterparty(self, name: str, **fields: Unpack[types.DeliveryPutCounterpartyFields]) -> types.Counterparty:
        """Records what is known about a counterparty, replacing any earlier record. The baseline check compares each new
        draft with these records."""
        return cast("types.Counterparty", self._send(Call("PUT", "/v1/counterparties/{}", [name], body=fields)))

    def delivery_reconcile(self, id: str, **fields: Unpack[types.DeliveryReconcileFields]) -> types.Obligation:
        """Records that a message whose claim is unknown was in fact delivered, and stores its receipt. It also works after
        the obligation was abandoned."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/reconcile", [id], body=fields)))

    def delivery_resume_platform(self, name: str) -> types.PlatformStatus:
        """Makes a platform that is resting or stopped try one message now. If that message is delivered, the others follow.
        For a platform in any other state, it changes nothing."""
        return cast("types.PlatformStatus", self._send(Call("POST", "/v1/platforms/{}/resume", [name])))

    def delivery_revoke(self, id: str, **fields: Unpack[types.DeliveryRevokeFields]) -> types.Obligation:
        """Closes an obligation so that its message is not sent. Once sending has begun, the call fails with claim_active and
        is recorded on the obligation."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/revoke", [id], body=fields)))

    def delivery_revoke_by_owner(self, owner: str, **fields: Unpack[types.DeliveryRevokeByOwnerFields]) -> types.Cancelled:
        """Revokes a principal's drafts that wait for a decision or for changes. It leaves approved messages. One call revokes
        up to 256 drafts."""
        return cast("types.Cancelled", self._send(Call("POST", "/v1/owners/{}/revoke-drafts", [owner], body=fields)))

    def delivery_send_again(self, id: str, **fields: Unpack[types.DeliverySendAgainFields]) -> types.Filing:
        """Does what `delivery_file_again` does, and approves the copy in the caller's name. The caller must be someone who
        may approve the draft. The copy stays drafted if its quorum needs more approvals, or if it has a new
        warning that a person should read. Once the copy is approved, its platform is resumed if it is stopped,
        unless it stopped again after an earlier resumption."""
        return cast("types.Filing", self._send(Call("POST", "/v1/obligations/{}/send-again", [id], body=fields)))

    def delivery_signal(self, **fields: Unpack[types.DeliverySignalFields]) -> types.Obligation:
        """Records a signal, which is an inbound item that is waiting for a reply. Filing a draft that names the signal marks
        it as handled."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/signals", [], body=fields)))

    def delivery_stop_timer(self, id: str) -> types.Obligation:
        """Makes a waiting draft need a person's approval, whatever its auto_send_after says. It counts as an objection, so a
        draft that replaces this one gets no timed approval either. It fails with wrong_state if the draft is no
        longer waiting, and changes nothing on a platform without timed approval."""
        return cast("types.Obligation", self._send(Call("POST", "/v1/obligations/{}/stop-timer", [id])))

    def delivery_upload_part(self, **fields: Unpack[types.DeliveryUploadPartFields]) -> types.Upload:
        """Stores one part of a file. It returns an upload that has the bytes of the upload in after, followed by that part.
        The call is safe to repeat."""
        return cast("types.Upload", self._send(Call("POST", "/v1/upload-parts", [], body=fields)))

    def download(self, id: str, sha256: str, **fields: Unpack[types.DownloadFields]) -> bytes:
        """Returns the bytes of an attachment to a caller who may read its obligation."""
        return cast("bytes", self._send(Call("GET", "/v1/obligations/{}/attachments/{}", [id, sha256], query=fields, raw=True)))

    def healthz(self) -> bytes:
        """Returns 200 as long as the gateway is running. It does not check the other services."""
        return cast("bytes", self._send(Call("GET", "/healthz", [], raw=True)))

    def identity_add(self, **fields: Unpack[types.IdentityAddFields]) -> types.Credential:
        """Adds a principal and returns its token. The server stores only a hash of the token, so it cannot show the token
        again."""
        return cast("types.Credential", self._send(Call("POST", "/v1/principals", [], body=fields)))

    def identity_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored principal, so that its token works again. First check that the principal was not
        revoked, and its token not replaced, after the backup was taken."""
        return cast("types.Hold", self._send(Call("POST", "/v1/held/principals/{}/confirm", [id])))

    def identity_delegate(self, name: str, **fields: Unpack[types.IdentityDelegateFields]) -> types.Principal:
        """Lets a colleague decide with a person's roles for a limited time, and replaces any earlier delegation of that
        person. An admin must have set may_delegate for the person. While the delegation is in force, the two count
        as one person in every decision."""
        return cast("types.Principal", self._send(Call("PUT", "/v1/principals/{}/delegation", [name], body=fields)))

    def identity_end_delegation(self, name: str) -> types.Principal:
        """Ends a person's delegation, if there is one. The person, their delegate or an admin may end it. The votes that were
        given under it stand."""
        return cast("types.Principal", self._send(Call("DELETE", "/v1/principals/{}/delegation", [name])))

    def identity_held(self, **fields: Unpack[types.IdentityHeldFields]) -> types.PageHold:
        """Lists the principals that a restore has put on hold, sorted by name."""
        return cast("types.PageHold", self._send(Call("GET", "/v1/held/principals", [], query=fields)))

    def identity_link(self, name: str, **fields: Unpack[types.IdentityLinkFields]) -> types.Principal:
        """Ties a person's principal to their account at the single sign-on provider. The person's token, login links, logins
        and grants end, and they have no access until they sign in with that account. An account belongs to one
        principal that is not revoked."""
        return cast("types.Principal", self._send(Call("PUT", "/v1/principals/{}/sso", [name], body=fields)))

    def identity_list(self, **fields: Unpack[types.IdentityListFields]) -> types.PagePrincipal:
        """Lists the principals, including revoked ones, sorted by name."""
        return cast("types.PagePrincipal", self._send(Call("GET", "/v1/principals", [], query=fields)))

    def identity_log_in(self, **fields: Unpack[types.IdentityLogInFields]) -> types.Login:
        """Exchanges the code of one of the caller's login links for a login that lasts seven days. The inbox calls this
        operation when a person uses a link."""
        return cast("types.Login", self._send(Call("POST", "/v1/logins", [], body=fields)))

    def identity_log_out(self, **fields: Unpack[types.IdentityLogOutFields]) -> types.Principal:
        """Ends one of the caller's logins, which is identified by its cookie. The inbox calls this operation when a person
        logs out. It also ends a token that came from single sign-on."""
        return cast("types.Principal", self._send(Call("POST", "/v1/logins/end", [], body=fields)))

    def identity_login_link(self, **fields: Unpack[types.IdentityLoginLinkFields]) -> types.LoginLink:
        """Creates a single-use link that logs an operator or admin in to the inbox."""
        return cast("types.LoginLink", self._send(Call("POST", "/v1/login-links", [], body=fields)))

    def identity_revoke(self, name: str, **fields: Unpack[types.IdentityRevokeFields]) -> types.Revocation:
        """Revokes a principal permanently and closes its connections. An admin cannot revoke itself. The call can also cancel
        the principal's open work and void its votes, even if the principal was revoked earlier."""
        return cast("types.Revocation", self._send(Call("POST", "/v1/principals/{}/revoke", [name], body=fields)))

    def identity_rotate(self, name: str, **fields: Unpack[types.IdentityRotateFields]) -> types.Credential:
        """Replaces a principal's token and returns the new one. It ends the principal's logins and login links, and closes
        the old token's connections immediately or at the end of an overlap."""
        return cast("types.Credential", self._send(Call("POST", "/v1/principals/{}/rotate", [name], body=fields)))

    def identity_subscribe(self, **fields: Unpack[types.IdentitySubscribeFields]) -> types.Subscription:
        """Creates a durable JetStream consumer from which the caller can read events. Repeating the call with the same name
        and filter changes nothing. A principal can have up to 16 subscriptions."""
        return cast("types.Subscription", self._send(Call("POST", "/v1/subscriptions", [], body=fields)))

    def identity_unlink(self, name: str) -> types.Principal:
        """Removes a person's link to single sign-on, if there is one, and ends their logins and tokens. The principal has no
        access until an admin links it again or replaces its token. The account cannot sign in until an admin links
        it to a principal."""
        return cast("types.Principal", self._send(Call("DELETE", "/v1/principals/{}/sso", [name])))

    def identity_unsubscribe(self, name: str) -> types.Subscription:
        """Deletes one of the caller's subscriptions and its consumer."""
        return cast("types.Subscription", self._send(Call("DELETE", "/v1/subscriptions/{}", [name])))

    def identity_update(self, name: str, **fields: Unpack[types.IdentityUpdateFields]) -> types.Principal:
        """Changes a principal's roles, teams, rule set, budget, platforms, contact details or share of the capacity. A field
        that is omitted keeps its value."""
        return cast("types.Principal", self._send(Call("PATCH", "/v1/principals/{}", [name], body=fields)))

    def identity_whoami(self) -> types.Principal:
        """Returns the principal that the caller's token belongs to."""
        return cast("types.Principal", self._send(Call("GET", "/v1/whoami", [])))

    def jwks(self) -> types.ProofKeys:
        """Returns the public keys that verify proofs. Fetch them again when a proof names a key that you do not have."""
        return cast("types.ProofKeys", self._send(Call("GET", "/.well-known/jwks.json", [])))

    def notifier_abandon_callback(self, id: str, **fields: Unpack[types.NotifierAbandonCallbackFields]) -> types.Callback:
        """Stops posting a pending callback. The request's resolution is not affected. The ID is that of the callback's
        request."""
        return cast("types.Callback", self._send(Call("POST", "/v1/callbacks/{}/abandon", [id], body=fields)))

    def notifier_list_callbacks(self, **fields: Unpack[types.NotifierListCallbacksFields]) -> types.PageCallback:
        """Lists the callbacks of resolved requests, newest first."""
        return cast("types.PageCallback", self._send(Call("GET", "/v1/callbacks", [], query=fields)))

    def notifier_retry_callback(self, id: str) -> types.Callback:
        """Posts a pending callback immediately, and returns the callback after the attempt. The ID is that of the callback's
        request."""
        return cast("types.Callback", self._send(Call("POST", "/v1/callbacks/{}/retry", [id])))

    def readyz(self) -> bytes:
        """Returns 200 if every service is ready. Otherwise it returns a problem that says what is not ready."""
        return cast("bytes", self._send(Call("GET", "/readyz", [], raw=True)))

    def replanner_calibration(self, **fields: Unpack[types.ReplannerCalibrationFields]) -> types.PageCalibration:
        """Lists the 95th percentile of the reported usage and latency for each combination of candidate and workload."""
        return cast("types.PageCalibration", self._send(Call("GET", "/v1/calibration", [], query=fields)))

    def replanner_cancel(self, id: str, **fields: Unpack[types.ReplannerCancelFields]) -> types.Lineage:
        """Ends an active lineage and keeps its reservations. If a dispatched node has not been reported yet, its outcome
        becomes unknown and the lineage is blocked instead of cancelled."""
        return cast("types.Lineage", self._send(Call("POST", "/v1/lineages/{}/cancel", [id], body=fields)))

    def replanner_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored lineage or metered budget, so that it can spend again. First check what it ran and
        spent after the backup was taken."""
        return cast("types.Hold", self._send(Call("POST", "/v1/held/lineages/{}/confirm", [id])))

    def replanner_dispatch(self, id: str, **fields: Unpack[types.ReplannerDispatchFields]) -> types.Dispatch:
        """Uses a permit and reserves the cost of its node, after checking that the plan's evidence is still current. Run the
        node only after this call has succeeded."""
        return cast("types.Dispatch", self._send(Call("POST", "/v1/lineages/{}/dispatch", [id], body=fields)))

    def replanner_explain(self, id: str) -> types.Explanation:
        """Returns a lineage with the reason why each plan was selected, the comparison of each plan's cost with the budget,
        and the hash chain."""
        return cast("types.Explanation", self._send(Call("GET", "/v1/lineages/{}/explain", [id])))

    def replanner_get(self, id: str, **fields: Unpack[types.ReplannerGetFields]) -> types.Lineage:
        """Returns a lineage. With wait_ms, it first waits until the plan no longer needs a person's decision or that time has
        passed."""
        return cast("types.Lineage", self._send(Call("GET", "/v1/lineages/{}", [id], query=fields)))

    def replanner_get_budget(self, name: str) -> types.Budget:
        """Returns the budget with the given name."""
        return cast("types.Budget", self._send(Call("GET", "/v1/budgets/{}", [name])))

    def replanner_get_catalogue(self, name: str) -> types.Catalogue:
        """Returns a catalogue with all of its candidates."""
        return cast("types.Catalogue", self._send(Call("GET", "/v1/catalogues/{}", [name])))

    def replanner_get_policy(self, name: str) -> types.Policy:
        """Returns the policy with the given name."""
        return cast("types.Policy", self._send(Call("GET", "/v1/policies/{}", [name])))

    def replanner_held(self, **fields: Unpack[types.ReplannerHeldFields]) -> types.PageHold:
        """Lists the lineages and metered budgets that a restore has put on hold, sorted by ID."""
        return cast("types.PageHold", self._send(Call("GET", "/v1/held/lineages", [], query=fields)))

    def replanner_history(self, id: str) -> types.History:
        """Returns the events of a lineage, oldest first."""
        return cast("types.History", self._send(Call("GET", "/v1/lineages/{}/history", [id])))

    def replanner_list(self, **fields: Unpack[types.ReplannerListFields]) -> types.PageLineage:
        """Lists lineages, newest first. The items omit their plans and attempts."""
        return cast("types.PageLineage", self._send(Call("GET", "/v1/lineages", [], query=fields)))

    def replanner_list_budgets(self, **fields: Unpack[types.ReplannerListBudgetsFields]) -> types.PageBudget:
        """Lists the budgets, newest first."""
        return cast("types.PageBudget", self._send(Call("GET", "/v1/budgets", [], query=fields)))

    def replanner_list_calls(self, name: str, **fields: Unpack[types.ReplannerListCallsFields]) -> types.PageModelCall:
        """Lists the metered calls under a budget that are in flight, unknown or reconciled, newest first. A call that was
        settled appears in the events instead."""
        return cast("types.PageModelCall", self._send(Call("GET", "/v1/budgets/{}/calls", [name], query=fields)))

    def replanner_permit(self, id: str) -> types.Permit:
        """Returns a permit to dispatch the next node of an authorized plan. Repeating the call returns the same permit until
        it expires."""
        return cast("types.Permit", self._send(Call("POST", "/v1/lineages/{}/permit", [id])))

    def replanner_put_budget(self, name: str, **fields: Unpack[types.ReplannerPutBudgetFields]) -> types.Budget:
        """Creates or replaces a budget, which is the amount that each task may spend without a person's approval. Give either
        currency and amount, or a reference workload made of catalogue, candidate and usage."""
        return cast("types.Budget", self._send(Call("PUT", "/v1/budgets/{}", [name], body=fields)))

    def replanner_put_catalogue(self, name: str, **fields: Unpack[types.ReplannerPutCatalogueFields]) -> types.Catalogue:
        """Creates or replaces a catalogue of candidates and their prices. The result omits the candidates."""
        return cast("types.Catalogue", self._send(Call("PUT", "/v1/catalogues/{}", [name], body=fields)))

    def replanner_put_policy(self, name: str, **fields: Unpack[types.ReplannerPutPolicyFields]) -> types.Policy:
        """Creates or replaces a policy. After a change, a lineage that uses the policy must replan before it can dispatch
        again."""
        return cast("types.Policy", self._send(Call("PUT", "/v1/policies/{}", [name], body=fields)))

    def replanner_reconcile(self, id: str, **fields: Unpack[types.ReplannerReconcileFields]) -> types.Lineage:
        """Records how a node with an unknown outcome really ended. The lineage stays blocked, but its task can then start a
        new lineage."""
        return cast("types.Lineage", self._send(Call("POST", "/v1/lineages/{}/reconcile", [id], body=fields)))

    def replanner_reconcile_call(
        self, name: str, id: str, **fields: Unpack[types.ReplannerReconcileCallFields]
    ) -> types.ModelCall:
        """Records what a call with unknown usage really cost, in place of its deposit. An operator needs the budget's role,
        and nobody may reconcile their own call. Repeating the call with the same cost changes nothing."""
        return cast("types.ModelCall", self._send(Call("POST", "/v1/budgets/{}/calls/{}/reconcile", [name, id], body=fields)))

    def replanner_replan(self, id: str, **fields: Unpack[types.ReplannerReplanFields]) -> types.Lineage:
        """Selects a new plan for an active lineage. The amount that is already committed still counts against the budget. The
        previous plan's pending requests are superseded, and its unused permits become invalid."""
        return cast("types.Lineage", self._send(Call("POST", "/v1/lineages/{}/replan", [id], body=fields)))

    def replanner_report(self, id: str, **fields: Unpack[types.ReplannerReportFields]) -> types.Lineage:
        """Records how a dispatched node ended, and moves the lineage to the node that follows that outcome. A success that no
        node follows completes the lineage, and an unknown outcome blocks it."""
        return cast("types.Lineage", self._send(Call("POST", "/v1/lineages/{}/report", [id], body=fields)))

    def replanner_select(self, **fields: Unpack[types.ReplannerSelectFields]) -> types.Selection:
        """Prices the proposals, and selects the one with the lowest expected cost among those that qualify. It stores nothing
        and does not authorize any spending."""
        return cast("types.Selection", self._send(Call("POST", "/v1/plans/select", [], body=fields)))

    def replanner_spend(self, name: str, **fields: Unpack[types.ReplannerSpendFields]) -> types.Spend:
        """Returns what was spent under a budget in one day or month. It covers metered model calls and what lineages
        reserved. Days and months are in UTC."""
        return cast("types.Spend", self._send(Call("GET", "/v1/budgets/{}/spend", [name], query=fields)))

    def replanner_start(self, **fields: Unpack[types.ReplannerStartFields]) -> types.Lineage:
        """Selects a plan from the proposals and starts a lineage for one step of a task. If the plan could exceed the budget
        or needs another gate, the call also opens requests for a person to decide. A task can have only one active
        lineage."""
        return cast("types.Lineage", self._send(Call("POST", "/v1/lineages", [], body=fields)))

    def upload(self, data: bytes) -> types.Upload:
        """Stores the body as a file of up to 10 MiB. Only the caller can attach it, by giving the ID in the answer as the
        upload of an attachment. The call is safe to repeat."""
        return cast("types.Upload", self._send(Call("POST", "/v1/uploads", [], data=data)))


class AsyncApi(AsyncOperations):
    """The operations of the API, as coroutines."""

    async def approval_add_legal_hold(self, **fields: Unpack[types.ApprovalAddLegalHoldFields]) -> types.LegalHold:
        """Exempts the records about a person or a counterparty, or the record that has an ID, from erasure and from
        retirement. A legal hold on a name also covers the records that are created later. Repeating the call with
        the same input returns the legal hold that is in force. Up to 1,000 can be in force."""
        return cast("types.LegalHold", await self._send(Call("POST", "/v1/legal-holds", [], body=fields)))

    async def approval_cancel(self, id: str, **fields: Unpack[types.ApprovalCancelFields]) -> types.Request:
        """Cancels an unresolved request. It also ends the request's run, which cancels the run's other unresolved requests."""
        return cast("types.Request", await self._send(Call("POST", "/v1/approvals/{}/cancel", [id], body=fields)))

    async def approval_cancel_by_owner(self, owner: str, **fields: Unpack[types.ApprovalCancelByOwnerFields]) -> types.Cancelled:
        """Cancels a principal's unfinished runs and unresolved requests, including those that its plans have opened. It
        leaves the requests of drafts and top-ups, and standalone requests that are resolved. One call cancels up
        to 256 runs."""
        return cast("types.Cancelled", await self._send(Call("POST", "/v1/owners/{}/cancel", [owner], body=fields)))

    async def approval_cancel_run(self, id: str, **fields: Unpack[types.ApprovalCancelRunFields]) -> types.Run:
        """Ends a run as cancelled, and cancels its unresolved requests. The run releases nothing afterwards, so this call
        also takes back an approval that has not been resumed."""
        return cast("types.Run", await self._send(Call("POST", "/v1/runs/{}/cancel", [id], body=fields)))

    async def approval_checkpoint_run(self, id: str, **fields: Unpack[types.ApprovalCheckpointRunFields]) -> types.Run:
        """Replaces the checkpoint of one of the caller's runs. The call fails with stale if the given revision is not the
        current one."""
        return cast("types.Run", await self._send(Call("POST", "/v1/runs/{}/checkpoint", [id], body=fields)))

    async def approval_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored request or run. First check that nobody acted on it after the backup was taken."""
        return cast("types.Hold", await self._send(Call("POST", "/v1/held/requests/{}/confirm", [id])))

    async def approval_decide(self, id: str, **fields: Unpack[types.ApprovalDecideFields]) -> types.Request:
        """Records the caller's verdict on a pending request. An approval resolves the request once the quorum is reached, and
        any other verdict resolves it immediately. Repeating the same verdict changes nothing."""
        return cast("types.Request", await self._send(Call("POST", "/v1/approvals/{}/decide", [id], body=fields)))

    async def approval_decisions(self, **fields: Unpack[types.ApprovalDecisionsFields]) -> types.PageDecisionEntry:
        """Lists the decisions about requests, in the order in which they were stored. It has one item for each vote and edit,
        for each vote or approval that was voided, and for each other way in which a request ends. Agents and hosts
        see only the decisions about their own requests."""
        return cast("types.PageDecisionEntry", await self._send(Call("GET", "/v1/decisions", [], query=fields)))

    async def approval_erase(self, **fields: Unpack[types.ApprovalEraseFields]) -> types.Erasure:
        """Erases the records about a person or a counterparty, or the record that has an ID. From its answer on, no call
        returns their titles, content, comments, addresses or attachments. Their states, times and digests stay,
        and so do the names of the principals who asked and decided. The bytes stay on the disk until the store is
        compacted."""
        return cast("types.Erasure", await self._send(Call("POST", "/v1/erasures", [], body=fields)))

    async def approval_finish_run(self, id: str, **fields: Unpack[types.ApprovalFinishRunFields]) -> types.Run:
        """Ends one of the caller's runs as completed or failed, and cancels its unresolved requests."""
        return cast("types.Run", await self._send(Call("POST", "/v1/runs/{}/finish", [id], body=fields)))

    async def approval_get(self, id: str, **fields: Unpack[types.ApprovalGetFields]) -> types.Request:
        """Returns a request. With wait_ms, it first waits until the request is resolved or that time has passed. Agents and
        hosts can read only their own requests."""
        return cast("types.Request", await self._send(Call("GET", "/v1/approvals/{}", [id], query=fields)))

    async def approval_get_ruleset(self, name: str, **fields: Unpack[types.ApprovalGetRulesetFields]) -> types.RuleSet:
        """Returns a rule set with its text and its actions. Agents and hosts can read only the current revision of the rule
        set that they are bound to."""
        return cast("types.RuleSet", await self._send(Call("GET", "/v1/rulesets/{}", [name], query=fields)))

    async def approval_get_run(self, id: str) -> types.Run:
        """Returns a run with its checkpoint and its open branches. Agents and hosts can read only their own runs."""
        return cast("types.Run", await self._send(Call("GET", "/v1/runs/{}", [id])))

    async def approval_held(self, **fields: Unpack[types.ApprovalHeldFields]) -> types.PageHold:
        """Lists the requests and runs that a restore has put on hold, sorted by ID."""
        return cast("types.PageHold", await self._send(Call("GET", "/v1/held/requests", [], query=fields)))

    async def approval_history(self, id: str) -> types.History:
        """Returns the events of a request, oldest first, every version of its content if it was edited, and the votes that no
        longer count. An edit from before an escalation is in the history of the request in escalated_from."""
        return cast("types.History", await self._send(Call("GET", "/v1/approvals/{}/history", [id])))

    async def approval_list(self, **fields: Unpack[types.ApprovalListFields]) -> types.PageRequest:
        """Lists requests, newest first. The items omit content, continuation and on_expired. Agents and hosts see only their
        own requests."""
        return cast("types.PageRequest", await self._send(Call("GET", "/v1/approvals", [], query=fields)))

    async def approval_list_erasures(self, **fields: Unpack[types.ApprovalListErasuresFields]) -> types.PageErasure:
        """Lists the erasures that have been made, newest first."""
        return cast("types.PageErasure", await self._send(Call("GET", "/v1/erasures", [], query=fields)))

    async def approval_list_grants(self, **fields: Unpack[types.ApprovalListGrantsFields]) -> types.PageGrant:
        """Lists the grants that are in force, newest first."""
        return cast("types.PageGrant", await self._send(Call("GET", "/v1/grants", [], query=fields)))

    async def approval_list_legal_holds(self, **fields: Unpack[types.ApprovalListLegalHoldsFields]) -> types.PageLegalHold:
        """Lists the legal holds that are in force, newest first."""
        return cast("types.PageLegalHold", await self._send(Call("GET", "/v1/legal-holds", [], query=fields)))

    async def approval_list_rulesets(self, **fields: Unpack[types.ApprovalListRulesetsFields]) -> types.PageRuleSet:
        """Lists the rule sets, sorted by name. The items omit source and actions."""
        return cast("types.PageRuleSet", await self._send(Call("GET", "/v1/rulesets", [], query=fields)))

    async def approval_list_runs(self, **fields: Unpack[types.ApprovalListRunsFields]) -> types.PageRun:
        """Lists the runs that were started with `approval_start_run`, newest first. The items omit their checkpoints. Agents
        and hosts see only their own runs."""
        return cast("types.PageRun", await self._send(Call("GET", "/v1/runs", [], query=fields)))

    async def approval_open(self, **fields: Unpack[types.ApprovalOpenFields]) -> types.Request:
        """Opens a request, which asks a person for a decision. The call returns immediately. Wait for the resolution with
        `approval_get`, and then call `approval_resume` before you act."""
        return cast("types.Request", await self._send(Call("POST", "/v1/approvals", [], body=fields)))

    async def approval_overview(self, **fields: Unpack[types.ApprovalOverviewFields]) -> types.Overview:
        """Returns figures about the requests that are pending, and about those that were resolved in a period. It counts only
        the requests that the caller may read."""
        return cast("types.Overview", await self._send(Call("GET", "/v1/overview", [], query=fields)))

    async def approval_proof_keys(self) -> types.ProofKeys:
        """Returns the public keys that verify proofs. The path /.well-known/jwks.json serves the same document without a
        token."""
        return cast("types.ProofKeys", await self._send(Call("GET", "/v1/proofs/keys", [])))

    async def approval_put_ruleset(self, name: str, **fields: Unpack[types.ApprovalPutRulesetFields]) -> types.RuleSetUpdate:
        """Stores a rules file as the next revision of a rule set, and creates the rule set if necessary. If the file has a
        mistake, the call fails with invalid, names the line and changes nothing. Storing the same text again does
        not create a revision."""
        return cast("types.RuleSetUpdate", await self._send(Call("PUT", "/v1/rulesets/{}", [name], body=fields)))

    async def approval_queue(self, **fields: Unpack[types.ApprovalQueueFields]) -> types.Queue:
        """Lists the pending requests as the inbox shows them, ordered by priority and then by the time left. The items omit
        content, continuation and on_expired."""
        return cast("types.Queue", await self._send(Call("GET", "/v1/queue", [], query=fields)))

    async def approval_redeem(self, **fields: Unpack[types.ApprovalRedeemFields]) -> types.Redemption:
        """Checks a proof and returns the approved action, once. The caller must be one of the action's redeemers. The first
        key that is used claims the proof. A retry with that key is answered again, and any other key fails with
        already_redeemed."""
        return cast("types.Redemption", await self._send(Call("POST", "/v1/proofs/redeem", [], body=fields)))

    async def approval_release_legal_hold(self, id: str) -> types.LegalHold:
        """Ends a legal hold, and erases its name and its reason. Repeating the call changes nothing."""
        return cast("types.LegalHold", await self._send(Call("POST", "/v1/legal-holds/{}/release", [id])))

    async def approval_resolved(self, **fields: Unpack[types.ApprovalResolvedFields]) -> types.Resolved:
        """Lists the resolved requests in the order in which their resolutions were stored, newest first. The items omit
        content, continuation and on_expired."""
        return cast("types.Resolved", await self._send(Call("GET", "/v1/resolved", [], query=fields)))

    async def approval_resume(self, id: str, **fields: Unpack[types.ApprovalResumeFields]) -> types.Resumption:
        """Returns the outcome of a resolved request to its requester, with the approved content if there is any. The first
        key that is used claims the outcome. A retry with that key is answered again, and any other key fails with
        already_resumed."""
        return cast("types.Resumption", await self._send(Call("POST", "/v1/approvals/{}/resume", [id], body=fields)))

    async def approval_revoke_grant(self, id: str) -> types.Grant:
        """Ends a grant. Repeating the call changes nothing."""
        return cast("types.Grant", await self._send(Call("POST", "/v1/grants/{}/revoke", [id])))

    async def approval_rotate_proof_key(self, **fields: Unpack[types.ApprovalRotateProofKeyFields]) -> types.ProofKeys:
        """Makes the server sign proofs with a new key, and returns the keys that verify proofs from now on. Unless
        void_earlier is set, proofs that were signed with an earlier key stay valid until they expire."""
        return cast("types.ProofKeys", await self._send(Call("POST", "/v1/proofs/keys/rotate", [], body=fields)))

    async def approval_start_run(self, **fields: Unpack[types.ApprovalStartRunFields]) -> types.Run:
        """Starts a run, which groups the requests of one piece of work. Until it ends, the run counts once against the
        server's limit on pending approvals, however many requests it has."""
        return cast("types.Run", await self._send(Call("POST", "/v1/runs", [], body=fields)))

    async def delivery_abandon(self, id: str, **fields: Unpack[types.DeliveryAbandonFields]) -> types.Obligation:
        """Closes an obligation whose claim is unknown, which frees its slot for a new draft. The claim stays unknown, and
        nothing is sent."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/abandon", [id], body=fields)))

    async def delivery_begin(self, id: str, **fields: Unpack[types.DeliveryBeginFields]) -> types.Outbound:
        """Returns the approved message and marks its claim as dispatching. The call succeeds at most once for a claim, so a
        retry cannot recover a lost response."""
        return cast("types.Outbound", await self._send(Call("POST", "/v1/obligations/{}/begin", [id], body=fields)))

    async def delivery_cancel_claim(self, id: str, **fields: Unpack[types.DeliveryCancelClaimFields]) -> types.Obligation:
        """Cancels a claim whose sending has not begun, and closes the obligation. The approval is used up, so sending the
        message later needs a new approval."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/cancel-claim", [id], body=fields)))

    async def delivery_claim(self, id: str, **fields: Unpack[types.DeliveryClaimFields]) -> types.ClaimToken:
        """Claims an approved message on an external platform, so that the caller can send it. An approval allows only one
        claim. A retry with the same key returns the same token, and any other key is refused."""
        return cast("types.ClaimToken", await self._send(Call("POST", "/v1/obligations/{}/claim", [id], body=fields)))

    async def delivery_complete(self, id: str, **fields: Unpack[types.DeliveryCompleteFields]) -> types.Obligation:
        """Records that a message was delivered, and stores its receipt. If the claim has become unknown in the meantime, the
        call counts as a reconciliation."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/complete", [id], body=fields)))

    async def delivery_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored draft, so that it can be sent. First check that the message was not sent after the
        backup was taken."""
        return cast("types.Hold", await self._send(Call("POST", "/v1/held/drafts/{}/confirm", [id])))

    async def delivery_dismiss(self, id: str) -> types.Obligation:
        """Records that a message that was approved but not sent needs no more attention. It applies to obligations that were
        closed as failed, no_snapshot or send_by_passed."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/dismiss", [id])))

    async def delivery_download_part(
        self, id: str, sha256: str, **fields: Unpack[types.DeliveryDownloadPartFields]
    ) -> types.AttachmentPart:
        """Returns one part of an attachment to a caller who may read its obligation."""
        return cast(
            "types.AttachmentPart",
            await self._send(Call("GET", "/v1/obligations/{}/attachments/{}/parts", [id, sha256], query=fields)),
        )

    async def delivery_file(self, **fields: Unpack[types.DeliveryFileFields]) -> types.Filing:
        """Files a draft message and opens a request for a person to review it. A counterparty, a platform and a channel form
        a slot, which has at most one waiting draft. If the caller already has a draft waiting in the slot, the new
        draft replaces it."""
        return cast("types.Filing", await self._send(Call("POST", "/v1/obligations", [], body=fields)))

    async def delivery_file_again(self, id: str) -> types.Filing:
        """Files a copy of a message that was closed as failed, no_snapshot, send_by_passed or abandoned, and dismisses the
        old obligation. The copy belongs to the original filer and needs a new approval. A message has at most one
        copy, which a repeated call returns."""
        return cast("types.Filing", await self._send(Call("POST", "/v1/obligations/{}/file-again", [id])))

    async def delivery_get(self, id: str, **fields: Unpack[types.DeliveryGetFields]) -> types.Obligation:
        """Returns an obligation. With wait_ms, it first waits until the obligation is sent, rejected, closed or sent back for
        changes, its claim is unknown, or that time has passed. Agents can read only their own obligations. A host
        that is limited to some platforms can read its own, and those on its platforms."""
        return cast("types.Obligation", await self._send(Call("GET", "/v1/obligations/{}", [id], query=fields)))

    async def delivery_get_counterparty(self, name: str) -> types.Counterparty:
        """Returns the record of a counterparty, including its facts."""
        return cast("types.Counterparty", await self._send(Call("GET", "/v1/counterparties/{}", [name])))

    async def delivery_held(self, **fields: Unpack[types.DeliveryHeldFields]) -> types.PageHold:
        """Lists the drafts that a restore has put on hold, sorted by ID."""
        return cast("types.PageHold", await self._send(Call("GET", "/v1/held/drafts", [], query=fields)))

    async def delivery_history(self, id: str) -> types.History:
        """Returns the events of an obligation, oldest first."""
        return cast("types.History", await self._send(Call("GET", "/v1/obligations/{}/history", [id])))

    async def delivery_latency(self, **fields: Unpack[types.DeliveryLatencyFields]) -> types.LatencyReport:
        """Reports how long it took for signals to get a draft, a decision and a delivery. An agent's report covers only its
        own signals."""
        return cast("types.LatencyReport", await self._send(Call("GET", "/v1/reports/latency", [], query=fields)))

    async def delivery_list(self, **fields: Unpack[types.DeliveryListFields]) -> types.PageObligation:
        """Lists obligations, newest first. The items omit the text of the message. Agents see only their own obligations."""
        return cast("types.PageObligation", await self._send(Call("GET", "/v1/obligations", [], query=fields)))

    async def delivery_list_counterparties(
        self, **fields: Unpack[types.DeliveryListCounterpartiesFields]
    ) -> types.PageCounterparty:
        """Lists the recorded counterparties, newest first. The items omit their facts."""
        return cast("types.PageCounterparty", await self._send(Call("GET", "/v1/counterparties", [], query=fields)))

    async def delivery_list_platforms(self, **fields: Unpack[types.DeliveryListPlatformsFields]) -> types.PagePlatformStatus:
        """Lists the configured platforms by name, on a single page, and says whether each is sending."""
        return cast("types.PagePlatformStatus", await self._send(Call("GET", "/v1/platforms", [], query=fields)))

    async def delivery_mark_failed(self, id: str, **fields: Unpack[types.DeliveryMarkFailedFields]) -> types.Obligation:
        """Records that a dispatching message was certainly not sent, and closes the obligation. The approval is used up. If
        there is any doubt, call `delivery_mark_unknown` instead."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/mark-failed", [id], body=fields)))

    async def delivery_mark_unknown(self, id: str, **fields: Unpack[types.DeliveryMarkUnknownFields]) -> types.Obligation:
        """Records that a dispatching message may or may not have been sent. The message is never retried, and it blocks its
        slot until it is reconciled or abandoned."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/mark-unknown", [id], body=fields)))

    async def delivery_put_counterparty(
        self, name: str, **fields: Unpack[types.DeliveryPutCounterpartyFields]
    ) -> types.Counterparty:
        """Records what is known about a counterparty, replacing any earlier record. The baseline check compares each new
        draft with these records."""
        return cast("types.Counterparty", await self._send(Call("PUT", "/v1/counterparties/{}", [name], body=fields)))

    async def delivery_reconcile(self, id: str, **fields: Unpack[types.DeliveryReconcileFields]) -> types.Obligation:
        """Records that a message whose claim is unknown was in fact delivered, and stores its receipt. It also works after
        the obligation was abandoned."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/reconcile", [id], body=fields)))

    async def delivery_resume_platform(self, name: str) -> types.PlatformStatus:
        """Makes a platform that is resting or stopped try one message now. If that message is delivered, the others follow.
        For a platform in any other state, it changes nothing."""
        return cast("types.PlatformStatus", await self._send(Call("POST", "/v1/platforms/{}/resume", [name])))

    async def delivery_revoke(self, id: str, **fields: Unpack[types.DeliveryRevokeFields]) -> types.Obligation:
        """Closes an obligation so that its message is not sent. Once sending has begun, the call fails with claim_active and
        is recorded on the obligation."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/revoke", [id], body=fields)))

    async def delivery_revoke_by_owner(self, owner: str, **fields: Unpack[types.DeliveryRevokeByOwnerFields]) -> types.Cancelled:
        """Revokes a principal's drafts that wait for a decision or for changes. It leaves approved messages. One call revokes
        up to 256 drafts."""
        return cast("types.Cancelled", await self._send(Call("POST", "/v1/owners/{}/revoke-drafts", [owner], body=fields)))

    async def delivery_send_again(self, id: str, **fields: Unpack[types.DeliverySendAgainFields]) -> types.Filing:
        """Does what `delivery_file_again` does, and approves the copy in the caller's name. The caller must be someone who
        may approve the draft. The copy stays drafted if its quorum needs more approvals, or if it has a new
        warning that a person should read. Once the copy is approved, its platform is resumed if it is stopped,
        unless it stopped again after an earlier resumption."""
        return cast("types.Filing", await self._send(Call("POST", "/v1/obligations/{}/send-again", [id], body=fields)))

    async def delivery_signal(self, **fields: Unpack[types.DeliverySignalFields]) -> types.Obligation:
        """Records a signal, which is an inbound item that is waiting for a reply. Filing a draft that names the signal marks
        it as handled."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/signals", [], body=fields)))

    async def delivery_stop_timer(self, id: str) -> types.Obligation:
        """Makes a waiting draft need a person's approval, whatever its auto_send_after says. It counts as an objection, so a
        draft that replaces this one gets no timed approval either. It fails with wrong_state if the draft is no
        longer waiting, and changes nothing on a platform without timed approval."""
        return cast("types.Obligation", await self._send(Call("POST", "/v1/obligations/{}/stop-timer", [id])))

    async def delivery_upload_part(self, **fields: Unpack[types.DeliveryUploadPartFields]) -> types.Upload:
        """Stores one part of a file. It returns an upload that has the bytes of the upload in after, followed by that part.
        The call is safe to repeat."""
        return cast("types.Upload", await self._send(Call("POST", "/v1/upload-parts", [], body=fields)))

    async def download(self, id: str, sha256: str, **fields: Unpack[types.DownloadFields]) -> bytes:
        """Returns the bytes of an attachment to a caller who may read its obligation."""
        return cast(
            "bytes", await self._send(Call("GET", "/v1/obligations/{}/attachments/{}", [id, sha256], query=fields, raw=True))
        )

    async def healthz(self) -> bytes:
        """Returns 200 as long as the gateway is running. It does not check the other services."""
        return cast("bytes", await self._send(Call("GET", "/healthz", [], raw=True)))

    async def identity_add(self, **fields: Unpack[types.IdentityAddFields]) -> types.Credential:
        """Adds a principal and returns its token. The server stores only a hash of the token, so it cannot show the token
        again."""
        return cast("types.Credential", await self._send(Call("POST", "/v1/principals", [], body=fields)))

    async def identity_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored principal, so that its token works again. First check that the principal was not
        revoked, and its token not replaced, after the backup was taken."""
        return cast("types.Hold", await self._send(Call("POST", "/v1/held/principals/{}/confirm", [id])))

    async def identity_delegate(self, name: str, **fields: Unpack[types.IdentityDelegateFields]) -> types.Principal:
        """Lets a colleague decide with a person's roles for a limited time, and replaces any earlier delegation of that
        person. An admin must have set may_delegate for the person. While the delegation is in force, the two count
        as one person in every decision."""
        return cast("types.Principal", await self._send(Call("PUT", "/v1/principals/{}/delegation", [name], body=fields)))

    async def identity_end_delegation(self, name: str) -> types.Principal:
        """Ends a person's delegation, if there is one. The person, their delegate or an admin may end it. The votes that were
        given under it stand."""
        return cast("types.Principal", await self._send(Call("DELETE", "/v1/principals/{}/delegation", [name])))

    async def identity_held(self, **fields: Unpack[types.IdentityHeldFields]) -> types.PageHold:
        """Lists the principals that a restore has put on hold, sorted by name."""
        return cast("types.PageHold", await self._send(Call("GET", "/v1/held/principals", [], query=fields)))

    async def identity_link(self, name: str, **fields: Unpack[types.IdentityLinkFields]) -> types.Principal:
        """Ties a person's principal to their account at the single sign-on provider. The person's token, login links, logins
        and grants end, and they have no access until they sign in with that account. An account belongs to one
        principal that is not revoked."""
        return cast("types.Principal", await self._send(Call("PUT", "/v1/principals/{}/sso", [name], body=fields)))

    async def identity_list(self, **fields: Unpack[types.IdentityListFields]) -> types.PagePrincipal:
        """Lists the principals, including revoked ones, sorted by name."""
        return cast("types.PagePrincipal", await self._send(Call("GET", "/v1/principals", [], query=fields)))

    async def identity_log_in(self, **fields: Unpack[types.IdentityLogInFields]) -> types.Login:
        """Exchanges the code of one of the caller's login links for a login that lasts seven days. The inbox calls this
        operation when a person uses a link."""
        return cast("types.Login", await self._send(Call("POST", "/v1/logins", [], body=fields)))

    async def identity_log_out(self, **fields: Unpack[types.IdentityLogOutFields]) -> types.Principal:
        """Ends one of the caller's logins, which is identified by its cookie. The inbox calls this operation when a person
        logs out. It also ends a token that came from single sign-on."""
        return cast("types.Principal", await self._send(Call("POST", "/v1/logins/end", [], body=fields)))

    async def identity_login_link(self, **fields: Unpack[types.IdentityLoginLinkFields]) -> types.LoginLink:
        """Creates a single-use link that logs an operator or admin in to the inbox."""
        return cast("types.LoginLink", await self._send(Call("POST", "/v1/login-links", [], body=fields)))

    async def identity_revoke(self, name: str, **fields: Unpack[types.IdentityRevokeFields]) -> types.Revocation:
        """Revokes a principal permanently and closes its connections. An admin cannot revoke itself. The call can also cancel
        the principal's open work and void its votes, even if the principal was revoked earlier."""
        return cast("types.Revocation", await self._send(Call("POST", "/v1/principals/{}/revoke", [name], body=fields)))

    async def identity_rotate(self, name: str, **fields: Unpack[types.IdentityRotateFields]) -> types.Credential:
        """Replaces a principal's token and returns the new one. It ends the principal's logins and login links, and closes
        the old token's connections immediately or at the end of an overlap."""
        return cast("types.Credential", await self._send(Call("POST", "/v1/principals/{}/rotate", [name], body=fields)))

    async def identity_subscribe(self, **fields: Unpack[types.IdentitySubscribeFields]) -> types.Subscription:
        """Creates a durable JetStream consumer from which the caller can read events. Repeating the call with the same name
        and filter changes nothing. A principal can have up to 16 subscriptions."""
        return cast("types.Subscription", await self._send(Call("POST", "/v1/subscriptions", [], body=fields)))

    async def identity_unlink(self, name: str) -> types.Principal:
        """Removes a person's link to single sign-on, if there is one, and ends their logins and tokens. The principal has no
        access until an admin links it again or replaces its token. The account cannot sign in until an admin links
        it to a principal."""
        return cast("types.Principal", await self._send(Call("DELETE", "/v1/principals/{}/sso", [name])))

    async def identity_unsubscribe(self, name: str) -> types.Subscription:
        """Deletes one of the caller's subscriptions and its consumer."""
        return cast("types.Subscription", await self._send(Call("DELETE", "/v1/subscriptions/{}", [name])))

    async def identity_update(self, name: str, **fields: Unpack[types.IdentityUpdateFields]) -> types.Principal:
        """Changes a principal's roles, teams, rule set, budget, platforms, contact details or share of the capacity. A field
        that is omitted keeps its value."""
        return cast("types.Principal", await self._send(Call("PATCH", "/v1/principals/{}", [name], body=fields)))

    async def identity_whoami(self) -> types.Principal:
        """Returns the principal that the caller's token belongs to."""
        return cast("types.Principal", await self._send(Call("GET", "/v1/whoami", [])))

    async def jwks(self) -> types.ProofKeys:
        """Returns the public keys that verify proofs. Fetch them again when a proof names a key that you do not have."""
        return cast("types.ProofKeys", await self._send(Call("GET", "/.well-known/jwks.json", [])))

    async def notifier_abandon_callback(self, id: str, **fields: Unpack[types.NotifierAbandonCallbackFields]) -> types.Callback:
        """Stops posting a pending callback. The request's resolution is not affected. The ID is that of the callback's
        request."""
        return cast("types.Callback", await self._send(Call("POST", "/v1/callbacks/{}/abandon", [id], body=fields)))

    async def notifier_list_callbacks(self, **fields: Unpack[types.NotifierListCallbacksFields]) -> types.PageCallback:
        """Lists the callbacks of resolved requests, newest first."""
        return cast("types.PageCallback", await self._send(Call("GET", "/v1/callbacks", [], query=fields)))

    async def notifier_retry_callback(self, id: str) -> types.Callback:
        """Posts a pending callback immediately, and returns the callback after the attempt. The ID is that of the callback's
        request."""
        return cast("types.Callback", await self._send(Call("POST", "/v1/callbacks/{}/retry", [id])))

    async def readyz(self) -> bytes:
        """Returns 200 if every service is ready. Otherwise it returns a problem that says what is not ready."""
        return cast("bytes", await self._send(Call("GET", "/readyz", [], raw=True)))

    async def replanner_calibration(self, **fields: Unpack[types.ReplannerCalibrationFields]) -> types.PageCalibration:
        """Lists the 95th percentile of the reported usage and latency for each combination of candidate and workload."""
        return cast("types.PageCalibration", await self._send(Call("GET", "/v1/calibration", [], query=fields)))

    async def replanner_cancel(self, id: str, **fields: Unpack[types.ReplannerCancelFields]) -> types.Lineage:
        """Ends an active lineage and keeps its reservations. If a dispatched node has not been reported yet, its outcome
        becomes unknown and the lineage is blocked instead of cancelled."""
        return cast("types.Lineage", await self._send(Call("POST", "/v1/lineages/{}/cancel", [id], body=fields)))

    async def replanner_confirm(self, id: str) -> types.Hold:
        """Ends the hold on a restored lineage or metered budget, so that it can spend again. First check what it ran and
        spent after the backup was taken."""
        return cast("types.Hold", await self._send(Call("POST", "/v1/held/lineages/{}/confirm", [id])))

    async def replanner_dispatch(self, id: str, **fields: Unpack[types.ReplannerDispatchFields]) -> types.Dispatch:
        """Uses a permit and reserves the cost of its node, after checking that the plan's evidence is still current. Run the
        node only after this call has succeeded."""
        return cast("types.Dispatch", await self._send(Call("POST", "/v1/lineages/{}/dispatch", [id], body=fields)))

    async def replanner_explain(self, id: str) -> types.Explanation:
        """Returns a lineage with the reason why each plan was selected, the comparison of each plan's cost with the budget,
        and the hash chain."""
        return cast("types.Explanation", await self._send(Call("GET", "/v1/lineages/{}/explain", [id])))

    async def replanner_get(self, id: str, **fields: Unpack[types.ReplannerGetFields]) -> types.Lineage:
        """Returns a lineage. With wait_ms, it first waits until the plan no longer needs a person's decision or that time has
        passed."""
        return cast("types.Lineage", await self._send(Call("GET", "/v1/lineages/{}", [id], query=fields)))

    async def replanner_get_budget(self, name: str) -> types.Budget:
        """Returns the budget with the given name."""
        return cast("types.Budget", await self._send(Call("GET", "/v1/budgets/{}", [name])))

    async def replanner_get_catalogue(self, name: str) -> types.Catalogue:
        """Returns a catalogue with all of its candidates."""
        return cast("types.Catalogue", await self._send(Call("GET", "/v1/catalogues/{}", [name])))

    async def replanner_get_policy(self, name: str) -> types.Policy:
        """Returns the policy with the given name."""
        return cast("types.Policy", await self._send(Call("GET", "/v1/policies/{}", [name])))

    async def replanner_held(self, **fields: Unpack[types.ReplannerHeldFields]) -> types.PageHold:
        """Lists the lineages and metered budgets that a restore has put on hold, sorted by ID."""
        return cast("types.PageHold", await self._send(Call("GET", "/v1/held/lineages", [], query=fields)))

    async def replanner_history(self, id: str) -> types.History:
        """Returns the events of a lineage, oldest first."""
        return cast("types.History", await self._send(Call("GET", "/v1/lineages/{}/history", [id])))

    async def replanner_list(self, **fields: Unpack[types.ReplannerListFields]) -> types.PageLineage:
        """Lists lineages, newest first. The items omit their plans and attempts."""
        return cast("types.PageLineage", await self._send(Call("GET", "/v1/lineages", [], query=fields)))

    async def replanner_list_budgets(self, **fields: Unpack[types.ReplannerListBudgetsFields]) -> types.PageBudget:
        """Lists the budgets, newest first."""
        return cast("types.PageBudget", await self._send(Call("GET", "/v1/budgets", [], query=fields)))

    async def replanner_list_calls(self, name: str, **fields: Unpack[types.ReplannerListCallsFields]) -> types.PageModelCall:
        """Lists the metered calls under a budget that are in flight, unknown or reconciled, newest first. A call that was
        settled appears in the events instead."""
        return cast("types.PageModelCall", await self._send(Call("GET", "/v1/budgets/{}/calls", [name], query=fields)))

    async def replanner_permit(self, id: str) -> types.Permit:
        """Returns a permit to dispatch the next node of an authorized plan. Repeating the call returns the same permit until
        it expires."""
        return cast("types.Permit", await self._send(Call("POST", "/v1/lineages/{}/permit", [id])))

    async def replanner_put_budget(self, name: str, **fields: Unpack[types.ReplannerPutBudgetFields]) -> types.Budget:
        """Creates or replaces a budget, which is the amount that each task may spend without a person's approval. Give either
        currency and amount, or a reference workload made of catalogue, candidate and usage."""
        return cast("types.Budget", await self._send(Call("PUT", "/v1/budgets/{}", [name], body=fields)))

    async def replanner_put_catalogue(self, name: str, **fields: Unpack[types.ReplannerPutCatalogueFields]) -> types.Catalogue:
        """Creates or replaces a catalogue of candidates and their prices. The result omits the candidates."""
        return cast("types.Catalogue", await self._send(Call("PUT", "/v1/catalogues/{}", [name], body=fields)))

    async def replanner_put_policy(self, name: str, **fields: Unpack[types.ReplannerPutPolicyFields]) -> types.Policy:
        """Creates or replaces a policy. After a change, a lineage that uses the policy must replan before it can dispatch
        again."""
        return cast("types.Policy", await self._send(Call("PUT", "/v1/policies/{}", [name], body=fields)))

    async def replanner_reconcile(self, id: str, **fields: Unpack[types.ReplannerReconcileFields]) -> types.Lineage:
        """Records how a node with an unknown outcome really ended. The lineage stays blocked, but its task can then start a
        new lineage."""
        return cast("types.Lineage", await self._send(Call("POST", "/v1/lineages/{}/reconcile", [id], body=fields)))

    async def replanner_reconcile_call(
        self, name: str, id: str, **fields: Unpack[types.ReplannerReconcileCallFields]
    ) -> types.ModelCall:
        """Records what a call with unknown usage really cost, in place of its deposit. An operator needs the budget's role,
        and nobody may reconcile their own call. Repeating the call with the same cost changes nothing."""
        return cast(
            "types.ModelCall", await self._send(Call("POST", "/v1/budgets/{}/calls/{}/reconcile", [name, id], body=fields))
        )

    async def replanner_replan(self, id: str, **fields: Unpack[types.ReplannerReplanFields]) -> types.Lineage:
        """Selects a new plan for an active lineage. The amount that is already committed still counts against the budget. The
        previous plan's pending requests are superseded, and its unused permits become invalid."""
        return cast("types.Lineage", await self._send(Call("POST", "/v1/lineages/{}/replan", [id], body=fields)))

    async def replanner_report(self, id: str, **fields: Unpack[types.ReplannerReportFields]) -> types.Lineage:
        """Records how a dispatched node ended, and moves the lineage to the node that follows that outcome. A success that no
        node follows completes the lineage, and an unknown outcome blocks it."""
        return cast("types.Lineage", await self._send(Call("POST", "/v1/lineages/{}/report", [id], body=fields)))

    async def replanner_select(self, **fields: Unpack[types.ReplannerSelectFields]) -> types.Selection:
        """Prices the proposals, and selects the one with the lowest expected cost among those that qualify. It stores nothing
        and does not authorize any spending."""
        return cast("types.Selection", await self._send(Call("POST", "/v1/plans/select", [], body=fields)))

    async def replanner_spend(self, name: str, **fields: Unpack[types.ReplannerSpendFields]) -> types.Spend:
        """Returns what was spent under a budget in one day or month. It covers metered model calls and what lineages
        reserved. Days and months are in UTC."""
        return cast("types.Spend", await self._send(Call("GET", "/v1/budgets/{}/spend", [name], query=fields)))

    async def replanner_start(self, **fields: Unpack[types.ReplannerStartFields]) -> types.Lineage:
        """Selects a plan from the proposals and starts a lineage for one step of a task. If the plan could exceed the budget
        or needs another gate, the call also opens requests for a person to decide. A task can have only one active
        lineage."""
        return cast("types.Lineage", await self._send(Call("POST", "/v1/lineages", [], body=fields)))

    async def upload(self, data: bytes) -> types.Upload:
        """Stores the body as a file of up to 10 MiB. Only the caller can attach it, by giving the ID in the answer as the
        upload of an attachment. The call is safe to repeat."""
        return cast("types.Upload", await self._send(Call("POST", "/v1/uploads", [], data=data)))
