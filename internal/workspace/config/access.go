package config

// Access says which namespace is used, and limits and protects what `sextant serve` answers.
type Access struct {
	Namespace     string `key:"namespace" default:"default"`
	MaxNamespaces int    `key:"max_namespaces" default:"100" range:"1,10000"`
	MaxSessions   int    `key:"max_sessions" default:"10000" range:"1,1000000"`
	RateLimit     int    `key:"rate_limit" range:"0,1000000"` // 0: only named tokens are limited
	MaxRequestMB  int    `key:"max_request_mb" default:"256" range:"1,2047"`
	AuditDays     int    `key:"audit_retention_days" default:"90" range:"0,36500"` // 0: for ever
	TLSCert       string `key:"tls_cert_file" is:"path"`
	TLSKey        string `key:"tls_key_file" is:"path"`
}
