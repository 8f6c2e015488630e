package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// variable matches the name of an environment variable that Sextant reads, as the source spells it.
var variable = regexp.MustCompile(`"((?:SEXTANT|TOOL_COMPASS|TOOL_GUARDIAN|HF|HUGGINGFACE|GRADIO|CLAUDE)_[A-Z_]+)"`)

// source adds the exported names of a module, and the variables that it names.
func (s *surface) source(root string) error {
	module := os.DirFS(root)
	return fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if base := entry.Name(); entry.IsDir() && name != "." && (base[0] == '.' || strings.Contains(base, "test") || base == "node_modules") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		text, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		for _, match := range variable.FindAllStringSubmatch(string(text), -1) {
			if !strings.HasPrefix(match[1], "SEXTANT_TEST_") {
				s.addf("env %s", match[1])
			}
		}
		if slices.Contains(strings.Split(name, "/"), "internal") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err == nil && file.Name.Name != "main" {
			s.exports("go "+path.Dir(name), file)
		}
		return err
	})
}

func (s *surface) exports(pkg string, file *ast.File) {
	ast.FileExports(file)
	anonymise(file)
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			signature := d.Name.Name + strings.TrimPrefix(types.ExprString(d.Type), "func")
			if d.Recv == nil {
				s.addf("%s func %s", pkg, signature)
			} else if receiver := types.ExprString(d.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				s.addf("%s method (%s) %s", pkg, receiver, signature)
			}
		case *ast.GenDecl:
			s.declared(pkg, d)
		}
	}
}

func (s *surface) declared(pkg string, d *ast.GenDecl) {
	for place, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for i, name := range spec.Names {
				line := fmt.Sprint(pkg, " ", d.Tok, " ", name.Name)
				if spec.Type != nil {
					line += " " + types.ExprString(spec.Type)
				}
				if d.Tok == token.CONST && spec.Values == nil {
					line += fmt.Sprint(" at iota ", place)
				} else if d.Tok == token.CONST {
					line += " = " + types.ExprString(spec.Values[i])
				}
				s.addf("%s", line)
			}
		case *ast.TypeSpec:
			fields, ok := spec.Type.(*ast.StructType)
			if !ok { // an interface is one line, since a new method breaks those who implement it
				s.addf("%s type %s %s", pkg, spec.Name, types.ExprString(spec.Type))
				continue
			}
			s.addf("%s type %s struct", pkg, spec.Name)
			for _, f := range fields.Fields.List {
				if f.Names == nil {
					s.addf("%s type %s embeds %s", pkg, spec.Name, types.ExprString(f.Type))
				}
				for _, name := range f.Names {
					s.addf("%s field %s.%s %s", pkg, spec.Name, name, types.ExprString(f.Type))
				}
			}
		}
	}
}

// anonymise drops the names that no other module can rely on: those of
// parameters, and of the types of internal packages.
func anonymise(file *ast.File) {
	internal := map[string]bool{}
	for _, spec := range file.Imports {
		internal[path.Base(strings.Trim(spec.Path.Value, `"`))] = strings.Contains(spec.Path.Value, "/internal/")
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if pkg, ok := n.X.(*ast.Ident); ok && internal[pkg.Name] {
				pkg.Name, n.Sel.Name = "internal", "_"
			}
		case *ast.FuncType:
			n.Params, n.Results = unnamed(n.Params), unnamed(n.Results)
		}
		return true
	})
}

func unnamed(fields *ast.FieldList) *ast.FieldList {
	if fields == nil {
		return nil
	}
	bare := &ast.FieldList{}
	for _, f := range fields.List {
		for range max(1, len(f.Names)) {
			bare.List = append(bare.List, &ast.Field{Type: f.Type})
		}
	}
	return bare
}

// exportedName finds the package and the name in a line that exports made.
var exportedName = regexp.MustCompile(`^go (\S+) \w+ (?:\(\S+\) |\w+\.)?(\w+)`)

// promisable reports whether a new line is to be recorded. A Go name is only if an Example of its package uses it.
func promisable(root, line string) bool {
	match := exportedName.FindStringSubmatch(line)
	if match == nil {
		return true
	}
	examples, _ := os.ReadFile(path.Join(root, match[1], "example_test.go"))
	return regexp.MustCompile(`\.` + match[2] + `\b|\b` + match[2] + `:`).Match(examples)
}
