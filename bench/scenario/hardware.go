package scenario

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

var presets = []string{"lan", "wan", "ideal"}

func (r *resolver) readPreset() (document, error) {
	name, ok := r.stated.get("hardware")
	if !ok {
		name.text = "lan"
	}
	return load(r.files, name, func(file, text string) (document, error) {
		root, err := (&reader{file: file, dir: filepath.Dir(file)}).parse(text, "")
		if err != nil {
			return document{}, err
		}
		assignments, err := r.catalog.flatten("", root)
		for _, a := range assignments {
			if group, _, _ := strings.Cut(a.key.Name, "."); group != "network" && group != "disk" && group != "cpu" {
				return document{}, a.errorf("a hardware file has only network, disk and cpu; move this to the scenario")
			}
		}
		if err != nil {
			return document{}, err
		}
		return document{}.with(assignments)
	})
}

// change sets hardware keys, for everything or for some nodes or links.
type change struct {
	steps []changeStep
	// nodes get the machine's keys. links holds, by sender, the receivers that get a link's.
	nodes replog.Set
	links [replog.MaxID + 1]replog.Set
}

type changeStep struct {
	scope scope
	apply func(*settings)
}

// readChange reads the set, node, link and oneway fields of an override or a fault. A fault may
// also set the workload's rate.
func (r *resolver) readChange(fields map[string]value, rate **float64) (c change, err error) {
	if err := r.readScope(fields, &c); err != nil {
		return c, err
	}
	assignments, err := r.trialKeys("", fields["set"])
	if err != nil {
		return c, err
	}
	_, oneLink := fields["link"]
	for _, a := range assignments {
		switch {
		case a.key.Name == "workload.rate" && rate != nil:
			if r.Workload.Clients > 0 || r.Workload.Trace != nil {
				return c, a.errorf("only an open loop has a rate to change; set workload.rate for the whole run")
			}
			*rate, err = optional(requestRate)(a.value)
		case a.key.scope == fixed || a.path != "":
			return c, a.errorf("only delays, losses, rates and prices of network, disk and cpu can be set here, and workload.rate in a fault")
		case oneLink && a.key.scope != perLink:
			return c, a.errorf("this is no property of a link; use node in place of link")
		default:
			var apply func(*settings)
			apply, err = a.key.compile(a.value)
			c.steps = append(c.steps, changeStep{a.key.scope, apply})
			err = cmp.Or(err, r.checkDatagramKey(a.key.Name, a.value))
		}
		if err == nil && a.key.Name == "network.client_loss" && c.nodes != replog.FirstN(r.Nodes) {
			err = a.errorf("client loss is the same at all nodes; remove node")
		}
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func (r *resolver) readScope(fields map[string]value, c *change) error {
	var nodes, link []int
	var oneWay bool
	seats := listOf(integer(1, r.Nodes))
	if err := cmp.Or(read(fields, "node", seats, &nodes), read(fields, "link", seats, &link), read(fields, "oneway", boolean, &oneWay)); err != nil {
		return err
	}
	if pair, ok := fields["link"]; ok {
		if len(link) != 2 || link[0] == link[1] || nodes != nil {
			return pair.wants("two different nodes, such as [1, 2], and no node beside it")
		}
		c.links[link[0]] = replog.SetOf(replog.ID(link[1]))
		if !oneWay {
			c.links[link[1]] = replog.SetOf(replog.ID(link[0]))
		}
		return nil
	}
	all := replog.FirstN(r.Nodes)
	for _, seat := range nodes {
		c.nodes = c.nodes.With(replog.ID(seat))
	}
	c.nodes = cmp.Or(c.nodes, all)
	for seat := range all.All() {
		if c.nodes.Has(seat) {
			c.links[seat] = all
		} else if !oneWay {
			c.links[seat] = c.nodes
		}
	}
	return nil
}

// checkDatagramKey refuses a setting that a stream would hide.
func (r *resolver) checkDatagramKey(key string, v value) error {
	if chance, _ := share(v); chance > 0 && r.transport == "stream" && (key == "network.duplicate" || key == "network.reorder") {
		return v.errorf("a stream hides this; set network.transport: datagram")
	}
	return nil
}

func (c *change) applyTo(h *netem.Hardware) {
	var s settings
	for _, step := range c.steps {
		for i := range h.Machines {
			switch {
			case step.scope == perLink:
				for to := range c.links[i+1].All() {
					s.link = h.Links[i][to-1]
					step.apply(&s)
					h.Links[i][to-1] = s.link
				}
			case !c.nodes.Has(replog.ID(i + 1)):
			case step.scope == perMachine:
				s.machine = h.Machines[i]
				step.apply(&s)
				h.Machines[i] = s.machine
			default:
				// One of the two client keys changes, and the other keeps its marker.
				s.clientLoss, s.clientDelay = h.ClientLoss, netem.Fixed(-1)
				step.apply(&s)
				h.ClientLoss = s.clientLoss
				for region := 0; region < len(h.ToNode) && s.clientDelay.A >= 0; region++ {
					h.ToNode[region][i], h.ToClient[region][i] = s.clientDelay, s.clientDelay
				}
			}
		}
	}
}

func (r *resolver) buildHardware() error {
	for _, key := range []string{"network.duplicate", "network.reorder"} {
		v, _ := r.lookup(key)
		if err := r.checkDatagramKey(key, v); err != nil {
			return err
		}
	}
	layout, err := r.readLayout()
	if err != nil {
		return err
	}
	listed, _ := r.stated.get("overrides")
	overrides, err := listOf(func(v value) (change, error) {
		fields, err := v.fields("{node: 3, set: {disk.sync: 20ms}}", "node", "link", "oneway", "set")
		if err != nil {
			return change{}, err
		}
		return r.readChange(fields, nil)
	})(listed)
	if err != nil {
		return err
	}
	r.Regions = layout.clientNames
	r.Workload.Regions = max(1, len(r.Regions))
	s, changes := r.settings, r.changes
	r.Hardware = func(sets []int) netem.Hardware {
		h := s.spread(layout)
		for i := range overrides {
			overrides[i].applyTo(&h)
		}
		for _, fault := range sets {
			c := changes[fault]
			c.applyTo(&h)
		}
		return h
	}
	return nil
}

// spread gives every node and link the same gear, but for the delays of a matrix.
func (s *settings) spread(l layout) netem.Hardware {
	h := netem.Hardware{Machines: slices.Repeat([]netem.Machine{s.machine}, s.Nodes), ClientLoss: s.clientLoss, Datagram: s.transport == "datagram", MinRTO: s.minRTO}
	for from := range s.Nodes {
		h.Links = append(h.Links, slices.Repeat([]netem.Link{s.link}, s.Nodes))
		for to := 0; to < s.Nodes && l.links != nil; to++ {
			h.Links[from][to].Delay = netem.Fixed(l.links[from][to])
		}
	}
	for region := range s.Workload.Regions {
		h.ToNode = append(h.ToNode, slices.Repeat([]netem.Dist{s.clientDelay}, s.Nodes))
		h.ToClient = append(h.ToClient, slices.Clone(h.ToNode[region]))
		for seat := 0; seat < s.Nodes && l.toNode != nil; seat++ {
			h.ToNode[region][seat], h.ToClient[region][seat] = netem.Fixed(l.toNode[region][seat]), netem.Fixed(l.toClient[region][seat])
		}
	}
	return h
}
