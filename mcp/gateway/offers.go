package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/yosida95/uritemplate/v3"

	"github.com/sextant/sextant/mcp/gateway/internal/groups"
	"github.com/sextant/sextant/mcp/gateway/internal/result"
)

// listOffers lists the backends' resources and prompts. The caller holds the lock.
// A malformed one is left out, since a client would reject the whole list.
func (g *Gateway) listOffers(ctx context.Context) error {
	resources, templates, prompts := map[string]entry{}, map[string]entry{}, map[string]entry{}
	for _, server := range g.pool.Names() {
		listing, err := g.pool.Listing(ctx, server)
		if err != nil {
			return err
		}
		for _, raw := range listing.Resources {
			g.offerResource(resources, server, raw)
		}
		for _, raw := range listing.ResourceTemplates {
			g.offerTemplate(templates, server, raw)
		}
		for _, raw := range listing.Prompts {
			g.offerPrompt(prompts, server, raw)
		}
	}
	l := &g.listed
	l.resources = reconcile(l.resources, resources, l.server.RemoveResources)
	l.templates = reconcile(l.templates, templates, l.server.RemoveResourceTemplates)
	l.prompts = reconcile(l.prompts, prompts, l.server.RemovePrompts)
	return nil
}

// A resource keeps its URI, which tools' results refer to, unless an earlier
// backend has the same. Then it stands behind this prefix.
func uriPrefix(taken map[string]entry, server, uri string) string {
	if _, ok := taken[uri]; ok {
		return "sextant:" + url.PathEscape(server) + "/"
	}
	return ""
}

func (g *Gateway) offerResource(wanted map[string]entry, server string, raw json.RawMessage) {
	var r sdk.Resource
	if json.Unmarshal(raw, &r) != nil || r.URI == "" {
		return
	}
	prefix := uriPrefix(wanted, server, r.URI)
	r.URI = prefix + r.URI
	if _, err := url.Parse(r.URI); err == nil {
		wanted[r.URI] = entry{server + string(raw), func() { g.listed.server.AddResource(&r, g.reader(server, prefix)) }}
	}
}

func (g *Gateway) offerTemplate(wanted map[string]entry, server string, raw json.RawMessage) {
	var t sdk.ResourceTemplate
	if json.Unmarshal(raw, &t) != nil || t.URITemplate == "" {
		return
	}
	prefix := uriPrefix(wanted, server, t.URITemplate)
	t.URITemplate = prefix + t.URITemplate
	if _, err := uritemplate.New(t.URITemplate); err == nil {
		wanted[t.URITemplate] = entry{server + string(raw), func() { g.listed.server.AddResourceTemplate(&t, g.reader(server, prefix)) }}
	}
}

func (g *Gateway) reader(server, prefix string) sdk.ResourceHandler {
	return func(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return g.readResource(ctx, req, server, req.Params.URI[len(prefix):])
	}
}

func (g *Gateway) readResource(ctx context.Context, req *sdk.ReadResourceRequest, server, uri string) (*sdk.ReadResourceResult, error) {
	raw, err := g.pool.ReadResource(ctx, server, uri, passing(req.ClientCapabilities(), req.Params.Meta))
	if err != nil {
		return nil, err
	}
	var sent struct{ Contents []sdk.ResourceContents }
	if err := json.Unmarshal(raw, &sent); err != nil {
		return nil, fmt.Errorf("backend %s sent a malformed resource: %w", server, err)
	}
	read := &sdk.ReadResourceResult{Meta: result.Meta(gjson.GetBytes(raw, "_meta")), Contents: []*sdk.ResourceContents{}}
	read.CacheScope = "private"
	for _, c := range sent.Contents {
		c.URI = cmp.Or(c.URI, uri)
		read.Contents = append(read.Contents, &c)
	}
	return read, nil
}

// wholeResource writes an empty text, which the SDK leaves out and clients insist on.
type wholeResource struct{ *sdk.ReadResourceResult }

func keepEmpty(r *sdk.ReadResourceResult, err error) (sdk.Result, error) {
	if err != nil {
		return nil, err
	}
	return wholeResource{r}, nil
}

func (r wholeResource) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(r.ReadResourceResult)
	for i, c := range slices.Backward(r.Contents) {
		if err == nil && c.Text == "" && c.Blob == nil {
			text = slices.Insert(text, gjson.GetBytes(text, "contents."+strconv.Itoa(i)).Index+1, []byte(`"text":"",`)...)
		}
	}
	return text, err
}

func (g *Gateway) offerPrompt(wanted map[string]entry, server string, raw json.RawMessage) {
	var p sdk.Prompt
	if json.Unmarshal(raw, &p) != nil || p.Name == "" {
		return
	}
	name := p.Name
	p.Name = groups.NativeName(server, name)
	get := func(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		raw, err := g.pool.GetPrompt(ctx, server, name, req.Params.Arguments, passing(req.ClientCapabilities(), req.Params.Meta))
		if err != nil {
			return nil, err
		}
		sent := gjson.ParseBytes(raw)
		if !sent.Get("messages").IsArray() {
			return nil, fmt.Errorf("backend %s sent a prompt with no list of messages", server)
		}
		prompt := &sdk.GetPromptResult{Meta: result.Meta(sent.Get("_meta")), Description: sent.Get("description").Str, Messages: []*sdk.PromptMessage{}}
		for _, m := range sent.Get("messages").Array() {
			if !m.Get("content").IsObject() {
				return nil, fmt.Errorf("backend %s sent a prompt in which a message has no content", server)
			}
			prompt.Messages = append(prompt.Messages, &sdk.PromptMessage{Role: sdk.Role(m.Get("role").Str), Content: result.Content(m.Get("content").Raw)})
		}
		return prompt, nil
	}
	wanted[p.Name] = entry{string(raw), func() { g.listed.server.AddPrompt(&p, get) }}
}
