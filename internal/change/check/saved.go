package check

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
)

// maxSaved bounds a saved list of tools, in bytes.
const maxSaved = 64 << 20

var (
	opensList = lazyregexp.New(`^\s*(\[|\{\s*"(tools|jsonrpc|result|id|_meta|nextCursor|resultType|ttlMs|cacheScope)")`)
	isOfTools = lazyregexp.New(`"inputSchema"|^\s*\{\s*"tools"\s*:\s*\[\s*\]`)
)

// SavedTools reads a saved answer to tools/list: the JSON-RPC message, its
// result, or the bare list. It reports false for any other file, and for a pipe unless piped is set.
func SavedTools(path string, piped bool) (l []json.RawMessage, ok bool, err error) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() || !info.Mode().IsRegular() && !piped {
		return l, false, nil //nolint:nilerr // whoever reads it next says so
	}
	f, err := os.Open(path)
	if err != nil {
		return l, false, err
	}
	defer f.Close()
	r := bufio.NewReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	if head, _ := r.Peek(r.Size()); info.Mode().IsRegular() && !opensList.Match(head) { // reading on reports any error
		return l, false, nil
	}
	text, err := io.ReadAll(io.LimitReader(r, maxSaved))
	if err != nil || info.Mode().IsRegular() && !isOfTools.Match(text) {
		return l, false, err
	}
	l, err = parseSaved(path, text)
	return l, true, err
}

func parseSaved(path string, text []byte) (l []json.RawMessage, err error) {
	if !json.Valid(text) { // gjson's check has no limit of depth
		return nil, fmt.Errorf("%s: it is not whole JSON of at most 64 MB; save the answer to tools/list again", path)
	}
	list := gjson.ParseBytes(bytes.TrimSpace(text))
	if result := list.Get("result"); result.Exists() {
		list = result
	}
	if list.Get("nextCursor").Str != "" {
		return nil, fmt.Errorf("%s: it has a nextCursor, so it is one page of the list; join the pages' tools", path)
	}
	if list.IsObject() {
		list = list.Get("tools")
	}
	if !list.IsArray() {
		return nil, fmt.Errorf(`%s: it has no list of tools; want the answer to tools/list, as in {"tools": […]}`, path)
	}
	for i, item := range list.Array() {
		if item.Get("name").Str == "" {
			return nil, fmt.Errorf("%s: tool %d has no name", path, i+1)
		}
		l = append(l, json.RawMessage(item.Raw))
	}
	return l, nil
}

// notOwn are the folders that hold installed files or samples for tests.
var notOwn = []string{".git", ".venv", "node_modules", "site-packages", "vendor", "dbt_packages", "testdata"}

func isNotOwn(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(dir string) bool { return slices.Contains(notOwn, dir) })
}

// SavedIn lists the saved lists of tools in a folder, whole or damaged, by their paths in it.
func SavedIn(folder string) (names []string) {
	// Importing the folder reports what cannot be read.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && slices.Contains(notOwn, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.EqualFold(filepath.Ext(name), ".json"):
			if _, ok, _ := SavedTools(filepath.Join(folder, name), false); ok {
				names = append(names, filepath.FromSlash(name))
			}
		}
		return nil
	})
	return names
}

// Unnamed returns a backend for a saved list that nobody named one for.
func Unnamed(path string) *config.Backend {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return &config.Backend{Name: strings.NewReplacer(":", "-", ",", "-", "#", "-").Replace(stem)}
}

// savedLists pairs the two versions of each changed file that is a saved list of tools, which no import reads.
func (c changedFiles) savedLists() (pairs []*pair, gaps []Gap) {
	named := map[string]bool{}
	for _, file := range c.paths {
		if !strings.EqualFold(filepath.Ext(file), ".json") || isNotOwn(file) {
			continue
		}
		b := Unnamed(file)
		records := func(s side) (r graph.Records, isList bool, err error) {
			text, _ := s.read(file) // it is empty in the version that lacks it
			if text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text); !opensList.Match(text) || !isOfTools.Match(text) {
				return r, false, nil
			}
			items, err := parseSaved(file, text)
			return backend.Batch(b, backend.Saved(b, items)).Records, true, err
		}
		was, wasList, wasErr := records(c.was)
		if !wasList {
			continue
		}
		now, isList, err := records(c.now)
		site := graph.Site{Repository: c.repository, Path: file, Line: 1}
		switch err = errors.Join(wasErr, err); {
		case err == nil && !isList:
			err = errors.New("the base has a saved list of tools here, and now it cannot be read; if its server is gone, so are all its tools")
		case named[b.Name]:
			err = errors.New("another saved list of tools has the same name; name each file after its backend")
		}
		if named[b.Name] = true; err != nil {
			gaps = append(gaps, Gap{Subject: file, Reason: md.Line(err.Error()), Sites: []graph.Site{site}})
			continue
		}
		p := &pair{Part: Part{Path: file, Origin: backend.URN(b.Name)}, origin: backend.URN(b.Name), was: was, now: now}
		for _, e := range slices.Concat(was.Entities, now.Entities) {
			p.Sites = append(p.Sites, graph.Located{Subject: e.URN, Site: site})
		}
		pairs = append(pairs, p)
	}
	return pairs, gaps
}

// AddTools adds what a backend lists to the proposal.
func (p *Proposal) AddTools(shown string, b *config.Backend, l backend.Listing, unnamed bool) {
	batch := backend.Batch(b, l)
	p.Parts = append(p.Parts, Part{Path: shown, Origin: batch.Origin, Entities: batch.Entities, Edges: batch.Edges, Unnamed: unnamed})
}
