// Package docs_test holds the manual to the code.
package docs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	linkedLimit = regexp.MustCompile(`\[([^\]]+)\]\(([^ )]+) "(\w+)"\)`)
	limitUnits  = map[string]int64{"": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "s": 1e9, "min": 60e9}
)

func TestLimitsAreTheCodes(t *testing.T) {
	page, err := os.ReadFile("limits.md")
	if err != nil {
		t.Fatal(err)
	}
	linked := linkedLimit.FindAllStringSubmatch(string(page), -1)
	if len(linked) == 0 {
		t.Fatal("limits.md no longer has the form that this test reads")
	}
	for _, m := range linked {
		figure, unit, _ := strings.Cut(strings.ReplaceAll(m[1], ",", ""), " ")
		n, _ := strconv.ParseInt(figure, 10, 64)
		if got := constantIn(t, m[2], m[3]); got != strconv.FormatInt(n*limitUnits[unit], 10) {
			t.Errorf("limits.md says %s, and %s in %s is %s", m[1], m[3], m[2], got)
		}
	}
}

// constantIn reads a constant from a package's source, since most are not exported.
func constantIn(t *testing.T, dir, name string) string {
	durations := strings.NewReplacer("time.Second", "1000000000", "time.Minute", "60000000000")
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name && len(spec.Values) == 1 && !strings.HasSuffix(path, "_test.go") {
				result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, durations.Replace(types.ExprString(spec.Values[0])))
				if err != nil {
					t.Fatalf("%s in %s: %v", name, path, err)
				}
				return result.Value.ExactString()
			}
		}
	}
	return "not there"
}
