package hnsw

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// field matches a name, description or question in JSON or YAML.
var field = regexp.MustCompile(`(?m)\b(name|title|summary|description|query)"?: *(?:"((?:[^"\\\n]|\\.)+)"|(\w.+)$)`)

// corpus returns n different short texts and, apart from them, some queries.
// The texts are the names, descriptions and sentences in the public data,
// topped up with the near-duplicate names of a generated catalogue. Half the
// queries are people's questions, and half are more such texts.
func corpus(b *testing.B, n, queries int) (texts, asked []string) {
	var questions []string
	seen := map[string]bool{"": true}
	add := func(to *[]string, text string) {
		words := strings.Fields(strings.NewReplacer("_", " ", `\n`, " ").Replace(strings.ToLower(text)))
		if text = strings.Join(words[:min(len(words), 20)], " "); !seen[text] {
			seen[text], *to = true, append(*to, text)
		}
	}

	data := os.DirFS(testkit.Shared(b, "data"))
	err := fs.WalkDir(data, ".", func(path string, _ fs.DirEntry, err error) error {
		ext := filepath.Ext(path)
		if err != nil || !slices.Contains([]string{".json", ".jsonl", ".yaml", ".md"}, ext) {
			return err
		}
		content, err := fs.ReadFile(data, path)
		if ext == ".md" {
			for sentence := range strings.SplitSeq(strings.ReplaceAll(string(content), ". ", "\n"), "\n") {
				add(&texts, sentence)
			}
			return err
		}
		for _, m := range field.FindAllStringSubmatch(string(content), -1) {
			if m[1] == "query" {
				add(&questions, m[2]+m[3])
			} else {
				add(&texts, m[2]+m[3])
			}
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	r := seeded(1)
	shuffle := func(s []string) { r.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] }) }
	shuffle(questions)
	asked, texts = slices.Clone(questions[:queries/2]), append(texts, questions[queries/2:]...)
	public, wanted := len(texts), n+queries-len(asked)

	generator := testkit.Shared(b, "tools", "gen_graph.py")
	lines, err := exec.Command(testkit.Program(b, "python3"), generator, strconv.Itoa(wanted*5/4), "1").Output()
	if err != nil {
		b.Fatalf("running %s: %v", generator, err)
	}
	for line := range bytes.Lines(lines) {
		if len(texts) >= wanted {
			break
		}
		var entity struct{ Name string }
		if err := json.Unmarshal(line, &entity); err != nil {
			b.Fatal(err)
		}
		add(&texts, entity.Name)
	}
	if len(texts) < wanted {
		b.Fatalf("found %d different texts, want %d", len(texts), wanted)
	}
	b.Logf("%d texts, of which %d are from the public data", len(texts), public)
	shuffle(texts)
	return texts[:n], append(asked, texts[n:wanted]...)
}
