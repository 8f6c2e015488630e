package dbt

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/format"
)

const (
	oldestManifest, newestManifest = 7, 12
	maxArtifact                    = 1 << 30
)

// artifacts are the files of one target folder. One that is absent is empty.
type artifacts struct {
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

func readArtifacts(in *format.Input) (*artifacts, error) {
	a := &artifacts{}
	m := &a.manifest
	err := decode(in, "", m)
	switch kind, version := m.Metadata.kind(); {
	case kind != "" && kind != "manifest":
		return nil, format.Unusable(fmt.Sprintf("it is dbt's %s file, which is read with the manifest.json beside it; import that or its folder", kind))
	case err != nil:
		return nil, err
	case kind == "":
		return nil, format.Errorf(1, "it has no metadata.dbt_schema_version, so it is not a dbt manifest; `dbt parse` writes one")
	case version < oldestManifest:
		return nil, format.Errorf(1, "it is a v%d manifest, want v%d (dbt 1.3) or later", version, oldestManifest)
	case len(m.Nodes)+len(m.Sources) == 0:
		return nil, format.Errorf(1, "the manifest has no nodes and no sources, so nothing was changed")
	case version > newestManifest:
		in.Warnf("manifest v%d is newer than v%d, so anything that it added is left out", version, newestManifest)
	}
	for _, s := range []struct {
		file, kind string
		into       any
		metadata   *metadata
	}{
		{"catalog", "catalog", &a.catalog, &a.catalog.Metadata},
		{"run_results", "run-results", &a.run, &a.run.Metadata},
		{"sources", "sources", &a.freshness, &a.freshness.Metadata},
	} {
		if err := readBeside(in, s.file, s.kind, s.into, s.metadata); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// readBeside reads the artifact that is named like the manifest: catalog.json
// for manifest.json, and catalog_prod.json for manifest_prod.json.
func readBeside(in *format.Input, file, kind string, into any, m *metadata) error {
	dir, base := path.Split(in.Name)
	if !strings.Contains(base, "manifest") {
		return nil
	}
	name := dir + strings.Replace(base, "manifest", file, 1)
	f, err := in.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	err = decode(f, name, into)
	if found, _ := m.kind(); found != kind && (err == nil || found != "") {
		return &format.Error{File: name, Line: 1, Err: fmt.Errorf(
			"its metadata.dbt_schema_version is %q, want dbt's %s file; replace or remove it", m.Schema, kind)}
	}
	return err
}

// decode reads a JSON file. What into has no field for, such as a manifest's
// macros, is passed over without being built.
func decode(r io.Reader, name string, into any) error {
	data, err := io.ReadAll(io.LimitReader(r, maxArtifact+1))
	if err != nil {
		return &format.Error{File: name, Err: err}
	}
	if len(data) > maxArtifact {
		return &format.Error{File: name, Err: fmt.Errorf("it is larger than %d MB, the most that is read", maxArtifact>>20)}
	}
	at := func(offset int64, err error) error {
		return &format.Error{File: name, Line: 1 + bytes.Count(data[:max(0, offset-1)], []byte("\n")), Err: err}
	}
	err = json.Unmarshal(data, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		if int(e.Offset) == len(data) {
			return at(e.Offset, fmt.Errorf("the file is truncated after %d bytes; let dbt finish, or run it again", len(data)))
		}
		return at(e.Offset, fmt.Errorf("invalid JSON at byte %d: %w; run dbt again to rewrite it", e.Offset, err))
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return at(e.Offset, fmt.Errorf("found a JSON %s at %q, where dbt writes none; run dbt again to rewrite the file", e.Value, "."+e.Field))
	}
	return err
}
