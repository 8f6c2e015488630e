package kernel

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// TestEmulated runs these tests, and the whole model, on processors that this
// machine does not have.
func TestEmulated(t *testing.T) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("qemu-user needs Linux, and some time")
	}
	for _, c := range []struct{ arch, qemu, cpu, want, tests string }{
		{"arm64", "qemu-aarch64", "neoverse-n1", "neon", "|EveryInstructionSet|Snapshot"},
		{"arm64", "qemu-aarch64", "cortex-a72", "portable", ""},
		{"amd64", "qemu-x86_64", "Haswell", "avx2", ""},
		{"amd64", "qemu-x86_64", "Nehalem", "portable", ""},
	} {
		t.Run(c.cpu, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), testkit.Program(t, "go"), "test", "-vet=off",
				"-exec", testkit.Program(t, c.qemu)+" -cpu "+c.cpu,
				"-run", "ExpectedSet|Mul|Quantize|GELU|AddNorm|Attend"+c.tests, ".", "../bert")
			cmd.Env = append(os.Environ(), "GOARCH="+c.arch, "CGO_ENABLED=0", "SEXTANT_TEST_KERNELS="+c.want)
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
