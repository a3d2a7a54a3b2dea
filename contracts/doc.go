// Package contracts defines Countersign's API: its operations, their input and result
// types, the error codes, the events and the NATS subjects.
//
// Each operation is defined once in this package, and is served over both NATS and HTTP.
// The struct tags on the input types are the limits that the services enforce. The OpenAPI
// and AsyncAPI documents are generated from those tags, the constants and the doc comments.
//
// Later releases may add fields, events, states and other values, but do not remove or
// rename existing ones. Use field names in struct literals, and handle values that your
// program does not know. Decoding a result never fails because of an unknown value.
package contracts

//go:generate go run ./internal/generate
