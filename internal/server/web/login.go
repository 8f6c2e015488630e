package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/sextant/sextant/internal/server/access"
)

// The cookies hold all that a replica needs to know who is there. Only the
// page's routes read them, and none holds a secret that opens anything else.
const (
	passCookie  = "sextant_pass"
	loginCookie = "sextant_login"
	staysFor    = 7 * 24 * time.Hour
	maxForm     = 16 << 10
)

// Login is a user and password.
type Login struct {
	user   string
	digest [sha256.Size]byte
	key    access.PassKey
}

// ParseLogin reads "user:password".
func ParseLogin(text string) (*Login, error) {
	user, password, _ := strings.Cut(text, ":")
	if user == "" || password == "" {
		return nil, errors.New("must be user:password, with neither empty")
	}
	key, err := access.NewPassKey(user, password)
	return &Login{user, sha256.Sum256([]byte(text)), key}, err
}

func (l *Login) matches(user, password string) bool {
	sent := sha256.Sum256([]byte(user + ":" + password))
	return hmac.Equal(sent[:], l.digest[:])
}

// identify tells who is asking for a view, or answers with the form to log in on.
func (s *site) identify(c *gin.Context) *access.Identity {
	if pass, _ := c.Cookie(loginCookie); s.Login != nil && s.Login.key.Honours(pass) {
		return s.guest
	}
	proof, _ := c.Cookie(passCookie) // none is the empty pass
	check := s.Tokens.Honour
	if scheme, bearer, _ := strings.Cut(c.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		proof, check = strings.TrimSpace(bearer), s.Tokens.Authenticate
	}
	who, status, problem := s.admit(check(c.Request.Context(), proof))
	if who == nil {
		if status == http.StatusUnauthorized {
			problem = "" // nothing has been typed yet
		}
		s.form(c, status, c.Request.URL.RequestURI(), problem)
	}
	return who
}

// admit returns a token's identity if it may see the page, or else why not.
func (s *site) admit(who *access.Identity, err error) (_ *access.Identity, status int, problem string) {
	switch {
	case errors.Is(err, access.ErrUnauthenticated) || who == access.Local && s.Login != nil:
		return nil, http.StatusUnauthorized, "That token is wrong, expired or revoked."
	case err != nil:
		return nil, http.StatusServiceUnavailable, err.Error()
	case !who.Can(access.Read):
		return nil, http.StatusForbidden, "That token lacks the scope read, which the page needs."
	}
	return who, http.StatusOK, ""
}

type loginView struct {
	Next, Problem string
	Password      bool // there is a user and password to ask for
}

func (s *site) form(c *gin.Context, status int, next, problem string) {
	p := newPage(c)
	if p.Title = "Log in"; status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", `Bearer realm="sextant"`)
	}
	s.logged(p.render(status, "login", loginView{next, problem, s.Login != nil}))
}

func (s *site) askLogin(c *gin.Context) { s.form(c, http.StatusOK, "/", "") }

func (s *site) logIn(c *gin.Context) {
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxForm)
	next, token := localPath(c.PostForm("next")), strings.TrimSpace(c.PostForm("token"))
	if s.Login != nil && token == "" {
		// Tokens cannot be guessed, but passwords can.
		if !s.attempts.allow(c.RemoteIP()) {
			s.form(c, http.StatusTooManyRequests, next, "Too many attempts. Wait a minute, and try again.")
			return
		}
		if !s.Login.matches(c.PostForm("user"), c.PostForm("password")) {
			s.form(c, http.StatusUnauthorized, next, "The user or the password is wrong.")
			return
		}
		setCookie(c, loginCookie, s.Login.key.Pass(time.Now().Add(staysFor)), staysFor)
	} else if who, status, problem := s.admit(s.Tokens.Authenticate(c.Request.Context(), token)); who == nil {
		s.form(c, status, next, problem)
		return
	} else if pass, err := s.Tokens.Pass(who, time.Now().Add(staysFor)); err != nil {
		s.form(c, http.StatusInternalServerError, next, err.Error())
		return
	} else {
		setCookie(c, passCookie, pass, staysFor)
		setCookie(c, loginCookie, "", -time.Second) // which would outrank it
	}
	c.Redirect(http.StatusSeeOther, next)
}

func logOut(c *gin.Context) {
	for _, name := range []string{passCookie, loginCookie} {
		setCookie(c, name, "", -time.Second)
	}
	c.Redirect(http.StatusSeeOther, "/login")
}

// setCookie is lax, so that a link from a chat opens logged in. No GET changes anything.
func setCookie(c *gin.Context, name, value string, life time.Duration) {
	http.SetCookie(c.Writer, &http.Cookie{Name: name, Value: url.QueryEscape(value), Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: isSecure(c), SameSite: http.SameSiteLaxMode})
}

func isSecure(c *gin.Context) bool {
	return c.Request.TLS != nil || c.GetHeader("X-Forwarded-Proto") == "https"
}

// localPath returns an address if it is on this server, and else the home page's.
func localPath(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host != "" || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.Contains(address, `\`) {
		return "/"
	}
	return address
}

// attempts limits how fast each address may try passwords.
type attempts struct {
	limiters *lru.Cache[string, *rate.Limiter]
}

func newAttempts() *attempts {
	limiters, _ := lru.New[string, *rate.Limiter](4096) // it fails only for a size under 1
	return &attempts{limiters}
}

func (a *attempts) allow(address string) bool {
	limiter := rate.NewLimiter(rate.Every(6*time.Second), 10)
	if known, ok, _ := a.limiters.PeekOrAdd(address, limiter); ok {
		limiter = known
	}
	return limiter.Allow()
}
