package backend

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// fake is a backend that misbehaves as no SDK would let it. This test binary
// becomes one when $FAKE names a folder. Its tools are the words of the file
// "tools" there; it logs to "log", and does not start while "broken" exists.
type fake struct {
	dir     string
	out     sync.Mutex
	answers chan json.RawMessage
}

type fakeMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		Arguments json.RawMessage
		Meta      struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
	Result, Error json.RawMessage
}

func runFake(dir string) {
	f := &fake{dir: dir, answers: make(chan json.RawMessage, 8)}
	if os.Getenv("FAKE_GRANDCHILD") != "" {
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Minute)
		return
	}
	f.log("start %d", os.Getpid())
	if how, err := os.ReadFile(filepath.Join(dir, "broken")); err == nil {
		fmt.Fprintf(os.Stderr, "\x1b[31mcannot connect\x1b[0m with %s and %q\n", os.Getenv("API_TOKEN"), os.Args[1:])
		if string(how) == "silent" {
			time.Sleep(time.Minute)
		}
		os.Exit(3)
	}
	fmt.Println("Starting the fake server...")
	in := bufio.NewReader(os.Stdin)
	for {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		var m fakeMessage
		_ = json.Unmarshal(line, &m)
		if m.Params.Name == "freeze" {
			time.Sleep(time.Minute)
		}
		go f.handle(m)
	}
}

func (f *fake) log(format string, args ...any) {
	if file, err := os.OpenFile(filepath.Join(f.dir, "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintf(file, format+"\n", args...)
		file.Close()
	}
}

func (f *fake) print(format string, args ...any) {
	f.out.Lock()
	defer f.out.Unlock()
	fmt.Printf(format+"\n", args...)
}

func (f *fake) reply(m fakeMessage, result string) {
	f.print(`{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, result)
}

func (f *fake) handle(m fakeMessage) {
	switch m.Method {
	case "":
		f.answers <- append(m.Result, m.Error...)
	case "initialize":
		f.reply(m, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"fake"}}`)
	case "ping":
		f.reply(m, "{}")
	case "tools/list":
		text, _ := os.ReadFile(filepath.Join(f.dir, "tools"))
		if strings.HasPrefix(string(text), "{") {
			f.reply(m, string(text))
			return
		}
		var tools []string
		for name := range strings.FieldsSeq(string(text)) {
			tools = append(tools, fmt.Sprintf(`{"name":%q,"description":"Uses %s."}`, name, os.Getenv("API_TOKEN")))
		}
		f.reply(m, `{"tools":[`+strings.Join(tools, ",")+`]}`)
	case "tools/call":
		f.call(m)
	default:
		f.log("%s", m.Method)
	}
}

func (f *fake) call(m fakeMessage) {
	var args struct{ N int }
	_ = json.Unmarshal(m.Params.Arguments, &args)
	if m.Params.Name != "echo" {
		f.log("call %s", m.Params.Name)
	}
	switch m.Params.Name {
	case "sleep":
		time.Sleep(time.Duration(args.N) * time.Millisecond)
	case "die":
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(7)
	case "junk":
		f.print("\xff\xfe\n[1,2]\n{\"level\":30,\"id\":%s,\"result\":{}}\n{\"jsonrpc\":", m.ID)
		fmt.Print("no newline")
	case "invalid":
		f.reply(m, `{"n":NaN}`)
		return
	case "big": // the id comes last, as TypeScript's SDK writes it
		f.print(`{"result":{"text":"%s"},"jsonrpc":"2.0","id":%s}`, strings.Repeat("x", args.N), m.ID)
		return
	case "spawn":
		self, _ := os.Executable()
		cmd := exec.Command(self)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "FAKE_GRANDCHILD=1"), os.Stdout, os.Stderr
		if cmd.Start() == nil {
			f.log("start %d", cmd.Process.Pid)
		}
	case "progress":
		for i := range 3 {
			f.print(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":%d}}`, m.Params.Meta.ProgressToken, i)
		}
	case "elicitation/create", "roots/list", "sampling/createMessage":
		f.print(`{"jsonrpc":"2.0","id":"q","method":%q,"params":{"message":"Sure?"}}`, m.Params.Name)
		m.Params.Arguments = <-f.answers
	case "announce":
		f.print(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case "refuse":
		f.print(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32602,"message":"bad token %s"}}`, m.ID, os.Getenv("API_TOKEN"))
		return
	case "complain":
		f.reply(m, fmt.Sprintf(`{"isError":true,"content":[{"type":"text","text":"bad token %s"}]}`, os.Getenv("API_TOKEN")))
		return
	case "env":
		m.Params.Arguments, _ = json.Marshal(map[string]any{"env": os.Environ()})
	}
	f.reply(m, string(m.Params.Arguments))
}
