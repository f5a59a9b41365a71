package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/replog"
)

// Keys returns every key that a scenario may have, given the protocols, in the manual's order.
func Keys(protocols []replog.Protocol) []Key {
	keys := slices.Concat(runKeys(), linkKeys(), networkKeys(), machineKeys(), workloadKeys(), batchKeys(), electionKeys())
	for _, p := range protocols {
		for _, own := range p.Keys {
			parse := text
			if len(own.Choices) > 0 {
				parse = oneOf(own.Choices...)
			}
			keys = append(keys, Key{Name: normalize(p.Name + "." + own.Name), Default: own.Default, Doc: own.Doc,
				compile: func(v value) (func(*settings), error) {
					option, err := parse(v)
					return func(s *settings) {
						if s.Protocol.Name == p.Name {
							s.Node.Replica.Options[own.Name] = option
						}
					}, err
				}})
		}
	}
	return keys
}

// catalog is the keys by name.
type catalog struct {
	keys   []Key
	byName map[string]*Key
	// defaults are compiled once, as a sweep resolves thousands of points.
	defaults []func(*settings)
}

func newCatalog(protocols []replog.Protocol) (*catalog, error) {
	c := &catalog{keys: Keys(protocols), byName: map[string]*Key{}}
	for i := range c.keys {
		k := &c.keys[i]
		c.byName[k.Name] = k
		if k.compile != nil && k.Default != "" && k.Default[0] != '(' {
			apply, err := k.compile(value{Place: Place{File: "default"}, key: k.Name, text: k.Default})
			if err != nil {
				return nil, err
			}
			c.defaults = append(c.defaults, apply)
		}
	}
	return c, nil
}

// assignment gives a value to a key, or to the part of its value at path.
type assignment struct {
	key  *Key
	path string
	value
}

func (a assignment) name() string { return strings.TrimSuffix(a.key.Name+"."+a.path, ".") }

// flatten finds the keys in v, whether they are nested, dotted or both.
func (c *catalog) flatten(name string, v value) (assignments []assignment, err error) {
	name = normalize(name)
	for head := name; head != ""; head = head[:max(0, strings.LastIndex(head, "."))] {
		if k := c.byName[head]; k != nil {
			return []assignment{{k, strings.TrimPrefix(name[len(head):], "."), v}}, nil
		}
	}
	inside := slices.IndexFunc(c.keys, func(k Key) bool { return name == "" || strings.HasPrefix(k.Name, name+".") })
	switch {
	case inside < 0:
		v.key = name
		return nil, v.errorf("unknown key; %s (quorumlab list keys has them all)", c.suggest(name))
	case v.form == scalar && strings.HasSuffix(name, ".backoff"):
		return c.flatten(name+".policy", v)
	case v.form != mapping && len(v.asList()) > 0:
		return nil, v.wants("keys with values, such as " + c.keys[inside].Name + ": ...")
	}
	for i, item := range v.items {
		inner, err := c.flatten(join(name, v.names[i]), item)
		if err != nil {
			return nil, err
		}
		assignments = append(assignments, inner...)
	}
	return assignments, nil
}

// names includes the groups of keys, so that a misspelt group is suggested too.
func (c *catalog) names() (names []string) {
	for _, k := range c.keys {
		group, _, _ := strings.Cut(k.Name, ".")
		names = append(names, group, k.Name)
	}
	return names
}

// ForAnother reports whether a key, or a KEY=VALUE, belongs to one of the protocols but not to own.
func ForAnother(key string, own replog.Protocol, all []replog.Protocol) bool {
	return slices.ContainsFunc(all, func(p replog.Protocol) bool {
		return p.Name != own.Name && strings.HasPrefix(normalize(key), normalize(p.Name)+".")
	})
}

// synonyms gives the key for what other tools call it.
var synonyms = map[string]string{
	"fsync": "disk.sync", "latency": "network.delay", "bandwidth": "network.rate", "packet_loss": "network.loss",
	"value_size": "workload.value", "workload.size": "workload.value", "payload": "workload.value",
	"load": "workload.rate", "qps": "workload.rate", "concurrency": "workload.clients", "threads": "workload.clients",
	"replicas": "nodes", "pipeline": "batch.window", "runs": "trials",
}

func (c *catalog) suggest(wrong string) string {
	if key := cmp.Or(synonyms[wrong], synonyms[wrong[strings.LastIndex(wrong, ".")+1:]]); key != "" {
		return suggest(key, []string{key})
	}
	return suggest(wrong, c.names())
}
