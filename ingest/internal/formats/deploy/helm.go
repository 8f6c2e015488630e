package deploy

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/gotemplate"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// Helm is a chart, as it is installed under its own name with its default values.
var Helm = reader.Format{
	Name: "helm", Title: "Helm charts", Version: 3, Rank: rank, Contract: true, Local: true,
	Recognize: func(name string, _ []byte) bool { return path.Base(name) == "Chart.yaml" && !isSample(name) },
	Read:      readChart,
}

func readChart(in *reader.Input) (reader.Extract, error) {
	docs, err := tree.Read(in)
	if err != nil {
		return reader.Extract{}, err
	} else if len(docs) == 0 || docs[0].Get("name").Text() == "" {
		return reader.Extract{}, reader.Unusable(`it has no "name"`)
	}
	dir, c := path.Dir(in.Name), newCluster(in)
	var values *tree.Node
	if name := path.Join(dir, "values.yaml"); listed(in, name) {
		text, err := in.ReadFile(name, tree.MaxBytes)
		if err == nil {
			values, err = tree.ParseAsPython(text) // Helm too lets the last of two keys stand
		}
		if err != nil {
			return reader.Extract{}, reader.In(name, err)
		}
	}
	set, texts := gotemplate.New(), map[string]string{}
	var manifests []string
	in.Watch(path.Join(dir, "templates"))
	err = fs.WalkDir(in.FS, path.Join(dir, "templates"), func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !isYAML(name) && path.Ext(name) != ".tpl" || strings.Contains(name, "/templates/tests/") {
			return err
		}
		text, err := in.ReadFile(name, tree.MaxBytes)
		if isYAML(name) && bytes.Contains(text, []byte("kind:")) && !wanted().Match(text) && !bytes.Contains(text, []byte("define ")) {
			return set.Add(name, "") // another may include it for a checksum
		}
		if texts[name] = string(text); err == nil {
			err = set.Add(name, texts[name])
		}
		if err != nil {
			c.unread(name, err)
		} else if isYAML(name) && d.Name()[0] != '_' && (isManifest(text) || !bytes.Contains(text, []byte("kind:"))) {
			manifests = append(manifests, name)
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return reader.Extract{}, err
	}
	data := installed(docs[0], values, dir)
	for _, name := range manifests {
		c.render(set, name, texts[name], data)
	}
	return c.describe("helm", dir), nil
}

// installed returns the objects that Helm gives to templates.
func installed(chart, values *tree.Node, dir string) map[string]any {
	name := chart.Get("name").Text()
	defaults, ok := gotemplate.Value(values).(map[string]any)
	if !ok {
		defaults = map[string]any{}
	}
	return map[string]any{
		"Values":       defaults,
		"Chart":        map[string]any{"Name": name, "Version": chart.Get("version").Text(), "AppVersion": chart.Get("appVersion").Text()},
		"Release":      map[string]any{"Name": name, "Namespace": "default", "Service": "Helm", "IsInstall": true, "Revision": 1},
		"Template":     map[string]any{"BasePath": path.Join(dir, "templates")},
		"Capabilities": map[string]any{"KubeVersion": map[string]any{"Version": "v1.33.0", "GitVersion": "v1.33.0", "Major": "1", "Minor": "33"}, "APIVersions": gotemplate.Everything{}},
		"Files":        gotemplate.Everything{},
	}
}

// render adds a template's objects. The message of a failure may quote values, so the gap does not have it.
func (c *cluster) render(set *gotemplate.Set, name, source string, data map[string]any) {
	text, err := set.Render(name, data)
	var docs []*tree.Node
	if err == nil {
		docs, err = tree.Parse([]byte(text))
	}
	if err != nil {
		c.x.Gap(graph.Gap{Code: graph.GapUnreadFile, Contract: true, Message: name + ": this Helm template could not be worked out from the chart's own files and default values"}, name, 1)
	}
	for _, doc := range docs {
		c.add(object{Node: doc, file: name, locate: func(word string) int { return lineWith(source, word) }})
	}
}
