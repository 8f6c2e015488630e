// Package address finds, in the entry that starts an MCP server, the databases
// and APIs that it connects to. An address is built anew from a host and a
// database's name, so a login, a parameter or a web path never gets into one.
package address

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Property is the property of a backend that lists its addresses.
const Property = "addresses"

// Web is the platform of an HTTP or HTTPS address.
const Web = "http"

// Address is a database, or the host of an API.
type Address struct {
	Platform string // as in a table's URN, or [Web]
	Host     string // with its port; empty if it is not known
	Database string
}

func (a Address) String() string {
	return strings.TrimSuffix(a.Platform+"://"+a.Host+"/"+a.Database, "/")
}

var platforms = map[string]string{
	"pg": "postgres", "postgres": "postgres", "postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql",
	"mssql": "sqlserver", "sqlserver": "sqlserver", "redshift": "redshift", "snowflake": "snowflake",
	"clickhouse": "clickhouse", "bigquery": "bigquery", "duckdb": "duckdb", "mongodb": "mongodb",
}

var (
	withDefault = regexp.MustCompile(`\$\{\w+:-([^}]*)\}`)
	anyURL      = regexp.MustCompile(`[a-zA-Z][\w+]*://[^\s"']+`)
	parameters  = regexp.MustCompile(`[?;][\w.-]+=`)
	place       = regexp.MustCompile(`^([^/]*)/([\w.-]+)(/\w+)?$`) // Snowflake's has a schema too
	hostPort    = regexp.MustCompile(`^([\w.-]+|\[[0-9a-f:]+\])(:\d+)?$`)
	// Some services hand out a secret as a host's name.
	randomLabel = regexp.MustCompile(`[a-z0-9]{16,}`)
	setting     = regexp.MustCompile(`^([a-z]+?)_?(?:database|db|db_?name|project|project_id)$`)
	plainName   = regexp.MustCompile(`^[\w.-]+$`)
	keywords    = regexp.MustCompile(`(?:^|\s)dbname=([\w.-]+)(?:\s|$)`) // libpq's other form
)

// Find lists the addresses in a server's URL and arguments, and in its environment.
func Find(args []string, env map[string]string) (found []string) {
	add := func(a Address, ok bool) {
		if ok {
			found = append(found, a.String())
		}
	}
	look := func(name, value string) {
		value = withDefault.ReplaceAllString(value, "$1")
		add(named(name, value))
		for _, text := range anyURL.FindAllString(value, -1) {
			add(Parse(text))
		}
	}
	for _, arg := range args {
		look("", arg)
		if name, value, ok := strings.Cut(arg, "="); ok { // as after docker's -e
			look(name, value)
		}
	}
	for name, value := range env {
		look(name, value)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// named reads the settings that give a database without a URL.
func named(name, value string) (Address, bool) {
	if m := setting.FindStringSubmatch(strings.ToLower(name)); m != nil && platforms[m[1]] != "" && plainName.MatchString(value) {
		return Address{Platform: platforms[m[1]], Database: strings.TrimSuffix(value, ".duckdb")}, true
	}
	if m := keywords.FindStringSubmatch(value); m != nil {
		return Address{Platform: "postgres", Database: m[1]}, true
	}
	file, ok := strings.CutSuffix(path.Base(strings.ReplaceAll(value, `\`, "/")), ".duckdb")
	return Address{Platform: "duckdb", Database: file}, ok && plainName.MatchString(file)
}

// Parse reads a connection URL, or what [Address.String] wrote. It gives up on
// one whose login it cannot tell from the rest.
func Parse(text string) (Address, bool) {
	scheme, rest, _ := strings.Cut(text, "://")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // SQLAlchemy names its driver there
	if scheme == "http" || scheme == "https" {
		u, err := url.Parse(text)
		if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return Address{}, false
		}
		a := Address{Platform: Web, Host: host(strings.TrimSuffix(u.Host, cmp.Or(map[string]string{"https": ":443"}[scheme], ":80")))}
		return a, a.Host != ""
	}
	if at := parameters.FindStringIndex(rest); at != nil {
		rest = rest[:at[0]]
	}
	m := place.FindStringSubmatch(rest[strings.LastIndexByte(rest, '@')+1:])
	if m == nil || platforms[scheme] == "" || scheme == "duckdb" && (m[1] != "" || m[3] != "" || strings.Contains(m[2], ".")) {
		return Address{}, false // the path of a DuckDB file is read as a file's
	}
	return Address{platforms[scheme], host(m[1]), m[2]}, true
}

func host(text string) string {
	text = strings.ToLower(text)
	random := func(label string) bool { return strings.ContainsAny(label, "0123456789") }
	if !hostPort.MatchString(text) || slices.ContainsFunc(randomLabel.FindAllString(text, -1), random) {
		return ""
	}
	return text
}
