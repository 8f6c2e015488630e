package check

import "testing"

func TestDDLBesideAWholeSchema(t *testing.T) {
	const schema = "schema.sql"
	base := files{
		schema:     "create table members (id serial primary key, email text not null unique, slug text);\ncreate unique index by_slug on members (lower(slug));\n",
		"store.go": "package store\nconst q = `SELECT slug, email FROM members`\n",
	}
	running := func(sql string) files {
		return files{"migrations/v7.go": "package migrations\nfunc V7(db DB) {\n\tdb.Exec(`" + sql + "`)\n}\n"}
	}
	old := with(base, running("ALTER TABLE members DROP COLUMN slug"))
	latest := files{"db/LATEST.sql": base[schema], "db/0.1/00__a.sql": "alter table members add column slug text;"}
	const harmless = "Passed: no changes"
	judgeEdits(t, map[string]editCase{
		"a dropped column":      {base: base, edit: running("ALTER TABLE members DROP COLUMN slug"), want: "`migrations/v7.go:3`: column dropped.*breaks: `file:store.go`.*Failed: 1 breaking\n"},
		"a renamed column":      {base: base, edit: running("UPDATE members SET id = 1; ALTER TABLE members RENAME COLUMN email TO mail"), want: "Failed: 1 breaking\n"},
		"a dropped table":       {base: base, edit: running("DROP TABLE IF EXISTS members"), want: "table dropped.*Failed: 1 breaking\n"},
		"a dropped constraint":  {base: base, edit: running("ALTER TABLE members DROP CONSTRAINT members_email_key"), want: "`email` is no longer unique.*1 risky\n"},
		"a dropped index":       {base: base, edit: running("DROP INDEX by_slug"), want: "no longer unique.*1 risky\n"},
		"what cannot be parsed": {base: base, edit: running("ALTER TABLE members FROB, DROP slug"), want: "1 not judged\n"},
		"a column made again":   {base: base, edit: running("ALTER TABLE members DROP COLUMN slug; ALTER TABLE members ADD slug text"), want: harmless},
		"what is gone already":  {base: base, edit: running("ALTER TABLE members DROP COLUMN IF EXISTS age; DROP TABLE IF EXISTS old_members"), want: harmless},
		"an old statement":      {base: old, edit: running("ALTER TABLE members  DROP COLUMN slug;"), want: harmless},
		"a migration's undoing": {base: base, edit: replaced(running("DROP TABLE members"), "V7", "downV7", "migrations/v7.go"), want: harmless},
		"a column's UNIQUE":     {base: base, edit: replaced(base, "null unique", "null", schema), want: "`email` is no longer unique.*1 risky\n"},
		"a key spelled anew":    {base: base, edit: replaced(base, "null unique,", "null, constraint one unique (email),", schema), want: harmless},
		"an unparsed release":   {base: latest, edit: files{"db/0.2/00__b.sql": "alter table members frob slug;"}, want: "00__b.sql.*1 not judged\n"},
		"a release drops a key": {base: latest, edit: files{"db/0.2/00__b.sql": "drop index by_slug;"}, want: "no longer unique"},
	})
}
