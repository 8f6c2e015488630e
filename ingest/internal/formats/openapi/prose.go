package openapi

import "strconv"

// descriptionsKey is the member of a contract that holds the descriptions of its parameters and fields.
// They are kept apart from the schemas so that a change of wording is never judged as a change of contract.
const descriptionsKey = "x-descriptions"

// proseBytes is the length of description that counts as one more schema towards [maxShapes].
const proseBytes = 100

// prose is a description in a contract that is still being written.
type prose string

// describe gives a parameter or a field the description that the file has for it.
func (r *description) describe(part any, p place) {
	if o, ok := part.(object); ok {
		if text := p.Get("description").Prose(); text != "" {
			o["description"], r.shapes = prose(text), r.shapes+len(text)/proseBytes
		}
	}
}

// withProseApart moves a contract's descriptions under [descriptionsKey]. There they
// are nested as the contract is, with the index of a list's item as its key.
func withProseApart(contract any) any {
	plain, texts := splitProse(contract)
	if o, ok := plain.(object); ok {
		o.set(descriptionsKey, texts)
	}
	return plain
}

// splitProse returns a copy of a value without its descriptions, and those descriptions.
func splitProse(value any) (plain any, texts object) {
	texts = object{}
	split := func(key string, member any) any {
		rest, found := splitProse(member)
		texts.set(key, found)
		return rest
	}
	switch v := value.(type) {
	case object:
		rest := make(object, len(v))
		for key, member := range v {
			if text, ok := member.(prose); ok {
				texts[key] = string(text)
			} else {
				rest[key] = split(key, member)
			}
		}
		return rest, texts
	case []object:
		return splitItems(v, split), texts
	case []any:
		return splitItems(v, split), texts
	}
	return value, nil
}

func splitItems[T any](items []T, split func(key string, item any) any) (rest []any) {
	if items != nil {
		rest = make([]any, len(items))
	}
	for i, item := range items {
		rest[i] = split(strconv.Itoa(i), item)
	}
	return rest
}
