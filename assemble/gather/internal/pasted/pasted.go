// Package pasted reads what people paste into a question: stack traces, the errors of
// compilers, databases and dbt, log lines, alerts, paths, URLs and diffs. It knows no graph.
package pasted

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// mostOfAKind bounds each list of [Clues].
const mostOfAKind = 60

// Clues are what a text points at.
type Clues struct {
	// Places are files, the most telling first: in a stack trace, the innermost frame.
	Places []Place
	// Missing are the names that an error says do not exist.
	Missing []string
	// Alerts are the names of alerts.
	Alerts []string
	// Requests are URLs and the paths of HTTP requests.
	Requests []Request
	// Removed are the names that a diff takes out, and does not put back.
	Removed []string
	// Trouble is set if the text has the form of an error or an alert.
	Trouble bool
}

// Place is a file as some other machine may have named it, with slashes.
type Place struct {
	Path string
	Line int // 0 if none is given
	// Frame is set if it is part of a stack trace or of an error.
	Frame bool
}

// Request is an address. Any part may be empty.
type Request struct{ Method, Host, Path string }

const (
	filePath = `((?:[A-Za-z]:)?[\w.@~+$/\\\[\]()-]*[\w\])]\.[A-Za-z][A-Za-z0-9]{0,9})`
	sqlName  = "[\"'`\\[]*" + `([A-Za-z_][\w$]*(?:["'` + "`" + `\]]?\.["'` + "`" + `\[]?[A-Za-z_][\w$]*)*)`
)

var (
	pythonFrame = lazyregexp.New(`File "([^"\n]+)", line (\d+)`)
	javaFrame   = lazyregexp.New(`\bat (?:[\w.@-]+/+)?((?:[a-z_]\w*\.)*)[\w$]+\.[\w$<>]+\((\w+\.\w+):(\d+)\)`)
	anyPlace    = lazyregexp.New(filePath + `(?::line (\d+)|:(\d+)|\((\d+)(?:,\d+)?\)|#L(\d+)|,? (?:on )?line (\d+))?`)
	diffFile    = lazyregexp.New(`^(?:\+\+\+|---) (?:[ab]/)?(\S+)`)
	diffHunk    = lazyregexp.New(`^@@ -\d+(?:,\d+)? \+(\d+)`)
	address     = lazyregexp.New(`\bhttps?://[^\s<>"'` + "`" + `)\]]+`)
	sourceLink  = lazyregexp.New(`/(?:blob|blame|src)/[^/]+/(.+\.\w+)$`)
	request     = lazyregexp.New(`(?:\b(GET|POST|PUT|PATCH|DELETE|HEAD)\s+"?|(?:^|[\s"'=` + "`" + `]))(/[\w{}:<>()\[\]./~%@-]*)`)
	library     = lazyregexp.New(`(?:^|/)(?:site-packages|dist-packages|node_modules|gems|pkg/mod|lib/python[\d.]*|usr/local/go|\.cargo)/|^node:|^<`)
	identifier  = lazyregexp.New(`[A-Za-z_]\w*`)

	alerts = []*lazyregexp.Regexp{
		lazyregexp.New(`(?i)\[(?:firing|resolved|alerting)[^\]]*\]\s*([\w:-]+)`),
		lazyregexp.New(`(?i)\balert(?:name)?"?\s*[=:]\s*"?([A-Za-z][\w:-]*)`),
	}
	missing = []*lazyregexp.Regexp{
		lazyregexp.New(`(?i)\b(?:column|relation|table|field|view|attribute|function)(?: with name)? ` + sqlName + `\S*(?: of relation \S+| in (?:table|model) \S+)? (?:does not exist|not found|was not found|cannot be resolved|doesn't exist)`),
		lazyregexp.New(`(?i)\b(?:unrecognized name|no such (?:column|table)|unknown (?:column|table|field|identifier|expression identifier|argument|tool)|invalid (?:identifier|column name|object name)|missing columns?|` +
			`(?:has|have) no (?:attribute|column named)|not found: table|a (?:node|column) named|undefined (?:method|column)|keyerror|cannot query field|cannot resolve(?: keyword)?):? ` + sqlName),
		lazyregexp.New(`(?i)\bname ` + sqlName + ` not found inside`),
	}
	trouble = lazyregexp.New(`Traceback \(most recent|\b\w*(?:Error|Exception)\b:|\b(?:Database|Compilation|Runtime|Binder|Catalog) Error\b|\b(?:ERROR|FATAL|CRITICAL)\b|\bpanic: |level"?[=:] ?"?error|\berror(?: TS\d+|\[\w+\])?: |\bstatus"?[=:] ?5\d\d\b`)
)

