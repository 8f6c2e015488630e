package main

import (
	"log/slog"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/search"
	"github.com/sextant/sextant/search/embed"
	"github.com/sextant/sextant/search/hnsw"
)

func catalogOptions(c *config.Config, embedder *embed.Embedder, log *slog.Logger) catalog.Options {
	o := catalog.Options{
		Dir:      c.DataDir,
		Database: c.Database,
		Rules:    rules(c.Graph),
		Import:   ingest.Options{Schemas: c.DBTSchemas, Namespaces: c.LineageNamespaces, DocumentPaths: c.DocumentPaths, QueryTables: c.QueryTables},
		Search: search.Options{
			HNSW:                 hnsw.Options{M: c.HNSWM, EfConstruction: c.HNSWEfConstruction, EfSearch: c.HNSWEfSearch},
			Fusion:               c.Fusion,
			MinConfidence:        c.MinConfidence,
			NoHybrid:             !c.Hybrid,
			NoExactNameBoost:     !c.ExactNameBoost,
			ExactMatchConfidence: c.ExactMatchConfidence,
		},
		Retention: time.Duration(c.HistoryDays) * 24 * time.Hour,
		Namespace: c.Namespace,
		Log:       log,
	}
	if embedder != nil {
		o.Search.Embedder = embedder
	}
	return o
}

var flows = map[string]graph.Flow{
	"source_to_target": graph.SourceToTarget,
	"target_to_source": graph.TargetToSource,
	"whole_to_part":    graph.WholeToPart,
	"part_to_whole":    graph.PartToWhole,
	"nowhere":          graph.Nowhere,
}

func rules(c config.Graph) graph.Rules {
	var r graph.Rules
	if len(c.EdgeFlows) > 0 {
		r.Flows = map[string]graph.Flow{}
	}
	for edgeType, flow := range c.EdgeFlows {
		r.Flows[edgeType] = flows[flow]
	}
	for _, pair := range c.Same {
		r.Same = append(r.Same, [2]string(pair))
	}
	for _, pair := range c.Apart {
		r.Apart = append(r.Apart, [2]string(pair))
	}
	return r
}

// newEmbedder returns nil if vectors are off. It reads no file and makes no connection.
func newEmbedder(c *config.Config, download func(done, total int64)) (*embed.Embedder, error) {
	if c.Provider == "none" {
		return nil, nil
	}
	o := embed.Options{
		Provider: c.Provider, Model: c.Model, BaseURL: c.BaseURL, APIKey: c.APIKey,
		QueryPrefix: c.QueryPrefix, DocumentPrefix: c.DocumentPrefix,
		ModelDir: c.ModelDir, Progress: download,
		RetryAttempts: c.RetryAttempts, BreakerFailures: c.BreakerFailures, BreakerOpen: seconds(c.BreakerSeconds),
	}
	if o.Provider == "ollama" && o.BaseURL == "" {
		o.BaseURL = c.OllamaURL
	}
	for _, wait := range c.RetryBackoffs {
		o.RetryBackoffs = append(o.RetryBackoffs, seconds(wait))
	}
	return embed.New(o)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
