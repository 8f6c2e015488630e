package openlineage

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// Memories are read and written for every event while other writes wait, so
// their JSON is made and taken apart here, without reflection.

// loadMemory reads the texts of a memory and of its values.
func loadMemory(stored, values string) *memory {
	m := &memory{Notes: map[string]entry{}, long: &longValues{stored: values}}
	for name, part := range gjson.Parse(stored).ForEach {
		for key, members := range part.ForEach {
			switch e := loadEntry(members); name.Str {
			case "notes":
				m.Notes[key.Str] = e
			case "inputs":
				m.Inputs = append(m.Inputs, e)
			case "outputs":
				m.Outputs = append(m.Outputs, e)
			}
		}
	}
	return m
}

func loadEntry(members gjson.Result) (e entry) {
	for member, v := range members.ForEach {
		switch member.Str {
		case "t":
			at, _ := strconv.ParseInt(v.Raw, 10, 64) // appendEntry wrote it
			e.At = moment(at)
		case "v":
			e.Ref = v.Str
		case "r":
			e.Run = v.Str
		}
	}
	return e
}

// loadPart reads what a log says of one subject.
func loadPart(text string) *memory {
	var stored, values string
	for key, member := range gjson.Parse(text).ForEach {
		if key.Str == "memory" {
			stored = member.Raw
		} else {
			values = member.Raw
		}
	}
	return loadMemory(stored, values)
}

// parts returns the text of each member of an object, such as a log.
func parts(log string) map[string]string {
	all := map[string]string{}
	for urn, text := range gjson.Parse(log).ForEach {
		all[urn.Str] = text.Raw
	}
	return all
}

// encode returns the text that one of the append functions makes of a memory.
func encode(m *memory, write func([]byte, *memory) []byte) string {
	return string(write(make([]byte, 0, 1024), m))
}

func appendMemory(b []byte, m *memory) []byte {
	b = appendObject(append(b, `{"notes":`...), m.Notes, appendEntry)
	return append(appendList(appendList(b, "inputs", m.Inputs), "outputs", m.Outputs), '}')
}

// appendValues writes the long values that are in use.
func appendValues(b []byte, m *memory) []byte {
	values := map[string]string{}
	for _, ref := range m.longRefs() {
		values[ref] = m.long.get(ref)
	}
	return appendObject(b, values, func(b []byte, text string) []byte { return append(b, text...) })
}

func appendPart(b []byte, m *memory) []byte {
	b = appendMemory(append(b, `{"memory":`...), m)
	return append(appendValues(append(b, `,"values":`...), m), '}')
}

func appendObject[T any](b []byte, members map[string]T, write func([]byte, T) []byte) []byte {
	b = append(b, '{')
	keys := slices.AppendSeq(make([]string, 0, len(members)), maps.Keys(members))
	slices.Sort(keys)
	for i, key := range keys {
		if i > 0 {
			b = append(b, ',')
		}
		b = write(append(gjson.AppendJSONString(b, key), ':'), members[key])
	}
	return append(b, '}')
}

func appendList(b []byte, name string, list []entry) []byte {
	if len(list) == 0 {
		return b
	}
	b = append(gjson.AppendJSONString(append(b, ','), name), ":["...)
	for _, e := range list {
		b = append(appendEntry(b, e), ',')
	}
	return append(b[:len(b)-1], ']')
}

func appendEntry(b []byte, e entry) []byte {
	b = strconv.AppendInt(append(b, `{"t":`...), int64(e.At), 10)
	if e.Ref != "" {
		b = gjson.AppendJSONString(append(b, `,"v":`...), e.Ref)
	}
	if e.Run != "" {
		b = gjson.AppendJSONString(append(b, `,"r":`...), e.Run)
	}
	return append(b, '}')
}
