package words

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func TestLines(t *testing.T) {
	text := []byte("order_id\norderId, OrderID\nORDER_ID order_id\nmy_order_id\norder_ids\n_id\ncore__orders\ncoreOrders\norder-events\norder events\nGröße\n")
	for name, want := range map[string][]int{
		"order_id": {1, 2, 3}, "orderId": {1, 2, 3}, "id": nil, "_id": {6}, "core__orders": {7}, "core_orders": {8},
		"order-events": {9}, "GRÖßE": {11}, "": nil, "--": nil,
	} {
		if got := Lines(text, name); !slices.Equal(got, want) {
			t.Errorf("%q is on lines %v, want %v", name, got, want)
		}
	}
}

func TestReadText(t *testing.T) {
	files := fstest.MapFS{
		"utf16.sql": {Data: []byte("\xff\xfeh\x00i\x00")}, "logo.png": {Data: []byte("PNG\x00")}, "link": {Data: []byte(".env"), Mode: fs.ModeSymlink},
		".env": {}, "app/.env.local": {}, "prod.env": {}, "certs/tls.KEY": {}, "id_rsa": {},
	}
	for name := range files {
		text, err := ReadText(files, name)
		if name == "utf16.sql" && string(text) != "hi" || name != "utf16.sql" && !errors.Is(err, ErrNotText) {
			t.Errorf("%s gave %q, %v", name, text, err)
		}
	}
}

func TestTheIndexAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fsys := fstest.MapFS{}
		var files []File
		for i, text := range rapid.SliceOfN(rapid.StringMatching(`([abAB_]{1,3}[ \n.]){0,12}`), 0, 8).Draw(t, "texts") {
			name := fmt.Sprint("f", i)
			fsys[name], files = &fstest.MapFile{Data: []byte(text)}, append(files, File{Path: name, Content: [20]byte{1}})
		}
		segment, err := Build(t.Context(), fsys, files)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := DecodeFiles(EncodeFiles(segment.Files))
		if err != nil || !slices.Equal(stored, segment.Files) {
			t.Fatalf("the files came back as %v, %v", stored, err)
		}
		name := rapid.StringMatching(`[abAB_]{1,3}`).Draw(t, "name")
		var want []Hit
		for _, f := range files {
			if lines := Lines(fsys[f.Path].Data, name); lines != nil {
				want = append(want, Hit{f.Path, lines[0]})
			}
		}
		word := Of(name)[0]
		if got, err := Find(segment.Shards[word.Shard(len(segment.Shards))], stored, word); err != nil || !slices.Equal(got, want) {
			t.Fatalf("found %v, %v; want %v", got, err, want)
		}
	})
}

func TestApplyingTheDifferencesGivesTheNewList(t *testing.T) {
	list := rapid.Custom(func(t *rapid.T) (files []File) {
		for _, name := range []string{"a", "a/b", "b", "c"} {
			if content := rapid.ByteRange(0, 2).Draw(t, name); content > 0 {
				files = append(files, File{Path: name, Content: [20]byte{content}})
			}
		}
		return files
	})
	rapid.Check(t, func(t *rapid.T) {
		before, now := list.Draw(t, "before"), list.Draw(t, "now")
		if got := Apply(before, Differences(before, now)); !slices.Equal(got, now) {
			t.Fatalf("got %v", got)
		}
	})
}

func FuzzStoredIndex(f *testing.F) {
	f.Add(EncodeFiles([]File{{Path: "a", Text: true}}), []byte("\x01\x00\x00\x00\x00\x00\x02\x00\x07"))
	f.Fuzz(func(t *testing.T, list, shard []byte) {
		files, _ := DecodeFiles(list)
		hits, _ := Find(shard, files, 1)
		for _, hit := range hits {
			if !slices.ContainsFunc(files, func(f File) bool { return f.Path == hit.Path }) {
				t.Errorf("found %q, which is not listed", hit.Path)
			}
		}
	})
}
