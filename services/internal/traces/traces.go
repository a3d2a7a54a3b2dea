// Package traces records OpenTelemetry spans that follow a call through the services.
//
// A span's name and attributes must come from the code, the configuration, or ids that the system
// generated. They must never contain text that a caller wrote.
package traces

import (
	"cmp"
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/contracts"
)

// Header is the header that carries a W3C trace context, in both HTTP and NATS. The related headers
// tracestate and baggage contain a caller's free text, so they are never read.
const Header = "traceparent"

// maxParent is the longest Header value that is accepted. The current version has 55 bytes, and a
// later one may be longer.
const maxParent = 256

// Tracer starts one service's spans. The zero Tracer is off, and does nothing.
type Tracer struct{ tracer trace.Tracer }

// New returns the named service's tracer, which is off if provider is nil.
func New(provider trace.TracerProvider, service string) Tracer {
	if provider == nil {
		return Tracer{}
	}
	return Tracer{provider.Tracer("countersign/" + service)}
}

// Start begins a span under parent, which is the value of a Header. If parent is not valid, the
// span becomes a child of the span in ctx, or starts a new trace if there is none.
func (t Tracer) Start(ctx context.Context, kind trace.SpanKind, name, parent string) (context.Context, Span) {
	if t.tracer == nil {
		return ctx, Span{}
	}
	if parent != "" && len(parent) <= maxParent {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{Header: parent})
	}
	ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(kind))
	return ctx, Span{span}
}

// Continue is like Start, but is for work that follows from a stored change. It does nothing if
// that change was not traced.
func (t Tracer) Continue(ctx context.Context, kind trace.SpanKind, name, parent string) (context.Context, Span) {
	if parent == "" {
		return ctx, Span{}
	}
	return t.Start(ctx, kind, name, parent)
}

// Span is one piece of work. The zero Span does nothing.
type Span struct{ span trace.Span }

// Set adds the attribute countersign.<key>, unless value is empty.
func (s Span) Set(key, value string) {
	if s.span != nil && value != "" {
		s.span.SetAttributes(attribute.String("countersign."+key, value))
	}
}

// End ends the span. It records only the code of an error, because the message may quote the
// caller. A refusal is normal operation, so only a fault marks the span as failed.
func (s Span) End(err error) {
	if s.span == nil {
		return
	}
	if err != nil {
		code := contracts.Unavailable
		if problem, ok := errors.AsType[*contracts.Problem](err); ok {
			code = problem.Code
		}
		s.Set("code", string(code))
		if code == contracts.Unavailable {
			s.span.SetStatus(codes.Error, "")
		}
	}
	s.span.End()
}

// Parent returns the Header value that puts later work under the span of ctx, or ""
// if that span is not being recorded.
func Parent(ctx context.Context) string {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ""
	}
	return current(ctx)
}

// Incoming returns the value of a command's Header. NATS header names are case-sensitive, and
// clients use both spellings.
func Incoming(h nats.Header) string { return cmp.Or(h.Get(Header), h.Get("Traceparent")) }

// Outgoing returns the headers for a command that is sent on behalf of ctx, or nil if ctx has no
// trace. A decision not to sample the trace is passed on too.
func Outgoing(ctx context.Context) nats.Header {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return nil
	}
	return nats.Header{Header: {current(ctx)}}
}

func current(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[Header]
}
