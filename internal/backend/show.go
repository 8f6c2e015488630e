package backend

import (
	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/workspace/config"
)

// Shown is an entry in force, spelt as the config spells it and fit to be printed.
type Shown struct {
	Type         string             `json:"type,omitempty"`
	Description  string             `json:"description,omitempty"`
	Command      string             `json:"command,omitempty"`
	Args         []string           `json:"args,omitempty"`
	Env          map[string]string  `json:"env,omitempty"`
	Dir          string             `json:"cwd,omitempty"`
	Module       string             `json:"module,omitempty"`
	ServerVar    string             `json:"server_var,omitempty"`
	URL          string             `json:"url,omitempty"`
	Headers      map[string]string  `json:"headers,omitempty"`
	Timeout      float64            `json:"default_timeout"`
	ToolTimeouts map[string]float64 `json:"tool_timeouts,omitempty"`
	AllowTools   []string           `json:"allow_tools,omitempty"`
	DenyTools    []string           `json:"deny_tools,omitempty"`
	Problem      string             `json:"problem,omitempty"`
}

// Show redacts an entry. Of variables and headers it keeps only the names.
func Show(b *config.Backend) Shown {
	secrets := secret.Of(b)
	s := Shown{
		Type: b.Type, Description: secrets.Text(b.Description), Command: secrets.Message(b.Command), Dir: b.Dir, Module: b.Module, ServerVar: b.ServerVar,
		Env: namesOf(b.Env), Headers: namesOf(b.Headers), URL: secrets.Message(redact.Setting(b.URL)),
		Timeout: b.CallTimeout.Seconds(), ToolTimeouts: map[string]float64{}, AllowTools: b.AllowTools, DenyTools: b.DenyTools, Problem: b.Problem,
	}
	for _, arg := range b.Args {
		s.Args = append(s.Args, secrets.Message(arg))
	}
	for tool, timeout := range b.ToolTimeouts {
		s.ToolTimeouts[tool] = timeout.Seconds()
	}
	return s
}

func namesOf(values map[string]string) map[string]string {
	names := map[string]string{}
	for name := range values {
		names[name] = redact.Mark
	}
	return names
}
