package ingesttest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

// FuzzFiles imports projects with one file's text replaced. No text may cause a fault in a reader.
func FuzzFiles(f *testing.F, projects ...Files) {
	type file struct {
		project Files
		name    string
	}
	var all []file
	for _, project := range projects {
		for _, name := range slices.Sorted(maps.Keys(project)) {
			text := project[name]
			for _, end := range []int{len(text), len(text) / 2, len(text) * 2 / 3} {
				f.Add(uint(len(all)), text[:end])
			}
			all = append(all, file{project, name})
		}
	}
	f.Fuzz(func(t *testing.T, which uint, text string) {
		chosen := all[which%uint(len(all))]
		project := maps.Clone(chosen.project)
		project[chosen.name] = text
		result, err := ingest.ReadTree(t.Context(), project.Tree(), ingest.Options{})
		Must(t, err)
		for _, imp := range result.Imports {
			if imp.Unread != nil && strings.Contains(imp.Unread.Error(), "fault in Sextant") {
				t.Error(imp.Unread)
			}
		}
	})
}

// FuzzArchives is [FuzzFiles] for the projects in testdata.
func FuzzArchives(f *testing.F) {
	var projects []Files
	for _, name := range archiveNames(f) {
		_, project := archived(f, name)
		projects = append(projects, project)
	}
	FuzzFiles(f, projects...)
}
