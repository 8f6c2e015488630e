package embed

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/sextant/sextant/search/embed/internal/builtin"
	"github.com/sextant/sextant/search/embed/internal/hub"
	"github.com/sextant/sextant/search/embed/internal/remote"
)

// Options chooses an embedder. The zero value is the built-in encoder.
type Options struct {
	// Provider is builtin (the default), ollama, openai or openai-compatible.
	Provider string
	// Model defaults to nomic-embed-text for ollama and text-embedding-3-small
	// for openai. openai-compatible needs it.
	Model string
	// BaseURL defaults to a local Ollama, or to OpenAI. openai-compatible needs it.
	BaseURL string
	// APIKey, if set, is sent as a bearer token. It appears in no error.
	APIKey string
	// QueryPrefix and DocumentPrefix go before each text. Nil means the task
	// prefixes for nomic-embed-text, and none for other models.
	QueryPrefix, DocumentPrefix *string

	// ModelDir holds the built-in model's files, which are then never downloaded.
	ModelDir string
	// CacheDir receives the download and the quantised weights, under models/.
	// The default is sextant in the user's cache folder.
	CacheDir string
	// Progress, if set, is told how many bytes of the download have arrived.
	Progress func(done, total int64)

	// RetryAttempts is how many more times a failed bulk request is tried.
	RetryAttempts int
	// RetryBackoffs are the waits before those tries. The last repeats.
	RetryBackoffs []time.Duration
	// BreakerFailures is how many requests in a row (3 if zero) must fail before
	// the server is left alone for BreakerOpen (30 seconds if zero).
	BreakerFailures int
	BreakerOpen     time.Duration
}

const nomic = "nomic-embed-text"

// provider returns the source of vectors, and its name with its model's.
func (o Options) provider() (provider, string, error) {
	config := remote.Config{
		BaseURL: o.BaseURL, Model: strings.TrimSpace(o.Model), APIKey: o.APIKey,
		Retries: o.RetryAttempts, Backoffs: o.RetryBackoffs,
		BreakerFailures: cmp.Or(o.BreakerFailures, 3), BreakerOpen: cmp.Or(o.BreakerOpen, 30*time.Second),
	}
	kind := strings.ToLower(strings.TrimSpace(o.Provider))
	switch kind {
	case "", "builtin":
		if config.Model != "" && !strings.EqualFold(path.Base(config.Model), builtin.Name) {
			return nil, "", fmt.Errorf("the built-in encoder runs only %s, not %q; remove embedding_model, or set embedding_provider to ollama, openai or openai-compatible", builtin.Name, o.Model)
		}
		encoder := builtin.New(hub.Options{ModelDir: o.ModelDir, CacheDir: o.CacheDir, Progress: o.Progress})
		return encoder, "builtin:" + builtin.Name + "@" + builtin.Version, nil
	case "ollama":
		config.Ollama = true
		config.BaseURL = cmp.Or(config.BaseURL, "http://localhost:11434")
		config.Model = cmp.Or(strings.TrimSuffix(config.Model, ":latest"), nomic)
	case "openai":
		config.BaseURL = cmp.Or(config.BaseURL, "https://api.openai.com/v1")
		config.Model = cmp.Or(config.Model, "text-embedding-3-small")
	case "openai-compatible":
		if config.BaseURL == "" || config.Model == "" {
			return nil, "", errors.New("the openai-compatible provider needs the server's address and a model; set embedding_base_url and embedding_model")
		}
	default:
		return nil, "", fmt.Errorf("unknown embedding provider %q; use builtin, ollama, openai or openai-compatible", o.Provider)
	}
	client, err := remote.New(config)
	if err != nil {
		return nil, "", err
	}
	return client, kind + ":" + config.Model, nil
}

type prefixes struct{ query, document string }

func (o Options) prefixes(model string) prefixes {
	var p prefixes
	if strings.Contains(strings.ToLower(model), nomic) {
		p = prefixes{"search_query: ", "search_document: "}
	}
	if o.QueryPrefix != nil {
		p.query = *o.QueryPrefix
	}
	if o.DocumentPrefix != nil {
		p.document = *o.DocumentPrefix
	}
	return p
}

func (p prefixes) id() string {
	if p == (prefixes{}) {
		return ""
	}
	return fmt.Sprintf(" query=%q document=%q", p.query, p.document)
}
