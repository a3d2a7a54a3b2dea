// Code generated from contracts/openapi.json by npm run generate. DO NOT EDIT.

import type { Operation, Route } from "../operation.js";
import type { operations } from "./schema.js";

export interface Operations {
  /** Get the keys that verify proofs, without a token */
  jwks: Operation<operations["jwks"]>;
  /** Check that the gateway is running */
  healthz: Operation<operations["healthz"]>;
  /** Check that every service is ready */
  readyz: Operation<operations["readyz"]>;
  /** List requests */
  approvalList: Operation<operations["approval_list"]>;
  /** Open a request */
  approvalOpen: Operation<operations["approval_open"]>;
  /** Get a request */
  approvalGet: Operation<operations["approval_get"]>;
  /** Cancel a request */
  approvalCancel: Operation<operations["approval_cancel"]>;
  /** Decide a request */
  approvalDecide: Operation<operations["approval_decide"]>;
  /** Get a request's history */
  approvalHistory: Operation<operations["approval_history"]>;
  /** Resume a resolved request */
  approvalResume: Operation<operations["approval_resume"]>;
  /** List budgets */
  replannerListBudgets: Operation<operations["replanner_list_budgets"]>;
  /** Get a budget */
  replannerGetBudget: Operation<operations["replanner_get_budget"]>;
  /** Create or replace a budget */
  replannerPutBudget: Operation<operations["replanner_put_budget"]>;
  /** List metered calls */
  replannerListCalls: Operation<operations["replanner_list_calls"]>;
  /** Reconcile a metered call */
  replannerReconcileCall: Operation<operations["replanner_reconcile_call"]>;
  /** Get a budget's spending */
  replannerSpend: Operation<operations["replanner_spend"]>;
  /** List calibration data */
  replannerCalibration: Operation<operations["replanner_calibration"]>;
  /** List callbacks */
  notifierListCallbacks: Operation<operations["notifier_list_callbacks"]>;
  /** Abandon a callback */
  notifierAbandonCallback: Operation<operations["notifier_abandon_callback"]>;
  /** Retry a callback */
  notifierRetryCallback: Operation<operations["notifier_retry_callback"]>;
  /** Get a catalogue */
  replannerGetCatalogue: Operation<operations["replanner_get_catalogue"]>;
  /** Create or replace a catalogue */
  replannerPutCatalogue: Operation<operations["replanner_put_catalogue"]>;
  /** List counterparties */
  deliveryListCounterparties: Operation<operations["delivery_list_counterparties"]>;
  /** Get a counterparty */
  deliveryGetCounterparty: Operation<operations["delivery_get_counterparty"]>;
  /** Create or replace a counterparty */
  deliveryPutCounterparty: Operation<operations["delivery_put_counterparty"]>;
  /** List decisions */
  approvalDecisions: Operation<operations["approval_decisions"]>;
  /** List erasures */
  approvalListErasures: Operation<operations["approval_list_erasures"]>;
  /** Erase records */
  approvalErase: Operation<operations["approval_erase"]>;
  /** List grants */
  approvalListGrants: Operation<operations["approval_list_grants"]>;
  /** Revoke a grant */
  approvalRevokeGrant: Operation<operations["approval_revoke_grant"]>;
  /** List drafts on hold */
  deliveryHeld: Operation<operations["delivery_held"]>;
  /** Confirm a draft on hold */
  deliveryConfirm: Operation<operations["delivery_confirm"]>;
  /** List lineages and budgets on hold */
  replannerHeld: Operation<operations["replanner_held"]>;
  /** Confirm a lineage or budget on hold */
  replannerConfirm: Operation<operations["replanner_confirm"]>;
  /** List principals on hold */
  identityHeld: Operation<operations["identity_held"]>;
  /** Confirm a principal on hold */
  identityConfirm: Operation<operations["identity_confirm"]>;
  /** List requests and runs on hold */
  approvalHeld: Operation<operations["approval_held"]>;
  /** Confirm a request or run on hold */
  approvalConfirm: Operation<operations["approval_confirm"]>;
  /** List legal holds */
  approvalListLegalHolds: Operation<operations["approval_list_legal_holds"]>;
  /** Add a legal hold */
  approvalAddLegalHold: Operation<operations["approval_add_legal_hold"]>;
  /** Release a legal hold */
  approvalReleaseLegalHold: Operation<operations["approval_release_legal_hold"]>;
  /** List lineages */
  replannerList: Operation<operations["replanner_list"]>;
  /** Start a lineage */
  replannerStart: Operation<operations["replanner_start"]>;
  /** Get a lineage */
  replannerGet: Operation<operations["replanner_get"]>;
  /** Cancel a lineage */
  replannerCancel: Operation<operations["replanner_cancel"]>;
  /** Dispatch a node */
  replannerDispatch: Operation<operations["replanner_dispatch"]>;
  /** Explain a lineage */
  replannerExplain: Operation<operations["replanner_explain"]>;
  /** Get a lineage's history */
  replannerHistory: Operation<operations["replanner_history"]>;
  /** Get a permit */
  replannerPermit: Operation<operations["replanner_permit"]>;
  /** Reconcile an unknown outcome */
  replannerReconcile: Operation<operations["replanner_reconcile"]>;
  /** Replace a lineage's plan */
  replannerReplan: Operation<operations["replanner_replan"]>;
  /** Report a node's outcome */
  replannerReport: Operation<operations["replanner_report"]>;
  /** Create a login link */
  identityLoginLink: Operation<operations["identity_login_link"]>;
  /** Log in with a link's code */
  identityLogIn: Operation<operations["identity_log_in"]>;
  /** Log out */
  identityLogOut: Operation<operations["identity_log_out"]>;
  /** List obligations */
  deliveryList: Operation<operations["delivery_list"]>;
  /** File a draft */
  deliveryFile: Operation<operations["delivery_file"]>;
  /** Get an obligation */
  deliveryGet: Operation<operations["delivery_get"]>;
  /** Abandon an unknown delivery */
  deliveryAbandon: Operation<operations["delivery_abandon"]>;
  /** Download an attachment */
  download: Operation<operations["download"]>;
  /** Download a part of an attachment */
  deliveryDownloadPart: Operation<operations["delivery_download_part"]>;
  /** Begin sending a message */
  deliveryBegin: Operation<operations["delivery_begin"]>;
  /** Cancel a claim */
  deliveryCancelClaim: Operation<operations["delivery_cancel_claim"]>;
  /** Claim an approved message */
  deliveryClaim: Operation<operations["delivery_claim"]>;
  /** Record a delivery */
  deliveryComplete: Operation<operations["delivery_complete"]>;
  /** Dismiss an unsent message */
  deliveryDismiss: Operation<operations["delivery_dismiss"]>;
  /** File an unsent message again */
  deliveryFileAgain: Operation<operations["delivery_file_again"]>;
  /** Get an obligation's history */
  deliveryHistory: Operation<operations["delivery_history"]>;
  /** Record a failed delivery */
  deliveryMarkFailed: Operation<operations["delivery_mark_failed"]>;
  /** Record an unknown delivery */
  deliveryMarkUnknown: Operation<operations["delivery_mark_unknown"]>;
  /** Reconcile an unknown delivery */
  deliveryReconcile: Operation<operations["delivery_reconcile"]>;
  /** Revoke an obligation */
  deliveryRevoke: Operation<operations["delivery_revoke"]>;
  /** Send an unsent message again */
  deliverySendAgain: Operation<operations["delivery_send_again"]>;
  /** Stop a draft's timed approval */
  deliveryStopTimer: Operation<operations["delivery_stop_timer"]>;
  /** Get an overview of requests */
  approvalOverview: Operation<operations["approval_overview"]>;
  /** Cancel a principal's runs and requests */
  approvalCancelByOwner: Operation<operations["approval_cancel_by_owner"]>;
  /** Revoke a principal's waiting drafts */
  deliveryRevokeByOwner: Operation<operations["delivery_revoke_by_owner"]>;
  /** Price and rank proposals */
  replannerSelect: Operation<operations["replanner_select"]>;
  /** List platforms */
  deliveryListPlatforms: Operation<operations["delivery_list_platforms"]>;
  /** Resume a platform */
  deliveryResumePlatform: Operation<operations["delivery_resume_platform"]>;
  /** Get a policy */
  replannerGetPolicy: Operation<operations["replanner_get_policy"]>;
  /** Create or replace a policy */
  replannerPutPolicy: Operation<operations["replanner_put_policy"]>;
  /** List principals */
  identityList: Operation<operations["identity_list"]>;
  /** Add a principal */
  identityAdd: Operation<operations["identity_add"]>;
  /** Update a principal */
  identityUpdate: Operation<operations["identity_update"]>;
  /** End a delegation */
  identityEndDelegation: Operation<operations["identity_end_delegation"]>;
  /** Delegate a person's roles */
  identityDelegate: Operation<operations["identity_delegate"]>;
  /** Revoke a principal */
  identityRevoke: Operation<operations["identity_revoke"]>;
  /** Replace a principal's token */
  identityRotate: Operation<operations["identity_rotate"]>;
  /** Unlink a person from single sign-on */
  identityUnlink: Operation<operations["identity_unlink"]>;
  /** Link a person to single sign-on */
  identityLink: Operation<operations["identity_link"]>;
  /** Get the keys that verify proofs */
  approvalProofKeys: Operation<operations["approval_proof_keys"]>;
  /** Replace the key that signs proofs */
  approvalRotateProofKey: Operation<operations["approval_rotate_proof_key"]>;
  /** Redeem a proof */
  approvalRedeem: Operation<operations["approval_redeem"]>;
  /** List the queue of pending requests */
  approvalQueue: Operation<operations["approval_queue"]>;
  /** Report reply latency */
  deliveryLatency: Operation<operations["delivery_latency"]>;
  /** List resolved requests */
  approvalResolved: Operation<operations["approval_resolved"]>;
  /** List rule sets */
  approvalListRulesets: Operation<operations["approval_list_rulesets"]>;
  /** Get a rule set */
  approvalGetRuleset: Operation<operations["approval_get_ruleset"]>;
  /** Set a rule set */
  approvalPutRuleset: Operation<operations["approval_put_ruleset"]>;
  /** List runs */
  approvalListRuns: Operation<operations["approval_list_runs"]>;
  /** Start a run */
  approvalStartRun: Operation<operations["approval_start_run"]>;
  /** Get a run */
  approvalGetRun: Operation<operations["approval_get_run"]>;
  /** Cancel a run */
  approvalCancelRun: Operation<operations["approval_cancel_run"]>;
  /** Save a run's checkpoint */
  approvalCheckpointRun: Operation<operations["approval_checkpoint_run"]>;
  /** Finish a run */
  approvalFinishRun: Operation<operations["approval_finish_run"]>;
  /** Record a signal */
  deliverySignal: Operation<operations["delivery_signal"]>;
  /** Create a subscription */
  identitySubscribe: Operation<operations["identity_subscribe"]>;
  /** Delete a subscription */
  identityUnsubscribe: Operation<operations["identity_unsubscribe"]>;
  /** Upload a part of a file */
  deliveryUploadPart: Operation<operations["delivery_upload_part"]>;
  /** Upload a file */
  upload: Operation<operations["upload"]>;
  /** Get the calling principal */
  identityWhoami: Operation<operations["identity_whoami"]>;
}

