package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/redact"
)

// errTooLong is a refusal that shorter or fewer texts would avoid.
var errTooLong = errors.New("refused a text as too long")

// errRefused is a refusal that may be of just one of the texts, such as one for which the model gives NaN.
var errRefused = errors.New("refused a text")

// tooLong matches that refusal, for which the APIs have no common code.
var tooLong = regexp.MustCompile(`(?i)too (large|long)|context (length|size|window)|maximum (input|allowed batch)|less than \d+ tokens`)

// passingError is a failure that is worth trying again.
type passingError struct {
	error
	retryAfter time.Duration
}

func (e *passingError) Unwrap() error { return e.error }

func unreachable(err error) error {
	// A url.Error would repeat the address, which may hold a key.
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &passingError{error: fmt.Errorf("did not answer (%w); start it, or correct its address", err)}
}

func (c *Client) refusal(response *http.Response, body []byte) error {
	code, message := response.StatusCode, c.message(body)
	status := fmt.Sprintf("%d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		// The message is left out, because OpenAI's quotes part of the key.
		return fmt.Errorf("answered %s; check the API key", status)
	case code == http.StatusNotFound && c.config.Ollama:
		return fmt.Errorf("answered %s (%q); run `ollama pull %s`, or correct its address", status, message, c.config.Model)
	case gjson.GetBytes(body, "error.type").Str == "insufficient_quota": // a 429 that no wait mends
		return fmt.Errorf("answered %s (%q); add credit to the account, or raise its limit", status, message)
	case code == http.StatusRequestEntityTooLarge || code != http.StatusTooManyRequests && tooLong.MatchString(message):
		return fmt.Errorf("%w (%q)", errTooLong, message)
	case code == http.StatusBadRequest || code == http.StatusUnprocessableEntity || code >= 500 && strings.Contains(message, "NaN"):
		return fmt.Errorf("%w: it answered %s (%q); check its address and the model name %q", errRefused, status, message, c.config.Model)
	case code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // absent is no wait
		return &passingError{fmt.Errorf("answered %s (%q)", status, message), time.Duration(min(max(seconds, 0), 60)) * time.Second}
	}
	return fmt.Errorf("answered %s (%q); check its address and the model name %q", status, message, c.config.Model)
}

// message returns the start of a server's explanation, without our secrets.
func (c *Client) message(body []byte) string {
	var ollama struct{ Error string }
	var openai struct{ Error struct{ Message string } }
	message := string(body)
	if json.Unmarshal(body, &ollama) == nil && ollama.Error != "" {
		message = ollama.Error
	} else if json.Unmarshal(body, &openai) == nil && openai.Error.Message != "" {
		message = openai.Error.Message
	}
	password, _ := c.endpoint.User.Password()
	message = redact.Known(message, strings.TrimSpace(c.config.APIKey), password, c.endpoint.RawQuery)
	return strings.TrimSpace(strings.ToValidUTF8(message[:min(len(message), 300)], ""))
}
