package check

import "testing"

func TestRoutesThatAreNotRead(t *testing.T) {
	const nest, dotnet, server = "src/cats.ts", "Cats.cs", "main.go"
	base := files{
		nest:   "import { Get } from '@nestjs/common'\n@Controller('cats')\nclass Cats {\n  @Get(\n    'all'\n  )\n  all() { return 1 }\n  @Post()\n  add() {}\n}\n",
		dotnet: "class Cats {\n  [HttpGet(\"cats\")]\n  int All() { return 1; }\n}\n",
		server: "package main\nimport \"net/http\"\nfunc main() {\n\thttp.HandleFunc(where(), h)\n\tserve(1)\n}\n",
	}
	judgeEdits(t, map[string]editCase{
		"a decorator's path":  {base: base, edit: replaced(base, "'all'", "'each'", nest), want: "NestJS routes are not read.*1 not judged\n"},
		"an attribute's path": {base: base, edit: replaced(base, `"cats"`, `"dogs"`, dotnet), want: "ASP.NET routes are not read.*1 not judged\n"},
		"a computed route":    {base: base, edit: replaced(base, "\thttp.HandleFunc(where(), h)\n", "", server), want: "1 not judged\n"},
		"the code around":     {base: base, edit: replaced(base, "1", "2", nest, dotnet, server), want: "Passed: no changes", byFolder: "Passed: no changes|it holds no"},
	})
}
