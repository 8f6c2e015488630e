package deploy

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// Kubernetes is a folder of manifests. They are read together, as kubectl applies
// them, since a workload's Service and ConfigMaps are often in files of their own.
var Kubernetes = reader.Format{
	Name: "kubernetes", Title: "Kubernetes manifests and Kustomize overlays", Version: 3, Rank: rank, Contract: true, Local: true, Shares: true,
	Recognize: func(name string, head []byte) bool {
		return isYAML(name) && !isSample(name) && (isKustomization(name) || isManifest(head) && !isTemplate(head))
	},
	Read: readFolder,
}

var manifestKinds = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(- |  |  - )?kind:\s*["']?(Deployment|StatefulSet|DaemonSet|CronJob|Job|Rollout|DeploymentConfig|ReplicationController|Service|ConfigMap|KafkaTopic|ServiceAccount|Namespace|CustomResourceDefinition)["']?\s*(#.*)?$`)
})

var templateMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[^}]*(\.(Values|Release|Chart)\b|\b(include|template) ")|(?m)^\s*\{%`)
})

func isManifest(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion:")) && manifestKinds().Match(text)
}

func isTemplate(text []byte) bool {
	return bytes.Contains(text, []byte("{")) && templateMark().Match(text)
}

func isKustomization(name string) bool { return strings.HasPrefix(path.Base(name), "kustomization.") }

// cluster is the objects that are applied together.
type cluster struct {
	in      *reader.Input
	x       reader.Extract
	objects []object
	maps    map[string][]setting // what each ConfigMap holds
	seen    map[string]bool      // files and folders
	affixes [][2]string          // what overlays put before and after names
}

// object is a document of a manifest.
type object struct {
	*tree.Node
	file string
	// patch is set if it adjusts a workload, and borrowed if it lies in another folder. Neither defines a service here.
	patch, borrowed bool
	// locate, if set, finds the line that a node came from, given a word on it.
	locate func(word string) int
}

func (o object) at(n *tree.Node, word string) place {
	if o.locate != nil {
		return place{o.file, o.locate(word)}
	}
	return place{o.file, n.Line}
}

func newCluster(in *reader.Input) *cluster {
	return &cluster{in: in, maps: map[string][]setting{}, seen: map[string]bool{}}
}

func readFolder(in *reader.Input) (reader.Extract, error) {
	c, dir := newCluster(in), path.Dir(in.Name)
	if in.Named {
		text, err := reader.ReadText(in, tree.MaxBytes)
		if err == nil {
			err = c.addText(in.Name, text, false)
		}
		if err != nil {
			return reader.Extract{}, err
		}
		return c.describe("kubernetes", dir), nil
	}
	if in.Claim("kubernetes:"+dir, in.Name) != in.Name {
		return reader.Extract{}, reader.Unusable("it is read with the other manifests of its folder")
	}
	c.addFolder(dir, false)
	c.x.Origin = in.Origin(in.OriginOf(path.Join(dir, "*.yaml")) + "#kubernetes")
	return c.describe("kubernetes", dir), nil
}

func (c *cluster) addFolder(dir string, borrowed bool) {
	if c.seen[dir] {
		return
	}
	c.seen[dir] = true
	c.in.Watch(dir)
	entries, _ := fs.ReadDir(c.in.FS, dir) // the import's own walk reports a folder that cannot be listed
	var files []string
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); isKustomization(name) && isYAML(name) {
			files = slices.Insert(files, 0, name) // it says which of the others are patches
		} else if !e.IsDir() && isYAML(name) {
			files = append(files, name)
		}
	}
	for _, name := range files {
		if c.addFile(name, borrowed); !borrowed && !c.in.Named {
			c.in.Include(name, "") // so that it can stand for the folder when the input is deleted
		}
	}
}

// addFile reads a file, of which a fault is a gap, so that it does not cost the rest of its folder.
func (c *cluster) addFile(name string, borrowed bool) {
	if c.seen[name] {
		return
	}
	c.seen[name] = true
	text, err := c.in.ReadFile(name, tree.MaxBytes)
	if err == nil && (isKustomization(name) || isManifest(text) && !isTemplate(text)) {
		err = c.addText(name, text, borrowed)
	}
	if err != nil && !borrowed {
		c.unread(name, err)
	}
}

func (c *cluster) unread(file string, err error) {
	line := 1
	if at, ok := errors.AsType[*reader.Error](err); ok {
		line, err = at.Line, at.Err
	}
	c.x.Gap(graph.Gap{Code: graph.GapUnreadFile, Message: (&reader.Error{File: file, Line: line, Err: err}).Error(), Contract: true}, file, line)
}

var wanted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`containers:|kind:\s*["']?(Service|ConfigMap|KafkaTopic)\b`)
})

func (c *cluster) addText(name string, text []byte, borrowed bool) error {
	if !isKustomization(name) && !wanted().Match(text) { // definitions of resources are long
		return nil
	}
	docs, err := tree.Parse(text)
	for _, doc := range docs {
		if isKustomization(name) {
			c.kustomize(name, doc, borrowed)
		} else {
			c.add(object{Node: doc, file: name, borrowed: borrowed})
		}
	}
	return err
}

func (c *cluster) add(o object) {
	switch kind := o.Get("kind").Text(); {
	case strings.HasSuffix(kind, "List"):
		for _, o.Node = range o.Get("items").Items() {
			c.add(o)
		}
	case kind == "ConfigMap":
		name := o.Get("metadata", "name").Text()
		for key, value := range o.Get("data").Members() {
			if !strings.Contains(value.Text(), "\n") { // else it is a whole file
				c.maps[name] = append(c.maps[name], setting{key, value.Text(), o.at(value, key)})
			}
		}
	case kind != "Secret":
		c.objects = append(c.objects, o)
	}
}
