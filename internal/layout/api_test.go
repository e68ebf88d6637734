package layout_test

import (
	"flag"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the public API to api.txt")

func TestThePublicAPIIsTheListedOne(t *testing.T) {
	var api []string
	for _, file := range sources(t) {
		if !file.isTest() && file.Name.Name != "main" && !strings.Contains("/"+file.name, "/internal/") {
			for _, line := range exported(file.File) {
				api = append(api, file.dir()+": "+line+"\n")
			}
		}
	}
	slices.Sort(api)
	api = slices.Compact(api) // each system has its own file
	if *update {
		if err := os.WriteFile("api.txt", []byte(strings.Join(api, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listed := slices.Collect(strings.Lines(read(t, "internal/layout/api.txt")))
	for _, line := range listed {
		if !slices.Contains(api, line) {
			t.Errorf("gone or changed, though a released name must stay: %s", line)
		}
	}
	for _, line := range api {
		if !slices.Contains(listed, line) {
			t.Errorf("new; unexport it, or promise it with `go test ./internal/layout -update`: %s", line)
		}
	}
}

// exported has a line for each name, field and method that a file gives to other modules.
func exported(file *ast.File) (lines []string) {
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Name.IsExported() && d.Recv == nil {
				lines = append(lines, "func "+d.Name.Name+signature(d.Type))
			} else if d.Name.IsExported() && ast.IsExported(strings.TrimPrefix(typesOf(d.Recv), "*")) {
				lines = append(lines, "method ("+typesOf(d.Recv)+") "+d.Name.Name+signature(d.Type))
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.ValueSpec:
					lines = append(lines, exportedValues(d.Tok, s)...)
				case *ast.TypeSpec:
					lines = append(lines, exportedType(s)...)
				}
			}
		}
	}
	return lines
}

func exportedValues(kind token.Token, spec *ast.ValueSpec) (lines []string) {
	for _, name := range spec.Names {
		if line := kind.String() + " " + name.Name; name.IsExported() && spec.Type != nil {
			lines = append(lines, line+" "+typeText(spec.Type))
		} else if name.IsExported() {
			lines = append(lines, line)
		}
	}
	return lines
}

func exportedType(spec *ast.TypeSpec) []string {
	if !spec.Name.IsExported() {
		return nil
	}
	head := "type " + spec.Name.Name + parameters(spec.TypeParams)
	if spec.Assign.IsValid() {
		head += " ="
	}
	switch t := spec.Type.(type) {
	case *ast.StructType:
		return members(head+" struct", t.Fields)
	case *ast.InterfaceType:
		return members(head+" interface", t.Methods)
	}
	return []string{head + " " + typeText(spec.Type)}
}

// members keeps tags, which are the field names of our formats.
func members(head string, list *ast.FieldList) []string {
	lines := []string{head}
	for _, field := range list.List {
		text := typeText(field.Type)
		if field.Tag != nil {
			text += " " + field.Tag.Value
		}
		if field.Names == nil {
			lines = append(lines, head+", embedded "+text)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, head+", "+name.Name+" "+text)
			}
		}
	}
	return lines
}

func typeText(t ast.Expr) string {
	if function, ok := t.(*ast.FuncType); ok {
		return "func" + signature(function)
	}
	return types.ExprString(t)
}

// signature leaves out the names of parameters, on which no caller depends.
func signature(f *ast.FuncType) string {
	text := parameters(f.TypeParams) + "(" + typesOf(f.Params) + ")"
	if f.Results != nil {
		text += " (" + typesOf(f.Results) + ")"
	}
	return text
}

func parameters(generic *ast.FieldList) string {
	if generic == nil {
		return ""
	}
	return "[" + typesOf(generic) + "]"
}

func typesOf(list *ast.FieldList) string {
	var texts []string
	for _, field := range list.List {
		texts = append(texts, slices.Repeat([]string{typeText(field.Type)}, max(len(field.Names), 1))...)
	}
	return strings.Join(texts, ", ")
}
