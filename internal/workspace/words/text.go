package words

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFile is the size of the largest file that is searched or quoted.
const MaxFile = 16 << 20

// ErrNotText is the error for a file that is binary, too large, a link, or where secrets are kept.
var ErrNotText = errors.New("it is not a text file that may be read")

var (
	secretNames = []string{
		".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".boto",
		"credentials", "credentials.json", "kubeconfig", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
	}
	secretEndings = []string{".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".tfstate", ".tfvars"}
)

// HoldsSecrets reports whether a file's name says that it holds keys or a program's environment.
func HoldsSecrets(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env-") ||
		slices.Contains(secretNames, base) || slices.Contains(secretEndings, path.Ext(base))
}

// ReadText returns a file as UTF-8.
func ReadText(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Lstat(fsys, name)
	if err != nil {
		return nil, err
	}
	if HoldsSecrets(name) || !info.Mode().IsRegular() || info.Size() > MaxFile {
		return nil, fmt.Errorf("%s: %w", name, ErrNotText)
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0 { // as git tells binary files
		return nil, fmt.Errorf("%s: %w", name, ErrNotText)
	}
	return text, nil
}
