package main

import (
	"context"
	"os"
	"time"

	"github.com/sirupsen/logrus"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/cmd/countersign/internal/otlp"
)

// flushTimeout is how long a stopping server waits for the collector to accept its last spans.
const flushTimeout = 3 * time.Second

// startTraces returns a tracer provider and a function that flushes and stops it. The provider is
// nil unless the environment names a collector.
func startTraces(ctx context.Context, log logrus.FieldLogger) (_ trace.TracerProvider, flush func(), _ error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.WithError(err).Warn("traces are being lost") }))
	provider, err := otlp.Start(ctx, os.Getenv, version())
	if provider == nil {
		return nil, func() {}, err
	}
	return provider, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}
