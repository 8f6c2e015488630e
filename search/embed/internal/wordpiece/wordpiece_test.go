package wordpiece

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed/internal/reference"
)

const small = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nun\n##able\n##a\ncafe\n!\n表\n"

func TestEncode(t *testing.T) {
	tokenizer, err := New(small)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]int32{
		"":                {2, 3},
		"UNable":          {2, 5, 6, 3},
		"Café!表":          {2, 8, 9, 10, 3},
		"unabl cafe":      {2, 1, 8, 3},
		"ca\xfffe[MASK]":  {2, 8, 4, 3},
		"! ! ! unable un": {2, 9, 9, 9, 5, 3},
	} {
		if got := tokenizer.Encode(text, 6); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	if _, err := New("a\nb\n"); err == nil {
		t.Error("accepted a vocabulary without special tokens")
	}
}

func FuzzEncode(f *testing.F) {
	tokenizer, err := New(small)
	if err != nil {
		f.Fatal(err)
	}
	for _, text := range reference.Texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		short, long := tokenizer.Encode(text, 8), tokenizer.Encode(text, 1<<20)
		n := min(len(long), 8) - 1
		if !slices.Equal(short, append(long[:n:n], 3)) {
			t.Errorf("%v is not the start of %v", short, long)
		}
	})
}

func TestTokensEqualTheReference(t *testing.T) {
	vocabulary, err := os.ReadFile(filepath.Join(testkit.Model(t), "vocab.txt"))
	if err != nil {
		t.Fatal(err)
	}
	tokenizer, err := New(string(vocabulary))
	if err != nil {
		t.Fatal(err)
	}
	texts := slices.Clone(reference.Texts)
	// Every character of the planes in use, and a sample of the rest, inside a word.
	for r := rune(0); r <= unicode.MaxRune; r++ {
		if utf8.ValidRune(r) && (r < 0x32400 || r >= 0xE0000 && r < 0xE0200 || r%97 == 0) {
			texts = append(texts, "a"+string(r)+"b")
		}
	}
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Fields(string(vocabulary))
	for range 2000 {
		var text strings.Builder
		for range random.IntN(30) {
			piece := strings.TrimPrefix(pieces[random.IntN(len(pieces)>>random.IntN(5))], "##")
			text.WriteString([]string{piece, piece + " ", strings.ToUpper(piece), piece + "\u0301_"}[random.IntN(4)])
		}
		texts = append(texts, text.String())
	}
	wrong := 0
	for i, want := range reference.Start(t).Tokens(texts) {
		if got := tokenizer.Encode(texts[i], 256); !slices.Equal(got, want) {
			t.Errorf("%+q: got %v, want %v", texts[i], got, want)
			if wrong++; wrong == 20 {
				t.FailNow()
			}
		}
	}
}
