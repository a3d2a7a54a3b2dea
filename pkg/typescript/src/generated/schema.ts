// Code generated from contracts/openapi.json by npm run generate. DO NOT EDIT.

export interface paths {
    "/.well-known/jwks.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the keys that verify proofs, without a token
         * @description Returns the public keys that verify proofs. Fetch them again when a proof names a key that you do not have.
         */
        get: operations["jwks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check that the gateway is running
         * @description Returns 200 as long as the gateway is running. It does not check the other services.
         */
        get: operations["healthz"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check that every service is ready
         * @description Returns 200 if every service is ready. Otherwise it returns a problem that says what is not ready.
         */
        get: operations["readyz"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List requests
         * @description Lists requests, newest first. The items omit content, continuation and on_expired. Agents and hosts see only their own requests.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_list"];
        put?: never;
        /**
         * Open a request
         * @description Opens a request, which asks a person for a decision. The call returns immediately. Wait for the resolution with `approval_get`, and then call `approval_resume` before you act.
         *
         *     If the input names an action, the caller's rule set decides who must approve. A rule can also approve the request immediately, or deny it, in which case the call fails with denied.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_open"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a request
         * @description Returns a request. With wait_ms, it first waits until the request is resolved or that time has passed. Agents and hosts can read only their own requests.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a request
         * @description Cancels an unresolved request. It also ends the request's run, which cancels the run's other unresolved requests.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}/decide": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Decide a request
         * @description Records the caller's verdict on a pending request. An approval resolves the request once the quorum is reached, and any other verdict resolves it immediately. Repeating the same verdict changes nothing.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["approval_decide"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a request's history
         * @description Returns the events of a request, oldest first, every version of its content if it was edited, and the votes that no longer count. An edit from before an escalation is in the history of the request in escalated_from.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/approvals/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume a resolved request
         * @description Returns the outcome of a resolved request to its requester, with the approved content if there is any. The first key that is used claims the outcome. A retry with that key is answered again, and any other key fails with already_resumed.
         *
         *     For an approved action, the result includes a proof. The call fails with stale if the rule set has changed so that it denies the action, or requires approvers that the request did not get.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_resume"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/budgets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List budgets
         * @description Lists the budgets, newest first.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_list_budgets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/budgets/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a budget
         * @description Returns the budget with the given name.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_get_budget"];
        /**
         * Create or replace a budget
         * @description Creates or replaces a budget, which is the amount that each task may spend without a person's approval. Give either currency and amount, or a reference workload made of catalogue, candidate and usage.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        put: operations["replanner_put_budget"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/budgets/{name}/calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List metered calls
         * @description Lists the metered calls under a budget that are in flight, unknown or reconciled, newest first. A call that was settled appears in the events instead.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_list_calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/budgets/{name}/calls/{id}/reconcile": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reconcile a metered call
         * @description Records what a call with unknown usage really cost, in place of its deposit. An operator needs the budget's role, and nobody may reconcile their own call. Repeating the call with the same cost changes nothing.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["replanner_reconcile_call"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/budgets/{name}/spend": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a budget's spending
         * @description Returns what was spent under a budget in one day or month. It covers metered model calls and what lineages reserved. Days and months are in UTC.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_spend"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/calibration": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List calibration data
         * @description Lists the 95th percentile of the reported usage and latency for each combination of candidate and workload.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_calibration"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/callbacks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List callbacks
         * @description Lists the callbacks of resolved requests, newest first.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["notifier_list_callbacks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/callbacks/{id}/abandon": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Abandon a callback
         * @description Stops posting a pending callback. The request's resolution is not affected. The ID is that of the callback's request.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["notifier_abandon_callback"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/callbacks/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retry a callback
         * @description Posts a pending callback immediately, and returns the callback after the attempt. The ID is that of the callback's request.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["notifier_retry_callback"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/catalogues/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a catalogue
         * @description Returns a catalogue with all of its candidates.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["replanner_get_catalogue"];
        /**
         * Create or replace a catalogue
         * @description Creates or replaces a catalogue of candidates and their prices. The result omits the candidates.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        put: operations["replanner_put_catalogue"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/counterparties": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List counterparties
         * @description Lists the recorded counterparties, newest first. The items omit their facts.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["delivery_list_counterparties"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/counterparties/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a counterparty
         * @description Returns the record of a counterparty, including its facts.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["delivery_get_counterparty"];
        /**
         * Create or replace a counterparty
         * @description Records what is known about a counterparty, replacing any earlier record. The baseline check compares each new draft with these records.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        put: operations["delivery_put_counterparty"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/decisions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List decisions
         * @description Lists the decisions about requests, in the order in which they were stored. It has one item for each vote and edit, for each vote or approval that was voided, and for each other way in which a request ends. Agents and hosts see only the decisions about their own requests.
         *
         *     A new decision always comes after every cursor that has been returned, so paging neither repeats nor misses an item. A cursor is valid on every replica and after a restart, but not after a restore.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_decisions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/erasures": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List erasures
         * @description Lists the erasures that have been made, newest first.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        get: operations["approval_list_erasures"];
        put?: never;
        /**
         * Erase records
         * @description Erases the records about a person or a counterparty, or the record that has an ID. From its answer on, no call returns their titles, content, comments, addresses or attachments. Their states, times and digests stay, and so do the names of the principals who asked and decided. The bytes stay on the disk until the store is compacted.
         *
         *     The call fails with wrong_state, and erases nothing, if any of the records is unfinished, or if a legal hold exempts all of them. It fails with unavailable if a service that may have such records is not running. One call erases up to 400 records, so repeat it while any remain. A repeat is harmless.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["approval_erase"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Follow events
         * @description Streams the events that the caller may see as server-sent events. An agent sees only its own events.
         */
        get: operations["events"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/grants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List grants
         * @description Lists the grants that are in force, newest first.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["approval_list_grants"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/grants/{id}/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Revoke a grant
         * @description Ends a grant. Repeating the call changes nothing.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["approval_revoke_grant"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/drafts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List drafts on hold
         * @description Lists the drafts that a restore has put on hold, sorted by ID.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["delivery_held"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/drafts/{id}/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Confirm a draft on hold
         * @description Ends the hold on a restored draft, so that it can be sent. First check that the message was not sent after the backup was taken.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["delivery_confirm"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/lineages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List lineages and budgets on hold
         * @description Lists the lineages and metered budgets that a restore has put on hold, sorted by ID.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["replanner_held"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/lineages/{id}/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Confirm a lineage or budget on hold
         * @description Ends the hold on a restored lineage or metered budget, so that it can spend again. First check what it ran and spent after the backup was taken.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["replanner_confirm"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/principals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List principals on hold
         * @description Lists the principals that a restore has put on hold, sorted by name.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["identity_held"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/principals/{id}/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Confirm a principal on hold
         * @description Ends the hold on a restored principal, so that its token works again. First check that the principal was not revoked, and its token not replaced, after the backup was taken.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["identity_confirm"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/requests": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List requests and runs on hold
         * @description Lists the requests and runs that a restore has put on hold, sorted by ID.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["approval_held"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/held/requests/{id}/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Confirm a request or run on hold
         * @description Ends the hold on a restored request or run. First check that nobody acted on it after the backup was taken.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["approval_confirm"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/legal-holds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List legal holds
         * @description Lists the legal holds that are in force, newest first.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        get: operations["approval_list_legal_holds"];
        put?: never;
        /**
         * Add a legal hold
         * @description Exempts the records about a person or a counterparty, or the record that has an ID, from erasure and from retirement. A legal hold on a name also covers the records that are created later. Repeating the call with the same input returns the legal hold that is in force. Up to 1,000 can be in force.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["approval_add_legal_hold"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/legal-holds/{id}/release": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Release a legal hold
         * @description Ends a legal hold, and erases its name and its reason. Repeating the call changes nothing.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["approval_release_legal_hold"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List lineages
         * @description Lists lineages, newest first. The items omit their plans and attempts.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_list"];
        put?: never;
        /**
         * Start a lineage
         * @description Selects a plan from the proposals and starts a lineage for one step of a task. If the plan could exceed the budget or needs another gate, the call also opens requests for a person to decide. A task can have only one active lineage.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["replanner_start"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a lineage
         * @description Returns a lineage. With wait_ms, it first waits until the plan no longer needs a person's decision or that time has passed.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a lineage
         * @description Ends an active lineage and keeps its reservations. If a dispatched node has not been reported yet, its outcome becomes unknown and the lineage is blocked instead of cancelled.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        post: operations["replanner_cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/dispatch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Dispatch a node
         * @description Uses a permit and reserves the cost of its node, after checking that the plan's evidence is still current. Run the node only after this call has succeeded.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["replanner_dispatch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/explain": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Explain a lineage
         * @description Returns a lineage with the reason why each plan was selected, the comparison of each plan's cost with the budget, and the hash chain.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_explain"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a lineage's history
         * @description Returns the events of a lineage, oldest first.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        get: operations["replanner_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/permit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Get a permit
         * @description Returns a permit to dispatch the next node of an authorized plan. Repeating the call returns the same permit until it expires.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["replanner_permit"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/reconcile": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reconcile an unknown outcome
         * @description Records how a node with an unknown outcome really ended. The lineage stays blocked, but its task can then start a new lineage.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        post: operations["replanner_reconcile"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/replan": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Replace a lineage's plan
         * @description Selects a new plan for an active lineage. The amount that is already committed still counts against the budget. The previous plan's pending requests are superseded, and its unused permits become invalid.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["replanner_replan"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/lineages/{id}/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Report a node's outcome
         * @description Records how a dispatched node ended, and moves the lineage to the node that follows that outcome. A success that no node follows completes the lineage, and an unknown outcome blocks it.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["replanner_report"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/login-links": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Create a login link
         * @description Creates a single-use link that logs an operator or admin in to the inbox.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["identity_login_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/logins": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Log in with a link's code
         * @description Exchanges the code of one of the caller's login links for a login that lasts seven days. The inbox calls this operation when a person uses a link.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["identity_log_in"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/logins/end": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Log out
         * @description Ends one of the caller's logins, which is identified by its cookie. The inbox calls this operation when a person logs out. It also ends a token that came from single sign-on.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["identity_log_out"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List obligations
         * @description Lists obligations, newest first. The items omit the text of the message. Agents see only their own obligations.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["delivery_list"];
        put?: never;
        /**
         * File a draft
         * @description Files a draft message and opens a request for a person to review it. A counterparty, a platform and a channel form a slot, which has at most one waiting draft. If the caller already has a draft waiting in the slot, the new draft replaces it.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["delivery_file"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get an obligation
         * @description Returns an obligation. With wait_ms, it first waits until the obligation is sent, rejected, closed or sent back for changes, its claim is unknown, or that time has passed. Agents can read only their own obligations. A host that is limited to some platforms can read its own, and those on its platforms.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["delivery_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/abandon": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Abandon an unknown delivery
         * @description Closes an obligation whose claim is unknown, which frees its slot for a new draft. The claim stays unknown, and nothing is sent.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_abandon"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/attachments/{sha256}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download an attachment
         * @description Returns the bytes of an attachment to a caller who may read its obligation.
         */
        get: operations["download"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/attachments/{sha256}/parts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download a part of an attachment
         * @description Returns one part of an attachment to a caller who may read its obligation.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["delivery_download_part"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/begin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Begin sending a message
         * @description Returns the approved message and marks its claim as dispatching. The call succeeds at most once for a claim, so a retry cannot recover a lost response.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["delivery_begin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/cancel-claim": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a claim
         * @description Cancels a claim whose sending has not begun, and closes the obligation. The approval is used up, so sending the message later needs a new approval.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["delivery_cancel_claim"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/claim": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Claim an approved message
         * @description Claims an approved message on an external platform, so that the caller can send it. An approval allows only one claim. A retry with the same key returns the same token, and any other key is refused.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["delivery_claim"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/complete": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Record a delivery
         * @description Records that a message was delivered, and stores its receipt. If the claim has become unknown in the meantime, the call counts as a reconciliation.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["delivery_complete"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Dismiss an unsent message
         * @description Records that a message that was approved but not sent needs no more attention. It applies to obligations that were closed as failed, no_snapshot or send_by_passed.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_dismiss"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/file-again": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * File an unsent message again
         * @description Files a copy of a message that was closed as failed, no_snapshot, send_by_passed or abandoned, and dismisses the old obligation. The copy belongs to the original filer and needs a new approval. A message has at most one copy, which a repeated call returns.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_file_again"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get an obligation's history
         * @description Returns the events of an obligation, oldest first.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["delivery_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/mark-failed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Record a failed delivery
         * @description Records that a dispatching message was certainly not sent, and closes the obligation. The approval is used up. If there is any doubt, call `delivery_mark_unknown` instead.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["delivery_mark_failed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/mark-unknown": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Record an unknown delivery
         * @description Records that a dispatching message may or may not have been sent. The message is never retried, and it blocks its slot until it is reconciled or abandoned.
         *
         *     These kinds of principal may call this operation: `host`, `admin`.
         */
        post: operations["delivery_mark_unknown"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/reconcile": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reconcile an unknown delivery
         * @description Records that a message whose claim is unknown was in fact delivered, and stores its receipt. It also works after the obligation was abandoned.
         *
         *     These kinds of principal may call this operation: `host`, `operator`, `admin`.
         */
        post: operations["delivery_reconcile"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Revoke an obligation
         * @description Closes an obligation so that its message is not sent. Once sending has begun, the call fails with claim_active and is recorded on the obligation.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_revoke"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/send-again": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send an unsent message again
         * @description Does what `delivery_file_again` does, and approves the copy in the caller's name. The caller must be someone who may approve the draft. The copy stays drafted if its quorum needs more approvals, or if it has a new warning that a person should read. Once the copy is approved, its platform is resumed if it is stopped, unless it stopped again after an earlier resumption.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_send_again"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/obligations/{id}/stop-timer": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Stop a draft's timed approval
         * @description Makes a waiting draft need a person's approval, whatever its auto_send_after says. It counts as an objection, so a draft that replaces this one gets no timed approval either. It fails with wrong_state if the draft is no longer waiting, and changes nothing on a platform without timed approval.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_stop_timer"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get an overview of requests
         * @description Returns figures about the requests that are pending, and about those that were resolved in a period. It counts only the requests that the caller may read.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["approval_overview"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/owners/{owner}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a principal's runs and requests
         * @description Cancels a principal's unfinished runs and unresolved requests, including those that its plans have opened. It leaves the requests of drafts and top-ups, and standalone requests that are resolved. One call cancels up to 256 runs.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["approval_cancel_by_owner"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/owners/{owner}/revoke-drafts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Revoke a principal's waiting drafts
         * @description Revokes a principal's drafts that wait for a decision or for changes. It leaves approved messages. One call revokes up to 256 drafts.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_revoke_by_owner"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plans/select": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Price and rank proposals
         * @description Prices the proposals, and selects the one with the lowest expected cost among those that qualify. It stores nothing and does not authorize any spending.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["replanner_select"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/platforms": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List platforms
         * @description Lists the configured platforms by name, on a single page, and says whether each is sending.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["delivery_list_platforms"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/platforms/{name}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume a platform
         * @description Makes a platform that is resting or stopped try one message now. If that message is delivered, the others follow. For a platform in any other state, it changes nothing.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        post: operations["delivery_resume_platform"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/policies/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a policy
         * @description Returns the policy with the given name.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["replanner_get_policy"];
        /**
         * Create or replace a policy
         * @description Creates or replaces a policy. After a change, a lineage that uses the policy must replan before it can dispatch again.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        put: operations["replanner_put_policy"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/principals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List principals
         * @description Lists the principals, including revoked ones, sorted by name.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["identity_list"];
        put?: never;
        /**
         * Add a principal
         * @description Adds a principal and returns its token. The server stores only a hash of the token, so it cannot show the token again.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["identity_add"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/principals/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Update a principal
         * @description Changes a principal's roles, teams, rule set, budget, platforms, contact details or share of the capacity. A field that is omitted keeps its value.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        patch: operations["identity_update"];
        trace?: never;
    };
    "/v1/principals/{name}/delegation": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Delegate a person's roles
         * @description Lets a colleague decide with a person's roles for a limited time, and replaces any earlier delegation of that person. An admin must have set may_delegate for the person. While the delegation is in force, the two count as one person in every decision.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        put: operations["identity_delegate"];
        post?: never;
        /**
         * End a delegation
         * @description Ends a person's delegation, if there is one. The person, their delegate or an admin may end it. The votes that were given under it stand.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        delete: operations["identity_end_delegation"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/principals/{name}/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Revoke a principal
         * @description Revokes a principal permanently and closes its connections. An admin cannot revoke itself. The call can also cancel the principal's open work and void its votes, even if the principal was revoked earlier.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["identity_revoke"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/principals/{name}/rotate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Replace a principal's token
         * @description Replaces a principal's token and returns the new one. It ends the principal's logins and login links, and closes the old token's connections immediately or at the end of an overlap.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["identity_rotate"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/principals/{name}/sso": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Link a person to single sign-on
         * @description Ties a person's principal to their account at the single sign-on provider. The person's token, login links, logins and grants end, and they have no access until they sign in with that account. An account belongs to one principal that is not revoked.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        put: operations["identity_link"];
        post?: never;
        /**
         * Unlink a person from single sign-on
         * @description Removes a person's link to single sign-on, if there is one, and ends their logins and tokens. The principal has no access until an admin links it again or replaces its token. The account cannot sign in until an admin links it to a principal.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        delete: operations["identity_unlink"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/proofs/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the keys that verify proofs
         * @description Returns the public keys that verify proofs. The path /.well-known/jwks.json serves the same document without a token.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_proof_keys"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/proofs/keys/rotate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Replace the key that signs proofs
         * @description Makes the server sign proofs with a new key, and returns the keys that verify proofs from now on. Unless void_earlier is set, proofs that were signed with an earlier key stay valid until they expire.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        post: operations["approval_rotate_proof_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/proofs/redeem": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Redeem a proof
         * @description Checks a proof and returns the approved action, once. The caller must be one of the action's redeemers. The first key that is used claims the proof. A retry with that key is answered again, and any other key fails with already_redeemed.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_redeem"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/queue": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the queue of pending requests
         * @description Lists the pending requests as the inbox shows them, ordered by priority and then by the time left. The items omit content, continuation and on_expired.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["approval_queue"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/reports/latency": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Report reply latency
         * @description Reports how long it took for signals to get a draft, a decision and a delivery. An agent's report covers only its own signals.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["delivery_latency"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/resolved": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List resolved requests
         * @description Lists the resolved requests in the order in which their resolutions were stored, newest first. The items omit content, continuation and on_expired.
         *
         *     One call of a search examines a limited number of requests. A page can therefore be short or empty and still have a next field, with which the search goes on.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["approval_resolved"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/rulesets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List rule sets
         * @description Lists the rule sets, sorted by name. The items omit source and actions.
         *
         *     These kinds of principal may call this operation: `operator`, `admin`.
         */
        get: operations["approval_list_rulesets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/rulesets/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a rule set
         * @description Returns a rule set with its text and its actions. Agents and hosts can read only the current revision of the rule set that they are bound to.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_get_ruleset"];
        /**
         * Set a rule set
         * @description Stores a rules file as the next revision of a rule set, and creates the rule set if necessary. If the file has a mistake, the call fails with invalid, names the line and changes nothing. Storing the same text again does not create a revision.
         *
         *     These kinds of principal may call this operation: `admin`.
         */
        put: operations["approval_put_ruleset"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List runs
         * @description Lists the runs that were started with `approval_start_run`, newest first. The items omit their checkpoints. Agents and hosts see only their own runs.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_list_runs"];
        put?: never;
        /**
         * Start a run
         * @description Starts a run, which groups the requests of one piece of work. Until it ends, the run counts once against the server's limit on pending approvals, however many requests it has.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_start_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get a run
         * @description Returns a run with its checkpoint and its open branches. Agents and hosts can read only their own runs.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["approval_get_run"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a run
         * @description Ends a run as cancelled, and cancels its unresolved requests. The run releases nothing afterwards, so this call also takes back an approval that has not been resumed.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_cancel_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs/{id}/checkpoint": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Save a run's checkpoint
         * @description Replaces the checkpoint of one of the caller's runs. The call fails with stale if the given revision is not the current one.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_checkpoint_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs/{id}/finish": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Finish a run
         * @description Ends one of the caller's runs as completed or failed, and cancels its unresolved requests.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["approval_finish_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/signals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Record a signal
         * @description Records a signal, which is an inbound item that is waiting for a reply. Filing a draft that names the signal marks it as handled.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["delivery_signal"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Create a subscription
         * @description Creates a durable JetStream consumer from which the caller can read events. Repeating the call with the same name and filter changes nothing. A principal can have up to 16 subscriptions.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["identity_subscribe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Delete a subscription
         * @description Deletes one of the caller's subscriptions and its consumer.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        delete: operations["identity_unsubscribe"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/upload-parts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Upload a part of a file
         * @description Stores one part of a file. It returns an upload that has the bytes of the upload in after, followed by that part. The call is safe to repeat.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        post: operations["delivery_upload_part"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/uploads": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Upload a file
         * @description Stores the body as a file of up to 10 MiB. Only the caller can attach it, by giving the ID in the answer as the upload of an attachment. The call is safe to repeat.
         */
        post: operations["upload"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/whoami": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get the calling principal
         * @description Returns the principal that the caller's token belongs to.
         *
         *     These kinds of principal may call this operation: `agent`, `host`, `operator`, `admin`.
         */
        get: operations["identity_whoami"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description Act is the record of one action on an obligation or a callback, such as revoking or abandoning it. */
        Act: {
            /**
             * Format: date-time
             * @description The time of the call.
             */
            at: string;
            /** @description The name of the principal who made the call. */
            by: string;
            /** @description The reason that the caller gave, if the operation takes one. */
            evidence?: string;
            /** @description The text of the message. It is present only for a refused filing, and lists omit it. */
            text?: string;
            /**
             * @description The operation that was called.
             *
             *     - `file`: The caller tried to file another draft in the same slot.
             *     - `revoke`: The caller revoked the obligation, or tried to.
             *     - `abandon`: The caller abandoned an unknown delivery or a callback.
             *     - `dismiss`: The caller dismissed an unsent message.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verb: "file" | "revoke" | "abandon" | "dismiss";
        };
        /** @description Action is something that a principal can ask to do, as a rule set defines it. */
        Action: {
            /** @description The name of the argument whose value is the data_subject of a request, if the action has one. */
            data_subject?: string;
            /** @description What the action does, for a model or a person who chooses among actions. */
            description?: string;
            /** @description Whether an approver may change the arguments. */
            editable: boolean;
            /** @description The name of the action. */
            name: string;
            /**
             * Format: int64
             * @description How long a proof is valid after the request is resumed, in milliseconds.
             */
            proof_ttl_ms: number;
            /** @description The names of the principals that may redeem the action's proofs. */
            redeemers: string[];
            /** @description The JSON Schema that the action's arguments must satisfy. It always describes an object. */
            schema: unknown;
            /** @description The template of a request's title, in which an argument's name in braces stands for its value. */
            title: string;
        };
        /** @description AddLegalHoldInput is the input of `approval_add_legal_hold`. It needs exactly one of data_subject, counterparty and id. */
        AddLegalHoldInput: {
            /** @description Exempts the counterparty that has this name, with its drafts and signals. Letter case and spacing are ignored. The value is not blank. */
            counterparty?: string;
            /** @description Exempts the records that have this data_subject. Letter case and spacing are ignored. The value is not blank. */
            data_subject?: string;
            /** @description Exempts the request, run, draft, signal or lineage that has this ID, and the records that belong to it. The value is an ID in the form of a ULID of 26 characters. */
            id?: string;
            /** @description Why the records must be kept, such as the number of a case. The value is not blank. */
            reason: string;
        };
        /** @description AddPrincipalInput is the input of `identity_add`. */
        AddPrincipalInput: {
            /** @description The name of an existing budget, which then pays for the principal's metered model calls. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            budget?: string;
            /**
             * Format: int64
             * @description The percentage of each server-wide limit on open runs, sessions and drafts that the principal may use. The default is 100, or for an agent the server's --agent-capacity-percent.
             */
            capacity_percent?: number;
            /** @description The principal's e-mail address. The value is an e-mail address. */
            email?: string;
            /**
             * Format: date-time
             * @description The time at which the token expires, and with it the principal's logins and Slack clicks. By default it never expires.
             */
            expires_at?: string;
            /**
             * @description The kind of principal, which determines what it may do and cannot be changed later.
             *
             *     - `agent`: The principal is an untrusted program. It can open requests and file drafts, sees only its own records, and can never decide.
             *     - `host`: The principal is a trusted program. It can do what an agent can, and can also see every event except those of other teams, send messages and run plans. It can never decide.
             *     - `operator`: The principal is a person who can read every record except those of other teams, and can decide and cancel requests.
             *     - `admin`: The principal can do what an operator and a host can, and also manages principals, rule sets, catalogues, policies and budgets.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "agent" | "host" | "operator" | "admin";
            /** @description Whether the person may delegate their roles to a colleague. */
            may_delegate?: boolean;
            /** @description The name of the new principal. A name can never be reused, even after its principal is revoked. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description The platforms on which the principal may file and send messages. By default every platform is allowed. */
            platforms?: string[] | null;
            /** @description The roles for which an operator or admin may decide requests. */
            roles?: string[] | null;
            /** @description Roles that the principal has for a limited time, each with the time at which it ends. They need not be in roles. */
            roles_until?: {
                [key: string]: string;
            };
            /** @description The name of an existing rule set, which then decides who approves the principal's requests. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            ruleset?: string;
            /** @description The ID that identifies the person when they decide in Slack. The value is a Slack member ID, such as U012AB3CD. */
            slack_user?: string;
            /** @description The teams that the principal is a member of. What it opens, files or spends belongs to them. */
            teams?: string[] | null;
        };
        /** @description Arithmetic compares the cost of a plan with its task's budget. The totals and increments are calculated once, when the plan is accepted. */
        Arithmetic: {
            /** @description The amount that the task may spend without a person's approval. */
            budget: string;
            /** @description The total committed to the task, which is every reservation plus any reported cost above a reservation. This total never decreases. */
            committed: string;
            /** @description The currency of the amounts. */
            currency: string;
            /** @description The amount by which expected_total exceeds the budget, or 0 if it does not. */
            expected_increment: string;
            /** @description The total that was committed when the plan was accepted, plus the plan's expected cost. */
            expected_total: string;
            /** @description The total that was committed when the plan was accepted, plus the cost of the plan's most expensive path. */
            maximum_total: string;
            /** @description The amount by which maximum_total exceeds the budget, or 0 if it does not. A challenge asks a person to let the task exceed its budget by this amount, which includes any excess that is already committed. */
            path_increment: string;
            /** @description The budget minus the committed total, or 0 if the budget is used up. */
            remaining: string;
        };
        /** @description Arrival names a pending request, and says when it entered the queue. */
        Arrival: {
            /**
             * Format: date-time
             * @description The time when the request became pending, which is later than its created_at if it first waited for its turn in a run.
             */
            at: string;
            /** @description The ID of the request. */
            id: string;
            /** @description The title of the request. */
            title: string;
        };
        /** @description Attachment describes a file that is sent with a message. */
        Attachment: {
            /** @description The media type of the file. */
            content_type: string;
            /** @description The name of the file. */
            name: string;
            /** @description The hexadecimal SHA-256 hash of the file's bytes. */
            sha256: string;
            /**
             * Format: int64
             * @description The size of the file, in bytes.
             */
            size: number;
        };
        /** @description AttachmentInput is a file to send with a draft. Exactly one of Data and Upload must be set. */
        AttachmentInput: {
            /** @description The media type of the file, such as application/pdf, which must agree with the name's extension. The default is the extension's usual type, or application/octet-stream. */
            content_type?: string;
            /** @description The bytes of the file, in base64. A whole filing is limited to 1 MiB, so upload the files if they have more than about 700 KiB together. */
            data?: string;
            /** @description The name of the file, in at most 200 bytes and without a folder. */
            name: string;
            /** @description The ID of one of the filer's own uploads, in place of data. The value is an ID in the form of a ULID of 26 characters. */
            upload?: string;
        };
        /** @description AttachmentPart is the result of `delivery_download_part`. */
        AttachmentPart: {
            /** @description The media type of the file. */
            content_type: string;
            /** @description The bytes of this part, in base64. */
            data: string;
            /** @description The name of the file. */
            name: string;
            /**
             * Format: int64
             * @description The number of parts that the file has.
             */
            parts: number;
            /** @description The hexadecimal SHA-256 hash of the file's bytes. */
            sha256: string;
            /**
             * Format: int64
             * @description The size of the file, in bytes.
             */
            size: number;
        };
        /** @description Attempt is one plan of a lineage, together with the requests and dispatches that followed from it. */
        Attempt: {
            /**
             * Format: date-time
             * @description The time when the plan was accepted.
             */
            at: string;
            /**
             * Format: int64
             * @description The revision of the budget when the plan was accepted.
             */
            budget_revision: number;
            /** @description The name of the principal who started the attempt. */
            by: string;
            /** @description The references to its own records that the host supplied, if any. */
            evidence?: string[] | null;
            /** @description The expected cost of the plan. */
            expected: string;
            /** @description The ID of the previous plan's node that the replan named as failed, if it named one. */
            failed_node?: string;
            /** @description The hashes of the evidence that the choice was based on. */
            fingerprints: components["schemas"]["Fingerprints"];
            /** @description The requests that the plan needed, including its challenge. */
            gates?: components["schemas"]["Gate"][] | null;
            /** @description The hash of the chain entry that began this attempt. */
            hash: string;
            /** @description The cost of the plan's most expensive path. */
            maximum: string;
            /** @description The hash of the previous attempt. It is absent for the first attempt. */
            parent?: string;
            /** @description The ID of the proposal that was selected. */
            plan_id: string;
            /**
             * Format: int64
             * @description The revision of the task's scope for which the plan was accepted.
             */
            scope_revision: number;
            /** @description The dispatches of the plan's nodes, oldest first. */
            steps?: components["schemas"]["Step"][] | null;
            /**
             * @description Why the previous plan was replaced. It is absent for a lineage's first plan.
             *
             *     - `execution_failed`: The named node was reported as execution_failed.
             *     - `validation_failed`: The named node was reported as validation_failed.
             *     - `candidate_unavailable`: The named node was reported as candidate_unavailable, or the catalogue no longer offers one of the plan's candidates.
             *     - `stale_evidence`: A candidate, price, estimate or budget has changed or expired, or reported costs leave too little for the next node.
             *     - `policy_changed`: The policy has changed since the plan was accepted.
             *     - `scope_changed`: The task itself has changed. The replan needs a higher scope_revision, a different task_fingerprint and new requirements.
             *     - `permit_expired`: The permit for the next node expired without being used.
             *     - `authority_refused`: The plan's authority was rejected.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            trigger?: "execution_failed" | "validation_failed" | "candidate_unavailable" | "stale_evidence" | "policy_changed" | "scope_changed" | "permit_expired" | "authority_refused";
            /** @description The IDs of the previous attempt's unused permits, which this attempt made invalid. */
            voided_permits?: string[] | null;
        };
        /** @description Authority describes what a lineage's current plan is allowed to spend and do. */
        Authority: {
            /** @description The ID of the challenge, which is the request to spend more than the budget. It is absent if the plan needed no challenge. */
            approval_id?: string;
            /** @description The amount that the task may spend without a person's approval. */
            budget: string;
            /** @description The total committed to the task, which is every reservation plus any reported cost above a reservation. This total never decreases. */
            committed: string;
            /** @description The currency of the amounts. */
            currency: string;
            /** @description Whether the lineage is active and every gate of its plan is approved. A dispatch checks the evidence again, so it can still be refused. */
            dispatch_authorized: boolean;
            /** @description The amount by which expected_total exceeds the budget, or 0 if it does not. */
            expected_increment: string;
            /** @description The total that was committed when the plan was accepted, plus the plan's expected cost. */
            expected_total: string;
            /** @description The plan's requests other than the challenge. */
            gates: components["schemas"]["Gate"][];
            /** @description The total that was committed when the plan was accepted, plus the cost of the plan's most expensive path. */
            maximum_total: string;
            /** @description The amount by which maximum_total exceeds the budget, or 0 if it does not. A challenge asks a person to let the task exceed its budget by this amount, which includes any excess that is already committed. */
            path_increment: string;
            /**
             * @description Why authority was rejected, which is often the final state of a request that was not approved. It is present only if the status is rejected.
             *
             *     - `budget_expired`: The budget was past its valid_until time, so nobody was asked.
             *     - `stale_evidence`: A person approved, but the evidence they were shown had changed in the meantime.
             *     - `rejected`: A person rejected the request.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            reason?: "budget_expired" | "stale_evidence" | "rejected" | "expired" | "cancelled" | "superseded";
            /** @description The budget minus the committed total, or 0 if the budget is used up. */
            remaining: string;
            /**
             * @description Whether the plan is allowed to run.
             *
             *     - `authorized`: The plan needs no approval, or has every approval it needs.
             *     - `approval_required`: The plan is waiting for a person to decide at least one of its requests.
             *     - `rejected`: The plan may not run. A replan can ask for authority again.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            status: "authorized" | "approval_required" | "rejected";
        };
        /** @description Branch is one open request of a run. */
        Branch: {
            /** @description The requester's name for the branch, if it gave one. */
            name?: string;
            /** @description The ID of the request that the branch is waiting for. */
            request_id: string;
            /**
             * @description The current state of the branch's request.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
        };
        /** @description Budget is the amount that each task may spend without a person's approval. Its currency and amount are always set. */
        Budget: {
            /** @description The amount that each task may spend without a person's approval. Omit it when you give a reference workload, and the server calculates it. */
            amount?: string;
            /** @description The candidate that prices the reference workload. The budget's amount is the cost of the given usage on this candidate when the budget is set, and the budget expires no later than the candidate's valid_until. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            candidate?: string;
            /** @description The name of the catalogue that lineages under this budget must use. It is required for a reference workload and for metered calls. If it is omitted, each lineage names its own. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            catalogue?: string;
            /** @description The currency of the budget, which can never change. For a reference workload, the default is the catalogue's currency. The value is a currency in capitals, such as USD. */
            currency?: string;
            /** @description The features of unbounded cost that metered calls may use, each with the amount that it adds to a deposit. */
            features?: components["schemas"]["Features"];
            /**
             * Format: int64
             * @description The revision that the budget must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced. It never appears in a result.
             */
            if_revision?: number | null;
            /**
             * Format: int64
             * @description The limit to which the output limit of each metered call is lowered, which makes its deposit smaller. By default calls keep their own limits.
             */
            max_output_tokens?: number;
            /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * @description Whether a metered call may start although its worst case would pass a cap. By default no such call starts.
             *
             *     - `one_call`: One call at a time, for each budget, may pass a cap while anything is left under that cap.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            overshoot?: "one_call";
            /** @description The name of the policy that lineages under this budget must use. If it is omitted, each lineage may name its own. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            policy?: string;
            /**
             * Format: int64
             * @description The number of different people who must approve each challenge, gate and top-up. The default is 1.
             */
            quorum?: number;
            /**
             * Format: int64
             * @description The revision of the record, which starts at 1 and increases with each change.
             */
            revision: number;
            /** @description The role that a person must have to decide the challenges, gates and top-ups under this budget. By default any operator or admin may decide them. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            role?: string;
            /** @description The amount that a person is asked for when a metered task or the total reaches its cap. The default is the budget's amount. */
            top_up?: string;
            /** @description The bound on the sum over all tasks, including lineages. Without it, every new task name has the whole amount. */
            total?: components["schemas"]["Total"];
            /**
             * Format: date-time
             * @description The time of the most recent change.
             */
            updated_at: string;
            /** @description The name of the admin who made the most recent change. */
            updated_by: string;
            /** @description The quantities of the reference workload. */
            usage?: components["schemas"]["Usage"];
            /**
             * Format: date-time
             * @description The time at which the budget expires and stops authorizing plans and metered calls. By default it never expires.
             */
            valid_until?: string;
            /**
             * Format: int64
             * @description How long a metered call waits for that decision, in milliseconds. The default is 240,000, because common clients give up after five minutes.
             */
            wait_ms?: number | null;
        };
        /** @description Calibration summarizes the reports for one candidate on one workload. */
        Calibration: {
            /** @description The ID of the candidate. */
            candidate: string;
            /** @description Whether there are enough samples to calibrate a node. */
            enough: boolean;
            /**
             * Format: int64
             * @description The 95th percentile of the reported latency, in milliseconds. It is absent if no sample has a latency.
             */
            latency_ms?: number | null;
            /**
             * Format: int64
             * @description The number of reports in the calibration window, all of which have usage and a known outcome.
             */
            samples: number;
            /**
             * Format: int64
             * @description The number of reports that were excluded because their outcome was unknown.
             */
            unknown: number;
            /**
             * Format: int64
             * @description The number of reports that were excluded because they had no usage.
             */
            unmetered: number;
            /** @description The 95th percentile of each reported quantity, by the nearest-rank method. */
            usage: components["schemas"]["Usage"];
            /** @description The name of the workload. It is absent for the nodes that named none. */
            workload?: string;
        };
        /** @description CalibrationInput is the input of `replanner_calibration`. */
        CalibrationInput: {
            /** @description Lists only the data for the candidate with this ID. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            candidate?: string;
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description The name of the policy whose calibration settings to use. If it is omitted, the default settings apply. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            policy?: string;
            /** @description Lists only the data for this workload. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            workload?: string;
        };
        /** @description Callback tracks the posting of one request's resolution to an endpoint in the server's configuration. */
        Callback: {
            /** @description Who abandoned the callback and why. It is present only in the state abandoned. */
            abandonment?: components["schemas"]["Act"];
            /**
             * Format: int64
             * @description The number of attempts made so far to post the callback.
             */
            attempts: number;
            /**
             * Format: date-time
             * @description The time when the callback was queued.
             */
            created_at: string;
            /** @description The ID of the request whose resolution is posted. */
            id: string;
            /**
             * Format: date-time
             * @description The time when the most recent attempt started. It is absent before the first attempt.
             */
            last_attempt_at?: string;
            /** @description Why the most recent failed attempt failed. The text contains no secret and no URL path. It is absent if no attempt has failed. */
            last_error?: string;
            /** @description The name of the callback in the server's configuration. */
            name: string;
            /**
             * Format: date-time
             * @description The time when the next attempt is due. It is present only while the callback is pending. It is absent after the endpoint has answered 410, until an operator retries the callback.
             */
            next_attempt_at?: string;
            /**
             * @description The final state of the request.
             *
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
            /**
             * @description The delivery state of the callback.
             *
             *     - `pending`: The endpoint has not accepted the callback yet. The server retries every 30 seconds, unless the endpoint has asked for a longer wait or for no more attempts.
             *     - `delivered`: The endpoint accepted the callback.
             *     - `abandoned`: An operator stopped the attempts to post the callback.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "pending" | "delivered" | "abandoned";
        };
        /** @description CancelByOwnerInput is the input of `approval_cancel_by_owner` and `delivery_revoke_by_owner`. */
        CancelByOwnerInput: {
            /** @description The name of the principal whose work is ended. The principal may be revoked. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            owner: string;
            /** @description The reason, which is stored with each item. */
            reason?: string;
        };
        /** @description CancelInput is the input of `approval_cancel` and `approval_cancel_run`. */
        CancelInput: {
            /** @description The ID of the request or run to cancel. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The IDs of the requests that the caller expects to be cancelled or voided. The call fails with stale if it would cancel or void any other. By default it ends all of the run's requests. */
            only_ending?: string[] | null;
            /** @description The reason for the cancellation, which is stored with it. */
            reason?: string;
        };
        /** @description CancelLineageInput is the input of `replanner_cancel`. */
        CancelLineageInput: {
            /** @description The ID of the lineage to cancel. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The reason for the cancellation, which is stored with it. */
            reason?: string;
        };
        /** @description Cancellation records who cancelled a request or a lineage, and why. */
        Cancellation: {
            /** @description The name of the principal who cancelled the record. It is absent if no principal did so directly, as when another request ended the run. */
            by?: string;
            /** @description The reason for the cancellation, if one was given. */
            reason?: string;
        };
        /** @description Cancelled is the result of `approval_cancel_by_owner` and `delivery_revoke_by_owner`. */
        Cancelled: {
            /**
             * Format: int64
             * @description The number of runs, standalone requests or drafts that this call ended.
             */
            count: number;
            /**
             * Format: int64
             * @description The number that this call did not reach. Repeat the call until it is 0.
             */
            remaining: number;
        };
        /** @description Candidate is a model, a service or anything else that can run a node of a plan. */
        Candidate: {
            /** @description Whether plans and metered calls may use the candidate now. The default is true. */
            available?: boolean | null;
            /** @description The candidate's capabilities, under names of your choice. A plan's requirements can ask for them. */
            capabilities?: string[] | null;
            /**
             * Format: int64
             * @description The size of the candidate's context window, in tokens. If it is omitted, the candidate meets no minimum context size.
             */
            context_tokens?: number;
            /** @description The candidate's failure domain, such as its provider. Candidates that tend to fail in the same way share a domain. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            domain?: string;
            /**
             * @description The candidate's level of reasoning effort. If it is omitted, it counts as none.
             *
             *     - `none`: The candidate does no reasoning, which is the lowest level.
             *     - `minimal`: The effort is one level above none.
             *     - `low`: The effort is one level above minimal.
             *     - `medium`: The effort is one level above low.
             *     - `high`: The effort is one level above medium.
             *     - `xhigh`: The effort is one level above high.
             *     - `max`: The effort is at the highest level.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            effort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
            /** @description The ID of the candidate, which is unique within its catalogue. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            id: string;
            /** @description Whether the candidate runs locally, which the prefer_local tie-breaker favours. */
            local?: boolean;
            /**
             * Format: int64
             * @description The most tokens that the candidate can output in one call. It bounds the deposit of a metered call that sets no limit of its own.
             */
            max_output_tokens?: number;
            /** @description The factors by which modes multiply the token prices of a metered call, such as 2 for fast or 1.1 for us. */
            multipliers?: {
                [key: string]: string;
            };
            /**
             * Format: date-time
             * @description The time from which this entry is valid. By default there is no start time.
             */
            observed_at?: string;
            /** @description Whether metered calls are refused. The importer sets it for a hosted model that is listed at a price of zero, because no cap would stop its calls. */
            plans_only?: boolean;
            /** @description What the candidate charges. */
            prices: components["schemas"]["Prices"];
            /** @description The candidate's privacy class, under a name of your choice, such as public_cloud. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            privacy?: string;
            /**
             * Format: int64
             * @description The number of days for which the provider keeps the data it receives. If it is omitted, the candidate meets no retention limit.
             */
            retention_days?: number | null;
            /** @description The prices that depend on the size or the mode of a call. A metered call pays those of the tier that it used. A plan pays, for each unit in prices, the highest price among prices and the tiers that have no mode. */
            tiers?: components["schemas"]["Tier"][] | null;
            /** @description The tools that the candidate can use. */
            tools?: string[] | null;
            /**
             * Format: date-time
             * @description The time at which this entry becomes stale, so that plans and metered calls can no longer use it. By default it never does.
             */
            valid_until?: string;
        };
        /** @description Catalogue lists the candidates that plans may use, with their prices. */
        Catalogue: {
            /** @description The candidates, sorted by ID. The call that sets a catalogue omits them from its result. */
            candidates?: components["schemas"]["Candidate"][] | null;
            /** @description The currency of every price in the catalogue. */
            currency: string;
            /** @description The name of the catalogue. */
            name: string;
            /**
             * Format: int64
             * @description The revision of the record, which starts at 1 and increases with each change.
             */
            revision: number;
            /**
             * Format: int64
             * @description The number of candidates in the catalogue.
             */
            size: number;
            /**
             * Format: date-time
             * @description The time of the most recent change.
             */
            updated_at: string;
            /** @description The name of the admin who made the most recent change. */
            updated_by: string;
        };
        /** @description CheckpointInput is the input of `approval_checkpoint_run`. */
        CheckpointInput: {
            /** @description The state to save, such as results so far and remaining budgets, as any JSON value of up to 128 KiB. */
            checkpoint: unknown;
            /** @description The ID of the run. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description Whether the caller is stopping now and intends to continue the run later. */
            interrupted?: boolean;
            /**
             * Format: int64
             * @description The revision of the checkpoint that is being replaced, or 0 if the run has no checkpoint yet.
             */
            revision: number;
        };
        /** @description Claim is the single attempt to send a message that an approval allows. */
        Claim: {
            /**
             * Format: date-time
             * @description The time when the message was claimed.
             */
            at: string;
            /**
             * Format: date-time
             * @description The time when sending began. It is absent until then.
             */
            began_at?: string;
            /** @description The name of the host that claimed the message, or delivery if the server sends it itself. */
            by: string;
            /**
             * Format: date-time
             * @description The time at which a claim that is still dispatching becomes unknown. It is absent until sending begins.
             */
            deadline?: string;
            /** @description Why the claim failed or became unknown. It is absent if neither has happened. */
            evidence?: string;
            /** @description An opaque ID that is sent along with the message. Search for it at the provider to find out whether the message was sent. */
            reference: string;
            /**
             * @description The progress of the attempt.
             *
             *     - `claimed`: A sender has claimed the message but has not begun to send it.
             *     - `dispatching`: The sender has received the text and may be sending it.
             *     - `delivered`: The message was delivered and has a receipt.
             *     - `failed`: The sender established that the message was not sent.
             *     - `unknown`: The message may or may not have been sent. It is never retried.
             *     - `cancelled`: The claim ended before sending began.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "claimed" | "dispatching" | "delivered" | "failed" | "unknown" | "cancelled";
        };
        /** @description ClaimInput is the input of `delivery_claim`. */
        ClaimInput: {
            /** @description The ID of the obligation to claim. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The idempotency key of the claim. Generate it at random in the process that will send the message, and reuse it only to retry this call. */
            key: string;
        };
        /** @description ClaimToken is the result of `delivery_claim`. */
        ClaimToken: {
            /** @description The ID of the obligation. */
            id: string;
            /**
             * @description The current state of the claim. It differs from claimed only if the call is retried after the claim has moved on.
             *
             *     - `claimed`: A sender has claimed the message but has not begun to send it.
             *     - `dispatching`: The sender has received the text and may be sending it.
             *     - `delivered`: The message was delivered and has a receipt.
             *     - `failed`: The sender established that the message was not sent.
             *     - `unknown`: The message may or may not have been sent. It is never retried.
             *     - `cancelled`: The claim ended before sending began.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "claimed" | "dispatching" | "delivered" | "failed" | "unknown" | "cancelled";
            /** @description The secret that the later calls on this claim must present. */
            token: string;
        };
        /** @description CodeInput is the input of `identity_log_in` and `identity_log_out`. */
        CodeInput: {
            /** @description The code of a login link when logging in, or the login's cookie or the single sign-on token when logging out. */
            code: string;
        };
        /** @description CompleteInput is the input of `delivery_complete`. */
        CompleteInput: {
            /** @description The provider's ID for the delivered message, in at most 500 characters. */
            coordinate: string;
            /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description A further ID that the provider gave the message, in at most 500 characters. */
            provider_id?: string;
            /** @description The token that was returned with the claim. */
            token: string;
        };
        /** @description ConfirmInput is the input of the operations that end a hold. */
        ConfirmInput: {
            /** @description The ID of the hold, as it appears in the list of holds. The value is the id of a hold. */
            id: string;
        };
        /** @description Contract describes what is known about a deal with a counterparty. */
        Contract: {
            /** @description What supports the status, in at most 500 characters. It is shown to a filer whose draft is refused. */
            evidence?: string;
            /**
             * @description Whether a deal has been made. On a platform that applies the baseline check, any status other than none causes a draft to fail with baseline_refused.
             *
             *     - `none`: There is no contract with the counterparty.
             *     - `signed`: The counterparty has signed a contract.
             *     - `delivered`: The counterparty's contract has been fulfilled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            status: "none" | "signed" | "delivered";
        };
        /** @description Counterparty is the record of an outside person or organization, which the baseline check compares drafts with. */
        Counterparty: {
            /** @description What is known about a deal with the counterparty. */
            contract: components["schemas"]["Contract"];
            /** @description The destinations that belong to the counterparty. */
            destinations?: components["schemas"]["Destination"][] | null;
            /** @description Notes about the counterparty, newest first. Lists omit this field. */
            facts?: components["schemas"]["Fact"][] | null;
            /** @description The name of the counterparty. */
            name: string;
            /**
             * Format: int64
             * @description The revision of the record, which starts at 1 and increases with each change.
             */
            revision?: number;
            /**
             * Format: date-time
             * @description The time when the record last changed.
             */
            updated_at: string;
            /** @description The name of the principal who last changed the record. */
            updated_by: string;
        };
        /** @description Credential contains a principal's token. The server stores only a hash of the token, so it cannot show the token again. */
        Credential: {
            /**
             * Format: date-time
             * @description The time at which the token expires. It is absent if the token never expires.
             */
            expires_at?: string;
            /** @description The name of the principal, which is also its user name for NATS. */
            name: string;
            /**
             * Format: date-time
             * @description The time until which the previous token stays valid. It is present only after a rotation with an overlap.
             */
            old_token_expires_at?: string;
            /** @description The secret token. Use it as the bearer token over HTTP and as the password for NATS. */
            token: string;
        };
        /** @description DaySpend is the spending on one day. */
        DaySpend: {
            /** @description The part of spent by which calls cost more than their deposits. */
            above_deposit: string;
            /**
             * Format: int64
             * @description The number of metered calls, not counting those that the provider refused or never received.
             */
            calls: number;
            /** @description The day in UTC, such as 2026-12-31. */
            day: string;
            /** @description The deposits of the calls that have not ended. */
            in_flight: string;
            /** @description The cost of the calls that were settled or reconciled, plus what lineages reserved. */
            spent: string;
            /** @description The deposits of the calls whose usage never arrived. They count towards the caps until they are reconciled. */
            unknown: string;
        };
        /** @description DecideInput is the input of `approval_decide`. */
        DecideInput: {
            /** @description A comment to record with the verdict, such as the reason for a rejection. */
            comment?: string;
            /** @description The digest of the request as the person saw it, before any edit in this call. The call fails with stale if it is not the request's current digest. */
            digest: string;
            /** @description The content to approve in place of the current content, as any JSON value of up to 256 KiB. It requires the verdict approve and an editable request. A change gives the request a new digest and discards earlier votes. */
            edited_content?: unknown;
            /** @description The terms on which to allow the request's grantable pattern from now on, in addition to approving the request. The grant is given only if every approver asks for it, and has the narrowest of their terms. */
            grant?: components["schemas"]["GrantTerms"];
            /** @description The ID of the request to decide. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description A value of the caller's choice to record with the verdict. The default is a random value. */
            nonce?: string;
            /**
             * @description The caller's verdict.
             *
             *     - `approve`: The person approves the request.
             *     - `reject`: The person rejects the request.
             *     - `request_changes`: The person sends the request back for changes. Only a review accepts this verdict.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verdict: "approve" | "reject" | "request_changes";
        };
        /** @description DeciderTally counts the votes of one person that stood when their requests were decided. */
        DeciderTally: {
            /**
             * Format: int64
             * @description The number of approvals, including those of requests that somebody else then rejected.
             */
            approved: number;
            /**
             * Format: int64
             * @description The number of requests for changes.
             */
            changes_requested: number;
            /** @description The name of the person. A vote under a delegation counts for the person who gave it. */
            name: string;
            /**
             * Format: int64
             * @description The number of rejections.
             */
            rejected: number;
        };
        /** @description Decision is the vote that resolved a request. */
        Decision: {
            /**
             * Format: date-time
             * @description The time when the verdict was recorded.
             */
            at: string;
            /** @description The name of the principal who gave the verdict, or auto-ttl for the timed approval of a draft. */
            by: string;
            /** @description The person's comment, if they gave one. */
            comment?: string;
            /** @description The name of the colleague whose role the person used under a delegation. It is absent if the person voted in their own right. */
            for?: string;
            /** @description The terms of the grant that the person agreed to with this approval, if any. */
            grant?: components["schemas"]["GrantTerms"];
            /** @description The ID of the decision. */
            id: string;
            /** @description The nonce that came with the verdict, or one that the server generated. */
            nonce: string;
            /** @description The role that the request required, and that the person held when they voted. It is absent if no role was required, and in votes that were stored without it. */
            role?: string;
            /**
             * @description The verdict that was given.
             *
             *     - `approve`: The person approves the request.
             *     - `reject`: The person rejects the request.
             *     - `request_changes`: The person sends the request back for changes. Only a review accepts this verdict.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verdict: "approve" | "reject" | "request_changes";
        };
        /** @description DecisionEntry is one decision about a request. Its fields voided, outcome and resumed_at describe the request as it is now, and the others never change unless the request is erased. */
        DecisionEntry: {
            /** @description The name of the action that the request asks for. If it is present, the server wrote the title. */
            action?: string;
            /**
             * Format: date-time
             * @description The time of the decision.
             */
            at: string;
            /** @description The name of the principal who made the decision. It is present only if the decider is person or requester. */
            by?: string;
            /** @description The person's comment, the reason for a cancellation or a voiding, or the rule's reason. */
            comment?: string;
            /**
             * @description Whether a person made the decision, or what else did.
             *
             *     - `person`: An operator or an admin decided about another principal's request.
             *     - `requester`: The request's owner cancelled it, or ended its run.
             *     - `rule`: A rule allowed or denied the action, and nobody was asked.
             *     - `grant`: A grant that people gave earlier allowed the tool call, and nobody was asked.
             *     - `timer`: A deadline passed, or that a draft got its timed approval.
             *     - `server`: The request ended because of something else, such as the end of its run or a newer draft.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            decider: "person" | "requester" | "rule" | "grant" | "timer" | "server";
            /** @description The digest that the decision is about. For an edit, it is the digest of the new content. */
            digest: string;
            /**
             * Format: date-time
             * @description The time when an admin erased the request, which empties the title and removes the comment. It is absent until then.
             */
            erased_at?: string;
            /** @description The ID of the request that took over. It is present only for an expiry that escalated. */
            escalated_to?: string;
            /** @description The ID of the event that records the decision, which also identifies it in an audit export. */
            event_id: string;
            /** @description Whether this decision resolved the request. A resolved request has one such decision. */
            final: boolean;
            /** @description The name of the colleague whose role the person used under a delegation. It is absent if the person acted in their own right. */
            for?: string;
            /** @description The ID of the grant that allowed the request, or that was given with this approval. It is the ID of the request whose approvers gave the grant. */
            grant_id?: string;
            /** @description The principal for whom the owner said that it made the request, if it named one. */
            on_behalf_of?: string;
            /**
             * @description The current state of the request. As when it is resumed, an approved request has the outcome cancelled if its run ended first, and expired if its resume_by time came first.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
            /** @description The name of the principal who opened the request, or whose draft, plan or call it is about. */
            owner: string;
            /** @description The digest that an edit replaced. It is present only for an edit. */
            previous_digest?: string;
            /**
             * Format: int64
             * @description The number of different people who had to approve. It is 0 if a rule or a grant settled the request.
             */
            quorum: number;
            /** @description The ID of the request. */
            request_id: string;
            /**
             * Format: date-time
             * @description The time when the requester collected the outcome. It is absent until then, and for a draft, a plan or a top-up.
             */
            resumed_at?: string;
            /** @description The role with which a person voted or edited. It is absent if the request needed none, and for an edit that sent the request to another role. */
            role?: string;
            /** @description The rule that allowed or denied the action. It is present only if the decider is rule or grant. */
            rule?: components["schemas"]["Rule"];
            /** @description The teams that the request belongs to. It is absent if it belongs to none. */
            teams?: string[] | null;
            /** @description The title that the request had after the decision. */
            title: string;
            /**
             * @description What the request is about.
             *
             *     - `request`: A caller asked a question in its own words.
             *     - `action`: A caller asked for an action of its rule set, or for a tool call.
             *     - `draft`: The request is for the review of a draft message.
             *     - `plan`: The request is a challenge or another gate of a plan.
             *     - `top_up`: The request asks to raise a cap of a budget.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            topic: "request" | "action" | "draft" | "plan" | "top_up";
            /**
             * @description What was decided.
             *
             *     - `approve`: The request was approved, or got one of the approvals that it needs.
             *     - `reject`: A person rejected the request.
             *     - `request_changes`: A person sent the request back for changes.
             *     - `edit`: A person replaced the content. If that also counted as their approval, the approval is the next item.
             *     - `deny`: A rule denied the action.
             *     - `expire`: The request's deadline passed.
             *     - `cancel`: The request was cancelled, or ended with its run.
             *     - `supersede`: A service withdrew the request, as when a draft is replaced.
             *     - `void_vote`: An admin took a revoked person's vote off the pending request.
             *     - `void_approval`: The run of the approved request ended before the request was resumed.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verdict: "approve" | "reject" | "request_changes" | "edit" | "deny" | "expire" | "cancel" | "supersede" | "void_vote" | "void_approval";
            /** @description Whether this is an approval that no longer counts, because the content was edited, the person changed their verdict, their votes were voided, or the run ended before the request was resumed. */
            voided: boolean;
        };
        /** @description DecisionsInput is the input of `approval_decisions`. */
        DecisionsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /**
             * Format: date-time
             * @description Lists only the decisions that were made at or after this time.
             */
            since?: string;
            /**
             * Format: date-time
             * @description Lists only the decisions that were made before this time. It must be later than since.
             */
            until?: string;
        };
        /** @description Delay says why a message would not be sent at present. */
        Delay: {
            /**
             * @description What holds the message up.
             *
             *     - `platform_down`: The message's platform is down.
             *     - `platform_resting`: The message's platform is resting.
             *     - `platform_stopped`: The message's platform waits for a person to resume it.
             *     - `deferred`: The provider refused a recipient of this message, or of an earlier one on its channel, for the time being, as a mail server does when it greylists. The server keeps asking.
             *     - `not_allowed`: The server's configuration has changed since the filing, and does not allow the message. It waits until somebody revokes it or corrects the configuration.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            cause: "platform_down" | "platform_resting" | "platform_stopped" | "deferred" | "not_allowed";
            /** @description What went wrong, in the provider's words where it gave any. */
            reason: string;
            /**
             * Format: date-time
             * @description The time when the trouble began.
             */
            since: string;
            /**
             * Format: date-time
             * @description The time when the platform's rest ends, if it is resting.
             */
            until?: string;
        };
        /** @description DelegateInput is the input of `identity_delegate`. */
        DelegateInput: {
            /** @description The name of the person whose roles are delegated. Only an admin may name someone other than the caller. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * Format: date-time
             * @description The time at which the delegation starts. By default it starts immediately.
             */
            starts_at?: string;
            /** @description The name of the operator or admin who may use the roles. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            to: string;
            /**
             * Format: date-time
             * @description The time at which the delegation ends, which is at most 366 days away.
             */
            until: string;
        };
        /** @description DelegatedRole is a role that a person may use for a colleague. */
        DelegatedRole: {
            /** @description The name of the colleague who holds the role in their own right. */
            for: string;
            /** @description The name of the role. */
            role: string;
            /** @description The colleague's teams. The role does not count for the requests of other teams. */
            teams?: string[] | null;
        };
        /** @description Delegation lets a colleague decide with the roles that a person holds in their own right. */
        Delegation: {
            /**
             * Format: date-time
             * @description The time at which the delegation starts.
             */
            starts_at: string;
            /** @description The name of the colleague who may use the roles. */
            to: string;
            /**
             * Format: date-time
             * @description The time at which the delegation ends.
             */
            until: string;
        };
        /** @description Destination is the address of a message. */
        Destination: {
            /** @description The recipient on that platform: an e-mail address, the ID of a Slack channel, or a name that the platform's receiver understands. */
            channel: string;
            /** @description The name of a platform in the server's configuration. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            platform: string;
            /** @description The message to reply to, such as the Message-ID of an e-mail or the ts of a Slack message. Omit it to start a new thread. */
            thread?: string;
        };
        /** @description Difference describes a request that a new rules file would have judged differently. */
        Difference: {
            /** @description How the new file judges the same arguments. */
            after: components["schemas"]["Judgement"];
            /** @description How the request was judged when it was opened. */
            before: components["schemas"]["Judgement"];
            /**
             * Format: date-time
             * @description The time when the request was opened.
             */
            created_at: string;
            /** @description The ID of the request. */
            id: string;
            /** @description The name of the principal that opened the request. */
            requester: string;
            /** @description The title that the request had when it was opened. */
            title: string;
        };
        /** @description Dispatch is the result of `replanner_dispatch`, which authorizes the caller to run one node. */
        Dispatch: {
            /** @description The total committed to the task, including this reservation. */
            committed: string;
            /** @description The ID of the node to run. */
            node: string;
            /** @description Whether the permit had already been used with this key, in which case this call reserved nothing more. */
            replayed: boolean;
            /** @description The amount reserved for the node, which is its estimated cost. A reservation is never released. */
            reserved: string;
        };
        /** @description DispatchInput is the input of `replanner_dispatch`. */
        DispatchInput: {
            /** @description The ID of the lineage. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The idempotency key of the dispatch. Generate it at random in the process that will run the node, and reuse it only to retry this call. */
            key: string;
            /** @description The ID of the permit to use. The value is an ID in the form of a ULID of 26 characters. */
            permit: string;
        };
        /** @description DownloadPartInput is the input of `delivery_download_part`. */
        DownloadPartInput: {
            /** @description The ID of the request that lists the attachment, which is needed if the draft has been replaced since. The default is the current request. The value is an ID in the form of a ULID of 26 characters. */
            approval_id?: string;
            /** @description The ID of the obligation. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /**
             * Format: int64
             * @description The number of the part, counted from 0. The default is 0.
             */
            part?: number;
            /** @description The sha256 of the attachment. The value is a SHA-256 hash of 64 lower-case hexadecimal digits. */
            sha256: string;
        };
        /** @description DraftDecision is a decision on one version of a draft. */
        DraftDecision: {
            /**
             * Format: date-time
             * @description The time when the verdict was recorded.
             */
            at: string;
            /** @description The name of the principal who gave the verdict, or auto-ttl for the timed approval of a draft. */
            by: string;
            /** @description The person's comment, if they gave one. */
            comment?: string;
            /**
             * Format: int64
             * @description The version of the draft that was decided.
             */
            epoch: number;
            /** @description The name of the colleague whose role the person used under a delegation. It is absent if the person voted in their own right. */
            for?: string;
            /** @description The terms of the grant that the person agreed to with this approval, if any. */
            grant?: components["schemas"]["GrantTerms"];
            /** @description The ID of the decision. */
            id: string;
            /** @description The nonce that came with the verdict, or one that the server generated. */
            nonce: string;
            /** @description The role that the request required, and that the person held when they voted. It is absent if no role was required, and in votes that were stored without it. */
            role?: string;
            /** @description The names of the colleagues for whom signers approved under a delegation, if there are any. */
            signed_for?: string[] | null;
            /** @description The names of the principals who approved. It is present only if the draft was approved. */
            signers?: string[] | null;
            /**
             * @description The verdict that was given.
             *
             *     - `approve`: The person approves the request.
             *     - `reject`: The person rejects the request.
             *     - `request_changes`: The person sends the request back for changes. Only a review accepts this verdict.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verdict: "approve" | "reject" | "request_changes";
        };
        /** @description EraseInput is the input of `approval_erase`. It needs exactly one of data_subject, counterparty and id. */
        EraseInput: {
            /** @description Erases the counterparty that has this name, with its drafts and signals. Letter case and spacing are ignored. The value is not blank. */
            counterparty?: string;
            /** @description Erases the records that have this data_subject. Letter case and spacing are ignored. The value is not blank. */
            data_subject?: string;
            /** @description Whether to report what the call would erase, and what stands in its way, without erasing anything. */
            dry_run?: boolean;
            /** @description Erases the request, run, draft, signal or lineage that has this ID. A run is erased with all of its requests. The request of a draft or a lineage stands for that draft or lineage. The value is an ID in the form of a ULID of 26 characters. */
            id?: string;
        };
        /** @description Erasure describes one call that erased records. It never contains the name that selected them. */
        Erasure: {
            /**
             * Format: date-time
             * @description The time of the call.
             */
            at: string;
            /** @description The name of the admin who made the call. */
            by: string;
            /** @description Up to 1,000 records that a legal hold keeps as they are. The list of erasures omits this field. */
            exempt?: components["schemas"]["ErasureRecord"][] | null;
            /** @description The ID of the erasure. It is absent after a dry run. It is also absent if there was nothing to erase, unless retired records may have had the name, which a backup could bring back. */
            id?: string;
            /** @description The records that the call erased. After a dry run, it has up to 1,000 of the finished records that would be erased. */
            records: components["schemas"]["ErasureRecord"][];
            /**
             * Format: int64
             * @description The number of further records that have to be changed, which is an estimate if there are hundreds. Repeat the call until it is 0. After a dry run, it is the number of records that the lists leave out.
             */
            remaining: number;
            /**
             * @description The field of the input that selected the records.
             *
             *     - `data_subject`: The records are those about one person.
             *     - `counterparty`: The records are those of one counterparty.
             *     - `id`: The records are the one that has an ID, and those that belong to it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            selector: "data_subject" | "counterparty" | "id";
            /** @description Up to 1,000 records that must be ended before anything can be erased. It is present only after a dry run. */
            unfinished?: components["schemas"]["ErasureRecord"][] | null;
        };
        /** @description ErasureRecord is a record that an erasure covers. */
        ErasureRecord: {
            /** @description Why the record is unfinished and how to end it, for a person to read. It is present only for an unfinished record. */
            how_to_end?: string;
            /** @description The ID of the record. */
            id: string;
            /**
             * @description The kind of record.
             *
             *     - `request`: The record is a request.
             *     - `run`: The record is a run.
             *     - `draft`: The record is an obligation that has a draft.
             *     - `signal`: The record is an obligation for an inbound item.
             *     - `counterparty`: The record has what is known about a counterparty.
             *     - `lineage`: The record is a lineage.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "request" | "run" | "draft" | "signal" | "counterparty" | "lineage";
            /** @description The ID of a legal hold that exempts the record. It is present only for an exempt record. */
            legal_hold_id?: string;
            /**
             * @description The state that the record was in. It is absent for a kind of record that has none.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved` has one of these meanings:
             *       - The request was approved.
             *       - The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected` has one of these meanings:
             *       - A person rejected the request.
             *       - A person rejected the draft.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired` has one of these meanings:
             *       - The request's deadline passed without a decision.
             *       - The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
             *     - `cancelled` has one of these meanings:
             *       - The request was cancelled, or its run ended first.
             *       - The run or one of its requests was cancelled.
             *       - The lineage was cancelled while no node was running.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *     - `running`: The run is in progress and none of its requests is pending.
             *     - `awaiting_human`: At least one of the run's requests is pending.
             *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
             *     - `completed` has one of these meanings:
             *       - The run finished normally.
             *       - The lineage's last node succeeded.
             *     - `failed`: The run's owner ended it as failed.
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *     - `active`: The lineage is in progress.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied" | "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "open" | "drafted" | "sent" | "closed" | "active" | "blocked";
        };
        /** @description Escalation is one escalation step, which asks another role after a deadline has passed. */
        Escalation: {
            /** @description The role that a person must have to decide the escalated request. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            role: string;
            /**
             * Format: int64
             * @description The time until the escalated request's deadline, in milliseconds. The default is 24 hours.
             */
            timeout_ms?: number;
        };
        /**
         * @description Event describes one change to one record, in the structured JSON format of CloudEvents. An event contains IDs, digests and codes, and never a title, a comment, content or a secret.
         *
         *     An event does not authorize anything. Only the results of `approval_resume`, `approval_redeem`, `delivery_begin` and `replanner_dispatch` allow a program to act.
         */
        Event: {
            /** @description The details of the change. */
            data: components["schemas"]["EventData"];
            /** @description The media type of data, which is application/json. */
            datacontenttype: string;
            /** @description The unique ID of the event. It is the same wherever and whenever the event is read, so it can be used to detect duplicates. */
            id: string;
            /** @description The service that published the event, in the form /countersign/{service}. */
            source: string;
            /** @description The version of the CloudEvents specification, which is 1.0. */
            specversion: string;
            /** @description The ID or name of the record that changed. */
            subject: string;
            /**
             * Format: date-time
             * @description The time of the change.
             */
            time: string;
            /**
             * @description The type of the event.
             *
             *     - `countersign.v1.approval.queued`: A request was opened and is waiting for its turn in a run.
             *     - `countersign.v1.approval.requested`: A request became pending, so people can now decide it.
             *     - `countersign.v1.approval.edited`: An approver replaced the content of a request, which changed its digest.
             *     - `countersign.v1.approval.voted`: A person approved a request that still needs more approvals to reach its quorum.
             *     - `countersign.v1.approval.vote_voided`: An admin took a revoked person's vote off a pending request.
             *     - `countersign.v1.approval.approved`: A request was approved, by people or by a rule.
             *     - `countersign.v1.approval.rejected`: A request was rejected.
             *     - `countersign.v1.approval.changes_requested`: A review request was sent back for changes.
             *     - `countersign.v1.approval.expired`: A request's deadline passed without a decision.
             *     - `countersign.v1.approval.cancelled`: A request was cancelled.
             *     - `countersign.v1.approval.superseded`: A service withdrew a request that it had opened.
             *     - `countersign.v1.approval.denied`: A rule set denied a request for an action.
             *     - `countersign.v1.approval.resumed`: The requester resumed a resolved request and received its outcome.
             *     - `countersign.v1.approval.resume_refused`: Resuming an approved action failed with stale, because the rules had changed. It is published at most once for a request.
             *     - `countersign.v1.approval.redeemed`: The proof of a request was redeemed.
             *     - `countersign.v1.approval.voided`: The run of an approved request ended before the request was resumed, so the approval releases nothing.
             *     - `countersign.v1.approval.granted`: The approvers of a tool call gave a grant with their approval.
             *     - `countersign.v1.approval.grant_revoked`: A person revoked a grant. The subject is its ID.
             *     - `countersign.v1.approval.run_started`: A caller started a run.
             *     - `countersign.v1.approval.run_paused`: A run began to wait for a person, because one of its requests became pending.
             *     - `countersign.v1.approval.run_checkpointed`: A run's checkpoint was replaced.
             *     - `countersign.v1.approval.run_ended`: A run reached a final state.
             *     - `countersign.v1.approval.ruleset_put`: A rule set was created or changed. The subject is its name.
             *     - `countersign.v1.approval.proof_key_rotated`: An admin replaced the key that signs proofs. The subject is proof-keys.
             *     - `countersign.v1.approval.proofs_voided`: An admin withdrew all earlier keys while replacing the key that signs proofs. The subject is proof-keys.
             *     - `countersign.v1.approval.erased`: An admin erased a request or a run.
             *     - `countersign.v1.approval.erasure_recorded`: An admin made an erasure, of the records of any service. The subject is its ID.
             *     - `countersign.v1.approval.legal_hold_added`: An admin added a legal hold. The subject is its ID.
             *     - `countersign.v1.approval.legal_hold_released`: An admin released a legal hold. The subject is its ID.
             *     - `countersign.v1.delivery.signalled`: An inbound item was recorded as a signal.
             *     - `countersign.v1.delivery.filed`: A draft was filed as a new obligation.
             *     - `countersign.v1.delivery.refiled`: A new draft replaced an obligation's earlier draft.
             *     - `countersign.v1.delivery.auto_send_fired`: A draft's auto_send_after time arrived, and its timed approval was requested.
             *     - `countersign.v1.delivery.auto_send_held`: A draft's timed approval was stopped, so a person must decide.
             *     - `countersign.v1.delivery.approved`: A draft was approved and its snapshot was stored.
             *     - `countersign.v1.delivery.rejected`: A draft was rejected.
             *     - `countersign.v1.delivery.changes_requested`: A draft was sent back for changes.
             *     - `countersign.v1.delivery.stale`: A decision arrived for a draft that had been replaced or closed, so it released nothing.
             *     - `countersign.v1.delivery.deferred`: The provider refused a recipient of an approved message for the time being. It is published once for a message, however often that happens.
             *     - `countersign.v1.delivery.claimed`: A sender claimed an approved message.
             *     - `countersign.v1.delivery.dispatching`: The sender received the text of a message and began to send it.
             *     - `countersign.v1.delivery.sent`: A message was delivered and its receipt was stored.
             *     - `countersign.v1.delivery.unknown`: A claim became unknown, so its message may or may not have been sent.
             *     - `countersign.v1.delivery.failed`: The sender established that a message was not sent.
             *     - `countersign.v1.delivery.refused`: A filing or a revocation was refused because sending had already begun.
             *     - `countersign.v1.delivery.closed`: An obligation was closed.
             *     - `countersign.v1.delivery.dismissed`: An operator recorded that an unsent message needs no more attention.
             *     - `countersign.v1.delivery.erased`: An admin erased a draft or a signal.
             *     - `countersign.v1.delivery.platform_changed`: The state of a platform changed, or that a person resumed it. The subject is an ID derived from its name, and the owner is delivery.
             *     - `countersign.v1.delivery.counterparty_recorded`: The record of a counterparty was created or changed. The subject is an ID derived from its name.
             *     - `countersign.v1.replanner.catalogue_put`: A catalogue was created or changed. The subject is its name.
             *     - `countersign.v1.replanner.policy_put`: A policy was created or changed. The subject is its name.
             *     - `countersign.v1.replanner.budget_put`: A budget was created or changed. The subject is its name.
             *     - `countersign.v1.replanner.started`: A lineage was started with its first plan.
             *     - `countersign.v1.replanner.replanned`: A lineage's plan was replaced.
             *     - `countersign.v1.replanner.asked`: A request was opened for a plan's challenge or another gate.
             *     - `countersign.v1.replanner.granted`: A gate was approved, and the evidence it was bound to was still current.
             *     - `countersign.v1.replanner.refused`: A gate was not approved or its approval was stale, so the plan's authority was rejected.
             *     - `countersign.v1.replanner.permitted`: A permit was issued for a plan's next node.
             *     - `countersign.v1.replanner.dispatched`: A node was dispatched and its cost was reserved.
             *     - `countersign.v1.replanner.reported`: The outcome of a node was reported.
             *     - `countersign.v1.replanner.completed`: A lineage completed successfully.
             *     - `countersign.v1.replanner.cancelled`: A lineage was cancelled.
             *     - `countersign.v1.replanner.blocked`: A lineage was blocked because the outcome of a node is unknown.
             *     - `countersign.v1.replanner.reconciled`: The real outcome of a blocked lineage's node was recorded.
             *     - `countersign.v1.replanner.erased`: An admin's erasure removed the text and the plans of a finished lineage.
             *     - `countersign.v1.replanner.call_settled`: A metered call ended with a known cost, which is 0 if it was refunded. The subject is the call's ID.
             *     - `countersign.v1.replanner.call_unknown`: The usage of a metered call did not arrive, so its deposit stays counted.
             *     - `countersign.v1.replanner.call_reconciled`: A person recorded the cost of a metered call that was unknown.
             *     - `countersign.v1.replanner.top_up_asked`: A request was opened to raise a cap. The subject is the budget's name.
             *     - `countersign.v1.replanner.top_up_granted`: A cap was raised. The subject is the budget's name.
             *     - `countersign.v1.replanner.top_up_refused`: A request to raise a cap ended without raising it. The subject is the budget's name.
             *     - `countersign.v1.replanner.total_warned`: 80% of a budget's total has been used in the period. The subject is the budget's name.
             *     - `countersign.v1.notifier.callback_stuck`: An attempt to post a callback failed for the first time. The attempts continue.
             *     - `countersign.v1.notifier.callback_delivered`: The endpoint accepted a callback.
             *     - `countersign.v1.notifier.callback_abandoned`: An operator stopped the attempts to post a callback.
             *     - `countersign.v1.notifier.delivered`: A notice reached the internal destination.
             *     - `countersign.v1.notifier.withheld`: The notifier gave up on a notice, for example because its destination could not be verified as internal.
             *     - `countersign.v1.identity.added`: A principal was added.
             *     - `countersign.v1.identity.updated`: A principal's roles, rule set, budget, platforms, contact details or share of the capacity changed, or whether it may delegate.
             *     - `countersign.v1.identity.rotated`: A principal's token was replaced.
             *     - `countersign.v1.identity.revoked`: A principal was revoked.
             *     - `countersign.v1.identity.token_expiring`: A principal's token expires in seven days, or is halfway through a life of less than fourteen.
             *     - `countersign.v1.identity.token_expired`: A principal's token has expired.
             *     - `countersign.v1.identity.overlap_ended`: The token which a rotation left valid for an overlap has expired.
             *     - `countersign.v1.identity.role_expired`: One or more of a principal's roles have reached their end.
             *     - `countersign.v1.identity.delegated`: A person's roles were delegated to a colleague.
             *     - `countersign.v1.identity.delegation_ended`: A person's delegation reached its end, or was ended or replaced.
             *     - `countersign.v1.identity.subscribed`: A principal created a subscription.
             *     - `countersign.v1.identity.login_offered`: A login link was created for a person.
             *     - `countersign.v1.identity.logged_in`: A person logged in to the inbox with a login link.
             *     - `countersign.v1.identity.logged_out`: A person logged out of the inbox.
             *     - `countersign.v1.identity.unsubscribed`: A principal deleted a subscription.
             *     - `countersign.v1.identity.confirmed`: An admin ended the hold on a restored principal.
             *     - `countersign.v1.approval.confirmed`: An admin ended the hold on a restored request or run.
             *     - `countersign.v1.delivery.confirmed`: An admin ended the hold on a restored draft.
             *     - `countersign.v1.replanner.confirmed`: An admin ended the hold on a restored lineage or budget.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            type: "countersign.v1.approval.queued" | "countersign.v1.approval.requested" | "countersign.v1.approval.edited" | "countersign.v1.approval.voted" | "countersign.v1.approval.vote_voided" | "countersign.v1.approval.approved" | "countersign.v1.approval.rejected" | "countersign.v1.approval.changes_requested" | "countersign.v1.approval.expired" | "countersign.v1.approval.cancelled" | "countersign.v1.approval.superseded" | "countersign.v1.approval.denied" | "countersign.v1.approval.resumed" | "countersign.v1.approval.resume_refused" | "countersign.v1.approval.redeemed" | "countersign.v1.approval.voided" | "countersign.v1.approval.granted" | "countersign.v1.approval.grant_revoked" | "countersign.v1.approval.run_started" | "countersign.v1.approval.run_paused" | "countersign.v1.approval.run_checkpointed" | "countersign.v1.approval.run_ended" | "countersign.v1.approval.ruleset_put" | "countersign.v1.approval.proof_key_rotated" | "countersign.v1.approval.proofs_voided" | "countersign.v1.approval.erased" | "countersign.v1.approval.erasure_recorded" | "countersign.v1.approval.legal_hold_added" | "countersign.v1.approval.legal_hold_released" | "countersign.v1.delivery.signalled" | "countersign.v1.delivery.filed" | "countersign.v1.delivery.refiled" | "countersign.v1.delivery.auto_send_fired" | "countersign.v1.delivery.auto_send_held" | "countersign.v1.delivery.approved" | "countersign.v1.delivery.rejected" | "countersign.v1.delivery.changes_requested" | "countersign.v1.delivery.stale" | "countersign.v1.delivery.deferred" | "countersign.v1.delivery.claimed" | "countersign.v1.delivery.dispatching" | "countersign.v1.delivery.sent" | "countersign.v1.delivery.unknown" | "countersign.v1.delivery.failed" | "countersign.v1.delivery.refused" | "countersign.v1.delivery.closed" | "countersign.v1.delivery.dismissed" | "countersign.v1.delivery.erased" | "countersign.v1.delivery.platform_changed" | "countersign.v1.delivery.counterparty_recorded" | "countersign.v1.replanner.catalogue_put" | "countersign.v1.replanner.policy_put" | "countersign.v1.replanner.budget_put" | "countersign.v1.replanner.started" | "countersign.v1.replanner.replanned" | "countersign.v1.replanner.asked" | "countersign.v1.replanner.granted" | "countersign.v1.replanner.refused" | "countersign.v1.replanner.permitted" | "countersign.v1.replanner.dispatched" | "countersign.v1.replanner.reported" | "countersign.v1.replanner.completed" | "countersign.v1.replanner.cancelled" | "countersign.v1.replanner.blocked" | "countersign.v1.replanner.reconciled" | "countersign.v1.replanner.erased" | "countersign.v1.replanner.call_settled" | "countersign.v1.replanner.call_unknown" | "countersign.v1.replanner.call_reconciled" | "countersign.v1.replanner.top_up_asked" | "countersign.v1.replanner.top_up_granted" | "countersign.v1.replanner.top_up_refused" | "countersign.v1.replanner.total_warned" | "countersign.v1.notifier.callback_stuck" | "countersign.v1.notifier.callback_delivered" | "countersign.v1.notifier.callback_abandoned" | "countersign.v1.notifier.delivered" | "countersign.v1.notifier.withheld" | "countersign.v1.identity.added" | "countersign.v1.identity.updated" | "countersign.v1.identity.rotated" | "countersign.v1.identity.revoked" | "countersign.v1.identity.token_expiring" | "countersign.v1.identity.token_expired" | "countersign.v1.identity.overlap_ended" | "countersign.v1.identity.role_expired" | "countersign.v1.identity.delegated" | "countersign.v1.identity.delegation_ended" | "countersign.v1.identity.subscribed" | "countersign.v1.identity.login_offered" | "countersign.v1.identity.logged_in" | "countersign.v1.identity.logged_out" | "countersign.v1.identity.unsubscribed" | "countersign.v1.identity.confirmed" | "countersign.v1.approval.confirmed" | "countersign.v1.delivery.confirmed" | "countersign.v1.replanner.confirmed";
        };
        /** @description EventData is the payload of an event. Each type of event sets only the fields that apply to it. */
        EventData: {
            /** @description The name of the action that the request asks for, if it asks for one. */
            action?: string;
            /** @description The amount that a dispatch reserved, the cost of reported usage or of a metered call, the amount of a challenge or a top-up, or the amount of a budget or its total, depending on the event. */
            amount?: string;
            /**
             * @description The status of the lineage's authority after the event.
             *
             *     - `authorized`: The plan needs no approval, or has every approval it needs.
             *     - `approval_required`: The plan is waiting for a person to decide at least one of its requests.
             *     - `rejected`: The plan may not run. A replan can ask for authority again.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            authority?: "authorized" | "approval_required" | "rejected";
            /** @description The ID of the request that the event is about. */
            authority_ref?: string;
            /** @description The name of the budget that the event is about, or that the principal is bound to. */
            budget?: string;
            /** @description The name of the principal whose call caused the event. It is absent if no call did, as when a deadline passes. */
            by?: string;
            /**
             * @description The state of the obligation's claim, if it has one.
             *
             *     - `claimed`: A sender has claimed the message but has not begun to send it.
             *     - `dispatching`: The sender has received the text and may be sending it.
             *     - `delivered`: The message was delivered and has a receipt.
             *     - `failed`: The sender established that the message was not sent.
             *     - `unknown`: The message may or may not have been sent. It is never retried.
             *     - `cancelled`: The claim ended before sending began.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            claim?: "claimed" | "dispatching" | "delivered" | "failed" | "unknown" | "cancelled";
            /**
             * @description Why the obligation was closed, if it is closed.
             *
             *     - `handled`: The obligation is a signal, and a draft was filed to answer it.
             *     - `cancelled`: The draft's request was cancelled.
             *     - `revoked`: An operator revoked the obligation.
             *     - `claim_cancelled`: The sender cancelled its claim before sending began.
             *     - `send_by_passed`: Sending had not begun by the draft's send_by time.
             *     - `no_snapshot`: The approval did not match the draft, or was a timed approval that something had stopped. No snapshot was stored and nothing was sent.
             *     - `failed`: The sender established that the message was not sent.
             *     - `abandoned`: An operator gave up on an unknown delivery. The message may have been sent.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            closed_reason?: "handled" | "cancelled" | "revoked" | "claim_cancelled" | "send_by_passed" | "no_snapshot" | "failed" | "abandoned";
            /** @description The total committed to the task after the event. On replanner.total_warned, it is what has been used of the total. */
            committed?: string;
            /** @description The currency of committed and amount. */
            currency?: string;
            /**
             * Format: date-time
             * @description The time when the request expires, if it has a deadline. On approval.granted, it is the time when the grant expires.
             */
            deadline?: string;
            /** @description The ID of the decision that the event is about, if there is one. */
            decision_id?: string;
            /** @description The delegation that was made or has ended. It is present only on identity.delegated and identity.delegation_ended. */
            delegation?: components["schemas"]["Delegation"];
            /** @description The deposit of a metered call. */
            deposit?: string;
            /** @description The digest of the request after the event. On approval.ruleset_put, it is the SHA-256 hash of the rules file. */
            digest?: string;
            /** @description The hexadecimal SHA-256 hash of the draft's text. */
            draft_sha256?: string;
            /**
             * Format: int64
             * @description The version of the obligation's draft. On delivery.stale, it is the version that the late decision was about.
             */
            epoch?: number;
            /** @description The ID of the erasure that the event is about, or that erased the record. */
            erasure_id?: string;
            /** @description The ID of the expired request that this request took over from, if it is an escalation. */
            escalated_from?: string;
            /** @description The ID of the request that took over when this request expired, if it was escalated. */
            escalated_to?: string;
            /**
             * Format: date-time
             * @description The time at which the principal's token expires, if it has an expiry.
             */
            expires_at?: string;
            /** @description The name of the colleague whose role the person in by used under a delegation. It is present only on an event that records such a vote. */
            for?: string;
            /** @description The ID of the grant that allowed the request, that was given with it, or that was revoked. */
            grant_id?: string;
            /** @description The lineage's head hash after the event. Store it if you want to verify the hash chain against an independent copy later. */
            head?: string;
            /**
             * Format: int64
             * @description The idle timeout that ended the run, in milliseconds. It is present only on approval.run_ended, for a run that was idle.
             */
            idle_timeout_ms?: number;
            /**
             * @description The kind of the request, principal, gate or notice that the event is about.
             *
             *     - `approve`: The request can be approved or rejected.
             *     - `review`: The request can be approved, rejected or sent back for changes.
             *     - `agent`: The principal is an untrusted program. It can open requests and file drafts, sees only its own records, and can never decide.
             *     - `host`: The principal is a trusted program. It can do what an agent can, and can also see every event except those of other teams, send messages and run plans. It can never decide.
             *     - `operator`: The principal is a person who can read every record except those of other teams, and can decide and cancel requests.
             *     - `admin`: The principal can do what an operator and a host can, and also manages principals, rule sets, catalogues, policies and budgets.
             *     - `challenge`: The request asks to let a plan spend more than its budget.
             *     - `privacy`: The request asks to let a plan use a privacy class that the policy lists in approve_privacy.
             *     - `tools`: The request asks to let a plan use a tool that the policy lists in approve_tools.
             *     - `side_effects`: The request asks to let a plan have the side effects that its nodes declare.
             *     - `filed`: The notice announces a draft that is waiting for a decision.
             *     - `rejected`: The notice reports that a draft was rejected.
             *     - `unreleased`: The notice reports a decision that released nothing, because it came too late or could not be trusted.
             *     - `stopped`: The notice reports that the message's failure stopped its platform.
             *     - `requested`: The notice announces a new request.
             *     - `escalated`: The notice announces a request that took over from an expired one.
             *     - `reassigned`: The notice announces a request that an edit sent to another role.
             *     - `vote_again`: The notice tells people that an edit has voided their approvals.
             *     - `reminder`: The notice reminds people of a request that is still pending.
             *     - `flood`: The notice summarizes other notices that were over their quota.
             *     - `budget`: The notice warns that 80% of a budget's total has been used.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind?: "approve" | "review" | "agent" | "host" | "operator" | "admin" | "challenge" | "privacy" | "tools" | "side_effects" | "filed" | "rejected" | "unreleased" | "stopped" | "requested" | "escalated" | "reassigned" | "vote_again" | "reminder" | "flood" | "budget";
            /** @description Whether the principal may delegate its roles after the event. */
            may_delegate?: boolean;
            /** @description The teams that the principal is a member of after the event. It is absent from events about logins and subscriptions. */
            member_of?: string[] | null;
            /** @description The ID of the candidate that priced a metered call. */
            model?: string;
            /** @description The ID of the node that the event is about. On replanner.replanned, it is the node that failed. */
            node?: string;
            /** @description The ID of the notice that was delivered or withheld. */
            notice_id?: string;
            /**
             * @description What a service opened the request for. It is absent if a caller opened the request.
             *
             *     - `draft`: The request asks for the review of a draft message. Its content is a DraftContent.
             *     - `challenge`: The request asks to let a plan spend more than its budget.
             *     - `privacy`: The request asks to let a plan use a privacy class that the policy lists in approve_privacy.
             *     - `tools`: The request asks to let a plan use a tool that the policy lists in approve_tools.
             *     - `side_effects`: The request asks to let a plan have the side effects that its nodes declare.
             *     - `top_up`: The replanner opened the request to raise the cap of a task or a budget's total. The request's content is a TopUpContent.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            origin?: "draft" | "challenge" | "privacy" | "tools" | "side_effects" | "top_up";
            /**
             * @description On approval.resumed, the outcome that the requester received. On replanner.reported and replanner.reconciled, how the node ended. On replanner.refused and replanner.top_up_refused, why the request was not granted.
             *
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *     - `success`: The node succeeded.
             *     - `execution_failed`: The node ran and failed.
             *     - `validation_failed`: The node's result did not pass validation.
             *     - `candidate_unavailable`: The node's candidate was not available to run it.
             *     - `outcome_unknown`: The host cannot tell how the node ended, so the node may have had its effect.
             *     - `stale_evidence`: A person approved, but the evidence they were shown had changed in the meantime.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome?: "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied" | "success" | "execution_failed" | "validation_failed" | "candidate_unavailable" | "outcome_unknown" | "stale_evidence";
            /**
             * Format: date-time
             * @description The time until which the principal's previous token stays valid, during the overlap of a rotation.
             */
            overlap_until?: string;
            /** @description The name of the principal whose call created the record, or of the admin who ended a hold. It is also the last token of the event's live NATS subject. */
            owner: string;
            /** @description The month or day of the total that the event is about. */
            period?: string;
            /** @description The ID of the lineage's current plan. */
            plan_id?: string;
            /** @description The name of the obligation's platform, or of the platform that changed. */
            platform?: string;
            /** @description The digest that the request had before the edit. It is present only on approval.edited. */
            previous_digest?: string;
            /**
             * Format: int64
             * @description The number of different people who must approve the request.
             */
            quorum?: number;
            /**
             * @description The status of the request in authority_ref. It is decision:pending until the request is resolved, and then decision: followed by its final state.
             *
             *     - `decision:pending`: The request is waiting for a person to decide it.
             *     - `decision:approved`: The request was approved.
             *     - `decision:rejected`: A person rejected the request.
             *     - `decision:changes_requested`: A person sent the review request back for changes.
             *     - `decision:expired`: The request's deadline passed without a decision.
             *     - `decision:cancelled`: The request was cancelled, or its run ended first.
             *     - `decision:superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `decision:denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            related_ref?: "decision:pending" | "decision:approved" | "decision:rejected" | "decision:changes_requested" | "decision:expired" | "decision:cancelled" | "decision:superseded" | "decision:denied";
            /**
             * Format: date-time
             * @description The time when a reminder is due. It is present only on approval.requested, for a request with remind_after_ms.
             */
            remind_at?: string;
            /**
             * Format: int64
             * @description The new revision of a run's checkpoint, or of a lineage, catalogue, policy, budget or rule set. On an event about a request, it is the revision of the rule set that judged it.
             */
            revision?: number;
            /** @description The role that a person must have to decide the request, if one is required. */
            role?: string;
            /** @description Whether the edit sent the request to another role. It is present only on approval.edited. */
            role_changed?: boolean;
            /** @description The roles that the principal holds in its own right after the event. It is absent from events about logins and subscriptions. */
            roles?: string[] | null;
            /** @description The roles that the principal gained in the event. */
            roles_granted?: string[] | null;
            /** @description The roles that the principal lost in the event. */
            roles_removed?: string[] | null;
            /** @description The time at which each of the principal's roles ends, for those that have an end. On identity.role_expired, it also has the roles that ended. */
            roles_until?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @description The line of the rule that allowed the action, denied it or asked for approval. It is absent if no single rule applies, or if the rule is from an earlier revision than the event's.
             */
            rule_line?: number;
            /** @description The name of the rule set that set the request's terms, or that the principal is bound to. */
            ruleset?: string;
            /** @description The ID of the run that the event is about, or that the request belongs to. */
            run_id?: string;
            /**
             * @description By what the erasure or the legal hold finds its records. The name itself is in no event.
             *
             *     - `data_subject`: The records are those about one person.
             *     - `counterparty`: The records are those of one counterparty.
             *     - `id`: The records are the one that has an ID, and those that belong to it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            selector?: "data_subject" | "counterparty" | "id";
            /** @description The names of the principals who have approved the current digest. */
            signers?: string[] | null;
            /** @description The principal's single sign-on account after the event, with the groups that gave it its roles. It is absent if the principal is not linked, and from events about subscriptions and the end of a login. */
            sso?: components["schemas"]["SSOAccount"];
            /**
             * @description The state of the record after the event. For a counterparty, it is the status of the contract.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending` has one of these meanings:
             *       - The request is waiting for a person to decide it.
             *       - The endpoint has not accepted the callback yet. The server retries every 30 seconds, unless the endpoint has asked for a longer wait or for no more attempts.
             *     - `approved` has one of these meanings:
             *       - The request was approved.
             *       - The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected` has one of these meanings:
             *       - A person rejected the request.
             *       - A person rejected the draft.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired` has one of these meanings:
             *       - The request's deadline passed without a decision.
             *       - The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
             *     - `cancelled` has one of these meanings:
             *       - The request was cancelled, or its run ended first.
             *       - The run or one of its requests was cancelled.
             *       - The lineage was cancelled while no node was running.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *     - `running`: The run is in progress and none of its requests is pending.
             *     - `awaiting_human`: At least one of the run's requests is pending.
             *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
             *     - `completed` has one of these meanings:
             *       - The run finished normally.
             *       - The lineage's last node succeeded.
             *     - `failed`: The run's owner ended it as failed.
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *     - `active`: The lineage is in progress.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *     - `delivered` has one of these meanings:
             *       - The endpoint accepted the callback.
             *       - The counterparty's contract has been fulfilled.
             *     - `abandoned`: An operator stopped the attempts to post the callback.
             *     - `in_flight`: The call's deposit is stored and the call has not ended.
             *     - `settled`: The deposit was replaced by the cost of the usage that the provider reported.
             *     - `refunded`: The provider refused the call or never received it, so it cost nothing.
             *     - `unknown`: The call's usage never arrived, so its whole deposit is counted.
             *     - `reconciled`: A person recorded the cost of a call that was unknown.
             *     - `none`: There is no contract with the counterparty.
             *     - `signed`: The counterparty has signed a contract.
             *     - `ready`: Nothing is known to be wrong. An external platform is always ready.
             *     - `down`: The server cannot connect or log in, or that the provider turns it away before it takes a message. The server keeps trying, and no approval is used up.
             *     - `resting`: A message failed for a temporary reason, or that its outcome is unknown. After a rest, the server tries one message.
             *     - `deferring`: The provider refuses the recipients of several messages for the time being, or has refused one for long. The server keeps asking, and sends the other messages.
             *     - `stopped`: Three messages in a row failed in that way. The server sends nothing until a person resumes the platform.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied" | "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "open" | "drafted" | "sent" | "closed" | "active" | "blocked" | "delivered" | "abandoned" | "in_flight" | "settled" | "refunded" | "unknown" | "reconciled" | "none" | "signed" | "ready" | "down" | "resting" | "deferring" | "stopped";
            /** @description The task of a metered call, or the task whose cap a top-up is about. Its principal chose the name. */
            task?: string;
            /** @description The teams that the record belongs to. It is absent if the record belongs to none. */
            teams?: string[] | null;
            /** @description The teams that the principal joined in the event. */
            teams_granted?: string[] | null;
            /** @description The teams that the principal left in the event. */
            teams_removed?: string[] | null;
            /**
             * @description Why the plan was replaced. It is present only on replanner.replanned.
             *
             *     - `execution_failed`: The named node was reported as execution_failed.
             *     - `validation_failed`: The named node was reported as validation_failed.
             *     - `candidate_unavailable`: The named node was reported as candidate_unavailable, or the catalogue no longer offers one of the plan's candidates.
             *     - `stale_evidence`: A candidate, price, estimate or budget has changed or expired, or reported costs leave too little for the next node.
             *     - `policy_changed`: The policy has changed since the plan was accepted.
             *     - `scope_changed`: The task itself has changed. The replan needs a higher scope_revision, a different task_fingerprint and new requirements.
             *     - `permit_expired`: The permit for the next node expired without being used.
             *     - `authority_refused`: The plan's authority was rejected.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            trigger?: "execution_failed" | "validation_failed" | "candidate_unavailable" | "stale_evidence" | "policy_changed" | "scope_changed" | "permit_expired" | "authority_refused";
            /** @description The usage that the provider reported for a metered call. */
            usage?: components["schemas"]["Usage"];
            /** @description The people other than the editor whose approvals the edit voided. It is present only on approval.edited. */
            voided_voters?: string[] | null;
            /** @description The name of the person whose vote was voided. It is present only on approval.vote_voided. */
            voter?: string;
        };
        /** @description EvidenceInput is the input of `delivery_revoke`, `delivery_abandon` and `notifier_abandon_callback`. */
        EvidenceInput: {
            /** @description The reason for the action, in at most 4,096 characters. It is stored with the record. */
            evidence: string;
            /** @description The ID of the obligation, or of the callback's request. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
        };
        /** @description Explanation is a lineage together with the reasoning behind each of its plans and its hash chain. */
        Explanation: {
            /** @description The lineage's attempts, oldest first. The last one belongs to the current plan. Lists omit this field. */
            attempts?: components["schemas"]["Attempt"][] | null;
            /** @description What the current plan is allowed to spend and do. */
            authority: components["schemas"]["Authority"];
            /** @description The name of the budget that limits the task's spending. */
            budget: string;
            /** @description Who cancelled the lineage and why. It is absent if nobody has. */
            cancellation?: components["schemas"]["Cancellation"];
            /** @description The name of the catalogue that prices the lineage's plans. */
            catalogue: string;
            /**
             * Format: date-time
             * @description The time when the lineage was started.
             */
            created_at: string;
            /** @description The person whom the task is about, if the host named one. */
            data_subject?: string;
            /** @description The ID of the node that has been dispatched but not yet reported, if there is one. */
            dispatched?: string;
            /** @description The entries of the hash chain, oldest first. The hash of an entry is the hexadecimal SHA-256 of its JSON, with sorted keys and no white space. */
            entries: unknown[] | null;
            /**
             * Format: date-time
             * @description The time when the lineage was erased, if it was. It then has no task fingerprint, data subject, requirements, plan, attempts, reasons or evidence, and its hash chain has no entries.
             */
            erased_at?: string;
            /** @description The lineage's current head hash, which is the hash of the newest entry in its hash chain. */
            head: string;
            /** @description Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field. */
            held?: boolean;
            /** @description The ID of the lineage. */
            id: string;
            /**
             * Format: int64
             * @description The maximum number of plans in the lineage, including the first.
             */
            max_attempts: number;
            /**
             * Format: int64
             * @description The maximum number of times that the plan can be replaced.
             */
            max_replans: number;
            /** @description The ID of the node that the next permit will be for. It is absent while a node is running, after a failure that no node follows, and once the lineage has ended. */
            next_node?: string;
            /** @description The name of the principal who started the lineage. */
            owner: string;
            /** @description The current plan. Lists omit this field. */
            plan?: components["schemas"]["Plan"];
            /** @description The name of the policy that applies to the lineage, if there is one. */
            policy?: string;
            /** @description The reasoning behind each attempt, in the same order as attempts. */
            reasons: components["schemas"]["Reasoning"][] | null;
            /** @description How the node with an unknown outcome really ended. It is present only after a blocked lineage has been reconciled. */
            reconciliation?: components["schemas"]["Reconciliation"];
            /** @description The conditions that the lineage's plans must meet. It is absent if there are none. */
            requirements?: components["schemas"]["Requirements"];
            /**
             * Format: int64
             * @description The revision of the lineage, which starts at 1 and increases with each change.
             */
            revision: number;
            /**
             * Format: int64
             * @description The host's current version number for the scope of the task.
             */
            scope_revision: number;
            /**
             * @description The current state of the lineage.
             *
             *     - `active`: The lineage is in progress.
             *     - `completed`: The lineage's last node succeeded.
             *     - `cancelled`: The lineage was cancelled while no node was running.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "active" | "completed" | "cancelled" | "blocked";
            /** @description The host's identifier for the task. */
            task_fingerprint: string;
            /** @description The teams that the lineage belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
            /**
             * Format: date-time
             * @description The time when the lineage last changed.
             */
            updated_at: string;
        };
        /** @description Fact is a dated note about a counterparty. */
        Fact: {
            /**
             * Format: date-time
             * @description The time that the fact refers to.
             */
            at: string;
            /** @description The text of the fact, in at most 500 characters. */
            text: string;
        };
        /** @description Features lists the features whose cost cannot be derived from the size of a request. A metered call that uses one is refused, unless the budget gives an amount to deposit for it. */
        Features: {
            /** @description The deposit for audio input and output. It is kept as a cost, because audio tokens have other prices. */
            audio?: string;
            /** @description The deposit for a response that runs in the background. Its usage is known only if it is streamed to its end. */
            background?: string;
            /** @description The deposit for running the same model several times in one call, as compaction and the pro mode of reasoning do. */
            extra_runs?: string;
            /** @description The deposit for PDFs, and for images and files that are given by URL or ID. */
            files?: string;
            /** @description The deposit for advisors, fallbacks and further agents. It is kept as a cost, because they may have other prices. */
            other_models?: string;
            /** @description The deposit for any other tool that the provider runs. It is kept as a cost, because the usage omits the fees. */
            server_tools?: string;
            /** @description The deposit for input that the provider has stored, such as a previous response, a conversation or a prompt. */
            stored_context?: string;
            /** @description The deposit for the provider's web search and web fetch tools. If searches were made and the candidate has no tool_call price, it is kept as their cost. */
            web_search?: string;
        };
        /** @description FileInput is the input of `delivery_file`. The server removes control characters from the text fields before it checks their lengths. */
        FileInput: {
            /** @description Up to 10 files to send with the message, of at most 10 MiB together. */
            attachments?: components["schemas"]["AttachmentInput"][] | null;
            /**
             * Format: date-time
             * @description The time at which to approve the draft automatically, if it has no warning and no person has objected. The platform must set auto_send_min_delay, and the time must be at least that far ahead.
             */
            auto_send_after?: string;
            /** @description Further recipients, whom the other recipients cannot see. The approver sees them. */
            bcc?: string[] | null;
            /** @description Further recipients, whom every recipient can see. There may be 20 in cc and bcc together. */
            cc?: string[] | null;
            /** @description Background for the approver, in at most 4,096 characters. It is never sent to the counterparty. */
            context?: string;
            /** @description The name of the person or organization that the message is for, in at most 200 characters. */
            counterparty: string;
            /** @description The person whom the message is about, in at most 200 characters. An erasure or a legal hold can find the obligation by this value, ignoring case and spacing. It is never sent. A draft that replaces another keeps that draft's value by default. */
            data_subject?: string;
            /** @description Where to send the message. */
            destination: components["schemas"]["Destination"];
            /** @description Whether to file the draft even if the counterparty has a contract, which would otherwise fail with baseline_refused. The approver then sees a warning. */
            force_despite_signed_contract?: boolean;
            /**
             * @description The format of the text. The default is text. Markdown may not have HTML, images, link titles, link definitions or character references.
             *
             *     - `text`: The message is plain text.
             *     - `markdown`: The text is Markdown. It is sent as it is, together with the HTML that the server makes from it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            format?: "text" | "markdown";
            /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
            key?: string;
            /** @description The person whose message led to the draft, in at most 200 characters. The approver sees this value, and nothing is sent to that person because of it. */
            origin_user?: string;
            /**
             * @description The priority, which orders the draft's request in the queue. The default is P2.
             *
             *     - `P0`: The request has the highest priority.
             *     - `P1`: The request has a high priority.
             *     - `P2`: The request has the normal priority.
             *     - `P3`: The request has the lowest priority.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            priority?: "P0" | "P1" | "P2" | "P3";
            /** @description The address to which replies should go. The default is the sender's. */
            reply_to?: string;
            /**
             * Format: date-time
             * @description The latest time at which sending may begin. A draft or an approved message whose sending has not begun by then is closed. The default comes from the platform's send_by, and without that there is no limit.
             */
            send_by?: string;
            /** @description The ID of the signal that this draft answers. Filing the draft marks the signal as handled. The value is an ID in the form of a ULID of 26 characters. */
            signal_obligation_id?: string;
            /** @description The subject of the message, in at most 200 characters. */
            subject?: string;
            /** @description A one-line summary for the approver, in at most 500 characters. It is never sent to the counterparty. */
            summary?: string;
            /** @description The text of the message. The limit is 64 KiB, or the platform's own limit if that is lower. */
            text: string;
        };
        /** @description Filing is the result of `delivery_file`, `delivery_file_again` and `delivery_send_again`. */
        Filing: {
            /** @description The ID of the request for the current epoch. It is absent for a signal. */
            approval_id?: string;
            /** @description The files that are sent with the message. */
            attachments?: components["schemas"]["Attachment"][] | null;
            /**
             * Format: date-time
             * @description The time of the timed approval, if the filer asked for one.
             */
            auto_send_after?: string;
            /** @description Why the timed approval will not happen, so that a person must decide. It is absent if nothing has stopped the timed approval. */
            auto_send_held?: string;
            /** @description The further recipients, whom the other recipients cannot see. */
            bcc?: string[] | null;
            /** @description The further recipients, whom every recipient can see. */
            cc?: string[] | null;
            /** @description The attempt to send the message. It is absent until the message is claimed. */
            claim?: components["schemas"]["Claim"];
            /**
             * @description Why the obligation was closed. It is present only in the state closed.
             *
             *     - `handled`: The obligation is a signal, and a draft was filed to answer it.
             *     - `cancelled`: The draft's request was cancelled.
             *     - `revoked`: An operator revoked the obligation.
             *     - `claim_cancelled`: The sender cancelled its claim before sending began.
             *     - `send_by_passed`: Sending had not begun by the draft's send_by time.
             *     - `no_snapshot`: The approval did not match the draft, or was a timed approval that something had stopped. No snapshot was stored and nothing was sent.
             *     - `failed`: The sender established that the message was not sent.
             *     - `abandoned`: An operator gave up on an unknown delivery. The message may have been sent.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            closed_reason?: "handled" | "cancelled" | "revoked" | "claim_cancelled" | "send_by_passed" | "no_snapshot" | "failed" | "abandoned";
            /** @description Who revoked, abandoned or dismissed the obligation, and why. It is absent if nobody has. */
            closure?: components["schemas"]["Act"];
            /** @description The filer's context, followed by markers from the baseline check. A filer can type such a marker too, so rely on the warnings and facts fields instead. */
            context?: string;
            /** @description The ID of the copy that an operator made of this message, in order to send it again. It is absent if there is none. */
            copy_id?: string;
            /** @description The name of the person or organization that the message is for. */
            counterparty: string;
            /**
             * Format: date-time
             * @description The time when the obligation was created.
             */
            created_at: string;
            /** @description The person whom the obligation is about, if its owner named one. */
            data_subject?: string;
            /** @description The decision on the current epoch. It is absent until there is one. */
            decision?: components["schemas"]["DraftDecision"];
            /** @description Why the message would not be sent at present. It is absent if nothing holds it up, and once sending has begun. */
            delay?: components["schemas"]["Delay"];
            /** @description Where the message goes, or where a signal came from. */
            destination: components["schemas"]["Destination"];
            /**
             * @description Which side owes the next message. For a draft, it is always we_owe_them.
             *
             *     - `we_owe_them`: The counterparty is waiting for a message from you.
             *     - `they_owe_us`: You are waiting for a message from the counterparty.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            direction: "we_owe_them" | "they_owe_us";
            /** @description The hexadecimal SHA-256 hash of the text. It is absent for a signal. */
            draft_sha256?: string;
            /**
             * Format: date-time
             * @description The time by which a reply is due. It is present only on a signal that was recorded with one.
             */
            due_at?: string;
            /** @description The approver who edited the approved message. It is absent if the message was not edited. */
            edited_by?: string;
            /**
             * Format: int64
             * @description The version of the draft, which starts at 1 and increases each time a filing replaces the draft. It is 0 for a signal.
             */
            epoch: number;
            /**
             * Format: date-time
             * @description The time when the obligation was erased. It then has no counterparty, channel, thread, text or other words of a caller, and every call that would change it fails with gone.
             */
            erased_at?: string;
            /** @description The five newest facts that were on record for the counterparty when the current draft was filed. */
            facts?: components["schemas"]["Fact"][] | null;
            /** @description The subject as the filer wrote it. It is present only together with filed_text. */
            filed_subject?: string;
            /** @description The text as the filer wrote it, before the edit by edited_by. It is absent if the message was not edited, and in lists. */
            filed_text?: string;
            /** @description The context that the filer wrote, with nothing added by the server. It is absent if the filer gave none. */
            filer_context?: string;
            /** @description The summary that the filer wrote, with nothing added by the server. It is absent if the filer gave none. */
            filer_summary?: string;
            /**
             * @description The format of the text. It is absent for plain text.
             *
             *     - `text`: The message is plain text.
             *     - `markdown`: The text is Markdown. It is sent as it is, together with the HTML that the server makes from it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            format?: "text" | "markdown";
            /** @description The ID of the obligation that answered this signal. It is present only on a signal that has been handled. */
            handled_by?: string;
            /** @description Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field. */
            held?: boolean;
            /** @description The ID of the obligation. */
            id: string;
            /** @description The warnings about repeats that apply now, and are not among warnings. The digest does not cover them. They are present just while the draft waits for a decision. */
            late_warnings?: components["schemas"]["Warning"][] | null;
            /** @description The most recent notices about the obligation, up to eight, whether or not they reached the internal destination. */
            notices?: components["schemas"]["Notice"][] | null;
            /** @description The person whose message led to the draft, if the filer named one. */
            origin_user?: string;
            /** @description The name of the principal who filed the draft or recorded the signal. */
            owner: string;
            /**
             * @description The priority of the draft. It is absent for a signal.
             *
             *     - `P0`: The request has the highest priority.
             *     - `P1`: The request has a high priority.
             *     - `P2`: The request has the normal priority.
             *     - `P3`: The request has the lowest priority.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            priority?: "P0" | "P1" | "P2" | "P3";
            /** @description The record of the delivery. It is present only in the state sent. */
            receipt?: components["schemas"]["Receipt"];
            /**
             * Format: date-time
             * @description The time when the inbound item was received. It is present only on a signal.
             */
            received_at?: string;
            /** @description The ID that is sent along with the message. Search for it at the provider to find out whether the message was sent. It is present once the draft is approved, and while the draft is on hold. */
            reference?: string;
            /** @description Whether the filing replaced an earlier draft of the same obligation. */
            refiled: boolean;
            /** @description The most recent filing and the most recent revocation that were refused because sending had already begun. Agents do not see this field. */
            refused?: components["schemas"]["Act"][] | null;
            /** @description The ID of another obligation that carries this unsent message's text on the same channel. It is this message's copy, or it has been sent since this one was filed, or it is waiting while this one is closed. */
            repeated_by?: string;
            /** @description The ID of the earlier obligation that this draft is a copy of, or else of one that had the same text on this channel and was sent, rejected or left unsent. */
            repeats?: string;
            /** @description The ID of the request for the previous epoch. It is absent in the first epoch. */
            replaces?: string;
            /** @description The address to which replies go, if that is not the sender's. */
            reply_to?: string;
            /**
             * Format: date-time
             * @description The latest time at which sending may begin, if the filer or the platform set one.
             */
            send_by?: string;
            /** @description The ID of the signal that was most recently linked to this draft, if there is one. */
            signal_obligation_id?: string;
            /**
             * @description The current state of the obligation.
             *
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `approved`: The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected`: A person rejected the draft.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "open" | "drafted" | "approved" | "rejected" | "sent" | "closed";
            /** @description The subject of the message, if it has one. */
            subject?: string;
            /** @description The filer's summary. For a draft, the server appends the first 8 digits of draft_sha256. */
            summary: string;
            /** @description The teams that the obligation belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
            /** @description The text as it was filed, without control characters. After approval it is the approved text, including any edit. It is absent for a signal and in lists. */
            text?: string;
            /**
             * Format: date-time
             * @description The time when the obligation last changed.
             */
            updated_at: string;
            /** @description The warnings that the server raised when the current draft was filed. */
            warnings: components["schemas"]["Warning"][];
        };
        /** @description Fingerprints identifies the evidence that a choice was based on. Every field except the task is a hexadecimal SHA-256 hash. */
        Fingerprints: {
            /** @description The hash of the catalogue entries that any of the proposals names. */
            catalogue: string;
            /** @description The hash of the host's justification. It is absent if the host gave none. */
            justification?: string;
            /** @description The hash of the selected plan. */
            plan: string;
            /** @description The hash of the policy. */
            policy: string;
            /** @description The hash of the lineage's requirements. */
            requirements: string;
            /** @description The task fingerprint, as the host supplied it. */
            task: string;
        };
        /** @description FinishRunInput is the input of `approval_finish_run`. */
        FinishRunInput: {
            /** @description The ID of the run to finish. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /**
             * @description The final state to give the run.
             *
             *     - `completed`: The run finished normally.
             *     - `failed`: The run's owner ended it as failed.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "completed" | "failed";
            /** @description Why the run ended, which is stored with it. */
            reason?: string;
        };
        /** @description Gate is a request that must be approved before a plan can run. */
        Gate: {
            /** @description The ID of the gate's request. */
            approval_id: string;
            /** @description The ID of the decision on the request. It is absent until a person has decided. */
            decision_id?: string;
            /**
             * @description What the person is asked to approve.
             *
             *     - `challenge`: The request asks to let a plan spend more than its budget.
             *     - `privacy`: The request asks to let a plan use a privacy class that the policy lists in approve_privacy.
             *     - `tools`: The request asks to let a plan use a tool that the policy lists in approve_tools.
             *     - `side_effects`: The request asks to let a plan have the side effects that its nodes declare.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "challenge" | "privacy" | "tools" | "side_effects";
            /** @description The names of the principals who approved the request. It is absent until the request is approved. */
            signers?: string[] | null;
            /**
             * @description The state of the gate's request as last seen by the replanner, or stale.
             *
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *     - `stale`: The gate's request was approved, but the approval authorized nothing because the evidence it was bound to had changed.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "pending" | "approved" | "rejected" | "expired" | "cancelled" | "superseded" | "denied" | "stale";
        };
        /** @description GetCounterpartyInput is the input of `delivery_get_counterparty`. */
        GetCounterpartyInput: {
            /** @description The name of the counterparty. Case and spacing are ignored. */
            name: string;
        };
        /** @description GetInput is the input of `approval_get`, `delivery_get` and `replanner_get`. */
        GetInput: {
            /** @description The ID of the record to read. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /**
             * Format: int64
             * @description The longest time to wait for the record to settle, in milliseconds. When the time has passed, the call returns the record as it is. By default the call does not wait.
             */
            wait_ms?: number;
        };
        /** @description GetRuleSetInput is the input of `approval_get_ruleset`. */
        GetRuleSetInput: {
            /** @description The name of the rule set. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * Format: int64
             * @description The revision to return. The default is the current one.
             */
            revision?: number;
        };
        /** @description Grant allows the tool calls that fit one rule, for one principal and one agent session. The session is the agent's own word, so the real bound is the principal. */
        Grant: {
            /**
             * Format: date-time
             * @description The time when it was given.
             */
            created_at: string;
            /**
             * Format: date-time
             * @description The time when it ends at the latest.
             */
            expires_at: string;
            /** @description The names of the people who gave it. */
            granters: string[] | null;
            /** @description The ID of the grant, which is that of the request with which it was given. */
            id: string;
            /**
             * Format: int64
             * @description The number of calls that it allows. It is absent if just the time limits them.
             */
            max_uses?: number;
            /** @description The calls that it allows, as a rule on one line. */
            pattern: string;
            /** @description The name of the principal whose calls it allows. */
            principal: string;
            /** @description The name of the person who revoked it, if anybody has. */
            revoked_by?: string;
            /** @description The name of the rule set that has the rule. */
            ruleset: string;
            /** @description The agent session whose calls it allows. */
            session: string;
            /** @description The teams that the grant belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
            /**
             * Format: int64
             * @description The number of calls that it has allowed. Each is a request whose grant_id names the grant.
             */
            uses: number;
        };
        /** @description GrantTerms are the limits that one approver puts on a grant. */
        GrantTerms: {
            /**
             * Format: int64
             * @description How long the grant lasts, in milliseconds. It cannot exceed the max_ms of the request's grantable.
             */
            duration_ms: number;
            /**
             * Format: int64
             * @description The number of further calls that the grant allows. By default just the time limits them.
             */
            uses?: number;
        };
        /** @description Grantable describes what the approvers of a tool call can allow in advance. */
        Grantable: {
            /**
             * Format: int64
             * @description The longest time for which the rule can be granted, in milliseconds.
             */
            max_ms: number;
            /** @description The calls that a grant would allow, as a rule on one line. It is matched as strictly as an allow rule. */
            pattern: string;
        };
        /** @description History is the record of what happened to a request, an obligation or a lineage. */
        History: {
            /** @description The events of the record, oldest first. */
            items: components["schemas"]["Event"][];
            /** @description The content of a request as it was opened, followed by its content after each edit. It is present only for a request that was edited. */
            versions?: components["schemas"]["Version"][] | null;
            /** @description The votes on a request that no longer count, in the order in which they were voided. */
            voided_votes?: components["schemas"]["VoidedVote"][] | null;
        };
        /** @description Hold describes a record that was unfinished when a backup was taken, and has been restored. The record may have progressed after the backup, so it releases nothing until an admin confirms it. */
        Hold: {
            /** @description The name of a principal, or the ID of a run, an obligation, a lineage, a budget's accounts or a request that was opened without a run. */
            id: string;
            /**
             * @description The state of the record. For a principal it is the kind, and for a claimed message it is the state of the claim.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved` has one of these meanings:
             *       - The request was approved.
             *       - The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected` has one of these meanings:
             *       - A person rejected the request.
             *       - A person rejected the draft.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired` has one of these meanings:
             *       - The request's deadline passed without a decision.
             *       - The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
             *     - `cancelled` has one of these meanings:
             *       - The request was cancelled, or its run ended first.
             *       - The run or one of its requests was cancelled.
             *       - The lineage was cancelled while no node was running.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *     - `running`: The run is in progress and none of its requests is pending.
             *     - `awaiting_human`: At least one of the run's requests is pending.
             *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
             *     - `completed` has one of these meanings:
             *       - The run finished normally.
             *       - The lineage's last node succeeded.
             *     - `failed`: The run's owner ended it as failed.
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *     - `claimed`: A sender has claimed the message but has not begun to send it.
             *     - `dispatching`: The sender has received the text and may be sending it.
             *     - `unknown`: The message may or may not have been sent. It is never retried.
             *     - `active`: The lineage is in progress.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *     - `metered`: The hold applies to a budget that has a total or has paid for metered calls.
             *     - `agent`: The principal is an untrusted program. It can open requests and file drafts, sees only its own records, and can never decide.
             *     - `host`: The principal is a trusted program. It can do what an agent can, and can also see every event except those of other teams, send messages and run plans. It can never decide.
             *     - `operator`: The principal is a person who can read every record except those of other teams, and can decide and cancel requests.
             *     - `admin`: The principal can do what an operator and a host can, and also manages principals, rule sets, catalogues, policies and budgets.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied" | "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "open" | "drafted" | "sent" | "closed" | "claimed" | "dispatching" | "unknown" | "active" | "blocked" | "metered" | "agent" | "host" | "operator" | "admin";
            /** @description A description of the record for a person to read. It contains text that callers wrote, so treat it as untrusted. */
            summary: string;
        };
        /** @description IDInput is the input of the operations that take only the ID of a record. */
        IDInput: {
            /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
        };
        /** @description Judgement says what a rule set requires for one call of an action. */
        Judgement: {
            /**
             * Format: int64
             * @description The line of the rule that applies. It is absent if no single rule does.
             */
            line?: number;
            /**
             * Format: int64
             * @description The number of people who must approve. It is absent if nobody is asked.
             */
            quorum?: number;
            /** @description The role that approvers must have. It is absent if any operator may approve, or if nobody is asked. */
            role?: string;
            /**
             * @description What happens to the call.
             *
             *     - `allow`: The call is approved without a person.
             *     - `ask`: People must approve the call.
             *     - `deny`: The call is denied.
             *     - `invalid`: The action is not defined, or that the arguments do not satisfy its schema.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            ruling: "allow" | "ask" | "deny" | "invalid";
            /** @description The team to which the rules send the request. It is absent if the request belongs to the teams of its requester. */
            team?: string;
        };
        /** @description LatencyInput is the input of `delivery_latency`. */
        LatencyInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /**
             * Format: date-time
             * @description Includes only the signals that were received at or after this time. By default all signals are included.
             */
            since?: string;
        };
        /** @description LatencyReport summarizes the reply times of the signals that the caller may see, and lists one page of those signals. */
        LatencyReport: {
            /** @description The signals on this page, newest first. */
            items: components["schemas"]["SignalLatency"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
            /**
             * Format: int64
             * @description The number of those signals that are still waiting for a draft.
             */
            open: number;
            /**
             * Format: int64
             * @description The number of signals that the report covers, on all pages.
             */
            signals: number;
            /** @description The time from receiving a signal to the first approval or rejection of a draft for it. */
            to_decision: components["schemas"]["Spread"];
            /** @description The time from receiving a signal to the first delivery of a reply. */
            to_delivery: components["schemas"]["Spread"];
            /** @description The time from receiving a signal to filing its first draft. */
            to_draft: components["schemas"]["Spread"];
        };
        /** @description LegalHold exempts records from erasure and from retirement. It has nothing to do with a Hold, which follows a restore. */
        LegalHold: {
            /**
             * Format: date-time
             * @description The time when the legal hold was added.
             */
            added_at: string;
            /** @description The name of the admin who added the legal hold. */
            added_by: string;
            /** @description The ID of the legal hold. */
            id: string;
            /** @description Why the records must be kept. It is absent once the legal hold is released. */
            reason?: string;
            /**
             * Format: date-time
             * @description The time when the legal hold was released. It is absent until then.
             */
            released_at?: string;
            /** @description The name of the admin who released the legal hold. It is absent until then. */
            released_by?: string;
            /**
             * @description By what the legal hold finds its records.
             *
             *     - `data_subject`: The records are those about one person.
             *     - `counterparty`: The records are those of one counterparty.
             *     - `id`: The records are the one that has an ID, and those that belong to it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            selector: "data_subject" | "counterparty" | "id";
            /** @description The data_subject, the name of the counterparty, or the ID of the record. It is absent once the legal hold is released. */
            value?: string;
        };
        /** @description Lineage is one step of a task, together with every plan that has been tried for it. */
        Lineage: {
            /** @description The lineage's attempts, oldest first. The last one belongs to the current plan. Lists omit this field. */
            attempts?: components["schemas"]["Attempt"][] | null;
            /** @description What the current plan is allowed to spend and do. */
            authority: components["schemas"]["Authority"];
            /** @description The name of the budget that limits the task's spending. */
            budget: string;
            /** @description Who cancelled the lineage and why. It is absent if nobody has. */
            cancellation?: components["schemas"]["Cancellation"];
            /** @description The name of the catalogue that prices the lineage's plans. */
            catalogue: string;
            /**
             * Format: date-time
             * @description The time when the lineage was started.
             */
            created_at: string;
            /** @description The person whom the task is about, if the host named one. */
            data_subject?: string;
            /** @description The ID of the node that has been dispatched but not yet reported, if there is one. */
            dispatched?: string;
            /**
             * Format: date-time
             * @description The time when the lineage was erased, if it was. It then has no task fingerprint, data subject, requirements, plan, attempts, reasons or evidence, and its hash chain has no entries.
             */
            erased_at?: string;
            /** @description The lineage's current head hash, which is the hash of the newest entry in its hash chain. */
            head: string;
            /** @description Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field. */
            held?: boolean;
            /** @description The ID of the lineage. */
            id: string;
            /**
             * Format: int64
             * @description The maximum number of plans in the lineage, including the first.
             */
            max_attempts: number;
            /**
             * Format: int64
             * @description The maximum number of times that the plan can be replaced.
             */
            max_replans: number;
            /** @description The ID of the node that the next permit will be for. It is absent while a node is running, after a failure that no node follows, and once the lineage has ended. */
            next_node?: string;
            /** @description The name of the principal who started the lineage. */
            owner: string;
            /** @description The current plan. Lists omit this field. */
            plan?: components["schemas"]["Plan"];
            /** @description The name of the policy that applies to the lineage, if there is one. */
            policy?: string;
            /** @description How the node with an unknown outcome really ended. It is present only after a blocked lineage has been reconciled. */
            reconciliation?: components["schemas"]["Reconciliation"];
            /** @description The conditions that the lineage's plans must meet. It is absent if there are none. */
            requirements?: components["schemas"]["Requirements"];
            /**
             * Format: int64
             * @description The revision of the lineage, which starts at 1 and increases with each change.
             */
            revision: number;
            /**
             * Format: int64
             * @description The host's current version number for the scope of the task.
             */
            scope_revision: number;
            /**
             * @description The current state of the lineage.
             *
             *     - `active`: The lineage is in progress.
             *     - `completed`: The lineage's last node succeeded.
             *     - `cancelled`: The lineage was cancelled while no node was running.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "active" | "completed" | "cancelled" | "blocked";
            /** @description The host's identifier for the task. */
            task_fingerprint: string;
            /** @description The teams that the lineage belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
            /**
             * Format: date-time
             * @description The time when the lineage last changed.
             */
            updated_at: string;
        };
        /** @description LinkInput is the input of `identity_link`. */
        LinkInput: {
            /** @description Whether to add a new principal with this name, instead of linking one that exists. */
            create?: boolean;
            /** @description The name of the operator or admin. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description The provider's identifier of the person, which is the sub claim of their ID token. A refused sign-in shows it. */
            subject: string;
        };
        /** @description ListBudgetsInput is the input of `replanner_list_budgets`. */
        ListBudgetsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListCallbacksInput is the input of `notifier_list_callbacks`. */
        ListCallbacksInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Whether to list only the callbacks that are still pending after a failed attempt. */
            stuck?: boolean;
        };
        /** @description ListCallsInput is the input of `replanner_list_calls`. */
        ListCallsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * @description The state of the calls to list. By default calls in all three states are listed.
             *
             *     - `in_flight`: The call's deposit is stored and the call has not ended.
             *     - `unknown`: The call's usage never arrived, so its whole deposit is counted.
             *     - `reconciled`: A person recorded the cost of a call that was unknown.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "in_flight" | "unknown" | "reconciled";
        };
        /** @description ListCounterpartiesInput is the input of `delivery_list_counterparties`. */
        ListCounterpartiesInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListErasuresInput is the input of `approval_list_erasures`. */
        ListErasuresInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListGrantsInput is the input of `approval_list_grants`. */
        ListGrantsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Lists only the grants of this principal. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            principal?: string;
        };
        /** @description ListHeldInput is the input of the operations that list holds. */
        ListHeldInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListInput is the input of `approval_list`. A request is listed only if it matches every filter that is set. */
        ListInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /** @description Lists only the requests that were opened with this idempotency key. */
            key?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Lists only the request that this idempotency key of the caller's names, even if it has been erased. The call fails with gone if that request has been retired. No other filter can be set. */
            own_key?: string;
            /** @description Lists only the requests that this principal opened, or that a service opened for it. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            owner?: string;
            /** @description Lists only the requests that require this role. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            role?: string;
            /** @description Lists only the requests of this run. The value is an ID in the form of a ULID of 26 characters. */
            run_id?: string;
            /**
             * @description Lists only the requests in this state.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
        };
        /** @description ListLegalHoldsInput is the input of `approval_list_legal_holds`. */
        ListLegalHoldsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListLineagesInput is the input of `replanner_list`. A lineage is listed only if it matches every filter that is set. */
        ListLineagesInput: {
            /** @description Lists only the lineages under the budget with this name. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            budget?: string;
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /**
             * @description Lists only the lineages in this state.
             *
             *     - `active`: The lineage is in progress.
             *     - `completed`: The lineage's last node succeeded.
             *     - `cancelled`: The lineage was cancelled while no node was running.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "active" | "completed" | "cancelled" | "blocked";
            /** @description Whether to list only the blocked lineages that have not been reconciled yet. */
            unreconciled?: boolean;
        };
        /** @description ListObligationsInput is the input of `delivery_list`. An obligation is listed only if it matches every filter that is set. */
        ListObligationsInput: {
            /** @description Whether to list only the obligations that need a person's attention. Those have an unknown claim, or were approved and then closed without being sent, and nobody has dealt with them. */
            attention?: boolean;
            /**
             * @description Lists only the obligations whose claim is in this state.
             *
             *     - `claimed`: A sender has claimed the message but has not begun to send it.
             *     - `dispatching`: The sender has received the text and may be sending it.
             *     - `delivered`: The message was delivered and has a receipt.
             *     - `failed`: The sender established that the message was not sent.
             *     - `unknown`: The message may or may not have been sent. It is never retried.
             *     - `cancelled`: The claim ended before sending began.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            claim?: "claimed" | "dispatching" | "delivered" | "failed" | "unknown" | "cancelled";
            /** @description Whether to list only the approved messages that are next in line on their channels, oldest first and on a single page. It requires an external platform in platform, and agents cannot use it. */
            claimable?: boolean;
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Lists only the obligation for which the caller filed a draft with this idempotency key, even if it has been erased. The call fails with gone if that obligation has been retired. No other filter can be set. */
            own_key?: string;
            /** @description Lists only the obligations that this principal owns. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            owner?: string;
            /** @description Lists only the obligations on this platform. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            platform?: string;
            /**
             * @description Lists only the obligations in this state.
             *
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `approved`: The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected`: A person rejected the draft.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "open" | "drafted" | "approved" | "rejected" | "sent" | "closed";
        };
        /** @description ListPlatformsInput is the input of `delivery_list_platforms`. */
        ListPlatformsInput: {
            /** @description Whether to list just the platforms that are not ready. */
            attention?: boolean;
        };
        /** @description ListPrincipalsInput is the input of `identity_list`. */
        ListPrincipalsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListRuleSetsInput is the input of `approval_list_rulesets`. */
        ListRuleSetsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
        };
        /** @description ListRunsInput is the input of `approval_list_runs`. */
        ListRunsInput: {
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Lists only the runs that this principal started. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            owner?: string;
            /**
             * @description Lists only the runs in this state.
             *
             *     - `running`: The run is in progress and none of its requests is pending.
             *     - `awaiting_human`: At least one of the run's requests is pending.
             *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
             *     - `completed`: The run finished normally.
             *     - `failed`: The run's owner ended it as failed.
             *     - `expired`: The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
             *     - `cancelled`: The run or one of its requests was cancelled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "expired" | "cancelled";
            /** @description Whether to list only the runs that have not ended. */
            unfinished?: boolean;
        };
        /** @description Login contains the two secrets of a browser that is logged in to the inbox. */
        Login: {
            /** @description The secret that lets the browser read the inbox. */
            cookie: string;
            /**
             * Format: date-time
             * @description The time at which the login expires.
             */
            expires_at: string;
            /** @description The second secret, which the browser also needs in order to change anything. It cannot be derived from the cookie. */
            proof: string;
        };
        /** @description LoginLink is a single-use link that logs in whoever uses it. The server stores only a hash of the code, so it cannot show the link again. */
        LoginLink: {
            /** @description The secret code that the link contains. */
            code: string;
            /**
             * Format: date-time
             * @description The time at which the link expires.
             */
            expires_at: string;
            /** @description The name of the person whom the link logs in. */
            name: string;
            /** @description The link to open in a browser. It is only a path unless the server was started with --public-url. */
            url: string;
        };
        /** @description LoginLinkInput is the input of `identity_login_link`. */
        LoginLinkInput: {
            /** @description The name of the person to log in. The default is the caller, and only an admin may name someone else. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name?: string;
            /**
             * Format: int64
             * @description How long the link stays valid, in milliseconds. The default is one hour.
             */
            ttl_ms?: number;
        };
        /** @description MarkFailedInput is the input of `delivery_mark_failed`. */
        MarkFailedInput: {
            /** @description What shows that the message was not sent, in at most 4,096 characters. */
            evidence: string;
            /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The token that was returned with the claim. */
            token: string;
        };
        /** @description MarkUnknownInput is the input of `delivery_mark_unknown`. */
        MarkUnknownInput: {
            /** @description What the sender observed, such as a timeout, in at most 4,096 characters. */
            evidence?: string;
            /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The token that was returned with the claim. */
            token: string;
        };
        /** @description ModelCall is a metered call to a model. It contains nothing of the prompt or the output. */
        ModelCall: {
            /**
             * Format: date-time
             * @description The time when the deposit was stored.
             */
            at: string;
            /** @description The name of the budget. */
            budget: string;
            /** @description The cost that was recorded, if the call is reconciled. */
            cost?: string;
            /** @description The currency of deposit and cost. */
            currency: string;
            /**
             * Format: date-time
             * @description The time at which a call in flight becomes unknown. The server that is passing the call on keeps extending it.
             */
            deadline?: string;
            /** @description The worst-case cost that was set aside before the call. */
            deposit: string;
            /** @description Where that cost was found. */
            evidence?: string;
            /** @description The ID of the call. The provider received it in the header X-Client-Request-Id, and the caller in Countersign-Call. */
            id: string;
            /** @description The ID of the candidate that priced the call. */
            model: string;
            /** @description The name of the principal that made the call. */
            principal: string;
            /** @description The name of the provider in the server's configuration. */
            provider: string;
            /** @description The provider's own ID for the call, if its response began. */
            provider_request_id?: string;
            /** @description The name of the person who recorded that cost. */
            reconciled_by?: string;
            /**
             * @description The state of the call.
             *
             *     - `in_flight`: The call's deposit is stored and the call has not ended.
             *     - `unknown`: The call's usage never arrived, so its whole deposit is counted.
             *     - `reconciled`: A person recorded the cost of a call that was unknown.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "in_flight" | "unknown" | "reconciled";
            /** @description The name of the task, which its principal chose. */
            task: string;
        };
        /** @description ModelSpend is the spending on one candidate in a period. */
        ModelSpend: {
            /** @description The part of spent by which calls cost more than their deposits. */
            above_deposit: string;
            /**
             * Format: int64
             * @description The number of metered calls, not counting those that the provider refused or never received.
             */
            calls: number;
            /** @description The deposits of the calls that have not ended. */
            in_flight: string;
            /** @description The ID of the candidate. */
            model: string;
            /** @description The cost of the calls that were settled or reconciled, plus what lineages reserved. */
            spent: string;
            /** @description The deposits of the calls whose usage never arrived. They count towards the caps until they are reconciled. */
            unknown: string;
        };
        /** @description NameInput is the input of the operations that take only the name of a record. */
        NameInput: {
            /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
        };
        /** @description The operation takes no input. */
        NoInput: Record<string, never>;
        /** @description Node is one use of a candidate in a proposal or a plan. */
        Node: {
            /** @description Whether to replace latency_ms and each quantity in usage with the 95th percentile of the reported values, once there are enough reports. */
            calibrate?: boolean;
            /** @description The ID of the catalogue's candidate that runs the node. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            candidate: string;
            /** @description The names of the checks that the node performs. */
            checks?: string[] | null;
            /** @description The ID of the node, which must be unique within its proposal. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            id: string;
            /**
             * Format: int64
             * @description The estimated latency at the 95th percentile, in milliseconds. If it is omitted, the latency is unknown.
             */
            latency_ms?: number | null;
            /**
             * Format: date-time
             * @description The time from which the estimate is valid. By default there is no start time.
             */
            observed_at?: string;
            /** @description The ways in which the node can end. Each probability must be greater than 0, and together they must add up to exactly 1. */
            outcomes: components["schemas"]["NodeOutcome"][] | null;
            /**
             * @description The purpose of the node.
             *
             *     - `primary`: The node is the root of its plan. The root must have this role, and no other node may.
             *     - `validation`: The node checks the result of an earlier node.
             *     - `retry`: The node repeats work that failed.
             *     - `fallback`: The node does the work in a different way after a failure.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            role: "primary" | "validation" | "retry" | "fallback";
            /** @description Names for the effects that the node has outside the task. A plan with any side effect needs a person's approval. */
            side_effects?: string[] | null;
            /** @description The tools that the node uses. The candidate must support all of them. */
            tools?: string[] | null;
            /** @description The estimated usage at the 95th percentile. Include every quantity that the candidate charges for; only cached input tokens are optional. */
            usage?: components["schemas"]["Usage"];
            /**
             * Format: date-time
             * @description The time at which the estimate becomes stale. By default it never does.
             */
            valid_until?: string;
            /** @description A name for the kind of work that the node does. Reports are grouped by candidate and workload for calibration. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            workload?: string;
        };
        /** @description NodeOutcome is one way in which a node can end, and the node that runs next in that case. */
        NodeOutcome: {
            /**
             * @description The outcome that this entry is for. A node can list each outcome only once.
             *
             *     - `success`: The node succeeded.
             *     - `execution_failed`: The node ran and failed.
             *     - `validation_failed`: The node's result did not pass validation.
             *     - `candidate_unavailable`: The node's candidate was not available to run it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            code: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable";
            /** @description The ID of the node that runs after this outcome. Several outcomes of a node may name the same next node. If it is omitted, the plan ends here. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            next?: string;
            /** @description The probability of this outcome when the node runs. */
            probability: string;
        };
        /** @description Notice is a notification for the people in your own organization. A notice is never sent to a counterparty. */
        Notice: {
            /**
             * Format: date-time
             * @description The time when the notice was created.
             */
            at: string;
            /** @description The ID of the decision that the notice is about, if it is about one. */
            decision_id?: string;
            /** @description The ID of the notice. */
            id: string;
            /**
             * @description What the notice is about.
             *
             *     - `filed`: The notice announces a draft that is waiting for a decision.
             *     - `rejected`: The notice reports that a draft was rejected.
             *     - `unreleased`: The notice reports a decision that released nothing, because it came too late or could not be trusted.
             *     - `stopped`: The notice reports that the message's failure stopped its platform.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "filed" | "rejected" | "unreleased" | "stopped";
            /** @description The text of the notice. */
            text: string;
        };
        /** @description Obligation is a message that is owed, together with its progress. It is either a signal or a draft. Lists omit the text of the message and the text of a refused filing. */
        Obligation: {
            /** @description The ID of the request for the current epoch. It is absent for a signal. */
            approval_id?: string;
            /** @description The files that are sent with the message. */
            attachments?: components["schemas"]["Attachment"][] | null;
            /**
             * Format: date-time
             * @description The time of the timed approval, if the filer asked for one.
             */
            auto_send_after?: string;
            /** @description Why the timed approval will not happen, so that a person must decide. It is absent if nothing has stopped the timed approval. */
            auto_send_held?: string;
            /** @description The further recipients, whom the other recipients cannot see. */
            bcc?: string[] | null;
            /** @description The further recipients, whom every recipient can see. */
            cc?: string[] | null;
            /** @description The attempt to send the message. It is absent until the message is claimed. */
            claim?: components["schemas"]["Claim"];
            /**
             * @description Why the obligation was closed. It is present only in the state closed.
             *
             *     - `handled`: The obligation is a signal, and a draft was filed to answer it.
             *     - `cancelled`: The draft's request was cancelled.
             *     - `revoked`: An operator revoked the obligation.
             *     - `claim_cancelled`: The sender cancelled its claim before sending began.
             *     - `send_by_passed`: Sending had not begun by the draft's send_by time.
             *     - `no_snapshot`: The approval did not match the draft, or was a timed approval that something had stopped. No snapshot was stored and nothing was sent.
             *     - `failed`: The sender established that the message was not sent.
             *     - `abandoned`: An operator gave up on an unknown delivery. The message may have been sent.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            closed_reason?: "handled" | "cancelled" | "revoked" | "claim_cancelled" | "send_by_passed" | "no_snapshot" | "failed" | "abandoned";
            /** @description Who revoked, abandoned or dismissed the obligation, and why. It is absent if nobody has. */
            closure?: components["schemas"]["Act"];
            /** @description The filer's context, followed by markers from the baseline check. A filer can type such a marker too, so rely on the warnings and facts fields instead. */
            context?: string;
            /** @description The ID of the copy that an operator made of this message, in order to send it again. It is absent if there is none. */
            copy_id?: string;
            /** @description The name of the person or organization that the message is for. */
            counterparty: string;
            /**
             * Format: date-time
             * @description The time when the obligation was created.
             */
            created_at: string;
            /** @description The person whom the obligation is about, if its owner named one. */
            data_subject?: string;
            /** @description The decision on the current epoch. It is absent until there is one. */
            decision?: components["schemas"]["DraftDecision"];
            /** @description Why the message would not be sent at present. It is absent if nothing holds it up, and once sending has begun. */
            delay?: components["schemas"]["Delay"];
            /** @description Where the message goes, or where a signal came from. */
            destination: components["schemas"]["Destination"];
            /**
             * @description Which side owes the next message. For a draft, it is always we_owe_them.
             *
             *     - `we_owe_them`: The counterparty is waiting for a message from you.
             *     - `they_owe_us`: You are waiting for a message from the counterparty.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            direction: "we_owe_them" | "they_owe_us";
            /** @description The hexadecimal SHA-256 hash of the text. It is absent for a signal. */
            draft_sha256?: string;
            /**
             * Format: date-time
             * @description The time by which a reply is due. It is present only on a signal that was recorded with one.
             */
            due_at?: string;
            /** @description The approver who edited the approved message. It is absent if the message was not edited. */
            edited_by?: string;
            /**
             * Format: int64
             * @description The version of the draft, which starts at 1 and increases each time a filing replaces the draft. It is 0 for a signal.
             */
            epoch: number;
            /**
             * Format: date-time
             * @description The time when the obligation was erased. It then has no counterparty, channel, thread, text or other words of a caller, and every call that would change it fails with gone.
             */
            erased_at?: string;
            /** @description The five newest facts that were on record for the counterparty when the current draft was filed. */
            facts?: components["schemas"]["Fact"][] | null;
            /** @description The subject as the filer wrote it. It is present only together with filed_text. */
            filed_subject?: string;
            /** @description The text as the filer wrote it, before the edit by edited_by. It is absent if the message was not edited, and in lists. */
            filed_text?: string;
            /** @description The context that the filer wrote, with nothing added by the server. It is absent if the filer gave none. */
            filer_context?: string;
            /** @description The summary that the filer wrote, with nothing added by the server. It is absent if the filer gave none. */
            filer_summary?: string;
            /**
             * @description The format of the text. It is absent for plain text.
             *
             *     - `text`: The message is plain text.
             *     - `markdown`: The text is Markdown. It is sent as it is, together with the HTML that the server makes from it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            format?: "text" | "markdown";
            /** @description The ID of the obligation that answered this signal. It is present only on a signal that has been handled. */
            handled_by?: string;
            /** @description Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field. */
            held?: boolean;
            /** @description The ID of the obligation. */
            id: string;
            /** @description The warnings about repeats that apply now, and are not among warnings. The digest does not cover them. They are present just while the draft waits for a decision. */
            late_warnings?: components["schemas"]["Warning"][] | null;
            /** @description The most recent notices about the obligation, up to eight, whether or not they reached the internal destination. */
            notices?: components["schemas"]["Notice"][] | null;
            /** @description The person whose message led to the draft, if the filer named one. */
            origin_user?: string;
            /** @description The name of the principal who filed the draft or recorded the signal. */
            owner: string;
            /**
             * @description The priority of the draft. It is absent for a signal.
             *
             *     - `P0`: The request has the highest priority.
             *     - `P1`: The request has a high priority.
             *     - `P2`: The request has the normal priority.
             *     - `P3`: The request has the lowest priority.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            priority?: "P0" | "P1" | "P2" | "P3";
            /** @description The record of the delivery. It is present only in the state sent. */
            receipt?: components["schemas"]["Receipt"];
            /**
             * Format: date-time
             * @description The time when the inbound item was received. It is present only on a signal.
             */
            received_at?: string;
            /** @description The ID that is sent along with the message. Search for it at the provider to find out whether the message was sent. It is present once the draft is approved, and while the draft is on hold. */
            reference?: string;
            /** @description The most recent filing and the most recent revocation that were refused because sending had already begun. Agents do not see this field. */
            refused?: components["schemas"]["Act"][] | null;
            /** @description The ID of another obligation that carries this unsent message's text on the same channel. It is this message's copy, or it has been sent since this one was filed, or it is waiting while this one is closed. */
            repeated_by?: string;
            /** @description The ID of the earlier obligation that this draft is a copy of, or else of one that had the same text on this channel and was sent, rejected or left unsent. */
            repeats?: string;
            /** @description The ID of the request for the previous epoch. It is absent in the first epoch. */
            replaces?: string;
            /** @description The address to which replies go, if that is not the sender's. */
            reply_to?: string;
            /**
             * Format: date-time
             * @description The latest time at which sending may begin, if the filer or the platform set one.
             */
            send_by?: string;
            /** @description The ID of the signal that was most recently linked to this draft, if there is one. */
            signal_obligation_id?: string;
            /**
             * @description The current state of the obligation.
             *
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `approved`: The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected`: A person rejected the draft.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "open" | "drafted" | "approved" | "rejected" | "sent" | "closed";
            /** @description The subject of the message, if it has one. */
            subject?: string;
            /** @description The filer's summary. For a draft, the server appends the first 8 digits of draft_sha256. */
            summary: string;
            /** @description The teams that the obligation belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
            /** @description The text as it was filed, without control characters. After approval it is the approved text, including any edit. It is absent for a signal and in lists. */
            text?: string;
            /**
             * Format: date-time
             * @description The time when the obligation last changed.
             */
            updated_at: string;
            /** @description The warnings that the server raised when the current draft was filed. */
            warnings: components["schemas"]["Warning"][];
        };
        /** @description OpenInput is the input of `approval_open`. It needs either a title or an action. */
        OpenInput: {
            /** @description The name of an action in the caller's rule set, or tool:call for a gate's tool call. The content is then the action's arguments or the tool call, as an object, and the server sets the title, role, quorum, timeout and escalation. The caller may give a higher quorum or a shorter timeout, and may give neither a title, a role, escalation steps nor a callback. */
            action?: string;
            /** @description The caller's name for the branch of the run that waits for this request. */
            branch?: string;
            /** @description The name of a callback in the server's configuration, to which the resolution is posted. The callback's configuration can set the role and a minimum quorum. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            callback?: string;
            /** @description The action or data to approve, as any JSON value of up to 256 KiB. Resuming the request returns it if the request was approved. */
            content?: unknown;
            /** @description The state that the requester needs to continue its work, as any JSON value of up to 128 KiB. Resuming the request returns it if the request was approved. */
            continuation?: unknown;
            /** @description The person whom the content is about, such as an address or a customer number, by which an admin can erase the request. If the action names an argument as its data_subject, the value of that argument takes its place. The value is not blank. */
            data_subject?: string;
            /** @description Whether to prevent the same person from deciding both this request and the previous request of the run. */
            distinct_from_previous?: boolean;
            /** @description Whether an approver may replace the content when approving. */
            editable?: boolean;
            /** @description The escalation steps, in order. Each time a deadline passes, the next step opens a new request for its role. */
            escalate?: components["schemas"]["Escalation"][] | null;
            /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
            key?: string;
            /**
             * @description The kind of request, which determines the verdicts it accepts. The default is approve.
             *
             *     - `approve`: The request can be approved or rejected.
             *     - `review`: The request can be approved, rejected or sent back for changes.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind?: "approve" | "review";
            /** @description The name of a principal for whom the request is made. Like the requester, that principal may not decide it. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            on_behalf_of?: string;
            /** @description What the requester should do if nobody decides in time, as any JSON value of up to 128 KiB. Resuming returns it if the request expired with no escalation left. Without it, such an expiry ends the run. */
            on_expired?: unknown;
            /**
             * @description The priority, which orders the request in the queue. The default is P2.
             *
             *     - `P0`: The request has the highest priority.
             *     - `P1`: The request has a high priority.
             *     - `P2`: The request has the normal priority.
             *     - `P3`: The request has the lowest priority.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            priority?: "P0" | "P1" | "P2" | "P3";
            /**
             * Format: int64
             * @description The number of different people who must approve. The default is 1.
             */
            quorum?: number;
            /**
             * Format: int64
             * @description The time after which people get one reminder if the request is still pending, in milliseconds from when it became pending. By default there is no reminder.
             */
            remind_after_ms?: number;
            /** @description The role that a person must have to decide the request. By default any operator or admin may decide it. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            role?: string;
            /** @description The ID of one of the caller's runs, to which the request is added. By default the request gets a run of its own. The value is an ID in the form of a ULID of 26 characters. */
            run_id?: string;
            /**
             * Format: int64
             * @description The time from when the request becomes pending until its deadline, in milliseconds. The default is 24 hours.
             */
            timeout_ms?: number;
            /** @description The question that the person is asked. It is required unless action is given. The value is not blank. */
            title?: string;
        };
        /** @description Outbound is a message exactly as it was approved. Send it unchanged, and do not send it more than once. */
        Outbound: {
            /** @description The files to send with the message. Download them before begin, because the time for sending starts with that call. */
            attachments?: components["schemas"]["Attachment"][] | null;
            /** @description The further recipients, whom the other recipients must not see. */
            bcc?: string[] | null;
            /** @description The further recipients, whom every recipient may see. Like the fields after it, it is present only if the platform's carries allows it. */
            cc?: string[] | null;
            /** @description Where to send the message. */
            destination: components["schemas"]["Destination"];
            /** @description The HTML that the server made from the text. It is present only if the text is Markdown. */
            html?: string;
            /** @description The claim's reference. It is the only ID that may be sent along with the message. */
            reference: string;
            /** @description The address to which replies should go. */
            reply_to?: string;
            /** @description The approved subject, if the message has one. */
            subject?: string;
            /** @description The approved text of the message. */
            text: string;
            /**
             * Format: int64
             * @description The time within which the sender must record the result, in milliseconds. After that, the claim becomes unknown.
             */
            timeout_ms: number;
        };
        /** @description Overview has figures about requests. All but pending are about the requests that were resolved in the period. */
        Overview: {
            /** @description The 20 rules that asked most often among those whose requests were all approved without an edit, most first. */
            always_approved: components["schemas"]["RuleTally"][];
            /**
             * Format: int64
             * @description The number of requests that a rule, a grant or a draft's timed approval settled.
             */
            automatic: number;
            /**
             * Format: date-time
             * @description The time of the oldest resolution that the figures cover. It is present only if the period has more than 250,000 resolutions, in which case the older ones are left out.
             */
            cut_at?: string;
            /** @description How long the requests that a person's vote resolved had been pending. */
            decided: components["schemas"]["WaitingTimes"];
            /** @description The 50 people with the most votes on the decided requests, most first. */
            deciders: components["schemas"]["DeciderTally"][];
            /**
             * Format: int64
             * @description The number of requests that expired, including those that were escalated.
             */
            expired: number;
            /** @description How long the requests that are pending now have been pending. */
            pending: components["schemas"]["WaitingTimes"];
            /**
             * Format: int64
             * @description The number of resolved requests that the figures cover. It is the sum of the count of decided, automatic, expired and withdrawn.
             */
            resolved: number;
            /** @description The 20 rules that asked for approval most often, most first. */
            rules: components["schemas"]["RuleTally"][];
            /**
             * Format: int64
             * @description The number of requests that were cancelled or superseded.
             */
            withdrawn: number;
        };
        /** @description OverviewInput is the input of `approval_overview`. */
        OverviewInput: {
            /**
             * Format: date-time
             * @description The start of the period, which it includes. By default the period has no start.
             */
            since?: string;
            /**
             * Format: date-time
             * @description The end of the period, which it leaves out. It must be later than since. By default the period has no end.
             */
            until?: string;
        };
        /** @description Page is one page of a list. */
        PageBudget: {
            /** @description The items on this page. */
            items: components["schemas"]["Budget"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageCalibration: {
            /** @description The items on this page. */
            items: components["schemas"]["Calibration"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageCallback: {
            /** @description The items on this page. */
            items: components["schemas"]["Callback"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageCounterparty: {
            /** @description The items on this page. */
            items: components["schemas"]["Counterparty"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageDecisionEntry: {
            /** @description The items on this page. */
            items: components["schemas"]["DecisionEntry"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageErasure: {
            /** @description The items on this page. */
            items: components["schemas"]["Erasure"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageGrant: {
            /** @description The items on this page. */
            items: components["schemas"]["Grant"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageHold: {
            /** @description The items on this page. */
            items: components["schemas"]["Hold"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageLegalHold: {
            /** @description The items on this page. */
            items: components["schemas"]["LegalHold"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageLineage: {
            /** @description The items on this page. */
            items: components["schemas"]["Lineage"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageModelCall: {
            /** @description The items on this page. */
            items: components["schemas"]["ModelCall"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageObligation: {
            /** @description The items on this page. */
            items: components["schemas"]["Obligation"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PagePlatformStatus: {
            /** @description The items on this page. */
            items: components["schemas"]["PlatformStatus"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PagePrincipal: {
            /** @description The items on this page. */
            items: components["schemas"]["Principal"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageRequest: {
            /** @description The items on this page. */
            items: components["schemas"]["Request"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageRuleSet: {
            /** @description The items on this page. */
            items: components["schemas"]["RuleSet"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Page is one page of a list. */
        PageRun: {
            /** @description The items on this page. */
            items: components["schemas"]["Run"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
        };
        /** @description Permit allows one dispatch of one node. A permit reserves nothing until it is used. */
        Permit: {
            /**
             * Format: date-time
             * @description The time at which the permit expires.
             */
            expires_at: string;
            /** @description The ID of the permit. */
            id: string;
            /** @description The ID of the node that the permit is for. */
            node: string;
        };
        /** @description Plan is a proposal that was selected, with its costs. */
        Plan: {
            /** @description The expected cost, which is the sum of each node's cost multiplied by the probability of reaching that node. */
            expected: string;
            /** @description The ID of the proposal that the plan came from. */
            id: string;
            /**
             * Format: int64
             * @description The total latency of the slowest path, in milliseconds. It is absent if the latency of any node is unknown.
             */
            latency_ms?: number | null;
            /** @description The cost of the plan's most expensive path. */
            maximum: string;
            /** @description The nodes of the plan. Each node comes after its parent. */
            nodes: components["schemas"]["PlanNode"][] | null;
            /** @description The ID of the node that runs first. */
            root: string;
        };
        /** @description PlanNode is a node of a plan. Its usage and latency are the values that were used for pricing, after any calibration. */
        PlanNode: {
            /** @description Whether to replace latency_ms and each quantity in usage with the 95th percentile of the reported values, once there are enough reports. */
            calibrate?: boolean;
            /** @description The ID of the catalogue's candidate that runs the node. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            candidate: string;
            /** @description The probability that the plan reaches this node. */
            chance: string;
            /** @description The names of the checks that the node performs. */
            checks?: string[] | null;
            /** @description The amount that dispatching the node reserves. */
            cost: string;
            /** @description The ID of the node, which must be unique within its proposal. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            id: string;
            /**
             * Format: int64
             * @description The estimated latency at the 95th percentile, in milliseconds. If it is omitted, the latency is unknown.
             */
            latency_ms?: number | null;
            /**
             * Format: date-time
             * @description The time from which the estimate is valid. By default there is no start time.
             */
            observed_at?: string;
            /** @description The ways in which the node can end. Each probability must be greater than 0, and together they must add up to exactly 1. */
            outcomes: components["schemas"]["NodeOutcome"][] | null;
            /** @description The candidate's prices at the time when the plan was accepted. */
            prices: components["schemas"]["Prices"];
            /**
             * @description The purpose of the node.
             *
             *     - `primary`: The node is the root of its plan. The root must have this role, and no other node may.
             *     - `validation`: The node checks the result of an earlier node.
             *     - `retry`: The node repeats work that failed.
             *     - `fallback`: The node does the work in a different way after a failure.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            role: "primary" | "validation" | "retry" | "fallback";
            /** @description Names for the effects that the node has outside the task. A plan with any side effect needs a person's approval. */
            side_effects?: string[] | null;
            /** @description The tools that the node uses. The candidate must support all of them. */
            tools?: string[] | null;
            /** @description The estimated usage at the 95th percentile. Include every quantity that the candidate charges for; only cached input tokens are optional. */
            usage?: components["schemas"]["Usage"];
            /**
             * Format: date-time
             * @description The time at which the estimate becomes stale. By default it never does.
             */
            valid_until?: string;
            /** @description A name for the kind of work that the node does. Reports are grouped by candidate and workload for calibration. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            workload?: string;
        };
        /** @description PlatformInput is the input of `delivery_resume_platform`. */
        PlatformInput: {
            /** @description The name of a platform in the server's configuration. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
        };
        /** @description PlatformStatus is the state of one platform, and the reason for it. */
        PlatformStatus: {
            /**
             * Format: int64
             * @description The number of those messages that have a recipient whom the provider refuses for the time being.
             */
            deferred?: number;
            /**
             * Format: int64
             * @description The number of messages in a row that failed for a temporary reason or have an unknown outcome.
             */
            failures?: number;
            /** @description The name of the platform. */
            name: string;
            /** @description What went wrong, in the provider's words where it gave any. It is absent in the state ready. */
            reason?: string;
            /**
             * Format: date-time
             * @description The time when the trouble began. It is absent in the state ready.
             */
            since?: string;
            /**
             * @description Whether the server is sending on the platform.
             *
             *     - `ready`: Nothing is known to be wrong. An external platform is always ready.
             *     - `down`: The server cannot connect or log in, or that the provider turns it away before it takes a message. The server keeps trying, and no approval is used up.
             *     - `resting`: A message failed for a temporary reason, or that its outcome is unknown. After a rest, the server tries one message.
             *     - `deferring`: The provider refuses the recipients of several messages for the time being, or has refused one for long. The server keeps asking, and sends the other messages.
             *     - `stopped`: Three messages in a row failed in that way. The server sends nothing until a person resumes the platform.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "ready" | "down" | "resting" | "deferring" | "stopped";
            /** @description The type of the platform in the server's configuration, such as smtp. */
            type: string;
            /**
             * Format: date-time
             * @description The time when the rest ends. It is absent if the platform is not resting, or if the rest is over and the next message is being tried.
             */
            until?: string;
            /**
             * Format: int64
             * @description The number of approved messages that have not been sent yet.
             */
            waiting: number;
        };
        /** @description Policy determines how a plan is chosen, and which plans need a person's approval regardless of their cost. */
        Policy: {
            /** @description The privacy classes whose candidates a plan may use only with a person's approval. */
            approve_privacy?: string[] | null;
            /** @description The tools that a plan may use only with a person's approval. */
            approve_tools?: string[] | null;
            /**
             * Format: int64
             * @description The number of reports needed before a measured value replaces an estimate. The default is 20, or calibration_window if that is smaller.
             */
            calibration_min_samples?: number;
            /**
             * Format: int64
             * @description The number of most recent reports that calibration uses. The default is 1,000.
             */
            calibration_window?: number;
            /** @description The IDs of the candidates that no plan may use. */
            denied_candidates?: string[] | null;
            /**
             * Format: int64
             * @description The revision that the policy must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced. It never appears in a result.
             */
            if_revision?: number | null;
            /** @description The name of the policy. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * Format: int64
             * @description How long a permit stays valid, in milliseconds. The default is 60,000.
             */
            permit_ttl_ms?: number;
            /**
             * Format: int64
             * @description The revision of the record, which starts at 1 and increases with each change.
             */
            revision: number;
            /**
             * @description The rules that choose between proposals of equal expected cost, applied in order. If a tie remains, the proposal whose ID sorts first wins.
             *
             *     - `lower_maximum`: The proposal whose most expensive path costs less is preferred.
             *     - `lower_latency`: The proposal whose slowest path is faster is preferred. An unknown latency ranks last.
             *     - `fewer_nodes`: The proposal with fewer nodes is preferred.
             *     - `prefer_local`: The proposal with fewer nodes on candidates that are not local is preferred.
             *     - `higher_effort`: The proposal whose root has a candidate with higher reasoning effort is preferred.
             *
             *     Later releases may add values.
             */
            tie_breakers?: ("lower_maximum" | "lower_latency" | "fewer_nodes" | "prefer_local" | "higher_effort")[] | null;
            /**
             * Format: date-time
             * @description The time of the most recent change.
             */
            updated_at: string;
            /** @description The name of the admin who made the most recent change. */
            updated_by: string;
        };
        /** @description Price is the amount of money charged for a number of units. */
        Price: {
            /** @description The amount charged, in the catalogue's currency. */
            amount: string;
            /**
             * Format: int64
             * @description The number of units that the amount pays for. The default is 1.
             */
            per?: number;
        };
        /** @description Prices lists what a candidate charges for each quantity of Usage. A price that is omitted is unknown rather than free. */
        Prices: {
            /** @description The price of input tokens that are written to the cache for an hour. If it is omitted, they are charged like other cache writes. */
            cache_write_1h_token?: components["schemas"]["Price"];
            /** @description The price of input tokens that are written to the cache. If it is omitted, they are charged at the price of other input tokens. */
            cache_write_token?: components["schemas"]["Price"];
            /** @description The price of cached input tokens. If it is omitted, reported cached tokens are charged at the price of other input tokens. */
            cached_input_token?: components["schemas"]["Price"];
            /** @description The price of input tokens that are not cached. */
            input_token?: components["schemas"]["Price"];
            /** @description The price of time that is measured in minutes. */
            minute?: components["schemas"]["Price"];
            /** @description The price of output tokens. */
            output_token?: components["schemas"]["Price"];
            /** @description The price of requests to the provider. */
            request?: components["schemas"]["Price"];
            /** @description The price of time that is measured in seconds. */
            second?: components["schemas"]["Price"];
            /** @description The price of tool calls. A metered call pays it for each web search. */
            tool_call?: components["schemas"]["Price"];
        };
        /** @description Principal is a person or a program that has a token. */
        Principal: {
            /** @description The name of the budget that pays for the principal's metered model calls. If it is absent, the principal cannot make such calls. */
            budget?: string;
            /**
             * Format: int64
             * @description The percentage of each server-wide limit on open runs, sessions and drafts that the principal may use. If it is absent, the principal may use 100 percent.
             */
            capacity_percent?: number;
            /**
             * Format: date-time
             * @description The time when the principal was added.
             */
            created_at: string;
            /** @description The roles that the person may use for colleagues. It is present only in the list and in the result of whoami. */
            delegated_roles?: components["schemas"]["DelegatedRole"][] | null;
            /** @description The person's current or coming delegation, if there is one. */
            delegation?: components["schemas"]["Delegation"];
            /** @description The principal's e-mail address, if one is on record. */
            email?: string;
            /**
             * Format: date-time
             * @description The time at which the token expires, and with it the principal's logins and Slack clicks. It is absent if the token never expires.
             */
            expires_at?: string;
            /**
             * @description The kind of principal, which determines what it may do.
             *
             *     - `agent`: The principal is an untrusted program. It can open requests and file drafts, sees only its own records, and can never decide.
             *     - `host`: The principal is a trusted program. It can do what an agent can, and can also see every event except those of other teams, send messages and run plans. It can never decide.
             *     - `operator`: The principal is a person who can read every record except those of other teams, and can decide and cancel requests.
             *     - `admin`: The principal can do what an operator and a host can, and also manages principals, rule sets, catalogues, policies and budgets.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "agent" | "host" | "operator" | "admin";
            /** @description The date in UTC on which the principal last made a call or connected, such as 2030-01-31. It is present only in the list, and only if a use is on record. */
            last_used_on?: string;
            /** @description The people who count as one with this person because of delegations, or because the person signed in under their name before. It is present only in the list and in the result of whoami. */
            linked?: string[] | null;
            /** @description Whether an admin has allowed the person to delegate their roles. */
            may_delegate?: boolean;
            /** @description The unique name of the principal. */
            name: string;
            /**
             * Format: date-time
             * @description The time until which the previous token stays valid. It is present only during the overlap of a rotation.
             */
            old_token_expires_at?: string;
            /** @description The platforms on which the principal may file and send messages. If it is absent, every platform is allowed. */
            platforms?: string[] | null;
            /**
             * Format: int64
             * @description A number that rises whenever a field that an update can set changes. Pass it as if_revision, or 0 if it is absent.
             */
            revision?: number;
            /**
             * Format: date-time
             * @description The time when the principal was revoked. It is absent if the principal is not revoked.
             */
            revoked_at?: string;
            /** @description The roles for which the principal may decide requests. It is absent if the principal has none. */
            roles?: string[] | null;
            /** @description The time at which each role ends, for those roles that have an end. */
            roles_until?: {
                [key: string]: string;
            };
            /** @description The name of the rule set that decides who approves the principal's requests. If it is absent, the principal chooses its own approvers and cannot ask for actions. */
            ruleset?: string;
            /** @description The principal's Slack member ID, if one is on record. */
            slack_user?: string;
            /** @description The account with which the person uses single sign-on, if they are linked to one. */
            sso?: components["schemas"]["SSOAccount"];
            /** @description The principal's event subscriptions. It is absent if the principal has none. */
            subscriptions?: components["schemas"]["Subscription"][] | null;
            /** @description The teams that the principal is a member of. What it opens, files or spends belongs to them. It is absent if the principal has none. */
            teams?: string[] | null;
            /** @description The name of the admin who voided the votes of this revoked principal. It is absent if its votes stand. */
            votes_voided_by?: string;
            /** @description What an admin should act on, such as a token that expires soon. */
            warnings?: components["schemas"]["PrincipalWarning"][] | null;
        };
        /** @description PrincipalSpend is the spending of one principal in a period. */
        PrincipalSpend: {
            /** @description The part of spent by which calls cost more than their deposits. */
            above_deposit: string;
            /**
             * Format: int64
             * @description The number of metered calls, not counting those that the provider refused or never received.
             */
            calls: number;
            /** @description The deposits of the calls that have not ended. */
            in_flight: string;
            /** @description The name of the principal. */
            principal: string;
            /** @description The cost of the calls that were settled or reconciled, plus what lineages reserved. */
            spent: string;
            /** @description The deposits of the calls whose usage never arrived. They count towards the caps until they are reconciled. */
            unknown: string;
        };
        /** @description PrincipalWarning is something about a principal that an admin should act on. */
        PrincipalWarning: {
            /**
             * @description The stable name of the warning.
             *
             *     - `token_expiring`: The principal's token expires soon.
             *     - `token_expired`: The principal's token has expired, so the principal has no access.
             *     - `unusable_role`: The principal has a role whose name no request can give.
             *     - `shared_slack_user`: Another principal has the same Slack member ID.
             *     - `delegation_lapses`: The person's delegation will lapse before its end unless they sign in again.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            code: "token_expiring" | "token_expired" | "unusable_role" | "shared_slack_user" | "delegation_lapses";
            /** @description The cause and what to do about it, for a person to read. */
            detail: string;
        };
        /** @description Problem describes why a call failed, in the problem details format of RFC 9457. */
        Problem: {
            /**
             * @description The stable name of the cause, for programs to test.
             *
             *     - `invalid`: The input is not valid. If one field is at fault, field names it.
             *     - `unauthenticated`: The token is missing or wrong, or has expired or been replaced or revoked.
             *     - `forbidden`: The caller's kind, roles or relation to the record do not allow the call.
             *     - `denied`: The caller's rule set denies the action. The detail gives the rule's reason.
             *     - `not_found`: The record does not exist, or the caller may not see it.
             *     - `gone`: The record has been retired, or that the call needs content that has been erased. A key that named such a record gets it too. Whatever the record asked for may have happened, so do not ask again under a new key without finding that out.
             *     - `stale`: The digest, revision or evidence that the call relies on is no longer current. Read the record again.
             *     - `already_resolved`: The request has already been resolved in a different way.
             *     - `not_resolved`: The request cannot be resumed yet, because it is not resolved.
             *     - `already_resumed`: The request was resumed with a different key. Do not act on it, because another process may have done so.
             *     - `already_redeemed`: The proof was redeemed with a different key. Do not act on it, because another process may have done so.
             *     - `key_conflict`: The idempotency key was already used with different input.
             *     - `wrong_state`: The record's current state does not allow the call.
             *     - `claim_active`: A message in the same slot is claimed, is being sent or may have been sent.
             *     - `baseline_refused`: The draft was refused because its counterparty has a signed or delivered contract.
             *     - `no_qualified_plan`: None of the proposals qualifies. The rejected field gives the reasons.
             *     - `limit_reached`: The record has reached one of its own limits, such as the number of edits or replans.
             *     - `over_budget`: A dispatch or a metered call does not fit under a budget's cap. If a person has been asked to raise the cap, record_id is the ID of that request.
             *     - `expired`: The request, permit or proof expired before the call arrived.
             *     - `too_large`: The body or one of its fields exceeds its size limit.
             *     - `capacity_exceeded`: A server-wide limit has been reached. Nothing was written.
             *     - `rate_limited`: The caller has exceeded one of its own limits. Nothing was written.
             *     - `unavailable`: The server could not confirm the call, which may or may not have taken effect. Retry it with the same idempotency key.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            code: "invalid" | "unauthenticated" | "forbidden" | "denied" | "not_found" | "gone" | "stale" | "already_resolved" | "not_resolved" | "already_resumed" | "already_redeemed" | "key_conflict" | "wrong_state" | "claim_active" | "baseline_refused" | "no_qualified_plan" | "limit_reached" | "over_budget" | "expired" | "too_large" | "capacity_exceeded" | "rate_limited" | "unavailable";
            /** @description The cause and what to do next, for a person to read. The wording can change between releases. */
            detail: string;
            /** @description The path of the input field that is at fault, such as escalate[0].role. It is absent if no single field is at fault. */
            field?: string;
            /** @description The ID or name of the record that the problem is about, if there is one. */
            record_id?: string;
            /** @description Why each proposal was rejected. It is present only with the code no_qualified_plan. */
            rejected?: components["schemas"]["Rejection"][] | null;
            /**
             * @description The current state of the record in record_id.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending` has one of these meanings:
             *       - The request is waiting for a person to decide it.
             *       - The endpoint has not accepted the callback yet. The server retries every 30 seconds, unless the endpoint has asked for a longer wait or for no more attempts.
             *     - `approved` has one of these meanings:
             *       - The request was approved.
             *       - The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
             *     - `rejected` has one of these meanings:
             *       - A person rejected the request.
             *       - A person rejected the draft.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired` has one of these meanings:
             *       - The request's deadline passed without a decision.
             *       - The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
             *     - `cancelled` has one of these meanings:
             *       - The request was cancelled, or its run ended first.
             *       - The run or one of its requests was cancelled.
             *       - The lineage was cancelled while no node was running.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *     - `running`: The run is in progress and none of its requests is pending.
             *     - `awaiting_human`: At least one of the run's requests is pending.
             *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
             *     - `completed` has one of these meanings:
             *       - The run finished normally.
             *       - The lineage's last node succeeded.
             *     - `failed`: The run's owner ended it as failed.
             *     - `open`: The obligation is a signal that no draft has answered yet.
             *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
             *     - `sent`: The message was delivered and has a receipt.
             *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
             *     - `active`: The lineage is in progress.
             *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
             *     - `delivered`: The endpoint accepted the callback.
             *     - `abandoned`: An operator stopped the attempts to post the callback.
             *     - `in_flight`: The call's deposit is stored and the call has not ended.
             *     - `settled`: The deposit was replaced by the cost of the usage that the provider reported.
             *     - `refunded`: The provider refused the call or never received it, so it cost nothing.
             *     - `unknown`: The call's usage never arrived, so its whole deposit is counted.
             *     - `reconciled`: A person recorded the cost of a call that was unknown.
             *     - `revoked`: The principal has been revoked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied" | "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "open" | "drafted" | "sent" | "closed" | "active" | "blocked" | "delivered" | "abandoned" | "in_flight" | "settled" | "refunded" | "unknown" | "reconciled" | "revoked";
            /**
             * Format: int64
             * @description The HTTP status code for the problem. It is also set in responses over NATS.
             */
            status: number;
            /** @description A short name for the kind of problem, which is the same as the code. */
            title: string;
            /**
             * @description The trigger to give in a replan. It is present only if a dispatch was refused because its permit expired or its evidence changed.
             *
             *     - `execution_failed`: The named node was reported as execution_failed.
             *     - `validation_failed`: The named node was reported as validation_failed.
             *     - `candidate_unavailable`: The named node was reported as candidate_unavailable, or the catalogue no longer offers one of the plan's candidates.
             *     - `stale_evidence`: A candidate, price, estimate or budget has changed or expired, or reported costs leave too little for the next node.
             *     - `policy_changed`: The policy has changed since the plan was accepted.
             *     - `scope_changed`: The task itself has changed. The replan needs a higher scope_revision, a different task_fingerprint and new requirements.
             *     - `permit_expired`: The permit for the next node expired without being used.
             *     - `authority_refused`: The plan's authority was rejected.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            trigger?: "execution_failed" | "validation_failed" | "candidate_unavailable" | "stale_evidence" | "policy_changed" | "scope_changed" | "permit_expired" | "authority_refused";
            /** @description A URI for the kind of problem, which is urn:countersign:problem: followed by the code. */
            type: string;
        };
        /** @description ProofKey is an Ed25519 public key, in the JSON Web Key format of RFC 8037. */
        ProofKey: {
            /** @description The algorithm of the signatures, which is EdDSA. */
            alg: string;
            /** @description The curve of the key, which is Ed25519. */
            crv: string;
            /** @description The ID of the key, which the header of a proof names. */
            kid: string;
            /** @description The type of the key, which is OKP. */
            kty: string;
            /** @description The purpose of the key, which is sig. */
            use: string;
            /** @description The public key, in base64url without padding. */
            x: string;
        };
        /** @description ProofKeys is the set of public keys that verify proofs, in the JSON Web Key Set format of RFC 7517. */
        ProofKeys: {
            /** @description The keys. The one that signs new proofs comes first. */
            keys: components["schemas"]["ProofKey"][];
        };
        /** @description Proposal is one possible way to carry out a step of a task, given as a tree of nodes. */
        Proposal: {
            /** @description The ID of the proposal, which must be unique within the call. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            id: string;
            /** @description The nodes of the tree. Every node must be reachable from the root, and no node may have two parents. */
            nodes: components["schemas"]["Node"][] | null;
            /** @description The ID of the node that runs first. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            root: string;
        };
        /** @description PutBudgetInput is the input of `replanner_put_budget`. Set either the currency and the amount, or a reference workload made of a catalogue, a candidate and its usage. */
        PutBudgetInput: {
            /** @description The amount that each task may spend without a person's approval. Omit it when you give a reference workload, and the server calculates it. */
            amount?: string;
            /** @description The candidate that prices the reference workload. The budget's amount is the cost of the given usage on this candidate when the budget is set, and the budget expires no later than the candidate's valid_until. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            candidate?: string;
            /** @description The name of the catalogue that lineages under this budget must use. It is required for a reference workload and for metered calls. If it is omitted, each lineage names its own. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            catalogue?: string;
            /** @description The currency of the budget, which can never change. For a reference workload, the default is the catalogue's currency. The value is a currency in capitals, such as USD. */
            currency?: string;
            /** @description The features of unbounded cost that metered calls may use, each with the amount that it adds to a deposit. */
            features?: components["schemas"]["Features"];
            /**
             * Format: int64
             * @description The revision that the budget must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced. It never appears in a result.
             */
            if_revision?: number | null;
            /**
             * Format: int64
             * @description The limit to which the output limit of each metered call is lowered, which makes its deposit smaller. By default calls keep their own limits.
             */
            max_output_tokens?: number;
            /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * @description Whether a metered call may start although its worst case would pass a cap. By default no such call starts.
             *
             *     - `one_call`: One call at a time, for each budget, may pass a cap while anything is left under that cap.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            overshoot?: "one_call";
            /** @description The name of the policy that lineages under this budget must use. If it is omitted, each lineage may name its own. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            policy?: string;
            /**
             * Format: int64
             * @description The number of different people who must approve each challenge, gate and top-up. The default is 1.
             */
            quorum?: number;
            /** @description The role that a person must have to decide the challenges, gates and top-ups under this budget. By default any operator or admin may decide them. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            role?: string;
            /** @description The amount that a person is asked for when a metered task or the total reaches its cap. The default is the budget's amount. */
            top_up?: string;
            /** @description The bound on the sum over all tasks, including lineages. Without it, every new task name has the whole amount. */
            total?: components["schemas"]["Total"];
            /** @description The quantities of the reference workload. */
            usage?: components["schemas"]["Usage"];
            /**
             * Format: date-time
             * @description The time at which the budget expires and stops authorizing plans and metered calls. By default it never expires.
             */
            valid_until?: string;
            /**
             * Format: int64
             * @description How long a metered call waits for that decision, in milliseconds. The default is 240,000, because common clients give up after five minutes.
             */
            wait_ms?: number | null;
        };
        /** @description PutCatalogueInput is the input of `replanner_put_catalogue`. */
        PutCatalogueInput: {
            /** @description The complete list of candidates, which replaces any earlier list. */
            candidates: components["schemas"]["Candidate"][] | null;
            /** @description The currency of every price in the catalogue. The value is a currency in capitals, such as USD. */
            currency: string;
            /**
             * Format: int64
             * @description The revision that the catalogue must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced.
             */
            if_revision?: number | null;
            /** @description The name of the catalogue. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
        };
        /** @description PutCounterpartyInput is the input of `delivery_put_counterparty`. */
        PutCounterpartyInput: {
            /** @description What is known about a deal with the counterparty. By default the status is none. */
            contract?: components["schemas"]["Contract"];
            /** @description The destinations that belong to the counterparty. A destination without a thread covers the whole channel. */
            destinations?: components["schemas"]["Destination"][] | null;
            /** @description Notes about the counterparty. The five newest are shown with each draft. */
            facts?: components["schemas"]["Fact"][] | null;
            /**
             * Format: int64
             * @description The revision that the counterparty must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced.
             */
            if_revision?: number | null;
            /** @description The name of the counterparty, in at most 200 characters. Names that differ only in case or spacing refer to the same counterparty. */
            name: string;
        };
        /** @description PutPolicyInput is the input of `replanner_put_policy`. */
        PutPolicyInput: {
            /** @description The privacy classes whose candidates a plan may use only with a person's approval. */
            approve_privacy?: string[] | null;
            /** @description The tools that a plan may use only with a person's approval. */
            approve_tools?: string[] | null;
            /**
             * Format: int64
             * @description The number of reports needed before a measured value replaces an estimate. The default is 20, or calibration_window if that is smaller.
             */
            calibration_min_samples?: number;
            /**
             * Format: int64
             * @description The number of most recent reports that calibration uses. The default is 1,000.
             */
            calibration_window?: number;
            /** @description The IDs of the candidates that no plan may use. */
            denied_candidates?: string[] | null;
            /**
             * Format: int64
             * @description The revision that the policy must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced. It never appears in a result.
             */
            if_revision?: number | null;
            /** @description The name of the policy. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /**
             * Format: int64
             * @description How long a permit stays valid, in milliseconds. The default is 60,000.
             */
            permit_ttl_ms?: number;
            /**
             * @description The rules that choose between proposals of equal expected cost, applied in order. If a tie remains, the proposal whose ID sorts first wins.
             *
             *     - `lower_maximum`: The proposal whose most expensive path costs less is preferred.
             *     - `lower_latency`: The proposal whose slowest path is faster is preferred. An unknown latency ranks last.
             *     - `fewer_nodes`: The proposal with fewer nodes is preferred.
             *     - `prefer_local`: The proposal with fewer nodes on candidates that are not local is preferred.
             *     - `higher_effort`: The proposal whose root has a candidate with higher reasoning effort is preferred.
             *
             *     Later releases may add values.
             */
            tie_breakers?: ("lower_maximum" | "lower_latency" | "fewer_nodes" | "prefer_local" | "higher_effort")[] | null;
        };
        /** @description PutRuleSetInput is the input of `approval_put_ruleset`. */
        PutRuleSetInput: {
            /** @description Whether to store nothing, and instead report which recent requests the file would have judged differently. */
            dry_run?: boolean;
            /** @description The name of the rule set. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description The text of the rules file, in YAML or JSON. */
            source: string;
        };
        /** @description Queue is one page of the requests that are waiting for a person. */
        Queue: {
            /** @description The ID of the matching request that comes just after the one in around, or without around, the first of this page. It is absent if there is none. */
            after_id?: string;
            /** @description The ID of the matching request that comes just before the one in around, or without around, just before this page. It is absent if there is none. */
            before_id?: string;
            /** @description The items on this page. */
            items: components["schemas"]["Request"][];
            /**
             * Format: int64
             * @description The number of pending requests that match the filters, on all pages.
             */
            matching: number;
            /** @description The request that became pending last, regardless of the filters. It is absent if none is pending. */
            newest?: components["schemas"]["Arrival"];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
            /**
             * Format: int64
             * @description The number of matching requests that come before this page.
             */
            offset?: number;
            /**
             * Format: int64
             * @description The total number of pending requests, regardless of the filters.
             */
            pending: number;
            /** @description The cursor of the page before this one. It is absent if that is the first page, and if there is none. */
            previous?: string;
            /**
             * Format: int64
             * @description The number of requests that may match the search, but whose content the server has not read yet, as happens shortly after a start. Repeat the call to include them.
             */
            unsearched?: number;
        };
        /** @description QueueInput is the input of `approval_queue`. A request is listed only if it matches every filter that is set. */
        QueueInput: {
            /**
             * @description Lists only the requests of this category.
             *
             *     - `requests`: A caller opened the request directly.
             *     - `drafts`: The request asks for the review of a draft message.
             *     - `plans`: The request is a challenge or another gate of a plan, or asks to top up a budget.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            about?: "requests" | "drafts" | "plans";
            /** @description The ID of a request. The page is then the one that has this request, or that would have it if it were pending and matched the filters, and cursor is ignored. An ID that the caller cannot read has no effect. The value is an ID in the form of a ULID of 26 characters. */
            around?: string;
            /** @description Whether to list only the requests that cannot reach their quorum, because too few people may approve them. */
            attention?: boolean;
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Whether to list only the requests that the caller may decide and has not voted on yet. */
            mine?: boolean;
            /** @description Words to search for, ignoring case. A request matches if each word occurs in its title, its role, its owner's name, its on_behalf_of or the first 1 KiB of the text of its content, or if the search text is its ID. */
            search?: string;
        };
        /** @description Ranked is a proposal that qualifies, with its costs. */
        Ranked: {
            /** @description The expected cost, which is the sum of each node's cost multiplied by the probability of reaching that node. */
            expected: string;
            /** @description The ID of the proposal. */
            id: string;
            /**
             * Format: int64
             * @description The total latency of the slowest path, in milliseconds. It is absent if the latency of any node is unknown.
             */
            latency_ms?: number | null;
            /**
             * @description The rule that ranked this proposal below the selected one. It is absent for the selected proposal.
             *
             *     - `expected`: The proposal with the lower expected cost is preferred. This rule is applied first.
             *     - `id`: The proposal whose ID sorts first is preferred. This rule is applied last.
             *     - `lower_maximum`: The proposal whose most expensive path costs less is preferred.
             *     - `lower_latency`: The proposal whose slowest path is faster is preferred. An unknown latency ranks last.
             *     - `fewer_nodes`: The proposal with fewer nodes is preferred.
             *     - `prefer_local`: The proposal with fewer nodes on candidates that are not local is preferred.
             *     - `higher_effort`: The proposal whose root has a candidate with higher reasoning effort is preferred.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            lost_on?: "expected" | "id" | "lower_maximum" | "lower_latency" | "fewer_nodes" | "prefer_local" | "higher_effort";
            /** @description The cost of the proposal's most expensive path. */
            maximum: string;
        };
        /** @description Reasoning explains why an attempt's plan was selected and how its cost compared with the budget. */
        Reasoning: {
            /** @description The comparison of the plan's cost with the budget at the time when the plan was accepted. */
            arithmetic: components["schemas"]["Arithmetic"];
            /** @description The plan that was selected. */
            plan: components["schemas"]["Plan"];
            /** @description The ranking of all the proposals that were offered. */
            selection: components["schemas"]["Selection"];
            /** @description A sentence for a person to read that says why the plan was selected. */
            why: string;
        };
        /** @description Receipt records that a message was delivered. A receipt never changes. */
        Receipt: {
            /**
             * Format: date-time
             * @description The time when the delivery was recorded. For a reconciled receipt, that can be long after the claim's began_at, when sending was attempted.
             */
            at: string;
            /** @description The name of the principal who recorded the delivery, or delivery if the server sent the message itself. */
            by: string;
            /** @description The provider's ID for the message. */
            coordinate: string;
            /** @description Where the message was found. It is present only if the receipt came from a call to reconcile. */
            evidence?: string;
            /** @description The ID of the decision that approved the message. */
            id: string;
            /** @description A further ID that the provider gave the message, such as the one in a mail server's 250 reply. It is absent if the provider gave none. */
            provider_id?: string;
            /** @description Whether the claim was unknown before the delivery was recorded. */
            reconciled?: boolean;
        };
        /** @description ReconcileCallInput is the input of `replanner_reconcile_call`. */
        ReconcileCallInput: {
            /** @description What the provider charged for the call, which may be 0. */
            cost: string;
            /** @description Where the cost was found, such as a line of the provider's usage report. */
            evidence: string;
            /** @description The ID of the call. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
        };
        /** @description ReconcileInput is the input of `delivery_reconcile`. */
        ReconcileInput: {
            /** @description The provider's ID for the delivered message, in at most 500 characters. */
            coordinate: string;
            /** @description Where the message was found, in at most 4,096 characters. */
            evidence: string;
            /** @description The ID of the obligation whose claim is unknown. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
        };
        /** @description ReconcileLineageInput is the input of `replanner_reconcile`. */
        ReconcileLineageInput: {
            /** @description A one-line note that says where the real outcome was found. */
            evidence: string;
            /** @description The ID of the blocked lineage. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /**
             * @description How the node really ended.
             *
             *     - `success`: The node succeeded.
             *     - `execution_failed`: The node ran and failed.
             *     - `validation_failed`: The node's result did not pass validation.
             *     - `candidate_unavailable`: The node's candidate was not available to run it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable";
            /** @description What the node actually used, if that is known. Any cost above what was already counted for the node is added to the task's committed total. */
            usage?: components["schemas"]["Usage"];
        };
        /** @description Reconciliation records how a node with an unknown outcome really ended. */
        Reconciliation: {
            /**
             * Format: date-time
             * @description The time of the reconciliation.
             */
            at: string;
            /** @description The name of the principal who reconciled the lineage. */
            by: string;
            /** @description Where the real outcome was found. */
            evidence: string;
            /**
             * @description How the node really ended.
             *
             *     - `success`: The node succeeded.
             *     - `execution_failed`: The node ran and failed.
             *     - `validation_failed`: The node's result did not pass validation.
             *     - `candidate_unavailable`: The node's candidate was not available to run it.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable";
            /** @description What the node actually used, if that was given. */
            usage?: components["schemas"]["Usage"];
        };
        /** @description RedeemInput is the input of `approval_redeem`. */
        RedeemInput: {
            /** @description The action that the caller is about to perform. A proof of another action is refused and is not used up. */
            action?: string;
            /** @description The idempotency key that claims the proof. Generate it at random in the process that will act, and reuse it only to retry this call. */
            key: string;
            /** @description The proof, as resuming the request returned it. */
            proof: string;
            /** @description The rule set under which the action must have been approved. A proof from another rule set is refused and is not used up. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            ruleset?: string;
        };
        /** @description Redemption is an approved action that the caller may now perform once. Act on the content in this result, and never on arguments that the agent sent beside the proof. */
        Redemption: {
            /** @description The name of the action. */
            action: string;
            /** @description The approved arguments, including any edit. */
            content: unknown;
            /** @description The digest of the request when it was approved. */
            digest: string;
            /** @description The ID of the request that was approved. */
            id: string;
            /**
             * Format: int64
             * @description The number of different people who had to approve, or 0 if a rule allowed the action.
             */
            quorum: number;
            /**
             * Format: date-time
             * @description The time when the proof was first redeemed.
             */
            redeemed_at: string;
            /** @description Whether the proof had already been redeemed with this key, which makes this call a retry. */
            replayed: boolean;
            /** @description The name of the principal that asked for the action. */
            requester: string;
            /**
             * Format: int64
             * @description The revision of that rule set.
             */
            revision: number;
            /** @description The role that the signers needed, if one was required. */
            role?: string;
            /** @description The name of the rule set under which the action was released. */
            ruleset: string;
            /** @description The names of the people who approved. The list is empty if a rule allowed the action. */
            signers: string[];
        };
        /** @description Rejection explains why a proposal does not qualify. */
        Rejection: {
            /**
             * @description The codes of all the reasons that apply, in alphabetical order.
             *
             *     - `candidate_denied`: The policy denies one of the candidates.
             *     - `candidate_missing`: One of the candidates is not in the catalogue.
             *     - `candidate_stale`: A candidate's catalogue entry is not valid at the current time.
             *     - `candidate_unavailable`: The catalogue marks one of the candidates as unavailable.
             *     - `capability_mismatch`: A candidate lacks a required capability.
             *     - `context_mismatch`: A candidate's context window is unknown or too small.
             *     - `currency_mismatch`: The catalogue and the budget use different currencies.
             *     - `effort_mismatch`: A candidate's reasoning effort is below the required level.
             *     - `evidence_stale`: A node's estimate is not valid at the current time.
             *     - `independence_mismatch`: No validation node is known to differ from the root in both candidate and failure domain.
             *     - `invalid_proposal`: The nodes do not form a valid tree, their probabilities are wrong, or another proposal has the same ID.
             *     - `latency_mismatch`: The latency of the slowest path is unknown or too high.
             *     - `price_incomplete`: A node cannot be priced, because a price or a quantity is missing.
             *     - `privacy_mismatch`: A candidate is not in an allowed privacy class.
             *     - `retention_mismatch`: A candidate's data retention is unknown or too long.
             *     - `tool_mismatch`: A node uses a tool that is forbidden or that its candidate lacks, or no node uses a required tool.
             *     - `validation_mismatch`: No node performs one of the required checks.
             *
             *     Later releases may add values.
             */
            codes: ("candidate_denied" | "candidate_missing" | "candidate_stale" | "candidate_unavailable" | "capability_mismatch" | "context_mismatch" | "currency_mismatch" | "effort_mismatch" | "evidence_stale" | "independence_mismatch" | "invalid_proposal" | "latency_mismatch" | "price_incomplete" | "privacy_mismatch" | "retention_mismatch" | "tool_mismatch" | "validation_mismatch")[] | null;
            /** @description The ID of the proposal. */
            id: string;
            /** @description One example for each code, in the same order, for a person to read. */
            reasons: string[] | null;
        };
        /** @description ReplanInput is the input of `replanner_replan`. */
        ReplanInput: {
            /** @description References to your own records, which are stored with the attempt. */
            evidence?: string[] | null;
            /** @description The lineage's current head hash. The call fails with stale if the lineage has had another plan since. */
            head: string;
            /** @description The ID of the lineage. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description A one-line explanation for the person who is asked to approve the plan. */
            justification?: string;
            /** @description An idempotency key. Repeating the call with the same key and input does not replace the plan again, and the same key with different input fails with key_conflict. Keys never expire. */
            key?: string;
            /** @description The ID of the node that failed. It is required when the trigger refers to a reported failure. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            node?: string;
            /** @description The alternative plans to choose from. */
            proposals: components["schemas"]["Proposal"][] | null;
            /** @description The requirements that replace the lineage's current ones. The trigger scope_changed requires this field, even if it is an empty object, and no other trigger can change them. */
            requirements?: components["schemas"]["Requirements"];
            /**
             * Format: int64
             * @description The lineage's current scope revision, or a higher number if the trigger is scope_changed.
             */
            scope_revision: number;
            /** @description The new identifier for the task. The trigger scope_changed requires one that differs from the current identifier, and no other trigger can change it. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            task_fingerprint?: string;
            /**
             * @description Why the plan is being replaced. The call fails if the lineage's record does not support the trigger.
             *
             *     - `execution_failed`: The named node was reported as execution_failed.
             *     - `validation_failed`: The named node was reported as validation_failed.
             *     - `candidate_unavailable`: The named node was reported as candidate_unavailable, or the catalogue no longer offers one of the plan's candidates.
             *     - `stale_evidence`: A candidate, price, estimate or budget has changed or expired, or reported costs leave too little for the next node.
             *     - `policy_changed`: The policy has changed since the plan was accepted.
             *     - `scope_changed`: The task itself has changed. The replan needs a higher scope_revision, a different task_fingerprint and new requirements.
             *     - `permit_expired`: The permit for the next node expired without being used.
             *     - `authority_refused`: The plan's authority was rejected.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            trigger: "execution_failed" | "validation_failed" | "candidate_unavailable" | "stale_evidence" | "policy_changed" | "scope_changed" | "permit_expired" | "authority_refused";
        };
        /** @description ReportInput is the input of `replanner_report`. */
        ReportInput: {
            /** @description The ID of the lineage. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /**
             * Format: int64
             * @description How long the node took, in milliseconds.
             */
            latency_ms?: number | null;
            /** @description The ID of the dispatched node. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            node: string;
            /**
             * @description How the node ended.
             *
             *     - `success`: The node succeeded.
             *     - `execution_failed`: The node ran and failed.
             *     - `validation_failed`: The node's result did not pass validation.
             *     - `candidate_unavailable`: The node's candidate was not available to run it.
             *     - `outcome_unknown`: The host cannot tell how the node ended, so the node may have had its effect.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable" | "outcome_unknown";
            /** @description The ID of the permit with which the node was dispatched. It prevents a late retry from being applied to a node with the same ID in a later plan. The value is an ID in the form of a ULID of 26 characters. */
            permit?: string;
            /** @description What the node actually used. If that costs more than was reserved, the difference is added to the task's committed total. */
            usage?: components["schemas"]["Usage"];
        };
        /** @description Request is a question for a person, together with its current state. Lists omit its content, continuation and on_expired fields. */
        Request: {
            /** @description The name of the action that the request asks for. If it is present, the server wrote the title and chose the approvers. If it is absent, the title is the requester's own text. */
            action?: string;
            /** @description The requester's name for the branch of the run that waits for this request, if it gave one. */
            branch?: string;
            /** @description The name of the callback to which the resolution is posted, if there is one. */
            callback?: string;
            /** @description Who cancelled the request and why. It is present only in the state cancelled. */
            cancellation?: components["schemas"]["Cancellation"];
            /** @description The current content, including any edit by an approver. It is absent if the request has none, and in lists. */
            content?: unknown;
            /** @description The state that the requester stored in order to continue its work. It is absent if the request has none, and in lists. */
            continuation?: unknown;
            /**
             * Format: date-time
             * @description The time when the request was opened.
             */
            created_at: string;
            /** @description The person whom the current content is about, if the requester or the action named one. */
            data_subject?: string;
            /**
             * Format: date-time
             * @description The time when the request expires. It is set when the request becomes pending and never changes. A draft's request has no deadline.
             */
            deadline?: string;
            /** @description The vote that resolved the request. It is present only in the states approved, rejected and changes_requested, and is absent if a rule allowed the request. */
            decision?: components["schemas"]["Decision"];
            /** @description The value that a decision must name. It is a hexadecimal SHA-256 hash over the id, kind, requester, title, content, continuation, on_expired and callback. */
            digest: string;
            /** @description Whether the same person is prevented from deciding both this request and the previous request of the run. */
            distinct_from_previous?: boolean;
            /**
             * Format: date-time
             * @description The time that orders a draft's request in the queue in place of a deadline. It is the draft's auto_send_after, unless the timed approval has been stopped, or else its send_by. It is absent if the draft has neither.
             */
            due_at?: string;
            /** @description Whether an approver may replace the content. */
            editable?: boolean;
            /** @description The approver who wrote the current content. It is absent if the content was never edited. */
            edited_by?: string;
            /**
             * Format: date-time
             * @description The time when an admin erased the request. Its title is then empty, and it has no content, key, comments or reasons. It is absent until then.
             */
            erased_at?: string;
            /** @description The escalation steps that remain, in order. */
            escalate?: components["schemas"]["Escalation"][] | null;
            /** @description The ID of the expired request that this one took over from, if it is an escalation. */
            escalated_from?: string;
            /** @description The ID of the request that took over when this one expired, if it was escalated. */
            escalated_to?: string;
            /** @description The ID of the grant that allowed the request. If it is the request's own ID, its approvers gave that grant. */
            grant_id?: string;
            /** @description What the approvers can also allow in advance. It is present only for a tool call that a grantable rule certainly covers. */
            grantable?: components["schemas"]["Grantable"];
            /** @description Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field. */
            held?: boolean;
            /** @description The ID of the request. */
            id: string;
            /** @description The idempotency key with which the request was opened, if there was one. */
            key?: string;
            /**
             * @description The kind of request, which determines the verdicts it accepts.
             *
             *     - `approve`: The request can be approved or rejected.
             *     - `review`: The request can be approved, rejected or sent back for changes.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "approve" | "review";
            /** @description The principal for whom the request was made, who may not decide it. If a service opened the request, this is the principal whose draft or plan it is about. */
            on_behalf_of?: string;
            /** @description The value that the requester gets back if nobody decides in time. It is absent if the request has none, and in lists. */
            on_expired?: unknown;
            /**
             * @description What a service opened the request for. It is absent if a caller opened the request, and callers cannot set it.
             *
             *     - `draft`: The request asks for the review of a draft message. Its content is a DraftContent.
             *     - `challenge`: The request asks to let a plan spend more than its budget.
             *     - `privacy`: The request asks to let a plan use a privacy class that the policy lists in approve_privacy.
             *     - `tools`: The request asks to let a plan use a tool that the policy lists in approve_tools.
             *     - `side_effects`: The request asks to let a plan have the side effects that its nodes declare.
             *     - `top_up`: The replanner opened the request to raise the cap of a task or a budget's total. The request's content is a TopUpContent.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            origin?: "draft" | "challenge" | "privacy" | "tools" | "side_effects" | "top_up";
            /** @description The project and the machine that a tool call names, shortened for a list. They are the requester's own word. It is present only with the action tool:call. */
            place?: string;
            /**
             * @description The priority of the request. If it is absent, the request is queued as P2.
             *
             *     - `P0`: The request has the highest priority.
             *     - `P1`: The request has a high priority.
             *     - `P2`: The request has the normal priority.
             *     - `P3`: The request has the lowest priority.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            priority?: "P0" | "P1" | "P2" | "P3";
            /**
             * Format: int64
             * @description The number of different people who must approve. It is 0 if a rule allowed or denied the request.
             */
            quorum: number;
            /**
             * Format: date-time
             * @description The time when the request's proof was redeemed. It is absent until then.
             */
            redeemed_at?: string;
            /** @description The name of the principal that redeemed the request's proof. It is absent until then. */
            redeemed_by?: string;
            /**
             * Format: int64
             * @description The time after which people get one reminder, in milliseconds from when the request became pending. It is absent if no reminder was requested.
             */
            remind_after_ms?: number;
            /** @description The name of the principal or service that opened the request. */
            requester: string;
            /**
             * Format: date-time
             * @description The time when the request reached its final state. It is absent until then.
             */
            resolved_at?: string;
            /**
             * Format: date-time
             * @description The time at which the approval lapses unless the request has been resumed. It is present only if a grant or a rule with up_to allowed the request.
             */
            resume_by?: string;
            /**
             * Format: date-time
             * @description The time when the requester first resumed the request. It is absent until then.
             */
            resumed_at?: string;
            /** @description The role that a person must have to decide the request. If it is absent, any operator or admin may decide. */
            role?: string;
            /** @description The rule that allowed the action, denied it or asked for approval. It is present only with action. */
            rule?: components["schemas"]["Rule"];
            /** @description The name of the rule set that set the request's terms. It is absent if the requester was not bound to one. */
            ruleset?: string;
            /**
             * Format: int64
             * @description The revision of the rule set that most recently judged the request.
             */
            ruleset_revision?: number;
            /** @description The ID of the request's run. A request that was opened without a run has a run of its own, with the same ID. */
            run_id: string;
            /**
             * Format: date-time
             * @description The time when resuming the request first failed with stale, because the rules had changed. It is absent again if a later resume succeeds.
             */
            stale_at?: string;
            /**
             * @description The current state of the request.
             *
             *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
             *     - `pending`: The request is waiting for a person to decide it.
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
            /** @description The teams that the request belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
            /**
             * Format: int64
             * @description The time from when the request becomes pending until its deadline, in milliseconds. It is absent if a service opened the request.
             */
            timeout_ms?: number;
            /** @description The question that the person is asked. */
            title: string;
            /** @description Who ended the run of an approved request before it was resumed, and why. Such an approval releases nothing. */
            voided?: components["schemas"]["Cancellation"];
            /** @description The people whose approval an edit has voided, and who have not voted since. */
            voided_voters?: string[] | null;
            /** @description The verdicts that have been given on the current digest, oldest first. */
            votes: components["schemas"]["Vote"][];
            /** @description Reasons why the request may never be approved, or may no longer be wanted, based on the principals that exist now. It is present only while the request is unresolved. Among the lists, only the queue includes it. */
            warnings?: components["schemas"]["RequestWarning"][] | null;
        };
        /** @description RequestWarning is a reason why a request may never be approved, or may no longer be wanted. */
        RequestWarning: {
            /**
             * @description The stable name of the warning.
             *
             *     - `unheld_role`: No operator or admin has the role of the request, or of one of its escalation steps. For a team's request, only its members and the admins count.
             *     - `unreachable_quorum`: Fewer people may approve than the quorum requires.
             *     - `unknown_on_behalf_of`: No principal has the name in on_behalf_of, so the field keeps nobody from deciding.
             *     - `owner_revoked`: The principal who caused the request has been revoked.
             *     - `owner_expired`: The token of the principal who caused the request has expired.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            code: "unheld_role" | "unreachable_quorum" | "unknown_on_behalf_of" | "owner_revoked" | "owner_expired";
            /** @description The cause and what to do about it, for a person to read. */
            detail: string;
        };
        /** @description Requirements lists the conditions that a plan must meet, regardless of its cost. */
        Requirements: {
            /** @description The capabilities that every candidate in the plan must have. */
            capabilities?: string[] | null;
            /** @description The tools that no node may use. */
            forbidden_tools?: string[] | null;
            /** @description Whether the plan must have a validation node that differs from the root in both its candidate and its failure domain. */
            independent_validation?: boolean;
            /**
             * Format: int64
             * @description The highest total latency that the plan's slowest path may have, in milliseconds. A plan whose latency is unknown does not qualify.
             */
            max_latency_ms?: number | null;
            /**
             * Format: int64
             * @description The longest time for which a candidate's provider may keep data, in days. A candidate whose retention is unknown does not qualify.
             */
            max_retention_days?: number | null;
            /**
             * Format: int64
             * @description The smallest context window that a candidate in the plan may have, in tokens.
             */
            min_context_tokens?: number;
            /**
             * @description The lowest level of reasoning effort that a candidate in the plan may have.
             *
             *     - `none`: The candidate does no reasoning, which is the lowest level.
             *     - `minimal`: The effort is one level above none.
             *     - `low`: The effort is one level above minimal.
             *     - `medium`: The effort is one level above low.
             *     - `high`: The effort is one level above medium.
             *     - `xhigh`: The effort is one level above high.
             *     - `max`: The effort is at the highest level.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            min_effort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
            /** @description The allowed privacy classes. Every candidate in the plan must be in one of them. By default any class is allowed. */
            privacy?: string[] | null;
            /** @description The checks that the plan must perform. Each one must appear on at least one node. */
            required_checks?: string[] | null;
            /** @description The tools that the plan must use. Each one must appear on at least one node. */
            required_tools?: string[] | null;
        };
        /** @description Resolved is one page of the resolved requests. */
        Resolved: {
            /** @description The items on this page. */
            items: components["schemas"]["Request"][];
            /** @description The cursor for the next page. It is absent on the last page. */
            next?: string;
            /**
             * Format: date-time
             * @description The time of resolution of the last request that the call examined. It is absent if the call examined none.
             */
            reached?: string;
        };
        /** @description ResolvedInput is the input of `approval_resolved`. A request is listed only if it matches every filter that is set. */
        ResolvedInput: {
            /**
             * @description Lists only the requests of this category.
             *
             *     - `requests`: A caller opened the request directly.
             *     - `drafts`: The request asks for the review of a draft message.
             *     - `plans`: The request is a challenge or another gate of a plan, or asks to top up a budget.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            about?: "requests" | "drafts" | "plans";
            /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
            cursor?: string;
            /** @description Lists only the requests that this principal cancelled, or that have a vote that was given by or for this person. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            decider?: string;
            /**
             * Format: int64
             * @description The maximum number of items in the page. The default is 50.
             */
            limit?: number;
            /** @description Words to search for, ignoring case. They are looked for in the same places as in the queue, and also in the names and comments of the votes, and in the reason for a cancellation or a voiding. */
            search?: string;
            /**
             * Format: date-time
             * @description Lists only the requests that were resolved at or after this time.
             */
            since?: string;
            /**
             * @description Lists only the requests in this state.
             *
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state?: "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
            /**
             * Format: date-time
             * @description Lists only the requests that were resolved before this time. It must be later than since.
             */
            until?: string;
        };
        /** @description ResumeInput is the input of `approval_resume`. */
        ResumeInput: {
            /** @description The ID of the request to resume. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The idempotency key that claims the outcome. Generate it at random in the process that will act, and reuse it only to retry this call. */
            key: string;
        };
        /** @description Resumption is the outcome of a request, as returned to its requester. Act on the content in this result rather than on what you submitted, because an approver may have edited it. */
        Resumption: {
            /** @description The name of the action that the request asked for, if it asked for one. */
            action?: string;
            /** @description The requester's name for the branch of the run, if it gave one. */
            branch?: string;
            /** @description The run's checkpoint at the time when the request was first resumed. It is absent if the run had none. */
            checkpoint?: unknown;
            /** @description The approved content, including any edit. It is present only if the outcome is approved and the request has content. */
            content?: unknown;
            /** @description The continuation that the requester stored. It is present only if the outcome is approved and the request has one. */
            continuation?: unknown;
            /** @description The vote that resolved the request. It is absent if nobody decided, and when the outcome is cancelled. */
            decision?: components["schemas"]["Decision"];
            /** @description The digest of the request when it was resolved. */
            digest: string;
            /** @description The ID of the request to wait for next. It is present only if this request expired and was escalated. */
            escalated_to?: string;
            /** @description The ID of the request. */
            id: string;
            /** @description The on_expired value that the requester stored. It is present only if the request expired with no escalation left and its run can continue. */
            on_expired?: unknown;
            /**
             * @description The final state of the request. Act only if it is approved. An approved request has the outcome cancelled if its run ended before it was resumed, or has been cancelled since. It has the outcome expired if it was resumed at or after its resume_by time.
             *
             *     - `approved`: The request was approved.
             *     - `rejected`: A person rejected the request.
             *     - `changes_requested`: A person sent the review request back for changes.
             *     - `expired`: The request's deadline passed without a decision.
             *     - `cancelled`: The request was cancelled, or its run ended first.
             *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
             *     - `denied`: The requester's rule set denied the action, so nobody was asked.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome: "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
            /** @description A signed statement that this action was approved with this content, as a compact JWS. Give it to the service that performs the action. It is present only if the outcome is approved and the request asked for an action other than a tool call. */
            proof?: string;
            /**
             * Format: int64
             * @description The number of different people who had to approve. It is 0 if a rule allowed or denied the request.
             */
            quorum: number;
            /** @description Whether the request had already been resumed with this key, which makes this call a retry. */
            replayed: boolean;
            /**
             * Format: int64
             * @description The revision of the returned checkpoint, or 0 if there is none.
             */
            revision: number;
            /** @description The role that a person needed to decide the request, if one was required. */
            role?: string;
            /** @description The rule that allowed the action, denied it or asked for approval. It is present only with action. */
            rule?: components["schemas"]["Rule"];
            /** @description The ID of the request's run. */
            run_id: string;
            /** @description The names of the principals who approved. The list is empty unless the outcome is approved, and also if a rule allowed the request. */
            signers: string[];
        };
        /** @description Revocation is the result of `identity_revoke`. */
        Revocation: {
            /** @description The name of the budget that pays for the principal's metered model calls. If it is absent, the principal cannot make such calls. */
            budget?: string;
            /**
             * Format: int64
             * @description The percentage of each server-wide limit on open runs, sessions and drafts that the principal may use. If it is absent, the principal may use 100 percent.
             */
            capacity_percent?: number;
            /**
             * Format: date-time
             * @description The time when the principal was added.
             */
            created_at: string;
            /** @description The roles that the person may use for colleagues. It is present only in the list and in the result of whoami. */
            delegated_roles?: components["schemas"]["DelegatedRole"][] | null;
            /** @description The person's current or coming delegation, if there is one. */
            delegation?: components["schemas"]["Delegation"];
            /** @description The principal's e-mail address, if one is on record. */
            email?: string;
            /**
             * Format: date-time
             * @description The time at which the token expires, and with it the principal's logins and Slack clicks. It is absent if the token never expires.
             */
            expires_at?: string;
            /**
             * @description The kind of principal, which determines what it may do.
             *
             *     - `agent`: The principal is an untrusted program. It can open requests and file drafts, sees only its own records, and can never decide.
             *     - `host`: The principal is a trusted program. It can do what an agent can, and can also see every event except those of other teams, send messages and run plans. It can never decide.
             *     - `operator`: The principal is a person who can read every record except those of other teams, and can decide and cancel requests.
             *     - `admin`: The principal can do what an operator and a host can, and also manages principals, rule sets, catalogues, policies and budgets.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            kind: "agent" | "host" | "operator" | "admin";
            /** @description The date in UTC on which the principal last made a call or connected, such as 2030-01-31. It is present only in the list, and only if a use is on record. */
            last_used_on?: string;
            /** @description The people who count as one with this person because of delegations, or because the person signed in under their name before. It is present only in the list and in the result of whoami. */
            linked?: string[] | null;
            /** @description Whether an admin has allowed the person to delegate their roles. */
            may_delegate?: boolean;
            /** @description The unique name of the principal. */
            name: string;
            /**
             * Format: date-time
             * @description The time until which the previous token stays valid. It is present only during the overlap of a rotation.
             */
            old_token_expires_at?: string;
            /** @description The platforms on which the principal may file and send messages. If it is absent, every platform is allowed. */
            platforms?: string[] | null;
            /**
             * Format: int64
             * @description A number that rises whenever a field that an update can set changes. Pass it as if_revision, or 0 if it is absent.
             */
            revision?: number;
            /**
             * Format: date-time
             * @description The time when the principal was revoked. It is absent if the principal is not revoked.
             */
            revoked_at?: string;
            /** @description The roles for which the principal may decide requests. It is absent if the principal has none. */
            roles?: string[] | null;
            /** @description The time at which each role ends, for those roles that have an end. */
            roles_until?: {
                [key: string]: string;
            };
            /** @description The name of the rule set that decides who approves the principal's requests. If it is absent, the principal chooses its own approvers and cannot ask for actions. */
            ruleset?: string;
            /** @description The principal's Slack member ID, if one is on record. */
            slack_user?: string;
            /** @description The account with which the person uses single sign-on, if they are linked to one. */
            sso?: components["schemas"]["SSOAccount"];
            /** @description The principal's event subscriptions. It is absent if the principal has none. */
            subscriptions?: components["schemas"]["Subscription"][] | null;
            /** @description The teams that the principal is a member of. What it opens, files or spends belongs to them. It is absent if the principal has none. */
            teams?: string[] | null;
            /** @description Whether the server is still cancelling work or voiding votes. It continues by itself, even after a restart. Repeat the call to learn when it has finished. */
            unfinished?: boolean;
            /** @description The name of the admin who voided the votes of this revoked principal. It is absent if its votes stand. */
            votes_voided_by?: string;
            /** @description What an admin should act on, such as a token that expires soon. */
            warnings?: components["schemas"]["PrincipalWarning"][] | null;
        };
        /** @description RevokePrincipalInput is the input of `identity_revoke`. */
        RevokePrincipalInput: {
            /** @description Whether to also cancel the principal's unfinished runs and unresolved requests, and revoke its drafts that wait for a decision or for changes. Requests for a top-up are left for a person to decide. */
            cancel_open?: boolean;
            /** @description The name of the principal to revoke. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description Whether to also take the principal's votes off pending requests, cancel each run with an approval of theirs that has not been resumed, and revoke each message with their approval whose sending has not begun. Resumed approvals, their proofs, and the approvals of plans and top-ups stand. */
            void_votes?: boolean;
        };
        /** @description RotateProofKeyInput is the input of `approval_rotate_proof_key`. */
        RotateProofKeyInput: {
            /** @description Whether to withdraw the earlier keys immediately, so that no proof that has been issued so far can be redeemed. */
            void_earlier?: boolean;
        };
        /** @description RotateTokenInput is the input of `identity_rotate`. */
        RotateTokenInput: {
            /**
             * Format: date-time
             * @description The time at which the new token expires. By default it expires when the old one would have. If the old one has expired, either this or no_expiry is required.
             */
            expires_at?: string;
            /** @description The name of the principal whose token is replaced. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description Whether the new token never expires, even if the old one had an expiry. */
            no_expiry?: boolean;
            /**
             * Format: int64
             * @description How long the old token stays valid, in milliseconds, but never beyond the expiry of either token. By default it stops working immediately.
             */
            overlap_ms?: number;
        };
        /** @description Rule identifies the rule that allowed a request, denied it or asked for approval. */
        Rule: {
            /**
             * Format: int64
             * @description The line of the rule in the rules file. It is absent if no single rule applies, as when no rule matches and the defaults are used.
             */
            line?: number;
            /** @description The rule's reason, if it gives one. */
            reason?: string;
            /**
             * Format: int64
             * @description The revision that contains the rule. A later revision may have judged the request again, when it was edited or resumed.
             */
            revision?: number;
            /** @description The name of the rule set that contains the rule. */
            ruleset?: string;
            /** @description The rule with its conditions on one line, or an explanation if no single rule applies. */
            text: string;
        };
        /** @description RuleSet is one revision of a rules file that an admin has stored on the server. It defines the actions that its principals may ask for, and who must approve them. */
        RuleSet: {
            /** @description The actions that the file defines, sorted by name. It is absent in lists. */
            actions?: components["schemas"]["Action"][] | null;
            /** @description The name of the rule set. */
            name: string;
            /**
             * Format: int64
             * @description The number of the revision, counting from 1.
             */
            revision: number;
            /** @description The hexadecimal SHA-256 hash of source. */
            sha256: string;
            /** @description The text of the rules file. It is absent in lists, and in the result of storing the file. */
            source?: string;
            /**
             * Format: date-time
             * @description The time when this revision was stored.
             */
            updated_at: string;
            /** @description The name of the admin who stored this revision. */
            updated_by: string;
        };
        /** @description RuleSetUpdate is the result of `approval_put_ruleset`. After a dry run, it describes the revision that the call would have stored. */
        RuleSetUpdate: {
            /** @description The actions that the file defines, sorted by name. It is absent in lists. */
            actions?: components["schemas"]["Action"][] | null;
            /** @description Whether the text differs from that of the previous revision. */
            changed: boolean;
            /**
             * Format: int64
             * @description The number of recent requests that a dry run judged again.
             */
            checked?: number;
            /** @description The requests that a dry run judged differently, oldest first. */
            differences?: components["schemas"]["Difference"][] | null;
            /** @description The name of the rule set. */
            name: string;
            /**
             * Format: int64
             * @description The number of the revision, counting from 1.
             */
            revision: number;
            /** @description The hexadecimal SHA-256 hash of source. */
            sha256: string;
            /** @description The text of the rules file. It is absent in lists, and in the result of storing the file. */
            source?: string;
            /**
             * Format: date-time
             * @description The time when this revision was stored.
             */
            updated_at: string;
            /** @description The name of the admin who stored this revision. */
            updated_by: string;
            /** @description Parts of the file that are valid but probably unintended, such as a role that nobody has. They are for a person to read. */
            warnings?: string[] | null;
        };
        /** @description RuleTally counts the resolved requests for which one rule asked for approval. A request that was escalated counts once, when its last step is resolved. A request that was edited counts for the rule that asked before the edit. */
        RuleTally: {
            /**
             * Format: int64
             * @description The number that were approved without an edit.
             */
            approved: number;
            /**
             * Format: int64
             * @description The number of requests. It is the sum of the other counts.
             */
            asked: number;
            /**
             * Format: int64
             * @description The number that were approved after an edit.
             */
            edited: number;
            /**
             * Format: int64
             * @description The number that were rejected or sent back for changes.
             */
            refused: number;
            /** @description The rule with its conditions on one line. It is absent for the requests that no single rule asked about, such as those that the defaults cover. */
            rule?: string;
            /** @description The name of the rule set. */
            ruleset: string;
            /**
             * Format: int64
             * @description The number that expired or were cancelled.
             */
            undecided: number;
        };
        /** @description Run is one piece of an agent's work, together with the requests that it is waiting for. */
        Run: {
            /**
             * Format: date-time
             * @description The time of the last change before the run ended, from which its idle timeout counts. It is absent if an earlier release made that change.
             */
            active_at?: string;
            /** @description The run's open branches, in order. A branch is open while its request is queued, pending, or decided but not yet resumed. */
            branches: components["schemas"]["Branch"][];
            /** @description The most recently saved checkpoint. It is absent if the run has none, and in lists. */
            checkpoint?: unknown;
            /**
             * Format: date-time
             * @description The time when the run was started.
             */
            created_at: string;
            /** @description The person whom the run is about, if its owner named one. */
            data_subject?: string;
            /**
             * Format: date-time
             * @description The time when the run reached its final state. It is absent until then.
             */
            ended_at?: string;
            /**
             * Format: date-time
             * @description The time when an admin erased the run. It then has no checkpoint, key, session or reason. It is absent until then.
             */
            erased_at?: string;
            /** @description The ID of the run. */
            id: string;
            /**
             * Format: int64
             * @description The run's idle timeout in milliseconds. For an unfinished run that has none of its own, it is the server's default. It is absent if there is no timeout.
             */
            idle_timeout_ms?: number;
            /** @description The idempotency key with which the run was started, if there was one. */
            key?: string;
            /** @description The name of the principal who started the run. */
            owner: string;
            /**
             * @description How the run presents the requests of parallel branches.
             *
             *     - `one`: Requests become pending one at a time, in order. A decided request keeps its turn until it is resumed.
             *     - `all`: Every request becomes pending as soon as it is opened.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            present: "one" | "all";
            /** @description Why the run ended, if a reason was given. */
            reason?: string;
            /**
             * Format: int64
             * @description The revision of the checkpoint, or 0 if the run has none.
             */
            revision: number;
            /** @description The owner's name for the conversation that the run belongs to, if it gave one. */
            session?: string;
            /**
             * @description The current state of the run.
             *
             *     - `running`: The run is in progress and none of its requests is pending.
             *     - `awaiting_human`: At least one of the run's requests is pending.
             *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
             *     - `completed`: The run finished normally.
             *     - `failed`: The run's owner ended it as failed.
             *     - `expired`: The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
             *     - `cancelled`: The run or one of its requests was cancelled.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            state: "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "expired" | "cancelled";
            /** @description The teams that the run belongs to, which never change. It is absent if it belongs to none. */
            teams?: string[] | null;
        };
        /** @description SSOAccount is a person's account at the single sign-on provider. The issuer and the subject together identify it. */
        SSOAccount: {
            /**
             * Format: date-time
             * @description The time at which the person's Slack clicks, grants and delegation lapse unless they sign in again. It is absent if they have not signed in since the link was made, or were in no mapped group when they last did.
             */
            access_until?: string;
            /** @description The person's groups at their last sign-in, as far as the configuration maps them. */
            groups?: string[] | null;
            /** @description The URL that identifies the provider. */
            issuer: string;
            /** @description The provider's identifier of the person. */
            subject: string;
        };
        /** @description SelectInput is the input of `replanner_select`. */
        SelectInput: {
            /** @description The name of the catalogue that prices the proposals. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            catalogue: string;
            /** @description The name of the policy to apply. By default no policy applies. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            policy?: string;
            /** @description The alternative plans to choose from. */
            proposals: components["schemas"]["Proposal"][] | null;
            /** @description The conditions that a proposal must meet in order to qualify. */
            requirements?: components["schemas"]["Requirements"];
        };
        /** @description Selection is the result of choosing among proposals. */
        Selection: {
            /** @description The currency of the costs. */
            currency: string;
            /** @description The proposals that qualify, best first. */
            ranked: components["schemas"]["Ranked"][];
            /** @description The proposals that do not qualify, sorted by ID. */
            rejected: components["schemas"]["Rejection"][];
            /** @description The ID of the selected proposal. It is absent if no proposal qualifies. */
            selected?: string;
        };
        /** @description SendAgainInput is the input of `delivery_send_again`. */
        SendAgainInput: {
            /** @description Whether to send the message even though the obligation has repeated_by, which would otherwise fail with wrong_state. */
            allow_repeat?: boolean;
            /** @description A comment to store with the new decision. */
            comment?: string;
            /** @description The ID of the obligation whose message was not sent, or was abandoned. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
        };
        /** @description SignalInput is the input of `delivery_signal`. */
        SignalInput: {
            /** @description The name of the person or organization that the item came from, in at most 200 characters. */
            counterparty: string;
            /** @description The person whom the item is about, in at most 200 characters. An erasure or a legal hold can find the signal by this value, ignoring case and spacing. */
            data_subject?: string;
            /** @description Where the item came from. */
            destination: components["schemas"]["Destination"];
            /**
             * @description Which side owes the next message. The default is we_owe_them.
             *
             *     - `we_owe_them`: The counterparty is waiting for a message from you.
             *     - `they_owe_us`: You are waiting for a message from the counterparty.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            direction?: "we_owe_them" | "they_owe_us";
            /**
             * Format: date-time
             * @description The time by which a reply is due. The server stores this time but does not act on it.
             */
            due_at?: string;
            /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
            key?: string;
            /**
             * Format: date-time
             * @description The time when the item was received. The default is the current time.
             */
            received_at?: string;
            /** @description A one-line summary of the item, in at most 500 characters. */
            summary: string;
        };
        /** @description SignalLatency gives the time from one signal to each stage of its reply. If several drafts are linked to the signal, the first to reach a stage counts. */
        SignalLatency: {
            /** @description The ID of the signal. */
            id: string;
            /**
             * Format: date-time
             * @description The time when the inbound item was received.
             */
            received_at: string;
            /**
             * Format: int64
             * @description The time from received_at until a draft was approved or rejected, in milliseconds. It is absent until that happens.
             */
            to_decision_ms?: number | null;
            /**
             * Format: int64
             * @description The time from received_at until a reply was delivered, in milliseconds. It is absent until that happens.
             */
            to_delivery_ms?: number | null;
            /**
             * Format: int64
             * @description The time from received_at until a draft was filed, in milliseconds. It is absent until that happens.
             */
            to_draft_ms?: number | null;
        };
        /** @description Spend reports what was spent under a budget in one period. A call belongs to the day on which it began. Each breakdown except by_day starts with the item that used the most. */
        Spend: {
            /** @description The part of spent by which calls cost more than their deposits. */
            above_deposit: string;
            /** @description The name of the budget. */
            budget: string;
            /** @description The spending on each day of the month that contains the period, oldest first. A day without spending is omitted. */
            by_day: components["schemas"]["DaySpend"][];
            /** @description The spending on each candidate in the period. */
            by_model: components["schemas"]["ModelSpend"][];
            /** @description The spending of each principal in the period. */
            by_principal: components["schemas"]["PrincipalSpend"][];
            /** @description The spending of each task in the period. */
            by_task: components["schemas"]["TaskSpend"][];
            /**
             * Format: int64
             * @description The number of metered calls, not counting those that the provider refused or never received.
             */
            calls: number;
            /** @description The currency of the amounts. */
            currency: string;
            /** @description The ID that an admin must confirm, if a restore has put the budget on hold. */
            hold_id?: string;
            /** @description The deposits of the calls that have not ended. */
            in_flight: string;
            /** @description The month or day that is reported, such as 2026-12 or 2026-12-31. */
            period: string;
            /** @description Whether a person refused to raise the total for this period. */
            refused?: boolean;
            /** @description The total minus spent, in_flight and unknown, or 0 if that is negative. What other teams have used is also subtracted, although the other figures leave it out. It is present whenever total is. */
            remaining?: string;
            /** @description The IDs of the requests for a top-up that are waiting for a decision now. */
            requests: string[];
            /** @description The cost of the calls that were settled or reconciled, plus what lineages reserved. */
            spent: string;
            /**
             * Format: int64
             * @description The number of tasks that spent something in the period, which can be more than by_task lists.
             */
            tasks: number;
            /** @description The budget's current total plus the top-ups that were granted for this period. It is absent if the budget has no total for a period of this length. */
            total?: string;
            /** @description The deposits of the calls whose usage never arrived. They count towards the caps until they are reconciled. */
            unknown: string;
        };
        /** @description SpendInput is the input of `replanner_spend`. */
        SpendInput: {
            /**
             * Format: int64
             * @description The maximum number of items in by_task. The default is 50.
             */
            limit?: number;
            /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description The month or day to report. The default is the current period of the budget's total, or the current month if it has no total. The value is a month such as 2026-12, or a day such as 2026-12-31. */
            period?: string;
        };
        /** @description Spread summarizes a set of durations. Percentiles use the nearest-rank method, and every field is 0 if the set is empty. */
        Spread: {
            /**
             * Format: int64
             * @description The number of durations that were measured.
             */
            count: number;
            /**
             * Format: int64
             * @description The longest duration, in milliseconds.
             */
            max_ms: number;
            /**
             * Format: int64
             * @description The median duration, in milliseconds.
             */
            p50_ms: number;
            /**
             * Format: int64
             * @description The 95th percentile of the durations, in milliseconds.
             */
            p95_ms: number;
        };
        /** @description StartInput is the input of `replanner_start`. */
        StartInput: {
            /** @description The name of the budget that limits the task's spending. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            budget: string;
            /** @description The name of the catalogue that prices the proposals. It is required unless the budget names a catalogue, in which case it cannot name a different one. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            catalogue?: string;
            /** @description The person whom the task is about, so that an admin can erase the lineage by that name. The budget's accounts then list the lineage's id in place of its task fingerprint. The value is not blank. */
            data_subject?: string;
            /** @description References to your own records, which are stored with the attempt. */
            evidence?: string[] | null;
            /** @description A one-line explanation for the person who is asked to approve the plan. */
            justification?: string;
            /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
            key?: string;
            /**
             * Format: int64
             * @description The maximum number of plans in the lineage, including the first. The default is 8.
             */
            max_attempts?: number;
            /**
             * Format: int64
             * @description The maximum number of times that the plan can be replaced. The default is 4.
             */
            max_replans?: number | null;
            /** @description The name of the policy to apply. If the budget names a policy, that policy applies and this field cannot name a different one. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            policy?: string;
            /** @description The alternative plans to choose from. */
            proposals: components["schemas"]["Proposal"][] | null;
            /** @description The conditions that every plan of the lineage must meet. */
            requirements?: components["schemas"]["Requirements"];
            /**
             * Format: int64
             * @description The host's version number for the scope of the task. A replan for scope_changed must increase it.
             */
            scope_revision: number;
            /** @description The host's identifier for the task. Lineages with the same budget and task fingerprint share one committed total. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            task_fingerprint: string;
        };
        /** @description StartRunInput is the input of `approval_start_run`. */
        StartRunInput: {
            /** @description The person whom the run is about, such as an address or a customer number, by which an admin can erase the run with its checkpoint and all of its requests. The value is not blank. */
            data_subject?: string;
            /**
             * Format: int64
             * @description How long the run may stay unchanged with no pending request, in milliseconds. It then ends as expired, which voids any approval that has not been resumed. The default is the server's --run-idle-timeout, which is off unless an admin sets it.
             */
            idle_timeout_ms?: number;
            /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
            key?: string;
            /**
             * @description How the run presents the requests of parallel branches. The default is one.
             *
             *     - `one`: Requests become pending one at a time, in order. A decided request keeps its turn until it is resumed.
             *     - `all`: Every request becomes pending as soon as it is opened.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            present?: "one" | "all";
            /** @description The caller's name for the conversation that the run belongs to. */
            session?: string;
        };
        /** @description Step records one dispatch of a node, with its reservation and its reported result. */
        Step: {
            /** @description The cost of the reported usage. It is absent if no usage was reported. */
            actual?: string;
            /**
             * Format: date-time
             * @description The time of the dispatch.
             */
            at: string;
            /** @description The name of the principal who dispatched the node. */
            by: string;
            /** @description The ID of the candidate that runs the node. */
            candidate: string;
            /**
             * Format: int64
             * @description The latency that was reported, in milliseconds, if any.
             */
            latency_ms?: number | null;
            /** @description The ID of the node that was dispatched. */
            node: string;
            /**
             * @description How the node ended. It is absent until the outcome is reported.
             *
             *     - `success`: The node succeeded.
             *     - `execution_failed`: The node ran and failed.
             *     - `validation_failed`: The node's result did not pass validation.
             *     - `candidate_unavailable`: The node's candidate was not available to run it.
             *     - `outcome_unknown`: The host cannot tell how the node ended, so the node may have had its effect.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            outcome?: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable" | "outcome_unknown";
            /** @description The ID of the permit that the dispatch used. */
            permit: string;
            /** @description The amount that was reserved for the node. */
            reserved: string;
            /** @description The usage that was reported, if any. */
            usage?: components["schemas"]["Usage"];
        };
        /** @description SubscribeInput is the input of `identity_subscribe`. */
        SubscribeInput: {
            /** @description The events to receive, as a full NATS subject or in a short form such as approval.expired. The default is every event that the caller may see. */
            filter?: string;
            /** @description A name for the subscription that is unique among the caller's subscriptions. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
        };
        /** @description Subscription is a durable pull consumer on the JetStream stream `COUNTERSIGN_EVENTS`, which starts at the oldest event. A NATS connection can use a subscription only if it connected after the subscription was created. */
        Subscription: {
            /** @description The name of the consumer in JetStream. */
            consumer: string;
            /** @description The NATS subject filter that selects the consumer's events. */
            filter: string;
            /** @description The name of the subscription, which is unique among the principal's subscriptions. */
            name: string;
            /** @description The name of the JetStream stream that the consumer reads. */
            stream: string;
        };
        /** @description TaskSpend is the spending of one task in a period. */
        TaskSpend: {
            /** @description The part of spent by which calls cost more than their deposits. */
            above_deposit: string;
            /**
             * Format: int64
             * @description The number of metered calls, not counting those that the provider refused or never received.
             */
            calls: number;
            /** @description The budget's amount plus the top-ups that were granted for the task. It bounds the task across all periods, and is absent for a task that made no metered call. */
            cap?: string;
            /** @description The deposits of the calls that have not ended. */
            in_flight: string;
            /** @description The name of the principal that the task belongs to. */
            principal: string;
            /** @description Whether a person refused to raise the task's cap. */
            refused?: boolean;
            /** @description The cost of the calls that were settled or reconciled, plus what lineages reserved. */
            spent: string;
            /** @description The name of the task, which its principal chose. For a lineage it is the task fingerprint. */
            task: string;
            /** @description The deposits of the calls whose usage never arrived. They count towards the caps until they are reconciled. */
            unknown: string;
        };
        /** @description Tier gives the prices that replace a candidate's own for some metered calls. A unit that the tier omits keeps the price that it would otherwise have. */
        Tier: {
            /**
             * Format: int64
             * @description The tier applies to the whole of a call that has more input tokens than this, counting cached ones. The default is 0, which covers every call.
             */
            above_input_tokens?: number;
            /** @description The service tier to which the prices apply, such as priority or flex. By default they apply to ordinary calls. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
            mode?: string;
            /** @description The prices of the tier. */
            prices: components["schemas"]["Prices"];
        };
        /** @description TokenInput is the input of `delivery_begin` and `delivery_cancel_claim`. */
        TokenInput: {
            /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
            id: string;
            /** @description The token that was returned with the claim. */
            token: string;
        };
        /** @description Total bounds what all tasks under a budget may spend in one period without a person's approval. */
        Total: {
            /** @description The amount for each period, in the budget's currency. */
            amount: string;
            /**
             * @description The length of the period.
             *
             *     - `day`: The total starts again at midnight in UTC.
             *     - `month`: The total starts again with each calendar month in UTC.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            per: "day" | "month";
        };
        /** @description UpdatePrincipalInput is the input of `identity_update`. A field that is nil or omitted keeps its value, and an empty list or string clears the field. */
        UpdatePrincipalInput: {
            /** @description The existing budget that pays for the principal's metered model calls. An empty string removes the binding. The value is the name of a budget. */
            budget?: string | null;
            /**
             * Format: int64
             * @description The new percentage of each server-wide limit on open runs, sessions and drafts that the principal may use.
             */
            capacity_percent?: number | null;
            /** @description The new e-mail address. An empty string removes the address. The value is an e-mail address. */
            email?: string | null;
            /**
             * Format: int64
             * @description The revision of the principal from which the update was made. If the principal has another revision and the update would change it, the call fails with stale.
             */
            if_revision?: number | null;
            /** @description Whether the person may delegate their roles to a colleague. False also ends their delegation. */
            may_delegate?: boolean | null;
            /** @description The name of the principal to update. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
            name: string;
            /** @description Roles of the principal whose end is removed. */
            permanent_roles?: string[] | null;
            /** @description The platforms that replace the principal's current platforms. An empty list allows every platform. */
            platforms?: string[] | null;
            /** @description The roles that replace the principal's current roles. An empty list removes them all. */
            roles?: string[] | null;
            /** @description Roles to give for a limited time, each with the time at which it ends. They need not be in roles. Any other role that the principal keeps also keeps its end. */
            roles_until?: {
                [key: string]: string;
            };
            /** @description The existing rule set to bind the principal to. An empty string removes the binding. The value is the name of a rule set. */
            ruleset?: string | null;
            /** @description The new Slack member ID. An empty string removes the ID. The value is a Slack member ID, such as U012AB3CD. */
            slack_user?: string | null;
            /** @description The teams that replace the principal's current teams. An empty list removes them all. Its existing records keep their teams. */
            teams?: string[] | null;
        };
        /** @description Upload is a stored file that its uploader can attach to drafts. An upload never changes. */
        Upload: {
            /** @description The ID of the upload. Uploading the same bytes again gives the same ID. */
            id: string;
            /** @description The hexadecimal SHA-256 hash of the file's bytes. */
            sha256: string;
            /**
             * Format: int64
             * @description The size of the file, in bytes.
             */
            size: number;
        };
        /** @description UploadPartInput is the input of `delivery_upload_part`. */
        UploadPartInput: {
            /** @description The ID in the answer for the previous part. Omit it for the first part. The value is an ID in the form of a ULID of 26 characters. */
            after?: string;
            /** @description The bytes of the part, in base64. Each part has 512 KiB, except that the last may have fewer. */
            data: string;
        };
        /** @description Usage lists the quantities that a node uses, as decimal strings. A quantity that is omitted or empty is unknown rather than zero. */
        Usage: {
            /** @description The number of input tokens that are written to the provider's cache for an hour. */
            cache_write_1h_token?: string;
            /** @description The number of input tokens that are written to the provider's cache for its default time. */
            cache_write_token?: string;
            /** @description The number of input tokens that are read from the provider's cache. */
            cached_input_token?: string;
            /** @description The number of input tokens, not counting those that are read from the cache or written to it. */
            input_token?: string;
            /** @description The number of minutes, for a candidate that is priced by the minute. */
            minute?: string;
            /** @description The number of output tokens. */
            output_token?: string;
            /** @description The number of requests made to the provider. */
            request?: string;
            /** @description The number of seconds, for a candidate that is priced by the second. */
            second?: string;
            /** @description The number of tool calls. */
            tool_call?: string;
        };
        /** @description Version is one version of a request's content. */
        Version: {
            /**
             * Format: date-time
             * @description The time when this version was written.
             */
            at: string;
            /** @description The name of the requester or approver who wrote this version. */
            by: string;
            /** @description The comment that the approver gave with this edit. It is present only if the edit did not also count as their vote. */
            comment?: string;
            /** @description The content of this version. It is absent if the request had no content. */
            content?: unknown;
            /** @description The digest that the request had with this content. */
            digest: string;
            /** @description The title that the request had with this content. It is present only for an action or a top-up, whose title follows its content. */
            title?: string;
        };
        /** @description VoidedVote is a vote that was taken off a request before the request was resolved. */
        VoidedVote: {
            /**
             * Format: date-time
             * @description The time when the verdict was recorded.
             */
            at: string;
            /** @description The name of the principal who gave the verdict, or auto-ttl for the timed approval of a draft. */
            by: string;
            /**
             * @description Why the vote no longer counts.
             *
             *     - `edit`: An approver replaced the content that the vote was for.
             *     - `admin`: An admin voided the votes of a revoked person.
             *     - `voter`: The voter gave another verdict.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            cause: "edit" | "admin" | "voter";
            /** @description The person's comment, if they gave one. */
            comment?: string;
            /** @description The digest that the vote was for. */
            digest: string;
            /** @description The name of the colleague whose role the person used under a delegation. It is absent if the person voted in their own right. */
            for?: string;
            /** @description The terms of the grant that the person agreed to with this approval, if any. */
            grant?: components["schemas"]["GrantTerms"];
            /** @description The nonce that came with the verdict, or one that the server generated. */
            nonce: string;
            /** @description The role that the request required, and that the person held when they voted. It is absent if no role was required, and in votes that were stored without it. */
            role?: string;
            /**
             * @description The verdict that was given.
             *
             *     - `approve`: The person approves the request.
             *     - `reject`: The person rejects the request.
             *     - `request_changes`: The person sends the request back for changes. Only a review accepts this verdict.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verdict: "approve" | "reject" | "request_changes";
            /**
             * Format: date-time
             * @description The time when the vote was voided.
             */
            voided_at: string;
            /** @description The name of the person whose action voided the vote. */
            voided_by: string;
        };
        /** @description Vote is one person's verdict on a request. */
        Vote: {
            /**
             * Format: date-time
             * @description The time when the verdict was recorded.
             */
            at: string;
            /** @description The name of the principal who gave the verdict, or auto-ttl for the timed approval of a draft. */
            by: string;
            /** @description The person's comment, if they gave one. */
            comment?: string;
            /** @description The name of the colleague whose role the person used under a delegation. It is absent if the person voted in their own right. */
            for?: string;
            /** @description The terms of the grant that the person agreed to with this approval, if any. */
            grant?: components["schemas"]["GrantTerms"];
            /** @description The nonce that came with the verdict, or one that the server generated. */
            nonce: string;
            /** @description The role that the request required, and that the person held when they voted. It is absent if no role was required, and in votes that were stored without it. */
            role?: string;
            /**
             * @description The verdict that was given.
             *
             *     - `approve`: The person approves the request.
             *     - `reject`: The person rejects the request.
             *     - `request_changes`: The person sends the request back for changes. Only a review accepts this verdict.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            verdict: "approve" | "reject" | "request_changes";
        };
        /** @description WaitingTimes describes how long some requests have waited. Its percentiles use the nearest rank, and its times are 0 if there are no requests. */
        WaitingTimes: {
            /**
             * Format: int64
             * @description The number of requests.
             */
            count: number;
            /**
             * Format: int64
             * @description The longest of the times, in milliseconds.
             */
            longest_ms: number;
            /**
             * Format: int64
             * @description The median of the times, in milliseconds.
             */
            median_ms: number;
            /**
             * Format: int64
             * @description The 90th percentile of the times, in milliseconds.
             */
            p90_ms: number;
        };
        /** @description Warning is something that the approver of a draft should know. Only the server writes warnings. */
        Warning: {
            /**
             * @description The stable name of the warning.
             *
             *     - `baseline_override_signed_contract`: The counterparty has a contract, and the draft was filed with force_despite_signed_contract.
             *     - `baseline_check_unavailable`: The CRM could not be checked, so the counterparty may have a contract.
             *     - `destination_of_other_counterparty`: The destination is on record as belonging to a different counterparty.
             *     - `unknown_delivery`: An earlier message on this channel may have been sent, so this draft may repeat it.
             *     - `approved_unsent`: An approved message on this channel had not been sent yet when this draft was filed.
             *     - `repeats_sent`: The same text was sent on this channel in the last seven days. Unlike the other warnings, it does not stop a timed approval.
             *     - `repeats_rejected`: A person rejected, sent back or edited the same text on this channel, and that no person has approved it there since.
             *     - `repeats_approved`: Another message with the same text on this channel is approved, and is not known to have been sent. It appears just in late_warnings.
             *     - `replaced_other_thread`: This draft took the slot of a draft for another thread, which will therefore not be sent.
             *     - `copy_of_edit`: This draft is a copy of a message that an approver had edited, so its text is not the filer's own.
             *     - `send_by_passed`: This draft is a copy of a message whose send_by time has passed.
             *
             *     Later releases may add values.
             * @enum {string}
             */
            code: "baseline_override_signed_contract" | "baseline_check_unavailable" | "destination_of_other_counterparty" | "unknown_delivery" | "approved_unsent" | "repeats_sent" | "repeats_rejected" | "repeats_approved" | "replaced_other_thread" | "copy_of_edit" | "send_by_passed";
            /** @description A description of the warning for a person to read. */
            detail: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    jwks: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProofKeys"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    healthz: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The check passed. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    readyz: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The check passed. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_list: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description Lists only the requests that were opened with this idempotency key. */
                key?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Lists only the request that this idempotency key of the caller's names, even if it has been erased. The call fails with gone if that request has been retired. No other filter can be set. */
                own_key?: string;
                /** @description Lists only the requests that this principal opened, or that a service opened for it. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                owner?: string;
                /** @description Lists only the requests that require this role. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                role?: string;
                /** @description Lists only the requests of this run. The value is an ID in the form of a ULID of 26 characters. */
                run_id?: string;
                /**
                 * @description Lists only the requests in this state.
                 *
                 *     - `queued`: The request is waiting for its turn in a run. It has no deadline yet and cannot be decided.
                 *     - `pending`: The request is waiting for a person to decide it.
                 *     - `approved`: The request was approved.
                 *     - `rejected`: A person rejected the request.
                 *     - `changes_requested`: A person sent the review request back for changes.
                 *     - `expired`: The request's deadline passed without a decision.
                 *     - `cancelled`: The request was cancelled, or its run ended first.
                 *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
                 *     - `denied`: The requester's rule set denied the action, so nobody was asked.
                 *
                 *     Later releases may add values.
                 */
                state?: "queued" | "pending" | "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageRequest"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_open: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The name of an action in the caller's rule set, or tool:call for a gate's tool call. The content is then the action's arguments or the tool call, as an object, and the server sets the title, role, quorum, timeout and escalation. The caller may give a higher quorum or a shorter timeout, and may give neither a title, a role, escalation steps nor a callback. */
                    action?: string;
                    /** @description The caller's name for the branch of the run that waits for this request. */
                    branch?: string;
                    /** @description The name of a callback in the server's configuration, to which the resolution is posted. The callback's configuration can set the role and a minimum quorum. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    callback?: string;
                    /** @description The action or data to approve, as any JSON value of up to 256 KiB. Resuming the request returns it if the request was approved. */
                    content?: unknown;
                    /** @description The state that the requester needs to continue its work, as any JSON value of up to 128 KiB. Resuming the request returns it if the request was approved. */
                    continuation?: unknown;
                    /** @description The person whom the content is about, such as an address or a customer number, by which an admin can erase the request. If the action names an argument as its data_subject, the value of that argument takes its place. The value is not blank. */
                    data_subject?: string;
                    /** @description Whether to prevent the same person from deciding both this request and the previous request of the run. */
                    distinct_from_previous?: boolean;
                    /** @description Whether an approver may replace the content when approving. */
                    editable?: boolean;
                    /** @description The escalation steps, in order. Each time a deadline passes, the next step opens a new request for its role. */
                    escalate?: components["schemas"]["Escalation"][] | null;
                    /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
                    key?: string;
                    /**
                     * @description The kind of request, which determines the verdicts it accepts. The default is approve.
                     *
                     *     - `approve`: The request can be approved or rejected.
                     *     - `review`: The request can be approved, rejected or sent back for changes.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    kind?: "approve" | "review";
                    /** @description The name of a principal for whom the request is made. Like the requester, that principal may not decide it. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    on_behalf_of?: string;
                    /** @description What the requester should do if nobody decides in time, as any JSON value of up to 128 KiB. Resuming returns it if the request expired with no escalation left. Without it, such an expiry ends the run. */
                    on_expired?: unknown;
                    /**
                     * @description The priority, which orders the request in the queue. The default is P2.
                     *
                     *     - `P0`: The request has the highest priority.
                     *     - `P1`: The request has a high priority.
                     *     - `P2`: The request has the normal priority.
                     *     - `P3`: The request has the lowest priority.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    priority?: "P0" | "P1" | "P2" | "P3";
                    /**
                     * Format: int64
                     * @description The number of different people who must approve. The default is 1.
                     */
                    quorum?: number;
                    /**
                     * Format: int64
                     * @description The time after which people get one reminder if the request is still pending, in milliseconds from when it became pending. By default there is no reminder.
                     */
                    remind_after_ms?: number;
                    /** @description The role that a person must have to decide the request. By default any operator or admin may decide it. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    role?: string;
                    /** @description The ID of one of the caller's runs, to which the request is added. By default the request gets a run of its own. The value is an ID in the form of a ULID of 26 characters. */
                    run_id?: string;
                    /**
                     * Format: int64
                     * @description The time from when the request becomes pending until its deadline, in milliseconds. The default is 24 hours.
                     */
                    timeout_ms?: number;
                    /** @description The question that the person is asked. It is required unless action is given. The value is not blank. */
                    title?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Request"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_get: {
        parameters: {
            query?: {
                /** @description The longest time to wait for the record to settle, in milliseconds. When the time has passed, the call returns the record as it is. By default the call does not wait. */
                wait_ms?: number;
            };
            header?: never;
            path: {
                /** @description The ID of the record to read. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Request"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_cancel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the request or run to cancel. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The IDs of the requests that the caller expects to be cancelled or voided. The call fails with stale if it would cancel or void any other. By default it ends all of the run's requests. */
                    only_ending?: string[] | null;
                    /** @description The reason for the cancellation, which is stored with it. */
                    reason?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Request"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_decide: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the request to decide. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description A comment to record with the verdict, such as the reason for a rejection. */
                    comment?: string;
                    /** @description The digest of the request as the person saw it, before any edit in this call. The call fails with stale if it is not the request's current digest. */
                    digest: string;
                    /** @description The content to approve in place of the current content, as any JSON value of up to 256 KiB. It requires the verdict approve and an editable request. A change gives the request a new digest and discards earlier votes. */
                    edited_content?: unknown;
                    /** @description The terms on which to allow the request's grantable pattern from now on, in addition to approving the request. The grant is given only if every approver asks for it, and has the narrowest of their terms. */
                    grant?: components["schemas"]["GrantTerms"];
                    /** @description A value of the caller's choice to record with the verdict. The default is a random value. */
                    nonce?: string;
                    /**
                     * @description The caller's verdict.
                     *
                     *     - `approve`: The person approves the request.
                     *     - `reject`: The person rejects the request.
                     *     - `request_changes`: The person sends the request back for changes. Only a review accepts this verdict.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    verdict: "approve" | "reject" | "request_changes";
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Request"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_history: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["History"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_resume: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the request to resume. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The idempotency key that claims the outcome. Generate it at random in the process that will act, and reuse it only to retry this call. */
                    key: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Resumption"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_list_budgets: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageBudget"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_get_budget: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Budget"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_put_budget: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The amount that each task may spend without a person's approval. Omit it when you give a reference workload, and the server calculates it. */
                    amount?: string;
                    /** @description The candidate that prices the reference workload. The budget's amount is the cost of the given usage on this candidate when the budget is set, and the budget expires no later than the candidate's valid_until. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                    candidate?: string;
                    /** @description The name of the catalogue that lineages under this budget must use. It is required for a reference workload and for metered calls. If it is omitted, each lineage names its own. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    catalogue?: string;
                    /** @description The currency of the budget, which can never change. For a reference workload, the default is the catalogue's currency. The value is a currency in capitals, such as USD. */
                    currency?: string;
                    /** @description The features of unbounded cost that metered calls may use, each with the amount that it adds to a deposit. */
                    features?: components["schemas"]["Features"];
                    /**
                     * Format: int64
                     * @description The revision that the budget must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced. It never appears in a result.
                     */
                    if_revision?: number | null;
                    /**
                     * Format: int64
                     * @description The limit to which the output limit of each metered call is lowered, which makes its deposit smaller. By default calls keep their own limits.
                     */
                    max_output_tokens?: number;
                    /**
                     * @description Whether a metered call may start although its worst case would pass a cap. By default no such call starts.
                     *
                     *     - `one_call`: One call at a time, for each budget, may pass a cap while anything is left under that cap.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    overshoot?: "one_call";
                    /** @description The name of the policy that lineages under this budget must use. If it is omitted, each lineage may name its own. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    policy?: string;
                    /**
                     * Format: int64
                     * @description The number of different people who must approve each challenge, gate and top-up. The default is 1.
                     */
                    quorum?: number;
                    /** @description The role that a person must have to decide the challenges, gates and top-ups under this budget. By default any operator or admin may decide them. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    role?: string;
                    /** @description The amount that a person is asked for when a metered task or the total reaches its cap. The default is the budget's amount. */
                    top_up?: string;
                    /** @description The bound on the sum over all tasks, including lineages. Without it, every new task name has the whole amount. */
                    total?: components["schemas"]["Total"];
                    /** @description The quantities of the reference workload. */
                    usage?: components["schemas"]["Usage"];
                    /**
                     * Format: date-time
                     * @description The time at which the budget expires and stops authorizing plans and metered calls. By default it never expires.
                     */
                    valid_until?: string;
                    /**
                     * Format: int64
                     * @description How long a metered call waits for that decision, in milliseconds. The default is 240,000, because common clients give up after five minutes.
                     */
                    wait_ms?: number | null;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Budget"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_list_calls: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /**
                 * @description The state of the calls to list. By default calls in all three states are listed.
                 *
                 *     - `in_flight`: The call's deposit is stored and the call has not ended.
                 *     - `unknown`: The call's usage never arrived, so its whole deposit is counted.
                 *     - `reconciled`: A person recorded the cost of a call that was unknown.
                 *
                 *     Later releases may add values.
                 */
                state?: "in_flight" | "unknown" | "reconciled";
            };
            header?: never;
            path: {
                /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageModelCall"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_reconcile_call: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the call. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
                /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description What the provider charged for the call, which may be 0. */
                    cost: string;
                    /** @description Where the cost was found, such as a line of the provider's usage report. */
                    evidence: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelCall"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_spend: {
        parameters: {
            query?: {
                /** @description The maximum number of items in by_task. The default is 50. */
                limit?: number;
                /** @description The month or day to report. The default is the current period of the budget's total, or the current month if it has no total. The value is a month such as 2026-12, or a day such as 2026-12-31. */
                period?: string;
            };
            header?: never;
            path: {
                /** @description The name of the budget. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Spend"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_calibration: {
        parameters: {
            query?: {
                /** @description Lists only the data for the candidate with this ID. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                candidate?: string;
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description The name of the policy whose calibration settings to use. If it is omitted, the default settings apply. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                policy?: string;
                /** @description Lists only the data for this workload. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                workload?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageCalibration"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    notifier_list_callbacks: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Whether to list only the callbacks that are still pending after a failed attempt. */
                stuck?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageCallback"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    notifier_abandon_callback: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the obligation, or of the callback's request. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The reason for the action, in at most 4,096 characters. It is stored with the record. */
                    evidence: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Callback"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    notifier_retry_callback: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Callback"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_get_catalogue: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Catalogue"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_put_catalogue: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the catalogue. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The complete list of candidates, which replaces any earlier list. */
                    candidates: components["schemas"]["Candidate"][] | null;
                    /** @description The currency of every price in the catalogue. The value is a currency in capitals, such as USD. */
                    currency: string;
                    /**
                     * Format: int64
                     * @description The revision that the catalogue must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced.
                     */
                    if_revision?: number | null;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Catalogue"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_list_counterparties: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageCounterparty"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_get_counterparty: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the counterparty. Case and spacing are ignored. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Counterparty"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_put_counterparty: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the counterparty, in at most 200 characters. Names that differ only in case or spacing refer to the same counterparty. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description What is known about a deal with the counterparty. By default the status is none. */
                    contract?: components["schemas"]["Contract"];
                    /** @description The destinations that belong to the counterparty. A destination without a thread covers the whole channel. */
                    destinations?: components["schemas"]["Destination"][] | null;
                    /** @description Notes about the counterparty. The five newest are shown with each draft. */
                    facts?: components["schemas"]["Fact"][] | null;
                    /**
                     * Format: int64
                     * @description The revision that the counterparty must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced.
                     */
                    if_revision?: number | null;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Counterparty"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_decisions: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Lists only the decisions that were made at or after this time. */
                since?: string;
                /** @description Lists only the decisions that were made before this time. It must be later than since. */
                until?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageDecisionEntry"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_list_erasures: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageErasure"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_erase: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description Erases the counterparty that has this name, with its drafts and signals. Letter case and spacing are ignored. The value is not blank. */
                    counterparty?: string;
                    /** @description Erases the records that have this data_subject. Letter case and spacing are ignored. The value is not blank. */
                    data_subject?: string;
                    /** @description Whether to report what the call would erase, and what stands in its way, without erasing anything. */
                    dry_run?: boolean;
                    /** @description Erases the request, run, draft, signal or lineage that has this ID. A run is erased with all of its requests. The request of a draft or a lineage stands for that draft or lineage. The value is an ID in the form of a ULID of 26 characters. */
                    id?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Erasure"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    events: {
        parameters: {
            query?: {
                /** @description The events to receive, in the form `<service>.<event>.<owner>`. A part matches anything if it is `*` or is omitted from the end. The default is every event that the caller may see. */
                filter?: string;
            };
            header?: {
                /** @description The value of the last id line that the client received. The stream continues after that event, and 0 replays every event. By default the stream starts with the next new event. */
                "Last-Event-ID"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream is open. The data of each message is one event. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["Event"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_list_grants: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Lists only the grants of this principal. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                principal?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageGrant"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_revoke_grant: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Grant"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_held: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_confirm: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the hold, as it appears in the list of holds. The value is the id of a hold. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Hold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_held: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_confirm: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the hold, as it appears in the list of holds. The value is the id of a hold. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Hold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_held: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_confirm: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the hold, as it appears in the list of holds. The value is the id of a hold. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Hold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_held: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_confirm: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the hold, as it appears in the list of holds. The value is the id of a hold. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Hold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_list_legal_holds: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageLegalHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_add_legal_hold: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description Exempts the counterparty that has this name, with its drafts and signals. Letter case and spacing are ignored. The value is not blank. */
                    counterparty?: string;
                    /** @description Exempts the records that have this data_subject. Letter case and spacing are ignored. The value is not blank. */
                    data_subject?: string;
                    /** @description Exempts the request, run, draft, signal or lineage that has this ID, and the records that belong to it. The value is an ID in the form of a ULID of 26 characters. */
                    id?: string;
                    /** @description Why the records must be kept, such as the number of a case. The value is not blank. */
                    reason: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LegalHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_release_legal_hold: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LegalHold"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_list: {
        parameters: {
            query?: {
                /** @description Lists only the lineages under the budget with this name. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                budget?: string;
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /**
                 * @description Lists only the lineages in this state.
                 *
                 *     - `active`: The lineage is in progress.
                 *     - `completed`: The lineage's last node succeeded.
                 *     - `cancelled`: The lineage was cancelled while no node was running.
                 *     - `blocked`: The lineage ended with a node whose outcome is unknown. Its task cannot start another lineage until the outcome is reconciled.
                 *
                 *     Later releases may add values.
                 */
                state?: "active" | "completed" | "cancelled" | "blocked";
                /** @description Whether to list only the blocked lineages that have not been reconciled yet. */
                unreconciled?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageLineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_start: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The name of the budget that limits the task's spending. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    budget: string;
                    /** @description The name of the catalogue that prices the proposals. It is required unless the budget names a catalogue, in which case it cannot name a different one. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    catalogue?: string;
                    /** @description The person whom the task is about, so that an admin can erase the lineage by that name. The budget's accounts then list the lineage's id in place of its task fingerprint. The value is not blank. */
                    data_subject?: string;
                    /** @description References to your own records, which are stored with the attempt. */
                    evidence?: string[] | null;
                    /** @description A one-line explanation for the person who is asked to approve the plan. */
                    justification?: string;
                    /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
                    key?: string;
                    /**
                     * Format: int64
                     * @description The maximum number of plans in the lineage, including the first. The default is 8.
                     */
                    max_attempts?: number;
                    /**
                     * Format: int64
                     * @description The maximum number of times that the plan can be replaced. The default is 4.
                     */
                    max_replans?: number | null;
                    /** @description The name of the policy to apply. If the budget names a policy, that policy applies and this field cannot name a different one. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    policy?: string;
                    /** @description The alternative plans to choose from. */
                    proposals: components["schemas"]["Proposal"][] | null;
                    /** @description The conditions that every plan of the lineage must meet. */
                    requirements?: components["schemas"]["Requirements"];
                    /**
                     * Format: int64
                     * @description The host's version number for the scope of the task. A replan for scope_changed must increase it.
                     */
                    scope_revision: number;
                    /** @description The host's identifier for the task. Lineages with the same budget and task fingerprint share one committed total. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                    task_fingerprint: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_get: {
        parameters: {
            query?: {
                /** @description The longest time to wait for the record to settle, in milliseconds. When the time has passed, the call returns the record as it is. By default the call does not wait. */
                wait_ms?: number;
            };
            header?: never;
            path: {
                /** @description The ID of the record to read. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_cancel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the lineage to cancel. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The reason for the cancellation, which is stored with it. */
                    reason?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_dispatch: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the lineage. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The idempotency key of the dispatch. Generate it at random in the process that will run the node, and reuse it only to retry this call. */
                    key: string;
                    /** @description The ID of the permit to use. The value is an ID in the form of a ULID of 26 characters. */
                    permit: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dispatch"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_explain: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Explanation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_history: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["History"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_permit: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Permit"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_reconcile: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the blocked lineage. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description A one-line note that says where the real outcome was found. */
                    evidence: string;
                    /**
                     * @description How the node really ended.
                     *
                     *     - `success`: The node succeeded.
                     *     - `execution_failed`: The node ran and failed.
                     *     - `validation_failed`: The node's result did not pass validation.
                     *     - `candidate_unavailable`: The node's candidate was not available to run it.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    outcome: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable";
                    /** @description What the node actually used, if that is known. Any cost above what was already counted for the node is added to the task's committed total. */
                    usage?: components["schemas"]["Usage"];
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_replan: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the lineage. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description References to your own records, which are stored with the attempt. */
                    evidence?: string[] | null;
                    /** @description The lineage's current head hash. The call fails with stale if the lineage has had another plan since. */
                    head: string;
                    /** @description A one-line explanation for the person who is asked to approve the plan. */
                    justification?: string;
                    /** @description An idempotency key. Repeating the call with the same key and input does not replace the plan again, and the same key with different input fails with key_conflict. Keys never expire. */
                    key?: string;
                    /** @description The ID of the node that failed. It is required when the trigger refers to a reported failure. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                    node?: string;
                    /** @description The alternative plans to choose from. */
                    proposals: components["schemas"]["Proposal"][] | null;
                    /** @description The requirements that replace the lineage's current ones. The trigger scope_changed requires this field, even if it is an empty object, and no other trigger can change them. */
                    requirements?: components["schemas"]["Requirements"];
                    /**
                     * Format: int64
                     * @description The lineage's current scope revision, or a higher number if the trigger is scope_changed.
                     */
                    scope_revision: number;
                    /** @description The new identifier for the task. The trigger scope_changed requires one that differs from the current identifier, and no other trigger can change it. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                    task_fingerprint?: string;
                    /**
                     * @description Why the plan is being replaced. The call fails if the lineage's record does not support the trigger.
                     *
                     *     - `execution_failed`: The named node was reported as execution_failed.
                     *     - `validation_failed`: The named node was reported as validation_failed.
                     *     - `candidate_unavailable`: The named node was reported as candidate_unavailable, or the catalogue no longer offers one of the plan's candidates.
                     *     - `stale_evidence`: A candidate, price, estimate or budget has changed or expired, or reported costs leave too little for the next node.
                     *     - `policy_changed`: The policy has changed since the plan was accepted.
                     *     - `scope_changed`: The task itself has changed. The replan needs a higher scope_revision, a different task_fingerprint and new requirements.
                     *     - `permit_expired`: The permit for the next node expired without being used.
                     *     - `authority_refused`: The plan's authority was rejected.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    trigger: "execution_failed" | "validation_failed" | "candidate_unavailable" | "stale_evidence" | "policy_changed" | "scope_changed" | "permit_expired" | "authority_refused";
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_report: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the lineage. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * Format: int64
                     * @description How long the node took, in milliseconds.
                     */
                    latency_ms?: number | null;
                    /** @description The ID of the dispatched node. The value is an identifier made of letters, digits and the characters ._:/@*+=#~-. */
                    node: string;
                    /**
                     * @description How the node ended.
                     *
                     *     - `success`: The node succeeded.
                     *     - `execution_failed`: The node ran and failed.
                     *     - `validation_failed`: The node's result did not pass validation.
                     *     - `candidate_unavailable`: The node's candidate was not available to run it.
                     *     - `outcome_unknown`: The host cannot tell how the node ended, so the node may have had its effect.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    outcome: "success" | "execution_failed" | "validation_failed" | "candidate_unavailable" | "outcome_unknown";
                    /** @description The ID of the permit with which the node was dispatched. It prevents a late retry from being applied to a node with the same ID in a later plan. The value is an ID in the form of a ULID of 26 characters. */
                    permit?: string;
                    /** @description What the node actually used. If that costs more than was reserved, the difference is added to the task's committed total. */
                    usage?: components["schemas"]["Usage"];
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lineage"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_login_link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The name of the person to log in. The default is the caller, and only an admin may name someone else. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    name?: string;
                    /**
                     * Format: int64
                     * @description How long the link stays valid, in milliseconds. The default is one hour.
                     */
                    ttl_ms?: number;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LoginLink"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_log_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The code of a login link when logging in, or the login's cookie or the single sign-on token when logging out. */
                    code: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Login"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_log_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The code of a login link when logging in, or the login's cookie or the single sign-on token when logging out. */
                    code: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_list: {
        parameters: {
            query?: {
                /** @description Whether to list only the obligations that need a person's attention. Those have an unknown claim, or were approved and then closed without being sent, and nobody has dealt with them. */
                attention?: boolean;
                /**
                 * @description Lists only the obligations whose claim is in this state.
                 *
                 *     - `claimed`: A sender has claimed the message but has not begun to send it.
                 *     - `dispatching`: The sender has received the text and may be sending it.
                 *     - `delivered`: The message was delivered and has a receipt.
                 *     - `failed`: The sender established that the message was not sent.
                 *     - `unknown`: The message may or may not have been sent. It is never retried.
                 *     - `cancelled`: The claim ended before sending began.
                 *
                 *     Later releases may add values.
                 */
                claim?: "claimed" | "dispatching" | "delivered" | "failed" | "unknown" | "cancelled";
                /** @description Whether to list only the approved messages that are next in line on their channels, oldest first and on a single page. It requires an external platform in platform, and agents cannot use it. */
                claimable?: boolean;
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Lists only the obligation for which the caller filed a draft with this idempotency key, even if it has been erased. The call fails with gone if that obligation has been retired. No other filter can be set. */
                own_key?: string;
                /** @description Lists only the obligations that this principal owns. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                owner?: string;
                /** @description Lists only the obligations on this platform. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                platform?: string;
                /**
                 * @description Lists only the obligations in this state.
                 *
                 *     - `open`: The obligation is a signal that no draft has answered yet.
                 *     - `drafted`: The draft is waiting for a decision, or for a new filing after changes were requested.
                 *     - `approved`: The draft was approved and its snapshot is stored. The claim shows how far sending has progressed.
                 *     - `rejected`: A person rejected the draft.
                 *     - `sent`: The message was delivered and has a receipt.
                 *     - `closed`: The obligation ended without a receipt, for the reason in closed_reason.
                 *
                 *     Later releases may add values.
                 */
                state?: "open" | "drafted" | "approved" | "rejected" | "sent" | "closed";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageObligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_file: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description Up to 10 files to send with the message, of at most 10 MiB together. */
                    attachments?: components["schemas"]["AttachmentInput"][] | null;
                    /**
                     * Format: date-time
                     * @description The time at which to approve the draft automatically, if it has no warning and no person has objected. The platform must set auto_send_min_delay, and the time must be at least that far ahead.
                     */
                    auto_send_after?: string;
                    /** @description Further recipients, whom the other recipients cannot see. The approver sees them. */
                    bcc?: string[] | null;
                    /** @description Further recipients, whom every recipient can see. There may be 20 in cc and bcc together. */
                    cc?: string[] | null;
                    /** @description Background for the approver, in at most 4,096 characters. It is never sent to the counterparty. */
                    context?: string;
                    /** @description The name of the person or organization that the message is for, in at most 200 characters. */
                    counterparty: string;
                    /** @description The person whom the message is about, in at most 200 characters. An erasure or a legal hold can find the obligation by this value, ignoring case and spacing. It is never sent. A draft that replaces another keeps that draft's value by default. */
                    data_subject?: string;
                    /** @description Where to send the message. */
                    destination: components["schemas"]["Destination"];
                    /** @description Whether to file the draft even if the counterparty has a contract, which would otherwise fail with baseline_refused. The approver then sees a warning. */
                    force_despite_signed_contract?: boolean;
                    /**
                     * @description The format of the text. The default is text. Markdown may not have HTML, images, link titles, link definitions or character references.
                     *
                     *     - `text`: The message is plain text.
                     *     - `markdown`: The text is Markdown. It is sent as it is, together with the HTML that the server makes from it.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    format?: "text" | "markdown";
                    /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
                    key?: string;
                    /** @description The person whose message led to the draft, in at most 200 characters. The approver sees this value, and nothing is sent to that person because of it. */
                    origin_user?: string;
                    /**
                     * @description The priority, which orders the draft's request in the queue. The default is P2.
                     *
                     *     - `P0`: The request has the highest priority.
                     *     - `P1`: The request has a high priority.
                     *     - `P2`: The request has the normal priority.
                     *     - `P3`: The request has the lowest priority.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    priority?: "P0" | "P1" | "P2" | "P3";
                    /** @description The address to which replies should go. The default is the sender's. */
                    reply_to?: string;
                    /**
                     * Format: date-time
                     * @description The latest time at which sending may begin. A draft or an approved message whose sending has not begun by then is closed. The default comes from the platform's send_by, and without that there is no limit.
                     */
                    send_by?: string;
                    /** @description The ID of the signal that this draft answers. Filing the draft marks the signal as handled. The value is an ID in the form of a ULID of 26 characters. */
                    signal_obligation_id?: string;
                    /** @description The subject of the message, in at most 200 characters. */
                    subject?: string;
                    /** @description A one-line summary for the approver, in at most 500 characters. It is never sent to the counterparty. */
                    summary?: string;
                    /** @description The text of the message. The limit is 64 KiB, or the platform's own limit if that is lower. */
                    text: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Filing"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_get: {
        parameters: {
            query?: {
                /** @description The longest time to wait for the record to settle, in milliseconds. When the time has passed, the call returns the record as it is. By default the call does not wait. */
                wait_ms?: number;
            };
            header?: never;
            path: {
                /** @description The ID of the record to read. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_abandon: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the obligation, or of the callback's request. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The reason for the action, in at most 4,096 characters. It is stored with the record. */
                    evidence: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    download: {
        parameters: {
            query?: {
                /** @description The ID of the request that lists the attachment, which is needed if the draft has been replaced since. The default is the current request. The value is an ID in the form of a ULID of 26 characters. */
                approval_id?: string;
            };
            header?: never;
            path: {
                /** @description The ID of the obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
                /** @description The sha256 of the attachment. The value is a SHA-256 hash of 64 lower-case hexadecimal digits. */
                sha256: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The body is the file. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": string;
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_download_part: {
        parameters: {
            query?: {
                /** @description The ID of the request that lists the attachment, which is needed if the draft has been replaced since. The default is the current request. The value is an ID in the form of a ULID of 26 characters. */
                approval_id?: string;
                /** @description The number of the part, counted from 0. The default is 0. */
                part?: number;
            };
            header?: never;
            path: {
                /** @description The ID of the obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
                /** @description The sha256 of the attachment. The value is a SHA-256 hash of 64 lower-case hexadecimal digits. */
                sha256: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AttachmentPart"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_begin: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The token that was returned with the claim. */
                    token: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Outbound"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_cancel_claim: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The token that was returned with the claim. */
                    token: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_claim: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the obligation to claim. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The idempotency key of the claim. Generate it at random in the process that will send the message, and reuse it only to retry this call. */
                    key: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClaimToken"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_complete: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The provider's ID for the delivered message, in at most 500 characters. */
                    coordinate: string;
                    /** @description A further ID that the provider gave the message, in at most 500 characters. */
                    provider_id?: string;
                    /** @description The token that was returned with the claim. */
                    token: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_dismiss: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_file_again: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Filing"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_history: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["History"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_mark_failed: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description What shows that the message was not sent, in at most 4,096 characters. */
                    evidence: string;
                    /** @description The token that was returned with the claim. */
                    token: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_mark_unknown: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the claimed obligation. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description What the sender observed, such as a timeout, in at most 4,096 characters. */
                    evidence?: string;
                    /** @description The token that was returned with the claim. */
                    token: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_reconcile: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the obligation whose claim is unknown. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The provider's ID for the delivered message, in at most 500 characters. */
                    coordinate: string;
                    /** @description Where the message was found, in at most 4,096 characters. */
                    evidence: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_revoke: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the obligation, or of the callback's request. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The reason for the action, in at most 4,096 characters. It is stored with the record. */
                    evidence: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_send_again: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the obligation whose message was not sent, or was abandoned. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description Whether to send the message even though the obligation has repeated_by, which would otherwise fail with wrong_state. */
                    allow_repeat?: boolean;
                    /** @description A comment to store with the new decision. */
                    comment?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Filing"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_stop_timer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_overview: {
        parameters: {
            query?: {
                /** @description The start of the period, which it includes. By default the period has no start. */
                since?: string;
                /** @description The end of the period, which it leaves out. It must be later than since. By default the period has no end. */
                until?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Overview"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_cancel_by_owner: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the principal whose work is ended. The principal may be revoked. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                owner: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The reason, which is stored with each item. */
                    reason?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Cancelled"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_revoke_by_owner: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the principal whose work is ended. The principal may be revoked. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                owner: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The reason, which is stored with each item. */
                    reason?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Cancelled"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_select: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The name of the catalogue that prices the proposals. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    catalogue: string;
                    /** @description The name of the policy to apply. By default no policy applies. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    policy?: string;
                    /** @description The alternative plans to choose from. */
                    proposals: components["schemas"]["Proposal"][] | null;
                    /** @description The conditions that a proposal must meet in order to qualify. */
                    requirements?: components["schemas"]["Requirements"];
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Selection"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_list_platforms: {
        parameters: {
            query?: {
                /** @description Whether to list just the platforms that are not ready. */
                attention?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PagePlatformStatus"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_resume_platform: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of a platform in the server's configuration. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PlatformStatus"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_get_policy: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Policy"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    replanner_put_policy: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the policy. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The privacy classes whose candidates a plan may use only with a person's approval. */
                    approve_privacy?: string[] | null;
                    /** @description The tools that a plan may use only with a person's approval. */
                    approve_tools?: string[] | null;
                    /**
                     * Format: int64
                     * @description The number of reports needed before a measured value replaces an estimate. The default is 20, or calibration_window if that is smaller.
                     */
                    calibration_min_samples?: number;
                    /**
                     * Format: int64
                     * @description The number of most recent reports that calibration uses. The default is 1,000.
                     */
                    calibration_window?: number;
                    /** @description The IDs of the candidates that no plan may use. */
                    denied_candidates?: string[] | null;
                    /**
                     * Format: int64
                     * @description The revision that the policy must have, or 0 if it must not exist. If it has another, and the call would change it, the call fails with stale. By default any revision is replaced. It never appears in a result.
                     */
                    if_revision?: number | null;
                    /**
                     * Format: int64
                     * @description How long a permit stays valid, in milliseconds. The default is 60,000.
                     */
                    permit_ttl_ms?: number;
                    /**
                     * @description The rules that choose between proposals of equal expected cost, applied in order. If a tie remains, the proposal whose ID sorts first wins.
                     *
                     *     - `lower_maximum`: The proposal whose most expensive path costs less is preferred.
                     *     - `lower_latency`: The proposal whose slowest path is faster is preferred. An unknown latency ranks last.
                     *     - `fewer_nodes`: The proposal with fewer nodes is preferred.
                     *     - `prefer_local`: The proposal with fewer nodes on candidates that are not local is preferred.
                     *     - `higher_effort`: The proposal whose root has a candidate with higher reasoning effort is preferred.
                     *
                     *     Later releases may add values.
                     */
                    tie_breakers?: ("lower_maximum" | "lower_latency" | "fewer_nodes" | "prefer_local" | "higher_effort")[] | null;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Policy"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_list: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PagePrincipal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_add: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The name of an existing budget, which then pays for the principal's metered model calls. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    budget?: string;
                    /**
                     * Format: int64
                     * @description The percentage of each server-wide limit on open runs, sessions and drafts that the principal may use. The default is 100, or for an agent the server's --agent-capacity-percent.
                     */
                    capacity_percent?: number;
                    /** @description The principal's e-mail address. The value is an e-mail address. */
                    email?: string;
                    /**
                     * Format: date-time
                     * @description The time at which the token expires, and with it the principal's logins and Slack clicks. By default it never expires.
                     */
                    expires_at?: string;
                    /**
                     * @description The kind of principal, which determines what it may do and cannot be changed later.
                     *
                     *     - `agent`: The principal is an untrusted program. It can open requests and file drafts, sees only its own records, and can never decide.
                     *     - `host`: The principal is a trusted program. It can do what an agent can, and can also see every event except those of other teams, send messages and run plans. It can never decide.
                     *     - `operator`: The principal is a person who can read every record except those of other teams, and can decide and cancel requests.
                     *     - `admin`: The principal can do what an operator and a host can, and also manages principals, rule sets, catalogues, policies and budgets.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    kind: "agent" | "host" | "operator" | "admin";
                    /** @description Whether the person may delegate their roles to a colleague. */
                    may_delegate?: boolean;
                    /** @description The name of the new principal. A name can never be reused, even after its principal is revoked. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    name: string;
                    /** @description The platforms on which the principal may file and send messages. By default every platform is allowed. */
                    platforms?: string[] | null;
                    /** @description The roles for which an operator or admin may decide requests. */
                    roles?: string[] | null;
                    /** @description Roles that the principal has for a limited time, each with the time at which it ends. They need not be in roles. */
                    roles_until?: {
                        [key: string]: string;
                    };
                    /** @description The name of an existing rule set, which then decides who approves the principal's requests. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    ruleset?: string;
                    /** @description The ID that identifies the person when they decide in Slack. The value is a Slack member ID, such as U012AB3CD. */
                    slack_user?: string;
                    /** @description The teams that the principal is a member of. What it opens, files or spends belongs to them. */
                    teams?: string[] | null;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Credential"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_update: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the principal to update. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The existing budget that pays for the principal's metered model calls. An empty string removes the binding. The value is the name of a budget. */
                    budget?: string | null;
                    /**
                     * Format: int64
                     * @description The new percentage of each server-wide limit on open runs, sessions and drafts that the principal may use.
                     */
                    capacity_percent?: number | null;
                    /** @description The new e-mail address. An empty string removes the address. The value is an e-mail address. */
                    email?: string | null;
                    /**
                     * Format: int64
                     * @description The revision of the principal from which the update was made. If the principal has another revision and the update would change it, the call fails with stale.
                     */
                    if_revision?: number | null;
                    /** @description Whether the person may delegate their roles to a colleague. False also ends their delegation. */
                    may_delegate?: boolean | null;
                    /** @description Roles of the principal whose end is removed. */
                    permanent_roles?: string[] | null;
                    /** @description The platforms that replace the principal's current platforms. An empty list allows every platform. */
                    platforms?: string[] | null;
                    /** @description The roles that replace the principal's current roles. An empty list removes them all. */
                    roles?: string[] | null;
                    /** @description Roles to give for a limited time, each with the time at which it ends. They need not be in roles. Any other role that the principal keeps also keeps its end. */
                    roles_until?: {
                        [key: string]: string;
                    };
                    /** @description The existing rule set to bind the principal to. An empty string removes the binding. The value is the name of a rule set. */
                    ruleset?: string | null;
                    /** @description The new Slack member ID. An empty string removes the ID. The value is a Slack member ID, such as U012AB3CD. */
                    slack_user?: string | null;
                    /** @description The teams that replace the principal's current teams. An empty list removes them all. Its existing records keep their teams. */
                    teams?: string[] | null;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_delegate: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the person whose roles are delegated. Only an admin may name someone other than the caller. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * Format: date-time
                     * @description The time at which the delegation starts. By default it starts immediately.
                     */
                    starts_at?: string;
                    /** @description The name of the operator or admin who may use the roles. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    to: string;
                    /**
                     * Format: date-time
                     * @description The time at which the delegation ends, which is at most 366 days away.
                     */
                    until: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_end_delegation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_revoke: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the principal to revoke. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description Whether to also cancel the principal's unfinished runs and unresolved requests, and revoke its drafts that wait for a decision or for changes. Requests for a top-up are left for a person to decide. */
                    cancel_open?: boolean;
                    /** @description Whether to also take the principal's votes off pending requests, cancel each run with an approval of theirs that has not been resumed, and revoke each message with their approval whose sending has not begun. Resumed approvals, their proofs, and the approvals of plans and top-ups stand. */
                    void_votes?: boolean;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Revocation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_rotate: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the principal whose token is replaced. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * Format: date-time
                     * @description The time at which the new token expires. By default it expires when the old one would have. If the old one has expired, either this or no_expiry is required.
                     */
                    expires_at?: string;
                    /** @description Whether the new token never expires, even if the old one had an expiry. */
                    no_expiry?: boolean;
                    /**
                     * Format: int64
                     * @description How long the old token stays valid, in milliseconds, but never beyond the expiry of either token. By default it stops working immediately.
                     */
                    overlap_ms?: number;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Credential"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_link: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the operator or admin. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description Whether to add a new principal with this name, instead of linking one that exists. */
                    create?: boolean;
                    /** @description The provider's identifier of the person, which is the sub claim of their ID token. A refused sign-in shows it. */
                    subject: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_unlink: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_proof_keys: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProofKeys"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_rotate_proof_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description Whether to withdraw the earlier keys immediately, so that no proof that has been issued so far can be redeemed. */
                    void_earlier?: boolean;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProofKeys"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_redeem: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The action that the caller is about to perform. A proof of another action is refused and is not used up. */
                    action?: string;
                    /** @description The idempotency key that claims the proof. Generate it at random in the process that will act, and reuse it only to retry this call. */
                    key: string;
                    /** @description The proof, as resuming the request returned it. */
                    proof: string;
                    /** @description The rule set under which the action must have been approved. A proof from another rule set is refused and is not used up. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    ruleset?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Redemption"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_queue: {
        parameters: {
            query?: {
                /**
                 * @description Lists only the requests of this category.
                 *
                 *     - `requests`: A caller opened the request directly.
                 *     - `drafts`: The request asks for the review of a draft message.
                 *     - `plans`: The request is a challenge or another gate of a plan, or asks to top up a budget.
                 *
                 *     Later releases may add values.
                 */
                about?: "requests" | "drafts" | "plans";
                /** @description The ID of a request. The page is then the one that has this request, or that would have it if it were pending and matched the filters, and cursor is ignored. An ID that the caller cannot read has no effect. The value is an ID in the form of a ULID of 26 characters. */
                around?: string;
                /** @description Whether to list only the requests that cannot reach their quorum, because too few people may approve them. */
                attention?: boolean;
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Whether to list only the requests that the caller may decide and has not voted on yet. */
                mine?: boolean;
                /** @description Words to search for, ignoring case. A request matches if each word occurs in its title, its role, its owner's name, its on_behalf_of or the first 1 KiB of the text of its content, or if the search text is its ID. */
                search?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Queue"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_latency: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Includes only the signals that were received at or after this time. By default all signals are included. */
                since?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LatencyReport"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_resolved: {
        parameters: {
            query?: {
                /**
                 * @description Lists only the requests of this category.
                 *
                 *     - `requests`: A caller opened the request directly.
                 *     - `drafts`: The request asks for the review of a draft message.
                 *     - `plans`: The request is a challenge or another gate of a plan, or asks to top up a budget.
                 *
                 *     Later releases may add values.
                 */
                about?: "requests" | "drafts" | "plans";
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description Lists only the requests that this principal cancelled, or that have a vote that was given by or for this person. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                decider?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Words to search for, ignoring case. They are looked for in the same places as in the queue, and also in the names and comments of the votes, and in the reason for a cancellation or a voiding. */
                search?: string;
                /** @description Lists only the requests that were resolved at or after this time. */
                since?: string;
                /**
                 * @description Lists only the requests in this state.
                 *
                 *     - `approved`: The request was approved.
                 *     - `rejected`: A person rejected the request.
                 *     - `changes_requested`: A person sent the review request back for changes.
                 *     - `expired`: The request's deadline passed without a decision.
                 *     - `cancelled`: The request was cancelled, or its run ended first.
                 *     - `superseded`: The service that opened the request withdrew it, for example because a draft or a plan was replaced.
                 *     - `denied`: The requester's rule set denied the action, so nobody was asked.
                 *
                 *     Later releases may add values.
                 */
                state?: "approved" | "rejected" | "changes_requested" | "expired" | "cancelled" | "superseded" | "denied";
                /** @description Lists only the requests that were resolved before this time. It must be later than since. */
                until?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Resolved"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_list_rulesets: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageRuleSet"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_get_ruleset: {
        parameters: {
            query?: {
                /** @description The revision to return. The default is the current one. */
                revision?: number;
            };
            header?: never;
            path: {
                /** @description The name of the rule set. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RuleSet"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_put_ruleset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the rule set. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description Whether to store nothing, and instead report which recent requests the file would have judged differently. */
                    dry_run?: boolean;
                    /** @description The text of the rules file, in YAML or JSON. */
                    source: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RuleSetUpdate"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_list_runs: {
        parameters: {
            query?: {
                /** @description The value of next from the previous page, unchanged. Omit it to get the first page. */
                cursor?: string;
                /** @description The maximum number of items in the page. The default is 50. */
                limit?: number;
                /** @description Lists only the runs that this principal started. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                owner?: string;
                /**
                 * @description Lists only the runs in this state.
                 *
                 *     - `running`: The run is in progress and none of its requests is pending.
                 *     - `awaiting_human`: At least one of the run's requests is pending.
                 *     - `interrupted`: The run's last checkpoint marked it as interrupted, and it has not opened or resumed a request since.
                 *     - `completed`: The run finished normally.
                 *     - `failed`: The run's owner ended it as failed.
                 *     - `expired`: The run ended because a request expired with no escalation left and no on_expired value, or because the run was idle for longer than its idle timeout.
                 *     - `cancelled`: The run or one of its requests was cancelled.
                 *
                 *     Later releases may add values.
                 */
                state?: "running" | "awaiting_human" | "interrupted" | "completed" | "failed" | "expired" | "cancelled";
                /** @description Whether to list only the runs that have not ended. */
                unfinished?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageRun"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_start_run: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The person whom the run is about, such as an address or a customer number, by which an admin can erase the run with its checkpoint and all of its requests. The value is not blank. */
                    data_subject?: string;
                    /**
                     * Format: int64
                     * @description How long the run may stay unchanged with no pending request, in milliseconds. It then ends as expired, which voids any approval that has not been resumed. The default is the server's --run-idle-timeout, which is off unless an admin sets it.
                     */
                    idle_timeout_ms?: number;
                    /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
                    key?: string;
                    /**
                     * @description How the run presents the requests of parallel branches. The default is one.
                     *
                     *     - `one`: Requests become pending one at a time, in order. A decided request keeps its turn until it is resumed.
                     *     - `all`: Every request becomes pending as soon as it is opened.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    present?: "one" | "all";
                    /** @description The caller's name for the conversation that the run belongs to. */
                    session?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_get_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the record that the operation applies to. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_cancel_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the request or run to cancel. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The IDs of the requests that the caller expects to be cancelled or voided. The call fails with stale if it would cancel or void any other. By default it ends all of the run's requests. */
                    only_ending?: string[] | null;
                    /** @description The reason for the cancellation, which is stored with it. */
                    reason?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_checkpoint_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the run. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The state to save, such as results so far and remaining budgets, as any JSON value of up to 128 KiB. */
                    checkpoint: unknown;
                    /** @description Whether the caller is stopping now and intends to continue the run later. */
                    interrupted?: boolean;
                    /**
                     * Format: int64
                     * @description The revision of the checkpoint that is being replaced, or 0 if the run has no checkpoint yet.
                     */
                    revision: number;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approval_finish_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The ID of the run to finish. The value is an ID in the form of a ULID of 26 characters. */
                id: string;
            };
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * @description The final state to give the run.
                     *
                     *     - `completed`: The run finished normally.
                     *     - `failed`: The run's owner ended it as failed.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    outcome: "completed" | "failed";
                    /** @description Why the run ended, which is stored with it. */
                    reason?: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_signal: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The name of the person or organization that the item came from, in at most 200 characters. */
                    counterparty: string;
                    /** @description The person whom the item is about, in at most 200 characters. An erasure or a legal hold can find the signal by this value, ignoring case and spacing. */
                    data_subject?: string;
                    /** @description Where the item came from. */
                    destination: components["schemas"]["Destination"];
                    /**
                     * @description Which side owes the next message. The default is we_owe_them.
                     *
                     *     - `we_owe_them`: The counterparty is waiting for a message from you.
                     *     - `they_owe_us`: You are waiting for a message from the counterparty.
                     *
                     *     Later releases may add values.
                     * @enum {string}
                     */
                    direction?: "we_owe_them" | "they_owe_us";
                    /**
                     * Format: date-time
                     * @description The time by which a reply is due. The server stores this time but does not act on it.
                     */
                    due_at?: string;
                    /** @description An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire. */
                    key?: string;
                    /**
                     * Format: date-time
                     * @description The time when the item was received. The default is the current time.
                     */
                    received_at?: string;
                    /** @description A one-line summary of the item, in at most 500 characters. */
                    summary: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Obligation"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_subscribe: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The events to receive, as a full NATS subject or in a short form such as approval.expired. The default is every event that the caller may see. */
                    filter?: string;
                    /** @description A name for the subscription that is unique among the caller's subscriptions. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                    name: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Subscription"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_unsubscribe: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The name of the record that the operation applies to. The value is a name of up to 64 lower-case letters, digits, underscores and hyphens that starts with a letter or digit. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Subscription"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delivery_upload_part: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The input of the operation. Unknown fields are rejected, and a null field is treated as absent. */
        requestBody: {
            content: {
                "application/json": {
                    /** @description The ID in the answer for the previous part. Omit it for the first part. The value is an ID in the form of a ULID of 26 characters. */
                    after?: string;
                    /** @description The bytes of the part, in base64. Each part has 512 KiB, except that the last may have fewer. */
                    data: string;
                };
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Upload"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    upload: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The bytes of the file. */
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Upload"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identity_whoami: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The call succeeded. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Principal"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            /** @description The call failed. Test the code field, which is stable, to find out why. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
