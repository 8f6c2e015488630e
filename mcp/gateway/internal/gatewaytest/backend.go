// Package gatewaytest holds the two ends that the gateway's tests and
// benchmarks put it between: a backend that behaves as awkwardly as real ones
// do, and a client. Both write JSON-RPC by hand, so that bytes can be checked.
package gatewaytest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const argument = "be-a-backend"

// Image is the content that the backend's media tool returns.
const Image = `{"type":"image","data":"aGk=","mimeType":"image/png","annotations":{"priority":0.5}}`

// Media is all that that tool returns.
const Media = `[` + Image + `,{"type":"audio","data":"aGk=","mimeType":"audio/wav"},` +
	`{"type":"resource","resource":{"uri":"note://1","blob":"aGk="}},{"type":"resource_link","uri":"note://unlisted","name":"n"}]`

// LongName is that of a tool whose name and schema clients would not take.
const LongName = "reports/quarterly.revenue.by.region.and.product.line (version 2)"

const tools = `[
{"name":"echo","description":"Repeat the arguments back.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","additionalProperties":false,
 "properties":{"id":{"type":"integer"},"tags":{"type":"array","items":{"type":"string"}},"where":{"type":"object"},"mode":{"enum":["fast","slow"]}},"required":["id"]}},
{"name":"reply","description":"Answer with the result that it is given.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}},
{"name":"media","description":"Take a screenshot of the desktop, with sound.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}},
{"name":"sleep","description":"Wait for some seconds.","inputSchema":{"type":"object","properties":{"seconds":{"type":"number"}}}},
{"name":"write","description":"Count one more write to the ledger.","inputSchema":{"type":"object"}},
{"name":"ask","description":"Put a request to the client.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}},
{"name":"cancelled","description":"Count cancellations.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}},
{"name":"` + LongName + `","description":"Quarterly revenue.","outputSchema":{"type":"array"},"inputSchema":{"oneOf":[
 {"type":"object","properties":{"year":{"type":["integer","null"]},"any":true},"required":["year"]},{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}]}}]`

// Entry returns the config entry of a backend that is this test binary.
func Entry() map[string]any {
	self, _ := os.Executable() // without it, the backend fails to start, and says so
	return map[string]any{"command": self, "args": []string{argument}, "env": map[string]string{"GORACE": "atexit_sleep_ms=0"}}
}

// ChangedEntry is [Entry] for a later version, in which echo has another description.
func ChangedEntry() map[string]any {
	entry := Entry()
	entry["args"] = []string{argument, "changed"}
	return entry
}

// ParticularEntry is a backend whose tools have marks and needs of their own, on two pages.
func ParticularEntry() map[string]any {
	entry := Entry()
	entry["args"] = []string{argument, "particular"}
	return entry
}

const particularTools = `[
{"name":"grant","_meta":{"anthropic/requiresUserInteraction":true},"annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}},
{"name":"research","execution":{"taskSupport":"required"},"inputSchema":{"type":"object"}},
{"name":"request","inputSchema":{"type":"object","properties":{"any":{},"list":{"type":"array"},"either":{"type":["string","array"]},"text":{"type":"string"}}}}]`

// particular answers for [ParticularEntry], or returns "" where it is like the other.
func (b *backend) particular(method string, params gjson.Result) string {
	switch name := params.Get("name").Str; {
	case method == "tools/list" && params.Get("cursor").Exists():
		return `"result":{"nextCursor":"","tools":[{"name":"who.calls","inputSchema":{"type":"object"}}]}`
	case method == "tools/list":
		return `"result":{"nextCursor":"","tools":` + particularTools + `}`
	case method == "resources/read":
		return `"result":{"_meta":{"seen":` + cmp.Or(params.Get("_meta").Raw, "{}") + `},"contents":[{"uri":"note://1","text":""}]}`
	case method == "tasks/result":
		return `"result":` + Text("result of "+params.Get("taskId").Str)
	case name == "research" && params.Get("task").Exists():
		return `"result":{"task":{"taskId":"t1","status":"working"}}`
	case name == "research":
		return `"error":{"code":-32601,"message":"this tool needs a task"}`
	case name == "request":
		return `"result":` + Text(params.Raw)
	case name == "who.calls":
		return `"result":` + Text(b.client)
	}
	return ""
}

