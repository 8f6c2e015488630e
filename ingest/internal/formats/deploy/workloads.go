package deploy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

var workloadKinds = strings.Fields("Deployment StatefulSet DaemonSet CronJob Job Rollout DeploymentConfig ReplicationController Service")

// describe returns the records of the cluster's workloads and topics.
func (c *cluster) describe(source, dir string) reader.Extract {
	var services []*service
	built := sync.OnceValue(func() map[string][]string { return artifacts(c.in, dir) })
	byLabel, labels := map[[2]string][]*service{}, map[*service]*tree.Node{}
	for _, o := range c.objects {
		pod := cmp.Or(o.Get("spec", "template"), o.Get("spec", "jobTemplate", "spec", "template"))
		name := o.Get("metadata", "name").Text()
		if o.Get("kind").Text() == "KafkaTopic" && !o.borrowed && name != "" {
			name = cmp.Or(o.Get("spec", "topicName").Text(), name)
			urn, at := naming.Mint(graph.KindTopic, name), o.at(o.Node, "KafkaTopic")
			c.x.Entities = append(c.x.Entities, graph.Entity{URN: urn, Type: graph.KindTopic, Name: name, Source: source})
			c.x.Define(urn, at.file, at.line)
		}
		if pod == nil || !slices.Contains(workloadKinds, o.Get("kind").Text()) || !patterns().topic.MatchString(name) {
			continue
		}
		s := c.workload(o, pod)
		if s.defined {
			if s.folders = built()[imageName(s.image)]; s.folders == nil {
				s.folders = guessFolders(c.in, dir, s)
			}
		}
		services, labels[s] = append(services, s), pod.Get("metadata", "labels")
		for key, value := range labels[s].Members() {
			byLabel[[2]string{key, value.Text()}] = append(byLabel[[2]string{key, value.Text()}], s)
		}
	}
	for _, o := range c.objects {
		if selector := o.Get("spec", "selector"); o.Get("kind").Text() == "Service" && selector.Is(tree.Map) && len(selector.Keys) > 0 {
			c.expose(o, selected(selector, byLabel, labels))
		}
	}
	return describe(c.x, source, services)
}

// selected lists the workloads whose pods have all the labels of a selector.
func selected(selector *tree.Node, byLabel map[[2]string][]*service, labels map[*service]*tree.Node) []*service {
	return slices.DeleteFunc(slices.Clone(byLabel[[2]string{selector.Keys[0], selector.Values[0].Text()}]), func(s *service) bool {
		return slices.ContainsFunc(selector.Keys, func(key string) bool { return labels[s].Get(key).Text() != selector.Get(key).Text() })
	})
}

// expose gives a Service's name and ports to the workloads behind it, if they are one service.
func (c *cluster) expose(o object, behind []*service) {
	host := o.Get("metadata", "name").Text()
	if !patterns().topic.MatchString(host) || slices.ContainsFunc(behind, func(s *service) bool { return s.name != behind[0].name }) {
		return
	}
	for _, s := range behind {
		s.hosts = append(s.hosts, host)
		for _, port := range o.Get("spec", "ports").Items() {
			s.ports = append(s.ports, portsIn(port.Get("port").Text())...)
			s.targets = append(s.targets, portsIn(cmp.Or(port.Get("targetPort"), port.Get("port")).Text())...)
		}
		for _, affix := range c.affixes {
			s.hosts = append(s.hosts, affix[0]+host+affix[1])
		}
	}
}

var variant = sync.OnceValue(func() *regexp.Regexp {
	const words = `(v\d+|prod|production|stage|staging|dev|development|test|qa|uat|canary|stable|blue|green|deployment|deploy|depl|app)`
	return regexp.MustCompile(`^` + words + `-$|^(-` + words + `)+$`)
})

// nameOf drops what only tells one copy of an application from another, if the labels agree: "reviews-v2" is "reviews".
func nameOf(o object, pod *tree.Node) string {
	name := o.Get("metadata", "name").Text()
	for _, key := range []string{"app.kubernetes.io/name", "app"} {
		label := cmp.Or(pod.Get("metadata", "labels", key), o.Get("metadata", "labels", key)).Text()
		if before, after, ok := strings.Cut(name, label); ok && label != "" && (before == "" || after == "") && variant().MatchString(before+after) {
			return label
		}
	}
	return name
}

func (c *cluster) workload(o object, pod *tree.Node) *service {
	s := &service{name: nameOf(o, pod), at: o.at(o.Get("metadata", "name"), "kind: "+o.Get("kind").Text())}
	if own := o.Get("metadata", "name").Text(); own != s.name {
		s.hosts = []string{own} // by which a patch names it
	}
	containers := pod.Get("spec", "containers").Items()
	if len(containers) > 0 {
		s.image = containers[0].Get("image").Text()
	}
	for _, container := range containers {
		for _, port := range container.Get("ports").Items() {
			s.listens = append(s.listens, portsIn(port.Get("containerPort").Text())...)
		}
	}
	s.defined = s.image != "" && !o.patch && !o.borrowed
	for _, container := range slices.Concat(containers, pod.Get("spec", "initContainers").Items()) {
		s.settings = append(s.settings, c.settings(o, container)...)
	}
	return s
}

// settings lists a container's variables and arguments, with $(NAME) filled in.
func (c *cluster) settings(o object, container *tree.Node) (all []setting) {
	for _, from := range container.Get("envFrom").Items() {
		all = append(all, c.maps[from.Get("configMapRef", "name").Text()]...)
	}
	vars := variables{}
	for _, s := range all {
		vars[s.key] = s.value
	}
	expand := func(text string) string { return vars.expand(reference().ReplaceAllString(text, "$${$1}")) }
	for _, env := range container.Get("env").Items() {
		key, ref := env.Get("name").Text(), env.Get("valueFrom", "configMapKeyRef")
		found := []setting{{key, expand(env.Get("value").Text()), o.at(cmp.Or(env.Get("value"), env), key)}}
		for _, s := range c.maps[ref.Get("name").Text()] {
			if s.key == ref.Get("key").Text() {
				found = append(found, setting{key, s.value, s.at})
			}
		}
		all, vars[key] = append(all, found...), found[len(found)-1].value
	}
	for _, key := range []string{"command", "args"} {
		var words []string
		for _, item := range container.Get(key).Items() {
			words = append(words, expand(item.Text()))
		}
		if words != nil {
			all = append(all, arguments(words, o.at(container.Get(key), key+":"))...)
		}
	}
	return all
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\((\w+)\)`) })
