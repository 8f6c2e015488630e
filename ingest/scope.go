package ingest

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// layoutFolders are those whose names say what kind of file they hold, and not whose it is.
var layoutFolders = strings.Fields(`
	. app apps src lib libs pkg internal main java python resources services packages modules cmd backend server core config
	db database databases data sql ddl schema schemas migration migrations migrate changelog versions prisma drizzle alembic
	models model tables views functions procedures queries scripts init initdb setup seed seeds dump dumps storage
	docs doc test tests testdata fixtures docker deploy
	postgres postgresql pg mysql mariadb sqlite clickhouse mssql sqlserver snowflake bigquery redshift duckdb`)

// mostParts is how many folders tell two databases of one repository apart.
const mostParts = 3

// scopeOf returns the state by which a file's names belong to its repository. Its
// tables belong to the folders that hold it too: billing/schema.sql and
// auth/db/schema.sql describe two databases, while db/schema.sql and db/migrations describe one.
func scopeOf(repository, file string) graph.State {
	part := slices.DeleteFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		// A migration may have a folder of its own, which starts with its number.
		return slices.Contains(layoutFolders, strings.ToLower(folder)) || folder[0] >= '0' && folder[0] <= '9'
	})
	return graph.ScopeState(siteName(repository), part[:min(len(part), mostParts)]...)
}
