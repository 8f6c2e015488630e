package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
)

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestRealClientsReportLineage(t *testing.T) {
	dbt, u, project := testkit.Python(t, "dbt-ol"), newUser(t), t.TempDir()
	u.check(os.CopyFS(project, os.DirFS("testdata/lineage")))
	_, url := u.serve()
	build := func(amount string, flags ...string) error {
		cmd := u.command(dbt, append([]string{"build", "--profiles-dir", "."}, flags...)...)
		cmd.Dir, cmd.Stdout = project, t.Output()
		cmd.Env = append(cmd.Environ(), "OPENLINEAGE_URL="+url, "AMOUNT="+amount, "PATH="+filepath.Dir(dbt)+string(os.PathListSeparator)+os.Getenv("PATH"))
		return cmd.Run()
	}
	u.check(build("amount"))
	u.check(u.command(testkit.Python(t, "python"), filepath.Join(project, "emit.py"), url).Run())
	mentions(t, u.run("", "impact", "orders"), "2 tests, 1 job, 1 table, 1 topic", "table:duckdb/shop.main.totals", "job:airflow/reports.publish", "topic:totals.v1")
	mentions(t, u.run("", "context", "reports.publish"), "FAILING", "the broker is away")

	// The project's own files describe the same tables and tests.
	u.run("", "ingest", filepath.Join(project, "target"))
	mentions(t, u.run("", "impact", "orders"), "!job:dbt", "topic:totals.v1")
	mentions(t, u.run("", "context", "orders"), "2 tests (1 pass, 1 warn)")

	// A later failure shows, though the imported results say success.
	if build("missing", "--consume-structured-logs") == nil {
		t.Fatal("the build did not fail")
	}
	mentions(t, u.run("", "context", "totals"), "FAILING", `"missing" not found`, "last success")
	mentions(t, u.run("", "context", "orders"), "2 tests (1 pass, 1 warn)")
	mentions(t, u.run("", "export"), `"urn":"job:dbt/dbt-run-shop"`, "!job:dbt/model", "!job:dbt/shop", "!job:dbt/test")
}

// taskEvent is the nth event of a scheduler with some jobs: the START or
// COMPLETE of a run that reads two tables of 12 columns and writes a third.
func taskEvent(n, jobs int) string {
	run := n / 2
	job := run % jobs
	var fields, flows []string
	for i := range 12 {
		fields = append(fields, fmt.Sprintf(`{"name":"column_%d","type":"varchar"}`, i))
		flows = append(flows, fmt.Sprintf(`"column_%d":{"inputFields":[{"namespace":"postgres://db:5432","name":"shop.public.t%d","field":"column_%[1]d"}]}`, i, job))
	}
	table := func(i int, more string) string {
		return fmt.Sprintf(`{"namespace":"postgres://db:5432","name":"shop.public.t%d","facets":{"schema":{"fields":[%s]}%s}}`, i, strings.Join(fields, ","), more)
	}
	return fmt.Sprintf(`{"eventType":%q,"eventTime":%q,"run":{"runId":"%036d"},"job":{"namespace":"airflow","name":"etl.task_%d"},"inputs":[%s,%s],"outputs":[%s]}`,
		[]string{"START", "COMPLETE"}[n%2], time.Unix(1_700_000_000+int64(n), 0).UTC().Format(time.RFC3339), run, job,
		table(job, ""), table(job/2, ""), table(job+1, `,"columnLineage":{"fields":{`+strings.Join(flows, ",")+`}}`))
}

func TestEventsSplitAmongProcessesGiveOneGraph(t *testing.T) {
	const events, jobs = 120, 10
	var all []string
	for n := range events {
		all = append(all, taskEvent(n, jobs))
	}
	alone := newUser(t)
	alone.run(strings.Join(all, "\n"), "ingest", "-")

	u := newUser(t)
	var servers []*exec.Cmd
	var sending sync.WaitGroup
	for first := range 2 {
		server, url := u.serve()
		servers = append(servers, server)
		sending.Go(func() {
			for n := events - 1 - first; n >= 0; n -= 4 {
				if status, reply, err := request("POST", url+"/api/v1/lineage", all[n]); status != 200 {
					t.Error(status, reply, err)
				}
			}
		})
	}
	rest := func(first int) (text string) {
		for n := first; n < events; n += 4 {
			text += all[n]
		}
		return text
	}
	u.run(rest(0), "ingest", "-")
	sending.Wait()
	for _, server := range servers {
		kill(server) // what was acknowledged must outlast this
	}
	u.run(rest(1), "ingest", "-")
	if got, want := u.run("", "export"), alone.run("", "export"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	mentions(t, u.run("", "context", "etl.task_9"), "success at 2023-11-14T22:15:19Z")
}

// BenchmarkLineage posts events of 3 kB about 500 jobs, one to a request, from
// 16 clients to a server process. Each is on disk when it is acknowledged.
func BenchmarkLineage(b *testing.B) {
	for _, c := range []struct {
		name  string
		known bool
	}{{"known jobs", true}, {"empty graph", false}} {
		b.Run(c.name, func(b *testing.B) {
			const clients, jobs = 16, 500
			server := exec.Command("sextant", "serve", "--port=0", "--json")
			server.Env = environment(b.TempDir())
			url, err := start(server)
			if err != nil {
				b.Fatal(err)
			}
			client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
			events := make([]string, 2*jobs+b.N)
			for n := range events {
				events[n] = taskEvent(n, jobs)
			}
			post := func(events []string) {
				var next atomic.Int64
				var sending sync.WaitGroup
				for range clients {
					sending.Go(func() {
						for n := next.Add(1); n <= int64(len(events)); n = next.Add(1) {
							resp, err := client.Post(url+"/api/v1/lineage", "application/json", strings.NewReader(events[n-1]))
							if err != nil {
								b.Error(err)
								return
							}
							if reply, _ := io.ReadAll(resp.Body); resp.Body.Close() != nil || resp.StatusCode != 200 {
								b.Errorf("%s: %s", resp.Status, reply)
							}
						}
					})
				}
				sending.Wait()
			}
			if c.known {
				post(events[:2*jobs])
				events = events[2*jobs:]
			}
			b.ResetTimer()
			post(events[:b.N])
			b.StopTimer()
			if err := stop(server); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
			b.ReportMetric((server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Seconds(), "server-CPU-s")
		})
	}
}
