package results

// Search is the record of one tuning: one protocol at one point of a sweep.
type Search struct {
	Protocol string `json:"protocol"`
	Point    int    `json:"point"`
	// Where describes the point.
	Where string `json:"where,omitempty"`
	// Objective and Limits are as typed.
	Objective string   `json:"objective"`
	Maximize  bool     `json:"maximize"`
	Limits    []string `json:"limits,omitempty"`
	// Limited is the quantity of the first limit.
	Limited string `json:"limited,omitempty"`
	// Bound is that limit's figure.
	Bound *float64    `json:"bound,omitempty"`
	Keys  []SearchKey `json:"keys"`
	// Steps are the settings tried, in order. Their figures guided the search and are not findings.
	Steps []Step `json:"steps"`
	// Winner has a value for each key. It is Recommended if it met the limits on fresh seeds.
	Winner      []string `json:"winner,omitempty"`
	Recommended bool     `json:"recommended"`
	// Confirmed holds the objective and each limit's quantity on fresh seeds, for the default, the
	// winner, and the winner at half and double the load.
	Confirmed []Confirmation `json:"confirmed,omitempty"`
	// Invalid says why one of the steps without trials could not run.
	Invalid string   `json:"invalid,omitempty"`
	Advice  []string `json:"advice,omitempty"`
}

// SearchKey is a searched key, with its share in what moved the objective.
type SearchKey struct {
	Key        string  `json:"key"`
	Importance float64 `json:"importance"`
}

// Step is one setting that was tried.
type Step struct {
	// Values has one for each key, and Places its position in that key's range, from 0 to 1.
	Values []string  `json:"values"`
	Places []float64 `json:"places"`
	// Objective and Limited are nil where there was no figure.
	Objective *float64 `json:"objective"`
	Limited   *float64 `json:"limited,omitempty"`
	Feasible  bool     `json:"feasible"`
	// Trials is how many ran. A hopeless setting stops after one, and an invalid one has none.
	Trials int `json:"trials"`
}

// Confirmation is a setting's figures on fresh seeds.
type Confirmation struct {
	Setting string `json:"setting"`
	// Figures has the objective and then each limit's quantity, or nil where there was none.
	Figures  []*float64 `json:"figures"`
	Feasible bool       `json:"feasible"`
	// Within counts the Trials that each met the limits alone.
	Trials int `json:"trials,omitempty"`
	Within int `json:"within,omitempty"`
}
