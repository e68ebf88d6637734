package awk

import "slices"

// A flow says where control goes after a statement.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowNext
	flowNextFile
	flowReturn
	flowExit
)

type stmt interface{ exec(m *machine) flow }

type step struct {
	place place
	stmt  stmt
}

type block []step

func (b block) exec(m *machine) flow {
	for i := range b {
		m.place = b[i].place
		if how := b[i].stmt.exec(m); how != flowOn {
			return how
		}
	}
	return flowOn
}

// A rule is an action with a pattern, a range, or neither.
type rule struct {
	place    place
	from, to expr
	action   block
	inRange  bool
}

func (r *rule) exec(m *machine) flow {
	m.place = r.place
	if r.from != nil && !r.inRange && !r.from.eval(m).truth() {
		return flowOn
	}
	r.inRange = r.to != nil && !r.to.eval(m).truth()
	return r.action.exec(m)
}

type rules []*rule

func (all rules) exec(m *machine) flow {
	for _, r := range all {
		if how := r.exec(m); how != flowOn {
			return how
		}
	}
	return flowOn
}

type exprStmt struct{ expr expr }

func (s exprStmt) exec(m *machine) flow {
	s.expr.eval(m)
	return flowOn
}

type jump struct {
	flow    flow
	operand expr
}

func (s *jump) exec(m *machine) flow {
	switch {
	case s.operand == nil:
		m.result = value{}
	case s.flow == flowExit:
		m.status = s.operand.eval(m).int()
	default:
		m.result = s.operand.eval(m)
	}
	return s.flow
}

type ifStmt struct {
	condition       expr
	then, otherwise stmt
}

func (s *ifStmt) exec(m *machine) flow {
	if s.condition.eval(m).truth() {
		return s.then.exec(m)
	}
	return s.otherwise.exec(m)
}

// A loop is for, while or do. Any part but the body may be missing.
type loop struct {
	first, next, body stmt
	condition         expr
	bodyFirst         bool
}

func (s *loop) exec(m *machine) flow {
	if s.first != nil {
		s.first.exec(m)
	}
	for force := s.bodyFirst; force || s.condition == nil || s.condition.eval(m).truth(); force = false {
		if how, over := m.iterate(s.body); over {
			return how
		}
		if s.next != nil {
			s.next.exec(m)
		}
	}
	return flowOn
}

// iterate runs a loop's body once, and says whether and how the loop ends.
func (m *machine) iterate(body stmt) (how flow, over bool) {
	m.p.Yield()
	if how = body.exec(m); how == flowBreak {
		return flowOn, true
	}
	return how, how > flowContinue
}

type forIn struct {
	key   lvalue
	array reference
	body  stmt
}

func (s *forIn) exec(m *machine) flow {
	order := ""
	if e := m.globals[varPROCINFO].array.elements["sorted_in"]; e != nil {
		order = e.s
	}
	a := m.array(s.array)
	for _, e := range m.sorted(a, order) {
		s.key.locate(m).set(m, a.loopKey(e))
		if how, over := m.iterate(s.body); over {
			return how
		}
	}
	return flowOn
}

type switchStmt struct {
	subject expr
	// labels holds nil for the default.
	labels []expr
	bodies []block
}

func (s *switchStmt) exec(m *machine) flow {
	subject := s.subject.eval(m)
	first := slices.IndexFunc(s.labels, func(label expr) bool {
		switch label.(type) {
		case nil:
			return false
		case *regexLiteral:
			return matches(m.regex(label), m.string(subject))
		}
		order, _ := m.compare(subject, label.eval(m))
		return order == 0
	})
	if first < 0 {
		first = slices.Index(s.labels, nil)
	}
	for i := first; i >= 0 && i < len(s.bodies); i++ {
		if how := s.bodies[i].exec(m); how == flowBreak {
			break
		} else if how != flowOn {
			return how
		}
	}
	return flowOn
}

type deleteStmt struct {
	array      reference
	subscripts []expr
}

func (s *deleteStmt) exec(m *machine) flow {
	if a := m.array(s.array); s.subscripts == nil {
		a.elements = nil
	} else {
		delete(a.elements, m.key(s.subscripts))
	}
	return flowOn
}

type printStmt struct {
	formatted bool
	args      []expr
	// mode is "", ">", ">>" or "|".
	mode   string
	target expr
}

func (s *printStmt) exec(m *machine) flow {
	args := make([]value, 0, 8)
	for _, arg := range s.args {
		args = append(args, arg.eval(m))
	}
	out := m.stdout
	if s.target != nil {
		out = m.output(s.mode, m.text(s.target))
	}
	if s.formatted {
		if len(args) > 0 {
			m.write(out, m.sprintf(m.string(args[0]), args[1:]))
		}
	} else {
		if len(args) == 0 {
			args = append(args, m.field(0))
		}
		for i, v := range args {
			if i > 0 {
				m.write(out, m.string(m.globals[varOFS]))
			}
			m.write(out, m.stringBy(v, varOFMT))
		}
		m.write(out, m.string(m.globals[varORS]))
	}
	if out.unbuffered {
		m.flush(out)
	}
	return flowOn
}
