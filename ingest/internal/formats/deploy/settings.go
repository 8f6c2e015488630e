package deploy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/redact"
)

// The products that are known by an image's name or a URL's scheme.
var (
	databases = strings.Fields(`postgres postgresql postgis pgautoupgrade pgvector timescaledb mysql mariadb mongo mongodb mongodb+srv redis rediss valkey memcached
		cassandra clickhouse clickhouse-server elasticsearch opensearch cockroach sqlserver mssql neo4j influxdb couchdb`)
	brokers = strings.Fields(`kafka cp-kafka redpanda rabbitmq amqp amqps nats pulsar activemq mosquitto eclipse-mosquitto mqtt`)
)

// imageName returns "postgres" of "docker.io/library/postgres:16".
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	return strings.ToLower(name)
}

func roleOf(image string) string {
	switch name := imageName(image); {
	case slices.Contains(databases, name):
		return "database"
	case slices.Contains(brokers, name):
		return "broker"
	}
	return ""
}

// The words of a variable's name that say what it holds.
var (
	addressWords = strings.Fields("host hosts hostname addr addrs address addresses url urls uri endpoint endpoints server servers broker brokers service svc target upstream connect dsn backend nodes")
	ownWords     = strings.Fields("cors origin origins allowed trusted advertised listen listeners bind public no redirect callback virtual")
	secretWords  = strings.Fields("password passwd pass pwd secret token key credentials auth")
	readWords    = strings.Fields("in input inbound source consume consumer subscribe subscription listen read from")
	writeWords   = strings.Fields("out output outbound sink produce producer publish publisher destination dest target write to dlq")
)

var patterns = sync.OnceValue(func() (p struct{ url, field, host, topic *regexp.Regexp }) {
	p.url = regexp.MustCompile(`(?i)([a-z][a-z0-9+]*)://(?:\S*@)?([^\s/?#;"']+)`)
	p.field = regexp.MustCompile(`(?i)(?:^|[; ])(?:host|server|data source)=(?:tcp:)?([\w.-]+)|@tcp\(([\w.-]+)`)
	p.host = regexp.MustCompile(`^([a-zA-Z][\w.-]*)(:[\d\x00]+)?$`)
	p.topic = regexp.MustCompile(`^[a-zA-Z][\w.-]*$`)
	return p
})

// unknown stands in a value for a variable that is set elsewhere.
const unknown = "\x00"

// address is a host that a setting names.
type address struct {
	scheme, host, port string
	// sure is set if its form shows that it is a host, whether or not a service has the name.
	sure bool
}

func hasAny(words, some []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
}

func wordsOf(key string) []string { return strings.Split(naming.Key(key), "_") }

// addresses lists the hosts in a value.
func addresses(s setting, hasPort bool) (found []address) {
	p, words := patterns(), wordsOf(s.key)
	last := words[len(words)-1:]
	if hasAny(words, ownWords) || hasAny(last, secretWords) {
		return nil
	}
	add := func(scheme, hosts string, sure bool) {
		for item := range strings.SplitSeq(hosts, ",") {
			if m := p.host.FindStringSubmatch(strings.Trim(item, ` "'[]`)); m != nil && m[1] != strings.ToUpper(m[1]) { // else it is to be filled in
				found = append(found, address{scheme, strings.ToLower(m[1]), strings.TrimPrefix(m[2], ":"), sure || m[2] != ""})
			}
		}
	}
	value := strings.TrimPrefix(s.value, "dns:///")
	for _, m := range p.url.FindAllStringSubmatch(value, -1) {
		scheme := strings.ToLower(m[1])
		if product, _, _ := strings.Cut(scheme, "+"); slices.Contains(databases, product) || slices.Contains(brokers, product) {
			add(product, m[2], true)
		} else if slices.Contains([]string{"http", "https", "grpc", "grpcs", "tcp", "ws", "wss", "plaintext", "smtp"}, scheme) { // others name buckets and files
			add(scheme, m[2], true)
		}
	}
	for _, m := range p.field.FindAllStringSubmatch(value, -1) {
		add("", m[1]+m[2], true)
	}
	if len(found) == 0 && hasAny(last, addressWords) {
		add("", value, hasPort)
	}
	return found
}

