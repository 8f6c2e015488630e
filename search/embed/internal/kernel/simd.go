//go:build amd64 || arm64

package kernel

// These are the functions of portable.go, in AVX2 or NEON. They check no bounds.

//go:noescape
func boundsSIMD(x []float32) (lo, hi float32)

//go:noescape
func narrowSIMD(dst []uint8, x []float32, lo, perStep float32)

//go:noescape
func geluSIMD(x []float32)

//go:noescape
func addNormSIMD(x, y, gain, bias []float32)

//go:noescape
func tileSIMD(dst []float32, dstRow int, a []float32, aRow, aCol int, b []float32, bRow, k int)

//go:noescape
func softmaxSIMD(x []float32)
