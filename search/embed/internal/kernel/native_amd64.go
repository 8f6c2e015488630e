package kernel

import "golang.org/x/sys/cpu"

func native() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := Set{
		Name: "avx2", stripWidth: lanes, strip: stripAVX2,
		bounds: boundsSIMD, narrow: narrowSIMD, gelu: geluSIMD, addNorm: addNormSIMD, tile: tileSIMD, softmax: softmaxSIMD,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512BW {
		return []*Set{&avx2}
	}
	avx512 := avx2
	avx512.Name, avx512.stripWidth, avx512.strip = "avx512", 2*lanes, stripAVX512
	return []*Set{&avx512, &avx2}
}

//go:noescape
func stripAVX2(dst []float32, stride int, a []uint8, ranges []Range, w []int8, cols []float32, k, prefetch int)

//go:noescape
func stripAVX512(dst []float32, stride int, a []uint8, ranges []Range, w []int8, cols []float32, k, prefetch int)
