package query

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

func TestANoteIsSavedCorrectedFollowedAndDeleted(t *testing.T) {
	e := engine(t, shop(t))
	remember := func(want string, args map[string]any) {
		t.Helper()
		args["urn"] = "model.shop.stg_payments"
		var got string
		if a, err := e.Ask(WithCaller(t.Context(), "cursor"), question("remember"), args); err != nil {
			got = err.Error()
		} else {
			got = a.Markdown()
		}
		if !strings.Contains(got, want) {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	}
	documents := func() string { return ask(t, e, "get_documents", map[string]any{"urn": "stg_payments"}).Markdown() }

	remember("body is required", map[string]any{"title": "Refunds"})
	remember("looked like a secret", map[string]any{"title": "Refunds", "body": "Refunds lag; see postgres://me:hunter2@db/shop"})
	if text := documents(); !strings.Contains(text, "Refunds lag") || !strings.Contains(text, "by cursor") || strings.Contains(text, "hunter2") {
		t.Fatal(text)
	}
	moved := edited(t, shop(t), `"aliases":["model.shop.stg_payments"`, `"aliases":["table:postgres/shop.staging.stg_payments","model.shop.stg_payments"`,
		"shop.staging.stg_payments", "shop.dev.stg_payments")
	if _, err := e.catalog.Commit(t.Context(), ingest.Import{Batch: moved}); err != nil {
		t.Fatal(err)
	}
	remember("corrected", map[string]any{"title": "refunds", "body": "Refunds lag a day."})
	remember("saved", map[string]any{"title": "refunds", "body": "It was the disk.", "author": "payments"})
	remember("unchanged", map[string]any{"title": "refunds", "body": "Refunds lag a day."})
	if text := documents(); !strings.HasPrefix(text, "# 2 documents on `table:postgres/shop.dev.stg_payments`") || !strings.Contains(text, "by payments") {
		t.Fatal(text)
	}
	remember("Its notes: `refunds`", map[string]any{"title": "Other", "delete": "true"})
	remember("deleted", map[string]any{"title": "Refunds", "delete": true})
	if text := documents(); !strings.Contains(text, "It was the disk") {
		t.Fatal(text)
	}
	remember("deleted", map[string]any{"title": "Refunds", "delete": true})
	if text := documents(); !strings.HasPrefix(text, "# 0 documents") {
		t.Fatal(text)
	}
}
