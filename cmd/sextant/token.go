package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/text/md"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens that a server accepts",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand(), a.tokenPruneCommand())
	return cmd
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var (
		t      access.Token
		scopes []string
		days   int
	)
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it once",
		Example: `  sextant token create growth-editors --namespace growth --scope read --backend github --backend 'jira-*'
  sextant token create growth-ci --namespace growth --scope read,write --expires-days 90
  sextant token create platform --namespace '*' --scope read,write,call,admin`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if t.Name = args[0]; days < 0 || days > 36500 {
				return usagef("--expires-days must be from 1 to 36500, not %d", days)
			} else if days > 0 {
				t.Expires = time.Now().UTC().AddDate(0, 0, days).Truncate(time.Second)
			}
			grant(&t.Identity, scopes)
			return a.with(cmd.Context(), func(w *workspace) error {
				if len(t.Namespaces) == 0 {
					t.Namespaces = []string{w.Namespace()}
				}
				if err := t.Check(); err != nil {
					return usageError{err}
				}
				earlier, err := access.List(cmd.Context(), w.Store())
				if err != nil {
					return err
				}
				secret, err := access.Create(cmd.Context(), w.Store(), &t)
				if err != nil {
					return err
				}
				if a.json {
					return a.printJSON(struct {
						*access.Token
						Secret string `json:"token"`
					}{&t, secret})
				}
				a.printf("%s", secret)
				a.notef("%s may %s. Copy it now: only its hash is kept.", t.Name, t.Grants())
				if len(earlier) == 0 && w.config.Token == "" {
					a.notef("From now on, servers of %s ask every client for a token.", w.Location())
				}
				return nil
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&scopes, "scope", []string{string(access.Read)}, "what it may do: any of read, write, call and admin")
	flags.StringSliceVar(&t.Backends, "backend", nil, "let it call only the backends that match this `glob`; may be repeated")
	flags.StringSliceVar(&t.Namespaces, "namespace", nil, "a `namespace` that it may use, with * for any letters; may be repeated (default: the config's)")
	flags.IntVar(&days, "expires-days", 0, "end it after so many `days` (default: never)")
	flags.IntVar(&t.Rate, "rate-limit", 0, "its own limit of `requests` a second (default: the server's rate_limit)")
	return cmd
}

// grant gives an identity its scopes, in their usual order. To name a backend is to allow calls.
func grant(who *access.Identity, scopes []string) {
	for _, word := range scopes {
		who.Scopes = append(who.Scopes, access.Scope(strings.ToLower(strings.TrimSpace(word))))
	}
	if len(who.Backends) > 0 {
		who.Scopes = append(who.Scopes, access.Call)
	} else if who.Backends = []string{}; who.Can(access.Call) {
		who.Backends = []string{"*"}
	}
	slices.SortFunc(who.Scopes, func(a, b access.Scope) int { return slices.Index(access.Scopes, a) - slices.Index(access.Scopes, b) })
	who.Scopes = slices.Compact(who.Scopes)
}

func (a *app) tokenListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the tokens, without their secrets",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.with(cmd.Context(), func(w *workspace) error {
				tokens, err := access.List(cmd.Context(), w.Store())
				switch {
				case err != nil:
					return err
				case a.json:
					return a.printJSON(map[string]any{"tokens": tokens})
				case len(tokens) == 0:
					a.printf("There are no tokens. Make one with: %s", a.suggest("token create NAME"))
					return nil
				}
				rows := [][]string{{"NAME", "MAY", "CREATED", "STATE"}}
				for _, t := range tokens {
					rows = append(rows, []string{t.Name, t.Grants(), md.Time(t.Created), stateOf(t)})
				}
				a.printRows(rows)
				return nil
			})
		},
	}
}

func stateOf(t *access.Token) string {
	switch {
	case !t.Revoked.IsZero():
		return "revoked " + md.Time(t.Revoked)
	case !t.Works(time.Now()):
		return "expired " + md.Time(t.Expires)
	case !t.Expires.IsZero():
		return "active until " + md.Time(t.Expires)
	}
	return "active"
}

// printRows prints a table, a line to a row whatever its cells hold.
func (a *app) printRows(rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = md.Line(row[i])
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	must(table.Flush())
	a.printf("%s", strings.TrimSuffix(text.String(), "\n"))
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME",
		Short: "End a token and its sessions, on every server",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.with(cmd.Context(), func(w *workspace) error {
				if err := access.Revoke(cmd.Context(), w.Store(), args[0]); err != nil {
					return err
				} else if a.json {
					return a.printJSON(map[string]string{"revoked": args[0]})
				}
				a.printf("%s is revoked.", args[0])
				return nil
			})
		},
	}
}

func (a *app) tokenPruneCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "prune",
		Short: "Forget the revoked tokens",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.with(cmd.Context(), func(w *workspace) error {
				if err := access.Prune(cmd.Context(), w.Store()); err != nil {
					return err
				}
				left, err := access.List(cmd.Context(), w.Store())
				if err != nil {
					return err
				} else if a.json {
					return a.printJSON(map[string]any{"tokens": left})
				}
				if a.printf("%s left.", count(len(left), "token is", "tokens are")); len(left) == 0 && w.config.Token == "" {
					a.printf("A server that starts from now on asks for none.")
				}
				return nil
			})
		},
	}
}
