package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on PATH as sextant, so that the tests run real
// processes, under the race detector if it is on.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sextant": main, "doomed": doomed, "repeater": repeater})
}

// environment keeps a process away from the real home folder and the network.
func environment(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + filepath.Join(home, "config"), "LOCALAPPDATA=" + filepath.Join(home, "cache"),
		"XDG_CONFIG_HOME=" + filepath.Join(home, "config"), "XDG_DATA_HOME=" + filepath.Join(home, "data"),
		"XDG_CACHE_HOME=" + filepath.Join(home, "cache"),
		"HF_HUB_OFFLINE=1", "SEXTANT_EMBEDDING_PROVIDER=none",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}
}

// user runs commands that share a home folder, and so a data folder.
type user struct {
	t   testing.TB
	env []string
}

func newUser(t testing.TB) *user { return &user{t, environment(t.TempDir())} }

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = u.env, u.t.Output()
	return cmd
}

// run returns the output of a command that must succeed.
func (u *user) run(input string, args ...string) string {
	u.t.Helper()
	cmd := u.command("sextant", args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("sextant %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// serve starts a server, and returns it with its address.
func (u *user) serve(args ...string) (*exec.Cmd, string) {
	u.t.Helper()
	cmd := u.command("sextant", append([]string{"serve", "--port=0", "--json"}, args...)...)
	url, err := start(cmd)
	u.check(err)
	u.t.Cleanup(func() { u.check(stop(cmd)) })
	return cmd, url
}

func start(server *exec.Cmd) (url string, err error) {
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", err
	}
	var ready struct{ URL string }
	line, _ := bufio.NewReader(out).ReadBytes('\n')
	if err := json.Unmarshal(line, &ready); err != nil || ready.URL == "" {
		kill(server)
		return "", fmt.Errorf("the server did not start: %s", line)
	}
	return ready.URL, nil
}

// stop interrupts a process, which must then exit with 0.
func stop(cmd *exec.Cmd) error {
	if cmd.ProcessState != nil {
		return nil
	}
	if cmd.Process.Signal(os.Interrupt) != nil { // Windows has no such signal
		kill(cmd)
		return nil //nolint:nilerr // it has stopped all the same
	}
	return cmd.Wait()
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended by itself
	_ = cmd.Wait()
}

func (u *user) connect(transport sdk.Transport) *sdk.ClientSession {
	u.t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(u.t.Context(), transport, nil)
	u.check(err)
	u.t.Cleanup(func() { session.Close() })
	return session
}

func (u *user) call(session *sdk.ClientSession, tool string, args map[string]any) string {
	u.t.Helper()
	result, err := session.CallTool(u.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	u.check(err)
	return result.Content[0].(*sdk.TextContent).Text
}

func request(method, url, body string) (status int, reply string, err error) {
	r, err := http.NewRequest(method, url, bytes.NewBufferString(body))
	if err != nil {
		return 0, "", err
	}
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}