// Read finds the clues in a text.
func Read(text string) Clues {
	var c Clues
	text = c.readDiff(strings.ReplaceAll(text, "\r\n", "\n"))
	text = address.ReplaceAllStringFunc(text, c.readURL)
	c.readPlaces(text)
	for _, m := range request.FindAllStringSubmatch(text, mostOfAKind) {
		path := strings.TrimRight(m[2], ".:)")
		if isFile := anyPlace.MatchString(path); m[1] != "" || len(path) > 1 && !isFile {
			c.Requests = append(c.Requests, Request{Method: m[1], Path: path})
		}
	}
	c.Alerts, c.Missing = captured(text, alerts), captured(text, missing)
	c.Trouble = len(c.Alerts)+len(c.Missing) > 0 || trouble.MatchString(text) || slices.ContainsFunc(c.Places, func(p Place) bool { return p.Frame })
	return c
}

func captured(text string, patterns []*lazyregexp.Regexp) (names []string) {
	unquote := strings.NewReplacer(`"`, "", "'", "", "`", "", "[", "", "]", "")
	for _, p := range patterns {
		for _, m := range p.FindAllStringSubmatch(text, mostOfAKind) {
			if name := strings.TrimRight(unquote.Replace(m[1]), ":"); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// readDiff takes the files and lost names of a unified diff, and returns the text without the diff's headers.
func (c *Clues) readDiff(text string) string {
	var rest strings.Builder
	var file string
	var removed []string
	kept, line, placed := map[string]bool{}, 0, false
	for row := range strings.Lines(text) {
		if m := diffFile.FindStringSubmatch(row); m != nil {
			if m[1] != "/dev/null" {
				file, line, placed = m[1], 0, false
			}
			continue
		}
		if m := diffHunk.FindStringSubmatch(row); m != nil {
			line, _ = strconv.Atoi(m[1])
			continue
		}
		if !strings.HasPrefix(row, "diff --git ") && (file == "" || !strings.HasPrefix(row, "index ")) {
			rest.WriteString(row)
		}
		if file == "" || !strings.ContainsAny(row[:1], "+- ") {
			continue
		}
		if row[0] != ' ' && !placed {
			placed = true
			c.addPlace(Place{Path: file, Line: line})
		}
		for _, name := range identifier.FindAllString(row, -1) {
			switch row[0] {
			case '-':
				removed = append(removed, name)
			case '+':
				kept[name] = true
			}
		}
		if row[0] != '-' && line > 0 {
			line++
		}
	}
	for _, name := range removed {
		if !kept[name] && len(c.Removed) < mostOfAKind {
			c.Removed, kept[name] = append(c.Removed, name), true
		}
	}
	return rest.String()
}

// readURL takes a link to a file as a place, and any other as a request. It returns what may stand for it in the text.
func (c *Clues) readURL(link string) string {
	u, err := url.Parse(strings.TrimRight(link, ".,;:?"))
	if err != nil || len(c.Requests) == mostOfAKind {
		return " "
	}
	if m := sourceLink.FindStringSubmatch(u.Path); m != nil {
		first, _, _ := strings.Cut(strings.TrimPrefix(u.Fragment, "L"), "-")
		line, _ := strconv.Atoi(first)
		c.addPlace(Place{Path: m[1], Line: line})
	} else {
		c.Requests = append(c.Requests, Request{Host: u.Hostname(), Path: u.Path})
	}
	return " "
}

func (c *Clues) readPlaces(text string) {
	// Python prints the innermost frame last, and other languages print it first.
	for _, m := range slices.Backward(pythonFrame.FindAllStringSubmatch(text, -1)) {
		line, _ := strconv.Atoi(m[2])
		c.addPlace(Place{m[1], line, true})
	}
	for row := range strings.Lines(pythonFrame.ReplaceAllString(text, " ")) {
		for _, m := range javaFrame.FindAllStringSubmatch(row, -1) {
			line, _ := strconv.Atoi(m[3])
			c.addPlace(Place{strings.ReplaceAll(m[1], ".", "/") + m[2], line, true})
		}
		row = javaFrame.ReplaceAllString(row, " ")
		trimmed := strings.TrimSpace(row)
		for _, m := range anyPlace.FindAllStringSubmatch(row, mostOfAKind) {
			if strings.Contains(row, m[0]+"(") { // a call, as in main.place(...)
				continue
			}
			line, _ := strconv.Atoi(strings.Join(m[2:], ""))
			inTrace := strings.HasPrefix(trimmed, "at ") || strings.HasPrefix(trimmed, "from ") || strings.Contains(row, m[0]+":in ") || strings.Contains(row, m[0]+" +0x")
			c.addPlace(Place{withoutCall(m[1]), line, line > 0 && inTrace})
		}
	}
}

// withoutCall drops what a path's pattern takes of the text before it, since folders may have brackets: "handler(" or "(".
func withoutCall(path string) string {
	for strings.Count(path, "(") > strings.Count(path, ")") {
		_, path, _ = strings.Cut(path, "(")
	}
	for strings.Count(path, "[") > strings.Count(path, "]") {
		_, path, _ = strings.Cut(path, "[")
	}
	return path
}

func (c *Clues) addPlace(p Place) {
	p.Path = strings.ReplaceAll(p.Path, `\`, "/")
	if !library.MatchString(p.Path) && len(c.Places) < mostOfAKind && !slices.Contains(c.Places, p) {
		c.Places = append(c.Places, p)
	}
}
