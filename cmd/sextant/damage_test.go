package main

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (u *user) keepDataIn(dir string) { u.env = append(u.env, "SEXTANT_DATA="+dir) }

// attempt returns the output of a command, with its standard error if it failed.
func (u *user) attempt(input string, args ...string) (output string, ok bool) {
	var complaint strings.Builder
	cmd := u.command("sextant", args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		return complaint.String() + string(out), false
	}
	return string(out), true
}

func TestADamagedOrNewerStoreIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	u, sound := newUser(t), t.TempDir()
	u.run(chain("kept", 200), "ingest", "-", "--data", sound)
	rewrite := func(change func([]byte) []byte) func(string) {
		return func(path string) { u.check(os.WriteFile(path, change(u.read(path)), 0o600)) }
	}
	// afterCrash leaves the statement in the write-ahead log, which closing the store would move into it.
	afterCrash := func(statement string) func(string) {
		return func(path string) {
			db, err := sql.Open("sqlite", path)
			u.check(err)
			_, err = db.Exec(statement)
			u.check(err)
			file, log := u.read(path), u.read(path+"-wal")
			u.check(db.Close())
			u.check(os.WriteFile(path, file, 0o600))
			u.check(os.WriteFile(path+"-wal", log, 0o600))
		}
	}
	for name, c := range map[string]struct {
		damage func(path string)
		want   string
	}{
		"emptied":     {rewrite(func([]byte) []byte { return nil }), "damaged"},
		"cut":         {rewrite(func(b []byte) []byte { return b[:len(b)/2] }), "damaged"},
		"overwritten": {rewrite(func(b []byte) []byte { clear(b[len(b)/8:]); return b }), "damaged"},
		"a block":     {afterCrash(`UPDATE blocks SET data = substr(data, 2)`), "damaged"},
		"newer":       {afterCrash(`UPDATE meta SET value = '99' WHERE key = 'format'`), "upgrade sextant"},
	} {
		dir := t.TempDir()
		u.check(os.CopyFS(dir, os.DirFS(sound)))
		path := filepath.Join(dir, "sextant.db")
		c.damage(path)
		contents := func() []byte {
			log, _ := os.ReadFile(path + "-wal") // none is as good as an empty one
			return append(u.read(path), log...)
		}
		before := contents()
		for _, args := range [][]string{{"search", "durable"}, {"ingest", "-"}, {"serve", "--port=0"}, {"doctor"}} {
			if said, ok := u.attempt(chain("refused", 2), append(args, "--data", dir)...); ok || !strings.Contains(said, c.want) || !strings.Contains(said, path) {
				t.Errorf("%s: %s said %s", name, args[0], said)
			}
			if !bytes.Equal(before, contents()) {
				t.Fatalf("%s: %s changed the store", name, args[0])
			}
		}
	}
}

func TestDoctorFindsAnIndexDamagedUnderAServer(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	u.keepDataIn(dir)
	u.run(chain("kept", 50), "ingest", "-")
	server, _ := u.serve()
	u.run("", "doctor")
	segments, _ := filepath.Glob(filepath.Join(dir, "index", "*", "keywords", "*.zap"))
	for _, path := range segments {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		u.check(err)
		_, err = f.WriteAt([]byte("junk"), int64(len(u.read(path))-4))
		u.check(err)
		u.check(f.Close())
	}
	if said, ok := u.attempt("", "doctor"); ok || !strings.Contains(said, "fails its checksum") {
		t.Errorf("doctor said %s", said)
	}
	u.check(stop(server))
	if counts := u.stored(); counts["kept"] != 100 {
		t.Errorf("the store has %v", counts)
	}
}