export const routes: Record<keyof Operations, Route> = {
  jwks: {"method":"GET","path":"/.well-known/jwks.json","query":[],"sends":"none","returns":"json"},
  healthz: {"method":"GET","path":"/healthz","query":[],"sends":"none","returns":"none"},
  readyz: {"method":"GET","path":"/readyz","query":[],"sends":"none","returns":"none"},
  approvalList: {"method":"GET","path":"/v1/approvals","query":["cursor","key","limit","own_key","owner","role","run_id","state"],"sends":"none","returns":"json"},
  approvalOpen: {"method":"POST","path":"/v1/approvals","query":[],"sends":"json","returns":"json"},
  approvalGet: {"method":"GET","path":"/v1/approvals/{id}","query":["wait_ms"],"sends":"none","returns":"json"},
  approvalCancel: {"method":"POST","path":"/v1/approvals/{id}/cancel","query":[],"sends":"json","returns":"json"},
  approvalDecide: {"method":"POST","path":"/v1/approvals/{id}/decide","query":[],"sends":"json","returns":"json"},
  approvalHistory: {"method":"GET","path":"/v1/approvals/{id}/history","query":[],"sends":"none","returns":"json"},
  approvalResume: {"method":"POST","path":"/v1/approvals/{id}/resume","query":[],"sends":"json","returns":"json"},
  replannerListBudgets: {"method":"GET","path":"/v1/budgets","query":["cursor","limit"],"sends":"none","returns":"json"},
  replannerGetBudget: {"method":"GET","path":"/v1/budgets/{name}","query":[],"sends":"none","returns":"json"},
  replannerPutBudget: {"method":"PUT","path":"/v1/budgets/{name}","query":[],"sends":"json","returns":"json"},
  replannerListCalls: {"method":"GET","path":"/v1/budgets/{name}/calls","query":["cursor","limit","state"],"sends":"none","returns":"json"},
  replannerReconcileCall: {"method":"POST","path":"/v1/budgets/{name}/calls/{id}/reconcile","query":[],"sends":"json","returns":"json"},
  replannerSpend: {"method":"GET","path":"/v1/budgets/{name}/spend","query":["limit","period"],"sends":"none","returns":"json"},
  replannerCalibration: {"method":"GET","path":"/v1/calibration","query":["candidate","cursor","limit","policy","workload"],"sends":"none","returns":"json"},
  notifierListCallbacks: {"method":"GET","path":"/v1/callbacks","query":["cursor","limit","stuck"],"sends":"none","returns":"json"},
  notifierAbandonCallback: {"method":"POST","path":"/v1/callbacks/{id}/abandon","query":[],"sends":"json","returns":"json"},
  notifierRetryCallback: {"method":"POST","path":"/v1/callbacks/{id}/retry","query":[],"sends":"none","returns":"json"},
  replannerGetCatalogue: {"method":"GET","path":"/v1/catalogues/{name}","query":[],"sends":"none","returns":"json"},
  replannerPutCatalogue: {"method":"PUT","path":"/v1/catalogues/{name}","query":[],"sends":"json","returns":"json"},
  deliveryListCounterparties: {"method":"GET","path":"/v1/counterparties","query":["cursor","limit"],"sends":"none","returns":"json"},
  deliveryGetCounterparty: {"method":"GET","path":"/v1/counterparties/{name}","query":[],"sends":"none","returns":"json"},
  deliveryPutCounterparty: {"method":"PUT","path":"/v1/counterparties/{name}","query":[],"sends":"json","returns":"json"},
  approvalDecisions: {"method":"GET","path":"/v1/decisions","query":["cursor","limit","since","until"],"sends":"none","returns":"json"},
  approvalListErasures: {"method":"GET","path":"/v1/erasures","query":["cursor","limit"],"sends":"none","returns":"json"},
  approvalErase: {"method":"POST","path":"/v1/erasures","query":[],"sends":"json","returns":"json"},
  approvalListGrants: {"method":"GET","path":"/v1/grants","query":["cursor","limit","principal"],"sends":"none","returns":"json"},
  approvalRevokeGrant: {"method":"POST","path":"/v1/grants/{id}/revoke","query":[],"sends":"none","returns":"json"},
  deliveryHeld: {"method":"GET","path":"/v1/held/drafts","query":["cursor","limit"],"sends":"none","returns":"json"},
  deliveryConfirm: {"method":"POST","path":"/v1/held/drafts/{id}/confirm","query":[],"sends":"none","returns":"json"},
  replannerHeld: {"method":"GET","path":"/v1/held/lineages","query":["cursor","limit"],"sends":"none","returns":"json"},
  replannerConfirm: {"method":"POST","path":"/v1/held/lineages/{id}/confirm","query":[],"sends":"none","returns":"json"},
  identityHeld: {"method":"GET","path":"/v1/held/principals","query":["cursor","limit"],"sends":"none","returns":"json"},
  identityConfirm: {"method":"POST","path":"/v1/held/principals/{id}/confirm","query":[],"sends":"none","returns":"json"},
  approvalHeld: {"method":"GET","path":"/v1/held/requests","query":["cursor","limit"],"sends":"none","returns":"json"},
  approvalConfirm: {"method":"POST","path":"/v1/held/requests/{id}/confirm","query":[],"sends":"none","returns":"json"},
  approvalListLegalHolds: {"method":"GET","path":"/v1/legal-holds","query":["cursor","limit"],"sends":"none","returns":"json"},
  approvalAddLegalHold: {"method":"POST","path":"/v1/legal-holds","query":[],"sends":"json","returns":"json"},
  approvalReleaseLegalHold: {"method":"POST","path":"/v1/legal-holds/{id}/release","query":[],"sends":"none","returns":"json"},
  replannerList: {"method":"GET","path":"/v1/lineages","query":["budget","cursor","limit","state","unreconciled"],"sends":"none","returns":"json"},
  replannerStart: {"method":"POST","path":"/v1/lineages","query":[],"sends":"json","returns":"json"},
  replannerGet: {"method":"GET","path":"/v1/lineages/{id}","query":["wait_ms"],"sends":"none","returns":"json"},
  replannerCancel: {"method":"POST","path":"/v1/lineages/{id}/cancel","query":[],"sends":"json","returns":"json"},
  replannerDispatch: {"method":"POST","path":"/v1/lineages/{id}/dispatch","query":[],"sends":"json","returns":"json"},
  replannerExplain: {"method":"GET","path":"/v1/lineages/{id}/explain","query":[],"sends":"none","returns":"json"},
  replannerHistory: {"method":"GET","path":"/v1/lineages/{id}/history","query":[],"sends":"none","returns":"json"},
  replannerPermit: {"method":"POST","path":"/v1/lineages/{id}/permit","query":[],"sends":"none","returns":"json"},
  replannerReconcile: {"method":"POST","path":"/v1/lineages/{id}/reconcile","query":[],"sends":"json","returns":"json"},
  replannerReplan: {"method":"POST","path":"/v1/lineages/{id}/replan","query":[],"sends":"json","returns":"json"},
  replannerReport: {"method":"POST","path":"/v1/lineages/{id}/report","query":[],"sends":"json","returns":"json"},
  identityLoginLink: {"method":"POST","path":"/v1/login-links","query":[],"sends":"json","returns":"json"},
  identityLogIn: {"method":"POST","path":"/v1/logins","query":[],"sends":"json","returns":"json"},
  identityLogOut: {"method":"POST","path":"/v1/logins/end","query":[],"sends":"json","returns":"json"},
  deliveryList: {"method":"GET","path":"/v1/obligations","query":["attention","claim","claimable","cursor","limit","own_key","owner","platform","state"],"sends":"none","returns":"json"},
  deliveryFile: {"method":"POST","path":"/v1/obligations","query":[],"sends":"json","returns":"json"},
  deliveryGet: {"method":"GET","path":"/v1/obligations/{id}","query":["wait_ms"],"sends":"none","returns":"json"},
  deliveryAbandon: {"method":"POST","path":"/v1/obligations/{id}/abandon","query":[],"sends":"json","returns":"json"},
  download: {"method":"GET","path":"/v1/obligations/{id}/attachments/{sha256}","query":["approval_id"],"sends":"none","returns":"bytes"},
  deliveryDownloadPart: {"method":"GET","path":"/v1/obligations/{id}/attachments/{sha256}/parts","query":["approval_id","part"],"sends":"none","returns":"json"},
  deliveryBegin: {"method":"POST","path":"/v1/obligations/{id}/begin","query":[],"sends":"json","returns":"json"},
  deliveryCancelClaim: {"method":"POST","path":"/v1/obligations/{id}/cancel-claim","query":[],"sends":"json","returns":"json"},
  deliveryClaim: {"method":"POST","path":"/v1/obligations/{id}/claim","query":[],"sends":"json","returns":"json"},
  deliveryComplete: {"method":"POST","path":"/v1/obligations/{id}/complete","query":[],"sends":"json","returns":"json"},
  deliveryDismiss: {"method":"POST","path":"/v1/obligations/{id}/dismiss","query":[],"sends":"none","returns":"json"},
  deliveryFileAgain: {"method":"POST","path":"/v1/obligations/{id}/file-again","query":[],"sends":"none","returns":"json"},
  deliveryHistory: {"method":"GET","path":"/v1/obligations/{id}/history","query":[],"sends":"none","returns":"json"},
  deliveryMarkFailed: {"method":"POST","path":"/v1/obligations/{id}/mark-failed","query":[],"sends":"json","returns":"json"},
  deliveryMarkUnknown: {"method":"POST","path":"/v1/obligations/{id}/mark-unknown","query":[],"sends":"json","returns":"json"},
  deliveryReconcile: {"method":"POST","path":"/v1/obligations/{id}/reconcile","query":[],"sends":"json","returns":"json"},
  deliveryRevoke: {"method":"POST","path":"/v1/obligations/{id}/revoke","query":[],"sends":"json","returns":"json"},
  deliverySendAgain: {"method":"POST","path":"/v1/obligations/{id}/send-again","query":[],"sends":"json","returns":"json"},
  deliveryStopTimer: {"method":"POST","path":"/v1/obligations/{id}/stop-timer","query":[],"sends":"none","returns":"json"},
  approvalOverview: {"method":"GET","path":"/v1/overview","query":["since","until"],"sends":"none","returns":"json"},
  approvalCancelByOwner: {"method":"POST","path":"/v1/owners/{owner}/cancel","query":[],"sends":"json","returns":"json"},
  deliveryRevokeByOwner: {"method":"POST","path":"/v1/owners/{owner}/revoke-drafts","query":[],"sends":"json","returns":"json"},
  replannerSelect: {"method":"POST","path":"/v1/plans/select","query":[],"sends":"json","returns":"json"},
  deliveryListPlatforms: {"method":"GET","path":"/v1/platforms","query":["attention"],"sends":"none","returns":"json"},
  deliveryResumePlatform: {"method":"POST","path":"/v1/platforms/{name}/resume","query":[],"sends":"none","returns":"json"},
  replannerGetPolicy: {"method":"GET","path":"/v1/policies/{name}","query":[],"sends":"none","returns":"json"},
  replannerPutPolicy: {"method":"PUT","path":"/v1/policies/{name}","query":[],"sends":"json","returns":"json"},
  identityList: {"method":"GET","path":"/v1/principals","query":["cursor","limit"],"sends":"none","returns":"json"},
  identityAdd: {"method":"POST","path":"/v1/principals","query":[],"sends":"json","returns":"json"},
  identityUpdate: {"method":"PATCH","path":"/v1/principals/{name}","query":[],"sends":"json","returns":"json"},
  identityEndDelegation: {"method":"DELETE","path":"/v1/principals/{name}/delegation","query":[],"sends":"none","returns":"json"},
  identityDelegate: {"method":"PUT","path":"/v1/principals/{name}/delegation","query":[],"sends":"json","returns":"json"},
  identityRevoke: {"method":"POST","path":"/v1/principals/{name}/revoke","query":[],"sends":"json","returns":"json"},
  identityRotate: {"method":"POST","path":"/v1/principals/{name}/rotate","query":[],"sends":"json","returns":"json"},
  identityUnlink: {"method":"DELETE","path":"/v1/principals/{name}/sso","query":[],"sends":"none","returns":"json"},
  identityLink: {"method":"PUT","path":"/v1/principals/{name}/sso","query":[],"sends":"json","returns":"json"},
  approvalProofKeys: {"method":"GET","path":"/v1/proofs/keys","query":[],"sends":"none","returns":"json"},
  approvalRotateProofKey: {"method":"POST","path":"/v1/proofs/keys/rotate","query":[],"sends":"json","returns":"json"},
  approvalRedeem: {"method":"POST","path":"/v1/proofs/redeem","query":[],"sends":"json","returns":"json"},
  approvalQueue: {"method":"GET","path":"/v1/queue","query":["about","around","attention","cursor","limit","mine","search"],"sends":"none","returns":"json"},
  deliveryLatency: {"method":"GET","path":"/v1/reports/latency","query":["cursor","limit","since"],"sends":"none","returns":"json"},
  approvalResolved: {"method":"GET","path":"/v1/resolved","query":["about","cursor","decider","limit","search","since","state","until"],"sends":"none","returns":"json"},
  approvalListRulesets: {"method":"GET","path":"/v1/rulesets","query":["cursor","limit"],"sends":"none","returns":"json"},
  approvalGetRuleset: {"method":"GET","path":"/v1/rulesets/{name}","query":["revision"],"sends":"none","returns":"json"},
  approvalPutRuleset: {"method":"PUT","path":"/v1/rulesets/{name}","query":[],"sends":"json","returns":"json"},
  approvalListRuns: {"method":"GET","path":"/v1/runs","query":["cursor","limit","owner","state","unfinished"],"sends":"none","returns":"json"},
  approvalStartRun: {"method":"POST","path":"/v1/runs","query":[],"sends":"json","returns":"json"},
  approvalGetRun: {"method":"GET","path":"/v1/runs/{id}","query":[],"sends":"none","returns":"json"},
  approvalCancelRun: {"method":"POST","path":"/v1/runs/{id}/cancel","query":[],"sends":"json","returns":"json"},
  approvalCheckpointRun: {"method":"POST","path":"/v1/runs/{id}/checkpoint","query":[],"sends":"json","returns":"json"},
  approvalFinishRun: {"method":"POST","path":"/v1/runs/{id}/finish","query":[],"sends":"json","returns":"json"},
  deliverySignal: {"method":"POST","path":"/v1/signals","query":[],"sends":"json","returns":"json"},
  identitySubscribe: {"method":"POST","path":"/v1/subscriptions","query":[],"sends":"json","returns":"json"},
  identityUnsubscribe: {"method":"DELETE","path":"/v1/subscriptions/{name}","query":[],"sends":"none","returns":"json"},
  deliveryUploadPart: {"method":"POST","path":"/v1/upload-parts","query":[],"sends":"json","returns":"json"},
  upload: {"method":"POST","path":"/v1/uploads","query":[],"sends":"bytes","returns":"json"},
  identityWhoami: {"method":"GET","path":"/v1/whoami","query":[],"sends":"none","returns":"json"},
};
