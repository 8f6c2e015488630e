package hnsw

import (
	"bytes"
	"testing"
)

func TestChurn(t *testing.T) {
	r := seeded(1)
	all := clustered(r, 12100, 48)
	m := model(all[:8000])
	x := m.index(t, Options{})
	for i, key := range r.Perm(8000)[:4000] {
		m[key] = all[8000+i]
		put(t, x, key, m[key])
	}
	var b bytes.Buffer
	if _, err := x.WriteTo(&b); err != nil {
		t.Fatal(err)
	}
	x, err := Read(&b, Options{})
	if err != nil {
		t.Fatal(err)
	}
	sum := 0.0
	for _, q := range all[12000:] {
		sum += m.recall(q, m.search(q, 10, nil), x.Search(q, 10, nil))
	}
	if t.Log(sum, x.last, x.alive); sum < 97 {
		t.Errorf("recall is %.1f%%", sum)
	}
}
