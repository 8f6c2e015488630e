// Package activity describes what the clients of a gateway do: their searches,
// their calls and how those end. The gateway tells of them, and an [Observer]
// learns from them, without either importing the other.
package activity

import "time"

// Observer learns from use. Searched and Called are called one at a time, in
// order, on a goroutine of their own, so that they delay no answer.
type Observer interface {
	Searched(Search)
	Called(Call)
	// Suggest returns lines of Markdown to end a search's answer with, if there
	// is room. The answer waits for it, and it may be called concurrently.
	Suggest(Search) []string
	// Hot returns the most used tools, each as server:tool, which answers make
	// easier to call. It is called as Suggest is.
	Hot() []string
}

// Client is who searched or called.
type Client struct {
	// ID tells clients of one gateway apart, also those of one name.
	ID   string
	Name string // as it gave it, such as "cursor-vscode"
}

// Search is one use of search_capabilities.
type Search struct {
	Client   Client
	Time     time.Time
	Duration time.Duration
	Query    string
	Hits     []string // each server:tool, the best first
	// Calls reports whether the client may call a backend. If nil, it may call any.
	Calls func(server string) bool
}

// Call is one attempt to call a backend's tool.
type Call struct {
	Client       Client
	Time         time.Time
	Duration     time.Duration
	Server, Tool string
	Arguments    []string // their names, in order, and never their values
	Outcome      Outcome
	// Bytes is the size of the content sent to the client, and BytesSaved what shortening took off.
	Bytes, BytesSaved int
}

// Outcome is how a call ended.
type Outcome string

// The outcomes. The first three reached the backend, or may have.
const (
	Succeeded Outcome = "ok"
	ToolError Outcome = "tool_error" // the result has isError
	Failed    Outcome = "failed"     // no result: a timeout, a crash, a backend that is down
	Unknown   Outcome = "unknown_tool"
	Invalid   Outcome = "invalid_arguments"
	Looping   Outcome = "loop"
	Denied    Outcome = "denied" // by the config or the user
)
