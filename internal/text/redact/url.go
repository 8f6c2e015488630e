package redact

import (
	"net/url"
	"slices"
	"strings"
)

// ContainerFirst reports whether the addresses of a scheme start with "container@account", which is no login.
func ContainerFirst(scheme string) bool {
	return slices.Contains([]string{"abfs", "abfss", "wasb", "wasbs", "oci"}, strings.ToLower(scheme))
}

// URL returns an address without its login, query and fragment.
func URL(address string) string {
	address = Text(address)
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	scheme, rest, absolute := strings.Cut(address, "://")
	if at := strings.LastIndexByte(rest, '@'); absolute && at >= 0 && !strings.Contains(rest[:at], "/") && !ContainerFirst(scheme) {
		return scheme + "://" + rest[at+1:]
	}
	return address
}

// Name returns a URN or alias without what can only be a secret, such as the password in an address.
func Name(name string) string {
	if !strings.Contains(name, "://") {
		return name
	}
	return apply(name, inURLs[0], inURLs[2], inURLs[3])
}

// Setting returns a URL from a config for showing, with a mark where it has a login or a query.
func Setting(address string) string {
	u, err := url.Parse(address)
	if err != nil || strings.Contains(u.Opaque, "@") {
		return Mark
	}
	if u.User != nil {
		u.User = url.User(Mark)
	}
	if u.RawQuery != "" {
		u.RawQuery = Mark
	}
	return u.String()
}
