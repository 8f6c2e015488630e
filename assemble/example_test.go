package assemble_test

import (
	"fmt"

	"github.com/sextant/sextant/assemble"
)

// Count tokens, and pack a page into a budget.
func Example() {
	tokenizer, err := assemble.NewTokenizer("cl100k_base")
	if err != nil {
		panic(err)
	}
	page := &assemble.Page{Head: []string{"# 500 tables"}}
	for i := range 500 {
		page.Add(assemble.Item{Text: fmt.Sprint("- table ", i), Kind: "table"})
	}
	packed := tokenizer.Pack(page, 200)
	fmt.Println(packed.Truncated, tokenizer.Count(packed.Text) <= 200)
	// Output: true true
}
