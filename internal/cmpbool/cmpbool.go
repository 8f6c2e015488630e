// Package cmpbool compares what package cmp cannot.
package cmpbool

// FalseFirst compares two truths, for a sort that puts false before true.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}
