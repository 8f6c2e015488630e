package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"
)

const megabyte = 1 << 20

// capped holds a running process to a limit of CPU time, and kills it if its
// memory passes a limit before the returned function is called. The kernel's own
// limits on memory count address space, of which the race detector takes terabytes.
func capped(t *testing.T, cmd *exec.Cmd, megabytes int) (release func()) {
	seconds := uint64(15)
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		seconds, megabytes = 10*seconds, 5*megabytes
	}
	_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_CPU, &unix.Rlimit{Cur: seconds, Max: seconds}, nil) // it may have ended
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for peak, kB := 0, 0; ; peak = max(peak, kB>>10) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, after, _ := strings.Cut(string(status), "VmHWM:")
			if _, _ = fmt.Sscan(after, &kB); kB>>10 > megabytes {
				t.Errorf("it took %d MB, and may take %d", kB>>10, megabytes)
				_ = cmd.Process.Kill()
				return
			}
			select {
			case <-done:
				t.Logf("%d MB of %d", peak, megabytes)
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()
	return func() { close(done); <-ended }
}

// input is a text, then a piece many times over, then an end. It is never in memory whole.
type input struct {
	start, piece string
	times        int
	end          string
}

func (in input) reader() io.Reader {
	const many = 1 << 16
	block := strings.Repeat(in.piece, min(many, in.times))
	parts := []io.Reader{strings.NewReader(in.start)}
	for left := in.times; left > 0; left -= many {
		parts = append(parts, strings.NewReader(block[:min(left, many)*len(in.piece)]))
	}
	return io.MultiReader(append(parts, strings.NewReader(in.end))...)
}

