package naming

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// KeyVariable is the property of an edge from a service to a topic that names the variable which holds the topic.
const KeyVariable = "variable"

var projectFiles = strings.Fields("Dockerfile go.mod package.json pyproject.toml setup.py requirements.txt manage.py Gemfile pom.xml build.gradle build.gradle.kts Cargo.toml")

// IsProject reports whether a folder holds a program that is built by itself.
func IsProject(fsys fs.FS, dir string) bool {
	if fsys == nil {
		return false
	} else if _, err := fs.Stat(fsys, dir); err != nil {
		return false
	}
	return slices.ContainsFunc(projectFiles, func(name string) bool {
		_, err := fs.Stat(fsys, path.Join(dir, name))
		return err == nil
	})
}

// Project returns the innermost folder that holds a file and [IsProject], or ".".
func Project(fsys fs.FS, file string) string {
	dir := path.Dir(file)
	for dir != "." && dir != "/" && !IsProject(fsys, dir) {
		dir = path.Dir(dir)
	}
	return dir
}
