package query

import (
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit"
)

func assembled(t *testing.T, e *Engine, query string) string {
	t.Helper()
	return ask(t, e, "assemble_context", map[string]any{"query": query}).Markdown()
}

var lending = map[string]string{
	"dbt_project.yml":            "name: lending\n",
	"models/accounts.sql":        "select 1 as id, 'a' as owning_team, 2 as opening_cents\n",
	"models/account_days.sql":    "select id,\n  opening_cents / 100 as balance\nfrom {{ ref('accounts') }}\n",
	"models/account_summary.sql": "select id, sum(balance) as total_balance from {{ ref('account_days') }} group by id\n",
	"models/branches.sql":        "select 1 as id\n",
	"compose.yaml":               "services:\n  teller:\n    build: teller\n",
	"teller/pay.py":              "STRIPE_KEY = 'q7Lm2xVt9Rw'\n\ndef pay(card):\n    raise ValueError('the card has run out of credit')\n",
	"CODEOWNERS":                 "/teller/ @bank/counter\n",
	"CHANGELOG.md":               "# Changes\n\n- Bump the teller's libraries.\n- Tidy accounts.\n",
}

func TestACommitThatLostAColumnIsALikelyCause(t *testing.T) {
	dir := repository(t, "lending", lending)
	testkit.Commit(t, dir, "Count in pounds", map[string]string{"models/accounts.sql": "select 1 as id, 'a' as owning_team, 2 as opening_pounds\n"})
	testkit.Commit(t, dir, "Add a branch", map[string]string{"models/branches.sql": "select 2 as id\n"})
	says(t, assembled(t, askedIn(t, dir, dir), "why is account_summary failing?"),
		"Cannot tell whether", "1. ", "BROKEN SQL: `table:", "models/account_days.sql:2", "> 2: ", "Count in pounds", "!Add a branch", "!Bump")
}

func TestPastedTextLeadsToTheLineItsServiceAndItsOwner(t *testing.T) {
	dir := repository(t, "lending", lending)
	e := askedIn(t, dir, dir)
	for _, pasted := range []string{
		"Traceback (most recent call last):\n  File \"/app/pay.py\", line 3, in pay\nValueError: no",
		`level=error msg="charging 7: the card has run out of credit"`,
	} {
		says(t, assembled(t, e, pasted), "teller/pay.py:", "`service:teller`", "counter", "raise ValueError", "!q7Lm2xVt9Rw", "!Start", "!CHANGED")
	}
}

func TestAColumnsWayAndItsValues(t *testing.T) {
	dir := repository(t, "lending", lending)
	e := askedIn(t, dir, dir)
	says(t, assembled(t, e, "add the owning team to the account summary"), "has `owning_team`", "models/account_days.sql:1` lacks it", "models/account_summary.sql:1` lacks it")
	says(t, assembled(t, e, "where does total_balance come from?"), "Where its values come from", "opening_cents / 100", "accounts#opening_cents", "!branches")
}

func TestAnyWordingOfAChangeGetsItsReach(t *testing.T) {
	dir := repository(t, "lending", lending)
	e := askedIn(t, dir, dir)
	for _, wording := range []string{"get rid of accounts.opening_cents", "make accounts.opening_cents a decimal", "what if opening_cents is removed from accounts?"} {
		says(t, assembled(t, e, wording), "What the change reaches", "account_days")
	}
	says(t, assembled(t, e, "the account summary"), "!What the change reaches")
}

var post = map[string]string{
	"post.proto": "syntax = \"proto3\";\npackage post;\nservice SortingService { rpc Route(Parcel) returns (Address); }\n" +
		"message Parcel { Address to = 1; }\nmessage Address { string zip_code = 1; }\n",
	"depots.py":      "print(1)\n",
	"web/label.html": "{{ address.zipCode }}\n",
	"db/schema.sql":  "CREATE TABLE depots (id int, town text);\n",
}

func TestAFieldOfAMessageIsKnownByItsName(t *testing.T) {
	dir := repository(t, "post", post)
	e := askedIn(t, dir, dir)
	want := []string{"`zip_code` is a field of `schema:post.Address`", "schema:post.Parcel", "web/label.html:1", "!No such", "!nothing in the graph"}
	for _, name := range []string{"zip_code", "zipCode", "Address#zip_code", "Address.zip_code"} {
		says(t, ask(t, e, "impact", map[string]any{"urn": name}).Markdown(), want...)
	}
	says(t, ask(t, e, "impact", map[string]any{"urn": "Address", "change": "remove zip_code"}).Markdown(), want...)
	says(t, assembled(t, e, "what breaks if I remove zip_code from Address?"), want...)
}