// scrapes reports whether a service collects metrics. It needs none of the services in its settings,
// and since all of them send to it, edges to them would have every change reach every service.
func scrapes(s *service) bool {
	name := strings.ReplaceAll(strings.ToLower(s.name), "-", "") + " " + strings.ReplaceAll(imageName(s.image), "-", "")
	return slices.ContainsFunc([]string{"otelcol", "opentelemetrycollector", "prometheus", "datadogagent", "telegraf"}, func(word string) bool { return strings.Contains(name, word) })
}

// follow writes what a service's settings lead to.
func (w *writer) follow(s *service) {
	ports := portsByHost(s)
	for _, set := range s.settings {
		port, hasPort := ports[naming.Key(set.key)]
		for _, a := range addresses(set, hasPort) {
			if scrapes(s) {
				break
			} else if target := w.reach(a, set.at); target != "" {
				w.link(s, graph.EdgeCalls, target, set.at, nil)
				if key := [2]string{serviceURN(s.name), target}; strings.HasPrefix(target, graph.KindService+":") {
					w.ports[key] = append(w.ports[key], portsIn(cmp.Or(a.port, port))...)
				}
			}
		}
		edge, names := topics(set)
		for _, name := range names {
			w.link(s, edge, w.entity(graph.KindTopic, name, set.at), set.at, map[string]any{naming.KeyVariable: set.key})
		}
	}
}

// reach returns what an address leads to, or "" if that is this machine or some site on the internet.
func (w *writer) reach(a address, at place) string {
	name, domain, _ := strings.Cut(a.host, ".")
	inCluster := domain == "" || strings.Contains(domain+".", ".svc.") || !strings.Contains(domain, ".") && w.byHost[name] != "" && len(domain) > 3
	switch {
	case w.byHost[a.host] != "":
		return serviceURN(w.byHost[a.host])
	case name == "localhost" || strings.HasSuffix(a.host, ".docker.internal") || redact.Text(a.host) != a.host:
	case inCluster && w.byHost[name] != "":
		return serviceURN(w.byHost[name])
	case inCluster && a.sure:
		return serviceURN(name)
	case inCluster, !strings.Contains(domain, ".") && len(domain) > 3: // a namespace, perhaps
		return w.Refer(reader.Reference{Text: serviceURN(name), Role: reader.Optional})
	case slices.Contains(databases, a.scheme):
		return w.entity(graph.KindDatabase, a.host, at)
	case slices.Contains(brokers, a.scheme):
		return w.entity(graph.KindResource, a.host, at)
	}
	return ""
}

// topics lists the topics that a setting names, and how they are used as far as its key tells.
func topics(s setting) (edge string, names []string) {
	words := wordsOf(s.key)
	at := max(slices.Index(words, "topic"), slices.Index(words, "topics"))
	if at < 0 || hasAny(words, secretWords) || hasAny(words, []string{"create", "storage"}) ||
		hasAny(words[at+1:], strings.Fields("prefix suffix pattern regex factor partitions enable enabled arn id group policy strategy type format")) {
		return "", nil
	}
	for name := range strings.SplitSeq(s.value, ",") {
		if name = strings.TrimSpace(name); patterns().topic.MatchString(name) && name != "true" && name != "false" {
			names = append(names, name)
		}
	}
	switch {
	case hasAny(words, readWords):
		return graph.EdgeConsumes, names
	case hasAny(words, writeWords):
		return graph.EdgeProduces, names
	}
	return graph.EdgeUses, names
}

// arguments reads a command line as settings: "--broker=kafka:9092" or "--broker", "kafka:9092".
func arguments(words []string, at place) (settings []setting) {
	key := ""
	for _, word := range strings.Fields(strings.Join(words, " ")) {
		if !strings.HasPrefix(word, "-") {
			settings, key = append(settings, setting{key, word, at}), ""
		} else if name, value, ok := strings.Cut(word, "="); ok {
			settings, key = append(settings, setting{name, value, at}), ""
		} else {
			key = word
		}
	}
	return settings
}
