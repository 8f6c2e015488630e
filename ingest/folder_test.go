package ingest_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

func skips(r ingest.Result) (all []string) {
	for _, s := range r.Skipped {
		all = append(all, s.Path+": "+s.Reason)
	}
	return all
}

func TestFolderIsWalkedAsGitSeesIt(t *testing.T) {
	manifest := manifestOf(model("a", ""))
	r := newWorld(t).importFiles(files{
		".gitignore":                     "\ufeff# built\r\ntarget/\r\n*.json\r\n/tmp\r\n",
		".git/x.jsonl":                   oneEntity,
		"tmp/a.jsonl":                    oneEntity,
		"node_modules/a.jsonl":           oneEntity,
		"ops/.gitignore":                 "*.jsonl\n!keep.jsonl\n!*.json",
		"ops/drop.jsonl":                 oneEntity,
		"ops/keep.jsonl":                 oneEntity,
		"ops/manifest.json":              `{"name":"a web app"}`,
		"ops/tmp/records.txt":            oneEntity,
		"prompts.jsonl":                  `{"prompt":"hello"}`,
		"new/dbt_project.yml":            "name: new",
		"shop/dbt_project.yml":           "name: shop",
		"shop/target/manifest.json":      manifest,
		"shop/target/run/x.jsonl":        oneEntity,
		"shop/dbt_packages/p/x.jsonl":    oneEntity,
		"shop/prod/target/manifest.json": manifest,
	})
	wantList(t, "origins", origins(r), "repo/ops/keep.jsonl", "repo/ops/tmp/records.txt", "dbt:shop")
	wantList(t, "skipped", skips(r),
		"repo/new: this dbt project has no models, seeds or macros, and no manifest.json",
		"repo/node_modules: holds installed or generated files",
		"repo/ops/drop.jsonl: ignored by .gitignore",
		"repo/ops/manifest.json: format not recognised",
		"repo/prompts.jsonl: format not recognised",
		"repo/shop/prod/target/manifest.json: it would replace repo/shop/target/manifest.json, which is also dbt:shop; import it by itself with --origin",
		"repo/tmp: ignored by .gitignore")
}

func TestProjectFolderTargetAndManifestAreOneImport(t *testing.T) {
	dir := files{
		"dbt_project.yml":   "name: shop\ntarget-path: 'out'\n",
		"out/manifest.json": manifestOf(model("a", "")),
		"out/catalog.json":  catalogOf("model.shop.a", "id"),
	}.dir(t)
	out := filepath.Join(dir, "out")
	for _, path := range []string{dir, out, filepath.Join(out, "manifest.json")} {
		var done, total int64
		w := newWorld(t)
		w.options.Progress = func(d, t int64) { done, total = d, t }
		r := w.importPath(path)
		wantList(t, "origins", origins(r), "dbt:shop")
		wantList(t, "skipped", skips(r))
		wantList(t, "columns", w.columns("model.shop.a"), "id")
		if read := r.Imports[0].Files; len(read) != 2 || !filepath.IsAbs(read[1]) || done != total || done == 0 {
			t.Errorf("%s: read %q, and %d of %d bytes", path, read, done, total)
		}
	}
}

func TestOrigins(t *testing.T) {
	dir := files{"a.jsonl": oneEntity, "sub/b.jsonl": oneEntity, "target/manifest.json": manifestOf(model("a", ""))}.dir(t)
	t.Chdir(dir)
	w := newWorld(t)
	a, b := filepath.Join(dir, "a.jsonl"), filepath.Join(dir, "sub", "b.jsonl")
	wantList(t, "of a folder", origins(w.importPath(".")), "dbt:shop", a, b)
	wantList(t, "of a file", origins(w.importPath("sub/../a.jsonl")), a)
	w.options.Origin = "prod"
	wantList(t, "of a named folder", origins(w.importPath(".")), "prod", "prod:a.jsonl", "prod:sub/b.jsonl")
	wantList(t, "of a named file", origins(w.importPath("a.jsonl")), "prod")
}

func TestLinksOutOfTheFolderAreNotFollowed(t *testing.T) {
	outside := files{"secret.jsonl": oneEntity, "catalog.json": catalogOf("model.shop.a", "id")}.dir(t)
	dir := files{"a.jsonl": oneEntity, "target/manifest.json": manifestOf(model("a", ""))}.dir(t)
	for link, target := range map[string]string{
		"file.jsonl": filepath.Join(outside, "secret.jsonl"), "folder": outside, "loop": ".",
		"target/catalog.json": filepath.Join(outside, "catalog.json"),
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("cannot make links here:", err)
		}
	}
	r, err := ingest.Path(t.Context(), dir, ingest.Options{})
	must(t, err)
	if len(r.Imports) != 2 || len(r.Skipped) != 3 {
		t.Fatalf("imported %q and skipped %q", origins(r), skips(r))
	}
	wantError(t, r.Imports[0].Err, "catalog.json", "escapes")

	link := filepath.Join(dir, "file.jsonl")
	wantList(t, "a link that is named", origins(newWorld(t).importPath(link)), link)
}

func TestOneBadFileDoesNotStopTheOthers(t *testing.T) {
	w := newWorld(t)
	w.importFiles(files{"emptied.jsonl": oneEntity, "garbled.jsonl": oneEntity})
	r, err := ingest.FS(t.Context(), files{
		"cut.jsonl": oneEntity + `{"kind":"ed`, "emptied.jsonl": "", "garbled.jsonl": "<<<<<<< HEAD", "good.jsonl": oneEntity, "new.jsonl": "",
	}.fs(), "repo", ingest.Options{Graph: w.Graph})
	must(t, err)
	wantList(t, "origins", origins(r), "", "", "", "repo/good.jsonl")
	wantError(t, r.Imports[0].Err, "repo/cut.jsonl:2: ", "truncated")
	wantError(t, r.Imports[1].Err, "repo/emptied.jsonl: it holds no records")
	wantError(t, r.Imports[2].Err, "repo/garbled.jsonl:1: ")
	wantList(t, "skipped", skips(r), "repo/new.jsonl: format not recognised")
}

func TestWhatCannotBeImportedSaysWhy(t *testing.T) {
	t.Chdir(files{
		"photo.png": "\x89PNG\x00", "none/a.bin": "\x00", "empty.json": "", "empty.jsonl": "", "typo.jsonl": `{"knid":"entity"}`,
		"new/dbt_project.yml": "name: new", "catalog.json": catalogOf("model.shop.a", "id"),
	}.dir(t))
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
		wantError(t, err, want)
	}
}

func TestCancellationStopsAnImport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var done, total int64
	_, err := ingest.FS(ctx, files{"a.jsonl": strings.Repeat(oneEntity, 100_000)}.fs(), "repo", ingest.Options{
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
	w := newWorld(t)
	w.importFiles(files{"api.json": `{"openapi":"3.0.0","info":{"title":"Orders"},"paths":{}}`})
	r, err := ingest.FS(t.Context(), files{"api.json": `{"open`, "other.json": "{}"}.fs(), "repo", ingest.Options{Graph: w.Graph})
	must(t, err)
	wantError(t, r.Imports[0].Err, "repo/api.json", "no longer recognised")
	wantList(t, "skipped", skips(r), "repo/other.json: format not recognised")
}
