package contracts

import (
	"encoding/json"
	"time"
)

// These are the approval service's operations on runs.
var (
	// ApprovalStartRun starts a run, which groups the requests of one piece of work. Until it ends,
	// the run counts once against the server's limit on pending approvals, however many requests it
	// has.
	ApprovalStartRun = define[StartRunInput, Run]("approval", "start_run", "POST", "/v1/runs", everyone,
		"Start a run")

	// ApprovalGetRun returns a run with its checkpoint and its open branches. Agents and hosts can
	// read only their own runs.
	ApprovalGetRun = define[IDInput, Run]("approval", "get_run", "GET", "/v1/runs/{id}", everyone,
		"Get a run")

	// ApprovalListRuns lists the runs that were started with [ApprovalStartRun], newest first. The
	// items omit their checkpoints. Agents and hosts see only their own runs.
	ApprovalListRuns = define[ListRunsInput, Page[Run]]("approval", "list_runs", "GET", "/v1/runs", everyone,
		"List runs")

	// ApprovalCheckpointRun replaces the checkpoint of one of the caller's runs. The call fails with
	// stale if the given revision is not the current one.
	ApprovalCheckpointRun = define[CheckpointInput, Run]("approval", "checkpoint_run", "POST", "/v1/runs/{id}/checkpoint", everyone,
		"Save a run's checkpoint")

	// ApprovalFinishRun ends one of the caller's runs as completed or failed, and cancels its
	// unresolved requests.
	ApprovalFinishRun = define[FinishRunInput, Run]("approval", "finish_run", "POST", "/v1/runs/{id}/finish", everyone,
		"Finish a run")

	// ApprovalCancelRun ends a run as cancelled, and cancels its unresolved requests. The run releases
	// nothing afterwards, so this call also takes back an approval that has not been resumed.
	ApprovalCancelRun = define[CancelInput, Run]("approval", "cancel_run", "POST", "/v1/runs/{id}/cancel", everyone,
		"Cancel a run")
)

// RunState is the state of a run.
type RunState string

// These are the states of a run. RunCompleted, RunFailed, RunExpired and RunCancelled are final.
const (
	// RunRunning means that the run is in progress and none of its requests is pending.
	RunRunning RunState = "running"
	// RunAwaitingHuman means that at least one of the run's requests is pending.
	RunAwaitingHuman RunState = "awaiting_human"
	// RunInterrupted means that the run's last checkpoint marked it as interrupted, and it has not
	// opened or resumed a request since.
	RunInterrupted RunState = "interrupted"
	// RunCompleted means that the run finished normally.
	RunCompleted RunState = "completed"
	// RunFailed means that the run's owner ended it as failed.
	RunFailed RunState = "failed"
	// RunExpired means that the run ended because a request expired with no escalation left and no
	// on_expired value, or because the run was idle for longer than its idle timeout.
	RunExpired RunState = "expired"
	// RunCancelled means that the run or one of its requests was cancelled.
	RunCancelled RunState = "cancelled"
)

// Present determines how a run presents the requests of its parallel branches to people.
type Present string

// These are the ways in which a run can present its requests.
const (
	// PresentOne means that requests become pending one at a time, in order. A decided request keeps
	// its turn until it is resumed.
	PresentOne Present = "one"
	// PresentAll means that every request becomes pending as soon as it is opened.
	PresentAll Present = "all"
)

// StartRunInput is the input of [ApprovalStartRun].
type StartRunInput struct {
	Key     string  `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire."`
	Session string  `json:"session,omitempty" maxLength:"200" doc:"The caller's name for the conversation that the run belongs to."`
	Present Present `json:"present,omitempty" enum:"one,all" doc:"How the run presents the requests of parallel branches. The default is one."`

	IdleTimeoutMS int64 `json:"idle_timeout_ms,omitzero" minimum:"1" maximum:"31536000000" doc:"How long the run may stay unchanged with no pending request, in milliseconds. It then ends as expired, which voids any approval that has not been resumed. The default is the server's --run-idle-timeout, which is off unless an admin sets it."`

	DataSubject string `json:"data_subject,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"The person whom the run is about, such as an address or a customer number, by which an admin can erase the run with its checkpoint and all of its requests."`
}

