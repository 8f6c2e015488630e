package ingest

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/formats/agents"
	"github.com/sextant/sextant/ingest/internal/formats/airflow"
	"github.com/sextant/sextant/ingest/internal/formats/apiuse"
	"github.com/sextant/sextant/ingest/internal/formats/backstage"
	"github.com/sextant/sextant/ingest/internal/formats/codeowners"
	"github.com/sextant/sextant/ingest/internal/formats/compass"
	"github.com/sextant/sextant/ingest/internal/formats/dagster"
	"github.com/sextant/sextant/ingest/internal/formats/datahub"
	"github.com/sextant/sextant/ingest/internal/formats/datause"
	"github.com/sextant/sextant/ingest/internal/formats/dbt"
	"github.com/sextant/sextant/ingest/internal/formats/deploy"
	"github.com/sextant/sextant/ingest/internal/formats/graphql"
	"github.com/sextant/sextant/ingest/internal/formats/jsonl"
	"github.com/sextant/sextant/ingest/internal/formats/lookml"
	"github.com/sextant/sextant/ingest/internal/formats/manual"
	"github.com/sextant/sextant/ingest/internal/formats/monitoring"
	"github.com/sextant/sextant/ingest/internal/formats/openapi"
	"github.com/sextant/sextant/ingest/internal/formats/openlineage"
	"github.com/sextant/sextant/ingest/internal/formats/orm"
	"github.com/sextant/sextant/ingest/internal/formats/postgres"
	"github.com/sextant/sextant/ingest/internal/formats/protobuf"
	"github.com/sextant/sextant/ingest/internal/formats/routes"
	"github.com/sextant/sextant/ingest/internal/formats/sqlpipeline"
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/formats/toolreach"
	"github.com/sextant/sextant/ingest/internal/formats/toolsource"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/ingest/internal/unread"
)

// formats are asked in this order whether a file is theirs, and are linked in it.
var formats = []*reader.Format{
	&dbt.Format,
	&agents.Servers,
	&datahub.Format,
	&compass.Format,
	&jsonl.Format,
	&openlineage.Format,
	&sqlpipeline.Format,
	&sqlschema.Format,
	&lookml.Format,
	&airflow.Python,
	&airflow.YAML,
	&dagster.Format,
	&orm.Prisma,
	&orm.Rails,
	&orm.Django,
	&orm.SQLAlchemy,
	&orm.Drizzle,
	&orm.DDL,
	&manual.Format,
	&backstage.Format,
	&openapi.Format,
	&deploy.Compose,
	&deploy.Helm,
	&deploy.Kubernetes,
	&protobuf.Format,
	&graphql.Format,
	&routes.Mounts,
	&routes.Format,
	&apiuse.Format,
	&datause.Format,
	&toolsource.Format,
	&agents.Format,
	&agents.Documents,
	&monitoring.Format,
	&codeowners.Format,
	&postgres.Format,
	&toolreach.Format,
	&monitoring.Firing,
	&sourcefile.Format,
}

// Version changes whenever a release would make something else of the same files.
func Version() string {
	const pipeline = 3 // raised for a change in the linker, in redaction or in the kinds of unread file
	version := strconv.Itoa(pipeline)
	for _, f := range formats {
		version += " " + f.Name + "." + strconv.Itoa(f.Version)
	}
	return version
}

// Defines reports whether a file's name says that it may define something that
// others rely on, whether or not it can be read. Where only the content tells,
// as of YAML, the gaps and [Inputs] do.
func Defines(name string) bool {
	kind := unread.Of(name, nil)
	return kind != nil && kind.Contract || slices.ContainsFunc(formats, func(f *reader.Format) bool { return f.Defines != nil && f.Defines(name) })
}

// recognize lists the formats that want a file: at most one that takes all of it, and those that share it.
func (r *run) recognize(name string, head []byte) (wanting []*reader.Format) {
	placed := func(f *reader.Format) bool { return f.Placed != nil && name != "" && f.Placed(r.place(name)) }
	wants := func(f *reader.Format) bool { return f.Recognize != nil && f.Recognize(name, head) }
	for _, match := range []func(*reader.Format) bool{placed, wants} {
		if f := firstFormat(func(f *reader.Format) bool { return !f.Shares && match(f) }); f != nil {
			wanting = append(wanting, f)
			break
		}
	}
	for _, f := range formats {
		if f.Shares && (placed(f) || wants(f)) {
			wanting = append(wanting, f)
		}
	}
	return wanting
}

func formatNamed(name string) *reader.Format {
	return firstFormat(func(f *reader.Format) bool { return f.Name == name })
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
	var titles []string
	for _, f := range formats {
		if f.Read != nil {
			titles = append(titles, f.Title)
		}
	}
	return "Sextant reads " + strings.Join(titles, "; ")
}
