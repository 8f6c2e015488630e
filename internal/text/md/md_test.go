package md

import "testing"

func TestIngestedTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\n# b\r\n\u2028\x1b[31mred\x1b]0;t\a"), "a # b red\ufffd]0;t\ufffd"},
		{Line("a\u202eb\xff"), "a\ufffdb\ufffd"},
		{Code("a`b``c\n# d"), "```` a`b``c # d ````"},
		{Quote("# Title\r\n\r\ntext\n===\n- ## x\n```sh\n# comment\n```\n#tag\r## z"),
			"> \\# Title\n>\n> text\n> \\===\n> - \\## x\n> ```sh\n> # comment\n> ```\n> #tag\n> \\## z"},
		{Quote("```\n~~~\n```\n# a\n    ```\n# b\n``` `x`\n# c"), "> ```\n> ~~~\n> ```\n> \\# a\n>     ```\n> \\# b\n> ``` `x`\n> \\# c"},
		{Quote("1. # a\nb\n---\n\n---"), "> 1. \\# a\n> b\n> \\---\n>\n> ---"},
		{Quote(""), ">"},
		{Clip("one two three", 9), "one two…"},
		{Clip("订单订单", 7), "订单…"},
		{Brief("short\n text", 50), "short text"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestCounting(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(1, "entity"), "1 entity"},
		{Count(4575, "entity"), "4,575 entities"},
		{Count(2, "end of a text"), "2 ends of a text"},
		{Tally(map[string]int{"job": 2, "table": 9, "key": 2, "person": 2}, 2), "9 tables, 2 jobs, 4 others"},
		{List([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
