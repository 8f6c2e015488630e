package apiuse

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/apishape"
)

// rpcNotes are the names in a file that gRPC's generated code would have given it. All are folded.
type rpcNotes struct {
	// Clients and Servers have the first line that names each service as such.
	Clients map[string]int `json:"clients,omitempty"`
	Servers map[string]int `json:"servers,omitempty"`
	// Calls are those of methods, by the method's name.
	Calls map[string][]call `json:"calls,omitempty"`
	// Defines has the line of each function or key that may be a handler.
	Defines map[string]int `json:"defines,omitempty"`
	// Versions are the words such as "v2", which tell packages apart.
	Versions []string `json:"versions,omitempty"`
}

type call struct {
	On   string `json:"on,omitempty"`
	Line int    `json:"line"`
}

var generatedNames = sync.OnceValue(func() (p struct{ client, server, version *regexp.Regexp }) {
	p.client = regexp.MustCompile(`^(?:[Nn]ew|create|_)?(\w+?)_?(?:Blocking|Future|Coroutine|Async|Promise)?(?:[Cc]lient|[Ss]tub|ClientImpl)$`)
	p.server = regexp.MustCompile(`^(?:(?:Register|Unimplemented|Unsafe)(\w+)(?:Server|Handler)|add_(\w+)Servicer_to_server|(\w+?)(?:Servicer|(?:Coroutine)?ImplBase)|(\w+)_\w+Server)$`)
	p.version = regexp.MustCompile(`v\d+(?:(?:alpha|beta)\d*)?\b`)
	return p
})

// roleAt reports what the name at i is to a service, going by the code that gRPC generates in each language.
func roleAt(t lex.Span, i int) (service string, serves bool) {
	name, p := t.Text(i), generatedNames()
	switch next := t.Text(i + 2); {
	case t.Is(i+1, "::") && (next == "Service" || next == "AsyncService" || next == "CallbackService"), // C++ and Ruby
		t.Is(i+1, ".") && (next == "service" || next == name+"Base"),                   // Node and C#
		t.Is(i-2, "addService", "(") && t.Is(i+1, ","), t.Is(i-3, ".", "service", "("), // Node and Connect
		t.Is(i-1, "impl") && t.Is(i+1, "for"): // Rust
		return name, true
	case t.Is(i+1, "::") && (next == "Stub" || next == "NewStub"),
		t.Is(i+1, ".") && strings.HasPrefix(next, "new") && strings.HasSuffix(next, "Stub"),
		t.Is(i-1, "(") && strings.HasPrefix(t.Text(i-2), "create") && strings.HasSuffix(t.Text(i-2), "Client"),
		t.Is(i-2, "getService", "<"),
		t.Is(i-1, ".") && t.Is(i+1, "(") && name[0] < 'a' && strings.Contains(t.Inside(i+1).Source(), "credentials."): // loaded from the .proto as Node starts
		return strings.TrimSuffix(name, "Client"), false
	}
	if strings.Contains(name, "Serv") || strings.HasSuffix(name, "Base") || strings.HasSuffix(name, "Handler") {
		if m := p.server.FindStringSubmatch(name); m != nil {
			return cmp.Or(m[1], m[2], m[3], m[4]), true
		}
	}
	if strings.Contains(name, "lient") || strings.HasSuffix(name, "tub") {
		if m := p.client.FindStringSubmatch(name); m != nil {
			return m[1], false
		}
	}
	return "", false
}

// noteRPC returns nil for a file that names no client or server. In Go, what is not exported is no RPC.
func noteRPC(t lex.Span, isGo bool) *rpcNotes {
	n := &rpcNotes{Clients: map[string]int{}, Servers: map[string]int{}, Calls: map[string][]call{}, Defines: map[string]int{}}
	first := func(lines map[string]int, name string, line int) { lines[name] = cmp.Or(lines[name], line) }
	for i := range t.Len() {
		if t.At(i).Kind != lex.Name {
			continue
		}
		name, line := t.Text(i), int(t.At(i).Line)
		if service, serves := roleAt(t, i); serves {
			first(n.Servers, fold(service), line)
		} else if service != "" {
			first(n.Clients, strings.TrimSuffix(fold(service), "grpc"), line)
		}
		switch member := slices.Contains([]string{".", "?.", "&.", "->"}, t.Text(i-1)); {
		case isGo && name[0] >= 'a':
		case member && t.Is(i+1, "(") && !t.Is(i-2, "this") && !t.Is(i-2, "self"), member && t.Is(i+1, ".", "future"), member && t.Is(i+1, ".", "bind"):
			method := strings.TrimSuffix(fold(name), "async")
			n.Calls[method] = append(n.Calls[method], call{receiver(t, i-2), line})
		case !member && (t.Is(i+1, "(") || t.Is(i-1, "def") || (t.Is(i-1, "{") || t.Is(i-1, ",")) && slices.Contains([]string{":", ",", "}"}, t.Text(i+1))):
			first(n.Defines, fold(name), line)
		}
	}
	if len(n.Clients) == 0 {
		n.Calls = nil
	}
	if len(n.Servers) == 0 {
		if n.Defines = nil; len(n.Calls) == 0 {
			return nil
		}
	}
	n.Versions = slices.Compact(slices.Sorted(slices.Values(generatedNames().version.FindAllString(t.Source(), 100))))
	return n
}

