package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// maxExpanded bounds what variables put into one value, since defaults that use each other multiply.
const maxExpanded = 1 << 20

var errExpanded = fmt.Errorf("has variables that come to more than %d MB, which is the limit", maxExpanded>>20)

var (
	// ${NAME}, ${env:NAME} and ${NAME:-fallback}, as editors write them. A second $ in front makes one plain text.
	reference  = regexp.MustCompile(`\$?\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// readVariables reads the "defaults" block, whose values may use the
// environment and the values above them.
func (c *Config) readVariables(file *jsonc.File) error {
	members, err := file.Members("defaults")
	c.variables = map[string]string{}
	for _, m := range members {
		text := string(m.Value)
		if text[0] == '{' || text[0] == '[' {
			return fmt.Errorf("%s:%d: the default of %s must be a string or a number", c.File, m.Line, m.Name)
		}
		_ = json.Unmarshal(m.Value, &text) // a number stays as it was written
		// One that cannot be resolved is an error only where it is used.
		if expanded, err := c.expand(text); err == nil {
			c.variables[m.Name] = expanded
		} else if errors.Is(err, errExpanded) {
			return fmt.Errorf("%s:%d: the default of %s %w", c.File, m.Line, m.Name, err)
		}
	}
	return err
}

// expand replaces references by the environment's values, or else .env's or the file's.
func (c *Config) expand(text string) (string, error) {
	var err error
	added := 0
	text = reference.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		parts := reference.FindStringSubmatch(match)
		name, fallback := parts[1], parts[2]
		value, ok := c.lookup(name)
		if value == "" && fallback != "" {
			return strings.TrimPrefix(fallback, ":-")
		}
		if !ok {
			err = fmt.Errorf(`uses ${%s}, which is not set; export it, or give it a value under "defaults"`, name)
		}
		if added += len(value); added > maxExpanded {
			err = errExpanded
			return ""
		}
		return value
	})
	return text, err
}

// expandJSON expands every string in a value. What a variable holds stays
// inside its string, whatever quotes it has.
func (c *Config) expandJSON(value json.RawMessage) (json.RawMessage, error) {
	var failure error
	value = jsonString.ReplaceAllFunc(value, func(quoted []byte) []byte {
		var text string
		err := json.Unmarshal(quoted, &text)
		if err == nil {
			text, err = c.expand(text)
		}
		if err != nil {
			failure = err
		}
		quoted, _ = json.Marshal(text)
		return quoted
	})
	return value, failure
}
