//go:build !purego

package quant

// Every arm64 processor has NEON.
const accelerated = true
