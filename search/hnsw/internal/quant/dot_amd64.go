//go:build !purego

package quant

import "golang.org/x/sys/cpu"

var accelerated = cpu.X86.HasAVX2
