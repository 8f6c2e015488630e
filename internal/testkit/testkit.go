// Package testkit finds the real parts that the fuller tests need. A test
// that lacks one is skipped with a message saying what to supply; in CI, where
// .ci/run supplies them all, it fails instead.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that lacks something: a skip, or a failure when
// SEXTANT_TEST_STRICT is set, as .ci/run does.
func Missing(t testing.TB, need string) {
	t.Helper()
	if os.Getenv("SEXTANT_TEST_STRICT") != "" {
		t.Fatalf("needs %s", need)
	}
	t.Skipf("needs %s", need)
}

// Root returns the folder that holds go.mod.
func Root() string { return root }

// root is found before any test leaves its package's folder. A source file's own
// path would not do, since -trimpath takes it out.
var root = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Shared returns a path in the folder of public data and tools that lies
// beside the checkout. SEXTANT_TEST_NO_SHARED says that a machine has no such
// folder, so that a test which needs it is skipped even in CI.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil && os.Getenv("SEXTANT_TEST_NO_SHARED") != "" {
		t.Skipf("needs the public test data at %s", path)
	} else if err != nil {
		Missing(t, "the public test data at "+path)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Python returns the path of a program, such as python or dbt, in the virtual
// environment that SEXTANT_TEST_VENV names.
func Python(t testing.TB, program string) string {
	t.Helper()
	return within(t, "SEXTANT_TEST_VENV", "a Python environment with .ci/requirements.txt installed", "bin", program)
}

// Pipelines returns the python of the virtual environment that SEXTANT_TEST_PIPELINES names, which has Airflow, lkml, Django and SQLAlchemy.
func Pipelines(t testing.TB) string {
	t.Helper()
	return within(t, "SEXTANT_TEST_PIPELINES", "a Python environment with .ci/requirements-pipelines.txt installed", "bin", "python")
}

// DataHub returns the python of the virtual environment that SEXTANT_TEST_DATAHUB names.
func DataHub(t testing.TB) string {
	t.Helper()
	return within(t, "SEXTANT_TEST_DATAHUB", "a Python environment with .ci/requirements-datahub.txt installed", "bin", "python")
}

// Node returns a path in the node_modules folder that SEXTANT_TEST_NODE_MODULES names.
func Node(t testing.TB, elem ...string) string {
	t.Helper()
	return within(t, "SEXTANT_TEST_NODE_MODULES", "a node_modules folder with .ci/package.json installed", elem...)
}

// Model returns the folder, named by SEXTANT_TEST_MODEL, that holds the
// built-in encoder's files.
func Model(t testing.TB) string {
	t.Helper()
	return filepath.Dir(within(t, "SEXTANT_TEST_MODEL", "a folder with all-MiniLM-L6-v2's model.safetensors and vocab.txt", "model.safetensors"))
}

func within(t testing.TB, variable, what string, elem ...string) string {
	t.Helper()
	dir := os.Getenv(variable)
	path := filepath.Join(dir, filepath.Join(elem...))
	if _, err := os.Stat(path); dir == "" || err != nil {
		Missing(t, variable+" set to "+what)
	}
	return path
}
