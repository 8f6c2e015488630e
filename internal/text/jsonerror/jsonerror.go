// Package jsonerror words the errors of encoding/json for whoever sent the
// JSON, who knows nothing of the Go types that it is read into.
package jsonerror

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// Plain rewords an error about a value of the wrong type. It returns any other error as it is.
func Plain(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	found, _, _ := strings.Cut(wrong.Value, " ") // a number is followed by its digits
	if found == "bool" {
		found = "boolean"
	}
	if wrong.Field == "" {
		return fmt.Errorf("found a JSON %s, want %s", found, wanted(wrong.Type))
	}
	return fmt.Errorf("found a JSON %s in %.200q, want %s", found, wrong.Field, wanted(wrong.Type))
}

// wanted names the JSON that a Go type is read from.
func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return wanted(t.Elem())
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "an array"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	}
	if zero := reflect.Zero(t); zero.CanInt() || zero.CanUint() {
		return "a whole number"
	}
	return "another kind of value"
}
