package ingest

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/agents"
	"github.com/sextant/sextant/ingest/internal/backstage"
	"github.com/sextant/sextant/ingest/internal/codeowners"
	"github.com/sextant/sextant/ingest/internal/dbt"
	"github.com/sextant/sextant/ingest/internal/format"
	"github.com/sextant/sextant/ingest/internal/jsonl"
	"github.com/sextant/sextant/ingest/internal/manual"
	"github.com/sextant/sextant/ingest/internal/markdown"
	"github.com/sextant/sextant/ingest/internal/openapi"
	"github.com/sextant/sextant/ingest/internal/openlineage"
	"github.com/sextant/sextant/ingest/internal/sqlschema"
)

// formats are asked in this order whether a file is theirs.
var formats = []*format.Format{
	&dbt.Format,
	&agents.Servers,
	&jsonl.Format,
	&openlineage.Format,
	&sqlschema.Format,
	&manual.Format,
	&backstage.Format,
	&openapi.Format,
	&agents.Format,
	&markdown.Format,
	&codeowners.Format,
}

// recognize returns the format of a file, or nil.
func (r *run) recognize(name string, head []byte) *format.Format {
	if f := firstFormat(func(f *format.Format) bool { return f.Placed != nil && f.Placed(r.fullPath(name)) }); f != nil {
		return f
	}
	return firstFormat(func(f *format.Format) bool { return f.Recognize(name, head) })
}

// byExtension returns the format that a file's name suggests, or nil.
func byExtension(name string) *format.Format {
	ext := strings.ToLower(path.Ext(name))
	return firstFormat(func(f *format.Format) bool { return slices.Contains(f.Extensions, ext) })
}

func firstFormat(match func(*format.Format) bool) *format.Format {
	if i := slices.IndexFunc(formats, match); i >= 0 {
		return formats[i]
	}
	return nil
}

// supported says what can be imported.
func supported() string {
	titles := make([]string, len(formats))
	for i, f := range formats {
		titles[i] = f.Title
	}
	return "Sextant reads " + strings.Join(titles, "; ")
}
