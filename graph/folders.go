package graph

import (
	"path"
	"slices"
)

// Folders says which services are built from which folders. A service lists its folders under
// [KeyFolders], by their paths in the repository that defines it; "." is all of the repository.
type Folders map[Site][]ID

// Folders returns the source folders of all services.
func (g *Graph) Folders() Folders {
	all := Folders{}
	for id := range g.OfType(KindService) {
		for _, a := range g.Assertions(id) {
			for _, folder := range a.Properties.List(KeyFolders) {
				for _, site := range g.siteTable(a.Stamp.Origin).find(a.URN, "") {
					if key := (Site{Repository: site.Repository, Path: path.Clean(folder)}); !slices.Contains(all[key], id) {
						all[key] = g.byURN(append(all[key], id))
					}
				}
			}
		}
	}
	return all
}

// Services lists, by URN, the services that a file belongs to: those of the
// innermost folder that holds it. Several may share one, as a web server and its worker do.
func (f Folders) Services(repository, file string) []ID {
	for dir := path.Clean(file); ; dir = path.Dir(dir) {
		if ids := f[Site{Repository: repository, Path: dir}]; ids != nil || dir == path.Dir(dir) {
			return ids
		}
	}
}
