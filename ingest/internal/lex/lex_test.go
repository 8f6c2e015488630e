package lex

import (
	"fmt"
	goscanner "go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var languages = []*Language{Python, TypeScript, JavaScript, Go, Java, Ruby}

// shown writes tokens with spaces between, strings as «text‹hole›», and regular expressions as ~.
func shown(s Span) string {
	var words []string
	for i := range s.Len() {
		switch s.At(i).Kind {
		case String, Words:
			text := ""
			for _, p := range s.Parts(i) {
				if p.Hole {
					p.Text = "‹" + p.Text + "›"
				}
				text += p.Text
			}
			words = append(words, "«"+text+"»")
		case Regexp:
			words = append(words, "~")
		default:
			words = append(words, s.Text(i))
		}
	}
	return strings.Join(words, " ")
}

var samples = []struct {
	language   *Language
	text, want string
}{
	{Python, "a >>= 1.5e-3 # it's\nb", "a >> = 1.5e-3 b"},
	{Python, `r"\d\"" b'\x41\q' "\u00e9\N"`, `«\d\"» «A\q» «é\N»`},
	{Python, `f"{{a}} {d["k"]:#x} {f'{x}'}" if"x"`, `«{a} ‹d["k"]:#x› ‹f'{x}'›» if «x»`},
	{Python, "'''a\n'b'\\\nc'''", "«a\n'b'c»"},
	{TypeScript, "x = `a${b + `c${d}`}e` / 2 / y", "x = «a‹b + `c${d}`›e» / 2 / y"},
	{TypeScript, `s.replace(/['"/]\//g, '\ud83d\ude00\u{41}') /* ' */`, "s . replace ( ~ , «😀A» )"},
	{TypeScript, "<T>x; a! / b / c; return /)/", "< T > x ; a ! / b / c ; return ~"},
	{JavaScript, "f(<a href='\\' b={c}>Don't :) http://x {g(<br/>)}</a>)", "f ( < a href = «\\» b = { c } > { g ( < br /> ) } > )"},
	{JavaScript, "f = <T,>(x: T) => 'a'; g = <T>(x) => 1 < 2", "f = < T , > ( x : T ) => «a» ; g = < T > ( x ) => 1 < 2"},
	{Go, "a := `\\n\n` + \"\\t\" // '\n'\\''", "a := «\\n\n» + «\t» «'»"},
	{Java, "@A(b = \"\"\"\n    x\n      y\"\"\") char c = '\"';", "@ A ( b = «x\n  y» ) char c = «\"» ;"},
	{Ruby, "f(<<~A, <<-'B').x\n  a #{b}\n   c\n  A\n#{d}\nB\ne", "f ( «a ‹b›\n c\n» , «#{d}\n» ) . x e"},
	{Ruby, "a /\n b", "a / b"},
	{Ruby, "t.a? :b, c: %w[d [e]], 'f\\n' => %(#{g})", "t . a? :b , c : «d [e]» , «f\\n» => «‹g›»"},
	{Ruby, "a = b / c % d << e\nsplit /'/\nx ? $' : ?\"\n=begin\n'\n=end\nA::B\n__END__\n'", "a = b / c % d << e split ~ x ? $' : ?\" A :: B"},
}

func TestTokens(t *testing.T) {
	for _, c := range samples {
		for _, ending := range []string{"\n", "\r\n"} {
			s, err := Scan(c.language, "\uFEFF"+strings.ReplaceAll(c.text, "\n", ending))
			if got := shown(s); got != c.want || err != nil {
				t.Errorf("%s %q:\n got %s (%v)\nwant %s", c.language.Name, c.text, got, err, c.want)
			}
		}
	}
}

func TestFaultsHaveLines(t *testing.T) {
	for _, c := range []struct {
		language   *Language
		text, want string
	}{
		{Python, "a\nb = 'c\nd", "line 2: a string is not closed"},
		{Python, "a\rf(b,\r[c)", `line 3: "[" is not closed`},
		{Go, "a\n}", `line 2: "}" closes nothing`},
		{Java, "\n/* a", "line 2: a comment is not closed"},
		{Ruby, "\na(<<~B)\nc", "line 2: the heredoc B is not closed"},
		{Go, strings.Repeat("(", 1e6), "line 1: brackets are nested more than 200 deep, which is the limit"},
		{TypeScript, strings.Repeat("`${", 1e6), "line 1: code is nested more than 200 deep, which is the limit"},
	} {
		if _, err := Scan(c.language, c.text); err == nil || err.Error() != c.want {
			t.Errorf("%.20q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestAgreesWithGoScanner(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var want, got []string
		var reference goscanner.Scanner
		file := token.NewFileSet().AddFile(name, -1, len(text))
		reference.Init(file, text, nil, 0)
		for at, kind, value := reference.Scan(); kind != token.EOF; at, kind, value = reference.Scan() {
			if kind == token.STRING || kind == token.CHAR {
				value, _ = strconv.Unquote(value)
			} else if kind != token.IDENT && !kind.IsKeyword() {
				continue
			}
			want = append(want, fmt.Sprint(file.Line(at), " ", value))
		}
		s, _ := Scan(Go, string(text))
		for i := range s.Len() {
			if value, ok := s.Slice(i, i+1).Literal(); ok {
				got = append(got, fmt.Sprint(s.At(i).Line, " ", value))
			} else if s.At(i).Kind == Name {
				got = append(got, fmt.Sprint(s.At(i).Line, " ", s.Text(i)))
			}
		}
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: its %d names and strings differ from go/scanner's %d", name, len(got), len(want))
		}
	}
}

func outline(statements []Statement) (text string) {
	for _, st := range statements {
		for _, d := range st.Decorators {
			text += "@" + d.Source() + " "
		}
		if text += shown(st.Span); st.Body != nil {
			text += " {" + outline(st.Body) + "}"
		}
		text += ";"
	}
	return text
}

func TestStatements(t *testing.T) {
	for _, c := range []struct {
		language   *Language
		text, want string
	}{
		{Python, "@a.b(1)\ndef f(x: int,\n y) -> T:\n\tif x: a; b\n\n# c\n\tz: int = \\\n1\ng", "@a.b(1) def f ( x : int , y ) -> T {if x {a;b;};z : int = 1;};g;"},
		{Ruby, "table :a,\n  b: 1 do |t|\n  t.c\n    .d\nend", "table :a , b : 1 do | t | {t . c . d;};end;"},
		{TypeScript, "a =\n  b; c({\n}\n)\nd", "a = b;c ( { } );d;"},
	} {
		s, _ := Scan(c.language, c.text)
		if got := outline(s.Statements()); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestCallsAndLiterals(t *testing.T) {
	s, _ := Scan(Python, "x = db.Column('a' \"b\" + 'c', f(1).g(),\n  tags=['d', e, 'f'], meta={'k': 'v', n: 1})")
	var names []string
	for c := range s.Calls() {
		names = append(names, c.Name)
	}
	c, _ := s.From(2).Call()
	first, _ := c.Args.Get("name", 0).Literal()
	member, _ := c.Args.Get("meta", -1).Members().Get("k", -1).Literal()
	got := fmt.Sprintln(names, c.Last(), first, c.Args.Get("tags", 0).Literals(), member, c.Args.Get("meta", -1).Line(), c.Args.Get("none", 2).Len())
	if want := "[db.Column f g] Column abc [d f] v 2 0\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	s, _ = Scan(Ruby, `"a", null: false, :on => %i[b c]`)
	if got := fmt.Sprint(s.Args().Get("null", -1).Source(), s.Args().Get("on", -1).Literals()); got != "false[b c]" {
		t.Errorf("Ruby's arguments: %s", got)
	}
	s, _ = Scan(Java, `@Id @Column(name = "a") long b`)
	if d, rest := s.Decorators(); len(d) != 2 || d[1].Args.Get("name", 0).Source() != `"a"` || rest.Source() != "long b" {
		t.Errorf("annotations: %v, then %q", d, rest.Source())
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range samples {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range languages {
			s, _ := Scan(l, text)
			var last Token
			for i := range s.Len() {
				at := s.At(i)
				if at.Start < last.End || at.End <= at.Start || at.Line < last.Line || s.Next(i) <= i {
					t.Fatalf("%s: token %d is %+v after %+v", l.Name, i, at, last)
				}
				for _, p := range s.Parts(i) {
					if p.Hole {
						p.Code()
					}
				}
				last = at
			}
			for c := range s.Calls() {
				c.Args.Get("", 0).Members()
			}
			s.Literals()
			s.Statements()
		}
	})
}

func BenchmarkScan(b *testing.B) {
	text := strings.Repeat("@app.get(\"/items/{id}\")\ndef read_item(id: int, session=Depends(db)):\n    # Look it up.\n    return session.get(Item, f\"item-{id}\")\n\n", 5000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Scan(Python, text); err != nil {
			b.Fatal(err)
		}
	}
}
