// Command generate writes openapi.json and asyncapi.json to the current directory.
//
// It builds both documents from package contracts:
//
//   - The doc comment of an operation or a type becomes its description.
//   - The doc tag of a field becomes the field's description.
//   - The constants of a string type become the enum of every field of that type. The doc
//     comment of each constant must begin "Name means that", and describes the value.
//   - The values tag of a field sets its enum when the field's type does not, because the
//     field is a plain string or takes only some of its type's constants. See [source.valuesOf].
package main

import (
	"fmt"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
)

const apiDescription = "Countersign is where an AI agent gets a person's sign-off.\n\n" +
	"Later releases may add fields to results and values to enums, so ignore fields that you do not know, " +
	"and never treat an unknown value as an approval. Amounts of money, quantities and probabilities are exact " +
	"decimal numbers in strings, such as \"0.8\". Times are in RFC 3339 format.\n\n"

// object is a JSON object in a generated document.
type object = map[string]any

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	files, err := generate()
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(name, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the contents of both documents, by file name.
func generate() (map[string][]byte, error) {
	src, err := readSource()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, build := range map[string]func(*schemas) object{"openapi.json": openAPI, "asyncapi.json": asyncAPI} {
		s, err := newSchemas(src)
		if err != nil {
			return nil, err
		}
		data, err := json.Marshal(build(s), json.Deterministic(true), jsontext.WithIndent("  "))
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", name, err)
		}
		files[name] = append(data, '\n')
	}
	return files, nil
}

// operationID returns the name of an operation in both documents.
func operationID(op contracts.Operation) string { return op.Service + "_" + op.Verb }
