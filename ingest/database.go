package ingest

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/sextant/sextant/ingest/internal/reader"
)

// urlScheme wants two letters, so that a Windows drive is not taken for one.
var urlScheme = regexp.MustCompile(`^[a-zA-Z][\w+:]+://`)

func isURL(name string) bool { return urlScheme.MatchString(name) }

// database reads the catalogue at a URL, which may hold a password and so is
// never repeated.
func (r *run) database(url string) Import {
	f := firstFormat(func(f *reader.Format) bool { return f.Database != nil && f.Database.Wants(url) })
	if f == nil {
		scheme := urlScheme.FindString(url)
		return Import{Path: scheme, Err: fmt.Errorf("%s: only postgres:// URLs can be read; save the file or the database's schema, and import that", scheme)}
	}
	x, err := f.Database.Read(r.ctx, url)
	imp := Import{Format: f.Name, Path: x.Origin}
	if err != nil {
		imp.Err = fmt.Errorf("%s: %w", imp.Path, err)
		return imp
	}
	x.Origin = cmp.Or(r.options.Origin, x.Origin)
	r.finish(&imp, entry{format: f}, x)
	return imp
}
