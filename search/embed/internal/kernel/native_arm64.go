package kernel

import "golang.org/x/sys/cpu"

// native needs the dot product instructions, which Apple silicon and Graviton 2
// and later have.
func native() []*Set {
	if !cpu.ARM64.HasASIMDDP {
		return nil
	}
	return []*Set{{
		Name: "neon", stripWidth: lanes, strip: stripNEON,
		bounds: boundsSIMD, narrow: narrowSIMD, gelu: geluSIMD, addNorm: addNormSIMD, tile: tileSIMD, softmax: softmaxSIMD,
	}}
}

//go:noescape
func stripNEON(dst []float32, stride int, a []uint8, ranges []Range, w []int8, cols []float32, k, prefetch int)
