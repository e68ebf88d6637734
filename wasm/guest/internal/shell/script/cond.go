package script

import "mvdan.cc/sh/v3/syntax"

// condition lowers [[ ]]. The grammar gives !, && and || one precedence, so
// they are laid out flat and grouped again.
func (l *lowerer) condition(expr syntax.TestExpr) *Cond {
	outer := l.inCondition
	l.inCondition = true
	tokens := condTokens(l.flatten(nil, expr))
	l.inCondition = outer
	return tokens.joined("||", func() *Cond { return tokens.joined("&&", tokens.negated) })
}

func (l *lowerer) flatten(tokens []*Cond, expr syntax.TestExpr) []*Cond {
	operand := func(e syntax.TestExpr) *Word { return l.span(e, offset(e.Pos()), offset(e.End())) }
	switch e := expr.(type) {
	case *syntax.ParenTest:
		return append(tokens, &Cond{Op: "(", X: l.condition(e.X)})
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return l.flatten(append(tokens, &Cond{Op: "!"}), e.X)
		}
		return append(tokens, &Cond{Op: l.text[offset(e.OpPos):][:2], Left: operand(e.X)})
	case *syntax.BinaryTest:
		if e.Op == syntax.AndTest || e.Op == syntax.OrTest {
			return l.flatten(append(l.flatten(tokens, e.X), &Cond{Op: e.Op.String()}), e.Y)
		}
		return append(tokens, &Cond{Op: e.Op.String(), Left: operand(e.X), Right: operand(e.Y)})
	}
	return append(tokens, &Cond{Op: "-n", Left: operand(expr)})
}

type condTokens []*Cond

func (t *condTokens) next() *Cond {
	token := (*t)[0]
	*t = (*t)[1:]
	return token
}

func (t *condTokens) joined(op string, operand func() *Cond) *Cond {
	left := operand()
	for len(*t) > 0 && (*t)[0].Op == op {
		joint := t.next()
		joint.X, joint.Y, left = left, operand(), joint
	}
	return left
}

func (t *condTokens) negated() *Cond {
	token := t.next()
	if token.Op == "!" {
		token.X = t.negated()
	}
	return token
}
