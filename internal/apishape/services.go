package apishape

// Service is the shape of a service that a Compose file or a manifest runs.
type Service struct {
	// Ports are those at which other services reach it, as far as they are declared.
	Ports []int `json:"ports,omitempty"`
	// Unserved are the ports to which its traffic is sent, though it says that it listens on others.
	Unserved []int `json:"unserved,omitempty"`
	// Hosts has each variable that may hold another service's name, with that name. It is "" if the service is not among those read with this one.
	Hosts map[string]string `json:"hosts,omitempty"`
}
