// Package otlp sends spans to an OpenTelemetry collector, as protobuf over HTTP. It exists because
// the SDK's own HTTP exporter would link all of gRPC into the binary.
package otlp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const envPrefix = "OTEL_EXPORTER_OTLP_"

// Start returns a tracer provider that is configured by the standard OpenTelemetry environment
// variables, or nil if they name no endpoint. The SDK itself reads the variables for sampling,
// batching and the resource.
func Start(ctx context.Context, getenv func(string) string, version string) (*sdktrace.TracerProvider, error) {
	c, err := configure(getenv)
	if c == nil {
		return nil, err
	}
	exporter, err := otlptrace.New(ctx, c)
	if err != nil {
		return nil, err
	}
	service := resource.WithAttributes(attribute.String("service.name", "countersign"), attribute.String("service.version", version))
	source, err := resource.New(ctx, service, resource.WithFromEnv())
	if err != nil {
		return nil, errors.New("OTEL_RESOURCE_ATTRIBUTES: write it as name=value,name=value")
	}
	// The batcher drops spans when its queue is full, so a slow collector never delays a call.
	return sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(source)), nil
}

// configure returns the collector that the environment names, or nil if tracing is off. Its errors
// never quote a value, because a URL or a header may contain a secret.
func configure(getenv func(string) string) (*collector, error) {
	setting := func(name string) string { return cmp.Or(getenv(envPrefix+"TRACES_"+name), getenv(envPrefix+name)) }
	if setting("ENDPOINT") == "" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") || getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	endpoint, err := url.Parse(setting("ENDPOINT"))
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") {
		return nil, errors.New(envPrefix + "ENDPOINT: give a collector's HTTP address, such as http://127.0.0.1:4318")
	}
	if getenv(envPrefix+"TRACES_ENDPOINT") == "" {
		endpoint = endpoint.JoinPath("v1/traces")
	}
	if protocol := setting("PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return nil, errors.New(envPrefix + "PROTOCOL: traces are sent as http/protobuf; set that, with the collector's HTTP address")
	}
	c := &collector{url: endpoint.String(), header: http.Header{}}
	for pair := range strings.FieldsFuncSeq(setting("HEADERS"), func(r rune) bool { return r == ',' }) {
		name, escaped, paired := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		name = strings.TrimSpace(name)
		if err != nil || !paired || name == "" {
			return nil, errors.New(envPrefix + "HEADERS: write it as name=value,name=value, with the values escaped as in a URL")
		}
		c.header.Set(name, strings.TrimSpace(value))
	}
	c.header.Set("Content-Type", "application/x-protobuf")
	return c, nil
}

// collector is an otlptrace.Client that posts each batch of spans once, without retrying.
type collector struct {
	url    string
	header http.Header
}

func (*collector) Start(context.Context) error { return nil }
func (*collector) Stop(context.Context) error  { return nil }

func (c *collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	// TracesData has the same encoding as the export request, whose package imports gRPC.
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err // Omit the URL, which may contain a secret.
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // Drain the body so that the connection can be reused.
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the collector answered HTTP %d", response.StatusCode)
	}
	return nil
}
