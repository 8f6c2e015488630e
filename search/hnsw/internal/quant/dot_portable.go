//go:build !(amd64 || arm64) || purego

package quant

// Dot returns the dot product of two codes of the same Width.
func Dot(a, b []int8) int32 { return dotPortable(a, b) }

// DotQuery returns the dot product of a query and a code of the same Width.
func DotQuery(query []int16, code []int8) int32 { return dotPortable(query, code) }

// Prefetch does nothing: Go has no portable way to ask for it.
func Prefetch([]int8, *float32) {}
