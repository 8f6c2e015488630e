package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// settle finishes setting a key, given the error of decoding its value: it
// checks and clamps the value and notes where it came from. A relative path is
// taken from dir.
func (c *Config) settle(k key, err error, where, dir string) error {
	if err == nil {
		err = c.check(k, where, dir)
	}
	if err != nil && k.is == "lenient" {
		c.warn("%s: %s %v; using %s", where, k.name, err, k.fallback)
		return k.setText(k.fallback)
	}
	c.sources[k.name] = where
	return err
}

func (c *Config) check(k key, where, dir string) (err error) {
	switch value := k.field.Addr().Interface().(type) {
	case *string:
		*value = strings.TrimSpace(*value)
		switch {
		case *value == "":
			*value = k.fallback
		case k.is == "path":
			*value, err = absolute(*value, dir)
		default:
			*value, err = k.choose(*value)
		}
	case *[]string:
		for i := 0; k.is == "paths" && i < len(*value) && err == nil; i++ {
			(*value)[i], err = absolute((*value)[i], dir)
		}
	case *map[string]string:
		for name, word := range *value {
			if word = strings.TrimSpace(word); word == "" {
				return fmt.Errorf("has no value for %q; give it one, or remove it", name)
			}
			if (*value)[name], err = k.choose(word); err != nil {
				break
			}
		}
	case *[][]string:
		for _, pair := range *value {
			if len(pair) != 2 || slices.Contains(pair, "") {
				return k.wrong(fmt.Sprintf("%q", pair))
			}
		}
	case *[]float64:
		if slices.ContainsFunc(*value, func(n float64) bool { return k.clamp(n) != n }) {
			return k.wrong(fmt.Sprint(*value))
		}
	case *int:
		*value = int(c.clamp(k, float64(*value), where))
	case *float64:
		*value = c.clamp(k, *value, where)
	case **float64:
		if *value != nil {
			**value = c.clamp(k, **value, where)
		}
	}
	return err
}

// choose returns a word as the key's enum spells it.
func (k key) choose(word string) (string, error) {
	if len(k.enum) == 0 {
		return word, nil
	}
	fold := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	for _, allowed := range k.enum {
		if strings.EqualFold(fold(word), fold(allowed)) {
			return allowed, nil
		}
	}
	return "", k.wrong(fmt.Sprintf("%q", word))
}

func (k key) clamp(n float64) float64 {
	var least, greatest float64
	if _, err := fmt.Sscanf(k.limits, "%g,%g", &least, &greatest); err != nil {
		return n
	}
	return min(max(n, least), greatest)
}

func (c *Config) clamp(k key, n float64, where string) float64 {
	clamped := k.clamp(n)
	if clamped != n {
		c.warn("%s: %s is %g, outside %s; using %g", where, k.name, n, strings.Replace(k.limits, ",", " to ", 1), clamped)
	}
	return clamped
}

// absolute resolves a path that no shell has seen, so "~" is still in it.
func absolute(path, dir string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}
