package deploy

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// Compose is a Compose file, or one that overrides another.
var Compose = reader.Format{
	Name: "compose", Title: "Compose files", Version: 2, Rank: rank, Contract: true, Local: true,
	Recognize: func(name string, head []byte) bool {
		if !isYAML(name) || isSample(name) {
			return false
		}
		return isComposeName(name) && bytes.Contains(head, []byte(":")) || bytes.Contains(head, []byte("services:")) && composeKeys().Match(head)
	},
	Read: readCompose,
}

var composeKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ms)^services:\s*$.*^\s+(image:[ \t]+\S|build:|depends_on:)`)
})

func isComposeName(name string) bool {
	base := strings.TrimPrefix(strings.ToLower(path.Base(name)), "docker-")
	return strings.HasPrefix(base, "compose.") || strings.HasPrefix(strings.ToLower(path.Base(name)), "docker-compose")
}

type composeFile struct {
	in   *reader.Input
	name string
	doc  *tree.Node
	vars variables
}

func readCompose(in *reader.Input) (reader.Extract, error) {
	docs, err := tree.Read(in)
	if err != nil {
		return reader.Extract{}, err
	}
	if len(docs) == 0 || !docs[0].Get("services").Is(tree.Map) {
		return reader.Extract{}, reader.Unusable(`it has no map of "services"`)
	}
	c := composeFile{in, in.Name, docs[0], variables{}}
	for _, name := range []string{".env.example", ".env.sample", ".env"} { // the last wins
		if _, err := c.vars.load(in, path.Join(path.Dir(in.Name), name)); err != nil {
			return reader.Extract{}, err
		}
	}
	var services []*service
	for name, node := range c.doc.Get("services").Members() {
		s := &service{name: name, at: place{in.Name, cmp.Or(node.KeyLine, node.Line)}}
		if err := c.fill(s, node, 0); err != nil {
			return reader.Extract{}, err
		}
		if s.defined && s.folders == nil {
			s.folders = guessFolders(in, path.Dir(in.Name), s)
		}
		services = append(services, s)
	}
	return describe(reader.Extract{}, "compose", services), nil
}

func (c composeFile) text(n *tree.Node) string { return c.vars.expand(n.Text()) }

// beside returns the path of a file that the Compose file names.
func (c composeFile) beside(name string) string { return path.Join(path.Dir(c.name), name) }

// fill reads a service's definition, after the one that it extends.
func (c composeFile) fill(s *service, node *tree.Node, depth int) error {
	const deepest = 10
	if base := node.Get("extends"); base != nil && depth < deepest {
		other := c
		if file := c.beside(c.text(base.Get("file"))); base.Get("file") != nil && listed(c.in, file) {
			doc, err := tree.Open(c.in, file)
			if other.name, other.doc = file, doc; err != nil {
				return err
			}
		}
		if parent := other.doc.Get("services", cmp.Or(base.Get("service").Text(), base.Text())); parent != node {
			if err := other.fill(s, parent, depth+1); err != nil {
				return err
			}
		}
	}
	s.image = cmp.Or(c.text(node.Get("image")), s.image)
	s.defined = s.defined || node.Get("image") != nil || node.Get("build") != nil || node.Get("extends") != nil
	if build := node.Get("build"); build != nil {
		context := cmp.Or(c.text(build), c.text(build.Get("context")), ".")
		s.folders = builtFrom(c.in, c.beside(context), cmp.Or(c.text(build.Get("dockerfile")), "Dockerfile"))
	}
	if depth == 0 {
		s.hosts = c.hosts(node)
	}
	for _, item := range slices.Concat(node.Get("ports").Items(), node.Get("expose").Items()) {
		// Other services reach the container's own port, which comes last, and not the one that is published.
		text, _, _ := strings.Cut(c.text(cmp.Or(item.Get("target"), item)), "/")
		s.ports = append(s.ports, portsIn(text[strings.LastIndexByte(text, ':')+1:])...)
	}
	s.targets = s.ports
	c.dependencies(s, node)
	return c.settings(s, node)
}

func (c composeFile) hosts(node *tree.Node) (hosts []string) {
	names := []*tree.Node{node.Get("container_name"), node.Get("hostname")}
	for _, network := range node.Get("networks").Members() {
		names = append(names, network.Get("aliases").Items()...)
	}
	for _, name := range names {
		if host := c.text(name); patterns().host.MatchString(host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func (c composeFile) dependencies(s *service, node *tree.Node) {
	add := func(name string, line int) {
		if name, _, _ = strings.Cut(c.vars.expand(name), ":"); name != "" && !strings.Contains(name, unknown) {
			s.dependsOn = append(s.dependsOn, setting{value: name, at: place{c.name, line}})
		}
	}
	for _, key := range []string{"depends_on", "links"} {
		for name, condition := range node.Get(key).Members() {
			add(name, cmp.Or(condition.KeyLine, condition.Line))
		}
		for _, item := range node.Get(key).Items() {
			add(item.Text(), item.Line)
		}
	}
}

func (c composeFile) settings(s *service, node *tree.Node) error {
	for _, file := range node.Get("env_file").Items() {
		name := c.beside(c.text(cmp.Or(file.Get("path"), file)))
		settings, err := maps.Clone(c.vars).load(c.in, name)
		if err != nil {
			return err
		}
		if name != c.beside(".env") || len(c.doc.Get("services").Keys) == 1 || s.folders != nil { // a ready-made image reads little of a file that all share
			s.settings = append(s.settings, settings...)
		}
	}
	add := func(key, value string, given bool, line int) {
		if value = c.vars.expand(value); !given {
			value = c.vars[key]
		}
		s.settings = append(s.settings, setting{key, value, place{c.name, line}})
	}
	for key, value := range node.Get("environment").Members() {
		add(key, value.Text(), !value.Is(tree.Null), value.Line)
	}
	for _, item := range node.Get("environment").Items() {
		key, value, given := strings.Cut(item.Text(), "=")
		add(key, value, given, item.Line)
	}
	if command := node.Get("command"); command != nil {
		var words []string
		for _, item := range command.Items() {
			words = append(words, c.text(item))
		}
		s.settings = append(s.settings, arguments(words, place{c.name, command.Line})...)
	}
	return nil
}
