package ladder

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/md"
)

const (
	ends    = 5 // the items shown from each end
	maxKeys = 60
	// maxNesting is how deep inside objects an array is looked for.
	maxNesting = 6
)

// summariseJSON describes the array that makes up most of a JSON text, and shows
// what surrounds it. It returns "" for other text.
func summariseJSON(text string, room int) string {
	if text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")); !json.Valid([]byte(text)) { // gjson's check has no limit of depth
		return ""
	}
	array, path := gjson.Parse(text), ""
	for depth := 0; depth < maxNesting && array.IsObject(); depth++ {
		var name string
		var largest gjson.Result
		for key, value := range array.ForEach {
			if len(value.Raw) > len(largest.Raw) {
				name, largest = key.Str, value
			}
		}
		array, path = largest, path+"."+name
	}
	if !array.IsArray() || len(array.Raw) < len(text)/3 {
		return ""
	}
	var items, keys []string
	for _, item := range array.ForEach {
		items = append(items, compact(item.Raw))
		for key := range item.ForEach {
			if item.IsObject() && len(keys) <= maxKeys && !slices.Contains(keys, key.Str) {
				keys = append(keys, key.Str)
			}
		}
	}
	if len(items) <= 2*ends {
		return ""
	}
	head := "A JSON array of " + md.Count(len(items), "item")
	if path != "" {
		rest := compact(text[:array.Index] + "[]" + text[array.Index+len(array.Raw):])
		head += " at " + md.Clip(path[1:], 100) + ", in: " + Excerpt(rest, weigh(rest, string(lowerASCII(nil, rest))).at, room/4)
	}
	if len(keys) > 0 {
		head += "\nKeys: " + md.Clip(strings.Join(keys, ", "), room/6)
	}
	return summarise(head, "item", items, room)
}

func compact(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	return gjson.Get(text, "@ugly").Raw
}

// summariseCSV describes a table whose rows all have its header's columns. It
// returns "" for other text.
func summariseCSV(text string, room int) string {
	text = strings.TrimPrefix(text, "\ufeff")
	header, _, _ := strings.Cut(text, "\n")
	separator := slices.MaxFunc([]string{",", "\t", ";"}, func(a, b string) int { return strings.Count(header, a) - strings.Count(header, b) })
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.ReuseRecord = rune(separator[0]), true
	var rows []string
	for start := int64(0); ; start = reader.InputOffset() {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		// A log whose times hold a comma has no header.
		if err != nil || len(fields) < 2 || start == 0 && slices.ContainsFunc(fields, func(f string) bool { return len(f) > 60 || strings.Contains(f, ":") }) {
			return ""
		}
		rows = append(rows, strings.Trim(text[start:reader.InputOffset()], "\r\n"))
	}
	if len(rows) <= 2*ends+1 {
		return ""
	}
	return summarise("A table of "+md.Count(len(rows)-1, "row")+"\nColumns: "+md.Clip(rows[0], room/4), "row", rows[1:], room)
}

// summarise shows the first and last of many items, and those between that tell of trouble.
func summarise(head, noun string, items []string, room int) string {
	var b strings.Builder
	middle := items[ends : len(items)-ends]
	troubles := findTroubles(middle)
	width := max(20, (room-len(head))/(2*ends+min(len(troubles), 2*ends))-overhead)
	list := func(title string, items []string) {
		fmt.Fprintf(&b, "\n%s %d:", title, ends)
		for _, item := range items {
			b.WriteString("\n" + Excerpt(item, weigh(item, string(lowerASCII(nil, item))).at, width))
		}
	}
	b.WriteString(head)
	list("First", items[:ends])
	list("Last", items[len(items)-ends:])
	for i, t := range troubles {
		if i == 0 {
			b.WriteString("\nOthers that mention an error or warning:")
		}
		line := fmt.Sprintf("\n%s %d: %s", noun, ends+t.index+1, Excerpt(middle[t.index], t.at, min(width, lineWidth)))
		if b.Len()+len(line) > room || i >= ends && (t.variant || t.weight == mentioned) {
			fmt.Fprintf(&b, "\n[At least %s more.]", md.Number(len(troubles)-i))
			break
		}
		b.WriteString(line)
	}
	return b.String()
}
