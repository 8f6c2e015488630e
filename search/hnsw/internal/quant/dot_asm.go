//go:build (amd64 || arm64) && !purego

package quant

// Dot returns the dot product of two codes of the same Width.
func Dot(a, b []int8) int32 {
	if !accelerated {
		return dotPortable(a, b)
	}
	return dot8(a, b[:len(a)])
}

// DotQuery returns the dot product of a query and a code of the same Width.
func DotQuery(query []int16, code []int8) int32 {
	if !accelerated {
		return dotPortable(query, code)
	}
	return dot16(query, code[:len(query)])
}

// Prefetch starts to bring a code and its scale into the processor's cache.
//
//go:noescape
func Prefetch(code []int8, scale *float32)

//go:noescape
func dot8(a, b []int8) int32

//go:noescape
func dot16(a []int16, b []int8) int32
