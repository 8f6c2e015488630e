package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/internal/testkit"
)

const shopSchema = `create schema mart;
create table customers (id int primary key, "Full Name" text not null, country text);
create table orders (id int primary key, customer_id int references customers, amount numeric, state text, note text);
comment on table orders is 'Ce qui a été commandé';
create view mart.revenue as select c.country, sum(o.amount) as total from orders o join customers c on c.id = o.customer_id where o.state = 'paid' group by 1;
create view mart.best as select country from mart.revenue where total > 100;`

// dataHubOffline is the command datahub without its look on the internet for a newer version, which no setting turns off.
const dataHubOffline = `import datahub.upgrade.upgrade as upgrade
upgrade.check_upgrade_post = lambda **_: None
from datahub.entrypoints import main
main()`

// shape lists a graph's tables and columns, and the lineage between them.
func (u *user) shape() (facts []string) {
	for line := range strings.Lines(u.run("", "export")) {
		var r struct {
			URN, Type string
			Source    string `json:"source_urn"`
			Target    string `json:"target_urn"`
		}
		u.check(json.Unmarshal([]byte(line), &r))
		if slices.Contains([]string{"table", "column", "depends_on", "feeds"}, r.Type) {
			facts = append(facts, strings.Join([]string{r.URN + r.Source, r.Type, r.Target}, " "))
		}
	}
	slices.Sort(facts)
	return facts
}

func TestRealDataHubGivesWhatTheDatabaseDoes(t *testing.T) {
	python, database, dir := testkit.DataHub(t), testkit.Postgres(t), t.TempDir()
	direct, byFile, byREST := newUser(t), newUser(t), newUser(t)
	sql := func(text string) {
		direct.check(direct.command(testkit.Program(t, "psql"), "-Xq", "-c", text, database).Run())
	}
	sql(shopSchema)
	direct.run("", "ingest", database)
	want := direct.shape()
	mentions(t, strings.Join(want, "\n"), "orders#amount feeds", "orders#state feeds", "mart.best depends_on")

	_, server := byREST.serve()
	address, err := url.Parse(database)
	direct.check(err)
	password, _ := address.User.Password()
	ingest := func(state, sink string) {
		recipe := fmt.Sprintf(`{pipeline_name: shop, sink: %s, source: {type: postgres, config: {host_port: %q, database: %q, username: %q, password: %q,
			stateful_ingestion: {enabled: true, state_provider: {type: file, config: {filename: %q}}}}}}`,
			sink, address.Host, address.Path[1:], address.User.Username(), password, filepath.Join(dir, state))
		direct.check(os.WriteFile(filepath.Join(dir, "recipe.yml"), []byte(strings.ReplaceAll(recipe, "\t", " ")), 0o600))
		cmd := direct.command(python, "-c", dataHubOffline, "ingest", "-c", filepath.Join(dir, "recipe.yml"), "--no-progress")
		cmd.Env, cmd.Stderr = append(cmd.Environ(), "DATAHUB_TELEMETRY_ENABLED=false"), nil
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("datahub: %v\n%s", err, out)
		}
	}
	file, rest := filepath.Join(dir, "shop.json"), fmt.Sprintf("{type: datahub-rest, config: {server: %q}}", server)
	ingest("file-state.json", fmt.Sprintf("{type: file, config: {filename: %q}}", file))
	byFile.run("", "ingest", file)
	ingest("state.json", rest)
	for name, u := range map[string]*user{"file": byFile, "REST": byREST} {
		if diff := cmp.Diff(want, u.shape()); diff != "" {
			t.Errorf("by %s (-database +DataHub):\n%s", name, diff)
		}
		mentions(t, u.run("", "context", "orders"), "Ce qui a été commandé")
	}
	byFile.run("", "ingest", database)
	if diff := cmp.Diff(want, byFile.shape()); diff != "" {
		t.Errorf("the two sources did not merge:\n%s", diff)
	}

	sql("drop view mart.best; alter table orders drop column note")
	ingest("state.json", rest)
	mentions(t, strings.Join(byREST.shape(), "\n"), "mart.revenue", "!mart.best", "!#note")
}