// receiver returns the name before a method's dot, or that of the call whose result it is.
func receiver(t lex.Span, i int) string {
	const near = 40 // tokens
	if t.Is(i, ")") {
		for open := i - 1; open > max(0, i-near); open-- {
			if t.Is(open, "(") && t.Next(open) == i+1 {
				i = open - 1
				break
			}
		}
	}
	if t.At(i).Kind != lex.Name {
		return ""
	}
	return fold(t.Text(i))
}

// servicesCalled lists the gRPC services that a name may mean: the file's own repository's first, and then those of the version that it names.
func (l linker) servicesCalled(name string, n *rpcNotes) []graph.ID {
	all := slices.Clone(l.services()[stem(name)])
	if all == nil { // Node's generated definition of PaymentService is PaymentServiceService
		all = slices.Clone(l.services()[stem(stem(name))])
	}
	all = naming.Nearest(l.Graph, l.x.Repository, l.sorted(all))
	versioned := slices.DeleteFunc(slices.Clone(all), func(id graph.ID) bool {
		pkg := l.Entity(id).Properties.Get("package")
		return !slices.Contains(n.Versions, pkg[strings.LastIndexByte(pkg, '.')+1:])
	})
	if len(versioned) > 0 {
		return versioned
	}
	return all
}

func (l linker) sorted(ids []graph.ID) []graph.ID {
	slices.SortFunc(ids, l.Compare)
	return ids
}

// methods returns a service's RPCs by their folded names.
func (l linker) methods(api graph.ID) map[string]graph.ID {
	all := map[string]graph.ID{}
	for id, edge := range l.Neighbors(api, graph.Downstream) {
		if _, method, ok := strings.Cut(protobufName(l.Graph, id), "/"); ok && edge == graph.EdgeContains {
			all[fold(method)] = id
		}
	}
	return all
}

func (l linker) linkRPC(n *rpcNotes) {
	if n == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(n.Servers)) {
		for _, api := range l.servicesCalled(name, n) {
			l.linkServer(api, n, n.Servers[name])
		}
	}
	doubts := map[graph.ID]string{}
	for _, name := range slices.Sorted(maps.Keys(n.Clients)) {
		apis := l.servicesCalled(name, n)
		for _, api := range apis {
			if _, known := doubts[api]; len(apis) == 1 && name == fold(protobufName(l.Graph, api)) {
				doubts[api] = ""
			} else if !known {
				doubts[api] = "calls a method of that name on what may be the service's client"
			}
		}
	}
	l.linkCalls(n, doubts)
}

// linkServer links to the handlers that the file defines. If they are all elsewhere, it links to the API.
func (l linker) linkServer(api graph.ID, n *rpcNotes, line int) {
	methods, found := l.methods(api), false
	for _, method := range slices.Sorted(maps.Keys(methods)) {
		if at := n.Defines[method]; at > 0 {
			found = true
			l.link(graph.EdgeUses, l.LastingName(methods[method]), at, apishape.Implements, "", nil)
		}
	}
	if !found {
		l.link(graph.EdgeUses, l.LastingName(api), line, apishape.Implements, "", nil)
	}
}

func (l linker) linkCalls(n *rpcNotes, doubts map[graph.ID]string) {
	apis, byMethod := l.sorted(slices.Collect(maps.Keys(doubts))), map[string][][2]graph.ID{}
	for _, api := range apis {
		for method, op := range l.methods(api) {
			byMethod[method] = append(byMethod[method], [2]graph.ID{api, op})
		}
	}
	for _, method := range slices.Sorted(maps.Keys(byMethod)) {
		for _, c := range n.Calls[method] {
			named := slices.DeleteFunc(slices.Clone(byMethod[method]), func(m [2]graph.ID) bool { return !strings.Contains(c.On, stem(protobufName(l.Graph, m[0]))) })
			isClient := len(named) > 0 || len(c.On) < 3 || strings.Contains(c.On, "client") || strings.Contains(c.On, "stub")
			if len(named) == 0 {
				named = byMethod[method]
			}
			for _, m := range named {
				doubt := doubts[m[0]]
				// Many things have a method such as Get, and few one such as GetCart.
				if _, own, _ := strings.Cut(protobufName(l.Graph, m[1]), "/"); !isClient && (doubt != "" || !strings.Contains(naming.Key(own), "_")) {
					continue
				} else if len(named) > 1 {
					doubt = "calls a method that several of its clients have"
				}
				l.link(graph.EdgeCalls, l.LastingName(m[1]), c.Line, "", doubt, nil)
			}
		}
	}
}
