package jsonerror

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestPlainNamesNoGoType(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                       "found a JSON array, want an object",
		`{"items": {}}`:            `found a JSON object in "items", want an array`,
		`{"items": [{"name": 1}]}`: `found a JSON number in "items.name", want a string`,
		`{"count": 1.5}`:           `found a JSON number in "count", want a whole number`,
		`{"share": true}`:          `found a JSON boolean in "share", want a number`,
		`{"open": "yes"}`:          `found a JSON string in "open", want true or false`,
		`{`:                        "unexpected end of JSON input",
		`{}`:                       "<nil>",
	} {
		var into struct {
			Items *[]struct {
				Name string `json:"name"`
			} `json:"items"`
			Count int     `json:"count"`
			Share float64 `json:"share"`
			Open  bool    `json:"open"`
		}
		if got := fmt.Sprint(Plain(json.Unmarshal([]byte(text), &into))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
