// Package unread names the kinds of file that Sextant knows of and cannot read,
// so that an answer can say what it has not seen. When a kind gets a reader,
// its row is deleted.
package unread

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Kind is a kind of file that has no reader.
type Kind struct {
	// Name completes "3 ... files".
	Name string
	// Contract is set if such a file may define something that others rely on.
	Contract bool
	// Remedy says how to get its facts into the graph, if there is a way.
	Remedy string

	endings string // of the lower-case path, with spaces between; "/" starts a whole name
	folder  string // a name that the path must hold
	word    string // text that the head must hold, which spares most files the pattern
	pattern string // what the head must match
}

const (
	yaml        = ".yaml .yml"
	script      = ".ts .tsx .mts .cts .js .jsx .mjs .cjs"
	dumpSchema  = "import the database's URL or a dump of its schema"
	changeModel = "the models are read in their place"
)

// Migration is the kind of a framework's migration that may take something away. The models that it follows are read.
const Migration = "ORM migration"

// kinds are tried in order.
var kinds = []Kind{
	{Name: "dbt source", Contract: true, Remedy: "they lie in no folder that a dbt_project.yml names", endings: ".sql", word: "{{", pattern: `\{\{-?\s*(ref|source|config)\(`},
	{Name: "Dataform", Contract: true, endings: ".sqlx /workflow_settings.yaml /dataform.json"},
	{Name: "Dataform", Contract: true, endings: ".js", folder: "/definitions/", pattern: `(?m)^\s*(publish|declare|operate)\(`},
	{Name: "SQLMesh", Contract: true, endings: ".sql", word: "MODEL", pattern: `(?m)^MODEL\s*\(`},
	{Name: "SQL template", Contract: true, endings: ".sql.j2 .sql.jinja .sql.jinja2 .sql.tmpl .sql.tpl .sql.erb"},
	{Name: "SQL template", Contract: true, endings: ".sql", word: "{", pattern: `\{\{|\{%`},
	{Name: "SQL query", Contract: true, endings: ".sql .ddl .psql .pgsql .hql .bq .cql"},
	{Name: "Terraform", Contract: true, endings: ".tf .tf.json"},
	{Name: "Thrift", Contract: true, endings: ".thrift"},
	{Name: "Avro", Contract: true, endings: ".avsc .avdl .avpr"},
	{Name: Migration, Contract: true, Remedy: changeModel, endings: ".rb", word: "ActiveRecord::Migration", pattern: `\b(remove|rename|drop|change)_(table|column|reference|belongs_to)|\.(remove|rename|change)\b`},
	{Name: Migration, Contract: true, Remedy: changeModel, endings: ".py", word: "migrations.Migration", pattern: `\.(Remove|Rename|Alter)Field\(|\.(Delete|Rename)Model\(|\.(AlterModelTable|RunSQL)\(`},
	{Name: Migration, Contract: true, Remedy: changeModel, endings: ".py", word: "from alembic", pattern: `(?s)def upgrade.*\.(drop_table|drop_column|alter_column|rename_table|execute)\(.*def downgrade`},
	{Name: "TypeORM entity", Contract: true, Remedy: dumpSchema, endings: script, word: "typeorm", pattern: `(?m)^@Entity\(`},
	{Name: "JPA entity", Contract: true, Remedy: dumpSchema, endings: ".java .kt", word: ".persistence.", pattern: `(?m)^@Entity\b`},
	{Name: "GORM model", Contract: true, Remedy: dumpSchema, endings: ".go", word: "gorm", pattern: `\bgorm(:"|\.Model\b)`},
	{Name: "Liquibase", Contract: true, Remedy: dumpSchema, endings: yaml + " .xml .json", word: "databaseChangeLog"},
	{Name: "AsyncAPI", Contract: true, endings: yaml + " .json", word: "asyncapi", pattern: `(?m)^\s*"?asyncapi"?\s*:\s*["']?\d`},
	{Name: "Jupyter notebook", endings: ".ipynb"},
	{Name: "Vue and Svelte", endings: ".vue .svelte"},
	{Name: "Kotlin", endings: ".kt"},
	{Name: "Scala", endings: ".scala"},
	{Name: "PHP", endings: ".php"},
	{Name: "C#", endings: ".cs"},
	{Name: "Rust", endings: ".rs"},
	{Name: "C and C++", endings: ".c .cc .cpp .h .hpp"},
	{Name: "Elixir", endings: ".ex .exs"},
	{Name: "Swift", endings: ".swift"},
	{Name: "R", endings: ".r"},
	{Name: "shell", endings: ".sh .bash"},
}

type matcher struct {
	*Kind
	ending  string
	pattern *regexp.Regexp
}

// byExtension lists, in order, the kinds that a file's last extension allows.
var byExtension = sync.OnceValue(func() map[string][]matcher {
	all := map[string][]matcher{}
	for i, k := range kinds {
		pattern := regexp.MustCompile(k.pattern)
		for ending := range strings.FieldsSeq(k.endings) {
			all[path.Ext(ending)] = append(all[path.Ext(ending)], matcher{&kinds[i], ending, pattern})
		}
	}
	return all
})

// Of returns the kind of a file, given its slash-separated path and the start of its text, or nil.
func Of(name string, head []byte) *Kind {
	name = "/" + strings.ToLower(name)
	for _, m := range byExtension()[path.Ext(name)] {
		if strings.HasSuffix(name, m.ending) && strings.Contains(name, m.folder) && bytes.Contains(head, []byte(m.word)) && m.pattern.Match(head) {
			return m.Kind
		}
	}
	return nil
}

// Named returns the kind that has a name. One that a later release wrote has only that.
func Named(name string) Kind {
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name }); i >= 0 {
		return kinds[i]
	}
	return Kind{Name: name}
}
