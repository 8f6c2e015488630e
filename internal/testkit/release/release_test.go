// Package release holds the tests of what is shipped: the archives, `go
// install`, the compose file and the workflow.
package release

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v4"

	"github.com/sextant/sextant/internal/testkit"
)

const module = "github.com/sextant/sextant"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns what a program printed, given a folder and more variables.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestWorkflowIsValid(t *testing.T) {
	run(t, testkit.Root(), nil, "actionlint", ".github/workflows/ci.yml")
}

func TestComposeFileIsValid(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "configuration.md"))
	check(t, err)
	for profile, want := range map[string][]string{"": {"postgres", "sextant"}, "with-ollama": {"ollama", "ollama-pull", "postgres", "sextant"}} {
		var file struct {
			Services map[string]struct{ Environment map[string]string }
		}
		env := []string{"POSTGRES_PASSWORD=p@ss/word", "SEXTANT_GATEWAY_AUTH_TOKEN=token", "COMPOSE_PROFILES=" + profile}
		check(t, json.Unmarshal([]byte(run(t, testkit.Root(), env, "docker-compose", "config", "--format", "json")), &file))
		if got := slices.Sorted(maps.Keys(file.Services)); !slices.Equal(got, want) {
			t.Errorf("the profile %q has %v, want %v", profile, got, want)
		}
		for name := range file.Services["sextant"].Environment {
			if key, ours := strings.CutPrefix(name, "SEXTANT_"); ours && !strings.Contains(string(manual), "| `"+strings.ToLower(key)+"` |") {
				t.Errorf("%s is no setting", name)
			}
		}
	}
}

// Only this machine's archive is built, and without -trimpath, so that it is a
// link of what `make build` compiled. `make snapshot` builds all six.
func TestArchiveWorks(t *testing.T) {
	root, dir := testkit.Root(), t.TempDir()
	text, err := os.ReadFile(filepath.Join(root, ".goreleaser.yaml"))
	check(t, err)
	var config map[string]any
	check(t, yaml.Unmarshal(text, &config))
	// Checking it needs a remote to release to, which a clone may lack.
	run(t, dir, nil, "git", "init", "-q")
	run(t, dir, nil, "git", "remote", "add", "origin", "https://"+module)
	run(t, dir, nil, "goreleaser", "check", filepath.Join(root, ".goreleaser.yaml"))

	build := config["builds"].([]any)[0].(map[string]any)
	build["goos"], build["goarch"], build["flags"], config["dist"] = []string{runtime.GOOS}, []string{runtime.GOARCH}, nil, filepath.Join(dir, "dist")
	text, err = yaml.Marshal(config)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "host.yaml"), text, 0o600))
	run(t, root, nil, "goreleaser", "release", "--snapshot", "--config", filepath.Join(dir, "host.yaml"))

	archives, err := filepath.Glob(filepath.Join(dir, "dist", "sextant_*_"+runtime.GOOS+"_"+runtime.GOARCH+".*"))
	if err != nil || len(archives) != 1 {
		t.Fatalf("the archives are %v: %v", archives, err)
	}
	run(t, dir, nil, "tar", "-xf", archives[0])
	_, err = os.Stat(filepath.Join(dir, "docs", "sources", "data.md"))
	check(t, err)
	firstUse(t, filepath.Join(dir, "sextant"), "SNAPSHOT")
}

func TestGoInstallWorks(t *testing.T) {
	testkit.Program(t, "goreleaser") // it is as slow as that test, so it runs only with it
	dir := t.TempDir()
	repository := filepath.Join(dir, "sextant.git")
	env := []string{
		"CGO_ENABLED=0", "GOBIN=" + dir, "GONOPROXY=" + path.Dir(module), "GOSUMDB=off", "GOFLAGS=",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
	git := func(args ...string) string {
		return run(t, testkit.Root(), nil, "git", append([]string{"--git-dir", repository, "--work-tree", ".",
			"-c", "user.name=release", "-c", "user.email=release@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	}
	run(t, dir, nil, "git", "init", "-q", "--bare", repository)
	git("add", "-A")
	git("commit", "-q", "-m", "The files as they are")
	commit := git("rev-parse", "--short=12", "HEAD")

	// The module cache is shared, so that the libraries are not compiled again.
	var cached struct{ Dir, Zip string }
	check(t, json.Unmarshal([]byte(run(t, dir, env, "go", "mod", "download", "-json", module+"@"+commit)), &cached))
	if !strings.HasSuffix(cached.Dir, commit) || !strings.HasSuffix(cached.Zip, commit+".zip") {
		t.Fatalf("the module is at %+v", cached)
	}
	t.Cleanup(func() {
		check(t, filepath.WalkDir(cached.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) }))
		files, _ := filepath.Glob(strings.TrimSuffix(cached.Zip, "zip") + "*") // a version has no pattern in it
		for _, path := range append(files, cached.Dir) {
			check(t, os.RemoveAll(path))
		}
	})
	run(t, dir, env, "go", "install", module+"/cmd/sextant@"+commit)
	firstUse(t, filepath.Join(dir, "sextant"), commit)
}

// firstUse imports a dbt project, serves it and asks over SSE, in an empty home.
func firstUse(t *testing.T, program, version string) {
	home := t.TempDir()
	check(t, os.CopyFS(filepath.Join(home, "target"), os.DirFS(filepath.Join(testkit.Root(), "fixtures", "demo", "dbt"))))
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = home, []string{"HOME=" + home, "HF_HUB_OFFLINE=1"}, t.Output()
		return cmd
	}
	if out, err := command("version").Output(); err != nil || !strings.Contains(string(out), version) {
		t.Errorf("the version is %q, want one with %s: %v", out, version, err)
	}
	check(t, command("ingest", "target").Run())

	server := command("serve", "--port=0", "--json")
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	defer func() {
		check(t, server.Process.Signal(os.Interrupt))
		check(t, server.Wait())
	}()
	var ready struct{ MCP string }
	check(t, json.NewDecoder(out).Decode(&ready))
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.SSEClientTransport{Endpoint: ready.MCP}, nil)
	check(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "impact", Arguments: map[string]any{"urn": "stg_page_views"}})
	check(t, err)
	if text := result.Content[0].(*sdk.TextContent).Text; result.IsError || !strings.Contains(text, "user_sessions") {
		t.Errorf("the impact of stg_page_views is:\n%s", text)
	}
}
