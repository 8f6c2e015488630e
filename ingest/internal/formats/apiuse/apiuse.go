// Package apiuse finds the source files that call or implement an RPC or a
// GraphQL operation, and those that fill or read a topic. Reading a file notes
// only names and lines. What they mean follows from the graph, so an API may be
// defined in another repository, and be imported later. Generated code and tests are not read.
package apiuse

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/graphql"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/apishape"
)

// Format is a source file, or a file of GraphQL queries.
var Format = reader.Format{
	Name: "api-use", Title: "the code that uses RPCs, GraphQL and topics", Version: 1, Rank: graph.RankInterface, Local: true, Shares: true,
	Recognize: recognize, Read: read, Inference: &reader.Inference{Prepare: prepare, Concerned: concerned}, Derive: derive,
}

// languageOf also has the languages whose names, calls and comments Java's lexer gets right.
func languageOf(name string) *lex.Language {
	if slices.Contains([]string{".cs", ".kt", ".scala", ".cc", ".cpp", ".h", ".hpp", ".rs", ".php", ".swift", ".dart"}, strings.ToLower(path.Ext(name))) {
		return lex.Java
	}
	return lex.For(name)
}

func hasAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func mayUseRPC(text []byte) bool {
	return hasAny(text, "grpc", "Grpc", "gRPC", "proto/", "protos", "proto\"", "protobuf", "pb\"", "pb.", "_pb", "ServiceClient", "connectrpc", "tonic", "v1\"")
}

func mayUseTopic(text []byte) bool {
	return hasAny(text, "kafka", "Kafka", "KAFKA", "sarama", "nats", "NATS", "pulsar", "pubsub", "PubSub")
}

func recognize(name string, head []byte) bool {
	if graphql.IsFile(name) {
		return graphql.Document{Text: string(head)}.IsQuery() && sourcefile.IsOwn(name)
	}
	return languageOf(name) != nil && (mayUseRPC(head) || mayUseTopic(head) || graphql.MayHold(head) || hasAny(head, "Resolver", "Query:", "Mutation:")) &&
		sourcefile.IsOwn(name) && !sourcefile.SaysGenerated(head)
}

// notes are all that is kept of a file.
type notes struct {
	File       string              `json:"file"`
	RPC        *rpcNotes           `json:"rpc,omitempty"`
	Topics     []topicUse          `json:"topics,omitempty"`
	Selections []graphql.Selection `json:"selections,omitempty"`
	Resolvers  []graphql.Selection `json:"resolvers,omitempty"`
}

func read(in *reader.Input) (x reader.Extract, err error) {
	text, err := reader.ReadText(in, lex.MaxBytes)
	if err != nil {
		return x, err
	}
	n := notes{File: in.Name}
	if graphql.IsFile(in.Name) {
		if n.Selections, err = (graphql.Document{Text: string(text)}).Selections(); err != nil {
			return x, err
		}
	} else {
		tokens, _ := lex.Scan(languageOf(in.Name), string(text)) // its best reading is enough for names and calls
		if n.Resolvers = resolvers(tokens); mayUseRPC(text) {
			n.RPC = noteRPC(tokens, lex.For(in.Name) == lex.Go)
		}
		if mayUseTopic(text) {
			n.Topics = noteTopics(tokens)
		}
		if graphql.MayHold(text) {
			n.Selections = queries(tokens)
		}
	}
	if n.RPC == nil && len(n.Topics)+len(n.Selections)+len(n.Resolvers) == 0 {
		return sourcefile.Nothing(in)
	}
	x.Rules = reader.JSON(n)
	return x, nil
}

// linker writes the edges of one file.
type linker struct {
	*index
	x    *reader.Extract
	file string
	seen map[[2]string]bool
}

func prepare(g *graph.Graph) func(*reader.Extract) {
	ix := newIndex(g)
	return func(x *reader.Extract) {
		var n notes
		if json.Unmarshal([]byte(x.Rules), &n) != nil {
			return
		}
		x.Records, x.Sites = graph.Records{}, nil
		l := linker{ix, x, n.File, map[[2]string]bool{}}
		l.linkRPC(n.RPC)
		l.linkGraphQL(n.Selections, n.Resolvers)
		l.linkTopics(n.Topics)
	}
}

// link writes an edge once, and a site each time. A doubt makes the edge a possible one.
func (l linker) link(edge, target string, line int, role, doubt string, more map[string]any) {
	source := sourcefile.Add(l.x, l.file)
	l.x.Sites = append(l.x.Sites, graph.Located{Subject: source, Target: target, Site: l.site(line)})
	if key := [2]string{edge, target}; !l.seen[key] {
		l.seen[key] = true
		properties := map[string]any{graph.KeyRole: role}
		if doubt != "" {
			properties[graph.KeyInferred], properties[graph.KeyEvidence] = true, doubt
		}
		for key, value := range more {
			properties[key] = value
		}
		l.x.Edges = append(l.x.Edges, graph.Edge{Source: source, Target: target, Type: edge, Properties: graph.NewProperties(properties)})
	}
}

func (l linker) site(line int) graph.Site {
	return graph.Site{Path: l.file, Line: line, Repository: l.x.Repository}
}

func concerned(c reader.Change) func(origin, rules string) bool {
	var rpc, types, services bool
	for _, id := range c.Changed {
		for _, e := range []*graph.Entity{c.Before.Entity(id), c.Graph.Entity(id)} {
			if e != nil {
				rpc = rpc || e.Source == apishape.Protobuf && c.Renamed(id)
				types = types || e.Source == apishape.GraphQL && !slices.Equal(c.Before.Assertions(id), c.Graph.Assertions(id))
				services = services || e.Type == graph.KindService
			}
		}
	}
	if !rpc && !types && !services {
		return nil
	}
	return func(_, rules string) bool {
		has := func(key string) bool { return strings.Contains(rules, `"`+key+`":`) }
		return rpc && has("rpc") || types && (has("selections") || has("resolvers")) || services && has("topics")
	}
}
