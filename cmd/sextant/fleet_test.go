package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
)

// fleet is three replicas on a PostgreSQL of their own, with nginx in front.
type fleet struct {
	*user
	database *testkit.Cluster
	replicas [3]replica
	proxy    string // its URL
	log      string // the file that every replica logs to
	token    string
}

type replica struct {
	*exec.Cmd
	data, address string
}

func newFleet(t testing.TB) *fleet {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux, where clients can come from several loopback addresses")
	}
	f := &fleet{user: newUser(t), database: testkit.NewCluster(t), log: filepath.Join(t.TempDir(), "log"), token: "the-fleets-token"}
	f.env = append(f.env, "SEXTANT_DATABASE="+f.database.URL, "SEXTANT_GATEWAY_AUTH_TOKEN="+f.token)
	t.Cleanup(func() {
		log, _ := os.ReadFile(f.log)
		if bytes.Contains(log, []byte(f.database.Password)) {
			t.Error("the database's password was logged")
		}
		if t.Failed() {
			t.Logf("the end of the replicas' log:\n%s", log[max(0, len(log)-4000):])
		}
	})
	for i := range f.replicas { // together, on a database that has no tables yet
		f.replicas[i] = replica{data: t.TempDir(), address: fmt.Sprint("127.0.0.1:", testkit.FreePort(t))}
		f.launch(i)
	}
	for _, r := range f.replicas {
		f.await(r.address)
	}
	return f
}

func (f *fleet) launch(i int) {
	r := &f.replicas[i]
	_, port, _ := net.SplitHostPort(r.address)
	log, err := os.OpenFile(f.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	f.check(err)
	defer log.Close()
	cmd := f.command("sextant", "serve", "--data", r.data, "--port", port)
	r.Cmd, cmd.Stdout, cmd.Stderr = cmd, log, log
	f.check(cmd.Start())
	f.t.Cleanup(func() { f.check(stop(cmd)) })
}

func (f *fleet) await(address string) {
	f.t.Helper()
	f.eventually(address+" answers", func() bool { return f.send(nil, "GET", "http://"+address+"/v1/status", "").status == 200 })
}

func (f *fleet) eventually(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("it never came true that %s", what)
		}
	}
}

// startProxy runs nginx with the configuration that the manual gives.
func (f *fleet) startProxy() {
	nginx, dir := testkit.Program(f.t, "nginx"), f.t.TempDir()
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "team.md"))
	f.check(err)
	_, config, _ := strings.Cut(string(manual), "```nginx\n")
	config, _, _ = strings.Cut(config, "```")
	address := fmt.Sprint("127.0.0.1:", testkit.FreePort(f.t))
	ours := map[string]string{"listen 80;": "listen " + address + ";"}
	for i, r := range f.replicas {
		ours[fmt.Sprintf("server 10.0.0.%d:8080;", i+1)] = "server " + r.address + ";"
	}
	for example, actual := range ours {
		config = strings.ReplaceAll(config, example, actual)
	}
	for line := range strings.Lines(config) {
		if words := strings.Fields(line); len(words) > 1 && slices.Contains([]string{"server", "listen"}, words[0]) &&
			words[1] != "{" && !strings.HasPrefix(words[1], "127.0.0.1:") {
			f.t.Fatalf("the manual's %q has no stand-in here", line)
		}
	}
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += fmt.Sprintf("%s_temp_path %[1]s;\n", kind)
	}
	config = "daemon off; master_process off; pid pid; events {}\nhttp { access_log off; add_header Replica $upstream_addr always;\n" + config + "}"
	f.check(os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	cmd := f.command(nginx, "-p", dir, "-c", "nginx.conf", "-e", "errors")
	f.check(cmd.Start())
	f.t.Cleanup(func() { kill(cmd) })
	f.await(address)
	f.proxy = "http://" + address
}

// clientOf returns a client whose sessions the proxy routes to a replica.
func (f *fleet) clientOf(r replica, headers ...string) *http.Client {
	for last := 2; last < 255; last++ {
		transport := &http.Transport{DialContext: (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(last))}}).DialContext}
		f.t.Cleanup(transport.CloseIdleConnections)
		client := &http.Client{Transport: withHeaders{transport, append(headers, "Authorization", "Bearer "+f.token)}}
		if f.send(client, "DELETE", f.proxy+"/mcp", "").header.Get("Replica") == r.address {
			return client
		}
	}
	f.t.Fatalf("no client is routed to %s", r.address)
	return nil
}

type withHeaders struct {
	http.RoundTripper
	pairs []string
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for pair := range slices.Chunk(w.pairs, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	return w.RoundTripper.RoundTrip(r)
}

// response has status 0, and the error for a body, if none came.
type response struct {
	status int
	header http.Header
	body   string
}

// send makes a request with the fleet's token. The client may be nil.
func (f *fleet) send(client *http.Client, method, url, body string, headers ...string) response {
	r, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return response{body: err.Error()}
	}
	transport := http.DefaultTransport
	if client != nil {
		transport = client.Transport
	}
	got, err := withHeaders{transport, append(headers, "Authorization", "Bearer "+f.token)}.RoundTrip(r)
	if err != nil {
		return response{body: err.Error()}
	}
	defer got.Body.Close()
	data, err := io.ReadAll(got.Body)
	if err != nil {
		return response{body: err.Error()}
	}
	return response{got.StatusCode, got.Header, string(data)}
}
