package query

import (
	"errors"

	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/workspace/git"
)

// WithPolicy returns an engine that decides checks by a policy.
func (e *Engine) WithPolicy(p check.Policy) *Engine {
	with := *e
	with.policy = p
	return &with
}

type checkResult struct {
	*call
	report *check.Report
}

// askCheck reads only a checkout that this machine's user has imported. No argument names a path.
func askCheck(c *call) (result, error) {
	if repository, imported := c.snapshot.Checkout(); !imported || repository.Root == "" {
		return nil, fail(NotFound, "Nothing was checked, because this server has no imported checkout to look at. "+
			"Run `sextant check` in the repository, which needs no import, or import it with `sextant ingest .`.")
	}
	report, err := check.WorkingTree{Source: c.catalog, Current: c.snapshot, Base: c.args.text("base")}.Check(c.ctx)
	if noBase, ok := errors.AsType[git.BaseError](err); ok {
		return nil, fail(InvalidArgument, "Nothing was checked: %s.", noBase)
	} else if err != nil {
		return nil, err
	}
	report.Decide(c.policy)
	return checkResult{c, report}, nil
}

func (r checkResult) markdown() string { return r.pack(r.report.Page()).Text }

func (r checkResult) body() any { return r.report }
