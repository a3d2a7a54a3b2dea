package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const module = "github.com/countersign/countersign"

// publicPackages type-checks the packages of the module that a program can import.
func (t tree) publicPackages() ([]*types.Package, error) {
	listed, err := t.run("go", "list", "-export", "-f", "{{if .GoFiles}}{{.Name}} {{.ImportPath}} {{.Export}}{{end}}", "./...")
	if err != nil {
		return nil, err
	}
	var packages []*types.Package
	for line := range strings.Lines(string(listed)) {
		columns := strings.SplitN(strings.TrimSpace(line), " ", 3)
		name, path, exportFile := columns[0], columns[1], columns[2]
		if name == "main" || slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		open := func(string) (io.ReadCloser, error) { return os.Open(exportFile) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		if err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// exportData returns apidiff's description of the given packages.
func (t tree) exportData(packages []*types.Package) ([]byte, error) {
	whole := filepath.Join(t.scratch, "module.zip")
	if _, err := t.run(t.apidiff, "-m", "-w", whole, module); err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(whole)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	var data bytes.Buffer
	public := zip.NewWriter(&data)
	for _, entry := range archive.File {
		path, isPackage := strings.CutSuffix(entry.Name, ".x")
		if isPackage && !slices.ContainsFunc(packages, func(p *types.Package) bool { return p.Path() == path }) {
			continue
		}
		if err := public.Copy(entry); err != nil {
			return nil, err
		}
	}
	err = public.Close()
	return data.Bytes(), err
}

// goBreaks returns the incompatible changes that apidiff finds since the export data in a file.
func (t tree) goBreaks(exportFile string) (breaks []string, _ error) {
	report, err := t.run(t.apidiff, "-m", "-incompatible", exportFile, module)
	for line := range strings.Lines(string(report)) { // apidiff exits with 0 whatever it finds
		breaks = append(breaks, "Go API "+strings.TrimPrefix(strings.TrimSpace(line), "- "))
	}
	return breaks, err
}

// addGoTypes adds the members of a package's exported types. apidiff matches a type from another
// package only by its name, so it misses a change to a type that was moved and left behind as an alias.
func (s surface) addGoTypes(pkg *types.Package) {
	unqualified := func(*types.Package) string { return "" }
	for _, name := range pkg.Scope().Names() {
		declared, isType := pkg.Scope().Lookup(name).(*types.TypeName)
		if !isType || !declared.Exported() {
			continue
		}
		object := "type " + strings.TrimPrefix(pkg.Path(), module+"/") + "." + name
		s.set(outputs, object, shape{Object: object})
		typ := declared.Type()
		if types.Comparable(typ) {
			s.set(object, "(comparable)", shape{})
		}
		if fields, isStruct := typ.Underlying().(*types.Struct); isStruct {
			for field := range fields.Fields() {
				if field.Exported() {
					s.set(object, field.Name(), shape{Type: types.TypeString(field.Type(), unqualified)})
				}
			}
		}
		if !types.IsInterface(typ) {
			typ = types.NewPointer(typ)
		}
		for method := range types.NewMethodSet(typ).Methods() {
			if method.Obj().Exported() {
				s.set(object, method.Obj().Name()+"()", shape{})
			}
		}
	}
}

// errorCodes returns the values of the constants of type Code in package contracts.
func errorCodes(contracts *types.Package) (codes []string, _ error) {
	code := contracts.Scope().Lookup("Code")
	for _, name := range contracts.Scope().Names() {
		c, isConstant := contracts.Scope().Lookup(name).(*types.Const)
		if isConstant && code != nil && types.Identical(c.Type(), code.Type()) {
			codes = append(codes, constant.StringVal(c.Val()))
		}
	}
	if len(codes) == 0 {
		return nil, fmt.Errorf("%s declares no constant of type Code", contracts.Path())
	}
	return codes, nil
}
