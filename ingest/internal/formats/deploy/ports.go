package deploy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/apishape"
)

// portsIn returns those of some texts that are the numbers of ports.
func portsIn(texts ...string) (ports []int) {
	for _, text := range texts {
		if n, err := strconv.ParseUint(text, 10, 16); err == nil && n > 0 {
			ports = append(ports, int(n))
		}
	}
	return ports
}

// portsByHost gives the value of each variable such as DB_PORT, by the key of the variable that would hold its host.
func portsByHost(s *service) map[string]string {
	ports := map[string]string{}
	for _, set := range s.settings {
		if stem, ok := strings.CutSuffix(naming.Key(set.key), "port"); ok {
			ports[stem+"host"] = set.value
		}
	}
	return ports
}

// shape returns what a check compares of a service, beside its names and edges.
func (w *writer) shape(s *service) apishape.Service {
	shape, ports := apishape.Service{Ports: distinct(s.ports), Hosts: map[string]string{}}, portsByHost(s)
	listens := s.listens
	if own := portsIn(ports["host"]); own != nil { // its variable PORT
		if listens = own; shape.Ports == nil {
			shape.Ports = own
		}
	}
	if listens != nil {
		shape.Unserved = slices.DeleteFunc(distinct(s.targets), func(port int) bool { return slices.Contains(listens, port) })
	}
	for _, set := range s.settings {
		_, hasPort := ports[naming.Key(set.key)]
		if found := addresses(set, hasPort); len(found) == 1 && !found[0].sure && !strings.Contains(found[0].host, ".") && found[0].host != "localhost" {
			shape.Hosts[set.key] = w.byHost[found[0].host]
		}
	}
	return shape
}
