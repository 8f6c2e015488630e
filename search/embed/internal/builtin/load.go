package builtin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sextant/sextant/search/embed/internal/bert"
	"github.com/sextant/sextant/search/embed/internal/hub"
	"github.com/sextant/sextant/search/embed/internal/kernel"
	"github.com/sextant/sextant/search/embed/internal/wordpiece"
)

const (
	// Name is the model's name.
	Name     = "all-MiniLM-L6-v2"
	revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
	// Version names the weights, and the arithmetic that is done on them.
	Version = revision + "+int8"

	weightsFile    = "model.safetensors"
	vocabularyFile = "vocab.txt"
)

var files = hub.Model{
	Repository: "sentence-transformers/" + Name,
	Revision:   revision,
	Files: []hub.File{
		{Name: weightsFile, Size: 90868376, CRC32C: 0x560f74dd, SHA256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		{Name: vocabularyFile, Size: 231508, CRC32C: 0xcdf9151d, SHA256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
	},
}

type loaded struct {
	tokenizer *wordpiece.Tokenizer
	model     *bert.Model
}

func load(ctx context.Context, options hub.Options) (*loaded, error) {
	dir, err := files.Find(ctx, options)
	if err != nil {
		return nil, err
	}
	vocabulary, err := os.ReadFile(filepath.Join(dir, vocabularyFile))
	if err != nil {
		return nil, err
	}
	var l loaded
	if l.tokenizer, err = wordpiece.New(string(vocabulary)); err == nil {
		l.model, err = loadWeights(filepath.Join(dir, weightsFile), options)
	}
	if err != nil {
		return nil, fmt.Errorf("loading the embedding model in %s: %w", dir, err)
	}
	return &l, nil
}

// loadWeights quantises the weights once, and keeps them in the cache for later
// starts. That only saves time, so a cache that cannot be used is no error.
func loadWeights(path string, options hub.Options) (*bert.Model, error) {
	kernels := kernel.Sets()[0]
	cache, noCache := files.Cache(options)
	if noCache == nil {
		if model, err := bert.Restore(cache, kernels); err == nil {
			return model, nil
		}
	}
	weights, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	model, err := bert.Load(weights, kernels)
	if err == nil && noCache == nil {
		_ = model.Save(cache)
	}
	return model, err
}
