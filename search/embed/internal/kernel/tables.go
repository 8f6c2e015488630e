//go:build amd64 || arm64

package kernel

// geluTable holds what the assembly needs for x*(1/2 + c*P(c*c)), where c is x
// clamped to ±4: the two limits, 1/2, and a minimax fit of P, highest power
// first. The result is within 2e-4 of GELU for |x| up to 4, and meets its
// asymptotes beyond.
//
//nolint:unused // read by the assembly
var geluTable = [...]float32{
	-4, 4, 0.5,
	-4.84089541e-10, 5.34663482e-08, -2.38581933e-06, 5.84112406e-05, -0.000890215204, 0.00906868453, -0.0651173121, 0.398219383,
}

// expTable holds softmax's least exponent and a minimax fit of 2^f for |f| up
// to 1/2, highest power first, whose relative error is under 3e-6.
//
//nolint:unused // read by the assembly
var expTable = [...]float32{leastExponent, 0.00957012923, 0.0559179438, 0.24024745, 0.693121805, 0.999999261}

// normTable holds layer normalisation's constants.
//
//nolint:unused // read by the assembly
var normTable = [...]float32{epsilon, 1}
