package server

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestRecordsAreCountedOutsideStrings(t *testing.T) {
	for body, want := range map[string]error{
		`{"imports":[` + strings.Repeat(`{},`, maxListed) + `{}]}`:                        errTooManyRecords,
		`{"imports":[{"write":{"entities":[` + strings.Repeat(`{},`, maxListed) + `]}}]}`: nil,
		`{"path":"\"` + strings.Repeat(`{}`, 2*maxListed) + `"}`:                          nil,
	} {
		if _, err := io.Copy(io.Discard, &recordCounter{Reader: strings.NewReader(body)}); !errors.Is(err, want) {
			t.Errorf("%.40s gave %v, want %v", body, err, want)
		}
	}
}