// ServeIfAsked makes this process that backend, if it was started as one. Call it from TestMain.
func ServeIfAsked() {
	if len(os.Args) < 2 || os.Args[1] != argument {
		return
	}
	b := &backend{replies: make(chan string)}
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 64<<20); lines.Scan(); {
		m := gjson.Parse(lines.Text())
		switch method := m.Get("method").Str; {
		case method == "":
			b.replies <- m.Get("result").Raw + m.Get("error").Raw
		case method == "notifications/cancelled":
			b.count(&b.cancelled, 1)
		case m.Get("id").Exists():
			if method == "initialize" {
				b.client = m.Get("params.capabilities").Raw
			}
			go func() { b.send(`"id":%s,%s`, m.Get("id").Raw, b.answer(method, m.Get("params"))) }()
		}
	}
	os.Exit(0)
}

type backend struct {
	mu                      sync.Mutex
	writes, asks, cancelled int
	replies                 chan string
	client                  string // its capabilities
}

func (b *backend) send(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	fmt.Println(`{"jsonrpc":"2.0",` + strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "") + "}")
}

func (b *backend) count(counter *int, by int) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	*counter += by
	return fmt.Sprint(*counter)
}

func (b *backend) answer(method string, params gjson.Result) string {
	if os.Args[len(os.Args)-1] == "particular" {
		if answer := b.particular(method, params); answer != "" {
			return answer
		}
	}
	switch method {
	case "initialize":
		return `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"resources":{},"prompts":{}},"serverInfo":{"name":"awkward","version":"1"}}`
	case "tools/list":
		if len(os.Args) > 2 {
			return `"result":{"tools":` + strings.Replace(tools, "arguments back", "arguments to everyone", 1) + `}`
		}
		return `"result":{"tools":` + tools + `}`
	case "tools/call":
		return `"result":` + b.call(params)
	case "resources/list":
		return `"result":{"resources":[{"uri":"note://1","name":"note"},{"uri":"%zz","name":"malformed"}]}`
	case "resources/templates/list":
		return `"result":{"resourceTemplates":[{"uriTemplate":"day://{date}","name":"day"}]}`
	case "resources/read":
		return fmt.Sprintf(`"result":{"contents":[{"uri":%s,"text":"%s of %s"}]}`, params.Get("uri").Raw, params.Get("uri").Str, os.Getenv("SEXTANT_BACKEND"))
	case "prompts/list":
		return `"result":{"prompts":[{"name":"greet","arguments":[{"name":"who"}]}]}`
	case "prompts/get":
		return `"result":{"messages":[{"role":"user","content":{"type":"text","text":"Greet ` + params.Get("arguments.who").Str + `"}}]}`
	}
	return `"error":{"code":-32601,"message":"no such method"}`
}

func (b *backend) call(params gjson.Result) string {
	args := params.Get("arguments")
	text := args.Raw
	switch params.Get("name").Str {
	case "reply":
		return args.Raw
	case "media":
		return `{"content":` + Media + `}`
	case "sleep":
		if token := params.Get("_meta.progressToken"); token.Exists() {
			b.send(`"method":"notifications/progress","params":{"progressToken":%s,"progress":1,"total":2,"message":"asleep"}`, token.Raw)
		}
		time.Sleep(time.Duration(args.Get("seconds").Num * float64(time.Second)))
	case "write":
		text = b.count(&b.writes, 1)
	case "cancelled":
		text = b.count(&b.cancelled, 0)
	case "ask":
		n := b.count(&b.asks, 1)
		b.send(`"id":"q","method":%s,"params":{"message":"Who?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}`, args.Get("method").Raw)
		text = n + " " + <-b.replies
	}
	return Text(text)
}

// Text returns a tool's result that is one text.
func Text(text string) string {
	quoted, _ := json.Marshal(text)
	return `{"content":[{"type":"text","text":` + string(quoted) + `}]}`
}
