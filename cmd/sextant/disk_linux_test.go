package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"
)

// smallDisk mounts 8 MB, and makes a folder there the user's data folder.
func (u *user) smallDisk() (dir string) {
	dir = u.t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=8m"); err != nil {
		u.t.Skipf("needs the right to mount a tmpfs: %v", err)
	}
	u.t.Cleanup(func() { u.check(unix.Unmount(dir, unix.MNT_DETACH)) })
	u.keepDataIn(filepath.Join(dir, "data"))
	return dir
}

// fill leaves so many bytes of the small disk free.
func (u *user) fill(dir string, spare int64) (makeRoom func()) {
	path := filepath.Join(dir, "filler")
	if os.WriteFile(path, make([]byte, 9<<20), 0o600) == nil {
		u.t.Fatal("the disk did not fill")
	}
	filler, err := os.Stat(path)
	u.check(err)
	u.check(os.Truncate(path, filler.Size()-spare))
	return func() { u.check(os.Remove(path)) }
}

func TestAServerOutlivesAFullDisk(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"disk", "file size"} {
		t.Run(limit, func(t *testing.T) {
			u, dir := newUser(t), ""
			if u.embedCheaply(); limit == "disk" {
				dir = u.smallDisk()
			}
			server, url := u.serve()
			expect := func(want int, method, path, body string) string {
				t.Helper()
				status, reply, err := request(method, url+path, body)
				if u.check(err); status != want {
					t.Fatalf("%s: %d %s", path, status, reply)
				}
				return reply
			}
			expect(200, "POST", "/v1/batch", chain("before", 20))
			u.embedded(url)

			setLimit := func(bytes uint64) {
				u.check(unix.Prlimit(server.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
			}
			makeRoom := func() { setLimit(unix.RLIM_INFINITY) }
			if limit == "disk" {
				makeRoom = u.fill(dir, 0)
			} else {
				setLimit(1024)
			}
			if got := expect(503, "POST", "/v1/batch", chain("refused", 2000)); !strings.Contains(got, "make room") {
				t.Errorf("the write got %s", got)
			}
			if got := expect(200, "GET", "/v1/search?text=durable", ""); gjson.Get(got, "total").Int() != 20 {
				t.Errorf("the search got %.200s", got)
			}

			makeRoom()
			expect(200, "POST", "/v1/batch", chain("after", 20))
			u.embedded(url)
			if counts := u.stored(); len(counts) != 2 || counts["before"] != 40 || counts["after"] != 40 {
				t.Errorf("the store has %v", counts)
			}
		})
	}
}

// The room runs out at each step in turn: opening the store, writing to it, and saving the index.
func TestCommandsOnAFullDiskAreRightOrSayWhy(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	dir := u.smallDisk()
	u.run(chain("before", 20), "ingest", "-")
	stored, refused := 0, 0
	for _, spare := range []int64{0, 40 << 10, 72 << 10, 128 << 10, 256 << 10} {
		makeRoom := u.fill(dir, spare)
		said, ok := u.attempt(chain("more", 1000), "ingest", "-", "--origin=more")
		want := int64(20)
		if ok || strings.Contains(said, "the facts are stored") {
			want, stored = 1020, stored+1
		} else {
			refused++
		}
		found, answered := u.attempt("", "search", "durable", "--json")
		t.Logf("with %d bytes: %s", spare, said)
		if !ok && !saysFull(said) || answered && gjson.Get(found, "total").Int() != want || !answered && !saysFull(found) {
			t.Errorf("with %d bytes, ingest said %s\nand search %.300s", spare, said, found)
		}
		makeRoom()
		if counts := u.stored(); int64(counts["before"]+counts["more"]) != 2*want {
			t.Errorf("with %d bytes, the store came to have %v", spare, counts)
		} else if want > 20 {
			u.run("", "origins", "remove", "more")
		}
	}
	if stored == 0 || refused == 0 {
		t.Errorf("%d imports were stored and %d refused; want some of each", stored, refused)
	}
}

func saysFull(message string) bool {
	return strings.Contains(message, "make room") || strings.Contains(message, "no space left")
}

func TestAReadOnlyFolderIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	allow := func(writes bool) error { return os.Chmod(dir, map[bool]os.FileMode{true: 0o700, false: 0o500}[writes]) }
	if u.keepDataIn(dir); os.Geteuid() == 0 { // whom permissions do not stop
		dir = u.smallDisk()
		allow = func(writes bool) error {
			return unix.Mount("", dir, "", map[bool]uintptr{true: unix.MS_REMOUNT, false: unix.MS_REMOUNT | unix.MS_RDONLY}[writes], "")
		}
	}
	u.run(chain("before", 20), "ingest", "-")
	u.check(allow(false))
	for _, args := range [][]string{{"search", "durable"}, {"ingest", "-"}, {"serve", "--port=0"}, {"doctor"}} {
		if said, ok := u.attempt(chain("refused", 2), args...); ok || !strings.Contains(said, dir) || !strings.Contains(said, "writ") || strings.Contains(said, "backup") {
			t.Errorf("%s said %s", args[0], said)
		}
	}
	u.check(allow(true))
	if counts := u.stored(); len(counts) != 1 || counts["before"] != 40 {
		t.Errorf("the store has %v", counts)
	}
}
