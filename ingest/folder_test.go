package ingest_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func skips(r ingest.Result) (all []string) {
	for _, s := range r.Skipped {
		all = append(all, s.Path+": "+s.Reason)
	}
	return all
}

func TestFolderIsWalkedAsGitSeesIt(t *testing.T) {
	manifest := ingesttest.ManifestOf(ingesttest.Model("a", ""))
	r := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{
		".gitignore":                     "\ufeff# built\r\ntarget/\r\n*.json\r\n/tmp\r\n",
		".git/x.jsonl":                   ingesttest.OneEntity,
		"tmp/a.jsonl":                    ingesttest.OneEntity,
		"node_modules/a.jsonl":           ingesttest.OneEntity,
		"ops/.gitignore":                 "*.jsonl\n!keep.jsonl\n!*.json",
		"ops/drop.jsonl":                 ingesttest.OneEntity,
		"ops/keep.jsonl":                 ingesttest.OneEntity,
		"ops/manifest.json":              `{"name":"a web app"}`,
		"ops/tmp/records.txt":            ingesttest.OneEntity,
		"prompts.jsonl":                  `{"prompt":"hello"}`,
		"new/dbt_project.yml":            "name: new",
		"shop/dbt_project.yml":           "name: shop",
		"shop/target/manifest.json":      manifest,
		"shop/target/run/x.jsonl":        ingesttest.OneEntity,
		"shop/dbt_packages/p/x.jsonl":    ingesttest.OneEntity,
		"shop/prod/target/manifest.json": manifest,
	})
	ingesttest.WantList(t, "origins", ingesttest.Origins(r), "repo/ops/keep.jsonl", "repo/ops/tmp/records.txt", "dbt:shop")
	ingesttest.WantList(t, "skipped", skips(r),
		"repo/new: this dbt project has no models, seeds or macros, and no manifest.json",
		"repo/node_modules: holds installed or generated files",
		"repo/ops/drop.jsonl: ignored by .gitignore",
		"repo/ops/manifest.json: format not recognised",
		"repo/prompts.jsonl: format not recognised",
		"repo/shop/prod/target/manifest.json: it would replace repo/shop/target/manifest.json, which is also dbt:shop; import it by itself with --origin",
		"repo/tmp: ignored by .gitignore")
}

func TestProjectFolderTargetAndManifestAreOneImport(t *testing.T) {
	dir := ingesttest.Files{
		"dbt_project.yml":   "name: shop\ntarget-path: 'out'\n",
		"out/manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", "")),
		"out/catalog.json":  ingesttest.CatalogOf("model.shop.a", "id"),
	}.Dir(t)
	out := filepath.Join(dir, "out")
	for _, path := range []string{dir, out, filepath.Join(out, "manifest.json")} {
		var done, total int64
		w := ingesttest.NewWorld(t)
		w.Options.Progress = func(d, t int64) { done, total = d, t }
		r := w.ImportPath(path)
		ingesttest.WantList(t, "origins", ingesttest.Origins(r), "dbt:shop")
		ingesttest.WantList(t, "skipped", skips(r))
		ingesttest.WantList(t, "columns", w.ColumnNames("model.shop.a"), "id")
		if read := r.Imports[0].Files; len(read) != 2 || !filepath.IsAbs(read[1]) || done != total || done == 0 {
			t.Errorf("%s: read %q, and %d of %d bytes", path, read, done, total)
		}
	}
}

func TestOrigins(t *testing.T) {
	dir := ingesttest.Files{"a.jsonl": ingesttest.OneEntity, "sub/b.jsonl": ingesttest.OneEntity, "target/manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", ""))}.Dir(t)
	t.Chdir(dir)
	w := ingesttest.NewWorld(t)
	a, b := filepath.Join(dir, "a.jsonl"), filepath.Join(dir, "sub", "b.jsonl")
	ingesttest.WantList(t, "of a folder", ingesttest.Origins(w.ImportPath(".")), "dbt:shop", a, b)
	ingesttest.WantList(t, "of a file", ingesttest.Origins(w.ImportPath("sub/../a.jsonl")), a)
	w.Options.Origin = "prod"
	ingesttest.WantList(t, "of a named folder", ingesttest.Origins(w.ImportPath(".")), "prod", "prod:a.jsonl", "prod:sub/b.jsonl")
	ingesttest.WantList(t, "of a named file", ingesttest.Origins(w.ImportPath("a.jsonl")), "prod")
}

