package config

import (
	"cmp"

	"github.com/sextant/sextant/internal/text/redact"
)

// Setting is a key's value in force, fit to be shown.
type Setting struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
	// Source is "default", a file and line, a variable or a flag.
	Source string `json:"source"`
}

// Settings lists every key, with secrets redacted.
func (c *Config) Settings() []Setting {
	var settings []Setting
	for _, k := range c.keys() {
		value := k.field.Interface()
		switch {
		case k.field.IsZero():
		case k.is == "secret":
			value = redact.Mark
		case k.is == "url":
			value = redact.Setting(k.field.String())
		}
		settings = append(settings, Setting{k.name, value, cmp.Or(c.sources[k.name], "default")})
	}
	return settings
}

// Override sets a key from a command's flag, which outranks everything else.
func (c *Config) Override(name, value, flag string) error {
	for _, k := range c.keys() {
		if k.name == name {
			return c.settle(k, k.setText(value), flag, ".")
		}
	}
	panic("config: no key " + name)
}
