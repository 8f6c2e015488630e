package routes

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// framework is one whose routes are not read. The lines that declare them are a gap.
type framework struct {
	name       string
	extensions string             // with spaces between
	sign       string             // what the head of a file that uses it holds
	line       *lazyregexp.Regexp // what a line that declares a route, or a prefix, matches
}

var unreadFrameworks = []framework{
	{"JAX-RS", ".java .kt", ".ws.rs", lazyregexp.New(`^\s*@(Path|ApplicationPath|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b`)},
	{"Micronaut", ".java .kt", "micronaut.http.annotation", lazyregexp.New(`^\s*@(Controller|Get|Post|Put|Patch|Delete)\b`)},
	{"Spring", ".kt", "web.bind.annotation", lazyregexp.New(`^\s*@(Request|Get|Post|Put|Patch|Delete)Mapping\b`)},
	{"Spring's functional", ".java .kt", "RouterFunction", lazyregexp.New(`\b(GET|POST|PUT|PATCH|DELETE|path)\(\s*"`)},
	{"Ktor", ".kt", "ktor.server.routing", lazyregexp.New(`^\s*(route|get|post|put|patch|delete)\s*(\(\s*"|\{)`)},
	{"NestJS", ".ts .js", "@nestjs/", lazyregexp.New(`^\s*@(Controller|Get|Post|Put|Patch|Delete|All|Head|Options)\(|\.setGlobalPrefix\(`)},
	{"ASP.NET", ".cs", "", lazyregexp.New(`^\s*\[(.*,\s*)?(Route|RoutePrefix|Http(Get|Post|Put|Patch|Delete))\b|\.Map(Get|Post|Put|Patch|Delete|Methods|Group|ControllerRoute)\(`)},
	{"Laravel", ".php", "Route", lazyregexp.New(`^\s*Route::\w+\(|^\s*->prefix\(`)},
	{"Symfony", ".php", `\Route`, lazyregexp.New(`(#\[|@)Route\(`)},
	{"Sinatra or Grape", ".rb", "", lazyregexp.New(`^\s*(get|post|put|patch|delete)[ (]\s*["']/.*(\bdo\b|["')]\s*\{)`)},
	{"Phoenix", ".ex", ":router", lazyregexp.New(`^\s*(scope|get|post|put|patch|delete|resources|live|forward)[ (]\s*"/`)},
	{"Actix, Axum or Rocket", ".rs", "", lazyregexp.New(`^\s*#\[(get|post|put|patch|delete|route)\(\s*"|\.(route|nest)\(\s*("/|$)|web::(scope|resource)\(`)},
}

// frameworksOf lists the unread frameworks that a file may use.
func frameworksOf(name string, head []byte) (found []framework) {
	extension := path.Ext(name)
	for _, fw := range unreadFrameworks {
		if strings.Contains(fw.extensions, extension) && slices.Contains(strings.Fields(fw.extensions), extension) && hasAny(head, fw.sign) {
			found = append(found, fw)
		}
	}
	// Tests and vendored code are told by their folders and names, which are alike in all languages.
	if found == nil || isRailsRoutes(name) || !sourcefile.IsApplication(strings.TrimSuffix(name, extension)+".java") || sourcefile.SaysGenerated(head) {
		return nil
	}
	return found
}

// hasUnreadRoutes reports whether the head of a file declares a route in an unread framework, or may be followed by one.
func hasUnreadRoutes(name string, head []byte, cut bool) bool {
	return slices.ContainsFunc(frameworksOf(name, head), func(fw framework) bool {
		return cut && fw.sign != "" || slices.ContainsFunc(strings.Split(string(head), "\n"), fw.line.MatchString) || cut && path.Ext(name) == ".cs" && hasAny(head, "AspNetCore")
	})
}

func (f *file) noteUnreadRoutes(text []byte) {
	for _, fw := range frameworksOf(f.notes.File, text) {
		for i, line := range strings.Split(string(text), "\n") {
			if fw.line.MatchString(line) {
				f.unreadRoute(fw.name+" routes are not read", i+1)
			}
		}
	}
}

// unreadRoute makes a gap of one declaration. By its name a check knows that the code after it is no part of it.
func (f *file) unreadRoute(reason string, line int) {
	f.x.Gap(graph.Gap{Code: graph.GapStatement, Name: apishape.Routes, Contract: true, Message: reason}, "", line)
}
