package paged

import (
	"slices"
	"testing"
)

func TestForkSharesUntilItWrites(t *testing.T) {
	var a Array[int]
	a.Set(1, 10)
	a.Set(3*size, 30)
	b := a.Fork()
	b.Set(1, 11)
	b.Set(2, 0)
	b.Set(9*size, 90)
	got := []int{a.Get(1), a.Get(9 * size), b.Get(1), b.Get(size), b.Get(3 * size)}
	if want := []int{10, 0, 11, 0, 30}; !slices.Equal(got, want) {
		t.Errorf("got values %v, want %v", got, want)
	}
	if got, want := slices.Collect(a.Differences(&b)), []int{1, 9 * size}; !slices.Equal(got, want) {
		t.Errorf("got differences %v, want %v", got, want)
	}
}
