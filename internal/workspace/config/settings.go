package config

import (
	"os"
	"path"
	"strings"
)

// Server says where `sextant serve` listens and whom it answers.
type Server struct {
	Host           string   `key:"host" default:"127.0.0.1" env:"HOST"`
	Port           int      `key:"port" default:"8080" env:"PORT"`
	Token          string   `key:"gateway_auth_token" env:"TOOL_COMPASS_GATEWAY_AUTH_TOKEN" is:"secret"`
	AllowedHosts   []string `key:"allowed_hosts"`
	AllowedOrigins []string `key:"allowed_origins"`
	LogFormat      string   `key:"log_format" default:"text" enum:"text,json"`
	DrainSeconds   *float64 `key:"drain_seconds" range:"0,600"` // nil: by where it listens
}

// Graph says where the graph is kept, and how its facts are read and counted.
type Graph struct {
	DataDir     string            `key:"index_dir" env:"SEXTANT_DATA" is:"path"`
	Database    string            `key:"database" is:"secret"`
	Tokenizer   string            `key:"tokenizer" default:"cl100k_base" enum:"cl100k_base,o200k_base"`
	EdgeFlows   map[string]string `key:"edge_flows" enum:"source_to_target,target_to_source,whole_to_part,part_to_whole,nowhere"`
	Same        [][]string        `key:"same_entities"`
	Apart       [][]string        `key:"distinct_entities"`
	Sources     []string          `key:"sources" is:"paths"`
	HistoryDays int               `key:"history_retention_days" range:"0,36500"` // 0: for ever
	DBTSchemas  map[string]string `key:"dbt_schemas"`

	LineageNamespaces map[string]string `key:"openlineage_namespaces"`

	DocumentPaths map[string][]string `key:"document_paths"`
	QueryTables   map[string]string   `key:"query_tables"`
}

// Checks say which findings fail `sextant check`.
type Checks struct {
	CheckFailOn string   `key:"check_fail_on" default:"breaking" enum:"breaking,risky,any,never"`
	CheckAllow  []string `key:"check_allow"`
}

// Search tunes ranking and the vector index.
type Search struct {
	Hybrid               bool     `key:"hybrid_search" default:"true"`
	Fusion               string   `key:"fusion" default:"score" enum:"score,rrf"`
	MinConfidence        *float64 `key:"min_confidence" range:"0,1"` // nil: the engine's own threshold
	ExactNameBoost       bool     `key:"exact_name_boost" default:"true"`
	ExactMatchConfidence float64  `key:"exact_match_confidence" default:"1" range:"0,1"`
	HNSWM                int      `key:"hnsw_m" default:"16" range:"4,64"`
	HNSWEfConstruction   int      `key:"hnsw_ef_construction" default:"200" range:"40,800"`
	HNSWEfSearch         int      `key:"hnsw_ef_search" default:"50" range:"10,400"`
}

// Embedding chooses what turns text into vectors. After [Load], Provider is never empty.
type Embedding struct {
	Provider        string    `key:"embedding_provider" enum:"builtin,ollama,openai,openai-compatible,none"`
	Model           string    `key:"embedding_model"`
	ModelDir        string    `key:"model_dir" is:"path"`
	OllamaURL       string    `key:"ollama_url" default:"http://localhost:11434" env:"OLLAMA_URL" is:"url"`
	BaseURL         string    `key:"embedding_base_url" is:"url"`
	APIKey          string    `key:"embedding_api_key" is:"secret"`
	QueryPrefix     *string   `key:"embedding_query_prefix"`
	DocumentPrefix  *string   `key:"embedding_document_prefix"`
	RetryAttempts   int       `key:"ollama_retry_attempts" default:"3" range:"0,10"`
	RetryBackoffs   []float64 `key:"ollama_retry_backoffs" default:"[0.5,1,2]" range:"0,600" is:"lenient"`
	BreakerFailures int       `key:"ollama_breaker_failure_threshold" default:"3" range:"1,20"`
	BreakerSeconds  float64   `key:"ollama_breaker_open_seconds" default:"30" range:"1,600"`
}

// chooseProvider infers the provider from whichever of its settings was given.
func (c *Config) chooseProvider() {
	switch {
	case c.Provider != "":
	case c.BaseURL != "":
		c.Provider = "openai-compatible"
	case strings.EqualFold(path.Base(c.Model), "all-MiniLM-L6-v2"):
		c.Provider = "builtin"
	case c.Model != "" || c.sources["ollama_url"] != "":
		c.Provider = "ollama"
	default:
		c.Provider = "builtin"
	}
}

// foreign reports whether a variable was set by something else, for its own ends.
func foreign(variable, value string) bool {
	switch variable {
	case "HOST": // csh and conda export it
		return os.Getenv("PORT") == ""
	case "SEXTANT_PORT": // Kubernetes sets it for a service named sextant
		return strings.HasPrefix(value, "tcp://")
	}
	return false
}
