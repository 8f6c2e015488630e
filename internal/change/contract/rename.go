package contract

import "strings"

// pairOff finds what was renamed. It pairs one that went with one that came if
// they alone share a trait, and tries the traits in order. An empty trait pairs nothing.
func pairOff[T comparable](removed, added []T, traits ...func(T) string) map[T]T {
	successors, taken := map[T]T{}, map[T]bool{}
	if len(removed) == 0 || len(added) == 0 {
		return nil
	}
	for _, trait := range traits {
		group := func(all []T) map[string][]T {
			groups := map[string][]T{}
			for _, one := range all {
				if key := trait(one); key != "" && !taken[one] {
					groups[key] = append(groups[key], one)
				}
			}
			return groups
		}
		came := group(added)
		for key, went := range group(removed) {
			if len(went) == 1 && len(came[key]) == 1 {
				successors[went[0]], taken[went[0]], taken[came[key][0]] = came[key][0], true, true
			}
		}
	}
	return successors
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

// folded is the same for dry_run, dry-run and dryRun.
func folded(name string) string { return separators.Replace(strings.ToLower(name)) }
