package backend

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

// processes returns the state of each process whose parent or group is one of some pids.
func processes(pids ...string) (states []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 2 && (slices.Contains(pids, fields[1]) || slices.Contains(pids, fields[2])) {
			states = append(states, fields[0])
		}
	}
	return states
}

// living counts the processes in a fake's groups. An orphan's zombie is for process 1 to reap.
func (f folder) living() int {
	return len(slices.DeleteFunc(processes(f.logged("start")...), func(state string) bool { return state == "Z" }))
}

func TestNothingOutlivesItsBackendOrThePool(t *testing.T) {
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry()})
	if r.call("f", "spawn", ""); f.living() != 3 {
		t.Fatalf("want a child, a grandchild and a watcher; got %d processes", f.living())
	}
	_, err := r.try("f", "die", "")
	wantError(t, err, "exit status 7")
	eventually(t, "the grandchild's end", func() bool { return f.living() == 0 })
	r.call("f", "spawn", "")
	r.Close()
	eventually(t, "the end of all", func() bool { return f.living() == 0 })
	_, err = r.try("f", "echo", "")
	wantError(t, err, "stopped")
}

func TestNothingOutlivesAKilledGateway(t *testing.T) {
	f := newFake(t, "")
	r := newRig(t, object{"f": f.entry()})
	gateway := exec.Command("/proc/self/exe")
	gateway.Env = append(os.Environ(), "FAKE_GATEWAY="+r.file)
	out, err := gateway.StdoutPipe()
	check(t, err)
	check(t, gateway.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	before := f.living()
	check(t, gateway.Process.Kill())
	if _ = gateway.Wait(); err != nil || before != 3 {
		t.Fatalf("%d processes, and %v", before, err)
	}
	eventually(t, "the end of all", func() bool { return f.living() == 0 })
}

func TestManyCallsAndRestartsLeaveNothing(t *testing.T) {
	f := newFake(t, "echo")
	r := newRig(t, object{"f": f.entry()})
	r.timing.window = 0
	r.status()
	count := func(pattern string) int {
		files, _ := filepath.Glob(pattern)
		return len(files)
	}
	pipes := func() (n int) {
		files, _ := filepath.Glob("/proc/self/fd/*")
		for _, file := range files {
			if to, _ := os.Readlink(file); strings.HasPrefix(to, "pipe:") || strings.Contains(to, "pidfd") {
				n++
			}
		}
		return n
	}
	self := strconv.Itoa(os.Getpid())
	goroutines, children, open, files := goleak.IgnoreCurrent(), len(processes(self)), pipes(), count(r.data+"/*")
	r.timing.backoff = 0
	for range 100 {
		for i := range 100 {
			if args := `{"n":` + strconv.Itoa(i) + `}`; r.call("f", "echo", args) != args {
				t.Fatal("a call got another's answer")
			}
		}
		_, err := r.try("f", "die", "")
		wantError(t, err, "exit status 7")
	}
	r.Close()
	if f.starts() != 100 || len(f.logged("call die")) != 100 || f.living() != 0 || len(processes(self)) != children || pipes() != open || count(r.data+"/*") != files {
		t.Errorf("%d starts, %d still living; children %d to %d, pipes %d to %d, files %d to %d",
			f.starts(), f.living(), children, len(processes(self)), open, pipes(), files, count(r.data+"/*"))
	}
	goleak.VerifyNone(t, goroutines)
}
