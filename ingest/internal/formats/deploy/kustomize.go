package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/tree"
)

// kustomize adds what a kustomization brings: its bases, its patches and the ConfigMaps that it generates.
func (c *cluster) kustomize(file string, doc *tree.Node, borrowed bool) {
	dir := path.Dir(file)
	if affix := [2]string{doc.Get("namePrefix").Text(), doc.Get("nameSuffix").Text()}; affix != [2]string{} {
		c.affixes = append(c.affixes, affix)
	}
	for _, patch := range slices.Concat(doc.Get("patches").Items(), doc.Get("patchesStrategicMerge").Items()) {
		c.patch(file, patch, borrowed)
	}
	for _, key := range []string{"resources", "bases", "components"} {
		for _, item := range doc.Get(key).Items() {
			if name := path.Join(dir, item.Text()); isFolder(c.in, name) {
				c.addFolder(name, true)
			} else if listed(c.in, name) {
				c.addFile(name, borrowed || path.Dir(name) != dir)
			}
		}
	}
	for _, generator := range doc.Get("configMapGenerator").Items() {
		name := generator.Get("name").Text()
		for _, literal := range generator.Get("literals").Items() {
			key, value, _ := strings.Cut(literal.Text(), "=")
			c.maps[name] = append(c.maps[name], setting{key, strings.Trim(value, `"'`), place{file, literal.Line}})
		}
		for _, env := range generator.Get("envs").Items() {
			settings, err := variables{}.load(c.in, path.Join(dir, env.Text()))
			if c.maps[name] = append(c.maps[name], settings...); err != nil {
				c.unread(path.Join(dir, env.Text()), err)
			}
		}
	}
}

// patch adds a patch that is merged into a workload. One that is a list of JSON operations names no kind, and so says nothing.
func (c *cluster) patch(file string, entry *tree.Node, borrowed bool) {
	o := object{file: file, patch: true, borrowed: borrowed}
	text := cmp.Or(entry.Get("patch"), entry.Get("path"), entry)
	content := []byte(text.Value)
	if name := path.Join(path.Dir(file), text.Text()); !strings.ContainsAny(text.Text(), "\n:") && listed(c.in, name) {
		var err error
		if content, err = c.in.ReadFile(name, tree.MaxBytes); err != nil {
			c.unread(name, err)
		}
		o.file, c.seen[name] = name, true
	} else {
		o.locate = func(word string) int { return text.Line + lineWith(text.Value, word) }
	}
	docs, err := tree.Parse(content)
	if err != nil && !borrowed {
		c.unread(o.file, err)
	}
	for _, o.Node = range docs {
		if name := o.Get("metadata", "name"); name != nil && entry.Get("target") != nil { // its own name then means nothing
			name.Value = entry.Get("target", "name").Text()
		}
		c.add(o)
	}
}

// lineWith returns the first line of a text that has a word, or 1.
func lineWith(text, word string) int {
	return 1 + strings.Count(text[:max(0, strings.Index(text, word))], "\n")
}
