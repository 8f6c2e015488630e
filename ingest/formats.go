package ingest

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/formats/agents"
	"github.com/sextant/sextant/ingest/internal/formats/backstage"
	"github.com/sextant/sextant/ingest/internal/formats/codeowners"
	"github.com/sextant/sextant/ingest/internal/formats/dbt"
	"github.com/sextant/sextant/ingest/internal/formats/jsonl"
	"github.com/sextant/sextant/ingest/internal/formats/manual"
	"github.com/sextant/sextant/ingest/internal/formats/markdown"
	"github.com/sextant/sextant/ingest/internal/formats/openapi"
	"github.com/sextant/sextant/ingest/internal/formats/openlineage"
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// formats are asked in this order whether a file is theirs.
var formats = []*reader.Format{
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
func (r *run) recognize(name string, head []byte) *reader.Format {
	if f := firstFormat(func(f *reader.Format) bool { return f.Placed != nil && f.Placed(r.fullPath(name)) }); f != nil {
		return f
	}
	return firstFormat(func(f *reader.Format) bool { return f.Recognize(name, head) })
}

// byExtension returns the format that a file's name suggests, or nil.
func byExtension(name string) *reader.Format {
	ext := strings.ToLower(path.Ext(name))
	return firstFormat(func(f *reader.Format) bool { return slices.Contains(f.Extensions, ext) })
}

func firstFormat(match func(*reader.Format) bool) *reader.Format {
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
