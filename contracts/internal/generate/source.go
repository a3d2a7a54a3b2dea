package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// source contains the parts of package contracts that reflection cannot see: its doc
// comments and its constants.
type source struct {
	docs       map[string]string // docs maps a declared name to its doc comment.
	constants  []constant        // constants lists the string constants in source order.
	operations map[string]string // operations maps a variable's name to its operation ID.
}

type constant struct{ name, typeName, value string }

// contractsDir returns the directory of package contracts in the checkout that the generator
// was built from, so that the generator can write its output to any directory.
func contractsDir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

func readSource() (*source, error) {
	paths, _ := filepath.Glob(filepath.Join(contractsDir(), "*.go"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("there are no Go files in %s; build the generator from a checkout, without -trimpath", contractsDir())
	}
	src := &source{docs: map[string]string{}, operations: map[string]string{}}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				src.addDecl(decl)
			}
		}
	}
	return src, nil
}

func (src *source) addDecl(decl *ast.GenDecl) {
	doc := func(own *ast.CommentGroup) string {
		if decl.Lparen.IsValid() {
			return own.Text()
		}
		return decl.Doc.Text()
	}
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			src.docs[spec.Name.Name] = doc(spec.Doc)
		case *ast.ValueSpec:
			src.docs[spec.Names[0].Name] = doc(spec.Doc)
			src.addValue(spec)
		}
	}
}

// addValue records spec if it declares a string constant or an operation.
func (src *source) addValue(spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	name := spec.Names[0].Name
	if value := stringLiteral(spec.Values[0]); value != "" {
		c := constant{name: name, value: value}
		if typ, ok := spec.Type.(*ast.Ident); ok {
			c.typeName = typ.Name
		}
		src.constants = append(src.constants, c)
	}
	// The arguments of define begin with the service and the verb.
	if call, ok := spec.Values[0].(*ast.CallExpr); ok && len(call.Args) > 1 {
		src.operations[name] = stringLiteral(call.Args[0]) + "_" + stringLiteral(call.Args[1])
	}
}

// stringLiteral returns the value of expr, or "" if expr is not a string literal.
func stringLiteral(expr ast.Expr) string {
	literal, ok := expr.(*ast.BasicLit)
	if !ok {
		return ""
	}
	value, _ := strconv.Unquote(literal.Value) // A number gives "".
	return value
}

var docLink = regexp.MustCompile(`\[\w+\]`)

// prose returns the doc comment of name as Markdown. A link to an operation or a constant is
// replaced with the name that it has in the API.
func (src *source) prose(name string) string {
	paragraphs := strings.Split(strings.TrimSpace(src.docs[name]), "\n\n")
	for i, p := range paragraphs {
		paragraphs[i] = strings.ReplaceAll(p, "\n", " ")
	}
	return docLink.ReplaceAllStringFunc(strings.Join(paragraphs, "\n\n"), func(link string) string {
		target := strings.Trim(link, "[]")
		if id, ok := src.operations[target]; ok {
			return "`" + id + "`"
		}
		for _, c := range src.constants {
			if c.name == target {
				return "`" + c.value + "`"
			}
		}
		return target
	})
}

// proseAfter returns the doc comment of name without its opening words, which must be the name
// followed by lead. It returns "" if the comment begins in any other way.
func (src *source) proseAfter(name, lead string) string {
	rest, ok := strings.CutPrefix(src.prose(name), name+lead)
	if !ok || rest == "" {
		return ""
	}
	return strings.ToUpper(rest[:1]) + rest[1:]
}
