package arith

// precedence is 0 for anything but a binary operator.
func precedence(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	case "**":
		return 11
	}
	return 0
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func prefix(op string, x int64) int64 {
	switch op {
	case "!":
		return truth(x == 0)
	case "~":
		return ^x
	case "-":
		return -x
	}
	return x
}

// apply computes x op y, where y was read at an offset. With no op it is y.
func (p *parser) apply(op string, x, y int64, at int) int64 {
	if p.skipping > 0 {
		return 0
	}
	switch op {
	case "":
		return y
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/", "%":
		if y == 0 {
			p.failAt(at, "division by 0")
		}
		if op == "/" {
			return x / y
		}
		return x % y
	case "**":
		if y < 0 {
			p.fail("exponent less than 0")
		}
		return power(x, y)
	case "<<":
		return x << (y & 63)
	case ">>":
		return x >> (y & 63)
	case "&":
		return x & y
	case "|":
		return x | y
	case "^":
		return x ^ y
	}
	return truth(Compare(op, x, y))
}

// Compare applies a comparison or a logical operator.
func Compare(op string, x, y int64) bool {
	switch op {
	case "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case ">":
		return x > y
	case "<=":
		return x <= y
	case ">=":
		return x >= y
	case "&&":
		return x != 0 && y != 0
	}
	return x != 0 || y != 0
}

func power(x, y int64) int64 {
	result := int64(1)
	for ; y > 0; x, y = x*x, y/2 {
		if y%2 == 1 {
			result *= x
		}
	}
	return result
}
