package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/backend/internal/wire"
	"github.com/sextant/sextant/internal/workspace/config"
)

const (
	maxTools  = 100_000 // more is an error
	maxOffers = 5_000   // of resources, templates or prompts; later ones are not listed
)

var errTooMany = errors.New("the list is too long")

// lister asks a backend what it offers.
type lister struct {
	link    *link
	entry   *config.Backend
	secrets *secret.Set
	log     *slog.Logger
}

// list returns earlier with the backend's present tools and, if all is set, the rest.
func (l lister) list(ctx context.Context, earlier Listing, all bool) (Listing, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.entry.StartTimeout, fmt.Errorf("%w within %v (start_timeout)", ErrTimeout, l.entry.StartTimeout))
	defer cancel()
	listing, peer := earlier, l.link.peer
	listing.Name = l.secrets.Text(peer.ServerInfo.Name)
	listing.Instructions, listing.Version = l.secrets.Text(peer.Instructions), l.secrets.Text(peer.ServerInfo.Version)
	// Asked even if it declared no tools, which hand-written servers forget to do.
	items, err := l.pages(ctx, "tools/list", "tools", maxTools)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); err != nil && (!ok || peer.Capabilities.Tools != nil && refusal.Code != jsonrpc.CodeMethodNotFound) {
		return Listing{}, fmt.Errorf("listing its tools: %w", err)
	}
	listing.Tools = nil
	for _, item := range items {
		if tool := l.tool(item); tool.Name == "" {
			l.log.Warn("a tool without a name is left out", "backend", l.entry.Name)
		} else if err := l.link.CheckSchema(tool.InputSchema); err != nil {
			l.log.Warn("a tool is left out", "backend", l.entry.Name, "tool", l.secrets.Text(tool.Name), "error", err)
		} else if l.entry.Allows(tool.Name) {
			listing.Tools = append(listing.Tools, tool)
		}
	}
	listing.Tools = sortTools(listing.Tools)
	if all {
		l.offers(ctx, &listing.Resources, peer.Capabilities.Resources, "resources/list", "resources")
		l.offers(ctx, &listing.ResourceTemplates, peer.Capabilities.Resources, "resources/templates/list", "resourceTemplates")
		l.offers(ctx, &listing.Prompts, peer.Capabilities.Prompts, "prompts/list", "prompts")
	}
	return listing, nil
}

// tool reads leniently, so that one odd tool does not hide the others.
func (l lister) tool(item json.RawMessage) Tool {
	fields := gjson.ParseBytes(l.secrets.JSON(item)).Map()
	return newTool(gjson.GetBytes(item, "name").Str, fields["title"].Str, fields["description"].Str,
		fields["inputSchema"], fields["outputSchema"], fields["annotations"], fields["execution"], fields["_meta"])
}

// Saved returns the listing of a backend that once answered tools/list with these items.
func Saved(b *config.Backend, items []json.RawMessage) (listing Listing) {
	l := lister{secrets: secret.Of(b)}
	for _, item := range items {
		listing.Tools = append(listing.Tools, l.tool(item))
	}
	listing.Tools = sortTools(listing.Tools)
	return listing.allowed(b)
}

func newTool(name, title, description string, input, output, annotations, execution, meta gjson.Result) Tool {
	object := func(value gjson.Result) json.RawMessage {
		if !value.IsObject() || value.Raw == "{}" {
			return nil
		}
		return json.RawMessage(value.Raw)
	}
	t := Tool{Name: name, Title: title, Description: description, InputSchema: object(input), OutputSchema: object(output), Annotations: object(annotations), Meta: object(meta)}
	if execution.Get("taskSupport").Str == "required" { // any other value changes nothing for us
		t.Execution = object(execution)
	}
	if t.InputSchema == nil {
		t.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	return t
}

// offers lists resources or prompts. Trouble with them does not cost a backend its tools.
func (l lister) offers(ctx context.Context, into *[]json.RawMessage, capability json.RawMessage, method, key string) {
	if capability == nil {
		*into = nil
		return
	}
	ctx, cancel := context.WithTimeout(ctx, l.entry.CallTimeout)
	defer cancel()
	items, err := l.pages(ctx, method, key, maxOffers)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); err != nil && (!ok || refusal.Code != jsonrpc.CodeMethodNotFound) {
		if l.link.ctx.Err() == nil {
			l.log.Warn("listing a backend's "+key, "backend", l.entry.Name, "error", l.secrets.Message(err.Error()))
		}
		if !errors.Is(err, errTooMany) {
			return
		}
	}
	for i, item := range items {
		items[i] = l.secrets.JSON(item)
	}
	*into = items
}

// pages returns a whole list, each item compact.
func (l lister) pages(ctx context.Context, method, key string, limit int) ([]json.RawMessage, error) {
	var items []json.RawMessage
	params, seen, size := map[string]any{}, map[string]bool{}, 0
	for {
		result, err := l.link.Call(ctx, wire.Request{Method: method, Params: params})
		// An empty cursor is a cursor, but some servers end their list with one. They refuse it, or start again.
		mayBeOver := seen[`""`]
		if _, refused := errors.AsType[*jsonrpc.Error](err); refused && mayBeOver {
			return items, nil
		} else if err != nil {
			return nil, err
		}
		var page bytes.Buffer
		if err := json.Compact(&page, result); err != nil {
			return nil, err
		}
		fields := gjson.Parse(strings.ToValidUTF8(page.String(), "\ufffd")).Map()
		if list := fields[key]; !list.IsArray() && list.Raw != "null" {
			return nil, fmt.Errorf("its answer to %s has no list of %s", method, key)
		}
		if mayBeOver && len(items) > 0 && fields[key].Get("0").Raw == string(items[0]) {
			return items, nil
		}
		for _, item := range fields[key].Array() {
			if size += len(item.Raw); len(items) == limit || size > wire.MaxMessage {
				return items, fmt.Errorf("%w: the limits are %d %s and %d MB", errTooMany, limit, key, wire.MaxMessage>>20)
			}
			items = append(items, json.RawMessage(item.Raw))
		}
		cursor := fields["nextCursor"]
		if cursor.Type == gjson.Null || cursor.Raw == `""` && mayBeOver {
			return items, nil
		}
		if seen[cursor.Raw] {
			return nil, fmt.Errorf("its pages of %s go round in a circle", key)
		}
		seen[cursor.Raw], params = true, map[string]any{"cursor": json.RawMessage(cursor.Raw)}
	}
}
