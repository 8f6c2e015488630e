package query

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

func TestATaskThatIsOneChangeGetsWhatItReaches(t *testing.T) {
	read := func(name, text string) ingest.Import {
		im, err := ingest.Stream(t.Context(), strings.NewReader(text), name, ingest.Options{Origin: name})
		if err != nil || im.Err != nil {
			t.Fatal(err, im.Err)
		}
		return im
	}
	e := engine(t, read("schema.sql", `
		create table raw_orders (id int, status text, note text);
		create view shipped as select id from raw_orders where status = 'shipped';
		create view notes as select note from raw_orders;
	`).Batch, read("tools.jsonl", `{"kind":"entity","urn":"backend:files"}
{"kind":"entity","urn":"tool:files:read_file"}
{"kind":"entity","urn":"skill:digest"}
{"kind":"edge","source_urn":"backend:files","target_urn":"tool:files:read_file","type":"contains"}
{"kind":"edge","source_urn":"skill:digest","target_urn":"tool:files:read_file","type":"uses"}
`).Batch)
	const rename, upgrade = "shipped` (names `status`)", "- `skill:digest`"
	for task, want := range map[string]string{
		"rename the column status of raw_orders to note":        rename,
		"What breaks if I drop `raw_orders.status`?":            rename,
		"plan renaming raw_orders's Status field":               rename,
		"what if raw_orders#status is removed":                  rename,
		"upgrade the files MCP server":                          upgrade,
		"can we remove the MCP server files?":                   upgrade,
		"remove duplicates from raw_orders by status":           "",
		"drop rows where raw_orders.status is null":             "",
		"get rid of raw_orders.status":                          rename,
		"deprecate status in raw_orders":                        rename,
		"make status in raw_orders an integer":                  "- `table:shipped`",
		"is it safe to widen raw_orders.status?":                "- `table:shipped`",
		"who uses raw_orders.status?":                           "Direct users of raw_orders#status",
		"shipped is broken since raw_orders.status was renamed": "",
		"remove the files that raw_orders was loaded from":      "",
	} {
		text := ask(t, e, "assemble_context", map[string]any{"query": task}).Markdown()
		_, section, found := strings.Cut(text, "## What the change reaches")
		section, _, _ = strings.Cut(section, "\n## ")
		if found != (want != "") || !strings.Contains(section, want) || strings.Contains(section, "notes") {
			t.Errorf("%q: want %q in the change's section of\n%s", task, want, text)
		}
	}
	says(t, ask(t, e, "assemble_context", map[string]any{"query": "drop status and note from raw_orders"}).Markdown(), "Would break: 2")
	says(t, ask(t, e, "assemble_context", map[string]any{"query": "tidy up", "seed_urns": "raw_orders", "change": "remove note"}).Markdown(), "By removing raw_orders#note", "!shipped")
	const noColumn, noName, unread = "none of its columns is named", "nothing is named `raw_shipped`", "No dashboard"
	for task, want := range map[string]string{
		"rename the total column of raw_orders":  noColumn,
		"why is raw_shipped late":                noName,
		"drop the note column of `notes`":        unread,
		"rename the status column of raw_orders": "",
	} {
		text := ask(t, e, "assemble_context", map[string]any{"query": task}).Markdown()
		for _, doubt := range []string{noColumn, noName, unread} {
			if strings.Contains(text, doubt) != (doubt == want) && (doubt != unread || want == unread) {
				t.Errorf("%q: want just the doubt %q in\n%s", task, want, text)
			}
		}
	}
}
