package testkit

import (
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Postgres returns the URL of a new, empty database on the server that
// SEXTANT_TEST_POSTGRES names. It is dropped when the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("SEXTANT_TEST_POSTGRES")
	u, err := url.Parse(server)
	if server == "" || err != nil {
		Missing(t, "SEXTANT_TEST_POSTGRES set to the URL of a PostgreSQL superuser, on a server that has pgvector")
	}
	psql, name := Program(t, "psql"), "test_"+strings.ToLower(rand.Text())
	run := func(statement string) {
		if out, err := exec.Command(psql, "-X", "-c", statement, server).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", statement, err, out)
		}
	}
	run("CREATE DATABASE " + name)
	t.Cleanup(func() { run("DROP DATABASE " + name + " WITH (FORCE)") })
	u.Path = "/" + name
	return u.String()
}