func TestLinksOutOfTheFolderAreNotFollowed(t *testing.T) {
	outside := ingesttest.Files{"secret.jsonl": ingesttest.OneEntity, "catalog.json": ingesttest.CatalogOf("model.shop.a", "id")}.Dir(t)
	dir := ingesttest.Files{"a.jsonl": ingesttest.OneEntity, "target/manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", ""))}.Dir(t)
	for link, target := range map[string]string{
		"file.jsonl": filepath.Join(outside, "secret.jsonl"), "folder": outside, "loop": ".",
		"target/catalog.json": filepath.Join(outside, "catalog.json"),
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("cannot make links here:", err)
		}
	}
	r, err := ingest.Path(t.Context(), dir, ingest.Options{})
	ingesttest.Must(t, err)
	if len(r.Imports) != 2 || len(r.Skipped) != 3 {
		t.Fatalf("imported %q and skipped %q", ingesttest.Origins(r), skips(r))
	}
	ingesttest.WantError(t, r.Imports[0].Err, "catalog.json", "escapes")

	link := filepath.Join(dir, "file.jsonl")
	ingesttest.WantList(t, "a link that is named", ingesttest.Origins(ingesttest.NewWorld(t).ImportPath(link)), link)
}

func TestOneBadFileDoesNotStopTheOthers(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"emptied.jsonl": ingesttest.OneEntity, "garbled.jsonl": ingesttest.OneEntity})
	r, err := ingest.FS(t.Context(), ingesttest.Files{
		"cut.jsonl": ingesttest.OneEntity + `{"kind":"ed`, "emptied.jsonl": "", "garbled.jsonl": "<<<<<<< HEAD", "good.jsonl": ingesttest.OneEntity, "new.jsonl": "",
	}.FS(), "repo", ingest.Options{Graph: w.Graph})
	ingesttest.Must(t, err)
	ingesttest.WantList(t, "origins", ingesttest.Origins(r), "", "", "", "repo/good.jsonl")
	ingesttest.WantError(t, r.Imports[0].Err, "repo/cut.jsonl:2: ", "truncated")
	ingesttest.WantError(t, r.Imports[1].Err, "repo/emptied.jsonl: it holds no records")
	ingesttest.WantError(t, r.Imports[2].Err, "repo/garbled.jsonl:1: ")
	ingesttest.WantList(t, "skipped", skips(r), "repo/new.jsonl: format not recognised")
}

func TestWhatCannotBeImportedSaysWhy(t *testing.T) {
	t.Chdir(ingesttest.Files{
		"photo.png": "\x89PNG\x00", "none/a.bin": "\x00", "empty.json": "", "empty.jsonl": "", "typo.jsonl": `{"knid":"entity"}`,
		"new/dbt_project.yml": "name: new", "catalog.json": ingesttest.CatalogOf("model.shop.a", "id"),
	}.Dir(t))
	for path, want := range map[string]string{
		"photo.png":    "photo.png: its format is not recognised. Sextant reads a dbt project",
		"empty.json":   "empty.json: it is empty",
		"empty.jsonl":  "empty.jsonl: it holds no records",
		"typo.jsonl":   `typo.jsonl:1: the record has no "kind"`,
		"none":         "none: nothing to import: Sextant reads",
		"new":          "has no models",
		"catalog.json": "read with the manifest.json beside it",
		"absent":       "absent: ",
	} {
		r, err := ingest.Path(t.Context(), path, ingest.Options{})
		if err == nil {
			err = r.Imports[0].Err
		}
		ingesttest.WantError(t, err, want)
	}
}

func TestCancellationStopsAnImport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var done, total int64
	_, err := ingest.FS(ctx, ingesttest.Files{"a.jsonl": strings.Repeat(ingesttest.OneEntity, 100_000)}.FS(), "repo", ingest.Options{
		Progress: func(d, t int64) {
			done, total = d, t
			cancel()
		},
	})
	if !errors.Is(err, context.Canceled) || done >= total {
		t.Errorf("got %v after %d of %d bytes", err, done, total)
	}
}

func TestAFileThatIsNoLongerRecognisedIsAnError(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"api.json": `{"openapi":"3.0.0","info":{"title":"Orders"},"paths":{}}`})
	r, err := ingest.FS(t.Context(), ingesttest.Files{"api.json": `{"open`, "other.json": "{}"}.FS(), "repo", ingest.Options{Graph: w.Graph})
	ingesttest.Must(t, err)
	ingesttest.WantError(t, r.Imports[0].Err, "repo/api.json", "no longer recognised")
	ingesttest.WantList(t, "skipped", skips(r), "repo/other.json: format not recognised")
}
