package sourcefile

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
)

var (
	foreignFolders = strings.Fields(`test tests __tests__ spec e2e cypress testdata __mocks__ __fixtures__ generated __generated__ genproto dist vendor third_party .next .yarn`)
	foreignEndings = strings.Fields(`_test .test .spec _spec .cy .d .min .bundle .pb _pb2 _pb2_grpc .gen _gen .generated`)
)

// IsApplication reports whether a file is source that people wrote and that runs in production: no test, and nothing generated or vendored.
func IsApplication(file string) bool {
	if lex.For(file) == nil {
		return false
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return !inFolder(file, func(folder string) bool { return slices.Contains(foreignFolders, folder) }) &&
		!slices.ContainsFunc(foreignEndings, func(ending string) bool { return strings.HasSuffix(stem, ending) }) &&
		!strings.HasPrefix(stem, "test_") && stem != "tests" && stem != "conftest"
}

// IsMigration reports whether a file lies among migrations, which ran once and so use nothing now.
func IsMigration(file string) bool {
	return strings.Contains(file, "alembic/versions/") || strings.HasPrefix(path.Base(file), "migrations.") || inFolder(file, func(folder string) bool {
		return folder == "migrate" || strings.HasSuffix(folder, "migrations") || strings.HasSuffix(folder, "migration")
	})
}

func inFolder(file string, test func(folder string) bool) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if test(strings.ToLower(folder)) {
			return true
		}
	}
	return false
}

// Nothing is what a reader returns for a source file that has nothing for it. That takes
// back the file's earlier facts, and is no fault in a file that was named for another reader's sake.
func Nothing(in *reader.Input) (reader.Extract, error) {
	if in.Named || in.Previous(in.Origin("")).Len() > 0 || len(in.Stored.GapsOf(in.Origin(""))) > 0 {
		return reader.Extract{}, nil
	}
	return reader.Extract{}, reader.Unusable(Silent)
}

// Silent is the reason for which a source file gives no facts.
const Silent = "source with no schema, query, route, call or tool"
