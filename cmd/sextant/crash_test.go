package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// chain returns a write of n entities in a row, with their edges, all named for tag.
func chain(tag string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `{"kind":"entity","urn":"table:%s/%d","type":"table","name":"t%[2]d","source":%[1]q,"description":"durable"}`+"\n", tag, i)
		fmt.Fprintf(&b, `{"kind":"edge","source_urn":"table:%s/%d","target_urn":"table:%[1]s/%[3]d","type":"feeds"}`+"\n", tag, i, (i+1)%n)
	}
	return b.String()
}

// stored counts the exported records by tag. It also checks the store's
// integrity, and that search finds every entity.
func (u *user) stored() map[string]int {
	u.t.Helper()
	counts, entities := map[string]int{}, 0
	for line := range strings.Lines(u.run("", "export")) {
		_, urn, _ := strings.Cut(line, `"table:`)
		tag, _, _ := strings.Cut(urn, "/")
		counts[tag]++
		entities += strings.Count(line, `"kind":"entity"`)
	}
	u.run("", "doctor")
	var found struct{ Total int }
	u.check(json.Unmarshal([]byte(u.run("", "search", "durable", "--json")), &found))
	if found.Total != entities {
		u.t.Errorf("search finds %d of %d entities", found.Total, entities)
	}
	return counts
}

func TestKilledServerKeepsAcknowledgedBatches(t *testing.T) {
	t.Parallel()
	const size = 20
	u, random := newUser(t), rand.New(rand.NewPCG(1, 1))
	var acknowledged sync.Map
	for round := range 6 {
		server, url := u.serve()
		var writers sync.WaitGroup
		writing := make(chan struct{})
		begun := sync.OnceFunc(func() { close(writing) })
		for writer := range 3 {
			writers.Go(func() {
				defer begun()
				for i := 0; ; i++ {
					tag := fmt.Sprintf("r%dw%di%d", round, writer, i)
					status, reply, err := request("POST", url+"/v1/batch", chain(tag, size))
					if err != nil {
						return
					} else if status != 200 {
						t.Errorf("status %d: %s", status, reply)
						return
					}
					acknowledged.Store(tag, true)
					begun()
				}
			})
		}
		<-writing
		time.Sleep(time.Duration(random.IntN(150_000)) * time.Microsecond)
		kill(server)
		writers.Wait()
	}
	counts := u.stored()
	for tag, n := range counts {
		if n != 2*size {
			t.Errorf("%d of the %d records of %s are there", n, 2*size, tag)
		}
	}
	n := 0
	for tag := range acknowledged.Range {
		if n++; counts[tag.(string)] == 0 {
			t.Errorf("%s was acknowledged and lost", tag)
		}
	}
	if n < 6 {
		t.Errorf("only %d batches were acknowledged", n)
	}
}

// Each import replaces the last, so the store must hold exactly one of them.
func TestKilledImportIsAllOrNothing(t *testing.T) {
	t.Parallel()
	const size = 300
	u, random := newUser(t), rand.New(rand.NewPCG(2, 2))
	path := filepath.Join(t.TempDir(), "graph.jsonl")
	u.check(os.WriteFile(path, []byte(chain("first", size)), 0o600))
	began := time.Now()
	u.run("", "ingest", path)
	takes, last := time.Since(began), "first"

	const rounds = 8
	for round := range rounds {
		tag := fmt.Sprint("round", round)
		u.check(os.WriteFile(path, []byte(chain(tag, size)), 0o600))
		cmd := u.command("sextant", "ingest", path)
		u.check(cmd.Start())
		// The moments are spread over an import's whole run.
		time.Sleep(time.Duration((float64(round) + random.Float64()) / rounds * float64(takes)))
		kill(cmd)

		counts := u.stored()
		if counts[tag] > 0 || cmd.ProcessState.Success() {
			last = tag
		}
		if len(counts) != 1 || counts[last] != 2*size {
			t.Fatalf("after %s the store has %v, want all of %s alone", tag, counts, last)
		}
	}
}
