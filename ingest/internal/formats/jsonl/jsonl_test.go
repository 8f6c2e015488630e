package jsonl_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestJSONLinesAsPeopleSaveThem(t *testing.T) {
	want := graph.Batch{Partial: true, Remove: graph.Records{Entities: []graph.Entity{{URN: "old"}}}, Records: graph.Records{
		Entities: []graph.Entity{{
			URN: "table:café", Type: "table", Name: "Café", Description: "x\ny", Source: "s",
			Aliases: []string{"c"}, Properties: `{"a":null,"z":9007199254740993}`,
		}},
		Edges:     []graph.Edge{{Source: "a", Target: "b", Type: "feeds"}},
		Documents: []graph.Document{{Entity: "a", Title: "T", Body: "B", Source: "wiki", SourceID: "17"}},
	}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ingesttest.EachKind)
	ingesttest.Must(t, err)
	for name, text := range map[string]string{
		"clean":            ingesttest.EachKind,
		"byte-order mark":  "\ufeff" + ingesttest.EachKind,
		"UTF-16":           utf16,
		"CRLF, blank rows": "\r\n" + strings.ReplaceAll(ingesttest.EachKind, "\n", "\r\n \r\n"),
		"no last newline":  strings.TrimSpace(ingesttest.EachKind),
		"letter case":      strings.NewReplacer(`"kind":"edge"`, `"Kind":"Edge"`, `"urn"`, `"URN"`).Replace(ingesttest.EachKind),
	} {
		imp, err := ingesttest.Stream(t, text, ingest.Options{})
		if diff := cmp.Diff(want, imp.Batch); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestALongFileKeepsEveryRecordInOrder(t *testing.T) {
	var text strings.Builder
	want := graph.Batch{Partial: true}
	for i := range 5000 {
		urn, next, properties := fmt.Sprint("table:", i), fmt.Sprint("table:", i+1), graph.Properties(fmt.Sprintf(`{"n":%d}`, i))
		fmt.Fprintf(&text, `{"kind":"entity","urn":%q,"properties":%s}`+"\n", urn, properties)
		fmt.Fprintf(&text, `{"kind":"edge","source_urn":%q,"target_urn":%q,"type":"feeds"}`+"\n", urn, next)
		fmt.Fprintf(&text, `{"kind":"edge","source_urn":%q,"target_urn":%q,"type":"feeds","remove":true}`+"\n", next, urn)
		want.Entities = append(want.Entities, graph.Entity{URN: urn, Properties: properties})
		want.Edges = append(want.Edges, graph.Edge{Source: urn, Target: next, Type: "feeds"})
		want.Remove.Edges = append(want.Remove.Edges, graph.Edge{Source: next, Target: urn, Type: "feeds"})
	}
	imp, err := ingesttest.Stream(t, text.String(), ingest.Options{})
	ingesttest.Must(t, err)
	if diff := cmp.Diff(want, imp.Batch); diff != "" {
		t.Error(diff)
	}
}

func TestBadJSONLinesAreRefusedWithLineAndCause(t *testing.T) {
	for line, cause := range map[string]string{
		`{"kind":"entity","urn":"table:b`:                    "truncated",
		`{"kind":"entity" "urn":"b"}`:                        "invalid JSON at column 18",
		`{"kind":"entity","urn":"b"},`:                       "invalid JSON at column 28",
		`{"kind":"entity","urn":"b",`:                        "truncated",
		`[{"kind":"entity","urn":"b"}]`:                      "JSON array",
		`urn,type`:                                           "want a JSON object",
		`{"urn":"b"}`:                                        `no "kind"`,
		`{"kind":"entty","urn":"b"}`:                         `unknown kind "entty"`,
		`{"kind":"entity","name":"b"}`:                       `"urn" is missing`,
		`{"kind":"entity","urn":" "}`:                        `"urn" is missing or empty`,
		`{"kind":"entity","urn":7}`:                          "want a string",
		`{"kind":"entity","urn":"b","urn":"c"}`:              "given twice",
		`{"kind":"entity","urn":"b\u001b[2J"}`:               "control character",
		`{"kind":"entity","urn":"b","aliases":["\n"]}`:       "control character",
		`{"kind":"entity","urn":"b","aliases":[1]}`:          "list of strings",
		`{"kind":"entity","urn":"b","summary":"x"}`:          `unknown field "summary"`,
		`{"kind":"entity","urn":"b","properties":[1]}`:       "must be an object",
		`{"kind":"entity","urn":"b","remove":"yes"}`:         "true or false",
		`{"kind":"edge","source":"a","target":"b"}`:          "source_urn, target_urn",
		`{"kind":"edge","source_urn":"a","target_urn":"b"}`:  `"type" is missing`,
		`{"kind":"document","title":"T"}`:                    `"entity_urn" is missing`,
		`{"kind":"document","entity_urn":"a"}`:               `no "title"`,
		"{\"kind\":\"entity\",\"urn\":\"caf\xe9\"}":          "not UTF-8",
		`{"kind":"entity","urn":"` + long(5000, "x") + `"}`:  "at most 4096",
		`{"kind":"entity","properties":` + long(100000, "["): "exceeded max depth",
		`{"kind":"entity","name":"` + long(17<<20, "x"):      "longer than 16 MB",
	} {
		imp, err := ingesttest.Stream(t, ingesttest.OneEntity+"\n"+line, ingest.Options{})
		ingesttest.WantError(t, err, "in:3: ", cause)
		if imp.Batch.Len() != 0 || imp.Err == nil {
			t.Errorf("%.40s left records, or no Err", line)
		}
	}
}

func long(n int, s string) string { return strings.Repeat(s, n) }

func TestStreamReplacesOnlyANamedOrigin(t *testing.T) {
	for _, c := range []struct {
		text, origin, wantOrigin string
		wantPartial              bool
	}{
		{ingesttest.OneEntity, "", "", true},
		{ingesttest.OneEntity, "crm", "crm", false},
		{`{"kind":"entity","urn":"table:a","remove":true}`, "crm", "crm", true},
		{ingesttest.ManifestOf(ingesttest.Model("a", "")), "", "dbt:shop", true},
		{ingesttest.ManifestOf(ingesttest.Model("a", "")), "prod", "prod", false},
	} {
		imp, err := ingesttest.Stream(t, c.text, ingest.Options{Origin: c.origin})
		ingesttest.Must(t, err)
		if b := imp.Batch; b.Origin != c.wantOrigin || b.Partial != c.wantPartial {
			t.Errorf("%.50s with origin %q: got origin %q, partial %v", c.text, c.origin, b.Origin, b.Partial)
		}
	}
	_, err := ingesttest.Stream(t, "\n", ingest.Options{Origin: "crm"})
	ingesttest.WantError(t, err, "in: it holds no records")
}

func TestStreamReportsWhyReadingFailed(t *testing.T) {
	cut := errors.New("connection reset")
	for _, lines := range []int{0, 1000} {
		src := io.MultiReader(strings.NewReader(long(lines, ingesttest.OneEntity)+`{"kind":`), iotest.ErrReader(cut))
		if _, err := ingest.Stream(t.Context(), src, "in", ingest.Options{}); !errors.Is(err, cut) {
			t.Errorf("after %d lines: got %v, want %v", lines, err, cut)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add(ingesttest.EachKind)
	f.Add(ingesttest.ManifestOf(ingesttest.Model("a", `"columns":{"id":{"meta":{"x":[1]}}},"meta":{"owner":"@a"}`), ingesttest.Model("b", ingesttest.DependsOn("model.shop.a"))))
	f.Fuzz(func(t *testing.T, text string) {
		imp, err := ingesttest.Stream(t, text, ingest.Options{})
		if (err == nil) == (imp.Batch.Len()+imp.Batch.Remove.Len() == 0) {
			t.Errorf("error %v with %d records", err, imp.Batch.Len())
		}
	})
}

// BenchmarkJSONLines reads 100,000 entities and 400,000 edges.
func BenchmarkJSONLines(b *testing.B) {
	const n = 100_000
	var text bytes.Buffer
	urn := func(i int) string { return fmt.Sprintf("urn:dbt:table:commerce.order_events_hourly_%d", i%n) }
	for i := range n {
		fmt.Fprintf(&text, `{"kind":"entity","urn":%q,"type":"table","name":"order_events_hourly_%d","description":%q,"source":"dbt",`+
			`"properties":{"domain":"commerce","layer":"mart","tier":%d}}`+"\n", urn(i), i, long(12, "Some words. "), i)
		for step := range 4 {
			fmt.Fprintf(&text, `{"kind":"edge","source_urn":%q,"target_urn":%q,"type":"feeds","properties":{}}`+"\n", urn(i), urn(i*7+step))
		}
	}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		_, err := ingest.Stream(b.Context(), bytes.NewReader(text.Bytes()), "in", ingest.Options{})
		ingesttest.Must(b, err)
	}
}

func TestKnownTypesInAnySpelling(t *testing.T) {
	im, err := ingesttest.Stream(t, `{"kind":" Entity ","urn":"a","type":"TABLE"}
{"kind":"entity","urn":"b","type":"MLModel"}
{"kind":"edge","source_urn":"a","target_urn":"b","type":"DEPENDS_ON"}
{"kind":"edge","source_urn":"a","target_urn":"b","type":"ownedBy"}
{"kind":"edge","source_urn":"a","target_urn":"b","type":"Trained On"}`, ingest.Options{})
	ingesttest.Must(t, err)
	var types []string
	for _, e := range im.Batch.Entities {
		types = append(types, e.Type)
	}
	for _, e := range im.Batch.Edges {
		types = append(types, e.Type)
	}
	ingesttest.WantList(t, "types", types, "table", "MLModel", "depends_on", "owned_by", "Trained On")
}

func TestJSONLinesLoseLogins(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"a.jsonl": `{"kind":"entity","urn":"job:a","properties":` +
		`{"url":"postgres://app:p@ss@db/shop","help":"http://wiki:80\nops@example.com","ask":"http://wiki:80?to=ops@example.com"}}`})
	w.Has("job:a", "url", "postgres://db/shop", "help", "http://wiki:80\nops@example.com", "ask", "http://wiki:80?to=ops@example.com")
}
