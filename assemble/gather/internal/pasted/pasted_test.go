package pasted

import (
	"fmt"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"Python", "Traceback (most recent call last):\r\n  File \"/app/api/views.py\", line 40, in get\r\n  File \"/usr/lib/python3.12/site-packages/orm/db.py\", line 9, in run\r\n" +
			"  File \"/app/api/crud.py\", line 12, in load\r\nAttributeError: 'User' object has no attribute 'nick'", "/app/api/crud.py:12! /app/api/views.py:40! missing nick trouble"},
		{"Node", "TypeError: x is undefined\n    at charge (/srv/pay/charge.js:41:11)\n    at run (/srv/node_modules/a/b.js:1:1)\n    at /srv/app/(shop)/[id]/route.ts:7:3",
			"/srv/pay/charge.js:41! /srv/app/(shop)/[id]/route.ts:7! trouble"},
		{"Go", "main.place(...)\n\t/src/checkout/main.go:251 +0x1d\n\t/root/go/pkg/mod/x@v1/y.go:3 +0x2", "/src/checkout/main.go:251! trouble"},
		{"Java", "\tat com.shop.ads.Server$Impl.get(Server.java:88)", "com/shop/ads/Server.java:88! trouble"},
		{"Ruby", "app/models/story.rb:12:in 'Story#score'", "app/models/story.rb:12! trouble"},
		{"C#", `   at Cart.Get() in C:\src\cart\Store.cs:line 7`, "C:/src/cart/Store.cs:7! trouble"},
		{"a compiler", "src/a.ts(12,3): error TS2339: no", "src/a.ts:12 trouble"},
		{"dbt", "Database Error in model trips (models/trips.sql)\n  Unrecognized name: stop_id at [4:5]", "models/trips.sql:0 missing stop_id trouble"},
		{"PostgreSQL", `column "o"."total" does not exist`, "missing o.total trouble"},
		{"an alert", "[FIRING:1] DiskSlow severity=warning", "alert DiskSlow trouble"},
		{"an alert's labels", `{"alertname":"DiskSlow"}`, "alert DiskSlow trouble"},
		{"a log line", `level=error msg="failed" "POST /v1/feeds/7?x=1"`, "request POST  /v1/feeds/7 trouble"},
		{"a link to a file", "see https://example.com/team/shop/blob/main/src/a.go#L12-L14.", "src/a.go:12"},
		{"a URL", "is http://cart:8080/items/3 slow?", "request  cart /items/3"},
		{"a diff", "diff --git a/m/a.sql b/m/a.sql\n--- a/m/a.sql\n+++ b/m/a.sql\n@@ -4,3 +4,3 @@\n select\n-  price as total,\n+  price as amount,\n", "m/a.sql:5 removed total"},
		{"a question", "who owns the orders table, and/or its tests?", ""},
	} {
		if got := summary(Read(c.text)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func summary(c Clues) string {
	var parts []string
	for _, p := range c.Places {
		parts = append(parts, fmt.Sprintf("%s:%d%s", p.Path, p.Line, map[bool]string{true: "!"}[p.Frame]))
	}
	for _, r := range c.Requests {
		parts = append(parts, "request", r.Method, r.Host, r.Path)
	}
	for _, list := range []struct {
		title string
		names []string
	}{{"missing", c.Missing}, {"alert", c.Alerts}, {"removed", c.Removed}} {
		if len(list.names) > 0 {
			parts = append(append(parts, list.title), list.names...)
		}
	}
	if c.Trouble {
		parts = append(parts, "trouble")
	}
	return strings.Join(parts, " ")
}

func FuzzRead(f *testing.F) {
	f.Add("File \"a.py\", line 1\n--- a/b\n@@ -1 +1 @@\n-x\nat f (a.js:1) https://a/b")
	f.Fuzz(func(t *testing.T, text string) {
		c := Read(text)
		if len(c.Places) > mostOfAKind || len(c.Removed) > mostOfAKind {
			t.Errorf("too many clues: %+v", c)
		}
		for _, p := range c.Places {
			if p.Line < 0 || strings.Contains(p.Path, `\`) {
				t.Errorf("got %+v", p)
			}
		}
	})
}
