package check

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

var (
	jinjaComment = lazyregexp.New(`(?s)\{#.*?#\}`)
	// ofTheRun matches what dbt's run_started_at and invocation_id leave in compiled SQL.
	ofTheRun = lazyregexp.New(`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\.\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// sameCode reports whether two nodes' authors wrote the same, but for layout and comments.
func (t *tables) sameCode(was, now *node) bool {
	code := func(n *node) string {
		if n.is[graph.KeyLanguage] != "" {
			return n.is[graph.KeySQL]
		}
		return sqlparse.Normalize(jinjaComment.ReplaceAllString(n.is[graph.KeySQL], ""), t.dialect)
	}
	return was.is[graph.KeySQL] == now.is[graph.KeySQL] || code(was) == code(now)
}

// compiled returns a model's SQL without what depends on where and when it was compiled.
func (t *tables) compiled(n *node) string {
	var words []string
	for word := range strings.SplitSeq(sqlparse.Normalize(n.is[graph.KeyCompiledSQL], t.dialect), " ") {
		// Some adapters quote a whole name at once, and some macros write one into a string.
		if name := strings.Trim(lastPart(word), "\"`[]'"); t.names[name] && (strings.Contains(word, ".") || len(words) > 1 && words[len(words)-1] == ".") {
			for word = name; len(words) > 1 && words[len(words)-1] == "."; {
				words = words[:len(words)-2]
			}
		} else if strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "`") {
			word = strings.ToLower(strings.Trim(word, "\"`"))
		}
		words = append(words, word)
	}
	return ofTheRun.ReplaceAllString(strings.Join(words, " "), "")
}

// logicDiffers reports whether a model or view would give other rows from the same tables.
func (t *tables) logicDiffers(was, now *node) bool {
	old, fresh := was.is[graph.KeyCompiledSQL], now.is[graph.KeyCompiledSQL]
	sameParents := slices.Equal(slices.Sorted(slices.Values(t.was.parents[was.URN])), slices.Sorted(slices.Values(t.now.parents[now.URN])))
	switch {
	case old == "" || fresh == "" || now.is[graph.KeyLanguage] != "":
		return !t.sameCode(was, now)
	case old == fresh || sameParents && t.compiled(was) == t.compiled(now):
		// What an unknown macro is given leaves no trace in the compiled SQL.
		return len(was.review.Outline) > 0 && len(now.review.Outline) > 0 && !slices.Equal(was.review.Outline, now.review.Outline) && !t.sameCode(was, now)
	case !t.sameCode(was, now):
		return true
	}
	// A macro or variable changed, unless the difference comes of something that is reported
	// by itself, or of whether the table of an incremental model exists yet.
	return now.is[graph.KeyMaterialized] != "incremental" && !t.inheritsChange(now, map[string]bool{})
}

// inheritsChange reports whether a model's compiled SQL names a renamed table or inlines a changed model.
func (t *tables) inheritsChange(n *node, seen map[string]bool) bool {
	return slices.ContainsFunc(t.now.parents[n.URN], func(urn string) bool {
		was, now := t.was.nodes[urn], t.now.nodes[urn]
		if seen[urn] || was == nil || now == nil {
			return false
		}
		seen[urn] = true
		return t.renamed[urn] != "" || was.is[graph.KeyMaterialized] == "ephemeral" &&
			(now.is[graph.KeyMaterialized] != "ephemeral" || !t.sameCode(was, now) || t.inheritsChange(now, seen))
	})
}

// judgeLogic reports changed SQL, which breaks nothing by itself, unless its columns cannot be told.
func (t *tables) judgeLogic(j *judge, was, now *node) {
	f := Finding{Kind: "logic-changed", Change: "its SQL changed", Verdict: Safe}
	id, reason := j.after.Lookup(now.URN), now.is[graph.KeyLineageUnknown]
	state := func(key string) string { return t.states[[2]string{now.URN, key}] }
	switch {
	case state("was") != "" && state("seed_checksum") != "" && state("was") != state("seed_checksum"):
		if f.Change = "its file changed"; state("seed_read") == "" {
			reason = "the manifest does not hold the file's header; check the project's folder rather than its target"
		}
	case !t.rewritten[now.URN] && t.unrenderedDiffers(was, now):
		f.Diff = history.ShortDiff(was.is[graph.KeySQL], now.is[graph.KeySQL])
	case !t.rewritten[now.URN]:
		// Its compiled SQL was kept from the last import, with the earlier model inside.
		if sql := now.is[graph.KeyCompiledSQL]; sql == "" || sql != was.is[graph.KeyCompiledSQL] || !t.inlinesRewritten(now) {
			return
		}
		f.Change, reason = "a model that it inlines changed", "it was not compiled again; run `dbt compile`"
	case t.sameCode(was, now):
		f.Change, f.Diff = "its compiled SQL changed, by a macro or a variable", history.ShortDiff(was.is[graph.KeyCompiledSQL], now.is[graph.KeyCompiledSQL])
	default:
		f.Diff = history.ShortDiff(was.is[graph.KeySQL], now.is[graph.KeySQL])
	}
	users := relying(impact.Users(j.after, id))
	switch {
	case reason != "" && (!now.fails() || !t.newlyFails(now) && len(t.newlyMissing(now)) == 0):
		if keepsOutline(was, now) || keepsColumns(was, now) {
			f.Verdict, f.Change = Risky, f.Change+"; it loses no column, but which columns it reads is not all known: "+md.Brief(reason, 300)
		} else {
			f.Verdict, f.Change = Unjudged, f.Change+", and which columns it reads and gives is not known: "+md.Brief(reason, 300)
		}
	case t.unrenderedDiffers(was, now):
		f.Verdict, f.Change = Risky, f.Change+", and so did code that a variable or the target leaves out, which was not judged"
		if !t.rewritten[now.URN] {
			f.Change = "its SQL changed only in code that a variable or the target leaves out, which was not judged"
		}
	case now.is[graph.KeyResourceType] == "snapshot":
		f.Verdict, f.Change = Risky, f.Change+", and a snapshot's table keeps its earlier columns and rows"
	}
	j.doubtSwap(&f, id)
	j.add(f, id, users)
}

func (t *tables) inlinesRewritten(n *node) bool {
	return slices.ContainsFunc(t.now.parents[n.URN], func(urn string) bool {
		return t.rewritten[urn] && t.now.nodes[urn].is[graph.KeyMaterialized] == "ephemeral"
	})
}
