package dbt

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
)

const oldestManifest, newestManifest = 7, 12

// artifacts are the files of one target folder. One that is absent is empty.
type artifacts struct {
	name      string // of the manifest
	manifest  manifest
	catalog   catalog
	run       results
	freshness results
}

type metadata struct {
	Schema      string `json:"dbt_schema_version"`
	GeneratedAt text   `json:"generated_at"`
	ProjectName string `json:"project_name"`
	ProjectID   string `json:"project_id"`
	Adapter     string `json:"adapter_type"`
}

var schemaURL = regexp.MustCompile(`/dbt/([\w-]+)/v(\d+)`)

// kind returns which artifact a file says it is, and in which version.
func (m metadata) kind() (string, int) {
	match := schemaURL.FindStringSubmatch(m.Schema)
	if match == nil {
		return "", 0
	}
	version, _ := strconv.Atoi(match[2])
	return match[1], version
}

// readArtifacts reads a manifest, which is open, and the artifacts beside it.
func readArtifacts(in *reader.Input, name string, text io.Reader) (*artifacts, error) {
	a := &artifacts{name: name, manifest: manifest{Nodes: map[string]*node{}}}
	m := &a.manifest
	err := decode(in, text, name, m.field)
	refuse := func(format string, args ...any) error { return reader.In(name, reader.Errorf(1, format, args...)) }
	switch kind, version := m.Metadata.kind(); {
	case kind != "" && kind != "manifest":
		return nil, reader.Unusable(fmt.Sprintf("it is dbt's %s file, which is read with the manifest.json beside it; import that or its folder", kind))
	case err != nil:
		return nil, err
	case kind == "":
		return nil, refuse("it has no metadata.dbt_schema_version, so it is not a dbt manifest; `dbt parse` writes one")
	case version < oldestManifest:
		return nil, refuse("it is a v%d manifest, want v%d (dbt 1.3) or later", version, oldestManifest)
	case len(m.Nodes) == 0:
		return nil, refuse("the manifest has no nodes and no sources, so nothing was changed")
	case version > newestManifest:
		in.Warnf("manifest v%d is newer than v%d, so anything that it added is left out", version, newestManifest)
	}
	for _, s := range []struct {
		file, kind string
		field      func(*stream, string) error
		metadata   *metadata
	}{
		{"catalog", "catalog", a.catalog.field, &a.catalog.Metadata},
		{"run_results", "run-results", a.run.field, &a.run.Metadata},
		{"sources", "sources", a.freshness.field, &a.freshness.Metadata},
	} {
		if err := readBeside(in, name, s.file, s.kind, s.field, s.metadata); err != nil {
			return nil, err
		}
	}
	a.run.clock, a.freshness.clock = in.Clock(besideManifest(name, "run_results")), in.Clock(besideManifest(name, "sources"))
	return a, nil
}

// besideManifest names an artifact like the manifest: catalog.json for
// manifest.json, and catalog_prod.json for manifest_prod.json.
func besideManifest(manifest, file string) string {
	dir, base := path.Split(manifest)
	return dir + strings.Replace(base, "manifest", file, 1)
}

// readBeside reads an artifact, if it lies beside the manifest.
func readBeside(in *reader.Input, manifest, file, kind string, field func(*stream, string) error, m *metadata) error {
	name := besideManifest(manifest, file)
	if name == manifest {
		return nil
	}
	f, err := in.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	err = decode(in, f, name, field)
	if found, _ := m.kind(); found != kind && (err == nil || found != "") {
		return &reader.Error{File: name, Line: 1, Err: fmt.Errorf(
			"its metadata.dbt_schema_version is %q, want dbt's %s file; replace or remove it", m.Schema, kind)}
	}
	return err
}

func (m *manifest) field(s *stream, key string) error {
	switch key {
	case "metadata":
		return s.value(&m.Metadata)
	case "nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "unit_tests", "functions":
		return s.object(func(id string) error {
			m.Nodes[id] = &node{id: id}
			return s.value(m.Nodes[id])
		})
	case "macros":
		return s.object(func(id string) error {
			if !strings.HasPrefix(id, "macro."+m.Metadata.ProjectName+".") { // the others are most of the file
				return s.skip()
			}
			n := &node{id: id}
			err := s.value(n)
			n.RawCode, m.Nodes[id] = n.MacroSQL, n
			return err
		})
	case "groups":
		return members(s, &m.Groups)
	case "disabled":
		return members(s, &m.Disabled)
	case "parent_map":
		return members(s, &m.ParentMap)
	default:
		return s.skip()
	}
}

func (c *catalog) field(s *stream, key string) error {
	switch key {
	case "metadata":
		return s.value(&c.Metadata)
	case "nodes":
		return members(s, &c.Nodes)
	case "sources":
		return members(s, &c.Sources)
	default:
		return s.skip()
	}
}

func (f *results) field(s *stream, key string) error {
	switch key {
	case "metadata":
		return s.value(&f.Metadata)
	case "results":
		return s.value(&f.Results)
	case "args":
		return s.value(&f.Args)
	default:
		return s.skip()
	}
}
