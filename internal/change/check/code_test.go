package check

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// replaced returns some of the files, with a text replaced.
func replaced(all files, from, to string, names ...string) files {
	edited := files{}
	for _, name := range names {
		edited[name] = strings.ReplaceAll(all[name], from, to)
	}
	return edited
}

func TestEditsOfModelsAndTools(t *testing.T) {
	const model, view, schema, query, server, skill = "shop/models.py", "shop/views.py", "prisma/schema.prisma", "src/find.ts", "server.py", ".claude/skills/trip/SKILL.md"
	django := files{
		model: "from django.db import models\nclass Customer(models.Model):\n    full_name = models.TextField()\n    age = models.IntegerField(null=True)\n",
		view:  "from .models import Customer\ndef names():\n    return Customer.objects.values('full_name')\ndef add():\n    Customer.objects.create(age=1)\n",
	}
	migration := files{"shop/migrations/0002.py": "class Migration(migrations.Migration):\n    operations = [migrations.RenameField('customer', 'full_name', 'legal_name')]\n"}
	prisma := files{
		schema:                                  "datasource db {\n  provider = \"postgresql\"\n}\nmodel Buyer {\n  id Int @id\n  nick String? @map(\"alias\")\n  @@map(\"buyers\")\n}\n",
		query:                                   "export const f = () =>\n  prisma.buyer.findMany({ select: { nick: true } })\n",
		"prisma/migrations/1_a/migration.sql":   `CREATE TABLE "buyers" ("id" INTEGER NOT NULL, "alias" TEXT);`,
		"prisma/migrations/migration_lock.toml": `provider = "postgresql"`,
	}
	withoutNick := replaced(prisma, "  nick String? @map(\"alias\")\n", "", schema)
	related := files{
		schema: "model Shelf {\n  id Int @id\n  books Book[]\n}\nmodel Author {\n  id Int @id\n  books Book[]\n}\nmodel Book {\n  id Int @id\n}\n",
		query:  "prisma.shelf.findMany({ include: { books: true } })\n", "src/author.ts": "prisma.author.findMany({ include: { books: true } })\n",
	}
	rails := files{
		"db/schema.rb":        "ActiveRecord::Schema[7.1].define(version: 1) do\n  create_table \"stories\" do |t|\n  end\n  create_table \"votes\" do |t|\n    t.bigint \"story_id\"\n  end\nend\n",
		"app/models/story.rb": "class Story < ApplicationRecord\n  has_many :votes\nend\n", "app/models/vote.rb": "class Vote < ApplicationRecord\nend\n",
		"app/views/show.html.erb": "<%= @story.votes.count %>\n",
	}
	plain := files{"migrations/1_a.sql": "create table parcels (weight_grams int);", "store.go": "const q = `SELECT weight_grams FROM parcels`\n"}
	renaming := files{"migrations/2_b.sql": "alter table parcels rename column weight_grams to mass;"}
	tools := files{
		server: "from fastmcp import FastMCP\nmcp = FastMCP('weather')\n@mcp.tool\ndef get_forecast(city_name: str, days: int = 1):\n    'Tells the weather.'\n",
		skill:  "---\nname: trip\n---\nCall `mcp__weather__get_forecast` with `city_name`.\n",
	}
	const manyToMany = "    tags = models.ManyToManyField(Tag)\n"
	tagged := files{
		model: "from django.db import models\nclass Tag(models.Model): ...\nclass Paper(models.Model):\n" + manyToMany + "    title = models.TextField()\n",
		view:  "from .models import Paper\ndef ids(paper):\n    return paper.tags.values_list('id')\nclass Scanner:\n    def tags(self): ...\n",
	}
	alchemy := files{model: "from sqlalchemy import Column, DateTime\nfrom other import Moment\nclass Naive(TypeDecorator):\n    impl = DateTime\n" +
		"class Sale(Base):\n    __tablename__ = 'sales'\n    at = Column(DateTime)\n"}
	drizzle := files{query: "import { pgTable, text } from 'drizzle-orm/pg-core'\nimport { made } from 'other'\nexport const a = pgTable('a', {\n  id: text(),\n  b: text('b'),\n})\n"}
	mounted := files{
		"main.py": "from fastmcp import FastMCP\nfrom part import part\ntop = FastMCP('desk')\ntop.mount(part, namespace='jira')\n",
		"part.py": "from fastmcp import FastMCP\npart = FastMCP('inner')\n@part.tool\ndef get(): ...\n",
	}
	judgeEdits(t, map[string]editCase{
		"a field that a view uses": {base: django, edit: replaced(django, "full_name", "legal_name", model),
			want: "`shop/models.py:2`: column renamed to `legal_name`.*breaks: `file:shop/views.py` at `shop/views.py:3`.*Failed: 1 breaking\n"},
		"with the view edited, but not mended": {base: django, edit: with(replaced(django, "full_name", "legal_name", model), replaced(django, "def names", "\ndef titles", view)),
			want: "breaks: `file:shop/views.py` at `shop/views.py:4`.*Failed: 1 breaking\n"},
		"with the view mended": {base: django, edit: with(replaced(django, "full_name", "legal_name", model, view), migration), want: "Passed: 1 safe\n", byFolder: "Failed: 1 breaking\n"},
		"with a template left": {base: with(django, files{"t.html": "{{ customer.full_name }}"}), edit: replaced(django, "full_name", "legal_name", model, view),
			want: "names it: `t.html:1`.*Failed: 1 not judged\n", byFolder: "names it: `t.html:1`"},
		"a migration alone": {base: django, edit: migration, want: "0002.py.*Failed: 1 not judged\n"},
		"a required field": {base: django, edit: files{model: django[model] + "    rank = models.IntegerField()\n"},
			want: "NOT NULL.*breaks: `file:shop/views.py`.*Failed: 1 breaking\n"},
		"a deleted model": {base: django, edit: files{model: "from django.db import models\n"}, want: "table removed.*breaks: `file:shop/views.py` at `shop/views.py:3,5`"},

		"a field whose migration is not written": {base: prisma, edit: withoutNick, want: "buyers#alias` at `prisma/schema.prisma:4`: column removed.*breaks: `file:src/find.ts` at `src/find.ts:2`.*Failed: 1 breaking\n"},
		"a field that goes with its readers": {base: prisma, want: "data would be lost.*Needs review: 1 risky\n", byFolder: "Failed: 1 breaking\n",
			edit: with(withoutNick, replaced(prisma, "nick", "id", query), files{"prisma/migrations/2_b/migration.sql": `ALTER TABLE "buyers" DROP COLUMN "alias";`})},
		"a field that keeps its column": {base: prisma, edit: with(replaced(prisma, "nick", "handle", schema), replaced(prisma, "const f", "const g", query)),
			want: "field `nick` is renamed to `handle`.*breaks: `file:src/find.ts`.*Failed: 1 breaking\n"},
		"that field, with its readers": {base: prisma, edit: replaced(prisma, "nick", "handle", schema, query), want: "Passed: 1 safe\n", byFolder: "1 risky\n"},
		"a model that keeps its table": {base: prisma, edit: replaced(prisma, "Buyer", "Client", schema), want: "model `Buyer` is renamed to `Client`.*breaks: `file:src/find.ts`"},

		"a relation with its users, while another model keeps the name": {base: related, want: "Passed: 1 safe\n", byFolder: "1 risky\n",
			edit: with(replaced(related, "books", "volumes", query), files{schema: strings.Replace(related[schema], "books", "volumes", 1)})},
		"an association": {base: rails, edit: replaced(rails, "  has_many :votes\n", "", "app/models/story.rb"), want: "`Story.votes` is removed.*breaks: `file:app/views/show.html.erb`.*Failed: 1 breaking\n"},

		"a many-to-many field, while another class has a method of its name": {base: tagged, edit: replaced(tagged, manyToMany, "", model),
			want: "`Paper.tags` is removed.*breaks: `file:shop/views.py` at `shop/views.py:3`.*code still uses it as `Paper.tags`.*Failed: 2 breaking\n"},
		"that field, with a method in its place":    {base: tagged, edit: replaced(tagged, manyToMany, "    def tags(self): ...\n", model), want: "Needs review: 2 risky\n", byFolder: "may be affected: `file:shop/views.py`"},
		"a type that decorates the old one":         {base: alchemy, edit: replaced(alchemy, "Column(DateTime", "Column(Naive", model), want: "Passed: no changes"},
		"a type that is not known":                  {base: alchemy, edit: replaced(alchemy, "Column(DateTime", "Column(Moment", model), want: "`timestamp` to `Moment`.*Needs review: 1 risky\n"},
		"a column that an unknown helper now makes": {base: drizzle, edit: replaced(drizzle, "text('b')", "made()", query), want: "Failed: 1 not judged\n"},

		"a column that SQL in code reads": {base: plain, edit: renaming, want: "breaks: `file:store.go` at `store.go:1`.*Failed: 1 breaking\n"},
		"that column, with its readers":   {base: plain, edit: with(renaming, replaced(plain, "weight_grams", "mass", "store.go")), want: "Passed: 1 safe\n", byFolder: "Failed: 1 breaking\n"},

		"a tool's parameter": {base: tools, edit: replaced(tools, "city_name", "cityName", server),
			want: "`tool:weather:get_forecast` at `server.py:3`.*`city_name`.*breaks: `skill:trip`.*SKILL.md:4.*Failed: 1 breaking\n", byFolder: "`skill:trip`.*Failed: 1 breaking\n"},
		"that parameter, with its users": {base: tools, edit: replaced(tools, "city_name", "town", server, skill), want: "Passed: 1 safe\n", byFolder: "Failed: 1 breaking\n"},
		"that parameter, with no user":   {base: files{server: tools[server]}, edit: replaced(tools, "city_name", "town", server), want: "Failed: 1 breaking\n"},
		"a tool, with its users":         {base: tools, edit: replaced(tools, "get_forecast", "look_ahead", server, skill), want: "Passed: 1 safe\n", byFolder: "Failed: 1 breaking\n"},
		"a tool that moves":              {base: tools, edit: files{server: "", "tools.py": tools[server]}, want: "Passed: no changes"},
		"a mount's namespace":            {base: mounted, edit: replaced(mounted, "jira", "issues", "main.py"), want: "tool:desk:jira_get.*Failed: 1 breaking"},
		"a mount that is deleted":        {base: mounted, edit: replaced(mounted, "top.mount(part, namespace='jira')", "", "main.py"), want: "tool:desk:jira_get.*Failed: 1 breaking"},
		"a mounted server's own name":    {base: mounted, edit: replaced(mounted, "inner", "other", "part.py"), want: "Passed: no changes"},
		"the last tool of a file":        {base: tools, edit: files{server: "import os\n"}, want: "tool removed.*`skill:trip`.*Failed: 1 breaking\n"},
	})
}

func TestTheStoredGraphExcusesNoCertainFault(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.WriteFiles(t, "shop", dbtProject(files{"members": "select 1 as id", "mailing": "select email from {{ ref('members') }}"}))
	if r := checked(t, baseOf(t, "shop"), "shop"); r.Passed {
		t.Errorf("an import after the edit hid its fault:\n%s", r.Text())
	}
}