// multiplying writes n definitions, each of which uses the one before as its format says.
func multiplying(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const (
		manifest = `{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/manifest/v12.json"},"nodes":{},"macros":`
		event    = `{"eventTime":"2026-01-01T00:00:00Z","eventType":"START","run":{"runId":"1"},"job":{"namespace":"n","name":"j"},"x":"`
		record   = `{"kind":"entity","urn":"table:a","properties":`
		api      = `{"openapi":"3.0.0","info":{"title":"a"},"x":`
		entities = "entities:\n- urn: table:a\n  x: "
	)
	for name, c := range map[string]struct {
		command, file string // the file is named last; without one the input is standard input
		input         input
		size          int64 // to which the file is extended with a hole
		megabytes     int   // beyond what any command may take
		want          string
	}{
		"Markdown":           {"ingest", "a.md", input{}, 2*megabyte + 1, 0, "a.md: it is larger than 2 MB"},
		"Markdown nesting":   {"ingest", "a.md", input{"# A\n", "> - ", 500_000, ""}, 0, 0, "1 added"},
		"front matter":       {"ingest", "a.md", input{"---\nentities: ", "[", 100_000, "\n---\nA"}, 0, 0, "nested more than 200"},
		"skill":              {"ingest", "SKILL.md", input{}, 2*megabyte + 1, 0, "larger than 2 MB"},
		"CODEOWNERS":         {"ingest", "CODEOWNERS", input{}, 3*megabyte + 1, 0, "larger than 3 MB"},
		"wildcards":          {"ingest", "CODEOWNERS", input{"* @a\n", "*a", 13, " @a"}, 0, 0, "at most 12 wildcards"},
		"gitignore":          {"ingest --json .", ".gitignore", input{}, 2*megabyte + 1, 0, "larger than 2 MB"},
		"YAML":               {"ingest", "a.yaml", input{start: entities}, 64*megabyte + 1, 200, "larger than 64 MB"},
		"YAML nesting":       {"ingest", "a.yaml", input{entities, "[", 200, strings.Repeat("]", 200)}, 0, 0, "a.yaml:3: values are nested more than 200"},
		"YAML values":        {"ingest", "a.yaml", input{entities + "[", "0,", 5_000_001, "0]"}, 0, 0, "more than 5000000 values"},
		"YAML aliases":       {"ingest", "a.yaml", input{start: entities + "&a0 x\n" + multiplying("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", 60)}, 0, 0, "expand to more than 1000000"},
		"JSON nesting":       {"ingest", "a.json", input{api, "[", 201, strings.Repeat("]", 201) + "}"}, 0, 0, "nested more than 200"},
		"manifest":           {"ingest", "manifest.json", input{start: manifest}, 1<<30 + 1, 0, "larger than 1024 MB"},
		"manifest nesting":   {"ingest", "manifest.json", input{manifest + `{"m":{"meta":`, "[", 10_001, ""}, 0, 0, "max depth"},
		"line":               {"ingest -", "", input{record, " ", 16 * megabyte, "{}}"}, 0, 0, "longer than 16 MB"},
		"line nesting":       {"ingest -", "", input{record, "[", 8 * megabyte, ""}, 0, 0, "max depth"},
		"URN":                {"ingest -", "", input{`{"kind":"entity","urn":"`, "a", 4097, `"}`}, 0, 0, "at most 4096"},
		"event":              {"ingest -", "", input{event, "a", 33 * megabyte, `"}`}, 0, 200, "an event is over 32 MB"},
		"unusable events":    {"ingest -", "", input{event + `"}`, "{}", 10_001, ""}, 0, 0, "more than 10000 events"},
		"SQL":                {"ingest", "a.sql", input{start: "create table a (id int);\n"}, 257 * megabyte, 1000, "over 256 MB"},
		"SQL nesting":        {"ingest", "a.sql", input{"create view v as select ", "(", 401, "1" + strings.Repeat(")", 401)}, 0, 0, "more than 400 levels"},
		"SQL columns":        {"ingest", "a.sql", input{start: "create table t (" + multiplying("c%d_%d int, ", 33_000) + "a int);"}, 0, 0, "more than 33000 columns"},
		"settings":           {"status --config", "c.json", input{}, 64*megabyte + 1, 200, "over 64 MB"},
		"settings nesting":   {"status --config", "c.json", input{"", `["]",`, megabyte, ""}, 0, 0, "nested more than 10000"},
		"defaults":           {"status --config", "c.json", input{start: `{"defaults":{"V0":"x"` + multiplying(`,"V%d":"${V%d}${V%[2]d}"`, 60) + "}}"}, 0, 0, "more than 1 MB"},
		"variables":          {"status", ".env", input{start: "V0=x\n" + multiplying("V%d=${V%d}$V%[2]d\n", 60)}, 0, 0, "more than 1 MB"},
		"saved tools":        {"check", "t.json", input{`{"tools":[{"inputSchema":`, "[", 2 * megabyte, ""}, 0, 0, "not whole JSON"},
		"argument":           {"search " + strings.Repeat("a", 64<<10+1), "", input{}, 0, 0, "the limit is 65,536"},
		"seeds":              {"assemble a --demo --seed-urns " + multiplying("t%d%d,", 51), "", input{}, 0, 0, "the limit is 50"},
		"steps":              {"query --demo [" + strings.Repeat(`{"type":"a"},`, 100) + `{"type":"a"}]`, "", input{}, 0, 0, "100 steps at most"},
		"MCP message":        {"stdio", "", input{"", " ", 16*megabyte + 1, ""}, 0, 0, "at most 16 MB"},
		"MCP nesting":        {"stdio", "", input{"", "[", 8 * megabyte, "\n"}, 0, 0, "the line is not JSON"},
		"a tool's arguments": {"tools call a:b -", "", input{"", " ", 16*megabyte + 1, ""}, 0, 0, "over 16 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			u, dir, args := newUser(t), t.TempDir(), strings.Fields(c.command)
			if c.file != "" {
				f, err := os.Create(filepath.Join(dir, c.file))
				u.check(err)
				n, err := io.Copy(f, c.input.reader())
				u.check(err)
				u.check(f.Truncate(max(n, c.size)))
				u.check(f.Close())
			}
			switch c.file {
			case "":
			case ".env":
				u.env = append(u.env, "SEXTANT_ENV_FILE=.env")
			case ".gitignore":
				u.check(os.WriteFile(filepath.Join(dir, "a.md"), []byte("A"), 0o600))
			default:
				args = append(args, c.file)
			}
			cmd := u.command("sextant", args...)
			if cmd.Dir = dir; c.file == "" {
				cmd.Stdin = c.input.reader()
			}
			endsSaying(t, cmd, c.megabytes, c.want)
		})
	}
}

