package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

func TestTokensOpenThePageOnEveryReplica(t *testing.T) {
	t.Parallel()
	s := open(t)
	hostile(t, s)
	token := func(name string, scope access.Scope) url.Values {
		who := access.Identity{Name: name, Scopes: []access.Scope{scope}, Namespaces: []string{access.DefaultNamespace}}
		return url.Values{"token": {must(access.Create(t.Context(), s.Catalog.Store(), &access.Token{Identity: who}))}, "next": {"/tools"}}
	}
	reader, writer := token("reader", access.Read), token("writer", access.Write)
	replica := func() string {
		return serve(t, s, Options{Tokens: access.NewAuthenticator(access.Options{Store: s.Catalog.Store()})})
	}
	v, one, other := visit(t), replica(), replica()

	v.want(one+"/tools?text=a", nil, 401, `name="token"`, `value="/tools?text=a"`)
	v.want(one+"/login", url.Values{"token": {"wrong"}}, 401, "That token is wrong")
	v.want(one+"/login", writer, 403, "lacks the scope read")
	if page := v.want(one+"/login", reader, 200, "Logged in as reader", "may not call").body; strings.Contains(page, "SEXTANT_TEST_UNSET") {
		t.Error("a token that calls no backend is shown one's state")
	}
	v.want(other+"/", nil, 200)
	v.want(other+"/v1/status", nil, 401)
	v.want(other+"/mcp", url.Values{}, 401)
	v.want(other+"/logout", url.Values{}, 200)
	v.want(one+"/", nil, 401)

	v.want(one+"/login", reader, 200)
	must(0, access.Revoke(t.Context(), s.Catalog.Store(), "reader"))
	v.want(other+"/", nil, 401)
}

func TestACopiedCookieIsNoToken(t *testing.T) {
	t.Parallel()
	s := open(t)
	who := access.Identity{Name: "all", Scopes: access.Scopes, Namespaces: []string{"*"}}
	named := must(access.Create(t.Context(), s.Catalog.Store(), &access.Token{Identity: who}))
	replica := func(token string) string {
		return serve(t, s, Options{Tokens: access.NewAuthenticator(access.Options{Token: token, Store: s.Catalog.Store()})})
	}
	one, other, changed := replica("open sesame"), replica("open sesame"), replica("")
	for token, afterChange := range map[string]int{named: 200, "open sesame": 401} {
		v := visit(t)
		v.want(one+"/login", url.Values{"token": {token}}, 200)
		v.want(other+"/", nil, 200)
		v.want(changed+"/", nil, afterChange)
		cookie := v.Jar.Cookies(must(url.Parse(one)))[0]
		pass := must(url.QueryUnescape(cookie.Value))
		if strings.Contains(pass, token) {
			t.Errorf("the cookie %s holds the token", pass)
		}
		for _, path := range []string{"/", "/v1/status", "/mcp"} {
			if got := statusOf(t, one+path, pass); got != 401 {
				t.Errorf("as a bearer token, the cookie gets %d from %s", got, path)
			}
		}
		for _, forged := range []string{token, strings.Replace(pass, ".", ".9", 1), pass + "x"} {
			v.Jar.SetCookies(must(url.Parse(one)), []*http.Cookie{{Name: cookie.Name, Value: url.QueryEscape(forged)}})
			v.want(one+"/", nil, 401)
		}
	}
}

func statusOf(t *testing.T, address, token string) int {
	t.Helper()
	r := must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestLoginOpensOnlyThePage(t *testing.T) {
	t.Parallel()
	s, login := open(t), must(ParseLogin("analyst:pass:word"))
	o := Options{Tokens: access.NewAuthenticator(access.Options{Token: "nobody knows"}), Login: login}
	v, base, right := visit(t), serve(t, s, o), url.Values{"user": {"analyst"}, "password": {"pass:word"}}
	v.want(base+"/", nil, 401, `name="password"`)
	v.want(base+"/login", right, 200, "Your graph is empty")
	v.want(base+"/mcp", url.Values{}, 401)
	v.want(base+"/v1/status", nil, 401)
	o.Login = must(ParseLogin("analyst:pass:word"))
	v.want(serve(t, s, o)+"/", nil, 200)
	o.Login = must(ParseLogin("analyst:changed"))
	v.want(serve(t, s, o)+"/", nil, 401)

	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, next := range []string{"//example.com", `/\example.com`, "https://example.com", "/\t/example.com"} {
		right.Set("next", next)
		r := v.want(base+"/login", right, 303)
		if cookie := r.header.Get("Set-Cookie"); r.header.Get("Location") != "/" || !strings.Contains(cookie, "HttpOnly; SameSite=Lax") || strings.Contains(cookie, "word") {
			t.Errorf("next=%q gives %v", next, r.header)
		}
	}
	past := login.key.Pass(time.Now().Add(-time.Second))
	if login.key.Honours(past) || login.key.Honours("9"+past) {
		t.Error("a pass is honoured after its time, or with its time changed")
	}

	for tries := 0; ; tries++ {
		response, err := http.PostForm(base+"/login", url.Values{"user": {"analyst"}, "password": {"guess"}})
		if err != nil || response.Body.Close() != nil || tries > 30 {
			t.Fatalf("%d wrong passwords were not slowed down: %v", tries, err)
		}
		if response.StatusCode == http.StatusTooManyRequests {
			break
		}
	}
}

func TestLinksStayInTheNamespace(t *testing.T) {
	t.Parallel()
	s := open(t)
	spaces := namespace.NewSet(s, namespace.Options{Log: quiet})
	team := must(spaces.Enter(t.Context(), "team", access.Local, true))
	must(team.Catalog.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Origin: "o", Records: graph.Records{Entities: []graph.Entity{{URN: "table:theirs"}}}}}))
	must(0, spaces.Close())

	v, base := visit(t), serve(t, s, Options{})
	v.want(base+"/entity/table:theirs", nil, 404)
	page := v.want(base+"/entity/table:theirs?namespace=team&tab=lineage", nil, 200, `href="/search?namespace=team"`, `name="namespace" value="team"`).body
	if strings.Contains(page, "namespace=team&amp;namespace") {
		t.Error("a link names the namespace twice")
	}
	v.want(base+"/entity/table:theirs", nil, 404) // as in another tab
	v.want(base+"/?namespace=taem", nil, 404, "no namespace taem", "<title>")
}
