package bc

// guardDigits are carried beyond the scale, so that truncating gives true digits.
const guardDigits = 20

// A series computes the functions of bc -l at one working scale.
type series struct {
	m     *machine
	scale int
}

func (m *machine) loadMathLibrary() {
	m.scale = 20
	for name, f := range map[string]func(series, number) number{
		"e": series.exp, "l": series.log, "a": series.atan, "s": series.sin, "c": series.cos,
	} {
		m.functions[name] = &function{parameters: make([]local, 1), native: func(args []number) number {
			return m.precisely(args[0], f)
		}}
	}
	m.functions["j"] = &function{parameters: make([]local, 2), native: func(args []number) number {
		return m.precisely(args[1], func(s series, x number) number { return s.bessel(args[0].int(), x) })
	}}
}

func (m *machine) precisely(x number, f func(series, number) number) number {
	return f(series{m, m.scale + guardDigits + x.length()}, x).at(m.scale)
}

func (s series) mul(a, b number) number { return a.mul(b, s.scale).at(s.scale) }

func (s series) over(a number, n int) number { return a.div(whole(n), s.scale) }

// sum adds terms until they vanish. Each is the last times ratio, over divisor(k).
func (s series) sum(first, ratio number, divisor func(k int) int) number {
	total := first
	for k, term := 1, first; term.sign() != 0; k++ {
		s.m.p.Yield()
		term = s.over(s.mul(term, ratio), divisor(k))
		total = total.add(term)
	}
	return total
}

// oddPowers is x + x*ratio/3 + x*ratio²/5 and so on.
func (s series) oddPowers(x, ratio number) number {
	total := x
	for k := 3; x.sign() != 0; k += 2 {
		s.m.p.Yield()
		x = s.mul(x, ratio)
		total = total.add(s.over(x, k))
	}
	return total
}

// widened adds the digits that terms as large as e^|x| use up.
func (s series) widened(x number) series {
	s.scale += x.abs().int() / 2
	s.m.checkSize(s.scale)
	return s
}

func (s series) exp(x number) number {
	if x.sign() < 0 {
		return whole(1).div(s.exp(x.neg()), s.scale)
	}
	s = s.widened(x)
	halvings := 0
	for ; x.cmp(whole(1)) > 0; halvings++ {
		x = s.over(x, 2)
	}
	result := s.sum(whole(1), x, func(k int) int { return k })
	for range halvings {
		result = s.mul(result, result)
	}
	return result
}

func (s series) log(x number) number {
	one := whole(1)
	if x.sign() <= 0 {
		return one.sub(whole(10).pow(s.m.scale, 0))
	}
	factor := whole(2)
	for ; s.mul(x.sub(one).abs(), whole(4)).cmp(one) > 0; factor = factor.add(factor) {
		x = x.sqrt(s.scale)
	}
	y := x.sub(one).div(x.add(one), s.scale)
	return s.mul(s.oddPowers(y, s.mul(y, y)), factor)
}

func (s series) atan(x number) number {
	// Halving the angle three times brings any x below 0.2.
	for range 3 {
		x = x.div(whole(1).add(whole(1).add(s.mul(x, x)).sqrt(s.scale)), s.scale)
	}
	return s.mul(s.oddPowers(x, s.mul(x, x).neg()), whole(8))
}

// turn reduces an angle to less than a full turn.
func (s series) turn(x number) number { return x.mod(s.mul(s.atan(whole(1)), whole(8)), 0) }

func (s series) sin(x number) number {
	x = s.turn(x)
	return s.sum(x, s.mul(x, x).neg(), func(k int) int { return 2 * k * (2*k + 1) })
}

func (s series) cos(x number) number {
	x = s.turn(x)
	return s.sum(whole(1), s.mul(x, x).neg(), func(k int) int { return 2 * k * (2*k - 1) })
}

func (s series) bessel(order int, x number) number {
	if order < 0 {
		return s.bessel(-order, x.neg())
	}
	s = s.widened(x)
	half, first := s.over(x, 2), whole(1)
	for k := 1; k <= order && first.sign() != 0; k++ {
		first = s.over(s.mul(first, half), k)
	}
	return s.sum(first, s.mul(half, half).neg(), func(k int) int { return k * (k + order) })
}