// endsSaying runs a command under caps. It must end by itself, with a short text that has the wanted words.
func endsSaying(t *testing.T, cmd *exec.Cmd, megabytes int, want string) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	release := capped(t, cmd, 250+megabytes)
	err := cmd.Wait()
	release()
	if text := out.String(); !cmd.ProcessState.Exited() || !strings.Contains(text, want) || len(text) > 20_000 {
		t.Errorf("want %q, got %v and %d bytes:\n%.1000s", want, err, len(text), text)
	}
}

func TestRequestPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "SEXTANT_MAX_REQUEST_MB=65")
	server, url := u.serve()
	defer capped(t, server, 500)()

	var member bytes.Buffer // gzip reads members one after another as one text
	zipped := gzip.NewWriter(&member)
	_, _ = zipped.Write(append(bytes.Repeat([]byte(" "), megabyte-1), '\n'))
	u.check(zipped.Close())
	bomb := strings.Repeat(member.String(), 200)

	for _, c := range []struct {
		route, encoding, body string
		status                int
		want                  string
	}{
		{"POST /v1/batch", "gzip", bomb, 413, fmt.Sprint(65 * megabyte)},
		{"POST /v1/imports", "gzip", bomb, 413, fmt.Sprint(65 * megabyte)},
		{"POST /api/v1/lineage", "gzip", bomb, 400, "over 32 MB"},
		{"PUT /v1/entity", "gzip", bomb, 413, fmt.Sprint(16 * megabyte)},
		{"POST /v1/remember", "gzip", bomb, 413, fmt.Sprint(megabyte)},
		{"POST /v1/remember", "", strings.Repeat(" ", megabyte+1), 413, fmt.Sprint(megabyte)},
		{"POST /v1/remember", "", `{"urn":` + strings.Repeat("[", 10_001), 400, "max depth"},
		{"POST /api/v1/lineage/batch", "", "[" + strings.Repeat("{},", 10_000) + "{}]", 400, "more than 10000 events"},
		{"POST /mcp", "", strings.Repeat(" ", 16*megabyte+1), 413, ""},
		{"GET /v1/search?text=" + strings.Repeat("a", 64<<10+1), "", "", 400, "the limit is 65,536"},
		{"GET /v1/entities?limit=10001", "", "", 400, "to 10000"},
		{"GET /v1/status", "", "", 200, `"revision":0`},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		r, err := http.NewRequest(method, strings.TrimSuffix(url, "/mcp")+path, strings.NewReader(c.body))
		u.check(err)
		r.Header = http.Header{"Content-Encoding": {c.encoding}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(r)
		u.check(err)
		text, _ := io.ReadAll(io.LimitReader(response.Body, 2000))
		if response.Body.Close(); response.StatusCode != c.status || !strings.Contains(string(text), c.want) {
			t.Errorf("%.40s: got %d %s, want %d and %q", c.route, response.StatusCode, text, c.status, c.want)
		}
	}
}

func TestReplyPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const text = `{"content":[{"type":"text","text":"`
	for name, c := range map[string]struct {
		result    input
		megabytes int
		want      string
	}{
		"size":            {input{text, "a", 128 * megabyte, `"}]}`}, 400, "limit of 128 MB"},
		"nesting":         {input{`{"structuredContent":`, "[", megabyte, ""}, 0, "max depth"},
		"nesting as text": {input{text, "[", 4 * megabyte, `"}]}`}, 0, "Shortened from"},
	} {
		t.Run(name, func(t *testing.T) {
			backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				result, known := map[string]input{
					"initialize": {start: `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"b","version":"1"}}`},
					"tools/list": {start: `{"tools":[{"name":"get","inputSchema":{"type":"object"}}]}`},
					"tools/call": c.result,
				}[gjson.GetBytes(body, "method").Str]
				id := gjson.GetBytes(body, "id").Raw
				w.Header().Set("Content-Type", "application/json")
				switch {
				case id == "":
					w.WriteHeader(http.StatusAccepted)
				case !known:
					fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`, id)
				default:
					result.start, result.end = `{"jsonrpc":"2.0","id":`+id+`,"result":`+result.start, result.end+"}"
					_, _ = io.Copy(w, result.reader()) // the gateway hangs up on one that is too long
				}
			}))
			defer backend.Close()
			u := newUser(t)
			u.front(object{"b": object{"url": backend.URL}})
			endsSaying(t, u.command("sextant", "tools", "call", "b:get"), c.megabytes, c.want)
		})
	}
}
