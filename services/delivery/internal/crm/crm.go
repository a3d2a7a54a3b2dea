// Package crm asks a CRM, over HTTP, what it knows of a draft's counterparty and
// destination.
package crm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
)

const maxAnswer = 1 << 20

// client follows no redirects. A redirect would turn the POST into a GET, whose answer might be
// mistaken for a counterparty without a contract.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

type question struct {
	Counterparty string                `json:"counterparty"`
	Destination  contracts.Destination `json:"destination"`
}

// answer is the CRM's response. The list must be present even if it is empty, so that an unrelated
// page with status 200 is not mistaken for "no contract".
type answer struct {
	Counterparties *[]jsontext.Value `json:"counterparties"`
}

type counterparty struct {
	Name     string             `json:"name"`
	Contract contracts.Contract `json:"contract"`
	Facts    []contracts.Fact   `json:"facts"`
}

// essentials is the part of a counterparty that is needed to refuse a draft.
type essentials struct {
	Name     string `json:"name"`
	Contract struct {
		Status contracts.ContractStatus `json:"status"`
	} `json:"contract"`
}

// Ask returns the counterparties that have the given name or destination, as the CRM reported them.
// If it also returns an error, the list has those that could be read. Errors never include the
// URL's path, the request or the response.
func Ask(ctx context.Context, crm settings.Baseline, name string, d contracts.Destination) (known []contracts.PutCounterpartyInput, err error) {
	ctx, cancel := context.WithTimeout(ctx, crm.Timeout)
	defer cancel()
	body, err := json.Marshal(question{name, d})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, crm.URL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	if crm.Token != "" {
		request.Header.Set("Authorization", "Bearer "+crm.Token)
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failure
	} else if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, failure
	} else if err != nil { // net/http's error may quote the URL or the response
		return nil, cmp.Or(ctx.Err(), errors.New("it hung up, or sent something other than HTTP"))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	var a answer
	if json.UnmarshalRead(io.LimitReader(response.Body, maxAnswer), &a) != nil || a.Counterparties == nil {
		return nil, errors.New(`its answer is not {"counterparties": [...]} within 1 MiB and the timeout`)
	}
	return read(*a.Counterparties)
}

// read decodes as much as it can of each item, so that an invalid field cannot hide a contract.
func read(items []jsontext.Value) (known []contracts.PutCounterpartyInput, err error) {
	for i, item := range items {
		var c counterparty
		if json.Unmarshal(item, &c) != nil {
			err = fmt.Errorf("counterparties[%d] of its answer has a value of the wrong type, or a time that is not RFC 3339", i)
			var g essentials
			if json.Unmarshal(item, &g) != nil {
				continue
			}
			c = counterparty{Name: g.Name, Contract: contracts.Contract{Status: g.Contract.Status}}
		}
		c.Contract.Status = contracts.ContractStatus(strings.ToLower(string(c.Contract.Status)))
		known = append(known, contracts.PutCounterpartyInput{Name: c.Name, Contract: c.Contract, Facts: c.Facts})
	}
	return known, err
}
