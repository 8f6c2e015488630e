package mcp

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// The SDK hangs up on a line that it cannot decode, so the quick check must pass none.
func FuzzPlainRequest(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}`)
	f.Add(`{"method":"ping","id":"a","jsonrpc":"2.0","jsonrpc":"2.0"}`)
	f.Fuzz(func(t *testing.T, line string) {
		if json.Valid([]byte(line)) && plainRequest([]byte(line)) {
			if _, err := jsonrpc.DecodeMessage([]byte(line)); err != nil {
				t.Error(err)
			}
		}
	})
}
