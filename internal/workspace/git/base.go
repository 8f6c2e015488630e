package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// BaseError says why there is no commit to compare with, and what to do about it.
type BaseError string

func (e BaseError) Error() string { return string(e) }

// targetVariables hold the branch that a pull request is to be merged into, on GitHub,
// GitLab, Bitbucket, Azure, Buildkite and Jenkins. The last is GitLab's default branch.
var targetVariables = []string{
	"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH", "SYSTEM_PULLREQUEST_TARGETBRANCH",
	"BUILDKITE_PULL_REQUEST_BASE_BRANCH", "CHANGE_TARGET", "CI_DEFAULT_BRANCH",
}

const fetchHistory = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or give actions/checkout `fetch-depth: 0`"

// Base finds the commit that a checkout is to be compared with, and what to call it.
// A revision names that commit; followed by "...", it names its merge base with HEAD.
// With no revision it is the merge base with the default branch. The revision may be anyone's text.
func Base(ctx context.Context, dir, revision string) (commit, name string, err error) {
	if _, err := Output(ctx, dir, "rev-parse", "--git-dir"); errors.Is(err, ErrNotInstalled) {
		return "", "", BaseError(err.Error() + ", so there is no base to compare with")
	} else if err != nil {
		return "", "", BaseError("there is no base to compare with: " + err.Error())
	}
	if commitOf(ctx, dir, "HEAD") == "" {
		return "", "", BaseError("the repository has no commit yet, so there is no base to compare with")
	}
	name, merged := strings.CutSuffix(revision, "...")
	if revision == "" {
		if name, merged = defaultBranch(ctx, dir), true; name == "" {
			return "", "", lacking(ctx, dir, "no default branch was found (origin/HEAD, main or master)", "name a base, such as HEAD")
		}
	}
	if commit = commitOf(ctx, dir, name); commit == "" {
		// A clone has its other branches only as the remote's.
		if commit = commitOf(ctx, dir, "refs/remotes/origin/"+name); commit == "" {
			return "", "", lacking(ctx, dir, fmt.Sprintf("the base %.100q is not a revision of this repository", name), "check its spelling, or run `git fetch`")
		}
	}
	if !merged {
		return commit, name, nil
	}
	out, err := Output(ctx, dir, "merge-base", "HEAD", commit)
	if err != nil {
		return "", "", lacking(ctx, dir, "HEAD has no commit in common with "+name, "name a base")
	}
	return strings.TrimSpace(string(out)), "the merge base with " + name, nil
}

func lacking(ctx context.Context, dir, problem, remedy string) error {
	if Shallow(ctx, dir) {
		return BaseError(problem + ", and the clone is shallow; " + fetchHistory)
	}
	return BaseError(problem + "; " + remedy)
}

// commitOf returns the hash of the commit that a revision names, or "".
func commitOf(ctx context.Context, dir, revision string) string {
	if revision == "" || strings.ContainsAny(revision[:1], "-^") || strings.ContainsFunc(revision, unicode.IsControl) {
		return ""
	}
	out, err := Output(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// defaultBranch prefers the remote's branch, so that commits which are not pushed yet count as changes.
func defaultBranch(ctx context.Context, dir string) string {
	for _, variable := range targetVariables {
		if branch := strings.TrimPrefix(os.Getenv(variable), "refs/heads/"); branch != "" {
			if commitOf(ctx, dir, "origin/"+branch) == "" && commitOf(ctx, dir, branch) != "" {
				return branch
			}
			return "origin/" + branch
		}
	}
	remoteHead, _ := Output(ctx, dir, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD") // it fails if there is none
	for _, name := range []string{strings.TrimSpace(string(remoteHead)), "origin/main", "origin/master", "main", "master"} {
		if commitOf(ctx, dir, name) != "" {
			return name
		}
	}
	// The only branch of a repository with no remote is its default, whatever its name.
	refs, _ := Output(ctx, dir, "for-each-ref", "--count=2", "--format=%(refname)", "refs/heads", "refs/remotes")
	if only := strings.Fields(string(refs)); len(only) == 1 && strings.HasPrefix(only[0], "refs/heads/") {
		return strings.TrimPrefix(only[0], "refs/heads/")
	}
	return ""
}

// Shallow reports whether a clone lacks its older commits.
func Shallow(ctx context.Context, dir string) bool {
	out, err := Output(ctx, dir, "rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(string(out)) == "true"
}