func TestRealAlertmanagerFiresAndResolves(t *testing.T) {
	program, u, dir := testkit.Program(t, "prometheus-alertmanager"), newUser(t), t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"services.jsonl": `{"kind":"entity","urn":"service:checkout"}
{"kind":"entity","urn":"service:payment"}
{"kind":"edge","source_urn":"service:checkout","target_urn":"service:payment","type":"calls"}`})
	u.run("", "ingest", filepath.Join(dir, "services.jsonl"))
	_, server := u.serve()
	testkit.WriteFiles(t, dir, map[string]string{"config.yml": fmt.Sprintf(`
route: {receiver: sextant, group_wait: 0s, group_interval: 1s}
receivers: [{name: sextant, webhook_configs: [{url: "%s/v1/alerts", send_resolved: true}]}]`, server)})
	address := fmt.Sprintf("127.0.0.1:%d", testkit.FreePort(t))
	manager := u.command(program, "--config.file", filepath.Join(dir, "config.yml"), "--storage.path", dir, "--web.listen-address", address, "--cluster.listen-address", "")
	u.check(manager.Start())
	t.Cleanup(func() { kill(manager) })

	began := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	await := func(ends time.Time, firing bool) string {
		alert := fmt.Sprintf(`[{"labels":{"alertname":"CardsDeclined","service":"payment"},"startsAt":%q,"endsAt":%q,
			"annotations":{"summary":"9 of 10 cards are declined","runbook_url":"https://wiki.example.com/cards"}}]`, began, ends.Format(time.RFC3339))
		for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			if reply, err := http.Post("http://"+address+"/api/v2/alerts", "application/json", strings.NewReader(alert)); err == nil {
				reply.Body.Close()
			}
			_, answer, err := request(http.MethodGet, server+"/v1/assemble?query="+url.QueryEscape("why is checkout failing?"), "")
			if u.check(err); strings.Contains(answer, "FAILING") == firing {
				return answer
			}
		}
		t.Fatalf("the answer never followed firing=%v", firing)
		return ""
	}
	mentions(t, await(time.Now().Add(time.Hour), true), "service:payment", "CardsDeclined", "9 of 10 cards", "firing since "+began, "last heard", "wiki.example.com/cards")
	mentions(t, await(time.Now().Add(-time.Second), false), "service:payment", "!9 of 10 cards")
}

// BenchmarkCompassUpserts has 16 clients write tables of 12 columns to a server, as Meteor does.
func BenchmarkCompassUpserts(b *testing.B) {
	server, address := newUser(b).serve()
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	var columns []string
	for i := range 12 {
		columns = append(columns, fmt.Sprintf(`{"name":"column_%d","data_type":"text","is_nullable":true}`, i))
	}
	var next atomic.Int64
	var clients sync.WaitGroup
	b.ResetTimer()
	for range 16 {
		clients.Go(func() {
			for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
				method, body := "UpsertEntity", fmt.Sprintf(`{"urn":"urn:mysql:prod:table:shop.t%d","type":"table","name":"t%[1]d","properties":{"columns":[%s]}}`, n, strings.Join(columns, ","))
				if n%2 == 0 {
					method, body = "UpsertEdge", fmt.Sprintf(`{"source_urn":"urn:mysql:prod:table:shop.t%d","target_urn":"urn:mysql:prod:table:shop.t%d","type":"derived_from"}`, n+1, n-1)
				}
				reply, err := client.Post(address+"/raystack.compass.v1beta1.CompassService/"+method, "application/json", strings.NewReader(body))
				if err != nil {
					b.Error(err)
					return
				}
				if text, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
					b.Errorf("%s", text)
				}
				reply.Body.Close()
			}
		})
	}
	clients.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "upserts/s")
	if err := stop(server); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N)/(server.ProcessState.UserTime()+server.ProcessState.SystemTime()).Seconds(), "upserts/cpu-s")
}
