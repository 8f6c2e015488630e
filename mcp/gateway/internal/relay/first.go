package relay

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// firstPrefix starts the state of a request that carries the replies to [Call.AskFirst].
const firstPrefix = "first-"

// ErrAsked says that the work must end here, having done nothing. The client will repeat the call with its replies.
var ErrAsked = errors.New("the client has been asked")

// AskFirst is for a [Call.Resumable] call that has not yet done anything. It returns the
// replies if the request has them, and otherwise has the questions put, with [ErrAsked].
// Nothing waits meanwhile, so any process can take the repeated call.
func (c *Call) AskFirst(questions sdk.InputRequestMap) (sdk.InputResponseMap, error) {
	params := c.turn.Load().req.Params
	// The state grants nothing that the client could not say anyway. It ties the replies to their call.
	state := fmt.Sprintf("%s%x", firstPrefix, sha256.Sum256(append([]byte(params.Name+"\x00"), params.Arguments...)))
	switch {
	case params.RequestState == state:
		return params.InputResponses, nil
	case params.RequestState != "":
		return nil, errors.New("the replies belong to a call with other arguments; make this call without them")
	case len(questions) == 0:
		return nil, nil
	}
	c.asking = &sdk.CallToolResult{InputRequests: questions, RequestState: state}
	return nil, ErrAsked
}

func resumes(state string) bool { return state != "" && !strings.HasPrefix(state, firstPrefix) }
