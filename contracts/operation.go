package contracts

import (
	"reflect"
	"slices"
	"strings"
)

// Operation describes one API call, independently of the transport that carries it.
type Operation struct {
	// Service is the name of the service that handles the call, such as "approval".
	Service string

	// Verb is the name of the call within its service, such as "decide".
	Verb string

	// Method is the HTTP method of the call.
	Method string

	// Path is the HTTP path of the call. A segment in braces names an input field.
	Path string

	// Summary is a short title for the call, such as "Decide a request".
	Summary string

	// Kinds lists the kinds of principal that may make the call. The service may also
	// check the caller's roles, and whether the caller owns the record.
	Kinds []Kind

	// Input and Result are the Go types of the call's input and result.
	Input, Result reflect.Type
}

// Op is an [Operation] whose type parameters are its input and result types.
type Op[In, Out any] struct{ Operation }

// Subject returns the NATS subject on which the named principal publishes the call.
func (o Operation) Subject(principal string) string {
	return CommandPrefix + o.Service + "." + o.Verb + "." + principal
}

// Allows reports whether a principal of the given kind may make the call.
func (o Operation) Allows(kind Kind) bool { return slices.Contains(o.Kinds, kind) }

// CheckKind returns nil if the kind of p may make the call. Otherwise it returns a [Problem] with the
// code [Forbidden], which says who may.
func (o Operation) CheckKind(p Principal) error {
	if o.Allows(p.Kind) {
		return nil
	}
	allowed := make([]string, len(o.Kinds))
	for i, kind := range o.Kinds {
		allowed[i] = kind.withArticle()
	}
	const detail = "%s is %s, and may not %s; use the token of %s"
	return Forbidden.Errorf(detail, p.Name, p.Kind.withArticle(), strings.ToLower(o.Summary), strings.Join(allowed, " or "))
}

func (k Kind) withArticle() string {
	if k == Host {
		return "a host"
	}
	return "an " + string(k)
}

// Operations returns every operation of the API.
func Operations() []Operation { return slices.Clone(operations) }

var operations []Operation

// These are the sets of principal kinds that an operation can be open to.
var (
	everyone  = []Kind{Agent, Host, Operator, Admin}
	trusted   = []Kind{Host, Operator, Admin}
	hosts     = []Kind{Host, Admin}
	operators = []Kind{Operator, Admin}
	admins    = []Kind{Admin}
)

// define creates an operation and adds it to the list that [Operations] returns.
func define[In, Out any](service, verb, method, path string, kinds []Kind, summary string) Op[In, Out] {
	op := Operation{
		Service: service, Verb: verb, Method: method, Path: path, Summary: summary, Kinds: kinds,
		Input: reflect.TypeFor[In](), Result: reflect.TypeFor[Out](),
	}
	operations = append(operations, op)
	return Op[In, Out]{op}
}

// Reply is the body of a response over NATS. Exactly one of its fields is set.
type Reply[T any] struct {
	Result *T       `json:"result,omitzero" doc:"The result of the call. It is present only if the call succeeded."`
	Error  *Problem `json:"error,omitempty" doc:"Why the call failed. It is present only if the call failed."`
}

// Page is one page of a list.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false" doc:"The items on this page."`
	Next  string `json:"next,omitempty" doc:"The cursor for the next page. It is absent on the last page."`
}