// ListRunsInput is the input of [ApprovalListRuns].
type ListRunsInput struct {
	State  RunState `json:"state,omitempty" enum:"running,awaiting_human,interrupted,completed,failed,expired,cancelled" doc:"Lists only the runs in this state."`
	Owner  string   `json:"owner,omitempty" format:"name" doc:"Lists only the runs that this principal started."`
	Limit  int      `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string   `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`

	Unfinished bool `json:"unfinished,omitzero" doc:"Whether to list only the runs that have not ended."`
}

// CheckpointInput is the input of [ApprovalCheckpointRun].
type CheckpointInput struct {
	ID          string          `json:"id" format:"ulid" doc:"The ID of the run."`
	Revision    int64           `json:"revision" minimum:"0" doc:"The revision of the checkpoint that is being replaced, or 0 if the run has no checkpoint yet."`
	Checkpoint  json.RawMessage `json:"checkpoint" maxBytes:"131072" doc:"The state to save, such as results so far and remaining budgets, as any JSON value of up to 128 KiB."`
	Interrupted bool            `json:"interrupted,omitzero" doc:"Whether the caller is stopping now and intends to continue the run later."`
}

// FinishRunInput is the input of [ApprovalFinishRun].
type FinishRunInput struct {
	ID      string   `json:"id" format:"ulid" doc:"The ID of the run to finish."`
	Outcome RunState `json:"outcome" enum:"completed,failed" values:"RunCompleted,RunFailed" doc:"The final state to give the run."`
	Reason  string   `json:"reason,omitempty" maxLength:"4096" doc:"Why the run ended, which is stored with it."`
}

// Run is one piece of an agent's work, together with the requests that it is waiting for.
type Run struct {
	ID      string   `json:"id" doc:"The ID of the run."`
	State   RunState `json:"state" doc:"The current state of the run."`
	Owner   string   `json:"owner" doc:"The name of the principal who started the run."`
	Key     string   `json:"key,omitempty" doc:"The idempotency key with which the run was started, if there was one."`
	Session string   `json:"session,omitempty" doc:"The owner's name for the conversation that the run belongs to, if it gave one."`
	Present Present  `json:"present" doc:"How the run presents the requests of parallel branches."`

	Branches   []Branch        `json:"branches" nullable:"false" doc:"The run's open branches, in order. A branch is open while its request is queued, pending, or decided but not yet resumed."`
	Checkpoint json.RawMessage `json:"checkpoint,omitzero" doc:"The most recently saved checkpoint. It is absent if the run has none, and in lists."`
	Revision   int64           `json:"revision" doc:"The revision of the checkpoint, or 0 if the run has none."`

	CreatedAt time.Time `json:"created_at" doc:"The time when the run was started."`
	EndedAt   time.Time `json:"ended_at,omitzero" doc:"The time when the run reached its final state. It is absent until then."`
	Reason    string    `json:"reason,omitempty" doc:"Why the run ended, if a reason was given."`

	IdleTimeoutMS int64     `json:"idle_timeout_ms,omitzero" doc:"The run's idle timeout in milliseconds. For an unfinished run that has none of its own, it is the server's default. It is absent if there is no timeout."`
	ActiveAt      time.Time `json:"active_at,omitzero" doc:"The time of the last change before the run ended, from which its idle timeout counts. It is absent if an earlier release made that change."`

	Teams []string `json:"teams,omitempty" doc:"The teams that the run belongs to, which never change. It is absent if it belongs to none."`

	DataSubject string    `json:"data_subject,omitempty" doc:"The person whom the run is about, if its owner named one."`
	ErasedAt    time.Time `json:"erased_at,omitzero" doc:"The time when an admin erased the run. It then has no checkpoint, key, session or reason. It is absent until then."`
}

// Branch is one open request of a run.
type Branch struct {
	Name      string `json:"name,omitempty" doc:"The requester's name for the branch, if it gave one."`
	RequestID string `json:"request_id" doc:"The ID of the request that the branch is waiting for."`
	State     State  `json:"state" doc:"The current state of the branch's request."`
}