func TestAnUnknownColumnOrRPCIsSaidToBeUnknown(t *testing.T) {
	dir := repository(t, "post", post)
	e := askedIn(t, dir, dir)
	says(t, assembled(t, e, "who reads depots.county?"), "has no known column `county`", "!Direct users")
	says(t, assembled(t, e, "rename depots.county to shire"), "has no known column `county`", "!By renaming")
	says(t, assembled(t, e, "who calls RefundService/Refund?"), "nothing is named `RefundService/Refund`", "!Seed entities")
	says(t, assembled(t, e, "who reads depots.py?"), "!no known column")
}

func TestWhatIsFailingHasNoAllClearWithoutRuns(t *testing.T) {
	dir := repository(t, "lending", lending)
	says(t, assembled(t, askedIn(t, dir, dir), "what is failing right now?"), "Cannot tell", "No run or freshness result", "!Seed entities")
}

func TestWhatIsFailingListsTheWorstAndAnAPIStandsForItsService(t *testing.T) {
	e := engine(t, graph.Batch{Origin: "shop", Records: graph.Records{
		Entities: []graph.Entity{
			{URN: "job:load", Type: graph.KindJob, Name: "load", Properties: `{"status":"error","status_message":"disk full"}`},
			{URN: "job:sweep", Type: graph.KindJob, Name: "sweep", Properties: `{"status":"success"}`},
			{URN: "service:svc7", Type: graph.KindService, Name: "svc7"},
			{URN: "api:till", Type: graph.KindAPI, Name: "till"},
		},
		Edges: []graph.Edge{{Source: "service:svc7", Type: graph.EdgeProvides, Target: "api:till"}},
	}})
	for _, wording := range []string{"what is failing?", "is anything broken right now?", "which jobs failed today?"} {
		says(t, assembled(t, e, wording), "1. FAILING: `job:load`", "disk full", "!Cannot tell", "!sweep")
	}
	says(t, assembled(t, e, "till is returning 500s"), "Seed entities\n- `service:svc7`")
}

var ballots = map[string]string{
	"compose.yaml":     "services:\n  tally:\n    build: tally\n  kiosk:\n    build: kiosk\n",
	"tally/schema.sql": "CREATE TABLE voters (id int, pin text);\n",
	"tally/app.py": "from flask import Flask\napp = Flask('x')\nq = 'SELECT pin FROM voters'\n" +
		"@app.get('/health')\ndef health(): pass\n",
}

func TestAColumnReachesItsServiceAndNotEachOfItsRoutes(t *testing.T) {
	dir := repository(t, "ballots", ballots)
	says(t, assembled(t, askedIn(t, dir, dir), "what breaks if I drop voters.pin?"), "tally/app.py:3", "service:tally", "`api:", "!/health")
}

func TestAnUnknownRouteOrTableIsNotTakenForItsWords(t *testing.T) {
	dir := repository(t, "ballots", ballots)
	testkit.Commit(t, dir, "Count", map[string]string{"count/Count.cs": "var q = \"SELECT * FROM votes\";\n"})
	e := askedIn(t, dir, dir)
	says(t, assembled(t, e, "what breaks if I remove GET /voters/all?"), "no known route is `GET /voters/all`", "!By removing")
	says(t, assembled(t, e, "what breaks if I drop the votes table?"), "nothing in the graph is named `votes`", "count/Count.cs:1")
}

func TestTheLinesThatSpellAWholeRouteComeFirst(t *testing.T) {
	dir := repository(t, "ballots", map[string]string{
		"app.py": "from flask import Flask\napp = Flask('x')\n@app.get('/voters/<id>')\ndef one(id): pass\n",
		"ui.js":  "get('/voters/export');\nget(`/voters/${id}/cards`);\nget(`/voters/${id}`);\n",
	})
	says(t, assembled(t, askedIn(t, dir, dir), "who calls GET /voters/{id}?"), "`ui.js:3`, 1, 2")
}
