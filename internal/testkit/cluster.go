package testkit

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Cluster is a PostgreSQL server of one test's own, which it may stop. Its commits reach the disk.
type Cluster struct {
	// URL names a database on it, and holds Password.
	URL, Password string

	t       testing.TB
	dir     string
	port    int
	running bool
}

// NewCluster starts a server, which is removed when the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	dir, err := os.MkdirTemp("", "sextant-pg-") // not in the test's folder, which another user cannot enter
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{Password: rand.Text(), t: t, dir: dir, port: FreePort(t)}
	c.URL = fmt.Sprintf("postgres://sextant:%s@127.0.0.1:%d/postgres?sslmode=disable", c.Password, c.port)
	t.Cleanup(func() {
		defer os.RemoveAll(dir)
		c.Crash()
	})
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(c.Password), 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() == 0 {
		if out, err := exec.Command("chown", "-R", "nobody", dir).CombinedOutput(); err != nil {
			t.Fatalf("chown: %v\n%s", err, out)
		}
	}
	c.run("initdb", "-U", "sextant", "-A", "scram-sha-256", "--pwfile", "password", "--no-locale", "--no-sync")
	c.Start()
	return c
}

// Start returns once the server takes connections.
func (c *Cluster) Start() {
	c.t.Helper()
	c.running = true
	c.run("pg_ctl", "start", "--wait", "--log", "log",
		"--options", fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories=", c.port))
}

// Crash stops the server with no checkpoint, so that it has to recover from its log.
func (c *Cluster) Crash() {
	c.t.Helper()
	if c.running {
		c.running = false
		c.run("pg_ctl", "stop", "--wait", "--mode", "immediate")
	}
}

func (c *Cluster) run(program string, args ...string) {
	c.t.Helper()
	args = append([]string{Program(c.t, program), "-D", "data"}, args...)
	if os.Geteuid() == 0 { // which the server refuses to be
		args = append([]string{Program(c.t, "runuser"), "-u", "nobody", "--"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = c.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(c.dir, "log"))
		c.t.Fatalf("%s: %v\n%s%s", program, err, out, log)
	}
}

// FreePort returns a port on loopback that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}
