package client

import (
	"errors"

	"github.com/countersign/countersign/contracts"
)

// These errors are the server's refusals, for use with errors.Is. Each is the contracts.Code of the
// same name. To get the detail, the field and the record, use errors.As with a *contracts.Problem.
var (
	ErrInvalid          error = contracts.Invalid
	ErrUnauthenticated  error = contracts.Unauthenticated
	ErrForbidden        error = contracts.Forbidden
	ErrDenied           error = contracts.Denied
	ErrNotFound         error = contracts.NotFound
	ErrStale            error = contracts.Stale
	ErrAlreadyResolved  error = contracts.AlreadyResolved
	ErrNotResolved      error = contracts.NotResolved
	ErrAlreadyResumed   error = contracts.AlreadyResumed
	ErrAlreadyRedeemed  error = contracts.AlreadyRedeemed
	ErrKeyConflict      error = contracts.KeyConflict
	ErrWrongState       error = contracts.WrongState
	ErrClaimActive      error = contracts.ClaimActive
	ErrBaselineRefused  error = contracts.BaselineRefused
	ErrNoQualifiedPlan  error = contracts.NoQualifiedPlan
	ErrLimitReached     error = contracts.LimitReached
	ErrOverBudget       error = contracts.OverBudget
	ErrExpired          error = contracts.Expired
	ErrGone             error = contracts.Gone
	ErrTooLarge         error = contracts.TooLarge
	ErrCapacityExceeded error = contracts.CapacityExceeded
	ErrRateLimited      error = contracts.RateLimited
	ErrUnavailable      error = contracts.Unavailable
)

// For every outcome other than an approval, Ask and Await return an error that matches
// ErrNotApproved. The error also matches one of the other three errors here, ErrExpired or
// ErrDenied.
var (
	ErrNotApproved      = errors.New("not approved")
	ErrRejected         = errors.New("rejected")
	ErrChangesRequested = errors.New("changes requested")
	ErrCancelled        = errors.New("cancelled")
)

// ErrClosed is the error of a call on a client that has been closed.
var ErrClosed = errors.New("the client is closed")
