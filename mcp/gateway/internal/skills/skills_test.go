package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestFind(t *testing.T) {
	dir, files := t.TempDir(), fstest.MapFS{}
	for path, text := range map[string]string{
		"a/SKILL.md":         "---\nname: \"deploy\"\ndescription: >\n  Ship a\n  release.\nlicense: MIT\n---\nSteps",
		"team/b/SKILL.md":    "\ufeff---\r\nName: review\r\ndescription: Use when: a diff is open\r\n---\r\n",
		"bare/skill.md":      "# Title\n\nFirst words.\n",
		"too/far/c/SKILL.md": "x",
		"z/SKILL.md":         "---\nname: deploy\n---\n",
	} {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	found, err := Find([]string{filepath.Join(dir, "absent"), dir})
	var got []string
	for _, s := range found {
		got = append(got, s.Name+": "+s.Description)
	}
	if diff := cmp.Diff([]string{"bare: First words.", "deploy: Ship a release.", "review: Use when: a diff is open"}, got); diff != "" {
		t.Error(diff)
	}
	if err == nil || !strings.Contains(err.Error(), "absent") || !strings.Contains(err.Error(), "the same name") {
		t.Errorf("the error is %v", err)
	}
}
