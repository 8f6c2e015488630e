package sqlschema

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const (
	// plainSize is how much of a file is left to the full SQL lexer, INSERTs and
	// all. What follows it was written by a program, in a form that is simple to skip.
	plainSize = 4 << 20
	// maxScript bounds a file without its rows.
	maxScript = 256 << 20
)

var (
	copyRows   = lazyregexp.New(`(?i)^copy\s.*\sfrom\s+stdin\b[^;]*;\s*$`)
	insertRows = lazyregexp.New(`(?i)^(insert|replace)\s[^'$;]*?\bvalues\b`)
)

// gap says that by a line of the text that was kept, so many had been left out.
type gap struct{ line, skipped int }

// line returns where a line of the script's text is in its file.
func (s script) line(n int) int {
	i, _ := slices.BinarySearchFunc(s.gaps, n+1, func(g gap, line int) int { return g.line - line })
	if i == 0 {
		return n
	}
	return n + s.gaps[i-1].skipped
}

// filter copies a script without its data.
type filter struct {
	src           *bufio.Reader
	kept          []byte
	gaps          []gap
	line, skipped int  // the current line of kept, and the lines left out
	backslashes   bool // they escape a quote
}

// withoutRows returns a script without the rows of COPY and INSERT, in memory
// that does not grow with them.
func withoutRows(src io.Reader) (string, []gap, error) {
	f := filter{src: bufio.NewReaderSize(src, 64<<10), line: 1}
	head, err := f.src.Peek(32 << 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", nil, err
	}
	if bytes.HasPrefix(head, archive) {
		return "", nil, reader.Unusable("it is a pg_dump archive; `pg_restore --schema-only -f schema.sql FILE` makes SQL of it")
	}
	f.backslashes = slices.Contains([]sqlparse.Dialect{sqlparse.MySQL, sqlparse.Snowflake, sqlparse.BigQuery, sqlparse.Databricks, sqlparse.ClickHouse}, sqlparse.Guess(string(head)))
	for err = nil; err == nil; {
		if len(f.kept) > maxScript {
			return "", nil, reader.Errorf(f.line+f.skipped, "over %d MB of it is not rows of data; dump the schema alone", maxScript>>20)
		}
		err = f.nextLine()
	}
	if !errors.Is(err, io.EOF) {
		return "", nil, err
	}
	return string(f.kept), f.gaps, nil
}

func (f *filter) nextLine() error {
	start := len(f.kept)
	if start > plainSize {
		if n := f.insertHeader(); n > 0 {
			return f.skipInsert(n)
		}
	}
	if err := f.keepLine(); err != nil {
		return err
	}
	if line := f.kept[start:]; line[0]|0x20 == 'c' && copyRows.Match(line) {
		return f.skipCopy()
	}
	return nil
}

func (f *filter) keepLine() error {
	for {
		part, err := f.src.ReadSlice('\n')
		if f.kept = append(f.kept, part...); !errors.Is(err, bufio.ErrBufferFull) {
			f.line++
			return err
		} else if len(f.kept) > maxScript {
			return nil
		}
	}
}

// skip notes a line that is left out before the current one.
func (f *filter) skip() {
	f.skipped++
	if last := len(f.gaps) - 1; last >= 0 && f.gaps[last].line == f.line {
		f.gaps[last].skipped = f.skipped
	} else {
		f.gaps = append(f.gaps, gap{f.line, f.skipped})
	}
}

func (f *filter) skipCopy() error {
	first := f.line + f.skipped - 1
	for whole := true; ; {
		part, err := f.src.ReadSlice('\n')
		switch {
		case whole && string(bytes.TrimRight(part, "\r\n")) == `\.`:
			f.kept = append(f.kept, part...)
			f.line++
			return err
		case err == nil:
			f.skip()
		case !errors.Is(err, bufio.ErrBufferFull):
			return cutShort(first, err)
		}
		whole = err == nil
	}
}

// insertHeader returns the length of an INSERT … VALUES that comes next, or 0.
func (f *filter) insertHeader() int {
	ahead, _ := f.src.Peek(8 << 10) // the next read gets the error
	ahead, _, _ = bytes.Cut(ahead, []byte("\n"))
	if len(ahead) == 0 || ahead[0]|0x20 != 'i' && ahead[0]|0x20 != 'r' {
		return 0
	}
	// The pattern is slow, and the programs that write dumps use capitals.
	if i := bytes.Index(ahead, []byte(" VALUES")); i > 0 && bytes.HasPrefix(ahead, []byte("INSERT ")) && !bytes.ContainsAny(ahead[:i], "'$;") {
		return i + len(" VALUES")
	}
	return len(insertRows.Find(ahead))
}

// skipInsert leaves the first word of a statement and what follows its rows,
// unless the line before is just the same.
func (f *filter) skipInsert(header int) error {
	first := f.line + f.skipped
	_, _ = f.src.Discard(header) // it has been peeked at
	if err := f.skipTuples(); err != nil {
		return cutShort(first, err)
	}
	start := len(f.kept)
	f.kept = append(f.kept, "INSERT "...)
	err := f.keepLine()
	if err == nil && bytes.HasSuffix(f.kept[:start], f.kept[start-1:]) {
		f.kept, f.line = f.kept[:start], f.line-1
		f.skip()
	}
	return err
}

func (f *filter) skipTuples() error {
	var (
		depth             int
		quoted, escaped   bool
		wanted, backslash = true, false // another tuple must come; this string has escapes
		previous          byte
	)
	for {
		c, err := f.src.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && depth == 0 && !wanted:
			return nil
		case err != nil:
			return err
		case escaped:
			escaped = false
		case quoted:
			quoted, escaped = c != '\'', backslash && c == '\\'
		case c == '\'':
			quoted, backslash = true, f.backslashes || previous == 'E' || backslash && previous == '\''
		case c == '(':
			depth, wanted = depth+1, false
		case depth > 0 && c == ')':
			depth--
		case depth > 0, c == ' ', wanted && (c == '\n' || c == '\r' || c == '\t'):
		case c == ',':
			wanted = true
		default:
			return f.src.UnreadByte()
		}
		if previous = c; c == '\n' {
			f.skip()
		}
	}
}

func cutShort(line int, err error) error {
	if errors.Is(err, io.EOF) {
		return reader.Errorf(line, "the file ends in the middle of this statement's rows; is it cut short?")
	}
	return err
}
