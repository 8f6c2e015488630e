package libpq

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestAdapt(t *testing.T) {
	for query, want := range map[string]string{
		"keepalives=1&gssencmode=disable&hostaddr=127.0.0.1&search_path=shop": "map[application_name:sextant search_path:shop]",
		"fallback_application_name=ci":                                        "map[application_name:ci]",
		"gssencmode=require":                                                  "parameter gssencmode asks",
		"sslcrl=revoked.pem":                                                  "parameter sslcrl asks",
	} {
		config, err := pgx.ParseConfig("postgres://u@db.invalid/shop?" + query)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Adapt(config), config.RuntimeParams); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", query, got, want)
		}
		if strings.Contains(query, "hostaddr") {
			if addresses, err := config.LookupFunc(t.Context(), config.Host); fmt.Sprint(addresses, err) != "[127.0.0.1] <nil>" {
				t.Errorf("the host is at %v, %v", addresses, err)
			}
		}
	}
}
