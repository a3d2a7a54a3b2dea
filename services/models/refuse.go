package models

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
)

// errorTypes has the type of an error in Anthropic's API and in OpenAI's, by its status.
var errorTypes = map[int]struct{ anthropic, openAI string }{
	http.StatusBadRequest:            {"invalid_request_error", "invalid_request_error"},
	http.StatusUnauthorized:          {"authentication_error", "authentication_error"},
	http.StatusPaymentRequired:       {"billing_error", "insufficient_quota"},
	http.StatusForbidden:             {"permission_error", "permission_error"},
	http.StatusNotFound:              {"not_found_error", "invalid_request_error"},
	http.StatusRequestEntityTooLarge: {"request_too_large", "invalid_request_error"},
	http.StatusTooManyRequests:       {"rate_limit_error", "rate_limit_error"},
}

// refuse answers with an error in the shape of the provider's API, so that the caller's client shows it.
func (x *exchange) refuse(err error) {
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok {
		if x.r.Context().Err() == nil && x.waiting.Err() == nil {
			x.env.Log.WithError(err).Warn("a model call failed")
		}
		problem = contracts.Unavailable.Errorf("the accounts cannot be reached, so the call was not sent; send it again")
	}
	status, message, header := problem.Status, "Countersign: "+problem.Detail, x.w.Header()
	if problem.State == contracts.BudgetMetered {
		status = http.StatusPaymentRequired // the budget is on hold, and Claude Code retries on other statuses
	}
	if problem.Code == contracts.OverBudget && problem.RecordID != "" {
		header.Set(contracts.RequestHeader, problem.RecordID)
		if inbox := x.inboxURL(); inbox != "" {
			message += " " + inbox + "/requests/" + problem.RecordID
		}
	}
	if status == http.StatusTooManyRequests || status >= 500 {
		header.Set("Retry-After", "1")
	} else {
		header.Set("X-Should-Retry", "false")
	}
	header.Set("Content-Type", "application/json")
	x.w.WriteHeader(status)

	types := errorTypes[status]
	body := map[string]any{
		"type": "error", "request_id": nil,
		"error": map[string]any{"type": cmp.Or(types.anthropic, "api_error"), "message": message},
	}
	if x.provider != nil && x.provider.API == settings.OpenAI {
		var param any
		if problem.Field != "" {
			param = problem.Field
		}
		body = map[string]any{
			"error": map[string]any{"type": cmp.Or(types.openAI, "server_error"), "message": message, "code": problem.Code, "param": param},
		}
	}
	_ = json.MarshalWrite(x.w, body, json.Deterministic(true)) // the caller may have gone
}
