package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// longestAnswer, in bytes, holds a batch of 8,192-wide vectors several times over.
const longestAnswer = 16 << 20

// endpointOf accepts a base address with or without its scheme or the API's own path.
func endpointOf(config Config) (*url.URL, error) {
	base := strings.TrimSpace(config.BaseURL)
	bare := !strings.Contains(base, "://")
	if bare {
		base = "http://" + base
	}
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The address is not quoted, because it may hold a password.
		return nil, errors.New("the embedding server's address is not a URL such as http://localhost:11434")
	}
	path := strings.TrimRight(u.Path, "/")
	if config.Ollama {
		if bare && u.Port() == "" { // as Ollama reads OLLAMA_HOST
			u.Host = net.JoinHostPort(u.Hostname(), "11434")
		}
		for _, suffix := range []string{"/api/embeddings", "/api/embed", "/api", "/v1"} {
			path = strings.TrimSuffix(path, suffix)
		}
		u.Path = path + "/api/embed"
	} else if path == "" {
		u.Path = "/v1/embeddings"
	} else {
		u.Path = strings.TrimSuffix(path, "/embeddings") + "/embeddings"
	}
	return u, nil
}

// post makes one request, which has the same body in both APIs. Its errors
// complete the sentence "the embedding server …".
func (c *Client) post(ctx context.Context, texts []string, timeout time.Duration) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := json.Marshal(map[string]any{"model": c.config.Model, "input": texts})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if key := strings.TrimSpace(c.config.APIKey); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, longestAnswer+1)); err != nil {
		return nil, unreachable(err)
	} else if len(body) > longestAnswer {
		return nil, fmt.Errorf("answered with more than %d MB, which is the limit; is it an embedding server?", longestAnswer>>20)
	}
	if response.StatusCode != http.StatusOK {
		return nil, c.refusal(response, body)
	}
	return c.vectors(body, len(texts))
}

// vectors reads an answer in either API's form, and scales it to unit length.
func (c *Client) vectors(body []byte, want int) ([][]float32, error) {
	var answer struct {
		Embeddings [][]float32
		Data       []struct {
			Index     *int
			Embedding []float32
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, fmt.Errorf("did not answer with vectors (%w); check its address", err)
	}
	vectors := answer.Embeddings
	if !c.config.Ollama {
		vectors = make([][]float32, len(answer.Data))
		for i, item := range answer.Data {
			if item.Index != nil {
				i = *item.Index
			}
			if i >= 0 && i < len(vectors) {
				vectors[i] = item.Embedding
			}
		}
	}
	if len(vectors) != want {
		return nil, fmt.Errorf("sent %d vectors for %d texts; check that %q is an embedding model", len(vectors), want, c.config.Model)
	}
	for _, v := range vectors {
		var square float64
		for _, x := range v {
			square += float64(x) * float64(x)
		}
		if square == 0 {
			return nil, fmt.Errorf("sent an empty vector; check that %q is an embedding model", c.config.Model)
		}
		if c.width.CompareAndSwap(0, int64(len(v))); c.width.Load() != int64(len(v)) {
			return nil, fmt.Errorf("sent a vector of %d numbers after ones of %d; if its model has changed, set embedding_model to the new one", len(v), c.width.Load())
		}
		length := math.Sqrt(square)
		for i, x := range v {
			v[i] = float32(float64(x) / length)
		}
	}
	return vectors, nil
}
