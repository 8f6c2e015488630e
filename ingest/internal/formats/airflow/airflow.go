// Package airflow reads Airflow's DAGs and tasks without running them: those
// in Python, with operators or TaskFlow, and those in YAML, as one file of DAGs
// (dag-factory's form) or as a folder for each (gusty's). They get the names
// that Airflow's OpenLineage events give them.
package airflow

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const source = "airflow"

// Python is a module that declares DAGs.
var Python = reader.Format{
	Name: source, Title: "Airflow DAGs in Python", Version: 1, Rank: graph.RankSchema, Contract: true, Local: true, Shares: true, Inference: jobs.Inference,
	Recognize: func(name string, head []byte) bool {
		if !strings.EqualFold(path.Ext(name), ".py") || jobs.IsTest(name) {
			return false
		}
		head = bytes.ToLower(head) // Airflow looks for the same two words
		return bytes.Contains(head, []byte("dag")) && (bytes.Contains(head, []byte("airflow")) || bytes.Contains(head, []byte("cosmos")))
	},
	Read: readPython,
}

// YAML is a file of DAGs, or the file that makes a DAG of its folder.
var YAML = reader.Format{
	Name: "airflow-yaml", Title: "Airflow DAGs in YAML", Version: 1, Rank: graph.RankSchema, Contract: true, Local: true, Inference: jobs.Inference,
	Recognize: func(name string, head []byte) bool {
		return isYAML(name) && !jobs.IsTest(name) && (isFolderFile(name) && folderKeys().Match(head) || dagKeys().Match(head))
	},
	Read: readYAML,
}

var (
	dagKeys = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^ {1,4}(default_args:\s*(#.*|&\w+)?\s*$|default_args: [{*]|schedule_interval:)|^ +operator: ["']?airflow\.`)
	})
	folderKeys = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(schedule|schedule_interval|default_args|catchup|latest_only|start_date):`)
	})
)

func isYAML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yml" || ext == ".yaml"
}

func isFolderFile(name string) bool {
	return isYAML(name) && strings.HasPrefix(path.Base(name), "METADATA.")
}
