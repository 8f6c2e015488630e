package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

var (
	killCount = flag.Int("kills", len(moments), "how many processes TestKills kills")
	killSeed  = flag.Uint64("seed", 1, "the seed of TestKills")
)

// moment is when to kill a command: while one of some functions is running.
type moment struct{ phase, command, functions string }

const (
	inWrite = "store.(*Store).Update"
	inIndex = "search.(*Index).Sync scorch.(*Scorch).persistSnapshot scorch.(*Scorch).planMergeAtSnapshot"
)

var moments = []moment{
	{"migrating", "ingest", "store.(*Store).migrate"},
	{"importing", "ingest", inWrite},
	{"importing", "serve", inWrite},
	{"indexing", "ingest", inIndex},
	{"indexing", "serve", inIndex},
	{"embedding", "serve", "search.(*Index).embedBatch"},
	{"closing", "serve", "catalog.(*Catalog).Close"},
}

// doomed is Sextant with a watcher, which kills it on finding one of DOOM_IN on
// its stacks for the DOOM_AFTER'th time. So a kill lands in its phase however busy the machine is.
func doomed() {
	functions := strings.Fields(os.Getenv("DOOM_IN"))
	left, _ := strconv.Atoi(os.Getenv("DOOM_AFTER"))
	self, _ := os.FindProcess(os.Getpid())
	go func() {
		for buffer := make([]byte, 1<<18); ; time.Sleep(time.Millisecond) {
			stacks := string(buffer[:runtime.Stack(buffer, true)])
			if slices.ContainsFunc(functions, func(f string) bool { return strings.Contains(stacks, f+"(") }) {
				if left--; left == 0 {
					_ = self.Kill()
				}
			}
		}
	}()
	main()
}

// TestKills kills one of several processes that are writing to a data folder,
// again and again, and checks the folder after each.
func TestKills(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("on Windows a kill looks like any other failure")
	}
	t.Parallel()
	random, landed := rand.New(rand.NewPCG(*killSeed, 0)), map[string]int{}
	spans, f, rounds := map[moment]int{}, &folder{}, 0
	for n := range *killCount {
		m := moments[n%len(moments)]
		for misses := 0; ; misses++ {
			if rounds++; m.phase == "migrating" {
				f.finish()
				f = newFolder(t)
			}
			// A span grows until a process outlives it, so that the kills spread over the whole phase.
			span := max(spans[m], 4)
			after := 1 + random.IntN(span)
			if f.round(rounds, m, after, random.IntN(3) == 0) {
				spans[m] = 2 * span
				break
			} else if spans[m] = after - 1; misses == 30 {
				t.Fatalf("%s was never found %s", m.command, m.phase)
			}
		}
		if landed[m.phase]++; t.Failed() {
			t.Fatalf("after kill %d, of %s while %s", n+1, m.command, m.phase)
		}
	}
	f.finish()
	t.Logf("kills by phase, in %d rounds: %v", rounds, landed)
}

const batchSize = 25

// folder is a data folder, with what has been acknowledged there.
type folder struct {
	*user
	acknowledged sync.Map // by tag
	replaced     string   // the tag of the one import that the origin of that name holds
}

func newFolder(t *testing.T) *folder {
	f := &folder{user: newUser(t)}
	f.embedCheaply()
	return f
}

// round has a doomed process write beside an ingest, and perhaps a server that
// is ready to take over the index. It reports whether the process was killed.
func (f *folder) round(n int, m moment, after int, withServer bool) (killed bool) {
	tag := func(who string) string { return fmt.Sprint(who, n) }
	args := map[string][]string{"ingest": {"-", "--origin=replaced"}, "serve": {"--port=0", "--json"}}[m.command]
	victim := f.command("doomed", append([]string{m.command}, args...)...)
	victim.Env = append(slices.Clone(f.env), "DOOM_IN="+m.functions, fmt.Sprint("DOOM_AFTER=", after))
	var (
		writers sync.WaitGroup
		url     string
	)
	if m.command == "ingest" {
		victim.Stdin = strings.NewReader(chain(tag("replaced"), 4*batchSize))
		f.check(victim.Start())
	} else if url, _ = start(victim); url != "" { // it may have been killed already
		writers.Go(func() { f.post(url, tag("first")) })
		writers.Go(func() { f.post(url, tag("second")) })
	}
	writers.Go(func() {
		other := f.command("sextant", "ingest", "-")
		other.Stdin = strings.NewReader(chain(tag("other"), batchSize))
		if err := other.Run(); err != nil {
			f.t.Errorf("the ingest beside it: %v", err)
		}
		f.acknowledged.Store(tag("other"), true)
	})
	var heir *exec.Cmd
	if withServer {
		heir = f.command("sextant", "serve", "--port=0", "--json")
		url, err := start(heir)
		f.check(err)
		defer kill(heir)
		if !f.post(url, tag("heir")) {
			f.t.Error("the server beside it has gone")
		}
	}
	writers.Wait()
	if m.command == "ingest" {
		_ = victim.Wait() // its state is looked at next
	} else {
		_ = stop(victim) // likewise
	}
	if victim.ProcessState.ExitCode() > 0 {
		f.t.Errorf("%s failed by itself", m.command)
	} else if m.command == "ingest" && victim.ProcessState.Success() {
		f.replaced = tag("replaced")
	}
	f.agrees(tag("replaced"))
	return !victim.ProcessState.Success()
}

// post writes a few batches, and reports whether the server lived to answer them all.
func (f *folder) post(url, prefix string) bool {
	for i := range 2 {
		tag := fmt.Sprint(prefix, "x", i)
		batch := strings.ReplaceAll(chain(tag, batchSize), "durable", "durable "+tag) // so that it needs new vectors
		status, reply, err := request("POST", url+"/v1/batch", batch)
		if err != nil {
			return false
		} else if status != 200 {
			f.t.Errorf("status %d: %s", status, reply)
		}
		f.acknowledged.Store(tag, true)
	}
	return true
}

// agrees checks that each write is whole or absent, that none acknowledged is absent, and that the indexes agree.
func (f *folder) agrees(replacement string) {
	counts := f.stored()
	if counts[replacement] > 0 {
		f.replaced = replacement
	}
	if f.replaced != "" && counts[f.replaced] != 8*batchSize {
		f.t.Errorf("%d records of %s are there", counts[f.replaced], f.replaced)
	}
	for tag, n := range counts {
		if tag != f.replaced && n != 2*batchSize {
			f.t.Errorf("%d records of %s are there", n, tag)
		}
	}
	for tag := range f.acknowledged.Range {
		if counts[tag.(string)] == 0 {
			f.t.Errorf("%s was acknowledged and lost", tag)
		}
	}
}

// finish lets a server embed all that the killed ones left, and checks the vectors.
func (f *folder) finish() {
	if f.user == nil {
		return
	}
	server, url := f.serve()
	f.embedded(url)
	f.run("", "doctor")
	f.check(stop(server))
}

// embedded waits until a server has embedded everything.
func (u *user) embedded(url string) {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		_, status, err := request("GET", url+"/v1/status", "")
		if u.check(err); gjson.Get(status, "pending_embeddings").Raw == "0" {
			return
		} else if time.Now().After(deadline) {
			u.t.Fatal(status)
		}
	}
}
