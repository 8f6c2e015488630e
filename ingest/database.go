package ingest

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/sextant/sextant/ingest/internal/formats/postgres"
)

// urlScheme wants two letters, so that a Windows drive is not taken for one.
var urlScheme = regexp.MustCompile(`^[a-zA-Z][\w+:]+://`)

func isURL(name string) bool { return urlScheme.MatchString(name) }

// database reads the catalogue at a URL, which may hold a password and so is
// never repeated.
func database(ctx context.Context, url string, o Options) Import {
	if !postgres.IsURL(url) {
		scheme := urlScheme.FindString(url)
		return Import{Path: scheme, Err: fmt.Errorf("%s: only postgres:// URLs can be read; save the file or the database's schema, and import that", scheme)}
	}
	batch, err := postgres.Read(ctx, url)
	imp := Import{Format: postgres.Source, Path: batch.Origin}
	if err != nil {
		imp.Err = fmt.Errorf("%s: %w", imp.Path, err)
		return imp
	}
	batch.Origin = cmp.Or(o.Origin, batch.Origin)
	imp.Batch = batch
	return imp
}
