package contracts

import _ "embed" // The generated API descriptions are embedded.

var (
	//go:embed openapi.json
	openAPI string

	//go:embed asyncapi.json
	asyncAPI string
)

// OpenAPI returns the OpenAPI 3.1 description of the HTTP API, as JSON.
func OpenAPI() string { return openAPI }

// AsyncAPI returns the AsyncAPI 3.0 description of the NATS subjects, as JSON.
func AsyncAPI() string { return asyncAPI }
