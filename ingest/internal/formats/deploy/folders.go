package deploy

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// tooling are the words of a Dockerfile's name that say that it builds no part of the product.
var tooling = strings.Fields("test tests e2e cypress playwright lint docs")

// packaging are the folders that hold Dockerfiles and no source.
var packaging = strings.Fields("docker .docker dockerfiles compose deploy deployment deployments build packaging containers infra ops ci .devcontainer")

func isFolder(in *reader.Input, name string) bool {
	if in.FS == nil || !fs.ValidPath(name) {
		return false
	}
	info, err := fs.Stat(in.FS, name)
	return err == nil && info.IsDir()
}

// builtFrom returns the source folders of an image. In a repository of many services the context is often
// all of it, and the Dockerfile's own folder says more. If that is only for packaging, what it copies does.
func builtFrom(in *reader.Input, context, dockerfile string) (folders []string) {
	file := path.Join(context, dockerfile)
	own := path.Dir(file)
	switch {
	case !fs.ValidPath(context) || strings.ContainsAny(context, ":@"+unknown), hasAny(wordsOf(path.Base(dockerfile)), tooling):
		return nil
	case own == context || strings.Contains(own, unknown) || !strings.HasPrefix(own, strings.TrimPrefix(context+"/", "./")):
		return []string{context}
	case !hasAny(strings.Split(path.Dir(path.Clean(dockerfile)), "/"), packaging):
		return []string{own}
	}
	text, _ := in.ReadFile(file, maxVariableBytes) // without it, the folder is the best that is known
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) < 3 || !slices.Contains([]string{"COPY", "ADD"}, strings.ToUpper(words[0])) || strings.Contains(line, "--from") {
			continue
		}
		for _, source := range words[1 : len(words)-1] {
			if folder := path.Join(context, source); isFolder(in, folder) {
				folders = append(folders, folder)
			}
		}
	}
	if folders == nil {
		return []string{own}
	}
	return folders
}

// guessFolders finds the source of a service that names only its image: a project
// in one of the usual places that is called as the service or the image is.
func guessFolders(in *reader.Input, dir string, s *service) []string {
	if roleOf(s.image) != "" || in.FS == nil {
		return nil
	}
	names := slices.DeleteFunc([]string{s.name, imageName(s.image)}, func(name string) bool { return name == "" })
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			for _, parent := range []string{".", "src", "services", "apps", "packages"} {
				if folder := path.Join(dir, parent, name); naming.IsProject(in.FS, folder) {
					return []string{folder}
				}
			}
			if folder := path.Join(dir, "cmd", name); isFolder(in, folder) {
				return []string{folder}
			}
		}
		if slices.Contains(names, path.Base(in.Place(dir))) && naming.IsProject(in.FS, dir) {
			return []string{dir}
		} else if dir == "." || dir == "/" {
			return nil
		}
	}
}

// artifacts returns, by image, the source folders that the nearest skaffold.yaml gives.
func artifacts(in *reader.Input, dir string) map[string][]string {
	built := map[string][]string{}
	for ; !listed(in, path.Join(dir, "skaffold.yaml")); dir = path.Dir(dir) {
		if dir == "." || dir == "/" {
			return built
		}
	}
	text, _ := in.ReadFile(path.Join(dir, "skaffold.yaml"), tree.MaxBytes)
	docs, _ := tree.Parse(text) // if it is damaged, the folders are guessed
	for _, doc := range docs {
		for _, a := range doc.Get("build", "artifacts").Items() {
			context := path.Join(dir, a.Get("context").Text(), a.Get("jib", "project").Text())
			built[imageName(a.Get("image").Text())] = builtFrom(in, context, cmp.Or(a.Get("docker", "dockerfile").Text(), "Dockerfile"))
		}
	}
	return built
}
