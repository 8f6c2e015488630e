package secret

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/workspace/config"
)

func TestPasswordsAmongArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"Server=db;Uid=app;Pwd=REDACTED;Database=shop": {"Server=db;Uid=app;Pwd=hunter-2;Database=shop"},
		"--dsn=Server=db; Password=REDACTED":           {"--dsn=Server=db; Password=correct horse,1"},
		"-u app:REDACTED":                              {"-u", "app:hunter-2"},
		"--user=app:REDACTED":                          {"--user=app:hunter-2"},
		"--password=REDACTED":                          {"--password=correct horse"},
		"--client-secret=REDACTED":                     {"--client-secret=a,hunter&2"},
		"-e DB_PASSWORD=REDACTED":                      {"-e", "DB_PASSWORD=correct horse"},
		"run -u 1000:1000 --port=8080 image:latest":    {"run", "-u", "1000:1000", "--port=8080", "image:latest"},
	} {
		if got := Of(&config.Backend{Args: args}).Message(strings.Join(args, " ")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
