package config

import (
	"cmp"
	"path/filepath"
)

// Gateway says which MCP servers stand behind Sextant and how they are run.
type Gateway struct {
	// Backends are the file's servers, in its order, without those marked disabled.
	Backends []Backend

	AutoSync      bool    `key:"auto_sync" default:"true"`
	SyncOnStartup *bool   `key:"sync_check_on_startup"`                                // nil: only lists that are old
	SyncInterval  int     `key:"sync_polling_interval" default:"300" range:"0,604800"` // seconds; 0 is never
	CallTimeout   float64 `key:"call_timeout" default:"15" range:"1,600" env:"TOOL_GUARDIAN_CALL_TIMEOUT"`
	StartTimeout  float64 `key:"start_timeout" default:"90" range:"1,600" env:"TOOL_GUARDIAN_START_TIMEOUT"`
	BasePath      string  `key:"base_path" env:"TOOL_COMPASS_BASE_PATH" is:"path"`
	Python        string  `key:"python" env:"TOOL_COMPASS_PYTHON,TOOL_GUARDIAN_PYTHON"`
}

// Discovery shapes the answers in which a model finds tools. After [Load], the
// preset has been applied to DescWords and CatalogueChars.
type Discovery struct {
	DefaultTopK           int                 `key:"default_top_k" default:"8" range:"1,100"`
	ProgressiveDisclosure bool                `key:"progressive_disclosure" default:"true"`
	Preset                string              `key:"preset" default:"default" enum:"default,small" env:"TOOL_GUARDIAN_PRESET"`
	DescWords             int                 `key:"description_words" default:"12" range:"1,1000" env:"TOOL_GUARDIAN_DESC_WORDS"`
	CatalogueChars        int                 `key:"catalogue_chars" default:"0" range:"0,1000000" env:"TOOL_GUARDIAN_CATALOGUE_CHARS"` // 0 is no cap
	DescribeDetail        string              `key:"describe_detail" default:"compact" enum:"compact,full" env:"TOOL_GUARDIAN_DESCRIBE_DETAIL"`
	DiscoveryLimit        int                 `key:"discovery_limit" default:"8" range:"0,1000"`   // 0 is no limit
	Groups                map[string][]string `key:"groups"`                                       // of "server", "server.tool" and "server.glob"
	MaxListedTools        int                 `key:"max_listed_tools" default:"0" range:"0,10000"` // 0: by client
	RememberGroups        bool                `key:"remember_groups" default:"true"`
	StateFile             string              `key:"state_file" env:"TOOL_GUARDIAN_STATE" is:"path"` // see [Config.StatePath]
	SkillDirs             []string            `key:"skill_dirs" env:"TOOL_GUARDIAN_SKILLS" is:"paths"`
}

// Calls governs call_tool and what becomes of its results.
type Calls struct {
	ValidateArgs bool `key:"validate_args" default:"true" env:"TG_VALIDATE_ARGS"`
	LoopGuard    bool `key:"loop_guard" default:"true" env:"TG_LOOP_GUARD"`
	// WriteTools is what happens to a call of a tool that is not marked read-only.
	WriteTools string `key:"write_tools" default:"allow" enum:"allow,ask,deny"`
	// ApprovedTools are exempt from WriteTools. See [Selects].
	ApprovedTools []string `key:"approved_tools"`
	// PinTools refuses a tool that is new or has changed, until the user approves it.
	PinTools bool `key:"pin_tools"`
	Ladder   bool `key:"ladder" default:"true" env:"TOOL_GUARDIAN_LADDER"`
	// LadderChars is the length from which a result is shortened.
	LadderChars int `key:"ladder_chars" default:"8000" range:"200,10000000"`
	// LadderExempt are never shortened. See [Selects].
	LadderExempt []string `key:"ladder_exempt"`
	SpillDir     string   `key:"spill_dir" is:"path"` // empty: in the store
	SpillKeep    int      `key:"spill_keep" default:"500" range:"1,100000"`
	SpillMaxMB   int      `key:"spill_max_mb" default:"512" range:"1,100000"` // all spills together
}

// Usage governs what is learned from searches and calls.
type Usage struct {
	Analytics           bool   `key:"analytics_enabled" default:"true"`
	RetentionDays       int    `key:"analytics_retention_days" default:"30" range:"0,36500"` // 0 is for ever
	HotCacheSize        int    `key:"hot_cache_size" default:"10" range:"0,1000"`
	ChainIndexing       bool   `key:"chain_indexing_enabled" default:"true"`
	ChainMinOccurrences int    `key:"chain_detection_min_occurrences" default:"3" range:"1,1000"`
	TopChains           int    `key:"top_chains_cache_size" default:"5" range:"0,1000"`
	LogCalls            bool   `key:"log_calls" default:"true"`
	CallLog             string `key:"call_log" env:"TOOL_GUARDIAN_CALL_LOG" is:"path"` // see [Config.CallLogPath]
}

// Adoption configures `sextant tools hook` and `sextant tools prove`.
type Adoption struct {
	HookMode   string `key:"hook_mode" default:"log" enum:"log,deny" env:"TOOL_GUARDIAN_HOOK_MODE"`
	ProveURL   string `key:"prove_url" env:"TOOL_GUARDIAN_PROVE_URL" is:"url"`
	ProveKey   string `key:"prove_key" env:"TOOL_GUARDIAN_PROVE_KEY" is:"secret"`
	ProveModel string `key:"prove_model" env:"TOOL_GUARDIAN_PROVE_MODEL"`
}

// StatePath returns the file in which activated groups are remembered, or "" if they are not.
func (c *Config) StatePath() string {
	if !c.RememberGroups {
		return ""
	}
	return cmp.Or(c.StateFile, filepath.Join(c.DataDir, "groups.json"))
}

// CallLogPath returns the file to which calls are logged, or "" if they are not.
func (c *Config) CallLogPath() string {
	if !c.LogCalls {
		return ""
	}
	return cmp.Or(c.CallLog, filepath.Join(c.DataDir, "calls.jsonl"))
}
