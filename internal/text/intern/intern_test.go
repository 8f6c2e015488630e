package intern

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATableAgreesWithAMap(t *testing.T) {
	random, table, model := rand.New(rand.NewPCG(1, 1)), New(), map[string]int32{}
	for range 200 {
		texts := make([]string, random.IntN(3*group))
		for i := range texts {
			texts[i] = strings.TrimLeft(fmt.Sprint(random.IntN(20_000)), "1") // sometimes empty
		}
		one := fmt.Sprint(random.IntN(40_000))
		if got := table.Find(one); got != model[one] {
			t.Fatalf("found %q as %d, want %d", one, got, model[one])
		}
		numbers := append(table.AddAll(len(texts), func(i int) string { return texts[i] }, strings.Clone), table.Add(one))
		for i, text := range append(texts, one) {
			if model[text] == 0 {
				model[text] = int32(len(model) + 1)
			}
			if numbers[i] != model[text] || table.Text(numbers[i]) != text {
				t.Fatalf("%q is number %d, want %d", text, numbers[i], model[text])
			}
		}
	}
}
